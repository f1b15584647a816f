//! The syntax of SMV: nom reads the tokens, and operators are grouped by their precedence.

mod expr;
mod modules;
mod operators;
mod print;
mod tokens;

pub use expr::{Expr, Function, Infix, Op, Temporal, WordConstant};
pub(crate) use modules::{Item, Module, Moment, Role, SpecKind, Specification, TypeExpr, infinite_type, modules};
pub use operators::{MAX_NESTING, comparison};
