//! The library's front door: checks properties on a model, choosing the backend and sharing the work.

mod backend;
mod check;
mod eval;
mod inspect;
mod jobs;
mod options;
mod outcome;
mod preview;
mod reduction;
mod satisfy;
mod session;
mod warnings;

pub use crate::engine::{Answer, Deadlock, Engine, Semantics};
pub use check::check;
pub use eval::eval;
pub use inspect::{info, list, plans};
pub use options::{Backend, Options};
pub use outcome::{Info, Known, Outcome, Report, Unchecked};
pub use satisfy::satisfy;
