//! The file formats of models: a reader for each one that lists its states, and the writers.

mod actions;
mod aut;
pub(super) mod cursor;
mod dot;
mod format;
mod hoa;
mod json;
pub(super) mod native;
mod write;

pub use format::Format;
pub(crate) use json::located;
pub(crate) use native::{Quoted, split_names};
pub(crate) use write::joined;

use super::Kripke;
use crate::base::{Error, Result, Source};

/// Reads a Kripke structure. Any `start` states replace the file's initial ones.
pub(super) fn read(source: &Source, format: Format, start: &[String]) -> Result<Kripke> {
    match format {
        Format::Kripke => native::read(source, start),
        Format::Hoa => hoa::read(source, start),
        Format::Aut => aut::read(source, start),
        Format::Dot => dot::read(source, start),
        Format::Json => json::read(source, start),
        _ => Err(Error::input(format!("a model in {format} does not list its states"))),
    }
}
