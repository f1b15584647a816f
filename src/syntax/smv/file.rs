//! Reads an SMV file.

use super::module::{Item, Module, Specification};
use super::remarks::Remarks;
use super::tokens::{Grammar, TokenKind, Tokens};
use super::twins::Twins;
use crate::base::{Result, Source, Warning};
use crate::syntax::preprocessor::{Dialect, no_files, preprocess};

/// An SMV file as it was written.
pub(crate) struct File {
    pub modules: Vec<Module>,
    pub twins: Twins,
    /// About the comments that look like specs.
    pub warnings: Vec<Warning>,
}

impl File {
    pub fn parse(source: &Source) -> Result<Self> {
        let source = &preprocess(source, Dialect::Smv, &mut no_files)?;
        let file = Self::with_twins(source, Twins::default())?;
        let twins = Twins::among(file.modules.iter().flat_map(Module::declared));
        if twins.is_empty() { Ok(file) } else { Self::with_twins(source, twins) }
    }

    fn with_twins(source: &Source, twins: Twins) -> Result<Self> {
        let mut tokens = Tokens::new(source, 0..source.text().len(), Grammar::File);
        tokens.twins = twins;
        let mut modules = vec![tokens.module()?];
        while tokens.kind != TokenKind::End {
            modules.push(tokens.module()?);
        }
        let Remarks { specifications, warnings } = Remarks::read(source, &tokens.remarks)?;
        for specification in specifications {
            let start = specification.span.bytes.start;
            let enclosing = modules.iter().rposition(|module| module.name.span().bytes.start < start);
            let main = || modules.iter().position(|module| module.name.as_name() == Some("main"));
            let module = enclosing.or_else(main).unwrap_or(0);
            insert(specification, &mut modules[module].items);
        }
        Ok(Self { modules, twins: tokens.twins, warnings })
    }
}

/// Adds a spec from a comment to `items`, or to the `FOR` among them in which it was written.
fn insert(specification: Specification, items: &mut Vec<Item>) {
    let start = specification.span.bytes.start;
    match items.iter_mut().find(|item| matches!(item, Item::For(.., span) if span.bytes.contains(&start))) {
        Some(Item::For(_, body, _)) => insert(specification, body),
        _ => items.push(Item::Specification(specification)),
    }
}
