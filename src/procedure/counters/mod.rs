//! The procedures for counter systems.

mod walk;

use std::sync::Arc;

pub use walk::Walk;

use super::breadth_first::BreadthFirst;
use super::interface::Procedure;
use super::problem::Problem;
use super::shares::{Census, Role};
use crate::base::Result;
use crate::model::counters::Machine;

/// The procedures for `machine`.
pub(super) fn procedures<'p>(
    problem: &'p Problem<'p>,
    machine: &'p Arc<Machine>,
    census: &Arc<Census>,
) -> Result<Vec<(Role, Box<dyn Procedure + 'p>)>> {
    let mut members = Vec::<(_, Box<dyn Procedure>)>::new();
    members.push((Role::Main, Box::new(BreadthFirst(problem))));
    Ok(members)
}
