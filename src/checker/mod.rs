//! The library's front door: checks properties on a model, choosing the backend and sharing the work.

mod options;
mod outcome;

pub use options::{Backend, Deadlock, Engine, Options, Semantics};
pub use outcome::{Answer, Info, Outcome, Report};
