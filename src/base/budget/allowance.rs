//! The part of a budget that does not depend on the clock: real time, memory and threads.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Condvar, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use super::memory::{self, Account};
use super::stop::{Stop, WAKE_EVERY};

/// What a thread may use of the machine.
#[derive(Clone, Default)]
pub(super) struct Allowance {
    pub max_memory: Option<u64>,
    pub interrupt: Option<Arc<AtomicBool>>,
    pub deadline: Option<Instant>,
    /// Where its memory is counted, outermost first.
    pub accounts: Vec<Account>,
    /// None if it may start no thread.
    pub permits: Option<Arc<Permits>>,
}

impl Allowance {
    pub fn check(&self) -> Result<(), Stop> {
        if self.interrupt.as_ref().is_some_and(|flag| flag.load(Relaxed)) {
            return Err(Stop::Interrupted);
        }
        if self.deadline.is_some_and(|deadline| Instant::now() > deadline) {
            return Err(Stop::Timeout);
        }
        memory::check(self.max_memory, &self.accounts)
    }
}

/// How many threads may work at once, and how many do.
pub(super) struct Permits {
    /// None for one on each core.
    most: Option<usize>,
    taken: Mutex<usize>,
    returned: Condvar,
}

thread_local! {
    pub(super) static IS_IDLE: Cell<bool> = const { Cell::new(false) };
}

impl Permits {
    /// The thread that makes them holds one.
    pub fn new(most: Option<usize>) -> Self {
        Self { most, taken: Mutex::new(1), returned: Condvar::new() }
    }

    pub fn spare(&self) -> usize {
        self.most().saturating_sub(*self.taken())
    }

    fn most(&self) -> usize {
        static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
        self.most.unwrap_or_else(|| *CORES).max(1)
    }

    fn taken(&self) -> MutexGuard<'_, usize> {
        self.taken.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Makes this thread idle or busy, and undoes that when it is dropped.
pub(super) struct Switch<'a> {
    allowance: &'a Allowance,
    was_idle: bool,
}

impl<'a> Switch<'a> {
    pub fn to(is_idle: bool, allowance: &'a Allowance) -> Self {
        Self { allowance, was_idle: set_idle(is_idle, allowance) }
    }
}

impl Drop for Switch<'_> {
    fn drop(&mut self) {
        set_idle(self.was_idle, self.allowance);
    }
}

fn set_idle(is_idle: bool, allowance: &Allowance) -> bool {
    let was_idle = IS_IDLE.replace(is_idle);
    let Some(permits) = allowance.permits.as_ref().filter(|_| was_idle != is_idle) else { return was_idle };
    let mut taken = permits.taken();
    if is_idle {
        *taken -= 1;
        permits.returned.notify_one();
    } else {
        // A thread that has passed a limit needs no permit to stop.
        while *taken > 0 && *taken >= permits.most() && allowance.check().is_ok() {
            taken = permits.returned.wait_timeout(taken, WAKE_EVERY).unwrap_or_else(PoisonError::into_inner).0;
        }
        *taken += 1;
    }
    was_idle
}

/// Runs `wait`, which does no work, with this thread's permit given back.
pub(super) fn idle<T>(allowance: &Allowance, wait: impl FnOnce() -> T) -> T {
    let _idle = Switch::to(true, allowance);
    wait()
}
