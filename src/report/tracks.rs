//! The rows of a timeline: those that the user asked for, and then the atoms that matter.

use crate::base::{Run, index_at};
use crate::evidence::{Interval, Row};
use crate::model::{Gauge, Model, Value};
use crate::syntax::names::unquoted;

/// One row. Its values are worked out as they are drawn, since a run may be long.
#[derive(Clone, Copy)]
pub(crate) enum Track<'a> {
    Shown(&'a Gauge),
    Atom(&'a Row),
}

/// What a track has throughout a column.
#[derive(PartialEq)]
pub(crate) enum Cell {
    Value(Value),
    /// No value.
    Empty,
    /// A truth value that differs among the states of a folded column.
    Sometimes,
    /// Any other value that does.
    Varies,
}

/// The rows for a run of `model` whose evidence has `atoms`.
pub(crate) fn tracks<'a>(model: &'a Model, atoms: &'a [Row]) -> Vec<Track<'a>> {
    let is_new = |row: &&Row| {
        let name = unquoted(&row.label);
        !model.hides(&name) && model.gauges().iter().all(|gauge| unquoted(&gauge.label) != name)
    };
    model.gauges().iter().map(Track::Shown).chain(atoms.iter().filter(is_new).map(Track::Atom)).collect()
}

impl<'a> Track<'a> {
    pub fn label(self) -> &'a str {
        match self {
            Self::Shown(gauge) => &gauge.label,
            Self::Atom(row) => &row.label,
        }
    }

    /// Its value at the state of `run` with this index.
    pub fn at(self, run: &Run, index: usize) -> Option<Value> {
        match self {
            Self::Shown(gauge) => (gauge.read)(run.instant(index)),
            Self::Atom(row) => row.values.get(index).copied().map(Value::Bool),
        }
    }

    /// What it has over the positions of a column.
    pub fn over(self, run: &Run, (start, end): Interval) -> Cell {
        let length = run.states.len();
        let indices = (start..=end).take(length).map(|position| index_at(length, run.loop_start, position));
        let mut values = indices.filter(|&index| index < length).map(|index| self.at(run, index));
        let first = values.next().flatten();
        match (values.find(|value| *value != first), first) {
            (None, first) => first.map_or(Cell::Empty, Cell::Value),
            (Some(Some(Value::Bool(true))), _) | (Some(_), Some(Value::Bool(true))) => Cell::Sometimes,
            _ => Cell::Varies,
        }
    }
}
