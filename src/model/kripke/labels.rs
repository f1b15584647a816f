//! The propositions of many states, stored compactly.

use crate::base::AtomId;

/// The sorted propositions of each state, in one allocation.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Labels {
    atoms: Vec<AtomId>,
    ends: Vec<usize>,
}

impl Labels {
    /// Adds those of the next state, and empties `labels` for the one after it.
    pub fn push(&mut self, labels: &mut Vec<AtomId>) {
        labels.sort_unstable();
        labels.dedup();
        self.atoms.append(labels);
        self.ends.push(self.atoms.len());
    }

    pub fn of(&self, state: usize) -> &[AtomId] {
        &self.atoms[state.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[state]]
    }
}
