//! Checking a model for any number of processes.
//!
//! The sizes are checked one after another, so a failure comes with the least size and a run of that model. Beside that,
//! ever finer [abstractions](crate::reduce::network) are checked. Only one of those can end the search without a failure,
//! and only once the sizes below those that it speaks of have been checked.

mod check;
mod families;
mod proofs;
mod pursuit;
mod sizes;

pub(crate) use check::{Readers, check_with};
pub use check::{SizedReport, check_any_size, topology};
