//! What one run shows of a formula of CTL that it refutes, where no procedure has labelled the states.
//!
//! The formula is [linear](Formula::as_linear). So a path quantifier is taken to have the value that a run could refute,
//! unless this one does: whatever that gets wrong is no reason why the formula fails.

use super::beyond::Labels;
use super::periodic::Wait;
use crate::base::{Error, HashMap, Instant, Result, State, budget, index_at};
use crate::engine::Trail;
use crate::logic::{Formula, Kind, Quantifier};
use crate::model::Dynamics;

pub(super) struct AlongRun<'a> {
    model: &'a dyn Dynamics,
    trail: &'a Trail<State>,
    /// By formula and state.
    known: HashMap<(usize, State), Option<Stretch>>,
}

/// The first position of a part of the run, and its last unless it goes on for ever.
type Stretch = (usize, Option<usize>);

impl<'a> AlongRun<'a> {
    /// For a `trail` of `model`.
    pub fn new(model: &'a dyn Dynamics, trail: &'a Trail<State>) -> Self {
        Self { model, trail, known: HashMap::default() }
    }

    /// A part of the run from `state` on which the operator under the path quantifier of `quantified` has `value`.
    fn showing(&mut self, quantified: &Formula, value: bool, state: &State) -> Result<Option<Stretch>> {
        let (key, trail) = ((quantified.id(), state.clone()), self.trail);
        if let Some(&known) = self.known.get(&key) {
            return Ok(known);
        }
        budget::tick(trail.states.len())?;
        let starts = (0..trail.states.len()).rev().filter(|&start| trail.states[start] == *state);
        let mut shown = starts.filter_map(|start| self.shown_from(quantified.parts()[0], value, start).transpose());
        let stretch = shown.next().transpose()?;
        Ok(*self.known.entry(key).or_insert(stretch))
    }

    fn shown_from(&mut self, path: &Formula, value: bool, start: usize) -> Result<Option<Stretch>> {
        let trail = self.trail;
        let end = trail.loop_start.map_or(trail.states.len(), |turn| trail.states.len() + start.max(turn + 1) - turn);
        let mut have_value = |parts: &[&Formula], position| {
            parts
                .iter()
                .try_fold(true, |all, part| Ok::<_, Error>(all && self.holds(part, trail.at(position))? == value))
        };
        let Some(wait) = Wait::of(path) else {
            return Ok((start + 1 < end && have_value(&path.parts(), start + 1)?).then_some((start, Some(start + 1))));
        };
        let ending = wait.ending(value);
        for position in start..end {
            if !ending.is_empty() && have_value(&ending, position)? {
                return Ok(Some((start, Some(position))));
            } else if !have_value(wait.lasting(value).as_slice(), position)? {
                return Ok(None);
            }
        }
        Ok(trail.loop_start.filter(|_| value == wait.dual).map(|_| (start, None)))
    }
}

impl Labels for AlongRun<'_> {
    fn holds(&mut self, formula: &Formula, state: &State) -> Result<bool> {
        budget::tick(5)?;
        match *formula.kind() {
            Kind::Atom(ref atom) => self.model.holds(atom.id, Instant { state, step: None }),
            Kind::Paths(quantifier, _) => {
                let value = quantifier == Quantifier::Exists;
                Ok(self.showing(formula, value, state)?.is_some() == value)
            }
            ref connective => {
                let parts = formula.parts().into_iter().map(|it| self.holds(it, state)).collect::<Result<Vec<_>>>()?;
                Ok(match connective {
                    Kind::Const(value) => *value,
                    Kind::Not(_) => !parts[0],
                    Kind::Or(_) => parts.contains(&true),
                    Kind::Implies(..) => !parts[0] || parts[1],
                    Kind::Iff(..) => parts[0] == parts[1],
                    _ => !parts.contains(&false),
                })
            }
        }
    }

    fn onward(&mut self, quantified: &Formula, value: bool, from: &State) -> Result<Trail<State>> {
        let stretch = self.showing(quantified, value, from)?;
        let (start, last) = stretch.ok_or_else(|| Error::internal("a run does not show a path quantifier"))?;
        let Trail { states, steps, loop_start, .. } = self.trail;
        let turn = loop_start.unwrap_or_default();
        let end = last.map_or_else(|| states.len() + start.saturating_sub(turn), |last| last + 1);
        let indices = (start..end).map(|position| index_at(states.len(), *loop_start, position));
        let onward = Trail::from(Vec::from_iter(indices.clone().map(|index| states[index].clone())));
        Ok(match last {
            Some(_) => onward,
            None => {
                let steps = indices.filter_map(|index| steps.get(index).cloned()).collect();
                Trail { steps, loop_start: Some(turn.saturating_sub(start)), ..onward }
            }
        })
    }
}
