//! AIGER 1.9: sequential circuits as and-inverter graphs, in text (`.aag`) or with the gates in binary (`.aig`).

mod expression;
mod file;
mod lower;
mod model;
mod names;
mod read;
mod scanner;
mod write;

pub use file::{Aiger, Section};
pub use model::Model;
