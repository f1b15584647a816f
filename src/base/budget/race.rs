//! Jobs that run side by side, in step by their counted work, so that the outcome does not depend on the threads.
//!
//! The clock is cut into rounds, and no entrant starts a round before all have finished the one before. Say two
//! entrants need 30 and 20 ms of ticks, and the second gets a slow core. The first does not pass it by more than a
//! round, and is stopped when its clock passes 20 ms; if it finishes in the same round, the lesser reading still wins.
//! An entrant that waits gives its core away, so a race also runs on one.

use std::sync::{Arc, Condvar, Mutex};

use super::memory::Account;
use super::track::{Moment, Round, Seat, Track};
use super::{BUDGET, Budget, CLOCK, Stoppable, Ticks, changed, clock, threads, tuning};

impl Moment {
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
    let track = Arc::new(Track {
        round: Mutex::new(round),
        changed: Condvar::new(),
        start,
        outer: parent.seat.clone(),
        tuning: tuning(),
    });
    let accounts = Account::siblings(entrants.len());

    let run = |index: usize, (delay, entrant): (Ticks, E)| {
        let seat = Seat { track: track.clone(), index, ends: vec![over.clone()] };
        let mut budget = Budget { seat: Some(seat), clock: start.saturating_add(delay), ..parent.clone() };
        budget.allowance.accounts.push(accounts[index].clone());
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
