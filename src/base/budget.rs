//! The limits of a job, and a clock that counts its work.
//!
//! Every inner loop calls [`tick`]. A tick stands for about 10 ns of work, but it is counted and not timed, so
//! whatever is decided by the clock, such as the winner of a [`race`], is the same on every run.
//! The budget belongs to the thread; [`Budget::current`] carries it to another.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

/// Ticks in about a millisecond.
pub const MILLISECOND: u64 = 100_000;
const POLL_EVERY: u64 = MILLISECOND / 8;
const WEIGH_EVERY: Duration = Duration::from_millis(10);

/// Why a job was cut short.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// It passed [`Limits::timeout`].
    Timeout,
    /// It passed [`Limits::max_memory`].
    Memory,
    /// [`Limits::interrupt`] was raised.
    Interrupted,
    /// It used up its share of work, or it is not the way to do this job.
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

/// What a job may use.
#[derive(Clone, Debug, Default)]
pub struct Limits {
    /// The time for one job: reading a file, or checking one property.
    pub timeout: Option<Duration>,
    /// The resident bytes of the whole process. The default is three quarters of what the machine has free.
    pub max_memory: Option<u64>,
    /// Set this from any thread to stop the job.
    pub interrupt: Arc<AtomicBool>,
}

impl Limits {
    /// Runs `job` under these limits. The time counts from now.
    pub fn enforce<T>(&self, job: impl FnOnce() -> T) -> T {
        let deadline = self.timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        let budget = Budget { limits: self.clone(), deadline, ..Budget::default() };
        budget.enter(|| super::with_deep_stack(job))
    }
}

/// The limits that a thread works under.
#[derive(Clone, Debug, Default)]
pub struct Budget {
    limits: Limits,
    deadline: Option<Instant>,
    /// Readings of the clock past which the work is no longer wanted.
    finish_lines: Vec<Arc<AtomicU64>>,
    /// Where the leaders of races post their clocks, for the entrants that start later.
    posts: Vec<Arc<AtomicU64>>,
    /// The reading that [`Self::enter`] starts from.
    clock: u64,
}

thread_local! {
    static BUDGET: RefCell<Budget> = RefCell::default();
    static CLOCK: Cell<u64> = const { Cell::new(0) };
    static NEXT_POLL: Cell<u64> = const { Cell::new(POLL_EVERY) };
    static LAST_WEIGHED: Cell<Instant> = Cell::new(Instant::now());
}

impl Budget {
    /// This thread's budget.
    pub fn current() -> Self {
        Self { clock: clock(), ..BUDGET.with_borrow(Self::clone) }
    }

    /// Runs `job` under this budget. Its ticks are not charged to the caller.
    pub fn enter<T>(self, job: impl FnOnce() -> T) -> T {
        let (clock, next_poll) = (CLOCK.replace(self.clock), NEXT_POLL.replace(self.clock));
        let outer = BUDGET.replace(self);
        let result = job();
        BUDGET.set(outer);
        CLOCK.set(clock);
        NEXT_POLL.set(next_poll);
        result
    }

    /// The resident bytes that the process may have.
    pub fn memory_limit(&self) -> u64 {
        static DEFAULT: LazyLock<u64> = LazyLock::new(|| {
            let Ok(mut system) = sysinfo::System::new() else { return u64::MAX };
            system.refresh_memory();
            let container = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory);
            system.available_memory().min(container) / 4 * 3
        });
        self.limits.max_memory.unwrap_or_else(|| *DEFAULT)
    }

    fn until(mut self, finish_line: &Arc<AtomicU64>) -> Self {
        self.finish_lines.push(finish_line.clone());
        self
    }

    fn check(&self) -> Result<(), Stop> {
        let now = Instant::now();
        for post in &self.posts {
            post.fetch_max(clock(), Relaxed);
        }
        if self.limits.interrupt.load(Relaxed) {
            return Err(Stop::Interrupted);
        }
        if self.deadline.is_some_and(|deadline| now > deadline) {
            return Err(Stop::Timeout);
        }
        if self.finish_lines.iter().any(|line| clock() > line.load(Relaxed)) {
            return Err(Stop::GaveUp);
        }
        if now > LAST_WEIGHED.get() + WEIGH_EVERY {
            LAST_WEIGHED.set(now);
            if resident_bytes() > self.memory_limit() {
                return Err(Stop::Memory);
            }
        }
        Ok(())
    }
}

/// The memory that the process holds.
pub fn resident_bytes() -> u64 {
    memory_stats::memory_stats().map_or(0, |usage| usage.physical_mem as u64)
}

/// The work done so far in this job.
pub fn clock() -> u64 {
    CLOCK.get()
}

/// Counts `work` ticks, and now and then looks at the limits.
#[inline]
pub fn tick(work: usize) -> Result<(), Stop> {
    let now = CLOCK.get() + work as u64;
    CLOCK.set(now);
    if now < NEXT_POLL.get() { Ok(()) } else { poll() }
}

/// Looks at the limits now.
#[cold]
pub fn poll() -> Result<(), Stop> {
    BUDGET.with_borrow(Budget::check)?;
    NEXT_POLL.set(clock() + POLL_EVERY);
    Ok(())
}

/// Fails if `bytes` more would pass the memory limit. Call it before one large allocation.
pub fn reserve(bytes: u64) -> Result<(), Stop> {
    let fits = || resident_bytes().saturating_add(bytes) <= BUDGET.with_borrow(Budget::memory_limit);
    if bytes < 1 << 24 || fits() { Ok(()) } else { Err(Stop::Memory) }
}

/// Gives `job` about `work` ticks, after which [`tick`] fails with [`Stop::GaveUp`].
pub fn within<T>(work: u64, job: impl FnOnce() -> T) -> T {
    let finish_line = Arc::new(AtomicU64::new(clock().saturating_add(work)));
    let (result, end) = Budget::current().until(&finish_line).enter(|| (job(), clock()));
    CLOCK.set(end);
    result
}

/// Runs `job` with the time and memory limits alone, and off the clock: for filling a cache that jobs share,
/// where charging whoever comes first would make the clock depend on their order.
pub fn off_the_clock<T>(job: impl FnOnce() -> T) -> T {
    Budget { finish_lines: Vec::new(), posts: Vec::new(), ..Budget::current() }.enter(job)
}

/// Runs `attempt` for each of `entrants`, a thread each, and returns the answer that needed the fewest ticks, with
/// its entrant's index. `is_answer` tells an answer from a failure. If all fail, the first one's failure is returned.
///
/// The first entrant starts at once. Each other waits until the first has had the ticks that it comes with, or has
/// failed, and counts those as its own.
pub fn race<E: Send, T: Send>(
    entrants: Vec<(u64, E)>,
    attempt: impl Fn(E) -> T + Sync,
    is_answer: impl Fn(&T) -> bool + Sync,
) -> (usize, T) {
    let (finish_line, post) = (Arc::new(AtomicU64::new(u64::MAX)), Arc::new(AtomicU64::new(clock())));
    let mut leading = Budget::current().until(&finish_line);
    let following = leading.clone();
    leading.posts.push(post.clone());
    let run = |budget: Budget, entrant: E| {
        budget.enter(|| {
            let result = attempt(entrant);
            let finish = if is_answer(&result) { clock() } else { u64::MAX };
            finish_line.fetch_min(finish, Relaxed);
            (finish, result)
        })
    };
    let follow = |(wait, entrant): (u64, E)| {
        let following = Budget { clock: following.clock.saturating_add(wait), ..following.clone() };
        while post.load(Relaxed) < following.clock {
            std::thread::park_timeout(Duration::from_micros(wait / 1000 + 100));
        }
        (finish_line.load(Relaxed) > following.clock).then(|| run(following, entrant))
    };
    let (winner, (finish, result)) = std::thread::scope(|scope| {
        let mut entrants = entrants.into_iter();
        let (_, first) = entrants.next().expect("a race has an entrant");
        let thread = || std::thread::Builder::new().stack_size(super::DEEP_STACK);
        let others: Vec<_> = entrants.map(|entrant| thread().spawn_scoped(scope, || follow(entrant))).collect();
        let led = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| run(leading, first)));
        post.store(u64::MAX, Relaxed);
        others.iter().flatten().for_each(|other| other.thread().unpark());
        let mut best = (0, led.unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        for (index, other) in others.into_iter().enumerate() {
            // An entrant that got no thread stays out; the others still give the right answer.
            let Ok(other) = other else { continue };
            match other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)) {
                Some(other) if other.0 < best.1.0 => best = (index + 1, other),
                _ => {}
            }
        }
        best
    });
    if finish != u64::MAX {
        CLOCK.set(finish);
    }
    (winner, result)
}
