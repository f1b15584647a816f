//! How much memory the process holds, which of its jobs holds most, and how much it may.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::{AtomicIsize, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, OnceLock};
use std::time::{Duration, Instant};

use super::stop::{NEXT_POLL, Stop};

/// A thread keeps up to this many bytes to itself, so that threads seldom write to one place.
const UNPOSTED: isize = 1 << 18;
/// What the system's allocator adds to each block.
const HEADER: isize = 16;
/// Up to this many bytes fit everywhere, so a small job does not ask the system what is free.
const ALWAYS_FITS: u64 = 8 << 20;

/// Asking the system what is resident takes some microseconds.
const WEIGH_EVERY: Duration = Duration::from_millis(2);

/// The bytes that [`CountingAllocator`] has handed out. They stay 0 in a program with another allocator.
static LIVE: AtomicIsize = AtomicIsize::new(0);

thread_local! {
    /// This thread's bytes that are not in [`LIVE`] yet, and those that are not in its accounts.
    static PENDING: Cell<(isize, isize)> = const { Cell::new((0, 0)) };
    static LAST_WEIGHED: Cell<Option<(Instant, u64)>> = const { Cell::new(None) };
}

/// The system's allocator, with a count of the bytes that each job holds.
///
/// With it, the memory limit stops only the largest of the jobs that run side by side, and what a job has freed no
/// longer counts. Without it, the limit is for the resident memory of the process, and stops them all.
///
/// ```
/// #[global_allocator]
/// static ALLOCATOR: hscheck::CountingAllocator = hscheck::CountingAllocator;
/// # fn main() {}
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct CountingAllocator;

#[inline]
fn count(bytes: isize) {
    let (unposted, unsettled) = PENDING.get();
    if (unposted + bytes).abs() < UNPOSTED {
        return PENDING.set((unposted + bytes, unsettled));
    }
    LIVE.fetch_add(unposted + bytes, Relaxed);
    PENDING.set((0, unsettled + unposted + bytes));
    // A job may allocate much and tick little.
    NEXT_POLL.set(0);
}

// SAFETY: each call goes to the system's allocator as it is, and counting touches only thread-local cells with no
// destructor and an atomic, so it neither allocates nor panics.
#[allow(unsafe_code)]
unsafe impl GlobalAlloc for CountingAllocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize + HEADER);
        // SAFETY: the caller's promises are those that `System` needs.
        unsafe { System.alloc(layout) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize + HEADER);
        // SAFETY: as above.
        unsafe { System.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size as isize - layout.size() as isize);
        // SAFETY: as above, and the block came from `System`.
        unsafe { System.realloc(block, layout, size) }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(-(layout.size() as isize) - HEADER);
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}

/// The bytes of one of several jobs that run side by side.
#[derive(Clone)]
pub(super) struct Account {
    siblings: Arc<[AtomicIsize]>,
    index: usize,
}

impl Account {
    pub fn siblings(count: usize) -> Vec<Self> {
        let siblings: Arc<[_]> = (0..count).map(|_| AtomicIsize::new(0)).collect();
        (0..count).map(|index| Self { siblings: siblings.clone(), index }).collect()
    }

    /// Its job has ended, so stopping it would free nothing.
    pub fn close(&self) {
        self.siblings[self.index].store(0, Relaxed);
    }

    fn is_largest(&self) -> bool {
        let own = self.siblings[self.index].load(Relaxed).max(0);
        self.siblings.iter().all(|other| other.load(Relaxed) <= own)
    }
}

/// Books what this thread has allocated since the last call to `accounts`.
pub(super) fn settle(accounts: &[Account]) {
    let (unposted, unsettled) = PENDING.get();
    if unsettled != 0 {
        accounts.iter().for_each(|account| _ = account.siblings[account.index].fetch_add(unsettled, Relaxed));
        PENDING.set((unposted, 0));
    }
}

/// Posts all that this thread has allocated, as it is about to end.
pub(super) fn retire_thread() {
    let (unposted, _) = PENDING.take();
    if LIVE.load(Relaxed) != 0 {
        LIVE.fetch_add(unposted, Relaxed);
    }
}

/// The bytes that are allocated and not yet freed, if they are counted.
fn live() -> Option<u64> {
    let live = LIVE.load(Relaxed);
    (live != 0 || PENDING.get() != (0, 0)).then_some(live.max(0) as u64)
}

/// The memory that the process has touched and not given back.
pub fn resident() -> u64 {
    match LAST_WEIGHED.get() {
        Some((when, bytes)) if when.elapsed() < WEIGH_EVERY => bytes,
        _ => {
            let bytes = memory_stats::memory_stats().map_or(0, |usage| usage.physical_mem as u64);
            LAST_WEIGHED.set(Some((Instant::now(), bytes)));
            bytes
        }
    }
}

/// Whether `more` bytes are within the limit. Neither what has been freed counts, nor room that is still untouched.
fn fits(more: u64, max_memory: Option<u64>) -> bool {
    static DEFAULT: LazyLock<u64> = LazyLock::new(|| free().map_or(u64::MAX, |free| free / 4 * 3));
    let is_within = |bytes: u64| match (bytes.saturating_add(more), max_memory) {
        (bytes, Some(most)) => bytes <= most,
        (bytes, None) => bytes <= ALWAYS_FITS || bytes <= *DEFAULT,
    };
    // A table that doubles holds three times its old size for a moment, and an allocation that is refused aborts.
    let share = if max_memory.is_some() { 2 } else { 4 };
    let is_addressable =
        address_space().is_none_or(|cap| live().unwrap_or_else(resident).saturating_add(more) <= cap / share);
    is_addressable && (live().is_some_and(is_within) || is_within(resident()))
}

/// Fails if the process holds too much, and the job with these `accounts` is the one to give way.
pub(super) fn check(max_memory: Option<u64>, accounts: &[Account]) -> Result<(), Stop> {
    settle(accounts);
    if fits(0, max_memory) || !accounts.iter().all(Account::is_largest) { Ok(()) } else { Err(Stop::Memory) }
}

/// Whether `bytes` more stay within the limit.
pub(super) fn has_room(bytes: u64, max_memory: Option<u64>) -> bool {
    bytes < UNPOSTED as u64 || fits(bytes, max_memory)
}

/// The bytes that the machine has free, or that the process's own cgroup allows if that is less.
fn free() -> Option<u64> {
    use sysinfo::{ProcessRefreshKind, ProcessesToUpdate};
    let (mut system, own) = (sysinfo::System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_memory();
    _ = system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, ProcessRefreshKind::nothing());
    // What the cgroup calls free leaves out its page cache, which would give way.
    let cgroup = system.process(own).and_then(sysinfo::Process::cgroup_limits);
    let allowed = cgroup.map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss) + resident());
    Some((system.available_memory() + resident()).min(allowed))
}

/// The lesser of `ulimit -v` and `ulimit -d`, if there is one.
fn address_space() -> Option<u64> {
    static CAP: OnceLock<Option<u64>> = OnceLock::new();
    *CAP.get_or_init(|| {
        #[cfg(unix)]
        let caps = [rlimit::Resource::DATA, rlimit::Resource::AS].map(|resource| resource.get_soft().ok());
        #[cfg(unix)]
        let cap = caps.into_iter().flatten().filter(|&cap| cap != rlimit::INFINITY).min();
        #[cfg(not(unix))]
        let cap = None;
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        if cap.is_some() {
            // glibc would reserve 64 MB of address space for each thread's heap.
            // SAFETY: `mallopt` takes two numbers, and locks the allocator while it sets one.
            #[allow(unsafe_code)]
            unsafe {
                libc::mallopt(libc::M_ARENA_MAX, 1)
            };
        }
        cap
    })
}

/// The address space for one thread's stack.
pub struct Stack(());

static STACKS: AtomicUsize = AtomicUsize::new(0);

impl Stack {
    /// What recursion over the deepest formula or expression may need, with much to spare unless the address space is
    /// limited. Only touched pages cost memory.
    pub fn size() -> usize {
        address_space().map_or(u64::MAX, |cap| cap / 32).clamp(32 << 20, 256 << 20) as usize
    }

    /// Room for one more stack, unless they would take over a quarter of the address space.
    pub(super) fn reserve() -> Option<Self> {
        let (stacks, stack) = (STACKS.fetch_add(1, Relaxed) + 1, Self(()));
        address_space().is_none_or(|cap| (stacks * Self::size()) as u64 <= cap / 4).then_some(stack)
    }
}

impl Drop for Stack {
    fn drop(&mut self) {
        STACKS.fetch_sub(1, Relaxed);
    }
}

/// Runs `job` with room to recurse over a formula, whatever thread the caller is on.
pub fn with_deep_stack<T>(job: impl FnOnce() -> T) -> T {
    let size = Stack::size();
    stacker::maybe_grow(size / 2, size, job)
}
