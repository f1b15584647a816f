//! The functions that C and SV-COMP supply.

use lang_c::ast::{BinaryOperator, Expression};
use lang_c::span::{Node, Span as Place};

use super::lowering::{Binding, Lowering, Operand, Type};
use super::order::Use;
use crate::base::Result;
use crate::model::lists::program::{Expr, Instruction, Operator, Sort};

/// These only work out their arguments.
const IDLE: [&str; 8] = ["printf", "fprintf", "puts", "putchar", "perror", "fflush", "srand", "__VERIFIER_plot"];
/// What may be printed, or printed to, without being declared.
const PRINTABLE: [&str; 7] =
    ["stdout", "stderr", "__func__", "__FUNCTION__", "__PRETTY_FUNCTION__", "__FILE__", "__LINE__"];

/// The sort of what the function `name` returns, if that is any integer.
fn nondeterministic(name: &str) -> Option<Sort> {
    match name.strip_prefix("__VERIFIER_nondet_").unwrap_or(if name == "rand" { "uint" } else { "" }) {
        "bool" | "_Bool" => Some(Sort::Boolean),
        "int" | "long" | "longlong" | "short" | "char" => Some(Sort::Integer),
        "uint" | "ulong" | "ulonglong" | "ushort" | "uchar" | "unsigned" | "size_t" | "u8" | "u16" | "u32" => {
            Some(Sort::Natural)
        }
        _ => None,
    }
}

/// The bytes of the integer that a conversion of `scanf` stores, from what follows its `%`.
fn scanned_width(conversion: &str) -> Option<u8> {
    let letter = conversion.trim_start_matches(['l', 'h', 'z']);
    match (&conversion[..conversion.len() - letter.len()], letter.chars().next()?) {
        ("", 'c') | ("hh", 'd' | 'i' | 'u' | 'x') => Some(1),
        (size, 'd' | 'i' | 'u' | 'x') => Some(if size.is_empty() {
            4
        } else if size == "h" {
            2
        } else {
            8
        }),
        _ => None,
    }
}

impl<'a> Lowering<'a> {
    /// A call of `name`, which the file does not define.
    pub fn library_call(&mut self, name: &str, arguments: &'a [Node<Expression>], place: Place) -> Result<Operand> {
        let any = |sort| Operand { expr: Expr::Any(sort), ty: Type::Integer(sort, 4) };
        match (name, arguments) {
            (_, []) if let Some(sort) = nondeterministic(name) => return Ok(any(sort)),
            ("time", [null]) if matches!(self.value(null)?.expr, Expr::Null | Expr::Constant(_)) => {
                return Ok(any(Sort::Natural));
            }
            _ if IDLE.contains(&name) => return self.print(arguments).map(|()| any(Sort::Integer)),
            ("scanf", [format @ Node { node: Expression::StringLiteral(_), .. }, targets @ ..]) => {
                return self.scan(format.span, targets);
            }
            ("malloc", [size]) => return self.allocate(None, size, place),
            ("calloc", [count, size]) => return self.allocate(Some(count), size, place),
            ("memset", [object, zero, size]) => self.zero(object, zero, size, place)?,
            ("free", [pointer]) => {
                let value = self.value(pointer)?;
                self.emit(Instruction::Free(self.converted(value, &Type::Void.pointer(), pointer.span)?));
            }
            ("abort", []) | ("exit" | "_Exit" | "_exit", [_]) => {
                arguments.iter().try_for_each(|status| self.discard(status))?;
                self.emit(Instruction::Exit);
            }
            ("assert" | "__VERIFIER_assert", [test]) => self.unless(test, Instruction::Fail)?,
            ("__VERIFIER_assume", [test]) => self.unless(test, Instruction::Exit)?,
            ("__builtin_expect", [value, _]) => return self.value(value),
            _ => {
                return Err(self.outside(place, format_args!("this call of `{name}`, which the file does not define,")));
            }
        }
        Ok(Operand::VOID)
    }

    /// Ends the run with `end` unless `test` holds.
    fn unless(&mut self, test: &'a Node<Expression>, end: Instruction) -> Result<()> {
        let [passed, failed] = [self.target(), self.target()];
        self.branch(test, [passed, failed])?;
        self.place(failed);
        self.emit(end);
        self.place(passed);
        Ok(())
    }

    /// Whether `expression` is a string that is written out, which can only be printed.
    pub fn is_text(&self, expression: &Node<Expression>) -> bool {
        match &expression.node {
            Expression::Identifier(name) => {
                PRINTABLE.contains(&&*name.node.name) || matches!(self.lookup(&name.node.name), Some(Binding::Text))
            }
            other => matches!(other, Expression::StringLiteral(_)),
        }
    }

    fn print(&mut self, arguments: &'a [Node<Expression>]) -> Result<()> {
        let mut uses = Vec::new();
        for argument in arguments {
            match &argument.node {
                Expression::StringLiteral(parts) if parts.node.iter().any(|it| it.replace("%%", "").contains("%n")) => {
                    return Err(self.outside(argument.span, "`%n`"));
                }
                _ if self.is_text(argument) => {}
                Expression::Conditional(it)
                    if self.is_text(&it.node.then_expression) && self.is_text(&it.node.else_expression) =>
                {
                    uses.push(Use::Value(&it.node.condition));
                }
                _ => uses.push(Use::Value(argument)),
            }
        }
        for Operand { expr, ty } in self.unsequenced(&uses)? {
            // An array of characters is read as it is printed.
            let read = match (&expr, &ty) {
                (Expr::Part { length: 2.., .. }, Type::Pointer(letter)) if let Type::Integer(sort, 1) = **letter => {
                    Expr::Load(expr.into(), sort)
                }
                _ => expr,
            };
            self.emit(Instruction::Evaluate(read));
        }
        Ok(())
    }

    /// The input may end or be wrong before any of `targets`. The result is how many were stored, or -1.
    fn scan(&mut self, format: Place, targets: &'a [Node<Expression>]) -> Result<Operand> {
        let widths = Vec::from_iter(self.span(format).text().split('%').skip(1).map(scanned_width));
        let targets = self.unsequenced(&Vec::from_iter(targets.iter().map(Use::Value)))?;
        let refusal = self.outside(format, "a `scanf` of anything but integers of the sizes that it names");
        let (result, end) = (self.temporary(), self.target());
        self.emit(Instruction::Store(
            Expr::Address(result),
            Expr::apply(Operator::Subtract, Expr::number(0), Expr::Any(Sort::Boolean)),
        ));
        if widths.len() != targets.len() {
            return Err(refusal);
        }
        for (stored, (Operand { expr, ty }, width)) in targets.into_iter().zip(widths).enumerate() {
            let sort = match ty {
                Type::Pointer(ty)
                    if let Type::Integer(sort, bytes) = *ty
                        && Some(bytes) == width =>
                {
                    sort
                }
                _ => return Err(refusal),
            };
            let next = self.target();
            self.emit(Instruction::Branch(Expr::Any(Sort::Boolean), [end, next]));
            self.place(next);
            self.emit(Instruction::Store(expr, Expr::Any(sort)));
            self.emit(Instruction::Store(Expr::Address(result), Expr::number(stored + 1)));
        }
        self.place(end);
        Ok(Operand::integer(Expr::Load(Expr::Address(result).into(), Sort::Integer)))
    }

    /// `memset(object, 0, sizeof *object)`.
    fn zero(
        &mut self,
        object: &'a Node<Expression>,
        zero: &'a Node<Expression>,
        size: &'a Node<Expression>,
        place: Place,
    ) -> Result<()> {
        let (object, zero, size) = (self.value(object)?, self.value(zero)?.expr, self.value(size)?);
        match (&object.ty, zero, &size.ty, &size.expr) {
            (Type::Pointer(own), Expr::Constant(zero), Type::Size(ty), Expr::Constant(times))
                if own.is_like(ty) && zero.is_zero() && times.is_one() =>
            {
                let whole = self.saved(object).expr;
                self.store_slots(
                    &whole,
                    ty,
                    place,
                    |_, sort| if sort == Sort::Pointer { Expr::Null } else { Expr::number(0) },
                )
            }
            _ => Err(self.outside(place, "a `memset` other than `memset(p, 0, sizeof *p)`")),
        }
    }

    /// `malloc`, or with a `count`, `calloc`.
    fn allocate(
        &mut self,
        count: Option<&'a Node<Expression>>,
        size: &'a Node<Expression>,
        place: Place,
    ) -> Result<Operand> {
        let mut size = self.value(size)?;
        if let Some(count) = count {
            let count = self.value(count)?;
            size = self.binary(&BinaryOperator::Multiply, count, size, place)?;
        }
        let (ty, times) = match size {
            Operand { expr, ty: Type::Size(ty) } => match &*ty {
                Type::Array(element, Some(length)) => {
                    (element.clone(), Expr::apply(Operator::Multiply, expr, Expr::number(*length)))
                }
                _ => (ty, expr),
            },
            _ => return Err(self.outside(place, "an allocation whose size is not given by `sizeof`")),
        };
        let length = if let Expr::Constant(times) = times { times.to_usize().filter(|&it| it > 0) } else { None };
        let length = length.ok_or_else(|| self.outside(place, "an array of no fixed size"))?;
        let layout =
            self.layout(&if length == 1 { (*ty).clone() } else { Type::Array(ty.clone(), Some(length)) }, place)?;
        let mut links = self.layouts[layout]
            .0
            .iter()
            .filter(|it| it.sort == Some(Sort::Pointer))
            .map(|it| it.path.trim_start_matches('.'));
        if let (Some(first), Some(second)) = (links.next(), links.next()) {
            return Err(self.outside(place, format_args!("a cell with two links, `{first}` and `{second}`,")));
        }
        let variable = self.temporary();
        self.emit(Instruction::Allocate { variable, layout, length });
        let cell = Expr::Load(Expr::Address(variable).into(), Sort::Pointer);
        self.code.extend(count.map(|_| Instruction::Clear(cell.clone())));
        Ok(Operand { expr: cell, ty: Type::Pointer(ty) })
    }
}
