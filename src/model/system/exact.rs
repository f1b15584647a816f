//! Nodes for arithmetic that never overflows. One that a finite system could not hold has [`Type::Integer`].

use super::builder::Builder;
use crate::base::{HashMap, HashSet, Result, budget, with_deep_stack};
use crate::solver::arithmetic::{Formula, Int, Linear, Node, Variable};
use crate::solver::expr::{NodeId, Op, Type};

/// The greatest integer of a finite system. The least is its negation.
pub const MAX_INTEGER: i64 = i32::MAX as i64;

impl Builder {
    /// `+`, `-`, `*`, `/` or `mod` of integers.
    pub fn exactly(&mut self, op: Op, left: NodeId, right: NodeId) -> NodeId {
        let result = self.binary(op, left, right);
        match self.node(result).ty {
            Type::Scalar(low, high) if low < -MAX_INTEGER || high > MAX_INTEGER => {
                let left = self.cast(left, Type::Integer);
                self.binary(op, left, right)
            }
            _ => result,
        }
    }

    /// A constant of any size.
    pub fn integer(&mut self, value: &Int) -> NodeId {
        const BASE: i64 = 1 << 30;
        let (mut rest, mut digits) = (value.clone(), Vec::new());
        while rest.abs() > MAX_INTEGER.into() {
            digits.push(rest.mod_floor(&BASE.into()));
            rest = rest.div_floor(&BASE.into());
        }
        let (first, base) = (self.scalar(rest.to_i64().unwrap_or(0)), self.scalar(BASE));
        digits.iter().rev().fold(first, |sum, digit| {
            let (shifted, digit) = (self.exactly(Op::Multiply, sum, base), self.integer(digit));
            self.exactly(Op::Add, shifted, digit)
        })
    }

    /// The node of `term`, given that of each variable, which may be a Boolean.
    pub fn term(&mut self, term: &Linear, leaf: &impl Fn(Variable) -> NodeId) -> NodeId {
        let constant = self.integer(term.constant());
        term.terms().iter().fold(constant, |sum, (variable, factor)| {
            let mut part = leaf(*variable);
            if self.node(part).ty == Type::Bool {
                let [zero, one] = [0, 1].map(|value| self.scalar(value));
                part = self.ite(part, one, zero);
            }
            if !factor.is_unit() {
                let size = self.integer(&factor.abs());
                part = self.exactly(Op::Multiply, part, size);
            }
            if factor.is_negative() { self.exactly(Op::Subtract, sum, part) } else { self.exactly(Op::Add, part, sum) }
        })
    }

    /// The node of `formula`, which has no quantifier, likewise.
    pub fn formula(&mut self, formula: &Formula, leaf: &impl Fn(Variable) -> NodeId) -> Result<NodeId> {
        self.part(formula, leaf, &mut HashMap::default())
    }

    fn part<'a>(
        &mut self,
        formula: &'a Formula,
        leaf: &impl Fn(Variable) -> NodeId,
        known: &mut HashMap<&'a Formula, NodeId>,
    ) -> Result<NodeId> {
        if let Some(&id) = known.get(formula) {
            return Ok(id);
        }
        budget::tick(30)?;
        let parts = formula.node().parts().iter().map(|part| with_deep_stack(|| self.part(part, leaf, known)));
        let parts = parts.collect::<Result<Vec<_>>>()?;
        let id = match formula.node() {
            Node::Constant(value) => NodeId::new((*value).into()),
            Node::NonNegative(term) | Node::Zero(term) => {
                // With no subtraction, a variable is compared as it was written.
                let gains = term.clone().mapped(|number| number.max(&Int::ZERO).clone());
                let (losses, gains) = (self.term(&(&gains - term), leaf), self.term(&gains, leaf));
                if let Node::Zero(_) = formula.node() {
                    self.binary(Op::Equal, gains, losses)
                } else {
                    let is_less = self.binary(Op::Less, gains, losses);
                    self.not(is_less)
                }
            }
            Node::Divides(divisor, term) => {
                let (term, divisor) = (self.term(term, leaf), self.integer(divisor));
                let rest = self.exactly(Op::Remainder, term, divisor);
                self.with_constant(Op::Equal, rest, 0)
            }
            Node::Not(_) => self.not(parts[0]),
            Node::And(_) => self.and(parts),
            Node::Or(_) => self.or(parts),
            Node::Exists(..) => unreachable!("quantifiers are eliminated before a formula becomes a node"),
        };
        known.insert(formula, id);
        Ok(id)
    }

    /// Whether a number can be as large as a variable that has no bound.
    pub fn is_unbounded(&self, id: NodeId) -> bool {
        let (mut ahead, mut seen) = (vec![id], HashSet::default());
        while let Some(node) = ahead.pop().map(|id| self.node(id)) {
            match node.ty {
                Type::Integer if node.operands.is_empty() => return true,
                Type::Integer => ahead.extend(node.operands.iter().filter(|&&operand| seen.insert(operand))),
                _ => {}
            }
        }
        false
    }
}
