//! The syntax tree of a preprocessed file, by lang-c.

use lang_c::ast::{Attribute, Expression, Label, TranslationUnit, UnaryOperator, UnaryOperatorExpression};
use lang_c::driver::{Config, SyntaxError, parse_preprocessed};
use lang_c::span;
use lang_c::visit::{self, Visit};

use crate::base::{Error, HashSet, Interner, Result, Source, budget};
use crate::model::lists::dynamics::OWN_ATOMS;

/// The parser recurses, so these keep it within its stack: the brackets that may be open, and the bytes other than
/// white space in one declaration or function.
const MAX_BRACKETS: usize = 200;
const MAX_FUNCTION: usize = 100_000;

/// It tries two readings of each `++` and `--` in an expression and of each `[` that is open, and cannot be stopped.
const MAX_DOUBLINGS: usize = 10;

/// The stack that a byte may take, as in a long row of `!`.
const STACK_PER_BYTE: usize = 4096;

/// The tree, and what is known of it as a whole.
pub(super) fn unit(source: &Source) -> Result<(TranslationUnit, Survey)> {
    budget::tick(50 * source.text().len())?;
    let parsed =
        parse_preprocessed(&Config::with_gcc(), source.text().into()).map_err(|error| complaint(source, &error))?;
    let mut survey = Survey::default();
    survey.visit_translation_unit(&parsed.unit);
    match survey.refusal.take() {
        Some((message, place)) => Err(Error::at(&source.span(place.start..place.end), message)),
        None => Ok((parsed.unit, survey)),
    }
}

/// The stack that reading `source` may take, unless that is past the limits.
pub(super) fn stack_for(source: &Source) -> Result<usize> {
    let (mut largest, mut indices, mut increments) = (0, 0usize, 0);
    let (mut open, mut size, mut quote, mut bytes) = (0usize, 0, None, source.text().bytes().enumerate());
    while let Some((at, byte)) = bytes.next() {
        match (byte, quote) {
            (b'\\', Some(_)) => _ = bytes.next(),
            (_, Some(opening)) => quote = (byte != opening && byte != b'\n').then_some(opening),
            (b'"' | b'\'', _) => quote = Some(byte),
            (b'(' | b'[' | b'{', _) => (open, indices) = (open + 1, indices + usize::from(byte == b'[')),
            (b')' | b']' | b'}', _) => {
                (open, indices) = (open.saturating_sub(1), indices.saturating_sub(usize::from(byte == b']')))
            }
            (b'+' | b'-', _) if source.text().as_bytes().get(at + 1) == Some(&byte) => increments += 1,
            (b';' | b',', _) => increments = 0,
            _ => {}
        }
        size = if open == 0 && matches!(byte, b';' | b'}') { 0 } else { size + usize::from(byte.is_ascii_graphic()) };
        largest = size.max(largest);
        if open > MAX_BRACKETS || size > MAX_FUNCTION {
            let message = format!("a function may have {MAX_FUNCTION} characters, and brackets {MAX_BRACKETS} deep");
            return Err(Error::at(&source.span(at..at + 1), message));
        }
        if indices.max(increments) > MAX_DOUBLINGS {
            let message =
                format!("an expression may have {MAX_DOUBLINGS} of `++` and `--`, and `[` {MAX_DOUBLINGS} deep");
            return Err(Error::at(&source.span(at..at + 1), message));
        }
    }
    Ok(largest * STACK_PER_BYTE)
}

fn complaint(source: &Source, error: &SyntaxError) -> Error {
    let at = source.text().floor_char_boundary(error.offset);
    let (before, rest) = source.text().split_at(at);
    let is_word = |it: char| it.is_alphanumeric() || it == '_';
    let start = if rest.starts_with(is_word) { at } else { before.trim_end_matches(is_word).len() };
    let word = source.text()[start..].split(|it| !is_word(it)).next().unwrap_or_default();
    let token = if word.is_empty() { &rest[..rest.chars().next().map_or(0, char::len_utf8)] } else { word };
    if error.expected.contains("<typedef_name>") && error.expected.len() == 1 {
        return Error::at(&source.span_of(token), format!("`{token}` is not the name of a type"))
            .with_help("the system's headers are not read; `bool` needs `#include <stdbool.h>`");
    }
    let wanted = [";", ")", "]", "}"].into_iter().find(|it| error.expected.contains(it));
    let found = if token.is_empty() { "the end of the file".into() } else { format!("`{}`", token.escape_debug()) };
    let message = match wanted {
        Some(wanted) => format!("expected `{wanted}` or more of this, found {found}"),
        None => format!("{found} cannot stand here in C"),
    };
    let earlier = source.text()[..start].trim_end_matches([' ', '\t', '*']);
    let name = &earlier[earlier.trim_end_matches(is_word).len()..];
    let starts_statement =
        earlier[..earlier.len() - name.len()].trim_end().chars().next_back().is_none_or(|it| "{};(,".contains(it));
    let help = format!("`{name}` is not declared as a type; the system's headers are not read");
    Error::at(&source.span_of(token), message)
        .with_any_help((starts_statement && !name.is_empty() && !word.is_empty()).then_some(help))
}

#[derive(Default)]
pub(super) struct Survey {
    pub labels: Interner<String>,
    /// The names that follow a `&` anywhere.
    pub addressed: HashSet<String>,
    refusal: Option<(String, span::Span)>,
}

impl<'a> Visit<'a> for Survey {
    fn visit_unary_operator_expression(&mut self, unary: &'a UnaryOperatorExpression, place: &'a span::Span) {
        if let (UnaryOperator::Address, Expression::Identifier(name)) = (&unary.operator.node, &unary.operand.node) {
            self.addressed.insert(name.node.name.clone());
        }
        visit::visit_unary_operator_expression(self, unary, place);
    }

    fn visit_label(&mut self, label: &Label, _: &span::Span) {
        let Label::Identifier(name) = label else { return };
        if OWN_ATOMS.contains(&&*name.node.name) {
            self.refusal = Some((
                format!("`{}` means something else in properties, so no label has that name", name.node.name),
                name.span,
            ));
        }
        self.labels.intern(name.node.name.clone());
    }

    /// These run code that no call names.
    fn visit_attribute(&mut self, attribute: &Attribute, _: &span::Span) {
        let name = &attribute.name;
        if matches!(name.node.trim_matches('_'), "cleanup" | "constructor" | "destructor") {
            self.refusal = Some((format!("the attribute `{}` is outside the C that is checked", name.node), name.span));
        }
    }
}
