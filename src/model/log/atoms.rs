//! The atoms that properties ask of a log, and how they are evaluated on the cells of a row.

use smallvec::SmallVec;

use super::value::{Cell, Decimal};
use crate::base::{AtomId, HashMap, Interner, Span, Stamp};
use crate::logic::Comparison;

/// A bit for each atom.
pub type Truths = SmallVec<[u64; 2]>;

/// The bits of an integer in `sum` and `value`, the sign among them. The rest of 64 is room for a factor.
pub const BITS: usize = 48;

/// Whether `letter` has `atom`.
#[inline(always)]
pub fn is_set(letter: &[u64], atom: AtomId) -> bool {
    letter[atom.index() / 64] >> (atom.index() % 64) & 1 == 1
}

/// What has a value in each row.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Column {
    /// One of a table.
    Named(String),
    /// Whether the task with this process id is running, runnable or sleeping.
    Phase(u64),
    /// Where it last ran.
    Cpu(u64),
    /// Whether this CPU is idle.
    Idle(u64),
}

/// An expression over the columns in use, which go by their numbers. A test is one whose values are 0 and 1.
#[derive(Clone, Debug)]
pub enum Expression {
    Number(Decimal),
    Text(Box<[u8]>),
    Column(usize),
    /// The operand in the next state.
    Next(Box<Self>),
    /// Whether this column has this text, which is no number.
    Is(usize, Box<[u8]>),
    /// This column as a proposition.
    Flag(usize),
    Compare(Comparison, Box<[Self; 2]>),
    Not(Box<Self>),
    All(Vec<Self>),
    Negate(Box<Self>),
    Plus(Box<[Self; 2]>),
    Times(Box<[Self; 2]>),
    /// The greater of the two.
    Greatest(Box<[Self; 2]>),
    /// One bit of an integer, which is 0 if that has no value.
    Bit(Box<Self>, usize),
}

/// What is wrong with the cell in a column.
#[derive(Debug)]
pub struct Misfit {
    pub column: usize,
    /// Continues the cell's text.
    pub complaint: &'static str,
    pub help: &'static str,
}

/// The cells of a state, and of the next.
pub trait Cells {
    /// The text of a cell of a table.
    fn text(&self, column: usize, is_next: bool) -> &[u8];

    #[inline(always)]
    fn cell(&self, column: usize, is_next: bool) -> Cell<'_> {
        Cell::of(self.text(column, is_next))
    }
}

/// A row with no value at all.
impl Cells for () {
    fn text(&self, _: usize, _: bool) -> &[u8] {
        &[]
    }
}

impl Expression {
    /// Whether a test holds. Every part is looked at, so a cell of the wrong kind is found whatever the others are.
    pub fn holds(&self, cells: &impl Cells, is_next: bool) -> Result<bool, Misfit> {
        Ok(match self {
            Self::Is(column, text) => cells.text(*column, is_next) == &**text,
            Self::Compare(comparison @ (Comparison::Equal | Comparison::Unequal), sides) => {
                let (left, right) = (sides[0].value(cells, is_next)?, sides[1].value(cells, is_next)?);
                (left == right && left != Cell::Empty) == (*comparison == Comparison::Equal)
            }
            Self::Compare(comparison, sides) => {
                let sides = sides[0].number(cells, is_next)?.zip(sides[1].number(cells, is_next)?);
                sides.is_some_and(|(left, right)| comparison.holds(left, right))
            }
            Self::Next(test) => test.holds(cells, true)?,
            Self::Not(test) => !test.holds(cells, is_next)?,
            Self::All(tests) => tests.iter().try_fold(true, |all, test| Ok(test.holds(cells, is_next)? && all))?,
            Self::Bit(integer, bit) => {
                let whole = integer.number(cells, is_next)?.map_or(Some(0), Decimal::whole);
                let whole = whole.filter(|whole| matches!(whole >> (BITS - 1), 0 | -1));
                let help = "`sum` and `value` take whole numbers below 2^47; scale a fraction, as in `sum(100 * load)`";
                whole.ok_or_else(|| self.misfit("does not give a small whole number", help))? >> bit & 1 == 1
            }
            _ => match self.value(cells, is_next)? {
                value if value == Cell::from(1) => true,
                value if value == Cell::from(0) || value == Cell::Empty => false,
                _ => return Err(self.misfit("is neither 0 nor 1", "to test for a value, compare the column with it")),
            },
        })
    }

    #[inline(always)]
    fn value<'a>(&'a self, cells: &'a impl Cells, is_next: bool) -> Result<Cell<'a>, Misfit> {
        match self {
            Self::Number(number) => Ok(Cell::Number(*number)),
            Self::Column(column) | Self::Flag(column) => Ok(cells.cell(*column, is_next)),
            _ => self.value_in_general(cells, is_next),
        }
    }

    fn value_in_general<'a>(&'a self, cells: &'a impl Cells, is_next: bool) -> Result<Cell<'a>, Misfit> {
        let number = match self {
            Self::Text(text) => return Ok(Cell::Text(text)),
            Self::Next(operand) => return operand.value(cells, true),
            Self::Negate(operand) => operand.number(cells, is_next)?.map(Decimal::negated),
            Self::Plus(both) | Self::Times(both) | Self::Greatest(both) => {
                let combine = |(left, right): (Decimal, Decimal)| match self {
                    Self::Plus(_) => left.plus(right),
                    Self::Times(_) => left.times(right),
                    _ => Some(left.max(right)),
                };
                let too_long = || self.misfit("gives a number of more than 38 digits", "round the column's values");
                let both = both[0].number(cells, is_next)?.zip(both[1].number(cells, is_next)?);
                both.map(|both| combine(both).ok_or_else(too_long)).transpose()?
            }
            _ => return Ok(i64::from(self.holds(cells, is_next)?).into()),
        };
        Ok(number.map_or(Cell::Empty, Cell::Number))
    }

    #[inline(always)]
    fn number(&self, cells: &impl Cells, is_next: bool) -> Result<Option<Decimal>, Misfit> {
        match self.value(cells, is_next)? {
            Cell::Empty => Ok(None),
            Cell::Number(number) => Ok(Some(number)),
            Cell::Text(_) => Err(self.misfit("is no number", "a property orders or adds the values of this column")),
        }
    }

    #[cold]
    fn misfit(&self, complaint: &'static str, help: &'static str) -> Misfit {
        Misfit { column: self.columns().first().copied().unwrap_or(0), complaint, help }
    }

    /// Itself, or if it is arithmetic on no column, its value. None if that has too many digits.
    pub fn folded(self) -> Option<Self> {
        if self.columns().is_empty() { self.number(&(), false).ok()?.map(Self::Number) } else { Some(self) }
    }

    /// Itself and all that it contains, outermost first.
    pub fn parts(&self) -> Vec<&Self> {
        let (mut found, mut next) = (vec![self], 0);
        while let Some(&part) = found.get(next) {
            match part {
                Self::Next(one) | Self::Not(one) | Self::Negate(one) | Self::Bit(one, _) => found.push(one),
                Self::Compare(_, two) | Self::Plus(two) | Self::Times(two) | Self::Greatest(two) => {
                    found.extend(&**two)
                }
                Self::All(many) => found.extend(many),
                _ => {}
            }
            next += 1;
        }
        found
    }

    /// The columns that it names.
    pub fn columns(&self) -> Vec<usize> {
        let column = |part: &Self| match *part {
            Self::Column(column) | Self::Flag(column) | Self::Is(column, _) => Some(column),
            _ => None,
        };
        self.parts().into_iter().filter_map(column).collect()
    }
}

/// A test that a property makes.
#[derive(Clone, Debug)]
pub struct Entry {
    pub test: Expression,
    pub on_step: bool,
    pub stamp: Stamp,
}

/// A text that a property compares a column with.
#[derive(Clone, Debug)]
pub struct Literal {
    pub column: usize,
    pub text: String,
    pub span: Span,
}

/// The atoms of one log.
#[derive(Clone, Debug, Default)]
pub struct Atoms {
    pub entries: Vec<Entry>,
    by_text: HashMap<String, AtomId>,
    /// The columns in use.
    pub columns: Interner<Column>,
    /// For each of those, the atoms that name it.
    pub watchers: Vec<Vec<AtomId>>,
    /// The atom of the states that have a successor, once some atom speaks of steps.
    pub has_step: Option<AtomId>,
    pub literals: Vec<Literal>,
}

impl Atoms {
    /// The number of `column`, which is in use from now on.
    pub fn column(&mut self, column: Column) -> usize {
        let number = self.columns.intern(column);
        self.watchers.resize(self.columns.values().len(), Vec::new());
        number
    }

    /// The atom of `test`, which reads as `text`.
    pub fn add(&mut self, text: &str, test: Expression) -> AtomId {
        if let Some(&atom) = self.by_text.get(text) {
            return atom;
        }
        let on_step = test.parts().iter().any(|part| matches!(part, Expression::Next(_)));
        if on_step && self.has_step.is_none() {
            self.has_step = Some(AtomId::new(self.entries.len()));
            self.entries.push(Entry { test: Expression::All(Vec::new()), on_step, stamp: Stamp::fresh() });
        }
        let atom = AtomId::new(self.entries.len());
        test.columns().into_iter().for_each(|column| self.watchers[column].push(atom));
        self.entries.push(Entry { test, on_step, stamp: Stamp::fresh() });
        self.by_text.insert(text.into(), atom);
        atom
    }

    /// How many words a letter has.
    pub fn words(&self) -> usize {
        self.entries.len().div_ceil(64).max(1)
    }
}
