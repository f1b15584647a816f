//! One frame of a circuit as clauses, with far fewer variables than it has gates. It is still a circuit: each variable
//! is a function of earlier ones, and propagation computes it.

use super::folding::{Cover, folded};
use super::netlist::Circuit;
use crate::base::Result;
use crate::solver::aig::Signal;
use crate::solver::sat::{Lit, Solver};

/// The variables are the latches, the inputs and the gates, in that order.
pub struct Cnf {
    /// For each latch, its value in the first frame and in the next.
    initial: Vec<Option<bool>>,
    next: Vec<Lit>,
    input_count: usize,
    pub constraints: Vec<Lit>,
    /// For each node of the circuit, its variable if it has one.
    variables: Vec<Option<Lit>>,
    /// For each variable, the clauses that define it. Each has the variable's own literal last, and then `Lit::TRUE`.
    definitions: Lists,
    /// For each variable, those that it is a function of.
    operands: Lists,
}

/// Lists of literals, one after another.
struct Lists {
    items: Vec<Lit>,
    starts: Vec<usize>,
}

impl Lists {
    fn empty(count: usize) -> Self {
        Self { items: Vec::new(), starts: vec![0; count + 1] }
    }

    fn push(&mut self, list: impl IntoIterator<Item = Lit>) {
        self.items.extend(list);
        self.starts.push(self.items.len());
    }

    fn get(&self, list: usize) -> &[Lit] {
        &self.items[self.starts[list]..self.starts[list + 1]]
    }
}

impl Cnf {
    /// The latches, their next values, the inputs, the constraints and the signals of `kept` get literals.
    pub fn new(circuit: &Circuit, kept: &[Signal]) -> Result<Self> {
        let next = circuit.latches.iter().map(|latch| latch.next);
        let roots = Vec::from_iter(next.chain(circuit.constraints.iter().chain(kept).copied()));
        let covers = folded(&circuit.aig, &roots)?;
        let leaves = circuit.latches.iter().map(|latch| &latch.signal).chain(&circuit.inputs).map(|it| it.index());
        let gates = (0..covers.len()).filter(|&node| !covers[node][0].is_empty() || !covers[node][1].is_empty());
        let mut variables = vec![None; circuit.aig.size()];
        variables[Signal::TRUE.index()] = Some(Lit::TRUE);
        for (position, node) in leaves.chain(gates.clone()).enumerate() {
            variables[node] = Some(Lit::new(Solver::RESERVED + position));
        }
        let first_gate = Solver::RESERVED + circuit.latches.len() + circuit.inputs.len();
        let mut cnf = Self {
            initial: circuit.latches.iter().map(|latch| latch.initial).collect(),
            next: Vec::new(),
            input_count: circuit.inputs.len(),
            constraints: Vec::new(),
            variables,
            definitions: Lists::empty(first_gate),
            operands: Lists::empty(first_gate),
        };
        cnf.next = circuit.latches.iter().map(|latch| cnf.literal(latch.next)).collect();
        cnf.constraints = circuit.constraints.iter().map(|&constraint| cnf.literal(constraint)).collect();
        for node in gates {
            cnf.define(Signal::new(node), &covers[node]);
        }
        Ok(cnf)
    }

    fn define(&mut self, gate: Signal, covers: &[Cover; 2]) {
        let mut clauses = Vec::new();
        for (implied, cover) in [gate, !gate].into_iter().zip(covers) {
            for product in cover {
                clauses.extend(product.iter().map(|&factor| !self.literal(factor)));
                clauses.extend([self.literal(implied), Lit::TRUE]);
            }
        }
        let mut operands = Vec::from_iter(covers.iter().flatten().flatten().map(|&it| self.literal(it.positive())));
        operands.sort_unstable();
        operands.dedup();
        self.definitions.push(clauses);
        self.operands.push(operands);
    }

    pub fn variables(&self) -> usize {
        self.operands.starts.len() - 1
    }

    /// The literal of a signal that has one.
    pub fn literal(&self, signal: Signal) -> Lit {
        self.variables[signal.index()].expect("the signal is kept").negated_if(signal.is_negated())
    }

    pub fn latches(&self) -> impl Iterator<Item = Lit> + use<> {
        (Solver::RESERVED..Solver::RESERVED + self.next.len()).map(Lit::new)
    }

    pub fn inputs(&self) -> impl Iterator<Item = Lit> + use<> {
        let first = Solver::RESERVED + self.next.len();
        (first..first + self.input_count).map(Lit::new)
    }

    /// Which latch `literal` is of, if any.
    #[inline]
    pub fn latch_position(&self, literal: Lit) -> Option<usize> {
        literal.index().checked_sub(Solver::RESERVED).filter(|&position| position < self.next.len())
    }

    /// What the literal of a latch is in the next frame.
    #[inline]
    pub fn next(&self, latch: Lit) -> Lit {
        self.next[latch.index() - Solver::RESERVED].negated_if(latch.is_negated())
    }

    /// What the literal of a latch is in the first frame, unless that is free.
    #[inline]
    pub fn initially(&self, latch: Lit) -> Option<bool> {
        self.initial[latch.index() - Solver::RESERVED].map(|value| value != latch.is_negated())
    }

    /// The clauses that define `variable`, each with its literal last. Only a gate has any.
    pub fn definition(&self, variable: usize) -> impl Iterator<Item = &[Lit]> {
        self.definitions.get(variable).split(|&literal| literal == Lit::TRUE).filter(|clause| !clause.is_empty())
    }

    pub fn operands(&self, variable: usize) -> &[Lit] {
        self.operands.get(variable)
    }
}
