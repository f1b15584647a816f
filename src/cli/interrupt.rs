//! Ctrl-C and SIGTERM. The first stops the job, so that the results so far are printed; the second ends the process.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};
use std::thread;
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag::{register, register_conditional_default};

/// Signals this close together are one: `timeout` sends each to its child, and again to the whole group.
const ECHO: Duration = Duration::from_millis(100);

static RAISED: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| {
    let (raised, fatal) = (Arc::<AtomicBool>::default(), Arc::<AtomicBool>::default());
    for signal in [SIGINT, SIGTERM] {
        // Without its handler, a signal still ends the process.
        _ = register(signal, raised.clone()).and_then(|_| register_conditional_default(signal, fatal.clone()));
    }
    _ = thread::Builder::new().spawn(move || {
        while !RAISED.load(Relaxed) {
            thread::sleep(ECHO);
        }
        thread::sleep(ECHO);
        fatal.store(true, Relaxed);
    });
    raised
});

/// The flag that either signal raises from now on.
pub(super) fn flag() -> Arc<AtomicBool> {
    RAISED.clone()
}
