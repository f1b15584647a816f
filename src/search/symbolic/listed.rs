//! A model that lists its states, with each state's number in binary.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::clusters::Cluster;
use super::moves::{Move, Way};
use super::space::{Coding, Graph, Point, Symbolic, Truth};
use crate::base::{AtomId, Result, State, StateId};
use crate::model::Listing;
use crate::solver::bdd::{Bdd, Bit, Manager, Var};

struct Numbered {
    listing: Arc<dyn Listing>,
    manager: Manager,
    /// From the lowest digit.
    digits: Vec<Bit>,
}

impl Symbolic {
    /// The space with all the states of `listing`, reachable or not.
    pub fn listed(listing: Arc<dyn Listing>) -> Result<Self> {
        let states = listing.graph().states();
        let bits: Vec<Bit> = (0..states.next_power_of_two().ilog2().max(1) as usize).map(Bit::new).collect();
        let manager = Manager::new(vec![bits.clone()]);
        let coding = Numbered { listing, manager, digits: bits.iter().rev().copied().collect() };
        let all = coding.states(0..states)?;
        let initial = coding.states(coding.listing.initial().iter().map(|state| state.index()))?;
        let edges = Cluster::new(coding.edges(coding.listing.graph().edges())?);
        let step = Move::new(Some(coding.manager.constant(true)), bits.clone(), Arc::default(), &[edges]);
        Ok(Self::new(Graph {
            coding: Arc::new(coding),
            spare_bit: bits.len(),
            bits,
            moves: vec![Arc::new(step)],
            care: all.clone(),
            all,
            initial,
            is_reachable: false,
            is_total: false,
            way: Way::Forward,
        }))
    }
}

impl Numbered {
    fn vars(&self, var: fn(Bit) -> Var) -> Vec<Var> {
        self.digits.iter().copied().map(var).collect()
    }

    fn states(&self, states: impl Iterator<Item = usize>) -> Result<Bdd> {
        self.manager.set_of(&self.vars(Bit::now), &states.map(|state| state as u64).collect::<Vec<_>>())
    }

    fn edges(&self, edges: impl Iterator<Item = (StateId, StateId)>) -> Result<Bdd> {
        let numbers =
            edges.map(|(source, target)| source.index() as u64 | (target.index() as u64) << self.digits.len());
        self.manager.set_of(&[self.vars(Bit::now), self.vars(Bit::next)].concat(), &numbers.collect::<Vec<_>>())
    }
}

impl Coding for Numbered {
    fn atom(&self, atom: AtomId) -> Result<Truth> {
        Ok(Truth { holds: self.states(self.listing.states_with(atom)?.ones())?, fails: Vec::new() })
    }

    fn labelled(&self, atoms: &[AtomId], labels: &[Bit]) -> Result<Truth> {
        let mut by_label = BTreeMap::<_, Vec<_>>::new();
        self.listing.labelled_steps(atoms, &mut |source, label, target| {
            by_label.entry(label.clone()).or_default().push((source, target));
        })?;
        let steps = by_label.into_iter().map(|(label, edges)| {
            let label = self.manager.cube(labels.iter().enumerate().map(|(at, bit)| (bit.now(), label[at])))?;
            label.and(&self.edges(edges.into_iter())?)
        });
        Ok(Truth { holds: self.manager.any_of(&steps.collect::<Result<Vec<_>>>()?)?, fails: Vec::new() })
    }

    fn describe(&self, point: &Point) -> State {
        self.listing.state(StateId::new(point.number(&self.digits) as usize))
    }

    fn find(&self, state: &State) -> Option<Point> {
        let mut numbers = 0..self.listing.graph().states();
        let number = match state {
            State::Listed(id) => numbers.nth(id.index()),
            State::Valuation(_) => numbers.find(|&number| self.listing.state(StateId::new(number)) == *state),
        };
        Some(Point::spelling([(&self.digits[..], number? as u64)]))
    }
}
