//! Settling properties on the part of a model that has been built, where a short run decides them, or by
//! searching backwards, where the reachable states take long to find and need not be known.

use super::session::{Session, has_near_witnesses, needs_no_reachability};
use super::{Backend, Options, Outcome};
use crate::base::budget::{self, MILLISECOND};
use crate::base::{Error, Result, Stop};
use crate::logic::{Claim, Fairness, Property};
use crate::model::Model;
use crate::search::Searchable;
use crate::search::symbolic::Exploration;

/// The work before the first preview. Each later one comes after `SPACING` times the work so far.
const FIRST: u64 = 10 * MILLISECOND;
const SPACING: u64 = 7;
/// The work before the first search backwards. Each gets as much as has been done.
const FIRST_BACKWARDS: u64 = 500 * MILLISECOND;

/// What is being checked.
#[derive(Clone, Copy)]
pub(super) struct Task<'a> {
    pub model: &'a Model,
    pub properties: &'a [Property],
    pub fairness: &'a Fairness,
    pub options: &'a Options,
}

/// The previews of one task, or of none.
#[derive(Clone, Default)]
pub(super) struct Previews<'a> {
    task: Option<Task<'a>>,
    /// For each property, what a preview gave.
    pub outcomes: Vec<Option<Outcome>>,
    /// The reading of the clock at which the next is due, if one has any use.
    due: Option<u64>,
    /// The same for the next search backwards.
    backwards_due: u64,
}

impl<'a> Previews<'a> {
    pub fn new(task: Task<'a>) -> Self {
        let mut previews = Self { task: Some(task), outcomes: vec![None; task.properties.len()], ..Self::default() };
        previews.schedule(FIRST);
        previews
    }

    /// How many of the properties without an outcome `suits`.
    fn open(&self, suits: fn(&Claim, &Options) -> bool) -> usize {
        let Some(Task { properties, options, .. }) = self.task else { return 0 };
        let open = properties.iter().zip(&self.outcomes).filter(|(_, outcome)| outcome.is_none());
        open.filter(|(property, _)| suits(&property.claim, options)).count()
    }

    /// The work until the next preview, if one has any use.
    pub fn due_in(&self) -> Option<u64> {
        self.due.map(|due| due.saturating_sub(budget::clock()))
    }

    /// Makes the next preview due at `clock`, or never if it could settle nothing.
    fn schedule(&mut self, clock: u64) {
        self.due = (self.open(has_near_witnesses) > 0).then_some(clock);
    }

    /// Looks at a space that has every initial trace of up to `length` states, and says whether every property now
    /// has its outcome.
    pub fn settle_all<S: Searchable>(&mut self, space: &S, backend: Backend, length: usize) -> Result<bool> {
        let Some(Task { model, properties, fairness, options }) = self.task else { return Ok(false) };
        let session = Session::new(model, space, backend, fairness, options);
        for (property, outcome) in properties.iter().zip(&mut self.outcomes).filter(|(_, outcome)| outcome.is_none()) {
            *outcome = session.preview(property, length)?;
        }
        self.schedule((SPACING + 1) * budget::clock());
        Ok(self.outcomes.iter().all(Option::is_some))
    }

    /// If it is time, tries the properties on all valuations, reachable or not. Says whether every one now has its
    /// outcome.
    pub fn settle_backwards(&mut self, exploration: &Exploration) -> Result<bool> {
        let mut work = budget::clock();
        let task = self.task.filter(|_| work >= self.backwards_due.max(FIRST_BACKWARDS) && !exploration.is_complete());
        let Some(Task { model, properties, fairness, options }) = task else { return Ok(false) };
        let mut open = self.open(needs_no_reachability);
        if let Some(space) = attempt(work, || if open > 0 { exploration.unexplored() } else { Ok(None) })? {
            let session = Session::new(model, &space, Backend::Symbolic, fairness, options);
            loop {
                for (property, outcome) in properties.iter().zip(&mut self.outcomes) {
                    if outcome.is_none() && needs_no_reachability(&property.claim, options) {
                        *outcome = attempt(work / open as u64, || session.alone(property).map(Some))?;
                    }
                }
                // While this way settles something, it keeps the turn.
                if std::mem::replace(&mut open, self.open(needs_no_reachability)) == open {
                    break;
                }
                work = budget::clock();
            }
        }
        self.backwards_due = 2 * budget::clock();
        Ok(self.outcomes.iter().all(Option::is_some))
    }

    /// Takes the outcomes that only `other` has.
    pub fn absorb(&mut self, other: Self) {
        for (own, other) in self.outcomes.iter_mut().zip(other.outcomes) {
            *own = own.take().or(other);
        }
    }
}

/// What `job` gives within `work` ticks.
fn attempt<T>(work: u64, job: impl FnOnce() -> Result<Option<T>>) -> Result<Option<T>> {
    match budget::within(work, job) {
        Err(Error::Stopped(Stop::GaveUp)) => Ok(None),
        result => result,
    }
}
