//! The names of the formats.

use std::fmt;
use std::path::Path;

use crate::base::{Result, Source, Span};
use crate::syntax::preprocessor::{Dialect, preprocess};

/// A file format for models.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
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
    /// A circuit in AIGER 1.9.
    Aiger,
    /// The rules over natural counters that mist reads.
    Mist,
    /// The counter automata of FAST and ASPIC.
    Fast,
    /// A place/transition net in the Petri Net Markup Language.
    Pnml,
    /// Rules that rewrite words.
    Rules,
    /// A pushdown system in the JSON of PDAAAL.
    Pdaaal,
    /// A line or a ring of processes as automata and a transducer, in the format of safety-prover.
    Transducer,
    /// Rules that rewrite terms, in the format of Timbuk.
    Timbuk,
    /// Activities that last, and the rules that synchronise them.
    Timelines,
    /// A C program on singly linked lists.
    C,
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
            "aig" | "aag" => Self::Aiger,
            "spec" => Self::Mist,
            "fst" => Self::Fast,
            "pnml" => Self::Pnml,
            "rules" => Self::Rules,
            "timbuk" => Self::Timbuk,
            "c" | "i" => Self::C,
            "timelines" => Self::Timelines,
            _ => return None,
        })
    }

    /// `source` with its `#define`, `#if` and `#include` carried out, if this is C or SMV. `load` gives the file that an
    /// `#include` at some place names. Reading a model does the same, but has no files to include.
    pub fn preprocess(self, source: &Source, mut load: impl FnMut(&str, &Span) -> Result<Source>) -> Result<Source> {
        match self {
            Self::C => preprocess(source, Dialect::C, &mut load),
            Self::Smv => preprocess(source, Dialect::Smv, &mut load),
            _ => Ok(source.clone()),
        }
    }

    /// The format of `text`, in a file whose extension stands for this one. Where formats share one, the first word tells.
    pub fn of_text(self, text: &str) -> Self {
        let first_key = text.trim_start().strip_prefix('{').map(str::trim_start);
        match self {
            Self::Json if first_key.is_some_and(|key| key.starts_with("\"instance\"")) => Self::Pdaaal,
            // A file of the other format starts with `Initial`, or with a comment as in C.
            Self::Transducer if ["Ops", "(*"].iter().any(|start| text.trim_start().starts_with(start)) => Self::Timbuk,
            _ => self,
        }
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
            Self::Aiger => "AIGER",
            Self::Mist => "the .spec format",
            Self::Fast => "the .fst format",
            Self::Pnml => "PNML",
            Self::Rules => "the .rules format",
            Self::Pdaaal => "PDAAAL's format",
            Self::Transducer => "safety-prover's format",
            Self::Timbuk => "Timbuk's format",
            Self::C => "C",
            Self::Timelines => "the .timelines format",
        })
    }
}
