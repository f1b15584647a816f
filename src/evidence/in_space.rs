//! What lies beyond a run, for the exact engines: they look it up in their space.

use super::beyond::{Beyond, Labels, Rereading, Verdict};
use super::examiner::Examiner;
use super::periodic::Wait;
use super::reread;
use crate::base::{Error, Result, State};
use crate::engine::{Decider, MonitorOptions, Trail, lifting};
use crate::logic::Formula;
use crate::search::Searchable;

impl<S: Searchable> Beyond for Decider<S> {
    fn reread(&mut self, examiner: &Examiner, rereading: &Rereading, try_forwards: bool) -> Result<Verdict> {
        let (path, workings) = (self.find_path(rereading.states)?, self.take_workings(rereading.claim)?);
        reread::in_space(examiner, rereading, &self.context, &path, workings, try_forwards)
    }

    fn monitor_options(&self) -> MonitorOptions {
        self.plan.map(|plan| plan.options).unwrap_or_default()
    }
}

impl<S: Searchable> Labels for Decider<S> {
    fn holds(&mut self, formula: &Formula, state: &State) -> Result<bool> {
        // The swaps that keep a test need not keep its parts.
        if let Some(quotient) = self.context.space.quotient().filter(|_| formula.is_state_test()) {
            return lifting::passes(&quotient.system, formula, state, &[]);
        }
        let (state, states) = (self.find(state)?, self.labelling()?.states(formula)?);
        Ok(self.context.space.contains(&states, &state))
    }

    fn onward(&mut self, quantified: &Formula, value: bool, first: &State) -> Result<Trail<State>> {
        let (here, path) = (self.find(first)?, quantified.parts()[0]);
        let labelling = self.labelling()?;
        let (model, fair) = (labelling.runs.model.clone(), labelling.fair.clone());
        let from = model.singleton(&here)?;
        let mut having = |parts: &[&Formula]| {
            parts.iter().try_fold(fair.clone(), |all, part| {
                let states = labelling.states(part)?;
                if value { model.and(&all, &states) } else { model.minus(&all, &states) }
            })
        };
        let trail = if let Some(wait) = Wait::of(path) {
            let (ending, lasting) = (wait.ending(value), having(wait.lasting(value).as_slice())?);
            let goal = if ending.is_empty() { None } else { Some(having(&ending)?) };
            match goal.map(|goal| model.shortest_path(&from, &goal, &model.or(&lasting, &goal)?)).transpose()? {
                Some(Some(states)) => Some(states.into()),
                // The labelling has already dropped the states from which no such run starts.
                _ => model.and(&lasting, &having(&[quantified])?).and_then(|within| labelling.lasso(&from, &within))?,
            }
        } else {
            model.pick(&model.and(&model.post(&from)?, &having(&path.parts())?)?).map(|next| vec![here, next].into())
        };
        self.describe(
            trail.ok_or_else(|| Error::internal("a path quantifier has its value for no reason"))?,
            Some(first),
        )
    }
}
