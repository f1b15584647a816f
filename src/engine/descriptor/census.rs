//! Counts all the descriptors of a model, one depth after another.

use super::store::{Descriptor, End, Sides, Store};
use crate::base::{Graph, StateId, Stop, budget};

/// The descriptors of all the traces of a graph, from any state.
pub struct Census<'g> {
    store: Store<'g>,
    states: usize,
    sides: Sides,
    /// How many depths are done.
    done: usize,
    nodes: u64,
    /// For each set of the last depth that is done, the size of its trees in all.
    weights: Vec<u128>,
}

/// What one depth has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Count {
    /// Its descriptors.
    pub descriptors: u64,
    /// The distinct nodes that are stored for them: the descriptors of this depth and of all below.
    pub nodes: u64,
    /// How many nodes its trees would have in all if they shared none, unless that is past `u128`.
    pub unshared: Option<u128>,
    /// The memory in use for this depth and all below.
    pub bytes: u64,
}

impl<'g> Census<'g> {
    /// A census that has counted nothing yet.
    pub fn new(graph: &'g Graph, sides: Sides, strict: bool) -> Self {
        Self { store: Store::new(graph, strict), states: graph.states(), sides, done: 0, nodes: 0, weights: Vec::new() }
    }

    /// Counts the next depth, starting with 0. After a stop, only [`Self::at_least`] is of use.
    pub fn next_depth(&mut self) -> Result<Count, Stop> {
        let depth = self.done;
        if depth > 0 {
            self.store.deepen(self.sides)?;
        }
        for state in 0..self.states {
            self.store.point(depth, StateId::new(state))?;
        }
        // Descriptors are numbered as they are found, so the store is its own queue.
        let (mut next, mut found) = (0, Vec::new());
        while next < self.store.count(depth) {
            self.store.extend(Descriptor { depth, number: next as u32 }, End::Last, &mut found)?;
            found.clear();
            next += 1;
        }
        self.weights = if depth == 0 { vec![0] } else { self.weigh_sets(depth)? };
        let trees = self.descriptors(depth).filter(|&tree| self.store.is_interval(tree));
        let unshared = trees.fold(0, |sum, tree| self.size(tree).saturating_add(sum));
        let descriptors = self.store.intervals(depth) as u64;
        self.nodes += descriptors;
        self.done += 1;
        let unshared = (unshared < u128::MAX).then_some(unshared);
        Ok(Count { descriptors, nodes: self.nodes, unshared, bytes: self.store.bytes() as u64 })
    }

    /// A lower bound for the depth that was cut short: those found, or those of the depth before if they are more.
    pub fn at_least(&self) -> u64 {
        (0..=self.store.depth()).map(|depth| self.store.intervals(depth) as u64).max().unwrap_or(0)
    }

    fn descriptors(&self, depth: usize) -> impl Iterator<Item = Descriptor> + use<> {
        (0..self.store.count(depth) as u32).map(move |number| Descriptor { depth, number })
    }

    fn weigh_sets(&self, depth: usize) -> Result<Vec<u128>, Stop> {
        let sets = self.store.sets(depth);
        budget::reserve((size_of::<u128>() * (sets.len() + self.store.count(depth - 1))) as u64)?;
        let sizes: Vec<_> = self.descriptors(depth - 1).map(|tree| self.size(tree)).collect();
        let mut weights = Vec::with_capacity(sets.len());
        for members in (0..sets.len() as u32).map(|set| sets.get(set)) {
            budget::tick(1 + members.len() / 8)?;
            weights.push(members.iter().fold(0, |sum, &tree| sizes[tree as usize].saturating_add(sum)));
        }
        Ok(weights)
    }

    /// The nodes of a tree whose depth was weighed last.
    fn size(&self, tree: Descriptor) -> u128 {
        self.store.part_sets(tree).iter().fold(1, |sum, &set| self.weights[set as usize].saturating_add(sum))
    }
}
