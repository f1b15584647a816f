//! Names that a file declares both bare and in quotes. NuSMV takes `a` and `"a"` for two names, and so the second keeps
//! its quotes. Any other name may be quoted or not.

use super::{Expr, Op};
use crate::base::HashSet;

/// The bare spellings of those names.
#[derive(Clone, Debug, Default)]
pub(crate) struct Twins(HashSet<String>);

impl Twins {
    pub(super) fn among<'a>(declared: impl Iterator<Item = &'a Expr>) -> Self {
        let (mut bare, mut quoted) = (HashSet::default(), HashSet::default());
        for mut name in declared {
            while *name.op() == Op::Index {
                name = &name.operands()[0];
            }
            let spellings = if is_quoted(name) { &mut quoted } else { &mut bare };
            spellings.insert(name.shown());
            if let Op::Field(field) = name.op() {
                spellings.insert(field.to_string());
            }
        }
        Self(quoted.intersection(&bare).cloned().collect())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn contains(&self, name: &str) -> bool {
        self.0.contains(name)
    }

    /// An expression that was read outside the file, with the quotes that count put back.
    pub fn restore(&self, expr: &Expr) -> Expr {
        let op = match expr.op() {
            Op::Name(name) if is_quoted(expr) && self.contains(name) => Op::Name(format!("\"{name}\"").into()),
            Op::Field(name) if is_quoted(expr) && self.contains(name) => Op::Field(format!("\"{name}\"").into()),
            _ if self.is_empty() => return expr.clone(),
            op => op.clone(),
        };
        Expr::new(op, expr.operands().iter().map(|operand| self.restore(operand)).collect(), expr.span().clone())
    }
}

/// Whether a name, or the last field of one, was written in quotes.
fn is_quoted(name: &Expr) -> bool {
    name.span().text().ends_with('"')
}
