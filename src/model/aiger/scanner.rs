//! The numbers and lines of an AIGER file, which need not be text.

use std::ops::Range;

use crate::base::{Error, Result, Source};

/// A number, and where it was written.
#[derive(Clone, Copy, Default)]
pub struct Number {
    pub value: usize,
    pub start: usize,
    pub end: usize,
}

pub struct Scanner<'a> {
    name: &'a str,
    bytes: &'a [u8],
    pub at: usize,
    /// Where the binary part starts, once it has. From there on, lines mean nothing.
    pub binary_start: Option<usize>,
}

impl<'a> Scanner<'a> {
    pub fn new(name: &'a str, bytes: &'a [u8]) -> Self {
        let mark = "\u{feff}".as_bytes();
        Self { name, bytes, at: if bytes.starts_with(mark) { mark.len() } else { 0 }, binary_start: None }
    }

    pub fn rest(&self) -> &'a [u8] {
        &self.bytes[self.at..]
    }

    /// Moves past `text` if it comes next.
    pub fn eat(&mut self, text: &str) -> bool {
        let is_next = self.rest().starts_with(text.as_bytes());
        self.at += if is_next { text.len() } else { 0 };
        is_next
    }

    /// Moves past a line end. A file that lacks its last one may have been cut within a number.
    pub fn end_line(&mut self) -> Result<()> {
        if self.eat("\n") || self.eat("\r\n") { Ok(()) } else { Err(self.expected("the end of the line")) }
    }

    /// A number in decimal, which is `what`.
    pub fn number(&mut self, what: &str) -> Result<Number> {
        let start = self.at;
        let digits = &self.rest()[..self.rest().iter().take_while(|byte| byte.is_ascii_digit()).count()];
        self.at += digits.len();
        let push = |value: u32, digit: &u8| value.checked_mul(10)?.checked_add((digit - b'0').into());
        match digits.iter().try_fold(0, push) {
            _ if digits.is_empty() => Err(self.expected(what)),
            Some(value) => Ok(Number { value: value as usize, start, end: self.at }),
            None => Err(self.error(start..self.at, "this number does not fit in 32 bits")),
        }
    }

    /// The same after a blank.
    pub fn next_number(&mut self, what: &str) -> Result<Number> {
        if self.eat(" ") { self.number(what) } else { Err(self.expected(what)) }
    }

    /// The same, if the line goes on.
    pub fn optional_number(&mut self, what: &str) -> Result<Option<Number>> {
        self.eat(" ").then(|| self.number(what)).transpose()
    }

    /// A number in binary: seven bits to a byte, the lowest first, with the eighth set if more follow.
    pub fn packed_number(&mut self) -> Result<Number> {
        let (start, mut value) = (self.at, 0u64);
        for shift in (0..u32::BITS).step_by(7) {
            let &byte = self.rest().first().ok_or_else(|| self.expected("a gate"))?;
            self.at += 1;
            value |= u64::from(byte & 0x7f) << shift;
            if let (0..0x80, Ok(value)) = (byte, u32::try_from(value)) {
                return Ok(Number { value: value as usize, start, end: self.at });
            }
        }
        Err(self.error(start..self.at, "this number does not fit in 32 bits"))
    }

    /// The rest of the line, which is a name.
    pub fn name(&mut self) -> Result<&'a str> {
        let start = self.at;
        let name = &self.rest()[..memchr::memchr2(b'\r', b'\n', self.rest()).unwrap_or(self.rest().len())];
        self.at += name.len();
        match str::from_utf8(name) {
            Ok("") => Err(self.expected("a name")),
            Ok(name) => Ok(name),
            Err(_) => Err(self.error(start..start, "this name is not UTF-8 text")),
        }
    }

    /// The file up to its binary part. All that has been read of it has its own offsets.
    pub fn source(&self) -> Source {
        let text = &self.bytes[..self.binary_start.unwrap_or(self.bytes.len())];
        Source::excerpt(self.name, String::from_utf8_lossy(text).into(), 1)
    }

    pub fn expected(&self, what: &str) -> Error {
        let found = match self.rest() {
            [] => "the end of the file".into(),
            [b'\n', ..] | [b'\r', b'\n', ..] => "the end of the line".into(),
            [b' ', ..] => "a blank".into(),
            [byte, ..] if byte.is_ascii_graphic() => format!("`{}`", char::from(*byte)),
            [byte, ..] => format!("the byte {byte:#04x}"),
        };
        self.error(self.at..self.at, format!("expected {what}, found {found}"))
    }

    pub fn error_at(&self, number: Number, message: impl Into<String>) -> Error {
        self.error(number.start..number.end, message)
    }

    fn error(&self, bytes: Range<usize>, message: impl Into<String>) -> Error {
        if self.binary_start.is_some_and(|start| start <= bytes.start) {
            Error::input(format!("{}, at byte {} of `{}`", message.into(), bytes.start, self.name))
        } else {
            Error::at(&self.source().span(bytes), message)
        }
    }
}
