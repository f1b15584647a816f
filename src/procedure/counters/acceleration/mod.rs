//! Reachable sets as Presburger formulas, by taking any number of turns of a loop at once. It always ends on a flat
//! program, and is tried on all others.

mod cycle;
mod exploration;

pub use cycle::at_each_turn;

use self::exploration::Exploration;
use super::verdict::Verdict;
use crate::base::Result;
use crate::model::counters::Program;
use crate::solver::arithmetic::Formula;

/// The reachable states at each location.
pub fn reachable(program: &Program) -> Result<Vec<Formula>> {
    let mut search = Exploration::new(program, vec![true; program.locations.len()])?;
    while search.grow()?.is_some() {}
    Ok(search.found())
}

/// Whether a run reaches the goal. The invariant is the reachable set, where a goal lies ahead.
pub fn accelerate(program: &Program) -> Result<Verdict> {
    let useful = program.useful();
    let mut search = Exploration::new(program, useful.clone())?;
    let mut new = Some(0..search.regions.len());
    while let Some(regions) = new {
        for (number, region) in regions.map(|number| (number, &search.regions[number])) {
            if let Some(point) = (&region.states & &program.locations[region.location].goal).sample()? {
                return Ok(Verdict::Reached { path: search.path(number, &point)?, is_shortest: false });
            }
        }
        new = search.grow()?;
    }
    let invariant = |(states, is_useful): (Formula, bool)| states | Formula::constant(!is_useful);
    Ok(Verdict::Unreachable(Vec::from_iter(search.found().into_iter().zip(useful).map(invariant)).into()))
}
