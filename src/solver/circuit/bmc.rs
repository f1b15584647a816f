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
    /// For each of the first frames, cubes of latches that no run is in there or earlier.
    excluded: Vec<Vec<Vec<Lit>>>,
}

impl Bmc {
    pub fn new(cnf: Arc<Cnf>, bad: Lit, clear: usize, excluded: Vec<Vec<Vec<Lit>>>) -> Self {
        Self { unrolling: Unrolling::of(cnf), bad, clear, constrained: 0, excluded }
    }

    /// Looks for a run of at most `longest` frames, until the clock reads `deadline`.
    pub fn advance(&mut self, longest: usize, deadline: Ticks) -> Result<Option<Trace>> {
        while self.clear < longest && budget::clock() < deadline {
            while self.constrained <= self.clear {
                self.constrain(self.constrained)?;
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

    fn constrain(&mut self, frame: usize) -> Result<()> {
        for cube in self.excluded.iter().skip(frame).flatten() {
            let clause =
                cube.iter().map(|&literal| self.unrolling.copy(!literal, frame)).collect::<Result<Vec<_>>>()?;
            self.unrolling.solver.require(clause);
        }
        self.unrolling.constrain(frame)
    }
}
