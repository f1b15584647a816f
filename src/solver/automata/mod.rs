//! Finite automata on words. They are sparse, so an alphabet may be large.

mod dfa;
mod nfa;
mod partition;
mod regex;
#[cfg(test)]
mod tests;

pub use dfa::Dfa;
pub use nfa::Nfa;
pub use partition::equivalence_classes;
pub use regex::Regex;

/// A letter of a word, by its number.
pub type Symbol = u32;
