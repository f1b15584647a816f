//! From modules to one transition system: names are resolved, types checked, and assignments become rules.

mod bits;
mod comparisons;
mod constants;
mod declare;
mod evaluate;
mod flattener;
mod guards;
mod limits;
mod meaning;
mod names;
mod operators;
mod rules;

pub(super) use declare::SELECTOR;
pub(super) use flattener::{Flattener, Items};
#[cfg(test)]
pub use limits::{MAX_MODULE_DEPTH, MAX_VARIABLES};
pub(super) use meaning::ScopeId;
