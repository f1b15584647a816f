//! The rounds of a race, and how an entrant waits for the others.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use super::allowance::{Allowance, idle};
use super::pace::{Gear, Referee};
use super::stop::{Stop, Ticks, WAKE_EVERY};
use crate::base::tuning::Tuning;

/// The reading of a race's clock at which something happened, if it has.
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
}

/// An entrant's place in a race.
#[derive(Clone)]
pub(super) struct Seat {
    pub track: Arc<Track>,
    pub index: usize,
    /// Its work is no longer wanted once one of these is past.
    pub ends: Vec<Moment>,
}

pub(super) struct Track {
    pub round: Mutex<Round>,
    pub changed: Condvar,
    /// The reading at which the race started.
    pub start: Ticks,
    /// The seat of the whole race in another.
    pub outer: Option<Seat>,
    /// Without one, all go at full pace.
    pub referee: Option<Referee>,
    pub tuning: &'static Tuning,
}

pub(super) struct Round {
    pub start: Ticks,
    pub end: Ticks,
    pub entrants: Vec<Standing>,
    /// The least reading at which an entrant won.
    pub finish: Ticks,
    /// Why the outer race wants no more of this one.
    pub stop: Option<Stop>,
}

/// Where an entrant is.
pub(super) struct Standing {
    /// How far it has come by its own clock. One that has left is beyond every round.
    pub clock: Ticks,
    pub gear: Gear,
    /// Whether it is at work in this round.
    pub has_resumed: bool,
}

impl Round {
    fn has_work_for(&self, entrant: &Standing) -> bool {
        entrant.clock < entrant.gear.own(self.end)
    }

    /// Whether a quicker entrant than the one at `index` is yet to resume. It has the most to do, so it gets a core first.
    fn holds_back(&self, index: usize) -> bool {
        let is_first = |other: &Standing| other.gear.pace > self.entrants[index].gear.pace && !other.has_resumed;
        self.entrants.iter().any(|other| is_first(other) && self.has_work_for(other))
    }
}

impl Track {
    /// Starts the round after the one that has ended.
    pub fn begin(&self, round: &mut Round) {
        round.start = round.end;
        round.end += self.tuning.round_length(round.end - self.start);
        let Some(referee) = &self.referee else { return };
        let is_in =
            Vec::from_iter(round.entrants.iter().map(|it| it.clock < Ticks::MAX && it.gear.reading < round.end));
        for (entrant, pace) in round.entrants.iter_mut().zip(referee(&is_in, round.start - self.start)) {
            entrant.gear.shift(round.start, pace);
        }
    }

    pub fn lock(&self) -> MutexGuard<'_, Round> {
        self.round.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn leave(&self, index: usize, finish: Ticks) {
        let mut round = self.lock();
        (round.entrants[index].clock, round.finish) = (Ticks::MAX, round.finish.min(finish));
        self.changed.notify_all();
    }
}

impl Seat {
    /// The reading of the race's clock when the entrant's own reads `now`.
    pub(super) fn reading(&self, now: Ticks) -> Ticks {
        self.track.lock().entrants[self.index].gear.reading_at(now)
    }

    /// Waits until the round has begun in which the entrant's clock reads `now`, and gives its end by that clock.
    pub(super) fn keep_pace(&self, now: Ticks, allowance: &Allowance) -> Result<Ticks, Stop> {
        let is_due = self.is_due(now, &self.track.lock());
        is_due.unwrap_or_else(|| {
            let due = idle(allowance, || self.wait(now, allowance));
            if self.track.referee.is_some() {
                self.track.lock().entrants[self.index].has_resumed = true;
                self.track.changed.notify_all();
            }
            due
        })
    }

    /// What [`Self::keep_pace`] gives, unless it must wait.
    fn is_due(&self, now: Ticks, round: &Round) -> Option<Result<Ticks, Stop>> {
        let gear = round.entrants[self.index].gear;
        let is_unwanted = gear.reading_at(now).min(round.end) > round.finish
            || self.ends.iter().any(|end| end.reading() < round.start);
        let (stop, end) = (round.stop.or(is_unwanted.then_some(Stop::GaveUp)), gear.own(round.end));
        stop.map(Err).or((now < end).then_some(Ok(end)))
    }

    fn wait(&self, now: Ticks, allowance: &Allowance) -> Result<Ticks, Stop> {
        let (track, mut round) = (&*self.track, self.track.lock());
        round.entrants[self.index].clock = round.entrants[self.index].clock.max(now);
        // Only one that waits holds others back. One that is yet to start may need them to go on first.
        round.entrants[self.index].has_resumed = false;
        loop {
            if let Some(due) = self.is_due(now, &round).filter(|due| due.is_err() || !round.holds_back(self.index)) {
                return due;
            }
            if round.entrants.iter().any(|entrant| round.has_work_for(entrant)) {
                round = track.changed.wait_timeout(round, WAKE_EVERY).unwrap_or_else(PoisonError::into_inner).0;
                allowance.check()?;
                continue;
            }
            // Only now is it certain that this race takes that long, so only now may the outer one hear of it.
            round.stop = track.outer.as_ref().and_then(|outer| outer.keep_pace(round.end, allowance).err());
            track.begin(&mut round);
            track.changed.notify_all();
        }
    }
}
