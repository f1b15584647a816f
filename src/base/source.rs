//! Texts, and places in them.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

/// A named text: a file, or a formula from the command line. Cheap to clone.
#[derive(Clone)]
pub struct Source(Arc<(String, String, usize)>);

/// The name of a formula from the command line.
const ARGUMENT: &str = "-f";

impl Source {
    /// Wraps `text`, less any byte order mark, and with a line feed for each carriage return that has none: every
    /// line then ends in a line feed. `name` appears in messages.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        let mut text = text.into();
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        let is_lone = |at: usize| text.as_bytes().get(at + 1) != Some(&b'\n');
        if memchr::memchr_iter(b'\r', text.as_bytes()).any(is_lone) {
            text = text.replace("\r\n", "\n").replace('\r', "\n");
        }
        Self(Arc::new((name.into(), text, 1)))
    }

    /// The text from the line `first_line` on, of a file that is too large to hold.
    pub(crate) fn excerpt(name: &str, text: String, first_line: usize) -> Self {
        Self(Arc::new((name.into(), text, first_line)))
    }

    /// A formula from the command line.
    pub(crate) fn argument(text: impl Into<String>) -> Self {
        Self::new(ARGUMENT, text)
    }

    /// Whether it is a formula from the command line, and so no file.
    pub(crate) fn is_argument(&self) -> bool {
        self.name() == ARGUMENT
    }

    /// The name shown in messages.
    pub fn name(&self) -> &str {
        &self.0.0
    }

    /// The whole text.
    pub fn text(&self) -> &str {
        &self.0.1
    }

    /// The place of a range of bytes.
    pub(crate) fn span(&self, bytes: Range<usize>) -> Span {
        Span { source: self.clone(), bytes }
    }

    /// The place of `part`, which must be a slice of [`Self::text`].
    pub(crate) fn span_of(&self, part: &str) -> Span {
        let start = part.as_ptr() as usize - self.text().as_ptr() as usize;
        self.span(start..start + part.len())
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A stretch of a [`Source`].
#[derive(Clone, Debug)]
pub struct Span {
    /// The text that it lies in.
    pub source: Source,
    /// Its bytes in that text.
    pub bytes: Range<usize>,
}

/// A line and a column, in characters, both counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// The line.
    pub line: usize,
    /// The column.
    pub column: usize,
}

impl Span {
    /// The text as it was written.
    pub fn text(&self) -> &str {
        &self.source.text()[self.bytes.clone()]
    }

    /// Where it starts. Takes time linear in the text before it.
    pub fn position(&self) -> Position {
        let before = &self.source.text()[..self.bytes.start];
        let line = before.rsplit('\n').next().unwrap_or_default();
        Position {
            line: memchr::memchr_iter(b'\n', before.as_bytes()).count() + self.source.0.2,
            column: line.chars().count() + 1,
        }
    }
}
