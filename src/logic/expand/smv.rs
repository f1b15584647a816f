//! Turns a syntax tree into an SMV expression, for the model to bind as one atom.

use super::arithmetic::is_number;
use super::binder::{Binder, Context, misplaced_count};
use super::events::EVENTS;
use super::macros::Environment;
use crate::base::{Error, Result};
use crate::logic::{Kind, step_by_step, steps_ahead};
use crate::syntax::property::{Ast, Form, Leaf};
use crate::syntax::smv::{self, Expr, Function, Infix, Op};

impl Binder<'_> {
    pub fn smv_atom(&mut self, ast: &Ast, env: &Environment, context: Context) -> Result<Kind> {
        let expr = self.expr(ast, env)?;
        if context == Context::Run && self.vocabulary.has_integers() && steps_ahead(&expr) > 1 {
            return step_by_step(&expr, self.bound.len(), self.vocabulary);
        }
        if context == Context::Interval {
            if let Form::Conditional = ast.form {
                return Err(Error::at(&ast.span, "`?:` cannot choose between interval formulas")
                    .with_help("to test each state, put it in `all(...)`"));
            }
            if let Some(count) = find_count(&expr) {
                return Err(misplaced_count(count.span()));
            }
        }
        let mut atom = self.vocabulary.expression(&expr)?;
        if ast.has_comprehension() {
            let shown = self.argument(ast, env)?.shown;
            atom.text = if let Form::Conditional = ast.form { format!("({shown})") } else { shown }.into();
        }
        if let Some(rest) = atom.text.strip_prefix("len ") {
            atom.text = format!("\"len\" {rest}").into();
        }
        context.admit(atom, &ast.span)
    }

    pub fn expr(&mut self, ast: &Ast, env: &Environment) -> Result<Expr> {
        let ast = ast.ungrouped();
        let expr = self.nested(&ast.span, |it| match &ast.form {
            Form::Name(name) if let Some(argument) = env.get(name) => it.expr(argument.ast, argument.env),
            Form::Name(name) | Form::Call(name) if let Some(definition) = it.macros.get(name) => {
                it.inside(&definition, ast, env, Self::expr)
            }
            Form::Call(word) if EVENTS.contains(&&**word) => it.event_expr(word, ast, env),
            Form::Each(aggregate, _) => it.aggregated(*aggregate, ast, env),
            Form::Bind(binding, _) => it.binding_expr(*binding, ast, env),
            Form::Smv(expr) => it.substituted(expr, env),
            _ => it.operator(ast, env),
        })?;
        if expr.height() > smv::MAX_NESTING {
            return Err(Error::at(&ast.span, format!("the expression nests more than {} deep", smv::MAX_NESTING)));
        }
        Ok(expr)
    }

    fn substituted(&mut self, expr: &Expr, env: &Environment) -> Result<Expr> {
        let span = expr.span().clone();
        if let Some(Leaf { bare: Some(name), .. }) = Leaf::of_expr(expr) {
            return self.expr(&Ast { form: Form::Name(name.into()), parts: Vec::new(), span }, env);
        }
        // A parameter may stand for a variable that has the name of one in here.
        if let Op::Each(_, name) | Op::Bind(_, name) = expr.op()
            && self.bound.contains(name)
        {
            return self.substituted(&expr.with_bound_name(self.unlike_others(name)), env);
        }
        let parts = |it: &mut Self| expr.operands().iter().map(|part| it.substituted(part, env)).collect();
        Ok(Expr::new(expr.op().clone(), self.nested(expr.span(), parts)?, span))
    }

    fn operator(&mut self, ast: &Ast, env: &Environment) -> Result<Expr> {
        let op = match &ast.form {
            Form::Const(value) => Op::Bool(*value),
            Form::Name(word) if is_number(word) => {
                word.parse::<i32>().map_or_else(|_| Op::Literal(word.clone()), |number| Op::Int(number.into()))
            }
            Form::Name(word) => Op::Name(word.clone()),
            Form::Len if self.vocabulary.declares("len") => Op::Name("len".into()),
            Form::Literal => Op::Literal(ast.span.text().into()),
            Form::Call(word) if matches!(&**word, "sum" | "chop") => return Err(self.misplaced(ast, Context::State)),
            Form::Quoted(name) => Op::Name(name.clone()),
            Form::Call(name) if ast.parts.is_empty() => return Err(self.no_macro(name, ast)),
            Form::Call(name) => Op::Call(Function::spelled(name).ok_or_else(|| self.no_macro(name, ast))?),
            Form::Not => Op::Not,
            Form::And => Op::Infix(Infix::And),
            Form::Or => Op::Infix(Infix::Or),
            Form::Xor => Op::Infix(Infix::Xor),
            Form::Implies => Op::Infix(Infix::Implies),
            Form::Iff => Op::Infix(Infix::Iff),
            Form::Conditional => Op::Conditional,
            Form::Set => Op::Set,
            Form::Negate => Op::Negate,
            Form::Infix(infix) => Op::Infix(*infix),
            _ => return Err(self.misplaced(ast, Context::State)),
        };
        let operands = ast.parts.iter().map(|part| self.expr(part, env)).collect::<Result<_>>()?;
        Ok(Expr::new(op, operands, ast.span.clone()))
    }
}

fn find_count(expr: &Expr) -> Option<&Expr> {
    if *expr.op() == Op::Call(Function::Count) { Some(expr) } else { expr.operands().iter().find_map(find_count) }
}
