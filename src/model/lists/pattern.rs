//! What is known of the cells in a segment: which may come first, which last, and which may follow which.

use std::collections::BTreeSet;

use crate::solver::arithmetic::Int;

/// A kind of cell: its layout, and the slots whose values are known.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Letter {
    pub layout: usize,
    pub values: Vec<(usize, Int)>,
}

/// A local language of words over letters.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Pattern {
    pub first: BTreeSet<Letter>,
    pub last: BTreeSet<Letter>,
    follows: BTreeSet<(Letter, Letter)>,
}

impl Pattern {
    pub fn of(letter: Letter) -> Self {
        Self { first: [letter.clone()].into(), last: [letter].into(), follows: BTreeSet::new() }
    }

    /// One that has each of its words followed by each word of `next`.
    pub fn then(mut self, mut next: Self) -> Self {
        self.follows.append(&mut next.follows);
        self.follows.extend(pairs(&self.last, &next.first));
        Self { last: next.last, ..self }
    }

    /// The one that has its letters in any order.
    pub fn shuffled(self) -> Self {
        let letters = BTreeSet::from_iter(self.first.into_iter().chain(self.follows.into_iter().map(|pair| pair.1)));
        Self { follows: pairs(&letters, &letters).collect(), first: letters.clone(), last: letters }
    }

    /// What may follow a first `letter`, if anything may.
    pub fn after(&self, letter: &Letter) -> Option<Self> {
        let next =
            |letter: &Letter| Vec::from_iter(self.follows.iter().filter(|it| it.0 == *letter).map(|it| it.1.clone()));
        let (mut open, mut reached) = (next(letter), BTreeSet::new());
        let first = BTreeSet::from_iter(open.iter().cloned());
        while let Some(letter) = open.pop() {
            if !reached.contains(&letter) {
                open.extend(next(&letter));
                reached.insert(letter);
            }
        }
        let follows = self.follows.iter().filter(|pair| reached.contains(&pair.0)).cloned().collect();
        (!first.is_empty()).then(|| Self { first, last: &self.last & &reached, follows })
    }
}

fn pairs<'a>(left: &'a BTreeSet<Letter>, right: &'a BTreeSet<Letter>) -> impl Iterator<Item = (Letter, Letter)> + 'a {
    left.iter().flat_map(move |a| right.iter().map(move |b| (a.clone(), b.clone())))
}
