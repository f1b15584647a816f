//! Arithmetic, comparisons and assignments.

use lang_c::ast::{BinaryOperator as Binary, BinaryOperatorExpression, Expression, UnaryOperator as Unary};
use lang_c::span::{Node, Span as Place};

use super::lowering::{Lowering, Operand, Type};
use crate::base::Result;
use crate::model::lists::program::{Expr, Instruction, Operator, Sort};
use crate::solver::arithmetic::Int;

/// The operator of a compound assignment.
fn compound(operator: &Binary) -> Option<Binary> {
    Some(match operator {
        Binary::AssignMultiply => Binary::Multiply,
        Binary::AssignDivide => Binary::Divide,
        Binary::AssignModulo => Binary::Modulo,
        Binary::AssignPlus => Binary::Plus,
        Binary::AssignMinus => Binary::Minus,
        Binary::AssignShiftLeft => Binary::ShiftLeft,
        Binary::AssignShiftRight => Binary::ShiftRight,
        Binary::AssignBitwiseAnd => Binary::BitwiseAnd,
        Binary::AssignBitwiseXor => Binary::BitwiseXor,
        Binary::AssignBitwiseOr => Binary::BitwiseOr,
        _ => return None,
    })
}

fn not(expr: Expr) -> Expr {
    Expr::apply(Operator::Equal, expr, Expr::number(0))
}

fn negative(expr: Expr) -> Expr {
    Expr::apply(Operator::Subtract, Expr::number(0), expr)
}

fn boolean(expr: Expr) -> Operand {
    Operand { expr, ty: Type::Integer(Sort::Boolean, 1) }
}

/// Whether working `expr` out twice gives the same.
fn is_repeatable(expr: &Expr) -> bool {
    !matches!(expr, Expr::Any(_) | Expr::Apply(Operator::Equal, _)) && expr.operands().into_iter().all(is_repeatable)
}

impl<'a> Lowering<'a> {
    pub fn unary(
        &mut self,
        operator: &Unary,
        operand: &'a Node<Expression>,
        wanted: bool,
        place: Place,
    ) -> Result<Operand> {
        let (change, is_late) = match operator {
            Unary::PreIncrement | Unary::PostIncrement => (Binary::Plus, *operator == Unary::PostIncrement),
            Unary::PreDecrement | Unary::PostDecrement => (Binary::Minus, *operator == Unary::PostDecrement),
            Unary::Address => return self.assignable(operand).map(|it| Operand { expr: it.expr, ty: it.ty.pointer() }),
            Unary::Negate => return self.truth(operand).map(|it| boolean(not(it))),
            _ => {
                let value = self.value(operand)?;
                let value = self.converted(value, &Type::INT, place)?;
                return Ok(Operand::integer(match operator {
                    Unary::Minus => negative(value),
                    Unary::Complement => Expr::apply(Operator::Subtract, Expr::number(-1), value),
                    _ => value,
                }));
            }
        };
        let (object, old) = self.updated(operand)?;
        let old = if wanted && is_late { self.saved(old) } else { old };
        let new = self.binary(
            &change,
            Operand { expr: old.expr.clone(), ty: old.ty.clone() },
            Operand::integer(Expr::number(1)),
            place,
        )?;
        let new = self.assign(object, new, wanted && !is_late, place)?;
        Ok(if wanted && is_late { old } else { new })
    }

    pub fn infix(
        &mut self,
        whole: &'a Node<Expression>,
        parts: &'a BinaryOperatorExpression,
        wanted: bool,
    ) -> Result<Operand> {
        let (BinaryOperatorExpression { operator: Node { node: operator, .. }, lhs, rhs }, place) = (parts, whole.span);
        if let Some(operator) = compound(operator) {
            let (right, (object, old)) = (self.value(rhs)?, self.updated(lhs)?);
            let new = self.binary(&operator, old, right, place)?;
            return self.assign(object, new, wanted, place);
        }
        match operator {
            Binary::Assign => {
                let (object, value) = (self.assignable(lhs)?, self.value(rhs)?);
                self.assign(object, value, wanted, rhs.span)
            }
            Binary::LogicalAnd | Binary::LogicalOr => {
                let (first, settling) = (self.truth(lhs)?, *operator == Binary::LogicalOr);
                if let Expr::Constant(value) = &first {
                    return if value.is_one() == settling { Ok(boolean(first)) } else { self.truth(rhs).map(boolean) };
                }
                let (result, second, end) = (self.temporary(), self.target(), self.target());
                self.emit(Instruction::Store(Expr::Address(result), Expr::number(settling)));
                self.emit(Instruction::Branch(first, if settling { [end, second] } else { [second, end] }));
                self.place(second);
                let second = self.truth(rhs)?;
                self.emit(Instruction::Store(Expr::Address(result), second));
                self.place(end);
                Ok(boolean(Expr::Load(Expr::Address(result).into(), Sort::Boolean)))
            }
            _ => {
                let (left, right) = (self.value(lhs)?, self.value(rhs)?);
                self.binary(operator, left, right, place)
            }
        }
    }

    fn assignable(&mut self, expression: &'a Node<Expression>) -> Result<Operand> {
        match self.object(expression)? {
            Some(object) => Ok(object),
            None => self
                .value(expression)
                .and_then(|_| Err(self.error(expression.span, "this is no variable, member or element"))),
        }
    }

    /// `object`, with an address that may be worked out more than once.
    fn pinned(&mut self, Operand { expr, ty }: Operand) -> Operand {
        if is_repeatable(&expr) {
            Operand { expr, ty }
        } else {
            Operand { expr: self.saved(Operand { expr, ty: Type::Void }).expr, ty }
        }
    }

    /// The object that `expression` names, and its value.
    fn updated(&mut self, expression: &'a Node<Expression>) -> Result<(Operand, Operand)> {
        let object = self.assignable(expression)?;
        let object = self.pinned(object);
        let old = self.load(Operand { expr: object.expr.clone(), ty: object.ty.clone() }, expression.span)?;
        Ok((object, old))
    }

    /// Stores `value`, and gives it if it is `wanted`.
    fn assign(&mut self, object: Operand, value: Operand, wanted: bool, place: Place) -> Result<Operand> {
        if !wanted {
            return self.store(object, value, place).map(|()| Operand::VOID);
        }
        let value = match object.ty {
            Type::Record(_) => self.saved(value),
            _ => {
                let expr = self.converted(value, &object.ty, place)?;
                self.saved(Operand { expr, ty: object.ty.clone() })
            }
        };
        self.store(object, Operand { expr: value.expr.clone(), ty: value.ty.clone() }, place).map(|()| value)
    }

    pub fn store(&mut self, object: Operand, value: Operand, place: Place) -> Result<()> {
        if !matches!(object.ty, Type::Record(_)) || object.ty != value.ty {
            let value = self.converted(value, &object.ty, place)?;
            self.load(Operand { expr: Expr::Null, ty: object.ty }, place)?;
            self.emit(Instruction::Store(object.expr, value));
            return Ok(());
        }
        // The copy may change a pointer that leads to either struct, as in `*p = *p->next`.
        let layout = self.layout(&object.ty, place)?;
        let [to, from] = [object, value].map(|it| self.saved(it).expr);
        let sorts = Vec::from_iter(self.layouts[layout].0.iter().map(|slot| slot.sort));
        for (offset, sort) in sorts.into_iter().enumerate().filter_map(|(offset, sort)| Some((offset, sort?))) {
            let [to, from] = [&to, &from].map(|whole| Expr::Part { whole: whole.clone().into(), offset, length: 1 });
            self.emit(Instruction::Store(to, Expr::Load(from.into(), sort)));
        }
        Ok(())
    }

    pub fn binary(&mut self, operator: &Binary, left: Operand, right: Operand, place: Place) -> Result<Operand> {
        match (operator, &left.ty, &right.ty) {
            (Binary::Plus, Type::Integer(..), Type::Pointer(_))
            | (Binary::Multiply, Type::Integer(..), Type::Size(_)) => self.binary(operator, right, left, place),
            (Binary::Plus | Binary::Minus, Type::Pointer(element), Type::Integer(..)) => {
                let (stride, index) = (
                    self.size(element, place)?,
                    if *operator == Binary::Minus { negative(right.expr) } else { right.expr },
                );
                Ok(Operand {
                    expr: Expr::Element { start: left.expr.into(), index: index.into(), stride },
                    ty: left.ty,
                })
            }
            (Binary::Equals | Binary::NotEquals, Type::Pointer(_), _)
            | (Binary::Equals | Binary::NotEquals, _, Type::Pointer(_)) => {
                let any = &Type::Void.pointer();
                let same =
                    Expr::apply(Operator::Equal, self.converted(left, any, place)?, self.converted(right, any, place)?);
                Ok(boolean(if *operator == Binary::Equals { same } else { not(same) }))
            }
            (_, Type::Pointer(_), Type::Pointer(_)) => {
                Err(self.outside(place, "the order or the difference of two pointers"))
            }
            (Binary::Multiply, Type::Size(_), Type::Integer(..)) => {
                Ok(Operand { expr: Expr::apply(Operator::Multiply, left.expr, right.expr), ty: left.ty })
            }
            (Binary::Divide, Type::Size(whole), Type::Size(part))
                if let (Type::Array(element, Some(length)), Expr::Constant(one)) = (&**whole, &right.expr)
                    && element.is_like(part)
                    && one.is_one() =>
            {
                Ok(Operand::integer(Expr::apply(Operator::Multiply, left.expr, Expr::number(*length))))
            }
            _ => {
                let (left, right) =
                    (self.converted(left, &Type::INT, place)?, self.converted(right, &Type::INT, place)?);
                self.arithmetic(operator, left, right, place)
            }
        }
    }

    fn arithmetic(&self, operator: &Binary, left: Expr, right: Expr, place: Place) -> Result<Operand> {
        let constant = if let Expr::Constant(value) = &right { Some(value.clone()) } else { None };
        let (less, is_mask) = (
            |a, b| Expr::apply(Operator::Less, a, b),
            |it: &Int| it.to_usize().is_some_and(|it| it.wrapping_add(1).is_power_of_two()),
        );
        Ok(Operand::integer(match operator {
            Binary::Less => return Ok(boolean(less(left, right))),
            Binary::Greater => return Ok(boolean(less(right, left))),
            Binary::LessOrEqual => return Ok(boolean(not(less(right, left)))),
            Binary::GreaterOrEqual => return Ok(boolean(not(less(left, right)))),
            Binary::Equals => return Ok(boolean(Expr::apply(Operator::Equal, left, right))),
            Binary::NotEquals => return Ok(boolean(not(Expr::apply(Operator::Equal, left, right)))),
            Binary::Plus => Expr::apply(Operator::Add, left, right),
            Binary::Minus => Expr::apply(Operator::Subtract, left, right),
            Binary::Multiply => Expr::apply(Operator::Multiply, left, right),
            Binary::Divide | Binary::Modulo => {
                let divisor = constant
                    .filter(|it| !it.is_zero())
                    .ok_or_else(|| self.outside(place, "a division by a variable or by 0"))?;
                let is_quotient = *operator == Binary::Divide;
                let result = Expr::apply(
                    if is_quotient { Operator::Divide } else { Operator::Remainder },
                    left,
                    Expr::Constant(divisor.abs()),
                );
                if is_quotient && divisor.is_negative() { negative(result) } else { result }
            }
            Binary::ShiftLeft | Binary::ShiftRight => {
                let places = constant.and_then(|it| it.to_usize()).filter(|&it| it < u64::BITS as usize);
                let factor =
                    1u64 << places.ok_or_else(|| self.outside(place, "a shift by anything but a constant below 64"))?;
                Expr::apply(
                    if *operator == Binary::ShiftLeft { Operator::Multiply } else { Operator::FloorDivide },
                    left,
                    Expr::number(factor),
                )
            }
            Binary::BitwiseAnd => match constant.filter(is_mask) {
                Some(mask) => Expr::apply(Operator::Modulo, left, Expr::Constant(mask + Int::ONE)),
                None => Expr::apply(Operator::And, left, right),
            },
            Binary::BitwiseOr => Expr::apply(Operator::Or, left, right),
            _ => Expr::apply(Operator::Xor, left, right),
        }))
    }
}
