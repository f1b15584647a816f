//! The engines, plans, backends and semantics against each other, on random cases.

use proptest::prelude::*;
use proptest::strategy::Union;

use super::case::{Case, summaries};
use super::random::{self, ALL_RELATIONS, ALL_SEMANTICS, INWARD, Leaves, Relations, Shape, Text, for_all};
use crate::checker::{Answer, Backend, Engine, Options, Semantics};
use crate::engine::plan::Plan;
use crate::engine::{Context, Method, MonitorOptions};
use crate::monitor::Split;
use crate::search::explicit::Explicit;

fn answers(case: &Case, options: &Options) -> Vec<Answer> {
    case.check(options).into_iter().map(|outcome| outcome.answer).collect()
}

/// Says whether the first property of `case` has a counterexample, which each plan must find as short.
pub fn assert_plans_agree(case: &Case, strict: bool) -> bool {
    let context = Context::new(Explicit::new(case.kripke().clone()), Method { strict, ..Method::default() });
    let search = |plan| context.search(context.workings_for(plan, &case.spec.properties[0].claim).unwrap()).unwrap();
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
    for options in styles {
        for plan in [false, true].map(|backwards| Plan { backwards, options, ..Plan::LAZY }) {
            assert_eq!(length(plan), expected, "{plan:?}{case}");
        }
    }
    expected.is_some()
}

#[test]
fn every_plan_finds_the_same_shortest_counterexample() {
    let fragments: [Relations; 6] = [&[], &["A", "~A", "B"], &["A", "~A", "E"], INWARD, ALL_RELATIONS, ALL_RELATIONS];
    let formulas =
        fragments.map(|relations| [Leaves::Propositions, Leaves::Rich].map(|it| random::hs(4, relations, it)));
    let guard = prop::sample::select(&["", "len > 3 -> ", "len = 4 -> "]);
    let cases = (random::model(6, Shape::Any), guard, Union::new(formulas.concat()), prop::bool::weighted(0.25));
    let mut refuted = 0;
    let tried = for_all(1000, cases, |(model, guard, formula, strict)| {
        let case = Case::new(&model, &format!("hs f: {guard}{formula};"));
        refuted += usize::from(assert_plans_agree(&case, strict));
    });
    tried.assert_share(refuted, 40);
}

#[test]
fn descriptors_agree_with_monitors() {
    let formula = random::hs(3, &["A", "~A", "~B", "~E", "~D"], Leaves::Propositions);
    let outer = prop::sample::select(&["", "<B>", "[B]", "<E>", "[E]", "[L]", "<A>[E]", "<~E>[B]", "[~B]<E>"]);
    let cases = (random::model(3, Shape::Any), outer, formula, random::options(&[Semantics::State]));
    for_all(300, cases, |(model, outer, formula, options)| {
        let case = Case::new(&model, &format!("hs f: {outer}{formula};\npossible g: {formula};"));
        let by_descriptors = case.check(&Options { engine: Engine::Descriptor, ..options.clone() });
        assert_eq!(summaries(&by_descriptors), summaries(&case.check(&options)), "{case}");
    });
}

#[test]
fn the_backends_agree() {
    let mut compared = 0;
    let cases = (random::model(6, Shape::Any), random::properties(), random::options(ALL_SEMANTICS));
    let tried = for_all(200, cases, |(model, properties, options)| {
        let case = Case::new(&model, &properties);
        let [explicit, symbolic] = [Backend::Explicit, Backend::Symbolic]
            .map(|backend| case.check_if_fair(&Options { backend, ..options.clone() }).as_deref().map(summaries));
        assert_eq!(symbolic, explicit, "{case}");
        compared += usize::from(explicit.is_some());
    });
    tried.assert_share(compared, 70);
    tried.assert_reached(&["collection", "sifting"]);
}

#[test]
fn the_three_semantics_agree_inside_the_trace() {
    for_all(300, (random::model(6, Shape::Total), random::guarded_hs(INWARD)), |(model, formula)| {
        let case = Case::new(&model, &format!("hs f: {formula};\nmax g: len when {formula};"));
        let [state, tree, trace] = [Semantics::State, Semantics::Tree, Semantics::Trace]
            .map(|semantics| answers(&case, &Options { semantics, ..Options::default() }));
        assert!(state == tree && tree == trace, "{state:?} {tree:?} {trace:?}{case}");
    });
}

#[test]
fn tree_and_trace_agree_on_one_run() {
    let formula = random::hs(3, ALL_RELATIONS, Leaves::Rich);
    for_all(400, (random::model(6, Shape::OneRun), formula, prop::bool::weighted(0.25)), |(model, f, strict)| {
        let case = Case::new(&model, &format!("hs f: {f};\npossible g: {f};\nmax h: len when {f};"));
        let [tree, trace] = [Semantics::Tree, Semantics::Trace]
            .map(|semantics| answers(&case, &Options { semantics, strict, ..Options::default() }));
        assert_eq!(tree, trace, "{case}");
    });
}

/// Each of `pairs` is two properties of infinite runs that mean the same.
fn assert_alike(pairs: Text) {
    let (mut held, mut failed) = (0, 0);
    let cases = (random::model(6, Shape::Any), random::fairness(), pairs, random::options(&[Semantics::Trace]));
    let tried = for_all(500, cases, |(model, fairness, pair, options)| {
        let case = Case::new(&model, &format!("{fairness}{pair}"));
        let Some(outcomes) = case.check_if_fair(&Options { strict: false, ..options }) else { return };
        assert_eq!(outcomes[0].answer, outcomes[1].answer, "{case}");
        *if outcomes[0].answer == Answer::Holds { &mut held } else { &mut failed } += 1;
    });
    tried.assert_share(held.min(failed), 25);
}

#[test]
fn ctl_agrees_with_ctl_star() {
    assert_alike(random::ctl_and_star(3).prop_map(|(ctl, star)| format!("ctl f: {ctl};\nctlstar g: {star};")).boxed());
}

#[test]
fn ltl_agrees_with_its_translation_to_hs() {
    assert_alike(random::ltl_and_hs(3).prop_map(|(ltl, hs)| format!("ltl f: {ltl};\nhs g: len = 1 -> {hs};")).boxed());
}
