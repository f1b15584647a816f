//! Path schemas and acceleration, against finite copies of random flat machines.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::case::{Case, summary};
use super::random::{self, INWARD, Text, for_all};
use crate::base::Source;
use crate::checker::{self, Answer, Options, Semantics};
use crate::logic::Spec;
use crate::model::{Form, Format, Model};
use crate::procedure::{Question, by_schemas};

/// A guard, and what is added to `x` and to `y`.
type Effect = (&'static str, u8, i8);

/// The steps of a cycle, and the edges from it to later cycles: from which place, and how many cycles on.
type Block = (Vec<Effect>, Vec<(usize, usize, Effect)>);

/// A flat machine in which `x` never falls and `y` stays small. No test tells `x` from `x + 6` once it is 18.
#[derive(Clone, Debug)]
struct Chain {
    blocks: Vec<Block>,
    start: &'static str,
    tests: [&'static str; 3],
}

fn chains() -> impl Strategy<Value = Chain> {
    let guards = ["TRUE", "TRUE", "TRUE", "x < 7", "x >= 4", "x != 9", "x mod 3 != 1", "x - y < 6", "y < 2 | x = 5"];
    let effect = move || (select(guards.to_vec()), 0..3_u8, select(&[0, 0, 0, 1, -1]));
    let block = (vec(effect(), 0..=2), vec((0..2_usize, 1..3_usize, effect()), 1..=2));
    let tests =
        select(&["x < 5", "x > 8", "x mod 2 = 0", "x mod 3 = 1", "y = 0", "x - y != 3", "at = 0", "at mod 2 = 1"]);
    let start = select(&["x = 0 & y = 0", "x >= 1 & y = 0", "x = 2 & y >= -1 & y <= 1"]);
    (vec(block, 1..=3), start, [tests.clone(), tests.clone(), tests]).prop_map(|(blocks, start, tests)| Chain {
        blocks,
        start,
        tests,
    })
}

impl Chain {
    /// The model, in which each state is also `within` some bounds. In its finite copy, `x` goes round from 23 to 18.
    fn text(&self, is_copy: bool, within: &str) -> String {
        let mut rules = vec!["FALSE".to_owned()];
        let mut rule = |from: usize, to: usize, (guard, dx, dy): Effect| {
            let x = if is_copy { format!("(x + {dx} > 23 ? x + {dx} - 6 : x + {dx})") } else { format!("x + {dx}") };
            rules.push(format!("at = {from} & ({guard}) & next(at) = {to} & next(x) = {x} & next(y) = y + {dy}"));
        };
        for (number, (cycle, exits)) in self.blocks.iter().enumerate() {
            let at = |place: usize| 2 * number + place % cycle.len().max(1);
            cycle.iter().enumerate().for_each(|(place, &effect)| rule(at(place), at(place + 1), effect));
            let exits = exits.iter().filter(|exit| number + exit.1 < self.blocks.len());
            exits.for_each(|&(place, onward, effect)| rule(at(place), 2 * (number + onward), effect));
        }
        let ([x, y], [p, q, r]) = (if is_copy { ["0..23", "-3..3"] } else { ["integer"; 2] }, self.tests);
        format!(
            "MODULE main\nVAR at : 0..5; x : {x}; y : {y};\nDEFINE p := {p}; q := {q}; r := {r};\n\
             INIT at = 0 & {}\nINVAR y >= -3 & y <= 3 & {within}\nTRANS {}\n",
            self.start,
            rules.join("\n  | ")
        )
    }
}

/// Compares what path schemas give, and then the whole portfolio, with the finite copy. Gives how many properties fail.
fn compare(chain: &Chain, within: &str, properties: &str, options: &Options) -> usize {
    let [case, copy] = [false, true].map(|is_copy| Case::new(&chain.text(is_copy, within), properties));
    let Some(Form::Counters(machine)) = case.model.dynamics().form() else { panic!("no counters{case}") };
    let Spec { properties, fairness, .. } = case.spec.unrolled().unwrap();
    let problem = options.problem(machine, &fairness);
    let mut findings = properties
        .iter()
        .map(|it| by_schemas(&problem, machine, &Question::of(&it.claim, options.semantics, true))?.answer(&it.claim));
    let outcomes = match copy.report(options).and_then(|report| report.error.map_or(Ok(report.outcomes), Err)) {
        Ok(outcomes) => outcomes,
        Err(error) => {
            let own = findings.find_map(Result::err).map(|it| it.to_string());
            assert_eq!(own, Some(error.to_string()), "{case}{options:?}");
            return 0;
        }
    };
    for ((found, right), whole) in findings.zip(&outcomes).zip(case.check(options)) {
        let (name, (right, length)) = (&right.property.name, summary(right));
        let (answer, trail) = found.unwrap_or_else(|error| panic!("{name}: {error}{case}{options:?}"));
        assert_eq!([&answer, &whole.answer], [&right; 2], "{name}{case}{options:?}");
        if let Some(trail) = trail.filter(|trail| trail.folds.is_empty() && length.is_some()) {
            assert_eq!(Some(trail.states.len()), length, "{name}{case}{options:?}");
        }
    }
    outcomes.iter().filter(|outcome| outcome.answer == Answer::Fails).count()
}

fn options() -> impl Strategy<Value = Options> {
    random::options(&[Semantics::State])
}

#[test]
fn intervals_and_bounds_are_as_on_a_finite_copy() {
    let mut failing = 0;
    let tried =
        for_all(24, (chains(), random::interval_properties(INWARD), options()), |(chain, properties, options)| {
            failing += compare(&chain, "TRUE", &properties, &options);
        });
    tried.assert_share(failing, 20);
}

#[test]
fn infinite_runs_are_as_on_a_finite_copy() {
    let write =
        |(fairness, ltl, (ctl, _), star)| format!("{fairness}ltl a: {ltl};\nctl b: {ctl};\nctlstar c: {star};\n");
    let paths = &["E (G F ($f) & F G ($g))", "A (F ($f) -> X E (($g) U A G ($f)))", "E X X (($f) R ($g))"];
    let star = random::filled(paths, random::state_test(), random::state_test());
    let properties = (random::fairness(), random::ltl(3), random::ctl_and_star(2), star).prop_map(write);
    let mut failing = 0;
    let tried = for_all(40, (chains(), properties, options()), |(chain, properties, options)| {
        failing += compare(&chain, "TRUE", &properties, &options);
    });
    tried.assert_share(failing, 20);
}

fn quantified() -> Text {
    let shapes = &[
        "ltl: exists(z : G $f);",
        "ltl: forall(z : F $f -> F ($g & X $f));",
        "ltl: G freeze(z = x : X ($f U $g));",
        "ltl: F freeze(z = x + y : H $f | X X $g);",
        "ltl: G (p -> next(next(x)) > x + y | next(next(next(at))) = at);",
        "ctl: AG freeze(z = x : EF $f | AX $g);",
        "ctl: exists(z : AF $f & EG $g);",
        "ctlstar: E forall(z : G $f | F $g);",
        "hs: forall(z : everywhere(first($f) & len = 3 -> some($g)));",
        "hs: exists(z : count($f) = 2 | /[$g]* ([$f] .)*/);",
        "possible: exists(z : chop(all($f), last($g)) & len > 3);",
        "max: count(q) - count(rose(p)) when exists(z : first($f) & last($g));",
    ];
    let test = select(&["(x = z)", "(x <= z)", "(x + y > z + 1)", "(x = 2 * z)", "((x + z) mod 3 = 0)", "(y != z)"]);
    random::filled(shapes, test.clone().prop_map(String::from).boxed(), test.prop_map(String::from).boxed())
}

#[test]
fn quantifiers_are_as_on_a_finite_copy() {
    let mut failing = 0;
    let tried = for_all(60, (chains(), quantified(), options()), |(chain, property, options)| {
        failing += compare(&chain, "x <= 12", &property, &options);
    });
    tried.assert_share(failing, 10);
}

fn reachable(text: &str) -> String {
    let model = Model::parse(Source::new("model", text), Format::Smv).unwrap();
    checker::reachable(&model, &Options::default()).unwrap_or_else(|error| panic!("{error}\n{text}")).to_test()
}

/// Whether `states` are those that the model reaches, as far as its variables can have them.
fn is_reachable_set(finite: &str, states: &str) -> bool {
    let free = finite.split("INIT").next().unwrap();
    let count = |text: &str| checker::info(&Case::new(text, "").model, &Options::default()).unwrap().states;
    let is_invariant = Case::new(finite, &format!("invariant: {states};")).check(&Options::default())[0].is_ok();
    is_invariant && count(finite) == count(&format!("{free}INIT {states}\nTRANS FALSE\n"))
}

#[test]
fn the_reachable_set_reads_back_and_has_just_the_states_of_a_finite_copy() {
    for_all(30, chains(), |chain| {
        let (unbounded, copy) = (chain.text(false, "TRUE"), chain.text(true, "x <= 17"));
        assert!(is_reachable_set(&copy, &format!("x <= 17 & ({})", reachable(&unbounded))), "{unbounded}");
        assert!(is_reachable_set(&copy, &reachable(&copy)), "{copy}");
    });
}

#[test]
fn loops_with_holes_resets_copies_and_choices_are_accelerated() {
    for (step, states) in [
        (
            "x != 4000000000001 & x != 6000000000000 & next(x) = x + 2 & next(y) = y",
            "y = 0 & x >= 0 & x <= 6000000000000 & x mod 2 = 0",
        ),
        ("(x mod 5 != 4 | x < 1000000000000) & next(x) = x + 1 & next(y) = y", "y = 0 & x >= 0 & x <= 1000000000004"),
        ("next(x) = x + 3 & next(y) = x", "x = 0 & y = 0 | y >= 0 & x = y + 3 & y mod 3 = 0"),
        ("next(x) = y + 1 & next(y) = x", "y >= 0 & (x = y | x = y + 1)"),
        ("next(x) = x + 1 & next(y) = (x mod 2 = 0 ? 7 : 0)", "x >= 0 & y = (x mod 2 = 0 ? 0 : 7)"),
        ("next(x) = x + 1 & next(y) >= y & next(y) <= y + 1", "y >= 0 & y <= x"),
    ] {
        let found =
            reachable(&format!("MODULE main\nVAR x : integer; y : integer;\nINIT x = 0 & y = 0\nTRANS {step}\n"));
        let same =
            Case::new("MODULE main\nVAR x : integer; y : integer;\n", &format!("invariant: ({found}) <-> ({states});"));
        assert!(same.check(&Options::default())[0].is_ok(), "{step} reaches {found}");
    }
}

#[test]
fn a_value_needs_no_interval_and_a_length_may_grow_on_a_plain_lasso() {
    let chain =
        Chain { blocks: vec![(vec![("TRUE", 0, 0)], Vec::new())], start: "x >= 1 & y = 0", tests: ["x < 5"; 3] };
    let stuck = Chain { blocks: vec![(Vec::new(), Vec::new())], ..chain.clone() };
    compare(&chain, "TRUE", "max: len when all(p);", &Options::default());
    compare(
        &stuck,
        "TRUE",
        "min: value(x); min: value(x) when last(p);",
        &Options { strict: true, ..Options::default() },
    );
}
