//! Standard output and standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use serde::Serialize;

use super::Status;
use crate::base::Error;
use crate::model::Model;
use crate::report::json;
use crate::report::text::Text;

/// The width of text that does not go to a terminal.
const DEFAULT_WIDTH: usize = 80;
const MIN_WIDTH: usize = 60;
/// What a shell reports for a program that wrote to a closed pipe.
const CLOSED_PIPE: i32 = 141;

/// Where a command prints. If standard output is lost, the process ends.
pub(super) struct Console {
    /// Whether the user asked for JSON, in which case a command calls [`Self::print_json`] once and prints no more.
    pub json: bool,
    /// The columns that text should fit.
    pub width: usize,
}

impl Console {
    pub fn new(json: bool) -> Self {
        let width = terminal_size::terminal_size_of(io::stdout()).map_or(DEFAULT_WIDTH, |(width, _)| width.0.into());
        Self { json, width: width.max(MIN_WIDTH) }
    }

    /// The text report for this console.
    pub fn text<'a>(&self, model: Option<&'a Model>, verbose: bool) -> Text<'a> {
        Text { model, width: self.width, verbose }
    }

    /// Prints `text`, less its colours unless a terminal wants them.
    pub fn print(&self, text: impl Display) {
        let mut out = anstream::stdout().lock();
        end_if_lost(out.write_all(text.to_string().as_bytes()).and_then(|()| out.flush()));
    }

    /// Prints a file's content exactly as it is, or in JSON under the key `text`.
    pub fn print_file(&self, content: impl Display) {
        if self.json {
            return self.print_json(serde_json::json!({"text": content.to_string()}));
        }
        let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        end_if_lost(write!(out, "{content}").and_then(|()| out.flush()));
    }

    /// Prints `body`, an object, with the key `format` added.
    pub fn print_json(&self, body: impl Serialize) {
        let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        let written = serde_json::to_writer(&mut out, &json::document(body)).map_err(io::Error::from);
        end_if_lost(written.and_then(|()| writeln!(out)).and_then(|()| out.flush()));
    }

    /// Shows an error. The run that leads to it needs the `model`.
    pub fn error(&self, error: &Error, model: Option<&Model>) {
        match self.json {
            true => self.print_json(json::error(error, model)),
            false => _ = anstream::stderr().write_all(self.text(model, false).error(error).as_bytes()),
        }
    }
}

fn end_if_lost(written: io::Result<()>) {
    match written {
        Ok(()) => {}
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => std::process::exit(CLOSED_PIPE),
        Err(error) => {
            _ = writeln!(io::stderr(), "error: cannot write to standard output: {error}");
            std::process::exit(Status::BadInput as i32);
        }
    }
}
