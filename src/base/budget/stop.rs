//! Why a job stops, and when it next looks whether it must.

use std::cell::Cell;
use std::fmt;
use std::time::Duration;

/// An amount of counted work, or a reading of the clock.
pub type Ticks = u64;

/// How often a thread that waits for another looks at its limits.
pub(super) const WAKE_EVERY: Duration = Duration::from_millis(10);

thread_local! {
    /// The reading at which this thread next looks at its limits.
    pub(super) static NEXT_POLL: Cell<Ticks> = const { Cell::new(0) };
}

/// Why a job was cut short.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// It passed [`Limits::timeout`](crate::Limits::timeout).
    Timeout,
    /// It passed [`Limits::max_memory`](crate::Limits::max_memory).
    Memory,
    /// [`Limits::interrupt`](crate::Limits::interrupt) was raised.
    Interrupted,
    /// It used up its share of work, or another job got there first.
    GaveUp,
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Timeout => "the time limit was reached",
            Self::Memory => "the memory limit was reached",
            Self::Interrupted => "interrupted",
            Self::GaveUp => "the job is too large",
        })
    }
}

impl std::error::Error for Stop {}

/// An error that may be a [`Stop`].
pub trait Stoppable: From<Stop> {
    /// The stop, if it is one.
    fn stop(&self) -> Option<Stop>;
}

impl Stoppable for Stop {
    fn stop(&self) -> Option<Stop> {
        Some(*self)
    }
}
