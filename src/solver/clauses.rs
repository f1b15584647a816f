//! Solves goals bit by bit with a SAT solver, for when wide variables or many inputs defeat propagation.

use super::bit_vector::BitVector;
use super::blast::{Blaster, Codes};
use super::expr::{Dag, Op};
use super::gates::Gates;
use super::propagation::Constraint;
use super::sat::{Lit, Sat};
use crate::base::{HashMap, Result};

/// Expressions as the clauses of a SAT solver.
pub struct Clauses<'a, F>(Blaster<'a, Sat, Unknowns<F>>);

/// The literals of the variables that have been read.
struct Unknowns<F> {
    interval: F,
    digits: HashMap<Op, Vec<Lit>>,
}

impl<'a, F: Fn(Op) -> (u64, u64)> Clauses<'a, F> {
    /// `interval` gives the first and last code that a variable may have.
    pub fn new(dag: &'a Dag, interval: F) -> Self {
        Self(Blaster::new(dag, Sat::default(), Unknowns { interval, digits: HashMap::default() }))
    }

    /// Whether the goals can be met. If so, [`Self::code`] tells how.
    pub fn solve(&mut self, goals: &[Constraint]) -> Result<bool> {
        for &goal in goals {
            let clause = match goal {
                Constraint::Is(id, wanted) => [self.0.truth(id)?.negated_if(!wanted); 2],
                Constraint::Passes(test) => [self.0.truth(test.holds)?, self.0.truth(test.fails)?],
            };
            self.0.gates.solver.require(clause);
        }
        Ok(self.0.gates.solver.solve(&[])?)
    }

    /// The code of the variable that `op` reads, in the solution.
    pub fn code(&self, op: Op) -> u64 {
        let Blaster { gates, codes, .. } = &self.0;
        let read = |digits: &Vec<Lit>| {
            digits.iter().rfold(0, |code, &digit| code << 1 | u64::from(gates.solver.is_true(digit)))
        };
        codes.digits.get(&op).map_or((codes.interval)(op).0, read)
    }
}

impl<F: Fn(Op) -> (u64, u64)> Codes<Sat> for Unknowns<F> {
    fn digits(&mut self, sat: &mut Sat, op: Op) -> Result<Vec<Lit>> {
        if let Some(known) = self.digits.get(&op) {
            return Ok(known.clone());
        }
        let (first, last) = (self.interval)(op);
        let digit = |at| if first == last { sat.constant(first >> at & 1 == 1) } else { sat.solver.variable() };
        let digits = Vec::from_iter((0..u64::BITS - last.leading_zeros()).map(digit));
        let code = BitVector::unsigned(sat, digits.clone());
        let [first, last] = [first, last].map(|end| BitVector::constant(sat, end));
        for is_outside in [code.less(sat, &first)?, last.less(sat, &code)?] {
            sat.solver.require([!is_outside]);
        }
        self.digits.insert(op, digits.clone());
        Ok(digits)
    }
}
