//! The signals of a circuit that no simulation has told apart.

use super::reduction::Leaders;
use crate::base::HashMap;
use crate::solver::aig::Signal;

/// Classes of nodes that have been equal, or opposite, in every case so far. The first node of each is its leader.
pub struct Classes {
    pub leaders: Leaders,
    /// The nodes that lead no class, in order.
    followers: Vec<u32>,
}

impl Classes {
    /// One class of all nodes, as they are in the first of the cases of `values`.
    pub fn new(values: &[u64]) -> Self {
        Self {
            leaders: values.iter().map(|value| Signal::constant(value & 1 == 1)).collect(),
            followers: (1..values.len() as u32).collect(),
        }
    }

    /// How many nodes have a leader other than themselves.
    pub fn merged(&self) -> usize {
        self.followers.len()
    }

    /// Splits the classes by the `cases` of `values`, and gives the number of nodes that left their leader.
    pub fn split(&mut self, values: &[u64], cases: u64) -> usize {
        let (mut new_leaders, mut moved) = (HashMap::default(), 0);
        self.followers.retain(|&node| {
            let (node, leader) = (node as usize, self.leaders[node as usize]);
            let difference = (values[node] ^ leader.among(values)) & cases;
            if difference == 0 {
                return true;
            }
            moved += 1;
            let aligned = Signal::new(node).negated_if(leader.is_negated());
            let new_leader = *new_leaders.entry((leader.index(), difference)).or_insert(aligned);
            self.leaders[node] = new_leader.negated_if(leader.is_negated());
            new_leader != aligned
        });
        moved
    }

    /// Puts `node` in a class of its own.
    pub fn release(&mut self, node: usize) {
        self.leaders[node] = Signal::new(node);
        self.followers.retain(|&follower| follower as usize != node);
    }
}
