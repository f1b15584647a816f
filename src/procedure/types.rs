//! What the types of a system rule out, with no search of its states.

use std::sync::Arc;

use super::interface::{Attempt, Procedure, Progress};
use super::problem::Backend;
use super::question::{Finding, Goal, Question};
use crate::base::Result;
use crate::base::budget::Ticks;
use crate::model::system::{NodeId, System};
use crate::search::Refuter;

/// Proves that a system has no fault, or no dead end, where no valuation at all has one.
pub struct Types<'a>(pub &'a Arc<System>);

/// Conditions that are to be false for all values.
struct Refutation<'a>(&'a Arc<System>, Vec<NodeId>);

impl Procedure for Types<'_> {
    fn backend(&self) -> Backend {
        Backend::Symbolic
    }

    fn start(&self, question: &Question) -> Option<Box<dyn Attempt + '_>> {
        let conditions = match question {
            Question::Reach(Goal::DeadEnd) if self.0.is_total() => Vec::new(),
            Question::Reach(Goal::Fault(atoms)) => {
                let rules = self.0.initial.iter().chain(&self.0.step).map(|rule| rule.test.fails);
                rules.chain(atoms.iter().map(|&atom| self.0.atom(atom).test.fails)).collect()
            }
            _ => return None,
        };
        Some(Box::new(Refutation(self.0, conditions)))
    }
}

impl Attempt for Refutation<'_> {
    fn advance(&mut self, _: Ticks) -> Result<Progress> {
        let mut refuter = Refuter::new(self.0);
        while let Some(&condition) = self.1.last() {
            if !refuter.is_never_true(condition)? {
                return Ok(Progress::Retired);
            }
            self.1.pop();
        }
        Ok(Progress::Solved(Finding::Proved.into()))
    }
}
