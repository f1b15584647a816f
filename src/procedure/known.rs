//! What is found out about a question on the way to its answer, so that `unknown` is never all there is to say.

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
    pub(super) fn merit(&self) -> impl Ord + use<> {
        let value = self.value.map(|(extremum, value)| if extremum == Extremum::Max { value } else { -value });
        (value, std::cmp::Reverse(self.trail.states.len()))
    }
}
