//! Turns the conjuncts of a step into moves: split by a variable that says who moves, and gathered into clusters.

use std::cmp::Reverse;
use std::sync::Arc;

use super::clusters::{Cluster, gather, keeping};
use super::moves::Move;
use crate::base::{Result, budget};
use crate::solver::bdd::{Bdd, Bit, Manager};

/// How many selectors are tried, and on how many of their values.
const CANDIDATES: usize = 3;
const SAMPLES: usize = 6;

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
    manager: &Manager,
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
    let selector = best_selector(manager, &parts, selectors)?;
    let choices = selector.map_or(Ok(vec![manager.constant(true)]), |selector| selector.choices(manager))?;
    let build = |choice: Bdd| {
        let (mut kept, mut clusters) = (kept.clone(), Vec::new());
        if selector.is_some_and(|selector| !selector.is_input) {
            clusters.push(Cluster::new(choice.clone()));
        }
        for part in &parts {
            if !selector.is_some_and(|selector| part.reads(selector)) {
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
        let relations = gather(manager, relations.collect::<Result<_>>()?)?;
        let clusters: Vec<_> = relations.into_iter().map(Cluster::new).collect();
        let changed = bits.iter().copied().filter(|&bit| !is_kept(bit)).collect();
        Ok(Move::new(Some(choice), changed, inputs.clone(), &clusters))
    };
    choices.into_iter().map(build).collect()
}

impl Selector {
    fn choices(&self, manager: &Manager) -> Result<Vec<Bdd>> {
        (0..=self.last_code).map(|code| manager.cube_of(self.bits.iter().map(|bit| bit.now()), code)).collect()
    }
}

/// A conjunct, and what it comes to when it leaves its bits alone.
struct Part<'a> {
    conjunct: &'a Conjunct,
    idle: Bdd,
}

impl<'a> Part<'a> {
    fn new(conjunct: &'a Conjunct) -> Result<Self> {
        let unchanged = conjunct.valid.manager().unchanged(conjunct.assigns.iter().copied())?;
        Ok(Self { conjunct, idle: unchanged.and(&conjunct.valid)? })
    }

    fn is_idle(&self, relation: &Bdd) -> Result<bool> {
        Ok(relation.and(&self.conjunct.valid)? == self.idle)
    }

    fn reads(&self, selector: &Selector) -> bool {
        selector.bits.iter().any(|bit| self.conjunct.cluster.support.binary_search(&bit.now()).is_ok())
    }
}

/// The selector whose average value leaves the most bits alone, if that is a good share of them.
fn best_selector<'a>(manager: &Manager, parts: &[Part], selectors: &'a [Selector]) -> Result<Option<&'a Selector>> {
    let bits = |part: &Part| part.conjunct.assigns.len();
    let readers = |selector: &'a Selector| parts.iter().filter(move |part| bits(part) > 0 && part.reads(selector));
    let mut candidates: Vec<_> = selectors.iter().map(|one| (readers(one).map(bits).sum::<usize>(), one)).collect();
    budget::tick(selectors.len() * parts.len())?;
    candidates.sort_by_key(|&(read_by, _)| Reverse(read_by));
    let mut best = (parts.iter().map(bits).sum::<usize>() / 3, None);
    for (read_by, selector) in candidates.into_iter().take(CANDIDATES) {
        if read_by <= best.0 {
            break;
        }
        let choices = selector.choices(manager)?;
        let samples = choices.iter().step_by(choices.len().div_ceil(SAMPLES));
        let mut idle = 0;
        for choice in samples.clone() {
            for part in readers(selector) {
                if part.is_idle(&part.conjunct.cluster.relation.restrict(choice)?)? {
                    idle += bits(part);
                }
            }
        }
        if idle / samples.len() > best.0 {
            best = (idle / samples.len(), Some(selector));
        }
    }
    Ok(best.1)
}
