//! Directed graphs in compressed rows.

use fixedbitset::FixedBitSet;

use super::budget::{self, Stop};
use super::ids::StateId;
use super::prefetch;

/// Up to this many states, fetching ahead gains nothing.
const FITS_IN_CACHE: usize = 1 << 15;

/// For each state, its successors. Four bytes an edge and eight a state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Graph {
    starts: Vec<usize>,
    targets: Vec<StateId>,
}

impl Default for Graph {
    fn default() -> Self {
        Self { starts: vec![0], targets: Vec::new() }
    }
}

impl Graph {
    /// How far ahead in a queue [`Self::prefetch`] fetches the entries of successors.
    pub const NEAR: usize = 4;

    /// The graph on `states` states with the given edges, each row in the order given. Walks the edges twice.
    pub fn from_edges(states: usize, edges: impl Iterator<Item = (StateId, StateId)> + Clone) -> Self {
        let mut starts = vec![0; states + 2];
        edges.clone().for_each(|(source, _)| starts[source.index() + 2] += 1);
        for state in 2..starts.len() {
            starts[state] += starts[state - 1];
        }
        let mut targets = vec![StateId::default(); starts[states + 1]];
        edges.for_each(|(source, target)| {
            let next = &mut starts[source.index() + 1];
            targets[*next] = target;
            *next += 1;
        });
        starts.pop();
        Self { starts, targets }
    }

    /// Adds the next state, with its successors.
    pub fn push(&mut self, successors: impl IntoIterator<Item = StateId>) {
        self.targets.extend(successors);
        self.starts.push(self.targets.len());
    }

    /// How many states it has.
    pub fn states(&self) -> usize {
        self.starts.len() - 1
    }

    /// How many edges it has.
    pub fn edge_count(&self) -> usize {
        self.targets.len()
    }

    /// The successors of `state`.
    #[inline]
    pub fn successors(&self, state: StateId) -> &[StateId] {
        &self.targets[self.starts[state.index()]..self.starts[state.index() + 1]]
    }

    /// For a search that knows which states are `upcoming`, by their distance in its queue: starts to fetch their
    /// successors, and those successors' entries in `arrays`. On a large graph a search mostly waits for memory.
    #[inline(always)]
    pub fn prefetch(&self, upcoming: impl Fn(usize) -> Option<StateId>, arrays: &[&[u32]]) {
        if self.states() <= FITS_IN_CACHE {
            return;
        }
        if let (Some(near), Some(middle), Some(far)) =
            (upcoming(Self::NEAR), upcoming(2 * Self::NEAR), upcoming(3 * Self::NEAR))
        {
            prefetch(&self.starts, far.index());
            prefetch(&self.targets, self.starts[middle.index()]);
            for target in self.successors(near) {
                arrays.iter().for_each(|array| prefetch(array, target.index()));
            }
            arrays.iter().for_each(|array| prefetch(array, near.index()));
        }
    }

    /// For a search that is about to look at the successors of `state` and go on to one: starts to fetch their
    /// entries in `arrays`, and where their own successors are.
    #[inline(always)]
    pub fn prefetch_successors(&self, state: StateId, arrays: &[&[u32]]) {
        for target in self.successors(state).iter().filter(|_| self.states() > FITS_IN_CACHE) {
            arrays.iter().for_each(|array| prefetch(array, target.index()));
            prefetch(&self.starts, target.index());
        }
    }

    /// `from`, and what it reaches through `within`.
    pub fn reach(&self, from: &FixedBitSet, within: &FixedBitSet) -> Result<FixedBitSet, Stop> {
        let mut open = within.clone();
        open.difference_with(from);
        let (mut queue, mut next) = (Vec::from_iter(from.ones().map(StateId::new)), 0);
        while let Some(&state) = queue.get(next) {
            budget::tick(1 + self.successors(state).len() / 2)?;
            for &target in self.successors(state) {
                if open[target.index()] {
                    open.remove(target.index());
                    queue.push(target);
                }
            }
            next += 1;
        }
        open.symmetric_difference_with(within);
        open.union_with(from);
        Ok(open)
    }

    /// Every edge, by source.
    pub fn edges(&self) -> impl Iterator<Item = (StateId, StateId)> + Clone {
        let states = (0..self.states()).map(StateId::new);
        states.flat_map(|source| self.successors(source).iter().map(move |&target| (source, target)))
    }

    /// The graph with every edge turned round.
    pub fn reversed(&self) -> Self {
        Self::from_edges(self.states(), self.edges().map(|(source, target)| (target, source)))
    }
}
