//! Showing that an expression is false whatever the variables are, without trying their values.

use std::sync::Arc;

use super::encoding::SystemEncoding;
use crate::base::{Result, budget};
use crate::model::system::{NodeId, System};

/// Proves things about one system. It costs nothing until it is asked.
pub struct Prover<'a> {
    system: &'a Arc<System>,
    encoding: Option<SystemEncoding>,
}

impl<'a> Prover<'a> {
    pub fn new(system: &'a Arc<System>) -> Self {
        Self { system, encoding: None }
    }

    /// Whether a Boolean node is false for all values. One that is not quick to decide counts as not so.
    pub fn is_never_true(&mut self, node: NodeId) -> Result<bool> {
        let encoding = match &mut self.encoding {
            Some(encoding) => encoding,
            none => none.insert(SystemEncoding::new(self.system, None)?),
        };
        let proof = || {
            let mut circuit = encoding.circuit();
            let truth = circuit.truth(node)?;
            self.system.support([node])?.into_iter().try_fold(truth, |truth, read| truth.and(&circuit.valid(read)?))
        };
        Ok(budget::within(budget::tuning().type_proof, proof)?.is_some_and(|truth| truth.is_false()))
    }
}
