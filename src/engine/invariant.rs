//! Invariants: a shortest run to a state that fails a test.

use super::decision::{Decision, Trail};
use super::plan::REACHABILITY;
use super::sets::{is_reached, run_to, states_passing};
use crate::base::{Error, Result};
use crate::logic::{Formula, Needs, Semantics};
use crate::search::Searchable;

/// Decides whether `test` holds in every reachable state of `model`, and on every step from one.
pub fn check<S: Searchable>(model: &S, test: &Formula, wants_run: bool) -> Result<Decision<S::State>> {
    let atoms = Needs::of_formulas([test], Semantics::State).step_atoms;
    if atoms.is_empty() {
        let bad = model.not(&states_passing(model, test)?)?;
        return Ok(match wants_run {
            true => Decision::of_search(run_to(model, &bad)?.map(Trail::from), REACHABILITY, 0),
            false => Decision::without_run(is_reached(model, &bad)?, REACHABILITY),
        });
    }
    // The loops keep the steps into dead ends. They are no steps of the model, so they are not tested.
    let space = model.with_loops_at_dead_ends()?.with_steps(&atoms)?;
    let bad = space.minus(&space.lift(&model.pre(&model.all())?)?, &states_passing(&space, test)?)?;
    let Some(mut path) = run_to(&space, &bad)? else {
        return Ok(Decision::of_search(None, REACHABILITY, 0));
    };
    let last = path.len() - 1;
    let mut steps = vec![Vec::new(); path.len() + 1];
    for &atom in &atoms {
        steps[last].push((atom, space.contains(&space.atom(atom)?, &path[last])));
    }
    let after = space.pick(&space.post(&space.singleton(&path[last])?)?);
    path.push(after.ok_or_else(|| Error::internal("a step has no target"))?);
    let states: Vec<_> = path.iter().map(|state| space.origin(state)).collect();
    Ok(Decision::of_search(Some(Trail { steps, interval: Some((last, last)), ..states.into() }), REACHABILITY, 0))
}
