//! States as strings of bits, and what those stand for in a model.

use crate::base::{AtomId, Error, Result, State};
use crate::solver::bdd::{Bdd, Bit};

/// A state: the bits that are set in it, sorted.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Minterm(pub(super) Box<[Bit]>);

impl Minterm {
    pub fn has(&self, bit: Bit) -> bool {
        self.0.binary_search(&bit).is_ok()
    }

    /// The number whose binary digits are `bits`, from the lowest.
    pub fn number(&self, bits: &[Bit]) -> u64 {
        bits.iter().rev().fold(0, |number, &bit| number << 1 | u64::from(self.has(bit)))
    }

    /// The state in which each list of bits has the digits of its number, from the lowest.
    pub fn of_numbers<'a>(numbers: impl IntoIterator<Item = (&'a [Bit], u64)>) -> Self {
        let digits = numbers.into_iter().flat_map(|(bits, number)| {
            bits.iter().enumerate().filter(move |(digit, _)| number >> digit & 1 == 1).map(|(_, &bit)| bit)
        });
        let mut bits: Box<[Bit]> = digits.collect();
        bits.sort_unstable();
        Self(bits)
    }
}

/// Where atoms hold, and where evaluating one goes wrong.
pub struct AtomSets {
    pub holds: Bdd,
    pub fails: Vec<(AtomId, Bdd)>,
}

/// What the bits of a model stand for.
pub trait Encoding: Send + Sync {
    /// An atom that speaks of states.
    fn atom(&self, atom: AtomId) -> Result<AtomSets>;
    /// The steps on which each of `labels` says whether its atom holds.
    fn labelled(&self, atoms: &[AtomId], labels: &[Bit]) -> Result<AtomSets>;
    /// The complaint that `atom` goes wrong at the end of `path`.
    fn fault(&self, atom: AtomId, _path: &[Minterm]) -> Error {
        Error::internal(format!("{atom:?} failed in a model whose atoms cannot"))
    }
    /// The state of the model that has these bits.
    fn describe(&self, minterm: &Minterm) -> State;
    /// The bits of a state, if the model has it.
    fn find(&self, state: &State) -> Option<Minterm>;
}
