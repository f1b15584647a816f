//! The rows of a timeline: the atoms that matter, along a run.

use std::ops::Range;

use super::types::{Detail, Evidence, Explanation, Row};
use crate::base::{AtomId, Interner, Result, Run, budget};
use crate::logic::{Atom, Formula, Kind};
use crate::model::Dynamics;

/// How many atoms a timeline has at most, by default and with every reason.
const MOST_ROWS: [usize; 2] = [8, 40];

/// The truth of `atom` at some `positions` of `run`.
pub(super) fn along(model: &dyn Dynamics, atom: AtomId, run: &Run, positions: Range<usize>) -> Result<Vec<bool>> {
    budget::tick(positions.len())?;
    positions.map(|position| model.holds_in(atom, run, position)).collect()
}

/// The atoms of `formulas` along the run of `evidence`. Of too many, those that its explanation ends in come first.
pub(super) fn rows(
    model: &dyn Dynamics,
    formulas: &[&Formula],
    evidence: &Evidence,
    detail: Detail,
) -> Result<Vec<Row>> {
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
