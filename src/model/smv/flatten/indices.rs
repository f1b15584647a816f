//! The values that indices have in one round of a loop.

use std::fmt;
use std::sync::Arc;

use crate::base::Error;

/// Indices with their values, outermost first. They are displayed as a note to a message: ` (for i = 0, j = 2)`.
#[derive(Clone, Debug, Default)]
pub struct Indices(Arc<[(Arc<str>, i64)]>);

impl Indices {
    /// These, and one more inside them. One without a name, as in `array 0..3 of cell`, is left out.
    pub(super) fn and(&self, index: &Arc<str>, value: i64) -> Self {
        Self(self.0.iter().cloned().chain((!index.is_empty()).then(|| (index.clone(), value))).collect())
    }

    pub(super) fn get(&self, name: &str) -> Option<i64> {
        self.0.iter().rfind(|(index, _)| **index == *name).map(|&(_, value)| value)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn values(&self) -> impl Iterator<Item = i64> {
        self.0.iter().map(|&(_, value)| value)
    }

    /// `error`, which says that it arose with these values.
    pub(super) fn named_in(&self, mut error: Error) -> Error {
        if let Error::Input(diagnostic) = &mut error {
            let note = self.to_string();
            // A definition and its use may lie in the same `FOR`.
            if !diagnostic.message.ends_with(&note) {
                diagnostic.message += &note;
            }
        }
        error
    }
}

impl fmt::Display for Indices {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let values = Vec::from_iter(self.0.iter().map(|(index, value)| format!("{index} = {value}")));
        if values.is_empty() { Ok(()) } else { write!(f, " (for {})", values.join(", ")) }
    }
}
