//! The decision procedures, and the planner that chooses among them. They know a model only as a space.

mod bounds;
mod ctl;
mod decision;
pub mod descriptor;
pub mod growth;
mod intervals;
pub mod invariant;
pub mod ltl;
mod method;
pub mod plan;
mod runs;
mod sat;
mod world;

pub use ctl::{Labelling, PLAN as CTL_PLAN};
pub use decision::{Answer, Decision, Trail};
pub use intervals::{Setting, Shared, Worked, Workings, sought};
pub use method::{Deadlock, Engine, Method, Semantics};
pub use runs::{Runs, path_to_dead_end, states_passing, step_atoms};
pub use world::{Style, World};
