//! Turns a syntax tree into a regex, and keeps its size within the limit.

use super::binder::{Binder, Context};
use super::limits::{MAX_REGEX_LETTERS, MAX_REPETITIONS};
use super::macros::Environment;
use crate::base::{Error, Result, Span, Warning, WarningKind};
use crate::logic::vocabulary::EMPTY_WORD;
use crate::logic::{Formula, Kind, Regex};
use crate::syntax::property::{Ast, Form};

impl Binder<'_> {
    /// The regex, and how many letters it has once its repetitions are written out.
    pub fn regex(&mut self, ast: &Ast, env: &Environment) -> Result<(Regex, u64)> {
        let (regex, letters) = self.nested(&ast.span, |it| match (&ast.form, &ast.parts[..]) {
            (Form::Any, _) => Ok((Regex::Letter(Formula::new(Kind::Const(true), ast.span.clone())), 1)),
            (Form::Name(name), _) if it.is_empty_word(name, env) => Ok((Regex::Sequence(Vec::new()), 1)),
            (Form::Sequence, [only]) => it.regex(only, env),
            (Form::Sequence, parts) => it.regexes(parts, env, Regex::Sequence),
            (Form::Choice, parts) => it.regexes(parts, env, Regex::Choice),
            (Form::Repeat(..) | Form::InfixPlus | Form::Times | Form::TimesOrMore, [part, ..]) => {
                let (least, most) = it.repetitions(ast, env)?;
                let (part, letters) = it.regex(part, env)?;
                Ok((Regex::Repeat(part.into(), least, most), letters * u64::from(most.unwrap_or(least).max(1))))
            }
            _ => Ok((Regex::Letter(it.formula(ast, env, Context::State)?), 1)),
        })?;
        if letters > MAX_REGEX_LETTERS {
            let message = format!("with its repetitions written out, this has more than {MAX_REGEX_LETTERS} letters");
            return Err(Error::at(&ast.span, message).with_help("`len` and `count` take far greater numbers"));
        }
        Ok((regex, letters))
    }

    fn is_empty_word(&self, name: &str, env: &Environment) -> bool {
        name == EMPTY_WORD
            && !self.vocabulary.declares(name)
            && env.get(name).is_none()
            && self.macros.get(name).is_none()
    }

    /// Says what a `+` means that looks like a union. The commands that have no model show no warnings, so they refuse.
    fn doubt_plus(&mut self, span: &Span) -> Result<()> {
        let message = "`+` repeats what is before it, and is not a union";
        let cure = "write `r | s` for either, or `r+ s` for `r` at least once and then `s`";
        if self.vocabulary.is_open() {
            return Err(Error::at(span, message).with_help(cure));
        }
        self.warnings.push(Warning::at(WarningKind::Notation, span, format!("{message}; {cure}")));
        Ok(())
    }

    fn regexes(&mut self, parts: &[Ast], env: &Environment, join: fn(Vec<Regex>) -> Regex) -> Result<(Regex, u64)> {
        let (parts, letters): (_, Vec<_>) = parts.iter().map(|part| self.regex(part, env)).collect::<Result<_>>()?;
        // The empty word counts too, or its repetitions would be free.
        Ok((join(parts), letters.iter().sum::<u64>().max(1)))
    }

    fn repetitions(&mut self, ast: &Ast, env: &Environment) -> Result<(u32, Option<u32>)> {
        match ast.form {
            Form::Repeat(least, most) => return Ok((least, most)),
            Form::InfixPlus => return self.doubt_plus(&ast.span).map(|()| (1, None)),
            _ => {}
        }
        let least = self.natural(&ast.parts[1], env, MAX_REPETITIONS)?;
        let most = self.natural(&ast.parts[ast.parts.len() - 1], env, MAX_REPETITIONS)?;
        if least > most {
            return Err(Error::at(&ast.span, format!("no number of times is at least {least} and at most {most}")));
        }
        Ok((least, matches!(ast.form, Form::Times).then_some(most)))
    }
}
