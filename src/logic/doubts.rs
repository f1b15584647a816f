//! Gathers what is doubtful in the text of properties, and keeps what is worth a warning.

use crate::base::{HashSet, Span, Warning, WarningKind};

/// One reading of a comparison. A macro, a loop or a module has its comparisons read once for each use.
#[derive(Clone, Debug)]
pub struct Compared {
    /// Where it was written.
    pub span: Span,
    /// The message, if the types of its sides settle it.
    pub settled: Option<String>,
}

/// The doubts about the properties so far.
#[derive(Default)]
pub(crate) struct Doubts {
    warnings: Vec<Warning>,
    /// The comparisons that some use leaves open. Where others are settled, that is the edge of a family and no slip.
    open: HashSet<Address>,
    /// Keeps the texts of those comparisons from being freed, and their addresses from being used again.
    spans: Vec<Span>,
}

/// The address and the length of a stretch of text.
type Address = (usize, usize);

fn address(span: &Span) -> Address {
    (span.text().as_ptr() as usize, span.bytes.len())
}

impl Doubts {
    /// Notes what was found in reading `property`, or with none a fairness constraint.
    pub fn add(&mut self, property: Option<&str>, mut warnings: Vec<Warning>, comparisons: Vec<Compared>) {
        for Compared { span, settled } in comparisons {
            match settled {
                Some(message) => warnings.push(Warning::at(WarningKind::ConstantComparison, &span, message)),
                None if self.open.insert(address(&span)) => self.spans.push(span),
                None => {}
            }
        }
        let mut seen = HashSet::default();
        warnings.retain(|warning| seen.insert(warning.span.as_ref().map(address)));
        self.warnings.extend(warnings.into_iter().map(|it| Warning { property: property.map(Into::into), ..it }));
    }

    /// One warning for each property and each doubtful place in it.
    pub fn into_warnings(mut self) -> Vec<Warning> {
        self.warnings.retain(|warning| !warning.span.as_ref().is_some_and(|span| self.open.contains(&address(span))));
        self.warnings
    }
}
