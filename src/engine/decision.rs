//! What an engine gives.

use crate::base::{AtomId, index_at};

/// A verdict or a value.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Answer {
    /// The property holds.
    Holds,
    /// The property fails.
    Fails,
    /// The bound.
    Value(u64),
    /// There is no bound.
    Unbounded,
    /// No interval qualifies for the bound.
    NoValue,
    /// It was not decided, for this reason.
    Unknown(String),
}

/// What a search of a whole space gave. It `Fails` if it found the run that it looked for, be that a witness.
#[derive(Clone, Debug)]
pub struct Decision<State> {
    /// The verdict or the value.
    pub answer: Answer,
    /// The counterexample or the witness.
    pub trail: Option<Trail<State>>,
    /// The name of the plan that found it.
    pub plan: &'static str,
    /// How many states its monitors had.
    pub monitor_states: usize,
}

impl<State> Decision<State> {
    /// The decision of a search that has looked at every run of the space.
    pub fn of_search(trail: Option<Trail<State>>, plan: &'static str, monitor_states: usize) -> Self {
        let is_found = trail.is_some();
        Self { trail, monitor_states, ..Self::without_run(is_found, plan) }
    }

    /// The same, where the run is not wanted.
    pub fn without_run(is_found: bool, plan: &'static str) -> Self {
        Self { answer: if is_found { Answer::Fails } else { Answer::Holds }, trail: None, plan, monitor_states: 0 }
    }
}

/// A run from an initial state that a search found. It is yet to be replayed.
#[derive(Clone, Debug)]
pub struct Trail<State> {
    /// The states, in order.
    pub states: Vec<State>,
    /// For a lasso, the index that follows the last state.
    pub loop_start: Option<usize>,
    /// For each state, the values that atoms about steps must have there. Empty if none matters.
    pub steps: Vec<Vec<(AtomId, bool)>>,
    /// The stretch that matters, if the engine knows. On a lasso, positions go on round the loop.
    pub interval: Option<(usize, usize)>,
    /// For an unbounded measure: the states that end the interval, after a return to the loop's first state.
    pub exit: Vec<State>,
}

impl<State> Trail<State> {
    /// The state at `position`, which may go on round the loop.
    pub fn at(&self, position: usize) -> &State {
        &self.states[index_at(self.states.len(), self.loop_start, position)]
    }

    /// The same run over other states.
    pub fn map<T>(&self, convert: impl Fn(&State) -> T) -> Trail<T> {
        let (states, exit) = (self.states.iter().map(&convert).collect(), self.exit.iter().map(&convert).collect());
        Trail { states, exit, steps: self.steps.clone(), loop_start: self.loop_start, interval: self.interval }
    }
}

impl<State> From<Vec<State>> for Trail<State> {
    fn from(states: Vec<State>) -> Self {
        Self { states, loop_start: None, steps: Vec::new(), interval: None, exit: Vec::new() }
    }
}
