//! A path schema: the runs that follow one path, and differ only in their first state and in how often they take each loop.

use std::ops::{Bound, Range};

use crate::base::{Result, budget};
use crate::solver::arithmetic::{Formula, Int, Linear, Point, Variable};

/// How often a stretch is taken.
#[derive(Clone, PartialEq, Eq)]
pub enum Turns {
    Once,
    /// Any number of times, perhaps none. A stretch that is taken once follows.
    Some(Variable),
    ForEver,
}

/// One step, or the steps of a loop.
#[derive(Clone)]
pub struct Stretch {
    pub sites: Range<usize>,
    pub turns: Turns,
}

/// The states that a run has at one place in a stretch, as terms in [`Schema::turn`] and the numbers of earlier turns.
#[derive(Clone)]
pub struct Site {
    pub stretch: usize,
    pub location: usize,
    /// The edge that leaves it, unless the run ends or stays there.
    pub edge: Option<usize>,
    /// The value of each state variable.
    pub state: Vec<Linear>,
    /// How many steps come before it.
    pub time: Linear,
}

/// One state of a run.
#[derive(Clone)]
pub struct Position {
    pub site: usize,
    pub turn: Linear,
}

/// Runs of one shape.
#[derive(Clone)]
pub struct Schema {
    pub stretches: Vec<Stretch>,
    pub sites: Vec<Site>,
    /// That the first state and the numbers of turns are those of a run.
    pub constraint: Formula,
    /// The variable for the turn in a site's own terms.
    pub turn: Variable,
}

/// A limit on positions, at one side.
pub type Limit<'a> = Bound<&'a Position>;

impl Schema {
    /// The variables for the numbers of turns.
    pub fn loops(&self) -> impl Iterator<Item = Variable> {
        self.stretches.iter().filter_map(|it| if let Turns::Some(turns) = it.turns { Some(turns) } else { None })
    }

    pub fn stretch_of(&self, site: usize) -> &Stretch {
        &self.stretches[self.sites[site].stretch]
    }

    /// The position at `site` whose turn is the variable `turn`, or else the only one.
    pub fn position(&self, site: usize, turn: Variable) -> Position {
        Position { site, turn: if self.stretch_of(site).turns == Turns::Once { 0.into() } else { turn.into() } }
    }

    /// The last state, if the runs are finite.
    pub fn last(&self) -> Position {
        self.position(self.sites.len() - 1, self.turn)
    }

    /// That the run has `position`.
    pub fn has(&self, position: &Position) -> Formula {
        match self.stretch_of(position.site).turns {
            Turns::Once => Formula::equal(&position.turn, 0),
            Turns::Some(turns) => Formula::at_least(&position.turn, 0) & Formula::less(&position.turn, turns),
            Turns::ForEver => Formula::at_least(&position.turn, 0),
        }
    }

    /// `formula`, which is in the terms of its site, at `position`.
    pub fn at(&self, formula: &Formula, position: &Position) -> Formula {
        formula.substitute(|it| (it == self.turn).then(|| position.turn.clone()))
    }

    pub fn time(&self, position: &Position) -> Linear {
        self.sites[position.site].time.substitute(|it| (it == self.turn).then(|| position.turn.clone()))
    }

    /// That `earlier` comes before `later`, or with `may_meet` is the same.
    pub fn precedes(&self, earlier: &Position, later: &Position, may_meet: bool) -> Formula {
        match [earlier, later].map(|position| self.sites[position.site].stretch) {
            [first, second] if first != second => Formula::constant(first < second),
            _ => Formula::less(self.time(earlier), self.time(later).plus(may_meet)),
        }
    }

    /// That `position` lies between two limits.
    pub fn is_between(&self, position: &Position, (lower, upper): (Limit, Limit)) -> Formula {
        let limit = |limit, is_lower| match limit {
            Bound::Unbounded => Formula::constant(true),
            Bound::Included(end) | Bound::Excluded(end) => {
                let [earlier, later] = if is_lower { [end, position] } else { [position, end] };
                self.precedes(earlier, later, matches!(limit, Bound::Included(_)))
            }
        };
        limit(lower, true) & limit(upper, false) & self.has(position)
    }

    /// That `test` holds at some position of `sites` between `limits`. No other term may have the variable `turn`.
    pub fn somewhere(
        &self,
        sites: Range<usize>,
        limits: (Limit, Limit),
        turn: Variable,
        mut test: impl FnMut(&Position) -> Result<Formula>,
    ) -> Result<Formula> {
        let mut cases = Vec::new();
        for position in sites.map(|site| self.position(site, turn)) {
            budget::tick(20)?;
            let is_between = self.is_between(&position, limits);
            if is_between.as_constant() != Some(false) {
                cases.push(Formula::exists([turn], is_between & test(&position)?).eliminated()?);
            }
        }
        Ok(Formula::any(cases))
    }

    /// What holds on entering a stretch from the front, or else from behind: `test` at the nearest of its positions,
    /// and `beyond` if it is taken no times.
    pub fn on_entering(
        &self,
        stretch: &Stretch,
        is_forwards: bool,
        test: impl FnOnce(&Position) -> Result<Formula>,
        beyond: &Formula,
    ) -> Result<Formula> {
        let site = if is_forwards { stretch.sites.start } else { stretch.sites.end - 1 };
        let Turns::Some(turns) = stretch.turns else { return test(&Position { site, turn: 0.into() }) };
        let turn = if is_forwards { 0.into() } else { Linear::from(turns).plus(-1) };
        Ok(Formula::at_least(turns, 1).ite(&test(&Position { site, turn })?, beyond))
    }

    /// That `test` holds at the first position.
    pub fn initially(&self, mut test: impl FnMut(&Position) -> Result<Formula>) -> Result<Formula> {
        let skipped = self.stretches.iter().take_while(|stretch| matches!(stretch.turns, Turns::Some(_))).count();
        let mut stretches = self.stretches[..=skipped].iter().rev();
        stretches
            .try_fold(Formula::constant(false), |beyond, stretch| self.on_entering(stretch, true, &mut test, &beyond))
    }

    /// The positions that may follow the one at `site` in that `turn`, each with when it does.
    pub fn successors(&self, site: usize, turn: Variable) -> Vec<(Formula, Position)> {
        let (Position { turn, .. }, own) = (self.position(site, turn), self.stretch_of(site));
        if site + 1 < own.sites.end {
            return vec![(Formula::constant(true), Position { site: site + 1, turn })];
        }
        let later = self.stretches[self.sites[site].stretch + 1..].iter();
        let later = later.map(|stretch| Position { site: stretch.sites.start, turn: 0.into() });
        let (mut found, mut is_open) = (Vec::new(), Formula::constant(true));
        for position in std::iter::once(Position { site: own.sites.start, turn: turn.plus(1) }).chain(later) {
            let is_next = &is_open & self.has(&position);
            is_open = is_open & !self.has(&position);
            found.extend((is_next.as_constant() != Some(false)).then_some((is_next, position)));
            if is_open.as_constant() == Some(false) {
                break;
            }
        }
        found
    }

    /// The state at `site` in a `turn`, on the run that `choice` picks.
    pub fn state(&self, site: usize, turn: &Int, choice: &Point) -> Point {
        let value = |it| if it == self.turn { turn.clone() } else { choice[it].clone() };
        Point(self.sites[site].state.iter().map(|term| term.value_by(value)).collect())
    }
}
