//! Invariants: a shortest run to a state that fails a test.

use super::runs::{states_passing, step_atoms};
use super::{Decision, Trail};
use crate::base::{Error, Result};
use crate::logic::Formula;
use crate::search::Searchable;

/// What results call this procedure.
pub const PLAN: &str = "reachability";

/// Decides whether `test` holds in every reachable state of `model`, and on every step from one.
pub fn check<S: Searchable>(model: &S, test: &Formula) -> Result<Decision<S::State>> {
    let atoms = step_atoms([test]);
    if atoms.is_empty() {
        let bad = model.not(&states_passing(model, test)?)?;
        let path =
            if model.is_empty(&bad) { None } else { model.shortest_path(&model.initial(), &bad, &model.all())? };
        return Ok(Decision::refuted_by(path.map(Trail::from), PLAN, 0));
    }
    // The loops keep the steps into dead ends. They are no steps of the model, so they are not tested.
    let space = model.with_loops_at_dead_ends()?.with_steps(&atoms)?;
    let bad = space.minus(&space.lift(&model.pre(&model.all())?)?, &states_passing(&space, test)?)?;
    let Some(mut path) = space.shortest_path(&space.initial(), &bad, &space.all())? else {
        return Ok(Decision::refuted_by(None, PLAN, 0));
    };
    let last = path.len() - 1;
    let mut steps = vec![Vec::new(); path.len() + 1];
    for &atom in &atoms {
        steps[last].push((atom, space.contains(&space.atom(atom)?, &path[last])));
    }
    let after = space.pick(&space.post(&space.singleton(&path[last])?)?);
    path.push(after.ok_or_else(|| Error::internal("a step has no target"))?);
    let states: Vec<_> = path.iter().map(|state| space.origin(state)).collect();
    Ok(Decision::refuted_by(Some(Trail { steps, interval: Some((last, last)), ..states.into() }), PLAN, 0))
}
