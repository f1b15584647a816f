//! Calls: of the file's own functions, which are written out, and of those that C and SV-COMP supply.

use lang_c::ast::{
    CallExpression, Declarator, DeclaratorKind, DerivedDeclarator, Expression, FunctionDefinition, Statement,
};
use lang_c::span::{Node, Span as Place};

use super::lowering::{Binding, Frame, Lowering, Operand, Scope, Type};
use crate::base::Result;
use crate::model::lists::program::{Expr, Instruction, Operator, Sort};

type Arguments<'a> = &'a [Node<Expression>];

/// A call of one of these fails an assertion, whatever the file defines it as.
const ERRORS: [&str; 3] = ["reach_error", "__VERIFIER_error", "__assert_fail"];
/// These only work out their arguments.
const PRINTING: [&str; 7] = ["printf", "fprintf", "puts", "putchar", "perror", "fflush", "__VERIFIER_plot"];
/// What may be printed, or printed to, without being declared.
const PRINTABLE: [&str; 5] = ["stdout", "stderr", "__func__", "__FILE__", "__LINE__"];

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

/// The list of parameters that stands next to the name in `declarator`.
fn signature(declarator: &Declarator) -> Option<&DerivedDeclarator> {
    let inner =
        if let DeclaratorKind::Declarator(inner) = &declarator.kind.node { signature(&inner.node) } else { None };
    inner.or(declarator.derived.iter().map(|it| &it.node).find(|it| !matches!(it, DerivedDeclarator::Pointer(_))))
}

impl<'a> Lowering<'a> {
    pub fn call(
        &mut self,
        &Node { node: CallExpression { ref callee, ref arguments }, span: place }: &'a Node<CallExpression>,
    ) -> Result<Operand> {
        let name = match &callee.node {
            Expression::Identifier(name)
                if matches!(self.lookup(&name.node.name), None | Some(Binding::Function(_))) =>
            {
                &*name.node.name
            }
            _ => return Err(self.outside(callee.span, "a pointer to a function")),
        };
        let integer = |sort| Operand { expr: Expr::Any(sort), ty: Type::Integer(sort, 4) };
        match (name, &arguments[..]) {
            _ if ERRORS.contains(&name) => self.emit(Instruction::Fail),
            _ if let Some(&function) = self.functions.get(name) => {
                return self.inline(function, Some(arguments), place);
            }
            (_, []) if let Some(sort) = nondeterministic(name) => return Ok(integer(sort)),
            _ if PRINTING.contains(&name) => return self.print(arguments).map(|()| integer(Sort::Integer)),
            ("scanf", [Node { node: Expression::StringLiteral(_), .. }, targets @ ..]) => {
                return self.scan(&arguments[0], targets).map(|()| Operand::integer(Expr::number(targets.len())));
            }
            ("malloc", [size]) => return self.allocate(None, size, place),
            ("calloc", [count, size]) => return self.allocate(Some(count), size, place),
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

    fn print(&mut self, arguments: Arguments<'a>) -> Result<()> {
        arguments.iter().try_for_each(|argument| match &argument.node {
            Expression::StringLiteral(_) => Ok(()),
            Expression::Identifier(name) if PRINTABLE.contains(&&*name.node.name) => Ok(()),
            Expression::Conditional(it)
                if [&it.node.then_expression, &it.node.else_expression]
                    .iter()
                    .all(|it| matches!(it.node, Expression::StringLiteral(_))) =>
            {
                self.discard(&it.node.condition)
            }
            _ => self.discard(argument),
        })
    }

    fn scan(&mut self, format: &Node<Expression>, targets: Arguments<'a>) -> Result<()> {
        let text = self.span(format.span);
        let conversions =
            Vec::from_iter(text.text().split('%').skip(1).map(|it| it.trim_start_matches(['l', 'h', 'z'])));
        if conversions.len() != targets.len() || !conversions.iter().all(|it| it.starts_with(['d', 'i', 'u', 'c', 'x']))
        {
            return Err(self.outside(format.span, "a `scanf` of anything but integers"));
        }
        targets.iter().try_for_each(|target| match self.value(target)? {
            Operand { expr, ty: Type::Pointer(ty) } if let Type::Integer(sort, _) = *ty => {
                self.emit(Instruction::Store(expr, Expr::Any(sort)));
                Ok(())
            }
            _ => Err(self.outside(target.span, "a `scanf` of anything but integers")),
        })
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
            size = self.binary(&lang_c::ast::BinaryOperator::Multiply, count, size, place)?;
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

    /// Writes out a call of `function`, or with no `arguments`, the run of `main`.
    pub fn inline(
        &mut self,
        function: &'a Node<FunctionDefinition>,
        arguments: Option<Arguments<'a>>,
        place: Place,
    ) -> Result<Operand> {
        let FunctionDefinition { declarator, statement, .. } = &function.node;
        let name = self.declared(Type::INT, Some(declarator))?.0.unwrap_or_default();
        if self.callers.contains(&name) {
            return Err(self.outside(place, format_args!("recursion, as in this call of `{name}`,")));
        }
        let result = match self.scopes[0].names.get(name).cloned() {
            Some(Binding::Function(ty)) if ty != Type::Void && arguments.is_some() => {
                let layout = self.layout(&ty, place)?;
                Some((self.variable(None, layout), ty))
            }
            _ => None,
        };
        let frame = Frame { function: name, result: result.clone(), exit: self.target(), ..Frame::default() };
        self.lasting(|it| {
            // The callee sees none of the caller's names, and the arguments none of the callee's.
            let mut other = (vec![Scope::default()], frame);
            let mut swap = |it: &mut Self| {
                let own = it.scopes.split_off(1);
                it.scopes.append(&mut std::mem::replace(&mut other.0, own));
                std::mem::swap(&mut it.frame, &mut other.1);
                if it.callers.pop_if(|last| *last == name).is_none() {
                    it.callers.push(name);
                }
            };
            swap(it);
            let parameters = it.parameters(declarator, arguments.is_none());
            swap(it);
            let (parameters, given) = (parameters?, arguments.unwrap_or_default());
            if arguments.is_some() && parameters.len() != given.len() {
                return Err(it.error(
                    place,
                    format!("`{name}` has {} parameters, and is given {}", parameters.len(), given.len()),
                ));
            }
            for (parameter, argument) in parameters.into_iter().zip(given) {
                it.lasting(|it| it.value(argument).and_then(|value| it.store(parameter, value, argument.span)))?;
            }
            swap(it);
            let body = it.function_body(statement, arguments.is_none());
            swap(it);
            body
        })?;
        result
            .map_or(Ok(Operand::VOID), |(variable, ty)| self.load(Operand { expr: Expr::Address(variable), ty }, place))
    }

    /// Declares the parameters in `declarator`.
    fn parameters(&mut self, declarator: &'a Node<Declarator>, is_main: bool) -> Result<Vec<Operand>> {
        let written = match signature(&declarator.node) {
            Some(DerivedDeclarator::Function(list)) if list.node.ellipsis == lang_c::ast::Ellipsis::None => {
                &list.node.parameters[..]
            }
            Some(DerivedDeclarator::KRFunction(names)) if names.is_empty() => &[],
            _ => {
                return Err(
                    self.outside(declarator.span, "a function with `...`, or with parameters in the old style,")
                );
            }
        };
        let mut parameters = Vec::new();
        for Node { node: parameter, span } in written {
            let base = self.specified(&parameter.specifiers)?;
            let (name, ty) = match self.declared(base, parameter.declarator.as_ref())? {
                (None, Type::Void) => continue,
                (name, Type::Integer(..)) if is_main => (name, Type::Integer(Sort::Natural, 4)),
                (name, _) if is_main => {
                    self.bind(
                        name.unwrap_or_default(),
                        Binding::Constant(Err(self.outside(*span, "a use of the command line"))),
                    );
                    continue;
                }
                (name, Type::Array(element, _)) => (name, Type::Pointer(element)),
                own => own,
            };
            parameters.push(Operand { expr: Expr::Address(self.local(name.unwrap_or_default(), &ty, *span)?), ty });
        }
        Ok(parameters)
    }

    fn function_body(&mut self, body: &'a Node<Statement>, is_main: bool) -> Result<()> {
        if let Statement::Compound(items) = &body.node {
            self.items(items)?;
        }
        // The closing brace of `main` is a step, so that a state shows what its return loses.
        if is_main {
            let end = self.span(body.span).bytes.end;
            self.start_statement(Place::span(end.saturating_sub(1), end));
        }
        self.place(self.frame.exit);
        match self.frame.labels.iter().find(|label| !self.is_placed(label.1)) {
            Some((name, _, place)) => Err(self.error(*place, format!("this function has no label `{name}`"))),
            None => Ok(()),
        }
    }
}
