//! Calls. Those of the file's own functions are written out.

use lang_c::ast::{
    CallExpression, Declarator, DeclaratorKind, DerivedDeclarator, Expression, FunctionDefinition, Statement,
};
use lang_c::span::{Node, Span as Place};

use super::lowering::{Binding, Frame, Lowering, Operand, Scope, Type};
use super::order::Use;
use crate::base::Result;
use crate::model::lists::program::{Expr, Instruction, Sort};

type Arguments<'a> = &'a [Node<Expression>];

/// A call of one of these fails an assertion, whatever the file defines it as.
const ERRORS: [&str; 3] = ["reach_error", "__VERIFIER_error", "__assert_fail"];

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
        match self.functions.get(name) {
            _ if ERRORS.contains(&name) => {
                self.emit(Instruction::Fail);
                Ok(Operand::VOID)
            }
            Some(&function) => self.inline(function, Some(arguments), place),
            None => self.library_call(name, arguments, place),
        }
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
            let (texts, values): (Vec<_>, Vec<_>) =
                parameters.into_iter().zip(given).partition(|pair| it.is_text(pair.1));
            it.lasting(|it| {
                let operands = it.unsequenced(&Vec::from_iter(values.iter().map(|pair| Use::Value(pair.1))))?;
                values
                    .into_iter()
                    .zip(operands)
                    .try_for_each(|(((_, parameter), argument), value)| it.store(parameter, value, argument.span))
            })?;
            swap(it);
            texts.into_iter().for_each(|((name, _), _)| it.bind(name, Binding::Text));
            let body = it.function_body(statement, arguments.is_none());
            swap(it);
            body
        })?;
        self.emit(Instruction::Leave);
        result
            .map_or(Ok(Operand::VOID), |(variable, ty)| self.load(Operand { expr: Expr::Address(variable), ty }, place))
    }

    /// Declares the parameters in `declarator`.
    fn parameters(&mut self, declarator: &'a Node<Declarator>, is_main: bool) -> Result<Vec<(&'a str, Operand)>> {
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
            let name = name.unwrap_or_default();
            parameters.push((name, Operand { expr: Expr::Address(self.local(name, &ty, *span)?), ty }));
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
