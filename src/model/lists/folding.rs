//! From a configuration to its shape. A program has finitely many: it has few variables, a cell has one link, and only
//! finitely many constants are kept. Every other integer becomes a counter, or is forgotten.

use std::collections::BTreeSet;

use super::execution::FEW_REMAINDERS;
use super::liveness::Liveness;
use super::memory::{Cell, Configuration, Memory, Object, Place, Pointer, SEGMENT_LENGTH, SEGMENT_LINK, Scalar};
use super::pattern::{Letter, Pattern};
use super::program::{Expr, Instruction, Operator, Program};
use crate::base::{HashSet, Result, budget};
use crate::solver::arithmetic::{Int, Linear, Variable};

/// How much a shape tells. The greater tells more. 0 keeps no values in segments, 1 which values there are, and 2 which
/// may follow which. Each further one doubles the cells that stay unfolded, and the constants and arrays that are followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Precision(pub usize);

impl Precision {
    pub const VALUES: Self = Self(1);
    pub const ORDER: Self = Self(2);
    /// Shapes of this one would not fit in memory.
    pub const MOST: Self = Self(20);

    /// How many cells in a row stay as they are.
    fn unfolded(self) -> usize {
        if self > Self::ORDER { 1 << (self.0 - Self::ORDER.0) } else { 0 }
    }

    /// The longest array of integers whose elements an index that is no constant tells apart.
    pub(super) fn array(self) -> usize {
        4 * self.unfolded().max(1)
    }
}

pub(super) struct Folder<'a> {
    program: &'a Program,
    precision: Precision,
    liveness: Liveness,
    /// 0, 1, and those that the program stores as they stand or as remainders.
    constants: BTreeSet<Int>,
    /// The slots that have been seen to count. Their constants would only multiply the shapes.
    counted: HashSet<Place>,
    /// Whether a cell with such a value has gone into a segment.
    pub has_met_values: bool,
}

impl<'a> Folder<'a> {
    pub fn new(program: &'a Program, precision: Precision) -> Result<Self> {
        let stored = program.code.iter().filter_map(|it| match it {
            Instruction::Store(_, Expr::Constant(value)) => Some(value.clone()),
            _ => None,
        });
        let remainders = program.code.iter().filter_map(|it| match it {
            Instruction::Store(_, Expr::Apply(Operator::Remainder, operands))
                if let Expr::Constant(divisor) = &operands[1] =>
            {
                divisor.to_usize()
            }
            _ => None,
        });
        let remainders = remainders.filter(|&divisor| divisor <= FEW_REMAINDERS).flat_map(|divisor| 0..divisor);
        let constants = stored.chain(remainders.chain([0, 1]).map(Int::from)).collect();
        Ok(Self {
            program,
            precision,
            liveness: Liveness::of(program)?,
            constants,
            counted: HashSet::default(),
            has_met_values: false,
        })
    }

    /// Takes note of slots that count, unless it is so precise as to follow them for a while.
    pub fn note(&mut self, counted: Vec<Place>) {
        self.counted.extend(counted.into_iter().filter(|_| self.precision <= Precision::ORDER));
    }

    /// Makes `configuration` a shape, whose counters are the first variables. Gives the values of those.
    pub fn fold(&mut self, configuration: &mut Configuration) -> Result<Vec<Linear>> {
        let Configuration { status, memory } = configuration;
        budget::tick(40 + 20 * memory.slots.len())?;
        if status.end.is_some() {
            *memory = Memory::default();
        }
        // A pointer that is never read again still keeps its cell from being lost.
        let holds_cell = |value: &Scalar| value.cell().is_some_and(|cell| memory.cells[cell] != Cell::Freed);
        memory.slots.retain(|place, value| match place.0 {
            Object::Variable(it) => holds_cell(value) || self.liveness.is_live(self.program, it, status.at),
            Object::Cell(_) => true,
        });
        self.fold_rows(memory);
        memory.collect();
        let mut values = Vec::new();
        for (place @ &(object, _), value) in &mut memory.slots {
            let is_length = matches!(object, Object::Cell(cell) if matches!(memory.cells[cell], Cell::Segment(_)));
            if let Scalar::Integer(term) = value
                && (is_length || self.counted.contains(place) || self.kept(term).is_none())
            {
                values.push(std::mem::replace(term, Variable::new(values.len()).into()));
            }
        }
        Ok(values)
    }

    /// The value of `term`, if that is a part of the shape.
    fn kept(&self, term: &Linear) -> Option<Int> {
        let is_small = |value: &Int| value.abs() <= (2 * self.precision.unfolded()).into();
        term.as_constant().filter(|&value| self.constants.contains(value) || is_small(value)).cloned()
    }

    /// Makes one segment of each row of cells to which only their predecessors point.
    fn fold_rows(&mut self, memory: &mut Memory) {
        let references = memory.references();
        let link = |memory: &Memory, cell: usize| match memory.cells[cell] {
            Cell::Live(layout) => self.program.layouts[layout].link(),
            Cell::Segment(_) => Some(SEGMENT_LINK),
            Cell::Freed => None,
        };
        let follower = |cell: usize| {
            let value = memory.slots.get(&(Object::Cell(cell), link(memory, cell)?))?;
            let next = value.cell().filter(|&next| references[next] == 1 && link(memory, next).is_some())?;
            (value.pointer() == Some(Pointer::to(Object::Cell(next)))).then_some(next)
        };
        let followers = Vec::from_iter((0..memory.cells.len()).map(follower));
        let links = Vec::from_iter((0..memory.cells.len()).map(|cell| link(memory, cell).unwrap_or(0)));
        for head in (0..followers.len()).filter(|&cell| !followers.contains(&Some(cell))) {
            let row = Vec::from_iter(std::iter::successors(followers[head], |&cell| followers[cell]));
            let is_short = row.len() <= self.precision.unfolded();
            let (&[first, ..], &[.., last]) = (&row[..], &row[..]) else { continue };
            if is_short && row.iter().all(|&cell| matches!(memory.cells[cell], Cell::Live(_))) {
                continue;
            }
            let end = memory.slots.remove(&(Object::Cell(last), links[last]));
            let parts = Vec::from_iter(row.iter().filter_map(|&cell| self.take(memory, cell)));
            let Some((pattern, length)) = parts.into_iter().reduce(|a, b| (a.0.then(b.0), a.1 + b.1)) else { continue };
            memory.cells[first] =
                Cell::Segment(if self.precision < Precision::ORDER { pattern.shuffled() } else { pattern });
            memory.set((Object::Cell(first), SEGMENT_LINK), end);
            memory.set((Object::Cell(first), SEGMENT_LENGTH), Some(Scalar::Integer(length)));
        }
    }

    /// Removes `cell`, and gives its pattern and its length.
    fn take(&mut self, memory: &mut Memory, cell: usize) -> Option<(Pattern, Linear)> {
        let (object, old) = (Object::Cell(cell), std::mem::replace(&mut memory.cells[cell], Cell::Freed));
        let mut integers = memory.slots_of(object).filter_map(|(slot, value)| match value {
            Scalar::Integer(term) => Some((slot, term)),
            _ => None,
        });
        let part = match old {
            Cell::Segment(pattern) => (pattern, integers.next()?.1.clone()),
            Cell::Live(layout) => {
                let mut values =
                    Vec::from_iter(integers.by_ref().filter_map(|(slot, term)| Some((slot, self.kept(term)?))));
                self.has_met_values |= !values.is_empty();
                values.retain(|_| self.precision >= Precision::VALUES);
                (Pattern::of(Letter { layout, values }), 1.into())
            }
            Cell::Freed => return None,
        };
        drop(integers);
        memory.empty(object);
        Some(part)
    }
}
