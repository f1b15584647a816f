//! Why an answer is what it is: runs that are replayed and re-evaluated, their explanations, and what in a formula is idle.
//!
//! Nothing that an engine finds is shown unconfirmed: a mismatch is an internal error. An explanation, though, is
//! optional. It gets a bounded share of work, and where that runs out it says so and the answer stands.

mod examine;
mod intervals;
mod modal;
mod one_run;
mod periodic;
mod points;
mod reading;
mod replay;
mod reread;
mod tree;
mod types;
pub(crate) mod vacuity;
mod words;

pub(crate) use examine::Examiner;
pub(crate) use modal::Looks;
pub(crate) use points::{is_state_test, on_every_run};
pub(crate) use replay::replay;
pub use types::{Detail, Evidence, Explanation, Interval, LISTED_STATES, Row};
pub(crate) use words::quote;
