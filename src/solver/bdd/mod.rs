//! Binary decision diagrams with complemented edges, whose operations count their work and can be stopped.
//!
//! Variables come in pairs, one [`Bit`] before and after a step, and a pair stays together in every order.
//! The tables start small and grow on demand. Garbage is collected and the order improved between operations.
//! When that happens, and how large the cache is, depends only on the operations so far, so the ticks are the same on
//! every machine. An operation that is stopped leaves every diagram valid.

mod apply;
mod cache;
mod inspect;
mod manager;
mod sift;
mod swap;
mod table;
#[cfg(test)]
mod tests;
mod var;

pub use manager::{Bdd, Manager, Quantification};
pub use var::{Bit, Var};
