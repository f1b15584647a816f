//! Input and output that the limits can stop.

use std::fmt::Display;
use std::io::{self, BufWriter, Read, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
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

/// What a file can hold.
pub(super) trait Content {
    fn write_to(&self, out: &mut dyn Write) -> io::Result<()>;
}

impl<T: Display + ?Sized> Content for T {
    fn write_to(&self, out: &mut dyn Write) -> io::Result<()> {
        write!(out, "{self}")
    }
}

impl Content for &dyn Content {
    fn write_to(&self, out: &mut dyn Write) -> io::Result<()> {
        (**self).write_to(out)
    }
}

/// Content that need not be text.
pub(super) struct Bytes(pub Vec<u8>);

impl Content for Bytes {
    fn write_to(&self, out: &mut dyn Write) -> io::Result<()> {
        self.0.chunks(BLOCK).try_for_each(|block| out.write_all(block))
    }
}

/// Writes `content` as it is formatted, block by block.
pub(super) fn write(out: impl Write, content: impl Content) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(BLOCK, Polling(out));
    content.write_to(&mut out).and_then(|()| out.flush())
}

/// Runs `job`, which may wait for ever on a pipe, on a thread that is left behind if a limit is reached.
pub(super) fn blocking<T: Send + 'static>(job: impl FnOnce() -> io::Result<T> + Send + 'static) -> io::Result<T> {
    let ((sender, receiver), budget) = (mpsc::channel(), Budget::current());
    std::thread::Builder::new().spawn(move || sender.send(budget.enter(job)))?;
    receive(&receiver)
}

/// Reads a pipe as its bytes come, on a thread that is left behind if a limit is reached.
pub(super) struct Arriving {
    blocks: Receiver<io::Result<Vec<u8>>>,
    block: io::Cursor<Vec<u8>>,
}

impl Arriving {
    pub fn new(open: impl FnOnce() -> io::Result<Box<dyn Read>> + Send + 'static) -> io::Result<Self> {
        let (sender, blocks) = mpsc::sync_channel(1);
        let pump = |sender: &SyncSender<_>| {
            let (mut pipe, mut block) = (open()?, vec![0; BLOCK]);
            // Once the pipe has ended, each further block is empty.
            while sender.send(pipe.read(&mut block).map(|length| block[..length].into())).is_ok() {}
            Ok(())
        };
        std::thread::Builder::new().spawn(move || pump(&sender).map_err(|error| sender.send(Err(error))))?;
        Ok(Self { blocks, block: io::Cursor::default() })
    }
}

impl Read for Arriving {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.block.position() == self.block.get_ref().len() as u64 {
            self.block = io::Cursor::new(receive(&self.blocks)?);
        }
        self.block.read(buffer)
    }
}

fn receive<T>(receiver: &Receiver<io::Result<T>>) -> io::Result<T> {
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
