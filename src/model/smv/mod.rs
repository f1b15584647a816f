//! SMV models: flattening to one typed transition system.

mod clash;
mod cone;
mod flatten;
mod runs;
mod specs;
mod values;

use std::sync::Arc;

pub(crate) use cone::{Cone, MAX_UNROLLED};
use flatten::{Flattener, ScopeId};
pub use flatten::{MAX_EXPANDED_NESTING, MAX_LABELLED_VALUES, MAX_MODULE_DEPTH, MAX_VARIABLES};
use specs::InstanceNames;
pub use specs::MAX_BOUND;

use crate::base::{AtomId, Result, Source, Span, with_deep_stack};
use crate::logic::{Atom, Compared, Fairness, Formula, Spec, Vocabulary};
use crate::model::system::{Builder, System};
use crate::syntax::smv::{Expr, File};

/// An SMV file, flattened and type-checked. As a [`Vocabulary`] it has the names of `main`.
#[derive(Clone, Debug)]
pub struct Model {
    flattener: Flattener,
    spec: Spec,
    fairness: Fairness,
}

impl Model {
    /// Reads a model.
    pub fn parse(source: &Source) -> Result<Self> {
        with_deep_stack(|| {
            let file = File::parse(source)?;
            let (mut flattener, items) = Flattener::new(&file)?;
            let (spec, fairness) = specs::read(&mut flattener, &file, &items)?;
            Ok(Self { flattener, spec, fairness })
        })
    }

    /// Its transition system, with the atoms that have been asked for so far.
    pub fn system(&self) -> &Arc<System> {
        &self.flattener.nodes.system
    }

    /// The properties that the file states, in its order.
    pub fn own_spec(&self) -> &Spec {
        &self.spec
    }

    /// The fairness constraints that the file states.
    pub fn fairness(&self) -> &Fairness {
        &self.fairness
    }

    /// The propositions for a copy of the model in a format that lists its states: each Boolean variable, `x = v`
    /// for each variable with at most [`MAX_LABELLED_VALUES`] values, and each Boolean definition.
    pub fn labels(&mut self) -> Vec<(String, AtomId)> {
        self.flattener.labels()
    }

    /// This model with only the variables of `cone`. Its names are still the whole model's, so it takes no new atoms.
    pub(crate) fn within(&self, cone: &Cone) -> Self {
        let mut part = self.clone();
        part.flattener.nodes = Builder::new(cone.system.clone());
        part
    }

    fn names(&mut self) -> InstanceNames<'_> {
        InstanceNames(&mut self.flattener, ScopeId::default())
    }
}

impl Vocabulary for Model {
    fn proposition(&mut self, name: &str, span: &Span) -> Result<Atom> {
        self.names().proposition(name, span)
    }

    fn declares(&self, name: &str) -> bool {
        self.flattener.declares(name, ScopeId::default())
    }

    fn is_smv(&self) -> bool {
        true
    }

    fn expression(&mut self, expr: &Expr) -> Result<Atom> {
        self.names().expression(expr)
    }

    fn guarded(&mut self, formula: Formula, on_interval: bool) -> Result<Formula> {
        self.flattener.guarded(formula, on_interval)
    }

    fn take_comparisons(&mut self) -> Vec<Compared> {
        self.names().take_comparisons()
    }
}
