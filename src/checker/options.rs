//! How to check.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::base::budget::{self, threads};
use crate::base::{Limits, Source};
use crate::engine::{Deadlock, Engine, Method};
use crate::evidence::Detail;
use crate::logic::{Fairness, Semantics};
use crate::model::counters::Reversals;
use crate::model::{Dynamics, Form, Model};
use crate::procedure::{Backend, Known, Notebook, Problem};

/// The time for a search that may never end, unless the user gives another.
pub(super) const ENDLESS_SEARCH: Duration = Duration::from_secs(60);

/// Whether to use the symmetry of a model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Symmetry {
    /// Look for instances that can be swapped, and list one state of each class.
    #[default]
    Auto,
    /// Swap nothing.
    Off,
}

/// How to check. The default is right for most jobs.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// What an interval is.
    pub semantics: Semantics,
    /// Whether an interval needs two states.
    pub strict: bool,
    /// The decision procedure for HS.
    pub engine: Engine,
    /// How the model's states are held.
    pub backend: Backend,
    /// Whether instances that can be swapped are taken as interchangeable. Answers do not depend on it.
    pub symmetry: Symmetry,
    /// What a dead end means for properties over infinite runs.
    pub deadlock: Deadlock,
    /// If only the runs of a counter system that turn at most so often are kept, that limit.
    pub reversals: Option<Reversals>,
    /// Time and memory.
    pub limits: Limits,
    /// If only counterexamples and witnesses of up to so many states are looked for, that number. Finding none is
    /// [`Answer::Unknown`](crate::Answer::Unknown).
    pub depth: Option<usize>,
    /// How many threads may work at once; none for one on each core. Results do not depend on it.
    pub jobs: Option<usize>,
    /// Whether explanations give every reason, and not just one.
    pub explain_all: bool,
    /// Whether each claim of an explanation lists the intervals where its subformula holds.
    pub list_intervals: bool,
    /// Whether every search for warnings is complete, and not held to a share of the check's own work.
    pub full_vacuity: bool,
    /// Whether the evidence from a log lists every violation.
    pub all_violations: bool,
    /// Whether each proof comes with its [`Outcome::certificate`](crate::Outcome::certificate). It is an error if the
    /// model is no counter system, or a property is not one that an invariant proves.
    pub certificates: bool,
    /// The text of a NuSMV variable order file, for the symbolic backend.
    pub variable_order: Option<Source>,
    /// Where another thread can see how a check is going.
    pub progress: Progress,
}

/// A view of a check from outside. Its clones show the same check.
#[derive(Clone, Default)]
pub struct Progress(Arc<Mutex<Vec<Notebook>>>);

impl Progress {
    /// What is known so far of the property with that index, in the check that began last.
    pub fn known(&self, property: usize) -> Known {
        self.notebooks().get(property).map(Notebook::known).unwrap_or_default()
    }

    pub(super) fn notebooks(&self) -> MutexGuard<'_, Vec<Notebook>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.notebooks().iter().map(Notebook::known)).finish()
    }
}

impl Options {
    /// Runs `job` within the limits on memory and threads. Each part of it gets the time anew, by [`Self::timed`].
    pub(crate) fn enforce_untimed<T>(&self, job: impl FnOnce() -> T) -> T {
        Limits { timeout: None, ..self.limits.clone() }.enforce(|| threads::limited(self.jobs, job))
    }

    /// The same, with a time limit if it has none and a search of `model` may never end. A program is meant to end.
    pub(crate) fn for_model(&self, model: &Model) -> Self {
        let usual = model.dynamics().form().is_some_and(Form::may_never_end).then_some(ENDLESS_SEARCH);
        let stays = model.program().is_some() && self.deadlock == Deadlock::Refuse;
        let deadlock = if stays { Deadlock::Loop } else { self.deadlock };
        Self {
            limits: Limits { timeout: self.limits.timeout.or(usual), ..self.limits.clone() },
            deadlock,
            ..self.clone()
        }
    }

    pub(super) fn timed<T>(&self, job: impl FnOnce() -> T) -> T {
        budget::timed(self.limits.timeout, job)
    }

    pub(crate) fn problem<'a>(&'a self, model: &'a dyn Dynamics, fairness: &'a Fairness) -> Problem<'a> {
        let (deadlock, backend, variable_order) = (self.deadlock, self.backend, self.variable_order.as_ref());
        Problem {
            adds_up: false,
            symmetry: self.symmetry == Symmetry::Auto,
            wants_certificate: self.certificates,
            model,
            fairness,
            method: self.method(),
            deadlock,
            reversals: self.reversals,
            backend,
            variable_order,
            depth: self.depth,
            timeout: self.limits.timeout,
        }
    }

    pub(super) fn detail(&self) -> Detail {
        Detail { all_reasons: self.explain_all, intervals: self.list_intervals }
    }

    pub(super) fn method(&self) -> Method {
        Method { semantics: self.semantics, strict: self.strict, engine: self.engine }
    }
}
