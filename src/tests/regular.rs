//! Lines, rings and queues: each method on sets of words against plain search, the check of invariants, and the reader of
//! transducers.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::counter_formats::{assert_refused, read, results};
use super::random::{self, INWARD, Text, for_all};
use crate::base::budget::{self, MILLISECOND};
use crate::base::{Error, Limits, Source};
use crate::checker::{self, Answer, Backend, Options, Outcome};
use crate::evidence::RegularInvariant;
use crate::logic::{Fairness, Spec};
use crate::model::words::Words;
use crate::model::{Form, Format, Model};
use crate::monitor::Watcher;
use crate::procedure::{self, Question, Reply};
use crate::solver::automata::Dfa;

const SYMBOLS: &[&str] = &["a", "b", "c"];
const FINITE: &[&str] = &["a b c", "a b? | c c", "(a | b) c a", "() | b a"];
const ENDLESS: &[&str] = &["a b*", "(a b)+", "a* c a*", "(a | b)* c", "a a b{2,}", "c*"];
const TESTS: &[&str] = &[".* c .*", "a .*", ".* a a .*", "(. .)*", "a* b* c*", ".* b", ".* c .* c .*", ".{0,3}"];

fn side(length: impl Into<proptest::collection::SizeRange>) -> Text {
    vec(select(SYMBOLS), length).prop_map(|word| word.join(" ")).boxed()
}

/// A `.rules` file. `r` is a proposition or the name of some rules.
fn rules(policy: &'static str, initial: &'static [&'static str], keeps_length: bool) -> Text {
    let rule = match keeps_length {
        true => (1..=2usize).prop_flat_map(|length| [side(length), side(length)]).boxed(),
        false => [side(0..=2), side(0..=2)].boxed(),
    };
    let parts = (select(initial), [select(TESTS), select(TESTS), select(TESTS)], vec(rule, 2..=5), any::<bool>());
    let write = move |(initial, [p, q, r], rules, is_named): (&str, [&str; 3], Vec<[String; 2]>, bool)| {
        let mut text = format!("rewrite {policy}\ninit /{initial}/\nprop p = /{p}/\nprop q = /{q}/\n");
        text += &if is_named { String::new() } else { format!("prop r = /{r}/\n") };
        for (index, [left, right]) in rules.iter().enumerate() {
            text += &format!("{}{left} -> {right}\n", if is_named && index % 2 == 0 { "r: " } else { "" });
        }
        text + "never a b c -> never a b c\n"
    };
    parts.prop_map(write).boxed()
}

fn transducers() -> Text {
    let automaton = |letter: Text, most| {
        let edge = (0..3, 0..3, proptest::option::weighted(0.9, letter));
        let edge = edge.prop_map(|(from, to, letter)| format!("{from} -> {to} {};", letter.unwrap_or_default()));
        vec(edge, 2..most).prop_map(|edges| edges.join(" "))
    };
    let parts =
        (automaton(side(1), 4), automaton(random::filled(&["$f/$g"], side(1), side(1)), 12), automaton(side(1), 6));
    let write = |(initial, steps, bad)| {
        format!(
            "Initial {{ init: 0; 0 -> 2 a; {initial} accepting: 2; }}\n\
             Transition {{ init: 0; 0 -> 0 a/a; 1 -> 1 b/b; {steps} accepting: 1, 2; }}\n\
             Bad {{ init: 0; 0 -> 0 a; 1 -> 2 c; 2 -> 2 b; {bad} accepting: 2; }}"
        )
    };
    parts.prop_map(write).boxed()
}

fn properties() -> Text {
    const TEMPLATES: &[&str] = &[
        "invariant: $g;",
        "hs: $f;",
        "hs: everywhere($f);",
        "possible: $f;",
        "hs: everywhere(count(r) >= 2 -> some($g));",
        "hs: count(rose(p)) + count(r) <= 2;",
    ];
    random::filled(TEMPLATES, random::guarded_hs(INWARD), random::state_test())
}

fn words_of(model: &Model) -> &Words {
    let Some(Form::Words(words)) = model.dynamics().form() else { panic!("not a model of words") };
    words
}

/// The outcome of the one property, if a little work decides it.
pub fn decided(model: &Model, spec: &Spec, backend: Backend) -> Option<Outcome> {
    let options = Options { backend, ..Options::default() };
    let check = || budget::within(10 * MILLISECOND, || checker::check(model, spec, &options, |_| ()));
    let outcome = Limits::default().enforce(check).unwrap()?.outcomes.pop();
    outcome.filter(|outcome| !matches!(outcome.answer, Answer::Unknown(_)))
}

/// Compares each method, and the portfolio, with the listing of states. Where there are infinitely many initial words,
/// that finds runs only, by the length of their words if the steps keep that.
fn agrees_on(models: Text, format: Format, properties: Text) {
    let (mut proofs, mut runs) = (0, 0);
    let tried = for_all(60, (models, properties), |(text, property)| {
        let mut model = read(&text, format).unwrap();
        // A name of rules cannot stand everywhere that a proposition can.
        let Ok(spec) = checker::read_properties(&mut model, &Source::new("p", &*property)) else { return };
        let (words, claim, case) = (words_of(&model), &spec.properties[0].claim, format!("\n{text}\n{property}"));
        let by_length = words.system.keeps_length() && model.dynamics().has_endless_start().unwrap();
        let view = |outcome: Outcome| (outcome.answer, outcome.evidence.filter(|it| by_length || !it.may_be_longer));
        let size = |states: &[crate::State]| (by_length.then(|| states[0].numbers().len()), states.len());
        let [expected, found] = [Backend::Explicit, Backend::Auto].map(|it| {
            decided(&model, &spec, it).map(view).map(|(answer, it)| (answer, it.map(|it| size(&it.run.states))))
        });
        let (options, fairness) = (Options::default(), Fairness::default());
        let (problem, question) = (options.problem(words, &fairness), Question::of(claim, options.semantics, true));
        // To a depth, every method tells its run.
        let problem = procedure::Problem { depth: Some(usize::MAX), ..problem };
        let mut all = Vec::from_iter(expected.into_iter().chain(found));
        for (index, portfolio) in procedure::regular_alone(&problem, words).iter().enumerate() {
            let ask = || budget::within(4 * MILLISECOND, || portfolio.ask(&question));
            let reply = (index > 0 || by_length).then(|| Limits::default().enforce(ask).unwrap()).flatten();
            let Some(Reply::Solved(solved)) = reply else { continue };
            let (answer, trail) = solved.solution.finding.answer(claim).unwrap();
            if let Some(trail) = &trail {
                assert!(model.dynamics().is_initial(&trail.states[0]).unwrap(), "{case}");
                model.dynamics().replay(&mut trail.states.clone().into(), &trail.steps).unwrap();
            }
            *if trail.is_some() { &mut runs } else { &mut proofs } += 1;
            all.push((answer, trail.filter(|_| index == 0 || !by_length).map(|trail| size(&trail.states))));
        }
        let sizes = Vec::from_iter(all.iter().filter_map(|(_, size)| *size));
        assert!(all.iter().all(|it| it.0 == all[0].0) && sizes.iter().all(|it| *it == sizes[0]), "{all:?}{case}");
    });
    tried.assert_share(proofs, 20);
    tried.assert_share(runs, 60);
}

#[test]
fn the_methods_agree_on_lines_of_any_length() {
    agrees_on(rules("factor", ENDLESS, true), Format::Rules, properties());
}

#[test]
fn the_methods_agree_on_lines_that_grow_and_shrink() {
    agrees_on(
        prop_oneof![rules("factor", FINITE, false), rules("factor", ENDLESS, false)].boxed(),
        Format::Rules,
        properties(),
    );
}

#[test]
fn the_methods_agree_on_queues() {
    agrees_on(
        prop_oneof![rules("cyclic", FINITE, false), rules("cyclic", ENDLESS, false)].boxed(),
        Format::Rules,
        properties(),
    );
}

#[test]
fn the_methods_agree_on_transducers() {
    agrees_on(transducers(), Format::Transducer, Just(String::new()).boxed());
}

#[test]
fn a_set_that_is_no_invariant_is_caught() {
    // The symbols are numbered as they come: `a`, `b`, `c`.
    let verdict = |policy: &str, set: &[&[u32]]| {
        let model = read(&format!("rewrite {policy}\ninit /a b/\na -> c"), Format::Rules).unwrap();
        let set = &set.iter().fold(Dfa::none(), |set, word| set.or(&Dfa::word(word)).unwrap());
        let (watcher, tests) = (&Watcher::of_test().unwrap(), &[Dfa::word(&[2, 2])]);
        match (RegularInvariant { model: words_of(&model), watcher, tests, step_atoms: &[], set }).confirm() {
            Err(Error::Internal(reason)) => reason.into_string(),
            other => other.map(|()| "fine".into()).unwrap(),
        }
    };
    assert_eq!(verdict("factor", &[&[0, 1], &[2, 1]]), "fine");
    assert_eq!(verdict("cyclic", &[&[0, 1], &[1, 2]]), "fine");
    assert_eq!(verdict("factor", &[&[2, 1]]), "an invariant does not hold at the start");
    assert_eq!(verdict("factor", &[&[0, 1], &[2, 1], &[1, 0]]), "a step does not keep an invariant");
    assert_eq!(verdict("cyclic", &[&[0, 1], &[2, 1]]), "a step does not keep an invariant");
    assert_eq!(verdict("factor", &[&[0, 1], &[2, 1], &[2, 2]]), "an invariant does not imply its property");
}

#[test]
fn other_logics_are_refuted_on_the_least_line_that_does_so() {
    let text = "rewrite factor\ninit /t n*/\nprop far = /n n n .*/\nt n -> n t\nn t -> t n\nt -> t\n";
    for (property, length) in [("ltl: G !far;", 4), ("ctl: AG !EX far;", 4), ("hs: [A]<A>!far -> [L]!far;", 4)] {
        let mut model = read(text, Format::Rules).unwrap();
        let spec = checker::read_properties(&mut model, &Source::new("p", property)).unwrap();
        let outcome = checker::check(&model, &spec, &Options::default(), |_| ()).unwrap().outcomes.remove(0);
        assert_eq!(outcome.answer, Answer::Fails, "{property}");
        assert_eq!(outcome.evidence.unwrap().run.states[0].numbers().len(), length, "{property}");
    }
}

const TOKEN: &str = include_str!("../../fuzz/seeds/transducer/small");

#[test]
fn a_transducer_is_read_with_its_options_and_its_empty_word() {
    let check = |text: &str| results(read(text, Format::Transducer), None).unwrap();
    assert_eq!(check(TOKEN), "safe holds");
    assert_eq!(check(&TOKEN.replace("m t/0", "m t/t")), "safe fails 2");
    assert_eq!(
        check(
            "Initial {init: 1a; accepting: 1a;} Transition {init: s; accepting: ;} Bad {init: s; s -> t accepting: t;}"
        ),
        "safe fails 1"
    );
}

#[test]
fn a_bad_set_with_no_word_gets_a_warning() {
    let warnings = |accepting: &str| {
        let all = "Initial { init: s; s -> s a; accepting: s; } Transition { init: s; s -> s a/a; accepting: s; }";
        let text = format!("{all} Bad {{ init: s; s -> t b; accepting: {accepting}; }}");
        read(&text, Format::Transducer).unwrap().own_spec().warnings.len()
    };
    assert_eq!([warnings("t"), warnings("tt")], [0, 1]);
}

#[test]
fn a_wrong_transducer_is_refused_at_its_place() {
    for (old, new, expected) in [
        ("Initial", "Start", "m:2:1: expected `Initial`"),
        ("m t/0", "m t", "m:5:32: expected `/`, found `;`"),
        ("a -> b t; b -> b 0; accepting", "a -> b t b -> b 0; accepting", "m:2:29: expected `;`"),
        ("accepting: b", "accepting: z", "m:2:1: the model has no initial word"),
        ("logLevel", "loglevel", "m:10:35: there is no option `loglevel`"),
        ("*/", "", "m:6:15: this comment has no end"),
    ] {
        assert_refused(read(&TOKEN.replace(old, new), Format::Transducer), expected);
    }
}
