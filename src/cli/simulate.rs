//! `hscheck simulate`.

use super::args::{LimitArgs, ModelArgs, using};
use super::console::Console;
use super::status::{Failure, Status};
use super::watch::WatchArgs;
use crate::base::{Result, Run, budget};
use crate::evidence::Row;
use crate::model::Model;
use crate::report::json;
use crate::report::style::counted;

/// The most propositions that a run's timeline shows.
const MAX_ROWS: usize = 16;

/// Print random runs of a model
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hscheck simulate scheduler.kripke --steps 30 --seed 7")]
pub(super) struct Args {
    #[command(flatten)]
    model: ModelArgs,
    /// How many steps a run takes, unless it meets a dead end
    #[arg(long, value_name = "N", default_value_t = 20)]
    steps: usize,
    /// How many runs to print
    #[arg(long, value_name = "N", default_value_t = 1)]
    runs: usize,
    /// The same seed gives the same runs
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    watch: WatchArgs,
    #[command(flatten)]
    limits: LimitArgs,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<Status, Failure> {
        let (limits, mut rng) = (self.limits.limits(), fastrand::Rng::with_seed(self.seed));
        using(self.model.load(&limits)?, |model| {
            model.0.refuse_plans("`simulate`")?;
            limits.enforce(|| {
                self.watch.apply(model)?;
                let runs = (0..self.runs).map(|_| model.dynamics().random_run(self.steps, &mut rng));
                match console.json {
                    true => console.print_long_json(json::runs(model, &runs.collect::<Result<Vec<_>>>()?)),
                    false => (1..).zip(runs).try_for_each(|(number, run)| self.print(number, run?, model, console)),
                }
            })?;
            Ok(Status::Ok)
        })
    }

    fn print(&self, number: usize, run: Run, model: &Model, console: &Console) -> Result<()> {
        let end = if run.states.len() <= self.steps { ", up to a dead end" } else { "" };
        let rows = rows(model, &run)?;
        console.print(format_args!("run {number}: {}{end}\n", counted(run.states.len(), "state", "states")));
        for page in console.text(Some(model), true).simulation(&run, &rows) {
            budget::poll()?;
            console.print(page);
        }
        Ok(())
    }
}

/// A row for each of the first propositions that the run meets.
fn rows(model: &Model, run: &Run) -> Result<Vec<Row>> {
    let mut rows: Vec<Row> = Vec::new();
    for (position, state) in run.states.iter().enumerate() {
        for label in model.visible_labels(state) {
            budget::tick(MAX_ROWS)?;
            if rows.len() < MAX_ROWS && rows.iter().all(|row| row.label != label) {
                rows.push(Row { label: label.into(), values: vec![false; run.states.len()] });
            }
            rows.iter_mut().filter(|row| row.label == label).for_each(|row| row.values[position] = true);
        }
    }
    rows.sort_by(|one, other| one.label.cmp(&other.label));
    Ok(rows)
}
