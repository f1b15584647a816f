//! The folds against the general engines on the chain of ticks, and against the definitions.

use std::io::Cursor;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::random::{ALL_RELATIONS, INWARD, Leaves, Text, for_all, guarded_hs, hs, state_test};
use crate::logic::{Binary, Kind, Unary};
use crate::{Answer, Claim, Excerpt, Format, Formula, LogFormat, LogOptions, Model, Options, Outcome, Source};

/// The values of `p`, `q` and `r`, and the number `x`.
type State = ([bool; 3], i64);

/// A run, as a timed table and tick by tick, with the line of each tick.
#[derive(Clone, Debug)]
struct Sample {
    table: String,
    states: Vec<State>,
    lines: Vec<u64>,
}

fn sample() -> impl Strategy<Value = Sample> {
    let row = |longest: usize| {
        ((prop::bool::weighted(0.7), any::<bool>(), prop::bool::weighted(0.3)), -3..4_i64, 0..=longest)
    };
    select(&[1, 3, 12, 25][..]).prop_flat_map(move |longest| vec(row(longest), 1..9)).prop_map(|rows| {
        let (mut table, mut states, mut lines) = ("t,p,q,r,x\n".to_owned(), Vec::new(), Vec::new());
        for (index, &((p, q, r), x, ticks)) in rows.iter().enumerate() {
            table += &format!("{},{p},{},{r},{x}\n", states.len() + 5, u8::from(q));
            let ticks = if index + 1 == rows.len() { 1 } else { ticks };
            states.extend(vec![([p, q, r], x); ticks]);
            lines.extend(vec![index as u64 + 2; ticks]);
        }
        Sample { table, states, lines }
    })
}

impl Sample {
    fn log(&self) -> Model {
        let reading = LogOptions { time: Some("t".into()), ..LogOptions::default() };
        Model::read_log("log", Cursor::new(self.table.clone()), LogFormat::Csv, &reading).unwrap()
    }

    fn chain(&self) -> Model {
        let state = |(index, (truths, _)): (usize, &State)| {
            let labels = Vec::from_iter(["p", "q", "r"].into_iter().zip(truths).filter(|it| *it.1).map(|it| it.0));
            let edge = if index + 1 < self.states.len() { format!("-> s{}", index + 1) } else { String::new() };
            format!("s{index} {{{}}} {edge}\n", labels.join(" "))
        };
        let text = format!("props p q r\ninit s0\n{}", String::from_iter(self.states.iter().enumerate().map(state)));
        Model::parse(Source::new("chain", text), Format::Kripke).unwrap()
    }

    fn intervals(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.states.len()).flat_map(|end| (0..=end).map(move |start| (start, end)))
    }
}

fn check(mut model: Model, property: &str, options: &Options) -> Outcome {
    let spec = crate::read_properties(&mut model, &Source::new("property", format!("{property};")));
    let report = spec.and_then(|spec| crate::check(&model, &spec, options, |_| ()));
    report.unwrap_or_else(|error| panic!("{property}: {error}")).outcomes.remove(0)
}

fn excerpt(outcome: &Outcome) -> Option<&Excerpt> {
    outcome.evidence.as_ref()?.excerpt.as_deref()
}

fn term() -> Text {
    prop_oneof![Just("len".into()), state_test().prop_map(|test| format!("count({test})"))].boxed()
}

/// A comparison of a count with a number that may be larger than a row.
fn count() -> Text {
    let sign = select(&["<", "<=", "=", "!=", ">=", ">"][..]);
    (term(), sign, 0..30).prop_map(|(term, sign, number)| format!("{term} {sign} {number}")).boxed()
}

fn property() -> impl Strategy<Value = String> {
    let modal = [ALL_RELATIONS, INWARD, &["B", "~B", "A", "~A", "~E"]].map(|relations| hs(2, relations, Leaves::Rich));
    let formula = (prop::strategy::Union::new(modal), state_test(), count(), count(), 0..5).prop_map(
        |(f, test, one, other, shape)| match shape {
            0 => f,
            1 => format!("{f} & {one}"),
            2 => format!("({f} | <B>{other}) & {one}"),
            3 => format!("{one} & {other} & first({test})"),
            _ => format!("({one} <-> <E>{other}) & last({test})"),
        },
    );
    (formula, guarded_hs(ALL_RELATIONS), term(), 0..6).prop_map(|(f, whole, term, kind)| match kind {
        0 => format!("hs: {whole}"),
        1 => format!("hs: everywhere(!({f}))"),
        2 => format!("possible: {f}"),
        3 => format!("min: {term} when {f}"),
        _ => format!("max: {term} when {f}"),
    })
}

#[test]
fn the_folds_agree_with_the_general_engines() {
    let mut methods = std::collections::BTreeSet::new();
    for_all(600, (sample(), property(), prop::bool::weighted(0.15)), |(sample, property, strict)| {
        let options = Options { strict, ..Options::default() };
        let [outcome, expected] = [sample.log(), sample.chain()].map(|model| check(model, &property, &options));
        assert_eq!(outcome.answer, expected.answer, "by {}", outcome.engine);
        methods.insert(outcome.engine.clone());
        let Some(Excerpt { length, stretch, .. }) = excerpt(&outcome) else { return };
        let line = |position: u64| sample.lines[position as usize];
        assert_eq!(stretch.lines, (line(stretch.interval.0), line(stretch.interval.1)));
        if !matches!(outcome.property.claim, Claim::Bound { .. }) {
            assert_eq!(*length as usize, expected.evidence.unwrap().run.states.len());
        }
    });
    assert!(methods.iter().eq(["chain", "sweep", "windows"]));
}

type Measure = fn(&[State]) -> i64;

fn passing(states: &[State], test: usize) -> i64 {
    states.iter().filter(|state| state.0[test]).count() as i64
}

const MEASURES: [(&str, Measure); 7] = [
    ("len", |states| states.len() as i64),
    ("count(q)", |states| passing(states, 1)),
    ("2 * count(p) - 3 * count(q) + 1", |states| 2 * passing(states, 0) - 3 * passing(states, 1) + 1),
    ("len - 4 * count(r)", |states| states.len() as i64 - 4 * passing(states, 2)),
    ("sum(x)", |states| states.iter().map(|state| state.1).sum()),
    ("count(rose(q))", |states| states.windows(2).filter(|pair| !pair[0].0[1] && pair[1].0[1]).count() as i64),
    ("count(p & !changed(x))", |states| {
        states.windows(2).filter(|pair| pair[0].0[0] && pair[0].1 == pair[1].1).count() as i64
    }),
];

type Condition = fn(&[State]) -> bool;

const CONDITIONS: [(&str, Condition); 7] = [
    ("true", |_| true),
    ("len = 9", |states| states.len() == 9),
    ("all(p) & len >= 3", |states| passing(states, 0) == states.len() as i64 && states.len() >= 3),
    ("first(q) & last(p) & count(r) <= 5", |states| {
        states[0].0[1] && states[states.len() - 1].0[0] && passing(states, 2) <= 5
    }),
    ("first(!p) & some(r)", |states| !states[0].0[0] && passing(states, 2) > 0),
    ("count(q) >= 4 & len < 20", |states| passing(states, 1) >= 4 && states.len() < 20),
    ("none(fell(p)) & last(q)", |states| {
        states.windows(2).all(|pair| !pair[0].0[0] || pair[1].0[0]) && states[states.len() - 1].0[1]
    }),
];

#[test]
fn measures_are_as_defined() {
    let questions =
        (select(&MEASURES[..]), select(&CONDITIONS[..]), select(&["max", "min"][..]), any::<bool>(), -5..15_i64);
    for_all(600, (sample(), questions), |(sample, ((text, measure), (when, qualifies), extremum, divides, limit))| {
        let qualified =
            || sample.intervals().map(|(start, end)| (end, &sample.states[start..=end])).filter(|it| qualifies(it.1));
        let fold = |property: String| check(sample.log(), &property, &Options::default());
        let value = |states: &[State]| match divides {
            true => (passing(states, 0) > 0).then(|| crate::Rational::new(measure(states), passing(states, 0))),
            false => Some(measure(states).into()),
        };
        let values = qualified().filter_map(|(_, states)| value(states));
        let best = if extremum == "max" { values.max() } else { values.min() };
        let outcome = fold(format!("{extremum}: ({text}){} when {when}", if divides { " / count(p)" } else { "" }));
        assert_eq!(
            outcome.answer,
            best.map_or(Answer::NoValue, |it| Answer::Value(crate::Bound { value: it, attained: true }))
        );
        let witness =
            excerpt(&outcome).map(|it| &sample.states[it.stretch.interval.0 as usize..=it.stretch.interval.1 as usize]);
        assert_eq!(witness.filter(|states| qualifies(states)).and_then(value), best);

        let first = qualified().find(|(_, states)| measure(states) > limit).map(|(end, _)| end as u64 + 1);
        assert_eq!(excerpt(&fold(format!("hs: everywhere({when} -> {text} <= {limit})"))).map(|it| it.length), first);
    });
}

/// The outcome of `property`, and whether each state lies in a violation.
fn violations(sample: &Sample, property: &str) -> (Outcome, Vec<bool>) {
    let outcome = check(sample.log(), property, &Options { all_violations: true, ..Options::default() });
    let listed = excerpt(&outcome).and_then(|it| it.violations.clone()).unwrap_or_default();
    assert!(listed.is_sorted_by(|a, b| a.interval.1 + 1 < b.interval.0));
    assert!(listed.iter().all(|it| it.lines.1 == sample.lines[it.interval.1 as usize]));
    let is_listed = |position| listed.iter().any(|it| (it.interval.0..=it.interval.1).contains(&position));
    (outcome, (0..sample.states.len() as u64).map(is_listed).collect())
}

#[test]
fn all_violations_are_listed_and_merged() {
    for_all(200, (sample(), select(&CONDITIONS[..])), |(sample, (when, qualifies))| {
        let mut covered = vec![false; sample.states.len()];
        sample
            .intervals()
            .filter(|&(start, end)| qualifies(&sample.states[start..=end]))
            .for_each(|(start, end)| covered[start..=end].fill(true));
        assert_eq!(violations(&sample, &format!("hs: everywhere(!({when}))")).1, covered);
    });
}

fn ltl(depth: u32) -> Text {
    let test = state_test().prop_map(|test| format!("({test})")).boxed();
    let Some(part) = depth.checked_sub(1).map(ltl) else { return test };
    let unary = (select(&["X", "F", "G", "Y", "Z", "O", "H", "!"][..]), part.clone());
    let bounded = (select(&["F", "G", "O", "H"][..]), 0..6, 0..12, part.clone());
    let binary = (part.clone(), select(&["U", "R", "S", "T", "&", "|", "->", "<->"][..]), part);
    prop_oneof![
        test,
        unary.prop_map(|(operator, f)| format!("({operator} {f})")),
        bounded.prop_map(|(operator, first, more, f)| format!("({operator}[{first},{}] {f})", first + more)),
        binary.prop_map(|(f, operator, g)| format!("({f} {operator} {g})")),
    ]
    .boxed()
}

/// Where `formula` holds on `states`, by its definition.
fn truth(formula: &Formula, states: &[State]) -> Vec<bool> {
    let parts = Vec::from_iter(formula.parts().into_iter().map(|part| truth(part, states)));
    let at = |now: usize| {
        let (later, earlier) = (Vec::from_iter(now..states.len()), Vec::from_iter((0..=now).rev()));
        let within = |operator, (first, last): (u64, u64)| {
            let way =
                if matches!(operator, Unary::Next | Unary::Finally | Unary::Globally) { &later } else { &earlier };
            let mut values = way.iter().take(last as usize + 1).skip(first as usize).map(|&then| parts[0][then]);
            let is_universal = matches!(operator, Unary::Globally | Unary::Historically | Unary::WeakYesterday);
            if is_universal { values.all(|it| it) } else { values.any(|it| it) }
        };
        match *formula.kind() {
            Kind::Atom(ref atom) => states[now].0["pqr".find(&*atom.text).unwrap()],
            Kind::Not(_) => !parts[0][now],
            Kind::And(_) => parts.iter().all(|part| part[now]),
            Kind::Or(_) => parts.iter().any(|part| part[now]),
            Kind::Implies(..) => !parts[0][now] || parts[1][now],
            Kind::Iff(..) => parts[0][now] == parts[1][now],
            Kind::Unary(operator @ (Unary::Next | Unary::Yesterday | Unary::WeakYesterday), _) => {
                within(operator, (1, 1))
            }
            Kind::Unary(operator, _) => within(operator, (0, 1 << 20)),
            Kind::Bounded(operator, steps, _) => within(operator, steps),
            Kind::Binary(operator, ..) => {
                let way = if matches!(operator, Binary::Until | Binary::Release) { &later } else { &earlier };
                let goal = matches!(operator, Binary::Until | Binary::Since);
                way.iter()
                    .find(|&&then| parts[1][then] == goal || parts[0][then] != goal)
                    .map_or(!goal, |&then| parts[1][then])
            }
            _ => unreachable!("no such formula is drawn"),
        }
    };
    (0..states.len()).map(at).collect()
}

#[test]
fn ltl_has_its_meaning_on_finite_runs() {
    for_all(400, (sample(), ltl(4)), |(sample, formula)| {
        let (outcome, violated) = violations(&sample, &format!("ltl: G {formula}"));
        let expected = truth(outcome.property.claim.formulas()[0].parts()[0], &sample.states);
        assert!(violated.iter().zip(&expected).all(|(violated, holds)| violated != holds));
        assert_eq!(
            check(sample.log(), &format!("ltl: {formula}"), &Options::default()).answer == Answer::Holds,
            expected[0]
        );
    });
}
