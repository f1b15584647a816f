//! The symmetry of a system: which instances can be swapped, and which of those swaps keep a property.
//!
//! Nothing is declared and no name is read. The system is brought into a normal form, colour refinement guesses the
//! swaps, and each guess is proved: it keeps the initial states, the steps and the faults, and it turns the fairness
//! constraints into each other. A guess that is missed costs time, and a wrong one is refuted.

mod colours;
mod finder;
mod form;
mod normaliser;
mod proof;
mod skeleton;
mod sorts;
mod swaps;

pub use swaps::{Family, Portrait, Swaps};
