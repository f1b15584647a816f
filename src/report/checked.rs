//! The results of `check` for each size of a model, and how reports tell the sizes apart.

use super::style::counted;
use super::view;
use crate::base::{Error, HashMap};
use crate::checker::{Outcome, Report};
use crate::model::Model;
use crate::model::smv::Setting;

/// The results for one size. A check has one of these, and a sweep several.
pub(crate) struct Checked<'a> {
    /// The constants that were set.
    pub set: &'a [Setting],
    /// None if it could not be read.
    pub model: Option<&'a Model>,
    pub report: Report,
}

impl<'a> Checked<'a> {
    /// Results for which no constant was set.
    pub fn new(report: Report, model: Option<&'a Model>) -> Self {
        Self { set: &[], model, report }
    }
}

/// "N = 2, BUG = 0".
pub(crate) fn label<'a>(set: impl IntoIterator<Item = &'a Setting>) -> String {
    Vec::from_iter(set.into_iter().map(Setting::to_string)).join(", ")
}

/// `name`, with the constants of `size` if there are other `sizes`.
pub(crate) fn labelled(name: &str, size: &Checked, sizes: &[Checked]) -> String {
    // A result for all sizes keeps its name, whichever size shows it.
    if sizes.len() > 1 && outcomes(sizes).next().is_none_or(|outcome| outcome.sizes.is_none()) {
        format!("{name} ({})", label(size.set))
    } else {
        name.into()
    }
}

pub(crate) fn outcomes<'a>(sizes: &'a [Checked]) -> impl Iterator<Item = &'a Outcome> + Clone {
    sizes.iter().flat_map(|size| &size.report.outcomes)
}

/// Each result with its model, and a name that no other has.
pub(crate) fn named<'a>(sizes: &'a [Checked]) -> impl Iterator<Item = (&'a Outcome, Option<&'a Model>, String)> {
    sizes.iter().flat_map(move |size| {
        let outcomes = size.report.outcomes.iter().zip(view::distinct_names(&size.report.outcomes));
        outcomes.map(move |(outcome, name)| (outcome, size.model, labelled(&name, size, sizes)))
    })
}

/// Makes each remark of a sweep name its size. A warning or a note that several sizes share stays only with the first.
pub(crate) fn attribute_remarks(sizes: &mut [Checked]) {
    let (total, mut counts) = (sizes.len(), HashMap::<String, usize>::default());
    if total == 1 {
        return;
    }
    for Checked { report, .. } in &*sizes {
        for remark in report.warnings.iter().map(view::warning).chain(report.notes.iter().cloned()) {
            *counts.entry(remark).or_default() += 1;
        }
    }
    for Checked { set, report, .. } in sizes {
        let size = label(*set);
        let mut attribute = |remark: String, message: &mut String| {
            let Some(count) = counts.remove(&remark) else { return false };
            *message += &match count {
                1 => format!(" (with {size})"),
                _ if count == total => " (at every size)".into(),
                _ => format!(" (with {size}, and {})", counted(count - 1, "more size", "more sizes")),
            };
            true
        };
        report.warnings.retain_mut(|warning| attribute(view::warning(warning), &mut warning.message));
        report.notes.retain_mut(|note| attribute(note.clone(), note));
        report.unverified.iter_mut().for_each(|reason| *reason += &format!(" (with {size})"));
        match &mut report.error {
            Some(Error::Input(diagnostic)) => diagnostic.message = format!("with {size}: {}", diagnostic.message),
            Some(Error::Internal(message)) => *message = format!("with {size}: {message}").into(),
            Some(Error::Stopped(_)) | None => {}
        }
    }
}
