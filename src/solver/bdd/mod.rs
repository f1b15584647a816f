//! Binary decision diagrams, stored by oxidd, with operations that keep to the budget. Knows no model.
//!
//! Variables come in pairs, one [`Bit`] now and after a step, and a pair stays together in every order.
//! Garbage is collected and the order improved between operations, at times that depend only on the operations so far.

mod apply;
mod cache;
mod inspect;
mod nodes;
mod sift;
#[cfg(test)]
mod tests;

use std::sync::{Arc, Mutex, PoisonError};

use oxidd::bcdd::{BCDDFunction, BCDDManagerRef};
use oxidd::{Manager, ManagerRef};

pub use self::apply::Action;
use self::apply::{Apply, Workspace};
use self::cache::Cache;
use self::nodes::{Edge, Nodes, Store};
use self::sift::Sifter;
use crate::base::budget::{self, Budget};
use crate::base::{Error, HashMap, Result, Stop, id_type};

/// A node, its share of the table that finds it, and of the cache.
const BYTES_PER_NODE: u64 = 64;
const MIN_NODES: u64 = 1 << 17;
const MAX_NODES: u64 = 1 << 28;
/// Collecting empties the cache, so it does not pay for fewer nodes.
const FIRST_COLLECTION: usize = 1 << 18;
const TICKS_PER_OPERATION: usize = 25;

id_type! {
    /// One bit of a state or of an input.
    pub Bit
}

impl Bit {
    /// Its value before a step.
    pub fn now(self) -> Var {
        Var(2 * self.index() as u32)
    }

    /// Its value after a step.
    pub fn next(self) -> Var {
        Var(self.now().0 + 1)
    }
}

/// A variable of the diagrams.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Var(u32);

impl Var {
    /// The bit that it is a value of.
    pub fn bit(self) -> Bit {
        Bit(self.0 / 2)
    }

    /// Whether it is the value after a step.
    pub fn is_next(self) -> bool {
        self.0 % 2 == 1
    }

    /// Its position in a table of variables.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// What [`Bdd::product`] does with each variable. Those not named are kept.
#[derive(Clone, Debug)]
pub struct Plan {
    code: u32,
    actions: Arc<[(Var, Action)]>,
}

/// A store of diagrams. Cheap to clone.
#[derive(Clone)]
pub struct Diagrams(Arc<Shared>);

struct Shared {
    store: BCDDManagerRef,
    keeper: Mutex<Keeper>,
}

/// What is kept beside the store.
struct Keeper {
    workspace: Workspace,
    sifter: Sifter,
    plans: HashMap<Arc<[(Var, Action)]>, u32>,
    capacity: usize,
    collect_at: usize,
    /// oxidd's count of collections when the cache was last emptied. It collects by itself when nearly full.
    collections: u64,
}

impl Keeper {
    fn collect(&mut self, store: &mut Store) -> Result<(), Stop> {
        let before = self.workspace.stored;
        store.gc();
        let sifted = self.sifter.consider(store, self.workspace.steps);
        self.workspace.stored = store.num_inner_nodes();
        let live = self.workspace.stored;
        self.collect_at = (3 * live).max(FIRST_COLLECTION).min(live.midpoint(self.capacity));
        sifted.and(budget::tick(2 * before))
    }

    fn apply(&mut self, store: &Store, job: &impl Fn(&mut Apply) -> Result<Edge, Stop>) -> Result<Edge, Stop> {
        if std::mem::replace(&mut self.collections, store.gc_count()) != self.collections {
            self.workspace.cache.clear();
        }
        job(&mut Apply::new(Nodes(store), &mut self.workspace))
    }
}

impl Diagrams {
    /// A store for the bits of `blocks`, numbered from 0 without a gap, in that order from the top. Each block
    /// stays together, and the first stays on top. The store may grow to the memory limit.
    pub fn new(blocks: Vec<Vec<Bit>>) -> Self {
        let memory = Budget::current().memory_limit().saturating_sub(budget::resident_bytes());
        let capacity = (memory / BYTES_PER_NODE).clamp(MIN_NODES, MAX_NODES) as usize;
        let (cache, visited) = (Cache::new(memory / 8), fixedbitset::FixedBitSet::new());
        let workspace = Workspace { cache, stored: 0, steps: 0, actions: Vec::new(), visited };
        let keeper = Keeper {
            workspace,
            sifter: Sifter::default(),
            plans: HashMap::default(),
            capacity,
            collect_at: FIRST_COLLECTION.min(capacity / 2),
            collections: 0,
        };
        let store = oxidd::bcdd::new_manager(capacity, 1, 1);
        let diagrams = Self(Arc::new(Shared { store, keeper: Mutex::new(keeper) }));
        assert!(diagrams.read(|nodes| nodes.is_encoded_as_expected()), "oxidd has changed how it encodes edges");
        diagrams.with(|keeper, store| keeper.add_on_top(store, blocks));
        diagrams
    }

    fn with<T>(&self, job: impl FnOnce(&mut Keeper, &mut Store) -> T) -> T {
        let mut keeper = self.0.keeper.lock().unwrap_or_else(PoisonError::into_inner);
        // Exclusive access keeps out oxidd's own collector.
        self.0.store.with_manager_exclusive(|store| job(&mut keeper, store))
    }

    fn read<T>(&self, job: impl FnOnce(Nodes) -> T) -> T {
        self.0.store.with_manager_shared(|store| job(Nodes(store)))
    }

    fn handle(&self, nodes: Nodes, edge: Edge) -> Bdd {
        Bdd { edge, root: Arc::new(Root { _nodes: nodes.keep(edge), diagrams: self.clone() }) }
    }

    fn make(&self, job: impl Fn(&mut Apply) -> Result<Edge, Stop>) -> Result<Bdd> {
        budget::tick(TICKS_PER_OPERATION)?;
        self.with(|keeper, store| {
            if keeper.workspace.stored > keeper.collect_at {
                keeper.collect(store)?;
            }
            let mut made = keeper.apply(store, &job);
            if made == Err(Stop::Memory) {
                keeper.collect(store)?;
                made = keeper.apply(store, &job);
            }
            Ok(self.handle(Nodes(store), made?))
        })
    }

    fn vars(&self) -> usize {
        self.read(|nodes| nodes.0.num_levels() as usize)
    }

    /// Makes sure that there are `bits` bits. New ones go on top, the last uppermost.
    pub fn provide(&self, bits: usize) {
        self.with(|keeper, store| {
            let known = store.num_levels() as usize / 2;
            if bits > known {
                // Adding bits renumbers every node's level, so take some to spare.
                keeper.add_on_top(store, vec![(known..bits + 16).rev().map(Bit::new).collect()]);
            }
        });
    }

    /// The function that is `value` everywhere.
    pub fn constant(&self, value: bool) -> Bdd {
        self.read(|nodes| self.handle(nodes, if value { Edge::TRUE } else { Edge::FALSE }))
    }

    /// The function that is `var`.
    pub fn var(&self, var: Var) -> Result<Bdd> {
        self.cube([(var, true)])
    }

    /// The conjunction of `literals`, which are of different variables.
    pub fn cube(&self, literals: impl IntoIterator<Item = (Var, bool)>) -> Result<Bdd> {
        let literals: Vec<_> = literals.into_iter().collect();
        self.make(|apply| apply.cube(&literals))
    }

    /// The conjunction of `parts`. Neighbours are joined first, which keeps the operands small.
    pub fn all_of(&self, parts: &[Bdd]) -> Result<Bdd> {
        match parts {
            [] => Ok(self.constant(true)),
            [part] => Ok(part.clone()),
            _ => {
                let (left, right) = parts.split_at(parts.len() / 2);
                self.all_of(left)?.and(&self.all_of(right)?)
            }
        }
    }

    /// The disjunction of `parts`.
    pub fn any_of(&self, parts: &[Bdd]) -> Result<Bdd> {
        Ok(self.all_of(&parts.iter().map(Bdd::not).collect::<Vec<_>>())?.not())
    }

    /// Where a step leaves `bits` as they are.
    pub fn unchanged(&self, bits: impl IntoIterator<Item = Bit>) -> Result<Bdd> {
        let same = bits.into_iter().map(|bit| self.var(bit.now())?.iff(&self.var(bit.next())?));
        self.all_of(&same.collect::<Result<Vec<_>>>()?)
    }

    /// Where `vars` spell `number`, the first variable being the lowest digit.
    pub fn spelling(&self, vars: impl IntoIterator<Item = Var>, number: u64) -> Result<Bdd> {
        self.cube(vars.into_iter().enumerate().map(|(digit, var)| (var, number >> digit & 1 == 1)))
    }

    /// The function that holds where `vars` spell one of `numbers`, the first variable being the lowest digit.
    pub fn table(&self, vars: &[Var], numbers: &[u64]) -> Result<Bdd> {
        self.make(|apply| {
            let mut digits: Vec<_> = vars.iter().zip(0..).map(|(&var, at)| (apply.nodes.level_of(var), at)).collect();
            digits.sort_unstable();
            apply.table(&digits, &mut numbers.to_vec())
        })
    }

    /// The plan that forgets some variables, and turns some into the other variable of their bit.
    pub fn plan(&self, forget: impl IntoIterator<Item = Var>, rename: impl IntoIterator<Item = Var>) -> Plan {
        let forget = forget.into_iter().map(|var| (var, Action::Forget));
        let actions: Arc<[_]> = forget.chain(rename.into_iter().map(|var| (var, Action::Rename))).collect();
        let code = self.with(|keeper, _| {
            let fresh = apply::FIRST_PLAN + keeper.plans.len() as u32;
            *keeper.plans.entry(actions.clone()).or_insert(fresh)
        });
        Plan { code, actions }
    }

    /// For each variable, how far from the top it is now.
    pub fn levels(&self) -> Vec<u32> {
        self.read(|nodes| (0..nodes.0.num_levels()).map(|var| nodes.level_of(Var(var))).collect())
    }
}

impl Keeper {
    fn add_on_top(&mut self, store: &mut Store, blocks: Vec<Vec<Bit>>) {
        store.add_vars(2 * blocks.iter().map(Vec::len).sum::<usize>() as u32);
        self.workspace.actions.resize(store.num_levels() as usize, Action::Keep);
        self.sifter.add_on_top(store, blocks);
    }
}

/// A Boolean function. Cheap to clone, to negate and to compare with another of the same store.
#[derive(Clone)]
pub struct Bdd {
    edge: Edge,
    root: Arc<Root>,
}

struct Root {
    _nodes: BCDDFunction,
    diagrams: Diagrams,
}

impl PartialEq for Bdd {
    fn eq(&self, other: &Self) -> bool {
        self.edge == other.edge
    }
}

impl Eq for Bdd {}

impl std::fmt::Debug for Bdd {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.edge.fmt(f)
    }
}

impl Bdd {
    pub fn diagrams(&self) -> &Diagrams {
        &self.root.diagrams
    }

    pub fn is_false(&self) -> bool {
        self.edge == Edge::FALSE
    }

    pub fn is_true(&self) -> bool {
        self.edge == Edge::TRUE
    }

    pub fn not(&self) -> Self {
        Self { edge: !self.edge, root: self.root.clone() }
    }

    pub fn and(&self, other: &Self) -> Result<Self> {
        if self.is_false() || other.is_true() {
            Ok(self.clone())
        } else if other.is_false() || self.is_true() {
            Ok(other.clone())
        } else {
            self.diagrams().make(|apply| apply.and(self.edge, other.edge))
        }
    }

    /// The conjunction, unless it takes more than about `steps` steps.
    pub fn and_within(&self, other: &Self, steps: usize) -> Result<Option<Self>> {
        let made = self.diagrams().make(|apply| {
            apply.patience = steps as u64;
            apply.and(self.edge, other.edge)
        });
        match made {
            Err(Error::Stopped(Stop::GaveUp)) => Ok(budget::poll().map(|()| None)?),
            made => made.map(Some),
        }
    }

    pub fn or(&self, other: &Self) -> Result<Self> {
        Ok(self.not().and(&other.not())?.not())
    }

    pub fn minus(&self, other: &Self) -> Result<Self> {
        self.and(&other.not())
    }

    pub fn xor(&self, other: &Self) -> Result<Self> {
        self.ite(&other.not(), other)
    }

    pub fn iff(&self, other: &Self) -> Result<Self> {
        self.ite(other, &other.not())
    }

    /// `then` where this holds, and `otherwise` elsewhere.
    pub fn ite(&self, then: &Self, otherwise: &Self) -> Result<Self> {
        if self.is_true() || then == otherwise {
            Ok(then.clone())
        } else if self.is_false() {
            Ok(otherwise.clone())
        } else if then.is_true() && otherwise.is_false() {
            Ok(self.clone())
        } else if then.is_false() && otherwise.is_true() {
            Ok(self.not())
        } else {
            self.diagrams().make(|apply| apply.ite(self.edge, then.edge, otherwise.edge))
        }
    }

    /// A function, mostly smaller, that agrees with this one on `care`. Under a cube, it is the cofactor.
    pub fn restrict(&self, care: &Self) -> Result<Self> {
        if care.edge.is_constant() {
            return Ok(self.clone());
        }
        self.diagrams().make(|apply| apply.restrict(self.edge, care.edge))
    }

    /// The conjunction with `other`, with the variables treated as `plan` says, in one pass.
    pub fn product(&self, other: &Self, plan: &Plan) -> Result<Self> {
        if plan.actions.is_empty() {
            return self.and(other);
        }
        self.diagrams().make(|apply| apply.product(self.edge, other.edge, plan.code, &plan.actions))
    }

    /// Where some values of `vars` make this function true.
    pub fn exists(&self, vars: impl IntoIterator<Item = Var>) -> Result<Self> {
        self.under(&self.diagrams().plan(vars, []))
    }

    /// This function, or if that is smaller one that agrees with it on `care`.
    pub fn simplified(&self, care: &Self) -> Result<Self> {
        let other = self.restrict(care)?;
        Ok(if other == *self || !self.has_at_most(other.size()) { other } else { self.clone() })
    }

    /// This function with the variables treated as `plan` says.
    pub fn under(&self, plan: &Plan) -> Result<Self> {
        self.product(self, plan)
    }
}
