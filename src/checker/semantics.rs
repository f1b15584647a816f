//! The three semantics, side by side.

use super::check::check_all;
use super::options::Options;
use super::outcome::{Outcome, Report};
use crate::base::{HashSet, Result, Warning};
use crate::logic::{Semantics, Spec};
use crate::model::Model;

/// Checks each property of intervals under the state-based, the tree and the trace semantics, whose outcomes follow each
/// other in that order, and each other property once. `on_outcome` gets them a semantics at a time.
pub fn check_each_semantics(
    model: &Model,
    spec: &Spec,
    options: &Options,
    mut on_outcome: impl FnMut(&Outcome),
) -> Result<Report> {
    let mut check =
        |spec, semantics| check_all(model, spec, &Options { semantics, ..options.clone() }, &mut on_outcome);
    let (mut of_intervals, mut columns) = (spec.clone(), Vec::new());
    of_intervals.properties.retain(|property| property.claim.is_about_intervals());
    let mut report = match check(spec, Semantics::State)? {
        (Report { error: Some(error), .. }, false) => return Err(error),
        (report, _) => report,
    };
    for semantics in [Semantics::Tree, Semantics::Trace].into_iter().filter(|_| !of_intervals.properties.is_empty()) {
        let (Report { outcomes, warnings, mut notes, error, unverified }, _) = check(&of_intervals, semantics)?;
        columns.push(outcomes.into_iter());
        let said = |warning: &Warning| (warning.property.clone(), warning.message.clone());
        let known: HashSet<_> = report.warnings.iter().map(said).collect();
        report.warnings.extend(warnings.into_iter().filter(|warning| !known.contains(&said(warning))));
        notes.retain(|note| !report.notes.contains(note));
        report.notes.extend(notes);

        (report.error, report.unverified) = (report.error.or(error), report.unverified.or(unverified));
    }
    for outcome in std::mem::take(&mut report.outcomes) {
        let differs = outcome.property.claim.is_about_intervals();
        report.outcomes.push(outcome);
        report.outcomes.extend(columns.iter_mut().filter(|_| differs).filter_map(Iterator::next));
    }
    Ok(report)
}
