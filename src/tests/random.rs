//! Strategies for models and formulas, as text, and the loop that tries them.
//!
//! The seed is fixed. `PROPTEST_CASES` asks for more cases, and `PROPTEST_RNG_SEED` for others.

use std::cell::RefCell;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner, contextualize_config};
use proptest::{collection, option};

use crate::base::budget::{self, Marks};
use crate::base::tuning::Tuning;
use crate::checker::{Deadlock, Options, Semantics};

pub type Text = BoxedStrategy<String>;
pub type Relations = &'static [&'static str];

pub const ALL_RELATIONS: Relations = &["A", "B", "E", "D", "L", "O", "~A", "~B", "~E", "~D", "~L", "~O"];
pub const INWARD: Relations = &["B", "E", "D"];
pub const ALL_SEMANTICS: &[Semantics] = &[Semantics::State, Semantics::Tree, Semantics::Trace];
const PROPOSITIONS: [&str; 3] = ["p", "q", "r"];

/// What [`for_all`] has done.
pub struct Tried {
    cases: usize,
    marks: Marks,
}

impl Tried {
    /// Fails unless `count` is at least `percent` of the cases.
    #[track_caller]
    pub fn assert_share(&self, count: usize, percent: usize) {
        assert!(100 * count >= percent * self.cases, "only {count} for {} cases", self.cases);
    }

    /// Fails unless some case has come to each of these calls of [`budget::mark`].
    #[track_caller]
    pub fn assert_reached(&self, names: &[&str]) {
        let marks = self.marks.lock().unwrap();
        assert!(names.iter().all(|name| marks.contains(name)), "reached only {marks:?}");
    }
}

/// Runs `test` on so many values, and shrinks one that it panics on. Half of them run under [`Tuning::TINY`].
pub fn for_all<S: Strategy>(cases: u32, strategy: S, test: impl FnMut(S::Value)) -> Tried {
    let (rng_seed, failure_persistence) = (RngSeed::Fixed(0), None);
    let config = Config { cases, rng_seed, failure_persistence, max_shrink_iters: 2000, ..Config::default() };
    let (config, test) = (contextualize_config(config), RefCell::new(test));
    let tried = Tried { cases: config.cases as usize, marks: Marks::default() };
    let result = TestRunner::new(config).run(&(strategy, any::<bool>()), |(value, is_tiny)| {
        let tuning = if is_tiny { &Tuning::TINY } else { &Tuning::DEFAULT };
        budget::tuned(tuning, || budget::marked(&tried.marks, || test.borrow_mut()(value)));
        Ok(())
    });
    result.unwrap_or_else(|error| panic!("{error}"));
    tried
}

/// Options under which a dead end is no error.
pub fn options(semantics: &'static [Semantics]) -> impl Strategy<Value = Options> {
    let parts = (select(semantics), prop::bool::weighted(0.25), select(&[Deadlock::Loop, Deadlock::Prune]));
    parts.prop_map(|(semantics, strict, deadlock)| Options { semantics, strict, deadlock, ..Options::default() })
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
pub fn model(most: usize, shape: Shape) -> Text {
    type Row = ([bool; 3], Vec<Index>);
    let successors = |degrees| collection::vec(any::<Index>(), degrees);
    let successors = match shape {
        Shape::Any => prop_oneof![1 => successors(0..=0), 7 => successors(1..=3)].boxed(),
        Shape::Acyclic | Shape::Total => successors(1..=3).boxed(),
        Shape::OneRun => successors(1..=1).boxed(),
    };
    let states = collection::vec(([prop::bool::weighted(0.6); 3], successors), 2..=most);
    let write = move |(states, second): (Vec<Row>, Option<Index>)| {
        let second = second.filter(|_| shape != Shape::OneRun).map_or(0, |it| it.index(states.len()));
        let mut text = format!("props p q r\ninit s0 s{second}\n");
        for (state, (labels, successors)) in states.iter().enumerate() {
            let labels = PROPOSITIONS.into_iter().zip(labels).filter_map(|(name, holds)| holds.then_some(name));
            text += &format!("s{state} {{{}}}\n", Vec::from_iter(labels).join(" "));
            let lowest = if shape == Shape::Acyclic { state + 1 } else { 0 };
            for target in successors.iter().filter(|_| lowest < states.len()) {
                text += &format!("s{state} -> s{}\n", lowest + target.index(states.len() - lowest));
            }
        }
        text
    };
    (states, option::weighted(0.25, any::<Index>())).prop_map(write).boxed()
}

/// Trees of up to `depth` levels above their leaves. `join` gets an operand that is mostly deep, and one that is less so.
pub fn nested<T: std::fmt::Debug + 'static, S: Strategy<Value = T> + 'static>(
    depth: u32,
    leaf: BoxedStrategy<T>,
    join: impl Fn(BoxedStrategy<T>, BoxedStrategy<T>) -> S,
) -> BoxedStrategy<T> {
    (0..depth).fold(leaf.clone(), |inner, _| {
        let shallower = prop_oneof![leaf.clone(), inner.clone()].boxed();
        prop_oneof![1 => inner.clone(), 4 => join(inner, shallower)].boxed()
    })
}

/// One of `templates`, with `$f` and `$g` replaced.
pub fn filled(templates: &'static [&'static str], f: Text, g: Text) -> Text {
    (select(templates), f, g).prop_map(|(template, f, g)| template.replace("$f", &f).replace("$g", &g)).boxed()
}

pub fn state_test() -> Text {
    let proposition = || select(&PROPOSITIONS).prop_map(String::from).boxed();
    filled(&["$f", "$f", "!$f", "$f & !$g", "$f | $g", "$f <-> $g"], proposition(), proposition())
}

pub fn fairness() -> Text {
    let constraint = option::weighted(0.3, state_test().prop_map(|test| format!("fair {test};\n")));
    [constraint.clone(), constraint].prop_map(|constraints| constraints.into_iter().flatten().collect()).boxed()
}

fn regex() -> Text {
    let letter = filled(&[".", "[$f]", "[$g]"], state_test(), state_test());
    nested(2, letter, |r, s| {
        let repeats = &["($f)*", "($f)+", "($f)?", "($f){2}", "($f){0,2}", "($f){1,3}", "($f){2,}"];
        let repeated = filled(repeats, r.clone(), Just(String::new()).boxed());
        let shapes = &["$f $g", "$g $f", "($f | $g)", ".* $f $g", "$g $f .*"];
        filled(shapes, prop_oneof![r, repeated].boxed(), s)
    })
}

/// The HS formulas without a modality or a connective.
#[derive(Clone, Copy, Debug)]
pub enum Leaves {
    Propositions,
    /// With regexes and the sugar.
    Rich,
}

fn hs_leaf(leaves: Leaves) -> Text {
    let literal = select(&["p", "q", "r", "p", "q", "r", "true", "!p", "!q", "!r"]).prop_map(String::from);
    let bound = (select(&["<", "<=", "=", "=", "!=", ">=", ">"]), 0..5).prop_map(|(sign, n)| format!("{sign} {n}"));
    let sugar = &["all($f)", "some($f)", "none($f)", "first($f)", "last($f)", "len $g", "len $g", "count($f) $g"];
    let (sugar, regex) = (filled(sugar, state_test(), bound.boxed()), (select(&["", "", "!"]), regex()));
    match leaves {
        Leaves::Propositions => literal.boxed(),
        Leaves::Rich => {
            prop_oneof![2 => literal, 5 => sugar, 3 => regex.prop_map(|(sign, it)| format!("{sign}/{it}/"))].boxed()
        }
    }
}

/// An HS formula in which `modal` puts a modality before a formula.
pub fn hs_with(depth: u32, leaves: Leaves, modal: impl Fn(Text) -> Text) -> Text {
    let connectives = &["($f & $g)", "($g & $f)", "($f | $g)", "($g | $f)", "($f -> $g)", "($g -> $f)", "($f <-> $g)"];
    nested(depth, hs_leaf(leaves), |f, g| prop_oneof![2 => filled(connectives, f.clone(), g), 3 => modal(f)])
}

/// An HS formula over `relations`.
pub fn hs(depth: u32, relations: Relations, leaves: Leaves) -> Text {
    let write = |(relation, is_box, is_squared, f)| {
        let power = if is_squared { "^2 " } else { "" };
        if is_box { format!("[{relation}]{power}{f}") } else { format!("<{relation}>{power}{f}") }
    };
    hs_with(depth, leaves, |f| match relations {
        [] => f,
        _ => (select(relations), any::<bool>(), prop::bool::weighted(0.08), f).prop_map(write).boxed(),
    })
}

/// `formula` under a guard that makes long counterexamples likely.
pub fn guarded(formula: Text) -> Text {
    filled(&["$f", "<B>^2 true -> $f", "everywhere($f)", "[E](<E>true -> $f)"], formula, Just(String::new()).boxed())
}

pub fn guarded_hs(relations: Relations) -> Text {
    guarded(hs(3, relations, Leaves::Rich))
}

/// An LTL formula with the past operators, and the HS formula that holds on a point just when it holds there.
pub fn ltl_and_hs(depth: u32) -> BoxedStrategy<(String, String)> {
    let at_end = |f: &str| format!("<A>(len = 1 & {f})");
    let at_start = |f: &str| format!("<~A>(len = 1 & {f})");
    let until = move |a: &str, b: &str| format!("<A>({} & [B]{})", at_end(b), at_end(a));
    let since = move |a: &str, b: &str| format!("<~A>({} & [E]{})", at_start(b), at_start(a));
    let join = move |(operator, (f, a), (g, b)): (u8, (String, String), (String, String))| {
        let (not_a, not_b) = (format!("!{a}"), format!("!{b}"));
        match operator {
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
    };
    let leaf = state_test().prop_map(|test| (format!("({test})"), format!("all({test})")));
    nested(depth, leaf.boxed(), |f, g| (0..15_u8, f, g).prop_map(join))
}

pub fn ltl(depth: u32) -> Text {
    ltl_and_hs(depth).prop_map(|(ltl, _)| ltl).boxed()
}

/// A CTL formula, and the same in the syntax of CTL*.
pub fn ctl_and_star(depth: u32) -> BoxedStrategy<(String, String)> {
    let join = |(paths, operator, (f, a), (g, b))| match operator {
        "X" | "F" | "G" => (format!("({paths}{operator} {f})"), format!("({paths} ({operator} {a}))")),
        "U" | "R" => (format!("{paths}[{f} {operator} {g}]"), format!("({paths} ({a} {operator} {b}))")),
        _ => (format!("({f} {operator} {g})"), format!("({a} {operator} {b})")),
    };
    let leaf = state_test().prop_map(|test| (format!("({test})"), format!("({test})")));
    let operators = &["&", "->", "X", "F", "G", "U", "R"];
    nested(depth, leaf.boxed(), |f, g| (select(&["A", "E"]), select(operators), f, g).prop_map(join))
}

/// A property of each kind that speaks of intervals, and an invariant.
pub fn interval_properties(relations: Relations) -> Text {
    let template =
        &["hs a: everywhere($f);\npossible b: $f;\nmax c: count($g) when $f;\nmin d: len when $f;\ninvariant e: $g;\n"];
    filled(template, hs(2, relations, Leaves::Rich), state_test())
}

/// A property of every kind, under some fairness constraints.
pub fn properties() -> Text {
    let write = |(fairness, others, ltl, (ctl, star))| {
        format!("{fairness}{others}ltl g: {ltl};\nctl h: {ctl};\nctlstar i: {star};\n")
    };
    (fairness(), interval_properties(ALL_RELATIONS), ltl(3), ctl_and_star(3)).prop_map(write).boxed()
}
