//! The cone of influence: a system without the variables that some atoms cannot depend on.
//!
//! A variable is dropped only if nothing but assignments that cannot go wrong, of other dropped variables, names it.
//! Those always have a value to give. So whatever the kept variables can do in the cone, from any state, they can do in
//! the whole: the two have the same futures, dead ends and faults. They need not have the same pasts.

use std::sync::Arc;

use crate::base::budget::{self, MILLISECOND};
use crate::base::{AtomId, Error, HashMap, Result, Run, State, Stop, Valuation};
use crate::model::system::{AtomDefinition, Dag, Domain, NodeId, Op, Rule, System, Test, VarId, valuation};
use crate::solver::propagation::{Goal, Solver};

/// The most states that are added to a lasso for its dropped variables to repeat.
pub const MAX_UNROLLED: usize = 100_000;
/// The work for trying the values that might make one rule go wrong.
const TRIAL_WORK: u64 = MILLISECOND / 8;

/// A system, and the part of it that matters.
pub struct Cone {
    whole: Arc<System>,
    is_kept: Vec<bool>,
    /// The part. A dropped variable is still declared, with one value, and no node reads it.
    pub(super) system: Arc<System>,
}

impl Cone {
    /// The cone of `atoms`, the only ones that it answers, unless it has every variable. `is_never_true` is asked about
    /// the faults that trying values does not settle quickly.
    pub fn of(
        whole: &Arc<System>,
        atoms: &[AtomId],
        mut is_never_true: impl FnMut(NodeId) -> Result<bool>,
    ) -> Result<Option<Self>> {
        let mut needs = Needs::new(whole);
        let rules = || whole.initial.iter().chain(&whole.step);
        needs.add(atoms.iter().map(|&atom| whole.atom(atom).test))?;
        needs.add(rules().filter(|rule| rule.assigns.is_none()).map(|rule| rule.test))?;
        let mut solver = None;
        for rule in rules().filter(|rule| rule.test.fails != NodeId::FALSE) {
            if needs.has(rule) {
                continue;
            }
            let (solver, fails) = (solver.get_or_insert_with(|| Solver::new(whole, false)), rule.test.fails);
            let is_safe = match budget::within(TRIAL_WORK, || whole.solution(solver, &[Goal::Is(fails, true)])) {
                Err(Error::Stopped(Stop::GaveUp)) => is_never_true(fails)?,
                found => found?.is_none(),
            };
            if !is_safe {
                needs.assigned(rule)?;
            }
        }
        if !needs.variables.contains(&false) {
            return Ok(None);
        }
        let system = Arc::new(needs.part(atoms));
        Ok(Some(Self { whole: whole.clone(), is_kept: needs.variables, system }))
    }

    /// The run of the whole that lies over `run`, a run of the cone, from `first` or else from an initial state.
    /// A lasso is unrolled until the dropped variables repeat too, and gives up past [`MAX_UNROLLED`].
    pub fn complete(&self, run: &Run, first: Option<&State>) -> Result<Run> {
        let (length, mut solver) = (run.states.len(), Solver::new(&self.whole, true));
        let mut state = first.map_or_else(|| self.initial(&run.states[0]), |first| Ok(first.clone()))?;
        let (mut whole, mut turns, mut position) = (Run::default(), HashMap::default(), 0);
        loop {
            let count = whole.states.len();
            if run.loop_start == Some(position) {
                let start = *turns.entry(Valuation::from(valuation(&state)?)).or_insert(count);
                if start < count {
                    whole.loop_start = Some(start);
                    return Ok(tightened(whole, position));
                } else if count > length + MAX_UNROLLED {
                    return Err(Stop::GaveUp.into());
                }
            }
            whole.states.push(state.clone());
            let offered = run.inputs.get(position).and_then(|all| all.split_at_checked(self.whole.inputs.len()));
            let Some(next) = Some(position + 1).filter(|&next| next < length).or(run.loop_start) else {
                // A last step may have its target after its inputs.
                if let Some((inputs, target)) = offered {
                    let target = self.step(&mut solver, valuation(&state)?, inputs, target)?;
                    whole.inputs.push([inputs, &target].concat().into());
                }
                return Ok(whole);
            };
            let inputs = offered.map(|(inputs, _)| inputs);
            whole.inputs.extend(inputs.map(Valuation::from));
            let (from, to) = (valuation(&state)?, valuation(&run.states[next])?);
            state = State::Valuation(self.step(&mut solver, from, inputs.unwrap_or_default(), to)?);
            position = next;
        }
    }

    fn initial(&self, part: &State) -> Result<State> {
        let mut solver = Solver::new(&self.whole, false);
        self.fix(&mut solver, Op::Current, valuation(part)?);
        let found = self.whole.solution(&mut solver, &goals(&self.whole.initial))?;
        let [state, ..] = found.ok_or_else(|| Error::internal("the model lacks an initial state of its cone"))?;
        Ok(State::Valuation(state))
    }

    /// A successor of `from` whose kept variables are those of `to`. A dead end is its own.
    fn step(&self, solver: &mut Solver, from: &[i64], inputs: &[i64], to: &[i64]) -> Result<Valuation> {
        solver.current().copy_from_slice(from);
        self.fix(solver, Op::Next, to);
        for (index, (input, &value)) in self.whole.inputs.iter().zip(inputs).enumerate() {
            solver.fix(&self.whole, Op::Input(VarId::new(index)), input.domain.code(value).unwrap_or_default());
        }
        match self.whole.solution(solver, &goals(&self.whole.step))? {
            Some([.., next]) => Ok(next),
            None if (0..from.len()).all(|index| !self.is_kept[index] || from[index] == to[index]) => Ok(from.into()),
            None => Err(Error::internal("the model lacks a step of its cone")),
        }
    }

    fn fix(&self, solver: &mut Solver, read: fn(VarId) -> Op, values: &[i64]) {
        for index in (0..values.len()).filter(|&index| self.is_kept[index]) {
            let code = self.whole.variables[index].domain.code(values[index]).unwrap_or_default();
            solver.fix(&self.whole, read(VarId::new(index)), code);
        }
    }
}

fn goals(rules: &[Rule]) -> Vec<Goal> {
    rules.iter().map(|rule| Goal::Is(rule.test.holds, true)).collect()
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
struct Needs<'a> {
    system: &'a System,
    nodes: Vec<bool>,
    variables: Vec<bool>,
    assignments: Vec<Vec<Test>>,
}

impl<'a> Needs<'a> {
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

    /// The system with only what is needed. Atoms other than `atoms` are false in it.
    fn part(&self, atoms: &[AtomId]) -> System {
        let (whole, mut nodes) = (self.system, Vec::new());
        let mut ids = vec![None; whole.nodes.len()];
        for (index, node) in whole.nodes.iter().enumerate().filter(|&(index, _)| self.nodes[index]) {
            let mut node = node.clone();
            node.operands.iter_mut().for_each(|operand| *operand = ids[operand.index()].unwrap_or_default());
            ids[index] = Some(NodeId::new(nodes.len()));
            nodes.push(node);
        }
        let id = |old: NodeId| ids[old.index()];
        let test =
            |old: Test| Test { holds: id(old.holds).unwrap_or_default(), fails: id(old.fails).unwrap_or_default() };
        let rules = |old: &[Rule]| {
            let kept = old.iter().filter(|rule| self.has(rule));
            kept.map(|&rule| Rule { test: test(rule.test), value: rule.value.and_then(id), ..rule }).collect()
        };
        let never = AtomDefinition { test: Test { holds: NodeId::FALSE, fails: NodeId::FALSE }, on_step: false };
        let mut questions = vec![never; whole.atoms.len()];
        for &atom in atoms {
            questions[atom.index()] = AtomDefinition { test: test(whole.atom(atom).test), ..*whole.atom(atom) };
        }
        let mut variables = whole.variables.clone();
        for (variable, _) in variables.iter_mut().zip(&self.variables).filter(|(_, is_kept)| !**is_kept) {
            variable.domain = Domain::Range(0, 0);
        }
        System {
            dag: Dag { variables, inputs: whole.inputs.clone(), nodes },
            symbols: whole.symbols.clone(),
            initial: rules(&whole.initial),
            step: rules(&whole.step),
            atoms: questions,
            faults: whole.faults.clone(),
            origins: whole.origins.clone(),
        }
    }
}
