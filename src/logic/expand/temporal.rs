//! The operators of the point-based logics.

use super::binder::{Binder, Context};
use super::macros::Environment;
use crate::base::{Error, Result};
use crate::logic::print::weak_until;
use crate::logic::{Binary, Formula, Kind, Quantifier, Unary};
use crate::syntax::property::Ast;

impl Binder<'_> {
    /// A temporal operator or a path quantifier.
    pub fn temporal(&mut self, letter: char, ast: &Ast, env: &Environment, context: Context) -> Result<Kind> {
        let make = |kind| Formula::new(kind, ast.span.clone());
        let first = self.formula(&ast.parts[0], env, context)?;
        let Some(second) = ast.parts.get(1).map(|part| self.formula(part, env, context)).transpose()? else {
            return Ok(match Quantifier::spelled(&letter.to_string()) {
                Some(quantifier) => Kind::Paths(quantifier, first),
                None => Kind::Unary(unary(letter), first),
            });
        };
        Ok(match Binary::spelled(&letter.to_string()) {
            Some(operator) => Kind::Binary(operator, first, second),
            None if letter == 'V' => Kind::Binary(Binary::Release, first, second),
            // `f W g` is `g R (f | g)`.
            None => {
                let shown = weak_until(&first, &second);
                self.charge_text(shown.len(), &ast.span)?;
                let either = make(Kind::Or(vec![first, second.clone()]));
                Kind::Macro(shown, make(Kind::Binary(Binary::Release, second, either)))
            }
        })
    }

    /// `F[m,n] f` and the like.
    pub fn bounded(&mut self, letter: char, ast: &Ast, env: &Environment) -> Result<Kind> {
        let (first, last) = (self.ticks(&ast.parts[0], env)?, self.ticks(&ast.parts[1], env)?);
        if first > last {
            return Err(Error::at(&ast.parts[0].span, format!("no number of steps is from {first} to {last}")));
        }
        let operand = self.formula(&ast.parts[2], env, Context::Run)?;
        self.as_written(Kind::Bounded(unary(letter), (first, last), operand), ast, env)
    }

    /// `GF f` and the like.
    pub fn joined(&mut self, word: &str, ast: &Ast, env: &Environment) -> Result<Kind> {
        if self.vocabulary.declares(word) || env.get(word).is_some() {
            return Err(Error::at(&ast.span, format!("`{word}` is a name here, so an operator must follow it"))
                .with_help("for the temporal operators, put blanks between the letters"));
        }
        self.reach(word.len(), &ast.span)?;
        self.depth += word.len();
        let operand = self.formula(&ast.parts[0], env, Context::Run);
        self.depth -= word.len();
        let apply = |inner, letter| Formula::new(Kind::Unary(unary(letter), inner), ast.span.clone());
        Ok(word.chars().rev().fold(operand?, apply).kind().clone())
    }
}

fn unary(letter: char) -> Unary {
    Unary::spelled(&letter.to_string()).expect("the parser reads no other letter")
}
