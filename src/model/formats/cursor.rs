//! A place in a model's text, for readers that apply small nom parsers in a loop and so never recurse over the file.

use nom::{IResult, Parser};

use crate::base::{Error, Result, Source, budget};

/// What the readers' parsers give. They fail without a reason: the reader knows what it expected.
pub(in crate::model) type Parsed<'a, T> = IResult<&'a str, T, ()>;

/// The text that is still to be read.
#[derive(Clone, Copy)]
pub(in crate::model) struct Cursor<'a> {
    pub source: &'a Source,
    pub rest: &'a str,
}

impl<'a> Cursor<'a> {
    pub fn new(source: &'a Source) -> Self {
        Self { source, rest: source.text() }
    }

    /// Moves past what `parser` reads, if it succeeds.
    #[inline(always)]
    pub fn take<T>(&mut self, mut parser: impl Parser<&'a str, Output = T, Error = ()>) -> Option<T> {
        let (rest, value) = parser.parse_complete(self.rest).ok()?;
        self.rest = rest;
        Some(value)
    }

    /// Moves past what `parser` reads, or complains that `what` is missing.
    #[inline]
    pub fn expect<T>(&mut self, parser: impl Parser<&'a str, Output = T, Error = ()>, what: &str) -> Result<T> {
        self.take(parser).ok_or_else(|| self.expected(what))
    }

    /// Moves past `sign`, an ASCII character, if it comes next.
    #[inline(always)]
    pub fn eat(&mut self, sign: u8) -> bool {
        let found = self.peek() == Some(sign);
        if found {
            self.rest = &self.rest[1..];
        }
        found
    }

    #[inline(always)]
    pub fn peek(&self) -> Option<u8> {
        self.rest.bytes().next()
    }

    #[cold]
    pub fn expected(&self, what: &str) -> Error {
        let found = match self.rest.chars().next() {
            None => "the end of the file".into(),
            Some('\n' | '\r') => "the end of the line".into(),
            Some(c) if c.is_ascii_graphic() || c.is_alphanumeric() => format!("`{c}`"),
            Some(c) => format!("the character U+{:04X}", u32::from(c)),
        };
        self.error(format!("expected {what}, found {found}"))
    }

    /// A complaint about the next character.
    #[cold]
    pub fn error(&self, message: impl Into<String>) -> Error {
        self.error_at(&self.rest[..self.rest.chars().next().map_or(0, char::len_utf8)], message)
    }

    /// A complaint about `part`, a slice of the text.
    #[cold]
    pub fn error_at(&self, part: &str, message: impl Into<String>) -> Error {
        Error::at(&self.source.span_of(part), message)
    }

    /// Lets `read` take each line that is not blank and no comment after `#`.
    pub fn each_line(&mut self, mut read: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        loop {
            budget::tick(10)?;
            self.take(run_of(char::is_whitespace));
            match self.peek() {
                None => return Ok(()),
                Some(b'#') => _ = self.take(run_of(|c| !is_line_end(c))),
                _ => read(self)?,
            }
        }
    }
}

/// Any number of characters that pass `test`. Like nom's `take_while`, but it decodes only what is not ASCII.
#[inline(always)]
pub(in crate::model) fn run_of<'a>(test: impl Fn(char) -> bool) -> impl Fn(&'a str) -> Parsed<'a, &'a str> {
    #[inline(always)]
    move |input| {
        let (bytes, mut end) = (input.as_bytes(), 0);
        while end < bytes.len() && bytes[end].is_ascii() && test(char::from(bytes[end])) {
            end += 1;
        }
        if end < bytes.len() && !bytes[end].is_ascii() {
            end += wide_run(&input[end..], &test);
        }
        let (run, rest) = input.split_at(end);
        Ok((rest, run))
    }
}

#[cold]
fn wide_run(input: &str, test: &dyn Fn(char) -> bool) -> usize {
    input.find(|c| !test(c)).unwrap_or(input.len())
}

/// One or more characters that pass `test`.
#[inline(always)]
pub(in crate::model) fn word_of<'a>(test: impl Fn(char) -> bool) -> impl Fn(&'a str) -> Parsed<'a, &'a str> {
    let run = run_of(test);
    #[inline(always)]
    move |input| match run(input)? {
        (_, "") => Err(nom::Err::Error(())),
        found => Ok(found),
    }
}

/// A natural number, with its text.
#[inline(always)]
pub(in crate::model) fn number(input: &str) -> Parsed<'_, (&str, usize)> {
    let (rest, digits) = word_of(|c| c.is_ascii_digit())(input)?;
    // No count or index is as large as the greatest value, so a number that overflows is refused as too large.
    let value =
        digits.bytes().fold(0, |value: usize, digit| value.saturating_mul(10).saturating_add((digit - b'0').into()));
    Ok((rest, (digits, value)))
}

/// A string in double quotes, in which a backslash protects the next character. Gives the text between the quotes.
pub(in crate::model) fn backslash_string(input: &str) -> Parsed<'_, &str> {
    let (body, _) = nom::character::complete::char('"')(input)?;
    let mut end = 0;
    while let Some(offset) = body.as_bytes().get(end..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
        end += offset;
        if body.as_bytes()[end] == b'"' {
            return Ok((&body[end + 1..], &body[..end]));
        }
        end += 2;
    }
    Err(nom::Err::Error(()))
}

#[inline]
pub(in crate::model) fn is_line_end(c: char) -> bool {
    matches!(c, '\n' | '\r')
}

/// White space within a line.
#[inline]
pub(in crate::model) fn is_blank(c: char) -> bool {
    c.is_whitespace() && !is_line_end(c)
}
