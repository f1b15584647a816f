//! The procedures for counter systems.

mod acceleration;
mod boundedness;
mod choices;
mod ctl;
mod cubes;
mod finite;
mod flat;
mod forward;
mod induction;
mod infinite;
mod instances;
mod net;
mod product;
mod reasoning;
mod safety;
mod schema;
mod verdict;

use std::sync::Arc;

pub use boundedness::is_bounded;
#[cfg(test)]
pub use flat::by_schemas;
pub use product::certificate::smtlib_definition;
pub use product::finite_runs::formula_of;

use super::breadth_first::BreadthFirst;
use super::exact::Exact;
use super::interface::Procedure;
use super::problem::{Backend, Problem};
use super::shares::Role;
use crate::base::budget::tuning;
use crate::base::{Error, Result, Stop, budget};
use crate::engine::Engine;
use crate::model::Dynamics;
use crate::model::counters::Machine;

/// The procedures for `machine`.
pub(super) fn procedures<'p>(
    problem: &'p Problem<'p>,
    machine: &'p Arc<Machine>,
) -> Result<Vec<(Role, Box<dyn Procedure + 'p>)>> {
    refuse_what_cannot_start(problem, machine)?;
    let mut members = Vec::<(_, Box<dyn Procedure>)>::new();
    if problem.backend != Backend::Auto {
        if problem.reversals.is_some() {
            return Err(Error::input("the backends for finite models cannot keep to --reversals")
                .with_help("leave out `--backend`, `--order` and `--engine descriptor`"));
        }
        add_finite(problem, machine, &mut members);
        return Ok(members);
    }
    members.push((Role::First, Box::new(reasoning::Reasoning::new(problem, machine))));
    members.push((Role::Main, Box::new(ctl::Ctl(reasoning::Reasoning::new(problem, machine)))));
    if problem.reversals.is_none() {
        let role = Role::Aside { delay: tuning().bounded_delay, weight: 8 };
        members.push((role, Box::new(induction::Induction(problem, machine))));
    }
    // The others follow the machine's own steps, of which a limit on reversals cuts some off, and give no certificate.
    if problem.reversals.is_some() || problem.wants_certificate {
        return Ok(members);
    }
    let second = Role::Aside { delay: tuning().reasoning_lead, weight: 16 };
    members.push((second, Box::new(flat::Flat::new(problem, machine, false))));
    let reserve = Role::Aside { delay: tuning().schemas_in_reserve, weight: 4 };
    members.push((reserve, Box::new(flat::Flat::new(problem, machine, true))));
    add_finite(problem, machine, &mut members);
    Ok(members)
}

/// Adds the procedures of the finite backends.
fn add_finite<'p>(
    problem: &'p Problem<'p>,
    machine: &'p Arc<Machine>,
    members: &mut Vec<(Role, Box<dyn Procedure + 'p>)>,
) {
    let (backend, is_racing) = (problem.backend, problem.backend == Backend::Auto);
    let role = |delay: u64, weight| {
        if is_racing { Role::Aside { delay: delay + tuning().reasoning_lead, weight } } else { Role::Main }
    };
    if is_racing || backend == Backend::Explicit {
        members.push((role(0, 4), Box::new(Exact::new(problem, finite::AllListed::new(machine)))));
        members.push((role(0, 2), Box::new(finite::AmongListed(problem, machine))));
        members.extend(
            (problem.method.engine != Engine::Descriptor).then(|| (role(0, 4), Box::new(BreadthFirst(problem)) as _)),
        );
    }
    if is_racing || backend == Backend::Symbolic {
        members.push((
            role(tuning().bounded_delay, 4),
            Box::new(Exact::new(problem, finite::Bounded::new(problem, machine))),
        ));
    }
    if is_racing || backend == Backend::Sat {
        members.extend(super::sat::both_methods(problem, [role(tuning().bounded_delay, 1); 2]));
    }
}

/// Fails if the choice of a first state can go wrong or has no result, or if the backend cannot hold the states.
fn refuse_what_cannot_start(problem: &Problem, machine: &Arc<Machine>) -> Result<()> {
    let first = || machine.refuse_faults(None).and_then(|()| machine.successors(None, 1));
    if budget::timed(problem.timeout, first)?.is_empty() {
        return Err(Error::input("the model has no initial state"));
    }
    let needs_bounds = matches!(problem.backend, Backend::Symbolic | Backend::Sat);
    if needs_bounds && let Err(Stop::GaveUp) = budget::stopped(budget::timed(problem.timeout, || machine.to_system()))?
    {
        return Err(Error::input("this backend needs a bound on each counter, and none is known")
            .with_help("leave out `--backend`"));
    }
    Ok(())
}
