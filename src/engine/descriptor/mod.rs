//! Descriptors, and the decision procedure for HS that the literature builds on them.
//!
//! A descriptor of depth k is a tree that holds all that a formula with k nested `B` and `E` can know of a trace
//! (Molinari, Montanari, Murano, Perelli and Peron, "Checking interval properties of computations", 2016). A model
//! has finitely many, but their number grows by an exponential with each level. This engine shares no decision
//! logic with the others, so that each is a check on the other. It knows only the state-based semantics.

mod census;
mod decide;
mod interner;
mod query;
mod store;
#[cfg(test)]
mod tests;
mod tree;

pub use census::{Census, Count};
pub use decide::counterexample;
pub use store::{MAX_DEPTH, Sides};
pub use tree::{Tree, TreeNode};
