//! Inductive invariants of counter programs, of words and of terms, and their checks. Those use the model and a solver's
//! sets, and nothing of any search.

mod confirm;
mod facts;
mod invariant;
mod states;
mod terms;
mod words;

pub use invariant::Invariant;
pub use states::confirm_inductive;
pub use terms::excludes_terms;
pub use words::RegularInvariant;
