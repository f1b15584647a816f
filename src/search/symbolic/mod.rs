//! The symbolic backend: a space whose sets are binary decision diagrams.
//!
//! A state is a string of bits. The steps are a union of moves, each a conjunction that is never multiplied out.
//! A refinement adds bits of its own, and one conjunct to each move. Every choice among states takes the least,
//! so no result depends on the order of the variables.

mod clusters;
mod listed;
mod moves;
mod partition;
mod searches;
mod smv;
mod space;

pub use smv::Exploration;
pub(crate) use smv::Prover;
pub use space::Symbolic;

#[cfg(test)]
mod tests;
