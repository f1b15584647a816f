//! The descriptor of one trace, laid out for drawing.

use super::store::{Descriptor, End, Sides, Store};
use crate::base::{Error, Graph, HashMap, Result, StateId, budget};

/// A descriptor in which equal subtrees are one node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tree {
    /// The root comes first, and each node comes before its children.
    pub nodes: Vec<TreeNode>,
}

/// An element and its children, which are indices of [`Tree::nodes`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TreeNode {
    /// The first state.
    pub first: StateId,
    /// The set of inner states and the last state. A point has neither.
    pub rest: Option<(Vec<StateId>, StateId)>,
    /// The descriptors of the proper prefixes.
    pub prefixes: Vec<usize>,
    /// The descriptors of the proper suffixes.
    pub suffixes: Vec<usize>,
}

impl Tree {
    /// The descriptor of `trace`, which must be an interval of `graph`.
    pub fn of(graph: &Graph, trace: &[StateId], depth: usize, sides: Sides, strict: bool) -> Result<Self> {
        if trace.len() <= usize::from(strict) {
            return Err(Error::input("the trace is too short to be an interval"));
        }
        let mut store = Store::new(graph, strict);
        // A deeper descriptor of this trace is the same tree.
        (0..depth.min(trace.len())).try_for_each(|_| store.deepen(sides))?;
        let (mut root, mut found) = (store.point(store.depth(), trace[0])?, Vec::new());
        for (step, pair) in trace.windows(2).enumerate() {
            let Some(edge) = graph.successors(pair[0]).iter().position(|&state| state == pair[1]) else {
                return Err(Error::input(format!("the trace is no path: step {} is not an edge", step + 1)));
            };
            found.clear();
            store.extend(root, End::Last, &mut found)?;
            root.number = found[edge];
        }
        let (mut queue, mut indices, mut nodes) = (vec![root], HashMap::default(), Vec::new());
        while let Some(&descriptor) = queue.get(nodes.len()) {
            let [prefixes, suffixes] = [End::First, End::Last].map(|shared| {
                let index = |&number: &u32| {
                    let child = Descriptor { depth: descriptor.depth - 1, number };
                    *indices.entry(child).or_insert_with(|| (queue.len(), queue.push(child)).0)
                };
                store.parts(descriptor, shared).iter().map(index).collect::<Vec<_>>()
            });
            budget::tick(10 + prefixes.len() + suffixes.len())?;
            let element = store.element(descriptor);
            let rest = (!element.is_point()).then(|| (store.inner_states(element).collect(), element.ends[1]));
            nodes.push(TreeNode { first: element.ends[0], rest, prefixes, suffixes });
        }
        Ok(Self { nodes })
    }

    /// How many nodes it has when none is shared, up to `u64::MAX`.
    pub fn unshared_size(&self) -> u64 {
        let mut sizes = vec![1; self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate().rev() {
            sizes[index] =
                node.prefixes.iter().chain(&node.suffixes).fold(1, |sum: u64, &it| sum.saturating_add(sizes[it]));
        }
        sizes[0]
    }
}
