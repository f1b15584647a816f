//! How a log is to be read.

use std::path::Path;
use std::time::Duration;

/// A file format for recorded runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LogFormat {
    /// A table with a header, split at tabs, semicolons or commas.
    Csv,
    /// A table with a header, split at tabs.
    Tsv,
    /// A JSON object on each line.
    JsonLines,
    /// The text of a Linux scheduler trace, from the kernel, `trace-cmd report` or `perf script`.
    Ftrace,
}

impl LogFormat {
    /// The format that the extension of `path` stands for, in any letter case.
    pub fn of_path(path: &Path) -> Option<Self> {
        Some(match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "csv" => Self::Csv,
            "tsv" => Self::Tsv,
            "jsonl" | "ndjson" => Self::JsonLines,
            "ftrace" => Self::Ftrace,
            _ => return None,
        })
    }
}

/// How the rows of a log become states. By default, each row is one state of one run.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LogOptions {
    /// The column of the times, perhaps with a unit, as in `time:ms`. A row then lasts until the next of its run.
    pub time: Option<String>,
    /// How long one state lasts.
    pub tick: Option<Duration>,
    /// The column that has one run for each of its values.
    pub by: Option<String>,
    /// Whether an empty cell keeps the last value above it in its run.
    pub hold: bool,
}
