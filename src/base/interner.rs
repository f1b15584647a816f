//! Numbering values in the order of their first appearance.

use std::hash::Hash;

use hashbrown::HashTable;

use super::hash_of;

/// Gives equal values equal numbers, counted from 0, and stores each once.
#[derive(Clone, Debug)]
pub struct Interner<T> {
    values: Vec<T>,
    numbers: HashTable<u32>,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { values: Vec::new(), numbers: HashTable::new() }
    }
}

impl<T: Hash + Eq> Interner<T> {
    /// The number of `value`, which is new if the value is.
    pub fn intern(&mut self, value: T) -> usize {
        let Self { values, numbers } = self;
        let entry = numbers.entry(hash_of(&value), |&n| values[n as usize] == value, |&n| hash_of(&values[n as usize]));
        let number = entry.or_insert_with(|| {
            values.push(value);
            values.len() as u32 - 1
        });
        *number.get() as usize
    }

    /// The number of `value`, if it has one.
    pub fn get<Q: Hash + Eq + ?Sized>(&self, value: &Q) -> Option<usize>
    where
        T: std::borrow::Borrow<Q>,
    {
        self.numbers.find(hash_of(value), |&n| self.values[n as usize].borrow() == value).map(|&n| n as usize)
    }

    /// The values, by number.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// The same, owned.
    pub fn into_values(self) -> Vec<T> {
        self.values
    }
}

impl<T: Hash + Eq> FromIterator<T> for Interner<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        let mut interner = Self::default();
        for value in values {
            interner.intern(value);
        }
        interner
    }
}

impl<T> std::ops::Index<usize> for Interner<T> {
    type Output = T;

    fn index(&self, number: usize) -> &T {
        &self.values[number]
    }
}
