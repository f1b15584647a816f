//! Bounded model checking: longer and longer runs, so that the first one found is a shortest.

use std::sync::Arc;

use super::cnf::Cnf;
use super::trace::Trace;
use super::unrolling::Unrolling;
use crate::base::Result;
use crate::base::budget::{self, Ticks};
use crate::solver::sat::Lit;

pub struct Bmc {
    unrolling: Unrolling,
    bad: Lit,
    /// No run of at most so many frames ends in `bad`.
    pub clear: usize,
    /// How many frames the solver has constraints for.
    constrained: usize,
}

impl Bmc {
    pub fn new(cnf: Arc<Cnf>, bad: Lit, clear: usize) -> Self {
        Self { unrolling: Unrolling::of(cnf), bad, clear, constrained: 0 }
    }

    /// Looks for a run of at most `longest` frames, until the clock reads `deadline`.
    pub fn advance(&mut self, longest: usize, deadline: Ticks) -> Result<Option<Trace>> {
        while self.clear < longest && budget::clock() < deadline {
            while self.constrained <= self.clear {
                self.unrolling.constrain(self.constrained)?;
                self.constrained += 1;
            }
            let bad = self.unrolling.copy(self.bad, self.clear)?;
            match self.unrolling.solver.solve_by(&[bad], deadline)? {
                Some(true) => return Ok(Some(self.unrolling.trace(self.clear + 1))),
                Some(false) => {
                    self.unrolling.solver.require([!bad]);
                    self.clear += 1;
                }
                None => break,
            }
        }
        Ok(None)
    }
}
