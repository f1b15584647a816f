//! Writes expressions with the fewest parentheses.

use std::fmt::{self, Display, Formatter};

use super::expr::Level;
use super::tokens::is_plain_name;
use super::{Expr, Op, Temporal};

impl Expr {
    /// Its text as one operand of a formula of ours, which [`comparison`](super::comparison) reads back.
    pub fn as_operand(&self) -> impl Display {
        At(self, if *self.op() == Op::Not { Level::Primary } else { Level::Comparison })
    }

    /// A name as reports show it, without the quotes that a formula might need.
    pub fn shown(&self) -> String {
        match (self.op(), self.operands()) {
            (Op::Name(name), _) => name.to_string(),
            (Op::Field(name), [of]) => format!("{}.{name}", of.shown()),
            (Op::Index, [array, index]) => format!("{}[{}]", array.shown(), index.shown()),
            _ => self.to_string(),
        }
    }
}

/// An expression in a place where nothing looser than the level may stand bare.
struct At<'a>(&'a Expr, Level);

impl Display for At<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.0.op().levels().0 < self.1 { write!(f, "({})", self.0) } else { self.0.fmt(f) }
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (own, right) = self.op().levels();
        let list = |f: &mut Formatter<'_>, open: &str, close: &str| {
            for (index, operand) in self.operands().iter().enumerate() {
                write!(f, "{}{operand}", if index == 0 { open } else { ", " })?;
            }
            f.write_str(close)
        };
        let quote = |name: &str| if is_plain_name(name) || name.starts_with('"') { "" } else { "\"" };
        match (self.op(), self.operands()) {
            (Op::Bool(value), _) => f.write_str(if *value { "TRUE" } else { "FALSE" }),
            (Op::Int(value), _) => write!(f, "{value}"),
            (Op::Literal(text), _) => f.write_str(text),
            (Op::Word(word), _) if word.signed => write!(f, "0sh{}_{:x}", word.width, word.bits),
            (Op::Word(word), _) => write!(f, "0ud{}_{}", word.width, word.bits),
            (Op::Name(name), _) => write!(f, "{0}{name}{0}", quote(name)),
            (Op::Bound(index) | Op::Variable(index, _), _) => f.write_str(index),
            (Op::Bind(binding, name), [body]) => write!(f, "{}({name} : {body})", binding.text()),
            (Op::Bind(_, name), [value, body]) => write!(f, "freeze({name} = {} : {body})", At(value, Level::Sum)),
            (Op::Each(aggregate, index), [range, body]) => {
                let [low, high] = [0, 1].map(|end| At(&range.operands()[end], Level::Shift));
                write!(f, "{}({index} in {low}..{high} : {body})", aggregate.text())
            }
            (Op::Field(name), [of]) => write!(f, "{}.{1}{name}{1}", At(of, own), quote(name)),
            (Op::Index, [array, index]) => write!(f, "{}[{index}]", At(array, own)),
            (Op::Slice, [word, high, low]) => write!(f, "{}[{high}:{low}]", At(word, own)),
            (Op::Not, [operand]) => write!(f, "!{}", At(operand, right)),
            (Op::Negate, [operand]) => write!(f, "-{}", At(operand, Level::Primary)),
            (Op::Infix(infix), [first, rest @ ..]) => {
                // `!x = 1` is refused in our formulas, as tools disagree on it.
                let is_negation = *first.op() == Op::Not && own >= Level::Comparison;
                At(first, if is_negation { Level::Primary } else { own.max(Level::Conditional) }).fmt(f)?;
                // So is `<->` beside `->`.
                let level = |operand: &Expr| if operand.op().levels().0 == Level::Iff { Level::Primary } else { right };
                rest.iter().try_for_each(|operand| write!(f, " {} {}", infix.text(), At(operand, level(operand))))
            }
            (Op::Conditional, [test, then, other]) => {
                write!(f, "{} ? {then} : {}", At(test, Level::Or), At(other, right))
            }
            (Op::Case, branches) => {
                f.write_str("case ")?;
                branches.chunks(2).try_for_each(|branch| write!(f, "{} : {}; ", branch[0], branch[1]))?;
                f.write_str("esac")
            }
            (Op::Call(function), _) => f.write_str(function.text()).and_then(|()| list(f, "(", ")")),
            (Op::Temporal(op @ (Temporal::AllUntil | Temporal::SomeUntil), steps), [left, right]) => match steps {
                Some((first, last)) => write!(f, "{}[{left} BU {first}..{last} {right}]", op.text()),
                None => write!(f, "{}[{left} U {right}]", op.text()),
            },
            (Op::Temporal(op, steps), [left, other]) => {
                let bounds = steps.map(|(first, last)| format!("[{first},{last}]")).unwrap_or_default();
                write!(f, "{} {}{bounds} {}", At(left, own), op.text(), At(other, right))
            }
            (Op::Temporal(op, steps), [operand]) => match (op.text().split_at(1), steps) {
                (_, None) => write!(f, "{} {}", op.text(), At(operand, right)),
                ((letter, ""), Some((first, last))) => write!(f, "{letter}[{first},{last}] {}", At(operand, right)),
                ((paths, letter), Some((first, last))) => {
                    write!(f, "{paths}B{letter} {first}..{last} {}", At(operand, right))
                }
            },
            (Op::Set, _) => list(f, "{", "}"),
            _ => list(f, "[", "]"),
        }
    }
}
