//! Models whose states are terms: tree networks, functional programs, and recursive programs that spawn.

mod automaton;
mod model;
mod rewriting;
mod term;
pub(super) mod timbuk;

pub use automaton::{Edge, TreeAutomaton, tuples};
pub use rewriting::{Rewriting, TermSet};
pub use term::Node;
