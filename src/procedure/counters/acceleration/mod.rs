//! Reachable sets as Presburger formulas, by taking any number of turns of a loop at once. It always ends on a flat
//! program, and is tried on all others.

mod cycle;
mod exploration;

pub use cycle::at_each_turn;
pub use exploration::{Exploration, Region, preimage, reversed};

use super::verdict::Verdict;
use crate::base::Result;
use crate::model::counters::Program;
use crate::solver::arithmetic::Formula;

/// The reachable states at each location.
pub fn reachable(program: &Program) -> Result<Vec<Formula>> {
    let mut search = Exploration::new(program, vec![true; program.locations.len()])?;
    while search.next_region()?.is_some() {}
    Ok(search.found())
}

/// Whether a run reaches the goal. The invariant is the reachable set, where a goal lies ahead.
pub fn accelerate(program: &Program) -> Result<Verdict> {
    let mut search = Exploration::new(program, program.useful())?;
    while let Some(number) = search.next_region()? {
        let Region { location, states, .. } = &search.regions[number];
        if let Some(point) = (states & &program.locations[*location].goal).sample()? {
            return Ok(Verdict::Reached { path: search.path(number, &point)?, is_shortest: false });
        }
    }
    Ok(Verdict::Unreachable(search.found().into()))
}
