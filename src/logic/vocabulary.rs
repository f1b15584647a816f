//! What the property language asks of a model: the meaning of its names.

use std::sync::Arc;

use super::{Atom, Formula};
use crate::base::{AtomId, HashMap, Result, Span};
use crate::syntax::names::{is_name_char, quote};
use crate::syntax::property::{Logic, is_keyword};
use crate::syntax::smv::Expr;

/// The names that formulas may use.
pub trait Vocabulary {
    /// The atom of the proposition `name`, given without quotes. For a name that the model does not declare, the
    /// error points at `span` and suggests another. [`Atom::named`] builds the result.
    fn proposition(&mut self, name: &str, span: &Span) -> Result<Atom>;

    /// Whether `name` means something in the model, so that no macro may have it.
    fn declares(&self, name: &str) -> bool;

    /// Whether formulas are read in the SMV dialect. Then every atom goes to [`Self::expression`].
    fn is_smv(&self) -> bool {
        false
    }

    /// The atom of a Boolean SMV expression. Its text is that of [`Expr::as_operand`].
    fn expression(&mut self, expr: &Expr) -> Result<Atom> {
        let text = expr.as_operand().to_string();
        let atom = self.proposition(&text, expr.span())?;
        Ok(if expr.as_name() == Some(&text) && Logic::hint(&text).is_some() {
            atom
        } else {
            Atom { text: text.into(), ..atom }
        })
    }

    /// `formula` with atoms that cannot go wrong where the rest of it guards them, as `n < 2` guards `q[n]`.
    /// `on_interval` says whether it is an HS formula.
    fn guarded(&mut self, formula: Formula, _on_interval: bool) -> Result<Formula> {
        Ok(formula)
    }
}

/// The vocabulary for when there is no model: every name is a proposition.
#[derive(Clone, Debug, Default)]
pub struct OpenVocabulary {
    atoms: HashMap<String, Atom>,
    is_smv: bool,
}

impl OpenVocabulary {
    /// One in which every SMV expression is a proposition too, unrelated to all others.
    pub fn smv() -> Self {
        Self { is_smv: true, ..Self::default() }
    }
}

impl Vocabulary for OpenVocabulary {
    fn proposition(&mut self, name: &str, _: &Span) -> Result<Atom> {
        let id = AtomId::new(self.atoms.len());
        Ok(self.atoms.entry_ref(name).or_insert_with(|| Atom::named(id, name)).clone())
    }

    fn declares(&self, _: &str) -> bool {
        false
    }

    fn is_smv(&self) -> bool {
        self.is_smv
    }
}

impl Atom {
    /// The proposition `name`, which is shown in quotes if it would not read back otherwise.
    pub fn named(id: AtomId, name: &str) -> Self {
        let is_reserved = is_keyword(name, false) || Logic::ALL.iter().any(|logic| logic.has(name));
        let is_bare = !name.is_empty() && name.chars().all(is_name_char) && !is_reserved;
        Self { id, text: if is_bare { Arc::from(name) } else { quote(name).into() }, on_step: false }
    }
}
