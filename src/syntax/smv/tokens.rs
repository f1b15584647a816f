//! The tokens of SMV, read one ahead.

use std::ops::Range;
use std::sync::Arc;

use nom::branch::alt;
use nom::bytes::complete::{tag, take_till, take_until, take_while, take_while1};
use nom::character::complete::{anychar, char, digit0, digit1, one_of, satisfy};
use nom::combinator::{all_consuming, not, opt, recognize, verify};
use nom::multi::many0_count;
use nom::{IResult, Parser};

use super::hints;
use super::twins::Twins;
use super::{Infix, Temporal, WordConstant};
use crate::base::{Error, Result, Source, Span, budget};
use crate::syntax::names::{is_superscript, single_quoted};

type Lexed<'a, T = &'a str> = IResult<&'a str, T, ()>;

/// Where the text stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Grammar {
    /// In an SMV file.
    File,
    /// Inside a formula of ours, whose own syntax wins each clash.
    Embedded,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TokenKind {
    Name,
    Number,
    Quoted,
    Sign,
    End,
}

/// A place in a text, and the token that comes next.
pub(super) struct Tokens<'a> {
    pub source: &'a Source,
    /// The text, as far as it may be read.
    readable: &'a str,
    pub grammar: Grammar,
    pub kind: TokenKind,
    pub text: &'a str,
    /// Where the next token starts.
    pub start: usize,
    /// Where the last token ended.
    pub end: usize,
    /// How many expressions are open.
    pub depth: usize,
    /// How many `FOR`s are open.
    pub loops: usize,
    /// The indices of the comprehensions that are open.
    pub indices: Vec<Arc<str>>,
    /// The comments that were passed and that start with `@`, whole.
    pub remarks: Vec<&'a str>,
    /// The names whose quotes count, as the file declares them both with and without.
    pub twins: Twins,
}

impl<'a> Tokens<'a> {
    pub fn new(source: &'a Source, bytes: Range<usize>, grammar: Grammar) -> Self {
        let (readable, start) = (&source.text()[..bytes.end], bytes.start);
        let (remarks, twins) = Default::default();
        let mut tokens = Self {
            source,
            readable,
            grammar,
            kind: TokenKind::End,
            text: "",
            start,
            end: start,
            depth: 0,
            loops: 0,
            indices: Vec::new(),
            remarks,
            twins,
        };
        tokens.read();
        tokens
    }

    fn read(&mut self) {
        let whole = self.readable;
        let mut input = &whole[self.end..];
        let starts_line =
            |rest: &str| whole[..whole.len() - rest.len()].chars().next_back().is_none_or(|c| "\n\r".contains(c));
        while let Ok((rest, passed)) = blank(input, self.grammar, starts_line(input)) {
            self.remarks.extend(Some(passed).filter(|comment| remark(comment).is_some()));
            input = rest;
        }
        self.start = whole.len() - input.len();
        (self.kind, self.text) = token(input, self.grammar).map_or((TokenKind::End, ""), |(_, token)| token);
    }

    /// Passes the next token, and returns it.
    pub fn advance(&mut self) -> Result<&'a str> {
        budget::tick(8)?;
        let text = self.text;
        self.end = self.start + text.len();
        self.read();
        Ok(text)
    }

    /// The token after the next.
    pub fn second(&self) -> &'a str {
        self.later().text
    }

    /// The place after the next token.
    pub fn later(&self) -> Self {
        Self::new(self.source, self.start + self.text.len()..self.readable.len(), self.grammar)
    }

    /// Passes the next token if it is `text`.
    pub fn eat(&mut self, text: &str) -> Result<bool> {
        Ok(self.text == text && self.advance().map(|_| true)?)
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text)? { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    /// Items with commas between them, up to and including `close`.
    pub fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let first = item(self)?;
        self.rest_of_list(first, close, item)
    }

    /// The same once the `first` item has been read.
    pub fn rest_of_list<T>(
        &mut self,
        first: T,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = vec![first];
        while !self.eat(close)? {
            if !self.eat(",")? {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// The place of the next token.
    pub fn here(&self) -> Span {
        let start = if self.kind == TokenKind::End { self.end } else { self.start };
        self.source.span(start..start + self.text.len())
    }

    /// The place from `start` to the last token.
    pub fn since(&self, start: usize) -> Span {
        self.source.span(start..self.end)
    }

    /// Complains that the next token is not `wanted`.
    pub fn expected(&self, wanted: &str) -> Error {
        let (here, rest) = (self.here(), &self.source.text()[self.start..]);
        if self.grammar == Grammar::File && rest.starts_with("/--") {
            return Error::at(&here, "this comment is never closed with `--/`");
        }
        if self.grammar == Grammar::File && self.text == "#" {
            return Error::at(
                &here,
                "only `#define`, `#include`, `#if` and their like start with `#`, on a line of their own",
            )
            .with_help("a comment starts with `--`");
        }
        let found = match self.text.chars().next() {
            None => "the end of the text".into(),
            Some(odd) if self.kind == TokenKind::Sign && !odd.is_ascii_graphic() => {
                format!("the character `{}` (U+{:04X})", odd.escape_debug(), u32::from(odd))
            }
            Some(_) => format!("`{}`", self.text),
        };
        let error = Error::at(&here, format!("expected {wanted}, found {found}"));
        error.with_any_help(hints::on_token(wanted, &self.source.text()[..self.start], self.text, rest))
    }
}

/// What follows the `@` that a comment starts with.
pub(super) fn remark(comment: &str) -> Option<&str> {
    comment.trim_start_matches(['/', '-']).trim_start().strip_prefix('@')
}

/// White space, a comment, or a line such as `# 1 "model.smv"` that the C preprocessor has left.
fn blank(input: &str, grammar: Grammar, starts_line: bool) -> Lexed<'_> {
    // Old editors end a file with Ctrl-Z.
    let space = take_while1(|c: char| c.is_whitespace() || c == '\u{1a}');
    let line = || take_till(|c| c == '\n' || c == '\r');
    match grammar {
        Grammar::File => {
            let block = recognize((tag("/--"), take_until("--/"), tag("--/")));
            let marker = verify(recognize((tag("# "), digit1, line())), |_: &str| starts_line);
            alt((space, recognize((tag("--"), line())), block, marker)).parse(input)
        }
        Grammar::Embedded => alt((space, recognize((char('#'), line())))).parse(input),
    }
}

fn token(input: &str, grammar: Grammar) -> Lexed<'_, (TokenKind, &str)> {
    // Letters go with the digits, to make a word constant or one complaint, unless they are a keyword as in `7mod 2`.
    let is_keyword = |word: &str| word == "of" || Infix::spelled(word).is_some() || Temporal::spelled(word).is_some();
    let letters =
        verify(take_while(|c: char| c.is_ascii_alphanumeric() || "_µμ".contains(c)), |word: &str| !is_keyword(word));
    let exponent = verify((one_of("eE"), one_of("+-"), digit1), |_| grammar == Grammar::Embedded);
    let number = recognize((digit1, opt((char('.'), digit1)), opt(exponent), opt(letters)));
    let number = alt((number, verify(single_quoted, |_: &str| grammar == Grammar::Embedded)));
    let quoted = recognize((char('"'), take_till(|c| c == '"' || c == '\n'), char('"')));
    let long = alt(["<->", "->", "<<", ">>", "<=", ">=", "!=", "::", ":=", ".."].map(tag));
    alt((
        (|input| name(input, grammar)).map(|text| (TokenKind::Name, text)),
        number.map(|text| (TokenKind::Number, text)),
        quoted.map(|text| (TokenKind::Quoted, text)),
        alt((long, recognize(anychar))).map(|text| (TokenKind::Sign, text)),
    ))
    .parse(input)
}

fn name(input: &str, grammar: Grammar) -> Lexed<'_> {
    let is_power = |c| grammar == Grammar::Embedded && is_superscript(c);
    let first = satisfy(|c| c.is_alphabetic() && !is_power(c) || c == '_');
    let is_inner =
        |c: char| c.is_alphanumeric() && !is_power(c) || matches!(c, '_' | '$' | '#' | '\u{300}'..='\u{36f}');
    match grammar {
        Grammar::File => recognize((first, take_while(|c| is_inner(c) || c == '-'))).parse(input),
        Grammar::Embedded => {
            let hyphen = recognize((char('-'), not(char('>'))));
            recognize((first, many0_count(alt((take_while1(is_inner), hyphen))))).parse(input)
        }
    }
}

/// Whether `text` is one identifier in a formula of ours.
pub(super) fn is_plain_name(text: &str) -> bool {
    let is_keyword = matches!(text, "TRUE" | "FALSE" | "true" | "false" | "case" | "esac");
    !is_keyword && Infix::spelled(text).is_none() && matches!(name(text, Grammar::Embedded), Ok(("", _)))
}

/// Reads `0ub4_1010` and the like. None if `text` has not that shape.
pub(super) fn word_constant(text: &str) -> Option<Result<WordConstant, String>> {
    let digits = take_while1(|c: char| c.is_ascii_hexdigit() || c == '_');
    let shape: Lexed<_> =
        all_consuming((char('0'), opt(one_of("us")), one_of("bBoOdDhH"), digit0, char('_'), digits)).parse(text);
    let (_, (_, sign, base, width, _, digits)) = shape.ok()?;
    let (signed, digits) = (sign == Some('s'), digits.replace('_', ""));
    let radix: u32 = match base.to_ascii_lowercase() {
        'b' => 2,
        'o' => 8,
        'd' => 10,
        _ => 16,
    };
    let width = match width {
        "" if radix == 10 => return Some(Err("a decimal word constant needs a width, as in `0ud8_42`".into())),
        "" => digits.len().saturating_mul(radix.ilog2() as usize),
        _ => width.parse().unwrap_or(usize::MAX),
    };
    if !(1..=u64::BITS as usize).contains(&width) {
        return Some(Err(format!("a word has from 1 to {} bits", u64::BITS)));
    }
    // The least signed word is written as the negation of one more than the greatest.
    let most = if signed && radix == 10 { 1 << (width - 1) } else { u64::MAX >> (64 - width) };
    Some(match u64::from_str_radix(&digits, radix) {
        Ok(bits) if bits <= most => Ok(WordConstant { width: width as u32, signed, bits }),
        _ => Err(format!("`{digits}` is not a number in base {radix} that fits in {width} bits")),
    })
}
