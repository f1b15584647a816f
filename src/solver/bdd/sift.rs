//! A better order for the variables when the diagrams grow: Rudell's sifting, of blocks of bits.
//!
//! Sifting costs far more than any one operation, so it is paid for out of the work that the operations have done:
//! it gets half as much, and less while it gains little.

use std::cmp::Reverse;

use oxidd::Manager;
use oxidd_core::LevelView;

use super::Bit;
use super::apply::TICKS_PER_STEP;
use super::nodes::Store;
use crate::base::{Stop, budget};

/// The fewest nodes that are worth sifting in a job of `LONG_JOB` steps, and in one that may soon be over.
const FEWEST_NODES: usize = 20_000;
const FEWEST_NODES_EARLY: usize = 150_000;
const LONG_JOB: u64 = 4_000_000;
/// What a swap of two levels costs, for each of their nodes.
const TICKS_PER_NODE: usize = 7;
/// A block goes no further once the diagrams have grown by one part in this many.
const PATIENCE: usize = 8;

/// Sifting that saves less than one node in this many is paid less, down to a share of one in 2^`MAX_CUTS`.
const WORTHWHILE: usize = 20;
const MAX_CUTS: u32 = 3;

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
    /// How many blocks at the top stay there.
    pinned: usize,
    /// Each block is sifted once in a round, which may take several calls.
    round: u32,
    /// The nodes at the end of the last round.
    settled: usize,
    /// The steps of operations that have been paid out.
    paid: u64,
    /// The ticks that sifting may still take. The last block may overdraw it.
    credit: i64,
    /// How often the pay has been halved because sifting gained little.
    cuts: u32,
}

impl Sifter {
    /// Puts `blocks`, whose variables are unused so far, above the rest. The first is pinned, like all
    /// that come later.
    pub fn add_on_top(&mut self, store: &mut Store, blocks: Vec<Vec<Bit>>) {
        self.pinned += 1;
        let blocks = blocks.into_iter().enumerate().filter(|(index, bits)| *index == 0 || !bits.is_empty());
        self.blocks.splice(..0, blocks.map(|(_, bits)| Block { bits, round: 0 }));
        let bits = self.blocks.iter().flat_map(|block| &block.bits);
        let order: Vec<_> = bits.flat_map(|bit| [bit.now().0, bit.next().0]).collect();
        oxidd_reorder::set_var_order_seq(store, &order);
    }

    /// Sifts if the diagrams have grown, for as long as `steps` steps of operations pay for. There must be no garbage.
    pub fn consider(&mut self, store: &mut Store, steps: u64) -> Result<(), Stop> {
        let earned = (steps - std::mem::replace(&mut self.paid, steps)) * TICKS_PER_STEP;
        self.credit += (earned >> (self.cuts + 1)) as i64;
        let before = store.num_inner_nodes();
        let fewest = if steps < LONG_JOB { FEWEST_NODES_EARLY } else { FEWEST_NODES };
        if before < fewest.max(2 * self.settled) || self.credit <= 0 {
            return Ok(());
        }
        store.reorder(|store| {
            while self.credit > 0 {
                let Some((index, start)) = self.widest(store) else {
                    (self.round, self.settled) = (self.round + 1, store.num_inner_nodes());
                    break;
                };
                self.blocks[index].round = self.round + 1;
                let (credit, nodes) = (self.credit, store.num_inner_nodes());
                self.sift(store, Cursor { index, start, nodes })?;
                // A block that gains much pays for itself, so diagrams that explode are tamed at once.
                if store.num_inner_nodes() < nodes - nodes / WORTHWHILE {
                    self.credit = credit;
                }
            }
            Ok(())
        })?;
        let has_gained = store.num_inner_nodes() < before - before / WORTHWHILE;
        self.cuts = if has_gained { 0 } else { MAX_CUTS.min(self.cuts + 1) };
        Ok(())
    }

    /// The block with the most nodes that this round has not sifted, and its first level.
    fn widest(&self, store: &Store) -> Option<(usize, u32)> {
        let mut end = 0;
        let candidates = self.blocks.iter().enumerate().filter_map(|(index, block)| {
            let start = end;
            end += block.levels();
            let nodes = nodes_on(store, start..end);
            (index >= self.pinned && block.round <= self.round && nodes > 0).then_some((Reverse(nodes), index, start))
        });
        candidates.min().map(|(_, index, start)| (index, start))
    }

    /// Tries a block in every place, nearer end first, and leaves it in the best.
    fn sift(&mut self, store: &Store, mut at: Cursor) -> Result<(), Stop> {
        let (home, last) = (at.index, self.blocks.len() - 1);
        let mut best = (at.nodes, home);
        for end in if home < self.pinned.midpoint(last) { [self.pinned, last] } else { [last, self.pinned] } {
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
        self.credit -= work as i64;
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
