//! The state tests of formulas about a circuit: the Boolean expressions of SMV, over its names.

use super::lower::Lowered;
use crate::base::{Error, Result, budget};
use crate::model::system::{Builder, NodeId, Op, Substitution};
use crate::syntax::smv::{self, Expr, Function, Infix};

/// The node of `expr`, and whether it speaks of a step.
pub fn lower(expr: &Expr, circuit: &Lowered, nodes: &mut Builder) -> Result<(NodeId, bool)> {
    budget::tick(20)?;
    if let smv::Op::Name(_) | smv::Op::Field(_) | smv::Op::Index = expr.op() {
        let signal = circuit.names.signal(&expr.shown(), expr.span())?;
        return Ok((circuit.node(signal), circuit.reads_input(signal)));
    }
    let refusal = || {
        Error::at(expr.span(), "a circuit has only Boolean signals")
            .with_help("join them with `!`, `&`, `|`, `xor`, `->`, `<->`, `=`, `!=`, `?:` and `next`")
    };
    if matches!(expr.op(), smv::Op::Each(..) | smv::Op::Bind(..)) {
        return Err(refusal());
    }
    let operands = expr.operands().iter().map(|operand| lower(operand, circuit, nodes));
    let (operands, on_step): (Vec<_>, Vec<_>) = operands.collect::<Result<_>>()?;
    let on_step = on_step.contains(&true);
    let node = match (expr.op(), &operands[..]) {
        (smv::Op::Bool(false) | smv::Op::Int(0), _) => NodeId::FALSE,
        (smv::Op::Bool(true) | smv::Op::Int(1), _) => NodeId::TRUE,
        (smv::Op::Not, &[a]) => nodes.not(a),
        (smv::Op::Infix(Infix::And), _) => nodes.and(operands),
        (smv::Op::Infix(Infix::Or), _) => nodes.or(operands),
        (smv::Op::Infix(Infix::Implies), &[a, b]) => nodes.ite(a, b, NodeId::TRUE),
        (smv::Op::Infix(Infix::Equal | Infix::Iff | Infix::Xnor), &[a, b]) => nodes.binary(Op::Equal, a, b),
        (smv::Op::Infix(Infix::Unequal | Infix::Xor), &[a, b]) => {
            let equal = nodes.binary(Op::Equal, a, b);
            nodes.not(equal)
        }
        (smv::Op::Conditional, &[condition, then, otherwise]) => nodes.ite(condition, then, otherwise),
        (smv::Op::Call(Function::Next), _) if on_step => {
            return Err(Error::at(expr.span(), "only what reads no input, and no `next`, has a next value"));
        }
        (smv::Op::Call(Function::Next), &[now]) => {
            let shifted = |nodes: &mut Builder, op| match op {
                Op::Current(latch) => Some(nodes.variable(Op::Next(latch))),
                _ => None,
            };
            return Ok((nodes.substitute(now, &shifted, &mut Substitution::default()), true));
        }
        _ => return Err(refusal()),
    };
    Ok((node, on_step))
}
