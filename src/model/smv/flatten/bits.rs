//! Integer expressions as Boolean atoms, so that an engine which can count tests can add up numbers.

use super::flattener::Flattener;
use super::meaning::{ScopeId, Sort, Uses};
use crate::base::{Error, Result};
use crate::logic::{Formula, Kind, Number};
use crate::model::system::{Op, Test, Type, Word};
use crate::syntax::smv::Expr;

impl Flattener {
    /// See [`Vocabulary::number`](crate::logic::Vocabulary::number). The bits are those of `expr` less its least value.
    pub fn in_bits(&mut self, expr: &Expr, scope: ScopeId) -> Result<Number> {
        let expr = &self.twins.restore(expr);
        let typed = self.of_sort(Sort::Int, expr, scope)?;
        let Type::Scalar(least, most) = self.nodes.node(typed.value).ty else {
            return Err(Error::internal("an integer has no bounds"));
        };
        let (on_step, text) = (typed.uses != Uses::default(), self.qualified(expr, scope)?.to_string());
        let width = (most - least).max(1).ilog2() + 1;
        let excess = self.nodes.with_constant(Op::Subtract, typed.value, least);
        let word = self.nodes.cast(excess, Type::Word(Word { width, signed: false }));
        let bits = (0..width).map(|position| 1 << position).map(|weight| {
            let masked = self.nodes.with_constant(Op::BitAnd, word, weight);
            let holds = self.nodes.with_constant(Op::Equal, masked, weight);
            let id = self.ask(Test { holds, fails: typed.fails }, on_step);
            let atom = self.shown(id, format!("(({text}) - {least}) / {weight} mod 2 = 1").into());
            (weight, Formula::new(Kind::Atom(atom), expr.span().clone()))
        });
        Ok(Number::new(&text, least, bits.collect()))
    }
}
