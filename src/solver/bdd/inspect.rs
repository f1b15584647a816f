//! Questions about a diagram: its size, its support and its assignments.
//! No answer but the size depends on the order of the variables.

use fixedbitset::FixedBitSet;
use num_bigint::BigUint;

use super::manager::{Bdd, ManagerState};
use super::table::{Edge, Table};
use super::var::Var;
use crate::base::{HashMap, Result, budget};

/// What one node costs to visit.
const TICKS_PER_VISIT: usize = 1;

/// Charges a walk that cannot be cut short. If the budget has run out, the next operation says so.
fn charge(nodes: usize) {
    budget::tick(TICKS_PER_VISIT * nodes).ok();
}

impl Bdd {
    /// Calls `visit` with the variable of each node, and counts them. Stops once past `limit`.
    fn walk(&self, limit: usize, mut visit: impl FnMut(Var)) -> usize {
        let ManagerState { apply, visited, .. } = &mut *self.manager().lock();
        visited.grow(apply.table.nodes.len());
        let mut find = |found: &mut Vec<Edge>, edge: Edge| {
            if !edge.is_constant() && !visited.put(edge.index()) {
                found.push(edge);
            }
        };
        let (mut found, mut size) = (Vec::new(), 0);
        find(&mut found, self.edge);
        while let Some(&edge) = found.get(size).filter(|_| size <= limit) {
            let node = apply.table.cofactors(edge);
            visit(apply.table.var_at(node.level));
            find(&mut found, node.high);
            find(&mut found, node.low);
            size += 1;
        }
        found.iter().for_each(|edge| visited.remove(edge.index()));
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

    /// [`Self::restrict`], unless that is larger than this function.
    pub fn simplified(&self, care: &Self) -> Result<Self> {
        let other = self.restrict(care)?;
        Ok(if other == *self || !self.has_at_most(other.size()) { other } else { self.clone() })
    }

    /// The variables that it depends on, sorted.
    pub fn support(&self) -> Vec<Var> {
        let mut vars = FixedBitSet::with_capacity(self.manager().lock().apply.table.vars.len());
        self.walk(usize::MAX, |var| vars.insert(var.index()));
        vars.ones().map(Var::new).collect()
    }

    /// Its value where the variables are as `is_set` says.
    pub fn holds(&self, is_set: impl Fn(Var) -> bool) -> bool {
        let (table, mut edge) = (&self.manager().lock().apply.table, self.edge);
        while !edge.is_constant() {
            let node = table.cofactors(edge);
            edge = if is_set(table.var_at(node.level)) { node.high } else { node.low };
        }
        edge == Edge::TRUE
    }

    /// How many assignments to `vars` variables, among which is its support, satisfy it.
    pub fn count(&self, vars: usize) -> BigUint {
        fn count(table: &Table, edge: Edge, all: &BigUint, known: &mut HashMap<Edge, BigUint>) -> BigUint {
            if edge.is_negated() {
                return all - count(table, !edge, all, known);
            }
            if let Some(count) = known.get(&edge) {
                return count.clone();
            }
            let node = table.cofactors(edge);
            let count = (count(table, node.high, all, known) + count(table, node.low, all, known)) >> 1u8;
            known.entry(edge).or_insert(count).clone()
        }
        let all = BigUint::from(1u8) << vars;
        let mut known = HashMap::from_iter([(Edge::TRUE, all.clone())]);
        let count = count(&self.manager().lock().apply.table, self.edge, &all, &mut known);
        charge(known.len());
        count
    }

    /// The variables, sorted, that are set in its least assignment. Earlier variables weigh more.
    pub fn least(&self) -> Option<Vec<Var>> {
        let table = &self.manager().lock().apply.table;
        let words = table.vars.len().div_ceil(64);
        let mut least = Least { words, rows: vec![0; words], known: HashMap::from_iter([(Edge::TRUE, 0)]) };
        let row = least.row(table, self.edge)?;
        charge(least.known.len());
        let is_set = |&var: &Var| least.rows[row + Least::place(var).0] & Least::place(var).1 != 0;
        Some((0..64 * words).map(Var::new).filter(is_set).collect())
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
        (var.index() / 64, 1 << (63 - var.index() % 64))
    }

    fn row(&mut self, table: &Table, edge: Edge) -> Option<usize> {
        if edge == Edge::FALSE {
            return None;
        }
        if let Some(&row) = self.known.get(&edge) {
            return Some(row);
        }
        let node = table.cofactors(edge);
        let low = self.row(table, node.low);
        let high = self.row(table, node.high).map(|rest| {
            let (row, (word, mask)) = (self.rows.len(), Self::place(table.var_at(node.level)));
            self.rows.extend_from_within(rest..rest + self.words);
            self.rows[row + word] |= mask;
            row
        });
        let row = low.into_iter().chain(high).min_by_key(|&row| &self.rows[row..row + self.words])?;
        self.known.insert(edge, row);
        Some(row)
    }
}
