//! What an engine gives.

use crate::base::AtomId;

/// A verdict or a value.
#[derive(Clone, Debug, PartialEq, Eq)]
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

/// An answer, with the run that shows it, in the states of the model's space.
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
    /// The decision of a search for a counterexample.
    pub fn refuted_by(trail: Option<Trail<State>>, plan: &'static str, monitor_states: usize) -> Self {
        Self { answer: if trail.is_some() { Answer::Fails } else { Answer::Holds }, trail, plan, monitor_states }
    }
}

/// A run from an initial state that an engine found. It is yet to be replayed.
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

impl<State> From<Vec<State>> for Trail<State> {
    fn from(states: Vec<State>) -> Self {
        Self { states, loop_start: None, steps: Vec::new(), interval: None, exit: Vec::new() }
    }
}
