//! Gates as the clauses of a solver.

use super::assignment::Lit;
use super::search::Solver;
use crate::base::{HashMap, Result, budget};
use crate::solver::gates::Gates;

/// What it costs to add a gate, beside its clauses.
const TICKS_PER_GATE: usize = 10;

/// A solver, and the gates that it has been given.
#[derive(Default)]
pub struct Sat {
    pub solver: Solver,
    /// The literal of each if-then-else so far, by its three operands.
    choices: HashMap<[Lit; 3], Lit>,
}

impl Sat {
    /// A literal that is true just when one of `parts` is.
    pub fn or(&mut self, parts: impl IntoIterator<Item = Lit>) -> Lit {
        let parts: Vec<_> = parts.into_iter().filter(|&part| part != Lit::FALSE).collect();
        match parts[..] {
            _ if parts.contains(&Lit::TRUE) => Lit::TRUE,
            [] => Lit::FALSE,
            [only] => only,
            _ => {
                let any = self.solver.variable();
                parts.iter().for_each(|&part| self.solver.require([!part, any]));
                self.solver.require(parts.into_iter().chain([!any]));
                any
            }
        }
    }

    /// A literal that is true just when all of `parts` are.
    pub fn and(&mut self, parts: impl IntoIterator<Item = Lit>) -> Lit {
        !self.or(parts.into_iter().map(|part| !part))
    }
}

/// Tseitin's encoding: each gate is a new variable, which clauses tie to its operands.
impl Gates for Sat {
    type Signal = Lit;

    fn constant(&self, value: bool) -> Lit {
        Lit::constant(value)
    }

    fn not(&self, &a: &Lit) -> Lit {
        !a
    }

    fn ite(&mut self, &condition: &Lit, &then: &Lit, &otherwise: &Lit) -> Result<Lit> {
        budget::tick(1)?;
        if condition.index() == Lit::TRUE.index() || then == otherwise {
            return Ok(if condition == Lit::TRUE { then } else { otherwise });
        }
        let given = |branch: Lit, fact: Lit| {
            if branch.index() == fact.index() { Lit::constant(branch == fact) } else { branch }
        };
        Ok(match (given(then, condition), given(otherwise, !condition)) {
            (then, otherwise) if then == otherwise => then,
            (then, otherwise) if then.index() == Lit::TRUE.index() && otherwise == !then => {
                condition.negated_if(then != Lit::TRUE)
            }
            (then, otherwise) if let Some(&gate) = self.choices.get(&[condition, then, otherwise]) => gate,
            (then, otherwise) => {
                budget::tick(TICKS_PER_GATE)?;
                let gate = self.solver.variable();
                for (excuse, branch) in [(!condition, then), (condition, otherwise)] {
                    self.solver.require([excuse, !branch, gate]);
                    self.solver.require([excuse, branch, !gate]);
                }
                self.choices.insert([condition, then, otherwise], gate);
                gate
            }
        })
    }

    fn any(&mut self, parts: &[Lit]) -> Result<Lit> {
        budget::tick(TICKS_PER_GATE + parts.len())?;
        Ok(self.or(parts.iter().copied()))
    }
}
