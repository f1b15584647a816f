//! What expressions stand for while a model is flattened, with the types of SMV.

use std::fmt;
use std::ops::BitOr;
use std::sync::Arc;

use crate::base::{Error, Result, Span, id_type};
use crate::model::system::{Builder, Domain, FIRST_SYMBOL, NodeId, Op, Test, Word};
use crate::syntax::smv::Expr;

pub(super) const NUMERALS: &str = "Booleans are not integers since NuSMV 2.5.1: write `TRUE` for 1 and `FALSE` for 0";

id_type! {
    /// An instance of a module, or a prefix that declared names share. The first is `main`.
    pub ScopeId
}

/// The meaning of an expression.
#[derive(Clone, Debug)]
pub(super) enum Meaning {
    One(Typed),
    Set(Typed<Members>),
    /// The first index, and the elements.
    Array(i64, Arc<[Meaning]>),
    Instance(ScopeId),
    /// An instance that depends on the state, or whose index is out of bounds.
    Picked(Arc<Pick>),
}

/// The one at `position` among `elements`, of which the first is at `low`.
#[derive(Debug)]
pub(super) struct Pick {
    pub position: Typed,
    pub low: i64,
    pub elements: Vec<Meaning>,
}

/// A choice among many elements. It is made once, since each of N instances may ask for the same `t[owner].pc`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Choice {
    /// In an array of values, by its address.
    Value(usize, NodeId),
    /// Among the elements of a scope.
    Member(ScopeId, NodeId),
    /// A member of the instance that was picked, by the address of the pick.
    Field(usize, Arc<str>),
}

impl Meaning {
    /// The complaint that `expr`, which stands for this, is not one fixed instance.
    pub fn is_no_instance(&self, expr: &Expr) -> Error {
        match self {
            Self::Picked(_) => {
                Error::at(expr.span(), format!("here the index in `{expr}` must be constant and in bounds"))
                    .with_help("a module can take the whole array, and index it itself")
            }
            _ => Error::at(expr.span(), format!("`{expr}` is {self}, not an instance of a module")),
        }
    }
}

/// One value, or a set of them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Typed<T = NodeId> {
    pub value: T,
    /// Where working it out goes wrong.
    pub fails: NodeId,
    pub sort: Sort,
    pub uses: Uses,
}

impl Typed {
    pub fn plain(value: NodeId, sort: Sort) -> Self {
        Self { value, fails: NodeId::FALSE, sort, uses: Uses::default() }
    }

    pub fn test(self) -> Test {
        Test { holds: self.value, fails: self.fails }
    }

    /// Whether it is that Boolean in every state.
    pub fn is(self, value: bool) -> bool {
        self.value == NodeId::new(value.into()) && self.fails == NodeId::FALSE
    }

    pub fn singleton(self) -> Typed<Members> {
        self.holding(Members::One(self.value))
    }
}

impl<T> Typed<T> {
    /// One like this but for its value.
    pub fn holding<U>(&self, value: U) -> Typed<U> {
        Typed { value, fails: self.fails, sort: self.sort, uses: self.uses }
    }
}

/// What a set holds.
#[derive(Clone, Debug)]
pub(super) enum Members {
    One(NodeId),
    Range(i64, i64),
    Union(Arc<[Members]>),
    /// Those after the first condition that holds. The last condition is taken to hold.
    Cases(Arc<[(NodeId, Members)]>),
}

impl Members {
    /// Whether some member passes `test`, which is asked about single values and about ranges.
    pub fn any<C: AsMut<Builder>>(
        &self,
        context: &mut C,
        test: &mut impl FnMut(&mut C, &Members) -> Result<NodeId>,
    ) -> Result<NodeId> {
        crate::base::budget::tick(4)?;
        match self {
            Self::One(_) | Self::Range(..) => test(context, self),
            Self::Union(parts) => {
                let answers = parts.iter().map(|part| part.any(context, test)).collect::<Result<Vec<_>>>()?;
                Ok(context.as_mut().or(answers))
            }
            Self::Cases(cases) => {
                let mut later = None;
                for (condition, members) in cases.iter().rev() {
                    let answer = members.any(context, test)?;
                    later = Some(later.map_or(answer, |later| context.as_mut().ite(*condition, answer, later)));
                }
                Ok(later.unwrap_or(NodeId::FALSE))
            }
        }
    }

    /// Whether `value` is a member.
    pub fn contain(&self, value: NodeId, nodes: &mut Builder) -> Result<NodeId> {
        self.any(nodes, &mut |nodes, members| {
            Ok(match *members {
                Self::One(member) => nodes.binary(Op::Equal, value, member),
                Self::Range(low, high) => nodes.lies_in(value, &Domain::Range(low, high), &mut Default::default()),
                _ => unreachable!("only single values and ranges are asked about"),
            })
        })
    }

    /// The same set with `change` applied to each node in it.
    pub fn map(&self, change: &mut impl FnMut(NodeId) -> NodeId) -> Result<Self> {
        crate::base::budget::tick(4)?;
        Ok(match self {
            Self::One(member) => Self::One(change(*member)),
            Self::Range(..) => self.clone(),
            Self::Union(parts) => Self::Union(parts.iter().map(|part| part.map(change)).collect::<Result<_>>()?),
            Self::Cases(cases) => {
                let cases = cases.iter().map(|(condition, members)| Ok((change(*condition), members.map(change)?)));
                Self::Cases(cases.collect::<Result<_>>()?)
            }
        })
    }
}

impl AsMut<Builder> for Builder {
    fn as_mut(&mut self) -> &mut Builder {
        self
    }
}

/// The type of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sort {
    Bool,
    Int,
    Symbol,
    /// An integer or a symbolic constant.
    Mixed,
    Word(Word),
}

impl Sort {
    pub fn of(domain: &Domain) -> Self {
        match domain {
            Domain::Bool => Self::Bool,
            Domain::Word(word) => Self::Word(*word),
            Domain::Integer => Self::Int,
            _ if domain.value(0) >= FIRST_SYMBOL => Self::Symbol,
            _ if domain.value(domain.last_code()) >= FIRST_SYMBOL => Self::Mixed,
            _ => Self::Int,
        }
    }

    /// The least sort that has the values of both.
    pub fn join(self, other: Self, span: &Span) -> Result<Self> {
        match (self, other) {
            _ if self == other => Ok(self),
            (Self::Int | Self::Symbol | Self::Mixed, Self::Int | Self::Symbol | Self::Mixed) => Ok(Self::Mixed),
            _ => Err(self.expected(other, span)),
        }
    }

    /// Fails unless a value of sort `other`, at `span`, could equal one of this sort.
    pub fn meet(self, other: Self, span: &Span) -> Result<()> {
        let joined = self.join(other, span)?;
        if joined == self || joined == other { Ok(()) } else { Err(self.expected(other, span)) }
    }

    /// Complains that what is at `span` has the sort `found`, and not this one.
    pub fn expected(self, found: Self, span: &Span) -> Error {
        let error = Error::at(span, format!("expected {self}, found {found}"));
        match (self, found) {
            (Self::Bool, Self::Int) if matches!(span.text(), "0" | "1") || span.text().starts_with('{') => {
                error.with_help(NUMERALS)
            }
            (Self::Bool, Self::Int) => error.with_help(format!("compare it with a value. {NUMERALS}")),
            (Self::Bool, Self::Symbol | Self::Mixed) => error.with_help("compare it with a value"),
            (Self::Int, Self::Bool) => error.with_help(format!("`toint(b)` turns a Boolean into 0 or 1. {NUMERALS}")),
            (Self::Word(Word { width, signed }), Self::Int) => {
                let sign = if signed { 's' } else { 'u' };
                error.with_help(format!("a constant of that type is written like `0{sign}d{width}_1`"))
            }
            _ => error,
        }
    }
}

impl fmt::Display for Sort {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => f.write_str("a Boolean"),
            Self::Int => f.write_str("an integer"),
            Self::Symbol => f.write_str("a symbolic constant"),
            Self::Mixed => f.write_str("a mix of integers and symbolic constants"),
            Self::Word(Word { width, signed: true }) => write!(f, "a signed word[{width}]"),
            Self::Word(Word { width, signed: false }) => write!(f, "an unsigned word[{width}]"),
        }
    }
}

impl fmt::Display for Meaning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::One(typed) => typed.sort.fmt(f),
            Self::Set(_) => f.write_str("a set"),
            Self::Array(low, elements) => write!(f, "an array {low}..{}", low + elements.len() as i64 - 1),
            Self::Instance(_) | Self::Picked(_) => f.write_str("an instance of a module"),
        }
    }
}

/// What an expression was written with, besides the current state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Uses {
    pub input: bool,
    pub next: bool,
}

impl Uses {
    /// Fails if anything is used. `place` names where the expression stands.
    pub fn forbid(self, span: &Span, place: &str) -> Result<()> {
        match self {
            Self { input: true, .. } => Err(Error::at(span, format!("{place} cannot use an input or `running`"))),
            Self { next: true, .. } => Err(Error::at(span, format!("{place} cannot use `next`"))),
            _ => Ok(()),
        }
    }
}

impl BitOr for Uses {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self { input: self.input || other.input, next: self.next || other.next }
    }
}
