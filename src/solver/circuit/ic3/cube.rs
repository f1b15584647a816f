//! Sets of states, by the latches that have a value in them.

use fixedbitset::FixedBitSet;

use crate::solver::sat::Lit;

/// A conjunction of the literals of latches.
#[derive(Clone)]
pub struct Cube {
    /// In order.
    literals: Vec<Lit>,
    /// A bit for each literal, modulo 64.
    signature: u64,
}

impl Cube {
    pub fn new(mut literals: Vec<Lit>) -> Self {
        literals.sort_unstable();
        let signature = literals.iter().fold(0, |bits, literal| bits | 1 << (literal.code() % 64));
        Self { literals, signature }
    }

    /// Whether it has all the states of `other`, and so no literal but those of `other`.
    #[inline]
    pub fn covers(&self, other: &Self) -> bool {
        let mut rest = other.literals.iter();
        self.signature & !other.signature == 0
            && self.literals.iter().all(|literal| rest.find(|&other| other >= literal) == Some(literal))
    }
}

/// One state, by the latches that are true in it.
pub struct State(FixedBitSet);

impl State {
    pub fn new(true_latches: impl Iterator<Item = Lit>) -> Self {
        Self(true_latches.map(Lit::index).collect())
    }

    pub fn is_in(&self, cube: &Cube) -> bool {
        cube.iter().all(|literal| self.0.contains(literal.index()) != literal.is_negated())
    }
}

impl std::ops::Deref for Cube {
    type Target = [Lit];

    fn deref(&self) -> &[Lit] {
        &self.literals
    }
}
