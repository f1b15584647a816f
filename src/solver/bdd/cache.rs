//! The results of recent steps of the operations. It starts small, so that a small model starts at once.

use super::nodes::Edge;

const FIRST_SIZE: usize = 1 << 11;
/// More entries than this miss the processor's caches too often to pay.
const MAX_SIZE: usize = 1 << 23;

/// Two operands, and a third or the code of an operation. The first is never true, which marks a free entry.
pub(super) type Key = (Edge, Edge, u32);

#[derive(Clone, Copy, Default)]
#[repr(align(16))]
struct Entry {
    key: Key,
    result: Edge,
}

/// A table in which a new result takes the place of an old one.
pub(super) struct Cache {
    entries: Vec<Entry>,
    max_size: usize,
}

impl Cache {
    /// A cache that may grow to `bytes`.
    pub fn new(bytes: u64) -> Self {
        let max_size = (bytes / size_of::<Entry>() as u64).min(MAX_SIZE as u64) as usize;
        Self { entries: vec![Entry::default(); FIRST_SIZE], max_size }
    }

    #[inline(always)]
    fn slot(&self, (a, b, c): Key) -> usize {
        let operands = u64::from(a.code()) << 32 | u64::from(b.code());
        let mixed = operands.wrapping_add(u64::from(c).wrapping_mul(0xd6e8_feb8_6659_fd93));
        let mixed = (mixed ^ mixed >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (mixed >> 40) as usize & (self.entries.len() - 1)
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

    /// Grows towards `size` entries, keeping what it has.
    pub fn grow_to(&mut self, size: usize) {
        let old = self.entries.len();
        if size < 2 * old || 2 * old > self.max_size {
            return;
        }
        self.entries.extend_from_within(..);
        // One more bit of the hash now picks one of an entry's two copies. The other is merely never found.
        self.grow_to(size);
    }
}
