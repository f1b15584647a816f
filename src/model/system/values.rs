//! Values as text, and back.

use super::definition::{FIRST_SYMBOL, System};
use crate::model::Value;
use crate::solver::expr::{Domain, Type, Variable};

impl System {
    /// An integer or a symbolic constant.
    pub(crate) fn scalar(&self, value: i64) -> Value {
        let symbol = usize::try_from(value.saturating_sub(FIRST_SYMBOL)).ok().and_then(|index| self.symbols.get(index));
        symbol.map_or(Value::Integer(value), |name| Value::Text(name.clone()))
    }

    /// A value of `domain`, as SMV writes it.
    pub fn show(&self, domain: &Domain, value: i64) -> Value {
        match domain {
            Domain::Bool => Value::Bool(value == 1),
            Domain::Range(..) | Domain::Enum(_) | Domain::Integer => self.scalar(value),
            Domain::Word(word) => Value::word(*word, value),
        }
    }

    /// The same for a value of a node of type `ty`.
    pub(crate) fn show_as(&self, ty: Type, value: i64) -> Value {
        match ty {
            Type::Bool => self.show(&Domain::Bool, value),
            Type::Word(word) => Value::word(word, value),
            Type::Scalar(..) | Type::Integer => self.scalar(value),
        }
    }

    /// Each of `variables` with its value.
    pub(super) fn named<'a>(&self, variables: &'a [Variable], values: &[i64]) -> Vec<(&'a str, Value)> {
        variables.iter().zip(values).map(|(it, &value)| (it.name.as_str(), self.show(&it.domain, value))).collect()
    }

    /// The value that [`Self::show`] writes as `text`.
    pub(super) fn read(&self, domain: &Domain, text: &str) -> Option<i64> {
        let candidates = match domain {
            Domain::Bool => {
                return ["FALSE", "TRUE"].iter().position(|it| it.eq_ignore_ascii_case(text)).map(|it| it as i64);
            }
            Domain::Enum(values) => values.clone(),
            Domain::Range(..) | Domain::Integer => vec![text.parse().ok()?],
            Domain::Word(_) => {
                let magnitude = text.split_once('_')?.1.parse::<u64>().ok()? as i64;
                vec![magnitude, magnitude.wrapping_neg()]
            }
        };
        candidates.into_iter().find(|&it| domain.code(it).is_some() && self.show(domain, it).to_string() == text)
    }
}
