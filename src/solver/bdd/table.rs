//! The nodes, the unique table that finds each by its contents, and the order of the variables.
//!
//! Making a node is mostly waiting for memory. So the first node that is made on top of a child is found through that
//! child, which was just in use. Only the others go in the hash table.

use fixedbitset::FixedBitSet;

use super::var::{Bit, Var};
use crate::base::{Stop, budget, signed_id_type};

const FIRST_CAPACITY: usize = 1 << 10;
/// With no more nodes than this, no edge has its top bit set, which the cache relies on.
const MOST_NODES: usize = 1 << 30;
/// The hash table is at most half full, so that most searches end at their first slot.
const SLOTS_PER_NODE: usize = 2;

signed_id_type! {
    /// A function: a node, or its complement.
    pub(super) Edge
}

impl Edge {
    #[inline]
    pub fn is_constant(self) -> bool {
        self.index() == 0
    }

    /// This function, complemented if `other` is.
    #[inline]
    pub fn signed_as(self, other: Self) -> Self {
        self.negated_if(other.is_negated())
    }
}

/// A variable's place in the order. It counts from the bottom, so that adding variables on top changes no node.
pub(super) type Level = i32;
/// The level of the constants, and of nodes that are free.
pub(super) const TERMINAL: Level = -1;

/// The function that is `high` where the variable at `level` is set, and `low` elsewhere.
/// So that each function has one form, `high` is never complemented.
#[derive(Clone, Copy)]
pub(super) struct Node {
    pub level: Level,
    pub high: Edge,
    pub low: Edge,
    /// The first node that was made with this one as its [`Self::anchor`]. A constant if there is none.
    parent: Edge,
}

impl Node {
    #[inline(always)]
    pub fn new(level: Level, high: Edge, low: Edge) -> Self {
        Self { level, high, low, parent: Edge::TRUE }
    }

    #[inline(always)]
    fn is(self, other: Self) -> bool {
        (self.level, self.high, self.low) == (other.level, other.high, other.low)
    }

    /// The index of the child at which the search for this node starts.
    #[inline(always)]
    fn anchor(self) -> usize {
        self.high.max(self.low).index()
    }

    #[inline(always)]
    fn hash(self) -> u64 {
        let children = u64::from(self.high.0) << 32 | u64::from(self.low.0);
        let product =
            u128::from(children ^ (self.level as u64).wrapping_mul(0xd6e8_feb8_6659_fd93)) * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    }
}

/// A function with its two cofactors by its top variable.
#[derive(Clone, Copy)]
pub(super) struct Cofactors {
    pub edge: Edge,
    pub level: Level,
    pub high: Edge,
    pub low: Edge,
}

impl Cofactors {
    /// Those by the variable at `level`, which is not below the top variable.
    #[inline(always)]
    pub fn at(self, level: Level) -> (Edge, Edge) {
        if self.level == level { (self.high, self.low) } else { (self.edge, self.edge) }
    }
}

/// All nodes of a manager. A node keeps its index for as long as it lives.
pub(super) struct Table {
    /// The first is the constant.
    pub nodes: Vec<Node>,
    /// The hash table, with linear probing. A slot has zero, or a node's index with part of the node's hash in the
    /// high bits that no index needs. So a search reads hardly any node but the one that it finds.
    slots: Vec<u32>,
    /// The first free node, whose `low` is the next. A constant ends the list.
    free: Edge,
    used: usize,
    /// No room is made for more nodes than this.
    pub most_nodes: usize,
    /// By level.
    pub vars: Vec<Var>,
    /// By variable.
    levels: Vec<Level>,
}

impl Table {
    pub fn new() -> Self {
        Self {
            nodes: vec![Node::new(TERMINAL, Edge::TRUE, Edge::TRUE)],
            slots: vec![0; SLOTS_PER_NODE * FIRST_CAPACITY],
            free: Edge::TRUE,
            used: 1,
            most_nodes: MOST_NODES,
            vars: Vec::new(),
            levels: Vec::new(),
        }
    }

    /// How many nodes are in use, garbage included.
    #[inline]
    pub fn used(&self) -> usize {
        self.used
    }

    #[inline]
    fn capacity(&self) -> usize {
        self.slots.len() / SLOTS_PER_NODE
    }

    pub fn level_of(&self, var: Var) -> Level {
        self.levels[var.index()]
    }

    pub fn var_at(&self, level: Level) -> Var {
        self.vars[level as usize]
    }

    /// Puts the next unused `bits`, in any order, on top: the last uppermost.
    pub fn add_on_top(&mut self, bits: impl Iterator<Item = Bit>) {
        self.vars.extend(bits.flat_map(|bit| [bit.next(), bit.now()]));
        self.index_levels();
    }

    fn index_levels(&mut self) {
        self.levels.resize(self.vars.len(), TERMINAL);
        self.vars.iter().zip(0..).for_each(|(var, level)| self.levels[var.index()] = level);
    }

    #[inline(always)]
    pub fn cofactors(&self, edge: Edge) -> Cofactors {
        let Node { level, high, low, .. } = self.nodes[edge.index()];
        Cofactors { edge, level, high: high.signed_as(edge), low: low.signed_as(edge) }
    }

    /// The function that is `high` where the variable at `level` is set, and `low` elsewhere.
    #[inline(always)]
    pub fn make(&mut self, level: Level, high: Edge, low: Edge) -> Result<Edge, Stop> {
        if high == low {
            return Ok(high);
        }
        if self.used == self.capacity() {
            self.reserve(1)?;
        }
        Ok(self.find_or_add(Node::new(level, high.positive(), low.signed_as(high))).signed_as(high))
    }

    #[inline(always)]
    fn find_or_add(&mut self, node: Node) -> Edge {
        let parent = self.nodes[node.anchor()].parent;
        if parent.is_constant() {
            let edge = self.allocate(node);
            self.nodes[node.anchor()].parent = edge;
            return edge;
        }
        if self.nodes[parent.index()].is(node) {
            return parent;
        }
        let ((mut at, tag), mask) = (self.home(node), self.slots.len() - 1);
        loop {
            let slot = self.slots[at];
            if slot == 0 {
                let edge = self.allocate(node);
                self.slots[at] = tag | edge.index() as u32;
                return edge;
            }
            let index = (slot ^ tag) as usize;
            if index <= mask && self.nodes[index].is(node) {
                return Edge::new(index);
            }
            at = (at + 1) & mask;
        }
    }

    /// The slot where the search for `node` starts, and the high bits that its slot has.
    #[inline(always)]
    fn home(&self, node: Node) -> (usize, u32) {
        let (hash, mask) = (node.hash(), self.slots.len() - 1);
        ((hash >> 32) as usize & mask, hash as u32 & !(mask as u32))
    }

    /// Stores a node in room that has been reserved, where no search finds it until [`Self::reindex`].
    #[inline(always)]
    pub fn allocate(&mut self, node: Node) -> Edge {
        self.used += 1;
        if self.free.is_constant() {
            self.nodes.push(node);
            return Edge::new(self.nodes.len() - 1);
        }
        let edge = self.free;
        self.free = std::mem::replace(&mut self.nodes[edge.index()], node).low;
        edge
    }

    /// Frees a node. Searches may still find it until [`Self::reindex`].
    pub fn release(&mut self, edge: Edge) {
        self.nodes[edge.index()] = Node::new(TERMINAL, Edge::TRUE, self.free);
        self.free = edge;
        self.used -= 1;
    }

    /// Makes room for `more` nodes. If that fails, nothing has changed.
    #[cold]
    pub fn reserve(&mut self, more: usize) -> Result<(), Stop> {
        let capacity = (self.used + more).next_power_of_two();
        if self.used + more > self.most_nodes {
            return Err(Stop::Memory);
        } else if capacity > self.capacity() {
            grow(&mut self.nodes, capacity)?;
            grow(&mut self.slots, SLOTS_PER_NODE * capacity)?;
            self.rehash(capacity);
        }
        Ok(())
    }

    /// Frees the nodes that `roots` do not reach, and gives those that are left.
    pub fn collect(&mut self, roots: impl Iterator<Item = Edge>) -> FixedBitSet {
        let (mut live, mut pending) = (FixedBitSet::with_capacity(self.nodes.len()), Vec::from_iter(roots));
        live.insert(0);
        while let Some(edge) = pending.pop() {
            if !live.put(edge.index()) {
                pending.extend([self.nodes[edge.index()].high, self.nodes[edge.index()].low]);
            }
        }
        self.nodes.truncate(live.maximum().unwrap_or(0) + 1);
        (self.free, self.used) = (Edge::TRUE, self.nodes.len());
        // The lowest free node is used first, so nodes that are made together lie together.
        (0..self.nodes.len()).rev().filter(|&index| !live[index]).for_each(|index| self.release(Edge::new(index)));
        self.rehash(self.capacity());
        live
    }

    /// Gives back the memory that the nodes in use do not need.
    pub fn shrink(&mut self) {
        self.rehash(self.nodes.len().next_power_of_two().max(FIRST_CAPACITY));
        self.slots.shrink_to_fit();
        self.nodes.shrink_to(self.capacity());
    }

    /// Catches up with changes to [`Self::nodes`] and [`Self::vars`].
    pub fn reindex(&mut self) {
        self.index_levels();
        self.rehash(self.capacity());
    }

    /// Makes each node findable afresh, with room for `capacity`.
    fn rehash(&mut self, capacity: usize) {
        self.slots.clear();
        self.slots.resize(SLOTS_PER_NODE * capacity, 0);
        self.nodes.iter_mut().for_each(|node| node.parent = Edge::TRUE);
        for index in 0..self.nodes.len() {
            let node = self.nodes[index];
            if node.level == TERMINAL {
                continue;
            } else if self.nodes[node.anchor()].parent.is_constant() {
                self.nodes[node.anchor()].parent = Edge::new(index);
                continue;
            }
            let (mut at, tag) = self.home(node);
            while self.slots[at] != 0 {
                at = (at + 1) & (self.slots.len() - 1);
            }
            self.slots[at] = tag | index as u32;
        }
    }
}

/// Makes room for `length` items in all, if both the memory limit and the system allow it.
pub(super) fn grow<T>(items: &mut Vec<T>, length: usize) -> Result<(), Stop> {
    budget::reserve((length.saturating_sub(items.capacity()) * size_of::<T>()) as u64)?;
    items.try_reserve_exact(length.saturating_sub(items.len())).map_err(|_| Stop::Memory)
}
