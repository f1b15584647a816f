//! Reads sets, and what `for`, the comprehensions and the quantifiers range over.

use std::sync::Arc;

use super::arithmetic::Level;
use super::cursor::Cursor;
use super::{Ast, Form, Variables};
use crate::base::{Error, HashSet, Result, Span};
use crate::syntax::smv::{Aggregate, Binding};

impl Cursor<'_> {
    /// `{a, b, ...}`.
    pub(super) fn set(&mut self) -> Result<Ast> {
        let start = self.start();
        self.expect("{")?;
        let elements = self.nested(|it| it.list("}", Self::formula))?;
        self.ast(Form::Set, elements, start)
    }

    /// `a, (b, c) in values`, perhaps with `distinct` after it.
    pub(super) fn variables_and_values(&mut self) -> Result<(Variables, Ast)> {
        let patterns = self.patterns()?;
        let values = self.arithmetic_for("values such as `{a, b}` or `0..3`", Level::Range)?;
        Ok((Variables { patterns, distinct: self.eat_word("distinct") }, values))
    }

    /// The variables, up to and including `in`.
    pub(super) fn patterns(&mut self) -> Result<Vec<Vec<Span>>> {
        let mut patterns = Vec::new();
        while patterns.is_empty() || self.eat(",") {
            patterns.push(if self.eat("(") { self.list(")", Self::new_name)? } else { vec![self.new_name()?] });
        }
        if !self.eat_word("in") {
            return Err(self.expected("`in`"));
        }
        refuse_repeats(&patterns.concat()).map(|()| patterns)
    }

    /// The rest of a comprehension that began at `start`, after its `(`. Without a colon it is none, but a call.
    pub(super) fn comprehension(&mut self, aggregate: Aggregate, start: usize) -> Result<Option<Ast>> {
        let before = self.end;
        if self.calls.contains(&before) {
            return Ok(None);
        }
        match self.variables_and_values() {
            Ok((variables, values)) if self.eat(":") => {
                let body = self.formula()?;
                self.expect(")")?;
                self.ast(Form::Each(aggregate, Arc::new(variables)), vec![values, body], start).map(Some)
            }
            Ok(_) | Err(Error::Input(_)) => {
                self.calls.insert(before);
                self.seek(before);
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }

    /// The rest of a quantifier or a `freeze` that began at `start`, after its `(`. Without a colon it is none.
    pub(super) fn binding(&mut self, binding: Binding, start: usize) -> Result<Option<Ast>> {
        let before = self.end;
        if self.calls.contains(&before) {
            return Ok(None);
        }
        let head = self.new_name().and_then(|name| match binding {
            Binding::Freeze => {
                self.expect("=")?;
                Ok((name, vec![self.arithmetic_for("a value", Level::Sum)?]))
            }
            _ => Ok((name, Vec::new())),
        });
        match head {
            Ok((name, mut parts)) if self.eat(":") => {
                parts.push(self.formula()?);
                self.expect(")")?;
                let variables = Variables { patterns: vec![vec![name]], distinct: false };
                self.ast(Form::Bind(binding, Arc::new(variables)), parts, start).map(Some)
            }
            Ok(_) | Err(Error::Input(_)) => {
                self.calls.extend((binding == Binding::Freeze).then_some(before));
                self.seek(before);
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }

    /// A name for a macro, a parameter or a loop variable.
    pub(super) fn new_name(&mut self) -> Result<Span> {
        let name = self.name("a name")?;
        match &name.form {
            Form::Name(word) if !word.starts_with(|c: char| c.is_ascii_digit()) => Ok(name.span.clone()),
            _ => Err(Error::at(&name.span, "a constant, a number or a quoted name cannot be given a new meaning")),
        }
    }
}

pub(super) fn refuse_repeats(names: &[Span]) -> Result<()> {
    let mut seen = HashSet::default();
    match names.iter().find(|name| !seen.insert(name.text())) {
        Some(name) => Err(Error::at(name, format!("`{}` is listed twice", name.text()))),
        None => Ok(()),
    }
}
