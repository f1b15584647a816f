//! The fold for one [case](super::cases). As the end of an interval moves on, the starts that its counts allow are a
//! window whose two edges never move back, and the best of them is a sliding minimum of the sum of the weights.

use std::collections::VecDeque;

use super::cases::{Case, Condition};
use super::counter::{Counter, Mark};
use super::tally::{Aim, Intervals, Tally};
use super::weights::{Sum, Weights};
use crate::base::Result;
use crate::monitor::{Follower, Probe, Surroundings};

/// A case, over probes.
#[derive(Clone)]
pub struct Window {
    first: Probe,
    last: Probe,
    /// As [`Condition::Count`].
    counts: Vec<(Probe, i64, bool)>,
    pub weights: Weights,
    /// What the weights must be above, if they are the case's own.
    floor: Option<i128>,
    /// Whether starts leave the window one by one, and not only all at once.
    slides: bool,
    /// Whether they leave all at once, and enter only when some state is counted.
    holds_back: bool,
}

/// Consecutive states at which an interval may start.
#[derive(Clone, Copy)]
struct Starts {
    from: i64,
    to: i64,
    sum: Sum,
}

/// A [`Window`] on one run.
#[derive(Clone, Default)]
pub struct Slider {
    counters: smallvec::SmallVec<[Counter; 1]>,
    sum: Sum,
    /// Those that have not left the window, and how many of them have wholly entered it.
    starts: VecDeque<Starts>,
    entered: usize,
    /// The best start of each of those with the sum before it, but for any that a later one is as good as.
    best: VecDeque<(i64, i128)>,
    /// Whether no state has been counted since the last of `starts` began.
    is_quiet: bool,
}

impl Window {
    /// The window for `case`, in which the start with the most of `weights` is taken. None if the case has a measure
    /// of its own and `weights` are to be kept, or has two.
    pub fn new(case: &Case, weights: &Weights, keeps_weights: bool, follower: &mut Follower) -> Result<Option<Self>> {
        let (mut firsts, mut lasts, mut counts, mut above) = (Vec::new(), Vec::new(), Vec::new(), None);
        for condition in case {
            match condition {
                Condition::First(test) => firsts.push(*test),
                Condition::Last(test) => lasts.push(*test),
                &Condition::Count(test, least, is_reached) => counts.push((follower.probe(test)?, least, is_reached)),
                Condition::Above(..) if keeps_weights || above.is_some() => return Ok(None),
                Condition::Above(own, floor) => above = Some((own.compile(follower)?, *floor)),
            }
        }
        let (first, last) = (follower.core.and_tests(firsts), follower.core.and_tests(lasts));
        let slides = counts.iter().any(|&(_, least, is_reached)| least > 1 && !is_reached);
        let holds_back = !slides && counts.iter().any(|&(.., is_reached)| is_reached);
        let (weights, floor) = above.map_or((weights.clone(), None), |(own, floor)| (own, Some(floor)));
        Ok(Some(Self {
            first: follower.probe(first)?,
            last: follower.probe(last)?,
            counts,
            weights,
            floor,
            slides,
            holds_back,
        }))
    }

    /// The same with another measure.
    pub fn with_weights(&self, weights: Weights) -> Self {
        Self { weights, ..self.clone() }
    }

    pub fn slider(&self) -> Slider {
        Slider { counters: smallvec::smallvec![Counter::default(); self.counts.len()], ..Slider::default() }
    }

    /// Folds the stretch from `start` to just before `end`, whose probes have `values`.
    #[inline]
    pub fn fold(&self, it: &mut Slider, (start, end): (i64, i64), values: &[bool], aim: &Aim, tally: &mut Tally) {
        let (slope, bonus) = self.weights.of(values);
        it.sum = it.sum.then(start, slope);
        for (counter, &(test, ..)) in it.counters.iter_mut().zip(&self.counts) {
            counter.push(end - start, test.holds(values));
            it.is_quiet &= !test.holds(values);
        }
        if self.first.holds(values) {
            let is_quiet = self.holds_back && self.counts.iter().all(|count| !count.0.holds(values));
            it.add(Starts { from: start, to: end - 1, sum: it.sum }, is_quiet);
        }
        let (can_end, sum) = (self.last.holds(values), it.sum);
        let mut now = if can_end { start } else { end - 1 };
        while now < end {
            // For so many ticks, the edges go on as they are, and each stays among the same starts or between them.
            let mut count = end - now;
            let (mut low, mut high) = (Mark { at: 0, moves: false }, Mark { at: now, moves: true });
            for (counter, &(_, least, is_reached)) in it.counters.iter_mut().zip(&self.counts) {
                let (mark, lasts) = counter.last_start(now, least);
                count = count.min(lasts);
                match is_reached {
                    true => high = ordered(high, mark, &mut count).0,
                    false => low = ordered(low, Mark { at: mark.at + 1, ..mark }, &mut count).1,
                }
            }
            it.move_edges(low.at, high.at, self.slides);
            if low.at > high.at {
                count = if high.moves && !low.moves { count.min(low.at - high.at) } else { count };
            } else if can_end {
                let candidates = it.candidates(low, high, &mut count);
                for (start, before, lost) in candidates.into_iter().flatten() {
                    let value = sum.before(now + 1) + bonus - before;
                    let found = Intervals { start, end: now, count, value, slope: slope - lost };
                    self.floor
                        .map_or(Some(found), |floor| found.above(floor))
                        .inspect(|&found| tally.offer(aim, found));
                }
            }
            now += count;
        }
    }
}

/// The lower and the higher of two marks. `count` is cut to the ticks for which they stay so.
#[inline(always)]
fn ordered(a: Mark, b: Mark, count: &mut i64) -> (Mark, Mark) {
    let (lower, higher) = if (a.at, a.moves) <= (b.at, b.moves) { (a, b) } else { (b, a) };
    if lower.moves && !higher.moves {
        *count = (*count).min(higher.at - lower.at);
    }
    (lower, higher)
}

impl Starts {
    /// The start with the least sum before it. Of equals, the last.
    #[inline(always)]
    fn best(&self) -> (i64, i128) {
        let at = if self.sum.slope > 0 { self.from } else { self.to };
        (at, self.sum.before(at))
    }
}

impl Slider {
    #[inline(always)]
    fn add(&mut self, new: Starts, is_quiet: bool) {
        let is_waiting = self.starts.len() > self.entered;
        match self.starts.back_mut() {
            Some(last) if last.to + 1 == new.from && last.sum == new.sum && is_waiting => last.to = new.to,
            // With nothing counted in between, two starts enter and leave together.
            Some(last) if self.is_quiet && is_waiting && last.best().1 < new.best().1 => {}
            Some(last) if self.is_quiet && is_waiting => *last = new,
            _ => {
                self.starts.push_back(new);
                self.is_quiet = is_quiet;
            }
        }
    }

    /// Lets the starts before `low` leave, and those before `high` enter.
    #[inline(always)]
    fn move_edges(&mut self, low: i64, high: i64, slides: bool) {
        while let Some(oldest) = self.starts.front_mut() {
            if low <= oldest.to {
                oldest.from = oldest.from.max(low);
                break;
            }
            self.starts.pop_front();
            self.entered = self.entered.saturating_sub(1);
        }
        while self.best.pop_front_if(|best| best.0 < low).is_some() {}
        while let Some(new) = self.starts.get(self.entered).filter(|starts| starts.to < high).map(Starts::best) {
            while self.best.pop_back_if(|best| best.1 >= new.1).is_some() {}
            if slides || self.best.is_empty() {
                self.best.push_back(new);
            }
            if slides { self.entered += 1 } else { _ = self.starts.pop_front() }
        }
    }

    /// The starts in the window that may be the best, each with the sum before it and how that grows with each tick.
    /// `count` is cut to the ticks for which that is so.
    #[inline(always)]
    fn candidates(&self, low: Mark, high: Mark, count: &mut i64) -> [Option<(Mark, i128, i128)>; 3] {
        let mut until = |edge: Mark, position: i64| {
            if edge.moves {
                *count = (*count).min(position - edge.at);
            }
        };
        let at = |mark: Mark, sum: Sum| Some((mark, sum.before(mark.at), if mark.moves { sum.slope } else { 0 }));
        let mut found = [None; 3];
        if !high.moves {
            until(low, high.at + 1);
        }
        if let Some(&(start, before)) = self.best.front() {
            until(low, start + 1);
            found[0] = Some((Mark { at: start, moves: false }, before, 0));
        }
        if let Some(oldest) = self.starts.front() {
            until(low, if low.at < oldest.from { oldest.from } else { oldest.to + 1 });
            found[1] = at(low, oldest.sum).filter(|_| low.at == oldest.from && oldest.sum.slope > 0);
        }
        match self.starts.get(self.entered) {
            Some(next) if high.at < next.from => until(high, next.from),
            Some(next) => {
                until(high, next.to + 1);
                found[2] = match next.sum.slope {
                    ..=0 => at(high, next.sum),
                    _ => at(Mark { at: next.from, moves: false }, next.sum).filter(|_| low.at < next.from),
                };
            }
            None => {}
        }
        found
    }
}
