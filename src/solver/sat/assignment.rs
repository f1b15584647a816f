//! The values that the search has given to variables, and why.

use crate::base::signed_id_type;

signed_id_type! {
    /// A variable of a solver, or its negation.
    pub Lit
}

impl Lit {
    /// Its position in a table with both literals of each variable.
    #[inline]
    pub const fn code(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Value {
    False,
    Open,
    True,
    /// The variable is out of scope. Both its literals count as true, which turns off every clause that has one.
    Ignored,
}

/// Where a clause starts in the database.
pub type ClauseId = u32;

/// The reason of a literal that no clause implies.
pub const DECIDED: ClauseId = ClauseId::MAX;

#[derive(Clone, Copy)]
pub struct Cause {
    pub level: u32,
    pub reason: ClauseId,
}

#[derive(Default)]
pub struct Assignment {
    /// By literal.
    values: Vec<Value>,
    /// By variable.
    pub causes: Vec<Cause>,
    /// The true literals, in the order in which they were set.
    pub trail: Vec<Lit>,
    /// Where each level but level 0 starts on the trail.
    pub levels: Vec<usize>,
    /// How much of the trail has been propagated.
    pub propagated: usize,
}

impl Assignment {
    pub fn grow(&mut self, variables: usize) {
        self.values.resize(2 * variables, Value::Open);
        self.causes.resize(variables, Cause { level: 0, reason: DECIDED });
    }

    #[inline]
    pub fn value(&self, literal: Lit) -> Value {
        self.values[literal.code()]
    }

    #[inline]
    pub fn cause(&self, literal: Lit) -> Cause {
        self.causes[literal.index()]
    }

    #[inline]
    pub fn set(&mut self, literal: Lit, reason: ClauseId) {
        self.values[literal.code()] = Value::True;
        self.values[(!literal).code()] = Value::False;
        self.causes[literal.index()] = Cause { level: self.levels.len() as u32, reason };
        self.trail.push(literal);
    }

    /// Makes `variable` open or ignored, apart from the trail.
    #[inline]
    pub fn mark(&mut self, variable: usize, value: Value) {
        self.values[2 * variable..2 * variable + 2].fill(value);
    }

    pub fn open_level(&mut self) {
        self.levels.push(self.trail.len());
    }

    /// Takes back the levels above `level`, and shows each of their literals to `undone`.
    #[inline]
    pub fn backtrack(&mut self, level: usize, mut undone: impl FnMut(Lit)) {
        let Some(&start) = self.levels.get(level) else { return };
        for literal in self.trail.drain(start..).rev() {
            self.values[literal.positive().code()..][..2].fill(Value::Open);
            undone(literal);
        }
        self.levels.truncate(level);
        self.propagated = start;
    }
}
