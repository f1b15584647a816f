//! From modules to one transition system: names are resolved, types checked, and assignments become rules.

mod declare;
mod evaluate;
mod operators;
mod rules;
mod value;

use std::sync::Arc;

use self::declare::shown;
use self::value::{Term, Uses, Value};
use super::nodes::{Builder, Substitution};
use super::system::{Domain, Fault, NodeId, Op, Question, Test, Type, VarId, Variable};
use crate::base::{AtomId, Error, HashMap, Result, Span, id_type};
use crate::syntax::smv::{self as syntax, Expr, Item, Module};

/// How many variables a model may have, each element of an array counted, and how many instances.
pub const MAX_VARIABLES: usize = 1 << 20;
/// How deep instances may lie inside each other.
pub const MAX_MODULE_DEPTH: usize = 1_000;
/// How deep an expression may nest once its definitions are expanded. Each branch of a `case` is a level.
pub const MAX_EXPANDED_NESTING: usize = 200_000;
/// How many values a variable may have and still label a converted model.
pub const MAX_LABELLED_VALUES: u64 = 256;

id_type! {
    /// An instance of a module, or a prefix that declared names share. The first is `main`.
    pub(super) ScopeId
}

#[derive(Clone, Debug, Default)]
struct Scope {
    /// How `main` refers to it.
    path: Option<Expr>,
    /// What it declares. An element that is declared by itself, as in `p[0] : m`, is named `[0]`.
    members: HashMap<Arc<str>, Member>,
    /// The process that makes its assignments.
    process: usize,
}

#[derive(Clone, Debug)]
enum Member {
    Known(Value),
    /// A definition or an argument that has not been used yet, and the scope to read it in.
    Waiting(Expr, ScopeId),
    /// One that is being worked out, so that meeting it again is a cycle.
    Open,
}

/// The items of every instance, in the order in which NuSMV declares variables.
pub(super) type Items<'a> = Vec<(ScopeId, &'a Item)>;

/// A flattened model, with the names that later questions may use.
#[derive(Clone, Debug)]
pub(super) struct Flattener {
    pub nodes: Builder,
    scopes: Vec<Scope>,
    symbols: HashMap<String, i64>,
    /// Each process with the value of the selector that runs it. Empty in a model without processes.
    processes: Vec<(ScopeId, i64)>,
    /// The definitions that are tests of one state and cannot fail.
    conditions: Vec<(Expr, ScopeId, NodeId)>,
    /// Expressions, and the same about the next state.
    shifted: Substitution,
    atoms: HashMap<(Test, bool), AtomId>,
    /// How many expressions are being worked out.
    depth: usize,
}

impl Flattener {
    pub fn new(modules: &[Module]) -> Result<(Self, Items<'_>)> {
        let mut flattener = Self {
            nodes: Builder::new(Arc::default()),
            scopes: vec![Scope::default()],
            symbols: HashMap::default(),
            processes: Vec::new(),
            conditions: Vec::new(),
            shifted: Substitution::default(),
            atoms: HashMap::default(),
            depth: 0,
        };
        let items = flattener.declare_all(modules)?;
        flattener.make_rules(&items)?;
        Ok((flattener, items))
    }

    /// The atom of a Boolean expression, and whether it speaks of steps.
    pub fn atom(&mut self, expr: &Expr, scope: ScopeId) -> Result<(AtomId, bool)> {
        let term = self.boolean(expr, scope)?;
        let on_step = term.uses != Uses::default();
        Ok((self.ask(term.test(), on_step), on_step))
    }

    fn ask(&mut self, test: Test, on_step: bool) -> AtomId {
        *self.atoms.entry((test, on_step)).or_insert_with(|| {
            let atoms = &mut self.nodes.edit().atoms;
            atoms.push(Question { test, on_step });
            AtomId::new(atoms.len() - 1)
        })
    }

    /// The atoms that [`Model::labels`](super::Model::labels) promises, with their names.
    pub fn labels(&mut self) -> Vec<(String, AtomId)> {
        let (system, mut tests) = (self.nodes.system.clone(), Vec::new());
        for (index, Variable { name, domain, .. }) in system.variables.iter().enumerate() {
            let read = self.nodes.variable(Op::Current(VarId::new(index)));
            match domain {
                Domain::Bool => tests.push((name.clone(), read)),
                _ if domain.last_code() >= MAX_LABELLED_VALUES => {}
                _ => tests.extend((0..=domain.last_code()).map(|code| domain.value(code)).map(|value| {
                    let name = format!("{name} = {}", system.show(domain, value));
                    (name, self.nodes.with_constant(Op::Equal, read, value))
                })),
            }
        }
        tests.extend(self.conditions.iter().map(|(name, scope, holds)| (shown(&self.path_of(name, *scope)), *holds)));
        tests.into_iter().map(|(name, holds)| (name, self.ask(Test { holds, fails: NodeId::FALSE }, false))).collect()
    }

    /// Whether `name` means something in `scope`.
    pub fn declares(&self, name: &str, scope: ScopeId) -> bool {
        self.scopes[scope.index()].members.contains_key(name) || self.symbols.contains_key(name)
    }

    /// An expression of `scope` as `main` would write it.
    pub fn qualified(&self, expr: &Expr, scope: ScopeId) -> Result<Expr> {
        let Scope { path: Some(path), members, .. } = &self.scopes[scope.index()] else { return Ok(expr.clone()) };
        expr.substitute(&mut |part| {
            Ok(match part.as_name() {
                Some("self") => Some(path.clone()),
                Some(name) if members.contains_key(name) => Some(self.path_of(part, scope)),
                _ => None,
            })
        })
    }

    /// How `main` refers to what `scope` declares as `name`.
    pub fn path_of(&self, name: &Expr, scope: ScopeId) -> Expr {
        let (op, mut operands) = (name.op().clone(), name.operands().to_vec());
        match (op, &self.scopes[scope.index()].path) {
            (syntax::Op::Name(field), Some(path)) => {
                Expr::new(syntax::Op::Field(field), vec![path.clone()], name.span().clone())
            }
            (op, Some(_)) if !operands.is_empty() => {
                operands[0] = self.path_of(&operands[0], scope);
                Expr::new(op, operands, name.span().clone())
            }
            _ => name.clone(),
        }
    }

    /// How `main` refers to `scope`, unless it is `main`.
    pub fn path(&self, scope: ScopeId) -> Option<&Expr> {
        self.scopes[scope.index()].path.as_ref()
    }

    /// The instance that `expr` names.
    pub fn instance(&mut self, expr: &Expr, scope: ScopeId) -> Result<ScopeId> {
        let value = match expr.as_name().filter(|name| self.scopes[scope.index()].members.contains_key(*name)) {
            Some(member) => self.force(scope, member, expr.span())?,
            None => self.evaluate(expr, scope)?,
        };
        match value {
            Value::Instance(instance) => Ok(instance),
            other => Err(Error::at(expr.span(), format!("`{expr}` is {other}, not an instance of a module"))),
        }
    }

    /// The condition `when`, marked as leading to a fault.
    fn fault(&mut self, when: NodeId, blame: Option<NodeId>, span: &Span, message: impl FnOnce() -> String) -> NodeId {
        if when == NodeId::FALSE {
            return when;
        }
        let faults = &mut self.nodes.edit().faults;
        faults.push(Fault { span: span.clone(), message: message() });
        let op = Op::Fault(faults.len() - 1);
        let mark = self.nodes.intern(op, blame.as_slice(), Type::Bool);
        self.nodes.and([when, mark])
    }

    /// `term`, which also fails where `fails` holds.
    fn failing(&mut self, term: Term, fails: NodeId) -> Term {
        Term { fails: self.nodes.or([term.fails, fails]), ..term }
    }
}
