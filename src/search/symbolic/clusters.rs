//! A conjunction as a few diagrams of modest size.

use std::sync::Arc;

use crate::base::Result;
use crate::base::budget::tuning;
use crate::solver::bdd::{Bdd, Bit, Manager, Var};

/// A join is given up after this many steps for each node that the result may have.
const STEPS_PER_NODE: usize = 4;

/// One conjunct of a partition.
#[derive(Clone)]
pub struct Cluster {
    pub relation: Bdd,
    pub support: Arc<[Var]>,
}

impl Cluster {
    pub fn new(relation: Bdd) -> Self {
        Self { support: relation.support().into(), relation }
    }
}

/// `cluster` given that some bits do not change: their next variables are replaced by their current ones.
pub fn with_frame(cluster: Cluster, is_kept: impl Fn(Bit) -> bool) -> Result<Cluster> {
    let named: Vec<Var> = cluster.support.iter().copied().filter(|var| var.is_next() && is_kept(var.bit())).collect();
    if named.is_empty() {
        return Ok(cluster);
    }
    let manager = cluster.relation.manager();
    let unchanged = manager.unchanged(named.iter().map(|var| var.bit()))?;
    Ok(Cluster::new(cluster.relation.and_exists(&unchanged, &manager.quantification(named, []))?))
}

/// The same conjunction in fewer parts, at least one. Neighbours are joined while the result has at most
/// `Tuning::cluster_nodes`, or no more than they have apart.
pub fn clustered(manager: &Manager, relations: Vec<Bdd>) -> Result<Vec<Bdd>> {
    let sized: Vec<_> = relations.into_iter().filter(|one| !one.is_true()).map(|one| (one.size(), one)).collect();
    if sized.is_empty() {
        return Ok(vec![manager.constant(true)]);
    }
    Ok(cluster_halves(&sized)?.into_iter().map(|(_, relation)| relation).collect())
}

fn cluster_halves(sized: &[(usize, Bdd)]) -> Result<Vec<(usize, Bdd)>> {
    if sized.len() == 1 {
        return Ok(sized.to_vec());
    }
    let (left, right) = sized.split_at(sized.len() / 2);
    let (mut left, mut right) = (cluster_halves(left)?, cluster_halves(right)?);
    let (a, b) = (&left[left.len() - 1], &right[0]);
    let limit = tuning().cluster_nodes.max(a.0 + b.0);
    let joined = a.1.and_within(&b.1, STEPS_PER_NODE * limit)?.map(|joined| (joined.size(), joined));
    if let Some(joined) = joined.filter(|joined| joined.0 <= limit) {
        left.pop();
        right[0] = joined;
    }
    left.append(&mut right);
    Ok(left)
}
