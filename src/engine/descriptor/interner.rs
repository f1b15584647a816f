//! The compact tables of a store. Equal values get equal numbers, counted from 0.

use std::hash::Hash;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use crate::base::{Stop, budget, hash_of};

/// Numbers, found by the hash of what they stand for. Each is kept with its hash, so growing reads no value.
#[derive(Default)]
struct Index(HashTable<(u32, u32)>);

impl Index {
    /// The number for which `is_it` holds, or else the next one.
    #[inline]
    fn number(&mut self, hash: u64, is_it: impl Fn(usize) -> bool) -> Result<u32, Stop> {
        let spread = |hash: u32| u64::from(hash).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let (hash, next) = (hash as u32, u32::try_from(self.0.len()).map_err(|_| Stop::Memory)?);
        if self.0.len() == self.0.capacity() {
            budget::reserve(2 * self.0.allocation_size() as u64)?;
        }
        let is_it = |&(other, number): &(u32, u32)| other == hash && is_it(number as usize);
        Ok(match self.0.entry(spread(hash), is_it, |&(hash, _)| spread(hash)) {
            Entry::Occupied(entry) => entry.get().1,
            Entry::Vacant(entry) => entry.insert((hash, next)).get().1,
        })
    }
}

/// Small values.
pub(super) struct Values<T> {
    values: Vec<T>,
    index: Index,
}

impl<T> Default for Values<T> {
    fn default() -> Self {
        Self { values: Vec::new(), index: Index::default() }
    }
}

impl<T: Copy + Eq + Hash> Values<T> {
    #[inline]
    pub fn intern(&mut self, value: T) -> Result<u32, Stop> {
        let number = self.index.number(hash_of(&value), |number| self.values[number] == value)?;
        if number as usize == self.values.len() {
            self.values.push(value);
        }
        Ok(number)
    }

    #[inline]
    pub fn get(&self, number: u32) -> T {
        self.values[number as usize]
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.values[..]) + self.index.0.allocation_size()
    }
}

/// Sets of numbers, each a sorted stretch of one array.
pub(super) struct Sets {
    starts: Vec<usize>,
    members: Vec<u32>,
    index: Index,
}

impl Default for Sets {
    fn default() -> Self {
        let mut sets = Self { starts: vec![0], members: Vec::new(), index: Index::default() };
        sets.close().expect("one entry needs no memory to speak of");
        sets
    }
}

impl Sets {
    pub const EMPTY: u32 = 0;

    #[inline]
    pub fn get(&self, set: u32) -> &[u32] {
        &self.members[self.starts[set as usize]..self.starts[set as usize + 1]]
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// `set` with one more member.
    pub fn with(&mut self, set: u32, member: u32) -> Result<u32, Stop> {
        let (start, end) = (self.starts[set as usize], self.starts[set as usize + 1]);
        let Err(place) = self.get(set).binary_search(&member) else { return Ok(set) };
        budget::tick((end - start) / 8)?;
        self.members.extend_from_within(start..start + place);
        self.members.push(member);
        self.members.extend_from_within(start + place..end);
        self.close()
    }

    /// The set of `members`, which are left sorted and without repeats.
    pub fn of(&mut self, members: &mut Vec<u32>) -> Result<u32, Stop> {
        members.sort_unstable();
        members.dedup();
        self.members.extend_from_slice(members);
        self.close()
    }

    /// Makes a set of the members after the last set, or takes them off again if there is one.
    fn close(&mut self) -> Result<u32, Stop> {
        let (next, start) = (self.starts.len() - 1, self.starts[self.starts.len() - 1]);
        let new = &self.members[start..];
        let number =
            self.index.number(hash_of(new), |set| &self.members[self.starts[set]..self.starts[set + 1]] == new)?;
        if number as usize == next {
            self.starts.push(self.members.len());
        } else {
            self.members.truncate(start);
        }
        Ok(number)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.starts[..]) + size_of_val(&self.members[..]) + self.index.0.allocation_size()
    }
}

/// A list of numbers for some of the keys from 0 on.
#[derive(Default)]
pub(super) struct Rows {
    /// Where each row starts, or 0 if there is none.
    starts: Vec<usize>,
    /// Each row, after its length.
    items: Vec<u32>,
}

impl Rows {
    #[inline]
    pub fn get(&self, key: u32) -> Option<&[u32]> {
        let &start = self.starts.get(key as usize).filter(|&&start| start != 0)?;
        Some(&self.items[start..][..self.items[start - 1] as usize])
    }

    /// One item of a row that is there.
    #[inline]
    pub fn at(&self, key: u32, index: usize) -> u32 {
        self.items[self.starts[key as usize] + index]
    }

    pub fn insert(&mut self, key: u32, row: &[u32]) {
        self.items.push(row.len() as u32);
        self.starts.resize(self.starts.len().max(key as usize + 1), 0);
        self.starts[key as usize] = self.items.len();
        self.items.extend(row);
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.starts[..]) + size_of_val(&self.items[..])
    }
}
