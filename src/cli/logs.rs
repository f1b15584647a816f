//! The options and the files of logs.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::limited::{self, Polling};
use super::{files, progress};
use crate::base::{Result, duration};
use crate::model::LogOptions;

/// How the rows of a table become states.
#[derive(clap::Args, Default)]
pub(super) struct LogArgs {
    /// The column of the times, as in `time` or `time:ms`; a row lasts until the next
    #[arg(long, value_name = "COLUMN[:UNIT]", help_heading = "Log")]
    time: Option<String>,
    /// Make one run of the rows for each value of this column
    #[arg(long, value_name = "COLUMN", help_heading = "Log")]
    by: Option<String>,
    /// Let an empty cell keep the last value above it
    #[arg(long, help_heading = "Log")]
    hold: bool,
}

impl LogArgs {
    pub fn is_given(&self) -> bool {
        self.time.is_some() || self.by.is_some() || self.hold
    }

    pub fn options(&self, tick: Option<Duration>) -> LogOptions {
        LogOptions { time: self.time.clone(), tick, by: self.by.clone(), hold: self.hold }
    }
}

/// Reads the value of `--tick`.
pub(super) fn tick(text: &str) -> Result<Duration, String> {
    let whole = duration::parse(text).filter(|&(above, below)| above > 0 && above.is_multiple_of(below));
    let nanoseconds = whole.and_then(|(above, below)| i64::try_from(above / below).ok());
    let complaint = || format!("expected a duration of whole nanoseconds, such as 10us; {}", duration::UNITS_HELP);
    nanoseconds.map(|nanoseconds| Duration::from_nanos(nanoseconds as u64)).ok_or_else(complaint)
}

/// A log that can be read many times, and that tells the progress line how far it is.
#[derive(Clone)]
pub(super) struct LogFile {
    file: Arc<File>,
    length: u64,
}

impl LogFile {
    /// The file at `path`. What comes from a pipe is kept in a temporary file.
    pub fn open(path: &Path) -> Result<Self> {
        let spool = |mut stream: Box<dyn Read>| {
            let mut file = tempfile::tempfile()?;
            io::copy(&mut Polling(&mut stream), &mut file).map(|_| file)
        };
        let (is_file, owned) = (path.is_file(), path.to_owned());
        let file = match files::is_standard(path) {
            true => limited::blocking(move || spool(Box::new(io::stdin()))),
            false if is_file => File::open(path),
            false => limited::blocking(move || spool(Box::new(File::open(owned)?))),
        };
        let opened = file.and_then(|file| Ok(Self { length: file.metadata()?.len(), file: Arc::new(file) }));
        opened.map_err(|error| limited::cannot(format_args!("read `{}`", files::name(path)), error))
    }
}

impl Read for LogFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.file.read(buffer)
    }
}

impl Seek for LogFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to).inspect(|&offset| progress::show_share(offset, self.length))
    }
}
