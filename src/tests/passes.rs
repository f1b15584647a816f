//! A pass means what people take it to mean, and an error withholds no more than it must.

use std::time::Duration;

use crate::base::{Error, Limits, Result, Source, WarningKind};
use crate::checker::{self, Answer, Backend, Options, Report, Unchecked};
use crate::model::{Format, Model};

fn model(text: &str) -> Model {
    Model::parse(Source::new("m.smv", format!("MODULE main {text}")), Format::Smv).unwrap()
}

fn check(text: &str, properties: &str, options: &Options) -> Result<Report> {
    let mut model = model(text);
    let spec = crate::read_properties(&mut model, &Source::new("p.itl", properties))?;
    checker::check(&model, &spec, options, |_| {})
}

fn each_backend() -> [Options; 3] {
    [Backend::Auto, Backend::Explicit, Backend::Symbolic].map(|backend| Options { backend, ..Options::default() })
}

fn answers(report: &Report) -> Vec<&Answer> {
    report.outcomes.iter().map(|outcome| &outcome.answer).collect()
}

fn kinds(report: &Report) -> Vec<WarningKind> {
    report.warnings.iter().map(|warning| warning.kind).collect()
}

/// A counter up to `top`, whose step is `rule`, beside a flag that soon shows.
fn counter(top: u32, rule: &str) -> String {
    format!("VAR n : 0..{top}; busy : boolean; ASSIGN init(n) := 0; init(busy) := FALSE; next(busy) := !busy; {rule}")
}

#[test]
fn a_witness_near_the_start_does_not_hide_a_fault_further_out() {
    for options in each_backend() {
        for property in
            ["possible a: some(busy);", "hs a expect fails: all(!busy);", "invariant a expect fails: !busy;"]
        {
            let error = check(&counter(20_000, "next(n) := n + 1;"), property, &options).unwrap_err();
            assert!(error.to_string().contains("`n` is assigned 20001"), "{error}");
        }
        let safe = counter(20_000, "next(n) := min(n + 1, 20000);");
        let report = check(&safe, "possible a: some(busy & 7 / (20000 - n) = 0);", &options);
        let error = report.map_or_else(Some, |report| report.error).expect("the atom divides by zero at the top");
        assert!(error.to_string().contains("division by zero"), "{error}");
    }
}

#[test]
fn a_model_that_is_not_shown_free_of_faults_is_said_to_be() {
    let options =
        Options { limits: Limits { timeout: Some(Duration::from_secs(1)), ..Limits::default() }, ..Options::default() };
    let report = check(&counter(2_000_000_000, "next(n) := n + 1;"), "possible a: some(busy);", &options).unwrap();
    assert!(answers(&report) == [&Answer::Holds] && report.unverified.unwrap().contains("time limit"));
}

#[test]
fn a_model_whose_types_rule_out_faults_needs_no_search_for_them() {
    let text = counter(2_000_000_000, "next(n) := n < 2000000000 ? n + 1 : 0;");
    let report = check(&text, "possible a: some(busy & n = 3);", &Options::default()).unwrap();
    assert_eq!((answers(&report), &report.unverified), (vec![&Answer::Holds], &None));
    assert_eq!(report.outcomes[0].unchecked, []);
}

#[test]
fn a_dead_end_is_found_or_said_to_be_unchecked() {
    let (text, property) = (counter(2_000_000_000, "TRANS next(n) = n + 1"), "invariant a: !busy;");
    let report = check(&text, property, &Options::default()).unwrap();
    assert_eq!((kinds(&report), &report.outcomes[0].unchecked), (vec![], &vec![Unchecked::DeadEnds]));
    let full = Options { full_vacuity: true, ..Options::default() };
    let report = check(&counter(20_000, "TRANS next(n) = n + 1"), property, &full).unwrap();
    assert_eq!((kinds(&report), &report.outcomes[0].unchecked), (vec![WarningKind::DeadEnd], &vec![]));
}

#[test]
fn a_premise_is_tested_whichever_procedure_settled_the_property() {
    let text = |top| {
        counter(
            top,
            &format!(
                "next(n) := n < {top} ? n + 1 : 0; VAR req : boolean; ASSIGN init(req) := FALSE; next(req) := req & n > 5;"
            ),
        )
    };
    for (top, property) in [
        (20_000, "ltl a: G (req -> X busy);"),
        (20_000, "hs a: everywhere(first(req) -> some(busy));"),
        (1_000_000_000, "ctl a: AG (req -> AF busy);"),
        (1_000_000_000, "invariant a: req -> busy;"),
    ] {
        let report = check(&text(top), property, &Options::default()).unwrap();
        assert!(
            kinds(&report) == [WarningKind::Vacuous] && report.warnings[0].message.contains("premise"),
            "{property}"
        );
    }
}

#[test]
fn a_dead_end_withholds_only_the_properties_of_infinite_runs() {
    let text = "VAR door : {shut, jammed}; INIT door = shut TRANS door != jammed";
    for options in each_backend() {
        let report =
            check(text, "ltl a: G door = shut; invariant b: door = shut; max c: len when door = jammed;", &options)
                .unwrap();
        assert!(matches!(answers(&report)[..], [Answer::Unknown(_), Answer::Fails, Answer::Value(_)]));
        assert!(report.error.unwrap().to_string().contains("dead end"));
        assert!(check(text, "ltl a: G door = shut;", &options).unwrap_err().to_string().contains("dead end"));
    }
}

#[test]
fn no_fair_run_names_the_constraints_that_clash() {
    let help = |fairness: &str| {
        let text = format!("FROZENVAR a : boolean; VAR b : boolean; {fairness}");
        let Err(Error::Input(diagnostic)) = check(&text, "ltl p: a;", &Options::default()) else { panic!("{text}") };
        diagnostic.help.unwrap()
    };
    assert_eq!(help("FAIRNESS b\nFAIRNESS a & !a"), "no run meets the constraint `(a & !a)` (line 2)");
    assert_eq!(
        help("FAIRNESS a\nFAIRNESS b\nFAIRNESS !a"),
        "no run meets the constraints `a` (line 1) and `(!a)` (line 3) together"
    );
}

#[test]
fn a_counterexample_hints_at_a_missing_init_and_at_missing_fairness() {
    let notes = |text: &str| check(text, "", &Options::default()).unwrap().notes.concat();
    assert!(notes("VAR n : 0..3; ASSIGN next(n) := 0; INVARSPEC n < 3").contains("`n = 3`: with no `init(n)`"));
    assert_eq!(notes("FROZENVAR n : 0..3; VAR free : boolean; INVARSPEC n < 3 | free"), "");
    let text =
        "VAR p : process flip; LTLSPEC F p.on MODULE flip VAR on : boolean; ASSIGN init(on) := FALSE; next(on) := !on;";
    assert!(notes(text).contains("never lets `p` move in its loop: `FAIRNESS running`"));
    assert_eq!(notes(&format!("{text} FAIRNESS running")), "");
}

#[test]
fn a_spec_is_refused_on_a_model_that_it_was_not_read_against() {
    let kripke = |text| Model::parse(Source::new("m", text), Format::Kripke).unwrap();
    let smv = model("VAR p : boolean; q : boolean;");
    for (mut own, other) in
        [(kripke("init a\na {p} -> a\nb {q}"), kripke("init a\na {q} -> a\nb {p}")), (smv.clone(), smv)]
    {
        let spec = crate::read_properties(&mut own, &Source::new("p.itl", "invariant a: p;")).unwrap();
        let error = checker::check(&other, &spec, &Options::default(), |_| {}).unwrap_err();
        assert_eq!(error.to_string(), "p.itl:1:14: `p` was read against another model");
        assert!(checker::check(&own.clone(), &spec, &Options::default(), |_| {}).is_ok());
    }
}

#[test]
fn a_trace_is_evaluated_without_the_states_around_it() {
    let mut model = model("VAR n : unsigned word[40]; ASSIGN init(n) := 0ud40_0; next(n) := n + 0ud40_1;");
    let spec =
        crate::read_properties(&mut model, &Source::new("p.itl", "hs a: len = 3 & <E>last(n > 0ud40_1);")).unwrap();
    for start in [0, 5] {
        let trace =
            Vec::from_iter((start..start + 3).map(|n| model.state_with(&[("n", format!("0ud40_{n}"))]).unwrap()));
        assert_eq!(answers(&checker::eval(&model, &spec, &trace, &Options::default()).unwrap()), [&Answer::Holds]);
    }
}

#[test]
fn a_guard_is_no_idle_part() {
    let text = "VAR n : 0..2; q : array 0..1 of boolean; r : array 0..1 of boolean;
        ASSIGN q[0] := n = 0; q[1] := n = 1;";
    let options = Options { full_vacuity: true, ..Options::default() };
    for (property, warnings) in [
        ("invariant a: forall(i in 0..1 : forall(j in 0..1 : i != j & q[i] -> !q[j]));", vec![]),
        ("ctl a: AG (n < 2 -> (r[n] -> n = 2 | r[0] | r[1]));", vec![]),
        ("invariant a: forall(i in 0..1 : q[i] & n = 0 -> !q[1]);", vec![WarningKind::Vacuous]),
    ] {
        let report = check(text, property, &options).unwrap();
        assert_eq!((answers(&report), kinds(&report)), (vec![&Answer::Holds], warnings), "{property}");
    }
}

#[test]
fn a_test_of_steps_that_simplifies_away_leaves_its_run_readable() {
    let text = "IVAR i : boolean; VAR x : 0..2; ASSIGN init(x) := 0; next(x) := i ? {1, 2} : x;";
    for options in each_backend() {
        let report = check(text, "hs a: (all(i) | true) & <~E><E>(x < 2);", &options).unwrap();
        assert_eq!(answers(&report), [&Answer::Fails]);
    }
}
