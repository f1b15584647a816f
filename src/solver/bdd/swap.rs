//! Changes the order of the variables in place, by swapping neighbouring levels. Every edge keeps its function.

use super::table::{Edge, Level, Node, TERMINAL, Table, grow};
use crate::base::{HashMap, Stop, budget};

/// What a swap costs for each node of its two levels.
const TICKS_PER_NODE: usize = 4;
/// The most memory that a node's reference count and its place in a row take.
const BYTES_PER_NODE_LISTED: usize = 16;
/// The most working memory that a swap, or undoing it, takes for each node of its two levels.
const BYTES_PER_NODE_SWAPPED: usize = 96;

/// A table while its order changes, with the reference counts and the lists of nodes that only this needs.
///
/// Meanwhile a node's `level` stays the one that its variable had at the start, and serves as the variable's name.
/// So a swap rewrites only the nodes whose children change. Dropping this puts the levels right.
pub(super) struct Swapper<'a> {
    table: &'a mut Table,
    /// From the bottom.
    rows: Vec<Row>,
    /// By node: how many nodes and roots point to it.
    references: Vec<u32>,
    /// The work of all swaps so far.
    pub ticks: usize,
}

/// The nodes of one variable.
#[derive(Default)]
struct Row {
    name: Level,
    nodes: Vec<Edge>,
}

/// The nodes of one variable, by their children.
type Unique = HashMap<(Edge, Edge), Edge>;

impl<'a> Swapper<'a> {
    /// `table` must have no node that `roots` do not reach.
    pub fn new(table: &'a mut Table, roots: impl Iterator<Item = Edge>) -> Result<Self, Stop> {
        check_room(BYTES_PER_NODE_LISTED * table.nodes.len())?;
        let mut rows = Vec::from_iter((0..table.vars.len() as Level).map(|name| Row { name, nodes: Vec::new() }));
        let mut references = vec![0; table.nodes.len()];
        roots.for_each(|root| references[root.index()] += 1);
        for (index, node) in table.nodes.iter().enumerate().filter(|(_, node)| node.level != TERMINAL) {
            rows[node.level as usize].nodes.push(Edge::new(index));
            references[node.high.index()] += 1;
            references[node.low.index()] += 1;
        }
        Ok(Self { table, rows, references, ticks: 0 })
    }

    /// How many nodes there are.
    pub fn size(&self) -> usize {
        self.table.used()
    }

    /// How many nodes the bit at `place` from the bottom has.
    pub fn width(&self, place: usize) -> usize {
        self.rows[2 * place].nodes.len() + self.rows[2 * place + 1].nodes.len()
    }

    /// Swaps the bit at `place` from the bottom with the one above. Even if this is stopped, each bit's two variables
    /// are left side by side.
    pub fn swap_bits(&mut self, place: usize) -> Result<(), Stop> {
        let (levels, before) = ([1, 0, 2, 1].map(|level| 2 * place + level), self.ticks);
        for (done, &level) in levels.iter().enumerate() {
            if let Err(stop) = self.make_room(level) {
                // Undoing a swap makes only the nodes that it freed, so there is room for that.
                levels[..done].iter().rev().for_each(|&level| self.swap(level));
                return Err(stop);
            }
            self.swap(level);
        }
        budget::tick(self.ticks - before)
    }

    /// Makes room for what [`Self::swap`] may need: two new nodes for each of the upper level.
    fn make_room(&mut self, level: usize) -> Result<(), Stop> {
        let most = 2 * self.rows[level + 1].nodes.len();
        self.table.reserve(most)?;
        let length = self.references.len().max(self.size() + most);
        grow(&mut self.references, length.next_power_of_two())?;
        self.references.resize(length, 0);
        check_room(BYTES_PER_NODE_SWAPPED * (self.rows[level].nodes.len() + self.rows[level + 1].nodes.len()))
    }

    /// Swaps the variable at `level` with the one above.
    fn swap(&mut self, level: usize) {
        self.rows.swap(level, level + 1);
        self.ticks += TICKS_PER_NODE * (1 + self.rows[level].nodes.len());
        if self.rows[level..level + 2].iter().any(|row| row.nodes.is_empty()) {
            return;
        }
        let [mut sinking, mut rising] = [level, level + 1].map(|level| std::mem::take(&mut self.rows[level]));
        let nodes = &self.table.nodes;
        let reads_rising = |edge: &mut Edge| {
            let Node { high, low, .. } = nodes[edge.index()];
            nodes[high.index()].level == rising.name || nodes[low.index()].level == rising.name
        };
        let rewritten: Vec<Edge> = sinking.nodes.extract_if(.., reads_rising).collect();
        if !rewritten.is_empty() {
            self.ticks += TICKS_PER_NODE * rising.nodes.len();
            let mut unique =
                Unique::with_capacity_and_hasher(sinking.nodes.len() + rewritten.len(), Default::default());
            let children = |edge: Edge| (nodes[edge.index()].high, nodes[edge.index()].low);
            unique.extend(sinking.nodes.iter().map(|&edge| (children(edge), edge)));
            for &edge in &rewritten {
                // x ? (y ? a : b) : (y ? c : d) becomes y ? (x ? a : c) : (x ? b : d).
                let Node { high, low, .. } = self.table.nodes[edge.index()];
                let [(a, b), (c, d)] = [high, low].map(|child| self.table.cofactors(child).at(rising.name));
                let [new_high, new_low] = [(a, c), (b, d)].map(|pair| self.refer_to(&mut sinking, &mut unique, pair));
                self.table.nodes[edge.index()] = Node::new(rising.name, new_high, new_low);
                self.references[high.index()] -= 1;
                self.references[low.index()] -= 1;
            }
            // Only nodes of the rising variable can have died: the new nodes point to all of their children.
            let dead = rising.nodes.extract_if(.., |edge| self.references[edge.index()] == 0);
            Vec::from_iter(dead).into_iter().for_each(|edge| self.release(edge));
            rising.nodes.extend(rewritten);
        }
        (self.rows[level], self.rows[level + 1]) = (sinking, rising);
    }

    /// Counts a reference to the function with these cofactors by the variable of `row`.
    fn refer_to(&mut self, row: &mut Row, unique: &mut Unique, (high, low): (Edge, Edge)) -> Edge {
        let node = Node::new(row.name, high.positive(), low.signed_as(high));
        let allocate = || {
            self.references[high.index()] += 1;
            self.references[low.index()] += 1;
            *row.nodes.push_mut(self.table.allocate(node))
        };
        let edge = if high == low {
            high
        } else {
            unique.entry((node.high, node.low)).or_insert_with(allocate).signed_as(high)
        };
        self.references[edge.index()] += 1;
        edge
    }

    fn release(&mut self, edge: Edge) {
        let Node { high, low, .. } = self.table.nodes[edge.index()];
        self.references[high.index()] -= 1;
        self.references[low.index()] -= 1;
        self.table.release(edge);
    }
}

impl Drop for Swapper<'_> {
    fn drop(&mut self) {
        for (row, level) in self.rows.iter().zip(0..) {
            row.nodes.iter().for_each(|edge| self.table.nodes[edge.index()].level = level);
        }
        self.table.vars = self.rows.iter().map(|row| self.table.var_at(row.name)).collect();
        self.table.reindex();
    }
}

/// Fails unless `bytes` could be allocated now. A swap cannot fail half way, so it asks first.
fn check_room(bytes: usize) -> Result<(), Stop> {
    grow(std::hint::black_box(&mut Vec::<u8>::new()), bytes)
}
