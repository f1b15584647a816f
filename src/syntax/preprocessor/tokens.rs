//! The tokens of the C preprocessor. Blanks are tokens too, so that text with no macro comes out as it went in.

use std::rc::Rc;

use crate::base::{Error, Result, Source, Span, budget};

/// The language around the directives.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    C,
    /// It has comments of its own, and no character constants.
    Smv,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Name,
    /// White space or a comment that the parser can pass.
    Blank,
    /// A comment of C, or a backslash that joins two lines. It comes out as a space.
    Comment,
    Newline,
    Other,
}

#[derive(Clone)]
pub(super) struct Token {
    pub kind: Kind,
    pub spelling: Span,
    /// The use of the outermost macro that it comes from.
    pub site: Option<Span>,
    /// The macros that it comes from, which it does not start again.
    pub hidden: Option<Rc<[Rc<str>]>>,
}

const LONG_SIGNS: [&str; 12] = ["...", "##", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "++", "--"];

impl Token {
    /// One that is written nowhere.
    pub fn made(kind: Kind, text: String, site: &Span) -> Self {
        let length = text.len();
        let spelling = Source::excerpt("", text, 1).span(0..length);
        Self { kind, spelling, site: Some(site.clone()), hidden: None }
    }

    pub fn text(&self) -> &str {
        self.spelling.text()
    }

    /// Where errors about it point.
    pub fn place(&self) -> &Span {
        self.site.as_ref().unwrap_or(&self.spelling)
    }

    pub fn is_blank(&self) -> bool {
        matches!(self.kind, Kind::Blank | Kind::Comment | Kind::Newline)
    }

    pub fn hidden(&self) -> &[Rc<str>] {
        self.hidden.as_deref().unwrap_or_default()
    }
}

/// `tokens` without the blanks at their ends.
pub(super) fn trimmed(tokens: &[Token]) -> &[Token] {
    let end = tokens.iter().rposition(|it| !it.is_blank()).map_or(0, |last| last + 1);
    &tokens[tokens[..end].iter().take_while(|it| it.is_blank()).count()..end]
}

pub(super) fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

pub(super) fn read(source: &Source, dialect: Dialect) -> Result<Vec<Token>> {
    let (mut tokens, mut rest) = (Vec::new(), source.text());
    while !rest.is_empty() {
        budget::tick(5)?;
        let unclosed = || Error::at(&source.span_of(&rest[..2]), "this comment is never closed");
        let (kind, length) = first(rest, dialect).ok_or_else(unclosed)?;
        tokens.push(Token { kind, spelling: source.span_of(&rest[..length]), site: None, hidden: None });
        rest = &rest[length..];
    }
    Ok(tokens)
}

/// The kind and the length of the token that `text` starts with, unless that is a comment with no end.
pub(super) fn first(text: &str, dialect: Dialect) -> Option<(Kind, usize)> {
    let run = |is_in: fn(char) -> bool| text.find(|c| !is_in(c)).unwrap_or(text.len());
    let through = |from: usize, end: &str| Some(from + text[from..].find(end)? + end.len());
    let (letter, is_smv) = (text.chars().next()?, dialect == Dialect::Smv);
    Some(match letter {
        '\n' => (Kind::Newline, 1),
        _ if letter.is_whitespace() => (Kind::Blank, run(|c| c.is_whitespace() && c != '\n')),
        '/' if is_smv && text.starts_with("/--") => (Kind::Blank, through(3, "--/")?),
        // A spec follows, which may have macros.
        '-' if is_smv && text.starts_with("--@") => (Kind::Other, 3),
        '-' if is_smv && text.starts_with("--") => (Kind::Blank, run(|c| c != '\n')),
        '/' if text.starts_with("/*") => (Kind::Comment, through(2, "*/")?),
        '/' if text.starts_with("//") => {
            let mut ends = text.match_indices('\n').map(|(at, _)| at);
            (
                Kind::Comment,
                ends.find(|&at| !text[..at].trim_end_matches([' ', '\t', '\r']).ends_with('\\')).unwrap_or(text.len()),
            )
        }
        '\\' if text[1..].trim_start_matches([' ', '\t', '\r']).starts_with('\n') => (Kind::Comment, through(1, "\n")?),
        '"' => (Kind::Other, quoted(text, letter)),
        '\'' if !is_smv => (Kind::Other, quoted(text, letter)),
        '0'..='9' => (Kind::Other, run(is_word_char)),
        _ if is_word_char(letter) => (Kind::Name, run(is_word_char)),
        _ => {
            (Kind::Other, LONG_SIGNS.iter().find(|it| text.starts_with(**it)).map_or(letter.len_utf8(), |it| it.len()))
        }
    })
}

/// The length up to the closing `quote`. A quote that its line does not close stands alone.
fn quoted(text: &str, quote: char) -> usize {
    let mut letters = text.char_indices().skip(1);
    while let Some((at, letter)) = letters.next().filter(|it| it.1 != '\n') {
        if letter == quote {
            return at + 1;
        } else if letter == '\\' {
            // The end of a line may have two characters.
            letters.find(|it| it.1 != '\r');
        }
    }
    1
}
