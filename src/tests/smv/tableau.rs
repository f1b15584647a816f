//! The symbolic tableau against the Büchi automata.

use proptest::prelude::*;

use crate::base::{Run, budget};
use crate::checker::{Answer, Backend, Deadlock, Engine, Options};
use crate::engine::{Method, Trail};
use crate::evidence::{Detail, Examiner, examine};
use crate::logic::{Claim, Needs, Semantics};
use crate::model::Form;
use crate::reduce::Tableau;
use crate::search::symbolic::Exploration;
use crate::search::{FairSets, Space};
use crate::tests::case::Case;
use crate::tests::random::{Text, filled, for_all, ltl};

use super::random;

/// Formulas with the premises that the tableau takes as constraints.
fn formulas() -> Text {
    let premises = &[
        "true",
        "G $f",
        "G F $f & G (F $g & G $f)",
        "(G F $f -> G F $g)",
        "G (F G $f | G F $g | G F p)",
        "(F G $f | F G $g)",
        "!(G F $f | F $g)",
    ];
    filled(&["$g", "($f) -> $g"], filled(premises, ltl(1), ltl(2)), ltl(3))
}

/// Whether the tableau of `claim` has a fair run, which is then examined as a counterexample.
fn is_refuted(case: &Case, claim: &Claim, is_justice_only: bool) -> bool {
    let (model, fairness, formula) = (case.model.dynamics(), &case.model.fairness(), claim.formula());
    let Some(Form::System(system)) = model.form() else { panic!("not a system") };
    let tableau = Tableau::new(system, formula, fairness).unwrap();
    let tableau = if is_justice_only { tableau.with_justice_only().unwrap() } else { tableau };
    assert!(!is_justice_only || tableau.fair.compassion.is_empty());
    let space = Exploration::new(&tableau.system, None).unwrap().finish().unwrap();
    let set = |&atom| space.atom(atom).unwrap();
    let compassion = tableau.fair.compassion.iter().map(|(request, grant)| (set(request), set(grant))).collect();
    let fair = FairSets { justice: tableau.fair.justice.iter().map(set).collect(), compassion };
    let Some(lasso) = fair.lasso(&space, &space.initial(), &space.all()).unwrap() else { return false };
    let states = lasso.states.iter().map(|state| space.describe(state)).collect();
    let run = tableau.project(Run { states, loop_start: Some(lasso.loop_start), ..Run::default() }, &[]).unwrap();
    let atoms = Needs::of_formulas(fairness.tests().chain(formula), Semantics::State).step_atoms;
    let (method, detail) = (Method::default(), Detail::default());
    let examiner = Examiner { model, reduction: None, method, fairness, may_stay: false, detail, work: Some(0) };
    let evidence = examine(&examiner, claim, &Answer::Fails, &Trail::of_run(model, run, &atoms).unwrap(), None);
    evidence.unwrap_or_else(|error| panic!("{error}{case}"));
    true
}

#[test]
fn the_tableau_has_a_fair_run_just_where_the_automaton_has() {
    let (mut holding, mut failing) = (0, 0);
    let compassion = prop::sample::select(&["", "", "COMPASSION (p, q)\n", "COMPASSION (!r, p) COMPASSION (q, r)\n"]);
    let cases = (random::model(false), compassion, formulas(), any::<bool>());
    let tried = for_all(100, cases, |(text, compassion, formula, is_justice_only)| {
        let text = text.replacen("DEFINE p :=", &format!("{compassion}DEFINE p :="), 1);
        let mut case = Case::new(&text, &format!("ltl: {formula};"));
        case.spec.retain(|property| matches!(property.claim, Claim::Ltl(_)));
        let options = Options { engine: Engine::Automata, deadlock: Deadlock::Prune, ..Options::default() };
        let Some(report) = case.report(&options).ok().filter(|report| report.error.is_none()) else { return };
        for outcome in report.outcomes {
            let fails =
                budget::Limits::default().enforce(|| is_refuted(&case, &outcome.property.claim, is_justice_only));
            assert_eq!(fails, outcome.answer == Answer::Fails, "{}{case}", outcome.property.name);
            *if fails { &mut failing } else { &mut holding } += 1;
        }
    });
    tried.assert_share(holding.min(failing), 50);
}

#[test]
fn a_large_formula_is_left_to_the_tableau_with_the_same_rules() {
    let model = "MODULE main VAR a : boolean; b : boolean; n : 0..2;\n";
    let delayed = "G (a <-> F[12,12] b) -> G (b -> O[12,12] a | !O[12,12] true)";
    let case = Case::new(model, &format!("ltl: {delayed}; ltl: G (a <-> F[12,12] b) -> G (b -> O[12,12] a);"));
    // Bounded search stays in the race, though the states are found at once.
    for (backend, refuter) in [(Backend::Symbolic, "tableau"), (Backend::Auto, "bmc")] {
        let outcomes = case.check(&Options { backend, ..Options::default() });
        let results = Vec::from_iter(outcomes.iter().map(|it| (it.answer.clone(), &*it.engine, it.evidence.is_some())));
        assert_eq!(results, [(Answer::Holds, "tableau", false), (Answer::Fails, refuter, true)]);
    }

    for (rest, conclusion, complaint) in [
        ("TRANS n < 2", "true", "dead end"),
        ("FAIRNESS n > 2", "true", "no fair"),
        ("", "2 / n > 0", "division by zero"),
    ] {
        let case = Case::new(&format!("{model}{rest}\n"), &format!("ltl: ({delayed}) & X (a -> {conclusion});"));
        let error = case.report(&Options::default()).map_or_else(Some, |report| report.error).unwrap();
        assert!(error.to_string().contains(complaint), "{error}");
    }
}
