//! What the user wants to see of a run, and what not. It changes no answer.

use std::fmt;
use std::sync::Arc;

use super::description::Value;
use crate::base::{HashSet, Instant};

/// A question that has a value at each place of a finished run.
#[derive(Clone)]
pub struct Gauge {
    /// How it is shown.
    pub label: String,
    /// Its value. There is none where working it out goes wrong, or where it speaks of a step and none follows.
    pub read: Arc<dyn Fn(Instant) -> Option<Value> + Send + Sync>,
}

impl fmt::Debug for Gauge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.label)
    }
}

/// The rows that are added to timelines, and the names that are left out of runs.
#[derive(Clone, Debug, Default)]
pub struct Watch {
    pub gauges: Vec<Gauge>,
    pub hidden: HashSet<String>,
}

/// `name`, and each instance or array that it is a part of.
pub fn with_owners(name: &str) -> impl Iterator<Item = &str> {
    name.match_indices(['.', '[']).map(|(end, _)| &name[..end]).chain([name])
}
