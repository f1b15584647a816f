//! The syntax of SMV: nom reads the tokens, and operators are grouped by their precedence.

mod expr;
mod file;
pub(crate) mod hints;
mod loops;
mod module;
mod operators;
mod print;
mod remarks;
mod sections;
mod tokens;
mod twins;

pub use expr::{Aggregate, Binding, Expr, Function, Infix, Op, Temporal, WordConstant};
pub(crate) use file::File;
pub use hints::on_literal;
pub(crate) use module::{Item, Module, Moment, Over, Role, SpecKind, Specification, TypeExpr};
pub use operators::{MAX_NESTING, comparison, operand};
pub(crate) use twins::Twins;
