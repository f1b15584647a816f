//! Which variables pass values among themselves without reckoning with them. Only such values can name instances.

use crate::base::{HashMap, Result, UnionFind, budget};
use crate::model::system::{Domain, NodeId, Op, System, Type, VarId};
use crate::search::symmetry::{Leaf, Sort};

/// The variable or input that `op` reads.
pub(super) fn holder(op: Op) -> Option<Leaf> {
    match op {
        Op::Current(variable) | Op::Next(variable) => Some(Leaf::Variable(variable)),
        Op::Input(input) => Some(Leaf::Input(input)),
        _ => None,
    }
}

/// The state variables and then the inputs, each with its domain.
pub(super) fn holders(system: &System) -> impl Iterator<Item = (Leaf, &Domain)> {
    let variables = (0..).map(VarId::new).map(Leaf::Variable).zip(&system.variables);
    variables.chain((0..).map(VarId::new).map(Leaf::Input).zip(&system.inputs)).map(|(leaf, it)| (leaf, &it.domain))
}

/// The sort of each variable and input that `roots` only copy, compare with `=`, and test against constants.
pub(super) fn sorts(system: &System, roots: &[NodeId]) -> Result<HashMap<Leaf, Sort>> {
    let count = system.variables.len() + system.inputs.len();
    // One more item stands for the numbers.
    let (mut sets, numbers) = (UnionFind::new(count + 1), count);
    let (mut is_used, mut items) = (vec![false; system.nodes.len()], vec![None; system.nodes.len()]);
    roots.iter().for_each(|root| is_used[root.index()] = true);
    for (index, node) in system.nodes.iter().enumerate().rev() {
        if is_used[index] && !matches!(node.op, Op::Fault(_)) {
            node.operands.iter().for_each(|operand| is_used[operand.index()] = true);
        }
    }
    budget::tick(2 * system.nodes.len())?;
    for (index, node) in system.nodes.iter().enumerate().filter(|&(index, _)| is_used[index]) {
        let has_constant = node.operands.iter().any(|&operand| matches!(system.node(operand).op, Op::Const(_)));
        let own = match node.op {
            Op::Current(variable) | Op::Next(variable) => Some(variable.index()),
            Op::Input(input) => Some(system.variables.len() + input.index()),
            Op::Const(_) | Op::Ite | Op::Equal => None,
            Op::Fault(_) => continue,
            Op::Less if has_constant => None,
            _ => Some(numbers),
        };
        let joined = node.operands.iter().filter_map(|operand| items[operand.index()]).chain(own);
        let item = joined.reduce(|first, other| {
            sets.union(first, other);
            first
        });
        items[index] = item.filter(|_| matches!(node.ty, Type::Scalar(..)));
    }
    for (item, (_, domain)) in holders(system).enumerate() {
        // Each instance has a variable, and few values name none.
        let is_short = domain.last_code() <= 2 * system.variables.len() as u64 + 8;
        if !is_short || matches!(domain, Domain::Bool | Domain::Word(_)) {
            sets.union(item, numbers);
        }
    }
    let numbers = sets.find(numbers);
    let sorted = holders(system).enumerate().map(|(item, (leaf, _))| (leaf, sets.find(item)));
    Ok(sorted.filter(|&(_, sort)| sort != numbers).map(|(leaf, sort)| (leaf, sort as Sort)).collect())
}
