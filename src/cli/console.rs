//! Standard output and standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use serde::Serialize;

use super::limited::{self, Polling};
use super::status::Status;
use crate::base::{Error, Result, Stop};
use crate::checker::Report;
use crate::model::Model;
use crate::report::json;
use crate::report::text::{DEFAULT_WIDTH, Text};

const MIN_WIDTH: usize = 60;
/// What a shell reports for a program that wrote to a closed pipe.
const CLOSED_PIPE: i32 = 141;

/// Where a command prints. If standard output is lost, the process ends.
#[derive(Clone, Copy)]
pub(super) struct Console {
    /// Whether the user asked for JSON, in which case a command calls [`Self::print_json`] once and prints no more.
    pub json: bool,
    /// The columns that text should fit.
    pub width: usize,
    /// Whether text goes to standard error, since standard output has a file.
    pub aside: bool,
}

impl Console {
    pub fn new(json: bool) -> Self {
        let width = terminal_size::terminal_size_of(io::stdout()).map_or(DEFAULT_WIDTH, |(width, _)| width.0.into());
        Self { json, width: width.max(MIN_WIDTH), aside: false }
    }

    /// The text report for this console.
    pub fn text<'a>(&self, model: Option<&'a Model>, verbose: bool) -> Text<'a> {
        Text { model, width: self.width, verbose }
    }

    /// Prints `text`, less its colours unless a terminal wants them.
    pub fn print(&self, text: impl Display) {
        let mut out: Box<dyn Write> =
            if self.aside { Box::new(anstream::stderr().lock()) } else { Box::new(anstream::stdout().lock()) };
        out.write_all(text.to_string().as_bytes()).and_then(|()| out.flush()).unwrap_or_else(|error| end(&error));
    }

    /// Prints a file's content exactly as it is, or in JSON under the key `text`. A limit can stop it.
    pub fn print_file(&self, content: impl limited::Content) -> Result<()> {
        if !self.json {
            return end_if_lost(limited::write(io::stdout().lock(), content));
        }
        let mut text = Vec::new();
        end_if_lost(limited::write(&mut text, content))?;
        self.print_json(serde_json::json!({"text": String::from_utf8_lossy(&text)}));
        Ok(())
    }

    /// Prints `body`, an object, with the key `format` added.
    pub fn print_json(&self, body: impl Serialize) {
        write_json(io::stdout().lock(), body).unwrap_or_else(|error| end(&error));
    }

    /// Like [`Self::print_json`], but a limit can stop it. Nothing is printed then, to leave room for the error.
    pub fn print_long_json(&self, body: impl Serialize) -> Result<()> {
        let (mut text, mut out) = (Vec::new(), io::stdout().lock());
        end_if_lost(write_json(Polling(&mut text), body).and_then(|()| out.write_all(&text)))
    }

    /// Prints what follows the results of `report` in text.
    pub fn print_remarks(&self, report: &Report, text: &Text) {
        self.print(text.remarks(report));
        report.error.iter().for_each(|error| self.error(error, text.model));
    }

    /// Shows an error. The run that leads to it needs the `model`.
    pub fn error(&self, error: &Error, model: Option<&Model>) {
        match self.json {
            true => self.print_json(json::error(error, model)),
            false => _ = anstream::stderr().write_all(self.text(model, false).error(error).as_bytes()),
        }
    }
}

fn write_json(out: impl Write, body: impl Serialize) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    serde_json::to_writer(&mut out, &json::document(body))?;
    writeln!(out).and_then(|()| out.flush())
}

/// The result of writing to standard output, if that went well or a limit stopped it.
pub(super) fn end_if_lost(written: io::Result<()>) -> Result<()> {
    written.map_err(|error| error.downcast::<Stop>().unwrap_or_else(|error| end(&error)).into())
}

fn end(error: &io::Error) -> ! {
    if error.kind() == io::ErrorKind::BrokenPipe {
        std::process::exit(CLOSED_PIPE);
    }
    _ = writeln!(io::stderr(), "error: cannot write to standard output: {error}");
    std::process::exit(Status::BadInput.code().into());
}
