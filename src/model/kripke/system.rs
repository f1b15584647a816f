//! A Kripke structure as a system, for the procedures that need one.

use std::sync::Arc;

use super::structure::Kripke;
use crate::base::{AtomId, Result, StateId, budget};
use crate::model::Listing;
use crate::model::system::{AtomDefinition, Builder, Domain, NodeId, Op, Rule, System, Test, VarId, Variable};

impl Kripke {
    /// The system whose one variable is the number of the state, so that the two have the same states and atoms.
    pub(crate) fn to_system(&self) -> Result<Arc<System>> {
        let (mut nodes, id, count) = (Builder::new(Arc::default()), VarId::new(0), self.states().len());
        nodes.edit().variables.push(Variable { name: "state".into(), domain: Domain::Range(0, count as i64 - 1) });
        let [now, next] = [Op::Current(id), Op::Next(id)].map(|read| nodes.variable(read));
        let among = |nodes: &mut Builder, variable, states: &mut dyn Iterator<Item = usize>| -> Result<NodeId> {
            let each = Vec::from_iter(states.map(|state| nodes.with_constant(Op::Equal, variable, state as i64)));
            budget::tick(10 * each.len())?;
            Ok(nodes.or(each))
        };
        let assignment = |holds| Rule { assigns: Some(id), ..Rule::constraint(holds) };

        let initial = among(&mut nodes, now, &mut self.initial().iter().map(|state| state.index()))?;
        let successors = |state| self.graph().successors(StateId::new(state));
        let mut cases = Vec::new();
        for state in 0..count {
            // The constraint below keeps a dead end from staying where it is.
            let targets = successors(state).iter().map(|target| target.index());
            cases.push(among(&mut nodes, next, &mut targets.chain(successors(state).is_empty().then_some(state)))?);
        }
        let step = by_state(&mut nodes, now, 0, &cases);
        let is_dead_end = among(&mut nodes, now, &mut (0..count).filter(|&state| successors(state).is_empty()))?;
        let goes_on = Some(nodes.not(is_dead_end)).filter(|&it| it != NodeId::TRUE).map(Rule::constraint);
        nodes.edit().initial.push(assignment(initial));
        nodes.edit().step.extend([assignment(step)].into_iter().chain(goes_on));
        for atom in (0..self.propositions().len() + self.fair_sets().len()).map(AtomId::new) {
            let holds = among(&mut nodes, now, &mut self.states_with(atom)?.ones())?;
            let test = Test { holds, fails: NodeId::FALSE };
            nodes.edit().atoms.push(AtomDefinition { test, on_step: false, stamp: self.stamp });
        }
        Ok(nodes.system)
    }
}

/// The one of `cases` that belongs to `state`. They are those from the state `first` on.
fn by_state(nodes: &mut Builder, state: NodeId, first: usize, cases: &[NodeId]) -> NodeId {
    if let [only] = cases {
        return *only;
    }
    let half = cases.len().next_power_of_two() / 2;
    let is_early = nodes.with_constant(Op::Less, state, (first + half) as i64);
    let halves = [by_state(nodes, state, first, &cases[..half]), by_state(nodes, state, first + half, &cases[half..])];
    nodes.ite(is_early, halves[0], halves[1])
}
