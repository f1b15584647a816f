//! Questions about given runs of a system: whether they are real, what holds on them, and what goes wrong after them.

use std::ops::ControlFlow;

use super::nodes::{apply, cast};
use super::solver::{Goal, Solver};
use super::system::{NodeId, Op, System, Test, VarId, Variable};
use crate::base::{AtomId, Error, HashMap, Result, Run, State, Valuation, budget};

/// A value for everything that nodes may read. It evaluates them by the book, sharing nothing with any search.
pub(super) struct Point<'a> {
    system: &'a System,
    current: &'a [i64],
    inputs: &'a [i64],
    next: &'a [i64],
    values: HashMap<NodeId, i64>,
}

impl<'a> Point<'a> {
    pub fn new(system: &'a System, current: &'a [i64], inputs: &'a [i64], next: &'a [i64]) -> Self {
        Self { system, current, inputs, next, values: HashMap::default() }
    }

    fn value(&mut self, id: NodeId) -> i64 {
        let node = self.system.node(id);
        let operands = &*node.operands;
        let value = match node.op {
            Op::Const(value) => return value,
            Op::Current(variable) => return self.current[variable.index()],
            Op::Next(variable) => return self.next[variable.index()],
            Op::Input(input) => return self.inputs[input.index()],
            Op::Fault(_) => return 1,
            _ if let Some(&value) = self.values.get(&id) => return value,
            Op::Not => 1 - self.value(operands[0]),
            Op::And => operands.iter().all(|&operand| self.is_true(operand)).into(),
            Op::Or => operands.iter().any(|&operand| self.is_true(operand)).into(),
            Op::Ite if self.is_true(operands[0]) => self.value(operands[1]),
            Op::Ite => self.value(operands[2]),
            Op::Cast => cast(self.value(operands[0]), node.ty),
            op => apply(op, self.system.node(operands[0]).ty, self.value(operands[0]), self.value(operands[1])),
        };
        self.values.insert(id, value);
        value
    }

    pub fn is_true(&mut self, id: NodeId) -> bool {
        self.value(id) == 1
    }

    /// The first fault that makes `fails` true.
    fn complaint(&mut self, fails: NodeId) -> Error {
        let (mut ahead, mut seen) = (vec![fails], crate::base::HashSet::default());
        while let Some(id) = ahead.pop() {
            let node = self.system.node(id);
            match (node.op, &*node.operands) {
                _ if !seen.insert(id) || !self.is_true(id) => {}
                (Op::Fault(fault), blamed) => {
                    let (fault, blamed) = (&self.system.faults[fault], blamed.first().map(|&id| self.value(id)));
                    let blamed = blamed.map(|value| self.system.scalar(value).to_string()).unwrap_or_default();
                    return Error::at(&fault.span, fault.message.replace("{}", &blamed));
                }
                (Op::Ite, &[test, then, other]) => ahead.push(if self.is_true(test) { then } else { other }),
                (Op::And | Op::Or, operands) => ahead.extend(operands.iter().rev()),
                _ => {}
            }
        }
        Error::internal("an expression fails for no reason")
    }
}

/// The values of a state of an SMV model.
pub(super) fn valuation(state: &State) -> Result<&[i64]> {
    match state {
        State::Valuation(values) => Ok(values),
        State::Listed(_) => Err(Error::internal("a listed state was taken for a state of an SMV model")),
    }
}

/// The values of the current variables, the inputs and the next variables.
type Solution = [Valuation; 3];

impl System {
    /// The first solution of `goals`, with the least values for whatever it leaves open.
    pub(super) fn solution(&self, solver: &mut Solver, goals: &[Goal]) -> Result<Option<Solution>> {
        let mut found = None;
        solver.solve(self, goals, |solver| {
            let least = |variables: &[Variable], read: fn(VarId) -> Op| {
                let code = |index| solver.interval(self, read(VarId::new(index))).0;
                variables.iter().enumerate().map(|(index, variable)| variable.domain.value(code(index))).collect()
            };
            found = Some([
                least(&self.variables, Op::Current),
                least(&self.inputs, Op::Input),
                least(&self.variables, Op::Next),
            ]);
            Ok(ControlFlow::Break(()))
        })?;
        Ok(found)
    }

    /// Whether `atom` holds at a position of `run`. An atom about a step holds only where [`Self::replay`] found one.
    pub fn holds(&self, atom: AtomId, run: &Run, position: usize) -> Result<bool> {
        let question = self.atom(atom);
        let inputs = run.inputs.get(position);
        if question.on_step && inputs.is_none() {
            return Ok(false);
        }
        let (inputs, beyond) = inputs.and_then(|all| all.split_at_checked(self.inputs.len())).unwrap_or_default();
        let next = successor(run, position).map_or(Ok(beyond), valuation)?;
        let mut point = Point::new(self, valuation(&run.states[position])?, inputs, next);
        if point.is_true(question.test.fails) {
            let path = Run { states: run.states[..=position].to_vec(), ..Run::default() };
            return Err(point.complaint(question.test.fails).with_run(path));
        }
        let holds = point.is_true(question.test.holds);
        budget::tick(1 + 2 * point.values.len())?;
        Ok(holds)
    }

    /// Whether `state` is an initial one.
    pub fn is_initial(&self, state: &State) -> Result<bool> {
        let mut point = Point::new(self, valuation(state)?, &[], &[]);
        Ok(self.initial.iter().all(|rule| point.is_true(rule.test.holds)))
    }

    /// Fails with an internal error unless each step of `run` is one of the system's. Finds the inputs of each, such
    /// that the atoms in `steps` have the values given there; any that the run has already are tried first.
    ///
    /// If `steps` speaks of a last state that nothing follows, a step from it is found too, and the values of that
    /// step's target are kept after its inputs.
    pub fn replay(&self, run: &mut Run, steps: &[Vec<(AtomId, bool)>]) -> Result<()> {
        let (mut solver, offered) = (Solver::new(self, true), std::mem::take(&mut run.inputs));
        for position in 0..run.states.len() {
            let (current, asked) = (valuation(&run.states[position])?, steps.get(position).map_or(&[][..], |it| it));
            let next = successor(run, position).map(valuation).transpose()?;
            if next.is_none() && asked.is_empty() {
                break;
            }
            let rules = self.step.iter().map(|rule| (rule.test.holds, true));
            let wanted: Vec<_> =
                rules.chain(asked.iter().map(|&(id, value)| (self.atom(id).test.holds, value))).collect();
            let fits = |inputs: &[i64], next: &[i64]| {
                let mut point = Point::new(self, current, inputs, next);
                wanted.iter().all(|&(id, value)| point.is_true(id) == value)
            };
            budget::tick(10 * wanted.len())?;
            let no_step = || Error::internal(format!("the model has no step like number {} of the run", position + 1));
            let codes = self.variables.iter().zip(next.unwrap_or_default()).map(|(it, value)| it.domain.code(*value));
            let codes = codes.collect::<Option<Vec<_>>>().ok_or_else(no_step)?;
            let offer = offered.get(position).map_or(&[][..], |inputs| inputs);
            if next.is_some_and(|next| offer.len() == self.inputs.len() && fits(offer, next)) {
                run.inputs.push(offer.into());
                continue;
            }
            solver.current().copy_from_slice(current);
            codes.into_iter().enumerate().for_each(|(index, code)| solver.fix(self, Op::Next(VarId::new(index)), code));
            let goals: Vec<_> = wanted.iter().map(|&(id, value)| Goal::Is(id, value)).collect();
            let found = self.solution(&mut solver, &goals)?.filter(|[_, inputs, target]| fits(inputs, target));
            let [_, inputs, target] = found.ok_or_else(no_step)?;
            run.inputs.push(if next.is_some() { inputs } else { [inputs, target].concat().into() });
        }
        Ok(())
    }

    /// The error of a model whose step from the end of `path` is faulty; with no path, whose initial rules are.
    pub fn fault_after(&self, path: Vec<Valuation>) -> Error {
        self.fault_among(&[], path)
    }

    /// The error of an atom that fails at the end of `path`, or on a step from there.
    pub fn atom_fault(&self, atom: AtomId, path: Vec<Valuation>) -> Error {
        self.fault_among(&[atom], path)
    }

    /// The error of whatever fails at the end of `path`, be it one of `atoms` or the model's rules.
    pub(super) fn fault_among(&self, atoms: &[AtomId], path: Vec<Valuation>) -> Error {
        let found = self.find_fault(atoms, path.last().map(|state| &**state));
        let mut run = Run { states: path.into_iter().map(State::Valuation).collect(), ..Run::default() };
        match found.and_then(|error| self.replay(&mut run, &[]).map(|()| error)) {
            Ok(error) if !run.states.is_empty() => error.with_run(run),
            Ok(error) | Err(error) => error,
        }
    }

    fn find_fault(&self, atoms: &[AtomId], state: Option<&[i64]>) -> Result<Error> {
        let mut nodes = super::nodes::Builder::new(self.clone().into());
        let rules = if state.is_some() { &self.step } else { &self.initial };
        let mut tests: Vec<_> = rules.iter().map(|rule| rule.test).collect();
        for question in atoms.iter().map(|&atom| self.atom(atom)) {
            let mut point = Point::new(self, state.unwrap_or_default(), &[], &[]);
            if !question.on_step && point.is_true(question.test.fails) {
                return Ok(point.complaint(question.test.fails));
            }
            tests.push(Test { holds: NodeId::TRUE, fails: question.test.fails });
        }
        let mut goals: Vec<_> = tests.iter().map(|test| Goal::Is(nodes.or([test.holds, test.fails]), true)).collect();
        goals.push(Goal::Is(nodes.or(tests.iter().map(|test| test.fails)), true));
        let mut solver = Solver::new(&nodes.system, state.is_some());
        solver.current().copy_from_slice(state.unwrap_or_default());
        let found = nodes.system.solution(&mut solver, &goals)?;
        let [first, inputs, next] =
            found.ok_or_else(|| Error::internal("a fault of the model cannot be found again"))?;
        let mut point = Point::new(self, state.unwrap_or(&first), &inputs, &next);
        // Assignments are in order, so the first that fails is the cause of any others.
        let fails = tests.iter().map(|test| test.fails).find(|&fails| point.is_true(fails)).unwrap_or(NodeId::FALSE);
        let mut shown = Vec::new();
        for op in self.support([fails])?.into_iter().take(MOST_SHOWN) {
            let (variable, values, [before, after]) = match op {
                Op::Input(id) => (&self.inputs[id.index()], &inputs[id.index()], ["", ""]),
                Op::Next(id) => (&self.variables[id.index()], &next[id.index()], ["next(", ")"]),
                Op::Current(id) => (&self.variables[id.index()], &point.current[id.index()], ["", ""]),
                _ => continue,
            };
            shown.push(format!("{before}{}{after} = {}", variable.name, self.show(&variable.domain, *values)));
        }
        let moment = if state.is_some() { "in a step from the last state of the run" } else { "in an initial state" };
        let values = if shown.is_empty() { String::new() } else { format!(", with {}", shown.join(", ")) };
        Ok(point.complaint(fails).with_help(format!("this happens {moment}{values}")))
    }

    /// The variables and inputs that `roots` read, in the order of their nodes.
    pub(crate) fn support(&self, roots: impl IntoIterator<Item = NodeId>) -> Result<Vec<Op>> {
        let (mut ahead, mut seen, mut leaves) = (Vec::from_iter(roots), crate::base::HashSet::default(), Vec::new());
        while let Some(id) = ahead.pop() {
            budget::tick(1)?;
            let node = self.node(id);
            if seen.insert(id) {
                ahead.extend(&node.operands);
                leaves.extend(self.domain(node.op).map(|_| id));
            }
        }
        leaves.sort_unstable();
        Ok(leaves.into_iter().map(|id| self.node(id).op).collect())
    }
}

/// How many values the advice on a fault lists.
const MOST_SHOWN: usize = 8;

fn successor(run: &Run, position: usize) -> Option<&State> {
    run.states.get(position + 1).or_else(|| run.states.get(run.loop_start?))
}
