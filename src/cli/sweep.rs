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
    /// Whether it also takes each value above its one.
    is_open: bool,
}

impl Range {
    /// Reads `N=8`, `N=2..8`, `N=2..`, `Q=1,2,4..6` or `FAST=TRUE,FALSE`.
    pub fn parse(text: &str) -> Result<Self, String> {
        let (name, list) = text.split_once('=').ok_or("expected a constant and its value, such as N=8 or N=2..8")?;
        let number = |text: &str| {
            let number = text.trim().parse::<i64>();
            number.map_err(|_| format!("`{text}` is not TRUE, FALSE or an integer of 64 bits"))
        };
        let mut values = Vec::new();
        for part in list.split(',').map(str::trim) {
            match part.split_once("..") {
                Some((low, "")) if part == list.trim() => values.push(Value::Integer(number(low)?)),
                Some((_, "")) => return Err(format!("a range with no end stands alone, as in {name}={part}")),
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
        Ok(Self { name: name.trim().into(), values, is_open: list.trim().ends_with("..") })
    }
}

fn too_many() -> String {
    format!("a sweep has at most {MAX_SIZES} sizes")
}

/// Each combination of values, with the first constant changing slowest. Without `ranges` there is one, which is empty.
pub(super) fn sizes(ranges: &[Range]) -> Result<Vec<Vec<Setting>>> {
    ranges.iter().try_fold(vec![Vec::new()], |sizes, Range { name, values, .. }| {
        if sizes.len() * values.len() > MAX_SIZES {
            return Err(Error::input(too_many()));
        }
        let extended = |size: &[Setting], value| [size, &[Setting { name: name.clone(), value }]].concat();
        Ok(sizes.iter().flat_map(|size| values.iter().map(|value| extended(size, value.clone()))).collect())
    })
}

/// The one size that `ranges` allow.
pub(super) fn only_size(ranges: &[Range]) -> Result<Vec<Setting>> {
    match ranges.iter().find(|range| range.values.len() > 1 || range.is_open) {
        Some(Range { name, is_open: true, .. }) => {
            Err(Error::input(format!("only `check` and `info` take all the values of `{name}` at once")))
        }
        Some(Range { name, .. }) => Err(Error::input(format!("only `check` takes more than one value for `{name}`"))),
        None => Ok(sizes(ranges)?.concat()),
    }
}

/// The constant that takes all values from some one up, if there is one, and the least size.
pub(super) fn open(ranges: &[Range]) -> Result<Option<(&str, Vec<Setting>)>> {
    let Some(open) = ranges.iter().find(|range| range.is_open) else { return Ok(None) };
    match ranges.iter().find(|other| !std::ptr::eq(*other, open) && (other.is_open || other.values.len() > 1)) {
        Some(other) => Err(Error::input(format!("`{}` takes one value where `{}` takes all", other.name, open.name))),
        None => Ok(Some((&open.name, sizes(ranges)?.concat()))),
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
        for text in
            ["N", "N=", "N=1,2..", "N=..", "N=3..2", "N=1,,2", "N=1,1", "N=1,TRUE", "N=x", "N=0..2000000000", "N=1.5"]
        {
            assert!(Range::parse(text).is_err(), "{text}");
        }
        assert!(sizes(&["A=1..101", "B=1..100"].map(|text| Range::parse(text).unwrap())).is_err());
    }
}
