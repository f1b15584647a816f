//! Sequential circuits, and the SAT engines that tell whether a signal of one can become true.
//!
//! A [`Search`] cuts a circuit down (`reduction`, `sweep`), encodes it (`cnf`), and runs `bmc` or `ic3` on that. It
//! trusts none of them: it replays each trace, and has `certificate` check each proof, on the circuit as it was given.

mod bmc;
mod certificate;
mod classes;
mod cnf;
mod engine;
mod folding;
mod ic3;
mod lassos;
mod netlist;
mod prover;
mod reduction;
mod search;
mod sweep;
#[cfg(test)]
pub mod tests;
mod trace;
mod unrolling;

pub use engine::Method;
pub use lassos::Lassos;
pub use netlist::{Circuit, Latch};
pub use search::{Progress, Search};
pub use trace::Trace;
pub use unrolling::Unrolling;
