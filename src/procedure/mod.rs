//! The ways of answering a question about a model, and the portfolio that runs them side by side.

mod breadth_first;
mod contest;
mod effort;
mod exact;
mod fold;
mod growth;
mod interface;
mod known;
mod portfolio;
mod problem;
mod question;
mod session;
mod tableau;
mod types;

use std::sync::Arc;

pub use effort::{Inquiry, Reply, Solved};
pub use fold::LiveFold;
pub use growth::list;
pub use known::{Known, Notebook, Sighting};
pub use portfolio::Portfolio;
pub use problem::{Backend, Problem};
pub use question::{Finding, Goal, Info, Query, Question, Survey};

use self::breadth_first::BreadthFirst;
use self::exact::Exact;
use self::fold::Fold;
use self::interface::Procedure;
use self::types::Types;
use crate::base::budget::{Moment, tuning};
use crate::base::{Error, Result};
use crate::model::Form;

/// The portfolio of the procedures that suit `problem`. Where two answer with the same work, the earlier one counts.
pub fn portfolio<'p>(problem: &'p Problem<'p>) -> Result<Portfolio<'p>> {
    let backend = problem.chosen_backend()?;
    let mut procedures = Vec::<(_, Box<dyn Procedure>)>::new();
    match problem.model.form() {
        Some(Form::Graph(kripke)) if backend == Backend::Symbolic => {
            procedures.push((0, Box::new(Exact::new(problem, growth::GivenAsBdds(Arc::clone(kripke))))));
        }
        Some(Form::Graph(kripke)) => {
            procedures.push((0, Box::new(Exact::new(problem, growth::Given(Arc::clone(kripke))))))
        }
        Some(Form::System(system)) => {
            procedures.push((0, Box::new(Types(system))));
            // No feature of a system tells which backend suits it, so both start.
            let (too_many, is_racing) = (Moment::default(), backend == Backend::Auto);
            if backend != Backend::Symbolic {
                procedures.push((0, Box::new(Exact::new(problem, growth::Enumerated::new(system, &too_many)))));
            }
            if backend != Backend::Explicit {
                let forwards = growth::Forwards::new(system, problem, is_racing.then_some(too_many));
                procedures.push((
                    if is_racing { tuning().symbolic_delay } else { 0 },
                    Box::new(Exact::new(problem, forwards)),
                ));
            }
            if backend != Backend::Explicit && system.is_total() {
                let backwards = growth::Backwards(system, problem.variable_order);
                procedures.push((tuning().backward_delay, Box::new(Exact::new(problem, backwards))));
            }
        }
        Some(Form::Log(log)) => procedures.push((0, Box::new(Fold::new(problem, log)?))),
        None if backend == Backend::Symbolic => return Err(Error::input("this model has no symbolic form")),
        None => procedures.push((0, Box::new(BreadthFirst(problem)))),
    }
    Ok(Portfolio::new(procedures, problem.timeout))
}
