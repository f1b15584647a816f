//! `hscheck reach`.

use super::args::{LimitArgs, ModelArgs, RestrictionArgs, using};
use super::console::Console;
use super::progress::ProgressLine;
use super::status::{Failure, Status};
use crate::checker::{self, Options};
use crate::model::Form;

const EXAMPLES: &str = "\
Examples:
  hscheck reach bucket.smv
  hscheck reach protocol.fst --to smtlib
  hscheck reach interrupts.rules --to dot";

/// Print the reachable states of a model as a formula over its variables, or a pushdown system's as a regex
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    restriction: RestrictionArgs,
    /// How to write them [default: test, or regex for words]
    #[arg(long, value_name = "SYNTAX", value_enum, help_heading = "Output")]
    to: Option<Syntax>,
    #[command(flatten)]
    limits: LimitArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Syntax {
    /// A state test, as `invariant` takes it
    Test,
    /// The definition of a function `reach`, in SMT-LIB
    Smtlib,
    /// A regex over the symbols, as `prop` takes it
    Regex,
    /// The minimal automaton of the words, for Graphviz
    Dot,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<Status, Failure> {
        let options =
            Options { limits: self.limits.limits(), reversals: self.restriction.reversals, ..Options::default() };
        using(self.model.load(&options.limits)?, |model| {
            let progress = ProgressLine::start("finding the reachable states");
            let has_words = model.dynamics().form().is_some_and(Form::is_rewritten);
            let text = match self.to.unwrap_or(if has_words { Syntax::Regex } else { Syntax::Test }) {
                Syntax::Test => checker::reachable(model, &options)?.to_test() + "\n",
                Syntax::Smtlib => checker::reachable(model, &options)?.to_smtlib() + "\n",
                Syntax::Regex => checker::reachable_words(model, &options)?.to_regex(&options.limits)? + "\n",
                Syntax::Dot => checker::reachable_words(model, &options)?.to_dot(),
            };
            drop(progress);
            console.print_file(text)?;
            Ok(Status::Ok)
        })
    }
}
