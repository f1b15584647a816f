//! Names, bare and in quotes, as formulas and models write them.

use std::borrow::Cow;

use nom::branch::alt;
use nom::bytes::complete::{is_not, tag, take_while1};
use nom::character::complete::char;
use nom::combinator::recognize;
use nom::multi::many0_count;
use nom::sequence::delimited;
use nom::{IResult, Parser};
use unicode_width::UnicodeWidthChar;

/// Whether `c` may stand in a model's bare name: a letter of any script with its marks, a digit or `_`.
pub fn is_name_char(c: char) -> bool {
    let is_mark = || matches!(c, '\u{300}'..='\u{1fff}' | '\u{3099}' | '\u{309a}') && c.width() == Some(0);
    c.is_alphanumeric() || c == '_' || is_mark()
}

/// Whether `c` is a raised digit, letter or sign.
pub fn is_superscript(c: char) -> bool {
    matches!(c, '²' | '³' | '¹' | 'ʰ'..='ʸ' | 'ˡ'..='ˣ' | 'ᴬ'..='ᵡ' | 'ᶛ'..='ᶿ' | '⁰'..='ⁿ')
}

/// Whether `c` may stand in a bare name of a formula, where a superscript is a power.
#[inline]
pub fn is_word_char(c: char) -> bool {
    is_name_char(c) && (c.is_ascii() || !is_superscript(c))
}

/// Reads a bare name of a formula.
pub fn bare(input: &str) -> IResult<&str, &str, ()> {
    take_while1(is_word_char)(input)
}

/// Reads a name in double quotes, on one line. `\"` and `\\` are escapes; any other backslash is itself.
pub fn quoted(input: &str) -> IResult<&str, Cow<'_, str>, ()> {
    let inside = recognize(many0_count(alt((is_not("\"\\\n"), tag("\\\""), tag("\\\\"), tag("\\")))));
    delimited(char('"'), inside, char('"')).map(unescape).parse(input)
}

/// The name that `text` is, in quotes or not.
pub fn unquoted(text: &str) -> Cow<'_, str> {
    if let Ok(("", name)) = quoted(text) { name } else { text.into() }
}

/// Reads a text in single quotes, on one line, with its quotes.
pub fn single_quoted(input: &str) -> IResult<&str, &str, ()> {
    recognize((char('\''), many0_count(is_not("'\n")), char('\''))).parse(input)
}

fn unescape(inside: &str) -> Cow<'_, str> {
    if !inside.contains('\\') {
        return inside.into();
    }
    inside.split("\\\\").map(|piece| piece.replace("\\\"", "\"")).collect::<Vec<_>>().join("\\").into()
}

/// `name` in double quotes, as [`quoted`] reads it.
pub fn quote(name: &str) -> String {
    format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoted_names_read_back() {
        for name in ["", "cpu 0", "pc = \"a\"", "/\\ x", "\\", "\\\"", "a\\\\\"b"] {
            assert_eq!(quoted(&quote(name)), Ok(("", name.into())));
        }
        assert_eq!(quoted(r#""/\ x" y"#), Ok((" y", r"/\ x".into())));
    }

    #[test]
    fn bare_names_keep_their_marks() {
        for name in ["état1", "e\u{301}tat", "状态2", "स्थिति"] {
            assert_eq!(bare(name), Ok(("", name)));
        }
    }
}
