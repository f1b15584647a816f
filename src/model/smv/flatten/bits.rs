//! Integer expressions as Boolean atoms, so that an engine which can count tests can add up numbers.

use super::counters::placed;
use super::flattener::Flattener;
use super::meaning::{ScopeId, Sort, Uses};
use crate::base::{Error, Result};
use crate::logic::{Formula, Kind, Number};
use crate::model::system::{NodeId, Op, Test, Type, Word};
use crate::syntax::smv::Expr;

impl Flattener {
    /// See [`Vocabulary::number`](crate::logic::Vocabulary::number). The bits are those of `expr` less its least value.
    pub fn in_bits(&mut self, expr: &Expr, scope: ScopeId) -> Result<Number> {
        if expr.free_level() > 0 {
            return Err(Error::at(expr.span(), "a bound variable cannot stand in `sum`"));
        }
        let expr = &self.twins.restore(expr);
        let typed = self.of_sort(Sort::Int, expr, scope)?;
        let (on_step, text) = (typed.uses != Uses::default(), self.qualified(expr, scope)?.to_string());
        let exact = self.counters.as_mut().map(|counters| counters.add_number(&self.nodes.system, typed.value));
        let exact = exact.transpose().map_err(|error| placed(error, expr.span()))?;
        let bit = |this: &mut Self, holds, text: String| -> Result<Formula> {
            let id = this.ask(Test { holds, fails: typed.fails }, on_step)?;
            Ok(Formula::new(Kind::Atom(this.shown(id, text.into())), expr.span().clone()))
        };
        let Type::Scalar(least, most) = self.nodes.node(typed.value).ty else {
            let bits = vec![(0, bit(self, NodeId::TRUE, format!("({text}) = ({text})"))?)];
            return Ok(Number { exact, is_unbounded: true, ..Number::new(&text, 0, bits) });
        };
        let width = (most - least).max(1).ilog2() + 1;
        let excess = self.nodes.with_constant(Op::Subtract, typed.value, least);
        let word = self.nodes.cast(excess, Type::Word(Word { width, signed: false }));
        let bits = (0..width).map(|position| 1 << position).map(|weight| {
            let masked = self.nodes.with_constant(Op::BitAnd, word, weight);
            let holds = self.nodes.with_constant(Op::Equal, masked, weight);
            Ok((weight, bit(self, holds, format!("(({text}) - {least}) / {weight} mod 2 = 1"))?))
        });
        Ok(Number { exact, ..Number::new(&text, least, bits.collect::<Result<_>>()?) })
    }
}
