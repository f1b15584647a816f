//! Terms: invariants against plain search, their check, and the reader of Timbuk's format.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::counter_formats::{assert_refused, read, results};
use super::random::{self, Text, for_all};
use super::regular::decided;
use crate::base::{Error, WarningKind};
use crate::checker::{self, Answer, Backend, Options};
use crate::evidence::excludes_terms;
use crate::model::terms::TermSet;
use crate::model::{Form, Format};

const HEAD: &str = "Ops a:0 b:0 g:1 f:2 Vars x y";
const NUMBERS: &str = include_str!("../../fuzz/seeds/timbuk/small");

fn term(leaves: &'static [&'static str]) -> Text {
    random::nested(2, select(leaves).prop_map(String::from).boxed(), |f, g| {
        random::filled(&["g($f)", "f($f,$g)"], f, g)
    })
}

/// Compares the proofs with a search of the terms one by one.
fn agrees_on(leaves: &'static [&'static str], plan: &str) {
    let rule = (term(leaves), term(leaves)).prop_map(|(left, right)| {
        let known =
            |right: String, variable| if left.contains(variable) { right } else { right.replace(variable, "b") };
        format!("{left} -> {}", ["x", "y"].into_iter().fold(right, known))
    });
    let ground = || term(&["a", "b"]);
    let initial = random::filled(
        &["Set I $f $g", "Set I $f", "Automaton I States p q Final States q Transitions a -> p g(p) -> p f(p,p) -> q"],
        ground(),
        ground(),
    );
    let bad = random::filled(&["Set B $f", "Patterns $g"], ground(), term(&["a", "b", "x", "x", "y"]));
    let (mut proofs, mut runs) = (0, 0);
    let tried = for_all(60, (vec(rule, 1..4), initial, bad), |(rules, initial, bad)| {
        let text = format!("{HEAD}\nTRS R {}\n{initial}\n{bad}", rules.join("\n"));
        let model = read(&text, Format::Timbuk).unwrap();
        let [plain, found] = [Backend::Explicit, Backend::Symbolic].map(|it| decided(&model, &model.own_spec(), it));
        let Some(found) = found else { return };
        assert!(plain.is_none_or(|plain| plain.answer == found.answer), "{text}");
        proofs += usize::from(found.engine == plan);
        runs += usize::from(found.answer == Answer::Fails);
    });
    tried.assert_share(proofs, 15);
    tried.assert_share(runs, 8);
}

#[test]
fn saturation_agrees_with_plain_search() {
    agrees_on(&["a", "b"], "saturation");
}

#[test]
fn small_automata_agree_with_plain_search() {
    agrees_on(&["a", "b", "x", "x", "y"], "tree-automaton");
}

#[test]
fn a_run_that_plain_search_cannot_reach_is_read_off_the_saturation() {
    let forks = String::from_iter((1..=5).map(|n| format!("f{n} -> par(f{0},f{0}) ", n - 1)));
    let text = format!(
        "Ops done:0 f0:0 f1:0 f2:0 f3:0 f4:0 f5:0 par:2 top:2 Vars x
         TRS R {forks} f0 -> done par(done,done) -> done  Set Start top(f5,par(f4,f4))
         Set Ends top(done,done)  Patterns top(done,par(x,par(x,x)))"
    );
    let found = results(read(&text, Format::Timbuk), None).unwrap();
    assert!(found.starts_with("Ends fails 188, Patterns fails "), "{found}");

    let high = (0..6).fold("a".to_string(), |term, _| format!("f({term},{term})"));
    let all = "States q Final States q Transitions a -> q b -> q f(q,q) -> q";
    let text = format!("{HEAD} TRS R a -> a Automaton I {all} Set High {high}");
    assert_eq!(results(read(&text, Format::Timbuk), None).unwrap(), "High fails 1");
}

#[test]
fn a_question_with_no_term_gets_a_warning() {
    let text =
        format!("{HEAD} TRS R Set I a Set None Set B b Automaton Q States q Final States q Transitions g(q) -> q");
    let warnings = read(&text, Format::Timbuk).unwrap().own_spec().warnings;
    let about = warnings.iter().map(|it| (it.kind, it.span.as_ref().unwrap().text()));
    assert_eq!(Vec::from_iter(about), [(WarningKind::NeverTrue, "None"), (WarningKind::NeverTrue, "Q")]);
}

#[test]
fn a_set_that_is_no_invariant_is_caught() {
    let verdict = |edges: &str| {
        let set = format!("States p r s q Final States q Transitions a -> p b -> r {edges}");
        let text =
            format!("{HEAD} TRS R f(x,x) -> g(x) Set I f(a,a) Set Bad g(b) Patterns f(x,g(x)) Automaton Try {set}");
        let model = read(&text, Format::Timbuk).unwrap();
        let Some(Form::Terms(system)) = model.dynamics().form() else { panic!("not a model of terms") };
        let [bad, patterns, TermSet::Accepted(set)] = &system.atoms[..] else { panic!("not three sets") };
        match excludes_terms(system, set, bad) {
            Err(Error::Internal(reason)) => reason.into_string(),
            other => format!("{} {}", other.unwrap(), excludes_terms(system, set, patterns).unwrap()),
        }
    };
    assert_eq!(verdict("f(p,p) -> q g(p) -> q f(p,r) -> q g(p) -> s f(r,s) -> q"), "true true");
    assert_eq!(verdict("f(p,p) -> q g(p) -> q g(r) -> q g(r) -> s f(r,s) -> q"), "false false");
    assert_eq!(verdict("g(p) -> q"), "an invariant does not hold at the start");
    assert_eq!(verdict("f(p,p) -> q g(p) -> q f(r,r) -> q"), "a step does not keep an invariant");
}

#[test]
fn each_part_of_the_format_is_read() {
    assert_eq!(results(read(NUMBERS, Format::Timbuk), None).unwrap(), "Done holds, Patterns holds");
    let even = NUMBERS.replace("pair(q0,q1)", "pair(q0,q0)");
    assert_eq!(results(read(&even, Format::Timbuk), None).unwrap(), "Done fails 2, Patterns fails 1");
}

#[test]
fn a_deep_term_is_read_shown_and_read_back() {
    let deep = format!("{}f(a,b){}", "g(".repeat(50_000), ")".repeat(50_000));
    let model = read(
        &format!("{HEAD} TRS R a -> b Automaton I States q Final States q Transitions a -> q Patterns {deep}"),
        Format::Timbuk,
    );
    let model = model.unwrap();
    assert_eq!(model.describe(&model.state_named(&deep).unwrap()).to_string(), format!("term = {deep}"));
    assert!(model.state_named("f(a)").is_err() && model.state_named("f(a(b))").is_err());
}

#[test]
fn info_tells_finitely_many_terms_from_infinitely_many() {
    let info = |rules: &str| {
        let model = read(&format!("{HEAD} TRS R {rules} Set I f(a,a)"), Format::Timbuk).unwrap();
        let info = checker::info(&model, &Options::default()).unwrap();
        let counting = info.counting.unwrap();
        (
            counting.is_bounded,
            info.states.to_string(),
            Vec::from_iter(counting.classes.iter().map(ToString::to_string)).join(" "),
        )
    };
    assert_eq!(info("a -> b"), (Some(true), "4".into(), "finite ground".into()));
    assert_eq!(info("f(x,y) -> g(f(y,x))"), (Some(false), "0".into(), String::new()));
}

#[test]
fn a_wrong_file_is_refused_at_its_place() {
    for (rest, expected) in [
        ("TRS R f(x) -> a", "m:2:7: `f` takes 2 arguments, and here it has 1"),
        ("TRS R g(x) -> y", "m:2:15: the variable `y` is not on the left of its rule"),
        ("TRS R g(z) -> a", "m:2:9: there is no symbol `z`"),
        ("TRS R Set I g(x)", "m:2:15: the variable `x` is in a `Set`"),
        ("TRS R Set I", "m:2:11: the model has no initial state"),
        ("Set I a", "m:2:8: expected a `TRS`"),
        ("TRS R Set I a Set B a Set B b", "m:2:27: there are two questions called `B`"),
        ("TRS R Automaton I States q:1", "m:2:26: states with arguments are not supported"),
        ("TRS R Automaton I States q Final States p", "m:2:41: there is no state `p`"),
        ("TRS R Automaton I States q[0--999999]", "m:2:31: this number is past the limit"),
        ("TRS R Regexp E a", "m:2:7: regular expressions over terms are not supported"),
        ("Equations E Rules a = b Pattern a", "m:2:25: expected `Patterns`, found `Pattern`"),
        ("Const a set Bad b", "m:2:9: expected `Set`, found `set`"),
        ("(* (* *)", "m:2:1: this comment has no end"),
    ] {
        assert_refused(read(&format!("{HEAD}\n{rest}"), Format::Timbuk), expected);
    }
}
