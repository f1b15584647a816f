//! A circuit as a model, with its own properties. A signal that reads an input belongs to a step, any other to a state.

use std::sync::Arc;

use super::expression;
use super::file::{Aiger, Section};
use super::lower::Lowered;
use super::names::spare_names;
use super::read::Places;
use crate::base::{AtomId, HashMap, HashSet, Instant, Result, Span, Stamp, budget, with_deep_stack};
use crate::logic::{Atom, Claim, Fairness, Formula, Kind, Property, Spec, SpecReader, Unary, Vocabulary};
use crate::model::system::{AtomDefinition, Builder, NodeId, System, Test};
use crate::model::{Definition, Dynamics, FrontEnd, Gauge, Value, smv};
use crate::solver::aig::Signal;
use crate::syntax::smv::Expr;

/// An AIGER file, lowered to a system.
#[derive(Clone, Debug)]
pub struct Model {
    nodes: Builder,
    circuit: Arc<Lowered>,
    atoms: HashMap<(NodeId, bool), AtomId>,
    spec: Spec,
    fairness: Fairness,
}

impl Model {
    /// Reads a model. `name` appears in messages.
    pub fn parse(name: &str, bytes: &[u8]) -> Result<Self> {
        let (file, places) = Aiger::read(name, bytes)?;
        let mut nodes = Builder::new(Arc::default());
        let circuit = Arc::new(Lowered::new(file, &places, &mut nodes)?);
        let (atoms, spec, fairness) = Default::default();
        let mut model = Self { nodes, circuit, atoms, spec, fairness };
        model.add_properties(&places)?;
        Ok(model)
    }

    fn system(&self) -> &Arc<System> {
        &self.nodes.system
    }

    fn add_properties(&mut self, places: &Places) -> Result<()> {
        let Lowered { file, names, .. } = &*self.circuit.clone();
        let mut taken = HashSet::default();
        let mut property = |section: Section, position: usize, claim| {
            let symbol = file.symbols.get(&(section, position)).cloned();
            let mut names = symbol.into_iter().chain(spare_names(section, position));
            let name = names.find(|name| taken.insert(name.clone())).unwrap_or_default();
            Property { name, span: places.of(section, position), claim, expect: None, bindings: Vec::new() }
        };
        let allowed = self.nodes.and(file.circuit.constraints.iter().map(|&it| self.circuit.node(it)));
        let constrains_inputs = file.circuit.constraints.iter().any(|&it| self.circuit.reads_input(it));
        // Before version 1.9 a bad state was written as an output.
        let section = if file.bad.is_empty() { Section::Outputs } else { Section::Bad };
        for (position, (bad, name)) in file.signals(section).into_iter().zip(names.shown(file, section)).enumerate() {
            budget::tick(100)?;
            let span = places.of(section, position);
            // The frame that fails must meet the constraints too.
            let fails = self.nodes.and([self.circuit.node(bad), allowed]);
            let is_bad = self.ask(fails, constrains_inputs || self.circuit.reads_input(bad), &name);
            let never = Formula::new(Kind::Not(Formula::new(Kind::Atom(is_bad), span.clone())), span);
            self.spec.properties.push(property(section, position, Claim::Invariant(never)));
        }
        for (position, signals) in file.justice.iter().enumerate() {
            budget::tick(100 * (1 + signals.len()))?;
            let make = |kind| Formula::new(kind, places.of(Section::Justice, position));
            let mut often = Vec::from_iter(signals.iter().enumerate().map(|(index, &signal)| {
                let atom = make(Kind::Atom(self.atom(signal, &format!("j{position}_{index}"))));
                make(Kind::Unary(Unary::Globally, make(Kind::Unary(Unary::Finally, atom))))
            }));
            let all = match often.len() {
                0 => make(Kind::Const(true)),
                1 => often.remove(0),
                _ => make(Kind::And(often)),
            };
            self.spec.properties.push(property(Section::Justice, position, Claim::Ltl(make(Kind::Not(all)))));
        }
        for (position, (&signal, name)) in file.fairness.iter().zip(names.shown(file, Section::Fairness)).enumerate() {
            let atom = self.atom(signal, &name);
            self.fairness.justice.push(Formula::new(Kind::Atom(atom), places.of(Section::Fairness, position)));
        }
        Ok(())
    }

    /// The atom of `signal`, shown as `name`.
    fn atom(&mut self, signal: Signal, name: &str) -> Atom {
        self.ask(self.circuit.node(signal), self.circuit.reads_input(signal), name)
    }

    fn ask(&mut self, holds: NodeId, on_step: bool, name: &str) -> Atom {
        let id = *self.atoms.entry((holds, on_step)).or_insert_with(|| {
            let atoms = &mut self.nodes.edit().atoms;
            atoms.push(AtomDefinition { test: Test { holds, fails: NodeId::FALSE }, on_step, stamp: Stamp::fresh() });
            AtomId::new(atoms.len() - 1)
        });
        Atom { on_step, stamp: self.system().atom(id).stamp, is_false: holds == NodeId::FALSE, ..Atom::named(id, name) }
    }

    /// The items of `sections` with their names, each name once.
    fn items(&self, sections: &[Section]) -> Vec<(String, Signal)> {
        let (Lowered { file, names, .. }, mut seen) = (&*self.circuit, HashSet::default());
        let items = sections.iter().flat_map(|&it| names.shown(file, it).into_iter().zip(file.signals(it)));
        items.filter(|(name, _)| seen.insert(name.clone())).collect()
    }
}

impl Vocabulary for Model {
    fn proposition(&mut self, name: &str, span: &Span) -> Result<Atom> {
        Ok(self.atom(self.circuit.names.signal(name, span)?, name))
    }

    fn declares(&self, name: &str) -> bool {
        self.circuit.names.has(name)
    }

    fn is_smv(&self) -> bool {
        true
    }

    fn expression(&mut self, expr: &Expr) -> Result<Atom> {
        let (holds, on_step) = expression::lower(expr, &self.circuit, &mut self.nodes)?;
        Ok(Atom { text: expr.as_operand().to_string().into(), ..self.ask(holds, on_step, "") })
    }
}

impl FrontEnd for Model {
    fn dynamics(&self) -> &dyn Dynamics {
        self.system()
    }

    fn copy(&self) -> Box<dyn FrontEnd> {
        Box::new(self.clone())
    }

    fn is_circuit(&self) -> bool {
        true
    }

    fn state_names(&self) -> (&'static str, Vec<&str>) {
        ("variables", self.system().variables.iter().map(|variable| &*variable.name).collect())
    }

    fn input_names(&self) -> Vec<&str> {
        self.system().inputs.iter().map(|input| &*input.name).collect()
    }

    fn definitions(&self) -> Vec<Definition> {
        let variables = self.items(&[Section::Inputs, Section::Latches]).len();
        let items = self.items(&[Section::Inputs, Section::Latches, Section::Outputs, Section::Bad]);
        let definition = |(name, signal): (String, Signal)| Definition {
            name,
            value: self.circuit.node(signal),
            fails: NodeId::FALSE,
            on_step: self.circuit.reads_input(signal),
        };
        items.into_iter().skip(variables).map(definition).collect()
    }

    fn gauges(&self, span: &Span) -> Result<Vec<Gauge>> {
        let mut model = self.clone();
        let expr = SpecReader::new(&mut model, Spec::default()).read_expression(span)?;
        let (node, on_step) = with_deep_stack(|| expression::lower(&expr, &model.circuit, &mut model.nodes))?;
        let system = model.nodes.system;
        let read = move |at: Instant| {
            let value = (!on_step || at.step.is_some()).then(|| system.value_at(node, NodeId::FALSE, at))??;
            Some(Value::Bool(value == 1))
        };
        Ok(vec![Gauge { label: span.text().into(), read: Arc::new(read) }])
    }

    fn own_spec(&self) -> Spec {
        self.spec.clone()
    }

    fn fairness(&self) -> Fairness {
        self.fairness.clone()
    }

    fn plain_smv(&self, fairness: &Fairness) -> Result<String> {
        smv::write(self, self.system(), fairness)
    }

    /// Each latch, and each output or bad signal that reads no input.
    fn labels(&mut self) -> Vec<(String, AtomId)> {
        let mut items = self.items(&[Section::Latches, Section::Outputs, Section::Bad]);
        items.retain(|(_, signal)| !self.circuit.reads_input(*signal));
        items.into_iter().map(|(name, signal)| (name.clone(), self.atom(signal, &name).id)).collect()
    }
}
