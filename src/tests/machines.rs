//! Seeded random counter systems. No answer of the portfolio may contradict a plain search, or a copy with finite ranges.

use std::time::Duration;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::{collection, option};

use super::random::{Text, for_all};
use crate::base::{Limits, Source};
use crate::checker::{self, Answer, Backend, Deadlock, Options, Outcome};
use crate::logic::{Claim, Extremum};
use crate::model::{Format, Model};

const COUNTERS: [&str; 2] = ["x", "y"];

/// The counters of a finite copy are within so much of 0.
const REACH: i64 = 12;

/// The rules of a machine over the locations `q0` to `q2` and the counters `x` and `y`.
#[derive(Clone, Debug)]
pub struct Sketch {
    initial: String,
    rules: Vec<String>,
}

impl Sketch {
    /// As SMV, with counters of that type. A step that would leave it is not taken.
    pub fn text(&self, ty: &str) -> String {
        let (initial, steps) = (&self.initial, self.rules.join("\n  | "));
        format!("MODULE main\nVAR s : {{q0, q1, q2}}; x : {ty}; y : {ty};\nINIT s = q0 & {initial}\nTRANS {steps}\n")
    }
}

fn comparison() -> Text {
    let term = select(&["x", "y", "x", "y", "x - y", "x + y", "x mod 3", "max(x, y)"][..]);
    let parts = (term, select(&["<", "=", ">=", "!="][..]), -1..7i64);
    parts.prop_map(|(term, sign, limit)| format!("{term} {sign} {limit}")).boxed()
}

/// A guard and the updates, of a net, of an additive machine, or with copies, resets and choices too.
fn action(freedom: u8) -> Text {
    let change = |(counter, by): (&str, i64)| format!("next({counter}) = {counter} + {by}");
    let others = ["next(#) = 0", "next(#) = x + y", "next(#) = y", "next(#) = 2 * #", "next(#) = # / 2", "next(#) > #"];
    let other = option::weighted(0.3, select(others.to_vec()));
    let parts = (option::weighted(0.6, comparison()), [-2..3i64, -2..3i64], [other.clone(), other]);
    let action = move |(guard, changes, others): (Option<String>, [i64; 2], [Option<&str>; 2])| {
        let mut parts = Vec::from_iter(guard.filter(|_| freedom > 0));
        for ((counter, by), other) in COUNTERS.into_iter().zip(changes).zip(others) {
            parts.extend((freedom == 0 && by < 0).then(|| format!("{counter} >= {}", -by)));
            parts.push(other.filter(|_| freedom > 1).map_or(change((counter, by)), |it| it.replace('#', counter)));
        }
        parts.join(" & ")
    };
    parts.prop_map(action).boxed()
}

pub fn machines() -> impl Strategy<Value = Sketch> {
    let rule = |freedom| {
        let places = (select(&[0, 0, 1, 1, 2][..]), 0..3, action(freedom));
        places.prop_map(|(from, to, action)| format!("s = q{from} & next(s) = q{to} & {action}"))
    };
    let rules = (0..3u8).prop_flat_map(move |freedom| collection::vec(rule(freedom), 2..6));
    let initial =
        (select(&["=", "=", "=", ">="][..]), 0..4, 0..4).prop_map(|(sign, x, y)| format!("x {sign} {x} & y = {y}"));
    (initial, rules).prop_map(|(initial, rules)| Sketch { initial, rules })
}

/// Properties whose counterexamples are single runs, and bounds.
pub fn properties() -> Text {
    let test = || prop_oneof![comparison(), (0..3).prop_map(|place| format!("s = q{place}"))];
    let shapes = [
        "invariant: !(P & Q);",
        "invariant: P | Q;",
        "hs: everywhere(all(P) -> len <= 3);",
        "hs: everywhere(first(P) & len > 3 -> some(Q));",
        "hs: count(P) >= 3 -> count(Q) >= 1;",
        "possible: first(P) & last(Q) & len = 3;",
        "max: value(x + y);",
        "min: value(x - y) when last(P);",
        "max: len when all(P);",
        "max: count(Q) when all(P);",
        "ltl: G (P -> F Q);",
        "ltl: F G P | G F Q;",
    ];
    let fill =
        |(shape, p, q): (&str, String, String)| shape.replace('P', &format!("({p})")).replace('Q', &format!("({q})"));
    (select(shapes.to_vec()), test(), test()).prop_map(fill).boxed()
}

/// The outcome, unless the model is refused for having no infinite run.
fn outcome(text: &str, property: &str, backend: Backend, time: Duration) -> Option<Outcome> {
    let mut model = Model::parse(Source::new("m.smv", text), Format::Smv).unwrap();
    let spec = crate::read_properties(&mut model, &Source::new("p.itl", property)).unwrap();
    let limits = Limits { timeout: Some(time), ..Limits::default() };
    let options = Options { backend, deadlock: Deadlock::Prune, limits, ..Options::default() };
    match checker::check(&model, &spec, &options, |_| {}) {
        Ok(mut report) => report.outcomes.pop(),
        Err(error) if error.to_string().contains("no fair infinite run") => None,
        // On a busy machine, the time may run out before the first state is found.
        Err(crate::Error::Stopped(stop)) => {
            Some(Outcome::new(spec.properties.first()?, Answer::Unknown(stop.to_string()), &options, backend))
        }
        Err(error) => panic!("{error}\n{text}{property}"),
    }
}

/// Whether `whole` can be the outcome on a model that has all the runs of one on which it is `part`.
fn extends(whole: &Outcome, part: &Outcome) -> bool {
    let claim = &whole.property.claim;
    let found = if matches!(claim, Claim::Possible(_)) { Answer::Holds } else { Answer::Fails };
    let is_max = matches!(claim, Claim::Bound { extremum: Extremum::Max, .. });
    let length = |it: &Outcome| it.evidence.as_ref().filter(|it| !it.may_be_longer).map(|it| it.run.length());
    match (&whole.answer, &part.answer) {
        (Answer::Unknown(_) | Answer::Unbounded, _) | (_, Answer::Unknown(_) | Answer::NoValue) => true,
        (Answer::Value(whole), Answer::Value(part)) => whole == part || is_max == (whole.value > part.value),
        (_, Answer::Value(_) | Answer::Unbounded) => false,
        (_, seen) if *seen != found => true,
        (answer, _) => {
            let is_as_short = length(whole).zip(length(part)).is_none_or(|(whole, part)| whole <= part);
            *answer == found && (is_as_short || matches!(claim, Claim::Ltl(_)))
        }
    }
}

#[test]
fn no_answer_contradicts_a_plain_search_or_a_finite_copy() {
    let (time, mut decided) = (Duration::from_secs(1), 0);
    let tried = for_all(24, (machines(), properties()), |(machine, property)| {
        let text = machine.text("integer");
        let copy = outcome(&machine.text(&format!("-{REACH}..{REACH}")), &property, Backend::Explicit, 60 * time);
        let Some(whole) = outcome(&text, &property, Backend::Auto, time) else {
            return assert!(copy.is_none(), "{text}{property}");
        };
        decided += usize::from(!matches!(whole.answer, Answer::Unknown(_)));
        let fail = |other: &Outcome| {
            format!("{text}{property}\n{:?} by {}, and {:?}", whole.answer, whole.engine, other.answer)
        };
        copy.iter().for_each(|copy| assert!(extends(&whole, copy), "{} on the copy", fail(copy)));
        if let Some(plain) = outcome(&text, &property, Backend::Explicit, time / 50) {
            assert!(extends(&whole, &plain) && extends(&plain, &whole), "{} by a plain search", fail(&plain));
        }
    });
    tried.assert_share(decided, 30);
}

#[test]
fn counters_that_are_held_to_a_range_give_the_answers_of_that_range() {
    let time = Duration::from_secs(60);
    for_all(12, (machines(), properties()), |(machine, property)| {
        let text = machine.text("integer") + "INVAR x in -4..4 & y in -4..4\n";
        let answer = |text: &str| outcome(text, &property, Backend::Auto, time).map(|outcome| outcome.answer);
        assert_eq!(answer(&text), answer(&machine.text("-4..4")), "{text}{property}");
    });
}
