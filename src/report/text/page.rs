//! What all parts of the text report share.

use crate::model::Model;

/// The width of text that does not go to a terminal.
pub(crate) const DEFAULT_WIDTH: usize = 80;
const INDENT: &str = "    ";

/// Writes results as text with colours.
#[derive(Clone, Copy)]
pub(crate) struct Text<'a> {
    /// The model whose runs are shown; none if it could not be read.
    pub model: Option<&'a Model>,
    /// The columns of the terminal.
    pub width: usize,
    /// Whether to show whole runs, and how each result was reached.
    pub verbose: bool,
}

impl Text<'_> {
    /// The columns of an indented line.
    pub(super) fn room(&self) -> usize {
        self.width - INDENT.len()
    }
}

pub(super) fn indented(lines: Vec<String>) -> String {
    lines.iter().flat_map(|line| [if line.is_empty() { "" } else { INDENT }, line, "\n"]).collect()
}
