//! The reachable words of each length in turn, where steps keep the length.

use super::product::{Product, run_through};
use crate::base::{Result, Stop};
use crate::solver::automata::{Slice, Slices, Symbol};

/// The operations on sets recurse along a word.
const LONGEST_WORD: usize = 4096;

/// The reachable words of the first lengths.
pub struct Lengths {
    slices: Slices,
    /// By length.
    reachable: Vec<Slice>,
    /// The words of the last length that the automata of the initial and the bad words accept, from each state.
    initial: Vec<Slice>,
    bad: Vec<Slice>,
    /// Once a bad word is reached: a run to one of the least length, with the fewest steps for that length.
    pub run: Option<Vec<Vec<Symbol>>>,
}

impl Lengths {
    pub fn new(product: &Product) -> Self {
        let (reachable, initial, bad) = Default::default();
        Self { slices: Slices::new(product.steps.clone()), reachable, initial, bad, run: None }
    }

    /// No word that is shorter than this leads to a bad one.
    pub fn clear_below(&self) -> usize {
        self.reachable.len()
    }

    /// Whether the word that `parts` make is reachable. Once there is a [`Self::run`], that is of no more use, and the
    /// answer may be wrong.
    pub fn has(&mut self, product: &Product, parts: &[&[Symbol]]) -> Result<bool> {
        let length = parts.iter().map(|part| part.len()).sum();
        while self.reachable.len() <= length && self.run.is_none() {
            self.lengthen(product)?;
        }
        let word = parts.iter().flat_map(|part| part.iter().copied());
        Ok(self.reachable.get(length).is_some_and(|&set| self.slices.contains(set, word)))
    }

    fn lengthen(&mut self, product: &Product) -> Result<()> {
        if self.reachable.len() > LONGEST_WORD {
            return Err(Stop::GaveUp.into());
        }
        let slices = &mut self.slices;
        slices.lengthen(&product.initial, &mut self.initial)?;
        slices.lengthen(&product.bad, &mut self.bad)?;
        // What is reached within each number of steps.
        let (mut reached, mut before) = (self.initial[0], Vec::new());
        while before.last() != Some(&reached) {
            let bad = slices.and(reached, self.bad[0])?;
            if bad != Slice::NONE {
                let layers = before.into_iter().chain([bad]).map(|layer| slices.to_dfa(layer));
                self.run = Some(run_through(&layers.collect::<Result<Vec<_>>>()?, &product.steps.inverse()?)?);
                return Ok(());
            }
            before.push(reached);
            reached = slices.image(reached, 0).and_then(|next| slices.or(reached, next))?;
        }
        self.reachable.push(reached);
        Ok(())
    }
}
