//! The variables and the heap of a running program, be they concrete or a shape.

use std::collections::BTreeMap;

use super::pattern::Pattern;
use super::program::Program;
use crate::solver::arithmetic::Linear;

/// A state of a program, or with variables in its integers, many.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Configuration {
    pub status: Status,
    pub memory: Memory,
}

/// All that a property can ask of a state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Status {
    /// The instruction that starts the next statement, or the one in which the run has ended.
    pub at: usize,
    /// Whether the last step has lost a cell.
    pub has_leaked: bool,
    pub end: Option<End>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum End {
    Exit,
    Assertion,
    NullPointer,
    FreedCell,
    UnsetPointer,
    OutOfBounds,
    DoubleFree,
    InvalidFree,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Memory {
    /// A slot that is not here was never set, or has been forgotten. Either way it may have any value.
    pub slots: BTreeMap<Place, Scalar>,
    pub cells: Vec<Cell>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Object {
    Variable(usize),
    Cell(usize),
}

/// An object, and the index of one of its slots.
pub(super) type Place = (Object, usize);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Scalar {
    Integer(Linear),
    Null,
    Pointer(Pointer),
}

/// It lies at that `index` of an array of that `length`, perhaps just past the end. Outside arrays the length is 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Pointer {
    pub place: Place,
    pub index: usize,
    pub length: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Cell {
    /// With its layout.
    Live(usize),
    /// A cell or a variable that is gone. It keeps the pointers to it apart from all others.
    Freed,
    /// In a shape, one or more cells in a row. Only the link of a live cell points to it. Its first slot is the link
    /// of its last cell, and its second is their number.
    Segment(Pattern),
}

pub(super) const SEGMENT_LINK: usize = 0;
pub(super) const SEGMENT_LENGTH: usize = 1;

impl Status {
    /// The first way in which the last step was not safe, by its name in SV-COMP.
    pub fn violation(self) -> Option<&'static str> {
        match self.end {
            _ if self.has_leaked => Some("valid-memtrack"),
            None | Some(End::Exit | End::Assertion) => None,
            Some(End::DoubleFree | End::InvalidFree) => Some("valid-free"),
            Some(_) => Some("valid-deref"),
        }
    }
}

impl Pointer {
    pub fn to(object: Object) -> Self {
        Self { place: (object, 0), index: 0, length: 1 }
    }
}

impl Scalar {
    pub fn is_counter(&self) -> bool {
        matches!(self, Self::Integer(term) if term.as_constant().is_none())
    }

    pub fn pointer(&self) -> Option<Pointer> {
        if let Self::Pointer(pointer) = self { Some(*pointer) } else { None }
    }

    /// The cell that it points into.
    pub fn cell(&self) -> Option<usize> {
        if let Object::Cell(cell) = self.pointer()?.place.0 { Some(cell) } else { None }
    }
}

impl Memory {
    pub fn add(&mut self, cell: Cell) -> Object {
        self.cells.push(cell);
        Object::Cell(self.cells.len() - 1)
    }

    pub fn set(&mut self, place: Place, value: Option<Scalar>) {
        match value {
            Some(value) => self.slots.insert(place, value),
            None => self.slots.remove(&place),
        };
    }

    /// The slots of `object` that have a value.
    pub fn slots_of(&self, object: Object) -> impl Iterator<Item = (usize, &Scalar)> {
        self.slots.range((object, 0)..=(object, usize::MAX)).map(|(place, value)| (place.1, value))
    }

    /// Forgets the values of all slots of `object`.
    pub fn empty(&mut self, object: Object) {
        while let Some((slot, _)) = { self.slots_of(object).next() } {
            self.slots.remove(&(object, slot));
        }
    }

    /// Its integers, in the order of their places.
    pub fn integers(&mut self) -> impl Iterator<Item = &mut Linear> {
        self.slots.values_mut().filter_map(|value| if let Scalar::Integer(term) = value { Some(term) } else { None })
    }

    /// How many pointers lead into each cell.
    pub fn references(&self) -> Vec<usize> {
        let mut counts = vec![0; self.cells.len()];
        self.slots.values().filter_map(Scalar::cell).for_each(|cell| counts[cell] += 1);
        counts
    }

    /// Ends the life of the variables that do not exist at that instruction.
    pub fn leave_scopes(&mut self, program: &Program, at: usize) {
        let is_gone = |object| matches!(object, Object::Variable(it) if !program.variables[it].lifetime.contains(&at));
        self.slots.retain(|place, _| !is_gone(place.0));
        let mut graves = BTreeMap::new();
        for value in self.slots.values_mut() {
            if let Scalar::Pointer(Pointer { place: (object, _), .. }) = value
                && is_gone(*object)
            {
                let next = self.cells.len() + graves.len();
                *object = Object::Cell(*graves.entry(*object).or_insert(next));
            }
        }
        self.cells.resize(self.cells.len() + graves.len(), Cell::Freed);
    }

    /// Drops the cells that no variable leads to, and numbers the others in the order in which the variables do, so that
    /// equal heaps look the same. Says whether a live one was dropped.
    pub fn collect(&mut self) -> bool {
        let (mut numbers, mut order) = (vec![None; self.cells.len()], Vec::new());
        let mut links = numbers.clone();
        for (place, value) in &self.slots {
            if let (Object::Cell(cell), Some(next)) = (place.0, value.cell()) {
                links[cell] = Some(next);
            }
        }
        for (_, root) in self.slots.range(..(Object::Cell(0), 0)) {
            let mut next = root.cell();
            while let Some(cell) = next.filter(|&cell| numbers[cell].is_none()) {
                numbers[cell] = Some(order.len());
                order.push(cell);
                next = links[cell];
            }
        }
        if order.iter().copied().eq(0..self.cells.len()) {
            return false;
        }
        let has_leaked = self.cells.iter().zip(&numbers).any(|(cell, number)| number.is_none() && *cell != Cell::Freed);
        let renamed =
            |object| if let Object::Cell(cell) = object { numbers[cell].map(Object::Cell) } else { Some(object) };
        let kept = std::mem::take(&mut self.slots).into_iter().filter_map(|((object, slot), mut value)| {
            if let Scalar::Pointer(pointer) = &mut value {
                pointer.place.0 = renamed(pointer.place.0)?;
            }
            Some(((renamed(object)?, slot), value))
        });
        self.slots = kept.collect();
        self.cells = order.into_iter().map(|cell| std::mem::replace(&mut self.cells[cell], Cell::Freed)).collect();
        has_leaked
    }
}
