//! The turns of a folded loop, all at once: its states as terms over the number of the turn.

use super::machine::Machine;
use crate::base::{AtomId, Fold, Result, State, budget};
use crate::solver::arithmetic::{Formula, Int, Linear, Point, Variable};

/// A folded loop of a run.
pub struct Turns<'a> {
    machine: &'a Machine,
    /// For each place in it and for its end, the value of each variable in terms of [`Self::number`].
    places: Vec<Vec<Linear>>,
    /// How many there are, unless they go on for ever.
    pub count: Option<Int>,
}

impl<'a> Turns<'a> {
    /// The turns of `fold`, unless those that `states` lists are not the ends of an even progression.
    pub fn new(machine: &'a Machine, states: &[State], fold: &Fold) -> Option<Self> {
        let count = fold.turns.clone().map(|turns| Int::from(num_bigint::BigInt::from(turns)));
        let apart = count.as_ref().map_or(Int::ONE, |count| count - Int::ONE);
        let place = |place: usize| {
            let [first, other] = [fold.start, fold.resumes()].map(|start| machine.point(&states[start + place]));
            let term = |(first, other): (Int, Int)| {
                let change = other - &first;
                apart.divides(&change).then(|| Linear::new([(machine.spare(0), change.div_floor(&apart))], first))
            };
            first.0.into_iter().zip(other.0).map(term).collect()
        };
        let places: Vec<Vec<Linear>> = (0..=fold.length).map(place).collect::<Option<_>>()?;
        let in_next_turn = |term: &Linear| term.substitute(|number| Some(Linear::from(number).plus(1)));
        let joins = places[0].iter().map(in_next_turn).eq(places[fold.length].iter().cloned());
        joins.then_some(Self { machine, places, count })
    }

    /// The variable for the number of a turn, from 0.
    pub fn number(&self) -> Variable {
        self.machine.spare(0)
    }

    /// How many steps a turn has.
    pub fn length(&self) -> usize {
        self.places.len() - 1
    }

    /// The value of a current or a next variable at a `place` in the loop.
    pub fn value(&self, variable: Variable, place: usize) -> Option<Linear> {
        match self.machine.previous(variable) {
            Some(variable) => Some(self.places[place + 1][variable.index()].clone()),
            None => self.places[place].get(variable.index()).cloned(),
        }
    }

    /// Whether each step of each turn is one of the machine, and as `wanted` for its place.
    pub fn are_real(&self, wanted: &[Vec<(AtomId, bool)>]) -> Result<bool> {
        let (machine, number) = (self.machine, self.number());
        let turns = Formula::at_least(number, 0) & Formula::all(self.count.iter().map(|it| Formula::less(number, it)));
        for place in 0..self.length() {
            let (from, to) = (&self.places[place], &self.places[place + 1]);
            let changed = Vec::from_iter(machine.current().filter(|it| from[it.index()] != to[it.index()]));
            let (condition, mut ways) = (machine.as_wanted(wanted.get(place).map_or(&[], |it| it)), Vec::new());
            for (index, rule) in machine.rules.iter().enumerate().filter(|(_, rule)| rule.may_change(&changed)) {
                let results = machine.equations(&rule.updates, rule.updates.iter().map(|update| update.0));
                let step = (machine.firing(index, &condition) & results).substitute(|it| self.value(it, place));
                budget::tick(15 * step.size())?;
                ways.push(Formula::exists(step.variables().into_iter().filter(|&input| input != number), step));
            }
            let sorts = changed.iter().map(|&it| machine.sort(it).holds(to[it.index()].clone()));
            if !turns.is_subset(&(Formula::any(ways) & Formula::all(sorts)))? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

impl Machine {
    /// Whether the steps of `path` can be taken for ever, each turn adding to the variables what they added.
    pub(super) fn repeats_for_ever(&self, path: &[State]) -> Result<bool> {
        let (first, last) = (self.point(&path[0]), self.point(&path[path.len() - 1]));
        let again = |state: &State| {
            let point = self.point(state);
            self.state(&Point(self.current().map(|it| &point[it] + &last[it] - &first[it]).collect()))
        };
        let states = Vec::from_iter(path.iter().cloned().chain(path[1..].iter().map(again)));
        let fold = Fold { start: 0, length: path.len() - 1, turns: None };
        Turns::new(self, &states, &fold).map_or(Ok(false), |turns| turns.are_real(&[]))
    }
}
