//! The parts of the report on all sizes.

use std::sync::Arc;

use super::families::Family;
use super::proofs::COUNTERS;
use super::pursuit::{End, Pursuit};
use super::sizes::{Checked, Models};
use crate::base::{Error, HashSet, Result};
use crate::checker::outcome::{Outcome, Report, Sizes};
use crate::engine::Answer;
use crate::logic::{Claim, Extremum, Property};
use crate::model::Model;
use crate::model::smv::Setting;

/// A part of the report on all sizes, whose runs are those of one size.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SizedReport {
    /// The constants that were set. The size is that of its runs, or else text such as `2..`.
    pub set: Vec<Setting>,
    /// The model that describes the states of its runs.
    pub model: Arc<Model>,
    /// The outcome of one property, or remarks on the model.
    pub report: Report,
}

/// The part for what was found at one size, whose error and warnings say so.
pub(super) fn attributed(Checked { size, model, mut report }: Checked, models: &Models) -> SizedReport {
    let label = format!("{} = {size}", models.name);
    for warning in report.warnings.iter_mut().filter(|warning| warning.span.is_none()) {
        warning.message += &format!(" (with {label})");
    }
    if let Some(Error::Input(diagnostic)) = &mut report.error {
        diagnostic.message = format!("with {label}: {}", diagnostic.message);
    }
    SizedReport { set: models.settings(Some(size)), model, report }
}

/// The part for a `family` whose `pursuit` has come to that `end`. An `obstacle` has kept it from being proved.
pub(super) fn conclude(pursuit: Pursuit, family: &Family, end: End, obstacle: Option<&String>) -> Result<SizedReport> {
    let Pursuit { models, best, next, options, .. } = pursuit;
    let (model, first) = models.at(models.least)?;
    let mut checked = best.unwrap_or(Checked { size: models.least, model, report: Report::default() });
    let Report { outcomes, warnings, unverified, .. } = &mut checked.report;
    let mut outcome = outcomes.pop().unwrap_or_else(|| {
        let unread = Property { claim: Claim::Unsupported(String::new()), ..family.generic[0].clone() };
        let property = first.properties.iter().find(|property| family.has(property)).unwrap_or(&unread);
        Outcome::new(property, Answer::Unknown("there is an error in the input".into()), options, options.backend)
    });
    let mut sizes = Sizes { name: models.name.into(), from: models.least, at: None, searched_to: None };
    match end {
        End::Found => sizes.at = Some(checked.size),
        End::Proved(engine) => (outcome.engine, outcome.needed, outcome.symmetry) = (engine.into(), None, Vec::new()),
        End::Unbounded => {
            outcome = Outcome::new(&outcome.property, Answer::Unbounded, options, outcome.backend);
            outcome.engine = COUNTERS.into();
            warnings.clear();
        }
        End::Unknown(reason) => {
            match (&outcome.answer, &outcome.property.claim) {
                (Answer::Value(bound), Claim::Bound { extremum: Extremum::Max, .. }) => {
                    outcome.known.at_least = Some(bound.value)
                }
                (Answer::Value(bound), Claim::Bound { .. }) => outcome.known.at_most = Some(bound.value),
                _ => outcome.evidence = None,
            }
            let reason = format!("{reason}, and {}", obstacle.map_or("no proof was found", String::as_str));
            (outcome.answer, outcome.needed, outcome.unchecked) = (Answer::Unknown(reason), None, Vec::new());
            sizes.searched_to = (next > models.least).then_some(next - 1);
            warnings.clear();
        }
    }
    sizes.at = sizes.at.or(outcome.evidence.as_ref().map(|_| checked.size));
    let bindings =
        if sizes.at.is_some() { outcome.property.bindings.clone() } else { family.shared(&outcome.property) };
    outcome.property = Property { name: family.name.clone(), bindings, ..outcome.property };
    // The members mostly have the same warnings.
    let mut kinds = HashSet::default();
    warnings.retain(|warning| kinds.insert(std::mem::discriminant(&warning.kind)));
    warnings.iter_mut().for_each(|warning| warning.property = Some(family.name.clone()));
    let set = models.settings(sizes.at);
    (*outcomes, *unverified) = (vec![Outcome { sizes: Some(sizes), ..outcome }], None);
    Ok(SizedReport { set, ..attributed(checked, models) })
}

/// Keeps each note and each error only where it first is, and no part that is left with nothing.
pub(super) fn drop_repeats(parts: &mut Vec<SizedReport>) {
    let mut seen = HashSet::default();
    parts.retain_mut(|SizedReport { report: Report { outcomes, warnings, notes, error, unverified }, .. }| {
        notes.retain(|note| seen.insert(note.clone()));
        error.take_if(|error| !seen.insert(error.to_string()));
        !(outcomes.is_empty() && warnings.is_empty() && notes.is_empty() && error.is_none() && unverified.is_none())
    });
}
