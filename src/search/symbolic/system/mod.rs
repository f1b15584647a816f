//! The reachable states of a system, found a layer at a time.

mod common_order;
mod encoding;
mod layout;
mod order;
mod order_file;
mod prover;

use std::sync::Arc;

use num_bigint::BigUint;

pub use self::common_order::CommonOrder;
use self::encoding::SystemEncoding;
use self::layout::flattened;
pub use self::prover::Prover;
use super::clusters::clustered;
use super::partition::Direction;
use super::space::{EncodedGraph, Symbolic};
use crate::base::{Error, Result, Source};
use crate::model::system::System;
use crate::search::Space;
use crate::solver::bdd::Bdd;

/// How often in a row the first sweep takes one partition.
const FIRST_REPEATS: usize = 16;

/// A search for the reachable states. After a call that was stopped it can go on.
pub struct Exploration {
    encoding: Arc<SystemEncoding>,
    /// Every string of bits, reachable or not.
    universe: Symbolic,
    /// A step goes wrong where one of these holds.
    faults: Vec<Bdd>,
    reached: Bdd,
    /// The states of `reached` whose steps have not been taken.
    frontier: Bdd,
    depth: usize,
    /// Up to this depth it takes one layer at a time.
    layered_to: usize,
}

impl Exploration {
    /// Starts from the initial states. `order` is the text of a variable order file.
    pub fn new(system: &Arc<System>, order: Option<&Source>) -> Result<Self> {
        SystemEncoding::new(system, order).and_then(Self::encoded)
    }

    fn encoded(encoding: SystemEncoding) -> Result<Self> {
        let (system, encoding) = (&encoding.system.clone(), Arc::new(encoding));
        let manager = encoding.manager.clone();
        let mut circuit = encoding.circuit();
        let initial = encoding.initial(&mut circuit)?;
        for fault in &initial.faults {
            if !fault.and(&initial.allowed)?.is_false() {
                return Err(system.fault_after(Vec::new()));
            }
        }
        if initial.allowed.is_false() {
            return Err(system.no_initial_state());
        }
        let partitions = encoding.partitions(circuit)?;
        let safe = clustered(&manager, partitions.faults.iter().map(Bdd::not).collect())?;
        let universe = Symbolic::new(EncodedGraph {
            encoding: encoding.clone(),
            bits: flattened(encoding.layout.variables()),
            spare_bit: encoding.layout.bits.iter().map(Vec::len).sum(),
            partitions: partitions.allowed.into_iter().map(Arc::new).collect(),
            all: manager.constant(true),
            initial: initial.allowed.clone(),
            care: manager.constant(true),
            is_reachable: false,
            is_total: system.is_total(),
            direction: Direction::Forward,
        });
        let faults = safe.iter().map(Bdd::not).filter(|fault| !fault.is_false()).collect();
        Ok(Self {
            encoding,
            universe,
            faults,
            reached: initial.allowed.clone(),
            frontier: initial.allowed,
            depth: 0,
            layered_to: 0,
        })
    }

    /// Whether all reachable states have been found.
    pub fn is_complete(&self) -> bool {
        self.frontier.is_false()
    }

    /// How many states have been found.
    pub fn states(&self) -> BigUint {
        self.reached.count(self.universe.graph().bits.len())
    }

    /// Every path from an initial state with at most this many steps has been found.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// Finds at least the states that are one step further from the initial ones.
    pub fn advance(&mut self) -> Result<()> {
        self.refuse_faults(&self.frontier)?;
        let everywhere = self.universe.all();
        (self.reached, self.frontier) = if self.depth < self.layered_to {
            let layer = self.universe.next_layer(Direction::Forward, &self.frontier, &self.reached, &everywhere)?;
            (self.reached.or(&layer)?, layer)
        } else {
            // The first sweeps are short, so that the states near the start are looked at soon.
            let repeats = FIRST_REPEATS.saturating_mul(4_usize.saturating_pow(self.depth as u32));
            self.universe.sweep(Direction::Forward, [&self.reached, &self.frontier, &everywhere], repeats)?
        };
        self.depth += 1;
        Ok(())
    }

    /// Goes by single layers up to `depth`, from the start if it has run ahead. What lies further out may be far larger.
    pub fn aim_at(&mut self, depth: usize) {
        if self.depth > self.layered_to {
            (self.reached, self.frontier, self.depth) = (self.universe.initial(), self.universe.initial(), 0);
        }
        self.layered_to = self.layered_to.max(depth);
    }

    /// Whether it has just come to the depth that it aimed at.
    pub fn has_arrived(&self) -> bool {
        self.depth > 0 && self.depth == self.layered_to
    }

    /// Finds the rest of the states, and gives the space of all.
    pub fn finish(mut self) -> Result<Symbolic> {
        while !self.is_complete() {
            self.advance()?;
        }
        let (graph, all) = (self.universe.graph(), self.reached);
        let partitions =
            graph.partitions.iter().map(|partition| partition.simplified(&all).map(Arc::new)).collect::<Result<_>>()?;
        Ok(Symbolic::new(EncodedGraph { partitions, care: all.clone(), all, is_reachable: true, ..graph.clone() }))
    }

    /// The space of the states found so far and the steps between them. Some lack successors that the model has.
    pub fn snapshot(&self) -> Symbolic {
        let graph = self.universe.graph().clone();
        Symbolic::new(EncodedGraph { all: self.reached.clone(), is_reachable: true, is_total: false, ..graph })
    }

    /// The space of all valuations, reachable or not, in which paths are sought from their ends. There is one only if
    /// the model has no dead end, and no run leads to a fault.
    pub fn unexplored(&self) -> Result<Option<Symbolic>> {
        let graph = self.universe.graph();
        if !graph.is_total {
            return Ok(None);
        }
        let all = self.encoding.valuations()?;
        let space = Symbolic::new(EncodedGraph {
            care: all.clone(),
            all: all.clone(),
            direction: Direction::Backward,
            ..graph.clone()
        });
        let doomed = space.reach_back(&self.faulty(&all)?, &all)?;
        Ok(doomed.and(&graph.initial)?.is_false().then_some(space))
    }

    /// Those of `states` from which a step goes wrong.
    fn faulty(&self, states: &Bdd) -> Result<Bdd> {
        let sources = self.faults.iter().map(|fault| self.universe.sources(&fault.and(states)?));
        self.encoding.manager.any_of(&sources.collect::<Result<Vec<_>>>()?)
    }

    /// Fails, with the path to the nearest fault, if a step from one of `states` goes wrong.
    fn refuse_faults(&self, states: &Bdd) -> Result<()> {
        if self.faulty(states)?.is_false() {
            return Ok(());
        }
        // The states were not all found by layers, so a nearer fault may still be hidden.
        let (space, all) = (&self.universe, self.universe.all());
        let (mut reached, mut layer) = (space.initial(), space.initial());
        while self.faulty(&layer)?.is_false() {
            layer = space.next_layer(Direction::Forward, &layer, &reached, &all)?;
            reached = reached.or(&layer)?;
        }
        let path = space.shortest_path(&space.initial(), &self.faulty(&layer)?, &reached)?;
        let path = path.ok_or_else(|| Error::internal("a fault that was reached has no path"))?;
        Err(self.encoding.system.fault_after(path.iter().map(|minterm| self.encoding.valuation(minterm)).collect()))
    }
}
