//! Questions about the signals of a growing graph, each put to a solver with just the gates that it reads.

use fastrand::Rng;
use fixedbitset::FixedBitSet;

use crate::base::Result;
use crate::base::budget::{self, Ticks};
use crate::solver::aig::{Aig, Signal};
use crate::solver::sat::{Lit, Solver};

#[derive(Default)]
pub struct Prover {
    pub aig: Aig,
    solver: Solver,
    /// The variables whose gates the solver has.
    loaded: FixedBitSet,
    /// The variables that the required clauses read.
    required: FixedBitSet,
    scope: FixedBitSet,
}

fn literal(signal: Signal) -> Lit {
    let variable = if signal.index() == 0 { 0 } else { signal.index() - 1 + Solver::RESERVED };
    Lit::new(variable).negated_if(signal.is_negated())
}

impl Prover {
    /// Takes it as given that one of `signals` is true.
    pub fn require(&mut self, signals: &[Signal]) -> Result<()> {
        std::mem::swap(&mut self.scope, &mut self.required);
        let widened = self.widen(signals);
        std::mem::swap(&mut self.scope, &mut self.required);
        widened?;
        self.solver.require(signals.iter().copied().map(literal));
        Ok(())
    }

    pub fn require_equal(&mut self, a: Signal, b: Signal) -> Result<()> {
        if a == b { Ok(()) } else { self.require(&[a, !b]).and_then(|()| self.require(&[!a, b])) }
    }

    /// Whether all of `signals` can be true, unless it takes until `deadline` to tell.
    pub fn can_hold(&mut self, signals: &[Signal], deadline: Ticks) -> Result<Option<bool>> {
        if signals.contains(&Signal::FALSE) {
            return Ok(Some(false));
        }
        let assumed = Vec::from_iter(signals.iter().copied().map(literal));
        self.scope.clear();
        self.widen(signals)?;
        self.solver.focus(&self.scope);
        // What the signals read is often enough to refute them, and is much less than all that is required.
        let answer = self.solver.solve_by(&assumed, deadline)?;
        if answer != Some(true) || self.required.is_subset(&self.scope) {
            return Ok(answer);
        }
        self.scope.union_with(&self.required);
        self.solver.focus(&self.scope);
        Ok(self.solver.solve_by(&assumed, deadline)?)
    }

    /// Whether `a` and `b` can differ, unless it takes until `deadline` to tell.
    pub fn can_differ(&mut self, a: Signal, b: Signal, deadline: Ticks) -> Result<Option<bool>> {
        if a == b {
            return Ok(Some(false));
        }
        match self.can_hold(&[a, !b], deadline)? {
            Some(false) => self.can_hold(&[!a, b], deadline),
            answer => Ok(answer),
        }
    }

    /// Each node in 64 cases: the one just found, with random values for the variables that do not matter to it.
    pub fn cases(&self, random: &mut Rng) -> Result<Vec<u64>> {
        budget::tick(self.aig.size() / 2)?;
        let mut values = Vec::from_iter((0..self.aig.size()).map(|node| {
            let known = Some(literal(Signal::new(node))).filter(|it| it.index() < self.solver.variables());
            known.and_then(|it| self.solver.value(it)).map_or_else(|| random.u64(..), |it| u64::from(it).wrapping_neg())
        }));
        self.aig.simulate(&mut values);
        Ok(values)
    }

    /// Adds what `roots` read to the scope, and to the solver.
    fn widen(&mut self, roots: &[Signal]) -> Result<()> {
        let variables = self.aig.size() - 1 + Solver::RESERVED;
        self.solver.grow(variables);
        self.loaded.grow(variables);
        self.scope.grow(variables);
        let (mut open, mut visits) = (roots.to_vec(), 0);
        while let Some(signal) = open.pop() {
            visits += 1;
            let gate = literal(signal.positive());
            if self.scope.put(gate.index()) {
                continue;
            }
            let Some([a, b]) = self.aig.operands(signal.index()) else { continue };
            let is_new = !self.loaded.put(gate.index());
            if let Some(operands) = self.as_mux(a, b) {
                open.extend(operands);
                let [condition, then, otherwise] = operands.map(literal);
                for (excuse, branch) in [(!condition, then), (condition, otherwise)].into_iter().filter(|_| is_new) {
                    self.solver.require([excuse, !branch, gate]);
                    self.solver.require([excuse, branch, !gate]);
                }
            } else {
                open.extend([a, b]);
                if is_new {
                    let [a, b] = [a, b].map(literal);
                    self.solver.require([!gate, a]);
                    self.solver.require([!gate, b]);
                    self.solver.require([gate, !a, !b]);
                }
            }
        }
        Ok(budget::tick(visits / 2)?)
    }

    /// The condition and the two branches, if the conjunction of `a` and `b` is a multiplexer.
    fn as_mux(&self, a: Signal, b: Signal) -> Option<[Signal; 3]> {
        let negated_operands = |signal: Signal| self.aig.operands(signal.index()).filter(|_| signal.is_negated());
        let ([p, q], [r, s]) = (negated_operands(a)?, negated_operands(b)?);
        let ways = [[p, q, r, s], [p, q, s, r], [q, p, r, s], [q, p, s, r]];
        ways.into_iter()
            .find(|way| way[0] == !way[2])
            .map(|[condition, then, _, otherwise]| [condition, !then, !otherwise])
    }
}
