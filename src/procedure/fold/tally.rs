//! What is kept of the intervals that a fold finds.

use super::counter::Mark;

/// Intervals that end at consecutive positions, with a measure that changes evenly from one to the next.
#[derive(Clone, Copy, Debug)]
pub struct Intervals {
    /// Where the first starts and ends.
    pub start: Mark,
    pub end: i64,
    pub count: i64,
    pub value: i128,
    pub slope: i128,
}

impl Intervals {
    /// Those from the one numbered `first`, up to the one numbered `end`.
    #[inline(always)]
    fn slice(self, first: i64, end: i64) -> Self {
        let start = Mark { at: self.start.at + i64::from(self.start.moves) * first, ..self.start };
        Self {
            start,
            end: self.end + first,
            count: end - first,
            value: self.value + self.slope * i128::from(first),
            ..self
        }
    }

    /// Those whose measure is above `floor`, if any.
    #[inline]
    pub fn above(self, floor: i128) -> Option<Self> {
        let (lead, count) = (self.value - floor, i128::from(self.count));
        let (first, end) = match self.slope {
            _ if lead <= 0 && lead + self.slope * (count - 1) <= 0 => return None,
            1.. if lead <= 0 => (-lead / self.slope + 1, count),
            ..=-1 => (0, count.min((lead - 1) / -self.slope + 1)),
            _ => (0, count),
        };
        Some(self.slice(first as i64, end as i64))
    }
}

/// Which intervals are wanted.
#[derive(Clone, Copy, Debug)]
pub struct Aim {
    /// The one with the greatest measure, or else the one that ends first.
    pub is_greatest: bool,
    /// Whether to list, besides, all whose measure is above this.
    pub listed_above: Option<i128>,
}

/// An interval with its measure.
#[derive(Clone, Copy, Debug)]
pub struct Measured {
    pub start: i64,
    pub end: i64,
    pub value: i128,
}

/// What has been found in one run.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub best: Option<Measured>,
    /// The first and last positions of what the listed intervals cover, in order.
    pub listed: Vec<(i64, i64)>,
}

impl Tally {
    /// Whether nothing that comes later can matter.
    #[inline(always)]
    pub fn is_final(&self, aim: &Aim) -> bool {
        self.best.is_some() && !aim.is_greatest && aim.listed_above.is_none()
    }

    #[inline(always)]
    pub fn offer(&mut self, aim: &Aim, found: Intervals) {
        let one = if aim.is_greatest && found.slope > 0 { found.slice(found.count - 1, found.count) } else { found };
        // Of equals, the first to end is the best, and then the shortest.
        let is_better = |best: &Measured| match one.value.cmp(&best.value) {
            order if aim.is_greatest && order.is_ne() => order.is_gt(),
            _ => (one.end, best.start) < (best.end, one.start.at),
        };
        if self.best.as_ref().is_none_or(is_better) {
            self.best = Some(Measured { start: one.start.at, end: one.end, value: one.value });
        }
        if let Some(found) = aim.listed_above.and_then(|floor| found.above(floor)) {
            self.list(found.start.at, found.end + found.count - 1);
        }
    }

    /// Merges the positions from `start` to `end` with those that they overlap or touch.
    fn list(&mut self, start: i64, end: i64) {
        let first = self.listed.partition_point(|old| old.1 + 1 < start);
        let after = self.listed.partition_point(|old| old.0 <= end + 1);
        let merged =
            self.listed[first..after].iter().fold((start, end), |(start, end), old| (start.min(old.0), end.max(old.1)));
        self.listed.splice(first..after, [merged]);
    }
}
