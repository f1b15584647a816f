//! The first frames of a circuit in one solver.

use std::sync::Arc;

use super::cnf::Cnf;
use super::netlist::Circuit;
use super::trace::Trace;
use crate::base::{Result, budget};
use crate::solver::aig::Signal;
use crate::solver::sat::{Lit, Solver};

/// The runs of a circuit from its initial states. It has only the gates that are asked for, less those that are
/// constant in their frame. The circuit's constraints are up to the caller.
pub struct Unrolling {
    pub solver: Solver,
    cnf: Arc<Cnf>,
    /// For each frame, what each variable of the CNF is there, if it has been asked for.
    frames: Vec<Vec<Option<Lit>>>,
}

impl Unrolling {
    /// It can be asked for latches, their next values, inputs, constraints and the signals of `kept`.
    pub fn new(circuit: &Circuit, kept: &[Signal]) -> Result<Self> {
        Ok(Self::of(Arc::new(Cnf::new(circuit, kept)?)))
    }

    pub(super) fn of(cnf: Arc<Cnf>) -> Self {
        Self { solver: Solver::default(), cnf, frames: Vec::new() }
    }

    /// The value of `signal` in `frame`. This may add clauses, and so forget the solver's solution.
    pub fn literal(&mut self, signal: Signal, frame: usize) -> Result<Lit> {
        self.copy(self.cnf.literal(signal), frame)
    }

    /// Keeps to the runs that meet the circuit's constraints in `frame`.
    pub fn constrain(&mut self, frame: usize) -> Result<()> {
        for &constraint in &self.cnf.clone().constraints {
            let holds = self.copy(constraint, frame)?;
            self.solver.require([holds]);
        }
        Ok(())
    }

    /// The first `length` frames of the solver's solution.
    pub fn trace(&self, length: usize) -> Trace {
        let is_true = |literal, frame| self.known(literal, frame).is_some_and(|copy| self.solver.is_true(copy));
        Trace {
            initial: self.cnf.latches().map(|it| self.cnf.initially(it).unwrap_or_else(|| is_true(it, 0))).collect(),
            inputs: (0..length).map(|frame| self.cnf.inputs().map(|input| is_true(input, frame)).collect()).collect(),
        }
    }

    fn known(&self, literal: Lit, frame: usize) -> Option<Lit> {
        Some(self.frames.get(frame)?[literal.index()]?.negated_if(literal.is_negated()))
    }

    /// What a literal of the CNF is in `frame`.
    pub(super) fn copy(&mut self, literal: Lit, frame: usize) -> Result<Lit> {
        while self.frames.len() <= frame {
            budget::tick(self.cnf.variables() / 8)?;
            self.frames.push([vec![Some(Lit::TRUE)], vec![None; self.cnf.variables() - 1]].concat());
        }
        let mut open = vec![(literal.positive(), frame)];
        while let Some(&(variable, frame)) = open.last() {
            budget::tick(2)?;
            if self.known(variable, frame).is_some() {
                open.pop();
                continue;
            }
            let waiting = open.len();
            let copy = if self.cnf.latch_position(variable).is_none() {
                let operands = self.cnf.operands(variable.index()).iter();
                open.extend(operands.filter(|&&it| self.known(it, frame).is_none()).map(|&it| (it, frame)));
                (open.len() == waiting).then(|| self.define(variable, frame))
            } else if let Some(previous) = frame.checked_sub(1) {
                let next = self.cnf.next(variable);
                open.push((next.positive(), previous));
                self.known(next, previous)
            } else {
                Some(self.cnf.initially(variable).map_or_else(|| self.solver.variable(), Lit::constant))
            };
            self.frames[frame][variable.index()] = copy;
        }
        Ok(self.known(literal, frame).expect("it has just been copied"))
    }

    /// A copy of an input, or of a gate whose operands have been copied.
    fn define(&mut self, variable: Lit, frame: usize) -> Lit {
        let copies = &self.frames[frame];
        let copy =
            |literal: &Lit| copies[literal.index()].expect("operands come first").negated_if(literal.is_negated());
        // The clauses that constants have not met: whether each makes the gate false, and what else can meet it.
        let mut clauses = Vec::new();
        for clause in self.cnf.definition(variable.index()) {
            let (own, others) = clause.split_last().expect("a clause has its gate");
            let others = others.iter().map(copy).filter(|&other| other != Lit::FALSE);
            if others.clone().all(|other| other != Lit::TRUE) {
                clauses.push((own.is_negated(), others));
            }
        }
        let mut implications = Vec::new();
        for (makes_false, others) in &clauses {
            let mut others = others.clone();
            match (others.next(), others.next()) {
                (None, _) => return Lit::constant(!makes_false),
                (Some(only), None) if implications.contains(&(!makes_false, !only)) => {
                    return only.negated_if(!makes_false);
                }
                (Some(only), None) => implications.push((*makes_false, only)),
                _ => {}
            }
        }
        let gate = self.solver.variable();
        for (makes_false, others) in clauses {
            self.solver.require(others.chain([gate.negated_if(makes_false)]));
        }
        gate
    }
}
