//! What all reductions have in common.

use crate::base::{Result, Run, State};
use crate::model::Dynamics;

/// A smaller model in place of another. It has the same atoms, dead ends and faults.
pub trait Reduction: Send + Sync {
    /// The smaller model.
    fn model(&self) -> &dyn Dynamics;

    /// A run of the original model that lies over `run` position by position, from `first` or else from an initial
    /// state. `run` has its labels. A lasso may need more turns to close; it gives up if it needs too many.
    fn lift(&self, run: &Run, first: Option<&State>) -> Result<Run>;
}
