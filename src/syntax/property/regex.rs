//! Reads regular expressions over states.

use nom::character::complete::{char, none_of, one_of};
use nom::sequence::preceded;

use super::arithmetic::Level;
use super::cursor::Cursor;
use super::formula::NOT;
use super::{Ast, Dialect, Form};
use crate::base::{Error, Result};
use crate::syntax::smv::{self, Expr, Op};

impl Cursor<'_> {
    /// `/r/`.
    pub(super) fn regex(&mut self) -> Result<Ast> {
        let start = self.start();
        self.expect("/")?;
        let inner = self.nested(Self::choice)?;
        self.expect("/")?;
        self.ast(Form::Regex, vec![inner], start)
    }

    fn choice(&mut self) -> Result<Ast> {
        let start = self.start();
        let mut parts = vec![self.sequence()?];
        while self.eat("|") {
            parts.push(self.sequence()?);
        }
        if parts.len() == 1 { Ok(parts.remove(0)) } else { self.ast(Form::Choice, parts, start) }
    }

    fn sequence(&mut self) -> Result<Ast> {
        let start = self.start();
        let mut parts = Vec::new();
        while self.peek(one_of("|)/")).is_none() {
            parts.push(self.repeated()?);
        }
        match parts.len() {
            0 => Err(Error::at(&self.here(), "a regex, or an alternative of one, is empty")
                .with_help("the empty word is written `()`")),
            1 => Ok(parts.remove(0)),
            _ => self.ast(Form::Sequence, parts, start),
        }
    }

    fn repeated(&mut self) -> Result<Ast> {
        let start = self.start();
        let mut parts = vec![self.unit()?];
        let (is_attached, is_any) = (self.touches(), matches!(parts[0].form, Form::Any));
        let form = match self.take(one_of("*+?{")) {
            None => return Ok(parts.remove(0)),
            Some('*') => Form::Repeat(0, None),
            // Nobody means a union with `.`.
            Some('+') if self.peek(none_of("|)/.")).is_some() && !is_any && (self.touches() || !is_attached) => {
                Form::InfixPlus
            }
            Some('+') => Form::Repeat(1, None),
            Some('?') => Form::Repeat(0, Some(1)),
            Some(_) => {
                parts.push(self.arithmetic(Level::Sum)?);
                let has_comma = self.eat(",");
                let is_open = has_comma && self.rest.starts_with('}');
                if has_comma && !is_open {
                    parts.push(self.arithmetic(Level::Sum)?);
                }
                self.expect("}")?;
                if is_open { Form::TimesOrMore } else { Form::Times }
            }
        };
        if self.peek(one_of("*+?{")).is_some() {
            return Err(Error::at(&self.here(), "a repetition of a repetition needs parentheses")
                .with_any_help(self.rest.starts_with('+').then_some("a union is written `r | s`")));
        }
        self.ast(form, parts, start)
    }

    fn unit(&mut self) -> Result<Ast> {
        let start = self.start();
        if self.eat(".") {
            return self.ast(Form::Any, Vec::new(), start);
        }
        if !self.eat("(") {
            return self.letter();
        }
        let parts = if self.rest.starts_with(')') { Vec::new() } else { vec![self.nested(Self::choice)?] };
        self.expect(")")?;
        self.ast(Form::Sequence, parts, start)
    }

    fn letter(&mut self) -> Result<Ast> {
        let start = self.start();
        if self.eat_any(&NOT) {
            let operand = if self.rest.starts_with('(') { self.group("(", ")")? } else { self.nested(Self::letter)? };
            return self.ast(Form::Not, vec![operand], start);
        }
        if self.rest.starts_with('[') {
            return self.group("[", "]");
        }
        if self.peek(one_of("&∧=<>-")).is_some() {
            return Err(self.expected("a letter or `/`").with_help("a test of one state goes in brackets: `[p & q]`"));
        }
        let name = self.name("a letter or `/`")?;
        match &name.form {
            Form::Name(root) | Form::Quoted(root) if self.dialect == Dialect::Smv => {
                let path = self.path(Expr::new(Op::Name(root.clone()), Vec::new(), name.span.clone()))?;
                if path.as_name().is_some() { Ok(name) } else { self.ast(Form::Smv(path), Vec::new(), start) }
            }
            _ => Ok(name),
        }
    }

    /// The fields and indices that touch an SMV name. Any other dot or bracket is the next letter.
    pub(super) fn path(&mut self, mut expr: Expr) -> Result<Expr> {
        let start = expr.span().bytes.start;
        while self.touches() {
            if expr.height() >= smv::MAX_NESTING {
                return Err(Error::at(&self.here(), format!("this nests more than {} deep", smv::MAX_NESTING)));
            }
            expr = if let Some(field) = self.take(preceded(char('.'), self.word())) {
                Expr::new(Op::Field(field.into()), vec![expr], self.since(start))
            } else if self.eat("[") {
                let (index, end) = smv::comparison(self.source, self.unread())?;
                self.seek(end);
                self.expect("]")?;
                Expr::new(Op::Index, vec![expr, index], self.since(start))
            } else {
                break;
            };
        }
        Ok(expr)
    }
}
