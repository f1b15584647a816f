//! The procedures for counter systems.

mod acceleration;
mod analysis;
mod cells;
mod certificate;
mod choices;
mod circulation;
mod coverability;
mod cubes;
mod fair_product;
mod flat;
mod forward;
mod inequation;
mod intervals;
mod karp_miller;
mod liveness;
mod lowering;
mod net;
mod optimum;
mod pdr;
mod product;
mod reasoning;
mod safety;
mod schema;
mod state_equation;
mod verdict;
mod walk;

use std::sync::Arc;

pub use certificate::smtlib_definition;
pub use walk::Walk;

use super::breadth_first::BreadthFirst;
use super::interface::Procedure;
use super::problem::Problem;
use super::shares::{Census, Role};
use crate::base::Result;
use crate::base::budget::tuning;
use crate::model::counters::Machine;

/// The procedures for `machine`.
pub(super) fn procedures<'p>(
    problem: &'p Problem<'p>,
    machine: &'p Arc<Machine>,
    census: &Arc<Census>,
) -> Result<Vec<(Role, Box<dyn Procedure + 'p>)>> {
    let mut members = Vec::<(_, Box<dyn Procedure>)>::new();
    members.push((Role::Main, Box::new(reasoning::Reasoning::new(problem, machine))));
    members.push((Role::Main, Box::new(flat::Flat::new(problem, machine, false))));
    let reserve = Role::Aside { delay: tuning().schemas_in_reserve, weight: 4 };
    members.push((reserve, Box::new(flat::Flat::new(problem, machine, true))));
    members.push((Role::Main, Box::new(BreadthFirst(problem))));
    Ok(members)
}
