//! Declarations, and the first values of variables.

use lang_c::ast::{
    BinaryOperator, CompoundLiteral, Declaration, DeclarationSpecifier, Designator, Expression, ExternalDeclaration,
    Initializer, InitializerListItem, StaticAssert, StorageClassSpecifier, TranslationUnit, UnaryOperator,
};
use lang_c::span::{Node, Span as Place};

use super::lowering::{Binding, FOREVER, Lowering, Operand, Static, Type};
use crate::base::{HashSet, Result};
use crate::model::lists::program::{Expr, Instruction, Variable};

impl<'a> Lowering<'a> {
    /// Takes note of all that the file declares. No code is written yet.
    pub fn file(&mut self, unit: &'a TranslationUnit) -> Result<()> {
        for item in &unit.0 {
            match &item.node {
                ExternalDeclaration::Declaration(declaration) => self.declaration(declaration)?,
                ExternalDeclaration::StaticAssert(assertion) => self.static_assertion(assertion)?,
                ExternalDeclaration::FunctionDefinition(function) => {
                    let (base, declarator) = (self.specified(&function.node.specifiers)?, &function.node.declarator);
                    let (Some(name), Type::Function(result)) = self.declared(base, Some(declarator))? else {
                        return Err(self.error(declarator.span, "only a function has a body"));
                    };
                    self.bind(name, Binding::Function((*result).clone()));
                    if self.functions.insert(name, function).is_some() {
                        return Err(self.error(declarator.span, format!("`{name}` is defined twice")));
                    }
                }
            }
        }
        Ok(())
    }

    pub fn static_assertion(&mut self, assertion: &'a Node<StaticAssert>) -> Result<()> {
        // One about sizes in bytes is the compiler's to check.
        match self.constant(&assertion.node.expression).is_ok_and(|value| value.is_zero()) {
            true => Err(self.error(assertion.span, "this static assertion fails")),
            false => Ok(()),
        }
    }

    pub fn declaration(&mut self, Node { node: declaration, span }: &'a Node<Declaration>) -> Result<()> {
        let storage = declaration.specifiers.iter().find_map(|it| match &it.node {
            DeclarationSpecifier::StorageClass(class) => Some(&class.node),
            _ => None,
        });
        let (base, is_global) = (self.specified(&declaration.specifiers)?, self.scopes.len() == 1);
        let is_static =
            is_global || matches!(storage, Some(StorageClassSpecifier::Static | StorageClassSpecifier::Extern));
        if !is_static && declaration.declarators.iter().any(|it| it.node.initializer.is_some()) {
            self.start_statement(*span);
        }
        for Node { node: item, span: place } in &declaration.declarators {
            let (initializer, (name, mut ty)) =
                (item.initializer.as_ref(), self.declared(base.clone(), Some(&item.declarator))?);
            let name = name.unwrap_or_default();
            if let (Type::Array(_, length @ None), Some(Initializer::List(items))) =
                (&mut ty, initializer.map(|it| &it.node))
            {
                *length =
                    (!items.is_empty() && items.iter().all(|it| it.node.designation.is_empty())).then_some(items.len());
            }
            if !is_global && has_open_array(&ty) {
                return Err(self.outside(*place, "an array of no fixed size"));
            }
            let binding = match (storage, ty) {
                (Some(StorageClassSpecifier::Typedef), ty) => Binding::Type(ty),
                (_, Type::Function(result)) => match self.scopes[0].names.get(name) {
                    Some(known) if self.functions.contains_key(name) => known.clone(),
                    _ => Binding::Function((*result).clone()),
                },
                (_, ty) if is_static => {
                    let is_extern = storage == Some(&StorageClassSpecifier::Extern);
                    let own_name = name;
                    let (name, is_defined) = (self.qualified_name(name), !is_extern || initializer.is_some());
                    let own = Static { name, ty, is_defined, initializer, scopes: Vec::new(), variable: None };
                    let index = self.add_static(own, (!is_global && !is_extern).then_some(*place));
                    self.bind(own_name, Binding::Static(index));
                    // Its first value may name it.
                    if !is_extern {
                        self.statics[index].scopes = self.scopes[1..].to_vec();
                    }
                    continue;
                }
                (_, ty) => {
                    let variable = self.local(name, &ty, *place)?;
                    match initializer {
                        Some(value) => self.lasting(|it| it.initialise(variable, &ty, value))?,
                        None => self.emit(Instruction::Forget(variable)),
                    }
                    continue;
                }
            };
            self.bind(name, binding);
        }
        Ok(())
    }

    /// The parser takes the start of `for (Item *p, *q = x; …)` for a product. If `start` is such, this declares its
    /// variables and says so.
    pub fn misread_declaration(&mut self, start: &'a Node<Expression>) -> Result<bool> {
        let parts = if let Expression::Comma(parts) = &start.node { &parts[..] } else { std::slice::from_ref(start) };
        let Some((left, first)) = parts.first().and_then(|it| operands(it, BinaryOperator::Multiply)) else {
            return Ok(false);
        };
        let Expression::Identifier(name) = &left.node else { return Ok(false) };
        let Some(Binding::Type(base)) = self.lookup(&name.node.name).cloned() else { return Ok(false) };
        self.start_statement(start.span);
        for (part, mut ty) in
            [(first, base.clone().pointer())].into_iter().chain(parts[1..].iter().map(|it| (it, base.clone())))
        {
            let (mut declarator, value) =
                operands(part, BinaryOperator::Assign).map_or((part, None), |it| (it.0, Some(it.1)));
            while let Expression::UnaryOperator(star) = &declarator.node
                && star.node.operator.node == UnaryOperator::Indirection
            {
                (declarator, ty) = (&star.node.operand, ty.pointer());
            }
            let Expression::Identifier(name) = &declarator.node else {
                return Err(self.outside(part.span, "this declaration"));
            };
            let object = Operand { expr: Expr::Address(self.local(&name.node.name, &ty, part.span)?), ty };
            value
                .map(|value| self.lasting(|it| it.value(value).and_then(|value| it.store(object, value, part.span))))
                .transpose()?;
        }
        Ok(true)
    }

    /// What a heap's drawing calls the variable `name` of the current function.
    fn qualified_name(&self, name: &str) -> String {
        if self.callers.len() > 1 { format!("{}::{name}", self.frame.function) } else { name.into() }
    }

    /// A variable of the innermost block.
    pub fn local(&mut self, name: &'a str, ty: &Type, place: Place) -> Result<usize> {
        let layout = self.layout(ty, place)?;
        let variable = self.variable(Some(self.qualified_name(name)), layout);
        self.bind(name, Binding::Variable(variable, ty.clone()));
        Ok(variable)
    }

    /// The index of `new`, or of what has been declared as the same: at that `place` in a function, or by its name.
    fn add_static(&mut self, new: Static<'a>, place: Option<Place>) -> usize {
        let name = new.name.rsplit(':').next().unwrap_or_default();
        let index = match (place, self.scopes[0].names.get(name)) {
            (Some(place), _) => *self.local_statics.entry(place.start).or_insert(self.statics.len()),
            (None, Some(&Binding::Static(known))) => known,
            _ => self.statics.len(),
        };
        match self.statics.get_mut(index) {
            None => self.statics.push(new),
            Some(known) if place.is_none() && new.is_defined && known.initializer.is_none() => *known = new,
            Some(_) => {}
        }
        index
    }

    /// The static at `index`, which is named at `place`.
    pub fn use_static(&mut self, index: usize, place: Place) -> Result<Operand> {
        let Static { name, ty, is_defined, variable, .. } = &self.statics[index];
        let (name, ty) = (name.clone(), ty.clone());
        let variable = match *variable {
            _ if !is_defined => {
                return Err(self.outside(place, format_args!("`{name}`, which this file does not define,")));
            }
            Some(variable) => variable,
            None => {
                let layout = self.layout(&ty, place)?;
                self.statics[index].variable = Some(self.variables.len());
                self.variables.push(Variable { name: Some(name), layout, lifetime: FOREVER });
                self.uninitialised.push(index);
                self.variables.len() - 1
            }
        };
        Ok(Operand { expr: Expr::Address(variable), ty })
    }

    /// Writes the code that gives the statics which are used their first values.
    pub fn initialise_statics(&mut self) -> Result<()> {
        while let Some(index) = self.uninitialised.pop() {
            let Static { ty, initializer, scopes, variable: Some(variable), .. } = &self.statics[index] else {
                continue;
            };
            let (ty, initializer, variable, start) = (ty.clone(), *initializer, *variable, self.code.len());
            self.scopes.splice(1.., scopes.clone());
            self.emit(Instruction::Clear(Expr::Address(variable)));
            let Some(initializer) = initializer else { continue };
            self.lasting(|it| it.initialise(variable, &ty, initializer))?;
            let is_constant = |instruction: &Instruction| match instruction {
                Instruction::Store(_, value) => is_fixed(value),
                other => matches!(other, Instruction::Clear(Expr::Address(_))),
            };
            if !self.code[start..].iter().all(is_constant) {
                return Err(
                    self.error(initializer.span, "the first value of a global or a `static` must be a constant")
                );
            }
        }
        Ok(())
    }

    /// The value of `(type) { items }`.
    pub fn compound_literal(&mut self, literal: &'a Node<CompoundLiteral>) -> Result<Operand> {
        let ty @ Type::Record(_) = self.named(&literal.node.type_name)? else {
            return Err(self.outside(literal.span, "a compound literal that is no struct"));
        };
        let layout = self.layout(&ty, literal.span)?;
        let expr = Expr::Address(self.variable(None, layout));
        self.emit(Instruction::Clear(expr.clone()));
        self.fill_parts(Operand { expr: expr.clone(), ty: ty.clone() }, &literal.node.initializer_list)
            .map(|()| Operand { expr, ty })
    }

    fn initialise(&mut self, variable: usize, ty: &Type, value: &'a Node<Initializer>) -> Result<()> {
        if let Initializer::List(_) = value.node {
            self.emit(Instruction::Clear(Expr::Address(variable)));
        }
        self.fill(Operand { expr: Expr::Address(variable), ty: ty.clone() }, value)
    }

    /// Gives `object` its `value`. What a list leaves out has been cleared.
    fn fill(&mut self, object: Operand, value: &'a Node<Initializer>) -> Result<()> {
        match &value.node {
            Initializer::List(items) => self.fill_parts(object, items),
            Initializer::Expression(expression) => {
                self.value(expression).and_then(|value| self.store(object, value, expression.span))
            }
        }
    }

    fn fill_parts(&mut self, object: Operand, items: &'a [Node<InitializerListItem>]) -> Result<()> {
        let (mut position, mut given) = (0, HashSet::default());
        for Node { node: InitializerListItem { designation, initializer }, span } in items {
            position = match (&designation[..], &object.ty) {
                ([], _) => position,
                ([Node { node: Designator::Index(index), .. }], Type::Array(..)) => {
                    self.constant(index)?.to_usize().unwrap_or(usize::MAX)
                }
                ([Node { node: Designator::Member(name), .. }], Type::Record(record)) => self.records[*record]
                    .fields
                    .iter()
                    .flatten()
                    .position(|it| it.0 == name.node.name)
                    .unwrap_or(usize::MAX),
                _ => return Err(self.outside(*span, "this kind of designator")),
            };
            let part = match &object.ty {
                Type::Array(element, length) => (Some(position) < *length)
                    .then(|| ((**element).clone(), position * self.slots(element).unwrap_or(1))),
                Type::Record(record) => {
                    self.records[*record].fields.iter().flatten().nth(position).map(|it| (it.1.clone(), it.2))
                }
                scalar => (position == 0).then(|| (scalar.clone(), 0)),
            };
            let (ty, offset) = part.ok_or_else(|| self.error(*span, "there is no element or member for this value"))?;
            if !given.insert(position) {
                return Err(self.outside(*span, "a second first value for one member"));
            }
            // `{0}` clears anything.
            let is_zero = |it: &mut Self| match &initializer.node {
                Initializer::Expression(value) => items.len() == 1 && it.constant(value).is_ok_and(|it| it.is_zero()),
                Initializer::List(_) => false,
            };
            if !is_zero(self) {
                let expr = Expr::Part { whole: object.expr.clone().into(), offset, length: 1 };
                self.nested(*span, |it| it.fill(Operand { expr, ty }, initializer))?;
            }
            position += 1;
        }
        Ok(())
    }
}

fn operands(expression: &Node<Expression>, operator: BinaryOperator) -> Option<(&Node<Expression>, &Node<Expression>)> {
    let Expression::BinaryOperator(both) = &expression.node else { return None };
    (both.node.operator.node == operator).then_some((&both.node.lhs, &both.node.rhs))
}

/// Whether a size in `ty` would have to be worked out as the program runs.
fn has_open_array(ty: &Type) -> bool {
    match ty {
        Type::Pointer(inner) | Type::Array(inner, Some(_)) => has_open_array(inner),
        other => matches!(other, Type::Array(..)),
    }
}

fn is_fixed(expr: &Expr) -> bool {
    !matches!(expr, Expr::Load(..) | Expr::Any(_)) && expr.operands().into_iter().all(is_fixed)
}
