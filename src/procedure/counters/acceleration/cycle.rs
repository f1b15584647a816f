//! Any number of turns of a loop, as one Presburger formula.
//!
//! A loop is taken on the states where each turn adds the same to the counters. That is all of them if its steps only
//! add constants, and all that one turn leads to if they also reset and copy. Its guards may be any formulas.

use std::cmp::Ordering;

use crate::base::Result;
use crate::base::budget::{self, tuning};
use crate::model::counters::{Leg, Program, Step};
use crate::solver::arithmetic::{Formula, Int, Linear, Node, Point, Variable};

/// That `test` holds for each `turn` from 0 up to `turns`, which is at least 1 and is left out; with none, for ever.
pub fn at_each_turn(test: &Formula, turn: Variable, turns: Option<&Linear>) -> Result<Formula> {
    let at = |part: &Formula, value: Linear| part.substitute(|it| (it == turn).then(|| value.clone()));
    let throughout = |part: &Formula| {
        let slope = part.node().term().and_then(|term| term.coefficient(turn)).map(Int::sign);
        Ok(match (part.node(), slope, turns) {
            (Node::NonNegative(_), Some(Ordering::Greater), _) => at(part, 0.into()),
            (Node::NonNegative(_), Some(_), Some(turns)) => at(part, turns.clone().plus(-1)),
            (_, Some(_), Some(turns)) => at(part, 0.into()) & Formula::equal(turns, 1),
            (_, Some(_), None) => Formula::constant(false),
            _ if !part.variables().contains(&turn) => part.clone(),
            _ => {
                let is_early = turns.map_or(Formula::constant(true), |turns| Formula::less(turn, turns));
                !(Formula::at_least(turn, 0) & is_early & !part).project(&[turn])?
            }
        })
    };
    test.conjuncts().iter().map(throughout).collect::<Result<Vec<_>>>().map(Formula::all)
}

/// Edges that lead back to their first location.
pub struct Cycle {
    /// Each with what is chosen in it, as terms in the counters at the start of the turn.
    steps: Vec<(usize, Vec<Linear>)>,
    /// Where a turn can be taken, and adds `effect`.
    guard: Formula,
    /// What it adds to each counter.
    effect: Vec<Int>,
}

impl Cycle {
    /// The loop along `edges`, if some state of `from` can take it often enough for that to be more than a few steps.
    /// Where it chooses values, it prefers those that lead to the state `aim`.
    pub fn new(program: &Program, edges: &[usize], from: &Formula, aim: &Point) -> Result<Option<Self>> {
        let (mut steps, mut guards, mut unknowns) = (Vec::new(), Vec::new(), program.counters..);
        let mut values = Vec::from_iter(program.variables().map(Linear::from));
        for (number, edge) in edges.iter().map(|&number| (number, &program.edges[number])) {
            budget::tick(20 + 5 * program.counters)?;
            // A new value that is chosen is the old one plus an unknown, which is to be the same in each turn.
            for (choice, unknown) in (program.counters..).take(edge.choices(program.counters)).zip(&mut unknowns) {
                let set = edge.updates.iter().find(|update| update.1 == Variable::new(choice).into());
                let old = set.map_or_else(Linear::default, |(counter, _)| values[counter.index()].clone());
                values.push(old + Linear::from(Variable::new(unknown)));
            }
            let value = |it: Variable| values.get(it.index()).cloned();
            guards.push(edge.guard.substitute(value));
            let updated = Vec::from_iter(edge.updates.iter().map(|(counter, new)| (counter, new.substitute(value))));
            updated.into_iter().for_each(|(counter, new)| values[counter.index()] = new);
            steps.push((number, values.split_off(program.counters)));
        }
        let (guard, after) = (Formula::all(guards), |it: Variable| values.get(it.index()).cloned());
        let leads_on = from & &guard & (&guard & !from).substitute(after);
        let arrives = || Formula::all(program.variables().map(|it| Formula::equal(&values[it.index()], &aim[it])));
        let aimed = if unknowns.start > program.counters { (&leads_on & arrives()).sample()? } else { None };
        let Some(sample) = aimed.map_or_else(|| leads_on.sample(), |it| Ok(Some(it)))? else { return Ok(None) };

        // The second turn shows what each later one adds.
        let gain = |value: &Linear| value.substitute(after).value(&sample) - value.value(&sample);
        let effect = Vec::from_iter(values.iter().map(gain));
        let adds = |(it, gain): (Variable, &Int)| Formula::equal(&values[it.index()], Linear::from(it).plus(gain));
        let known = |it: Variable| (!program.is_counter(it)).then(|| Linear::from(&sample[it]));
        let guard = (guard & Formula::all(program.variables().zip(&effect).map(adds))).substitute(known);
        steps.iter_mut().flat_map(|step| &mut step.1).for_each(|choice| *choice = choice.substitute(known));
        let cycle = Self { steps, guard, effect };
        Ok(cycle.is_long(from)?.then_some(cycle))
    }

    pub fn edges(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.steps.iter().map(|step| step.0)
    }

    /// A loop that a congruence cuts short is better taken step by step, so that the longer loop around it is seen.
    fn is_long(&self, from: &Formula) -> Result<bool> {
        let period = self.guard.atoms().fold(Int::ONE, |period, atom| match atom.node() {
            Node::Divides(divisor, term) => {
                let slope = term.value_by(|it| self.effect[it.index()].clone()) - term.constant();
                period.lcm(&divisor.div_floor(&divisor.gcd(&slope)))
            }
            _ => period,
        });
        let turns = period.to_usize().filter(|&period| period <= tuning().longest_period).unwrap_or(0);
        let turn = |turn: usize| self.later(&self.guard, &turn.into());
        let is_idle = self.effect.iter().all(Int::is_zero);
        Ok(!is_idle && !(from & Formula::all((0..turns.max(tuning().fewest_turns)).map(turn))).is_empty()?)
    }

    /// What `formula` asks now if it is to hold so many `turns` later.
    fn later(&self, formula: &Formula, turns: &Linear) -> Formula {
        formula.substitute(|it| self.effect.get(it.index()).map(|gain| Linear::from(it) + turns * gain))
    }

    /// The variable for the number of turns.
    pub fn turns(&self) -> Variable {
        Variable::new(self.effect.len())
    }

    /// The states that [`Self::turns`] turns, and at least one, lead to from a state in `from`.
    pub fn after(&self, from: &Formula) -> Result<Formula> {
        let (turns, back) = (Linear::from(self.turns()), Variable::new(self.effect.len() + 1));
        let guards = at_each_turn(&self.later(&self.guard, &(-Linear::from(back)).plus(-1)), back, Some(&turns))?;
        Ok(Formula::at_least(&turns, 1) & self.later(from, &-&turns) & guards)
    }

    /// So many `turns` that lead to `point`, which becomes the state that they start in.
    pub fn undo(&self, point: &mut Point, turns: Int) -> Leg {
        point.0.iter_mut().zip(&self.effect).for_each(|(value, gain)| *value -= gain * &turns);
        let step = |(edge, chosen): &(usize, Vec<Linear>)| Step {
            edge: *edge,
            chosen: chosen.iter().map(|choice| choice.value(point)).collect(),
        };
        Leg { steps: self.steps.iter().map(step).collect(), turns }
    }
}
