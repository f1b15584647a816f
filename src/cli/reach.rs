//! `hscheck reach`.

use super::args::{LimitArgs, ModelArgs, RestrictionArgs, using};
use super::console::Console;
use super::progress::ProgressLine;
use super::status::{Failure, Status};
use crate::checker::{self, Options};

const EXAMPLES: &str = "\
Examples:
  hscheck reach bucket.smv
  hscheck reach protocol.fst --to smtlib";

/// Print the reachable states of a model as a formula over its variables
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    restriction: RestrictionArgs,
    /// How to write the formula
    #[arg(long, value_name = "SYNTAX", value_enum, default_value_t, help_heading = "Output")]
    to: Syntax,
    #[command(flatten)]
    limits: LimitArgs,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Syntax {
    /// A state test, as `invariant` takes it
    #[default]
    Test,
    /// The definition of a function `reach`, in SMT-LIB
    Smtlib,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<Status, Failure> {
        let options =
            Options { limits: self.limits.limits(), reversals: self.restriction.reversals, ..Options::default() };
        using(self.model.load(&options.limits)?, |model| {
            let progress = ProgressLine::start("finding the reachable states");
            let states = checker::reachable(model, &options)?;
            drop(progress);
            let text = match self.to {
                Syntax::Test => states.to_test(),
                Syntax::Smtlib => states.to_smtlib(),
            };
            console.print_file(text + "\n")?;
            Ok(Status::Ok)
        })
    }
}
