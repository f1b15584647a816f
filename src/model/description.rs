//! States as people read them.

use std::fmt;

/// A state, as reports show it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Description<'a> {
    /// The name of a listed state.
    Name(&'a str),
    /// Variables with their values, in the order of their declaration.
    Variables(Vec<(&'a str, Value)>),
}

/// The value of a variable or an input.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Value {
    /// A Boolean.
    Bool(bool),
    /// An integer.
    Integer(i64),
    /// Anything else, such as a symbolic constant or a word, as the model's language writes it.
    Text(String),
}

impl fmt::Display for Description<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => f.pad(name),
            Self::Variables(variables) => variables.iter().enumerate().try_for_each(|(index, (name, value))| {
                write!(f, "{}{name} = {value}", if index == 0 { "" } else { ", " })
            }),
        }
    }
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
