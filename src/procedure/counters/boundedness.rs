//! Whether a machine has finitely many reachable states.

use std::sync::{Arc, Mutex};

use super::net::inequation::effects;
use super::net::karp_miller::{Cover, Extent, OMEGA};
use super::net::transitions::Net;
use super::product::finite_runs::Product;
use super::safety::optimum::{Greatest, maximise};
use crate::base::{Result, Stop, budget, first_answer};
use crate::model::counters::{Control, Machine, Program};
use crate::solver::arithmetic::{Formula, Int, Linear, Simplex, Variable};

/// It always ends on a net that only adds constants.
pub fn is_bounded(machine: &Machine) -> Result<bool> {
    let program =
        &Product::to_states(machine, Arc::new(Control::new(machine, &[])?), &Formula::constant(true))?.program;
    let methods: [fn(&Program) -> Result<bool>; _] = [by_weights, by_cover, by_optima];
    first_answer(Vec::from_iter(methods.map(|method| (0, method))), |method| method(program))
}

/// No step adds to the sum of tokens by some positive weights on the places, with any weights on the locations.
fn by_weights(program: &Program) -> Result<bool> {
    let (net, mut simplex) = (Net::new(program)?, Simplex::new());
    for row in 0..program.counters + program.locations.len() {
        let weight = simplex.variable();
        simplex.set_lower(weight, (row < program.counters).then_some(Int::ONE));
    }
    for effect in net.transitions.iter().flat_map(|transition| effects(transition, program.counters)) {
        budget::tick(20)?;
        let gain = simplex
            .define(&Linear::new(effect.into_iter().map(|(row, added)| (Variable::new(row), added.into())), 0))?;
        simplex.set_upper(gain, Some(Int::ZERO));
    }
    let starts_finite = net.starts.iter().flat_map(|start| &start.1).all(|range| range.1.is_some());
    if starts_finite && simplex.check()? { Ok(true) } else { Err(Stop::GaveUp.into()) }
}

fn by_cover(program: &Program) -> Result<bool> {
    Ok(!Cover::new(&Net::new(program)?, Extent::Bounded)?.nodes.values().iter().any(|node| node.1.contains(&OMEGA)))
}

/// The sum of the natural counters has a greatest value, and each other counter that and a least.
fn by_optima(program: &Program) -> Result<bool> {
    let (natural, others): (Vec<_>, Vec<_>) = program.variables().partition(|&it| program.is_natural(it));
    let both_ways = others.into_iter().flat_map(|it| [Linear::from(it), -Linear::from(it)]);
    for term in [natural.into_iter().map(Linear::from).sum()].into_iter().chain(both_ways) {
        if let Greatest::Unbounded(_) = maximise(program, &vec![term; program.locations.len()], &Mutex::default())?.0 {
            return Ok(false);
        }
    }
    Ok(true)
}
