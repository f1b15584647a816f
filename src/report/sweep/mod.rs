//! The results of `check` over the sizes of a model, as one table and as a plot.

mod plot;
mod table;

pub(crate) use plot::{has_bound, plot};
pub(crate) use table::table;
