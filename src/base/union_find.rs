//! Disjoint sets of the numbers from 0.

/// Sets that can be joined. Each is known by its least member.
pub struct UnionFind {
    parents: Vec<usize>,
}

impl UnionFind {
    /// Each of so many numbers in a set of its own.
    pub fn new(count: usize) -> Self {
        Self { parents: (0..count).collect() }
    }

    /// The least member of the set that has `item`.
    pub fn find(&mut self, mut item: usize) -> usize {
        while self.parents[item] != item {
            self.parents[item] = self.parents[self.parents[item]];
            item = self.parents[item];
        }
        item
    }

    /// Joins the sets that have `a` and `b`.
    pub fn union(&mut self, a: usize, b: usize) {
        let (a, b) = (self.find(a), self.find(b));
        self.parents[a.max(b)] = a.min(b);
    }
}
