//! The manager, and the handles through which its diagrams are used.

use std::cmp::Reverse;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use fixedbitset::FixedBitSet;

use super::apply::{Action, Apply, FIRST_QUANTIFICATION, Made};
use super::cache::Cache;
use super::sift::Sifter;
use super::swap::Swapper;
use super::table::{Edge, Table};
use super::var::{Bit, Var};
use crate::base::budget::tuning;
use crate::base::{Error, HashMap, Result, Stop, budget};
use crate::solver::gates::Gates;

const TICKS_PER_OPERATION: usize = 25;
/// What a collection costs for each node, live or not.
const TICKS_PER_COLLECTED: usize = 2;

/// Which variables [`Bdd::and_exists`] quantifies, and which it renames.
#[derive(Clone, Debug)]
pub struct Quantification {
    code: u32,
    actions: Arc<[(Var, Action)]>,
}

/// The owner of some diagrams, which share their nodes and their order. Cheap to clone.
#[derive(Clone)]
pub struct Manager(Arc<Mutex<ManagerState>>);

/// What a [`Manager`] holds behind its lock.
pub(super) struct ManagerState {
    pub apply: Apply,
    pub sifter: Sifter,
    /// Each diagram that was handed out. It is in use for as long as its [`Bdd::manager`] can be reached.
    roots: Vec<(Edge, Weak<Manager>)>,
    /// The code of each quantification.
    codes: HashMap<Arc<[(Var, Action)]>, u32>,
    /// How many nodes bring on the next collection.
    collect_at: usize,
    /// By node, for walks. It is clear between them.
    pub visited: FixedBitSet,
}

impl ManagerState {
    fn drop_unused_roots(&mut self) {
        self.roots.retain(|(_, handle)| handle.strong_count() > 0);
    }

    pub fn collect(&mut self) {
        self.drop_unused_roots();
        let live = self.apply.table.collect(self.roots.iter().map(|root| root.0));
        self.apply.cache.retain(&live);
    }

    /// Must follow a collection. It frees nodes, so the cache goes.
    pub fn sift(&mut self) -> Result<(), Stop> {
        self.apply.cache.clear();
        self.sifter.sift(&mut Swapper::new(&mut self.apply.table, self.roots.iter().map(|root| root.0))?)
    }

    /// Runs `operation`, after the collection and the sifting that are due.
    fn run(&mut self, operation: impl FnOnce(&mut Apply) -> Made) -> Made {
        let used = self.apply.table.used();
        if used > self.collect_at {
            budget::mark("collection");
            self.collect();
            if self.sifter.is_due(self.apply.table.used(), self.apply.ticks()) {
                budget::mark("sifting");
                self.sift()?;
            }
            self.collect_at =
                tuning().first_collection.max(tuning().growth_between_collections * self.apply.table.used());
            budget::tick(TICKS_PER_COLLECTED * used)?;
        }
        self.apply.run(operation)
    }

    /// Gives back what memory it can, so that one operation that was too large does not stop all that follow.
    fn shrink(&mut self) {
        self.apply.cache = Cache::new();
        self.collect();
        self.apply.table.shrink();
    }
}

impl Manager {
    /// A manager for the bits of `blocks`, numbered from 0 without a gap, in that order from the top. Each block
    /// stays together, and the first stays on top.
    pub fn new(blocks: Vec<Vec<Bit>>) -> Self {
        let mut table = Table::new();
        table.add_on_top(blocks.iter().flatten().rev().copied());
        Self(Arc::new(Mutex::new(ManagerState {
            apply: Apply::new(table),
            sifter: Sifter::new(blocks.iter().skip(1).rev().map(Vec::len)),
            roots: Vec::new(),
            codes: HashMap::default(),
            collect_at: tuning().first_collection,
            visited: FixedBitSet::new(),
        })))
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, ManagerState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn make(&self, operation: impl FnOnce(&mut Apply) -> Made) -> Result<Bdd> {
        budget::tick(TICKS_PER_OPERATION)?;
        let mut state = self.lock();
        let made = state.run(operation);
        if made == Err(Stop::Memory) {
            state.shrink();
        }
        let bdd = Bdd { edge: made?, manager: Arc::new(self.clone()) };
        // Operations that make no nodes bring on no collection, and must not pile up roots.
        if state.roots.len() == state.roots.capacity() {
            state.drop_unused_roots();
            let kept = state.roots.len();
            state.roots.reserve(kept);
        }
        state.roots.push((bdd.edge, Arc::downgrade(&bdd.manager)));
        Ok(bdd)
    }

    /// Makes sure that there are `bits` bits. New ones go on top and stay there, the last uppermost.
    pub fn provide(&self, bits: usize) {
        let table = &mut self.lock().apply.table;
        table.add_on_top((table.vars.len() / 2..bits).map(Bit::new));
    }

    /// The function that is `value` everywhere.
    pub fn constant(&self, value: bool) -> Bdd {
        Bdd { edge: Edge::constant(value), manager: Arc::new(self.clone()) }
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

    /// The cube in which `vars` are the binary digits of `number`, from the lowest.
    pub fn cube_of(&self, vars: impl IntoIterator<Item = Var>, number: u64) -> Result<Bdd> {
        self.cube(vars.into_iter().enumerate().map(|(digit, var)| (var, number >> digit & 1 == 1)))
    }

    /// The disjunction of [`Self::cube_of`] each of `numbers`.
    pub fn set_of(&self, vars: &[Var], numbers: &[u64]) -> Result<Bdd> {
        self.make(|apply| {
            let mut digits: Vec<_> = vars.iter().zip(0..).map(|(&var, at)| (apply.table.level_of(var), at)).collect();
            digits.sort_unstable_by_key(|&digit| Reverse(digit));
            apply.set_of(&digits, &mut numbers.to_vec())
        })
    }

    /// Quantifies the variables of `exists`, and turns each of `rename` into the other variable of its bit, which must
    /// be quantified or absent.
    pub fn quantification(
        &self,
        exists: impl IntoIterator<Item = Var>,
        rename: impl IntoIterator<Item = Var>,
    ) -> Quantification {
        let exists = exists.into_iter().map(|var| (var, Action::Exists));
        let actions: Arc<[_]> = exists.chain(rename.into_iter().map(|var| (var, Action::Rename))).collect();
        let codes = &mut self.lock().codes;
        let fresh = FIRST_QUANTIFICATION + codes.len() as u32;
        Quantification { code: *codes.entry(actions.clone()).or_insert(fresh), actions }
    }

    /// For each variable, how far from the top it is now.
    pub fn depths(&self) -> Vec<usize> {
        let table = &self.lock().apply.table;
        (0..table.vars.len()).map(|var| table.vars.len() - 1 - table.level_of(Var::new(var)) as usize).collect()
    }
}

/// A Boolean function. Cheap to clone, to negate and to compare with another of the same manager.
#[derive(Clone)]
pub struct Bdd {
    pub(super) edge: Edge,
    /// Shared only with its clones and its negations, so the manager can tell when they are all gone.
    manager: Arc<Manager>,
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
    pub fn manager(&self) -> &Manager {
        &self.manager
    }

    pub fn is_false(&self) -> bool {
        self.edge == Edge::FALSE
    }

    pub fn is_true(&self) -> bool {
        self.edge == Edge::TRUE
    }

    pub fn not(&self) -> Self {
        Self { edge: !self.edge, manager: self.manager.clone() }
    }

    pub fn and(&self, other: &Self) -> Result<Self> {
        if self.is_false() || other.is_true() {
            Ok(self.clone())
        } else if other.is_false() || self.is_true() {
            Ok(other.clone())
        } else {
            self.manager.make(|apply| apply.and(self.edge, other.edge))
        }
    }

    /// The conjunction, unless it takes more than about `steps` steps.
    pub fn and_within(&self, other: &Self, steps: usize) -> Result<Option<Self>> {
        let made = self.manager.make(|apply| {
            apply.most_steps = steps as u64;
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
            self.manager.make(|apply| apply.ite(self.edge, then.edge, otherwise.edge))
        }
    }

    /// A function, mostly smaller, that agrees with this one on `care`. Under a cube, it is the cofactor.
    pub fn restrict(&self, care: &Self) -> Result<Self> {
        if care.edge.is_constant() {
            return Ok(self.clone());
        }
        self.manager.make(|apply| apply.restrict(self.edge, care.edge))
    }

    /// The relational product: the conjunction with `other`, quantified and renamed in the same pass.
    pub fn and_exists(&self, other: &Self, Quantification { code, actions }: &Quantification) -> Result<Self> {
        if actions.is_empty() {
            return self.and(other);
        }
        self.manager.make(|apply| apply.and_exists(self.edge, other.edge, *code, actions))
    }

    /// Where some values of `vars` make this function true.
    pub fn exists(&self, vars: impl IntoIterator<Item = Var>) -> Result<Self> {
        self.and_exists(self, &self.manager.quantification(vars, []))
    }

    /// This function with each of `vars` turned into the other variable of its bit, which it must not depend on.
    pub fn rename(&self, vars: impl IntoIterator<Item = Var>) -> Result<Self> {
        self.and_exists(self, &self.manager.quantification([], vars))
    }
}

impl Gates for Manager {
    type Signal = Bdd;

    fn constant(&self, value: bool) -> Bdd {
        self.constant(value)
    }

    fn not(&self, a: &Bdd) -> Bdd {
        a.not()
    }

    fn ite(&mut self, condition: &Bdd, then: &Bdd, otherwise: &Bdd) -> Result<Bdd> {
        condition.ite(then, otherwise)
    }

    fn any(&mut self, parts: &[Bdd]) -> Result<Bdd> {
        self.any_of(parts)
    }
}
