//! Finds the comparisons in properties that the types of their sides settle, as `n != 7` for `n : 0..3`.

use super::flattener::Flattener;
use super::meaning::{Sort, Typed};
use crate::base::HashSet;
use crate::logic::Compared;
use crate::model::system::{Domain, FIRST_SYMBOL, NodeId, Op, System, Type};
use crate::solver::expr::apply;
use crate::syntax::smv::Expr;

/// How many nodes of a `case` are looked at for its values.
const MOST_NODES: usize = 1_000;
/// How many values a message lists.
const MOST_SHOWN: usize = 8;

impl Flattener {
    /// Notes that the comparison `expr` came to `result`. `sides` are those of its operands that are single values.
    pub(super) fn note_comparison(&mut self, expr: &Expr, sides: &[Typed], result: Typed) {
        if self.in_atom {
            let settled = complaint(&self.nodes.system, expr, sides, result.value);
            self.comparisons.push(Compared { span: expr.span().clone(), settled });
        }
    }
}

fn complaint(system: &System, expr: &Expr, sides: &[Typed], result: NodeId) -> Option<String> {
    // A Boolean has both its values, and `n = n` has nothing to do with types.
    if sides[0].sort == Sort::Bool || matches!(sides, [left, right] if left.value == right.value) {
        return None;
    }
    let answer = answer(system, result)?;
    let describe = |(side, operand): (&Typed, &Expr)| Some(format!("`{operand}` is {}", describe(system, side)?));
    let reasons = Vec::from_iter(sides.iter().zip(expr.operands()).filter_map(describe));
    // Constants are compared on purpose, to test a parameter or to switch a part off.
    (!reasons.is_empty()).then(|| format!("`{expr}` is always {answer}, as {}", reasons.join(" and ")))
}

/// The value of a comparison, if it has the same for all values of its sides. Integer bounds were folded already.
fn answer(system: &System, id: NodeId) -> Option<bool> {
    let node = system.node(id);
    match (node.op, &*node.operands) {
        (Op::Const(value), _) => Some(value == 1),
        (Op::Not, &[operand]) => answer(system, operand).map(|value| !value),
        // The members of a set after `in`.
        (Op::Or, members) => members.iter().all(|&member| is_never_equal(system, member)).then_some(false),
        (Op::Less, &[left, right]) if let ty @ Type::Word(word) = system.node(left).ty => {
            let least = if word.signed { word.wrap(1 << (word.width - 1)) } else { 0 };
            let [low, high] =
                [least, word.wrap(!least)].map(|end| match (system.node(left).op, system.node(right).op) {
                    (Op::Const(left), _) => Some(apply(Op::Less, ty, left, end) == 1),
                    (_, Op::Const(right)) => Some(apply(Op::Less, ty, end, right) == 1),
                    _ => None,
                });
            low.filter(|_| low == high)
        }
        _ => is_never_equal(system, id).then_some(false),
    }
}

/// Whether `id` is an equation whose sides have no value in common.
fn is_never_equal(system: &System, id: NodeId) -> bool {
    let node = system.node(id);
    let (Op::Equal, &[left, right]) = (node.op, &*node.operands) else { return false };
    let (Some(left), Some(right)) = (listed(system, left), listed(system, right)) else { return false };
    left.iter().all(|value| right.binary_search(value).is_err())
}

/// The values, in ascending order, of a choice among constants and variables whose types list their values.
pub(super) fn listed(system: &System, id: NodeId) -> Option<Vec<i64>> {
    let (mut pending, mut seen, mut values) = (vec![id], HashSet::default(), Vec::new());
    while let Some(id) = pending.pop() {
        let node = system.node(id);
        match (node.op, system.domain(node.op)) {
            _ if !seen.insert(id) => {}
            _ if seen.len() > MOST_NODES => return None,
            (Op::Const(value), _) => values.push(value),
            (Op::Ite, _) => pending.extend(&node.operands[1..]),
            (_, Some(Domain::Enum(own))) => values.extend(own),
            _ => return None,
        }
    }
    values.sort_unstable();
    values.dedup();
    Some(values)
}

/// The values that `side` can have, unless it has only one.
fn describe(system: &System, side: &Typed) -> Option<String> {
    match (listed(system, side.value), system.node(side.value).ty) {
        (Some(values), _) if values.len() == 1 => None,
        (_, Type::Scalar(low, high)) if low == high => None,
        (_, Type::Word(_)) => Some(side.sort.to_string()),
        (Some(values), _) => {
            let shown = Vec::from_iter(values.iter().take(MOST_SHOWN).map(|&value| system.scalar(value).to_string()));
            Some(format!("in {{{}{}}}", shown.join(", "), if values.len() > MOST_SHOWN { ", ..." } else { "" }))
        }
        (_, Type::Scalar(low, high)) if high < FIRST_SYMBOL => Some(format!("in {low}..{high}")),
        _ => Some(side.sort.to_string()),
    }
}
