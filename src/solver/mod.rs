//! Solvers for Boolean, bit-vector and linear constraints, on the budget's clock. Knows no model.
//!
//! [`expr`] has the expressions. `propagation` solves them as they are. `blast` turns them into bits over any `gates`,
//! which are those of `bdd` or of `sat`; `clauses` solves them that way with the latter. `arithmetic` is exact, on numbers
//! of any size. `automata` has regular sets of words.

pub(crate) mod aig;
pub(crate) mod arithmetic;
pub(crate) mod automata;
pub(crate) mod bdd;
pub(crate) mod bit_vector;
pub(crate) mod blast;
pub(crate) mod circuit;
pub(crate) mod clauses;
pub mod expr;
pub(crate) mod gates;
pub(crate) mod propagation;
pub(crate) mod sat;
#[cfg(test)]
mod tests;
