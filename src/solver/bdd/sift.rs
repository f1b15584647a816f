//! A better order for the variables when the diagrams grow: Rudell's sifting, of blocks of bits.
//!
//! Sifting costs far more than any one operation, so it is paid for out of the work that the operations have done:
//! it gets half as much, and less while it gains little.

use super::swap::Swapper;
use crate::base::Stop;
use crate::base::budget::tuning;

/// Bits that move together.
struct Block {
    bits: usize,
    /// Whether this round has sifted it.
    is_sifted: bool,
}

/// Decides when to sift, and does it. A round sifts each block once, and may be spread over several calls.
#[derive(Default)]
pub(super) struct Sifter {
    /// From the bottom. The bits above the last never move.
    blocks: Vec<Block>,
    /// How many nodes there were at the end of the last round.
    settled: usize,
    /// The ticks that sifting may still take. The last block may overdraw them.
    pub credit: i64,
    /// The ticks of operations that have been turned into credit.
    credited: u64,
    /// How often the share of sifting has been halved because it gained little.
    halvings: u32,
}

impl Sifter {
    /// For blocks of so many bits each, from the bottom.
    pub fn new(blocks: impl Iterator<Item = usize>) -> Self {
        let blocks = blocks.filter(|&bits| bits > 0).map(|bits| Block { bits, is_sifted: false });
        Self { blocks: blocks.collect(), ..Self::default() }
    }

    /// Whether to sift now, with so many live `nodes`, after operations that have taken `ticks` in all.
    pub fn is_due(&mut self, nodes: usize, ticks: u64) -> bool {
        self.credit += ((ticks - std::mem::replace(&mut self.credited, ticks)) >> (self.halvings + 1)) as i64;
        let fewest =
            if ticks < tuning().long_job { tuning().fewest_nodes_to_sift_early } else { tuning().fewest_nodes_to_sift };
        nodes >= fewest.max(2 * self.settled) && self.credit > 0
    }

    /// Sifts blocks, the widest first, until the round ends or the credit does.
    pub fn sift(&mut self, swapper: &mut Swapper) -> Result<(), Stop> {
        let has_gained =
            |before: usize, swapper: &Swapper| swapper.size() < before - before / tuning().worthwhile_saving;
        let at_start = swapper.size();
        while self.credit > 0 {
            let Some(cursor) = self.widest(swapper) else {
                self.blocks.iter_mut().for_each(|block| block.is_sifted = false);
                self.settled = swapper.size();
                break;
            };
            self.blocks[cursor.index].is_sifted = true;
            let (size, ticks) = (swapper.size(), swapper.ticks);
            self.sift_block(swapper, cursor)?;
            // A block that gains much pays for itself, so diagrams that explode are tamed at once.
            if !has_gained(size, swapper) {
                self.credit -= (swapper.ticks - ticks) as i64;
            }
        }
        self.halvings = if has_gained(at_start, swapper) { 0 } else { tuning().most_halvings.min(self.halvings + 1) };
        Ok(())
    }

    /// The block with the most nodes that this round has not sifted.
    fn widest(&self, swapper: &Swapper) -> Option<Cursor> {
        let mut end = 0;
        let candidates = self.blocks.iter().enumerate().filter_map(|(index, block)| {
            let start = end;
            end += block.bits;
            let nodes: usize = (start..end).map(|place| swapper.width(place)).sum();
            (!block.is_sifted && nodes > 0).then_some((nodes, index, start))
        });
        candidates.max().map(|(_, index, start)| Cursor { index, start })
    }

    /// Tries a block in every place, nearer end first, and leaves it in the best.
    fn sift_block(&mut self, swapper: &mut Swapper, mut at: Cursor) -> Result<(), Stop> {
        let (home, last) = (at.index, self.blocks.len() - 1);
        let (mut least, mut best) = (swapper.size(), home);
        for end in if home > last.div_ceil(2) { [last, 0] } else { [0, last] } {
            while at.index != end {
                let is_new_ground = (at.index > home) == (end > at.index) || at.index == home;
                if is_new_ground && swapper.size() > least + least / tuning().sifting_slack {
                    break;
                }
                self.shift(swapper, &mut at, end)?;
                if swapper.size() < least {
                    (least, best) = (swapper.size(), at.index);
                }
            }
        }
        while at.index != best {
            self.shift(swapper, &mut at, best)?;
        }
        Ok(())
    }

    /// Moves a block past its neighbour, towards the index `goal`.
    fn shift(&mut self, swapper: &mut Swapper, at: &mut Cursor, goal: usize) -> Result<(), Stop> {
        let is_up = goal > at.index;
        let lower = if is_up { at.index } else { at.index - 1 };
        let (below, above) = (self.blocks[lower].bits, self.blocks[lower + 1].bits);
        let start = if is_up { at.start } else { at.start - below };
        let mut places = (start..start + below).rev().flat_map(|first| first..first + above);
        if let Err(stop) = places.try_for_each(|place| swapper.swap_bits(place)) {
            // The bits of the two are now mixed, and parting them would take more of the work that has run out.
            self.blocks[lower].bits += self.blocks.remove(lower + 1).bits;
            return Err(stop);
        }
        self.blocks.swap(lower, lower + 1);
        *at = if is_up { Cursor { index: lower + 1, start: start + above } } else { Cursor { index: lower, start } };
        Ok(())
    }
}

/// Where the block that is being sifted is: among the blocks, and the place of its lowest bit.
struct Cursor {
    index: usize,
    start: usize,
}
