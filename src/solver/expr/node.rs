//! The operators, and what each computes.

use super::domain::{Type, Word};
use crate::base::{BoundId, id_type};

const UNSIGNED_64: Type = Type::Word(Word { width: 64, signed: false });

id_type! {
    /// A position in a valuation of the state variables, or of the inputs.
    pub VarId
}

id_type! {
    /// A node's position among the expressions.
    pub NodeId
}

impl NodeId {
    /// The constant `FALSE`.
    pub const FALSE: Self = Self::new(0);
    /// The constant `TRUE`.
    pub const TRUE: Self = Self::new(1);
}

/// An operator applied to other nodes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    /// The operator.
    pub op: Op,
    /// Its operands.
    pub operands: Box<[NodeId]>,
    /// The type of the result.
    pub ty: Type,
}

/// The operators. Unless said otherwise there are two operands, both Boolean, both scalar, or words of one type.
/// Arithmetic on scalars is exact, and on words it wraps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// A constant.
    Const(i64),
    /// A variable in the current state.
    Current(VarId),
    /// A variable in the next state.
    Next(VarId),
    /// An input of the step.
    Input(VarId),
    /// An integer that a quantifier binds.
    Bound(BoundId),
    /// Always true. It marks which of the numbered faults a condition leads to. An operand is the value to blame.
    Fault(usize),
    /// The negation of one Boolean.
    Not,
    /// The conjunction of two or more Booleans.
    And,
    /// The disjunction of two or more Booleans.
    Or,
    /// If the first operand, then the second, else the third.
    Ite,
    /// `=`, also of Booleans.
    Equal,
    /// `<` of integers, or of words as the numbers they stand for.
    Less,
    /// `+`.
    Add,
    /// `-`.
    Subtract,
    /// `*`.
    Multiply,
    /// `/`, rounding towards zero. Dividing by zero gives 0.
    Divide,
    /// `mod`, with the sign of the dividend. Modulo zero gives 0.
    Remainder,
    /// `&` of words.
    BitAnd,
    /// `|` of words.
    BitOr,
    /// `xor` of words.
    BitXor,
    /// A word shifted left by an integer or by a word of any type. An amount outside `0..=width` counts as the width.
    ShiftLeft,
    /// The same to the right. A signed word keeps its sign.
    ShiftRight,
    /// One integer or word as the node's own type: wrapped for a word, clamped to the bounds for a scalar.
    /// An unsigned word of 64 bits is never cast to a scalar.
    Cast,
}

/// A Boolean expression whose evaluation may go wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Test {
    /// Where it is true. Meaningless where it fails.
    pub holds: NodeId,
    /// Where it goes wrong. Mostly [`NodeId::FALSE`].
    pub fails: NodeId,
}

/// The value of [`Op::Cast`].
pub(crate) fn cast(value: i64, to: Type) -> i64 {
    match to {
        Type::Bool | Type::Integer => value,
        Type::Scalar(low, high) => value.clamp(low, high),
        Type::Word(word) => word.wrap(value),
    }
}

/// The value of a binary operator whose left operand has type `ty`.
#[inline]
pub(crate) fn apply(op: Op, ty: Type, left: i64, right: i64) -> i64 {
    let (unsigned_left, unsigned_right) = (left as u64, right as u64);
    let exact = match op {
        Op::Equal => return i64::from(left == right),
        Op::Less if ty == UNSIGNED_64 => return i64::from(unsigned_left < unsigned_right),
        Op::Less => return i64::from(left < right),
        Op::Add => left.wrapping_add(right),
        Op::Subtract => left.wrapping_sub(right),
        Op::Multiply => left.wrapping_mul(right),
        Op::Divide | Op::Remainder if right == 0 => 0,
        Op::Divide if ty == UNSIGNED_64 => (unsigned_left / unsigned_right) as i64,
        Op::Divide => left.wrapping_div(right),
        Op::Remainder if ty == UNSIGNED_64 => (unsigned_left % unsigned_right) as i64,
        Op::Remainder => left.wrapping_rem(right),
        Op::BitAnd => left & right,
        Op::BitOr => left | right,
        Op::BitXor => left ^ right,
        Op::ShiftLeft => left.unbounded_shl(unsigned_right.min(64) as u32),
        Op::ShiftRight if ty == UNSIGNED_64 => unsigned_left.unbounded_shr(unsigned_right.min(64) as u32) as i64,
        Op::ShiftRight => left.unbounded_shr(unsigned_right.min(64) as u32),
        _ => unreachable!("{op:?} is not a binary operator"),
    };
    if let Type::Word(word) = ty { word.wrap(exact) } else { exact }
}
