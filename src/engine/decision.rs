//! What an engine gives.

use std::fmt;

use num_bigint::{BigInt, BigUint};

use crate::base::{AtomId, Call, Fold, Result, Run, index_at};
use crate::logic::Rational;
use crate::logic::core::Narrowing;
use crate::model::Dynamics;
use crate::solver::arithmetic::Int;

/// A verdict or a value.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Answer {
    /// The property holds.
    Holds,
    /// The property fails.
    Fails,
    /// The bound.
    Value(Bound),
    /// The bound, where it is a whole number past 64 bits.
    Large(BigInt),
    /// There is no bound.
    Unbounded,
    /// No interval qualifies for the bound.
    NoValue,
    /// It was not decided, for this reason.
    Unknown(String),
}

/// The least upper or greatest lower bound of some numbers. It shows as a whole number or a fraction.
#[derive(Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Bound {
    /// Its exact value.
    pub value: Rational,
    /// Whether it is one of those numbers. Only a ratio can fall short of its bound.
    pub attained: bool,
}

impl From<i64> for Bound {
    fn from(value: i64) -> Self {
        Rational::from(value).into()
    }
}

impl From<Rational> for Bound {
    fn from(value: Rational) -> Self {
        Self { value, attained: true }
    }
}

impl fmt::Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)
    }
}

impl fmt::Debug for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}{}", if self.attained { "" } else { ", not attained" })
    }
}

impl Answer {
    /// The value that is a count of states or steps.
    pub(crate) fn count(count: usize) -> Self {
        Self::Value((count as i64).into())
    }

    /// The value that is a whole number.
    pub(crate) fn integer(value: &Int) -> Self {
        let small = value.to_i64().filter(|&value| value != i64::MIN);
        small.map_or_else(|| Self::Large(value.to_big().into_owned()), |value| Self::Value(value.into()))
    }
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
    /// If the answer is unknown: no run that was looked for has up to so many states.
    pub none_up_to: Option<usize>,
}

impl<State> Decision<State> {
    /// The decision of a search that has looked at every run of the space.
    pub fn of_search(trail: Option<Trail<State>>, plan: &'static str, monitor_states: usize) -> Self {
        let is_found = trail.is_some();
        Self { trail, monitor_states, ..Self::without_run(is_found, plan) }
    }

    /// The same, where the run is not wanted.
    pub fn without_run(is_found: bool, plan: &'static str) -> Self {
        Self::new(if is_found { Answer::Fails } else { Answer::Holds }, None, plan)
    }

    /// One for which no monitor was needed.
    pub fn new(answer: Answer, trail: Option<Trail<State>>, plan: &'static str) -> Self {
        Self { answer, trail, plan, monitor_states: 0, none_up_to: None }
    }

    /// The same with its run over other states.
    pub fn map<T>(self, convert: impl FnOnce(Trail<State>) -> Result<Trail<T>>) -> Result<Decision<T>> {
        let Self { answer, trail, plan, monitor_states, none_up_to } = self;
        Ok(Decision { answer, trail: trail.map(convert).transpose()?, plan, monitor_states, none_up_to })
    }

    /// The decision on a formula that is not regular, when the work for it is done.
    pub fn irregular(plan: &'static str) -> Self {
        let reason = "a comparison of measures pulls both ways, and in this place that can only be searched";
        Self::new(Answer::Unknown(reason.into()), None, plan)
    }
}

/// A run from an initial state that a search found. It is yet to be replayed.
#[derive(Clone, Debug)]
pub struct Trail<State> {
    /// The states, in order.
    pub states: Vec<State>,
    /// For a lasso, the index that follows the last state.
    pub loop_start: Option<usize>,
    /// The loops that are not written out.
    pub folds: Vec<Fold>,
    /// The calls that are not.
    pub calls: Vec<Call>,
    /// For each state, the values that atoms about steps must have there. Empty if none matters. Those for the
    /// steps into `exit` follow.
    pub steps: Vec<Vec<(AtomId, bool)>>,
    /// The stretch that matters, if the engine knows. On a lasso, positions go on round the loop.
    pub interval: Option<(usize, usize)>,
    /// For an unbounded measure: the states that end the interval, after a return to the loop's first state.
    pub exit: Vec<State>,
    /// How the formula was made stronger to find the run. It is confirmed in the same way.
    pub narrowing: Option<Narrowing>,
    /// Whether a shorter run to the same effect has not been ruled out, where a shortest one is usual.
    pub may_be_longer: bool,
}

impl<State> Trail<State> {
    /// The state at `position`, which may go on round the loop.
    pub fn at(&self, position: usize) -> &State {
        &self.states[index_at(self.states.len(), self.loop_start, position)]
    }

    /// The same run over other states.
    pub fn map<T>(&self, convert: impl Fn(&State) -> T) -> Trail<T> {
        let (states, exit) = (self.states.iter().map(&convert).collect(), self.exit.iter().map(&convert).collect());
        let Self { loop_start, interval, narrowing, may_be_longer, .. } = *self;
        let (steps, folds, calls) = (self.steps.clone(), self.folds.clone(), self.calls.clone());
        Trail { states, exit, steps, folds, calls, loop_start, interval, narrowing, may_be_longer }
    }
}

impl Trail<crate::base::State> {
    /// How many states it has, with those of the turns that are left out.
    pub fn length(&self) -> BigUint {
        Run { folds: self.folds.clone(), calls: self.calls.clone(), ..Run::default() }.time(self.states.len())
    }

    /// Its run, with no labels yet.
    pub fn to_run(&self) -> Run {
        let (folds, calls) = (self.folds.clone(), self.calls.clone());
        Run { states: self.states.clone(), loop_start: self.loop_start, folds, calls, inputs: Vec::new() }
    }

    /// `run`, which has its labels, with the values that `step_atoms` have on its steps.
    pub fn of_run(model: &dyn Dynamics, run: Run, step_atoms: &[AtomId]) -> Result<Self> {
        let step = |index| step_atoms.iter().map(|&atom| Ok((atom, model.holds_in(atom, &run, index)?))).collect();
        let steps = (0..if step_atoms.is_empty() { 0 } else { run.inputs.len() }).map(step).collect::<Result<_>>()?;
        Ok(Self { steps, loop_start: run.loop_start, ..run.states.into() })
    }
}

impl<State> From<Vec<State>> for Trail<State> {
    fn from(states: Vec<State>) -> Self {
        Self {
            states,
            loop_start: None,
            folds: Vec::new(),
            calls: Vec::new(),
            steps: Vec::new(),
            interval: None,
            exit: Vec::new(),
            narrowing: None,
            may_be_longer: false,
        }
    }
}
