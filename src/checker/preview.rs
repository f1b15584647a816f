//! Settling properties on the part of a model that has been built, where a short run decides them.

use super::session::{Session, has_near_witnesses};
use super::{Backend, Options, Outcome};
use crate::base::Result;
use crate::base::budget::{self, MILLISECOND};
use crate::logic::{Fairness, Property};
use crate::model::Model;
use crate::search::Searchable;

/// The work before the first preview. Each later one comes after `SPACING` times the work so far.
const FIRST: u64 = 10 * MILLISECOND;
const SPACING: u64 = 7;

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
    /// The reading of the clock at which the next is due.
    due: u64,
}

impl<'a> Previews<'a> {
    pub fn new(task: Task<'a>) -> Self {
        let mut previews = Self { task: Some(task), outcomes: vec![None; task.properties.len()], due: FIRST };
        previews.retire();
        previews
    }

    /// Drops the task if no preview can settle more of it.
    fn retire(&mut self) {
        self.task = self.task.filter(|task| {
            let mut open = task.properties.iter().zip(&self.outcomes).filter(|(_, outcome)| outcome.is_none());
            open.any(|(property, _)| has_near_witnesses(&property.claim, task.options))
        });
    }

    /// The work until the next preview, if one has any use.
    pub fn due_in(&self) -> Option<u64> {
        self.task.map(|_| self.due.saturating_sub(budget::clock()))
    }

    /// Looks at a space that has every initial trace of up to `length` states, and says whether every property now
    /// has its outcome.
    pub fn settle_all<S: Searchable>(&mut self, space: &S, backend: Backend, length: usize) -> Result<bool> {
        let Some(Task { model, properties, fairness, options }) = self.task else { return Ok(false) };
        let session = Session::new(model, space, backend, fairness, options);
        for (property, outcome) in properties.iter().zip(&mut self.outcomes).filter(|(_, outcome)| outcome.is_none()) {
            *outcome = session.preview(property, length)?;
        }
        self.due = (SPACING + 1) * budget::clock();
        self.retire();
        Ok(self.outcomes.iter().all(Option::is_some))
    }

    /// Takes the outcomes that only `other` has.
    pub fn absorb(&mut self, other: Self) {
        for (own, other) in self.outcomes.iter_mut().zip(other.outcomes) {
            *own = own.take().or(other);
        }
    }
}
