//! One-counter machines and `--reversals`, against copies with finite ranges.

use std::time::Duration;

use fastrand::Rng;

use crate::base::{Error, Limits, Source};
use crate::checker::{self, Answer, Deadlock, Options, Outcome};
use crate::model::counters::Reversals;
use crate::model::{Format, Model};

const COUNTERS: [&str; 2] = ["x", "y"];
/// The greatest value in a finite copy.
const TOP: i64 = 14;

const LTL: &[&str] = &["F P", "G F P", "F G P", "G (P -> F Q)", "G F P -> G F Q", "G (P -> X (P U Q))", "G (P -> O Q)"];
const CTL: &[&str] = &["AG EF P", "EG P", "AF P", "EF AG P", "E[P U AX Q]", "A[P U Q]", "EG EF P", "AG (P -> AF Q)"];

/// The outcome of one property, or none if the model has no fair run.
fn outcome(model: &str, property: &str, reversals: Option<Reversals>) -> Option<Outcome> {
    let context = || format!("{model}\n{property}\n{reversals:?}");
    let mut parsed =
        Model::parse(Source::new("m.smv", model), Format::Smv).unwrap_or_else(|it| panic!("{it}\n{}", context()));
    let spec = checker::read_properties(&mut parsed, &Source::new("p.itl", property)).unwrap();
    let limits = Limits { timeout: Some(Duration::from_secs(300)), ..Limits::default() };
    let options = Options { deadlock: Deadlock::Prune, reversals, limits, ..Options::default() };
    match checker::check(&parsed, &spec, &options, |_| {}) {
        Ok(mut report) => Some(report.outcomes.remove(0)),
        Err(Error::Input(complaint)) if complaint.message.contains("no fair infinite run") => None,
        Err(error) => panic!("{error}\n{}", context()),
    }
}

fn answer(model: &str, property: &str, reversals: Option<Reversals>) -> Option<Answer> {
    let answer = outcome(model, property, reversals).map(|outcome| outcome.answer);
    assert!(!matches!(answer, Some(Answer::Unknown(_))), "{answer:?}\n{model}\n{property}\n{reversals:?}");
    answer
}

struct Rule {
    from: u8,
    to: u8,
    guard: String,
    gains: Vec<i64>,
}

/// Rules that keep each counter from going below 0.
struct Draw {
    rules: Vec<Rule>,
    fairness: String,
    rng: Rng,
    counters: usize,
}

impl Draw {
    fn new(seed: u64, counters: usize) -> Self {
        let mut draw = Self { rules: Vec::new(), fairness: String::new(), rng: Rng::with_seed(seed), counters };
        for at in 0..6 {
            let guard = if at < 3 || draw.rng.bool() { "TRUE".into() } else { draw.comparison() };
            let (from, to) = if at < 3 { (at, (at + 1) % 3) } else { (draw.rng.u8(..3), draw.rng.u8(..3)) };
            draw.rules.push(Rule { from, to, guard, gains: (0..counters).map(|_| draw.rng.i64(-2..=2)).collect() });
        }
        draw.fairness = match draw.rng.u8(..5) {
            0 => format!("FAIRNESS {}", draw.test()),
            1 => format!("COMPASSION ({}, {})", draw.test(), draw.test()),
            _ => String::new(),
        };
        draw
    }

    fn comparison(&mut self) -> String {
        let relation = ["<", ">=", "=", "!="][usize::from(self.rng.u8(..4))];
        format!("{} {relation} {}", COUNTERS[usize::from(self.rng.u8(..self.counters as u8))], self.rng.u8(1..6))
    }

    fn test(&mut self) -> String {
        if self.rng.u8(..3) == 0 { format!("at = {}", self.rng.u8(..3)) } else { self.comparison() }
    }

    fn formula(&mut self, templates: &[&str]) -> String {
        let template = templates[usize::from(self.rng.u8(..templates.len() as u8))];
        template.replace('P', &format!("({})", self.test())).replace('Q', &format!("({})", self.test()))
    }

    /// The counters are of that `sort`. `more` adds to the declarations of each, and `step` tells what a gain does to it.
    fn text(&self, sort: &str, more: impl Fn(&str) -> String, step: impl Fn(&str, i64) -> String) -> String {
        let counters = &COUNTERS[..self.counters];
        let rule = |Rule { from, to, guard, gains }: &Rule| {
            let steps = counters
                .iter()
                .zip(gains)
                .map(|(name, &gain)| format!(" & {name} + {gain} >= 0 & {}", step(name, gain)));
            format!("at = {from} & next(at) = {to} & {guard}{}", String::from_iter(steps))
        };
        let declared = String::from_iter(
            counters.iter().map(|name| format!("VAR {name} : {sort}; INIT {name} = 2 {}\n", more(name))),
        );
        let rules = Vec::from_iter(self.rules.iter().map(rule)).join("\n  | ");
        format!("MODULE main\nVAR at : 0..2; INIT at = 0\n{declared}TRANS {rules}\n{}", self.fairness)
    }
}

fn adds(name: &str, gain: i64) -> String {
    format!("next({name}) = {name} + {gain}")
}

fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("HSCHECK_CASES").map_or(usual, |cases| cases.parse().unwrap())
}

#[test]
fn ltl_on_one_counter_lies_between_two_finite_copies() {
    for seed in seeds(12) {
        let mut draw = Draw::new(seed, 1);
        let (property, range) = (format!("ltl: {};", draw.formula(LTL)), format!("0..{TOP}"));
        // The top stands for itself and all above.
        let blurred = |name: &str, gain| {
            format!("(next({name}) = min({name} + {gain}, {TOP}) | {name} = {TOP} & next({name}) >= {name} + {gain})")
        };
        let whole = draw.text("integer", |_| String::new(), adds);
        let fewer = answer(&draw.text(&range, |_| String::new(), adds), &property, None);
        let more = answer(&draw.text(&range, |_| String::new(), blurred), &property, None);
        let found = answer(&whole, &property, None);
        let rank = |answer: &Option<Answer>| answer.as_ref().map(|answer| *answer == Answer::Fails);
        assert!(rank(&fewer) <= rank(&found) && rank(&found) <= rank(&more), "{found:?}\n{whole}\n{property}");
    }
}

#[test]
fn ctl_on_one_counter_agrees_with_ltl() {
    let pairs = ["AF P; ltl: F P", "AG AF P; ltl: G F P", "A[P U Q]; ltl: P U Q", "AG (P -> AX Q); ltl: G (P -> X Q)"];
    for seed in seeds(12) {
        let mut draw = Draw::new(seed, 1);
        let (both, model) = (draw.formula(&pairs), draw.text("integer", |_| String::new(), adds));
        let (ctl, ltl) = both.split_once(';').unwrap();
        assert_eq!(
            answer(&model, &format!("ctl: {ctl};"), None),
            answer(&model, &format!("{ltl};"), None),
            "{model}\n{both}"
        );
    }
}

#[test]
fn reversals_agree_with_a_finite_copy_that_counts_them() {
    for seed in seeds(16) {
        let mut draw = Draw::new(seed, 1 + seed as usize % 2);
        let limit = Reversals { most: draw.rng.u64(..3), band: draw.rng.bool().then_some(2) };
        let property = match seed / 2 % 4 {
            0 => format!("invariant: {};", draw.formula(&["!(P & Q & x = 5)"])),
            1 => format!("ctl: {};", draw.formula(CTL)),
            2 => format!(
                "ltl: {};",
                draw.formula(&["G (P -> next(next(x)) != x)", "F G next(x) >= x", "G F next(next(x)) > x"])
            ),
            _ => format!("ltl: {};", draw.formula(LTL)),
        };
        let capped = |name: &str, gain| format!("{} & {name} + {gain} <= 7", adds(name, gain));
        let counting = |name: &str| {
            format!("VAR {name}_way : -1..1; {name}_turns : 0..{}; INIT {name}_way = 0 & {name}_turns = 0", limit.most)
        };
        let counted = |name: &str, gain: i64| {
            let way = if gain == 0 { format!("{name}_way") } else { gain.signum().to_string() };
            let is_turn = format!("{name}_way * {gain} < 0 & {name} > {}", limit.band.map_or(-1, |band| band as i64));
            format!(
                "{} & next({name}_way) = {way} & next({name}_turns) = {name}_turns + toint({is_turn})",
                capped(name, gain)
            )
        };
        let (model, copy) = (draw.text("integer", |_| String::new(), capped), draw.text("0..7", counting, counted));
        let summary = |it: Outcome| {
            let run = it.evidence.filter(|_| property.starts_with("invariant"));
            (it.answer, run.map(|evidence| (evidence.run.states.len(), evidence.may_be_longer)))
        };
        let [found, expected] = [outcome(&model, &property, Some(limit)), outcome(&copy, &property, None)];
        assert_eq!(found.map(summary), expected.map(summary), "{model}\n{property}\n{limit}");
    }
}

#[test]
fn reversals_leave_nothing_undecided() {
    for seed in seeds(6) {
        let mut draw = Draw::new(seed, 2);
        let limit = Reversals { most: draw.rng.u64(..2), band: draw.rng.bool().then_some(1) };
        let (property, model) = (format!("ltl: {};", draw.formula(LTL)), draw.text("integer", |_| String::new(), adds));
        let fewer = answer(&model, &property, Some(limit));
        let more = answer(&model, &property, Some(Reversals { most: limit.most + 1, ..limit }));
        assert!(fewer != Some(Answer::Fails) || more == fewer, "{model}\n{property}\n{limit}");
    }
}

/// It fills up to a billion by threes or fives, and drains by twos.
const TANK: &str = "MODULE main
VAR fills : boolean; x : integer;
INIT fills & x = 0
TRANS fills & x < 1000000000 & next(fills) & (next(x) = x + 3 | next(x) = x + 5)
  | fills & x >= 1000000000 & !next(fills) & next(x) = x
  | !fills & x >= 2 & !next(fills) & next(x) = x - 2
  | !fills & x < 2 & next(fills) & next(x) = x";

#[test]
fn large_constants_cost_nothing() {
    for (property, expected) in [
        ("ltl: G F x <= 1;", Answer::Holds),
        ("ltl: G F x = 0;", Answer::Fails),
        ("ctl: AG EF x = 0;", Answer::Holds),
        ("ctl: AG AF x = 0;", Answer::Fails),
        ("ctl: EG x != 1;", Answer::Holds),
        ("ctl: AG x != 999999999;", Answer::Fails),
        ("invariant: x <= 1000000004;", Answer::Holds),
    ] {
        assert_eq!(answer(TANK, property, None), Some(expected), "{property}");
    }
}

#[test]
fn ctl_sees_the_values_that_only_steps_outside_an_until_lead_to() {
    let model = "MODULE main VAR falls : boolean; x : integer; INIT falls & x = 0
        TRANS (next(falls) -> falls) & next(x) = x + (falls ? -1 : 1)";
    // The limit cuts off nothing, but keeps path schemas from answering first.
    let limit = Some(Reversals { most: 1, band: None });
    assert_eq!(answer(model, "ctl: AG (!falls -> E[!falls U x >= 5] & EG !falls);", limit), Some(Answer::Holds));
}

#[test]
fn a_result_tells_whether_the_limit_cut_anything_off() {
    let model = "MODULE main VAR x : integer; falls : boolean; INIT x = 0 & !falls
        TRANS (falls -> next(falls)) & next(x) = x + (falls ? -1 : 1)";
    let cuts_off =
        |most| outcome(model, "invariant: TRUE;", Some(Reversals { most, band: None }))?.restriction?.cuts_off;
    assert_eq!([0, 1].map(cuts_off), [Some(true), Some(false)]);
}

#[test]
fn a_single_run_takes_quantifiers() {
    // It counts down from a trillion in two loops that share a location, and then up by sevens.
    let model = "MODULE main VAR at : 0..2; x : integer; INIT at = 0 & x = 1000000000000
        TRANS at = 0 & x > 500 & next(at) = 0 & next(x) = x - 1
          | at = 0 & x <= 500 & x > 0 & next(at) = 1 & next(x) = x - 3
          | at = 1 & next(at) = 0 & next(x) = x + 1
          | at != 1 & (x <= 0 | at = 2) & next(at) = 2 & next(x) = x + 7";
    for (formula, expected) in [
        ("forall(y : y >= 0 & y <= 250 -> F (at = 0 & x = 2 * y))", Answer::Holds),
        ("F G freeze(y = x : X G x > y)", Answer::Holds),
        ("exists(y : G x <= y)", Answer::Fails),
    ] {
        assert_eq!(answer(model, &format!("ltl: {formula};"), None), Some(expected), "{formula}");
    }
}
