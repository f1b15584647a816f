//! A set of expressions, with the variables that they read.

use super::domain::Domain;
use super::node::{Node, NodeId, Op};
use crate::base::{HashSet, Result, budget};

/// Expressions as a directed acyclic graph.
#[derive(Clone, Debug, Default)]
pub struct Dag {
    /// The state variables. Each is read in the current state or in the next.
    pub variables: Vec<Variable>,
    /// The inputs of a step.
    pub inputs: Vec<Variable>,
    /// The expressions, no two alike. Operands come before their users. Some may be unused.
    pub nodes: Vec<Node>,
}

impl Dag {
    /// The node with that id.
    #[inline]
    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }

    /// The domain of the variable that `op` reads, if it reads one.
    pub fn domain(&self, op: Op) -> Option<&Domain> {
        self.declaration(op).map(|variable| &variable.domain)
    }

    /// The variable or the input that `op` reads, if it reads one.
    pub(crate) fn declaration(&self, op: Op) -> Option<&Variable> {
        match op {
            Op::Current(variable) | Op::Next(variable) => Some(&self.variables[variable.index()]),
            Op::Input(input) => Some(&self.inputs[input.index()]),
            _ => None,
        }
    }

    /// The variables and inputs that `roots` read, in the order of their nodes.
    pub(crate) fn support(&self, roots: impl IntoIterator<Item = NodeId>) -> Result<Vec<Op>> {
        let mut leaves = self.below(roots)?;
        leaves.retain(|&id| self.domain(self.node(id).op).is_some());
        leaves.sort_unstable();
        Ok(leaves.into_iter().map(|id| self.node(id).op).collect())
    }

    /// `roots` and all that they are made of, each once.
    pub(crate) fn below(&self, roots: impl IntoIterator<Item = NodeId>) -> Result<Vec<NodeId>> {
        let (mut ahead, mut seen, mut found) = (Vec::from_iter(roots), HashSet::default(), Vec::new());
        while let Some(id) = ahead.pop() {
            budget::tick(1)?;
            if seen.insert(id) {
                ahead.extend(&self.node(id).operands);
                found.push(id);
            }
        }
        Ok(found)
    }
}

/// A state variable or an input.
#[derive(Clone, Debug)]
pub struct Variable {
    /// Its full name, such as `p1.queue[0]`.
    pub name: String,
    /// Its values.
    pub domain: Domain,
}
