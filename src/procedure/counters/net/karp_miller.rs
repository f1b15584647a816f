//! The coverability graph of a net that only adds constants (Karp and Miller 1969). Where a run comes back to a location
//! with more tokens, those places can have any number. The graph is finite, and covers just what the net can.

use super::transitions::{Demand, Net, count};
use crate::base::{Interner, Result, Stop, budget};

/// Any number of tokens.
pub const OMEGA: u32 = u32::MAX;

pub struct Cover {
    /// A location and the tokens of each place.
    pub nodes: Interner<(usize, Vec<u32>)>,
    /// From a node, by an edge of the program, to a node.
    pub arcs: Vec<(usize, usize, usize)>,
    /// The node from which each was first met.
    parents: Vec<Option<usize>>,
}

/// How much of the graph is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// Every arc, so that its cycles are those of the net.
    Arcs,
    /// Enough nodes to cover all.
    Nodes,
    /// The same, but no more once a place is unbounded.
    Bounded,
}

pub fn is_below(lower: &[u32], upper: &[u32]) -> bool {
    lower.iter().zip(upper).all(|(lower, upper)| lower <= upper)
}

/// Whether a node with `tokens` covers a marking that meets `demand`.
pub fn meets(tokens: &[u32], demand: &Demand) -> bool {
    demand.least.iter().all(|&(place, least)| tokens[place as usize] >= least)
        && demand.sums.iter().all(|sum| sum.value_on(tokens) >= 0)
}

impl Cover {
    /// It gives up on any other kind of net.
    pub fn new(net: &Net, extent: Extent) -> Result<Self> {
        if !net.is_exact || !net.transitions.iter().all(|transition| transition.is_additive()) {
            return Err(Stop::GaveUp.into());
        }
        let first = |(location, ranges): &(usize, Vec<(u32, Option<u32>)>)| {
            (*location, Vec::from_iter(ranges.iter().map(|range| range.1.unwrap_or(OMEGA))))
        };
        let nodes = Interner::from_iter(net.starts.iter().map(first));
        let mut cover = Self { parents: vec![None; nodes.values().len()], nodes, arcs: Vec::new() };
        // The nodes of each location that no other covers.
        let mut greatest = vec![Vec::<usize>::new(); net.program.locations.len()];
        let mut open = Vec::from_iter(0..cover.parents.len());
        while let Some(node) = open.pop() {
            let (location, tokens) = cover.nodes[node].clone();
            if extent == Extent::Bounded && tokens.contains(&OMEGA) {
                break;
            } else if extent == Extent::Nodes {
                budget::tick(2 * greatest[location].len())?;
                if greatest[location].iter().any(|&other| is_below(&tokens, &cover.nodes[other].1)) {
                    continue;
                }
                greatest[location].retain(|&other| !is_below(&cover.nodes[other].1, &tokens));
                greatest[location].push(node);
            }
            let known = open.len();
            for transition in net.leaving(location) {
                budget::tick(1)?;
                if !meets(&tokens, &transition.guard) {
                    continue;
                }
                let mut next = tokens.clone();
                for (place, new) in transition.updates.iter().filter(|update| tokens[update.0 as usize] != OMEGA) {
                    next[*place as usize] = count(i64::from(tokens[*place as usize]) + new.constant)?;
                }
                let target = cover.add(node, (transition.to, next), &mut open)?;
                cover.arcs.extend((extent == Extent::Arcs).then_some((node, transition.edge, target)));
            }
            // The most tokens first, since those cover the most.
            open[known..].sort_by_cached_key(|&it| cover.nodes[it].1.iter().map(|&it| u64::from(it)).sum::<u64>());
        }
        Ok(cover)
    }

    fn add(
        &mut self,
        parent: usize,
        (location, mut tokens): (usize, Vec<u32>),
        open: &mut Vec<usize>,
    ) -> Result<usize> {
        budget::tick(20 + tokens.len() / 2)?;
        if let Some(known) = self.nodes.get(&(location, tokens.clone())) {
            return Ok(known);
        }
        for (own, earlier) in std::iter::successors(Some(parent), |&it| self.parents[it]).map(|it| &self.nodes[it]) {
            budget::tick(2)?;
            if *own == location && is_below(earlier, &tokens) {
                tokens.iter_mut().zip(earlier).filter(|(now, then)| **now > **then).for_each(|(now, _)| *now = OMEGA);
            }
        }
        let node = self.nodes.intern((location, tokens));
        if node == self.parents.len() {
            self.parents.push(Some(parent));
            open.push(node);
        }
        Ok(node)
    }
}
