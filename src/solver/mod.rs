//! Solvers for Boolean and bit-vector constraints, on the budget's clock. Knows no model.

pub(crate) mod bdd;
pub(crate) mod sat;
