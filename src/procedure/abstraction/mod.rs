//! Abstraction, refined by counterexamples: a question is put to the exact procedure on a system with fewer variables.
//! That has more runs, so where it has none of a kind the model has none, and its bounds enclose those of the model.
//! A run that it finds is an answer if the model has one like it, and else tells which variables to bring back.

mod procedure;
mod refinement;

pub use procedure::Abstraction;
