//! Values as reports show them.

use std::fmt;

/// The value of an SMV variable or input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    /// A Boolean.
    Bool(bool),
    /// An integer.
    Integer(i64),
    /// A symbolic constant or a word, as SMV writes it.
    Text(String),
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(value) => f.pad(if *value { "TRUE" } else { "FALSE" }),
            Self::Integer(value) => value.fmt(f),
            Self::Text(text) => f.pad(text),
        }
    }
}
