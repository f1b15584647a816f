//! The procedures for counter systems.

mod walk;

use std::sync::Arc;

pub use walk::Walk;

use super::breadth_first::BreadthFirst;
use super::interface::Procedure;
use super::problem::Problem;
use crate::base::Result;
use crate::base::budget::Ticks;
use crate::model::counters::Machine;

/// The procedures for `machine`, each with the work that the others do before it joins.
pub fn procedures<'p>(
    problem: &'p Problem<'p>,
    machine: &'p Arc<Machine>,
) -> Result<Vec<(Ticks, Box<dyn Procedure + 'p>)>> {
    let mut procedures = Vec::<(_, Box<dyn Procedure>)>::new();
    procedures.push((0, Box::new(BreadthFirst(problem))));
    Ok(procedures)
}
