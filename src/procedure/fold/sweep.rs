//! The fold of a formula's monitor. A copy of it starts at each state, and neighbours in the same monitor state are one
//! group. Inside a stretch, the groups soon stay as they are, but for edges that move on by one with each tick. From
//! then on many ticks are taken at once.
//!
//! A large count would keep the copies apart, so the monitor only hears from a [`Counter`] whether it has been reached.

use super::counter::{Counter, Mark};
use super::search::{Opaque, Search};
use super::tally::{Aim, Intervals, Tally};
use super::weights::{Sum, Weights};
use crate::base::budget::{self, tuning};
use crate::base::{HashMap, Result};
use crate::logic::core::{Hs, HsNode, Move, Test};
use crate::monitor::{Copies, Follower, Future, Probe, Surroundings, Term};

/// How near a moving edge may come to a fixed one while ticks are skipped. One step looks no further.
const CLEARANCE: i64 = 3;

/// The monitor of a search.
pub struct Sweep {
    start: Term,
    /// For each large count: the probe that says it is reached, its test, and its number.
    counts: Vec<(Probe, Probe, i64)>,
    weights: Weights,
    /// Whether an earlier start is never worse, or else a later one.
    prefers_early: bool,
}

/// The copies that started from one position to another.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Group {
    from: i64,
    to: i64,
    term: Term,
    accepts: bool,
    sum: Sum,
}

/// A [`Sweep`] on one run.
#[derive(Clone, Default)]
pub struct Front {
    groups: Vec<Group>,
    copies: Copies,
    counters: Vec<Counter>,
    sum: Sum,
}

/// Room for the steps of one stretch.
#[derive(Default)]
pub struct Scratch {
    values: Vec<bool>,
    /// The groups before the latest step, and where each count was reached at and before it.
    before: Vec<Group>,
    marks: [Vec<Mark>; 2],
    settled: HashMap<Term, usize>,
}

impl Sweep {
    /// The monitor of `search`, unless a follower cannot follow it, or the best start depends on more than its age.
    pub fn new(search: &mut Search) -> Result<Option<(Follower, Self)>> {
        let mut large = Vec::new();
        let sought = without_large_counts(search, search.sought, &mut large, &mut HashMap::default())?;
        let (mut follower, mut counts) = (Follower::new(search.core.clone()), Vec::new());
        for (reached, test, least) in large {
            counts.push((follower.given(reached), follower.probe(test)?, least));
        }
        let (start, weights) = (follower.term(sought)?, search.weights.compile(&mut follower)?);
        let has = |sign| weights.0.iter().any(|weight| weight.each.signum() == sign);
        let is_fit =
            !(follower.is_outdone || has(1) && has(-1) || search.goal.as_ref().is_some_and(|it| it.divisor.is_some()))
                && follower.atoms().all(|atom| search.opaque_of(atom).is_none());
        Ok(is_fit.then(|| (follower, Self { start, counts, prefers_early: has(1), weights: weights.clone() })))
    }

    pub fn front(&self) -> Front {
        Front { counters: vec![Counter::default(); self.counts.len()], ..Front::default() }
    }

    /// Folds the stretch from `start` to just before `end`, whose plain probes have `values`. Says whether it could:
    /// a monitor that never comes to rest has to take each tick.
    pub fn fold(
        &self,
        (follower, future, room): (&mut Follower, &mut Future, &mut Scratch),
        it: &mut Front,
        (start, end): (i64, i64),
        values: &[bool],
        (aim, tally): (&Aim, &mut Tally),
    ) -> Result<bool> {
        let (slope, bonus) = self.weights.of(values);
        it.sum = it.sum.then(start, slope);
        it.counters
            .iter_mut()
            .zip(&self.counts)
            .for_each(|(counter, count)| counter.push(end - start, count.1.holds(values)));
        let (mut now, mut steps) = (start, 0);
        while now < end && !tally.is_final(aim) {
            (future.left, future.margin) = ((end - 1 - now) as u64, 0);
            room.values.splice(.., values.iter().copied());
            let copies = it.copies.clone();
            follower.look_around(&mut room.values, &mut it.copies, future)?;
            // The last tick of a stretch is always a step, so that no edge has to be followed into the next.
            let mut spare = end - now - 2;
            room.marks.swap(0, 1);
            room.marks[1].clear();
            for (counter, &(.., least)) in it.counters.iter_mut().zip(&self.counts) {
                let (mark, lasts) = counter.last_start(now, least);
                room.marks[1].push(mark);
                spare = spare.min(lasts - 1);
            }
            self.step(follower, future, room, it, now)?;
            spare = spare.min(future.left.saturating_sub(future.margin) as i64);
            let skipped = if now > start && spare > 0 && copies == it.copies {
                clearance(room, &it.groups, now).min(spare)
            } else {
                0
            };
            for (index, group) in it.groups.iter_mut().enumerate() {
                let moved = |edge: fn(&Group) -> i64| skipped > 0 && edge(group) != edge(&room.before[index]);
                let (from, to) = (
                    Mark { at: group.from, moves: moved(|it| it.from) },
                    Mark { at: group.to, moves: moved(|it| it.to) },
                );
                if group.accepts {
                    let start = if self.prefers_early { from } else { to };
                    let value = it.sum.before(now + 1) + bonus - group.sum.before(start.at);
                    let slope = slope - if start.moves { group.sum.slope } else { 0 };
                    tally.offer(aim, Intervals { start, end: now, count: 1 + skipped, value, slope });
                }
                (group.from, group.to) =
                    (from.at + skipped * i64::from(from.moves), to.at + skipped * i64::from(to.moves));
            }
            room.marks[1].iter_mut().for_each(|mark| mark.at += skipped * i64::from(mark.moves));
            (now, steps) = (now + 1 + skipped, steps + 1);
            if steps > tuning().log_steps {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Starts a copy at `now`, and lets all read that state.
    fn step(
        &self,
        follower: &mut Follower,
        future: &mut Future,
        room: &mut Scratch,
        it: &mut Front,
        now: i64,
    ) -> Result<()> {
        budget::tick(4 + 2 * it.groups.len())?;
        std::mem::swap(&mut it.groups, &mut room.before);
        it.groups.clear();
        room.settled.clear();
        let (marks, new) =
            (&room.marks[1], Group { from: now, to: now, term: self.start, accepts: false, sum: it.sum });
        for &old in room.before.iter().chain([&new]) {
            let mut from = old.from;
            while from <= old.to {
                let to = marks.iter().map(|mark| mark.at).filter(|&at| at >= from).fold(old.to, i64::min);
                self.counts.iter().zip(marks).for_each(|(count, mark)| room.values[count.0.index()] = from <= mark.at);
                let kind = follower.kind(&room.values);
                let (term, accepts) = follower.step(old.term, kind, future)?;
                let mut group = Group { from: std::mem::replace(&mut from, to + 1), to, term, accepts, ..old };
                if term == Term::FALSE {
                    continue;
                }
                // Past all counts, copies in one monitor state have one future, so only the best is kept.
                if marks.iter().all(|mark| to <= mark.at) {
                    (group.from, group.to) = if self.prefers_early { (group.from, group.from) } else { (to, to) };
                    match room.settled.get(&term) {
                        Some(_) if self.prefers_early => continue,
                        Some(&rival) => it.groups[rival].term = Term::FALSE,
                        None => {}
                    }
                    room.settled.insert(term, it.groups.len());
                } else if let Some(last) = it.groups.last_mut()
                    && (last.to + 1, last.term, last.sum) == (group.from, term, group.sum)
                    && marks.iter().any(|mark| last.from > mark.at)
                {
                    last.to = to;
                    continue;
                }
                it.groups.push(group);
            }
        }
        it.groups.retain(|group| group.term != Term::FALSE);
        Ok(())
    }
}

/// For how many more ticks the `groups` are sure to change just as they did in the step at `now`.
fn clearance(room: &Scratch, groups: &[Group], now: i64) -> i64 {
    let is_alike = |(old, new): (&Group, &Group)| (old.term, old.sum) == (new.term, new.sum);
    let is_steady = |(old, new): (&Mark, &Mark)| old.at + i64::from(new.moves) == new.at;
    if room.before.len() != groups.len()
        || !room.before.iter().zip(groups).all(is_alike)
        || !room.marks[0].iter().zip(&room.marks[1]).all(is_steady)
    {
        return 0;
    }
    let edges = room
        .before
        .iter()
        .zip(groups)
        .flat_map(|(old, new)| [(new.from, new.from - old.from), (new.to, new.to - old.to)]);
    let mut edges =
        Vec::from_iter(edges.chain(room.marks[1].iter().map(|mark| (mark.at, mark.moves.into()))).chain([(now, 1)]));
    edges.sort_unstable();
    let room = |pair: &[(i64, i64)]| match (pair[0].1, pair[1].1, pair[1].0 - pair[0].0) {
        (0, 0, _) | (1, 1, _) | (0, 1, CLEARANCE..) => i64::MAX,
        (1, 0, gap) => (gap - CLEARANCE).max(0),
        _ => 0,
    };
    edges.windows(2).map(room).min().unwrap_or(i64::MAX)
}

/// `formula` with a test of the last state for each large count that starts where it does. `large` gets those tests,
/// each with the test and the number of its count.
fn without_large_counts(
    search: &mut Search,
    formula: Hs,
    large: &mut Vec<(Test, Test, i64)>,
    done: &mut HashMap<Hs, Hs>,
) -> Result<Hs> {
    if let Some(known) = done.get(&formula.positive()) {
        return Ok(known.negated_if(formula.is_negated()));
    }
    let (node, comparison) = (search.core.node(formula).clone(), search.comparison(formula));
    let mut part = |part| without_large_counts(search, part, large, done);
    let result = match (node, comparison) {
        (HsNode::And(parts), _) => {
            let parts = parts.iter().map(|&it| part(it)).collect::<Result<Vec<_>>>()?;
            search.core.and(parts)
        }
        (HsNode::Iff(a, b), _) => {
            let (a, b) = (part(a)?, part(b)?);
            search.core.iff(a, b)
        }
        (HsNode::Diamond(Move::ToPrefix, inner), _) => {
            part(inner).map(|inner| search.core.diamond(Move::ToPrefix, inner))?
        }
        (_, Some(count @ Opaque::AtLeast(test, least))) if least > tuning().log_small_count => {
            let reached = search.stand_in(count);
            let reached = search.core.lower_test(&reached)?;
            large.push((reached, test, least));
            search.core.last(reached)
        }
        _ => formula.positive(),
    };
    done.insert(formula.positive(), result);
    Ok(result.negated_if(formula.is_negated()))
}
