//! Replaying an engine's trail against the model itself, so that no search is taken at its word.

use std::ops::Range;

use super::periodic::Periodic;
use super::{Detail, Evidence, Explanation, Row};
use crate::base::{AtomId, Error, Interner, Result, Run, budget};
use crate::engine::Trail;
use crate::logic::{Atom, Fairness, Formula, Kind};
use crate::model::Model;
use crate::search::Space;

/// How many atoms a timeline has at most, by default and with every reason.
const MOST_ROWS: [usize; 2] = [8, 40];

/// Fails with an internal error unless `fact` is so.
pub(super) fn confirm(fact: bool, otherwise: &str) -> Result<()> {
    if fact { Ok(()) } else { Err(Error::internal(otherwise)) }
}

/// The index of a position among `length` states, where positions go on round a loop.
pub(super) fn index_at(length: usize, loop_start: Option<usize>, position: usize) -> usize {
    match loop_start {
        Some(start) if position >= length => start + (position - start) % (length - start),
        _ => position,
    }
}

/// The run for `trail`. Fails with an internal error unless each step is one of `model`'s, or one that stays in a dead
/// end where `may_stay`.
pub(crate) fn replay<S: Space>(model: &Model, space: &S, trail: &Trail<S::State>, may_stay: bool) -> Result<Run> {
    let states = Vec::from_iter(trail.states.iter().map(|state| space.describe(state)));
    let last = &trail.states[states.len() - 1];
    let arrival = trail.states.iter().rposition(|state| state != last).map_or(0, |before| before + 1);
    let stays = trail.loop_start.map_or(arrival + 1 < states.len(), |start| start >= arrival);
    if may_stay && stays && space.is_empty(&space.post(&space.singleton(last)?)?) {
        let mut run = Run { states: states[..=arrival].to_vec(), ..Run::default() };
        model.replay(&mut run, &trail.steps[..arrival.min(trail.steps.len())])?;
        return Ok(Run { loop_start: trail.loop_start.or(Some(states.len() - 1)), states, ..run });
    }
    let mut run = Run { states, loop_start: trail.loop_start, inputs: Vec::new() };
    model.replay(&mut run, &trail.steps)?;
    Ok(run)
}

/// Fails with an internal error unless `run` is a lasso whose loop meets `fairness`.
pub(super) fn confirm_fair(model: &Model, run: &Run, fairness: &Fairness) -> Result<()> {
    let start = run.loop_start.ok_or_else(|| Error::internal("an infinite run has no loop"))?;
    let mut values = Periodic::new(model, run);
    let mut often = |test: &Formula| -> Result<bool> {
        let truth = values.truth(test)?;
        Ok((start..run.states.len()).any(|position| truth.at(position)))
    };
    for test in &fairness.justice {
        confirm(often(test)?, "the loop of a run is not fair")?;
    }
    for (request, grant) in &fairness.compassion {
        confirm(!often(request)? || often(grant)?, "the loop of a run is not strongly fair")?;
    }
    Ok(())
}

/// The truth of `atom` at some `positions` of `run`.
pub(super) fn along(model: &Model, atom: AtomId, run: &Run, positions: Range<usize>) -> Result<Vec<bool>> {
    budget::tick(positions.len())?;
    positions.map(|position| model.holds(atom, run, position)).collect()
}

/// Turns the loop of `run` until `position` is among its states.
pub(super) fn unroll(run: &mut Run, position: usize) {
    while let Some(start) = run.loop_start.filter(|_| position >= run.states.len()) {
        if run.inputs.len() == run.states.len() {
            run.inputs.push(run.inputs[start].clone());
        }
        run.states.push(run.states[start].clone());
        run.loop_start = Some(start + 1);
    }
}

/// The atoms of `formulas` along the run of `evidence`. Of too many, those that its explanation ends in come first.
pub(super) fn rows(model: &Model, formulas: &[&Formula], evidence: &Evidence, detail: Detail) -> Result<Vec<Row>> {
    let (mut ends, mut pending) = (Vec::new(), Vec::<&Explanation>::from_iter(&evidence.explanation));
    while let Some(claim) = pending.pop() {
        ends.extend(claim.because.is_empty().then_some(&claim.formula));
        pending.extend(&claim.because);
    }
    let (mut seen, mut atoms) = (Interner::<AtomId>::default(), Vec::new());
    let parts = ends.into_iter().chain(formulas.iter().copied()).flat_map(Formula::subformulas);
    for part in parts {
        if let Kind::Atom(atom) = part.kind()
            && seen.intern(atom.id) == atoms.len()
        {
            atoms.push(atom);
        }
        if atoms.len() == MOST_ROWS[usize::from(detail.all_reasons)] {
            break;
        }
    }
    atoms.sort_by_key(|atom| atom.id);
    let row = |atom: &Atom| {
        let values = along(model, atom.id, &evidence.run, 0..evidence.run.states.len())?;
        Ok(Row { label: atom.text.to_string(), values })
    };
    atoms.into_iter().map(row).collect()
}
