//! `hscheck refines`.

use std::path::PathBuf;

use super::args::{LimitArgs, PairArgs};
use super::console::Console;
use super::files;
use super::progress::ProgressLine;
use super::status::{Failure, Status};
use crate::checker::{self, Simulation};
use crate::report::refinement::Compared;

/// Decide whether one model simulates another, over the names that they share
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hscheck refines queue.smv counter.smv\n\n\
                        The exit status is 0 if ABSTRACT simulates CONCRETE, and 1 if it does not.")]
pub(super) struct Args {
    /// The model with the details, or - for standard input
    concrete: PathBuf,
    /// The model that is to stand for it
    #[arg(value_name = "ABSTRACT")]
    abstraction: PathBuf,
    #[command(flatten)]
    reading: PairArgs,
    /// Do not compare this name, or the parts of this instance or array; may be repeated
    #[arg(long, value_name = "NAME", help_heading = "Model")]
    ignore: Vec<String>,
    #[command(flatten)]
    limits: LimitArgs,
    /// Show long runs whole, and all the shared names
    #[arg(short, long, help_heading = "Output")]
    verbose: bool,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<Status, Failure> {
        let (paths, limits) = ([&*self.concrete, &*self.abstraction], self.limits.limits());
        let [concrete, abstraction] = self.reading.load(paths, &limits)?;
        let progress = ProgressLine::start("comparing");
        let refinement = checker::refines(&concrete, &abstraction, &self.ignore, &limits)?;
        drop(progress);
        let status = match refinement.simulation {
            Simulation::Faulty { is_abstract, error } => {
                return Err(Failure { error, model: Some(Box::new(if is_abstract { abstraction } else { concrete })) });
            }
            Simulation::Exists { .. } => Status::Ok,
            Simulation::Unknown(_) => Status::Unknown,
            Simulation::Unfollowed { .. } | Simulation::Distinguished(_) | Simulation::Unexplained(_) => Status::NotOk,
        };
        let compared = Compared { refinement: &refinement, concrete: &concrete, files: paths.map(files::name) };
        match console.json {
            true => console.print_json(compared.json()),
            false => console.print(compared.text(&console.text(Some(&concrete), self.verbose))),
        }
        Ok(status)
    }
}
