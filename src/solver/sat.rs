//! A SAT solver that works on the budget's clock.

use std::cell::Cell;

pub use batsat::Lit;
use batsat::{Callbacks, Solver, SolverInterface, SolverOpts, lbool};

use crate::base::{Stop, budget};

#[derive(Default)]
struct Clock(Cell<Option<Stop>>);

impl Callbacks for Clock {
    fn stop(&self) -> bool {
        self.0.set(self.0.get().or(budget::tick(200).err()));
        self.0.get().is_some()
    }
}

/// Clauses, and a search for values that meet them.
pub struct Sat {
    solver: Solver<Clock>,
    /// A literal that is always true.
    pub truth: Lit,
}

impl Sat {
    pub fn new() -> Self {
        let mut solver = Solver::new(SolverOpts::default(), Clock::default());
        let truth = Lit::new(solver.new_var_default(), true);
        solver.add_clause_reuse(&mut vec![truth]);
        Self { solver, truth }
    }

    pub fn variable(&mut self) -> Lit {
        Lit::new(self.solver.new_var_default(), true)
    }

    pub fn require(&mut self, clause: impl IntoIterator<Item = Lit>) {
        self.solver.add_clause_reuse(&mut Vec::from_iter(clause));
    }

    /// A literal that is true just when one of `parts` is.
    pub fn or(&mut self, parts: impl IntoIterator<Item = Lit>) -> Lit {
        let parts: Vec<_> = parts.into_iter().filter(|&part| part != !self.truth).collect();
        match parts[..] {
            _ if parts.contains(&self.truth) => self.truth,
            [] => !self.truth,
            [only] => only,
            _ => {
                let any = self.variable();
                parts.iter().for_each(|&part| self.require([!part, any]));
                self.require(parts.into_iter().chain([!any]));
                any
            }
        }
    }

    /// A literal that is true just when all of `parts` are.
    pub fn and(&mut self, parts: impl IntoIterator<Item = Lit>) -> Lit {
        !self.or(parts.into_iter().map(|part| !part))
    }

    /// Whether the clauses can be met with `assumed` true. If so, [`Self::is_true`] tells how.
    pub fn solve(&mut self, assumed: &[Lit]) -> Result<bool, Stop> {
        let answer = self.solver.solve_limited(assumed);
        if answer == lbool::UNDEF {
            Err(self.solver.cb().0.get().unwrap_or(Stop::GaveUp))
        } else {
            Ok(answer == lbool::TRUE)
        }
    }

    pub fn is_true(&self, literal: Lit) -> bool {
        self.solver.value_lit(literal) == lbool::TRUE
    }
}
