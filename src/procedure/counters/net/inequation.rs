//! The state inequation of a net: a marking can only be covered if some numbers of firings, be they fractions, add up
//! to it. Their least sum is a bound on the distance, and where there are none, weights on the places prove that.

use std::collections::BTreeMap;

use super::transitions::{Net, Transition, tokens};
use crate::base::{HashMap, Result, budget};
use crate::solver::arithmetic::{Formula, Int, Linear, Optimum, Simplex, Variable};

/// A linear program with a row for each place, and then one for each location.
pub struct Inequation {
    simplex: Simplex,
    places: usize,
    /// What the firings add to each row, and the most that it starts with. One that may start with any number has none.
    rows: Vec<Option<(Variable, u32)>>,
    row_of: HashMap<Variable, usize>,
    firings: Variable,
    /// For each row, the weighings that it counts in, with its weight.
    weights: Vec<Vec<(usize, Int)>>,
    /// The most that each weighing can come to.
    limits: Vec<Int>,
}

/// What a transition adds to each row: when it is just enabled, and then for each further token that it moves.
pub fn effects(transition: &Transition, places: usize) -> Vec<Vec<(usize, i64)>> {
    let least = &transition.guard.least;
    let at_least =
        transition.updates.iter().map(|(it, new)| (*it as usize, new.value(least) - i64::from(tokens(least, *it))));
    let mut moved = BTreeMap::<u32, Vec<_>>::new();
    for (place, new) in transition.updates.iter().filter(|update| transition.adds(update.0).is_none()) {
        moved.entry(*place).or_default().push((*place as usize, -1));
        new.weights
            .iter()
            .for_each(|&(source, weight)| moved.entry(source).or_default().push((*place as usize, weight.into())));
    }
    moved.retain(|&source, _| !transition.guard.most.contains(&(source, tokens(least, source))));
    let control = [(places + transition.from, -1), (places + transition.to, 1)];
    [at_least.chain(control).collect()].into_iter().chain(moved.into_values()).collect()
}

impl Inequation {
    pub fn new(net: &Net) -> Result<Self> {
        let (places, mut simplex) = (net.program.counters, Simplex::new());
        // The last row is where the token of control lies before a run has picked its first location.
        let source = places + net.program.locations.len();
        let most = |row: usize| match row {
            _ if row >= places => Some(u32::from(row == source)),
            _ => net.starts.iter().try_fold(0, |most, start| Some(start.1[row].1?.max(most))),
        };
        let most = Vec::from_iter((0..=source).map(most));
        let mut columns =
            Vec::from_iter(net.starts.iter().map(|start| (vec![(source, -1), (places + start.0, 1)], false)));
        for transition in &net.transitions {
            budget::tick(30)?;
            let effects = effects(transition, places);
            columns.extend(effects.into_iter().enumerate().map(|(at, effect)| (effect, at == 0)));
        }
        let normal = |(effect, is_step): (Vec<(usize, i64)>, bool)| {
            let bounded = effect.into_iter().filter(|entry| most[entry.0].is_some());
            (Linear::new(bounded.map(|(row, added)| (Variable::new(row), added.into())), 0), is_step)
        };
        let mut columns = Vec::from_iter(columns.into_iter().map(normal));
        columns.retain(|column| column.0.terms().iter().any(|term| term.1.is_positive()));
        columns.sort_unstable();
        columns.dedup_by(|later, kept| later.0 == kept.0);
        let (mut sums, mut steps) = (vec![Vec::new(); source + 1], Vec::new());
        for (effect, is_step) in columns {
            let count = simplex.variable();
            simplex.set_lower(count, Some(Int::ZERO));
            effect.terms().iter().for_each(|(row, added)| sums[row.index()].push((count, added.clone())));
            steps.extend(is_step.then_some((count, Int::ONE)));
        }
        let (mut rows, mut row_of) = (Vec::new(), HashMap::default());
        for (row, (sum, most)) in sums.into_iter().zip(most).enumerate() {
            let most = most.filter(|_| !sum.is_empty() || net.is_markable.get(row) != Some(&false));
            let added = most.map(|_| simplex.define(&Linear::new(sum, 0))).transpose()?;
            if let Some((added, most)) = added.zip(most) {
                simplex.set_lower(added, Some(-Int::from(most)));
                row_of.insert(added, row);
            }
            rows.push(added.zip(most));
        }
        let firings = simplex.define(&Linear::new(steps, 0))?;
        Ok(Self { simplex, places, rows, row_of, firings, weights: vec![Vec::new(); source + 1], limits: Vec::new() })
    }

    fn entries<'a>(&self, location: usize, marking: &'a [(u32, u32)]) -> impl Iterator<Item = (usize, u32)> + use<'a> {
        marking.iter().map(|&(place, tokens)| (place as usize, tokens)).chain([(self.places + location, 1)])
    }

    /// Whether the weights that are known so far show that `marking` cannot be covered.
    pub fn is_too_heavy(&self, location: usize, marking: &[(u32, u32)]) -> Result<bool> {
        let mut totals = vec![Int::ZERO; self.limits.len()];
        for (row, tokens) in self.entries(location, marking) {
            budget::tick(1 + self.weights[row].len())?;
            for (weighing, weight) in &self.weights[row] {
                totals[*weighing] += weight * Int::from(tokens);
                if totals[*weighing] > self.limits[*weighing] {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// None if `marking` cannot be covered, and else a number of steps that this takes at least: 0 unless it is wanted.
    pub fn distance(&mut self, location: usize, marking: &[(u32, u32)], is_wanted: bool) -> Result<Option<usize>> {
        let mark = self.simplex.mark();
        for (row, tokens) in self.entries(location, marking) {
            if let Some((added, most)) = self.rows[row] {
                self.simplex.set_lower(added, Some((i64::from(tokens) - i64::from(most)).into()));
            }
        }
        let distance = match is_wanted {
            true => match self.simplex.minimise(self.firings)? {
                Optimum::Finite(firings) => Some(firings.ceil().to_usize().unwrap_or(usize::MAX / 2)),
                _ => None,
            },
            false => self.simplex.check()?.then_some(0),
        };
        if distance.is_none() {
            self.learn();
        }
        self.simplex.undo(mark);
        Ok(distance)
    }

    /// Keeps Farkas' multipliers of the rows. No firing adds to the sum of tokens by those weights.
    fn learn(&mut self) {
        let mut limit = Int::ZERO;
        for (variable, multiplier) in self.simplex.conflict() {
            let Some(&row) = self.row_of.get(variable) else { continue };
            limit -= multiplier * Int::from(self.rows[row].map_or(0, |it| it.1));
            self.weights[row].push((self.limits.len(), -multiplier));
        }
        self.limits.push(limit);
    }

    /// What the weights say at each location.
    pub fn formulas(&self) -> Vec<Formula> {
        let mut sums = vec![Vec::new(); self.limits.len()];
        for (place, weights) in self.weights[..self.places].iter().enumerate() {
            weights.iter().for_each(|(weighing, weight)| sums[*weighing].push((Variable::new(place), -weight)));
        }
        let rooms = Vec::from_iter(sums.into_iter().zip(&self.limits).map(|(sum, limit)| Linear::new(sum, limit)));
        let at_location = |weights: &Vec<(usize, Int)>| {
            let mut rooms = rooms.clone();
            weights.iter().for_each(|(weighing, weight)| rooms[*weighing] -= Linear::from(weight));
            Formula::all(rooms.into_iter().map(Formula::non_negative))
        };
        self.weights[self.places..self.weights.len() - 1].iter().map(at_location).collect()
    }
}
