//! Questions about a diagram that make no nodes. No answer but the size depends on the order of the variables.

use fixedbitset::FixedBitSet;
use num_bigint::BigUint;

use super::nodes::{Edge, Nodes};
use super::{Bdd, Var};
use crate::base::{HashMap, budget};

/// What one node costs to visit.
const TICKS_PER_VISIT: usize = 1;

/// Charges a walk that cannot be cut short. If the budget has run out, the next operation says so.
fn charge(nodes: usize) {
    budget::tick(TICKS_PER_VISIT * nodes).ok();
}

impl Bdd {
    /// Calls `visit` with the level of each node, and counts them. Stops once past `limit`.
    fn walk(&self, limit: usize, mut visit: impl FnMut(u32)) -> usize {
        let size = self.diagrams().with(|keeper, store| {
            let (visited, mut found) = (&mut keeper.workspace.visited, Vec::new());
            let mut find = |found: &mut Vec<Edge>, edge: Edge| {
                if !edge.is_constant() && !visited.contains(edge.node()) {
                    visited.grow((edge.node() + 1).next_power_of_two());
                    visited.insert(edge.node());
                    found.push(edge);
                }
            };
            find(&mut found, self.edge);
            let mut size = 0;
            while let Some(&edge) = found.get(size).filter(|_| size <= limit) {
                let node = Nodes(store).split(edge);
                visit(node.level);
                find(&mut found, node.high);
                find(&mut found, node.low);
                size += 1;
            }
            found.iter().for_each(|edge| visited.remove(edge.node()));
            size
        });
        charge(size);
        size
    }

    /// How many nodes it has.
    pub fn size(&self) -> usize {
        self.walk(usize::MAX, drop)
    }

    /// Whether it has no more nodes than that.
    pub fn has_at_most(&self, nodes: usize) -> bool {
        self.walk(nodes, drop) <= nodes
    }

    /// The variables that it depends on, sorted.
    pub fn support(&self) -> Vec<Var> {
        let mut levels = FixedBitSet::with_capacity(self.diagrams().vars());
        self.walk(usize::MAX, |level| levels.insert(level as usize));
        let vars = |nodes: Nodes| levels.ones().map(|level| nodes.var_at(level as u32)).collect();
        let mut support: Vec<Var> = self.diagrams().read(vars);
        support.sort_unstable();
        support
    }

    /// Its value where the variables are as `is_set` says.
    pub fn holds(&self, is_set: impl Fn(Var) -> bool) -> bool {
        self.diagrams().read(|nodes| {
            let mut edge = self.edge;
            while !edge.is_constant() {
                let node = nodes.split(edge);
                edge = if is_set(nodes.var_at(node.level)) { node.high } else { node.low };
            }
            edge == Edge::TRUE
        })
    }

    /// How many assignments to `vars` variables, among which is its support, satisfy it.
    pub fn count(&self, vars: usize) -> BigUint {
        fn count(nodes: Nodes, edge: Edge, all: &BigUint, known: &mut HashMap<Edge, BigUint>) -> BigUint {
            if edge.is_complemented() {
                return all - count(nodes, !edge, all, known);
            }
            if let Some(count) = known.get(&edge) {
                return count.clone();
            }
            let node = nodes.split(edge);
            let count = (count(nodes, node.high, all, known) + count(nodes, node.low, all, known)) >> 1u8;
            known.entry(edge).or_insert(count).clone()
        }
        let all = BigUint::from(1u8) << vars;
        let mut known = HashMap::from_iter([(Edge::TRUE, all.clone())]);
        let count = self.diagrams().read(|nodes| count(nodes, self.edge, &all, &mut known));
        charge(known.len());
        count
    }

    /// The variables, sorted, that are set in its least assignment. Earlier variables weigh more.
    pub fn least(&self) -> Option<Vec<Var>> {
        let words = self.diagrams().vars().div_ceil(64);
        let mut least = Least { words, rows: vec![0; words], known: HashMap::from_iter([(Edge::TRUE, 0)]) };
        let row = self.diagrams().read(|nodes| least.row(nodes, self.edge))?;
        charge(least.known.len());
        let is_set = |&var: &Var| least.rows[row + Least::place(var).0] & Least::place(var).1 != 0;
        Some((0..64 * words as u32).map(Var).filter(is_set).collect())
    }
}

/// The least assignment of each function met, as a number of `words` words.
struct Least {
    words: usize,
    rows: Vec<u64>,
    known: HashMap<Edge, usize>,
}

impl Least {
    fn place(var: Var) -> (usize, u64) {
        (var.0 as usize / 64, 1 << (63 - var.0 % 64))
    }

    fn row(&mut self, nodes: Nodes, edge: Edge) -> Option<usize> {
        if edge == Edge::FALSE {
            return None;
        }
        if let Some(&row) = self.known.get(&edge) {
            return Some(row);
        }
        let node = nodes.split(edge);
        let low = self.row(nodes, node.low);
        let high = self.row(nodes, node.high).map(|rest| {
            let (row, (word, mask)) = (self.rows.len(), Self::place(nodes.var_at(node.level)));
            self.rows.extend_from_within(rest..rest + self.words);
            self.rows[row + word] |= mask;
            row
        });
        let row = low.into_iter().chain(high).min_by_key(|&row| &self.rows[row..row + self.words])?;
        self.known.insert(edge, row);
        Some(row)
    }
}
