//! What the parts of one check share.

use super::options::Options;
use super::outcome::Outcome;
use crate::base::budget::{self, Ticks, tuning};
use crate::base::{AtomId, Error, Result, Run, State};
use crate::engine::{Answer, Deadlock, Trail};
use crate::evidence::{Evidence, Examiner};
use crate::logic::{Claim, Fairness, Needs, Property};
use crate::model::system::{Op, System};
use crate::model::{Form, Model};
use crate::procedure::{Backend, Portfolio};
use crate::reduce::Reduction;

/// A model, with the procedures that work on it or on its reduction.
pub(super) struct Job<'a> {
    pub model: &'a Model,
    pub reduction: Option<&'a dyn Reduction>,
    pub fairness: &'a Fairness,
    pub options: &'a Options,
    /// The nanoseconds that a state lasts, if that is known.
    pub tick: Option<u64>,
    pub portfolio: &'a Portfolio<'a>,
}

impl Job<'_> {
    /// An outcome with its answer, and with what the model says of every result.
    pub fn outcome(&self, property: &Property, answer: Answer, backend: Backend) -> Outcome {
        let command = self.portfolio.winner().and_then(|winner| winner.recording()?.command_in(property));
        Outcome { tick: self.tick, command, ..Outcome::new(property, answer, self.options, backend) }
    }

    /// See [`Problem::as_invariant`](crate::procedure::Problem::as_invariant).
    pub fn as_invariant(&self, claim: &Claim) -> Option<Claim> {
        self.options.problem(self.model.dynamics(), self.fairness).as_invariant(claim)
    }

    /// What examines the runs for `claim`, which took `work` to decide. With no claim, runs are finite.
    pub fn examiner(&self, claim: Option<&Claim>, work: Ticks) -> Examiner<'_> {
        let Options { deadlock, semantics, .. } = *self.options;
        Examiner {
            model: self.model.dynamics(),
            reduction: self.reduction,
            method: self.options.method(),
            fairness: self.fairness,
            may_stay: deadlock == Deadlock::Loop && claim.is_some_and(|claim| claim.is_about_runs(semantics)),
            detail: self.options.detail(),
            work: Some(work),
        }
    }

    /// Whether `claim` is an invariant about the steps of a circuit. Its counterexample ends with the failing frame,
    /// inputs and all, and without the state that follows.
    pub fn ends_in_frame(&self, claim: &Claim) -> bool {
        // With `next`, the state that follows is a part of what fails.
        let reads_next = |system: &System, atom: &AtomId| {
            system
                .support([system.atom(*atom).test.holds])
                .is_ok_and(|it| it.iter().any(|op| matches!(op, Op::Next(_))))
        };
        let (Claim::Invariant(_), Some(Form::System(system))) = (claim, self.model.dynamics().form()) else {
            return false;
        };
        let atoms = Needs::of(claim, self.options.semantics).step_atoms;
        self.model.0.is_circuit() && !atoms.is_empty() && !atoms.iter().any(|atom| reads_next(system, atom))
    }

    /// `evidence` for `claim`, as it is shown.
    pub fn framed(&self, claim: &Claim, mut evidence: Evidence) -> Evidence {
        if let Some((_, last)) = evidence.interval.filter(|_| self.ends_in_frame(claim)) {
            evidence.run.states.truncate(last + 1);
            evidence.rows.iter_mut().for_each(|row| row.values.truncate(last + 1));
        }
        evidence
    }

    /// The run of the model for a trail that a warning or an error is to show, unless a limit is reached.
    pub fn shown(&self, claim: Option<&Claim>, trail: &Trail<State>) -> Result<Option<Run>> {
        Ok(budget::stopped(self.examiner(claim, 0).run(trail))?.ok())
    }

    /// `error`, with any run that leads to it made one of the model itself.
    pub fn lifted(&self, error: Error) -> Error {
        let (Error::Input(mut diagnostic), Some(reduction)) = (error.clone(), self.reduction) else { return error };
        if let Some(run) = diagnostic.run.take_if(|run| run.states.iter().all(|state| reduction.model().has(state))) {
            match self.shown(None, &run.states.into()) {
                Ok(run) => diagnostic.run = run,
                Err(error) => return error,
            }
        }
        Error::Input(diagnostic)
    }

    /// The work for a search for a warning, after a check that took `work`: a small share of that and `more`, unless
    /// every such search is to be complete.
    pub fn warning_work(&self, work: Ticks, more: Ticks) -> Ticks {
        if self.options.full_vacuity {
            Ticks::MAX
        } else {
            tuning().warning_work + work / tuning().warning_share + more
        }
    }
}
