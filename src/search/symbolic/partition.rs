//! Turns the conjuncts of a step into moves: split by a variable that says who moves, and gathered into clusters.

use std::sync::Arc;

use super::bdd::{Bdd, Bit, Diagrams};
use super::moves::{Cluster, Move, keeping};
use crate::base::Result;

/// Conjuncts are joined while the result has at most this many nodes, or no more than they have apart.
const CLUSTER_NODES: usize = 1000;
/// A join is given up after this many steps for each node that the result may have.
const STEPS_PER_NODE: usize = 4;

/// Part of what a step must meet.
pub struct Conjunct {
    pub cluster: Cluster,
    /// The bits whose next values it gives, if it is an assignment.
    pub assigns: Vec<Bit>,
    /// Where those bits now spell a value.
    pub valid: Bdd,
}

/// A variable whose value may say which part of the model moves.
pub struct Selector {
    /// From the lowest digit.
    pub bits: Vec<Bit>,
    pub last_code: u64,
    pub is_input: bool,
}

/// The moves that make up the steps which meet `conjuncts`, on states that have `bits`.
pub fn moves(
    diagrams: &Diagrams,
    conjuncts: &[Conjunct],
    selectors: &[Selector],
    bits: &[Bit],
    inputs: &Arc<[Bit]>,
) -> Result<Vec<Move>> {
    let mut parts = Vec::new();
    let mut kept = Vec::new();
    for conjunct in conjuncts {
        let part = Part::new(conjunct)?;
        if part.is_idle(&conjunct.cluster.relation)? { kept.extend(&conjunct.assigns) } else { parts.push(part) }
    }
    // Splitting pays when the average move leaves a good share of the bits alone.
    let mut best = (bits.len().div_ceil(3), None);
    for selector in selectors {
        let idle = idle_bits(diagrams, &parts, selector, best.0)?;
        if idle > best.0 {
            best = (idle, Some(selector));
        }
    }
    let choices = best.1.map_or(Ok(vec![diagrams.constant(true)]), |selector| selector.choices(diagrams))?;
    let build = |choice: Bdd| {
        let (mut kept, mut clusters) = (kept.clone(), Vec::new());
        if best.1.is_some_and(|selector| !selector.is_input) {
            clusters.push(Cluster::new(choice.clone()));
        }
        for part in &parts {
            if !best.1.is_some_and(|selector| part.reads(selector)) {
                clusters.push(part.conjunct.cluster.clone());
                continue;
            }
            let relation = part.conjunct.cluster.relation.restrict(&choice)?;
            if part.is_idle(&relation)? {
                kept.extend(&part.conjunct.assigns);
            } else {
                clusters.push(Cluster::new(relation));
            }
        }
        kept.sort_unstable();
        let is_kept = |bit| kept.binary_search(&bit).is_ok();
        let relations = clusters.into_iter().map(|cluster| Ok(keeping(cluster, is_kept)?.relation));
        let relations = gather(diagrams, relations.collect::<Result<_>>()?)?;
        let clusters: Vec<_> = relations.into_iter().map(Cluster::new).collect();
        let changed = bits.iter().copied().filter(|&bit| !is_kept(bit)).collect();
        Ok(Move::new(Some(choice), changed, inputs.clone(), &clusters))
    };
    choices.into_iter().map(build).collect()
}

impl Selector {
    fn choices(&self, diagrams: &Diagrams) -> Result<Vec<Bdd>> {
        (0..=self.last_code).map(|code| diagrams.spelling(self.bits.iter().map(|bit| bit.now()), code)).collect()
    }
}

/// A conjunct, and what it comes to when it leaves its bits alone.
struct Part<'a> {
    conjunct: &'a Conjunct,
    idle: Bdd,
}

impl<'a> Part<'a> {
    fn new(conjunct: &'a Conjunct) -> Result<Self> {
        let unchanged = conjunct.valid.diagrams().unchanged(conjunct.assigns.iter().copied())?;
        Ok(Self { conjunct, idle: unchanged.and(&conjunct.valid)? })
    }

    fn is_idle(&self, relation: &Bdd) -> Result<bool> {
        Ok(relation.and(&self.conjunct.valid)? == self.idle)
    }

    fn reads(&self, selector: &Selector) -> bool {
        selector.bits.iter().any(|bit| self.conjunct.cluster.support.binary_search(&bit.now()).is_ok())
    }
}

/// How many bits the average value of `selector` leaves alone, or 0 if that cannot be more than `to_beat`.
fn idle_bits(diagrams: &Diagrams, parts: &[Part], selector: &Selector, to_beat: usize) -> Result<usize> {
    let readers = || parts.iter().filter(|part| !part.conjunct.assigns.is_empty() && part.reads(selector));
    if readers().map(|part| part.conjunct.assigns.len()).sum::<usize>() <= to_beat {
        return Ok(0);
    }
    let (choices, mut idle) = (selector.choices(diagrams)?, 0);
    for choice in &choices {
        for part in readers() {
            if part.is_idle(&part.conjunct.cluster.relation.restrict(choice)?)? {
                idle += part.conjunct.assigns.len();
            }
        }
    }
    Ok(idle / choices.len())
}

/// The same conjunction in fewer parts, at least one. Only neighbours are joined.
pub fn gather(diagrams: &Diagrams, relations: Vec<Bdd>) -> Result<Vec<Bdd>> {
    let sized: Vec<_> = relations.into_iter().filter(|one| !one.is_true()).map(|one| (one.size(), one)).collect();
    if sized.is_empty() {
        return Ok(vec![diagrams.constant(true)]);
    }
    Ok(gather_halves(&sized)?.into_iter().map(|(_, relation)| relation).collect())
}

fn gather_halves(sized: &[(usize, Bdd)]) -> Result<Vec<(usize, Bdd)>> {
    if sized.len() == 1 {
        return Ok(sized.to_vec());
    }
    let (left, right) = sized.split_at(sized.len() / 2);
    let (mut left, mut right) = (gather_halves(left)?, gather_halves(right)?);
    let (a, b) = (&left[left.len() - 1], &right[0]);
    let limit = CLUSTER_NODES.max(a.0 + b.0);
    let joined = a.1.and_within(&b.1, STEPS_PER_NODE * limit)?.map(|joined| (joined.size(), joined));
    if let Some(joined) = joined.filter(|joined| joined.0 <= limit) {
        left.pop();
        right[0] = joined;
    }
    left.append(&mut right);
    Ok(left)
}
