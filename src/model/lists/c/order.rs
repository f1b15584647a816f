//! The order of operands, which C leaves open. Where a call could make it matter, a run takes them from the left or from
//! the right, as compilers do.

use lang_c::ast::{BinaryOperator, Expression, MemberOperator, UnaryOperator};
use lang_c::span::{Node, Span as Place};
use lang_c::visit::{self, Visit};

use super::lowering::{Binding, Lowering, Operand, Type};
use crate::base::Result;
use crate::model::lists::program::{Expr, Instruction, Sort};

/// What is wanted of an operand.
#[derive(Clone, Copy)]
pub(super) enum Use<'a> {
    Value(&'a Node<Expression>),
    Object(&'a Node<Expression>),
}

/// Whether an operand makes a call that may change memory, and whether it touches memory that one may change.
struct Effects<'a, 'b> {
    lowering: &'b Lowering<'a>,
    calls: bool,
    touches: bool,
}

impl<'a> Effects<'a, '_> {
    /// Visits what it takes to find the object that `expression` names.
    fn visit_address(&mut self, expression: &'a Node<Expression>) {
        match &expression.node {
            Expression::Identifier(_) => {}
            Expression::Member(it) if it.node.operator.node == MemberOperator::Direct => {
                self.visit_address(&it.node.expression)
            }
            other => visit::visit_expression(self, other, &expression.span),
        }
    }
}

impl<'a> Visit<'a> for Effects<'a, '_> {
    fn visit_expression(&mut self, expression: &'a Expression, place: &'a Place) {
        match expression {
            Expression::SizeOfVal(_) => return,
            Expression::Call(call) if let Expression::Identifier(name) = &call.node.callee.node => {
                let name = name.node.name.as_str();
                self.calls |= self.lowering.functions.contains_key(name) || matches!(name, "free" | "scanf" | "memset");
            }
            Expression::Identifier(name) => match self.lowering.lookup(&name.node.name) {
                Some(Binding::Static(_) | Binding::Variable(_, Type::Record(_))) => self.touches = true,
                _ => self.touches |= self.lowering.survey.addressed.contains(&name.node.name),
            },
            Expression::Member(_) => self.touches = true,
            Expression::UnaryOperator(it) => self.touches |= it.node.operator.node == UnaryOperator::Indirection,
            Expression::BinaryOperator(it) => self.touches |= it.node.operator.node == BinaryOperator::Index,
            _ => {}
        }
        visit::visit_expression(self, expression, place);
    }
}

impl<'a> Lowering<'a> {
    /// Two operands that C puts in no order.
    pub fn both(&mut self, left: Use<'a>, right: Use<'a>) -> Result<(Operand, Operand)> {
        let mut operands = self.unsequenced(&[left, right])?;
        Ok((operands.remove(0), operands.remove(0)))
    }

    /// Any number of them.
    pub fn unsequenced(&mut self, uses: &[Use<'a>]) -> Result<Vec<Operand>> {
        if !self.order_matters(uses) {
            return uses.iter().map(|&it| self.operand(it)).collect();
        }
        let temporaries = Vec::from_iter(uses.iter().map(|_| self.temporary()));
        if self.frame.is_from_right.is_some() {
            return self.in_order(uses, &temporaries);
        }
        // The operands of operands go the same way, so that the code only doubles.
        let (starts, end, mut operands) = ([self.target(), self.target()], self.target(), Vec::new());
        self.emit(Instruction::Branch(Expr::Any(Sort::Boolean), starts));
        for (start, is_from_right) in starts.into_iter().zip([true, false]) {
            self.place(start);
            self.frame.is_from_right = Some(is_from_right);
            operands = self.in_order(uses, &temporaries)?;
            self.frame.is_from_right = None;
            self.emit(Instruction::Jump(end));
        }
        self.place(end);
        Ok(operands)
    }

    fn order_matters(&self, uses: &[Use<'a>]) -> bool {
        let effects = |&it: &Use<'a>| {
            let mut effects = Effects { lowering: self, calls: false, touches: false };
            match it {
                Use::Value(expression) => effects.visit_expression(&expression.node, &expression.span),
                Use::Object(expression) => effects.visit_address(expression),
            }
            (effects.calls, effects.touches)
        };
        let involved = Vec::from_iter(uses.iter().map(effects).filter(|&(calls, touches)| calls || touches));
        involved.len() > 1 && involved.iter().any(|it| it.0)
    }

    fn operand(&mut self, wanted: Use<'a>) -> Result<Operand> {
        match wanted {
            Use::Value(expression) => self.value(expression),
            Use::Object(expression) => self.assignable(expression),
        }
    }

    /// Works out each operand in full before the next.
    fn in_order(&mut self, uses: &[Use<'a>], temporaries: &[usize]) -> Result<Vec<Operand>> {
        let (mut pairs, mut operands) = (Vec::from_iter(uses.iter().zip(temporaries)), Vec::new());
        let is_from_right = self.frame.is_from_right == Some(true);
        if is_from_right {
            pairs.reverse();
        }
        for (&wanted, &temporary) in pairs {
            let Operand { mut expr, ty } = self.operand(wanted)?;
            if !matches!(expr, Expr::Constant(_) | Expr::Null) {
                let sort =
                    if let (Use::Value(_), Type::Integer(sort, _)) = (wanted, &ty) { *sort } else { Sort::Pointer };
                let value = std::mem::replace(&mut expr, Expr::Load(Expr::Address(temporary).into(), sort));
                self.emit(Instruction::Store(Expr::Address(temporary), value));
            }
            operands.insert(if is_from_right { 0 } else { operands.len() }, Operand { expr, ty });
        }
        Ok(operands)
    }
}
