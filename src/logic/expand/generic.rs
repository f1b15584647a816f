//! Loops and comprehensions whose values depend on the size of a model, where that is read for all sizes at once.

use std::sync::Arc;

use super::binder::Binder;
use super::loops::Work;
use super::macros::{Argument, Environment};
use crate::base::{Error, Result};
use crate::syntax::property::{Ast, Form, Variables};
use crate::syntax::smv::{Aggregate, Expr, Infix, Op};

impl<'v> Binder<'v> {
    /// The range or the array `values`, if it depends on the size.
    pub fn growing(&mut self, values: &Ast, env: &Environment) -> Result<Option<Expr>> {
        if !self.vocabulary.is_generic() {
            return Ok(None);
        }
        self.resolved(values, env, |it, values, env| match values.form {
            Form::Set => Ok(None),
            _ => it.expr(values, env).and_then(|values| Ok(it.vocabulary.grows(&values)?.then_some(values))),
        })
    }

    /// Does `work` once, with each of `variables` standing for any member of `values`.
    pub fn any_members(
        &mut self,
        variables: &Variables,
        values: &Expr,
        env: &Environment,
        work: Work<'_, 'v>,
    ) -> Result<()> {
        let names = self.vocabulary.any_indices(values, variables.patterns.len(), variables.distinct)?;
        self.with_members(variables, (values, &names), Op::Name, env, work)
    }

    /// The comprehension `ast` over `values`, as one of SMV for each of its variables.
    pub fn over_all_sizes(
        &mut self,
        aggregate: Aggregate,
        values: &Expr,
        ast: &Ast,
        env: &Environment,
    ) -> Result<Expr> {
        let Form::Each(_, variables) = &ast.form else { return Err(Error::internal("a comprehension was expected")) };
        let (outside, mut body) = (self.bound.len(), None);
        for pattern in &variables.patterns {
            self.bound.push(self.unlike_others(pattern[0].text()));
        }
        let names = self.bound[outside..].to_vec();
        let read = self.with_members(variables, (values, &names), Op::Bound, env, &mut |it, env| {
            it.expr(&ast.parts[1], env).map(|expr| body = Some(expr))
        });
        self.bound.truncate(outside);
        let mut body = read.and(body.ok_or_else(|| Error::internal("a comprehension has no body")))?;
        let build = |op, operands| Expr::new(op, operands, ast.span.clone());
        let neutral = match aggregate {
            Aggregate::Forall | Aggregate::Exists | Aggregate::Count => Op::Bool(aggregate == Aggregate::Forall),
            _ => Op::Int(0),
        };
        for (place, name) in names.iter().enumerate().rev() {
            for other in names[..place].iter().filter(|_| variables.distinct) {
                let pair = [name, other].map(|name| build(Op::Bound(name.clone()), Vec::new()));
                let is_same = build(Op::Infix(Infix::Equal), pair.into());
                body = build(Op::Conditional, vec![is_same, build(neutral.clone(), Vec::new()), body]);
            }
            let own = if aggregate == Aggregate::Count && place + 1 < names.len() { Aggregate::Sum } else { aggregate };
            body = build(Op::Each(own, name.clone()), vec![values.clone(), body]);
        }
        Ok(body)
    }

    /// Does `work` with `variables` standing for the members of `values` whose indices have those `names`.
    fn with_members(
        &mut self,
        variables: &Variables,
        (values, names): (&Expr, &[Arc<str>]),
        read: fn(Arc<str>) -> Op,
        env: &Environment,
        work: Work<'_, 'v>,
    ) -> Result<()> {
        let leaves = Vec::from_iter(names.iter().map(|name| {
            let (index, span) =
                (Expr::new(read(name.clone()), Vec::new(), values.span().clone()), values.span().clone());
            let is_range = *values.op() == Op::Infix(Infix::Range);
            let member = if is_range { index } else { Expr::new(Op::Index, vec![values.clone(), index], span.clone()) };
            Ast { form: Form::Smv(member), parts: Vec::new(), span }
        }));
        let unbound = &Environment::default();
        let members =
            leaves.iter().zip(names).map(|(ast, name)| Argument { ast, env: unbound, shown: name.to_string() });
        let members = Vec::from_iter(members);
        self.bind(&variables.patterns, &Vec::from_iter(&members), env, work)
    }
}
