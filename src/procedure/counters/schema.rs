//! The runs that take the same edges as a given one, but from any initial state, and with a loop taken any number of
//! times. One question to the solver covers them all.

use crate::base::Result;
use crate::base::budget::{self, tuning};
use crate::model::counters::{Leg, Move, Path, Program, Step};
use crate::solver::arithmetic::{Formula, Int, Linear, Node, Optimum, Point, Solver, Variable};

/// A run with unknowns. The first of those are the counters at its start.
struct Schema<'a> {
    program: &'a Program,
    unknowns: usize,
    constraints: Vec<Formula>,
    /// The counters so far.
    state: Vec<Linear>,
}

/// An edge, and the unknowns that are chosen in it.
type Choice = (usize, Vec<Linear>);

/// That `formula` stays true, from a state where it is, on going in a direction. `rate` tells what that adds to a term.
pub fn stays_true(formula: &Formula, rate: impl Fn(&Linear) -> Linear) -> Formula {
    let stays = |atom: &Formula, is_conjunct: bool| match atom.node() {
        Node::NonNegative(term) if is_conjunct => Formula::non_negative(rate(term)),
        Node::Divides(divisor, term) => Formula::divides(divisor, rate(term)),
        node => Formula::zero(node.term().map(&rate).unwrap_or_default()),
    };
    Formula::all(
        formula
            .conjuncts()
            .iter()
            .flat_map(|part| part.atoms().map(|atom| stays(atom, atom == part)).collect::<Vec<_>>()),
    )
}

fn filled(term: &Linear, values: &[Linear]) -> Linear {
    term.substitute(|it| values.get(it.index()).cloned())
}

fn rate(term: &Linear, direction: &[Linear]) -> Linear {
    filled(&term.clone().with_constant(0), direction)
}

impl<'a> Schema<'a> {
    fn new(program: &'a Program, location: usize) -> Self {
        let (constraints, state) =
            (vec![program.locations[location].initial.clone()], program.variables().map(Linear::from));
        Self { program, unknowns: program.counters, constraints, state: state.collect() }
    }

    fn fresh(&mut self, count: usize) -> Vec<Linear> {
        self.unknowns += count;
        (self.unknowns - count..self.unknowns).map(|at| Variable::new(at).into()).collect()
    }

    fn require(&mut self, formula: &Formula, values: &[Linear]) {
        self.constraints.push(formula.substitute(|it| values.get(it.index()).cloned()));
    }

    /// Takes a step. Gives the values that its guard was put to: the counters, and then what is chosen.
    fn take(&mut self, edge: &Move) -> Result<Vec<Linear>> {
        budget::tick(50 + 5 * self.state.len())?;
        let values = [self.state.clone(), self.fresh(edge.choices(self.program.counters))].concat();
        self.require(&edge.guard, &values);
        edge.updates.iter().for_each(|(counter, new)| self.state[counter.index()] = filled(new, &values));
        Ok(values)
    }

    fn follow(&mut self, edges: &[usize]) -> Result<Vec<Choice>> {
        let program = self.program;
        edges.iter().map(|&at| Ok((at, self.take(&program.edges[at])?.split_off(program.counters)))).collect()
    }

    /// Asks that `edges` can also be taken from any multiple of `direction` farther on, and moves that along them.
    /// Gives what a multiple adds to each choice.
    fn carry(&mut self, edges: &[usize], direction: &mut [Linear]) -> Vec<Vec<Linear>> {
        let mut rates = Vec::new();
        for edge in edges.iter().map(|&at| &self.program.edges[at]) {
            let mut values = [direction.to_vec(), self.fresh(edge.choices(direction.len()))].concat();
            self.constraints.push(stays_true(&edge.guard, |term| rate(term, &values)));
            edge.updates.iter().for_each(|(counter, new)| direction[counter.index()] = rate(new, &values));
            rates.push(values.split_off(direction.len()));
        }
        rates
    }

    fn path(&self, location: usize, legs: &[(Vec<Choice>, Linear)], solution: &Point) -> Path {
        let step = |(edge, chosen): &Choice| Step {
            edge: *edge,
            chosen: chosen.iter().map(|it| it.value(solution)).collect(),
        };
        let leg = |(steps, turns): &(Vec<Choice>, Linear)| Leg {
            steps: steps.iter().map(step).collect(),
            turns: turns.value(solution),
        };
        let start = Point(self.program.variables().map(|it| solution[it].clone()).collect());
        Path { location, start, legs: legs.iter().map(leg).collect() }
    }
}

/// A run that can go on for ever. The last legs of its path are the first two turns of a loop, which differ as
/// any two turns in a row do.
pub struct Pump {
    pub path: Path,
    /// For a bound, the steps that lead to the goal after the first turn.
    pub exit: Vec<Step>,
}

/// A pump from `location` along `prefix` and then `cycle`. With an exit, there is a way along its edges to the goal
/// after each turn, and the more turns the greater its term.
pub fn pump(
    program: &Program,
    location: usize,
    [prefix, cycle]: [&[usize]; 2],
    exit: Option<(&[usize], &Linear)>,
) -> Result<Option<Pump>> {
    let mut schema = Schema::new(program, location);
    let (before, entry) = (schema.follow(prefix)?, schema.state.clone());
    let first = schema.follow(cycle)?;
    let gain = Vec::from_iter(schema.state.iter().zip(&entry).map(|(after, before)| after - before));
    let mut direction = gain.clone();
    let rates = schema.carry(cycle, &mut direction);
    schema.constraints.extend(direction.iter().zip(&gain).map(|(after, before)| Formula::equal(after, before)));
    let mut after = Vec::new();
    if let Some((exit, objective)) = exit {
        after = schema.follow(exit)?;
        schema.carry(exit, &mut direction);
        let goal =
            &program.locations[exit.iter().fold(program.edges[cycle[0]].from, |_, &at| program.edges[at].to)].goal;
        schema.require(goal, &schema.state.clone());
        schema.constraints.push(stays_true(goal, |term| rate(term, &direction)));
        schema.constraints.push(Formula::greater(rate(objective, &direction), 0));
    }
    let moved = |((edge, chosen), rates): (&Choice, &Vec<Linear>)| {
        (*edge, chosen.iter().zip(rates).map(|(a, b)| a + b).collect())
    };
    let second = first.iter().zip(&rates).map(moved).collect();
    let (legs, formula) =
        ([before, first, second, after].map(|leg| (leg, Linear::from(1))), Formula::all(schema.constraints.clone()));
    Ok(formula.sample()?.map(|solution| {
        let mut path = schema.path(location, &legs, &solution);
        Pump { exit: path.legs.pop().map(|leg| leg.steps).unwrap_or_default(), path }
    }))
}

/// What the variables of `edge` gain with each turn, if the counters gain `gain` before it and after it.
fn uniform(edge: &Move, gain: &[Linear]) -> Option<Vec<Linear>> {
    let mut values = gain.to_vec();
    values.resize(gain.len() + edge.choices(gain.len()), Linear::default());
    for (counter, new) in &edge.updates {
        new.variables()
            .filter(|it| it.index() >= gain.len())
            .for_each(|it| values[it.index()] = gain[counter.index()].clone());
    }
    let is_comparison = |part: &&Formula| matches!(part.node(), Node::NonNegative(_));
    let others = Formula::all(edge.guard.conjuncts().iter().filter(|part| !is_comparison(part)).cloned());
    let is_kept = edge.updates.iter().all(|(counter, new)| rate(new, &values) == gain[counter.index()]);
    (is_kept && stays_true(&others, |term| rate(term, &values)).as_constant() == Some(true)).then_some(values)
}

/// The locations and the counters along a path that has no loop.
pub fn states(program: &Program, path: &Path) -> Vec<(usize, Point)> {
    let mut states = vec![(path.location, path.start.clone())];
    for Step { edge, chosen } in path.steps() {
        let mut point = states[states.len() - 1].1.clone();
        program.edges[*edge].take(&mut point, chosen);
        states.push((program.edges[*edge].to, point));
    }
    states
}

/// The greatest `objective` at the end of a run to the goal that is like `path`, but for its start, its choices, and how
/// often it takes each loop that adds constants.
pub fn stretch(program: &Program, path: &Path, objective: &Linear) -> Result<Optimum<(Int, Path)>> {
    let (states, edges) = (states(program, path), Vec::from_iter(path.steps().map(|step| step.edge)));
    let gain = |from: usize, length: usize| {
        Vec::from_iter(states[from + length].1.0.iter().zip(&states[from].1.0).map(|(a, b)| Linear::from(a - b)))
    };
    let (mut schema, mut legs, mut at) = (Schema::new(program, path.location), Vec::new(), 0);
    while at < edges.len() {
        budget::tick(100)?;
        let as_loop = |length: usize| {
            let (body, own) = (&edges[at..at + length], gain(at, length));
            let rates = body.iter().map(|&edge| uniform(&program.edges[edge], &own)).collect::<Option<Vec<_>>>()?;
            let again = edges[at..].chunks_exact(length).enumerate();
            let turns =
                again.take_while(|(turn, other)| *other == body && gain(at + turn * length, length) == own).count();
            own.iter().any(|it| *it != Linear::default()).then_some((length, turns, own, rates))
        };
        let closed =
            (1..=tuning().longest_loop.min(edges.len() - at)).filter(|length| states[at + length].0 == states[at].0);
        // The one that is repeated the farthest, and else the shortest.
        let best = closed.filter_map(as_loop).min_by_key(|(length, turns, ..)| std::cmp::Reverse(length * (turns - 1)));
        let Some((length, turns, gain, rates)) = best else {
            legs.push((schema.follow(&edges[at..=at])?, Linear::from(1)));
            at += 1;
            continue;
        };
        let (more, entry, mut steps) = (schema.fresh(1).swap_remove(0), schema.state.clone(), Vec::new());
        let later = |values: &[Linear], rates: &[Linear]| {
            Vec::from_iter(values.iter().zip(rates).map(|(it, rate)| it + &(&more * rate.constant())))
        };
        for (&edge, rates) in edges[at..at + length].iter().zip(rates) {
            // A convex guard that holds in the first turn and in the last holds in those between.
            let mut values = schema.take(&program.edges[edge])?;
            schema.require(&program.edges[edge].guard, &later(&values, &rates));
            steps.push((edge, values.split_off(program.counters)));
        }
        let changes = schema
            .state
            .iter()
            .zip(entry)
            .zip(&gain)
            .map(|((after, before), gain)| Formula::equal(after, before + gain));
        schema.constraints.extend(changes.chain([Formula::at_least(&more, 0)]).collect::<Vec<_>>());
        schema.state = later(&schema.state, &gain);
        legs.push((steps, more.plus(1)));
        at += length * turns;
    }
    schema.require(&program.locations[states[edges.len()].0].goal, &schema.state.clone());
    let mut solver = Solver::new();
    solver.require(&Formula::all(schema.constraints.clone()))?;
    Ok(match solver.maximise(&filled(objective, &schema.state), &[])? {
        Optimum::Finite(most) => Optimum::Finite((most, schema.path(path.location, &legs, solver.model()))),
        Optimum::Unbounded => Optimum::Unbounded,
        Optimum::Infeasible => Optimum::Infeasible,
    })
}
