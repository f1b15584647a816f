//! How to check.

use crate::base::budget::{self, threads};
use crate::base::{Limits, Source};
use crate::engine::{Deadlock, Engine, Method};
use crate::evidence::Detail;
use crate::logic::{Fairness, Semantics};
use crate::model::Dynamics;
use crate::procedure::{Backend, Problem};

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
    /// What a dead end means for properties over infinite runs.
    pub deadlock: Deadlock,
    /// Time and memory.
    pub limits: Limits,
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
    /// The text of a NuSMV variable order file, for the symbolic backend.
    pub variable_order: Option<Source>,
}

impl Options {
    /// Runs `job` within the limits on memory and threads. Each part of it gets the time anew, by [`Self::timed`].
    pub(crate) fn enforce_untimed<T>(&self, job: impl FnOnce() -> T) -> T {
        Limits { timeout: None, ..self.limits.clone() }.enforce(|| threads::limited(self.jobs, job))
    }

    pub(super) fn timed<T>(&self, job: impl FnOnce() -> T) -> T {
        budget::timed(self.limits.timeout, job)
    }

    pub(super) fn problem<'a>(&'a self, model: &'a dyn Dynamics, fairness: &'a Fairness) -> Problem<'a> {
        let (deadlock, backend, variable_order) = (self.deadlock, self.backend, self.variable_order.as_ref());
        Problem {
            adds_up: false,
            model,
            fairness,
            method: self.method(),
            deadlock,
            backend,
            variable_order,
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
