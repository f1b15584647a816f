//! The `.kripke` format: a line for each state.

use std::borrow::Cow;
use std::fmt;

use nom::Parser;
use nom::bytes::complete::tag;
use nom::character::complete::char;
use nom::combinator::consumed;

use super::cursor::{Cursor, Parsed, is_blank, is_line_end, run_of, word_of};
use crate::base::{Result, Source, budget};
use crate::model::{Builder, Kripke};
use crate::syntax::names::{is_name_char, quote, quoted};

pub(super) fn read(source: &Source, start: &[String]) -> Result<Kripke> {
    let mut builder = Builder::default();
    read_lines(source, &mut builder, |_| ())?;
    builder.finish(start, |wanted| {
        // Places are not kept, so an error costs a second reading.
        let mut first = None;
        let note = |state: &Name| {
            if first.is_none() && state.text == wanted {
                first = Some(source.span_of(state.written));
            }
        };
        read_lines(source, &mut Builder::default(), note).ok().and(first)
    })
}

/// Reads the file into `builder`, and shows `mentioned` each name of a state.
fn read_lines(source: &Source, builder: &mut Builder, mut mentioned: impl FnMut(&Name)) -> Result<()> {
    let (mut cursor, mut labels) = (Cursor::new(source), Vec::new());
    loop {
        budget::tick(1)?;
        cursor.take(run_of(char::is_whitespace));
        match cursor.peek() {
            None => return Ok(()),
            Some(b'#') => {
                cursor.take(run_of(|c| !is_line_end(c)));
                continue;
            }
            _ => {}
        }
        let head = cursor.expect(name, "a state, `init` or `props`")?;
        cursor.take(run_of(is_blank));
        if cursor.peek() == Some(b'{') || cursor.rest.starts_with("->") {
            mentioned(&head);
            let key = builder.key(&head.text);
            if cursor.eat(b'{') {
                names(&mut cursor, |label| labels.push(builder.draft.proposition(&label.text)))?;
                cursor.expect(char('}'), "a proposition or `}`")?;
                if builder.declare(key, &head.text, &mut labels).is_none() {
                    let help = format!("to add edges, leave out the braces: `{} -> ...`", head.written);
                    return Err(cursor.error_at(head.written, Builder::declared_twice(&head.text)).with_help(help));
                }
                cursor.take(run_of(is_blank));
            }
            if cursor.take(tag("->")).is_none() {
                end_of_line(&cursor, "`->` or the end of the line", LINE_HELP)?;
                continue;
            }
            names(&mut cursor, |target| {
                mentioned(&target);
                builder.edge_from(key, &target.text);
            })?;
        } else if head.written == "init" {
            names(&mut cursor, |state| {
                mentioned(&state);
                builder.initial(&state.text);
            })?;
        } else if head.written == "props" {
            names(&mut cursor, |proposition| _ = builder.proposition(&proposition.text))?;
        } else {
            return Err(cursor.expected("`{` or `->` after a state").with_help(LINE_HELP));
        }
        end_of_line(&cursor, "a name or the end of the line", LINE_HELP)?;
    }
}

const LINE_HELP: &str = "a line reads `v0 {p q} -> v1 v2`; quote names with other signs than letters, digits and `_`";

pub(in crate::model) fn end_of_line(cursor: &Cursor, expected: &str, help: &str) -> Result<()> {
    let before = || &cursor.source.text()[..cursor.source.text().len() - cursor.rest.len()];
    match cursor.peek() {
        None | Some(b'\n' | b'\r') => Ok(()),
        Some(b'#') if before().ends_with(is_blank) => Ok(()),
        Some(b'#') => Err(cursor.error("a comment needs a blank before its `#`")),
        _ => Err(cursor.expected(expected).with_help(help)),
    }
}

/// Reads names with blanks or commas between them.
#[inline]
pub(in crate::model) fn names<'a>(cursor: &mut Cursor<'a>, mut each: impl FnMut(Name<'a>)) -> Result<()> {
    loop {
        budget::tick(2)?;
        cursor.take(run_of(|c| c == ',' || is_blank(c)));
        match cursor.take(name) {
            Some(name) => each(name),
            None if cursor.peek() == Some(b'"') => return Err(cursor.error("this quote is not closed on its line")),
            None => return Ok(()),
        }
    }
}

/// The names in `text`, which has blanks or commas between them. A name with either of those is in double quotes.
pub(crate) fn split_names(mut text: &str) -> Option<Vec<Cow<'_, str>>> {
    let separates = |c: char| c == ',' || c.is_whitespace();
    let mut found = Vec::new();
    loop {
        text = text.trim_start_matches(separates);
        if text.is_empty() {
            return Some(found);
        }
        let (rest, name) = match text.starts_with('"') {
            true => quoted(text).ok()?,
            false => word_of(|c| !separates(c)).map(Cow::Borrowed).parse(text).ok()?,
        };
        found.push(name);
        text = rest;
    }
}

pub(in crate::model) struct Name<'a> {
    pub written: &'a str,
    pub text: Cow<'a, str>,
}

#[inline(always)]
pub(in crate::model) fn name(input: &str) -> Parsed<'_, Name<'_>> {
    match word_of(|c| c.is_ascii_alphanumeric() || c == '_' || !c.is_ascii() && is_name_char(c))(input) {
        Ok((rest, written)) => Ok((rest, Name { written, text: written.into() })),
        Err(error) if !input.starts_with('"') => Err(error),
        Err(_) => consumed(quoted).map(|(written, text)| Name { written, text }).parse(input),
    }
}

/// Shows a name as this format writes it: in quotes, unless it needs none.
pub(crate) struct Quoted<'a>(pub &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match !self.0.is_empty() && self.0.chars().all(is_name_char) {
            true => f.write_str(self.0),
            false => f.write_str(&quote(self.0)),
        }
    }
}
