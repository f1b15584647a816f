//! The reasoning about counter systems, alone: against finite copies of random models, and on some classic ones.

use fastrand::Rng;

use super::case::Case;
use crate::base::budget::{self, MILLISECOND};
use crate::base::tuning::Tuning;
use crate::checker::{Answer, Options};
use crate::engine::{Deadlock, Method};
use crate::procedure::{Backend, Problem, Question, Reply, portfolio};

/// What the procedure that gives certificates answers to each property, unless that takes long or is an error.
fn reasoned(case: &Case, deadlock: Deadlock, work: u64) -> Vec<Option<Answer>> {
    let problem = Problem {
        model: case.model.dynamics(),
        fairness: &case.spec.fairness,
        method: Method::default(),
        deadlock,
        backend: Backend::Auto,
        variable_order: None,
        depth: None,
        reversals: None,
        timeout: None,
        adds_up: false,
        symmetry: false,
        wants_certificate: true,
    };
    let portfolio = portfolio(&problem).unwrap();
    let answer = |claim| match budget::within(work, || portfolio.ask(&Question::of(claim, Default::default(), true))) {
        Ok(Some(Reply::Solved(solved))) => Some(solved.solution.finding.answer(claim).unwrap().0),
        Ok(_) => None,
        Err(error) => panic!("{error}{case}"),
    };
    case.spec.properties.iter().map(|property| answer(&property.claim)).collect()
}

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.u32(..choices.len() as u32) as usize]
}

/// A model in which tokens move between three counters, whose type is `TYPE`. Unless it `is_net`, guards test anything.
fn model(rng: &mut Rng, is_net: bool) -> String {
    let mut rule = |from: u32| {
        let mut names = ["x", "y", "z"];
        names.rotate_left(rng.u8(..3).into());
        names.swap(1, rng.u8(1..3).into());
        let ([source, target, other], taken) = (names, rng.u8(0..3));
        let (given, to) = (rng.u8(taken / 2..=taken), rng.u8(..3));
        let guard =
            if is_net { "TRUE" } else { pick(rng, &["TRUE", "x = 0", "y <= z", "z != 1", "x mod 2 = 1", "go"]) };
        format!(
            "at = {} & {guard} & {source} >= {taken} & next(at) = {to} & next({source}) = {source} - {taken} \
             & next({target}) = {target} + {given} & next({other}) = {other}",
            from % 3
        )
    };
    let rules = Vec::from_iter((0..6).map(&mut rule)).join("\n | ");
    let variables = "IVAR go : boolean; VAR at : 0..2; x : TYPE; y : TYPE; z : TYPE;";
    format!("MODULE main {variables}\nINIT at = 0 & x = 3 & y = {} & z = 1\nTRANS {rules}\n", rng.u8(..3))
}

fn properties(rng: &mut Rng, is_net: bool) -> String {
    let tests = ["at = 0", "at = 1", "at != 2", "at != 0", "x >= 2", "y < z", "z = 0"];
    let templates = [
        "invariant: !(@ & x + 2 * y >= #);",
        "invariant: @ & go -> next(y) <= #;",
        "hs: everywhere(all(@) -> len <= #);",
        "hs: everywhere(len <= # & first(@) -> count(@) < 3);",
        "hs: everywhere(count(@) <= count(@) + #);",
        "hs: everywhere(all(@) -> count(next(x) < x) < #);",
        "hs: [E](<B>(@ & len = 2) -> [E]!first(@));",
        "possible: /[@] [@]+ [@]/ & count(@) >= #;",
        "max: value(x + 2 * y) when last(@);",
        "min: value(abs(x - z) - y);",
        "max: count(@) when none(@);",
        "max: sum(y) - len when len <= 3 & first(@);",
        "min: len when first(@) & last(@) & count(@) = 2;",
        "ltl: G F @;",
        "ltl: F G (@ | go);",
        "ltl: G (@ -> X (@ U @));",
        "ltl: G (@ -> Y O (@ & F @));",
        "ltl: F (@ & (@ S @));",
    ];
    let mut text = pick(rng, &["", "fair @;", "fair go;"]).to_string();
    text.extend((0..5).map(|_| pick(rng, &templates)));
    let fill = |sign| match sign {
        '@' => format!("({})", pick(rng, &tests[..if is_net { 4 } else { tests.len() }])),
        '#' => rng.u8(2..7).to_string(),
        _ => sign.to_string(),
    };
    text.chars().map(fill).collect()
}

#[test]
fn it_agrees_with_a_copy_that_has_ranges() {
    let (mut asked, mut answered) = (0, 0);
    for seed in 0..60 {
        let (rng, is_net) = (&mut Rng::with_seed(seed), seed % 2 == 0);
        let (model, properties) = (model(rng, is_net), properties(rng, is_net));
        let [unbounded, finite] = ["integer", "0..6"].map(|sort| Case::new(&model.replace("TYPE", sort), &properties));
        let options = Options { deadlock: Deadlock::Prune, ..Options::default() };
        let Some(expected) = finite.check_if_fair(&options) else { continue };
        let tuning = if seed % 3 == 0 { &Tuning::TINY } else { &Tuning::DEFAULT };
        let answers = budget::tuned(tuning, || reasoned(&unbounded, Deadlock::Prune, 40 * MILLISECOND));
        for (expected, answer) in expected.into_iter().zip(answers) {
            assert!(
                answer.as_ref().is_none_or(|it| *it == expected.answer),
                "{answer:?} for {}{unbounded}",
                expected.property.claim
            );
            (asked, answered) = (asked + 1, answered + usize::from(answer.is_some()));
        }
    }
    assert!(asked > 100 && 10 * answered > 9 * asked, "{answered} of {asked}");
}

fn assert_answers(model: &str, expected: &[(&str, Answer)]) {
    let case = Case::new(model, &String::from_iter(expected.iter().map(|it| it.0)));
    for (answer, (property, expected)) in reasoned(&case, Deadlock::Prune, 2000 * MILLISECOND).iter().zip(expected) {
        assert_eq!(answer.as_ref(), Some(expected), "{property}");
    }
}

#[test]
fn a_queue_that_fills_and_then_drains_has_no_bound_and_yet_always_ends() {
    let model =
        "MODULE main VAR draining : boolean; jobs : integer; done : integer; INIT !draining & jobs = 0 & done = 0
        TRANS !draining & next(jobs) = jobs + 2 & next(done) = done
            | draining & next(draining) & jobs >= 1 & next(jobs) = jobs - 1 & next(done) = done + 1\n";
    assert_answers(
        model,
        &[
            ("max: len when all(draining);", Answer::Unbounded),
            ("invariant: (jobs + done) mod 2 = 0;", Answer::Holds),
            ("ltl: G !draining;", Answer::Holds),
            ("ltl: F draining;", Answer::Fails),
            ("min: len when last(done >= 3) & first(!draining);", Answer::count(5)),
        ],
    );
}

#[test]
fn tickets_keep_two_clients_apart_and_serve_them_in_turn() {
    let model = "MODULE client(moves, drawn, served) VAR at : {out, queued, inside}; own : integer;
        DEFINE draws := moves & at = out; leaves := moves & at = inside;
        ASSIGN init(at) := out; next(own) := draws ? drawn : own;
          next(at) := case draws : queued; leaves : out; moves & own = served : inside; TRUE : at; esac;
        MODULE main IVAR who : boolean; VAR drawn : integer; served : integer;
          a : client(who, drawn, served); b : client(!who, drawn, served);
        INIT drawn = served
        ASSIGN next(drawn) := drawn + toint(a.draws | b.draws); next(served) := served + toint(a.leaves | b.leaves);\n";
    assert_answers(
        model,
        &[
            ("fair who; fair !who; invariant: a.at != inside | b.at != inside;", Answer::Holds),
            ("max: value(drawn - served);", Answer::count(2)),
            ("max: count(b.leaves) when all(a.at = queued);", Answer::count(1)),
            ("ltl: G F a.at = inside;", Answer::Holds),
            ("ltl: F G a.at = out;", Answer::Fails),
        ],
    );
}

#[test]
fn a_large_bound_takes_no_more_work_than_a_small_one() {
    let model = "MODULE main VAR up : boolean; level : integer; INIT up & level = 0
        ASSIGN next(up) := up ? level < 3000000 : level <= 7; next(level) := up ? level + 3 : level - 7;\n";
    assert_answers(
        model,
        &[
            ("max: value(level) when last(up);", Answer::count(3_000_002)),
            ("hs: everywhere(all(up) -> len <= 2000000);", Answer::Holds),
        ],
    );
}
