//! Shapes as a counter machine, and its runs as routes through the program.

use std::sync::Arc;

use super::memory::Status;
use super::program::Program;
use super::shapes::{CHOSEN, Edge, Shapes, can_hold};
use crate::base::{AtomId, Error, Interner, Result, Run, State, Stop, budget};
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
        let variable = |it: Variable| if it.index() < CHOSEN { Variable::new(COUNTERS + it.index()) } else { it };
        let all = |shape: usize, kind: usize, values: &[Linear]| {
            let counters = (0..counters).map(|at| values.get(at).map_or(0.into(), |it| it.rename(variable)));
            Vec::from_iter([shape.into(), kind.into()].into_iter().chain(counters))
        };
        let start = all(0, kind(0), &shapes.start).into_iter().enumerate();
        let initial = Formula::all(start.map(|(at, value)| Formula::equal(Variable::new(at), value)));
        let mut rules = Vec::new();
        for edge in &edges {
            budget::tick(50 + 20 * (counters + edge.guard.size()))?;
            let (mut guard, mut updates) = (edge.guard.rename(variable), Vec::new());
            for (at, value) in all(edge.to(), kind(edge.to()), &edge.values).into_iter().enumerate() {
                if value.variables().any(|it| it.index() >= CHOSEN) {
                    guard = guard & Formula::equal(Variable::new(COUNTERS + counters + at), value);
                    updates.push((Variable::new(at), None));
                } else if value != Variable::new(at).into() {
                    updates.push((Variable::new(at), Some(value)));
                }
            }
            let guard = if edge.chosen == 0 { guard } else { guard.project(&edge.choices())? };
            rules.push(Rule { name: None, guard: Formula::equal(Variable::new(SHAPE), edge.from) & guard, updates });
        }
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

    /// A run of the program that goes the way of the machine's `run`, if there is one.
    pub fn replay(&self, mut run: Run) -> Result<Option<Vec<State>>> {
        (&self.machine as &dyn Dynamics).replay(&mut run, &[] as &[Vec<(AtomId, bool)>])?;
        let steps = |index: usize| {
            let rule = self.machine.value_at(self.machine.input(0), run.instant(index)).and_then(|it| it.to_usize());
            let edge =
                rule.and_then(|rule| self.edges.get(rule)).ok_or_else(|| Error::internal("a step has no rule"))?;
            Ok::<_, Error>(edge.route.iter().map(|&shape| self.shapes.shapes[shape].status))
        };
        let (mut route, mut starts) = (Vec::<Status>::new(), Vec::new());
        for index in 0..run.states.len() - 1 {
            starts.push(route.len());
            let Some(fold) = run.fold_after(index) else {
                route.extend(steps(index)?);
                continue;
            };
            let turn = starts[fold.start]..route.len();
            let turns = fold.turns.as_ref().and_then(|turns| usize::try_from(turns).ok());
            let turns = turns.filter(|turns| turns.saturating_mul(turn.len()) <= MAX_STEPS).ok_or(Stop::GaveUp)?;
            (2..turns).for_each(|_| route.extend_from_within(turn.clone()));
        }
        self.program.along(&route)
    }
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
