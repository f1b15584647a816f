//! The solver against brute force.

use fastrand::Rng;
use fixedbitset::FixedBitSet;

use super::{Lit, Solver};
use crate::base::budget::{self, Ticks};
use crate::base::tuning::Tuning;

const VARIABLES: usize = 11;

fn literals(random: &mut Rng, count: usize) -> Vec<Lit> {
    (0..count).map(|_| Lit::new(Solver::RESERVED + random.usize(..VARIABLES)).negated_if(random.bool())).collect()
}

fn is_satisfiable(clauses: &[Vec<Lit>], assumed: &[Lit]) -> bool {
    (0..1 << VARIABLES).any(|bits: u32| {
        let is_true = |it: &Lit| (bits >> (it.index() - Solver::RESERVED) & 1 == 1) != it.is_negated();
        assumed.iter().all(is_true) && clauses.iter().all(|clause| clause.iter().any(is_true))
    })
}

#[test]
fn calls_with_assumptions_and_clauses_of_their_own_agree_with_brute_force() {
    let mut answers = [0; 2];
    for seed in 0..150 {
        let random = &mut Rng::with_seed(seed);
        let (mut solver, mut clauses) = (Solver::with_variables(Solver::RESERVED + VARIABLES), Vec::new());
        for _ in 0..25 {
            for _ in 0..3 {
                let length = if random.u8(..40) == 0 { 1 } else { random.usize(3..5) };
                clauses.push(literals(random, length));
                solver.require(clauses[clauses.len() - 1].clone());
            }
            let [supposed, assumed] = [random.usize(..4), random.usize(..3)].map(|count| literals(random, count));
            let mut all = clauses.clone();
            if random.bool() {
                solver.suppose(supposed.clone());
                all.push(supposed);
            }
            let answer = budget::tuned(&Tuning::TINY, || solver.solve(&assumed)).unwrap();
            assert_eq!(answer, is_satisfiable(&all, &assumed), "seed {seed}");
            if answer {
                assert!(assumed.iter().all(|&it| solver.is_true(it)), "seed {seed}");
                assert!(all.iter().all(|clause| clause.iter().any(|&it| solver.is_true(it))), "seed {seed}");
            } else {
                let core = Vec::from_iter(assumed.into_iter().filter(|&it| solver.is_in_core(it)));
                assert!(!is_satisfiable(&all, &core), "seed {seed}");
            }
            answers[usize::from(answer)] += 1;
        }
    }
    assert!(answers.iter().all(|&count| count > 500), "{answers:?}");
}

#[test]
fn a_clause_out_of_scope_hears_of_what_became_false_meanwhile() {
    let mut solver = Solver::default();
    let [a, b, outside] = [(); 3].map(|()| solver.variable());
    solver.require([a, b, outside]);
    let mut scope = FixedBitSet::with_capacity(solver.variables());
    scope.extend([a.index(), b.index()]);
    solver.focus(&scope);
    solver.require([!b]);
    assert_eq!((solver.solve(&[!a]), solver.value(outside)), (Ok(true), None));
    assert_eq!(solver.solve(&[outside]), Ok(true));
    scope.insert(outside.index());
    solver.focus(&scope);
    assert_eq!(solver.solve(&[!a, !outside]), Ok(false));
}

#[test]
fn it_goes_on_after_a_stop_until_the_pigeons_have_no_room() {
    let mut solver = Solver::default();
    let pigeons = [(); 7].map(|()| [(); 6].map(|()| solver.variable()));
    for (position, holes) in pigeons.iter().enumerate() {
        solver.require(*holes);
        for others in &pigeons[..position] {
            holes.iter().zip(others).for_each(|(&one, &other)| solver.require([!one, !other]));
        }
    }
    let mut slices = (0..10_000).map(|_| budget::within(500, || solver.solve_by(&[], Ticks::MAX)).unwrap()).enumerate();
    let (stops, answer) = slices.find_map(|(stops, answer)| Some((stops, answer?))).unwrap();
    assert!(stops > 5 && answer == Some(false));
}
