//! The tokens of DOT.

use std::borrow::Cow;

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::{tag, tag_no_case, take_until};
use nom::character::complete::{char, digit0, digit1};
use nom::combinator::{not, opt, recognize, verify};
use nom::multi::many0_count;
use nom::sequence::{preceded, terminated};

use crate::model::formats::cursor::{Parsed, backslash_string, is_line_end, run_of, word_of};

/// A name or a value as it is written: bare, in quotes, in `<>`, or as strings joined by `+`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Id<'a>(pub &'a str);

impl<'a> Id<'a> {
    pub fn is_html(self) -> bool {
        self.0.starts_with('<')
    }

    pub fn is_bare(self) -> bool {
        !self.0.starts_with(['"', '<'])
    }

    /// Its value in Graphviz, which undoes only `\"` and a backslash before a line break.
    pub fn text(self) -> Cow<'a, str> {
        let Ok((mut rest, first)) = string(self.0) else { return self.0.into() };
        let mut text = Cow::Borrowed(first);
        while let Ok((after, more)) = further_string(rest) {
            text.to_mut().push_str(more);
            rest = after;
        }
        if self.is_html() {
            return text;
        }
        unescaped(text, |escape| match escape {
            '"' => Some("\""),
            '\n' => Some(""),
            _ => None,
        })
    }

    /// Like [`Self::text`], with `\\` undone too, so that any name can be written.
    pub fn name(self) -> Cow<'a, str> {
        unescaped(self.text(), |escape| (escape == '\\').then_some("\\"))
    }
}

/// `text` with its `meaning` for each escape that has one.
pub(super) fn unescaped<'a, 'b>(text: Cow<'a, str>, meaning: impl Fn(char) -> Option<&'b str>) -> Cow<'a, str> {
    if !text.contains('\\') {
        return text;
    }
    let (mut plain, mut chars) = (String::new(), text.chars().filter(|&c| c != '\r'));
    while let Some(c) = chars.next() {
        match (c == '\\').then(|| chars.next()).flatten() {
            None => plain.push(c),
            Some(escape) => match meaning(escape) {
                Some(meaning) => plain.push_str(meaning),
                None => plain.extend([c, escape]),
            },
        }
    }
    plain.into()
}

pub(super) fn id(input: &str) -> Parsed<'_, Id<'_>> {
    alt((identifier, numeral, recognize((string, many0_count(further_string))))).map(Id).parse(input)
}

/// White space and comments.
#[inline]
pub(super) fn blanks(mut input: &str) -> Parsed<'_, ()> {
    loop {
        (input, _) = run_of(|c| c.is_whitespace())(input)?;
        if !input.starts_with(['/', '#']) {
            return Ok((input, ()));
        }
        let line = recognize((alt((tag("//"), tag("#"))), run_of(|c| !is_line_end(c))));
        let block = recognize((tag("/*"), take_until("*/"), tag("*/")));
        match alt((line, block)).parse(input) {
            Ok((rest, _)) => input = rest,
            Err(_) => return Ok((input, ())),
        }
    }
}

#[inline]
pub(super) fn keyword<'a>(word: &'static str) -> impl Parser<&'a str, Output = &'a str, Error = ()> {
    // The first letter rules out nearly every statement.
    let starts = move |input: &'a str| match input.bytes().next().map(|byte| byte.to_ascii_lowercase()) {
        first if first == word.bytes().next() => Ok((input, ())),
        _ => Err(nom::Err::Error(())),
    };
    nom::sequence::delimited(starts, tag_no_case(word), not(word_of(is_letter)))
}

/// Whether `c` is an arrow or a part of one, as word processors and slides have them.
pub(super) fn is_arrow(c: char) -> bool {
    let is_whole =
        matches!(c, '←'..='⇿' | '➔'..='➾' | '⟰'..='⟿' | '⤀'..='⥿' | '⬀'..='⬑' | '⭠'..='⮯' | '🠀'..='\u{1f8ff}');
    is_whole || matches!(c, '‐'..='―' | '−' | '─' | '▶' | '►' | '－' | '＞')
}

fn is_letter(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || !c.is_ascii() && !c.is_whitespace()
}

fn identifier(input: &str) -> Parsed<'_, &str> {
    verify(word_of(is_letter), |word: &str| !word.starts_with(|c: char| c.is_ascii_digit())).parse(input)
}

/// Graphviz reads `1a` and `1.2.3` as two names each, which is never what was meant.
fn numeral(input: &str) -> Parsed<'_, &str> {
    let unsigned = alt((recognize((digit1, opt((char('.'), digit0)))), recognize((char('.'), digit1))));
    terminated(recognize((opt(char('-')), unsigned)), not(word_of(|c| c == '.' || is_letter(c)))).parse(input)
}

fn string(input: &str) -> Parsed<'_, &str> {
    alt((backslash_string, html_string)).parse(input)
}

fn further_string(input: &str) -> Parsed<'_, &str> {
    preceded((blanks, char('+'), blanks), backslash_string).parse(input)
}

/// The text between `<` and the `>` that matches it.
fn html_string(input: &str) -> Parsed<'_, &str> {
    let (body, _) = char('<')(input)?;
    let mut depth = 1;
    let closes = |byte| {
        depth += i64::from(byte == b'<') - i64::from(byte == b'>');
        depth == 0
    };
    let end = body.bytes().position(closes).ok_or(nom::Err::Error(()))?;
    Ok((&body[end + 1..], &body[..end]))
}
