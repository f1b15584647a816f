//! From modules to one transition system: names are resolved, types checked, and assignments become rules.

mod bits;
mod comparisons;
mod constants;
mod counters;
mod declare;
mod elements;
mod evaluate;
mod flattener;
mod gauges;
mod given;
mod guards;
mod indices;
mod limits;
mod loops;
mod meaning;
mod names;
mod operators;
mod quantifiers;
mod rules;
mod skeleton;

pub(super) use declare::SELECTOR;
pub(super) use flattener::{Flattener, Items, Placed};
#[cfg(test)]
pub use limits::{MAX_MODULE_DEPTH, MAX_VARIABLES};
pub(super) use meaning::ScopeId;
