//! Inductive invariants of counter programs, and their check. That uses arithmetic and the program, and nothing of any
//! search.

mod confirm;
mod facts;
mod invariant;

pub use invariant::Invariant;
