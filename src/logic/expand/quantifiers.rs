//! `exists`, `forall` and `freeze`, whose variables range over the integers.

use std::sync::Arc;

use super::binder::{Binder, Context};
use super::macros::{Argument, Binding as Parameter, Environment};
use crate::base::{BoundId, Error, Result, Span};
use crate::logic::bound::{NO_INTEGERS, by_cases, equation};
use crate::logic::{Bound, Formula, Kind, Quantifier, Values};
use crate::syntax::property::{Ast, Form};
use crate::syntax::smv::{Binding, Expr, Op};

impl Binder<'_> {
    /// The quantifier or `freeze` that `ast` is. One that is about a single state or step is an atom.
    pub fn binding(&mut self, binding: Binding, ast: &Ast, env: &Environment, context: Context) -> Result<Kind> {
        if !self.vocabulary.has_integers() {
            return Err(Error::at(&ast.span, NO_INTEGERS).with_help("`exists(i in 0..3 : f)` ranges over a set"));
        }
        let value = match (binding, context) {
            (Binding::Freeze, Context::Interval) => {
                return Err(Error::at(&ast.span, "`freeze` cannot stand on an interval, which has many states")
                    .with_help("write `forall(y : ...)` around the whole formula, with `first(x = y)` inside"));
            }
            (Binding::Freeze, _) => Some(self.expr(&ast.parts[0], env)?),
            _ => None,
        };
        if let Some(value) = &value
            && let Values::Listed(values) = self.vocabulary.values(value)?
        {
            return self.frozen(value, &values, ast, env, context);
        }
        if matches!(context, Context::State | Context::Step) {
            return self.atom(ast, env, context);
        }
        let bound = Bound { id: BoundId::new(self.bound.len()), name: self.unused_name(ast) };
        let variable = bound.as_expr(variable_of(ast));
        let body = self.with_variable(ast, env, &variable, |it, body, env| it.formula(body, env, context))?;
        Ok(match value {
            _ if context != Context::Interval && body.is_state_test() => self.atom(ast, env, context)?,
            Some(value) => Kind::Freeze(bound, body, self.equation(variable, value, context)?),
            None if binding == Binding::Exists => Kind::Quantified(Quantifier::Exists, bound, body),
            None => Kind::Quantified(Quantifier::Forall, bound, body),
        })
    }

    /// The same as an SMV expression.
    pub fn binding_expr(&mut self, binding: Binding, ast: &Ast, env: &Environment) -> Result<Expr> {
        let name = self.unused_name(ast);
        let value = (binding == Binding::Freeze).then(|| self.expr(&ast.parts[0], env)).transpose()?;
        let variable = Expr::new(Op::Bound(name.clone()), Vec::new(), ast.span.clone());
        let body = self.with_variable(ast, env, &variable, Self::expr)?;
        Ok(Expr::new(Op::Bind(binding, name), value.into_iter().chain([body]).collect(), ast.span.clone()))
    }

    /// `freeze` of a term that has only these `values`.
    fn frozen(&mut self, of: &Expr, values: &[Expr], ast: &Ast, env: &Environment, context: Context) -> Result<Kind> {
        let case = |value: &Expr| {
            let body = self.with_variable(ast, env, value, |it, body, env| it.formula(body, env, context))?;
            Ok((self.equation(of.clone(), value.clone(), context)?, body))
        };
        let cases = values.iter().map(case).collect::<Result<_>>()?;
        Ok(Kind::Macro(self.argument(ast, env)?.shown, by_cases(cases, &ast.span)))
    }

    fn equation(&mut self, left: Expr, right: Expr, context: Context) -> Result<Formula> {
        let equation = equation(left, right);
        let atom = self.vocabulary.expression(&equation)?;
        Ok(Formula::new(context.admit(atom, equation.span())?, equation.span().clone()))
    }

    /// Gives `work` the body of `ast`, and the environment in which its variable is `meaning`.
    fn with_variable<T>(
        &mut self,
        ast: &Ast,
        env: &Environment,
        meaning: &Expr,
        work: impl FnOnce(&mut Self, &Ast, &Environment) -> Result<T>,
    ) -> Result<T> {
        let leaf = Ast { form: Form::of_expr(meaning.clone()), parts: Vec::new(), span: meaning.span().clone() };
        let argument = Argument { ast: &leaf, env: &Environment::default(), shown: meaning.to_string() };
        let bindings = vec![Parameter { name: variable_of(ast).text(), argument: &argument }];
        // Calls are told apart by their text, which means something else inside.
        let calls = std::mem::take(&mut self.calls);
        let outside = self.bound.len();
        if let Op::Bound(name) | Op::Variable(name, _) = meaning.op() {
            self.bound.push(name.clone());
        }
        let result = work(self, &ast.parts[ast.parts.len() - 1], &Environment { bindings, outer: Some(env) });
        self.bound.truncate(outside);
        self.calls = calls;
        result
    }

    fn unused_name(&self, ast: &Ast) -> Arc<str> {
        self.unlike_others(variable_of(ast).text())
    }

    /// `name`, with a number if it would hide another name that the argument of a macro may bring in.
    pub fn unlike_others(&self, name: &str) -> Arc<str> {
        let is_taken = |name: &str| self.vocabulary.declares(name) || self.bound.iter().any(|other| **other == *name);
        let mut names = std::iter::once(name.to_owned()).chain((1..).map(|number| format!("{name}_{number}")));
        names.find(|name| !is_taken(name)).expect("there is no end of names").into()
    }
}

fn variable_of(ast: &Ast) -> &Span {
    let Form::Bind(_, variables) = &ast.form else { unreachable!("only a binding has one variable") };
    &variables.patterns[0][0]
}

/// Fails if an HS `formula` has a quantifier anywhere but around the whole of it.
pub(super) fn refuse_inner_quantifiers(formula: &Formula) -> Result<()> {
    let is_quantifier = |part: &&Formula| matches!(part.kind(), Kind::Quantified(..));
    formula.prefix().1.subformulas().into_iter().find(is_quantifier).map_or(Ok(()), |inner| {
        Err(Error::at(inner.span(), "on intervals, a quantifier over the integers must stand around the whole formula")
            .with_help("to ask it of each state, put it in `all(...)`"))
    })
}
