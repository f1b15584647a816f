//! A program with its calls written out, as a list of instructions.

use std::ops::Range;

use crate::base::{Span, Stamp};
use crate::solver::arithmetic::Int;

/// No step is taken that works on an integer of a greater [`Int::cost`]: that is about 4,000 bits.
pub(super) const MAX_INTEGER_COST: usize = 1 << 15;

/// A step leads from one [`Instruction::Statement`] to the next. Every loop has one.
#[derive(Debug)]
pub struct Program {
    pub(super) code: Vec<Instruction>,
    /// The instruction where it starts, by giving the globals their values.
    pub(super) entry: usize,
    pub(super) variables: Vec<Variable>,
    pub(super) layouts: Vec<Layout>,
    /// The labels of all its functions, whether `main` reaches them or not.
    pub(super) labels: Vec<String>,
    /// The name of `main`, where it is defined.
    pub(super) main: Span,
    pub(super) stamp: Stamp,
}

#[derive(Debug)]
pub(super) struct Variable {
    /// None for a temporary.
    pub name: Option<String>,
    pub layout: usize,
    /// The instructions during which it exists.
    pub lifetime: Range<usize>,
}

/// The slots of a variable or a cell: one for each integer and pointer in it.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Layout(pub Vec<Slot>);

#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Slot {
    /// What follows the name of the whole, such as `.next` or `[3]`.
    pub path: String,
    /// None for a type that the program is not allowed to use.
    pub sort: Option<Sort>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Sort {
    Boolean,
    /// Unsigned. That only bears on the values that are chosen freely, as nothing wraps.
    Natural,
    Integer,
    Pointer,
}

#[derive(Debug)]
pub(super) enum Instruction {
    /// With the indices of its labels.
    Statement(Span, Vec<usize>),
    /// At the address, the value.
    Store(Expr, Expr),
    /// Sets each slot of the variable or the cell at the address to 0 or null.
    Clear(Expr),
    /// Takes the value from a variable that is declared with none.
    Forget(usize),
    /// Ends the life of the variables of a call, before the rest of its statement.
    Leave,
    /// Points a variable to a new cell, which is an array of that `length` or else of one.
    Allocate {
        variable: usize,
        layout: usize,
        length: usize,
    },
    Free(Expr),
    /// For the faults that it may have.
    Evaluate(Expr),
    /// To the first target unless the integer is 0, and else to the second.
    Branch(Expr, [usize; 2]),
    Jump(usize),
    /// Ends the run with a failed assertion.
    Fail,
    Exit,
}

/// An integer or a pointer. Working it out assigns to nothing.
#[derive(Clone, Debug)]
pub(super) enum Expr {
    Constant(Int),
    Null,
    /// Any integer of that sort.
    Any(Sort),
    /// Of a variable.
    Address(usize),
    Load(Box<Expr>, Sort),
    /// The address of a field, or with a `length` above 1, of the first element of an array.
    Part {
        whole: Box<Expr>,
        offset: usize,
        length: usize,
    },
    /// The address so many elements further on, each of `stride` slots.
    Element {
        start: Box<Expr>,
        index: Box<Expr>,
        stride: usize,
    },
    Apply(Operator, Box<[Expr; 2]>),
}

/// Each gives an integer. A divisor is a positive constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    Add,
    Subtract,
    Multiply,
    /// Towards zero.
    Divide,
    Remainder,
    /// Downwards.
    FloorDivide,
    Modulo,
    And,
    Or,
    Xor,
    /// These two also compare pointers.
    Less,
    Equal,
}

impl Operator {
    pub fn apply(self, left: &Int, right: &Int) -> Int {
        let bits = || (left.to_big().into_owned(), right.to_big().into_owned());
        match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left * right,
            Self::Divide => left.div_truncated(right),
            Self::Remainder => left - left.div_truncated(right) * right,
            Self::FloorDivide => left.div_floor(right),
            Self::Modulo => left.mod_floor(right),
            Self::And => (bits().0 & bits().1).into(),
            Self::Or => (bits().0 | bits().1).into(),
            Self::Xor => (bits().0 ^ bits().1).into(),
            Self::Less => (left < right).into(),
            Self::Equal => (left == right).into(),
        }
    }
}

impl Expr {
    pub fn number(value: impl Into<Int>) -> Self {
        Self::Constant(value.into())
    }

    /// `operator` on the two, worked out if they are constants.
    pub fn apply(operator: Operator, left: Self, right: Self) -> Self {
        match (&left, &right) {
            (Self::Constant(left), Self::Constant(right)) => Self::Constant(operator.apply(left, right)),
            // Such a test goes either way, and so needs no integer to be chosen.
            (Self::Any(_), Self::Constant(zero)) if operator == Operator::Equal && zero.is_zero() => {
                Self::Any(Sort::Boolean)
            }
            _ => Self::Apply(operator, [left, right].into()),
        }
    }

    pub fn operands(&self) -> Vec<&Self> {
        match self {
            Self::Load(address, _) | Self::Part { whole: address, .. } => vec![address],
            Self::Element { start, index, .. } => vec![start, index],
            Self::Apply(_, operands) => operands.iter().collect(),
            _ => Vec::new(),
        }
    }
}

impl Layout {
    /// The slot of its first pointer. A cell has at most one.
    pub fn link(&self) -> Option<usize> {
        self.0.iter().position(|slot| slot.sort == Some(Sort::Pointer))
    }
}

impl Program {
    /// The name of the file that has `main`.
    pub fn file(&self) -> &str {
        self.main.file()
    }

    /// The place and the labels of the statement that starts with that instruction, if one does.
    pub(super) fn statement(&self, at: usize) -> Option<(&Span, &[usize])> {
        if let Some(Instruction::Statement(span, labels)) = self.code.get(at) { Some((span, labels)) } else { None }
    }
}
