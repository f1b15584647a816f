//! `hscheck monitor`.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::args::{LimitArgs, PropertyArgs, ReadingArgs};
use super::console::Console;
use super::files;
use super::limited::{self, Arriving};
use super::logs::LogArgs;
use super::status::{Failure, Status};
use crate::base::{Error, Result};
use crate::checker::{self, Options};
use crate::logic::Spec;
use crate::model::{Live, Log, Model};
use crate::report::checked::Checked;
use crate::report::json::{self, Subject};
use crate::report::{recorded, view};

const EXAMPLES: &str = "\
Examples:
  tail -n +1 -f queue.csv | hscheck monitor - --format csv -f 'invariant: depth < 100'
  cat /sys/kernel/tracing/trace_pipe | hscheck monitor - --format ftrace latency.itl";

/// Check a log while it grows, and print each violation as soon as it is certain
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A named pipe, or - for standard input
    #[arg(value_name = "LOG", default_value = "-")]
    path: PathBuf,
    #[command(flatten)]
    reading: ReadingArgs,
    #[command(flatten)]
    log: LogArgs,
    #[command(flatten)]
    properties: PropertyArgs,
    /// No point intervals: an interval has at least two states
    #[arg(long, help_heading = "Meaning")]
    strict: bool,
    /// Exit with status 1 if there is a warning
    #[arg(long, help_heading = "Output")]
    deny_warnings: bool,
    #[command(flatten)]
    limits: LimitArgs,
}

impl Args {
    pub fn run(mut self, console: &Console) -> Result<Status, Failure> {
        if files::has_extension(&self.path, "itl") {
            self.properties.files.insert(0, std::mem::replace(&mut self.path, "-".into()));
        }
        let options = Options { strict: self.strict, limits: self.limits.limits(), ..Options::default() };
        let format = self.reading.log_format(&self.path)?;
        let format = format
            .ok_or_else(|| Error::input("only a log can be monitored").with_help("`hscheck check` takes a model"))?;
        let (texts, text) = (self.properties.texts()?, console.text(None, false));
        let (report, log) = options.limits.enforce(|| {
            let (name, reading) = (files::name(&self.path), self.log.options(self.reading.tick));
            let (mut log, mut live) = Live::open(&name, open(&self.path)?, format, &reading)?;
            let tick = log.tick();
            let read = |log: &mut Log| self.properties.parse(&texts, log, None, Spec::default());
            let report =
                checker::monitor(&mut log, &mut live, &options, read, |property, stretch| match console.json {
                    true => console.print_json(json::alarm(&property.name, stretch)),
                    false => console.print(text.alarm(&property.name, stretch, tick)),
                });
            Ok::<_, Error>((report?, log))
        })?;
        let denied = self.deny_warnings && !report.warnings.is_empty();
        let status = Status::of(&report).max(if denied { Status::NotOk } else { Status::Ok });
        if console.json {
            console.print_json(json::report(&[Checked::new(report, Some(&Model::of(log)))], Subject::Model, false));
            return Ok(status);
        }
        for family in recorded::families(&report.outcomes) {
            console.print(if let [only] = family[..] { text.verdict(only) } else { text.family(&family) });
        }
        console.print_remarks(&report, &text);
        if report.outcomes.len() > 1 {
            console.print(view::summary(&report.outcomes) + "\n");
        }
        Ok(status)
    }
}

fn open(path: &Path) -> Result<Arriving> {
    let (name, path) = (files::name(path), path.to_owned());
    let pipe = Arriving::new(move || {
        Ok(if files::is_standard(&path) { Box::new(io::stdin()) as Box<dyn Read> } else { Box::new(File::open(path)?) })
    });
    pipe.map_err(|error| limited::cannot(format_args!("read `{name}`"), error))
}
