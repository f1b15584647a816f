//! What is found out about a question on the way to its answer, so that `unknown` is never all there is to say.

use std::sync::{Arc, Mutex};

use super::session::lock;
use super::shares::Census;
use crate::base::State;
use crate::engine::Trail;
use crate::logic::{Extremum, Rational};

/// What is known of a property that was not decided.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Known {
    /// No counterexample or witness has up to so many states.
    pub none_up_to: Option<usize>,
    /// A bound is no less than this.
    pub at_least: Option<Rational>,
    /// A bound is no greater than this.
    pub at_most: Option<Rational>,
    /// The model has at least so many reachable states.
    pub states: Option<u64>,
}

impl Known {
    /// That no counterexample or witness has up to so many `states`.
    pub(crate) fn clear_to(states: usize) -> Self {
        Self { none_up_to: Some(states), ..Self::default() }
    }

    /// Adds what `other` knows.
    pub(super) fn learn(&mut self, other: Self) {
        self.none_up_to = self.none_up_to.max(other.none_up_to);
        self.at_least = self.at_least.max(other.at_least);
        self.at_most = self.at_most.into_iter().chain(other.at_most).min();
        self.states = self.states.max(other.states);
    }
}

/// A run of the model that a better one may yet replace.
pub struct Sighting {
    /// For a bound, the value that its interval attains. With none, it is a counterexample or a witness, though
    /// perhaps not a shortest.
    pub value: Option<(Extremum, Rational)>,
    /// The run.
    pub trail: Trail<State>,
    /// What results call the method.
    pub plan: &'static str,
}

impl Sighting {
    /// The greater, the better: by value, and then by shortness.
    fn merit(&self) -> impl Ord + use<> {
        let value = self.value.map(|(extremum, value)| if extremum == Extremum::Max { value } else { -value });
        (value, std::cmp::Reverse(self.trail.states.len()))
    }
}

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
