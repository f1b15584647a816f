//! A net whose places have bounds, as a finite system with the same states and atoms.

use std::sync::Arc;

use super::control::Control;
use super::machine::{Machine, Sort};
use crate::base::{Result, Source, Stop};
use crate::model::system::{self, AtomDefinition, Builder, Domain, MAX_INTEGER, NodeId, Op, System, Test, Type, VarId};
use crate::solver::arithmetic::{Formula, Linear, Node, Optimum, Ranges, Simplex, Solver, Variable};

impl Machine {
    /// The finite system that has the same runs, if the state equation bounds each counter. Otherwise it gives up.
    pub fn to_system(&self) -> Result<Arc<System>> {
        let has_faults =
            self.initial_fault.is_some() || self.step_fault.is_some() || self.atoms.iter().any(|it| it.fault.is_some());
        let is_plain = self.bound_levels == 0 && self.inputs.iter().all(|input| input.sort.is_finite());
        let ceilings = (is_plain && !has_faults).then(|| self.ceilings()).transpose()?.flatten().ok_or(Stop::GaveUp)?;
        let declare = |name: &String, sort: &Sort, ceiling| {
            let (low, high) = sort.bounds();
            system::Variable { name: name.clone(), domain: Domain::Range(low.unwrap_or(0), high.unwrap_or(ceiling)) }
        };
        let within = |it: Variable| Formula::at_least(it, 0) & Formula::at_most(it, ceilings[it.index()]);
        let ranges = Ranges::of(&Formula::all(self.counters().map(within)));
        // A comparison that those settle may have a constant that is too large for a finite system.
        let is_natural = |term: &Linear| ranges.least(term).is_some_and(|least| !least.is_negative());
        let settled = |atom: &Formula| match atom.node() {
            Node::NonNegative(term) if is_natural(term) => Some(Formula::constant(true)),
            Node::NonNegative(term) | Node::Zero(term) if is_natural(&(-term).plus(-1)) => {
                Some(Formula::constant(false))
            }
            Node::Zero(term) if is_natural(&term.clone().plus(-1)) => Some(Formula::constant(false)),
            _ => None,
        };
        let mut nodes = Builder::new(Arc::default());
        nodes.edit().variables =
            self.variables.iter().zip(ceilings).map(|(it, most)| declare(&it.name, &it.sort, most)).collect();
        nodes.edit().inputs = self.inputs.iter().map(|it| declare(&it.name, &it.sort, 0)).collect();
        nodes.edit().origins.push(Source::new("", "").span(0..0));
        let all = |count: usize| (0..count).map(VarId::new);
        let reads = all(self.variables.len()).map(Op::Current).chain(all(self.variables.len()).map(Op::Next));
        let leaves = Vec::from_iter(reads.chain(all(self.inputs.len()).map(Op::Input)).map(|op| nodes.variable(op)));
        let is_large =
            |id: &NodeId| matches!(nodes.node(*id).ty, Type::Scalar(low, high) if low.min(-high) < -MAX_INTEGER);
        if leaves.iter().any(is_large) {
            return Err(Stop::GaveUp.into());
        }
        let mut test =
            |it: &Formula| Ok(Test { holds: nodes.formula(it, &|it| leaves[it.index()])?, fails: NodeId::FALSE });
        let rule = |test| system::Rule { test, assigns: None, value: None, always: false, origin: 0 };
        let initial = self.initial.conjuncts().iter().map(|part| test(part).map(rule)).collect::<Result<_>>()?;
        let step = self.step_in_parts().iter().map(|part| test(part).map(rule)).collect::<Result<_>>()?;
        let atoms = self.atoms.iter().map(|it| {
            Ok(AtomDefinition { test: test(&it.holds.rewrite(settled))?, on_step: it.on_step, stamp: it.stamp })
        });
        let atoms = atoms.collect::<Result<_>>()?;
        let system = nodes.edit();
        (system.initial, system.step, system.atoms) = (initial, step, atoms);
        if system.nodes.iter().any(|node| node.ty == Type::Integer) {
            Err(Stop::GaveUp.into())
        } else {
            Ok(nodes.system)
        }
    }

    /// The steps as a conjunction, which stays as sparse as the rules are.
    fn step_in_parts(&self) -> Vec<Formula> {
        if !self.names_rules {
            return self.step_formula().conjuncts().to_vec();
        }
        let (mut parts, mut changing) = (Vec::new(), vec![Vec::new(); self.variables.len()]);
        for (index, rule) in self.rules.iter().enumerate() {
            let (is_taken, updated) = (Formula::equal(self.input(0), index), rule.updates.iter().map(|it| it.0));
            parts.push(is_taken.implies(&(&rule.guard & self.equations(&rule.updates, updated.clone()))));
            updated.for_each(|variable| changing[variable.index()].push(is_taken.clone()));
        }
        let frame = |(variable, rules)| Formula::any(rules) | Formula::equal(self.next(variable), variable);
        parts.into_iter().chain(self.current().zip(changing).map(frame)).collect()
    }

    /// For each counter, a number that it does not pass however often each edge is taken, if none goes below zero.
    fn ceilings(&self) -> Result<Option<Vec<i64>>> {
        let control = Control::new(self, &[])?;
        let is_natural = self.counters().all(|it| *self.sort(it) == Sort::Natural) || control.is_monotone(self);
        let effects = control.edges.iter().map(|edge| edge.effect()).collect::<Option<Vec<_>>>();
        let Some(effects) = effects.filter(|_| is_natural && !self.rules.is_empty()) else { return Ok(None) };
        let (mut simplex, mut changes) = (Simplex::new(), vec![Vec::new(); self.variables.len()]);
        for effect in effects {
            let times = simplex.variable();
            simplex.set_lower(times, Some(0.into()));
            effect.into_iter().for_each(|(counter, amount)| changes[counter.index()].push((times, amount)));
        }
        let (mut solver, mut gains) = (Solver::new(), Vec::<(Variable, _, _)>::new());
        solver.require(&self.initial_states())?;
        for counter in self.counters() {
            let Optimum::Finite(start) = solver.maximise(&counter.into(), &[])? else { return Ok(None) };
            let gain = simplex.define(&Linear::new(std::mem::take(&mut changes[counter.index()]), 0))?;
            simplex.set_lower(gain, Some(-&start));
            gains.push((counter, start, gain));
        }
        let mut ceilings = vec![0; self.variables.len()];
        for (counter, start, gain) in gains {
            let Optimum::Finite(most) = simplex.maximise(gain)? else { return Ok(None) };
            let Some(ceiling) = (most.floor() + start).to_i64() else { return Ok(None) };
            ceilings[counter.index()] = ceiling;
        }
        Ok(Some(ceilings))
    }
}
