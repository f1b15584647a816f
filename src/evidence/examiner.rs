//! From a trail to a run of the model itself, so that no search and no reduction is taken at its word.

use super::periodic::Periodic;
use super::types::Detail;
use crate::base::budget::{self, Ticks};
use crate::base::{AtomId, Error, Result, Run, State, index_at};
use crate::engine::{Method, Trail};
use crate::logic::Fairness;
use crate::model::Dynamics;
use crate::reduce::Reduction;

/// How many times as much work an explanation may take when more than the usual is asked for.
const ON_REQUEST: Ticks = 100;

/// What the trails of one property are examined against.
#[derive(Clone, Copy)]
pub struct Examiner<'a> {
    /// The model as the user wrote it.
    pub model: &'a dyn Dynamics,
    /// The smaller model that the trails were found on, if any.
    pub reduction: Option<&'a dyn Reduction>,
    /// How HS formulas are read.
    pub method: Method,
    /// Which infinite runs count.
    pub fairness: &'a Fairness,
    /// Whether a run may stay in a dead end.
    pub may_stay: bool,
    /// How much evidence to give.
    pub detail: Detail,
    /// The work that deciding took. None puts no bound on explaining.
    pub work: Option<Ticks>,
}

impl Examiner<'_> {
    /// The work that explaining a run of `length` states may take by default.
    pub(super) fn usual_allowance(&self, length: usize) -> Ticks {
        let tuning = budget::tuning();
        tuning.explanation_work + self.work.unwrap_or(0) / 2 + tuning.explanation_per_state * length as Ticks
    }

    /// The work that it may take, with the detail that is asked for.
    pub(super) fn allowance(&self, length: usize) -> Ticks {
        let scale = if self.detail.all_reasons || self.detail.intervals { ON_REQUEST } else { 1 };
        self.work.map_or(Ticks::MAX, |_| scale * self.usual_allowance(length))
    }

    /// The run of the model for `trail`, which starts in an initial state. Fails with an internal error if there is none.
    pub fn run(&self, trail: &Trail<State>) -> Result<Run> {
        let run = self.path(trail)?;
        Error::confirm(self.model.is_initial(&run.states[0])?, "a run does not start in an initial state").map(|()| run)
    }

    /// The same for a trail that may start anywhere, and whose loop, if it has one, must be fair.
    pub(super) fn side_trace(&self, trail: &Trail<State>) -> Result<Run> {
        let run = self.path(trail)?;
        trail.loop_start.filter(|_| run.calls.is_empty()).map_or(Ok(()), |_| self.confirm_fair(&run)).map(|()| run)
    }

    fn path(&self, trail: &Trail<State>) -> Result<Run> {
        let found = trail.to_run();
        let Some(reduction) = self.reduction else { return self.replay(self.model, found, &trail.steps) };
        let found = self.replay(reduction.model(), found, &trail.steps)?;
        let lifted = reduction.lift(&found, None)?;
        let step = |position| trail.steps.get(index_at(found.states.len(), found.loop_start, position)).cloned();
        let steps = Vec::from_iter((0..lifted.states.len()).map_while(step));
        self.replay(self.model, lifted, &steps)
    }

    /// Confirms each step of `run`, but for those that stay in a dead end where it may.
    fn replay(&self, model: &dyn Dynamics, mut run: Run, steps: &[Vec<(AtomId, bool)>]) -> Result<Run> {
        let last = &run.states[run.states.len() - 1];
        let arrival = run.states.iter().rposition(|state| state != last).map_or(0, |before| before + 1);
        let stays = run.loop_start.map_or(arrival + 1 < run.states.len(), |start| start >= arrival);
        if !(self.may_stay && stays && model.is_dead_end(last)?) {
            return model.replay(&mut run, steps).map(|()| run);
        }
        let (loop_start, stay) =
            (run.loop_start.take().unwrap_or(run.states.len() - 1), run.states.split_off(arrival + 1));
        model.replay(&mut run, steps)?;
        run.states.extend(stay);
        Ok(Run { loop_start: Some(loop_start), ..run })
    }

    /// The states that follow a return to the start of the loop of `run`, which lies over the lasso `trail`.
    pub(super) fn exit(&self, trail: &Trail<State>, run: &Run) -> Result<Vec<State>> {
        let (Some(reduction), Some(start), Some(lifted_start), [_, ..]) =
            (self.reduction, trail.loop_start, run.loop_start, &trail.exit[..])
        else {
            return Ok(trail.exit.clone());
        };
        // The way out starts where the trail's loop does, which the lifted loop may reach only later.
        let onward = (lifted_start..).map(|position| index_at(trail.states.len(), Some(start), position));
        let way = onward.take_while(|&index| index != start);
        let steps = way.clone().chain(trail.states.len()..).map_while(|index| trail.steps.get(index).cloned());
        let (steps, way) = (Vec::from_iter(steps), way.chain([start]).map(|index| &trail.states[index]));
        let way = self.replay(reduction.model(), Vec::from_iter(way.chain(&trail.exit).cloned()).into(), &steps)?;
        let way = reduction.lift(&Run { loop_start: None, ..way }, Some(&run.states[lifted_start]))?;
        Ok(self.replay(self.model, way, &steps)?.states.split_off(1))
    }

    /// Fails with an internal error unless `run` is a lasso whose loop is fair.
    pub(super) fn confirm_fair(&self, run: &Run) -> Result<()> {
        let start = run.loop_start.ok_or_else(|| Error::internal("an infinite run has no loop"))?;
        let is_fair = Periodic::new(self.model, run).is_fair(self.fairness, start..run.states.len())?;
        Error::confirm(is_fair, "the loop of a run is not fair")
    }
}
