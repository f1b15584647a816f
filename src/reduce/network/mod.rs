//! Finite structures that stand for a network at all its sizes.
//!
//! Each state is a [`Scene`](scene::Scene): the shared variables, a few cells, and something about the rest. A scene
//! *covers* the states, of any size, that fit it. One [`Evaluator`](evaluator::Evaluator) works terms out on scenes, and
//! tries each answer where a scene does not tell. So whatever a covered state can do, some path of the evaluator does.
//!
//! An abstraction builds a Kripke structure from that, in which each run of the network, at each size and for each
//! choice of the cells that a property names, has a run with the same atoms. A property of single runs that holds there
//! holds at every size, and a bound there is a limit on the bound at every size. No structure is given if any path of
//! the evaluator meets a fault, so one that is given also proves that no size has a fault.

mod choices;
mod crowds;
mod evaluator;
mod growth;
mod moves;
mod numbers;
mod progress;
mod query;
mod scene;
mod structure;
mod transfers;
mod views;

pub use crowds::{Crowds, Purpose, starts_from};
pub use query::Query;
pub use structure::{Abstracted, Structure};
pub use views::{Invariant, Views};
