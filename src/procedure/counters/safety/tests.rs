//! Each method on random programs, against a plain search; and the check of invariants against the solver alone.

use std::collections::VecDeque;

use fastrand::Rng;

use super::analysis::{excludes_goal, lattices, polyhedra};
use super::cells::Cells;
use super::pdr;
use super::state_equation;
use crate::base::budget::{self, MILLISECOND};
use crate::base::{Error, HashSet, Result, Stop};
use crate::evidence::Invariant;
use crate::model::counters::{Move, Program};
use crate::procedure::counters::forward;
use crate::procedure::counters::net::coverability::{self, Order};
use crate::procedure::counters::net::transitions::Net;
use crate::procedure::counters::verdict::Verdict;
use crate::solver::arithmetic::{Formula, Int, Linear, Point, Variable};

const COUNTERS: usize = 3;

fn counter(rng: &mut Rng) -> Variable {
    Variable::new(rng.u32(..COUNTERS as u32) as usize)
}

fn test(rng: &mut Rng, is_net: bool) -> Formula {
    let (x, y, constant) = (counter(rng), counter(rng), rng.i64(0..4));
    match rng.u8(..if is_net { 7 } else { 12 }) {
        0..5 => Formula::at_least(x, constant),
        5 => Formula::at_least(Linear::from(x) + Linear::from(y), constant),
        6 => Formula::equal(x, constant / 2),
        7 | 8 => Formula::at_most(x, 2 * constant),
        9 | 10 => Formula::at_most(x, Linear::from(y).plus(constant - 1)),
        _ => Formula::divides(2, Linear::from(x).plus(constant)),
    }
}

/// A net with transfers, resets and a few tests for zero, or else any program with one initial state.
fn program(rng: &mut Rng, is_net: bool) -> Program {
    let locations = rng.u32(1..4);
    let mut edge = |_| {
        let (mut guard, mut updates) = (Formula::all((0..rng.u8(..3)).map(|_| test(rng, is_net))), Vec::new());
        for own in (0..COUNTERS).map(Variable::new) {
            let new = match rng.u8(..12) {
                0..5 => Linear::from(own).plus([-2, -1, -1, 1, 2][rng.u8(..5) as usize]),
                5 => rng.i64(0..2).into(),
                6 => Linear::from(own) + Linear::from(counter(rng)).plus(rng.i64(-1..1)),
                _ => continue,
            };
            guard = if is_net { guard & Formula::at_least(&new, 0) } else { guard };
            updates.push((own, new));
        }
        Move { from: rng.u32(..locations) as usize, to: rng.u32(..locations) as usize, guard, updates, origin: None }
    };
    let edges = Vec::from_iter((0..2 + 2 * locations).map(&mut edge));
    let mut sites = vec![(Formula::constant(false), Formula::constant(false)); locations as usize];
    sites[0].0 = Formula::all((0..COUNTERS).map(|at| Formula::equal(Variable::new(at), rng.i64(0..3))));
    sites[locations as usize - 1].1 = Formula::at_least(counter(rng), rng.i64(2..6)) & test(rng, is_net);
    Program::new(vec![is_net; COUNTERS], sites, edges).unwrap()
}

/// The fewest steps to the goal, if that is among the first states.
fn distance(program: &Program) -> Option<usize> {
    let mut start = program.locations[0].initial.sample().unwrap()?;
    start.0.resize(COUNTERS, Int::ZERO);
    let (mut open, mut seen) = (VecDeque::from([(0, start, 0)]), HashSet::<(usize, Point)>::default());
    while let Some((location, point, steps)) = open.pop_front().filter(|_| seen.len() < 500) {
        if program.locations[location].goal.holds(&point) {
            return Some(steps);
        }
        for (_, edge) in program.leaving(location) {
            let mut next = point.clone();
            if edge.take(&mut next, &[]) && seen.insert((edge.to, next.clone())) {
                open.push_back((edge.to, next, steps + 1));
            }
        }
    }
    None
}

/// Whether `invariant` is a proof, by the solver alone.
fn is_proof(program: &Program, invariant: &Invariant) -> bool {
    let formulas = invariant.written_out(program).unwrap();
    let is_empty = |formula: Formula| formula.is_empty().unwrap();
    let mut sites = program.locations.iter().zip(&formulas);
    sites.all(|(site, own)| is_empty(&site.initial & !own) && is_empty(&site.goal & own))
        && program
            .edges
            .iter()
            .all(|edge| is_empty(&formulas[edge.from] & &edge.guard & !edge.before(&formulas[edge.to])))
}

fn proof(program: &Program, formulas: Vec<Formula>) -> Result<Verdict> {
    if excludes_goal(program, &formulas)? {
        Ok(Verdict::Unreachable(formulas.into()))
    } else {
        Err(Stop::GaveUp.into())
    }
}

type Method = fn(&Program) -> Result<Verdict>;

const METHODS: [(&str, Method); 9] = [
    ("forward", forward::search),
    ("nearest", |program| coverability::backward(&Net::new(program)?, Order::Nearest)),
    ("smallest", |program| coverability::backward(&Net::new(program)?, Order::Smallest)),
    ("enlargement", |program| coverability::by_enlargement(&Net::new(program)?)),
    ("state equation", state_equation::refute),
    ("polyhedra", |program| proof(program, polyhedra(program, 1)?)),
    ("lattices", |program| proof(program, lattices(program)?)),
    ("cells", |program| {
        let cells = Cells::by_guards(program)?;
        proof(program, cells.joined(&polyhedra(&cells.program, 1)?, program.locations.len()))
    }),
    ("pdr", |program| pdr::decide(program, &vec![Formula::constant(true); program.locations.len()])),
];

/// `invariant` with a part left out or changed.
fn spoiled(rng: &mut Rng, invariant: &Invariant) -> Invariant {
    let mut pick = |count: usize| rng.u32(..count.max(1) as u32) as usize;
    let (mut spoiled, location) = (invariant.clone(), pick(invariant.formulas.len()));
    let mut parts = spoiled.formulas[location].conjuncts().to_vec();
    match (&mut spoiled.listed, pick(3)) {
        (Some(listed), _) => drop(listed.remove(pick(listed.len()))),
        (None, 0) if !spoiled.excluded.is_empty() => drop(spoiled.excluded.remove(pick(spoiled.excluded.len()))),
        (None, 1) => spoiled.excluded.push((location, vec![(pick(COUNTERS) as u32, 1 + pick(3) as u32)])),
        (None, 2) if !parts.is_empty() => drop(parts.remove(pick(parts.len()))),
        (None, _) => parts.push(test(rng, false)),
    }
    spoiled.formulas[location] = Formula::all(parts);
    spoiled
}

#[test]
fn each_method_agrees_with_a_plain_search_and_only_proofs_are_confirmed() {
    let (mut proofs, mut runs, mut refusals) = ([0; METHODS.len()], 0, 0);
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let program = &program(rng, seed % 2 == 0);
        let distance = distance(program);
        for (number, (name, method)) in METHODS.into_iter().enumerate() {
            match budget::within(3 * MILLISECOND, || method(program)).unwrap() {
                None => {}
                Some(Verdict::Reached { path, is_shortest }) => {
                    let (location, end) = program.end(&path).unwrap();
                    assert!(program.locations[0].initial.holds(&path.start), "{name} on {seed}");
                    assert!(program.locations[location].goal.holds(&end), "{name} on {seed}");
                    assert!(!is_shortest || distance.is_none_or(|it| it == path.steps().count()), "{name} on {seed}");
                    runs += 1;
                }
                Some(Verdict::Unreachable(invariant)) => {
                    assert!(distance.is_none() && invariant.confirm(program).is_ok(), "{name} on {seed}");
                    for invariant in [spoiled(rng, &invariant), spoiled(rng, &invariant), invariant] {
                        let is_refused = matches!(invariant.confirm(program), Err(Error::Internal(_)));
                        assert_eq!(is_refused, !is_proof(program, &invariant), "{name} on {seed}");
                        refusals += usize::from(is_refused);
                    }
                    proofs[number] += 1;
                }
            }
        }
    }
    assert!(runs > 100 && refusals > 100 && proofs.iter().all(|&count| count > 10), "{runs} {refusals} {proofs:?}");
}

#[test]
fn a_list_of_states_need_not_have_a_counter_that_only_leads_away_from_the_goal() {
    let (x, never) = (Variable::new(0), Formula::constant(false));
    let edge = |to, guard| Move { from: 0, to, guard, updates: Vec::new(), origin: None };
    let sites = vec![(Formula::equal(x, 1), never.clone()), (never.clone(), never)];
    let program = Program::new(vec![false], sites, vec![edge(1, Formula::at_least(x, 1))]).unwrap();
    let formulas = vec![Formula::constant(true); 2];
    let invariant = Invariant { listed: Some(vec![(0, Linear::default())]), free: vec![1], ..formulas.into() };
    assert!(invariant.confirm(&program).is_ok() && is_proof(&program, &invariant));
}
