//! The evidence that reports show.

use crate::base::{Run, State};

/// The first and the last position of a stretch of a run. On a lasso, positions go on round the loop.
pub type Interval = (usize, usize);

/// How far along a run [`Explanation::holds_on`] looks.
pub const LISTED_STATES: usize = 32;

/// How much evidence to give.
#[derive(Clone, Copy, Debug, Default)]
pub struct Detail {
    /// Every reason, and not just one.
    pub all_reasons: bool,
    /// Whether to fill in [`Explanation::holds_on`].
    pub intervals: bool,
}

/// A counterexample or a witness, replayed against the model.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Evidence {
    /// The run.
    pub run: Run,
    /// The stretch that is to blame, or that attains a bound.
    pub interval: Option<Interval>,
    /// Whether there may be a shorter run to the same effect, where a shortest one is usual.
    pub may_be_longer: bool,
    /// For a bound that no interval attains: the states that end the interval, after any number of turns round the loop and a
    /// return to its first state.
    pub exit: Vec<State>,
    /// The atoms that matter, along the run.
    pub rows: Vec<Row>,
    /// Why the formula has its value on the run.
    pub explanation: Option<Explanation>,
}

/// The truth of one atom at each state of a run.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Row {
    /// The atom as it is written.
    pub label: String,
    /// One value for each state.
    pub values: Vec<bool>,
}

/// A claim that a subformula is true or false on an interval, and the claims that it rests on.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Explanation {
    /// The subformula as the user wrote it.
    pub formula: crate::logic::Formula,
    /// Its truth value.
    pub holds: bool,
    /// Where, on the nearest run at or above this claim. A point for the point-based logics.
    pub interval: Interval,
    /// The reason in words, where no further claim gives it: "p3 holds in no state".
    pub note: Option<String>,
    /// The side trace that this claim and those below it are about, where a modality left the run.
    pub side: Option<Run>,
    /// How many states the side trace shares with the run above it before it goes its own way.
    pub shared: usize,
    /// If asked for, on the run itself: the intervals within the first 32 states where the subformula holds.
    pub holds_on: Vec<Interval>,
    /// The reasons.
    pub because: Vec<Explanation>,
}
