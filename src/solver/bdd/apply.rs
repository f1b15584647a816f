//! The recursions that make diagrams. Each counts its steps and stops when the budget says so.

use fixedbitset::FixedBitSet;

use super::Var;
use super::cache::Cache;
use super::nodes::{Edge, Nodes, Split};
use crate::base::{Stop, budget};

type Made = Result<Edge, Stop>;

/// What one step of a recursion costs when the cache does not have it.
pub(super) const TICKS_PER_STEP: u64 = 7;
const STEPS_PER_POLL: u64 = 256;
/// Up to this many entries, the cache grows with the work done, however few the nodes.
const ROOMY_CACHE: u64 = 1 << 18;

/// Codes of operations share a word of the cache's keys with edges, so there must be fewer nodes than this.
pub(super) const AND: u32 = 1 << 30;
const RESTRICT: u32 = AND + 1;
pub(super) const FIRST_PLAN: u32 = AND + 2;

/// What [`Apply::product`] does with a variable.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Action {
    /// It stays.
    #[default]
    Keep,
    /// It is quantified existentially.
    Forget,
    /// It becomes the other variable of its bit, which must be forgotten or absent.
    Rename,
}

/// What the recursions keep from one operation to the next.
pub(super) struct Workspace {
    pub cache: Cache,
    /// The nodes in the store, garbage included.
    pub stored: usize,
    /// The steps of all operations so far.
    pub steps: u64,
    /// By level, for the running product.
    pub actions: Vec<Action>,
    /// By node, for the running walk.
    pub visited: FixedBitSet,
}

/// One operation.
pub(super) struct Apply<'a, 'id: 'a> {
    pub nodes: Nodes<'a, 'id>,
    space: &'a mut Workspace,
    first_step: u64,
    /// It gives up after about this many steps.
    pub patience: u64,
    plan: u32,
    /// The plan keeps this level and all below.
    plan_end: u32,
}

impl<'a, 'id> Apply<'a, 'id> {
    pub fn new(nodes: Nodes<'a, 'id>, space: &'a mut Workspace) -> Self {
        Self { nodes, first_step: space.steps, patience: u64::MAX, space, plan: FIRST_PLAN, plan_end: 0 }
    }

    #[inline(always)]
    fn step(&mut self) -> Result<(), Stop> {
        self.space.steps += 1;
        if self.space.steps.is_multiple_of(STEPS_PER_POLL) { self.poll() } else { Ok(()) }
    }

    #[cold]
    fn poll(&mut self) -> Result<(), Stop> {
        // An operation that forgets its own results takes exponential time, however few nodes it makes.
        let own_steps = self.space.steps - self.first_step;
        self.space.cache.grow_to(self.space.stored.max(own_steps.max(self.space.steps.min(ROOMY_CACHE)) as usize));
        budget::tick((STEPS_PER_POLL * TICKS_PER_STEP) as usize)?;
        if own_steps > self.patience { Err(Stop::GaveUp) } else { Ok(()) }
    }

    #[inline(always)]
    fn join(&mut self, level: u32, high: Edge, low: Edge) -> Made {
        self.nodes.join(level, high, low, &mut self.space.stored)
    }

    /// The same. The result is often one of the operands `f` and `g`, and then the store need not be asked.
    #[inline(always)]
    fn join_near(&mut self, level: u32, children: (Edge, Edge), f: Split, g: Split) -> Made {
        if children == f.at(level) {
            Ok(f.edge)
        } else if children == g.at(level) {
            Ok(g.edge)
        } else {
            self.join(level, children.0, children.1)
        }
    }

    /// The conjunction of `literals`, which are of different variables.
    pub fn cube(&mut self, literals: &[(Var, bool)]) -> Made {
        let mut literals: Vec<_> = literals.iter().map(|&(var, value)| (self.nodes.level_of(var), value)).collect();
        literals.sort_unstable();
        literals.into_iter().try_rfold(Edge::TRUE, |rest, (level, value)| {
            self.step()?;
            if value { self.join(level, rest, Edge::FALSE) } else { self.join(level, Edge::FALSE, rest) }
        })
    }

    /// The set of `numbers`. `digits` has, from the top, each level with the digit that it stands for.
    pub fn table(&mut self, digits: &[(u32, u32)], numbers: &mut [u64]) -> Made {
        let (false, Some((&(level, digit), rest))) = (numbers.is_empty(), digits.split_first()) else {
            return Ok(if numbers.is_empty() { Edge::FALSE } else { Edge::TRUE });
        };
        self.step()?;
        let mut set = 0;
        for index in 0..numbers.len() {
            if numbers[index] >> digit & 1 == 1 {
                numbers.swap(set, index);
                set += 1;
            }
        }
        let (high, low) = numbers.split_at_mut(set);
        let (high, low) = (self.table(rest, high)?, self.table(rest, low)?);
        self.join(level, high, low)
    }

    #[inline(always)]
    pub fn and(&mut self, f: Edge, g: Edge) -> Made {
        if f == g || g == Edge::TRUE {
            Ok(f)
        } else if f == Edge::TRUE {
            Ok(g)
        } else if f == !g || f == Edge::FALSE || g == Edge::FALSE {
            Ok(Edge::FALSE)
        } else {
            self.and_of_nodes(f.min(g), f.max(g))
        }
    }

    fn and_of_nodes(&mut self, f: Edge, g: Edge) -> Made {
        let key = (f, g, AND);
        let (f, g) = (self.nodes.split(f), self.nodes.split(g));
        if let Some(known) = self.space.cache.get(key) {
            return Ok(known);
        }
        self.step()?;
        let level = f.level.min(g.level);
        let ((f1, f0), (g1, g0)) = (f.at(level), g.at(level));
        let (high, low) = (self.and(f1, g1)?, self.and(f0, g0)?);
        let result = self.join_near(level, (high, low), f, g)?;
        Ok(self.space.cache.put(key, result))
    }

    #[inline(always)]
    fn or(&mut self, f: Edge, g: Edge) -> Made {
        Ok(!self.and(!f, !g)?)
    }

    /// `g` where `f` holds, and `h` elsewhere.
    pub fn ite(&mut self, f: Edge, g: Edge, h: Edge) -> Made {
        if f.is_complemented() {
            return self.ite(!f, h, g);
        } else if f == Edge::TRUE || g == h {
            return Ok(g);
        } else if g == Edge::TRUE || g == f {
            return self.or(f, h);
        } else if g == Edge::FALSE || g == !f {
            return self.and(!f, h);
        } else if h == Edge::FALSE || h == f {
            return self.and(f, g);
        } else if h == Edge::TRUE || h == !f {
            return self.or(!f, g);
        }
        let sign = g;
        let (g, h) = (g.regular(), h.signed_as(sign));
        let key = (f, g, h.code());
        if let Some(known) = self.space.cache.get(key) {
            return Ok(known.signed_as(sign));
        }
        self.step()?;
        let (f, g, h) = (self.nodes.split(f), self.nodes.split(g), self.nodes.split(h));
        let level = f.level.min(g.level).min(h.level);
        let ((f1, f0), (g1, g0), (h1, h0)) = (f.at(level), g.at(level), h.at(level));
        let (high, low) = (self.ite(f1, g1, h1)?, self.ite(f0, g0, h0)?);
        let result = self.join_near(level, (high, low), g, h)?;
        Ok(self.space.cache.put(key, result).signed_as(sign))
    }

    /// A function, mostly smaller, that agrees with `f` on `care` (Coudert and Madre).
    pub fn restrict(&mut self, f: Edge, care: Edge) -> Made {
        if f.is_constant() || care.is_constant() {
            return Ok(f);
        } else if f.regular() == care.regular() {
            return Ok(if f == care { Edge::TRUE } else { Edge::FALSE });
        }
        let key = (f.regular(), care, RESTRICT);
        if let Some(known) = self.space.cache.get(key) {
            return Ok(known.signed_as(f));
        }
        self.step()?;
        let (node, care) = (self.nodes.split(f.regular()), self.nodes.split(care));
        let result = if care.level < node.level {
            let either = self.or(care.high, care.low)?;
            self.restrict(node.edge, either)?
        } else {
            match care.at(node.level) {
                (Edge::FALSE, low) => self.restrict(node.low, low)?,
                (high, Edge::FALSE) => self.restrict(node.high, high)?,
                (high, low) => {
                    let (high, low) = (self.restrict(node.high, high)?, self.restrict(node.low, low)?);
                    self.join_near(node.level, (high, low), node, node)?
                }
            }
        };
        Ok(self.space.cache.put(key, result).signed_as(f))
    }

    /// `f & g` with the variables treated by `actions`, which `plan` names in the cache.
    pub fn product(&mut self, f: Edge, g: Edge, plan: u32, actions: &[(Var, Action)]) -> Made {
        (self.plan, self.plan_end) = (plan, 0);
        self.space.actions.fill(Action::Keep);
        for &(var, action) in actions {
            let level = self.nodes.level_of(var);
            self.space.actions[level as usize] = action;
            self.plan_end = self.plan_end.max(level + 1);
        }
        self.planned(f, g)
    }

    #[inline(always)]
    fn planned(&mut self, f: Edge, g: Edge) -> Made {
        if f == Edge::FALSE || g == Edge::FALSE || f == !g {
            Ok(Edge::FALSE)
        } else {
            self.planned_nodes(f.max(g), if f == g { Edge::TRUE } else { f.min(g) })
        }
    }

    fn planned_nodes(&mut self, f: Edge, g: Edge) -> Made {
        let key = (f, g, self.plan);
        let (f, g) = (self.nodes.split(f), self.nodes.split(g));
        let level = f.level.min(g.level);
        if level >= self.plan_end {
            return self.and(f.edge, g.edge);
        }
        if let Some(known) = self.space.cache.get(key) {
            return Ok(known);
        }
        self.step()?;
        let ((f1, f0), (g1, g0)) = (f.at(level), g.at(level));
        let action = self.space.actions[level as usize];
        let low = self.planned(f0, g0)?;
        let result = if action == Action::Forget && low == Edge::TRUE {
            low
        } else {
            let high = self.planned(f1, g1)?;
            match action {
                Action::Forget => self.or(high, low)?,
                Action::Keep => self.join_near(level, (high, low), f, g)?,
                // The two variables of a bit are neighbours, the first on an even level.
                Action::Rename => self.join(level ^ 1, high, low)?,
            }
        };
        Ok(self.space.cache.put(key, result))
    }
}
