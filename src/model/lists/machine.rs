//! Shapes as a counter machine, and its runs as routes through the program.

use std::sync::Arc;

use super::memory::Status;
use super::program::Program;
use super::shapes::{Edge, Shapes, can_hold};
use crate::base::{Error, Interner, Result, Run, State, Stop, budget};
use crate::model::Dynamics;
use crate::model::counters::{Declaration, Machine, Rule, Sort, Test};
use crate::solver::arithmetic::{Formula, Linear, Variable};

/// The most steps of a run that is replayed.
const MAX_STEPS: usize = 1 << 20;
/// The variables of the machine: the number of the shape, that of the values of the atoms, and then the counters.
const SHAPE: usize = 0;
const TRUTHS: usize = 1;
const COUNTERS: usize = 2;

/// A machine with the atoms of a program.
pub struct Abstraction<'a> {
    pub machine: Arc<Machine>,
    program: &'a Program,
    shapes: &'a Shapes,
    /// One for each rule.
    edges: Vec<Edge>,
}

impl<'a> Abstraction<'a> {
    /// The machine that takes a step for each step of the program.
    pub fn stepwise(program: &'a Program, shapes: &'a Shapes) -> Result<Self> {
        Self::new(program, shapes, shapes.edges.clone())
    }

    /// A machine with few locations that can reach a goal if the program can. `is_goal` is told the value of each atom.
    /// None if no shape is a goal.
    pub fn towards(
        program: &'a Program,
        shapes: &'a Shapes,
        is_goal: &dyn Fn(&[bool]) -> Result<bool>,
    ) -> Result<Option<Self>> {
        let (mut kinds, mut answers, mut goals) = (Interner::default(), Vec::new(), Vec::new());
        for shape in shapes.shapes.values() {
            budget::tick(10)?;
            let kind = kinds.intern(program.truths(shape.status));
            if kind == answers.len() {
                answers.push(is_goal(&kinds[kind])?);
            }
            goals.push(answers[kind]);
        }
        goals.contains(&true).then(|| Self::new(program, shapes, contracted(&shapes.edges, &goals)?)).transpose()
    }

    fn new(program: &'a Program, shapes: &'a Shapes, edges: Vec<Edge>) -> Result<Self> {
        let mut kinds = Interner::default();
        let mut kind = |shape: usize| kinds.intern(program.truths(shapes.shapes[shape].status));
        let counters = edges.iter().map(|edge| edge.values.len()).fold(shapes.start.len(), usize::max);
        let start = [0.into(), kind(0).into()].into_iter().chain(padded(&shapes.start, counters)).enumerate();
        let initial = Formula::all(start.map(|(at, value)| Formula::equal(Variable::new(at), value)));
        let rules = edges.iter().map(|edge| rule(edge, kind(edge.to()), counters)).collect::<Result<_>>()?;
        let range =
            |name: &str, count: usize| Declaration { name: name.into(), sort: Sort::Range(0, count as i64 - 1) };
        let mut variables = vec![range("shape", shapes.shapes.values().len()), range("truths", kinds.values().len())];
        variables.extend((0..counters).map(|at| Declaration { name: format!("c{at}"), sort: Sort::Integer }));
        let atom = |atom: usize| {
            let having = (0..kinds.values().len()).filter(|&kind| kinds[kind][atom]);
            let holds = Formula::any(having.map(|kind| Formula::equal(Variable::new(TRUTHS), kind)));
            Test { holds, fault: None, on_step: false, stamp: program.stamp }
        };
        let machine =
            Machine { atoms: (0..program.atoms()).map(atom).collect(), ..Machine::of_rules(variables, initial, rules) };
        Ok(Self { machine: Arc::new(machine), program, shapes, edges })
    }

    /// A run of the program that goes the way of the machine's `run`, if one is found.
    pub fn replay(&self, mut run: Run) -> Result<Option<Run>> {
        let status = |shape: usize| self.shapes.shapes[shape].status;
        let has_ended = |state: &State| status(state.numbers()[SHAPE] as usize).end.is_some();
        // A run that has ended stays there by no rule.
        let end = run.states.iter().position(has_ended);
        let stays = run.loop_start.take_if(|_| end.is_some()).is_some();
        run.states.truncate(end.map_or(usize::MAX, |end| end + 1));
        if run.is_infinite() && run.loop_start.is_none() {
            return Ok(None);
        }
        (&self.machine as &dyn Dynamics).replay(&mut run, &[])?;
        let (mut route, mut starts) = (Vec::<Status>::new(), Vec::new());
        for index in 0..run.inputs.len() {
            starts.push(route.len());
            if let Some(fold) = run.fold_after(index) {
                let turn = starts[fold.start]..route.len();
                let turns = fold.turns.as_ref().and_then(|turns| usize::try_from(turns).ok());
                let turns = turns.filter(|turns| turns.saturating_mul(turn.len()) <= MAX_STEPS).ok_or(Stop::GaveUp)?;
                (2..turns).for_each(|_| route.extend_from_within(turn.clone()));
            } else {
                let rule =
                    self.machine.value_at(self.machine.input(0), run.instant(index)).and_then(|it| it.to_usize());
                let edge =
                    rule.and_then(|rule| self.edges.get(rule)).ok_or_else(|| Error::internal("a step has no rule"))?;
                route.extend(edge.route.iter().copied().map(status));
            }
        }
        // A loop is taken twice, as its first turn may still change values that the shapes leave out.
        let again = route.len();
        route.extend_from_within(run.loop_start.map_or(again, |start| starts[start])..);
        let Some(mut states) = self.program.along(&route)? else { return Ok(None) };
        if run.loop_start.is_some() && states.pop().as_ref() != states.get(again) {
            return Ok(None);
        }
        Ok(Some(Run { loop_start: (stays || run.loop_start.is_some()).then_some(again), ..states.into() }))
    }
}

/// The values of so many `counters`. Those that a shape has no use for are 0.
fn padded(values: &[Linear], counters: usize) -> impl Iterator<Item = Linear> {
    values.iter().cloned().chain(std::iter::repeat(0.into())).take(counters)
}

/// The rule for `edge`, at whose end the atoms have the values with the number `truths`.
fn rule(edge: &Edge, truths: usize, counters: usize) -> Result<Rule> {
    budget::tick(50 + 20 * (counters + edge.guard.size()))?;
    let size = COUNTERS + counters;
    // What it chooses is numbered past the next values.
    let variable =
        |it: Variable| Variable::new(it.index() + if edge.chosen.contains(&it.index()) { 2 * size } else { COUNTERS });
    let (mut guard, mut updates) = (edge.guard.rename(variable), Vec::new());
    for (at, value) in [edge.to().into(), truths.into()].into_iter().chain(padded(&edge.values, counters)).enumerate() {
        let (own, new) = (Variable::new(at), value.rename(variable));
        if edge.chooses(&value) {
            guard = guard & Formula::equal(Variable::new(size + at), new);
            updates.push((own, None));
        } else if new != own.into() {
            updates.push((own, Some(new)));
        }
    }
    let chosen = Vec::from_iter(edge.chosen.clone().map(Variable::new).map(variable));
    let guard = if chosen.is_empty() { guard } else { guard.project(&chosen)? };
    Ok(Rule { name: None, guard: Formula::equal(Variable::new(SHAPE), edge.from) & guard, updates })
}

/// The `edges` that lead on to a goal, less each location that can be passed over without making them more.
fn contracted(edges: &[Edge], goals: &[bool]) -> Result<Vec<Edge>> {
    let (mut entering, mut leaving) = (vec![Vec::new(); goals.len()], vec![Vec::new(); goals.len()]);
    for (at, edge) in edges.iter().enumerate().filter(|(_, edge)| !goals[edge.from]) {
        entering[edge.to()].push(at);
    }
    let (mut is_useful, mut kept) = (goals.to_vec(), Vec::new());
    let mut open = Vec::from_iter((0..goals.len()).filter(|&it| goals[it]));
    while let Some(location) = open.pop() {
        for at in &mut entering[location] {
            budget::tick(30)?;
            let edge = &edges[std::mem::replace(at, kept.len())];
            leaving[edge.from].push(kept.len());
            open.extend((!std::mem::replace(&mut is_useful[edge.from], true)).then_some(edge.from));
            kept.push(Some(edge.clone()));
        }
    }
    // The later locations go first, so that a loop keeps its head.
    let mut open = Vec::from_iter((1..goals.len()).filter(|&it| is_useful[it]));
    while let Some(location) = open.pop() {
        let [ins, outs] = [&mut entering[location], &mut leaving[location]].map(|list| {
            list.retain(|&at| kept[at].is_some());
            list.clone()
        });
        budget::tick(5 + ins.len() * outs.len())?;
        let has_loop = ins.iter().any(|at| outs.contains(at));
        if location == 0 || goals[location] || has_loop || ins.len() * outs.len() > ins.len() + outs.len() {
            continue;
        }
        let [ins, outs] = [ins, outs].map(|list| Vec::from_iter(list.into_iter().filter_map(|at| kept[at].take())));
        for (first, second) in ins.iter().flat_map(|first| outs.iter().map(move |second| (first, second))) {
            let both = first.then(second)?;
            if second.guard.as_constant() == Some(true) || can_hold(&both.guard)? {
                leaving[both.from].push(kept.len());
                entering[both.to()].push(kept.len());
                kept.push(Some(both));
            } else {
                open.extend([both.from, both.to()]);
            }
        }
    }
    Ok(kept.into_iter().flatten().collect())
}
