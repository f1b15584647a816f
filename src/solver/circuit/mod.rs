//! Sequential circuits, and the SAT engines that tell whether a signal of one can become true.

mod netlist;
mod trace;

pub use netlist::{Circuit, Latch};
pub use trace::Trace;
