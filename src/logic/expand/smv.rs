//! Turns a term into an SMV expression, for the model to bind as one atom.

use super::formula::{Binder, Context};
use super::macros::Scope;
use crate::base::{Error, Result, Span};
use crate::logic::Atom;
use crate::syntax::property::{Form, Leaf, Term};
use crate::syntax::smv::{self, Expr, Function, Infix, Op};

impl Binder<'_> {
    pub fn smv_atom(&mut self, term: &Term, scope: &Scope, context: Context) -> Result<Atom> {
        let expr = self.expr(term, scope)?;
        if context == Context::Interval {
            if let Form::Conditional = term.form {
                return Err(Error::at(&term.span, "`?:` cannot choose between interval formulas")
                    .with_help("to test each state, put it in `all(...)`"));
            }
            if let Some(count) = find_count(&expr) {
                return Err(misplaced_count(count.span()));
            }
        }
        let mut atom = self.vocabulary.expression(&expr)?;
        if let Some(rest) = atom.text.strip_prefix("len ") {
            atom.text = format!("\"len\" {rest}").into();
        }
        Ok(atom)
    }

    fn expr(&mut self, term: &Term, scope: &Scope) -> Result<Expr> {
        let term = term.ungrouped();
        let expr = self.nested(&term.span, |it| match &term.form {
            Form::Name(name) if let Some(argument) = scope.get(name) => it.expr(argument.term, argument.scope),
            Form::Name(name) | Form::Call(name) if let Some(definition) = it.macros.get(name) => {
                it.inside(&definition, term, scope, Self::expr)
            }
            Form::Smv(expr) => it.substituted(expr, scope),
            _ => it.operator(term, scope),
        })?;
        if expr.height() > smv::MAX_NESTING {
            return Err(Error::at(&term.span, format!("the expression nests more than {} deep", smv::MAX_NESTING)));
        }
        Ok(expr)
    }

    fn substituted(&mut self, expr: &Expr, scope: &Scope) -> Result<Expr> {
        let span = expr.span().clone();
        if let Some(Leaf { bare: Some(name), .. }) = Leaf::of_expr(expr) {
            return self.expr(&Term { form: Form::Name(name.into()), parts: Vec::new(), span }, scope);
        }
        let parts = |it: &mut Self| expr.operands().iter().map(|part| it.substituted(part, scope)).collect();
        Ok(Expr::new(expr.op().clone(), self.nested(expr.span(), parts)?, span))
    }

    fn operator(&mut self, term: &Term, scope: &Scope) -> Result<Expr> {
        let build = |op, operands| Expr::new(op, operands, term.span.clone());
        let compare = |sign| Op::Infix(Infix::spelled(sign).expect("SMV has each of our comparisons"));
        let op = match &term.form {
            Form::Const(value) => Op::Bool(*value),
            Form::Name(word) => word.parse::<i32>().map_or_else(|_| Op::Name(word.clone()), |n| Op::Int(n.into())),
            Form::Quoted(name) => Op::Name(name.clone()),
            Form::Call(name) if term.parts.is_empty() => return Err(self.no_macro(name, term)),
            Form::Call(name) => Op::Call(Function::spelled(name).ok_or_else(|| self.no_macro(name, term))?),
            Form::Not => Op::Not,
            Form::And => Op::Infix(Infix::And),
            Form::Or => Op::Infix(Infix::Or),
            Form::Xor => Op::Infix(Infix::Xor),
            Form::Implies => Op::Infix(Infix::Implies),
            Form::Iff => Op::Infix(Infix::Iff),
            Form::Conditional => Op::Conditional,
            Form::Count(_) if term.parts.len() == 1 => return Err(misplaced_count(&term.span)),
            Form::Len(sign) | Form::Count(sign) => compare(sign),
            _ => return Err(self.misplaced(term, Context::State)),
        };
        let mut operands = term.parts.iter().map(|part| self.expr(part, scope)).collect::<Result<Vec<_>>>()?;
        let measure = match term.form {
            Form::Len(_) => Op::Name("len".into()),
            Form::Count(_) => Op::Call(Function::Count),
            _ => return Ok(build(op, operands)),
        };
        let limit = operands.pop().expect("a comparison has a number");
        Ok(build(op, vec![build(measure, operands), limit]))
    }
}

fn find_count(expr: &Expr) -> Option<&Expr> {
    if *expr.op() == Op::Call(Function::Count) { Some(expr) } else { expr.operands().iter().find_map(find_count) }
}

pub(super) fn misplaced_count(span: &Span) -> Error {
    Error::at(span, "`count` counts states: it takes one state test and is compared with a number")
        .with_help("SMV's own `count` goes inside a state test, as in `all(count(a, b) < 2)`")
}
