//! Remembers the solutions of parts under the bits that they read.
//!
//! Looking one up is most of the work of a step, so each part has a sparse table that nearly always answers at the
//! first probe.

use std::ops::Range;

use crate::base::Interner;

/// How many keys are remembered for one part, and how many words all of them may take.
const MOST_KEYS: usize = 1 << 15;
const MOST_WORDS: usize = 1 << 24;
/// How many slots a table has for each key, at least.
const SPARSITY: usize = 4;

/// The solutions of a part in the states that have one key.
#[derive(Clone, Copy)]
struct Solutions {
    key: u64,
    /// Where their bits lie in [`Memo::patterns`].
    start: u32,
    end: u32,
}

const VACANT: Solutions = Solutions { key: 0, start: u32::MAX, end: 0 };

#[derive(Clone, Default)]
struct Table {
    slots: Vec<Solutions>,
    count: usize,
}

impl Table {
    /// The slot that has `key`, or where it would go. None if there are no slots yet.
    #[inline(always)]
    fn slot(&self, key: u64) -> Option<usize> {
        let low = self.slots.len().wrapping_sub(1);
        let mut at = ((key ^ key >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 44) as usize & low;
        while self.slots.get(at).map(|entry| entry.key != key && entry.start != VACANT.start)? {
            at = (at + 1) & low;
        }
        Some(at)
    }

    fn insert(&mut self, entry: Solutions) {
        if SPARSITY * self.count >= self.slots.len() {
            let larger = Self { slots: vec![VACANT; 2 * self.slots.len().max(SPARSITY)], count: 0 };
            let slots = std::mem::replace(self, larger).slots;
            slots.into_iter().filter(|entry| entry.start != VACANT.start).for_each(|entry| self.insert(entry));
        }
        if let Some(at) = self.slot(entry.key) {
            (self.slots[at], self.count) = (entry, self.count + 1);
        }
    }
}

/// The solutions of each part, by key. A fault ends the search, so none is remembered.
#[derive(Default)]
pub(super) struct Memo {
    tables: Vec<Table>,
    patterns: Vec<u64>,
    words: usize,
}

impl Memo {
    #[inline(always)]
    pub fn recall(&self, part: usize, key: u64) -> Option<&[u64]> {
        let table = self.tables.get(part)?;
        let entry = table.slots[table.slot(key)?];
        self.patterns.get(entry.start as usize..entry.end as usize)
    }

    pub fn has_room(&self, part: usize) -> bool {
        self.words < MOST_WORDS && self.tables.get(part).is_none_or(|table| table.count < MOST_KEYS)
    }

    fn remember(&mut self, part: usize, key: u64, patterns: &[u64]) {
        if self.has_room(part) && patterns.len() < MOST_WORDS {
            let start = self.patterns.len() as u32;
            self.patterns.extend_from_slice(patterns);
            self.tables.resize(self.tables.len().max(part + 1), Table::default());
            self.tables[part].insert(Solutions { key, start, end: self.patterns.len() as u32 });
            self.words += patterns.len() + 3 * SPARSITY;
        }
    }

    /// Takes over what is `learnt`.
    pub fn learn(&mut self, learnt: &mut Learnt) {
        if learnt.places.is_empty() {
            return;
        }
        let Learnt { keys, places, patterns } = std::mem::take(learnt);
        for (&(part, key), place) in keys.values().iter().zip(places) {
            if self.recall(part, key).is_none() {
                self.remember(part, key, &patterns[place]);
            }
        }
    }
}

/// Solutions that are on their way into a [`Memo`]. Its size follows theirs, however many parts there are.
#[derive(Default)]
pub(super) struct Learnt {
    keys: Interner<(usize, u64)>,
    places: Vec<Range<usize>>,
    patterns: Vec<u64>,
}

impl Learnt {
    pub fn recall(&self, part: usize, key: u64) -> Option<&[u64]> {
        self.keys.get(&(part, key)).map(|number| &self.patterns[self.places[number].clone()])
    }

    /// Adds solutions that it does not have.
    pub fn remember(&mut self, part: usize, key: u64, patterns: &[u64]) {
        self.keys.intern((part, key));
        self.places.push(self.patterns.len()..self.patterns.len() + patterns.len());
        self.patterns.extend_from_slice(patterns);
    }
}
