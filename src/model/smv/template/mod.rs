//! Reads an SMV file for all sizes at once, as a [`Network`](crate::model::network::Network).
//!
//! The file has been flattened at one size, so its names and types are right. What has no meaning for all sizes becomes
//! a term that says why, which counts only if a rule or a property still has it once the dead branches are dropped.

mod declare;
mod evaluate;
mod properties;
mod rules;
mod scopes;

pub use properties::Generic;
