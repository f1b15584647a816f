//! Timelines: activities that last, and the rules that synchronise them.
//!
//! A file lowers to an SMV system in which a state is a tick, and timers watch the rules. A run is a plan if its last
//! state passes one test, so a claim about plans lowers to an HS formula about runs.

mod claims;
mod domain;
mod lower;
mod model;
mod program;
mod read;

use self::model::Timelines;
use crate::base::{Result, Source};

/// Reads a `.timelines` file.
pub(super) fn read(source: &Source) -> Result<Timelines> {
    Timelines::new(read::domain(source)?)
}
