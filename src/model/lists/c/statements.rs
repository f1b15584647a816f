//! Statements. Each simple one is a step, and so is each test of a loop, an `if` or a `switch`.

use lang_c::ast::{BlockItem, Expression, ForInitializer, Label, LabeledStatement, Statement, SwitchStatement};
use lang_c::span::{Node, Span as Place};
use lang_c::visit::Visit;

use super::lowering::{Lowering, Operand, Target, Type};
use crate::base::Result;
use crate::model::lists::program::{Expr, Instruction, Operator};

/// The `case`s and the `default` of one `switch`.
#[derive(Default)]
struct Cases<'a>(Vec<(&'a Label, Place)>);

impl<'a> Visit<'a> for Cases<'a> {
    fn visit_label(&mut self, label: &'a Label, place: &'a Place) {
        self.0.extend((!matches!(label, Label::Identifier(_))).then_some((label, *place)));
    }

    fn visit_switch_statement(&mut self, _: &'a SwitchStatement, _: &'a Place) {}
}

impl<'a> Lowering<'a> {
    pub fn items(&mut self, items: &'a [Node<BlockItem>]) -> Result<()> {
        items.iter().try_for_each(|item| match &item.node {
            BlockItem::Declaration(declaration) => self.declaration(declaration),
            BlockItem::StaticAssert(assertion) => self.static_assertion(assertion),
            BlockItem::Statement(statement) => self.statement(statement),
        })
    }

    pub fn statement(&mut self, statement: &'a Node<Statement>) -> Result<()> {
        self.nested(statement.span, |it| it.lower_statement(statement))
    }

    fn lower_statement(&mut self, &Node { node: ref statement, span }: &'a Node<Statement>) -> Result<()> {
        let head = |body: &Node<Statement>| Place::span(span.start, body.span.start);
        match statement {
            Statement::Compound(items) => self.block(|it| it.items(items))?,
            Statement::Expression(None) => {}
            Statement::Expression(Some(expression)) => self.step(span, expression)?,
            Statement::Labeled(labeled) => self.labeled(&labeled.node, head(&labeled.node.statement))?,
            Statement::If(Node { node: it, .. }) => {
                let [then, otherwise, end] = [(); 3].map(|()| self.target());
                self.test(head(&it.then_statement), &it.condition, [then, otherwise])?;
                self.place(then);
                self.statement(&it.then_statement)?;
                self.emit(Instruction::Jump(end));
                self.place(otherwise);
                it.else_statement.iter().try_for_each(|it| self.statement(it))?;
                self.place(end);
            }
            Statement::Switch(Node { node: it, .. }) => self.switch(it, head(&it.statement))?,
            Statement::While(Node { node: it, .. }) => {
                self.repeat(head(&it.statement), Some(&it.expression), &it.statement, None)?
            }
            Statement::DoWhile(Node { node: it, .. }) => {
                let [body, test, end] = [(); 3].map(|()| self.target());
                self.place(body);
                self.body(&it.statement, end, Some(test))?;
                self.place(test);
                self.test(Place::span(it.statement.span.end, span.end), &it.expression, [body, end])?;
                self.place(end);
            }
            Statement::For(Node { node: it, .. }) => self.block(|this| {
                match &it.initializer.node {
                    ForInitializer::Empty => {}
                    ForInitializer::Expression(expression) if this.misread_declaration(expression)? => {}
                    ForInitializer::Expression(expression) => this.step(expression.span, expression)?,
                    ForInitializer::Declaration(declaration) => this.declaration(declaration)?,
                    ForInitializer::StaticAssert(assertion) => this.static_assertion(assertion)?,
                }
                let test = it.condition.as_deref();
                this.repeat(test.map_or(head(&it.statement), |it| it.span), test, &it.statement, it.step.as_deref())
            })?,
            Statement::Goto(name) => {
                let target = self.label(&name.node.name, name.span);
                self.jump(span, Some(target))?;
            }
            Statement::Continue => self.jump(span, self.frame.on_continue)?,
            Statement::Break => self.jump(span, self.frame.on_break)?,
            Statement::Return(value) => {
                self.start_statement(span);
                self.lasting(|it| match (value, it.frame.result.clone()) {
                    (Some(value), Some((variable, ty))) => {
                        let result = it.value(value)?;
                        it.store(Operand { expr: Expr::Address(variable), ty }, result, value.span)
                    }
                    _ => value.iter().try_for_each(|value| it.discard(value)),
                })?;
                self.emit(Instruction::Jump(self.frame.exit));
            }
            Statement::Asm(_) => return Err(self.outside(span, "assembly code")),
        }
        Ok(())
    }

    fn step(&mut self, place: Place, expression: &'a Node<Expression>) -> Result<()> {
        self.start_statement(place);
        self.lasting(|it| it.discard(expression))
    }

    fn test(&mut self, place: Place, condition: &'a Node<Expression>, targets: [Target; 2]) -> Result<()> {
        self.start_statement(place);
        self.lasting(|it| it.branch(condition, targets))
    }

    fn jump(&mut self, place: Place, target: Option<Target>) -> Result<()> {
        let target = target.ok_or_else(|| self.error(place, "there is no loop around this"))?;
        self.start_statement(place);
        self.emit(Instruction::Jump(target));
        Ok(())
    }

    /// The target of a label of the current function.
    fn label(&mut self, name: &'a str, place: Place) -> Target {
        self.frame.labels.iter().find(|it| it.0 == name).map(|it| it.1).unwrap_or_else(|| {
            let target = self.target();
            self.frame.labels.push((name, target, place));
            target
        })
    }

    fn labeled(&mut self, LabeledStatement { label, statement }: &'a LabeledStatement, head: Place) -> Result<()> {
        let Label::Identifier(Node { node: name, span }) = &label.node else {
            let target = self
                .frame
                .cases
                .get(&label.span.start)
                .ok_or_else(|| self.error(head, "there is no `switch` around this"))?;
            self.place(*target);
            return self.statement(statement);
        };
        let target = self.label(&name.name, *span);
        if self.is_placed(target) {
            return Err(self.error(*span, format!("the label `{}` is defined twice", name.name)));
        }
        self.place(target);
        self.pending_labels.extend(self.survey.labels.get(&name.name));
        // Before a block or a loop, the label is a step of its own.
        let starts_with_step = match &statement.node {
            Statement::Labeled(inner) => matches!(inner.node.label.node, Label::Identifier(_)),
            Statement::Expression(expression) => expression.is_some(),
            Statement::Compound(_) | Statement::While(_) | Statement::DoWhile(_) | Statement::For(_) => false,
            _ => true,
        };
        if !starts_with_step {
            self.start_statement(head);
        }
        self.statement(statement)
    }

    /// The body of a loop, or with no target to `continue` at, of a `switch`.
    fn body(&mut self, body: &'a Node<Statement>, end: Target, next: Option<Target>) -> Result<()> {
        let outer = (self.frame.on_break.replace(end), self.frame.on_continue);
        self.frame.on_continue = next.or(outer.1);
        self.statement(body)?;
        (self.frame.on_break, self.frame.on_continue) = outer;
        Ok(())
    }

    fn repeat(
        &mut self,
        head: Place,
        test: Option<&'a Node<Expression>>,
        body: &'a Node<Statement>,
        step: Option<&'a Node<Expression>>,
    ) -> Result<()> {
        let [start, inside, next, end] = [(); 4].map(|()| self.target());
        self.place(start);
        match test {
            Some(test) => self.test(head, test, [inside, end])?,
            None => self.start_statement(head),
        }
        self.place(inside);
        self.body(body, end, Some(next))?;
        self.place(next);
        step.into_iter().try_for_each(|step| self.step(step.span, step))?;
        self.emit(Instruction::Jump(start));
        self.place(end);
        Ok(())
    }

    fn switch(&mut self, SwitchStatement { expression, statement }: &'a SwitchStatement, head: Place) -> Result<()> {
        let (mut cases, end) = (Cases::default(), self.target());
        cases.visit_statement(&statement.node, &statement.span);
        self.start_statement(head);
        self.lasting(|it| {
            let value = it.value(expression)?;
            let value = Operand::integer(it.converted(value, &Type::INT, expression.span)?);
            let (value, mut otherwise) = (it.saved(value), end);
            for (label, place) in cases.0 {
                let (own, next) = (it.target(), it.target());
                it.frame.cases.insert(place.start, own);
                match label {
                    Label::Case(constant) => {
                        let constant = Expr::Constant(it.constant(constant)?);
                        it.emit(Instruction::Branch(
                            Expr::apply(Operator::Equal, value.expr.clone(), constant),
                            [own, next],
                        ));
                        it.place(next);
                    }
                    Label::Default => otherwise = own,
                    _ => return Err(it.outside(place, "a range of cases")),
                }
            }
            it.emit(Instruction::Jump(otherwise));
            Ok(())
        })?;
        self.body(statement, end, None)?;
        self.place(end);
        Ok(())
    }
}
