//! Tests of a step: `rose`, `fell` and `changed`, and `next` on a model that has no expressions.

use super::binder::{Binder, Context, not_of_a_state};
use super::macros::Environment;
use crate::base::{Error, Result};
use crate::logic::{Formula, Kind, Unary};
use crate::syntax::property::{Ast, Logic};
use crate::syntax::smv::{Expr, Function, Infix, Op};

/// The words that compare a state with the next.
pub(super) const EVENTS: [&str; 3] = ["rose", "fell", "changed"];

impl Binder<'_> {
    /// The test of `all`, `some`, `none` or `count`, which may speak of steps.
    pub fn test(&mut self, ast: &Ast, env: &Environment) -> Result<Formula> {
        let test = self.formula(ast, env, Context::Step)?;
        if !test.is_on_step() {
            return Ok(test);
        }
        // An atom that a step guards comes to speak of steps, so no other test may share it.
        let shared = std::mem::take(&mut self.calls);
        let test = self.formula(ast, env, Context::Step);
        self.calls = shared;
        test
    }

    /// The test of `invariant` or `fair`.
    pub fn constraint(&mut self, ast: &Ast, env: &Environment) -> Result<Formula> {
        let test = self.whole(ast, env, Logic::Hs, Context::Step)?;
        match test.subformulas().into_iter().find(|part| matches!(part.kind(), Kind::Unary(..))) {
            Some(step) => Err(Error::at(step.span(), "`invariant` and `fair` can speak of steps only on an SMV model")
                .with_help("write `hs: all(...)` for an invariant, or `ltl: G F a -> ...` for a fairness constraint")),
            None => Ok(test),
        }
    }

    /// The call `ast` of `word`, which is `next` or one of [`EVENTS`].
    pub fn event(&mut self, word: &str, ast: &Ast, env: &Environment, context: Context) -> Result<Kind> {
        let shown = self.argument(ast, env)?.shown;
        if !matches!(context, Context::Step | Context::Run) {
            return Err(not_of_a_state(&shown, &ast.span));
        }
        let make = |kind| Formula::new(kind, ast.span.clone());
        if self.vocabulary.reads_next() {
            return Ok(Kind::Macro(shown, make(self.smv_atom(ast, env, context)?)));
        }
        let now = self.formula(only_argument(word, ast)?, env, Context::State)?;
        let (then, not) = (make(Kind::Unary(Unary::Next, now.clone())), |test| make(Kind::Not(test)));
        let body = match word {
            "rose" => make(Kind::And(vec![not(now), then])),
            "fell" => make(Kind::And(vec![now, not(then)])),
            "changed" => not(make(Kind::Iff(now, then))),
            _ => then,
        };
        Ok(Kind::Macro(shown, body))
    }

    /// The call `ast` of `word`, which is one of [`EVENTS`], in SMV.
    pub fn event_expr(&mut self, word: &str, ast: &Ast, env: &Environment) -> Result<Expr> {
        let build = |op, operands| Expr::new(op, operands, ast.span.clone());
        let now = self.expr(only_argument(word, ast)?, env)?;
        let then = build(Op::Call(Function::Next), vec![now.clone()]);
        Ok(match word {
            "rose" => build(Op::Infix(Infix::And), vec![build(Op::Not, vec![now]), then]),
            "fell" => build(Op::Infix(Infix::And), vec![now, build(Op::Not, vec![then])]),
            _ => build(Op::Infix(Infix::Unequal), vec![now, then]),
        })
    }
}

fn only_argument<'a>(word: &str, call: &'a Ast) -> Result<&'a Ast> {
    let [argument] = &call.parts[..] else { return Err(Error::at(&call.span, format!("`{word}` takes one argument"))) };
    Ok(argument)
}
