//! The SAT backend against the explicit one.

use proptest::prelude::*;

use super::case::{Case, summary};
use super::random::{self, ALL_SEMANTICS, INWARD, Leaves, Shape, Text, filled, for_all};
use super::{measures, smv};
use crate::base::budget::Ticks;
use crate::base::{Error, Result, WarningKind};
use crate::checker::{self, Answer, Backend, Deadlock, Options, Outcome, Report};
use crate::logic::Claim;
use crate::model::Model;

fn on_circuits() -> Options {
    Options { backend: Backend::Sat, ..Options::default() }
}

fn options() -> impl Strategy<Value = Options> {
    let deadlock = prop::sample::select(&[Deadlock::Prune, Deadlock::Prune, Deadlock::Loop, Deadlock::Refuse]);
    (random::options(ALL_SEMANTICS), deadlock).prop_map(|(options, deadlock)| Options { deadlock, ..options })
}

/// A formula of CTL that one run can refute.
fn linear_ctl() -> Text {
    let test = || random::state_test().prop_map(|test| format!("({test})")).boxed();
    let waits = filled(&["$f", "$f", "AF $f", "!EG $f", "!EF $f", "!E[$f U $g]"], test(), test());
    random::nested(3, waits, move |f, g| {
        let guarded = &["($g -> $f)", "AX $f", "AG $f", "AG ($g -> $f)", "A[$f U $g]", "A[$g R $f]", "!EX !$f"];
        prop_oneof![5 => filled(guarded, f.clone(), test()), 1 => filled(&["($f & $g)"], f, g)]
    })
}

/// A property of each kind that the backend decides, under some fairness constraints.
fn properties() -> Text {
    let write =
        |(fairness, intervals, hs, ltl, ctl)| format!("{fairness}{intervals}hs: {hs};\nltl: {ltl};\nctl: {ctl};\n");
    let hs = random::guarded(random::hs(3, INWARD, Leaves::Rich));
    (random::fairness(), random::interval_properties(INWARD), hs, random::ltl(3), linear_ctl()).prop_map(write).boxed()
}

fn is_declined(outcome: &Outcome) -> bool {
    matches!(&outcome.answer, Answer::Unknown(reason) if reason.contains("the SAT backend does not"))
}

/// The length of the run that comes with an error in the input.
fn complaint(error: &Error) -> Option<usize> {
    let Error::Input(diagnostic) = error else { panic!("{error}") };
    diagnostic.run.as_ref().map(|run| run.states.len())
}

/// Checks `case` on both backends, and tells how many properties both decide.
fn compare(case: &Case, options: &Options) -> usize {
    let [ours, theirs] = [Backend::Sat, Backend::Explicit].map(|backend| {
        let report = case.report(&Options { backend, ..options.clone() });
        assert!(!matches!(report, Err(Error::Internal(_))), "{report:?}\n{options:?}{case}");
        report
    });
    let is_sound = |it: &Result<Report>| it.as_ref().is_ok_and(|it| it.error.is_none() && it.unverified.is_none());
    let (ours, theirs) = match (ours, theirs) {
        (Ok(ours), Ok(theirs)) => (ours, theirs),
        (Err(ours), Err(theirs)) => {
            assert_eq!(complaint(&ours), complaint(&theirs), "{ours}\n{theirs}\n{options:?}{case}");
            return 0;
        }
        // A fault need not be found where a property is wrong or open anyway, and then the report says so.
        (ours, theirs) => {
            let is_open = ours.as_ref().is_ok_and(|report| report.outcomes.iter().any(is_declined));
            assert!(!is_sound(&theirs) && (!is_sound(&ours) || is_open), "{ours:?}\n{theirs:?}\n{options:?}{case}");
            return 0;
        }
    };
    let is_withheld = |it: &Outcome, of: &Report| of.error.is_some() && matches!(it.answer, Answer::Unknown(_));
    let pairs = ours.outcomes.iter().zip(&theirs.outcomes).filter(|(our, _)| !is_declined(our));
    let mut decided = 0;
    for (our, their) in pairs {
        if is_withheld(our, &ours) || is_withheld(their, &theirs) {
            let (is_found, has_error) = (our.evidence.is_some(), is_withheld(their, &theirs));
            assert!(
                has_error && (is_withheld(our, &ours) || is_found) || their.evidence.is_some(),
                "{our:?}\n{their:?}\n{options:?}{case}"
            );
        } else if our.evidence.as_ref().is_some_and(|evidence| evidence.may_be_longer) {
            assert!(our.answer == their.answer && summary(our).1 >= summary(their).1, "{our:?}\n{options:?}{case}");
        } else {
            assert_eq!(summary(our), summary(their), "{:?}\n{options:?}{case}", our.property.name);
            assert_eq!(our.evidence.is_some(), their.evidence.is_some(), "{:?}\n{options:?}{case}", our.property.name);
            decided += 1;
        }
    }
    let dead_end = |report: &Report| {
        let warning = report.warnings.iter().find(|warning| warning.kind == WarningKind::DeadEnd);
        warning.map(|warning| warning.run.as_ref().map(|run| run.states.len()))
    };
    let is_surveyed = decided > 0 && ours.outcomes.iter().all(|outcome| outcome.unchecked.is_empty());
    assert!(!is_surveyed || dead_end(&ours) == dead_end(&theirs), "{:?}\n{options:?}{case}", ours.warnings);
    decided
}

#[test]
fn circuits_agree_with_the_listing_on_smv_models() {
    let mut decided = 0;
    let tried = for_all(60, (smv::random::any_model(), properties(), options()), |(model, properties, options)| {
        decided += compare(&Case::new(&model, &properties), &options);
    });
    tried.assert_share(decided, 500);
}

#[test]
fn circuits_agree_with_the_listing_on_graphs() {
    let (mut decided, models) = (0, prop_oneof![random::model(6, Shape::Any), random::model(6, Shape::Total)]);
    let tried = for_all(60, (models, properties(), options()), |(model, properties, options)| {
        decided += compare(&Case::new(&model, &properties), &options);
    });
    tried.assert_share(decided, 500);
}

#[test]
fn circuits_agree_with_the_listing_on_measures() {
    let (mut decided, models) = (0, prop_oneof![random::model(5, Shape::Any), smv::random::model(false)]);
    let cases = (models, measures::properties(INWARD, measures::events()), options());
    let tried = for_all(60, cases, |(model, properties, options)| {
        decided += compare(&Case::new(&model, &properties), &options);
    });
    tried.assert_share(decided, 150);
}

#[test]
fn a_model_that_is_written_as_a_circuit_gives_the_same_verdicts() {
    let (mut compared, options) = (0, Options { deadlock: Deadlock::Prune, ..on_circuits() });
    let tried = for_all(40, (smv::random::model(false), properties(), any::<bool>()), |(model, properties, binary)| {
        let mut case = Case::new(&model, &properties);
        case.spec
            .retain(|it| matches!(it.claim, Claim::Hs(_) | Claim::Possible(_) | Claim::Invariant(_) | Claim::Ltl(_)));
        case.spec.properties.sort_by_key(|property| matches!(property.claim, Claim::Ltl(_)));
        let Ok(Report { outcomes, error: None, .. }) =
            case.report(&Options { backend: Backend::Explicit, ..options.clone() })
        else {
            return;
        };
        let (aiger, _) = checker::to_aiger(&case.model, &case.spec, true, Ticks::MAX, &options).unwrap();
        assert!(aiger.circuit.constraints.is_empty(), "{case}");
        let circuit = Model::parse_aiger("written", &aiger.write(binary)).unwrap();
        let read = checker::check(&circuit, &circuit.own_spec(), &options, |_| {}).unwrap().outcomes;
        let is_found = |outcome: &Outcome| (outcome.property.name.clone(), outcome.evidence.is_some());
        assert_eq!(Vec::from_iter(read.iter().map(is_found)), Vec::from_iter(outcomes.iter().map(is_found)), "{case}");
        compared += 1;
    });
    tried.assert_share(compared, 60);
}

#[test]
fn a_circuit_is_written_with_nothing_added() {
    // A latch that starts anywhere, one that starts at 1, and a bad state.
    let text = "aag 5 1 2 0 2 1\n2\n4 8 4\n6 11 1\n10\n8 4 2\n10 7 3\ni0 go\nl0 a\nl1 b\nb0 never\n";
    let model = Model::parse_aiger("given", text.as_bytes()).unwrap();
    let (aiger, _) = checker::to_aiger(&model, &model.own_spec(), true, Ticks::MAX, &Options::default()).unwrap();
    assert_eq!(String::from_utf8(aiger.write(false)).unwrap(), text);
}

/// Of 2^40 states, in which `w` holds for up to six in a row.
const WIDE: &str = "MODULE main\nIVAR go : boolean;\nVAR noise : unsigned word[37]; n : 0..6;\n\
    ASSIGN next(noise) := !noise; init(n) := 0; next(n) := n < 6 & go ? n + 1 : 0;\n\
    DEFINE w := n > 0; odd := bool(noise[0:0]);\n";

#[test]
fn large_bounds_are_counters_of_bits() {
    let properties = "hs: everywhere(all(w) -> len <= 1000000); hs: everywhere(all(w) -> count(odd) <= 5000);\n\
                      max: len when all(w); max: count(odd) when all(w); max: count(odd); min: value(n - 2) when last(w);";
    let outcomes = Case::new(WIDE, properties).check(&on_circuits());
    let answers = Vec::from_iter(outcomes.into_iter().map(|outcome| outcome.answer));
    let value = |value: i64| Answer::Value(value.into());
    assert_eq!(answers, [Answer::Holds, Answer::Holds, value(6), value(3), Answer::Unbounded, value(-1)]);
}

#[test]
fn what_needs_sets_is_unknown_with_the_reason() {
    for (property, reason) in [
        ("ctl: AG EF w;", "CTL that no single run refutes"),
        ("ctl: AG w | AG !w;", "CTL that no single run refutes"),
        ("hs: [A]<A>w;", "modalities other than B, E and D"),
        ("max: count(w) / len;", "ratio"),
        ("hs: everywhere(count(w) <= count(odd) + 9);", "pulls both ways"),
    ] {
        let outcome = &Case::new(WIDE, property).report(&on_circuits()).unwrap().outcomes[0];
        assert!(matches!(&outcome.answer, Answer::Unknown(why) if why.contains(reason)), "{property} {outcome:?}");
    }
    let error = checker::info(&Case::new(WIDE, "").model, &on_circuits()).unwrap_err();
    assert!(error.to_string().contains("the SAT backend does not find"), "{error}");
}

#[test]
fn a_counterexample_may_end_in_a_dead_end() {
    let model = "MODULE main\nVAR n : 0..5;\nINIT n = 0\nTRANS n < 3 & next(n) = n + 1\n";
    let report = Case::new(model, "invariant: n < 3; invariant: n < 4;").report(&on_circuits()).unwrap();
    assert_eq!(Vec::from_iter(report.outcomes.iter().map(summary)), [(Answer::Fails, Some(4)), (Answer::Holds, None)]);
    assert_eq!(report.warnings[0].kind, WarningKind::DeadEnd);
}

#[test]
fn a_proof_does_not_hide_a_fault() {
    for constraint in ["", "TRANS next(n) != 0"] {
        let model = format!("MODULE main\nVAR n : 0..7;\nASSIGN init(n) := 0; next(n) := n + 1;\n{constraint}\n");
        let error = Case::new(&model, "invariant: n < 8;").report(&on_circuits()).unwrap_err();
        assert!(error.to_string().contains("`n` is assigned 8") && complaint(&error) == Some(8), "{error}");
    }
}

#[test]
fn a_linear_formula_of_ctl_keeps_its_evidence() {
    let model = "MODULE main\nVAR n : 0..3;\nASSIGN init(n) := 0; next(n) := n < 3 ? n + 1 : 2;\n";
    let case =
        Case::new(model, "ctl: AG n < 3; ctl: !EF n = 2; ctl: AG (n = 3 -> AX n = 3); ctl: AG (n = 1 -> AF n = 0);");
    let shown = |outcome: &Outcome| {
        let evidence = outcome.evidence.as_ref().unwrap();
        let root = evidence.explanation.as_ref().unwrap();
        assert!(matches!(&outcome.property.claim, Claim::Ctl(formula) if formula.id() == root.formula.id()));
        (evidence.run.states.len(), evidence.run.loop_start)
    };
    for backend in [Backend::Sat, Backend::Explicit, Backend::Symbolic] {
        let runs = Vec::from_iter(case.check(&Options { backend, ..Options::default() }).iter().map(shown));
        assert_eq!(runs, [(4, None), (3, None), (5, None), (4, Some(2))], "{backend:?}");
    }
}

#[test]
fn a_lasso_has_the_inputs_that_its_first_steps_were_found_with() {
    let case = Case::new(
        "MODULE main IVAR i : boolean; VAR p : boolean; ASSIGN init(p) := FALSE; next(p) := p;",
        "hs: none(i);",
    );
    let options = Options { backend: Backend::Sat, semantics: crate::Semantics::Trace, ..Options::default() };
    assert_eq!(case.check(&options)[0].answer, Answer::Fails);
}
