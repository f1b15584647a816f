//! The tokens of HOA.

use std::borrow::Cow;

use nom::Parser;
use nom::branch::alt;
use nom::character::complete::char;
use nom::sequence::preceded;

use crate::base::{Result, Source};
use crate::model::formats::cursor::{Cursor, Parsed, backslash_string, run_of, word_of};

/// How deep the parentheses of a label or an acceptance condition may nest.
const MAX_NESTING: usize = 200;

/// A cursor that never rests on white space or a comment.
#[derive(Clone, Copy)]
pub(super) struct Tokens<'a> {
    pub cursor: Cursor<'a>,
}

impl<'a> Tokens<'a> {
    pub fn new(source: &'a Source) -> Self {
        let mut cursor = Cursor::new(source);
        cursor.take(blanks);
        Self { cursor }
    }

    #[inline(always)]
    pub fn take<T>(&mut self, token: impl Parser<&'a str, Output = T, Error = ()>) -> Option<T> {
        let value = self.cursor.take(token)?;
        self.cursor.take(blanks).map(|()| value)
    }

    #[inline]
    pub fn expect<T>(&mut self, token: impl Parser<&'a str, Output = T, Error = ()>, what: &str) -> Result<T> {
        self.take(token).ok_or_else(|| self.cursor.expected(what))
    }

    #[inline(always)]
    pub fn eat(&mut self, sign: u8) -> bool {
        self.cursor.eat(sign) && self.cursor.take(blanks).is_some()
    }

    pub fn deeper(&self, depth: usize) -> Result<usize> {
        match depth < MAX_NESTING {
            true => Ok(depth + 1),
            false => Err(self.cursor.error(format!("parentheses and aliases may nest {MAX_NESTING} deep"))),
        }
    }
}

/// White space and comments, which nest. A comment that is not closed is left unread.
#[inline(always)]
fn blanks(mut input: &str) -> Parsed<'_, ()> {
    loop {
        (input, _) = run_of(char::is_whitespace)(input)?;
        let opens = matches!(input.as_bytes(), [b'/', b'*', ..]);
        match opens.then(|| after_comment(&input[2..])).flatten() {
            Some(rest) => input = rest,
            None => return Ok((input, ())),
        }
    }
}

#[cold]
fn after_comment(body: &str) -> Option<&str> {
    let (mut depth, mut at) = (1, 0);
    while depth > 0 {
        match body.as_bytes().get(at..at + 2)? {
            b"/*" => (depth, at) = (depth + 1, at + 2),
            b"*/" => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
    Some(&body[at..])
}

pub(super) fn identifier(input: &str) -> Parsed<'_, &str> {
    word_of(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.'))(input)
}

pub(super) fn alias_name(input: &str) -> Parsed<'_, &str> {
    preceded(char('@'), identifier).parse(input)
}

pub(super) fn header_value(input: &str) -> Parsed<'_, &str> {
    let word = preceded(nom::combinator::opt(char('!')), identifier);
    let (rest, value) = alt((backslash_string, word)).parse(input)?;
    if rest.starts_with(':') || input.starts_with("--") { Err(nom::Err::Error(())) } else { Ok((rest, value)) }
}

pub(super) fn unescaped(text: &str) -> Cow<'_, str> {
    if !text.contains('\\') {
        return text.into();
    }
    let mut chars = text.chars();
    std::iter::from_fn(|| chars.next().and_then(|c| if c == '\\' { chars.next() } else { Some(c) })).collect()
}
