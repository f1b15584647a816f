//! A model together with the options that it is checked under.

use super::options::Options;
use super::outcome::{Outcome, Report};
use super::{check, eval, inspect, semantics};
use crate::base::{Result, Source, State};
use crate::logic::{Spec, SpecReader};
use crate::model::Model;
use crate::procedure::Info;

/// The properties that `model` states itself, then those of the `.itl` text `source`.
/// [`Model::reader`] reads several files, and single formulas.
pub fn read_properties(model: &mut Model, source: &Source) -> Result<Spec> {
    let own = model.own_spec();
    let mut reader = model.reader(own);
    reader.read_file(source)?;
    Ok(reader.finish())
}

/// Reads properties against the model that it owns, and checks them, all within the limits of its options.
#[derive(Clone, Debug)]
pub struct Checker {
    model: Model,
    /// How to check. They may be changed between calls.
    pub options: Options,
}

impl Checker {
    /// A checker of `model`.
    pub fn new(model: Model, options: Options) -> Self {
        Self { model, options }
    }

    /// The model, which describes the states of runs.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The properties that the model states itself, then those of the `.itl` text `source`.
    pub fn read(&mut self, source: &Source) -> Result<Spec> {
        self.options.limits.enforce(|| read_properties(&mut self.model, source))
    }

    /// A reader of several files and single formulas, which adds to `spec`: an empty one, or [`Model::own_spec`].
    pub fn reader(&mut self, spec: Spec) -> SpecReader<'_> {
        self.model.reader(spec)
    }

    /// Checks each property of `spec`. The errors are those of [`check`](crate::check).
    pub fn check(&self, spec: &Spec) -> Result<Report> {
        check::check(&self.model, spec, &self.options, |_| {})
    }

    /// Checks each property of intervals under the state-based, the tree and the trace semantics, whose outcomes
    /// follow each other in that order, and each other property once.
    pub fn check_each_semantics(&self, spec: &Spec) -> Result<Report> {
        semantics::check_each_semantics(&self.model, spec, &self.options, |_: &Outcome| {})
    }

    /// Evaluates the HS properties and the invariants of `spec` on one path of the model: see [`eval`](crate::eval).
    pub fn eval(&self, spec: &Spec, trace: &[State]) -> Result<Report> {
        eval::eval(&self.model, spec, trace, &self.options)
    }

    /// The size and shape of the model.
    pub fn info(&self) -> Result<Info> {
        inspect::info(&self.model, &self.options)
    }
}
