//! Expressions. What assigns or calls becomes instructions, and what is left is worked out by the instruction that uses it.

use lang_c::ast::{
    BinaryOperator, BlockItem, Constant, Expression, IntegerBase, MemberOperator, Statement, UnaryOperator,
};
use lang_c::span::{Node, Span as Place};
use num_bigint::BigInt;

use super::lowering::{Binding, Lowering, Operand, Target, Type};
use super::order::Use;
use crate::base::Result;
use crate::model::lists::program::{Expr, Instruction, Operator, Sort};
use crate::solver::arithmetic::Int;

impl<'a> Lowering<'a> {
    pub fn constant(&mut self, expression: &'a Node<Expression>) -> Result<Int> {
        match self.dry(|it| it.value(expression))? {
            (Operand { expr: Expr::Constant(value), ty: Type::Integer(..) }, false) => Ok(value),
            (Operand { ty: Type::Size(_), .. }, _) => Err(self.outside(expression.span, "a size in bytes")),
            _ => Err(self.error(expression.span, "this is no constant")),
        }
    }

    pub fn type_of(&mut self, expression: &'a Node<Expression>) -> Result<Type> {
        Ok(self.dry(|it| it.object(expression)?.map_or_else(|| it.value(expression), Ok))?.0.ty)
    }

    /// Works out `expression` for what it does.
    pub fn discard(&mut self, expression: &'a Node<Expression>) -> Result<()> {
        let value = self.nested(expression.span, |it| it.lower(expression, false))?;
        if !matches!(value.expr, Expr::Constant(_) | Expr::Null | Expr::Any(_)) {
            self.emit(Instruction::Evaluate(value.expr));
        }
        Ok(())
    }

    /// Jumps to the first of `targets` if `condition` holds, and else to the second.
    pub fn branch(&mut self, condition: &'a Node<Expression>, targets: [Target; 2]) -> Result<()> {
        self.nested(condition.span, |it| match &condition.node {
            Expression::BinaryOperator(both)
                if matches!(both.node.operator.node, BinaryOperator::LogicalAnd | BinaryOperator::LogicalOr) =>
            {
                let (second, is_and) = (it.target(), both.node.operator.node == BinaryOperator::LogicalAnd);
                it.branch(&both.node.lhs, if is_and { [second, targets[1]] } else { [targets[0], second] })?;
                it.place(second);
                it.branch(&both.node.rhs, targets)
            }
            _ => {
                let truth = it.truth(condition)?;
                it.emit(Instruction::Branch(truth, targets));
                Ok(())
            }
        })
    }

    /// `expression` as 0 or 1.
    pub fn truth(&mut self, expression: &'a Node<Expression>) -> Result<Expr> {
        if self.is_text(expression) {
            return Ok(Expr::number(1));
        }
        let value = self.value(expression)?;
        self.converted(value, &Type::Integer(Sort::Boolean, 1), expression.span)
    }

    pub fn value(&mut self, expression: &'a Node<Expression>) -> Result<Operand> {
        self.nested(expression.span, |it| it.lower(expression, true))
    }

    /// The object that `expression` names, if it is of a kind that names one.
    pub fn object(&mut self, expression: &'a Node<Expression>) -> Result<Option<Operand>> {
        let place = expression.span;
        self.nested(place, |it| {
            Ok(Some(match &expression.node {
                Expression::Identifier(name) => match it.lookup(&name.node.name).cloned() {
                    Some(Binding::Variable(variable, ty)) => Operand { expr: Expr::Address(variable), ty },
                    Some(Binding::Static(index)) => it.use_static(index, place)?,
                    _ => return Ok(None),
                },
                Expression::UnaryOperator(star) if star.node.operator.node == UnaryOperator::Indirection => {
                    let pointer = it.value(&star.node.operand)?;
                    it.pointee(pointer, place)?
                }
                Expression::BinaryOperator(index) if index.node.operator.node == BinaryOperator::Index => {
                    let (array, index) = it.both(Use::Value(&index.node.lhs), Use::Value(&index.node.rhs))?;
                    let element = it.binary(&BinaryOperator::Plus, array, index, place)?;
                    it.pointee(element, place)?
                }
                Expression::Member(member) => {
                    let (whole, name) = (it.value(&member.node.expression)?, &member.node.identifier);
                    let whole = if member.node.operator.node == MemberOperator::Indirect {
                        it.pointee(whole, place)?
                    } else {
                        whole
                    };
                    it.member(whole, &name.node.name, name.span)?
                }
                _ => return Ok(None),
            }))
        })
    }

    fn pointee(&self, Operand { expr, ty }: Operand, place: Place) -> Result<Operand> {
        let Type::Pointer(target) = ty else {
            return Err(self.error(place, "only a pointer or an array can be followed"));
        };
        Ok(Operand { expr, ty: (*target).clone() })
    }

    fn member(&self, whole: Operand, name: &str, place: Place) -> Result<Operand> {
        let fields = match whole.ty {
            Type::Record(index) => self.records[index].fields.as_deref().unwrap_or_default(),
            Type::Unsupported(what) => return Err(self.outside(place, what)),
            _ => return Err(self.error(place, "only a struct has members")),
        };
        match fields.iter().find(|field| field.0 == name) {
            Some((_, ty, offset)) => Ok(Operand {
                expr: Expr::Part { whole: whole.expr.into(), offset: *offset, length: 1 },
                ty: ty.clone(),
            }),
            None if fields.iter().any(|field| field.0.is_empty()) => Err(self.outside(place, "a member with no name")),
            None => Err(self
                .error(place, format!("this struct has no member `{name}`"))
                .suggesting(name, fields.iter().map(|it| it.0))),
        }
    }

    /// The value of `object`.
    pub fn load(&self, Operand { expr, ty }: Operand, place: Place) -> Result<Operand> {
        let expr = match &ty {
            Type::Pointer(target) if matches!(**target, Type::Function(_)) => {
                return Err(self.outside(place, "a pointer to a function"));
            }
            Type::Integer(sort, _) => Expr::Load(expr.into(), *sort),
            Type::Pointer(_) => Expr::Load(expr.into(), Sort::Pointer),
            Type::Record(_) => expr,
            Type::Array(element, Some(length)) => {
                return Ok(Operand {
                    expr: Expr::Part { whole: expr.into(), offset: 0, length: *length },
                    ty: Type::Pointer(element.clone()),
                });
            }
            Type::Unsupported(what) => return Err(self.outside(place, what)),
            _ => return Err(self.error(place, "this has no value")),
        };
        Ok(Operand { expr, ty })
    }

    /// The value of `expression`, or if that is not `wanted`, what is left to work out.
    fn lower(&mut self, expression: &'a Node<Expression>, wanted: bool) -> Result<Operand> {
        let place = expression.span;
        if let Some(object) = self.object(expression)? {
            return self.load(object, place);
        }
        let size = |ty: Type| Operand { expr: Expr::number(1), ty: Type::Size(ty.into()) };
        match &expression.node {
            Expression::Identifier(name) => match (self.lookup(&name.node.name), &*name.node.name) {
                (Some(Binding::Constant(value)), _) => {
                    value.clone().map(|value| Operand::integer(Expr::Constant(value)))
                }
                (Some(Binding::Text), _) => Err(self.outside(place, "a string that is not just printed")),
                (Some(_), _) => Err(self.outside(place, "a pointer to a function")),
                (None, "NULL") => Ok(Operand { expr: Expr::Null, ty: Type::Void.pointer() }),
                (None, name) => {
                    let known = self.scopes.iter().flat_map(|scope| scope.names.keys().copied());
                    Err(self.error(place, format!("`{name}` is not declared")).suggesting(name, known))
                }
            },
            Expression::Constant(constant) => {
                self.literal(&constant.node, place).map(|it| Operand::integer(Expr::Constant(it)))
            }
            Expression::Call(call) => self.call(call),
            Expression::SizeOfTy(name) => self.named(&name.node.0).map(size),
            Expression::SizeOfVal(value) => self.type_of(&value.node.0).map(size),
            Expression::UnaryOperator(it) => self.unary(&it.node.operator.node, &it.node.operand, wanted, place),
            Expression::BinaryOperator(it) => self.infix(expression, &it.node, wanted),
            Expression::Cast(cast) => match self.named(&cast.node.type_name)? {
                // So programs mark a parameter that they do not use.
                Type::Void if matches!(&cast.node.expression.node, Expression::Identifier(it) if self.lookup(&it.node.name).is_some()) => {
                    Ok(Operand::VOID)
                }
                Type::Void => self.discard(&cast.node.expression).map(|()| Operand::VOID),
                ty => {
                    let value = self.value(&cast.node.expression)?;
                    // The size of a type stays that in a cast to `size_t`.
                    match (&value.ty, &ty) {
                        (Type::Size(_), Type::Integer(_, 4..)) => Ok(value),
                        _ => Ok(Operand { expr: self.converted(value, &ty, place)?, ty }),
                    }
                }
            },
            Expression::Conditional(it) => {
                self.choice(&it.node.condition, [&it.node.then_expression, &it.node.else_expression], wanted)
            }
            Expression::Comma(parts) if let [earlier @ .., last] = &parts[..] => {
                earlier.iter().try_for_each(|part| self.discard(part))?;
                self.lower(last, wanted)
            }
            Expression::Statement(block) => self.block_value(block, wanted),
            Expression::StringLiteral(_) => Err(self.outside(place, "a string that is not just printed")),
            Expression::CompoundLiteral(literal) => self.compound_literal(literal),
            Expression::OffsetOf(_) => Err(self.outside(place, "`offsetof`")),
            Expression::VaArg(_) => Err(self.outside(place, "`va_arg`")),
            Expression::AlignOf(_) => Err(self.outside(place, "`_Alignof`")),
            _ => Err(self.outside(place, "`_Generic`")),
        }
    }

    /// GNU C's `({ …; value; })`.
    fn block_value(&mut self, block: &'a Node<Statement>, wanted: bool) -> Result<Operand> {
        let Statement::Compound(items) = &block.node else { return Err(self.error(block.span, "this is no block")) };
        let (result, outer) = (self.temporary(), self.frame.is_from_right.take());
        let value = self.block(|it| match items.split_last() {
            Some((
                Node { node: BlockItem::Statement(Node { node: Statement::Expression(Some(last)), .. }), .. },
                earlier,
            )) if wanted => {
                it.items(earlier)?;
                match it.value(last)? {
                    Operand { expr, ty: ty @ (Type::Integer(..) | Type::Pointer(_)) } => {
                        it.emit(Instruction::Store(Expr::Address(result), expr));
                        it.load(Operand { expr: Expr::Address(result), ty }, last.span)
                    }
                    _ => Ok(Operand::VOID),
                }
            }
            _ => it.items(items).map(|()| Operand::VOID),
        });
        self.frame.is_from_right = outer;
        self.emit(Instruction::Leave);
        value
    }

    fn literal(&self, constant: &Constant, place: Place) -> Result<Int> {
        match constant {
            Constant::Integer(integer) if !integer.suffix.imaginary => {
                let radix = match integer.base {
                    IntegerBase::Decimal => 10,
                    IntegerBase::Octal => 8,
                    IntegerBase::Hexadecimal => 16,
                    IntegerBase::Binary => 2,
                };
                let value = u64::from_str_radix(&integer.number, radix).map(|it| BigInt::from(it).into());
                value.map_err(|_| self.error(place, "an integer constant has at most 64 bits"))
            }
            Constant::Character(text) => {
                let code = match text.as_bytes() {
                    [b'\'', letter, b'\''] | [b'\'', b'\\', letter @ (b'\\' | b'\'' | b'"' | b'?'), b'\''] => {
                        Some(*letter)
                    }
                    [b'\'', b'\\', letter, b'\''] if let Some(at) = b"abtnvfr".iter().position(|it| it == letter) => {
                        Some(7 + at as u8)
                    }
                    [b'\'', b'\\', b'x', ..] => u8::from_str_radix(&text[3..text.len() - 1], 16).ok(),
                    [b'\'', b'\\', ..] => u8::from_str_radix(&text[2..text.len() - 1], 8).ok(),
                    _ => None,
                };
                code.filter(u8::is_ascii)
                    .map(|code| u32::from(code).into())
                    .ok_or_else(|| self.outside(place, "a character beyond ASCII"))
            }
            _ => Err(self.outside(place, "a floating-point number")),
        }
    }

    /// `condition ? then : otherwise`.
    fn choice(
        &mut self,
        condition: &'a Node<Expression>,
        branches: [&'a Node<Expression>; 2],
        wanted: bool,
    ) -> Result<Operand> {
        let truth = self.truth(condition)?;
        if let Expr::Constant(value) = truth {
            return self.lower(branches[usize::from(value.is_zero())], wanted);
        }
        let (result, targets, end) = (self.temporary(), [self.target(), self.target()], self.target());
        self.emit(Instruction::Branch(truth, targets));
        // The type of the result takes both branches to tell, so their stores are filled in afterwards.
        let mut values = Vec::new();
        for (branch, target) in branches.into_iter().zip(targets) {
            self.place(target);
            values.push((
                if wanted { self.value(branch)? } else { self.discard(branch).map(|()| Operand::VOID)? },
                self.code.len(),
                branch.span,
            ));
            self.code.extend([Instruction::Jump(end), Instruction::Jump(end)]);
        }
        self.place(end);
        let rank = |value: &Operand| (!matches!(value.ty, Type::Integer(..)), !matches!(value.expr, Expr::Null));
        let ty = match values.iter().map(|it| &it.0).max_by_key(|it| rank(it)).map(|it| it.ty.clone()) {
            Some(Type::Integer(..)) => Type::INT,
            Some(ty @ Type::Pointer(_)) => ty,
            Some(Type::Void) | None => return Ok(Operand::VOID),
            Some(_) => return Err(self.outside(condition.span, "a choice between structs or sizes")),
        };
        for (value, at, place) in values {
            self.code[at] = Instruction::Store(Expr::Address(result), self.converted(value, &ty, place)?);
        }
        self.load(Operand { expr: Expr::Address(result), ty }, condition.span)
    }

    /// `value`, as it is now.
    pub fn saved(&mut self, Operand { expr, ty }: Operand) -> Operand {
        if let Expr::Constant(_) | Expr::Null | Expr::Address(_) = expr {
            return Operand { expr, ty };
        }
        let (variable, sort) = (self.temporary(), if let Type::Integer(sort, _) = ty { sort } else { Sort::Pointer });
        self.emit(Instruction::Store(Expr::Address(variable), expr));
        Operand { expr: Expr::Load(Expr::Address(variable).into(), sort), ty }
    }

    /// `value`, as one of type `to`. Every pointer keeps the type of what it points to, or has none.
    pub fn converted(&self, Operand { expr, ty }: Operand, to: &Type, place: Place) -> Result<Expr> {
        let is_zero = |expr, zero| Expr::apply(Operator::Equal, expr, zero);
        match (&ty, to) {
            (Type::Integer(Sort::Boolean, _), Type::Integer(..)) => Ok(expr),
            (Type::Integer(..), Type::Integer(Sort::Boolean, _)) => {
                Ok(is_zero(is_zero(expr, Expr::number(0)), Expr::number(0)))
            }
            (Type::Pointer(_), Type::Integer(Sort::Boolean, _)) => {
                Ok(is_zero(is_zero(expr, Expr::Null), Expr::number(0)))
            }
            (Type::Integer(..), Type::Integer(..)) => Ok(expr),
            (Type::Integer(..), Type::Pointer(_)) if matches!(&expr, Expr::Constant(it) if it.is_zero()) => {
                Ok(Expr::Null)
            }
            (Type::Pointer(_), Type::Pointer(_)) if matches!(expr, Expr::Null) => Ok(expr),
            (Type::Pointer(own), Type::Pointer(target)) if own.is_like(target) || **target == Type::Void => Ok(expr),
            (Type::Pointer(own), Type::Pointer(_)) if **own == Type::Void => {
                Err(self.outside(place, "a `void *` that is given a type again"))
            }
            (Type::Pointer(_), Type::Pointer(_)) => Err(self
                .outside(place, "a pointer that is taken for one to another type")
                .with_help("the type of a new cell is the one in `sizeof`, as in `p = malloc(sizeof *p)`")),
            (Type::Pointer(_), Type::Integer(..)) | (Type::Integer(..), Type::Pointer(_)) => {
                Err(self.outside(place, "a conversion between a pointer and an integer"))
            }
            (Type::Size(_), _) => Err(self.outside(place, "a size in bytes")),
            (Type::Unsupported(what), _) | (_, Type::Unsupported(what)) => Err(self.outside(place, what)),
            (_, Type::Array(..) | Type::Record(_)) => Err(self
                .error(place, "a struct or an array cannot take this value")
                .with_help("in a list of first values, each has braces of its own")),
            _ => Err(self.error(place, "this is neither an integer nor a pointer")),
        }
    }
}
