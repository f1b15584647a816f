//! The comments that start with `@`: specs that NuSMV is to skip, and what only looks like one.

use std::ops::Range;

use super::module::Specification;
use super::tokens::{Grammar, TokenKind, Tokens, remark};
use crate::base::{Result, Source, Warning, WarningKind};

const MARK: &str = "--@";
const KEYWORD: &str = "HSSPEC";

pub(super) struct Remarks {
    pub specifications: Vec<Specification>,
    pub warnings: Vec<Warning>,
}

impl Remarks {
    /// A spec starts with `--@ HSSPEC`, and goes on over the `--@` lines right below it.
    pub fn read(source: &Source, comments: &[&str]) -> Result<Self> {
        let (mut found, mut warnings) = (Vec::<Range<usize>>::new(), Vec::new());
        for &comment in comments {
            let (span, text) = (source.span_of(comment), remark(comment).unwrap_or_default().trim_start());
            let (word, rest) = split_word(text);
            let is_marked = comment.starts_with(MARK);
            let is_below = |last: &&mut Range<usize>| {
                let between = &source.text()[last.end..span.bytes.start];
                between.trim().is_empty() && between.matches('\n').count().max(between.matches('\r').count()) == 1
            };
            let mut warn = |message: &str| warnings.push(Warning::at(WarningKind::UnreadSpec, &span, message));
            if is_marked && word == KEYWORD {
                found.push(source.span_of(rest).bytes);
            } else if resembles_keyword(text) {
                warn("this comment is not checked: a spec in a comment starts with exactly `--@ HSSPEC`");
            } else if let Some(last) = found.last_mut().filter(is_below).filter(|_| is_marked) {
                last.end = span.bytes.end;
            } else if !found.is_empty() && ["&", "|", "->", "<->"].iter().any(|sign| text.starts_with(sign)) {
                warn("this comment is not checked: a spec goes on only over the `--@` lines right below it");
            }
        }
        let specifications = found.into_iter().map(|bytes| specification(source, bytes)).collect::<Result<_>>()?;
        Ok(Self { specifications, warnings })
    }
}

fn split_word(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len()))
}

/// Whether `text` starts with the keyword of a spec, or a slip for ours. `spec` in small letters is plain English.
fn resembles_keyword(text: &str) -> bool {
    let (word, rest) = split_word(text.trim_start_matches(['@', ' ']));
    let capitals = word.to_uppercase();
    word == "SPEC"
        || matches!(&*capitals, "CTLSPEC" | "LTLSPEC" | "INVARSPEC" | "PSLSPEC")
        || word.starts_with(KEYWORD)
        || strsim::osa_distance(&capitals, KEYWORD) <= 1
        || capitals == "HS" && split_word(rest.trim_start_matches(['-', ' '])).0.eq_ignore_ascii_case("SPEC")
}

fn specification(source: &Source, bytes: Range<usize>) -> Result<Specification> {
    let (before, formula) = source.text()[..bytes.end].split_at(bytes.start);
    let joined = || Source::new(source.name(), [before, &formula.replace(MARK, "   ")].concat());
    let source = if formula.contains(MARK) { joined() } else { source.clone() };
    let mut tokens = Tokens::new(&source, bytes, Grammar::File);
    let specification = tokens.specification(KEYWORD)?;
    if tokens.kind == TokenKind::End { Ok(specification) } else { Err(tokens.expected("the end of the comment")) }
}
