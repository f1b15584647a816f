//! The Boolean expressions of HOA's labels, of which only conjunctions of literals describe a state.

use nom::branch::alt;
use nom::character::complete::char;

use super::tokens::{Tokens, alias_name};
use crate::base::{HashMap, Result, budget};
use crate::model::formats::cursor::number;

/// How many operands a label may have, with its aliases written out.
const MAX_OPERANDS: usize = 1_000_000;

/// A proposition's number, and its value.
type Literal = (usize, bool);

/// What a label's expression asks for, beside the literals that it leaves on the stack.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Conjunction,
    False,
    Choice,
}

#[derive(Default)]
pub(super) struct LabelReader<'a> {
    /// Where each alias is defined.
    aliases: HashMap<&'a str, Tokens<'a>>,
    /// The literals and the count of operands in the label that is being read.
    literals: Vec<Literal>,
    operands: usize,
}

impl<'a> LabelReader<'a> {
    /// Reads a label in brackets. Gives its literals in order, or why it is no conjunction of them.
    pub fn literals(&mut self, tokens: &mut Tokens<'a>) -> Result<Result<&[Literal], &'static str>> {
        tokens.expect(char('['), "`[`")?;
        let form = self.whole_label(tokens)?;
        tokens.expect(char(']'), "`&`, `|` or `]`")?;
        self.literals.sort_unstable();
        self.literals.dedup();
        Ok(match form {
            Form::Choice => Err("this label leaves a choice open"),
            Form::Conjunction if self.literals.windows(2).all(|pair| pair[0].0 != pair[1].0) => Ok(&self.literals),
            _ => Err("this label is false, so it describes no state"),
        })
    }

    fn whole_label(&mut self, tokens: &mut Tokens<'a>) -> Result<Form> {
        self.literals.clear();
        self.operands = 0;
        self.label(tokens, true, 0)
    }

    /// Reads an expression that is to have the given value, and pushes the literals that this takes.
    fn label(&mut self, tokens: &mut Tokens<'a>, value: bool, depth: usize) -> Result<Form> {
        self.chain(tokens, b'|', !value, |reader, tokens| {
            reader.chain(tokens, b'&', value, |reader, tokens| reader.operand(tokens, value, depth))
        })
    }

    /// Reads operands with `sign` between them. `all` of them must get their value, or else any one.
    #[inline]
    fn chain(
        &mut self,
        tokens: &mut Tokens<'a>,
        sign: u8,
        all: bool,
        operand: impl Fn(&mut Self, &mut Tokens<'a>) -> Result<Form>,
    ) -> Result<Form> {
        let start = self.literals.len();
        let mut form = operand(self, tokens)?;
        while tokens.eat(sign) {
            let middle = self.literals.len();
            form = match (form, operand(self, tokens)?) {
                (Form::Conjunction, Form::Conjunction) if all => Form::Conjunction,
                (Form::False, _) | (_, Form::False) if all => Form::False,
                (Form::False, other) => {
                    self.literals.drain(start..middle);
                    other
                }
                (other, Form::False) => {
                    self.literals.truncate(middle);
                    other
                }
                _ => Form::Choice,
            };
        }
        Ok(form)
    }

    fn operand(&mut self, tokens: &mut Tokens<'a>, mut value: bool, depth: usize) -> Result<Form> {
        budget::tick(1)?;
        self.operands += 1;
        if self.operands > MAX_OPERANDS {
            return Err(tokens
                .cursor
                .error(format!("a label may have {MAX_OPERANDS} operands, with its aliases written out")));
        }
        while tokens.eat(b'!') {
            value = !value;
        }
        if let Some((_, number)) = tokens.take(number) {
            self.literals.push((number, value));
            Ok(Form::Conjunction)
        } else if tokens.eat(b'(') {
            let form = self.label(tokens, value, tokens.deeper(depth)?)?;
            tokens.expect(char(')'), "`&`, `|` or `)`").map(|_| form)
        } else if let Some(name) = tokens.take(alias_name) {
            let undefined = || tokens.cursor.error_at(name, format!("the alias `@{name}` is not defined before this"));
            let mut definition = *self.aliases.get(name).ok_or_else(undefined)?;
            self.label(&mut definition, value, tokens.deeper(depth)?)
        } else {
            let constant =
                tokens.expect(alt((char('t'), char('f'))), "a proposition's number, an alias, `t` or `f`")?;
            Ok(if (constant == 't') == value { Form::Conjunction } else { Form::False })
        }
    }

    /// Reads the name and the definition of an alias.
    pub fn alias(&mut self, tokens: &mut Tokens<'a>) -> Result<()> {
        let name = tokens.expect(alias_name, "an alias such as `@a`")?;
        let definition = *tokens;
        self.whole_label(tokens)?;
        match self.aliases.insert(name, definition) {
            Some(_) => Err(tokens.cursor.error_at(name, format!("the alias `@{name}` is defined twice"))),
            None => Ok(()),
        }
    }
}
