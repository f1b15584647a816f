//! The reachable states of a counter program, as a growing tree of Presburger sets.
//!
//! Each set is the image of an earlier one under an edge, or under any number of turns of a loop. The loops that are tried
//! are those that the branch has just been round: the last few, and any that it has taken twice in a row. So the tree
//! is finite on a flat program, and on others whose runs can be put in a flat order (Bardin, Finkel, Leroux and
//! Schnoebelen, ATVA 2005).

use std::collections::VecDeque;

use super::cycle::Cycle;
use crate::base::budget::{self, tuning};
use crate::base::{Error, HashMap, Result};
use crate::model::counters::{Leg, Move, Path, Program, Step};
use crate::solver::arithmetic::{Formula, Int, Linear, Optimum, Point, Solver, Variable};

/// Reachable states at one location.
pub struct Region {
    pub location: usize,
    pub states: Formula,
    /// One of them that no earlier region has.
    fresh: Point,
    /// The region that they come from, and how.
    origin: Option<(usize, Way)>,
}

enum Way {
    Edge(usize),
    Turns(Cycle),
}

/// A search that ends when it has all the reachable states, if it ends.
pub struct Exploration<'p> {
    program: &'p Program,
    pub regions: Vec<Region>,
    /// How many of them it has told of.
    told: usize,
    /// The regions whose images are yet to be taken.
    open: VecDeque<usize>,
    /// By location, the states that no region has.
    unseen: HashMap<usize, Solver>,
    /// Whether it goes on from each location.
    is_wanted: Vec<bool>,
}

/// The edge that undoes `edge`. It chooses the old value of each counter that `edge` does more to than add.
pub fn reversed(edge: &Move, counters: usize) -> Result<Move> {
    let (mut updates, mut equations, mut choices) = (Vec::new(), Vec::new(), 0);
    for (counter, new) in &edge.updates {
        if new.terms() == [(*counter, Int::ONE)] {
            updates.push((*counter, Linear::from(*counter).plus(-new.constant())));
        } else {
            updates.push((*counter, Variable::new(counters + choices).into()));
            equations.push((*counter, new));
            choices += 1;
        }
    }
    let back = Move { from: edge.to, to: edge.from, guard: Formula::constant(true), updates, origin: edge.origin };
    let hidden = Vec::from_iter((0..edge.choices(counters)).map(|at| Variable::new(counters + choices + at)));
    let old = |it: Variable| match it.index().checked_sub(counters) {
        Some(at) => Some(hidden[at].into()),
        None => back.update(it).cloned(),
    };
    let equations = equations.into_iter().map(|(counter, new)| Formula::equal(counter, new.substitute(old)));
    let guard = Formula::exists(hidden.clone(), edge.guard.substitute(old) & Formula::all(equations)).eliminated()?;
    Ok(Move { guard, ..back })
}

/// The states from which `edge` can lead into `states`.
pub fn preimage(edge: &Move, states: &Formula, counters: usize) -> Result<Formula> {
    let choices = Vec::from_iter((counters..counters + edge.choices(counters)).map(Variable::new));
    (&edge.guard & edge.before(states)).project(&choices)
}

impl<'p> Exploration<'p> {
    /// One that has the initial states. It leaves out each location that `is_wanted` denies.
    pub fn new(program: &'p Program, is_wanted: Vec<bool>) -> Result<Self> {
        let mut search = Self {
            program,
            regions: Vec::new(),
            told: 0,
            open: VecDeque::new(),
            unseen: HashMap::default(),
            is_wanted,
        };
        for (location, site) in program.starts() {
            if search.is_wanted[location] {
                let region = search.add(location, site.initial.simplified()?, None)?;
                search.open.extend(region);
            }
        }
        Ok(search)
    }

    /// The number of one more region, unless those so far have all the reachable states.
    pub fn next_region(&mut self) -> Result<Option<usize>> {
        while self.told == self.regions.len() {
            let Some(from) = self.open.pop_front() else { return Ok(None) };
            self.add_images(from)?;
        }
        self.told += 1;
        Ok(Some(self.told - 1))
    }

    fn add_images(&mut self, from: usize) -> Result<()> {
        let (program, location) = (self.program, self.regions[from].location);
        for (number, edge) in program.leaving(location) {
            if !self.is_wanted[edge.to] || self.is_closed_under(from, number) {
                continue;
            }
            let states = preimage(&reversed(edge, program.counters)?, &self.regions[from].states, program.counters)?;
            if let Some(image) = self.add(edge.to, states, Some((from, Way::Edge(number))))?
                && !self.accelerate(image)?
            {
                self.open.push_back(image);
            }
        }
        Ok(())
    }

    /// Whether a region has all the turns of one additive edge.
    fn is_closed_under(&self, region: usize, edge: usize) -> bool {
        matches!(&self.regions[region].origin, Some((_, Way::Turns(cycle))) if cycle.edges().eq([edge]))
            && self.program.edges[edge].effect().is_some()
    }

    /// Numbers a region, unless all its states are known.
    fn add(&mut self, location: usize, states: Formula, origin: Option<(usize, Way)>) -> Result<Option<usize>> {
        if states.as_constant() == Some(false) {
            return Ok(None);
        }
        let unseen = self.unseen.entry(location).or_default();
        if !unseen.solve(std::slice::from_ref(&states))? {
            return Ok(None);
        }
        let fresh = unseen.model().clone();
        unseen.require(&!&states)?;
        self.regions.push(Region { location, states, fresh, origin });
        Ok(Some(self.regions.len() - 1))
    }

    /// Adds the turns of the loops that have just led to `region`. Says whether those of one have all its states.
    fn accelerate(&mut self, region: usize) -> Result<bool> {
        let (location, mut is_covered) = (self.regions[region].location, false);
        for (from, edges) in self.loops_into(region)? {
            let cycle = Cycle::new(self.program, &edges, &self.regions[from].states, &self.regions[region].fresh)?;
            let Some(cycle) = cycle else { continue };
            let states = cycle.after(&self.regions[from].states)?.project(&[cycle.turns()])?;
            if let Some(turns) = self.add(location, states, Some((from, Way::Turns(cycle))))? {
                self.open.push_front(turns);
                is_covered = is_covered || self.regions[region].states.is_subset(&self.regions[turns].states)?;
            }
        }
        Ok(is_covered)
    }

    /// Earlier regions of its branch at the same location, each with the edges from there. A loop counts as one turn.
    fn loops_into(&self, region: usize) -> Result<Vec<(usize, Vec<usize>)>> {
        let (mut backwards, mut returns, mut at) = (Vec::new(), Vec::new(), region);
        while let Some((from, way)) = &self.regions[at].origin {
            match way {
                Way::Edge(edge) => backwards.push(*edge),
                Way::Turns(cycle) => backwards.extend(cycle.edges().rev()),
            }
            at = *from;
            returns
                .extend((self.regions[at].location == self.regions[region].location).then_some((at, backwards.len())));
        }
        budget::tick(backwards.len() + 2 * returns.len())?;
        let (mut loops, mut periods) = (Vec::new(), Vec::<usize>::new());
        for (rank, (from, length)) in returns.into_iter().enumerate() {
            let edges = &backwards[..length];
            let repeats = |period: usize| length % period == 0 && edges[period..] == edges[..length - period];
            // Two turns of a loop that swaps counters add constants, though one does not.
            let is_power = |&period: &usize| repeats(period) && (length > 2 * period || self.is_additive(edges));
            if (rank < tuning().nearest_loops || backwards[length..].starts_with(edges))
                && !periods.iter().any(is_power)
            {
                periods.push(length);
                loops.push((from, edges.iter().rev().copied().collect()));
            }
        }
        Ok(loops)
    }

    fn is_additive(&self, edges: &[usize]) -> bool {
        edges.iter().all(|&edge| self.program.edges[edge].effect().is_some())
    }

    /// The states that have been found at each location.
    pub fn found(&self) -> Vec<Formula> {
        let mut found = vec![Vec::new(); self.program.locations.len()];
        self.regions.iter().for_each(|region| found[region.location].push(region.states.clone()));
        found.into_iter().map(Formula::any).collect()
    }

    /// A run to `point`, which is in `region`.
    pub fn path(&self, mut region: usize, point: &Point) -> Result<Path> {
        let (program, counters) = (self.program, self.program.counters);
        let lost = || Error::internal("a reachable state has no predecessor");
        let (mut point, mut legs) = (Point(program.variables().map(|it| point[it].clone()).collect()), Vec::new());
        while let Some((from, way)) = &self.regions[region].origin {
            let before = &self.regions[*from].states;
            legs.push(match way {
                &Way::Edge(number) => {
                    let edge = &program.edges[number];
                    let is_there = Formula::all(program.variables().map(|it| Formula::equal(it, &point[it])));
                    let sample = (before & &edge.guard & edge.before(&is_there)).sample()?.ok_or_else(lost)?;
                    let value = |index| sample[Variable::new(index)].clone();
                    point = Point((0..counters).map(value).collect());
                    let chosen = (counters..counters + edge.choices(counters)).map(value).collect();
                    Leg { steps: vec![Step { edge: number, chosen }], turns: Int::ONE }
                }
                Way::Turns(cycle) => {
                    let fitting = cycle.after(before)?.substitute(|it| point.0.get(it.index()).map(Linear::from));
                    let Optimum::Finite(turns) = Solver::new().minimise(&cycle.turns().into(), &[fitting])? else {
                        return Err(lost());
                    };
                    cycle.undo(&mut point, turns)
                }
            });
            region = *from;
        }
        legs.reverse();
        Ok(Path { location: self.regions[region].location, start: point, legs })
    }
}
