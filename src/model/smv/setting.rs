//! Values that replace those of a model's constants.

use std::fmt;

use crate::model::description::Value;

/// A constant of `main`, and the value to give it. It is displayed as `N = 3`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setting {
    /// The name of the constant.
    pub name: String,
    /// What replaces its body: a Boolean or an integer, as the body is.
    pub value: Value,
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} = {}", self.name, self.value)
    }
}
