//! The command line: arguments, files and exit statuses, one file for each command.

mod args;
mod check;
mod classify;
mod console;
mod convert;
mod descriptors;
mod eval;
mod example;
mod files;
mod info;
mod interrupt;
mod manual;
mod progress;
mod satisfy;
mod simulate;
mod table;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use self::console::Console;
use crate::base::{Error, with_deep_stack};
use crate::checker::Report;
use crate::model::Model;
use crate::report::view::Grade;

const AFTER_HELP: &str = "\
Examples:
  hscheck example scheduler
  hscheck check scheduler.kripke scheduler.itl
  hscheck check scheduler.kripke -f 'everywhere(len >= 11 -> some(p3))'
  hscheck check scheduler.kripke -f 'max: len when none(p3)'

Exit status:
  0  every property is ok
  1  some property is not
  2  the input or the call is wrong
  3  no property is found wrong, but some is unknown";

/// A model checker for Halpern and Shoham's interval temporal logic (HS)
#[derive(Parser)]
#[command(name = "hscheck", version, max_term_width = 100, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON document, also on errors
    #[arg(long, global = true, help_heading = "Output")]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    Check(check::Args),
    Eval(eval::Args),
    Info(info::Args),
    Classify(classify::Args),
    Descriptors(descriptors::Args),
    Sat(satisfy::Sat),
    Equiv(satisfy::Equiv),
    Simulate(simulate::Args),
    Convert(convert::Args),
    Example(example::Args),
    Completions(manual::Completions),
    Man(manual::Man),
}

impl Command {
    fn run(self, console: &Console) -> Result<Status, Failure> {
        match self {
            Self::Check(args) => args.run(console),
            Self::Eval(args) => args.run(console),
            Self::Info(args) => args.run(console),
            Self::Classify(args) => args.run(console),
            Self::Descriptors(args) => args.run(console),
            Self::Sat(args) => args.run(console),
            Self::Equiv(args) => args.run(console),
            Self::Simulate(args) => args.run(console),
            Self::Convert(args) => args.run(console),
            Self::Example(args) => args.run(console),
            Self::Completions(args) => args.run(console),
            Self::Man(args) => args.run(console),
        }
    }
}

/// The exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    Ok = 0,
    NotOk = 1,
    BadInput = 2,
    Unknown = 3,
}

impl Status {
    /// The status that the worst result of `report` calls for.
    fn of(report: &Report) -> Self {
        match report.outcomes.iter().map(Grade::of).max() {
            Some(Grade::NotOk) => Self::NotOk,
            Some(Grade::Unknown) => Self::Unknown,
            Some(Grade::Ok) | None => Self::Ok,
        }
    }
}

/// An error, with the model that its run belongs to.
struct Failure {
    error: Error,
    model: Option<Box<Model>>,
}

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self { error: error.into(), model: None }
    }
}

/// Runs the program on the arguments of the process.
pub fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) => return usage(&error),
    };
    let console = Console::new(cli.json);
    let status = with_deep_stack(|| {
        let result = catch_unwind(AssertUnwindSafe(|| cli.command.run(&console)));
        let result = result.unwrap_or_else(|_| Err(Error::internal("the program panicked").into()));
        result.unwrap_or_else(|Failure { error, model }| {
            console.error(&error, model.as_deref());
            if matches!(error, Error::Input(_)) { Status::BadInput } else { Status::Unknown }
        })
    });
    ExitCode::from(status as u8)
}

/// Shows the help or the version, or what is wrong with the call.
fn usage(error: &clap::Error) -> ExitCode {
    let mut options = std::env::args_os().take_while(|argument| argument != "--");
    if error.use_stderr() && options.any(|argument| argument == "--json") {
        let text = error.to_string();
        let complaint = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        Console::new(true).error(&Error::input(complaint.split_whitespace().collect::<Vec<_>>().join(" ")), None);
    } else {
        _ = error.print();
    }
    ExitCode::from(if error.use_stderr() { Status::BadInput } else { Status::Ok } as u8)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_arguments_are_consistent() {
        <super::Cli as clap::CommandFactory>::command().debug_assert();
    }
}
