//! The backends against each other, and the cone of influence against the whole model.

use proptest::prelude::*;

use crate::base::{Error, Result, Run, Source, State};
use crate::checker::{self, Answer, Backend, Deadlock, Options, Report, Semantics};
use crate::model::Model;
use crate::tests::case::{Case, Summary, summaries};
use crate::tests::random::{ALL_RELATIONS, ALL_SEMANTICS, for_all, interval_properties, options as any_options};

use super::{parse, random};

fn on(backend: Backend) -> Options {
    Options { backend, ..Options::default() }
}

fn check(text: &str, options: &Options) -> Result<Report> {
    check_also(text, "", options)
}

/// Checks the model's own specs and `properties`, and replays each run.
pub(super) fn check_also(text: &str, properties: &str, options: &Options) -> Result<Report> {
    let case = Case::new(text, properties);
    let (result, model) = (case.report(options), case.model);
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
fn summary(result: Result<Report>) -> Result<Vec<Summary>, Option<usize>> {
    result.map(|report| summaries(&report.outcomes)).map_err(|error| match &error {
        Error::Input(_) => path(&error).map(|run| run.states.len()),
        _ => panic!("{error}"),
    })
}

/// Compares two checks of one model, and says whether it is sound. A counterexample that is found before a fault
/// stands, so with a fault they need only agree on that, and on the answers that both have.
pub(super) fn assert_alike(one: &Result<Report>, other: &Result<Report>, text: &str) -> bool {
    let is_sound = |result: &Result<Report>| result.as_ref().is_ok_and(|report| report.error.is_none());
    let is_verified =
        |result: &Result<Report>| is_sound(result) && result.as_ref().is_ok_and(|it| it.unverified.is_none());
    match (summary(one.clone()), summary(other.clone())) {
        (Ok(ours), Ok(theirs)) => {
            let is_withheld = |(answer, _): &Summary, of| !is_sound(of) && matches!(answer, Answer::Unknown(_));
            for (ours, theirs) in ours.iter().zip(&theirs) {
                assert!(
                    ours == theirs || is_withheld(ours, one) || is_withheld(theirs, other),
                    "{ours:?} {theirs:?}{text}"
                );
            }
        }
        (Err(ours), Err(theirs)) => assert_eq!(ours, theirs, "{text}"),
        _ => {}
    }
    let are_sound = is_sound(one) && is_sound(other);
    assert!(are_sound || !is_verified(one) && !is_verified(other), "one misses a fault{text}");
    are_sound
}

pub(super) fn options() -> impl Strategy<Value = Options> {
    let deadlock = prop::sample::select(&[Deadlock::Prune, Deadlock::Loop, Deadlock::Refuse]);
    (any_options(ALL_SEMANTICS), deadlock).prop_map(|(options, deadlock)| Options { deadlock, ..options })
}

#[test]
fn the_backends_agree_on_counts_verdicts_and_faults() {
    let (mut sound, mut faulty) = (0, 0);
    let cases = (random::any_model(), interval_properties(ALL_RELATIONS), options());
    let tried = for_all(300, cases, |(text, properties, options)| {
        let [explicit, symbolic, raced] = [Backend::Explicit, Backend::Symbolic, Backend::Auto].map(|backend| {
            let options = Options { backend, ..options.clone() };
            (checker::info(&parse(&text).unwrap(), &options).ok(), check_also(&text, &properties, &options))
        });
        let text = format!("\n{text}{properties}");
        assert!(symbolic.0 == explicit.0 && raced.0 == explicit.0, "{text}");
        let is_sound = assert_alike(&symbolic.1, &explicit.1, &text) & assert_alike(&raced.1, &explicit.1, &text);
        *if is_sound { &mut sound } else { &mut faulty } += 1;
    });
    tried.assert_share(sound, 60);
    tried.assert_share(faulty, 5);
    tried.assert_reached(&["a run in a part", "a backward search", "a late entrant wins", "collection", "sifting"]);
}

#[test]
fn the_cone_changes_no_answer() {
    let bystanders = "MODULE main\nVAR tick : 0..2; seen : boolean; noise : 1..2;\n\
                      ASSIGN init(tick) := 1; next(tick) := (tick + noise) mod 3; next(seen) := next(v0) = v0 xor seen;\n";
    let mut sound = 0;
    let properties = interval_properties(&["A", "B", "E", "D", "L", "O", "~B"]);
    let tried = for_all(200, (random::any_model(), properties, options()), |(text, properties, options)| {
        let options = Options { semantics: Semantics::State, ..options };
        let text = text.replacen("MODULE main\n", bystanders, 1);
        // A property that looks into every past keeps every variable.
        let whole = check_also(&text, &format!("{properties}hs: <~A>true;"), &options);
        let reduced = check_also(&text, &properties, &options);
        sound += usize::from(assert_alike(&reduced, &whole, &format!("\n{text}{properties}")));
    });
    tried.assert_share(sound, 60);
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
        assert_eq!(summary("next(n) := 1; HSSPEC <~A>(len = 2)"), Ok(vec![(Answer::Fails, Some(1))]));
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
