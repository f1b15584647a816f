//! Models whose states are words: pushdown systems, queues, and lines of processes.

mod dynamics;
mod effects;
mod front_end;
mod model;
pub(super) mod pdaaal;
mod rewriting;
mod rules;
pub(super) mod rules_file;
pub(super) mod transducer_file;

pub use effects::Effect;
pub use model::{Test, Words};
pub use rewriting::{Policy, Rewriting, Steps, state_of, word_of};
pub use rules::Rules;
