//! The engines, plans, backends and semantics against the definitions and against each other, on seeded random cases.

use crate::checker::{Answer, Backend, Deadlock, Engine, Options, Outcome, Semantics};
use crate::engine::plan::Plan;
use crate::engine::{Context, Method, MonitorOptions};
use crate::logic::{Claim, Extremum};
use crate::monitor::Split;
use crate::search::explicit::Explicit;

use crate::tests::plain::Plain;
use crate::tests::random::{self, ALL_RELATIONS, Case, Shape, cases, pick};

/// The answer, with the length of a finite run that shows it.
fn summary(outcome: &Outcome) -> (Answer, Option<usize>) {
    let verdict = matches!(outcome.answer, Answer::Holds | Answer::Fails);
    let shortest = verdict && !matches!(outcome.property.claim, Claim::Ctl(_));
    let finite = outcome.evidence.as_ref().filter(|evidence| shortest && evidence.run.loop_start.is_none());
    (outcome.answer.clone(), finite.map(|evidence| evidence.run.states.len()))
}

fn summaries(case: &Case, options: &Options) -> Vec<(Answer, Option<usize>)> {
    case.check(options).iter().map(summary).collect()
}

fn answers(case: &Case, options: &Options) -> Vec<Answer> {
    case.check(options).into_iter().map(|outcome| outcome.answer).collect()
}

fn fairness(rng: &mut fastrand::Rng) -> String {
    (0..pick(rng, &[0, 0, 1, 2])).map(|_| format!("fair {};\n", random::state_test(rng))).collect()
}

#[test]
fn the_engine_agrees_with_the_definitions_on_acyclic_models() {
    for mut rng in cases(600) {
        let (formula, counted) = (random::guarded_hs(&mut rng, ALL_RELATIONS, true), random::state_test(&mut rng));
        let properties = format!(
            "let f = {formula};\nhs a: f;\npossible b: !f;\nmax c: count({counted}) when f;\nmin d: count({counted}) when !f;"
        );
        let case = Case::new(&random::model(&mut rng, 6, Shape::Acyclic), &properties);
        let (semantics, strict) = (pick(&mut rng, &[Semantics::State, Semantics::Tree]), rng.u8(..4) == 0);
        let (plain, runs) =
            (Plain::new(case.kripke(), semantics, strict), Plain::new(case.kripke(), Semantics::Tree, strict));
        // The intervals of runs that satisfy a formula.
        let satisfying = |formula| {
            runs.intervals()
                .filter(|(path, start)| match semantics {
                    Semantics::State => plain.holds(formula, &(path[*start..].to_vec(), 0)),
                    _ => plain.holds(formula, &(path.clone(), *start)),
                })
                .collect::<Vec<_>>()
        };
        let verdict = |holds: bool| if holds { Answer::Holds } else { Answer::Fails };
        let expected = case.spec.properties.iter().map(|property| match &property.claim {
            Claim::Hs(formula) => {
                let shortest = plain.shortest_counterexample(formula);
                (verdict(shortest.is_none()), shortest)
            }
            Claim::Possible(formula) => {
                let shortest = satisfying(formula).first().map(|(path, _)| path.len());
                (verdict(shortest.is_some()), shortest)
            }
            Claim::Bound { extremum, objective, when } if let Some(Some(test)) = objective.counted() => {
                let weights = satisfying(when)
                    .into_iter()
                    .map(|(path, start)| path[*start..].iter().filter(|&&s| plain.passes(test, s)).count() as u64);
                let best = if *extremum == Extremum::Max { weights.max() } else { weights.min() };
                (best.map_or(Answer::NoValue, Answer::Value), None)
            }
            _ => unreachable!(),
        });
        let options = Options { semantics, strict, ..Options::default() };
        assert_eq!(summaries(&case, &options), Vec::from_iter(expected), "{semantics:?}, strict {strict}{case}");
    }
}

#[test]
fn every_plan_finds_the_same_shortest_counterexample() {
    let fragments: [&[&str]; 6] =
        [&[], &["A", "~A", "B"], &["A", "~A", "E"], &["B", "E", "D"], ALL_RELATIONS, ALL_RELATIONS];
    for mut rng in cases(1500) {
        let (relations, rich, strict) = (pick(&mut rng, &fragments), rng.bool(), rng.u8(..4) == 0);
        let (depth, guard) = (rng.u32(2..=5), pick(&mut rng, &["", "len > 3 -> ", "len = 4 -> "]));
        let formula = random::hs(&mut rng, depth, relations, rich);
        let case = Case::new(&random::model(&mut rng, 6, Shape::Any), &format!("hs f: {guard}{formula};"));
        let context = Context::new(Explicit::new(case.kripke().clone()), Method { strict, ..Method::default() });
        let search =
            |plan| context.search(context.workings_for(plan, &case.spec.properties[0].claim).unwrap()).unwrap();
        let length = |plan| search(plan).0.trail.map(|trail| trail.states.len());
        let (expected, plain) = (length(Plan::LAZY), MonitorOptions::default());
        let styles = [
            plain,
            MonitorOptions { minimise: true, ..plain },
            MonitorOptions { settle: true, ..plain },
            MonitorOptions { sat: true, ..plain },
            MonitorOptions { split: Split::Full, ..plain },
            MonitorOptions { minimise: true, settle: true, ..plain },
        ];
        for plan in styles
            .into_iter()
            .flat_map(|options| [false, true].map(|backwards| Plan { backwards, options, ..Plan::LAZY }))
        {
            assert_eq!(length(plan), expected, "{plan:?}, strict {strict}{case}");
        }
    }
}

#[test]
fn descriptors_agree_with_monitors() {
    for mut rng in cases(300) {
        let depth = rng.u32(1..=3);
        let formula = random::hs(&mut rng, depth, &["A", "~A", "~B", "~E", "~D"], false);
        let outer = pick(&mut rng, &["", "<B>", "[B]", "<E>", "[E]", "[L]", "<A>[E]", "<~E>[B]", "[~B]<E>"]);
        let case = Case::new(
            &random::model(&mut rng, 3, Shape::Any),
            &format!("hs f: {outer}{formula};\npossible g: {formula};"),
        );
        let options = Options { strict: rng.u8(..4) == 0, ..Options::default() };
        let by_descriptors = summaries(&case, &Options { engine: Engine::Descriptor, ..options.clone() });
        assert_eq!(by_descriptors, summaries(&case, &options), "{options:?}{case}");
    }
}

#[test]
fn the_backends_agree() {
    for mut rng in cases(200) {
        let semantics = pick(&mut rng, &[Semantics::State, Semantics::Tree, Semantics::Trace]);
        let (f, test) = (random::hs(&mut rng, 2, ALL_RELATIONS, true), random::state_test(&mut rng));
        let (ltl, ctl) = (random::ltl_and_hs(&mut rng, 3).0, random::ctl_and_star(&mut rng, 3));
        let properties = format!(
            "{}hs a: everywhere({f});\npossible b: {f};\nmax c: count({test}) when {f};\nmin d: len when {f};\n\
             invariant e: {test};\nltl g: {ltl};\nctl h: {};\nctlstar i: {};",
            fairness(&mut rng),
            ctl.0,
            ctl.1
        );
        let case = Case::new(&random::model(&mut rng, 6, Shape::Any), &properties);
        let deadlock = pick(&mut rng, &[Deadlock::Loop, Deadlock::Prune]);
        let options = Options { semantics, deadlock, strict: rng.u8(..4) == 0, ..Options::default() };
        let symbolic = summaries(&case, &Options { backend: Backend::Symbolic, ..options.clone() });
        assert_eq!(symbolic, summaries(&case, &options), "{options:?}{case}");
    }
}

#[test]
fn the_three_semantics_agree_inside_the_trace() {
    for mut rng in cases(300) {
        let formula = random::guarded_hs(&mut rng, &["B", "E", "D"], true);
        let case = Case::new(
            &random::model(&mut rng, 6, Shape::Total),
            &format!("hs f: {formula};\nmax g: len when {formula};"),
        );
        let [state, tree, trace] = [Semantics::State, Semantics::Tree, Semantics::Trace]
            .map(|semantics| answers(&case, &Options { semantics, ..Options::default() }));
        assert!(state == tree && tree == trace, "{state:?} {tree:?} {trace:?}{case}");
    }
}

#[test]
fn tree_and_trace_agree_on_one_run() {
    for mut rng in cases(400) {
        let formula = random::hs(&mut rng, 3, ALL_RELATIONS, true);
        let properties = format!("hs f: {formula};\npossible g: {formula};\nmax h: len when {formula};");
        let (case, strict) = (Case::new(&random::model(&mut rng, 6, Shape::OneRun), &properties), rng.u8(..4) == 0);
        let [tree, trace] = [Semantics::Tree, Semantics::Trace]
            .map(|semantics| answers(&case, &Options { semantics, strict, ..Options::default() }));
        assert_eq!(tree, trace, "strict {strict}{case}");
    }
}

#[test]
fn ctl_agrees_with_ctl_star() {
    for mut rng in cases(500) {
        let (ctl, star) = random::ctl_and_star(&mut rng, 3);
        let properties = format!("{}ctl f: {ctl};\nctlstar g: {star};", fairness(&mut rng));
        let case = Case::new(&random::model(&mut rng, 7, Shape::Any), &properties);
        let answers = answers(
            &case,
            &Options { deadlock: pick(&mut rng, &[Deadlock::Loop, Deadlock::Prune]), ..Options::default() },
        );
        assert_eq!(answers.first(), answers.last(), "{case}");
    }
}

#[test]
fn ltl_agrees_with_its_translation_to_hs() {
    for mut rng in cases(500) {
        let (ltl, hs) = random::ltl_and_hs(&mut rng, 3);
        let properties = format!("{}ltl f: {ltl};\nhs g: len = 1 -> {hs};", fairness(&mut rng));
        let case = Case::new(&random::model(&mut rng, 6, Shape::Any), &properties);
        let deadlock = pick(&mut rng, &[Deadlock::Loop, Deadlock::Prune]);
        let answers = answers(&case, &Options { semantics: Semantics::Trace, deadlock, ..Options::default() });
        assert_eq!(answers.first(), answers.last(), "{case}");
    }
}
