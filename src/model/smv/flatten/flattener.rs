//! The names of a flattened model, and the questions that are put to it.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::counters::{Counters, Orders, placed};
use super::indices::Indices;
use super::limits::MAX_LABELLED_VALUES;
use super::meaning::{Choice, Meaning, ScopeId, Sort, Typed, Uses};
use super::skeleton::Skeleton;
use crate::base::{AtomId, HashMap, HashSet, Result, Span, Stamp};
use crate::logic::Atom;
use crate::logic::Compared;
use crate::model::Definition;
use crate::model::counters::Machine;
use crate::model::smv::setting::Setting;
use crate::model::system::{
    AtomDefinition, Builder, Domain, Fault, NodeId, Op, Substitution, Test, Type, VarId, Variable,
};
use crate::syntax::smv::{self as syntax, Expr, File, Item, Twins};

#[derive(Clone, Debug, Default)]
pub(super) struct Scope {
    /// How `main` refers to it.
    pub(super) path: Option<Expr>,
    /// What it declares. An element that is declared by itself, as in `p[0] : m`, is named `[0]`.
    pub(super) members: HashMap<Arc<str>, Member>,
    /// The process that makes its assignments.
    pub(super) process: usize,
    /// The parameters that were given a plain 0 or 1, which old models write for Booleans, and those arguments.
    pub(super) numerals: HashMap<String, Expr>,
    /// Whether it is no instance, but only a prefix.
    pub(super) is_prefix: bool,
    /// The least and the greatest index among its members.
    pub(super) ends: Option<(i64, i64)>,
}

impl Scope {
    /// Adds a member, and returns the one that had its key.
    pub(super) fn insert(&mut self, key: Arc<str>, member: Member) -> Option<Member> {
        if let Some(index) = key.strip_prefix('[').and_then(|key| key.strip_suffix(']')?.parse().ok()) {
            self.ends = Some(self.ends.map_or((index, index), |(low, high)| (index.min(low), index.max(high))));
        }
        self.members.insert(key, member)
    }

    /// Its indices, if it is an array: a prefix whose members are elements, with none left out.
    pub(super) fn indices(&self) -> Option<RangeInclusive<i64>> {
        let (low, high) = self.ends.filter(|_| self.is_prefix)?;
        (high - low + 1 == self.members.len() as i64).then_some(low..=high)
    }
}

#[derive(Clone, Debug)]
pub(super) enum Member {
    Known(Meaning),
    /// A definition or an argument that has not been used yet, with the scope and the indices to read it in.
    Waiting(Expr, ScopeId, Indices),
    /// One that is being worked out, so that meeting it again is a cycle.
    Open,
    /// A variable or an instance that is yet to be declared.
    Later,
}

/// The items of every instance, in the order in which NuSMV declares variables.
pub type Items<'a> = Vec<Placed<'a>>;

/// An item in one instance, and in one round of each `FOR` around it.
pub struct Placed<'a> {
    pub item: &'a Item,
    pub scope: ScopeId,
    pub indices: Indices,
}

/// A flattened model, with the names that later questions may use.
#[derive(Clone, Debug)]
pub struct Flattener {
    pub nodes: Builder,
    pub twins: Twins,
    pub(super) scopes: Vec<Scope>,
    /// The scopes of prefixes that are also names of their own, as `cell` is beside `cell[1]`, by their paths.
    pub(super) namesakes: HashMap<String, ScopeId>,
    pub(super) symbols: HashMap<String, i64>,
    /// The definitions of `main` that all modules see.
    pub(super) constants: HashSet<Arc<str>>,
    /// Each process with the value of the selector that runs it. Empty in a model without processes.
    pub(super) processes: Vec<(ScopeId, i64)>,
    /// The definitions that have a single value.
    pub(super) definitions: Vec<(Expr, ScopeId, Typed)>,
    /// Expressions, and the same about the next state.
    pub(super) shifted: Substitution,
    /// What each choice was made from, and what it came to.
    pub(super) choices: HashMap<Choice, (Meaning, Meaning)>,
    atoms: HashMap<(Test, bool), AtomId>,
    /// In a finite system, what the atoms with bound variables stand for.
    pub(super) open_atoms: HashMap<AtomId, Skeleton>,
    /// The comparisons in the atoms that were asked for, until they are taken.
    pub comparisons: Vec<Compared>,
    /// Whether what is being worked out was written in an atom, and not in a definition or a rule.
    pub(super) in_atom: bool,
    /// How many expressions are being worked out.
    pub(super) depth: usize,
    /// The indices of the `FOR`s and arrays of modules around what is being worked out.
    pub(super) indices: Indices,
    /// Those of the comprehensions around it.
    pub(super) bound: Indices,
    /// How many rounds have counted towards [`MAX_ROUNDS`](super::limits::MAX_ROUNDS).
    pub rounds: u64,
    /// How many indices have been out of bounds in every state.
    pub(super) misses: usize,
    /// Whether the model has unbounded integers, so that no arithmetic overflows.
    pub(super) is_exact: bool,
    /// Its enumerations, until its machine has them.
    pub(super) orders: Orders,
    /// That machine, if it has unbounded integers.
    pub counters: Option<Counters>,
}

impl Flattener {
    pub fn new<'a>(file: &'a File, settings: &[Setting]) -> Result<(Self, Items<'a>)> {
        let is_unbounded = |item: &Item| matches!(item, Item::Variable(_, _, ty) if ty.is_unbounded());
        let is_exact = file.modules.iter().any(|module| module.all_items().into_iter().any(is_unbounded));
        let mut flattener = Self { twins: file.twins.clone(), ..Self::empty(is_exact) };
        let items = flattener.declare_all(&file.modules, settings)?;
        flattener.make_rules(&items)?;
        if is_exact {
            flattener.counters = Some(Counters::of(&mut flattener.nodes, std::mem::take(&mut flattener.orders))?);
        }
        Ok((flattener, items))
    }

    pub(super) fn empty(is_exact: bool) -> Self {
        Self {
            nodes: Builder::new(Arc::default()),
            twins: Twins::default(),
            scopes: vec![Scope::default()],
            namesakes: HashMap::default(),
            symbols: HashMap::default(),
            constants: HashSet::default(),
            processes: Vec::new(),
            definitions: Vec::new(),
            shifted: Substitution::default(),
            choices: HashMap::default(),
            atoms: HashMap::default(),
            open_atoms: HashMap::default(),
            comparisons: Vec::new(),
            in_atom: false,
            depth: 0,
            indices: Indices::default(),
            bound: Indices::default(),
            rounds: 0,
            misses: 0,
            is_exact,
            orders: Orders::default(),
            counters: None,
        }
    }

    /// Its machine. That of a finite system is made anew, and has no atoms.
    pub fn machine(&self) -> Result<Arc<Machine>> {
        let made = || Counters::of(&mut self.nodes.clone(), self.orders.clone());
        Ok(self.counters.clone().map_or_else(made, Ok)?.machine)
    }

    /// The atom of a Boolean expression, and whether it speaks of steps.
    pub fn atom(&mut self, expr: &Expr, scope: ScopeId) -> Result<AtomId> {
        self.in_atom = true;
        let typed = self.boolean(expr, scope);
        self.in_atom = false;
        let typed = typed?;
        if self.counters.is_none() && expr.free_level() > 0 {
            return self.open_atom(typed.test(), typed.uses != Uses::default(), expr.span());
        }
        self.ask(typed.test(), typed.uses != Uses::default()).map_err(|error| placed(error, expr.span()))
    }

    /// The atom `id`, shown as `text`.
    pub fn shown(&self, id: AtomId, text: Arc<str>) -> Atom {
        let AtomDefinition { on_step, stamp, test, .. } = *self.nodes.system.atom(id);
        Atom { id, text, on_step, stamp, is_false: test.holds == NodeId::FALSE, is_guarded: false }
    }

    pub(super) fn ask(&mut self, test: Test, on_step: bool) -> Result<AtomId> {
        if let Some(&id) = self.atoms.get(&(test, on_step)) {
            return Ok(id);
        }
        let (id, atom) =
            (AtomId::new(self.nodes.system.atoms.len()), AtomDefinition { test, on_step, stamp: Stamp::fresh() });
        self.counters.as_mut().map_or(Ok(()), |counters| counters.add_atom(&self.nodes.system, atom))?;
        self.nodes.edit().atoms.push(atom);
        self.atoms.insert((test, on_step), id);
        Ok(id)
    }

    /// The atoms that [`Model::labels`](crate::model::smv::Model::labels) promises, with their names.
    pub fn labels(&mut self) -> Vec<(String, AtomId)> {
        let (system, mut tests) = (self.nodes.system.clone(), Vec::new());
        for (index, Variable { name, domain }) in system.variables.iter().enumerate() {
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
        for (name, scope, typed) in &self.definitions {
            if (typed.sort, typed.fails, typed.uses) == (Sort::Bool, NodeId::FALSE, Uses::default()) {
                tests.push((self.path_of(name, *scope).shown(), typed.value));
            }
        }
        let atom = |(name, holds)| Some((name, self.ask(Test { holds, fails: NodeId::FALSE }, false).ok()?));
        tests.into_iter().filter_map(atom).collect()
    }

    /// The definitions that have a single value, `running` among them, by the names that `main` has for them.
    pub fn defined(&self) -> Vec<Definition> {
        let definition = |(name, scope, Typed { value, fails, uses, .. }): &(Expr, ScopeId, Typed)| Definition {
            name: self.path_of(name, *scope).shown(),
            value: *value,
            fails: *fails,
            on_step: *uses != Uses::default(),
        };
        self.definitions.iter().map(definition).collect()
    }

    /// Whether `name` means something in `scope`.
    pub fn declares(&self, name: &str, scope: ScopeId) -> bool {
        self.scopes[scope.index()].members.contains_key(name)
            || self.symbols.contains_key(name)
            || self.constants.contains(name)
            || self.indices.get(name).is_some()
    }

    /// An expression of `scope` as `main` would write it.
    pub fn qualified(&self, expr: &Expr, scope: ScopeId) -> Result<Expr> {
        let Scope { path, members, .. } = &self.scopes[scope.index()];
        if path.is_none() && self.indices.is_empty() {
            return Ok(expr.clone());
        }
        expr.substitute(&mut |part| {
            Ok(match part.as_name() {
                Some("self") => path.clone(),
                Some(name) if let Some(value) = self.indices.get(name) => {
                    Some(Expr::new(syntax::Op::Int(value), Vec::new(), part.span().clone()))
                }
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
        match self.owner(expr, scope)? {
            Meaning::Instance(instance) => Ok(instance),
            other => Err(other.is_no_instance(expr)),
        }
    }

    /// What `expr` stands for where an instance is due, so that it is no symbolic constant.
    pub(super) fn owner(&mut self, expr: &Expr, scope: ScopeId) -> Result<Meaning> {
        match expr.as_name().filter(|name| self.scopes[scope.index()].members.contains_key(*name)) {
            Some(member) => self.force(scope, member, expr.span()),
            None => self.evaluate(expr, scope),
        }
    }

    /// The condition `when`, marked as leading to a fault.
    pub(super) fn fault(
        &mut self,
        when: NodeId,
        blame: Option<NodeId>,
        span: &Span,
        message: impl FnOnce() -> String,
    ) -> NodeId {
        if when == NodeId::FALSE {
            return when;
        }
        let faults = &mut self.nodes.edit().faults;
        faults.push(Fault { span: span.clone(), message: format!("{}{}{}", message(), self.bound, self.indices) });
        let op = Op::Fault(faults.len() - 1);
        let mark = self.nodes.intern(op, blame.as_slice(), Type::Bool);
        self.nodes.and([when, mark])
    }

    /// `typed`, which also fails where `fails` holds.
    pub(super) fn failing(&mut self, typed: Typed, fails: NodeId) -> Typed {
        Typed { fails: self.nodes.or([typed.fails, fails]), ..typed }
    }
}
