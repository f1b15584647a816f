//! The methods for programs that are Petri nets, perhaps with transfers and resets.

pub mod coverability;
pub mod enlargement;
pub mod inequation;
pub mod karp_miller;
pub mod transitions;
