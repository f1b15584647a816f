//! The SAT procedures: a question becomes a signal of a circuit, and bounded search or IC3 tells whether it can be true.
//!
//! The circuit is that of the system, with a monitor as more latches. Each engine has a lane of its own. A task with
//! several stages has both take turns at those that its own could not settle.

mod bounds;
mod copy;
mod dead_ends;
mod export;
mod finite;
mod infinite;
mod procedure;
mod reachability;
mod task;
mod translation;

pub use export::to_aiger;
pub use procedure::{Sat, both_methods, system_of};
