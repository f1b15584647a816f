//! The names of each scope: where a declaration goes, and what a use refers to.

use std::sync::Arc;

use super::flattener::{Flattener, Items, Member, Placed, Scope};
use super::meaning::{Meaning, NUMERALS, ScopeId, Sort, Typed};
use crate::base::{Error, Result, Source, Span};
use crate::syntax::hints;
use crate::syntax::smv::{self as syntax, Expr, Item};

const HYPHENS: &str = "a hyphen is part of a name, so put a blank before `-`, `->` and `--`";

impl Flattener {
    /// A scope for `name`, which is yet to be declared in `parent`.
    pub(super) fn new_scope(&mut self, name: &Expr, parent: ScopeId, is_prefix: bool) -> ScopeId {
        let (path, process) = (Some(self.path_of(name, parent)), self.scopes[parent.index()].process);
        self.scopes.push(Scope { path, process, is_prefix, ..Scope::default() });
        ScopeId::new(self.scopes.len() - 1)
    }

    /// Notes that `name`, or the name that it is a part of, is the scope's own, and so hides a constant.
    pub(super) fn reserve(&mut self, name: &Expr, scope: ScopeId) {
        match (name.op(), name.operands()) {
            (syntax::Op::Name(key), _) if &**key != "self" => {
                self.scopes[scope.index()].members.entry(key.clone()).or_insert(Member::Later);
            }
            (_, [prefix, ..]) => self.reserve(prefix, scope),
            _ => {}
        }
    }

    pub(super) fn declare(&mut self, name: &Expr, scope: ScopeId, member: Member) -> Result<()> {
        let (owner, key) = self.place(name, scope)?;
        let is_variable = matches!(member, Member::Known(Meaning::One(_)));
        match self.scopes[owner.index()].insert(key, member) {
            None | Some(Member::Later) => Ok(()),
            Some(Member::Known(Meaning::Instance(prefix))) if self.scopes[prefix.index()].is_prefix => {
                self.namesakes.insert(self.path_of(name, scope).shown(), prefix);
                Ok(())
            }
            Some(Member::Waiting(..)) if is_variable => Err(declared_twice(name)
                .with_help("it is a parameter or a definition too; a variable gets its values under `ASSIGN`")),
            Some(_) => Err(declared_twice(name)),
        }
    }

    /// Declares a definition or a parameter of `scope`, whose `body` was written in `home`.
    pub(super) fn define(&mut self, name: &Expr, scope: ScopeId, body: &Expr, home: ScopeId) -> Result<()> {
        let name = self.numbered(name, scope)?;
        self.declare(&name, scope, Member::Waiting(body.clone(), home, self.indices.clone()))
    }

    /// The prefix of a field or an element, and its key there.
    fn split<'a>(&mut self, name: &'a Expr, scope: ScopeId) -> Result<(&'a Expr, Arc<str>)> {
        match (name.op(), name.operands()) {
            (syntax::Op::Field(key), [prefix]) => Ok((prefix, key.clone())),
            (syntax::Op::Index, [prefix, index]) => Ok((prefix, format!("[{}]", self.constant(index, scope)?).into())),
            _ => Err(Error::at(name.span(), format!("expected a name to declare, found `{name}`"))),
        }
    }

    /// The scope that a declared name belongs to, and its key there. A prefix that is no instance becomes a scope.
    fn place(&mut self, name: &Expr, scope: ScopeId) -> Result<(ScopeId, Arc<str>)> {
        if let Some(key) = name.as_name().filter(|&key| key != "self") {
            return Ok((scope, key.into()));
        }
        let (prefix, key) = self.split(name, scope)?;
        if prefix.as_name() == Some("self") {
            return Ok((scope, key));
        }
        if let Some(namesake) = self.namesake(prefix, scope) {
            return Ok((namesake, key));
        }
        let (owner, prefix_key) = self.place(prefix, scope)?;
        let member = self.scopes[owner.index()].members.get(&prefix_key);
        let Some(member) = member.filter(|member| !matches!(member, Member::Later)) else {
            let inner = self.new_scope(prefix, scope, true);
            self.scopes[owner.index()].insert(prefix_key, Member::Known(Meaning::Instance(inner)));
            return Ok((inner, key));
        };
        // In `above.token`, a parameter or a definition is meant to be an instance.
        let may_be_value = matches!(member, Member::Known(_)) || *name.op() == syntax::Op::Index;
        match self.instance(prefix, scope) {
            Err(Error::Input(_)) if may_be_value => {
                let namesake = self.new_scope(prefix, scope, true);
                self.namesakes.insert(self.path_of(prefix, scope).shown(), namesake);
                Ok((namesake, key))
            }
            instance => Ok((instance?, key)),
        }
    }

    fn namesake(&self, prefix: &Expr, scope: ScopeId) -> Option<ScopeId> {
        if self.namesakes.is_empty() { None } else { self.namesakes.get(&self.path_of(prefix, scope).shown()).copied() }
    }

    /// The scope and the key of `name`, if it was declared beside a name that is its prefix.
    pub(super) fn beside(&mut self, name: &Expr, scope: ScopeId) -> Option<(ScopeId, Arc<str>)> {
        let owner = self.namesake(name.operands().first()?, scope)?;
        let (_, key) = self.split(name, scope).ok()?;
        self.scopes[owner.index()].members.contains_key(&key).then_some((owner, key))
    }

    /// Fails if an element of an array is declared by itself too.
    pub(super) fn refuse_hidden_elements(&mut self, items: &Items) -> Result<()> {
        for &Placed { item, scope, ref indices } in items {
            let (Item::Variable(_, name, _) | Item::Define(name, _) | Item::Instance { name, .. }) = item else {
                continue;
            };
            self.at(indices, |this| {
                let name = &this.numbered(name, scope)?;
                if let (syntax::Op::Index, [array, index]) = (name.op(), name.operands())
                    && this.namesake(array, scope).is_some()
                    && let Meaning::Array(low, elements) = this.evaluate(array, scope)?
                    && (low..low + elements.len() as i64).contains(&this.constant(index, scope)?)
                {
                    return Err(declared_twice(name));
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    /// A name that is being declared. Inside a `FOR`, its indices are worked out.
    pub fn numbered(&mut self, name: &Expr, scope: ScopeId) -> Result<Expr> {
        match (name.op(), name.operands()) {
            _ if self.indices.is_empty() => Ok(name.clone()),
            (syntax::Op::Index, [array, index]) => {
                Ok(self.numbered(array, scope)?.element(self.constant(index, scope)?, name.span()))
            }
            (op @ syntax::Op::Field(_), [prefix]) => {
                Ok(Expr::new(op.clone(), vec![self.numbered(prefix, scope)?], name.span().clone()))
            }
            _ => Ok(name.clone()),
        }
    }

    pub(super) fn number_of(&mut self, value: i64) -> Typed {
        Typed::plain(self.nodes.scalar(value), Sort::Int)
    }

    pub(super) fn symbol(&mut self, symbol: i64) -> Typed {
        Typed::plain(self.nodes.scalar(symbol), Sort::Symbol)
    }

    /// The constant that has the name of an instance. A process has one, as a value of the selector.
    pub(super) fn symbol_of(&self, instance: ScopeId) -> Option<i64> {
        let as_process = || self.processes.iter().find(|(process, _)| *process == instance).map(|(_, symbol)| symbol);
        let own_name = self.path(instance).and_then(|path| match path.op() {
            syntax::Op::Name(name) | syntax::Op::Field(name) => self.symbols.get(&**name),
            _ => None,
        });
        own_name.or_else(as_process).copied()
    }

    /// The constant that a name such as `full.stop` stands for.
    pub(super) fn dotted_symbol(&self, expr: &Expr) -> Option<i64> {
        self.symbols.get(expr.span().text()).filter(|_| expr.span().text().contains('.')).copied()
    }

    pub(super) fn name(&mut self, name: &str, span: &Span, scope: ScopeId) -> Result<Meaning> {
        let members = &self.scopes[scope.index()].members;
        match (members.contains_key(name), self.symbols.get(name)) {
            _ if name == "self" => Ok(Meaning::Instance(scope)),
            _ if let Some(index) = self.indices.get(name) => Ok(Meaning::One(self.number_of(index))),
            (true, None) => self.force(scope, name, span),
            (false, Some(&symbol)) => Ok(Meaning::One(self.symbol(symbol))),
            (true, Some(&symbol)) => match self.force(scope, name, span)? {
                // An instance is not a value, so each use shows which of the two is meant.
                Meaning::Instance(instance) if self.symbol_of(instance) == Some(symbol) => {
                    Ok(Meaning::Instance(instance))
                }
                _ => Err(Error::at(span, format!("`{name}` is ambiguous: it is also a symbolic constant"))),
            },
            (false, None) if self.constants.contains(name) => self.force(ScopeId::default(), name, span),
            (false, None) if name == "main" && !self.processes.is_empty() => Ok(Meaning::Instance(ScopeId::default())),
            (false, None) => self.quoted_path(name, scope).ok_or_else(|| self.unknown(name, span, scope)),
        }
    }

    /// What a whole path in quotes, such as `"p.queue[0]"`, stands for.
    fn quoted_path(&mut self, name: &str, scope: ScopeId) -> Option<Meaning> {
        let source = Source::new("", name);
        let (path, end) = syntax::comparison(&source, 0..source.text().len()).ok()?;
        let is_path = end == name.len() && matches!(path.op(), syntax::Op::Field(_) | syntax::Op::Index);
        is_path.then(|| self.evaluate(&path, scope).ok())?
    }

    fn unknown(&self, name: &str, span: &Span, scope: ScopeId) -> Error {
        let error = Error::at(span, format!("`{name}` is not declared"));
        if self.is_run_together(name, scope) {
            return error.with_help(HYPHENS);
        }
        if name == "len" {
            return error.with_help(hints::LIMITS);
        }
        let after = &span.source.text()[span.bytes.end..];
        let is_operand = |rest: &str| self.declares(rest, scope);
        if let Some(help) = hints::run_together(name, is_operand).or_else(|| syntax::hints::on_word(name, after)) {
            return error.with_help(help);
        }
        if name == "running" {
            return error.with_help("only an instance that is declared with `process` has `running`");
        }
        let variables = &self.nodes.system.variables;
        if let Some(inner) = variables.iter().find(|it| it.name.rsplit_once('.').is_some_and(|(_, last)| last == name))
            && scope == ScopeId::default()
        {
            return error.with_help(format!("did you mean `{}`?", inner.name));
        }
        if scope != ScopeId::default() && self.declares(name, ScopeId::default()) {
            return error
                .with_help("a module sees only its own names and the constants of `main`, so pass it as an argument");
        }
        let members = self.scopes[scope.index()].members.keys().map(|name| &**name);
        error.suggesting(name, members.chain(self.symbols.keys().map(String::as_str)).chain(["TRUE", "FALSE"]))
    }

    /// The member of `owner` that `expr` names by `key`.
    pub(super) fn member(&mut self, owner: ScopeId, key: &str, expr: &Expr) -> Result<Meaning> {
        let members = &self.scopes[owner.index()].members;
        if members.contains_key(key) {
            return self.force(owner, key, expr.span());
        }
        let error = Error::at(expr.span(), format!("`{}` is not declared", expr.shown()));
        if self.is_run_together(key, owner) {
            return Err(error.with_help(HYPHENS));
        }
        Err(error.suggesting(key, members.keys().map(|name| &**name)))
    }

    /// Fails if `expr`, where a value of sort `wanted` is due, is a parameter that was given 0 or 1 for a Boolean.
    pub(super) fn refuse_numeral(&self, wanted: Sort, expr: &Expr, scope: ScopeId) -> Result<()> {
        let Some(numeral) = self.numeral(expr, scope).filter(|_| wanted == Sort::Bool) else { return Ok(()) };
        let line = expr.span().position().line;
        let message = format!("expected a Boolean, found an integer: this is `{expr}` on line {line}");
        Err(Error::at(numeral.span(), message).with_help(NUMERALS))
    }

    /// The argument, if `expr` is a parameter that stands for a plain 0 or 1.
    pub(super) fn numeral(&self, expr: &Expr, scope: ScopeId) -> Option<&Expr> {
        self.scopes[scope.index()].numerals.get(expr.as_name()?)
    }

    /// Whether an unknown name is a known one that has swallowed a hyphen.
    fn is_run_together(&self, name: &str, scope: ScopeId) -> bool {
        name.split_once('-').is_some_and(|(before, _)| {
            self.declares(before, scope) || self.bound.get(before).is_some() || matches!(before, "TRUE" | "FALSE")
        })
    }

    /// The value of a declared name, which is worked out the first time.
    pub(super) fn force(&mut self, owner: ScopeId, key: &str, span: &Span) -> Result<Meaning> {
        let set = |this: &mut Self, member| this.scopes[owner.index()].members.insert(key.into(), member);
        match self.scopes[owner.index()].members[key].clone() {
            Member::Known(value) => Ok(value),
            Member::Later => Err(Error::at(span, format!("`{key}` must be a constant, or be declared before this"))),
            Member::Open => Err(Error::at(span, format!("`{key}` is defined in terms of itself")).with_help(format!(
                "a definition has no memory; for that, declare `{key}` under `VAR` and assign `next({key})`"
            ))),
            Member::Waiting(body, scope, indices) => {
                set(self, Member::Open);
                let outer = (std::mem::take(&mut self.in_atom), std::mem::take(&mut self.bound));
                let value = self.at(&indices, |this| this.evaluate(&body, scope));
                (self.in_atom, self.bound) = outer;
                set(self, value.clone().map_or(Member::Waiting(body, scope, indices), Member::Known));
                value
            }
        }
    }
}

fn declared_twice(name: &Expr) -> Error {
    Error::at(name.span(), format!("`{name}` is declared twice"))
}
