//! The backends against each other, and the cone of influence against the whole model.

use crate::base::{Error, Result, Run, Source, State};
use crate::checker::{self, Answer, Backend, Deadlock, Options, Report};
use crate::logic::Claim;
use crate::model::Model;

use super::{parse, random};

fn on(backend: Backend) -> Options {
    Options { backend, ..Options::default() }
}

fn check(text: &str, options: &Options) -> Result<Report> {
    let model = parse(text).unwrap();
    let result = checker::check(&model, &model.own_spec(), options, |_| {});
    let evidence = result.iter().flat_map(|report| &report.outcomes).filter_map(|outcome| outcome.evidence.as_ref());
    for run in evidence.map(|evidence| &evidence.run).chain(result.as_ref().err().and_then(path)) {
        assert_is_real(&model, run, options, text);
    }
    result
}

fn path(error: &Error) -> Option<&Run> {
    if let Error::Input(diagnostic) = error { diagnostic.run.as_ref() } else { None }
}

fn assert_is_real(model: &Model, run: &Run, options: &Options, text: &str) {
    assert!(model.dynamics().is_initial(&run.states[0]).unwrap(), "{text}");
    let mut run = run.clone();
    if options.deadlock == Deadlock::Loop && run.loop_start.is_some_and(|start| start >= run.inputs.len()) {
        run = Run { states: run.states[..=run.inputs.len()].to_vec(), loop_start: None, ..run };
    }
    let inputs = run.inputs.clone();
    model.dynamics().replay(&mut run, &[]).unwrap_or_else(|error| panic!("{error}\n{text}"));
    assert!(run.inputs.iter().zip(&inputs).all(|(found, given)| found == given), "{text}");
}

/// The answers with the lengths of those runs that must be shortest, or the length of the path to an error.
fn summary(result: Result<Report>) -> Result<Vec<(Answer, Option<usize>)>, Option<usize>> {
    let outcomes = result.map(|report| report.outcomes).map_err(|error| match &error {
        Error::Input(_) => path(&error).map(|run| run.states.len()),
        _ => panic!("{error}"),
    })?;
    let sum_up = |outcome: checker::Outcome| {
        let shortest = outcome.evidence.filter(|_| matches!(outcome.property.claim, Claim::Invariant(_)));
        (outcome.answer, shortest.map(|evidence| evidence.run.states.len()))
    };
    Ok(outcomes.into_iter().map(sum_up).collect())
}

fn random_models() -> impl Iterator<Item = (String, Deadlock)> {
    let deadlocks = [Deadlock::Prune, Deadlock::Loop, Deadlock::Refuse];
    let models = crate::tests::random::cases(400)
        .map(move |mut rng| (random::model(rng.u64(..), rng.bool()), deadlocks[rng.usize(..3)]));
    models.filter(|(text, _)| parse(text).is_ok())
}

#[test]
fn the_backends_agree_on_counts_verdicts_and_faults() {
    for (text, deadlock) in random_models() {
        let [explicit, symbolic] = [Backend::Explicit, Backend::Symbolic].map(|backend| {
            let options = Options { deadlock, ..on(backend) };
            (checker::info(&parse(&text).unwrap(), &options).ok(), summary(check(&text, &options)))
        });
        assert_eq!(symbolic, explicit, "{deadlock:?}\n{text}");
    }
}

#[test]
fn the_cone_changes_no_answer() {
    let bystanders = "MODULE main\nVAR tick : 0..2; seen : boolean; noise : 1..2;\n\
                      ASSIGN init(tick) := 1; next(tick) := (tick + noise) mod 3; next(seen) := next(v0) = v0 xor seen;\n";
    for (text, deadlock) in random_models() {
        let (text, options) =
            (text.replacen("MODULE main\n", bystanders, 1), Options { deadlock, ..Options::default() });
        // A property that looks into the past keeps every variable.
        let mut whole = summary(check(&text.replacen("MODULE main\n", "MODULE main\nHSSPEC <~A>true\n", 1), &options));
        whole.iter_mut().for_each(|answers| _ = answers.remove(0));
        assert_eq!(summary(check(&text, &options)), whole, "{deadlock:?}\n{text}");
    }
}

const TOGGLE: &str = "MODULE main\nVAR p : boolean;\nASSIGN init(p) := FALSE; next(p) := !p;\n";

#[test]
fn variables_that_no_property_names_keep_their_faults_dead_ends_and_pasts() {
    let counter = format!("{TOGGLE}VAR n : 0..3; ASSIGN init(n) := 0;\n");
    for options in [Backend::Explicit, Backend::Symbolic].map(on) {
        let summary = |rest: &str| summary(check(&format!("{counter}{rest}"), &options));
        assert_eq!(summary("next(n) := n + 1; SPEC AG EF p"), Err(Some(4)));
        assert_eq!(summary("TRANS next(n) = n + 1 SPEC AG EF p"), Err(Some(4)));
        assert_eq!(summary("next(n) := 1; FAIRNESS n = 0 SPEC AG EF p"), Err(None));
        assert_eq!(summary("next(n) := 1; HSSPEC <~A>(len = 2)"), Ok(vec![(Answer::Fails, None)]));
    }
}

#[test]
fn a_lasso_is_unrolled_until_every_variable_repeats() {
    let model = |last| {
        format!("{TOGGLE}VAR n : 0..{last}; ASSIGN init(n) := 0; next(n) := n < {last} ? n + 1 : 0;\nLTLSPEC F G p")
    };
    let report = check(&model(4), &Options::default()).unwrap();
    let evidence = report.outcomes[0].evidence.as_ref().unwrap();
    assert_eq!(evidence.run.states.len() - evidence.run.loop_start.unwrap(), 10);
    assert!(evidence.rows.iter().all(|row| row.values.len() == evidence.run.states.len()));

    let report = check(&model(2_000_000_000), &Options::default()).unwrap();
    assert!(report.outcomes[0].answer == Answer::Fails && report.outcomes[0].evidence.is_none());
    assert!(report.notes[0].contains("too long to repeat"));
}

const WORDS: &str = "MODULE main\nVAR a : unsigned word[40]; b : unsigned word[40]; n : 0..2;\n\
                     ASSIGN init(n) := 0; next(n) := n < 2 ? n + 1 : n; init(b) := a; next(b) := a + b;\n\
                     INVARSPEC n < 2 | a + b != 0ud40_77";

#[test]
fn a_model_too_large_to_list_is_counted_and_checked_by_default() {
    let (model, options) = (parse(WORDS).unwrap(), Options::default());
    let info = checker::info(&model, &options).unwrap();
    assert_eq!(info.states, ((1u128 << 40) + (1 << 79) + (1 << 80)).into());
    let outcome = &check(WORDS, &options).unwrap().outcomes[0];
    assert_eq!((&outcome.answer, outcome.backend), (&Answer::Fails, Backend::Symbolic));
    assert!(checker::list(&model, &options).is_err_and(|error| error.to_string().contains("too many")));
}

#[test]
fn a_model_too_deep_to_explore_is_checked_backwards() {
    let text = "MODULE main\nVAR n : unsigned word[40]; was_odd : boolean;\n\
                ASSIGN init(n) := 0ud40_0; next(n) := n + 0ud40_1; init(was_odd) := TRUE; next(was_odd) := bool(n[0:0]);\n\
                INVARSPEC was_odd != bool(n[0:0]) INVARSPEC n != 0ud40_9 SPEC AG (was_odd -> AX !was_odd)";
    let expected = vec![(Answer::Holds, None), (Answer::Fails, Some(10)), (Answer::Holds, None)];
    assert_eq!(summary(check(text, &Options::default())), Ok(expected));
}

#[test]
fn an_order_file_changes_no_run_and_may_be_stale() {
    let text = format!("{TOGGLE}VAR x : 0..7; y : 0..7; idle : 0..3; ASSIGN next(y) := x; INVARSPEC !p | x + y != 9");
    let states = |order: &str| -> Result<Vec<State>> {
        let options = Options { variable_order: Some(Source::new("o.ord", order)), ..Options::default() };
        Ok(check(&text, &options)?.outcomes.remove(0).evidence.unwrap().run.states)
    };
    assert_eq!(states("y.0 -- the lowest bit\r\nx.0\r\nidle.1\r\ny\r\nx.2").unwrap(), states("").unwrap());
    assert_eq!(states("x\ngone\nx.3\ny\nx.1\nx").unwrap(), states("").unwrap());
}
