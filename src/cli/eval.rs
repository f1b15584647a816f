//! `hscheck eval`.

use std::path::Path;

use super::args::{DecisionArgs, ModelArgs, PropertyArgs, choice, using};
use super::console::Console;
use super::files;
use super::progress::ProgressLine;
use super::status::{Failure, Status};
use super::sweep;
use super::watch::WatchArgs;
use crate::base::{Error, Result, State};
use crate::checker::{self, Options, Semantics};
use crate::model::Model;
use crate::model::formats::split_names;
use crate::report::checked::Checked;
use crate::report::json::{self, Subject};
use crate::report::saved;

const EXAMPLES: &str = "\
Examples:
  hscheck eval scheduler.kripke --trace 'v0 v1 u1' -f '<E>p1'
  hscheck check lock.smv --json > saved.json
  hscheck eval lock.smv --trace saved.json -f 'some(t[0].waiting)'";

const SEMANTICS: &[(&str, Semantics, &str)] = &[
    ("state", Semantics::State, "The trace may start anywhere; time branches both ways"),
    ("tree", Semantics::Tree, "The trace is the whole history; only the future branches"),
];

/// Evaluate formulas on one trace, and explain their truth
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    model: ModelArgs,
    /// The names of its states, or a file with the JSON or ITF of `check` or `simulate` (- for standard input)
    #[arg(long, value_name = "STATES", allow_hyphen_values = true)]
    trace: String,
    /// Take the run of this result in that file [default: the first]
    #[arg(long, value_name = "NAME")]
    result: Option<String>,
    #[command(flatten)]
    properties: PropertyArgs,
    /// What an interval is
    #[arg(long, default_value = "state", value_parser = choice(SEMANTICS), help_heading = "Meaning")]
    semantics: Semantics,
    #[command(flatten)]
    decision: DecisionArgs,
    #[command(flatten)]
    watch: WatchArgs,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<Status, Failure> {
        let options = Options { semantics: self.semantics, ..self.decision.options()? };
        using(self.model.load(&options.limits)?, |model| {
            model.0.refuse_plans("`eval`")?;
            let spec = self.properties.read_for(model, self.model.reading.tick, &options.limits)?;
            options.limits.enforce(|| self.watch.apply(model))?;
            let trace = options.limits.enforce(|| self.states(model))?;
            let progress = ProgressLine::start("evaluating");
            let report = checker::eval(model, &spec, &trace, &options)?;
            drop(progress);
            let text = console.text(Some(model), self.decision.verbose);
            if console.json {
                console.print_json(json::report(
                    &[Checked::new(report.clone(), Some(model))],
                    Subject::Trace,
                    text.verbose,
                ));
            } else {
                report
                    .outcomes
                    .iter()
                    .for_each(|outcome| console.print(text.verdict(outcome) + &text.evaluation(outcome)));
                console.print_remarks(&report, &text);
            }
            Ok(Status::of(&report))
        })
    }

    fn states(&self, model: &Model) -> Result<Vec<State>> {
        let path = Path::new(&self.trace);
        let is_saved = files::is_standard(path)
            || files::has_extension(path, "json")
            || path.exists() && model.state_named(&self.trace).is_err();
        let states = if is_saved {
            let set = sweep::only_size(&self.model.reading.set)?;
            saved::trace(&files::read(path)?, self.result.as_deref(), &set, model)?
        } else if self.result.is_some() {
            return Err(Error::input("--result needs --trace to be a file"));
        } else {
            let names = split_names(&self.trace).ok_or_else(|| Error::input("a quote in --trace is not closed"))?;
            names.iter().map(|name| model.state_named(name)).collect::<Result<_>>()?
        };
        if states.is_empty() { Err(Error::input("a trace needs at least one state")) } else { Ok(states) }
    }
}
