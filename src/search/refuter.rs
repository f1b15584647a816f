//! Showing that a condition of a system is false whatever its variables are, reachable or not.

use std::sync::Arc;

use super::symbolic::Prover;
use crate::base::Result;
use crate::base::budget::{self, MILLISECOND};
use crate::model::system::{NodeId, System};
use crate::solver::propagation::{Constraint, Solver};

/// The work for trying values, which settles most conditions before any BDD is made.
const TRIAL_WORK: u64 = MILLISECOND / 8;

/// Refutes conditions of one system. It costs nothing until it is asked.
pub struct Refuter<'a> {
    system: &'a Arc<System>,
    solver: Option<Solver>,
    prover: Prover<'a>,
}

impl<'a> Refuter<'a> {
    /// One for `system`.
    pub fn new(system: &'a Arc<System>) -> Self {
        Self { system, solver: None, prover: Prover::new(system) }
    }

    /// Whether a Boolean node is false for all values. One that is not quick to decide counts as not so.
    pub fn is_never_true(&mut self, node: NodeId) -> Result<bool> {
        if node == NodeId::FALSE {
            return Ok(true);
        }
        let solver = self.solver.get_or_insert_with(|| Solver::new(self.system, false));
        match budget::within(TRIAL_WORK, || self.system.solution(solver, &[Constraint::Is(node, true)]))? {
            Some(found) => Ok(found.is_none()),
            None => self.prover.is_never_true(node),
        }
    }
}
