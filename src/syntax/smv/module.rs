//! The modules of an SMV file as they were written.

use std::sync::Arc;

use super::Expr;
use crate::base::Span;

/// `MODULE name(parameters)` and what follows it.
pub(crate) struct Module {
    pub name: Expr,
    pub parameters: Vec<Expr>,
    pub items: Vec<Item>,
}

impl Module {
    /// Its items, and those inside each `FOR` once.
    pub fn all_items(&self) -> Vec<&Item> {
        let (mut pending, mut items) = (Vec::from_iter(self.items.iter().rev()), Vec::new());
        while let Some(item) = pending.pop() {
            match item {
                Item::For(_, body, _) => pending.extend(body.iter().rev()),
                _ => items.push(item),
            }
        }
        items
    }

    /// The names that it declares, its own and those of constants among them.
    pub(super) fn declared(&self) -> Vec<&Expr> {
        let mut names = Vec::from_iter(self.parameters.iter().chain([&self.name]));
        for item in self.all_items() {
            match item {
                Item::Variable(_, name, ty) => names.extend(ty.constants().iter().chain([name])),
                Item::Instance { name, .. } | Item::Define(name, _) | Item::Constant(name) => names.push(name),
                _ => {}
            }
        }
        names
    }
}

/// One declaration, assignment, constraint or spec.
pub(crate) enum Item {
    Variable(Role, Expr, TypeExpr),
    Instance {
        name: Expr,
        /// Those of an array of instances, outermost first.
        dimensions: Vec<Over>,
        module: Expr,
        arguments: Vec<Expr>,
        is_process: bool,
    },
    Define(Expr, Expr),
    Constant(Expr),
    /// The variable, its value, and the place of the whole.
    Assign(Moment, Expr, Expr, Span),
    /// `INIT`, `TRANS` or `INVAR`, and its place with the keyword.
    Constraint(Moment, Expr, Span),
    Justice(Expr),
    Compassion(Expr, Expr),
    Isa(Expr),
    Specification(Specification),
    /// `FOR`, what it repeats, and the place of the whole.
    For(Over, Vec<Item>, Span),
}

/// `index in range`. The index of `array 0..3 of cell` has the empty name.
pub(crate) struct Over {
    pub index: Arc<str>,
    pub range: Expr,
}

/// The section that declares a variable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    State,
    Frozen,
    Input,
}

/// What an assignment or a constraint is about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Moment {
    Initially,
    Next,
    Always,
}

/// The type of a variable, with its sizes yet to be worked out.
pub(crate) enum TypeExpr {
    Boolean,
    Integer,
    Word { width: Expr, signed: bool },
    Enum(Vec<Expr>),
    Range(Expr),
    Array(Expr, Box<TypeExpr>),
}

impl TypeExpr {
    /// Whether it is `integer`, or an array of those.
    pub fn is_unbounded(&self) -> bool {
        if let Self::Array(_, element) = self { element.is_unbounded() } else { matches!(self, Self::Integer) }
    }

    /// The values that it lists, if it is an enumeration or an array of them.
    pub fn constants(&self) -> &[Expr] {
        match self {
            Self::Array(_, element) => element.constants(),
            Self::Enum(values) => values,
            _ => &[],
        }
    }
}

/// A spec of any kind.
pub(crate) struct Specification {
    pub name: Option<Expr>,
    pub kind: SpecKind,
    /// The instance after `IN`.
    pub context: Option<Expr>,
    pub span: Span,
}

/// What a spec asks. The last two are the text at [`Specification::span`], unread.
pub(crate) enum SpecKind {
    Ctl(Expr),
    Ltl(Expr),
    Invariant(Expr),
    Compute { is_max: bool, from: Expr, to: Expr },
    Hs,
    Psl,
}
