//! What one run cannot tell.

use super::examiner::Examiner;
use super::tree::Explained;
use super::types::Interval;
use crate::base::{Result, Run, State};
use crate::engine::{MonitorOptions, Trail};
use crate::logic::core::Narrowing;
use crate::logic::{Claim, Formula};

/// An HS formula on a stretch of a run.
pub struct Rereading<'a> {
    /// The claim that the formula is of.
    pub claim: &'a Claim,
    /// The formula.
    pub formula: &'a Formula,
    /// The run, in the states of the model that was searched.
    pub states: &'a [State],
    /// The run of the model itself.
    pub run: &'a Run,
    /// The stretch.
    pub interval: Interval,
    /// Whether to explain the value as well.
    pub explain: bool,
    /// How the formula was made stronger to find the run.
    pub narrowing: Option<Narrowing>,
}

/// The value of a formula, and if it came to that, its explanation with the stretch to blame.
pub type Verdict = (bool, Option<Explained>);

/// The truth of the formulas of CTL and CTL* in states.
pub trait Labels {
    /// Whether a state formula of CTL or CTL* holds in `state`.
    fn holds(&mut self, formula: &Formula, state: &State) -> Result<bool>;

    /// A run from `from` that shows why `quantified`, one temporal operator under a path quantifier, has `value` there:
    /// a shortest path if one can show it, else a fair lasso.
    fn onward(&mut self, quantified: &Formula, value: bool, from: &State) -> Result<Trail<State>>;
}

/// The rest of the model, as the procedure that found a run knows it. Its states are those of the model that was searched.
pub trait Beyond: Labels {
    /// Reads an HS formula in the way that found the run, which is known to be affordable.
    /// `try_forwards` says whether to try to explain it even if it is read backwards.
    fn reread(&mut self, examiner: &Examiner, rereading: &Rereading, try_forwards: bool) -> Result<Verdict>;

    /// How the monitors that found the run were built.
    fn monitor_options(&self) -> MonitorOptions;
}
