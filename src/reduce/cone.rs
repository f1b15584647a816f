//! The cone of influence: a system without the variables that some atoms cannot depend on.
//!
//! A variable is dropped only if nothing but assignments that cannot go wrong, of other dropped variables, names it.
//! Those always have a value to give. So whatever the kept variables can do in the cone, from any state, they can do in
//! the whole: the two have the same futures, dead ends and faults. They need not have the same pasts.

use std::sync::Arc;

use super::reduction::Reduction;
use crate::base::{AtomId, Error, HashMap, Label, Result, Run, State, Stop, budget};
use crate::logic::{Needs, Past};
use crate::model::Dynamics;
use crate::model::system::{AtomDefinition, Dag, NodeId, Op, Rule, System, Test, VarId};
use crate::search::Refuter;
use crate::solver::propagation::{Constraint, Solver};

/// The most states that are added to a lasso for its dropped variables to repeat.
const MAX_UNROLLED: usize = 100_000;

/// A system, and the part of it that matters.
pub struct Cone {
    whole: Arc<System>,
    /// For each variable of the part, that of the whole.
    kept: Vec<VarId>,
    part: Arc<System>,
}

impl Cone {
    /// The cone of the atoms that are needed, the only ones that it answers, unless it has every variable.
    pub fn of(whole: &Arc<System>, needs: &Needs) -> Result<Option<Self>> {
        // Where the past branches, a dropped variable can tell which pasts a state has.
        if needs.past == Past::AnyHistory {
            return Ok(None);
        }
        let (atoms, mut influence, mut refuter) = (needs.atoms(), Influence::new(whole), Refuter::new(whole));
        let rules = || whole.initial.iter().chain(&whole.step);
        influence.add(atoms.iter().map(|&atom| whole.atom(atom).test))?;
        influence.add(rules().filter(|rule| rule.assigns.is_none()).map(|rule| rule.test))?;
        for rule in rules() {
            if !influence.has(rule) && !refuter.is_never_true(rule.test.fails)? {
                influence.assigned(rule)?;
            }
        }
        let kept =
            Vec::from_iter((0..whole.variables.len()).filter(|&index| influence.variables[index]).map(VarId::new));
        let is_smaller = kept.len() < whole.variables.len();
        Ok(is_smaller.then(|| Self { whole: whole.clone(), part: Arc::new(influence.part(&atoms, &kept)), kept }))
    }

    fn initial(&self, part: &State) -> Result<State> {
        let mut solver = Solver::new(&self.whole, false);
        self.fix(&mut solver, Op::Current, part);
        let found = self.whole.solution(&mut solver, &goals(&self.whole.initial))?;
        let [state, ..] = found.ok_or_else(|| Error::internal("the model lacks an initial state of its cone"))?;
        Ok(State::new(state))
    }

    /// A successor of `from` whose kept variables are `to`. With no `label`, the step stays in a dead end.
    fn step(&self, solver: &mut Solver, from: &State, label: Option<&Label>, to: &State) -> Result<State> {
        let Some(label) = label else { return Ok(from.clone()) };
        solver.current().copy_from_slice(from.numbers());
        self.fix(solver, Op::Next, to);
        for (index, (input, &value)) in self.whole.inputs.iter().zip(&label.0).enumerate() {
            solver.fix(&self.whole, Op::Input(VarId::new(index)), input.domain.code(value).unwrap_or_default());
        }
        let found = self.whole.solution(solver, &goals(&self.whole.step))?;
        found.map(|[.., next]| State::new(next)).ok_or_else(|| Error::internal("the model lacks a step of its cone"))
    }

    fn fix(&self, solver: &mut Solver, read: fn(VarId) -> Op, part: &State) {
        for (&variable, &value) in self.kept.iter().zip(part.numbers()) {
            let code = self.whole.variables[variable.index()].domain.code(value).unwrap_or_default();
            solver.fix(&self.whole, read(variable), code);
        }
    }
}

impl Reduction for Cone {
    fn model(&self) -> &dyn Dynamics {
        &self.part
    }

    fn lift(&self, run: &Run, first: Option<&State>) -> Result<Run> {
        let (length, mut solver) = (run.states.len(), Solver::new(&self.whole, true));
        budget::reserve((length * self.whole.variables.len() * size_of::<i64>()) as u64)?;
        let mut state = first.map_or_else(|| self.initial(&run.states[0]), |first| Ok(first.clone()))?;
        let (mut whole, mut turns, mut position) = (Run::default(), HashMap::default(), 0);
        loop {
            let count = whole.states.len();
            if run.loop_start == Some(position) {
                let start = *turns.entry(state.clone()).or_insert(count);
                if start < count {
                    whole.loop_start = Some(start);
                    return Ok(tightened(whole, position));
                } else if count > length + MAX_UNROLLED {
                    return Err(Stop::GaveUp.into());
                }
            }
            let (next, label) =
                (Some(position + 1).filter(|&next| next < length).or(run.loop_start), run.inputs.get(position));
            let after = next.map(|next| self.step(&mut solver, &state, label, &run.states[next])).transpose()?;
            whole.states.push(state);
            let Some(after) = after.zip(next) else { return Ok(whole) };
            whole.inputs.extend(label.cloned());
            (state, position) = after;
        }
    }
}

fn goals(rules: &[Rule]) -> Vec<Constraint> {
    rules.iter().map(|rule| Constraint::Is(rule.test.holds, true)).collect()
}

/// The same infinite run with its loop as early as it can be, from `earliest` on.
fn tightened(mut lasso: Run, earliest: usize) -> Run {
    while let Some(before) = lasso.loop_start.and_then(|start| start.checked_sub(1))
        && before >= earliest
        && lasso.states.last() == lasso.states.get(before)
        && lasso.inputs.get(lasso.states.len() - 1) == lasso.inputs.get(before)
    {
        lasso.states.pop();
        lasso.inputs.truncate(lasso.states.len());
        lasso.loop_start = Some(before);
    }
    lasso
}

/// The nodes and variables that some tests depend on.
struct Influence<'a> {
    system: &'a System,
    nodes: Vec<bool>,
    variables: Vec<bool>,
    assignments: Vec<Vec<Test>>,
}

impl<'a> Influence<'a> {
    fn new(system: &'a System) -> Self {
        let mut assignments = vec![Vec::new(); system.variables.len()];
        for rule in system.initial.iter().chain(&system.step) {
            rule.assigns.into_iter().for_each(|variable| assignments[variable.index()].push(rule.test));
        }
        let mut nodes = vec![false; system.nodes.len()];
        nodes[..=NodeId::TRUE.index()].fill(true);
        Self { system, nodes, variables: vec![false; system.variables.len()], assignments }
    }

    fn has(&self, rule: &Rule) -> bool {
        rule.assigns.is_none_or(|variable| self.variables[variable.index()])
    }

    /// Adds the variable that `rule` assigns.
    fn assigned(&mut self, rule: &Rule) -> Result<()> {
        let tests = rule.assigns.map(|variable| self.keep(variable));
        self.add(tests.into_iter().flatten())
    }

    /// Keeps `variable`, and gives its assignments unless it was kept before.
    fn keep(&mut self, variable: VarId) -> Vec<Test> {
        self.variables[variable.index()] = true;
        std::mem::take(&mut self.assignments[variable.index()])
    }

    fn add(&mut self, tests: impl Iterator<Item = Test>) -> Result<()> {
        let both = |test: Test| [test.holds, test.fails];
        let mut pending: Vec<NodeId> = tests.flat_map(both).collect();
        while let Some(id) = pending.pop() {
            budget::tick(1)?;
            if !std::mem::replace(&mut self.nodes[id.index()], true) {
                let node = self.system.node(id);
                pending.extend(&node.operands);
                if let Op::Current(variable) | Op::Next(variable) = node.op {
                    pending.extend(self.keep(variable).into_iter().flat_map(both));
                }
            }
        }
        Ok(())
    }

    /// The system with only the `kept` variables. Atoms other than `atoms` are false in it.
    fn part(&self, atoms: &[AtomId], kept: &[VarId]) -> System {
        let renumbered = |variable: VarId| VarId::new(kept.partition_point(|&other| other < variable));
        let (whole, mut nodes) = (self.system, Vec::new());
        let mut ids = vec![None; whole.nodes.len()];
        for (index, node) in whole.nodes.iter().enumerate().filter(|&(index, _)| self.nodes[index]) {
            let mut node = node.clone();
            node.operands.iter_mut().for_each(|operand| *operand = ids[operand.index()].unwrap_or_default());
            if let Op::Current(variable) | Op::Next(variable) = &mut node.op {
                *variable = renumbered(*variable);
            }
            ids[index] = Some(NodeId::new(nodes.len()));
            nodes.push(node);
        }
        let id = |old: NodeId| ids[old.index()];
        let test =
            |old: Test| Test { holds: id(old.holds).unwrap_or_default(), fails: id(old.fails).unwrap_or_default() };
        let rules = |old: &[Rule]| {
            let copy = |&rule: &Rule| Rule {
                test: test(rule.test),
                assigns: rule.assigns.map(renumbered),
                value: rule.value.and_then(id),
                ..rule
            };
            old.iter().filter(|rule| self.has(rule)).map(copy).collect()
        };
        let never = AtomDefinition {
            test: Test { holds: NodeId::FALSE, fails: NodeId::FALSE },
            on_step: false,
            stamp: Default::default(),
        };
        let mut questions = vec![never; whole.atoms.len()];
        for &atom in atoms {
            questions[atom.index()] = AtomDefinition { test: test(whole.atom(atom).test), ..*whole.atom(atom) };
        }
        let variables = kept.iter().map(|variable| whole.variables[variable.index()].clone()).collect();
        System {
            dag: Dag { variables, inputs: whole.inputs.clone(), nodes },
            symbols: whole.symbols.clone(),
            origins: whole.origins.clone(),
            initial: rules(&whole.initial),
            step: rules(&whole.step),
            atoms: questions,
            faults: whole.faults.clone(),
            order: whole.order.clone(),
        }
    }
}
