//! `hscheck info`.

use super::args::{BackendArgs, ModelArgs, using};
use super::console::Console;
use super::logs::LogArgs;
use super::progress::ProgressLine;
use super::status::{Failure, Status};
use super::sweep;
use crate::checker;
use crate::model::Log;
use crate::report::json;

/// Count a model's states, edges, dead ends and unreachable states, and list its propositions
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hscheck info scheduler.kripke")]
pub(super) struct Args {
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    log: LogArgs,
    #[command(flatten)]
    backend: BackendArgs,
    /// List all the propositions or variables, however many
    #[arg(short, long, help_heading = "Output")]
    verbose: bool,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<Status, Failure> {
        let options = self.backend.options()?;
        if let Some((size, set)) = sweep::open(&self.model.reading.set)? {
            let file = self.model.reading.read(&self.model.path, &self.log, &options.limits)?;
            let topology = options.limits.enforce(|| checker::topology(self.model.reading.smv(&file)?, &set, size))?;
            match console.json {
                true => console.print_json(json::topology(&topology)),
                false => console.print(console.text(None, self.verbose).topology(&topology)),
            }
            return Ok(Status::Ok);
        }
        using(self.model.reading.load_any(&self.model.path, &self.log, &options.limits)?, |model| {
            let progress = ProgressLine::start("counting states");
            let info = checker::info(model, &options)?;
            drop(progress);
            let subjects = model.log().filter(|log| log.is_trace()).map(Log::subjects);
            let (heading, names) = match &subjects {
                Some(subjects) => ("subjects", subjects.iter().map(String::as_str).collect()),
                None => model.0.state_names(),
            };
            match console.json {
                true => console.print_json(json::info(&info, heading, &names)),
                false => console.print(console.text(Some(model), self.verbose).info(&info, heading, &names)),
            }
            Ok(Status::Ok)
        })
    }
}
