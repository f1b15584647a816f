//! Measures, steps and chop against the plain evaluator, in each semantics and on both backends.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::{collection, option};

use super::case::{Case, summaries, summary};
use super::definitions::{FINITE, by_definition, judged_by};
use super::plain::Plain;
use super::random::{self, ALL_RELATIONS, ALL_SEMANTICS, INWARD, Leaves, Relations, Shape, Text, filled, for_all};
use crate::base::tuning::Tuning;
use crate::base::{StateId, WarningKind, budget};
use crate::checker::{Answer, Backend, Bound, Options, Semantics};
use crate::logic::{Claim, Extremum};
use crate::model::Value;

fn on_each_backend(options: &Options) -> [Options; 2] {
    [Backend::Explicit, Backend::Symbolic].map(|backend| Options { backend, ..options.clone() })
}

fn one_of(texts: &'static [&'static str]) -> Text {
    select(texts).prop_map(String::from).boxed()
}

pub fn events() -> Text {
    filled(&["rose($f)", "fell($f)", "changed($f)", "(($f) | next($g))"], random::state_test(), random::state_test())
}

fn term(steps: &Text) -> Text {
    filled(&["len", "count($f)", "count($g)"], random::state_test(), steps.clone())
}

/// Two terms, joined by one of `signs`.
fn measure(steps: &Text, signs: &'static [&'static str]) -> Text {
    let parts = (1..4, term(steps), select(signs), 0..3, term(steps), 0..2);
    parts.prop_map(|(m, a, sign, n, b, constant)| format!("{m} * {a} {sign} {n} * {b} - {constant}")).boxed()
}

fn comparison(steps: &Text, signs: &'static [&'static str]) -> Text {
    let parts = (measure(steps, signs), select(&["<", "<=", "=", "!=", ">=", ">"]), -1..6);
    parts.prop_map(|(measure, sign, bound)| format!("{measure} {sign} {bound}")).boxed()
}

/// A regular formula with the new forms at any depth.
fn formula(relations: Relations, steps: &Text) -> Text {
    let leaf = prop_oneof![
        1 => comparison(steps, &["+"]),
        1 => filled(&["(len <= $f & $g)", "(len <= $f -> $g)"], one_of(&["2", "3", "4"]), comparison(steps, &["-"])),
        2 => filled(&["$f($g)"], one_of(&["all", "some", "none"]), steps.clone()),
        2 => random::hs(0, relations, Leaves::Rich),
    ];
    let joins = &["chop($f, $g)", "!chop($g, $f)", "chop($g, true, $f)", "($f & $g)", "($f | $g)", "($f <-> $g)"];
    random::nested(2, leaf.boxed(), |f, g| {
        prop_oneof![filled(joins, f.clone(), g), filled(&["<$g>($f)", "[$g]($f)"], f, one_of(relations))]
    })
}

/// Properties of each kind that must be decided.
pub fn properties(relations: Relations, steps: Text) -> Text {
    let windows = &["true & $g", "$g", "len = $f & $g", "len <= $f & $g", "len >= $f & $g", "len > 1 & len <= $f & $g"];
    let when = filled(windows, one_of(&["2", "3", "4", "5"]), one_of(&["true", "f", "!f"]));
    let limit = (select(&["<", "<=", ">=", ">"]), -3..8).prop_map(|(sign, bound)| format!("{sign} {bound}"));
    let words = (select(&["everywhere", "everywhere", "[E]", ""]), select(&["max", "min"]));
    let write = |(f, when, m, limit, divisor, (outer, extremum))| {
        format!(
            "let f = {f};\nhs: everywhere(f);\nhs: {outer}({when} -> {m} {limit});\npossible: {when} & {m} {limit};\n\
             max: {m} when {when};\nmin: {m} when {when};\n{extremum}: ({m}) / {divisor} when {when};"
        )
    };
    (formula(relations, &steps), when, measure(&steps, &["+", "-", "-"]), limit, term(&steps), words)
        .prop_map(write)
        .boxed()
}

#[test]
fn the_new_forms_mean_what_they_are_defined_as_on_acyclic_models() {
    let cases = (random::model(6, Shape::Acyclic), properties(ALL_RELATIONS, events()), random::options(FINITE));
    for_all(300, cases, |(model, properties, options)| {
        let case = Case::new(&model, &properties);
        let expected = by_definition(&case, &options, 6, 6);
        for options in on_each_backend(&options) {
            assert_eq!(summaries(&case.check(&options)), expected, "{options:?}{case}");
        }
    });
}

#[test]
fn on_cycles_no_short_interval_beats_a_witness() {
    const LONGEST: usize = 6;
    let mut lassos = 0;
    let cases = (random::model(3, Shape::Total), properties(INWARD, events()), random::options(ALL_SEMANTICS));
    let tried = for_all(200, cases, |(model, properties, options)| {
        let case = Case::new(&model, &properties);
        let short = by_definition(&case, &Options { semantics: Semantics::State, ..options.clone() }, LONGEST, LONGEST);
        for options in on_each_backend(&options) {
            for (outcome, (answer, length)) in case.check(&options).iter().zip(&short) {
                let (found, its_length) = summary(outcome);
                let is_max = matches!(outcome.property.claim, Claim::Bound { extremum: Extremum::Max, .. });
                let fits = match (&found, answer) {
                    (Answer::Value(found), Answer::Value(short)) if found.value == short.value => found.attained,
                    (Answer::Value(found), Answer::Value(short)) => (found.value > short.value) == is_max,
                    (Answer::Unbounded, _) | (Answer::Value(_) | Answer::NoValue, Answer::NoValue) => true,
                    (Answer::Holds | Answer::Fails, _) if length.is_none() => its_length.is_none_or(|it| it > LONGEST),
                    _ => found == *answer && (its_length == *length || options.semantics == Semantics::Trace),
                };
                assert!(fits, "{found:?} {its_length:?} against {answer:?} {length:?}\n{options:?}{case}");
                lassos +=
                    usize::from(matches!(found, Answer::Unbounded | Answer::Value(Bound { attained: false, .. })));
            }
        }
    });
    tried.assert_share(lassos, 25);
}

#[test]
fn the_trace_semantics_agrees_with_the_tree_on_one_run() {
    let cases =
        (random::model(5, Shape::OneRun), properties(ALL_RELATIONS, events()), random::options(&[Semantics::Trace]));
    for_all(150, cases, |(model, properties, options)| {
        let case = Case::new(&model, &properties);
        let answers = |options: &Options| Vec::from_iter(case.check(options).into_iter().map(|outcome| outcome.answer));
        let tree = answers(&Options { semantics: Semantics::Tree, ..options.clone() });
        for options in on_each_backend(&options) {
            assert_eq!(answers(&options), tree, "{options:?}{case}");
        }
    });
}

#[test]
fn every_plan_reads_the_new_forms_alike() {
    let cases = (random::model(5, Shape::Any), formula(ALL_RELATIONS, &random::state_test()), any::<bool>());
    for_all(300, cases, |(model, formula, strict)| {
        super::cross_check::assert_plans_agree(&Case::new(&model, &format!("hs: len > 2 -> {formula};")), strict);
    });
}

/// An acyclic SMV model whose steps have the input `go`, and a listed model with two states for each of its own. The
/// second of those is entered by `go`, and has the proposition `went`.
fn models_with_inputs() -> impl Strategy<Value = (String, String)> {
    /// Its source among the earlier states, and its input.
    type Step = (Index, bool);
    let step = any::<Step>;
    let write = |states: Vec<([bool; 3], Step, Option<Step>)>| {
        let mut smv = format!("MODULE main IVAR go : boolean; VAR s : 0..{};\nINIT s = 0\nDEFINE", states.len() - 1);
        for (index, name) in ["p", "q", "r"].into_iter().enumerate() {
            let holding = (0..states.len()).filter(|&it| states[it].0[index]).map(|state| format!(" | s = {state}"));
            smv += &format!(" {name} := FALSE{};", String::from_iter(holding));
        }
        smv += "\nTRANS FALSE";
        let mut listed = String::from("props p q r went\ninit s0\n");
        for (target, (labels, step, other)) in states.into_iter().enumerate() {
            let labels =
                String::from_iter(["p ", "q ", "r "].into_iter().zip(labels).filter_map(|(it, has)| has.then_some(it)));
            listed += &format!("s{} {{{labels}}}\ns{} {{{labels}went}}\n", 2 * target, 2 * target + 1);
            for (source, go) in other.into_iter().chain([step]).filter(|_| target > 0) {
                let source = source.index(target);
                smv += &format!(" | s = {source} & {}go & next(s) = {target}", if go { "" } else { "!" });
                listed.extend(
                    [0, 1].map(|copy| format!("s{} -> s{}\n", 2 * source + copy, 2 * target + usize::from(go))),
                );
            }
        }
        (smv + "\n", listed)
    };
    collection::vec((any::<[bool; 3]>(), step(), option::weighted(0.8, step())), 2..=4).prop_map(write)
}

#[test]
fn inputs_change_nothing_that_a_modality_sees() {
    let steps = one_of(&["go", "go", "!go", "(go & p)", "(go <-> next(q))", "rose(r)"]);
    let options = random::options(&[Semantics::State, Semantics::State, Semantics::Tree]);
    for_all(
        300,
        (models_with_inputs(), properties(ALL_RELATIONS, steps), options),
        |((smv, listed), properties, options)| {
            let (case, listed) =
                (Case::new(&smv, &properties), Case::new(&listed, &properties.replace("go", "next(went)")));
            let as_first = |state: StateId| StateId::new(state.index() / 2 * 2);
            let plain = Plain::with_inputs(listed.kripke(), options.semantics, options.strict, 4, as_first);
            let expected = judged_by(&plain, &listed, &options, 4);
            for options in on_each_backend(&options) {
                assert_eq!(summaries(&case.check(&options)), expected, "{options:?}{case}");
            }
        },
    );
}

#[test]
fn a_comparison_that_is_not_regular_is_refuted_or_left_unknown() {
    let (mut refuted, mut unknown) = (0, 0);
    let modal = |templates| filled(templates, comparison(&events(), &["-"]), one_of(ALL_RELATIONS));
    let (f, g) = (modal(&["[$g]($f)", "<$g>($f)"]), modal(&["$f", "[$g]($f)"]));
    let formulas = filled(&["$f", "$f", "($f <-> $g)", "chop($g, $f)"], f, g);
    let cases = (random::model(5, Shape::Acyclic), formulas, random::options(FINITE));
    let tried = for_all(200, cases, |(model, formula, options)| {
        let case = Case::new(&model, &format!("hs: len > 1 -> {formula};"));
        let expected = by_definition(&case, &options, 5, 5).remove(0);
        for options in on_each_backend(&options) {
            let outcome = &case.report(&options).unwrap().outcomes[0];
            match summary(outcome) {
                (Answer::Unknown(_), _) if expected.0 == Answer::Holds => unknown += 1,
                found if outcome.evidence.as_ref().is_some_and(|it| it.may_be_longer) => {
                    assert_eq!(found.0, expected.0)
                }
                found => assert_eq!(found, expected, "{options:?}{case}"),
            }
            refuted += usize::from(outcome.answer == Answer::Fails);
        }
    });
    tried.assert_share(refuted.min(unknown), 10);
}

/// `x` climbs from -1 to 2 on `go` and then wraps round, or else stays. No property names `noise`.
const CLIMBER: &str = "MODULE main IVAR go : boolean; VAR x : -1..2; noise : boolean;
ASSIGN init(x) := -1; next(x) := case !go : x; x = 2 : -1; TRUE : x + 1; esac;
init(noise) := FALSE; next(noise) := noise xor go;\n";

#[test]
fn bounds_are_exact_in_each_semantics_on_both_backends() {
    let expected = [
        ("max: value(x)", "Value(2)"),
        ("min: value(3 * x) when first(x = 0) & len <= 3", "Value(0)"),
        ("min: value(x) when false", "NoValue"),
        ("min: sum(x)", "Unbounded"),
        ("min: sum(x) when all(go)", "Value(-1)"),
        ("max: sum(next(x) - x)", "Value(3)"),
        ("max: count(go) - count(changed(x))", "Value(0)"),
        ("max: count(go) / len", "Value(1, not attained)"),
        ("min: sum(x) / len when all(go) & len >= 4", "Value(1/6)"),
        ("max: len / count(x = 0)", "Unbounded"),
        ("max: sum(x) when len = 100 & all(go)", "Value(50)"),
        ("min: count(x = 2) when len > 100 & all(go)", "Value(25)"),
        ("hs: everywhere(len <= 100 & all(go) -> count(x = 0) <= 25)", "Holds"),
        ("hs: everywhere(all(go) -> 4 * count(x = 0) <= len + 3)", "Holds"),
        ("hs: everywhere(all(go) -> 4 * count(x = 0) <= len + 2)", "Fails"),
    ];
    let properties = String::from_iter(expected.iter().map(|(property, _)| format!("{property};\n")));
    let case = Case::new(CLIMBER, &properties);
    for (&semantics, tuning) in ALL_SEMANTICS.iter().flat_map(|it| [(it, &Tuning::DEFAULT), (it, &Tuning::TINY)]) {
        for options in on_each_backend(&Options { semantics, ..Options::default() }) {
            for (outcome, (property, answer)) in budget::tuned(tuning, || case.check(&options)).iter().zip(expected) {
                assert_eq!(format!("{:?}", outcome.answer), answer, "{property}, {options:?}");
            }
        }
    }
}

#[test]
fn a_witness_shows_the_inputs_that_were_counted() {
    let model = "MODULE main IVAR go : boolean; VAR x : boolean; ASSIGN init(x) := FALSE; next(x) := !x;\n";
    let case = Case::new(model, "max: count(go) when len = 4;\nmin: count(go) when len = 4;");
    for options in on_each_backend(&Options::default()) {
        for (outcome, wanted) in case.check(&options).into_iter().zip([true, false]) {
            let evidence = outcome.evidence.unwrap();
            let (start, end) = evidence.interval.unwrap();
            let inputs = evidence.run.inputs[start..end].iter().map(|label| case.model.describe_inputs(label));
            assert_eq!(Vec::from_iter(inputs), vec![[("go", Value::Bool(wanted))]; 3]);
        }
    }
}

#[test]
fn a_search_that_finds_nothing_ends_and_says_how_far_it_got() {
    let case = Case::new(CLIMBER, "hs: [D](2 * count(x = 0) - 2 * count(x = 1) != 1);");
    let outcome = &budget::tuned(&Tuning::TINY, || case.report(&Options::default())).unwrap().outcomes[0];
    assert!(matches!(outcome.answer, Answer::Unknown(_)) && outcome.known.none_up_to >= Some(4), "{outcome:?}");
}

#[test]
fn a_long_window_is_read_off_from_its_checkpoints() {
    let properties = "max: count(p) when len = 70;\nmin: 1000 * count(p) - len when len > 20 & len < 90 & last(p);\n\
        max: 1000000000 * count(p) when len <= 45;\nhs: everywhere(len <= 80 -> count(p) <= 5);";
    // On a ring, a round finds a heavier path for few states. With chords it is most of them.
    for chord in [1, 7] {
        let state = |state: usize| {
            let label = if state % 30 < 2 { "p" } else { "" };
            format!("s{state} {{{label}}} -> s{} s{}\n", (state + 1) % 60, (state + chord) % 60)
        };
        let case = Case::new(&format!("init s0\n{}", String::from_iter((0..60).map(state))), properties);
        let found = |tuning, options: &Options| summaries(&budget::tuned(tuning, || case.check(options)));
        let by_monitors = found(&Tuning { long_window: usize::MAX, ..Tuning::DEFAULT }, &Options::default());
        assert!(by_monitors.iter().all(|(answer, _)| matches!(answer, Answer::Value(_) | Answer::Fails)));
        for options in on_each_backend(&Options::default()) {
            assert_eq!(found(&Tuning::DEFAULT, &options), by_monitors, "{chord} {options:?}");
            assert_eq!(found(&Tuning::TINY, &options), by_monitors, "{chord} {options:?}");
        }
    }
}

#[test]
fn the_warnings_see_through_the_new_forms() {
    for (property, expected) in [
        ("hs: everywhere(len >= 40 & all(x = 0 & go) -> count(x = 0) <= count(x = 1));", WarningKind::Vacuous),
        ("max: count(go) / count(x > 2);", WarningKind::Vacuous),
        ("possible: chop(len = 2 & all(go) & (x = 0 | x = 1), true);", WarningKind::Homogeneity),
    ] {
        let report =
            Case::new(CLIMBER, property).report(&Options { full_vacuity: true, ..Options::default() }).unwrap();
        assert!(report.warnings.iter().any(|warning| warning.kind == expected), "{property} {:?}", report.warnings);
    }
}

#[test]
fn a_window_is_searched_on_listed_states_though_bdds_find_them_first() {
    let text = "MODULE main IVAR i : boolean; VAR x : 0..63; y : 0..255; DEFINE p := (x + y) mod 7 = 0;
        ASSIGN next(x) := (x + 1) mod 64; next(y) := (i ? y + 1 : 3 * y + 1) mod 256;";
    let mut model = crate::Model::parse(crate::Source::new("m.smv", text), crate::Format::Smv).unwrap();
    let spec =
        crate::read_properties(&mut model, &crate::Source::new("p.itl", "max: count(p) when len = 200;")).unwrap();
    let outcome = &crate::check(&model, &spec, &Options::default(), |_| {}).unwrap().outcomes[0];
    assert_eq!((&outcome.answer, outcome.backend), (&Answer::count(98), Backend::Explicit));
}
