//! Abstraction on its own against the exact procedure.

use proptest::prelude::*;

use crate::base::tuning::Tuning;
use crate::base::{Error, Limits, Result, budget};
use crate::checker::{Answer, Backend, Deadlock, Options, Semantics};
use crate::engine::Method;
use crate::evidence::{Detail, Examiner, examine};
use crate::logic::Claim;
use crate::model::Form;
use crate::procedure::{self, Goal, Question, Reply};
use crate::tests::case::{Case, Summary, summary};
use crate::tests::random::{ALL_SEMANTICS, ctl_and_star, for_all, interval_properties, options};

use super::random;

/// What abstraction alone says of `claim`, with its run examined; of none, whether the model has a fault.
/// Also gives how many variables it kept.
fn alone(case: &Case, claim: Option<&Claim>, options: &Options) -> Result<Option<(Summary, usize)>> {
    let (model, fairness) = (case.model.dynamics(), &case.model.fairness());
    let Some(Form::System(system)) = model.form() else { panic!("not a system") };
    let method = Method { semantics: options.semantics, strict: options.strict, engine: options.engine };
    let problem = options.problem(model, fairness);
    let portfolio = procedure::abstraction_alone(&problem, system);
    let question =
        claim.map_or(Question::Reach(Goal::Fault(Vec::new())), |it| Question::of(it, method.semantics, true));
    // Bounded search cannot show that no run is fair.
    let work = if system.variables.iter().any(|it| it.domain.bits() > 8) { 500 } else { 20 } * budget::MILLISECOND;
    let reply = Limits::default().enforce(|| budget::within(work, || portfolio.ask(&question)))?;
    let solved = match reply {
        Some(Reply::Solved(solved)) => solved,
        Some(Reply::Refused(error)) => return Err(error),
        _ => return Ok(None),
    };
    let kept = solved.attempt.visible().unwrap().len();
    let Some(claim) = claim else { return Ok(Some(((Answer::Holds, None), kept))) };
    let (answer, trail) = solved.solution.finding.answer(claim)?;
    let detail = Detail::default();
    let examiner = Examiner { model, reduction: None, method, fairness, may_stay: false, detail, work: Some(0) };
    let evidence = trail.map(|trail| examine(&examiner, claim, &answer, &trail, None)).transpose()?;
    let is_shortest = matches!(claim, Claim::Hs(_) | Claim::Possible(_) | Claim::Invariant(_));
    let run = evidence.map(|evidence| evidence.run).filter(|run| is_shortest && run.loop_start.is_none());
    Ok(Some(((answer, run.map(|run| run.states.len())), kept)))
}

#[test]
fn abstraction_gives_the_answers_and_the_faults_of_the_exact_procedure() {
    let (mut proved, mut with_run) = (0, 0);
    let deadlock = prop::sample::select(&[Deadlock::Prune, Deadlock::Loop, Deadlock::Refuse]);
    let properties = (interval_properties(&["B", "E", "D", "B", "E", "~A", "A"]), ctl_and_star(2));
    let cases = (random::any_model(), properties, options(ALL_SEMANTICS), deadlock);
    let tried = for_all(25, cases, |(text, (properties, (ctl, _)), options, deadlock)| {
        let options = Options { deadlock, ..options };
        let exact = Options { backend: Backend::Explicit, ..options.clone() };
        let properties = format!("{properties}ctl: {}; ltl: G (p -> F q); hs: <~A>true;", ctl.replace("E", "A"));
        let mut case = Case::new(&text, &properties);
        let (all, has_fault) = (case.spec.properties.clone(), crate::checker::info(&case.model, &exact).is_err());
        match alone(&case, None, &options) {
            Ok(found) => assert!(found.is_none() || !has_fault, "a fault is hidden{case}"),
            Err(error) => assert!(has_fault && matches!(error, Error::Input(_)), "{error}{case}"),
        }
        for property in all.iter().filter(|_| !has_fault) {
            case.spec.properties = vec![property.clone()];
            let expected = case.report(&exact).and_then(|mut it| it.error.map_or(Ok(it.outcomes.remove(0)), Err));
            let context = format!("{}{case}{options:?}", property.name);
            match (alone(&case, Some(&property.claim), &options), expected) {
                (Ok(None), _) => {}
                (Ok(Some((found, _))), Ok(expected)) => {
                    assert_eq!(found, summary(&expected), "{context}");
                    *if expected.evidence.is_some() { &mut with_run } else { &mut proved } += 1;
                }
                (Err(Error::Input(_)), Err(Error::Input(_))) => {}
                (found, expected) => panic!("{found:?}, not {:?}: {context}", expected.map(|it| it.answer)),
            }
        }
    });
    tried.assert_share(proved.min(with_run), 100);
    tried.assert_reached(&["a spurious run"]);
}

/// A lamp that is lit for three ticks on request. Who asks is decided by a product that no procedure gets through.
const LAMP: &str = "MODULE main
    VAR a : word[16]; b : word[16]; asked : boolean; left : 0..3; lit : boolean; n : 0..5;
    ASSIGN init(a) := 0ud16_1; next(a) := a * b + 0ud16_1; next(asked) := a * a < b;
    init(left) := 0; next(left) := case left > 0 : left - 1; asked & !lit : 3; TRUE : 0; esac;
    init(lit) := FALSE; next(lit) := left > 0;
    init(n) := 0; next(n) := lit ? n + 1 : 0;\n";

#[test]
fn a_property_of_a_small_part_is_decided_on_that_part() {
    let properties = "invariant: n < 4; max: len when lit; ltl: G F !lit; ctl: AG (AF !lit | AX lit); hs: none(n = 3);";
    let case = Case::new(LAMP, properties);
    let options = Options { semantics: Semantics::State, ..Options::default() };
    let found = case.spec.properties.iter().map(|it| alone(&case, Some(&it.claim), &options).unwrap().unwrap());
    let holds = (Answer::Holds, None);
    assert_eq!(
        Vec::from_iter(found),
        [
            (holds.clone(), 3),
            ((Answer::count(3), None), 2),
            (holds.clone(), 2),
            (holds.clone(), 2),
            ((Answer::Fails, Some(6)), 3)
        ]
    );
    // `n` overflows in the first abstraction, and not in the model.
    assert_eq!(alone(&case, None, &options).unwrap().unwrap().0, holds);
    let faulty = Case::new(&LAMP.replace("n : 0..5", "n : 0..2"), "");
    let Err(Error::Input(fault)) = alone(&faulty, None, &options) else { panic!("the fault is hidden") };
    assert_eq!(fault.run.unwrap().states.len(), 5);
}

#[test]
fn a_witness_may_come_later_in_the_model_than_in_the_abstraction() {
    let model = LAMP.replace("next(asked) := a * a < b;", "init(asked) := FALSE; next(asked) := t = 9;");
    let case = Case::new(
        &format!("{model}VAR t : 0..9; ASSIGN init(t) := 0; next(t) := min(t + 1, 9);\n"),
        "max: len when lit;",
    );
    let found = alone(&case, Some(&case.spec.properties[0].claim), &Options::default()).unwrap();
    assert_eq!(found, Some(((Answer::count(3), None), 2)));
}

#[test]
fn dead_ends_and_fairness_are_those_of_the_model() {
    let answer = |rest: &str, deadlock| {
        let case = Case::new(
            &format!(
                "MODULE main VAR lit : boolean; k : 0..2; spare : 0..15; ASSIGN next(lit) := !lit; init(k) := 0;\n{rest}\n"
            ),
            "ltl: G F !lit;",
        );
        let found = alone(&case, Some(&case.spec.properties[0].claim), &Options { deadlock, ..Options::default() });
        found.map(|found| found.map(|((answer, _), _)| answer)).map_err(|error| error.to_string())
    };
    assert!(answer("TRANS next(k) = k + 1", Deadlock::Refuse).unwrap_err().contains("dead end"));
    assert_ne!(answer("TRANS next(k) = k + 1", Deadlock::Prune), Ok(Some(Answer::Holds)));
    assert_ne!(answer("next(k) := 1; FAIRNESS k = 0", Deadlock::Refuse), Ok(Some(Answer::Holds)));
    assert_eq!(answer("TRANS next(k) != k FAIRNESS k = 2", Deadlock::Refuse), Ok(Some(Answer::Holds)));
}

#[test]
fn the_result_names_the_variables_that_the_proof_needed() {
    let case = Case::new(LAMP, "ctl: AG (lit -> AF !lit | AX lit);");
    let report = budget::tuned(&Tuning::TINY, || case.report(&Options::default())).unwrap();
    let outcome = &report.outcomes[0];
    assert_eq!((&outcome.answer, &*outcome.engine, &report.unverified), (&Answer::Holds, "abstraction", &None));
    assert_eq!(outcome.needed.as_deref().unwrap(), ["left", "lit"]);
}
