//! Unequal shares in a race: an entrant at a lower pace does less work in each round.

use std::sync::Arc;

use super::stop::Ticks;

/// The ticks that an entrant does for each [`FULL_PACE`] of the race's clock. It is from 1 to that.
pub type Pace = u64;

/// The pace at which an entrant's clock is that of the race.
pub const FULL_PACE: Pace = 100;

/// Gives each entrant its pace for a round, from which of them are in the race, and how long that has gone on.
/// It is asked while all of them wait, so what it reads of their progress is the same on every run.
pub type Referee = Arc<dyn Fn(&[bool], Ticks) -> Vec<Pace> + Send + Sync>;

/// How an entrant's own clock follows that of the race, from one reading of the latter on.
#[derive(Clone, Copy)]
pub(super) struct Gear {
    pub reading: Ticks,
    own: Ticks,
    pub pace: Pace,
}

impl Gear {
    /// That of an entrant which joins at `reading`.
    pub fn joining_at(reading: Ticks) -> Self {
        Self { reading, own: reading, pace: FULL_PACE }
    }

    /// The entrant's clock at a `reading` of the race's.
    pub fn own(self, reading: Ticks) -> Ticks {
        self.own + reading.saturating_sub(self.reading) * self.pace / FULL_PACE
    }

    /// The other way round.
    pub fn reading_at(self, own: Ticks) -> Ticks {
        self.reading.saturating_add(own.saturating_sub(self.own).saturating_mul(FULL_PACE) / self.pace)
    }

    /// Goes at `pace` from `reading` on.
    pub fn shift(&mut self, reading: Ticks, pace: Pace) {
        *self = Self { reading: reading.max(self.reading), own: self.own(reading), pace: pace.clamp(1, FULL_PACE) };
    }
}
