//! The ways of answering a question about a model, and the portfolio that runs them side by side.

mod abstraction;
mod breadth_first;
mod contest;
pub mod counters;
mod effort;
mod exact;
mod fold;
mod growth;
mod interface;
mod known;
mod lists;
mod notebook;
mod portfolio;
mod problem;
mod question;
mod regular;
mod rewriting;
mod sat;
mod session;
mod shares;
mod symmetric;
mod tableau;
mod terms;
mod types;
mod walks;

use std::sync::Arc;

pub use breadth_first::shortened;
#[cfg(test)]
pub use counters::by_schemas;
pub use counters::smtlib_definition;
pub use effort::{Inquiry, Reply, Solved};
pub use fold::LiveFold;
pub use growth::{classes, list};
pub use known::{Known, Sighting};
pub use notebook::Notebook;
pub use portfolio::Portfolio;
pub use problem::{Backend, Problem};
pub use question::{Counting, Finding, Goal, Info, Query, Question, Survey};
pub use rewriting::is_endless;
pub use sat::to_aiger;

use self::abstraction::Abstraction;
use self::breadth_first::BreadthFirst;
use self::exact::Exact;
use self::fold::Fold;
use self::interface::Procedure;
use self::shares::{Census, Role};
use self::symmetric::Symmetric;
use self::types::Types;
use self::walks::Walks;
use crate::base::budget::tuning;
use crate::base::{Error, Result};
use crate::model::Form;
use crate::model::system::System;

type Members<'p> = Vec<(Role, Box<dyn Procedure + 'p>)>;

/// The portfolio of the procedures that suit `problem`. Where two answer with the same work, the earlier one counts.
pub fn portfolio<'p>(problem: &'p Problem<'p>) -> Result<Portfolio<'p>> {
    let (backend, census) = (problem.chosen_backend()?, Arc::default());
    let alone = |procedure| vec![(Role::Main, procedure)];
    let members: Members = match problem.model.form() {
        Some(Form::Counters(machine)) => counters::procedures(problem, machine)?,
        _ if problem.reversals.is_some() => {
            return Err(Error::input("--reversals is for models with unbounded counters, and this one has none"));
        }
        Some(Form::Graph(kripke)) if backend == Backend::Symbolic => {
            alone(Box::new(Exact::new(problem, growth::GivenAsBdds(Arc::clone(kripke)))) as _)
        }
        Some(Form::Graph(_)) if backend == Backend::Sat => sat::both_methods(problem, [Role::Main; 2]),
        Some(Form::Graph(kripke)) => alone(Box::new(Exact::new(problem, growth::Given(Arc::clone(kripke))))),
        Some(Form::System(system)) => for_system(problem, system, backend, &census),
        _ if backend == Backend::Sat => return Err(Error::input("this model cannot be made a circuit")),
        Some(Form::Words(words)) if words.is_prefix() => rewriting::for_stacks(problem, words)?,
        Some(Form::Words(words)) => rewriting::for_words(problem, words)?,
        Some(Form::Terms(system)) => rewriting::for_terms(problem, system)?,
        Some(Form::Lists(program)) => lists::procedures(problem, program)?,
        Some(Form::Log(log)) => alone(Box::new(Fold::new(problem, log)?)),
        None if backend == Backend::Symbolic => return Err(Error::input("this model has no symbolic form")),
        None => alone(Box::new(BreadthFirst(problem))),
    };
    Ok(Portfolio::new(members, census, problem.timeout))
}

/// No feature of a system tells for sure which backend suits it, so all start.
fn for_system<'p>(
    problem: &'p Problem<'p>,
    system: &'p Arc<System>,
    backend: Backend,
    census: &Arc<Census>,
) -> Members<'p> {
    let (is_racing, aside) = (backend == Backend::Auto, |delay, weight| Role::Aside { delay, weight });
    // Hardware has too many states to list, and is what IC3 is best at.
    let is_hardware = is_racing && system.is_circuit() && system.variables.len() >= tuning().many_latches;
    let (listing, diagrams, circuits) = if is_hardware {
        (aside(tuning().hardware_delay, 1), aside(tuning().hardware_delay, 3), [Role::Main, aside(0, 10)])
    } else {
        (
            Role::Listing,
            Role::Diagrams,
            [
                Role::Opener { delay: tuning().sat_delay, weight: 4 },
                Role::Sprinter { delay: tuning().sat_delay, weight: 2 },
            ],
        )
    };
    let mut members: Members = vec![(Role::Main, Box::new(Types(system)))];
    members.extend(exact(problem, system, backend, census, [listing, diagrams]));
    if is_racing {
        members.extend((!is_hardware).then(|| (aside(tuning().walk_delay, 2), Box::new(Walks(problem)) as _)));
        members.extend(sat::both_methods(problem, circuits));
        let role = aside(tuning().abstraction_delay, if is_hardware { 1 } else { 4 });
        members.push((role, Box::new(Abstraction::new(problem, system, underneath))));
    } else if backend == Backend::Sat {
        members.extend(sat::both_methods(problem, [Role::Main; 2]));
    }
    members
}

/// The exact procedures that `backend` allows, with the roles of those that find the states.
fn exact<'p>(
    problem: &'p Problem<'p>,
    system: &'p Arc<System>,
    backend: Backend,
    census: &Arc<Census>,
    [listing, diagrams]: [Role; 2],
) -> Members<'p> {
    let (is_racing, mut members) = (backend == Backend::Auto, Members::new());
    if is_racing || backend == Backend::Explicit {
        members.push((listing, Box::new(Symmetric::new(problem, system, census))));
    }
    if is_racing || backend == Backend::Symbolic {
        let forwards = growth::Forwards::new(system, problem, census, is_racing);
        members.push((diagrams, Box::new(Exact::new(problem, forwards))));
        if system.is_total() {
            let role = Role::Aside { delay: tuning().backward_delay, weight: 2 };
            members.push((role, Box::new(Exact::new(problem, growth::Backwards(system, problem.variable_order)))));
        }
    }
    members
}

/// The portfolio for an abstraction.
fn underneath<'p>(problem: &'p Problem<'p>, system: &'p Arc<System>) -> Portfolio<'p> {
    let census = Arc::default();
    Portfolio::new(exact(problem, system, Backend::Auto, &census, [Role::Listing, Role::Diagrams]), census, None)
}

/// The portfolio that has nothing but abstraction.
#[cfg(test)]
pub fn abstraction_alone<'p>(problem: &'p Problem<'p>, system: &'p Arc<System>) -> Portfolio<'p> {
    Portfolio::new(vec![(Role::Main, Box::new(Abstraction::new(problem, system, underneath)))], Arc::default(), None)
}

/// A portfolio for each method on sets of words, with nothing else. Only the first needs steps that keep the length.
#[cfg(test)]
pub fn regular_alone<'p>(problem: &'p Problem<'p>, model: &'p crate::model::words::Words) -> [Portfolio<'p>; 4] {
    use regular::{Method, Regular, Way};
    [Method::Learning, Method::Sets(Way::Backwards), Method::Sets(Way::Forwards), Method::Sets(Way::Exactly)]
        .map(|it| Portfolio::new(vec![(Role::Main, Box::new(Regular(problem, model, it)))], Arc::default(), None))
}
