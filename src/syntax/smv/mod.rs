//! The syntax of SMV: nom reads the tokens, and operators are grouped by their precedence.

mod expr;
mod operators;
mod print;
mod tokens;

pub use expr::{Expr, Function, Infix, Op, Temporal, WordConstant};
pub use operators::{MAX_NESTING, comparison};
