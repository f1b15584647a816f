//! What the property language asks of a model: the meaning of its names.

use std::sync::Arc;

use super::Atom;
use crate::base::{AtomId, HashMap, Result, Span};

/// The names that formulas may use.
pub trait Vocabulary {
    /// The atom of the proposition `name`, given without quotes. For a name that the model does not declare, the
    /// error points at `span` and suggests another. [`Atom::named`] builds the result.
    fn proposition(&mut self, name: &str, span: &Span) -> Result<Atom>;

    /// Whether `name` means something in the model, so that no macro may have it.
    fn declares(&self, name: &str) -> bool;
}

/// The vocabulary for when there is no model: every name is a proposition.
#[derive(Clone, Debug, Default)]
pub struct OpenVocabulary {
    atoms: HashMap<String, Atom>,
}

impl Vocabulary for OpenVocabulary {
    fn proposition(&mut self, name: &str, _: &Span) -> Result<Atom> {
        let id = AtomId::new(self.atoms.len());
        Ok(self.atoms.entry_ref(name).or_insert_with(|| Atom::named(id, name)).clone())
    }

    fn declares(&self, _: &str) -> bool {
        false
    }
}

impl Atom {
    /// The proposition `name`, which is shown in quotes if it would not read back otherwise.
    pub fn named(id: AtomId, name: &str) -> Self {
        let plain = name.chars().all(|c| c.is_alphanumeric() || c == '_') && !matches!(name, "" | "true" | "false");
        let text = if plain { Arc::from(name) } else { format!("\"{name}\"").into() };
        Self { id, text, on_step: false }
    }
}
