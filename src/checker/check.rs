//! Checking a spec: early on a part of the model where that settles a property, then on the whole.

use super::backend::{self, Job};
use super::preview::{Previews, Task};
use super::reduction::check_reduced;
use super::session::Session;
use super::{Answer, Backend, Engine, Options, Outcome, Report, Semantics, jobs, warnings};
use crate::base::{Error, Result, with_deep_stack};
use crate::logic::{Claim, Fairness, Spec};
use crate::model::Model;
use crate::search::Searchable;

/// Checks each property of `spec` on `model`, under the fairness constraints of both. `on_outcome` gets each outcome
/// as soon as it and those before it are known.
///
/// A property that a limit cuts short is [`Answer::Unknown`]. The errors are those of the input, such as a dead end
/// where a property speaks of infinite runs.
pub fn check(model: &Model, spec: &Spec, options: &Options, mut on_outcome: impl FnMut(&Outcome)) -> Result<Report> {
    if spec.properties.is_empty() {
        return Err(
            Error::input("there is nothing to check").with_help("name a property file, or give a formula with -f")
        );
    }
    let options = &for_engine(spec, options)?;
    check_reduced(model, spec, options, &mut on_outcome, |model, on_outcome| {
        check_all(model, spec, options, on_outcome)
    })
}

fn check_all(model: &Model, spec: &Spec, options: &Options, on_outcome: &mut dyn FnMut(&Outcome)) -> Result<Report> {
    let mut fairness = model.fairness();
    fairness.justice.extend_from_slice(&spec.fairness.justice);
    fairness.compassion.extend_from_slice(&spec.fairness.compassion);
    let mut previews = Previews::new(Task { model, properties: &spec.properties, fairness: &fairness, options });
    let built = with_deep_stack(|| backend::build(model, options, &mut previews));
    let early = previews.outcomes;
    let mut job = Check { model, spec, fairness, options, early, report: Report::default(), on_outcome };
    job.report.warnings.clone_from(&spec.warnings);
    job.note_fairness();
    match built {
        Ok(Some(built)) => with_deep_stack(|| built.give_to(&mut job))?,
        Ok(None) => job.close(""),
        Err(Error::Stopped(stop)) => job.close(&format!("{stop} while the model's states were being found")),
        Err(error) => return Err(error),
    }
    Ok(job.report)
}

/// `options` with the backend that its engine needs. Refuses what that engine cannot do.
fn for_engine(spec: &Spec, options: &Options) -> Result<Options> {
    if options.engine != Engine::Descriptor {
        return Ok(options.clone());
    }
    let bound = spec.properties.iter().find(|property| matches!(property.claim, Claim::Bound { .. }));
    let refusal = match bound {
        _ if options.semantics != Semantics::State => Error::input("descriptors decide only the state-based semantics"),
        _ if options.backend == Backend::Symbolic => Error::input("descriptors need the states listed, not symbolic"),
        Some(bound) => Error::at(&bound.span, "descriptors do not keep lengths or counts, so they give no bounds"),
        None => return Ok(Options { backend: Backend::Explicit, ..options.clone() }),
    };
    Err(refusal.with_help("leave out `--engine descriptor`"))
}

struct Check<'a> {
    model: &'a Model,
    spec: &'a Spec,
    fairness: Fairness,
    options: &'a Options,
    /// The outcomes that a preview gave.
    early: Vec<Option<Outcome>>,
    report: Report,
    on_outcome: &'a mut dyn FnMut(&Outcome),
}

impl Check<'_> {
    fn note_fairness(&mut self) {
        let finite = |claim: &Claim| match claim {
            Claim::Hs(_) | Claim::Possible(_) => self.options.semantics != Semantics::Trace,
            _ => matches!(claim, Claim::Bound { .. } | Claim::Invariant(_)),
        };
        if self.fairness.tests().next().is_some() && self.spec.properties.iter().any(|property| finite(&property.claim))
        {
            self.report.notes.push("fairness constraints do not bear on properties of finite traces".into());
        }
    }

    /// Gives each property that has no outcome yet its early one, or else leaves it unknown for `reason`.
    fn close(&mut self, reason: &str) {
        for (property, early) in self.spec.properties.iter().zip(&mut self.early).skip(self.report.outcomes.len()) {
            let unknown = || Outcome::new(property, Answer::Unknown(reason.into()), self.options, self.options.backend);
            let outcome = early.take().unwrap_or_else(unknown);
            (self.on_outcome)(&outcome);
            self.report.outcomes.push(outcome);
        }
    }
}

impl Job for Check<'_> {
    type Output = ();

    fn finish<S: Searchable>(&mut self, space: &S, backend: Backend) -> Result<()> {
        let Self { spec, options, early, report, on_outcome, .. } = self;
        let mut session = Session::new(self.model, space, backend, &self.fairness, options);
        session.prepare(&spec.properties)?;
        // Symbolic searches share their diagrams, so what one costs would depend on what runs beside it.
        let is_alone = backend == Backend::Symbolic || spec.properties.len() == 1 && !session.is_large();
        // The last job is the look at the model as a whole.
        let work = |index: usize| match (spec.properties.get(index), early.get(index)) {
            (_, Some(Some(outcome))) => Ok((Some(outcome.clone()), Vec::new())),
            (Some(property), _) => session.outcome(property).map(|(outcome, warnings)| (Some(outcome), warnings)),
            (None, _) => Ok((None, warnings::about_model(self.model, space, &spec.properties, options)?)),
        };
        jobs::in_order(spec.properties.len() + 1, if is_alone { Some(1) } else { options.jobs }, work, |_, done| {
            let (outcome, warnings) = done?;
            outcome.iter().for_each(&mut *on_outcome);
            report.outcomes.extend(outcome);
            report.warnings.extend(warnings);
            Ok(())
        })
    }
}
