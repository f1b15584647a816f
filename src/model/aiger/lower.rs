//! A circuit as a system: its latches are the variables, its inputs the inputs, and its constraints rules of a step.

use fixedbitset::FixedBitSet;

use super::file::{Aiger, Section};
use super::names::Names;
use super::read::Places;
use crate::base::{Error, Result, budget};
use crate::model::system::{Builder, Domain, NodeId, Op, Rule, VarId, Variable};
use crate::solver::aig::Signal;

/// How many gates may follow each other. The walks over a system recurse, by two nodes for a negated gate.
const MAX_DEPTH: u32 = 100_000;

#[derive(Debug)]
pub struct Lowered {
    pub file: Aiger,
    pub names: Names,
    /// For each node of the circuit, those of the system for it and for its negation.
    images: Vec<[NodeId; 2]>,
    reads_input: FixedBitSet,
}

impl Lowered {
    /// Gives `nodes` the variables, the gates and the rules.
    pub fn new(file: Aiger, places: &Places, nodes: &mut Builder) -> Result<Self> {
        let (names, circuit, size) = (Names::new(&file), &file.circuit, file.circuit.aig.size());
        let variables = |section| {
            Vec::from_iter(names.shown(&file, section).into_iter().map(|name| Variable { name, domain: Domain::Bool }))
        };
        let system = nodes.edit();
        system.variables = variables(Section::Latches);
        system.inputs = variables(Section::Inputs);
        let (mut images, mut depths) = (vec![[NodeId::TRUE, NodeId::FALSE]; size], vec![0; size]);
        let mut reads_input = FixedBitSet::with_capacity(size);
        reads_input.extend(circuit.inputs.iter().map(|input| input.index()));
        for (section, read) in [(Section::Inputs, Op::Input as fn(_) -> _), (Section::Latches, Op::Current)] {
            for (position, signal) in file.signals(section).into_iter().enumerate() {
                budget::tick(50)?;
                let variable = nodes.variable(read(VarId::new(position)));
                images[signal.index()] = [variable, nodes.not(variable)];
            }
        }
        for (node, [a, b]) in circuit.aig.gates() {
            budget::tick(20)?;
            let gate = nodes.and([a, b].map(|operand| images[operand.index()][usize::from(operand.is_negated())]));
            images[node] = [gate, nodes.not(gate)];
            reads_input.set(node, reads_input[a.index()] || reads_input[b.index()]);
            depths[node] = depths[a.index()].max(depths[b.index()]) + 1;
            if depths[node] > MAX_DEPTH {
                return Err(Error::at(&places.header(), format!("this circuit is more than {MAX_DEPTH} gates deep")));
            }
        }
        let lowered = Self { file, names, images, reads_input };
        lowered.add_rules(places, nodes);
        Ok(lowered)
    }

    pub fn reads_input(&self, signal: Signal) -> bool {
        self.reads_input[signal.index()]
    }

    pub fn node(&self, signal: Signal) -> NodeId {
        self.images[signal.index()][usize::from(signal.is_negated())]
    }

    fn add_rules(&self, places: &Places, nodes: &mut Builder) {
        let circuit = &self.file.circuit;
        for (position, &constraint) in circuit.constraints.iter().enumerate() {
            let rule = Rule::constraint(self.node(constraint));
            let system = nodes.edit();
            system.step.push(Rule { origin: system.origins.len(), ..rule });
            system.origins.push(places.of(Section::Constraints, position));
        }
        for (position, latch) in circuit.latches.iter().enumerate() {
            let (variable, next) = (VarId::new(position), self.node(latch.next));
            let initial = latch.initial.map(|value| if value { NodeId::TRUE } else { NodeId::FALSE });
            let initial = initial.map(|value| nodes.assignment(Op::Current, variable, value));
            let step = nodes.assignment(Op::Next, variable, next);
            let system = nodes.edit();
            let origin = system.origins.len();
            system.initial.extend(initial.map(|rule| Rule { origin, ..rule }));
            system.step.push(Rule { origin, ..step });
            system.origins.push(places.of(Section::Latches, position));
        }
    }
}
