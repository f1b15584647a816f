//! Independent jobs on all cores, with their results in order.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc;

use crate::base::{DEEP_STACK, Result};

/// Runs `work` for `0..count` on up to `threads` threads, and hands each result to `receive` on this one, in order.
/// Stops at the first that `receive` fails on.
pub(super) fn in_order<T: Send>(
    count: usize,
    threads: Option<usize>,
    work: impl Fn(usize) -> T + Sync,
    mut receive: impl FnMut(usize, T) -> Result<()>,
) -> Result<()> {
    let cores = || std::thread::available_parallelism().map_or(1, usize::from);
    let threads = if count < 2 { 1 } else { threads.unwrap_or_else(cores).min(count) };
    let (next, (sender, results)) = (AtomicUsize::new(0), mpsc::channel());
    std::thread::scope(|scope| {
        let worker = |_| {
            let (sender, next, work) = (sender.clone(), &next, &work);
            let jobs = std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(move |&index| index < count);
            let drain = move || jobs.map(|index| (index, work(index))).try_for_each(|done| sender.send(done).ok());
            std::thread::Builder::new().stack_size(DEEP_STACK).spawn_scoped(scope, drain).ok()
        };
        if threads < 2 || (0..threads).filter_map(worker).count() == 0 {
            return (0..count).try_for_each(|index| receive(index, work(index)));
        }
        drop(sender);
        let (mut early, mut due) = (std::collections::BTreeMap::new(), 0);
        for (index, result) in results {
            early.insert(index, result);
            while let Some(result) = early.remove(&due) {
                receive(due, result)?;
                due += 1;
            }
        }
        Ok(())
    })
}
