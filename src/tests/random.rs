//! Seeded random models and formulas, as text, and the loading of both.

use crate::base::Source;
use crate::checker::{self, Options, Outcome};
use crate::logic::Spec;
use crate::model::{Format, Kripke, Model};
use fastrand::Rng;

pub const ALL_RELATIONS: &[&str] = &["A", "B", "E", "D", "L", "O", "~A", "~B", "~E", "~D", "~L", "~O"];
const PROPOSITIONS: [&str; 3] = ["p", "q", "r"];

/// A generator for each of `usual` cases, or for as many as `HSCHECK_CASES` says.
pub fn cases(usual: u64) -> impl Iterator<Item = Rng> {
    (0..std::env::var("HSCHECK_CASES").map_or(usual, |cases| cases.parse().unwrap())).map(Rng::with_seed)
}

pub fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Acyclic,
    /// Perhaps with dead ends.
    Any,
    /// Without dead ends.
    Total,
    /// One initial state, and one successor for each state.
    OneRun,
}

/// A `.kripke` model of up to `most` states.
pub fn model(rng: &mut Rng, most: usize, shape: Shape) -> String {
    let states = rng.usize(2..=most);
    let second = if shape != Shape::OneRun && rng.u8(..4) == 0 { rng.usize(..states) } else { 0 };
    let mut text = format!("props p q r\ninit s0 s{second}\n");
    for state in 0..states {
        let labels: Vec<_> = PROPOSITIONS.into_iter().filter(|_| rng.u8(..5) < 3).collect();
        let (degree, lowest) = match shape {
            Shape::Acyclic => (if state + 1 < states { pick(rng, &[1, 2, 2, 3]) } else { 0 }, state + 1),
            Shape::Any => (pick(rng, &[0, 1, 1, 1, 2, 2, 2, 3]), 0),
            Shape::Total => (pick(rng, &[1, 1, 2, 2, 3]), 0),
            Shape::OneRun => (1, 0),
        };
        text += &format!("s{state} {{{}}}\n", labels.join(" "));
        text.extend((0..degree).map(|_| format!("s{state} -> s{}\n", rng.usize(lowest..states))));
    }
    text
}

pub fn state_test(rng: &mut Rng) -> String {
    let (p, q) = (pick(rng, &PROPOSITIONS), pick(rng, &PROPOSITIONS));
    pick(
        rng,
        &[p.into(), p.into(), format!("!{p}"), format!("{p} & !{q}"), format!("{p} | {q}"), format!("{p} <-> {q}")],
    )
}

pub fn regex(rng: &mut Rng, depth: u32) -> String {
    if depth == 0 {
        return if rng.u8(..3) == 0 { ".".into() } else { format!("[{}]", state_test(rng)) };
    }
    let shallower = rng.u32(..depth);
    let (r, s) = (regex(rng, depth - 1), regex(rng, shallower));
    let repeat = pick(rng, &["*", "+", "?", "{2}", "{0,2}", "{1,3}", "{2,}"]);
    let shapes =
        [format!("{r} {s}"), format!("({r} | {s})"), format!("({r}){repeat} {s}"), format!("{s} ({r}){repeat}")];
    let shape = pick(rng, &shapes);
    pick(rng, &[shape.clone(), shape.clone(), format!(".* {shape}"), format!("{shape} .*")])
}

/// An HS formula over `relations`; if `rich`, with regexes and the sugar.
pub fn hs(rng: &mut Rng, depth: u32, relations: &[&str], rich: bool) -> String {
    if depth == 0 {
        let (test, sign) = (state_test(rng), pick(rng, &["", "", "!"]));
        let bound = format!("{} {}", pick(rng, &["<", "<=", "=", "=", "!=", ">=", ">"]), rng.u8(..5));
        return match if rich { rng.u8(..10) } else { 9 } {
            0..3 => format!("{sign}/{}/", regex(rng, 2)),
            3 | 4 => format!("len {bound}"),
            5 => format!("count({test}) {bound}"),
            6 | 7 => format!("{}({test})", pick(rng, &["all", "some", "none", "first", "last"])),
            _ => format!("{sign}{}", pick(rng, &["p", "q", "r", "p", "q", "r", "true"])),
        };
    }
    let (f, shallower) = (hs(rng, depth - 1, relations, rich), rng.u32(..depth));
    if relations.is_empty() || rng.u8(..5) < 2 {
        let (g, connective) = (hs(rng, shallower, relations, rich), pick(rng, &["&", "&", "|", "|", "->", "<->"]));
        return if rng.bool() { format!("({f} {connective} {g})") } else { format!("({g} {connective} {f})") };
    }
    let (relation, power) = (pick(rng, relations), if rng.u8(..12) == 0 { "^2 " } else { "" });
    if rng.bool() { format!("<{relation}>{power}{f}") } else { format!("[{relation}]{power}{f}") }
}

/// An HS formula under a guard that makes long counterexamples likely.
pub fn guarded_hs(rng: &mut Rng, relations: &[&str], rich: bool) -> String {
    let depth = rng.u32(1..=4);
    let f = hs(rng, depth, relations, rich);
    pick(rng, &[f.clone(), format!("<B>^2 true -> {f}"), format!("everywhere({f})"), format!("[E](<E>true -> {f})")])
}

/// An LTL formula with the past operators, and the HS formula that holds on a point just when it holds there.
pub fn ltl_and_hs(rng: &mut Rng, depth: u32) -> (String, String) {
    if depth == 0 {
        let test = state_test(rng);
        return (format!("({test})"), format!("all({test})"));
    }
    let shallower = rng.u32(..depth);
    let ((f, a), (g, b)) = (ltl_and_hs(rng, depth - 1), ltl_and_hs(rng, shallower));
    let at_end = |f: &str| format!("<A>(len = 1 & {f})");
    let at_start = |f: &str| format!("<~A>(len = 1 & {f})");
    let until = |a: &str, b: &str| format!("<A>({} & [B]{})", at_end(b), at_end(a));
    let since = |a: &str, b: &str| format!("<~A>({} & [E]{})", at_start(b), at_start(a));
    let (not_a, not_b) = (format!("!{a}"), format!("!{b}"));
    match rng.u8(..15) {
        0 => (format!("!{f}"), not_a),
        1 => (format!("({f} & {g})"), format!("({a} & {b})")),
        2 => (format!("({f} -> {g})"), format!("({a} -> {b})")),
        3 => (format!("({f} <-> {g})"), format!("({a} <-> {b})")),
        4 => (format!("(X {f})"), format!("<A>(len = 2 & {})", at_end(&a))),
        5 => (format!("(F {f})"), until("true", &a)),
        6 => (format!("(G {f})"), format!("!{}", until("true", &not_a))),
        7 => (format!("({f} U {g})"), until(&a, &b)),
        8 => (format!("({g} R {f})"), format!("!{}", until(&not_b, &not_a))),
        9 => (format!("(Y {f})"), format!("<~A>(len = 2 & {})", at_start(&a))),
        10 => (format!("(Z {f})"), format!("[~A](len = 2 -> {})", at_start(&a))),
        11 => (format!("(O {f})"), since("true", &a)),
        12 => (format!("(H {f})"), format!("!{}", since("true", &not_a))),
        13 => (format!("({g} S {f})"), since(&b, &a)),
        _ => (format!("({f} T {g})"), format!("!{}", since(&not_a, &not_b))),
    }
}

/// A CTL formula, and the same in the syntax of CTL*.
pub fn ctl_and_star(rng: &mut Rng, depth: u32) -> (String, String) {
    if depth == 0 {
        let test = format!("({})", state_test(rng));
        return (test.clone(), test);
    }
    let shallower = rng.u32(..depth);
    let ((f, a), (g, b), paths) = (ctl_and_star(rng, depth - 1), ctl_and_star(rng, shallower), pick(rng, &["A", "E"]));
    match pick(rng, &["X", "F", "G", "U", "R", "&", "->"]) {
        op @ ("X" | "F" | "G") => (format!("({paths}{op} {f})"), format!("({paths} ({op} {a}))")),
        op @ ("U" | "R") => (format!("{paths}[{f} {op} {g}]"), format!("({paths} ({a} {op} {b}))")),
        op => (format!("({f} {op} {g})"), format!("({a} {op} {b})")),
    }
}

/// A model with properties. It shows as its two texts.
pub struct Case {
    pub model: Model,
    pub spec: Spec,
    text: String,
}

impl Case {
    pub fn new(model_text: &str, properties: &str) -> Self {
        let text = format!("\n{model_text}{properties}\n");
        let mut model = Model::parse(Source::new("model", model_text), Format::Kripke).unwrap();
        let mut reader = model.reader(Spec::default());
        reader.read_file(&Source::new("properties", properties)).unwrap_or_else(|error| panic!("{error}{text}"));
        let spec = reader.finish();
        Self { model, spec, text }
    }

    pub fn kripke(&self) -> &std::sync::Arc<Kripke> {
        self.model.kripke().expect("a listed model")
    }

    /// The outcomes; none if the model has no fair run.
    pub fn check(&self, options: &Options) -> Vec<Outcome> {
        match checker::check(&self.model, &self.spec, options, |_| {}) {
            Ok(report) => report.outcomes,
            Err(error) if error.to_string().contains("no fair") => Vec::new(),
            Err(error) => panic!("{error}{self}{options:?}"),
        }
    }
}

impl std::fmt::Display for Case {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.text)
    }
}
