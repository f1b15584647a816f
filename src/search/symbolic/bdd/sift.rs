//! A better order for the variables when the diagrams grow: Rudell's sifting, of blocks of bits.
//!
//! Sifting costs far more than any one operation, so it is paid for out of the work that the operations have done.

use std::cmp::Reverse;

use oxidd::Manager;
use oxidd_core::LevelView;

use super::Bit;
use super::apply::TICKS_PER_STEP;
use super::nodes::Store;
use crate::base::{Stop, budget};

/// Smaller diagrams are quick in any order.
const FIRST_SIFTING: usize = 20_000;
/// What a swap of two levels costs, for each of their nodes.
const TICKS_PER_NODE: usize = 7;
/// A block goes no further once the diagrams have grown by one part in this many.
const PATIENCE: usize = 8;

struct Block {
    bits: Vec<Bit>,
    /// The round in which it was last sifted.
    round: u32,
}

/// The order of the variables, and when to improve it.
#[derive(Default)]
pub(super) struct Sifter {
    /// From the top.
    blocks: Vec<Block>,
    /// Each block is sifted once in a round, which may take several calls.
    round: u32,
    /// The nodes at the end of the last round.
    settled: usize,
    /// The ticks spent on sifting.
    spent: u64,
}

impl Sifter {
    /// Puts `blocks`, whose variables are unused so far, above the rest.
    pub fn add_on_top(&mut self, store: &mut Store, blocks: Vec<Vec<Bit>>) {
        self.blocks
            .splice(..0, blocks.into_iter().filter(|bits| !bits.is_empty()).map(|bits| Block { bits, round: 0 }));
        let bits = self.blocks.iter().flat_map(|block| &block.bits);
        let order: Vec<_> = bits.flat_map(|bit| [bit.now().0, bit.next().0]).collect();
        oxidd_reorder::set_var_order_seq(store, &order);
    }

    /// Sifts if the diagrams have grown, for as long as `steps` steps of operations pay for. There must be no garbage.
    pub fn consider(&mut self, store: &mut Store, steps: u64) -> Result<(), Stop> {
        let allowance = steps * TICKS_PER_STEP;
        let nodes = store.num_inner_nodes();
        if nodes < FIRST_SIFTING.max(2 * self.settled) || self.spent > allowance {
            return Ok(());
        }
        store.reorder(|store| {
            while self.spent <= allowance {
                let Some((index, start)) = self.widest(store) else {
                    (self.round, self.settled) = (self.round + 1, store.num_inner_nodes());
                    break;
                };
                self.blocks[index].round = self.round + 1;
                self.sift(store, Cursor { index, start, nodes: store.num_inner_nodes() })?;
            }
            Ok(())
        })
    }

    /// The block with the most nodes that this round has not sifted, and its first level.
    fn widest(&self, store: &Store) -> Option<(usize, u32)> {
        let mut end = 0;
        let candidates = self.blocks.iter().enumerate().filter_map(|(index, block)| {
            let start = end;
            end += block.levels();
            let nodes = nodes_on(store, start..end);
            (block.round <= self.round && nodes > 0).then_some((Reverse(nodes), index, start))
        });
        candidates.min().map(|(_, index, start)| (index, start))
    }

    /// Tries a block in every place, nearer end first, and leaves it in the best.
    fn sift(&mut self, store: &Store, mut at: Cursor) -> Result<(), Stop> {
        let (home, last) = (at.index, self.blocks.len() - 1);
        let mut best = (at.nodes, home);
        for end in if home < last / 2 { [0, last] } else { [last, 0] } {
            while at.index != end {
                let is_new_ground = (at.index >= home) == (end > at.index) || at.index == home;
                if is_new_ground && at.nodes > best.0 + best.0 / PATIENCE {
                    break;
                }
                self.shift(store, &mut at, end)?;
                if at.nodes < best.0 {
                    best = (at.nodes, at.index);
                }
            }
        }
        while at.index != best.1 {
            self.shift(store, &mut at, best.1)?;
        }
        Ok(())
    }

    /// Moves a block past its neighbour, towards the place `goal`.
    fn shift(&mut self, store: &Store, at: &mut Cursor, goal: usize) -> Result<(), Stop> {
        let down = goal > at.index;
        let upper = if down { at.index } else { at.index - 1 };
        let (above, below) = (self.blocks[upper].levels(), self.blocks[upper + 1].levels());
        let start = if down { at.start } else { at.start - above };
        let levels = start..start + above + below;
        let before = nodes_on(store, levels.clone());
        let mut work = 0;
        for first in (start..start + above).rev() {
            for level in first..first + below {
                work += TICKS_PER_NODE * (4 + nodes_on(store, level..level + 2));
                // SAFETY: we are inside `reorder`, which gives this thread the whole store.
                unsafe { oxidd_reorder::level_down(store, level) };
            }
        }
        self.blocks.swap(upper, upper + 1);
        let (index, start) = if down { (upper + 1, start + below) } else { (upper, start) };
        *at = Cursor { index, start, nodes: at.nodes - before + nodes_on(store, levels) };
        self.spent += work as u64;
        budget::tick(work)
    }
}

impl Block {
    fn levels(&self) -> u32 {
        2 * self.bits.len() as u32
    }
}

/// Where the block that is being sifted is, and how many nodes there are with it there.
struct Cursor {
    index: usize,
    start: u32,
    nodes: usize,
}

fn nodes_on(store: &Store, levels: std::ops::Range<u32>) -> usize {
    levels.map(|level| store.level(level).len()).sum()
}
