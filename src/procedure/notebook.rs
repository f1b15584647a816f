//! Where the attempts at one question pool what they find out.

use std::sync::{Arc, Mutex};

use super::known::{Known, Sighting};
use super::session::lock;
use super::shares::Census;
use crate::logic::Extremum;

/// What all the attempts at one question have found out. Its clones are the same notebook.
#[derive(Clone, Default)]
pub struct Notebook(Arc<Mutex<Notes>>);

#[derive(Default)]
struct Notes {
    known: Known,
    best: Option<Sighting>,
    /// Where the states are counted as they are found.
    census: Option<Arc<Census>>,
}

impl Notebook {
    /// What is known so far.
    pub fn known(&self) -> Known {
        let Notes { known, census, .. } = &*lock(&self.0);
        Known { states: known.states.max(census.as_ref().and_then(|census| census.states())), ..*known }
    }

    /// The best run so far.
    pub fn take_sighting(&self) -> Option<Sighting> {
        lock(&self.0).best.take()
    }

    pub(super) fn learn(&self, known: Known) {
        lock(&self.0).known.learn(known);
    }

    pub(super) fn follow(&self, census: &Arc<Census>) {
        lock(&self.0).census = Some(census.clone());
    }

    pub(super) fn record(&self, sighting: Sighting) {
        let Notes { known, best, .. } = &mut *lock(&self.0);
        let attained = |wanted| sighting.value.filter(|(extremum, _)| *extremum == wanted).map(|(_, value)| value);
        known.learn(Known { at_least: attained(Extremum::Max), at_most: attained(Extremum::Min), ..Known::default() });
        if best.as_ref().is_none_or(|best| best.merit() < sighting.merit()) {
            *best = Some(sighting);
        }
    }
}
