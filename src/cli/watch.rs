//! The options that choose what a run shows.

use crate::base::{Error, Result, Source};
use crate::model::Model;

#[derive(clap::Args)]
pub(super) struct WatchArgs {
    /// Add a row to each timeline: an SMV expression, array or instance, or a proposition; may be repeated
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true, help_heading = "Output")]
    show: Vec<String>,
    /// Leave a variable, input, array, instance or proposition out of the runs that are displayed; may be repeated
    #[arg(long, value_name = "NAME", help_heading = "Output")]
    hide: Vec<String>,
}

impl WatchArgs {
    pub fn apply(&self, model: &mut Model) -> Result<()> {
        if model.log().is_some() && !(self.show.is_empty() && self.hide.is_empty()) {
            let error = Error::input("a log takes no --show or --hide");
            return Err(error.with_help("its rows show the columns that a property names, and with --json all"));
        }
        self.show.iter().try_for_each(|text| model.show(&Source::new("--show", text)))?;
        self.hide.iter().try_for_each(|name| model.hide(name))
    }
}
