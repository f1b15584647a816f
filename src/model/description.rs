//! States as people read them.

use std::fmt;

use num_bigint::BigInt;

use super::formats::Quoted;
use crate::base::{Error, HashMap, Result};
use crate::solver::arithmetic::Int;
use crate::solver::expr::Word;

/// A state, as reports show it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Description<'a> {
    /// The name of a listed state.
    Name(&'a str),
    /// Variables with their values, in the order of their declaration.
    Variables(Vec<(&'a str, Value)>),
    /// The symbols of a word. In a pushdown system, the control state and the top of the stack come first.
    Word(Vec<&'a str>),
}

/// The value of a variable or an input.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Value {
    /// A Boolean.
    Bool(bool),
    /// An integer.
    Integer(i64),
    /// An integer past 64 bits.
    Large(BigInt),
    /// Anything else, such as a symbolic constant or a word, as the model's language writes it.
    Text(String),
}

impl Value {
    /// A word, as SMV writes it.
    pub(crate) fn word(Word { width, signed }: Word, value: i64) -> Self {
        Self::Text(match signed {
            true => format!("{}0sd{width}_{}", if value < 0 { "-" } else { "" }, value.unsigned_abs()),
            false => format!("0ud{width}_{}", value as u64),
        })
    }

    pub(crate) fn integer(value: &Int) -> Self {
        value.to_i64().map_or_else(|| Self::Large(value.to_big().into_owned()), Self::Integer)
    }
}

impl Description<'_> {
    /// The value that it gives to each variable in `names`, which `read` makes of its index and its text.
    pub(crate) fn read<T>(&self, names: &[&str], read: impl Fn(usize, &str) -> Option<T>) -> Result<Vec<T>> {
        let values = match self {
            Self::Name(_) | Self::Word(_) => {
                return Err(Error::input(format!("`{self}` names no state: an SMV state is given by its variables")));
            }
            Self::Variables(values) => values,
        };
        let mut given: HashMap<&str, Option<String>> = names.iter().map(|&name| (name, None)).collect();
        for (name, value) in values {
            let Some(place) = given.get_mut(name) else {
                let error = Error::input(format!("the model has no variable `{name}`"));
                return Err(error.suggesting(name, names.iter().copied()));
            };
            if place.replace(value.to_string()).is_some() {
                return Err(Error::input(format!("the state gives `{name}` two values")));
            }
        }
        let value = |(index, name): (usize, &&str)| {
            let text =
                given[name].as_ref().ok_or_else(|| Error::input(format!("the state gives `{name}` no value")))?;
            read(index, text.trim()).ok_or_else(|| Error::input(format!("`{text}` is not a value of `{name}`")))
        };
        names.iter().enumerate().map(value).collect()
    }
}

impl fmt::Display for Description<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => f.pad(name),
            Self::Word(symbols) if symbols.is_empty() => f.pad("()"),
            Self::Word(symbols) => f.pad(&Vec::from_iter(symbols.iter().map(|it| Quoted(it).to_string())).join(" ")),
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
            Self::Large(value) => value.fmt(f),
            Self::Text(text) => f.pad(text),
        }
    }
}
