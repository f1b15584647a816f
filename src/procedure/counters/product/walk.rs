//! Puts together a run of a counter system, with the loops that it takes many times folded.

use crate::base::budget::tuning;
use crate::base::{AtomId, Error, Fold, Result, State};
use crate::engine::Trail;
use crate::model::counters::Machine;
use crate::solver::arithmetic::{Int, Point};

/// A run so far. Nothing in it is checked before it is replayed.
#[derive(Clone)]
pub struct Walk<'a> {
    machine: &'a Machine,
    points: Vec<Point>,
    /// For each step, the values of the atoms about steps that matter.
    steps: Vec<Vec<(AtomId, bool)>>,
    folds: Vec<Fold>,
}

impl<'a> Walk<'a> {
    pub fn new(machine: &'a Machine, first: Point) -> Self {
        Self { machine, points: vec![first], steps: Vec::new(), folds: Vec::new() }
    }

    pub fn last(&self) -> &Point {
        &self.points[self.points.len() - 1]
    }

    /// How many states it lists.
    pub fn len(&self) -> usize {
        self.points.len()
    }

    /// Takes a step to `point`.
    pub fn go(&mut self, point: Point) {
        self.go_with(point, Vec::new());
    }

    /// The same, by a step on which the atoms are as `wanted`.
    pub fn go_with(&mut self, point: Point, mut wanted: Vec<(AtomId, bool)>) {
        wanted.retain(|&(atom, _)| self.machine.atom(atom).on_step);
        self.points.push(point);
        self.steps.push(wanted);
    }

    /// Takes the last `length` steps `more` times again. Each turn adds to the variables what they added.
    pub fn repeat(&mut self, length: usize, more: &Int) -> Result<()> {
        if length == 0 || !more.is_positive() {
            return Ok(());
        }
        self.turn_again(length);
        self.extrapolate(length, &(more - Int::ONE))
    }

    /// After two turns of a loop of `length` steps, takes `more`. At each place in the loop, the variables go on
    /// changing as they did from the first turn to the second.
    pub fn extrapolate(&mut self, length: usize, more: &Int) -> Result<()> {
        if length == 0 || !more.is_positive() {
            return Ok(());
        }
        let start = self.len() - 1 - 2 * length;
        Error::confirm(self.folds.last().is_none_or(|fold| fold.end() <= start), "the loops of a run overlap")?;
        let turn = |walk: &Self, place: usize, turn: &Int| {
            let (first, second) = (&walk.points[start + place], &walk.points[start + length + place]);
            Point(walk.machine.current().map(|it| &first[it] + (&second[it] - &first[it]) * turn).collect())
        };
        let steps = self.steps[start..start + length].to_vec();
        match more.to_usize().filter(|&more| more <= tuning().unfolded_steps / length) {
            Some(more) => {
                for (number, place) in (2..2 + more).flat_map(|number| (1..=length).map(move |place| (number, place))) {
                    self.go_with(turn(self, place, &number.into()), steps[place - 1].clone());
                }
            }
            None => {
                let last = Vec::from_iter((0..=length).map(|place| turn(self, place, &(more + Int::ONE))));
                self.points.splice(start + length + 1.., last);
                self.steps.insert(start + length, Vec::new());
                let turns = (more + Int::from(2)).to_big().magnitude().clone();
                self.folds.push(Fold { start, length, turns: Some(turns) });
            }
        }
        Ok(())
    }

    /// Takes the last `length` steps once more.
    fn turn_again(&mut self, length: usize) {
        let (start, end) = (self.len() - 1 - length, self.len() - 1);
        for index in start..end {
            let moved = |it| &self.points[index + 1][it] + &self.points[end][it] - &self.points[start][it];
            self.go_with(Point(self.machine.current().map(moved).collect()), self.steps[index].clone());
        }
    }

    /// The finite run.
    pub fn finish(self) -> Trail<State> {
        let states = Vec::from_iter(self.points.iter().map(|point| self.machine.state(point)));
        let steps = if self.steps.iter().all(Vec::is_empty) { Vec::new() } else { self.steps };
        Trail { steps, folds: self.folds, ..states.into() }
    }

    /// The infinite run that goes on as its last two turns of `length` steps do. With no steps, it stays where it is.
    pub fn forever_alike(mut self, length: usize) -> Trail<State> {
        let start = self.len() - 1 - 2 * length;
        if self.points[start] == self.points[start + length] {
            self.points.truncate(start + length.max(1));
            self.steps.truncate(start + length);
            return Trail { loop_start: Some(start), ..self.finish() };
        }
        self.folds.push(Fold { start, length, turns: None });
        self.finish()
    }

    /// The infinite run that takes the last `length` steps for ever. Each turn adds what they added.
    pub fn forever(mut self, length: usize) -> Trail<State> {
        let start = self.len() - 1 - length;
        if self.machine.state(&self.points[start]) == self.machine.state(self.last()) {
            self.points.pop();
            return Trail { loop_start: Some(start), ..self.finish() };
        }
        self.turn_again(length);
        self.folds.push(Fold { start, length, turns: None });
        self.finish()
    }
}
