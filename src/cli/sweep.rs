//! `--set`: the values that constants take, and the sizes of the model that they make.

use crate::base::{Error, HashSet, Result};
use crate::model::Value;
use crate::model::smv::Setting;

/// How many sizes one call may check.
const MAX_SIZES: usize = 10_000;

/// One `--set`: a constant, and the values that it takes.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Range {
    name: String,
    values: Vec<Value>,
}

impl Range {
    /// Reads `N=8`, `N=2..8`, `Q=1,2,4..6` or `FAST=TRUE,FALSE`.
    pub fn parse(text: &str) -> Result<Self, String> {
        let (name, list) = text.split_once('=').ok_or("expected a constant and its value, such as N=8 or N=2..8")?;
        let number = |text: &str| {
            let number = text.trim().parse::<i64>();
            number.map_err(|_| format!("`{text}` is not TRUE, FALSE or an integer of 64 bits"))
        };
        let mut values = Vec::new();
        for part in list.split(',').map(str::trim) {
            match part.split_once("..") {
                Some((low, "")) => {
                    return Err(format!("all sizes at once cannot be checked; give a last one, as in {name}={low}..9"));
                }
                Some((low, high)) => match number(low)?..=number(high)? {
                    range if range.is_empty() => return Err(format!("the range {part} is empty")),
                    range => values.extend(range.map(Value::Integer).take(MAX_SIZES + 1)),
                },
                None if matches!(part, "TRUE" | "FALSE") => values.push(Value::Bool(part == "TRUE")),
                None => values.push(Value::Integer(number(part)?)),
            }
            if values.len() > MAX_SIZES {
                return Err(too_many());
            }
        }
        let mut seen = HashSet::default();
        if let Some(value) = values.iter().find(|value| !seen.insert(value.to_string())) {
            return Err(format!("{value} is given twice"));
        }
        if values.iter().any(|value| std::mem::discriminant(value) != std::mem::discriminant(&values[0])) {
            return Err("a constant is an integer or a Boolean, not both".into());
        }
        Ok(Self { name: name.trim().into(), values })
    }
}

fn too_many() -> String {
    format!("a sweep has at most {MAX_SIZES} sizes")
}

/// Each combination of values, with the first constant changing slowest. Without `ranges` there is one, which is empty.
pub(super) fn sizes(ranges: &[Range]) -> Result<Vec<Vec<Setting>>> {
    ranges.iter().try_fold(vec![Vec::new()], |sizes, Range { name, values }| {
        if sizes.len() * values.len() > MAX_SIZES {
            return Err(Error::input(too_many()));
        }
        let extended = |size: &[Setting], value| [size, &[Setting { name: name.clone(), value }]].concat();
        Ok(sizes.iter().flat_map(|size| values.iter().map(|value| extended(size, value.clone()))).collect())
    })
}

/// The one size that `ranges` allow.
pub(super) fn only_size(ranges: &[Range]) -> Result<Vec<Setting>> {
    match ranges.iter().find(|range| range.values.len() > 1) {
        Some(Range { name, .. }) => Err(Error::input(format!("only `check` takes more than one value for `{name}`"))),
        None => Ok(sizes(ranges)?.concat()),
    }
}

/// The place of the constant that goes across a plot: the first of the integers with the most values.
pub(super) fn across(ranges: &[Range]) -> Result<usize> {
    let swept = ranges.iter().enumerate().filter(|(_, range)| matches!(range.values[..], [Value::Integer(_), _, ..]));
    swept.rev().max_by_key(|(_, range)| range.values.len()).map(|(place, _)| place).ok_or_else(|| {
        Error::input("--plot draws bounds against a constant").with_help("give one several values, as in --set N=2..8")
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::checked::label;

    #[test]
    fn the_first_constant_changes_slowest() {
        let ranges = ["FAST=TRUE,FALSE", "N=-1..0, 4"].map(|text| Range::parse(text).unwrap());
        let labels = Vec::from_iter(sizes(&ranges).unwrap().iter().map(label));
        assert_eq!(
            labels[..4],
            ["FAST = TRUE, N = -1", "FAST = TRUE, N = 0", "FAST = TRUE, N = 4", "FAST = FALSE, N = -1"]
        );
        assert_eq!((labels.len(), across(&ranges).unwrap()), (6, 1));
    }

    #[test]
    fn wrong_values_and_too_many_are_refused() {
        for text in ["N", "N=", "N=2..", "N=3..2", "N=1,,2", "N=1,1", "N=1,TRUE", "N=x", "N=0..2000000000", "N=1.5"] {
            assert!(Range::parse(text).is_err(), "{text}");
        }
        assert!(sizes(&["A=1..101", "B=1..100"].map(|text| Range::parse(text).unwrap())).is_err());
    }
}
