//! Inductive invariants of counter programs, and their check. That uses arithmetic and the program, and nothing of any
//! search.

mod confirm;
mod facts;
mod invariant;
mod states;

pub use invariant::Invariant;
pub use states::confirm_inductive;
