//! Replaying an engine's trail against the model itself, so that no search is taken at its word.

use super::Evidence;
use crate::base::{Error, Result, Run};
use crate::engine::Trail;
use crate::model::Model;
use crate::search::Space;

/// The run for `trail`, a run of `space`. Fails with an internal error unless it is one of `model`'s, but for a loop
/// on a dead end at its close.
pub fn replay<S: Space>(model: &Model, space: &S, trail: &Trail<S::State>) -> Result<Evidence> {
    if !space.contains(&space.initial(), &trail.states[0]) {
        return Err(Error::internal("a run does not start in an initial state"));
    }
    let describe = |states: &[S::State]| Vec::from_iter(states.iter().map(|state| space.describe(state)));
    let last = trail.states.len() - 1;
    let stuck = trail.loop_start == Some(last) && space.is_empty(&space.post(&space.singleton(&trail.states[last])?)?);
    let mut run =
        Run { states: describe(&trail.states), loop_start: trail.loop_start.filter(|_| !stuck), inputs: Vec::new() };
    model.replay(&mut run, &trail.steps)?;
    run.loop_start = trail.loop_start;
    if let Some(start) = trail.loop_start.filter(|_| !trail.exit.is_empty()) {
        let states = [describe(&trail.states[start..=start]), describe(&trail.exit)].concat();
        model.replay(&mut Run { states, ..Run::default() }, &[])?;
    }
    // The interval is to lie within the states that are shown.
    while let Some(start) = run.loop_start.filter(|_| trail.interval.is_some_and(|(_, end)| end >= run.states.len())) {
        run.states.push(run.states[start].clone());
        run.inputs.extend(run.inputs.get(start).cloned());
        run.loop_start = Some(start + 1);
    }
    Ok(Evidence { run, interval: trail.interval, exit: describe(&trail.exit), ..Evidence::default() })
}
