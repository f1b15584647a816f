//! Errors, with the source line and a caret.

use annotate_snippets::renderer::Renderer;
use annotate_snippets::{AnnotationKind, Group, Level, Origin, Snippet};

use super::page::{Text, indented};
use crate::base::{Error, Span};
use crate::report::style::clip;

/// How many bytes of a line are kept on each side of the caret, since a generated file may be one line of megabytes.
const CONTEXT: usize = 300;
const MAX_MESSAGE: usize = 1000;

impl Text<'_> {
    /// The error, its place, its advice, and the run that leads to it.
    pub fn error(&self, error: &Error) -> String {
        let render = |group: Group| Renderer::styled().term_width(self.width).render(&[group]) + "\n";
        let title = |message: String| Group::with_title(Level::ERROR.primary_title(message));
        let Error::Input(diagnostic) = error else { return render(title(clip(error, MAX_MESSAGE))) };
        let mut group = title(clip(&diagnostic.message, MAX_MESSAGE));
        let written = diagnostic.span.as_ref().map(Span::written);
        if let Some(span) = &written {
            group = with_source(group, span);
        }
        let help = diagnostic.help.iter().map(|help| Level::HELP.message(clip(help, MAX_MESSAGE)));
        let mut text = render(group.elements(help));
        if let Some(run) = &diagnostic.run {
            text += "the run that leads there:\n";
            text += &indented(self.run_lines(run, self.room()));
        }
        text
    }
}

fn with_source<'a>(group: Group<'a>, span: &'a Span) -> Group<'a> {
    let (text, at, position) = (span.source.text(), span.bytes.start, span.position());
    let line_start = text[..at].rfind('\n').map_or(0, |end| end + 1);
    let line_end = text[at..].find(['\n', '\r']).map_or(text.len(), |length| at + length);
    let start = text.ceil_char_boundary(line_start.max(at.saturating_sub(CONTEXT)));
    let end = text.floor_char_boundary(line_end.min(at + CONTEXT));
    let caret = AnnotationKind::Primary.span(at - start..span.bytes.end.min(end) - start);
    let snippet = Snippet::source(&text[start..end]).line_start(position.line).annotation(caret);
    match start == line_start {
        true => group.element(snippet.path(span.source.name())),
        // The snippet would count the column from where the line was cut.
        false => group
            .element(Origin::path(span.source.name()).line(position.line).char_column(position.column))
            .element(snippet),
    }
}
