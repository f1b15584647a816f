//! The computed table: results of recent steps of the operations. It starts small, so that a small job starts at once.

use fixedbitset::FixedBitSet;

use super::table::{Edge, grow};
use crate::base::Stop;
use crate::base::budget::tuning;

const FIRST_SIZE: usize = 1 << 11;
/// The codes of operations start here, above all edges.
pub(super) const FIRST_CODE: u32 = 1 << 31;

/// Two operands, and a third or the code of an operation. The first is never true, which marks a free entry.
pub(super) type Key = (Edge, Edge, u32);

#[derive(Clone, Copy, Default)]
struct Entry {
    key: Key,
    result: Edge,
}

/// A table in which a new result takes the place of an old one.
pub(super) struct Cache {
    entries: Vec<Entry>,
}

impl Cache {
    pub fn new() -> Self {
        Self { entries: vec![Entry::default(); FIRST_SIZE] }
    }

    /// The greater operand is added, not mixed in. A recursion mostly goes on to nodes that were made next to it, and
    /// so to entries that the processor has just fetched.
    #[inline(always)]
    fn slot(&self, (a, b, c): Key) -> usize {
        let (greater, lesser) = (a.max(b), a.min(b));
        let rest = u64::from(greater.is_negated()) << 32 | u64::from(lesser.0);
        let mixed = rest.wrapping_add(u64::from(c).wrapping_mul(0xd6e8_feb8_6659_fd93));
        let mixed = (mixed ^ mixed >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        ((mixed >> 40) as usize + greater.index()) & (self.entries.len() - 1)
    }

    #[inline(always)]
    pub fn get(&self, key: Key) -> Option<Edge> {
        let entry = &self.entries[self.slot(key)];
        (entry.key == key).then_some(entry.result)
    }

    #[inline(always)]
    pub fn put(&mut self, key: Key, result: Edge) -> Edge {
        let slot = self.slot(key);
        self.entries[slot] = Entry { key, result };
        result
    }

    pub fn clear(&mut self) {
        self.entries.fill(Entry::default());
    }

    /// Drops the entries that name a node which is not `live`.
    pub fn retain(&mut self, live: &FixedBitSet) {
        let is_live = |edge: Edge| live.contains(edge.index());
        for entry in &mut self.entries {
            let Entry { key: (a, b, c), result } = *entry;
            if !(is_live(result) && is_live(a) && is_live(b) && (c >= FIRST_CODE || is_live(Edge(c)))) {
                *entry = Entry::default();
            }
        }
    }

    /// Grows towards `size` entries, keeping what it has.
    pub fn grow_to(&mut self, size: usize) -> Result<(), Stop> {
        while let doubled = 2 * self.entries.len()
            && doubled <= size.min(tuning().largest_cache)
        {
            grow(&mut self.entries, doubled)?;
            // One more bit of the hash now picks one of an entry's two copies. The other is merely never found.
            self.entries.extend_from_within(..);
        }
        Ok(())
    }
}
