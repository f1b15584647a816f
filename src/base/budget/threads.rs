//! Every thread that works on a job starts here, and works only while it holds one of the job's permits.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError, mpsc};

use super::allowance::{IS_IDLE, Permits, Switch, idle};
use super::memory::{self, Account, Stack};
use super::{BUDGET, Budget, changed};

/// Runs `job` with at most `most` threads at work, this one among them; with none given, one on each core.
/// Inside another such job, the outer limit stands.
pub fn limited<T>(most: Option<usize>, job: impl FnOnce() -> T) -> T {
    let permits = || Arc::new(Permits::new(most));
    changed(|budget| _ = budget.allowance.permits.get_or_insert_with(permits), job)
}

/// How many more threads could work right now. It must decide nothing but the speed.
pub fn spare() -> usize {
    BUDGET.with_borrow(|budget| budget.allowance.permits.as_ref().map_or(0, |it| it.spare()))
}

/// Runs `job` with a permit. A thread from [`beside`] has none before.
pub fn busy<T>(job: impl FnOnce() -> T) -> T {
    let budget = Budget::current();
    let _busy = Switch::to(false, &budget.allowance);
    job()
}

/// Runs each of `jobs` on a thread of its own, and `own` on this one, which is told which of them got a thread.
pub fn beside<T: Send, U>(
    jobs: impl IntoIterator<Item = impl FnOnce() -> T + Send>,
    own: impl FnOnce(&[bool]) -> U,
) -> (U, Vec<Option<T>>) {
    std::thread::scope(|scope| {
        let start = |job| {
            let stack = Stack::reserve()?;
            let thread = std::thread::Builder::new().stack_size(Stack::size());
            let run = move || {
                IS_IDLE.set(true);
                let result = call(job);
                memory::retire_thread();
                drop(stack);
                result
            };
            thread.spawn_scoped(scope, run).ok()
        };
        let threads = Vec::from_iter(jobs.into_iter().map(start));
        let result = own(&Vec::from_iter(threads.iter().map(Option::is_some)));
        let join =
            |thread: std::thread::ScopedJoinHandle<T>| thread.join().unwrap_or_else(|it| std::panic::resume_unwind(it));
        if threads.is_empty() {
            return (result, Vec::new());
        }
        (result, idle(&Budget::current().allowance, || threads.into_iter().map(|thread| thread.map(join)).collect()))
    })
}

fn call<T>(job: impl FnOnce() -> T) -> T {
    job()
}

/// Runs `work` on each of `items`, side by side if `in_parallel`, and hands each result to `receive` on this thread,
/// in order. Stops at the first that `receive` fails on. Each starts at this thread's reading of the clock.
pub fn in_order<I: Send, T: Send, E>(
    items: Vec<I>,
    in_parallel: bool,
    work: impl Fn(I) -> T + Sync,
    mut receive: impl FnMut(T) -> Result<(), E>,
) -> Result<(), E> {
    let (parent, count) = (Budget::current(), items.len());
    let workers = if in_parallel && count > 1 { (spare() + 1).min(count) } else { 0 };
    let (queue, (sender, results)) = (Mutex::new(items.into_iter().enumerate()), mpsc::channel());
    let take = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    let (parent, work, take, accounts) = (&parent, &work, &take, Account::siblings(workers));
    let worker = |account: Account| {
        let sender = sender.clone();
        move || {
            while let Some((index, item)) = take() {
                let mut budget = parent.clone();
                budget.allowance.accounts.push(account.clone());
                let result = budget.enter(|| busy(|| work(item)));
                account.close();
                if sender.send((index, result)).is_err() {
                    break;
                }
            }
        }
    };
    let workers = Vec::from_iter(accounts.into_iter().filter(|_| workers > 1).map(worker));
    drop(sender);
    let collect = |started: &[bool]| {
        if !started.contains(&true) {
            return std::iter::from_fn(take).try_for_each(|(_, item)| receive(parent.clone().enter(|| work(item))));
        }
        idle(&parent.allowance, || {
            let (mut early, mut due) = (BTreeMap::new(), 0);
            for (index, result) in results {
                early.insert(index, result);
                while let Some(result) = early.remove(&due) {
                    receive(result)?;
                    due += 1;
                }
            }
            Ok(())
        })
    };
    beside(workers, collect).0
}

/// Runs `work` on each of `0..count`, on this thread after `first` and on a further one for each of `states` but the
/// first. Gives the results in order. Each starts at this thread's reading of the clock.
pub fn share<S: Send, T: Send, U>(
    count: usize,
    states: &mut [S],
    first: impl FnOnce() -> U,
    work: impl Fn(&mut S, usize) -> T + Sync,
) -> (U, Vec<T>) {
    let (parent, taken) = (Budget::current(), AtomicUsize::new(0));
    let drain = |state: &mut S| {
        let indices = std::iter::repeat_with(|| taken.fetch_add(1, Relaxed)).take_while(|&index| index < count);
        Vec::from_iter(indices.map(|index| (index, parent.clone().enter(|| work(state, index)))))
    };
    let (own, others) = states.split_at_mut(1);
    let helpers = others.iter_mut().map(|state| || parent.clone().enter(|| busy(|| drain(state))));
    let ((first, mut done), others) = beside(helpers, |_| (first(), drain(&mut own[0])));
    done.extend(others.into_iter().flatten().flatten());
    done.sort_unstable_by_key(|(index, _)| *index);
    (first, done.into_iter().map(|(_, result)| result).collect())
}
