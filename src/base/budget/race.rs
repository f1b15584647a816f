//! Jobs that run side by side, in step by their counted work, so that the outcome does not depend on the threads.
//!
//! The clock is cut into rounds, and no entrant starts a round before all have finished the one before. Say two
//! entrants need 30 and 20 ms of ticks, and the second gets a slow core. The first does not pass it by more than a
//! round, and is stopped when its clock passes 20 ms; if it finishes in the same round, the lesser reading still wins.
//! An entrant that waits gives its core away, so a race also runs on one.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use super::memory::Account;
use super::{BUDGET, Budget, CLOCK, Stop, Stoppable, Ticks, WAKE_EVERY, changed, clock, threads, tuning};

/// The reading of the clock at which something happened in a race, if it has.
///
/// Entrants learn of it in the next round, when it can no longer turn out to have happened earlier.
#[derive(Clone)]
pub struct Moment(Arc<AtomicU64>);

impl Default for Moment {
    fn default() -> Self {
        Self(Arc::new(AtomicU64::new(Ticks::MAX)))
    }
}

impl Moment {
    /// Records that it happened at `reading`, unless it did earlier.
    pub fn set(&self, reading: Ticks) {
        self.0.fetch_min(reading, Relaxed);
    }

    /// The earliest reading so far, or the greatest there is.
    pub fn reading(&self) -> Ticks {
        self.0.load(Relaxed)
    }

    /// Whether it happened in an earlier round of this thread's race.
    pub fn is_past(&self) -> bool {
        BUDGET.with_borrow(|budget| budget.seat.as_ref().is_some_and(|seat| self.reading() < seat.track.lock().start))
    }

    /// What `job` gives, unless the moment is past first.
    pub fn cancels<T, E: Stoppable>(&self, job: impl FnOnce() -> Result<T, E>) -> Result<Option<T>, E> {
        let watch = |budget: &mut Budget| budget.seat.iter_mut().for_each(|seat| seat.ends.push(self.clone()));
        super::unless_given_up(changed(watch, job))
    }
}

/// An entrant's place in a race.
#[derive(Clone)]
pub(super) struct Seat {
    track: Arc<Track>,
    index: usize,
    /// Its work is no longer wanted once one of these is past.
    ends: Vec<Moment>,
}

struct Track {
    round: Mutex<Round>,
    changed: Condvar,
    /// The reading at which the race started.
    start: Ticks,
    /// The seat of the whole race in another.
    outer: Option<Seat>,
}

struct Round {
    start: Ticks,
    end: Ticks,
    /// How far each entrant has come. One that has left is beyond every round.
    clocks: Vec<Ticks>,
    /// The least reading at which an entrant won.
    finish: Ticks,
    /// Why the outer race wants no more of this one.
    stop: Option<Stop>,
}

impl Track {
    fn lock(&self) -> MutexGuard<'_, Round> {
        self.round.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn leave(&self, index: usize, finish: Ticks) {
        let mut round = self.lock();
        (round.clocks[index], round.finish) = (Ticks::MAX, round.finish.min(finish));
        self.changed.notify_all();
    }
}

impl Seat {
    /// Waits until the round of the reading `now` has begun, and gives its end.
    pub(super) fn keep_pace(&self, now: Ticks, budget: &Budget) -> Result<Ticks, Stop> {
        let is_due = self.is_due(now, &self.track.lock());
        is_due.unwrap_or_else(|| threads::idle(budget, || self.wait(now, budget)))
    }

    /// What [`Self::keep_pace`] gives, unless it must wait.
    fn is_due(&self, now: Ticks, round: &Round) -> Option<Result<Ticks, Stop>> {
        let is_unwanted = now > round.finish || self.ends.iter().any(|end| end.reading() < round.start);
        let stop = round.stop.or(is_unwanted.then_some(Stop::GaveUp));
        stop.map(Err).or((now < round.end).then_some(Ok(round.end)))
    }

    fn wait(&self, now: Ticks, budget: &Budget) -> Result<Ticks, Stop> {
        let (track, mut round) = (&*self.track, self.track.lock());
        round.clocks[self.index] = round.clocks[self.index].max(now);
        loop {
            if let Some(due) = self.is_due(now, &round) {
                return due;
            }
            if round.clocks.iter().any(|&clock| clock < round.end) {
                round = track.changed.wait_timeout(round, WAKE_EVERY).unwrap_or_else(PoisonError::into_inner).0;
                budget.check_limits()?;
                continue;
            }
            // Only now is it certain that this race takes that long, so only now may the outer one hear of it.
            round.stop = track.outer.as_ref().and_then(|outer| outer.keep_pace(round.end, budget).err());
            round.start = round.end;
            round.end += tuning().round_length(round.end - track.start);
            track.changed.notify_all();
        }
    }
}

/// How a race ended.
pub struct Finish<T> {
    /// The entrant that won with the fewest ticks, the earlier of two equals, and the reading at which it did.
    pub winner: Option<(usize, Ticks)>,
    /// What each entrant gave, if it started. How far the others got beside a winner depends on the machine.
    pub results: Vec<Option<T>>,
}

/// Runs `attempt` for each of `entrants`, a thread each, until one gives a result that `wins`, or `over` is past.
///
/// Each entrant but the first joins after the ticks that it comes with, and counts those as its own.
/// The caller is charged with the winner's work, or else with the longest.
pub fn race<E: Send, T: Send>(
    mut entrants: Vec<(Ticks, E)>,
    over: &Moment,
    attempt: impl Fn(E) -> T + Sync,
    wins: impl Fn(&T) -> bool + Sync,
) -> Finish<T> {
    let (parent, start) = (Budget::current(), clock());
    entrants.iter_mut().take(1).for_each(|(delay, _)| *delay = 0);
    let clocks = Vec::from_iter(entrants.iter().map(|(delay, _)| start.saturating_add(*delay)));
    let round = Round { start, end: start + tuning().round_length(0), clocks, finish: Ticks::MAX, stop: None };
    let track =
        Arc::new(Track { round: Mutex::new(round), changed: Condvar::new(), start, outer: parent.seat.clone() });
    let accounts = Account::siblings(entrants.len());

    let run = |index: usize, (delay, entrant): (Ticks, E)| {
        let seat = Seat { track: track.clone(), index, ends: vec![over.clone()] };
        let mut budget = Budget { seat: Some(seat), clock: start.saturating_add(delay), ..parent.clone() };
        budget.accounts.push(accounts[index].clone());
        // Dropped after a panic too, or the others would wait for ever.
        let mut leaving = Leaving { track: &track, index, account: &accounts[index], finish: Ticks::MAX };
        budget.enter(|| {
            if index > 0 {
                super::poll().ok()?;
            }
            let result = threads::busy(|| attempt(entrant));
            leaving.finish = if wins(&result) { clock() } else { Ticks::MAX };
            Some((leaving.finish, clock(), result))
        })
    };
    let mut entrants = entrants.into_iter();
    let first = entrants.next();
    let others = (1..).zip(entrants).map(|(index, entrant)| move || run(index, entrant));
    let (led, others) = threads::beside(others, |started| {
        // An entrant that got no thread stays out; the others still give the right answer.
        (1..).zip(started).filter(|(_, started)| !**started).for_each(|(index, _)| track.leave(index, Ticks::MAX));
        run(0, first?)
    });

    let ends = Vec::from_iter([led].into_iter().chain(others.into_iter().map(Option::flatten)));
    let finishes = ends.iter().enumerate().filter_map(|(index, end)| Some((end.as_ref()?.0, index)));
    let winner = finishes.min().filter(|&(finish, _)| finish < Ticks::MAX).map(|(finish, index)| (index, finish));
    if winner.is_some_and(|(index, _)| index > 0) {
        super::mark("a late entrant wins");
    }
    CLOCK.set(winner.map(|(_, finish)| finish).or(ends.iter().flatten().map(|end| end.1).max()).unwrap_or(start));
    Finish { winner, results: ends.into_iter().map(|end| Some(end?.2)).collect() }
}

struct Leaving<'a> {
    track: &'a Track,
    index: usize,
    account: &'a Account,
    finish: Ticks,
}

impl Drop for Leaving<'_> {
    fn drop(&mut self) {
        self.account.close();
        self.track.leave(self.index, self.finish);
    }
}
