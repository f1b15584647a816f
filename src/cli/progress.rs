//! A line that shows a long job to be alive.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::base::budget::memory::resident;
use crate::report::style::clip;

const DELAY: Duration = Duration::from_secs(1);
const REDRAW_EVERY: Duration = Duration::from_millis(250);
const MAX_TASK: usize = 40;
const USUAL_COLUMNS: u16 = 80;

/// One more than the percentage of a log that has been read, or 0.
static SHARE: AtomicU64 = AtomicU64::new(0);

/// Lets the line say that `done` of a log's `total` bytes have been read.
pub(super) fn show_share(done: u64, total: u64) {
    SHARE.store(1 + done / total.div_ceil(100).max(1), Relaxed);
}

/// Appears on standard error after a second, if that is a terminal, and goes when it is dropped.
pub(super) struct ProgressLine {
    line: Arc<Mutex<Line>>,
    /// Dropping it ends the thread that draws.
    _alive: Sender<()>,
}

struct Line {
    task: Option<String>,
    /// Says what is known so far.
    news: Box<dyn Fn() -> Option<String> + Send>,
    shown: bool,
}

impl ProgressLine {
    pub fn start(task: impl Into<String>) -> Self {
        let line = Arc::new(Mutex::new(Line { task: Some(task.into()), news: Box::new(|| None), shown: false }));
        let (alive, ended) = mpsc::channel();
        if io::stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|terminal| terminal != "dumb") {
            let (line, start) = (line.clone(), Instant::now());
            // A job that gets no thread for this runs all the same.
            _ = std::thread::Builder::new().spawn(move || {
                let mut wait = DELAY;
                while ended.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
                    line.lock().unwrap_or_else(PoisonError::into_inner).draw(start.elapsed());
                    wait = REDRAW_EVERY;
                }
            });
        }
        Self { line, _alive: alive }
    }

    /// Lets the line show `news` from now on.
    pub fn follow(&self, news: impl Fn() -> Option<String> + Send + 'static) {
        self.line.lock().unwrap_or_else(PoisonError::into_inner).news = Box::new(news);
    }

    /// Clears the line while `print` runs, and then goes on with the `next` task, if there is one.
    pub fn step<T>(&self, next: Option<String>, print: impl FnOnce() -> T) -> T {
        let mut line = self.line.lock().unwrap_or_else(PoisonError::into_inner);
        if std::mem::take(&mut line.shown) {
            _ = write!(io::stderr(), "\r\x1b[K");
        }
        line.task = next;
        print()
    }
}

impl Line {
    fn draw(&mut self, elapsed: Duration) {
        if let Some(task) = &self.task {
            let (task, seconds, megabytes) = (clip(task, MAX_TASK), elapsed.as_secs(), resident() >> 20);
            let share =
                SHARE.load(Relaxed).checked_sub(1).map_or_else(String::new, |share| format!("{share}% of the log, "));
            let news = (self.news)().map_or_else(String::new, |news| format!("; {news}"));
            // A line that wrapped could not be cleared.
            let columns = terminal_size::terminal_size_of(io::stderr()).map_or(USUAL_COLUMNS, |(width, _)| width.0);
            let line =
                clip(format!("{task}: {share}{seconds} s, {megabytes} MB{news}"), usize::from(columns.max(2)) - 1);
            _ = io::stderr().write_all(format!("\r{line}\x1b[K").as_bytes());
            self.shown = true;
        }
    }
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        self.step(None, || ());
    }
}
