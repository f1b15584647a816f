//! A machine times a question, as a counter program; and the way back to runs and proofs of the machine.

pub mod certificate;
pub mod fair_runs;
pub mod finite_runs;
pub mod intervals;
pub mod lookahead;
pub mod lowering;
pub mod walk;
