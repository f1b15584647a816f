//! What a method finds out about a counter program.

use crate::evidence::Invariant;
use crate::model::counters::Path;

/// Whether a run reaches the goal, with the proof.
pub enum Verdict {
    Reached { path: Path, is_shortest: bool },
    Unreachable(Invariant),
}
