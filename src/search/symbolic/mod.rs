//! The symbolic backend: a space whose sets are binary decision diagrams.
//!
//! A state is a string of bits. The transition relation is never built whole. It is a disjunction of *partitions*, one
//! for each process that can move, and each of those is a conjunction of *clusters*. An *augmentation* of a space, such
//! as its product with an automaton, adds bits of its own and one cluster to each partition.
//! Every choice among states takes the least, so no result depends on the order of the variables.

mod clusters;
mod encoding;
mod listed;
mod partition;
mod partitioning;
mod searches;
mod simulation;
mod space;
mod system;

pub use simulation::{Distinction, Game, Pairs, Unlike};
pub use space::Symbolic;
pub(crate) use system::Prover;
pub use system::{CommonOrder, Exploration};

#[cfg(test)]
mod tests;
