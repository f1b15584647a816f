//! Reads arithmetic and comparisons: ours, whose operands may be calls and measures, and SMV's.

use nom::Parser;
use nom::character::complete::{char, digit1, one_of};
use nom::combinator::{not, opt, recognize, verify};
use nom::sequence::terminated;

use super::cursor::{Cursor, Lexed, comparison, continues_smv, modality, skip_blanks};
use super::{Ast, Dialect, Form};
use crate::base::{Error, Result, duration};
use crate::syntax::names::bare;
use crate::syntax::smv::{self, Aggregate, Binding, Expr, Function, Infix, Op};

/// Deeper inside text that is not SMV, SMV's grammar is no longer tried, which keeps reading linear.
const MOST_RETRIES: usize = 32;

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Comparison,
    Range,
    Sum,
    Product,
    Operand,
}

impl<'a> Cursor<'a> {
    /// A comparison, or anything that binds tighter, in whichever grammar reads it.
    pub(super) fn comparison(&mut self) -> Result<Ast> {
        if self.dialect == Dialect::Plain || self.retries >= MOST_RETRIES {
            return self.own_comparison();
        }
        // The arguments of `count` and the elements of a set are formulas of ours, if they can be.
        let is_ours = self.at_length() || self.called_word() == Some("count") || self.rest.starts_with('{');
        let [first, second] =
            if is_ours { [Self::own_comparison, Self::expression] } else { [Self::expression, Self::own_comparison] };
        let before = self.end;
        let (result, end) = (first(self), self.end);
        let reached = match &result {
            Ok(_) if !continues_smv(&self.source.text()[end..self.unread().end]) => return result,
            Ok(_) => Some(end),
            Err(error) => place(error),
        };
        self.seek(before);
        self.retries += 1;
        let other = reached.map(|_| second(self));
        self.retries -= 1;
        match other {
            Some(Ok(ast)) if Some(self.end) > reached && !is_simple_count(&ast) => Ok(ast),
            Some(Err(error)) if place(&error).is_none() || place(&error) > reached => Err(error),
            _ => {
                self.seek(end);
                result
            }
        }
    }

    fn own_comparison(&mut self) -> Result<Ast> {
        let is_name = self.dialect == Dialect::Plain && self.peek(digit1).is_some() && self.peek(decimal).is_none();
        let first = if is_name && self.called_word().is_none() {
            self.name("a formula")?
        } else {
            self.first_operand("a formula")?
        };
        self.climb(first, Level::Comparison)
    }

    /// Arithmetic with no operator looser than `loosest`.
    pub(super) fn arithmetic(&mut self, loosest: Level) -> Result<Ast> {
        self.arithmetic_for("a number", loosest)
    }

    /// The same, where an error is to say what is `wanted`.
    pub(super) fn arithmetic_for(&mut self, wanted: &str, loosest: Level) -> Result<Ast> {
        self.operand(wanted).and_then(|first| self.climb(first, loosest))
    }

    /// What a `max` or a `min` is of.
    pub(super) fn objective(&mut self) -> Result<Ast> {
        let wanted = "a measure, such as `len` or `count(...)`";
        if self.peek(self.word()) == Some("when") {
            return Err(self.expected(wanted).with_help("a bound reads `len when all(waiting)`"));
        }
        self.first_operand(wanted).and_then(|first| self.climb(first, Level::Sum))
    }

    fn climb(&mut self, first: Ast, loosest: Level) -> Result<Ast> {
        let mut is_open = true;
        self.left_chain(first, |it| {
            let before = it.end;
            let Some((infix, level)) = it.infix().filter(|(_, level)| is_open && *level >= loosest) else {
                it.seek(before);
                return Ok(None);
            };
            // Comparisons and ranges do not chain.
            is_open = level >= Level::Sum;
            let right = match level {
                Level::Comparison | Level::Range => Level::Sum,
                Level::Sum => Level::Product,
                _ => Level::Operand,
            };
            Ok(Some((Form::Infix(infix), it.nested(|it| it.arithmetic(right))?)))
        })
    }

    fn infix(&mut self) -> Option<(Infix, Level)> {
        if self.peek(modality).is_some() {
            return None;
        }
        let (sign, level) = if let Some(sign) = self.take(comparison) {
            (sign, Level::Comparison)
        } else if let Some(sign) = self.take(recognize(terminated(one_of("+-"), not(one_of("->"))))) {
            (sign, Level::Sum)
        } else if let Some(sign) = self.take(recognize(terminated(one_of("*/"), not(char('/'))))) {
            (sign, Level::Product)
        } else if self.eat_word("mod") {
            ("mod", Level::Product)
        } else {
            self.eat("..").then_some(("..", Level::Range))?
        };
        Some((Infix::spelled(sign)?, level))
    }

    /// Whether `len` comes next where it is a keyword.
    fn at_length(&self) -> bool {
        self.peek(self.word()) == Some("len") && {
            let after = skip_blanks(&self.rest["len".len()..]);
            comparison(after).is_ok() || self.word()(after).is_ok_and(|(_, word)| word == "when")
        }
    }

    fn first_operand(&mut self, wanted: &str) -> Result<Ast> {
        let start = self.start();
        if self.at_length() && self.eat_word("len") {
            self.ast(Form::Len, Vec::new(), start)
        } else {
            self.operand(wanted)
        }
    }

    fn operand(&mut self, wanted: &str) -> Result<Ast> {
        let (start, word) = (self.start(), self.peek(self.word()));
        if self.rest.starts_with('(') {
            return self.group("(", ")");
        }
        if self.rest.starts_with('{') {
            return self.set();
        }
        if self.take(terminated(char('-'), not(one_of("->")))).is_some() {
            let operand = self.nested(|it| it.operand("a number"))?;
            return self.ast(Form::Negate, vec![operand], start);
        }
        if self.take(with_unit).or_else(|| self.take(decimal)).is_some() {
            return self.ast(Form::Literal, Vec::new(), start);
        }
        // A word constant of SMV has a `_`.
        if self.peek(digit1).is_some() && word.is_some_and(|word| !word.contains('_')) {
            return self.number();
        }
        if let Some(word) = self.called_word() {
            return self.call(word);
        }
        if self.dialect == Dialect::Plain || word.is_none() && !self.rest.starts_with('"') {
            return self.name(wanted);
        }
        let (expr, end) = smv::operand(self.source, self.unread())?;
        self.seek(end);
        self.ast(Form::of_expr(expr), Vec::new(), start)
    }

    /// The next word, if an argument list follows it.
    pub(super) fn called_word(&self) -> Option<&'a str> {
        let word = self.peek(self.word()).filter(|&word| self.dialect == Dialect::Plain || word != "case")?;
        skip_blanks(&self.rest[word.len()..]).starts_with('(').then_some(word)
    }

    /// `word(a, b, ...)`, or a comprehension.
    pub(super) fn call(&mut self, word: &str) -> Result<Ast> {
        let start = self.start();
        self.seek(start + word.len());
        self.expect("(")?;
        if let Some(binding) = Binding::spelled(word)
            && let Some(bound) = self.nested(|it| it.binding(binding, start))?
        {
            return Ok(bound);
        }
        if let Some(aggregate) = Aggregate::spelled(word)
            && let Some(comprehension) = self.nested(|it| it.comprehension(aggregate, start))?
        {
            return Ok(comprehension);
        }
        let parts = if self.eat(")") { Vec::new() } else { self.nested(|it| it.list(")", Self::formula))? };
        self.ast(Form::Call(word.into()), parts, start)
    }

    /// Digits, or a name that stands for a number.
    pub(super) fn number(&mut self) -> Result<Ast> {
        let start = self.start();
        let Some(word) = self.take(digit1).or_else(|| self.take(self.word())) else {
            return Err(self.expected("a number"));
        };
        self.ast(Form::Name(word.into()), Vec::new(), start)
    }

    /// An SMV comparison, or anything that binds tighter.
    fn expression(&mut self) -> Result<Ast> {
        let start = self.start();
        let (expr, end) = smv::comparison(self.source, self.unread())?;
        self.seek(end);
        let is = |expr: &Expr, op| *expr.op() == Op::Infix(op);
        // `p <B> q` is no comparison that SMV could type.
        if is(&expr, Infix::Greater) && is(&expr.operands()[0], Infix::Less) {
            return Err(Error::at(&self.since(start), "an operator is missing before this modality"));
        }
        self.ast(Form::of_expr(expr), Vec::new(), start)
    }
}

/// Whether SMV has read `count(...) <= n`, whose arguments must keep our rules on parentheses.
fn is_simple_count(ast: &Ast) -> bool {
    use Infix::*;
    let Form::Smv(expr) = &ast.form else { return false };
    let (Op::Infix(Less | AtMost | Equal | Unequal | AtLeast | Greater), [left, right]) = (expr.op(), expr.operands())
    else {
        return false;
    };
    *left.op() == Op::Call(Function::Count)
        && matches!(right.op(), Op::Int(_) | Op::Name(_))
        && expr.span().bytes.end == right.span().bytes.end
}

fn with_unit(input: &str) -> Lexed<'_> {
    let unit = verify(bare, |word: &str| duration::unit(word).is_some());
    recognize((digit1, opt((char('.'), digit1)), unit)).parse(input)
}

fn decimal(input: &str) -> Lexed<'_> {
    recognize((digit1, char('.'), digit1)).parse(input)
}

/// How far a reading came that ended in `error`, unless it is no fault of the text.
fn place(error: &Error) -> Option<usize> {
    let Error::Input(diagnostic) = error else { return None };
    diagnostic.span.as_ref().map(|span| span.bytes.end)
}
