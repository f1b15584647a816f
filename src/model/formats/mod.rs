//! The file formats of models: a reader for each one that lists its states, and the writers.

mod actions;
mod aut;
mod cursor;
mod dot;
mod hoa;
mod json;
mod native;
mod write;

use std::fmt;
use std::path::Path;

pub(crate) use json::located;
pub(crate) use native::{Quoted, split_names};
pub(crate) use write::joined;

use super::Kripke;
use crate::base::{Error, Result, Source};

/// A file format for models.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// A line for each state, with its labels and successors.
    Kripke,
    /// NuSMV's language.
    Smv,
    /// A Hanoi Omega-Automaton with labels on its states.
    Hoa,
    /// The Aldebaran format of CADP and mCRL2.
    Aut,
    /// Graphviz's language.
    Dot,
    /// A Kripke structure as JSON.
    Json,
}

impl Format {
    /// The format that the extension of `path` stands for, in any letter case.
    pub fn of_path(path: &Path) -> Option<Self> {
        Some(match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "kripke" => Self::Kripke,
            "smv" => Self::Smv,
            "hoa" => Self::Hoa,
            "aut" => Self::Aut,
            "dot" | "gv" => Self::Dot,
            "json" => Self::Json,
            _ => return None,
        })
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Kripke => "the .kripke format",
            Self::Smv => "SMV",
            Self::Hoa => "HOA",
            Self::Aut => "the .aut format",
            Self::Dot => "DOT",
            Self::Json => "JSON",
        })
    }
}

/// Reads a Kripke structure. Any `start` states replace the file's initial ones.
pub(super) fn read(source: &Source, format: Format, start: &[String]) -> Result<Kripke> {
    match format {
        Format::Kripke => native::read(source, start),
        Format::Hoa => hoa::read(source, start),
        Format::Aut => aut::read(source, start),
        Format::Dot => dot::read(source, start),
        Format::Json => json::read(source, start),
        Format::Smv => Err(Error::input("an SMV model does not list its states")),
    }
}
