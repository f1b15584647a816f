//! Reads what has an index: `FOR`, arrays of modules, comprehensions and quantifiers. None of their words is reserved.

use std::sync::Arc;

use super::expr::Level;
use super::module::Over;
use super::tokens::{TokenKind, Tokens};
use super::{Aggregate, Binding, Expr, Infix, Op};
use crate::base::{Error, Result};

impl Tokens<'_> {
    /// Whether the next token is followed by a name and `in`.
    pub(super) fn has_index_ahead(&self) -> bool {
        let index = self.later();
        index.kind == TokenKind::Name && index.second() == "in"
    }

    pub(super) fn is_at_for(&self) -> bool {
        self.text == "FOR" && self.has_index_ahead()
    }

    /// Whether the next token closes a `FOR`, and is not a name that is being declared or assigned.
    pub(super) fn is_at_end(&self) -> bool {
        self.loops > 0 && self.text == "END" && !matches!(self.second(), ":" | ":=" | "." | "[")
    }

    /// `i in m..n`.
    pub(super) fn over(&mut self) -> Result<Over> {
        let index = self.identifier()?.into();
        self.expect("in")?;
        let range = self.expression_at(Level::Range)?;
        if *range.op() == Op::Infix(Infix::Range) {
            Ok(Over { index, range })
        } else {
            Err(Error::at(range.span(), "expected a range, such as `0..N - 1`"))
        }
    }

    /// What follows `forall(i in m..n`, whose part in the parentheses is `head`.
    pub(super) fn comprehension(&mut self, aggregate: Aggregate, head: &Expr) -> Result<(Op, Vec<Expr>)> {
        let Some((index, range)) = index_and_range(head) else {
            return Err(Error::at(head.span(), "expected an index and its range, such as `i in 0..N - 1`"));
        };
        self.expect(":")?;
        self.indices.push(index.clone());
        let body = self.expression()?;
        self.indices.pop();
        self.expect(")").map(|()| (Op::Each(aggregate, index.clone()), vec![range.clone(), body]))
    }

    /// The call that comes next, if it starts as `exists(z :`, `forall(z :` or `freeze(y =`.
    pub(super) fn binding_ahead(&self) -> Option<Binding> {
        let (binding, name) = (Binding::spelled(self.text)?, self.later().later());
        let sign = if binding == Binding::Freeze { "=" } else { ":" };
        (name.kind == TokenKind::Name && name.second() == sign).then_some(binding)
    }

    /// All of what [`Self::binding_ahead`] has seen the start of.
    pub(super) fn binding(&mut self, binding: Binding) -> Result<(Op, Vec<Expr>)> {
        self.advance()?;
        self.advance()?;
        let name: Arc<str> = self.identifier()?.into();
        let mut operands = Vec::from_iter(self.eat("=")?.then(|| self.expression_at(Level::Sum)).transpose()?);
        self.expect(":")?;
        self.indices.push(name.clone());
        operands.push(self.expression()?);
        self.indices.pop();
        self.expect(")").map(|()| (Op::Bind(binding, name), operands))
    }
}

fn index_and_range(head: &Expr) -> Option<(&Arc<str>, &Expr)> {
    let (Op::Infix(Infix::In), [index, range]) = (head.op(), head.operands()) else { return None };
    let (Op::Name(index) | Op::Bound(index), Op::Infix(Infix::Range)) = (index.op(), range.op()) else { return None };
    Some((index, range))
}
