//! Checking a model for any number of processes.
//!
//! The sizes are checked one after another, so a failure comes with the least size and a run of that model. Beside that,
//! ever finer [abstractions](crate::reduce::network) are checked. Only one of those can end the search without a failure,
//! and only once the sizes below those that it speaks of have been checked.

mod check;
mod families;
mod parts;
mod plan;
mod proofs;
mod pursuit;
mod sizes;

pub(crate) use check::check_with;
pub use check::{check_any_size, topology};
pub use parts::SizedReport;
pub(crate) use plan::Readers;
