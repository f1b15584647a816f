//! SMV models: flattening to one typed transition system.

mod flatten;
mod hints;
mod plain;
mod setting;
mod specs;
mod template;

use std::sync::Arc;

use flatten::{Flattener, ScopeId};
#[cfg(test)]
pub use flatten::{MAX_MODULE_DEPTH, MAX_VARIABLES};
pub use setting::Setting;
use specs::InstanceNames;
pub use template::Generic;

use crate::base::{AtomId, Error, Result, Run, Source, Span, with_deep_stack};
use crate::logic::{
    Atom, Claim, Compared, Fairness, Formula, Kind, Number, Property, Spec, SpecReader, Values, Vocabulary,
};
use crate::model::counters::Machine;
use crate::model::system::System;
use crate::model::{Definition, Dynamics, FrontEnd, Gauge};
use crate::solver::arithmetic;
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
        Self::parse_with(source, &[])
    }

    /// Reads a model in which each of `settings` replaces the body of a constant.
    pub fn parse_with(source: &Source, settings: &[Setting]) -> Result<Self> {
        with_deep_stack(|| {
            let file = File::parse(source)?;
            let (mut flattener, items) = Flattener::new(&file, settings)?;
            let (spec, fairness) = specs::read(&mut flattener, &file, &items)?;
            Ok(Self { flattener, spec, fairness })
        })
    }

    /// The model of a counter system that was read from `span` as rules. Formulas name its variables, the values of its
    /// enumerations and its rules.
    pub(crate) fn of_rules(machine: Machine, span: &Span) -> Result<Self> {
        Ok(Self {
            flattener: Flattener::of_rules(machine, span)?,
            spec: Spec::default(),
            fairness: Fairness::default(),
        })
    }

    /// Adds to the specs of a counter system that every reachable state is `good`, which is shown as `text`.
    pub(crate) fn add_invariant(&mut self, name: &str, span: &Span, good: arithmetic::Formula, text: &str) {
        let property = |atom| {
            let claim = Claim::Invariant(Formula::new(Kind::Atom(atom), span.clone()));
            Property { name: name.into(), span: span.clone(), claim, expect: None, bindings: Vec::new() }
        };
        self.spec.properties.extend(self.flattener.given_atom(good, text).map(property));
    }

    /// Its transition system, with the atoms that have been asked for so far.
    pub fn system(&self) -> &Arc<System> {
        &self.flattener.nodes.system
    }

    pub(super) fn system_mut(&mut self) -> &mut System {
        Arc::make_mut(&mut self.flattener.nodes.system)
    }

    /// The names of `main`, for one more question.
    fn names(&mut self) -> InstanceNames<'_> {
        self.flattener.rounds = 0;
        InstanceNames(&mut self.flattener, ScopeId::default())
    }
}

/// [`FrontEnd::plain_smv`] of a `model` that is lowered to `system`.
pub(super) fn write(model: &dyn FrontEnd, system: &System, fairness: &Fairness) -> Result<String> {
    let defined = Vec::from_iter(model.definitions().into_iter().map(|it| (it.name, it.value)));
    with_deep_stack(|| plain::write(system, &defined, &model.own_spec(), fairness))
}

impl FrontEnd for Model {
    fn dynamics(&self) -> &dyn Dynamics {
        self.flattener.counters.as_ref().map_or(self.system(), |counters| &counters.machine)
    }

    fn counter_test(&mut self, holds: arithmetic::Formula, text: &str) -> Option<Atom> {
        self.flattener.given_atom(holds, text)
    }

    fn machine(&self) -> Result<Arc<Machine>> {
        with_deep_stack(|| self.flattener.machine())
    }

    fn copy(&self) -> Box<dyn FrontEnd> {
        Box::new(self.clone())
    }

    fn state_names(&self) -> (&'static str, Vec<&str>) {
        ("variables", self.system().variables.iter().map(|variable| &*variable.name).collect())
    }

    fn input_names(&self) -> Vec<&str> {
        self.system().inputs.iter().map(|input| &*input.name).collect()
    }

    fn definitions(&self) -> Vec<Definition> {
        self.flattener.defined()
    }

    fn gauges(&self, span: &Span) -> Result<Vec<Gauge>> {
        let mut flattener = self.flattener.clone();
        let expr = SpecReader::new(&mut InstanceNames(&mut flattener, ScopeId::default()), Spec::default())
            .read_expression(span)?;
        with_deep_stack(|| flattener.gauges(&expr, span.text()))
    }

    fn own_spec(&self) -> Spec {
        self.spec.clone()
    }

    fn fairness(&self) -> Fairness {
        self.fairness.clone()
    }

    /// Each Boolean variable, `x = v` for each variable with at most `MAX_LABELLED_VALUES` values, and each Boolean
    /// definition.
    fn labels(&mut self) -> Vec<(String, AtomId)> {
        self.flattener.labels()
    }

    fn plain_smv(&self, fairness: &Fairness) -> Result<String> {
        if self.flattener.counters.is_some() {
            return Err(Error::input("a model with unbounded numbers cannot be converted"));
        }
        write(self, self.system(), fairness)
    }

    fn hints(&self, run: &Run, atoms: &[AtomId]) -> Result<Vec<String>> {
        if self.flattener.counters.is_some() { Ok(Vec::new()) } else { hints::hints(self.system(), run, atoms) }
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

    fn constant(&mut self, expr: &Expr) -> Result<Option<i64>> {
        self.names().constant(expr)
    }

    fn instances(&mut self, expr: &Expr) -> Result<Option<Vec<Expr>>> {
        self.names().instances(expr)
    }

    fn number(&mut self, expr: &Expr) -> Result<Number> {
        self.names().number(expr)
    }

    fn has_integers(&self) -> bool {
        true
    }

    fn values(&mut self, expr: &Expr) -> Result<Values> {
        self.names().values(expr)
    }

    fn guarded(&mut self, formula: Formula, on_interval: bool) -> Result<Formula> {
        self.flattener.finished(formula, on_interval)
    }

    fn take_comparisons(&mut self) -> Vec<Compared> {
        self.names().take_comparisons()
    }
}
