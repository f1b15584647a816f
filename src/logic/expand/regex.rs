//! Turns a term into a regex, and keeps its size within the limit.

use super::formula::{Binder, Context};
use super::macros::Scope;
use super::{MAX_REGEX_LETTERS, MAX_REPETITIONS};
use crate::base::{Error, Result};
use crate::logic::{Formula, Kind, Regex};
use crate::syntax::property::{Form, Term};

impl Binder<'_> {
    /// The regex, and how many letters it has once its repetitions are written out.
    pub fn regex(&mut self, term: &Term, scope: &Scope) -> Result<(Regex, u64)> {
        let (regex, letters) = self.nested(&term.span, |it| match (&term.form, &term.parts[..]) {
            (Form::Any, _) => Ok((Regex::Letter(Formula::new(Kind::Const(true), term.span.clone())), 1)),
            (Form::Sequence, [only]) => it.regex(only, scope),
            (Form::Sequence, parts) => it.regexes(parts, scope, Regex::Sequence),
            (Form::Choice, parts) => it.regexes(parts, scope, Regex::Choice),
            (Form::Repeat(..) | Form::Times | Form::TimesOrMore, [part, ..]) => {
                let (least, most) = it.repetitions(term, scope)?;
                let (part, letters) = it.regex(part, scope)?;
                Ok((Regex::Repeat(part.into(), least, most), letters * u64::from(most.unwrap_or(least).max(1))))
            }
            _ => Ok((Regex::Letter(it.formula(term, scope, Context::State)?), 1)),
        })?;
        if letters > MAX_REGEX_LETTERS {
            let message = format!("with its repetitions written out, this has more than {MAX_REGEX_LETTERS} letters");
            return Err(Error::at(&term.span, message).with_help("`len` and `count` take far greater numbers"));
        }
        Ok((regex, letters))
    }

    fn regexes(&mut self, parts: &[Term], scope: &Scope, join: fn(Vec<Regex>) -> Regex) -> Result<(Regex, u64)> {
        let (parts, letters): (_, Vec<_>) = parts.iter().map(|part| self.regex(part, scope)).collect::<Result<_>>()?;
        // The empty word counts too, or its repetitions would be free.
        Ok((join(parts), letters.iter().sum::<u64>().max(1)))
    }

    fn repetitions(&mut self, term: &Term, scope: &Scope) -> Result<(u32, Option<u32>)> {
        if let Form::Repeat(least, most) = term.form {
            return Ok((least, most));
        }
        let least = self.natural(&term.parts[1], scope, MAX_REPETITIONS)?;
        let most = self.natural(&term.parts[term.parts.len() - 1], scope, MAX_REPETITIONS)?;
        if least > most {
            return Err(Error::at(&term.span, format!("no number of times is at least {least} and at most {most}")));
        }
        Ok((least, matches!(term.form, Form::Times).then_some(most)))
    }
}
