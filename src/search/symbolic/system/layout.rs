//! Which bits stand for which variable of a system.

use crate::base::Result;
use crate::model::system::{Op, System, VarId, Variable};
use crate::solver::bdd::{Bdd, Bit, Manager, Var};
use crate::solver::blast::Codes;

/// The bits of each variable, from the lowest digit. They are numbered so that the least string of bits is the
/// least valuation.
pub struct Layout {
    /// Those of the state variables, then those of the inputs.
    pub bits: Vec<Vec<Bit>>,
    state_variables: usize,
}

impl Layout {
    pub fn new(system: &System) -> Self {
        let mut end = 0;
        let take = |variable: &Variable| {
            let start = end;
            end += variable.domain.bits() as usize;
            (start..end).rev().map(Bit::new).collect()
        };
        Self { bits: declared(system).map(take).collect(), state_variables: system.variables.len() }
    }

    /// The bits of the state variables.
    pub fn variables(&self) -> &[Vec<Bit>] {
        &self.bits[..self.state_variables]
    }

    /// The bits of the inputs.
    pub fn inputs(&self) -> &[Vec<Bit>] {
        &self.bits[self.state_variables..]
    }

    /// The position in [`Self::bits`] of the variable that `op` reads, if it reads one.
    pub fn position(&self, op: Op) -> Option<usize> {
        match op {
            Op::Current(id) | Op::Next(id) => Some(id.index()),
            Op::Input(id) => Some(self.state_variables + id.index()),
            _ => None,
        }
    }

    /// The variables of the diagrams that `op` reads, from the lowest digit.
    fn vars(&self, op: Op) -> impl Iterator<Item = Var> {
        let var = if matches!(op, Op::Next(_)) { Bit::next } else { Bit::now };
        self.position(op).into_iter().flat_map(|position| &self.bits[position]).copied().map(var)
    }

    /// What reads the variable at `position` before a step.
    pub fn reader(&self, position: usize) -> Op {
        match position.checked_sub(self.state_variables) {
            Some(input) => Op::Input(VarId::new(input)),
            None => Op::Current(VarId::new(position)),
        }
    }
}

impl Codes<Manager> for &Layout {
    fn digits(&mut self, manager: &mut Manager, op: Op) -> Result<Vec<Bdd>> {
        self.vars(op).map(|var| manager.var(var)).collect()
    }

    /// In one operation, and not one for each digit of each code.
    fn is_among(&mut self, manager: &mut Manager, op: Op, codes: &[u64]) -> Result<Bdd> {
        manager.set_of(&Vec::from_iter(self.vars(op)), codes)
    }
}

/// The state variables and the inputs, as [`Layout::bits`] has them.
pub fn declared(system: &System) -> impl Iterator<Item = &Variable> {
    system.variables.iter().chain(&system.inputs)
}

/// All of `bits`, sorted.
pub fn flattened(bits: &[Vec<Bit>]) -> Vec<Bit> {
    bits.iter().flat_map(|digits| digits.iter().rev().copied()).collect()
}
