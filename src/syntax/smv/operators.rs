//! Reads expressions, with the precedence of NuSMV's grammar.

use super::expr::Level;
use super::hints;
use super::tokens::{Grammar, TokenKind, Tokens, word_constant};
use super::{Aggregate, Expr, Function, Infix, Op, Temporal};
use crate::base::{Error, Result, Source};

/// How deep an SMV expression may nest. Chains of `&`, of `|` and of `case` branches may have any length.
pub const MAX_NESTING: usize = 10_000;

/// Reads a comparison, or anything that binds tighter, from the start of `bytes`, in a formula of ours. Also returns
/// the byte at which it ends.
///
/// There `#` starts a comment, `->` ends a name, an index touches its array, temporal letters are names, `true` and
/// `false` are constants, and a name may be quoted.
pub fn comparison(source: &Source, bytes: std::ops::Range<usize>) -> Result<(Expr, usize)> {
    let mut tokens = Tokens::new(source, bytes, Grammar::Embedded);
    let expr = tokens.expression_at(Level::Comparison)?;
    Ok((expr, tokens.end))
}

/// As [`comparison`], but reads only one operand, with its fields and indices.
pub fn operand(source: &Source, bytes: std::ops::Range<usize>) -> Result<(Expr, usize)> {
    let mut tokens = Tokens::new(source, bytes, Grammar::Embedded);
    let expr = tokens.postfixed()?;
    Ok((expr, tokens.end))
}

/// Whether `word` starts a section of a module, or the next module.
pub(super) fn starts_section(word: &str) -> bool {
    const SECTIONS: &str = "MODULE VAR IVAR FROZENVAR DEFINE MDEFINE CONSTANTS ASSIGN INIT TRANS INVAR FAIRNESS \
        JUSTICE COMPASSION ISA SPEC CTLSPEC LTLSPEC INVARSPEC PSLSPEC HSSPEC COMPUTE";
    word.len() > 2 && word.bytes().all(|byte| byte.is_ascii_uppercase()) && SECTIONS.split(' ').any(|it| it == word)
}

impl<'a> Tokens<'a> {
    pub(super) fn expression(&mut self) -> Result<Expr> {
        self.expression_at(Level::Implies)
    }

    pub(super) fn expression_at(&mut self, loosest: Level) -> Result<Expr> {
        self.climb(loosest, true)
    }

    /// `with_until` is false on the left of the `U` in `A[f U g]`.
    fn climb(&mut self, loosest: Level, with_until: bool) -> Result<Expr> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err(self.too_deep());
        }
        let start = self.start;
        let mut left = self.prefixed()?;
        while let Some(mut op) = self.infix(with_until).filter(|op| op.levels().0 >= loosest) {
            let sign = self.advance()?;
            match &mut op {
                Op::Temporal(Temporal::Until | Temporal::Since, steps) => *steps = self.bounds()?,
                Op::Temporal(..) if self.text == "[" => {
                    return Err(Error::at(&self.here(), format!("`{sign}` takes no bounds")));
                }
                _ => {}
            }
            let mut operands = vec![left];
            if op == Op::Conditional {
                operands.push(self.expression()?);
                self.expect(":")?;
            }
            loop {
                if self.grammar == Grammar::Embedded && self.start == self.end && matches!(sign, "&" | "|") {
                    self.eat(sign)?;
                }
                operands.push(self.climb(op.levels().1, with_until)?);
                if !(matches!(sign, "&" | "|") && self.eat(sign)?) {
                    break;
                }
            }
            left = self.build(op, operands, start)?;
        }
        self.depth -= 1;
        Ok(left)
    }

    fn too_deep(&self) -> Error {
        Error::at(&self.here(), format!("the expression nests more than {MAX_NESTING} deep"))
    }

    fn build(&self, op: Op, operands: Vec<Expr>, start: usize) -> Result<Expr> {
        let expr = Expr::new(op, operands, self.since(start));
        if expr.height() > MAX_NESTING { Err(self.too_deep()) } else { Ok(expr) }
    }

    fn temporal(&self) -> Option<Temporal> {
        Temporal::spelled(self.text).filter(|_| self.grammar == Grammar::File)
    }

    fn infix(&self, with_until: bool) -> Option<Op> {
        use Temporal::*;
        match self.temporal() {
            Some(op @ (Until | Release | Since | Trigger)) => with_until.then_some(Op::Temporal(op, None)),
            _ if self.text == "?" => Some(Op::Conditional),
            _ => Infix::spelled(self.text).map(Op::Infix),
        }
    }

    fn prefixed(&mut self) -> Result<Expr> {
        use Temporal::*;
        let start = self.start;
        let bounded = match self.text {
            _ if self.grammar == Grammar::Embedded => None,
            "ABF" => Some(AllFinally),
            "ABG" => Some(AllGlobally),
            "EBF" => Some(SomeFinally),
            "EBG" => Some(SomeGlobally),
            _ => None,
        };
        let op = match (self.text, bounded.or(self.temporal())) {
            ("!", _) => self.advance().map(|_| Op::Not)?,
            ("-", _) => self.advance().map(|_| Op::Negate)?,
            ("+", _) if self.second().starts_with(|c: char| c.is_ascii_digit()) => {
                return self.advance().and_then(|_| self.postfixed());
            }
            (_, None | Some(Until | Release | Since | Trigger)) => return self.postfixed(),
            (_, Some(op @ (AllUntil | SomeUntil))) => return self.until(op),
            (_, Some(op)) => {
                self.refuse_as_name()?;
                self.advance()?;
                let steps = if bounded.is_some() {
                    Some(self.steps("..")?)
                } else if matches!(op, Finally | Globally | Once | Historically) {
                    self.bounds()?
                } else {
                    None
                };
                Op::Temporal(op, steps)
            }
        };
        let operand = self.expression_at(op.levels().1)?;
        self.build(op, vec![operand], start)
    }

    /// Complains of a temporal operator that is used like a variable or a constant.
    fn refuse_as_name(&self) -> Result<()> {
        let second = self.second();
        let ends = matches!(second, "" | ";" | ":" | "," | ")" | "}" | "." | ":=");
        if ends || second != "-" && Infix::spelled(second).is_some() { Err(self.reserved()) } else { Ok(()) }
    }

    fn until(&mut self, op: Temporal) -> Result<Expr> {
        let start = self.start;
        self.refuse_as_name()?;
        self.advance()?;
        self.expect("[").map_err(|error| error.with_help("write `AG f` as one word, and until as `A [f U g]`"))?;
        let left = self.climb(Level::Implies, false)?;
        let steps = if self.eat("BU")? { Some(self.steps("..")?) } else { self.expect("U").map(|()| None)? };
        let right = self.expression()?;
        self.expect("]")?;
        self.build(Op::Temporal(op, steps), vec![left, right], start)
    }

    /// `[m,n]`, if it comes next.
    fn bounds(&mut self) -> Result<Option<(u32, u32)>> {
        if !self.eat("[")? {
            return Ok(None);
        }
        let steps = self.steps(",")?;
        self.expect("]").map(|()| Some(steps))
    }

    fn steps(&mut self, separator: &str) -> Result<(u32, u32)> {
        let start = self.start;
        let number = |tokens: &mut Self| match tokens.text.parse() {
            _ if tokens.text == "+" && tokens.second() == "oo" => {
                Err(tokens.expected("a number of steps").with_help("write `F[2,+oo) p` as `X X F p`"))
            }
            Ok(number) => tokens.advance().map(|_| number),
            Err(_) => Err(tokens.expected("a number of steps")),
        };
        let first = number(self)?;
        self.expect(separator)?;
        let last = number(self)?;
        if first > last {
            Err(Error::at(&self.since(start), "this range of steps is empty"))
        } else {
            Ok((first, last))
        }
    }

    /// An operand with its fields, indices and bit selections.
    pub(super) fn postfixed(&mut self) -> Result<Expr> {
        let start = self.start;
        let mut expr = self.primary()?;
        while self.grammar == Grammar::File || self.start == self.end {
            expr = if self.eat(".")? {
                let is_number = self.kind == TokenKind::Number;
                let field = if is_number { self.advance()? } else { self.identifier()? };
                self.build(Op::Field(field.into()), vec![expr], start)?
            } else if self.eat("[")? {
                let mut operands = vec![expr, self.expression()?];
                if self.eat(":")? {
                    operands.push(self.expression()?);
                }
                self.expect("]")?;
                self.build(if operands.len() == 2 { Op::Index } else { Op::Slice }, operands, start)?
            } else {
                break;
            };
        }
        Ok(expr)
    }

    fn primary(&mut self) -> Result<Expr> {
        let (start, embedded) = (self.start, self.grammar == Grammar::Embedded);
        let leaf = |tokens: &mut Self, op| tokens.advance().map(|_| (op, Vec::new()));
        let (op, operands) = match (self.kind, self.text) {
            (_, "(") => {
                self.advance()?;
                let inner = self.expression()?;
                return self.expect(")").map(|()| inner);
            }
            (_, "{") => (Op::Set, self.advance().and_then(|_| self.list("}", Self::expression))?),
            (_, "[") if !embedded => (Op::Array, self.advance().and_then(|_| self.list("]", Self::expression))?),
            (_, "TRUE" | "FALSE") => leaf(self, Op::Bool(self.text == "TRUE"))?,
            (_, "true" | "false") if embedded => leaf(self, Op::Bool(self.text == "true"))?,
            (_, "case") => (Op::Case, self.branches()?),
            (_, "self") => leaf(self, Op::Name("self".into()))?,
            (TokenKind::Number, _) => leaf(self, self.number()?)?,
            (TokenKind::Name, _) if self.second() == "(" && !self.is_reserved() => self.call()?,
            (TokenKind::Name, name) if self.indices.iter().any(|index| **index == *name) => {
                leaf(self, Op::Bound(name.into()))?
            }
            (TokenKind::Name | TokenKind::Quoted, text) if embedded || !starts_section(text) && text != "esac" => {
                (Op::Name(self.identifier()?.into()), Vec::new())
            }
            _ => return Err(self.expected("an expression")),
        };
        self.build(op, operands, start)
    }

    /// A function with its arguments, or a comprehension.
    fn call(&mut self) -> Result<(Op, Vec<Expr>)> {
        if let Some(binding) = self.binding_ahead() {
            return self.binding(binding);
        }
        let (name, aggregate, function) = (self.text, Aggregate::spelled(self.text), Function::spelled(self.text));
        if function.is_none() && aggregate.is_none() {
            return Err(match name {
                "READ" | "WRITE" | "CONSTARRAY" | "typeof" => {
                    Error::at(&self.here(), format!("`{name}` is not supported"))
                }
                _ => Error::at(&self.here(), format!("there is no function `{name}`"))
                    .with_any_help(hints::on_word(name, "(")),
            });
        }
        self.advance()?;
        self.advance()?;
        let first = self.expression()?;
        match (aggregate, function) {
            (Some(aggregate), _) if function.is_none() || self.text == ":" => self.comprehension(aggregate, &first),
            (_, Some(function)) => Ok((Op::Call(function), self.rest_of_list(first, ")", Self::expression)?)),
            _ => unreachable!("it is one of the two"),
        }
    }

    fn branches(&mut self) -> Result<Vec<Expr>> {
        let keyword = self.here();
        let unclosed = |error: Error| {
            error.with_help(format!("the `case` on line {} must end with `esac` before this", keyword.position().line))
        };
        self.advance()?;
        let mut operands = Vec::new();
        while operands.is_empty() || !self.eat("esac")? {
            if self.kind == TokenKind::End
                || starts_section(self.text)
                || !operands.is_empty() && matches!(self.text, ";" | ")")
            {
                return Err(unclosed(self.expected("`esac`")));
            }
            let condition = self.expression()?;
            if self.text == ":=" && !operands.is_empty() {
                return Err(unclosed(Error::at(condition.span(), "expected `esac`, found an assignment")));
            }
            operands.push(condition);
            self.expect(":")?;
            operands.push(self.expression()?);
            self.expect(";")?;
        }
        Ok(operands)
    }

    fn number(&self) -> Result<Op> {
        let op = match (word_constant(self.text), self.text.parse::<i32>()) {
            (Some(word), _) => word.map(Op::Word),
            (None, Ok(number)) => Ok(Op::Int(number.into())),
            _ if self.grammar == Grammar::Embedded || self.text.bytes().all(|it| it.is_ascii_digit()) => {
                Ok(Op::Literal(self.text.into()))
            }
            _ => Err(hints::on_literal(self.text)),
        };
        op.map_err(|message| Error::at(&self.here(), message))
    }

    pub(super) fn is_reserved(&self) -> bool {
        let is_operator = Infix::spelled(self.text).is_some() || self.temporal().is_some();
        let is_keyword = matches!(self.text, "TRUE" | "FALSE" | "case" | "esac" | "self");
        let in_file = matches!(self.text, "ABF" | "ABG" | "EBF" | "EBG" | "BU") || starts_section(self.text);
        is_operator || is_keyword || in_file && self.grammar == Grammar::File
    }

    fn reserved(&self) -> Error {
        Error::at(&self.here(), format!("`{}` is a reserved word of SMV, and cannot be a name", self.text)).with_help(
            match self.text {
                letter if letter.len() == 1 => format!(
                    "the letters A E F G H O S T U V X Y Z are temporal operators; choose another name, such as `{}`",
                    letter.to_lowercase()
                ),
                word => format!("choose another name, such as `{word}_`"),
            },
        )
    }

    pub(super) fn identifier(&mut self) -> Result<&'a str> {
        match self.kind {
            TokenKind::Name if self.is_reserved() => Err(self.reserved()),
            TokenKind::Name => self.advance(),
            TokenKind::Quoted if self.twins.contains(self.text.trim_matches('"')) => self.advance(),
            TokenKind::Quoted => Ok(self.advance()?.trim_matches('"')),
            _ => Err(self.expected("a name")),
        }
    }
}
