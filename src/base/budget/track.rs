//! The rounds of a race, and how an entrant waits for the others.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use super::allowance::{Allowance, idle};
use super::stop::{Stop, Ticks, WAKE_EVERY};
use crate::base::tuning::Tuning;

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
    pub tuning: &'static Tuning,
}

pub(super) struct Round {
    pub start: Ticks,
    pub end: Ticks,
    /// How far each entrant has come. One that has left is beyond every round.
    pub clocks: Vec<Ticks>,
    /// The least reading at which an entrant won.
    pub finish: Ticks,
    /// Why the outer race wants no more of this one.
    pub stop: Option<Stop>,
}

impl Track {
    pub fn lock(&self) -> MutexGuard<'_, Round> {
        self.round.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn leave(&self, index: usize, finish: Ticks) {
        let mut round = self.lock();
        (round.clocks[index], round.finish) = (Ticks::MAX, round.finish.min(finish));
        self.changed.notify_all();
    }
}

impl Seat {
    /// Waits until the round of the reading `now` has begun, and gives its end.
    pub(super) fn keep_pace(&self, now: Ticks, allowance: &Allowance) -> Result<Ticks, Stop> {
        let is_due = self.is_due(now, &self.track.lock());
        is_due.unwrap_or_else(|| idle(allowance, || self.wait(now, allowance)))
    }

    /// What [`Self::keep_pace`] gives, unless it must wait.
    fn is_due(&self, now: Ticks, round: &Round) -> Option<Result<Ticks, Stop>> {
        let is_unwanted = now > round.finish || self.ends.iter().any(|end| end.reading() < round.start);
        let stop = round.stop.or(is_unwanted.then_some(Stop::GaveUp));
        stop.map(Err).or((now < round.end).then_some(Ok(round.end)))
    }

    fn wait(&self, now: Ticks, allowance: &Allowance) -> Result<Ticks, Stop> {
        let (track, mut round) = (&*self.track, self.track.lock());
        round.clocks[self.index] = round.clocks[self.index].max(now);
        loop {
            if let Some(due) = self.is_due(now, &round) {
                return due;
            }
            if round.clocks.iter().any(|&clock| clock < round.end) {
                round = track.changed.wait_timeout(round, WAKE_EVERY).unwrap_or_else(PoisonError::into_inner).0;
                allowance.check()?;
                continue;
            }
            // Only now is it certain that this race takes that long, so only now may the outer one hear of it.
            round.stop = track.outer.as_ref().and_then(|outer| outer.keep_pace(round.end, allowance).err());
            round.start = round.end;
            round.end += track.tuning.round_length(round.end - track.start);
            track.changed.notify_all();
        }
    }
}
