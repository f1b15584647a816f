//! Input and output that the limits can stop.

use std::fmt::Display;
use std::io::{self, BufWriter, Read, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use crate::base::budget::{self, Budget, MILLISECOND};
use crate::base::{Error, Stop};

const BLOCK: usize = 1 << 16;
const WAKE_EVERY_MILLISECONDS: u64 = 10;

/// Looks at the limits before each block.
pub(super) struct Polling<T>(pub T);

impl<T: Read> Read for Polling<T> {
    fn read(&mut self, block: &mut [u8]) -> io::Result<usize> {
        budget::poll().map_err(io::Error::other)?;
        let length = block.len().min(BLOCK);
        self.0.read(&mut block[..length])
    }
}

impl<T: Write> Write for Polling<T> {
    fn write(&mut self, block: &[u8]) -> io::Result<usize> {
        budget::poll().map_err(io::Error::other)?;
        self.0.write(block)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Writes `content` as it is formatted, block by block.
pub(super) fn write(out: impl Write, content: impl Display) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(BLOCK, Polling(out));
    write!(out, "{content}").and_then(|()| out.flush())
}

/// Runs `job`, which may wait for ever on a pipe, on a thread that is left behind if a limit is reached.
pub(super) fn blocking<T: Send + 'static>(job: impl FnOnce() -> io::Result<T> + Send + 'static) -> io::Result<T> {
    let ((sender, receiver), budget) = (mpsc::channel(), Budget::current());
    std::thread::Builder::new().spawn(move || sender.send(budget.enter(job)))?;
    loop {
        match receiver.recv_timeout(Duration::from_millis(WAKE_EVERY_MILLISECONDS)) {
            Ok(result) => return result,
            Err(RecvTimeoutError::Timeout) => {
                budget::tick((WAKE_EVERY_MILLISECONDS * MILLISECOND) as usize).map_err(io::Error::other)?;
            }
            Err(RecvTimeoutError::Disconnected) => panic!("the thread that waited on a pipe panicked"),
        }
    }
}

/// The limit that `error` stands for, or else a complaint that the program cannot do `what`.
pub(super) fn cannot(what: impl Display, error: io::Error) -> Error {
    match error.downcast::<Stop>() {
        Ok(stop) => stop.into(),
        Err(error) if error.kind() == io::ErrorKind::OutOfMemory => Stop::Memory.into(),
        Err(error) => Error::input(format!("cannot {what}: {error}")),
    }
}
