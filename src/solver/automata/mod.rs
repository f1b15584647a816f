//! Finite automata on words. They are sparse, so an alphabet may be large.

mod dfa;
mod nfa;
mod partition;
mod regex;
mod slices;
#[cfg(test)]
mod tests;
mod transducer;

pub use dfa::Dfa;
pub use nfa::Nfa;
pub use partition::equivalence_classes;
pub use regex::Regex;
pub use slices::{Slice, Slices};
pub use transducer::{Pair, Transducer};

/// A letter of a word, by its number.
pub type Symbol = u32;
