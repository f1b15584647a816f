//! The C preprocessor, for C and for SMV. What it makes knows where each part was written, so errors point there.

mod condition;
mod headers;
mod macros;
mod tokens;

pub use tokens::Dialect;

use self::macros::Macros;
use self::tokens::{Kind, Token, is_word_char, trimmed};
use crate::base::{Error, HashSet, Origin, Result, Source, Span, with_deep_stack};

const MAX_INCLUDE_DEPTH: usize = 64;
const MAX_INCLUDES: usize = 10_000;

/// Gives the file that an `#include` at some place names.
pub type Load<'a> = dyn FnMut(&str, &Span) -> Result<Source> + 'a;

/// The [`Load`] of a text that is in no folder.
pub fn no_files(name: &str, span: &Span) -> Result<Source> {
    Err(Error::at(span, format!("`{name}` cannot be included, as the model was given as a text"))
        .with_help("`Format::preprocess` takes a function that reads such files"))
}

/// `source` with its directives carried out. SMV without any is left alone.
pub fn preprocess(source: &Source, dialect: Dialect, load: &mut Load) -> Result<Source> {
    if source.is_preprocessed() || dialect == Dialect::Smv && !has_directive(source.text()) {
        return Ok(source.clone());
    }
    let (macros, (text, origins, read_once)) = (Macros::new(dialect), Default::default());
    let mut preprocessor = Preprocessor { dialect, load, macros, text, origins, read_once, includes: 0 };
    let built_in = Source::new("<built-in>", if dialect == Dialect::C { headers::BUILT_IN } else { "" });
    with_deep_stack(|| [&built_in, source].into_iter().try_for_each(|file| preprocessor.file(file, 0)))?;
    let (Preprocessor { text, mut origins, .. }, end) = (preprocessor, source.text().len());
    origins.push(Origin { start: text.len(), written: source.span(end..end), is_copy: false });
    Ok(Source::preprocessed(source.name(), text, origins))
}

fn has_directive(text: &str) -> bool {
    memchr::memchr_iter(b'#', text.as_bytes()).any(|at| {
        let starts_line = text[..at].trim_end_matches([' ', '\t']).chars().next_back().is_none_or(|it| it == '\n');
        let word = text[at + 1..].trim_start_matches([' ', '\t']);
        starts_line && ["define", "include", "if", "undef", "error"].iter().any(|it| word.starts_with(it))
    })
}

/// An `#if` that is not yet closed.
struct Conditional {
    opening: Span,
    is_active: bool,
    /// Whether no later branch can be taken.
    is_settled: bool,
    has_else: bool,
}

struct Preprocessor<'a, 'b> {
    dialect: Dialect,
    load: &'a mut Load<'b>,
    macros: Macros,
    text: String,
    origins: Vec<Origin>,
    /// The texts of the files with `#pragma once`.
    read_once: HashSet<String>,
    includes: usize,
}

impl Preprocessor<'_, '_> {
    fn file(&mut self, source: &Source, depth: usize) -> Result<()> {
        let (mut open, mut pending) = (Vec::<Conditional>::new(), Vec::new());
        for line in tokens::read(source, self.dialect)?.split_inclusive(|it| it.kind == Kind::Newline) {
            let is_active = open.last().is_none_or(|it| it.is_active);
            match trimmed(line) {
                [sign, rest @ ..] if sign.text() == "#" => {
                    self.write(std::mem::take(&mut pending))?;
                    if let [word, rest @ ..] = trimmed(rest)
                        && !self.conditional(word, trimmed(rest), &mut open)?
                        && is_active
                    {
                        self.directive(word, trimmed(rest), depth)?;
                    }
                }
                _ if is_active => pending.extend_from_slice(line),
                _ => {}
            }
        }
        self.write(pending)?;
        open.last().map_or(Ok(()), |it| Err(Error::at(&it.opening, "this is never closed with `#endif`")))
    }

    /// Carries out `word` if it opens, goes on with or closes a conditional, and says whether it does.
    fn conditional(&mut self, word: &Token, rest: &[Token], open: &mut Vec<Conditional>) -> Result<bool> {
        let stray = |why: &str| Error::at(word.place(), format!("`#{}` {why}", word.text()));
        match word.text() {
            "if" | "ifdef" | "ifndef" => {
                let is_settled = open.last().is_some_and(|it| !it.is_active);
                open.push(Conditional { opening: word.place().clone(), is_active: false, is_settled, has_else: false });
            }
            "elif" | "elifdef" | "elifndef" | "else" => {}
            "endif" => return open.pop().map(|_| true).ok_or_else(|| stray("has no `#if`")),
            _ => return Ok(false),
        }
        let innermost = open.last_mut().ok_or_else(|| stray("has no `#if`"))?;
        if std::mem::replace(&mut innermost.has_else, word.text() == "else") {
            return Err(stray("comes after `#else`"));
        }
        innermost.is_active = !innermost.is_settled
            && match word.text().trim_start_matches("el") {
                "if" => condition::holds(rest, &mut self.macros, word.place())?,
                "ifdef" => self.macros.has(macro_name(word, rest)?.text()),
                "ifndef" => !self.macros.has(macro_name(word, rest)?.text()),
                _ => true,
            };
        innermost.is_settled |= innermost.is_active;
        Ok(true)
    }

    fn directive(&mut self, word: &Token, rest: &[Token], depth: usize) -> Result<()> {
        match word.text() {
            "define" => self.macros.define(macro_name(word, rest)?, &rest[1..])?,
            "undef" => self.macros.remove(macro_name(word, rest)?.text()),
            "include" => self.include(word, rest, depth)?,
            "error" => return Err(Error::at(word.place(), format!("#error {}", spelled(rest)))),
            "pragma" if spelled(rest) == "once" => _ = self.read_once.insert(word.spelling.source.text().into()),
            // These only steer a compiler or its messages.
            "pragma" | "line" | "warning" | "ident" => {}
            number if number.starts_with(|it: char| it.is_ascii_digit()) => {}
            other => {
                let error = Error::at(word.place(), format!("there is no directive `#{other}`"));
                return Err(error.with_any_help((self.dialect == Dialect::Smv).then_some("a comment starts with `--`")));
            }
        }
        Ok(())
    }

    fn include(&mut self, word: &Token, rest: &[Token], depth: usize) -> Result<()> {
        let place = rest.first().zip(rest.last()).map_or(word.place().clone(), |(a, b)| a.place().through(b.place()));
        self.includes += 1;
        if depth >= MAX_INCLUDE_DEPTH || self.includes > MAX_INCLUDES {
            let message = format!("at most {MAX_INCLUDES} files may be included, and at most {MAX_INCLUDE_DEPTH} deep");
            return Err(Error::at(&place, message).with_help("a file that includes itself needs `#pragma once`"));
        }
        let is_macro = rest.first().is_some_and(|it| it.kind == Kind::Name);
        let text = if is_macro { spelled(&self.macros.expand(rest.into(), 0)?) } else { spelled(rest) };
        let between = |open, close| text.strip_prefix(open)?.strip_suffix(close);
        let (system, own) = (between('<', '>'), between('"', '"'));
        let name = system.or(own).ok_or_else(|| Error::at(&place, "expected the name of a file, in quotes"))?;
        let file = match self.dialect == Dialect::C && (system.is_some() || headers::is_standard(name)) {
            true => Source::new(format!("<{name}>"), headers::text(name)),
            false => (self.load)(name, &place)?,
        };
        if !self.read_once.contains(file.text()) {
            self.file(&file, depth + 1)?;
            // Its last line may have no end.
            self.write(vec![Token::made(Kind::Newline, "\n".into(), &place)])?;
        }
        Ok(())
    }

    fn write(&mut self, tokens: Vec<Token>) -> Result<()> {
        for token in self.macros.expand(tokens, 0)? {
            // What is left of a comment, or of the lines that a backslash joins inside quotes.
            let changed = match token.kind {
                Kind::Comment => Some(" ".into()),
                Kind::Other if token.text().contains('\n') => {
                    Some(token.text().replace("\\\r\n", "").replace("\\\n", ""))
                }
                _ => None,
            };
            let (is_copy, text) =
                (token.site.is_none() && changed.is_none(), changed.as_deref().unwrap_or(token.text()));
            match self.origins.last_mut() {
                Some(last) if is_copy && last.is_copy && last.written.is_followed_by(&token.spelling) => {
                    last.written.bytes.end = token.spelling.bytes.end;
                }
                _ => {
                    if self.text.chars().next_back().zip(text.chars().next()).is_some_and(would_join) {
                        self.origins.push(Origin {
                            start: self.text.len(),
                            written: token.place().clone(),
                            is_copy: false,
                        });
                        self.text.push(' ');
                    }
                    self.origins.push(Origin { start: self.text.len(), written: token.place().clone(), is_copy });
                }
            }
            self.text.push_str(text);
        }
        Ok(())
    }
}

/// Whether two tokens that end and start so would be read as one, as `-` and `-1` would be a comment of SMV.
fn would_join((left, right): (char, char)) -> bool {
    is_word_char(left) && is_word_char(right) || left == right && "+-&|".contains(left)
}

fn macro_name<'a>(word: &Token, rest: &'a [Token]) -> Result<&'a Token> {
    let missing = || Error::at(word.place(), format!("`#{}` takes the name of a macro", word.text()));
    rest.first().filter(|it| it.kind == Kind::Name).ok_or_else(missing)
}

fn spelled(tokens: &[Token]) -> String {
    tokens.iter().map(Token::text).collect()
}
