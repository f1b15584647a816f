//! Results for a terminal.

mod bars;
mod diagnostic;
mod explanation;
mod page;
mod program;
mod recorded;
mod results;
mod run;
mod timeline;

pub(crate) use page::{DEFAULT_WIDTH, Text};
