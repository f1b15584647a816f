//! Several systems over the same variables, in diagrams that can be combined.

use std::sync::Arc;

use super::Exploration;
use super::encoding::SystemEncoding;
use super::layout::Layout;
use crate::base::Result;
use crate::model::system::{NodeId, System};
use crate::search::symbolic::space::Symbolic;
use crate::solver::bdd::{Bdd, Bit};

/// The bits for some variables, and their order.
pub struct CommonOrder(SystemEncoding);

impl CommonOrder {
    /// One that suits the rules of `system`.
    pub fn new(system: &Arc<System>) -> Result<Self> {
        SystemEncoding::new(system, None).map(Self)
    }

    /// The reachable states of `system`, which has the same variables and inputs. A fault is an error.
    pub fn explore(&self, system: &Arc<System>) -> Result<Symbolic> {
        let (layout, manager) = (Layout::new(system), self.0.manager.clone());
        Exploration::encoded(SystemEncoding { system: system.clone(), layout, manager })?.finish()
    }

    /// The bits of each variable.
    pub(in crate::search::symbolic) fn bits(&self) -> &[Vec<Bit>] {
        self.0.layout.variables()
    }

    /// Where each of `nodes` is true.
    pub(in crate::search::symbolic) fn truths(&self, nodes: &[NodeId]) -> Result<Vec<Bdd>> {
        let mut circuit = self.0.circuit();
        nodes.iter().map(|&node| circuit.truth(node)).collect()
    }
}
