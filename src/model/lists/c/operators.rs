//! Arithmetic, comparisons and assignments.

use lang_c::ast::{BinaryOperator as Binary, BinaryOperatorExpression, Expression, UnaryOperator as Unary};
use lang_c::span::{Node, Span as Place};

use super::lowering::{Lowering, Operand, Type};
use super::order::Use;
use crate::base::Result;
use crate::model::lists::program::{Expr, Instruction, MAX_INTEGER_COST, Operator, Sort};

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

fn slot(whole: &Expr, offset: usize) -> Expr {
    Expr::Part { whole: whole.clone().into(), offset, length: 1 }
}

/// `value & mask`, in linear terms if the bits of the mask are in a row.
fn masked(value: Expr, mask: Expr) -> Expr {
    let bits =
        if let Expr::Constant(mask) = &mask { mask.to_usize().filter(|&it| 0 < it && it < usize::MAX) } else { None };
    match bits.map(|bits| (1usize << bits.trailing_zeros(), (bits >> bits.trailing_zeros()) + 1)) {
        Some((low, count)) if count.is_power_of_two() => {
            let shifted = Expr::apply(Operator::FloorDivide, value, Expr::number(low));
            Expr::apply(
                Operator::Multiply,
                Expr::apply(Operator::Modulo, shifted, Expr::number(count)),
                Expr::number(low),
            )
        }
        _ => Expr::apply(Operator::And, value, mask),
    }
}

/// Whether working `expr` out twice gives the same.
fn is_repeatable(expr: &Expr) -> bool {
    !matches!(expr, Expr::Any(_) | Expr::Apply(Operator::Equal | Operator::Less, _))
        && expr.operands().into_iter().all(is_repeatable)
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
        let object = self.assignable(operand)?;
        let (object, old) = self.updated(object, place)?;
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
            let (object, right) = self.both(Use::Object(lhs), Use::Value(rhs))?;
            let (object, old) = self.updated(object, lhs.span)?;
            let new = self.binary(&operator, old, right, place)?;
            return self.assign(object, new, wanted, place);
        }
        match operator {
            Binary::Assign => {
                let (object, value) = self.both(Use::Object(lhs), Use::Value(rhs))?;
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
                let (left, right) = self.both(Use::Value(lhs), Use::Value(rhs))?;
                self.binary(operator, left, right, place)
            }
        }
    }

    pub fn assignable(&mut self, expression: &'a Node<Expression>) -> Result<Operand> {
        match self.object(expression)? {
            Some(object) => Ok(object),
            None => self
                .value(expression)
                .and_then(|_| Err(self.error(expression.span, "this is no variable, member or element"))),
        }
    }

    /// `object`, with an address that may be worked out again, and its value.
    fn updated(&mut self, Operand { expr, ty }: Operand, place: Place) -> Result<(Operand, Operand)> {
        let expr = if is_repeatable(&expr) { expr } else { self.saved(Operand { expr, ty: Type::Void }).expr };
        let old = self.load(Operand { expr: expr.clone(), ty: ty.clone() }, place)?;
        Ok((Operand { expr, ty }, old))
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
        let ty = object.ty.clone();
        let [to, from] = [object, value].map(|it| self.saved(it).expr);
        self.store_slots(&to, &ty, place, |offset, sort| Expr::Load(slot(&from, offset).into(), sort))
    }

    /// Stores in each slot of the object at `whole` what `value` gives for its index and its sort.
    pub fn store_slots(
        &mut self,
        whole: &Expr,
        ty: &Type,
        place: Place,
        value: impl Fn(usize, Sort) -> Expr,
    ) -> Result<()> {
        let (layout, start) = (self.layout(ty, place)?, self.code.len());
        let sorts = self.layouts[layout].0.iter().enumerate().filter_map(|(offset, it)| Some((offset, it.sort?)));
        self.code.extend(sorts.map(|(offset, sort)| Instruction::Store(slot(whole, offset), value(offset, sort))));
        if self.code.len() > start {
            Ok(())
        } else {
            Err(self.outside(place, "a struct with no integer and no pointer"))
        }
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
            (
                Binary::Less | Binary::LessOrEqual | Binary::Greater | Binary::GreaterOrEqual,
                Type::Pointer(_),
                Type::Pointer(_),
            ) => self.arithmetic(operator, left.expr, right.expr, place),
            (_, Type::Pointer(_), Type::Pointer(_)) => Err(self.outside(place, "the difference of two pointers")),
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
        if [&left, &right].iter().any(|it| matches!(it, Expr::Constant(value) if value.cost() > MAX_INTEGER_COST)) {
            return Err(self.error(place, "this constant is too large"));
        }
        let less = |a, b| Expr::apply(Operator::Less, a, b);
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
            Binary::BitwiseAnd if constant.is_some() => masked(left, right),
            Binary::BitwiseAnd => masked(right, left),
            Binary::BitwiseOr => Expr::apply(Operator::Or, left, right),
            _ => Expr::apply(Operator::Xor, left, right),
        }))
    }
}
