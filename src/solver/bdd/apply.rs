//! The recursions that make diagrams. Each counts its steps and stops when the budget says so.

use super::cache::{Cache, FIRST_CODE};
use super::table::{Cofactors, Edge, Level, TERMINAL, Table};
use super::var::Var;
use crate::base::budget::tuning;
use crate::base::{Stop, budget};

pub(super) type Made = Result<Edge, Stop>;

/// What one step of a recursion costs when the cache does not have it.
const TICKS_PER_STEP: u64 = 7;
const STEPS_PER_POLL: u64 = 256;

/// The codes of the operations in the cache. Each quantification has its own.
const AND: u32 = FIRST_CODE;
const RESTRICT: u32 = AND + 1;
pub(super) const FIRST_QUANTIFICATION: u32 = AND + 2;

/// What [`Apply::and_exists`] does with a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Action {
    /// It stays.
    Keep,
    /// It is quantified existentially.
    Exists,
    /// It becomes the other variable of its bit, which must be quantified or absent.
    Rename,
}

/// The nodes, and what the recursions over them need.
pub(super) struct Apply {
    pub table: Table,
    pub cache: Cache,
    /// The steps of all operations so far, and of those before the running one.
    steps: u64,
    earlier_steps: u64,
    /// The running operation gives up after about this many steps.
    pub most_steps: u64,
    /// The running quantification: its code, its actions by level, and the lowest level that it does not keep.
    code: u32,
    actions: Vec<Action>,
    lowest: Level,
}

impl Apply {
    pub fn new(table: Table) -> Self {
        Self {
            table,
            cache: Cache::new(),
            steps: 0,
            earlier_steps: 0,
            most_steps: u64::MAX,
            code: FIRST_QUANTIFICATION,
            actions: Vec::new(),
            lowest: TERMINAL,
        }
    }

    /// The work of all recursions so far.
    pub fn ticks(&self) -> u64 {
        self.steps * TICKS_PER_STEP
    }

    /// Runs one operation.
    pub fn run(&mut self, operation: impl FnOnce(&mut Self) -> Made) -> Made {
        (self.earlier_steps, self.most_steps) = (self.steps, u64::MAX);
        operation(self)
    }

    #[inline(always)]
    fn step(&mut self) -> Result<(), Stop> {
        self.steps += 1;
        if self.steps.is_multiple_of(STEPS_PER_POLL) { self.poll() } else { Ok(()) }
    }

    #[cold]
    fn poll(&mut self) -> Result<(), Stop> {
        // An operation that forgets its own results takes exponential time, however few nodes it makes.
        let own_steps = self.steps - self.earlier_steps;
        let for_steps = own_steps.max(self.steps.min(tuning().roomy_cache)) as usize;
        self.cache.grow_to(for_steps.max(self.table.used() / tuning().nodes_per_cache_entry))?;
        budget::tick((STEPS_PER_POLL * TICKS_PER_STEP) as usize)?;
        if own_steps > self.most_steps { Err(Stop::GaveUp) } else { Ok(()) }
    }

    /// The function with these `children`. It is often the operand `f` or `g`, which spares a search of the table.
    #[inline(always)]
    fn make_near(&mut self, level: Level, children: (Edge, Edge), f: Cofactors, g: Cofactors) -> Made {
        if children == f.at(level) {
            Ok(f.edge)
        } else if children == g.at(level) {
            Ok(g.edge)
        } else {
            self.table.make(level, children.0, children.1)
        }
    }

    /// The conjunction of `literals`, which are of different variables.
    pub fn cube(&mut self, literals: &[(Var, bool)]) -> Made {
        let mut literals: Vec<_> = literals.iter().map(|&(var, value)| (self.table.level_of(var), value)).collect();
        literals.sort_unstable();
        literals.into_iter().try_fold(Edge::TRUE, |rest, (level, value)| {
            self.step()?;
            if value { self.table.make(level, rest, Edge::FALSE) } else { self.table.make(level, Edge::FALSE, rest) }
        })
    }

    /// The set of `numbers`. `digits` has, from the top, each level with the digit that it stands for.
    pub fn set_of(&mut self, digits: &[(Level, u32)], numbers: &mut [u64]) -> Made {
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
        let (high, low) = (self.set_of(rest, high)?, self.set_of(rest, low)?);
        self.table.make(level, high, low)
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
        let (f, g) = (self.table.cofactors(f), self.table.cofactors(g));
        if let Some(known) = self.cache.get(key) {
            return Ok(known);
        }
        self.step()?;
        let level = f.level.max(g.level);
        let ((f1, f0), (g1, g0)) = (f.at(level), g.at(level));
        let (high, low) = (self.and(f1, g1)?, self.and(f0, g0)?);
        let result = self.make_near(level, (high, low), f, g)?;
        Ok(self.cache.put(key, result))
    }

    #[inline(always)]
    fn or(&mut self, f: Edge, g: Edge) -> Made {
        Ok(!self.and(!f, !g)?)
    }

    /// `g` where `f` holds, and `h` elsewhere.
    pub fn ite(&mut self, f: Edge, g: Edge, h: Edge) -> Made {
        if f.is_negated() {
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
        let (g, h) = (g.positive(), h.signed_as(sign));
        let key = (f, g, h.0);
        if let Some(known) = self.cache.get(key) {
            return Ok(known.signed_as(sign));
        }
        self.step()?;
        let (f, g, h) = (self.table.cofactors(f), self.table.cofactors(g), self.table.cofactors(h));
        let level = f.level.max(g.level).max(h.level);
        let ((f1, f0), (g1, g0), (h1, h0)) = (f.at(level), g.at(level), h.at(level));
        let (high, low) = (self.ite(f1, g1, h1)?, self.ite(f0, g0, h0)?);
        let result = self.make_near(level, (high, low), g, h)?;
        Ok(self.cache.put(key, result).signed_as(sign))
    }

    /// A function, mostly smaller, that agrees with `f` on `care` (Coudert and Madre).
    pub fn restrict(&mut self, f: Edge, care: Edge) -> Made {
        if f.is_constant() || care.is_constant() {
            return Ok(f);
        } else if f.positive() == care.positive() {
            return Ok(if f == care { Edge::TRUE } else { Edge::FALSE });
        }
        let key = (f.positive(), care, RESTRICT);
        if let Some(known) = self.cache.get(key) {
            return Ok(known.signed_as(f));
        }
        self.step()?;
        let (node, care) = (self.table.cofactors(f.positive()), self.table.cofactors(care));
        let result = if care.level > node.level {
            let either = self.or(care.high, care.low)?;
            self.restrict(node.edge, either)?
        } else {
            match care.at(node.level) {
                (Edge::FALSE, low) => self.restrict(node.low, low)?,
                (high, Edge::FALSE) => self.restrict(node.high, high)?,
                (high, low) => {
                    let (high, low) = (self.restrict(node.high, high)?, self.restrict(node.low, low)?);
                    self.make_near(node.level, (high, low), node, node)?
                }
            }
        };
        Ok(self.cache.put(key, result).signed_as(f))
    }

    /// `f & g` with the variables treated by `actions`, which `code` names in the cache.
    pub fn and_exists(&mut self, f: Edge, g: Edge, code: u32, actions: &[(Var, Action)]) -> Made {
        (self.code, self.lowest) = (code, Level::MAX);
        self.actions.clear();
        self.actions.resize(self.table.vars.len(), Action::Keep);
        for &(var, action) in actions {
            let level = self.table.level_of(var);
            self.actions[level as usize] = action;
            self.lowest = self.lowest.min(level);
        }
        self.quantify(f, g)
    }

    #[inline(always)]
    fn quantify(&mut self, f: Edge, g: Edge) -> Made {
        if f == Edge::FALSE || g == Edge::FALSE || f == !g {
            Ok(Edge::FALSE)
        } else {
            self.quantify_nodes(f.max(g), if f == g { Edge::TRUE } else { f.min(g) })
        }
    }

    fn quantify_nodes(&mut self, f: Edge, g: Edge) -> Made {
        let key = (f, g, self.code);
        let (f, g) = (self.table.cofactors(f), self.table.cofactors(g));
        let level = f.level.max(g.level);
        if level < self.lowest {
            return self.and(f.edge, g.edge);
        }
        if let Some(known) = self.cache.get(key) {
            return Ok(known);
        }
        self.step()?;
        let ((f1, f0), (g1, g0)) = (f.at(level), g.at(level));
        let action = self.actions[level as usize];
        let low = self.quantify(f0, g0)?;
        let result = if action == Action::Exists && low == Edge::TRUE {
            low
        } else {
            let high = self.quantify(f1, g1)?;
            match action {
                Action::Exists => self.or(high, low)?,
                Action::Keep => self.make_near(level, (high, low), f, g)?,
                // The two variables of a bit are neighbours, the lower on an even level.
                Action::Rename => self.table.make(level ^ 1, high, low)?,
            }
        };
        Ok(self.cache.put(key, result))
    }
}
