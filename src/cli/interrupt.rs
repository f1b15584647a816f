//! Ctrl-C. The first stops the job, so that the results so far are printed; the second ends the process.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

/// What a shell reports for a program that Ctrl-C ended.
const INTERRUPTED: i32 = 130;

static RAISED: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| {
    // Without the handler, Ctrl-C still ends the process.
    _ = ctrlc::set_handler(|| {
        if RAISED.swap(true, Relaxed) {
            std::process::exit(INTERRUPTED);
        }
    });
    Arc::default()
});

/// The flag that Ctrl-C raises from now on.
pub(super) fn flag() -> Arc<AtomicBool> {
    RAISED.clone()
}

/// Runs `wait`, which cannot look at the flag, so that one Ctrl-C ends the process.
pub(super) fn fatal_during<T>(wait: impl FnOnce() -> T) -> T {
    let raised = RAISED.swap(true, Relaxed);
    let result = wait();
    RAISED.store(raised, Relaxed);
    result
}
