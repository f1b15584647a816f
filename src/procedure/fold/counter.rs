//! Where an interval must start at the latest to have some number of states that pass a test.

use std::collections::VecDeque;

/// A position that stays, or that moves on by one with each tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark {
    pub at: i64,
    pub moves: bool,
}

/// Keeps the last so many states that passed.
#[derive(Clone, Default)]
pub struct Counter {
    /// Stretches of them: the position of each less the count before it, and the count at its end.
    passed: VecDeque<(i64, i64)>,
    total: i64,
    /// Where the current stretch ends, and whether it passes.
    end: i64,
    passes: bool,
}

impl Counter {
    /// Takes in the next stretch, of so many `ticks`.
    #[inline(always)]
    pub fn push(&mut self, ticks: i64, passes: bool) {
        if passes {
            let shift = self.end - self.total;
            self.total += ticks;
            match self.passed.back_mut() {
                Some(last) if self.passes => last.1 = self.total,
                _ => self.passed.push_back((shift, self.total)),
            }
        }
        (self.end, self.passes) = (self.end + ticks, passes);
    }

    /// The last start of an interval that ends at `now` and has `least` states that pass, or -1. Then, for how many
    /// ticks that goes on so. `now` is in the current stretch, and never goes back.
    #[inline(always)]
    pub fn last_start(&mut self, now: i64, least: i64) -> (Mark, i64) {
        let index = self.total - if self.passes { self.end - 1 - now } else { 0 } - least;
        let lasts = |ticks| if self.passes { ticks } else { i64::MAX };
        while let Some(&(shift, end)) = self.passed.front().filter(|_| index >= 0) {
            if index < end {
                return (Mark { at: shift + index, moves: self.passes }, lasts(end - index));
            }
            self.passed.pop_front();
        }
        (Mark { at: -1, moves: false }, lasts(-index))
    }
}
