//! Heavy paths whose length lies in a window. Each round adds a state to the paths, so the length is in no product.
//!
//! Few rounds are kept. The path is read off by doing the others again from those, with further checkpoints placed as
//! in Griewank's binomial scheme, so the memory does not grow with the window.

use std::ops::{ControlFlow, RangeInclusive};

use super::Searchable;
use super::weights::{Rounds, Weight, Weights, read_off};
use crate::base::Result;
use crate::base::budget::tuning;

/// The paths of a space from its initial states to a set, with their lengths in a window.
pub struct Windowed<S: Searchable> {
    window: RangeInclusive<usize>,
    /// The round for length 1, and those at each `stride` after it.
    checkpoints: Vec<Box<dyn Rounds<S>>>,
    stride: usize,
}

impl<S: Searchable> Windowed<S> {
    /// Those that end in `to`.
    pub fn new(space: &S, to: &S::Set, weights: &Weights<S::Set>, window: RangeInclusive<usize>) -> Result<Self> {
        Ok(Self { checkpoints: vec![space.rounds(to, weights, *window.end())?], stride: 1, window })
    }

    /// Shows `visit` the round for each length, for as long as those find heavier paths than the shorter ones.
    /// It is for one use.
    pub fn each_length(
        &mut self,
        mut visit: impl FnMut(usize, &dyn Rounds<S>) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let (mut rounds, mut length) = (self.checkpoints[0].checkpoint(), 1);
        while !rounds.is_over()
            && (length < *self.window.start() || visit(length, &*rounds)?.is_continue())
            && length < *self.window.end()
        {
            self.advance(&mut *rounds, length, 1)?;
            self.checkpoints.extend((length % self.stride == 0).then(|| rounds.checkpoint()));
            if self.checkpoints.len() > tuning().checkpoints {
                self.checkpoints = std::mem::take(&mut self.checkpoints).into_iter().step_by(2).collect();
                self.stride *= 2;
            }
            length += 1;
        }
        Ok(())
    }

    /// A shortest of the heaviest. If the window has no end, no cycle on the way may weigh more than 0.
    pub fn heaviest(mut self) -> Result<Option<Vec<S::State>>> {
        let mut best = None::<(Weight, S::State, usize)>;
        self.each_length(|length, rounds| {
            let heavier = rounds.heaviest_start()?.filter(|found| best.as_ref().is_none_or(|best| found.0 > best.0));
            best = heavier.map(|(weight, start)| (weight, start, length)).or(best.take());
            Ok(ControlFlow::Continue(()))
        })?;
        best.map(|(_, start, length)| self.path(start, length)).transpose()
    }

    /// The path that the round for `length` found from `start`.
    pub fn path(mut self, start: S::State, length: usize) -> Result<Vec<S::State>> {
        let mut path = vec![start];
        while let Some(checkpoint) = self.checkpoints.pop() {
            let first = 1 + self.checkpoints.len() * self.stride;
            let count = length.saturating_sub(first).min(self.stride);
            self.extend(&mut path, &*checkpoint, first, count, tuning().checkpoints)?;
        }
        Ok(path)
    }

    /// Takes `rounds` from the one for `length` on by `count` more.
    fn advance(&self, rounds: &mut dyn Rounds<S>, length: usize, count: usize) -> Result<()> {
        (length..length + count).try_for_each(|length| rounds.advance(length >= *self.window.start()))
    }

    /// Adds a state to `path` from each of `count` rounds, the last first. `checkpoint` is the first, for `length`.
    fn extend(
        &self,
        path: &mut Vec<S::State>,
        checkpoint: &dyn Rounds<S>,
        length: usize,
        mut count: usize,
        spare: usize,
    ) -> Result<()> {
        while count > 0 {
            let (mut rounds, mut frontiers, mut load) = (checkpoint.checkpoint(), Vec::new(), 0.0);
            loop {
                let (frontier, bytes) = rounds.frontier();
                frontiers.push(frontier);
                load += bytes;
                if frontiers.len() == count {
                    return read_off::<S>(path, &frontiers);
                }
                self.advance(&mut *rounds, length + frontiers.len() - 1, 1)?;
                if load >= tuning().frontier_bytes && spare > 0 {
                    break;
                }
            }
            let block = std::mem::take(&mut frontiers).len();
            let early = block * blocks_before_checkpoint(count.div_ceil(block), spare);
            self.advance(&mut *rounds, length + block, early - block)?;
            self.extend(path, &*rounds, length + early, count - early, spare - 1)?;
            count = early;
        }
        Ok(())
    }
}

/// Where among two or more `blocks` the next of `spare` checkpoints goes. With s of those, going over each block t
/// times is enough for (s + t choose s) blocks.
fn blocks_before_checkpoint(blocks: usize, spare: usize) -> usize {
    let (mut before, mut enough, mut times) = (1, spare + 1, 1);
    while enough < blocks {
        times += 1;
        (before, enough) = (enough, enough * (spare + times) / times);
    }
    blocks.saturating_sub(enough - before).max(1)
}
