//! Pushdown systems: saturation against listed states on random cases, long runs, and the two readers.

use num_bigint::BigUint;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::{collection, option};

use super::case::Case;
use super::counter_formats::results;
use super::random::{self, ALL_SEMANTICS, INWARD, Leaves, Text, for_all};
use crate::base::{Error, Result, Source};
use crate::checker::{self, Answer, Backend, Deadlock, Options, Outcome, Semantics};
use crate::logic::Claim;
use crate::model::{Format, Model};

const PROPOSITIONS: &[&str] =
    &["s .*", ". a .*", ".* b .*", "(. .)*", ".{3,}", "!t .* | ()", ".* (a | b) c .*", "[!a & !b]*", ". . (c | z) .*"];

/// A `.rules` file whose rules have these `sides`, and some of which are called `x` or `y`.
fn system(sides: Text, initial: &'static [&'static str]) -> Text {
    let rule = (select(&["", "", "x: ", "y: "]), sides).prop_map(|(name, sides)| format!("{name}{sides}\n"));
    let write = |(initial, [p, q, r], rules): (&str, [&str; 3], Vec<String>)| {
        let tests = format!("prop p = /{p}/\nprop q = /{q}/\nprop r = /{r}/\n");
        format!("rewrite prefix\ninit /{initial}/\n{tests}x: u a b c s t z -> u\ny: u -> u\n{}", rules.concat())
    };
    (select(initial), [PROPOSITIONS; 3].map(select), collection::vec(rule, 6..14)).prop_map(write).boxed()
}

/// Rules with a control state and the top of a stack, which replace that top as in one of `changes`.
fn with_control(changes: &'static [&'static str]) -> Text {
    let write =
        |(from, to, change): (&str, &str, &str)| format!("{from} {}", change.replace("->", &format!("-> {to}")));
    (select(&["s", "t"]), select(&["s", "t"]), select(changes)).prop_map(write).boxed()
}

/// Rules of any shape that make no word longer.
fn shrinking() -> Text {
    let word = || collection::vec(select(&["s", "t", "a", "b"]), 0..3);
    (word(), word())
        .prop_map(|(left, right)| format!("{} -> {}", left.join(" "), right[..right.len().min(left.len())].join(" ")))
        .boxed()
}

/// A system whose stack is bounded: `z` calls `c`, that calls `b`, and that `a`.
fn bounded() -> Text {
    const CHANGES: &[&str] = &[
        "z -> c z",
        "z -> b z",
        "z -> z",
        "z -> a b z",
        "c -> b c",
        "c -> b b",
        "c ->",
        "c -> a c",
        "b -> a a",
        "b -> a b",
        "b ->",
        "b -> a",
        "a ->",
        "a ->",
        "a -> a",
        "a b -> b",
        "b c -> a a c",
    ];
    prop_oneof![
        4 => system(with_control(CHANGES), &["s z", "(s | t) c z", "s (a | b){0,2} z | t c"]),
        1 => system(shrinking(), &["s a b", "(s | a) (t | b) a?", "() | b t t s"]),
    ]
    .boxed()
}

fn unbounded() -> Text {
    const CHANGES: &[&str] = &[
        "z -> a z",
        "z -> b z",
        "a -> a a",
        "a -> b a",
        "a ->",
        "a ->",
        "b ->",
        "b -> a b c",
        "c -> b",
        "c ->",
        "b -> a",
    ];
    system(prop_oneof![12 => with_control(CHANGES), 1 => Just("-> s a".into())].boxed(), &["s z", "s a* z", "t (a b)+"])
}

/// The answer, with the length of its run where that must be a shortest.
fn summary(outcome: &Outcome) -> (Answer, Option<BigUint>) {
    let is_shortest = matches!(outcome.property.claim, Claim::Hs(_) | Claim::Possible(_) | Claim::Invariant(_));
    let finite = outcome.evidence.as_ref().filter(|evidence| is_shortest && !evidence.run.is_infinite());
    (outcome.answer.clone(), finite.map(|evidence| evidence.run.length()))
}

/// Compares saturation with the listed states, and says whether some run has folded calls.
fn agrees_with_listing(case: &Case, options: &Options) -> bool {
    let [saturated, listed] = [Backend::Symbolic, Backend::Explicit]
        .map(|backend| case.check_if_fair(&Options { backend, ..options.clone() }));
    let summaries =
        |outcomes: &Option<Vec<Outcome>>| outcomes.as_ref().map(|it| Vec::from_iter(it.iter().map(summary)));
    assert_eq!(summaries(&saturated), summaries(&listed), "{case}{options:?}");
    saturated.iter().flatten().filter_map(|it| it.evidence.as_ref()).any(|evidence| !evidence.run.calls.is_empty())
}

#[test]
fn a_bounded_stack_agrees_with_its_listed_states_on_every_logic() {
    let mut folded = 0;
    let tried = for_all(
        150,
        (bounded(), random::properties(), random::options(ALL_SEMANTICS)),
        |(model, properties, options)| {
            let case = Case::new(&model, &properties);
            folded += usize::from(agrees_with_listing(&case, &options));
            let [saturated, listed] = [Backend::Symbolic, Backend::Explicit]
                .map(|backend| checker::info(&case.model, &Options { backend, ..Options::default() }).unwrap());
            assert_eq!(saturated, listed, "{case}");
        },
    );
    tried.assert_share(folded, 3);
}

#[test]
fn so_it_does_on_steps_sums_and_compassion() {
    let template =
        &["max a: count(x) - count($g) when $f;\nmin b: 2 * count(y) + len when $f;\ninvariant c: x -> ($g);\n\
                      hs d: everywhere(($f) -> count(x) < 2);\nhs e: everywhere(<~A>(len = 2 & all(y)) -> ($f));\n\
                      ltl g: G (x -> F (y | ($g)));\nltl h: F G !x | G F ($g);\nmax i: len when len <= 5 & ($f);\n\
                      hs j: everywhere(count(x) <= count(y) + 2);\n"];
    let properties =
        random::filled(template, random::hs(2, &["A", "B", "E", "~E"], Leaves::Rich), random::state_test());
    let compassion = option::weighted(0.5, (random::state_test(), random::state_test()));
    for_all(100, (bounded(), properties, compassion), |(model, properties, compassion)| {
        let mut case = Case::new(&model, &properties);
        if let Some((request, grant)) = compassion {
            let file = Source::new("compassion", format!("fair {request}; fair {grant};"));
            let justice = checker::read_properties(&mut case.model, &file).unwrap().fairness.justice;
            case.spec.fairness.compassion.push((justice[0].clone(), justice[1].clone()));
        }
        agrees_with_listing(&case, &Options { deadlock: Deadlock::Prune, ..Options::default() });
    });
}

/// Each run that is found is confirmed as well, so it is the proofs that this puts to the test.
#[test]
fn on_an_unbounded_stack_formulas_that_mean_the_same_agree() {
    let logics = (random::ltl_and_hs(2), random::ctl_and_star(2), random::hs(2, INWARD, Leaves::Rich));
    let mut growing = 0;
    let tried =
        for_all(100, (unbounded(), random::fairness(), logics), |(model, fairness, ((ltl, hs), (ctl, star), be))| {
            let options = Options { deadlock: Deadlock::Prune, ..Options::default() };
            let case = Case::new(
                &model,
                &format!("{fairness}ltl a: {ltl}; hs b: len = 1 -> {hs}; ctl c: {ctl}; ctlstar d: {star};"),
            );
            if let Some(outcomes) = case.check_if_fair(&Options { semantics: Semantics::Trace, ..options.clone() }) {
                assert_eq!(
                    [&outcomes[0].answer, &outcomes[2].answer],
                    [&outcomes[1].answer, &outcomes[3].answer],
                    "{case}"
                );
                growing += usize::from(outcomes[0].evidence.as_ref().is_some_and(|it| !it.run.folds.is_empty()));
            }
            let case = Case::new(
                &model,
                &format!("hs a: everywhere({be}); hs b: [A]({be}) & [A][A]({be}); min c: len when !({be});"),
            );
            let outcomes = case.check(&options);
            assert_eq!(outcomes[0].answer, outcomes[1].answer, "{case}");
            assert_eq!(outcomes[0].answer == Answer::Holds, outcomes[2].answer == Answer::NoValue, "{case}");
        });
    tried.assert_share(growing, 3);
}

#[test]
fn a_symbol_that_never_comes_to_the_top_is_not_lost() {
    let model = "rewrite prefix\ninit /main/\nstart: main -> walk back\ncall: walk -> walk more\nwalk ->\nmore ->\n";
    let options = Options { deadlock: Deadlock::Prune, ..Options::default() };
    assert_eq!(Case::new(model, "ltl a: G start;").check(&options)[0].answer, Answer::Fails);
}

#[test]
fn a_run_of_two_to_the_hundred_steps_is_folded_and_replayed() {
    let calls = String::from_iter((0..99).map(|level| format!("h{} -> h{level} h{level}\n", level + 1)));
    let model = format!("rewrite prefix\ninit /h99 end/\nprop done = /end/\nleaf: h0 ->\n{calls}");
    let case = Case::new(&model, "invariant a: !done; max b: count(leaf);");
    let (outcomes, steps) = (case.check(&Options::default()), BigUint::from(1u8) << 100);
    assert_eq!(summary(&outcomes[0]), (Answer::Fails, Some(steps)));
    assert_eq!(outcomes[1].answer, Answer::Large(num_bigint::BigInt::from(1) << 99));
    let mut run = outcomes[0].evidence.clone().unwrap().run;
    assert!(run.states.len() < 200 && case.model.dynamics().replay(&mut run, &[]).is_ok());
    run.calls[0].index -= 1;
    assert!(matches!(case.model.dynamics().replay(&mut run, &[]), Err(Error::Internal(_))));
}

#[test]
fn the_reachable_words_read_back_as_an_invariant_that_is_exact() {
    for_all(40, unbounded(), |model| {
        let words = checker::reachable_words(&Case::new(&model, "").model, &Options::default()).unwrap();
        let regex = words.to_regex(&Default::default()).unwrap();
        let case = Case::new(&format!("{model}prop reached = /{}\n", &regex[1..]), "invariant a: reached;");
        assert_eq!(case.check(&Options::default())[0].answer, Answer::Holds, "{case}");
        let again = Case::new(&format!("{model}init {regex}\n"), "").model;
        assert_eq!(checker::reachable_words(&again, &Options::default()).unwrap().to_dot(), words.to_dot());
    });
}

fn read(text: &str, format: Format) -> Result<Model> {
    Model::parse(Source::new("m", text), format)
}

/// The answer to `property` on a model, and how many states its run has.
fn answer(text: &str, format: Format, property: &str) -> (Answer, Option<usize>) {
    let mut model = read(text, format).unwrap();
    let spec = checker::read_properties(&mut model, &Source::new("p", property)).unwrap();
    let outcome = checker::check(&model, &spec, &Options::default(), |_| ()).unwrap().outcomes.pop().unwrap();
    (outcome.answer, outcome.evidence.map(|it| it.run.states.len()))
}

#[test]
fn epsilon_is_the_empty_word() {
    let text = "rewrite prefix\ninit /a | ε/\nprop empty = /ε/\na -> a";
    assert_eq!(answer(text, Format::Rules, "invariant i: !empty;"), (Answer::Fails, Some(1)));
}

#[test]
fn a_star_on_an_edge_is_a_label_and_steps_can_be_tested() {
    let text = r#"{"instance": [{"state-names": true, "weight-type": "none"},
        {"states": {"p": {"*": {"to": "q", "swap": "a"}}, "q": {"a": {"to": "q", "swap": "a"}}}},
        {"accepting": [0], "edges": [["p", "*", 0]]}, {"accepting": [0], "edges": [["q", "*", 0]]}]}"#;
    assert_eq!(results(read(text, Format::Pdaaal), None).unwrap(), "safe holds");
    assert_eq!(answer(text, Format::Pdaaal, "ltl l: G !rose(state = q);").0, Answer::Fails);
    assert_eq!(answer(text, Format::Pdaaal, "ltl l: G next(top = a & !(state = p));").0, Answer::Holds);
    assert_eq!(answer(text, Format::Pdaaal, "ltl l: G next(state = q -> top != a);").0, Answer::Fails);
}

#[test]
fn finitely_many_words_are_a_kripke_structure() {
    let listed = |text| checker::to_kripke(&mut read(text, Format::Rules).unwrap(), true, &Options::default());
    let kripke = listed("rewrite cyclic\ninit /a b b/\nprop p = /a .*/\na -> a\nb -> b").unwrap();
    assert_eq!((kripke.states().len(), Vec::from_iter(kripke.propositions())), (3, vec!["p"]));
    assert!(listed("rewrite prefix\ninit /a+/").unwrap_err().to_string().contains("too many or have no end"));
}

#[test]
fn a_faulty_file_is_refused_with_its_place() {
    let head = "rewrite prefix\ninit /a/\n";
    for (rest, expected) in [
        ("prop p = /b/", "m:3:11: no rule and no `init` has the symbol `b`"),
        ("a a", "m:3:4: expected a symbol or `->`, found the end of the file"),
        ("a -> b -> c", "m:3:8: expected a symbol or the end of the line, found `-`"),
        ("rewrite factor", "m:3:1: a file has only one `rewrite` line"),
        ("prop p = /a/\nprop p = /a/", "m:4:6: the proposition `p` is declared twice"),
        ("p: a -> a\nprop p = /a/", "m:4:6: `p` is the name of a rule too"),
        ("prop p = /a/ & /a/", "m:3:10: expected one regex, and then the end of the line"),
        ("a -> ε", "m:3:6: a side with no symbols is left blank, as in `a ->`"),
        ("() -> a", "m:3:1: expected a rule, found `(`"),
        ("a -> ()", "m:3:6: a side with no symbols is left blank, as in `a ->`"),
        ("init /a true/", "m:3:9: in a regex, a symbol of this name needs double quotes"),
        ("a -> \"ε\"\nprop p = /ε/", "m:4:11: in a regex, a symbol of this name needs double quotes"),
        ("prop p = /a{3,2}/", "m:3:11: no number of times is at least 3 and at most 2"),
    ] {
        assert_eq!(read(&format!("{head}{rest}"), Format::Rules).unwrap_err().to_string(), expected);
    }
    let instance = |weights: &str, rule: &str| {
        let (head, ends) =
            (format!(r#"{{"state-names": true, "weight-type": {weights}}}"#), r#"{"accepting": ["p"], "edges": []}"#);
        read(
            &format!(r#"{{"instance": [{head}, {{"states": {{"p": {{"a": {{{rule}}}}}}}}}, {ends}, {ends}]}}"#),
            Format::Pdaaal,
        )
    };
    assert!(instance(r#""uint""#, r#""to": "p", "pop": "", "weight": 3"#).is_ok());
    for (weights, rule, expected) in [
        (r#""int""#, r#""to": "p", "pop": "", "weight": -1"#, "negative weights are not supported"),
        (r#"["uint"]"#, r#""to": "p", "pop": "", "weight": [1]"#, "vector weights are not supported"),
        (r#""none""#, r#""to": "p", "pop": "", "weight": 1"#, "`weight-type` is `none`"),
        (r#""none""#, r#""to": "q", "pop": """#, "no control state `q`"),
        (r#""none""#, r#""to": "p", "pop": "", "push": "a""#, "just one of"),
        (r#""none""#, r#""to": "p", "swap": "*""#, "only by a `swap` under the label `*`"),
    ] {
        let error = instance(weights, rule).unwrap_err().to_string();
        assert!(error.starts_with("m:1:") && error.contains(expected), "{error}");
    }
}
