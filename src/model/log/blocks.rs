//! Cutting a log into blocks of whole records, and pointing at a place in one.

use std::io::{self, Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex, PoisonError};

use memchr::{memchr, memchr_iter, memrchr};

use crate::base::{Error, Source, Stop, budget};

/// The most bytes that a line, or a row with line breaks in its cells, may have. Systrace's scripts come close to 1 MB.
pub const MAX_LINE: usize = 16 << 20;
/// The most bytes that a cell may have.
pub const MAX_CELL: usize = 1 << 20;
/// What it costs to parse and play one byte is a tick divided by this.
const BYTES_PER_TICK: usize = 8;

trait Seekable: Read + Seek + Send {}

impl<T: Read + Seek + Send> Seekable for T {}

/// A place in the text of a log, which many may read at once. What is added to the text later is not seen.
#[derive(Clone)]
pub struct Input {
    reader: Arc<Mutex<dyn Seekable>>,
    offset: u64,
    pub length: u64,
}

impl Input {
    pub fn new(mut reader: impl Read + Seek + Send + 'static) -> io::Result<Self> {
        Ok(Self { length: reader.seek(SeekFrom::End(0))?, reader: Arc::new(Mutex::new(reader)), offset: 0 })
    }

    pub fn at(&self, offset: u64) -> Self {
        Self { offset, ..self.clone() }
    }
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut reader = self.reader.lock().unwrap_or_else(PoisonError::into_inner);
        let wanted = self.length.saturating_sub(self.offset).min(buffer.len() as u64) as usize;
        reader.seek(SeekFrom::Start(self.offset))?;
        reader.read_exact(&mut buffer[..wanted])?;
        self.offset += wanted as u64;
        Ok(wanted)
    }
}

impl std::fmt::Debug for Input {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} bytes", self.length)
    }
}

/// The limit that `error` stands for, or else a complaint that the log `name` cannot be read.
pub fn unreadable(name: &str, error: io::Error) -> Error {
    error.downcast::<Stop>().map_or_else(|error| Error::input(format!("cannot read `{name}`: {error}")), Error::from)
}

/// What is wrong at some byte of a block.
#[derive(Debug)]
pub struct Fault {
    pub at: usize,
    pub message: String,
    pub help: Option<&'static str>,
}

impl Fault {
    #[cold]
    pub fn new(at: usize, message: impl Into<String>) -> Box<Self> {
        Box::new(Self { at, message: message.into(), help: None })
    }

    pub fn with_help(mut self: Box<Self>, help: &'static str) -> Box<Self> {
        self.help = Some(help);
        self
    }

    /// The error in the log `name`, for a fault in `text`, which starts on the line `first_line`.
    pub fn error(&self, name: &str, text: &[u8], first_line: u64) -> Error {
        let start = memrchr(b'\n', &text[..self.at]).map_or(0, |end| end + 1);
        let end = memchr(b'\n', &text[self.at..]).map_or(text.len(), |length| self.at + length);
        let lossy = |bytes| String::from_utf8_lossy(bytes).replace(['\r', '\u{feff}'], " ");
        let (before, line) = (lossy(&text[start..self.at]), first_line as usize + lines(&text[..start]));
        let source = Source::excerpt(name, before.clone() + lossy(&text[self.at..end]).trim_end(), line);
        Error::at(&source.span(before.len()..before.len()), &self.message).with_any_help(self.help)
    }
}

/// How many lines end in `text`.
pub fn lines(text: &[u8]) -> usize {
    memchr_iter(b'\n', text).count()
}

/// Whole records, the last of which ends in a line feed unless it is too long or has an open quote.
#[derive(Default)]
pub struct Block {
    buffer: Vec<u8>,
    length: usize,
    /// Where it starts in the file.
    pub offset: u64,
    /// Whether its last record was cut off at [`MAX_LINE`].
    pub is_cut: bool,
}

impl Block {
    pub fn text(&self) -> &[u8] {
        &self.buffer[..self.length]
    }

    /// Reads up to `size` more bytes, and says whether there were any.
    fn fill(&mut self, reader: &mut impl Read, size: usize, breaks_at_returns: bool) -> io::Result<bool> {
        self.buffer.resize(self.buffer.len().max(self.length + size + 1), 0);
        let room = &mut self.buffer[self.length..][..size];
        let count = reader.read(room)?;
        if breaks_at_returns {
            room[..count].iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
        }
        self.length += count;
        budget::tick(count / BYTES_PER_TICK).map_err(io::Error::other)?;
        Ok(count > 0)
    }
}

/// Where the records of a log start and end.
#[derive(Clone, Copy, Debug, Default)]
pub struct Framing {
    /// What stands between cells, if a quoted cell may hold line breaks.
    pub delimiter: Option<u8>,
    /// Whether lines end in a carriage return alone.
    pub breaks_at_returns: bool,
}

impl Framing {
    /// Where the last whole record of `text` ends.
    fn last_end(self, text: &[u8]) -> Option<usize> {
        let (mut end, mut from) = (None, 0);
        let Some(delimiter) = self.delimiter else { return memrchr(b'\n', text).map(|at| at + 1) };
        loop {
            let opens = |&at: &usize| {
                let before =
                    text[..from + at].iter().rfind(|&&byte| byte == delimiter || !matches!(byte, b' ' | b'\t'));
                at == 0 || before.is_none_or(|&byte| byte == delimiter || byte == b'\n')
            };
            let open = memchr_iter(b'"', &text[from..]).find(opens).map_or(text.len(), |at| from + at);
            end = memrchr(b'\n', &text[from..open]).map(|at| from + at + 1).or(end);
            let Some(length) = text.get(open + 1..).and_then(|inside| memchr(b'"', inside)) else { return end };
            from = open + length + 2;
        }
    }
}

/// The blocks of a text, in order.
pub struct Blocks<R> {
    reader: R,
    pub framing: Framing,
    /// What has been read and not handed out.
    rest: Block,
    size: usize,
    is_over: bool,
}

impl<R: Read> Blocks<R> {
    /// Blocks of about `size` bytes from `reader`, which is at `offset`. A pipe gives what it has.
    pub fn new(reader: R, offset: u64, framing: Framing, size: usize) -> Self {
        Self { reader, framing, rest: Block { offset, ..Block::default() }, size, is_over: false }
    }

    /// Reads until `decide` has enough of the start of the text, and drops as many bytes as it says. It is told
    /// whether there will be no more.
    pub fn peek<T>(&mut self, mut decide: impl FnMut(&[u8], bool) -> Option<(usize, T)>) -> io::Result<T> {
        loop {
            if let Some((used, found)) = decide(self.rest.text(), self.is_over || self.rest.length > MAX_LINE) {
                self.rest.buffer.drain(..used);
                (self.rest.length, self.rest.offset) = (self.rest.length - used, self.rest.offset + used as u64);
                return Ok(found);
            }
            let size = self.size.max(self.rest.length);
            self.is_over = !self.rest.fill(&mut self.reader, size, self.framing.breaks_at_returns)?;
        }
    }

    /// From now on, and in what has been read, a carriage return ends a line.
    pub fn break_at_returns(&mut self) {
        self.framing.breaks_at_returns = true;
        self.rest.buffer.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    }

    /// Where the next block starts.
    pub fn offset(&self) -> u64 {
        self.rest.offset
    }

    /// Puts the next block in `block`, if there is one.
    pub fn next(&mut self, block: &mut Block) -> io::Result<bool> {
        block.buffer.resize(block.buffer.len().max(self.rest.length + 1), 0);
        block.buffer[..self.rest.length].copy_from_slice(self.rest.text());
        (block.length, block.offset, block.is_cut) = (self.rest.length, self.rest.offset, false);
        let end = loop {
            if let Some(end) = self.framing.last_end(block.text()) {
                break end;
            }
            block.is_cut = block.length > MAX_LINE;
            if self.is_over || block.is_cut {
                self.is_over = true;
                block.buffer[block.length] = b'\n';
                block.length += usize::from(block.length > 0);
                break block.length;
            }
            let size = self.size.max(block.length).min(MAX_LINE + 1 - block.length);
            self.is_over = !block.fill(&mut self.reader, size, self.framing.breaks_at_returns)?;
        };
        self.rest.buffer.clear();
        self.rest.buffer.extend_from_slice(&block.text()[end..]);
        (self.rest.length, self.rest.offset) = (block.length - end, block.offset + end as u64);
        block.length = end;
        Ok(end > 0)
    }
}
