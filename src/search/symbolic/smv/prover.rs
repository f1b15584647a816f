//! Showing that an expression is false whatever the variables are, without trying their values.

use std::sync::Arc;

use super::encoding::SystemEncoding;
use crate::base::budget::{self, MILLISECOND};
use crate::base::{Error, Result, Stop};
use crate::model::system::{NodeId, System};

/// The work for one expression.
const PROOF_WORK: u64 = 5 * MILLISECOND;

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
        match budget::within(PROOF_WORK, proof) {
            Err(Error::Stopped(Stop::GaveUp)) => Ok(false),
            truth => Ok(truth?.is_false()),
        }
    }
}
