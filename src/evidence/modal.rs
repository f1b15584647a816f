//! Finding the interval that makes a diamond true: on the path at hand if it is there, else on a side trace.

use super::intervals::IntervalJudge;
use super::reading::{accepts, after};
use super::tree::Place;
use crate::base::{Error, Result, budget};
use crate::logic::core::Hs;
use crate::logic::{Formula, Kind, Modality, Relation};
use crate::monitor::{Automaton, Branching, Letter, Monitor, Probe, Term};
use crate::search::Searchable;

/// Which ways the modalities of a formula leave the interval that it is read on.
#[derive(Clone, Copy, Default)]
pub(crate) struct Looks {
    pub ahead: bool,
    pub back: bool,
}

impl Looks {
    pub fn of(formula: &Formula) -> Self {
        let mut looks = Self::default();
        for part in formula.subformulas() {
            if let Kind::Modal(Modality { relation, inverse, times: 1.., .. }, _) = part.kind() {
                looks.back |= *inverse && *relation != Relation::B;
                looks.ahead |=
                    matches!(relation, Relation::A | Relation::L | Relation::O) != *inverse && *relation != Relation::E;
            }
        }
        looks
    }
}

/// A move by `A`, `B`, `E` or an inverse.
#[derive(Clone, Copy)]
struct Step {
    relation: Relation,
    inverse: bool,
    /// Whether it must not lead to a point.
    long: bool,
    /// How many such moves it stands for. Only those inwards are taken at once.
    times: usize,
}

/// The moves that `modality` is defined as.
fn steps(Modality { relation, inverse, times, .. }: Modality) -> Vec<Step> {
    let step = |relation, inverse, long| Step { relation, inverse, long, times: 1 };
    let once = match (relation, inverse) {
        (Relation::D, _) => vec![step(Relation::B, inverse, false), step(Relation::E, inverse, false)],
        (Relation::L, _) => vec![step(Relation::A, inverse, true), step(Relation::A, inverse, false)],
        (Relation::O, false) => vec![step(Relation::E, false, true), step(Relation::B, true, false)],
        (Relation::O, true) => vec![step(Relation::B, false, true), step(Relation::E, true, false)],
        _ => vec![step(relation, inverse, false)],
    };
    match is_inward(relation, inverse) && times > 0 {
        true => once.into_iter().map(|step| Step { times: times as usize, ..step }).collect(),
        false => once.repeat(times as usize),
    }
}

pub(super) fn is_inward(relation: Relation, inverse: bool) -> bool {
    !inverse && matches!(relation, Relation::B | Relation::E | Relation::D)
}

impl<S: Searchable> IntervalJudge<'_, S> {
    /// An interval that `modality` leads to from `from`, on which `target` holds. There must be one.
    pub fn witness(&mut self, modality: Modality, mut target: Hs, from: Place) -> Result<Place> {
        let (core, mut moves) = (&mut self.reading.world.core, Vec::new());
        for step in steps(modality).into_iter().rev() {
            target = if step.long { core.long(target) } else { core.interval(target) };
            moves.push((step, target));
            for _ in 0..step.times {
                budget::tick(10)?;
                target = core.modal(step.relation, step.inverse, target);
            }
        }
        let mut place = from;
        for (step, target) in moves.into_iter().rev() {
            let found = match self.nearby(step, target, place)? {
                None if !is_inward(step.relation, step.inverse) => self.aside(step, target, place)?,
                found => found,
            };
            let found = found.ok_or_else(|| Error::internal("a modality has its value for no reason"))?;
            if found.path != place.path && place.path != from.path {
                self.shared[found.path] = self.shared[found.path].min(self.shared[place.path]);
            }
            place = found;
        }
        Ok(place)
    }

    /// The nearest interval on the same path.
    fn nearby(&mut self, step: Step, target: Hs, place: Place) -> Result<Option<Place>> {
        let (Place { path, interval: (start, end) }, reading) = (place, &mut self.reading);
        let last = reading.paths[path].len() - 1;
        match (step.relation, step.inverse) {
            (Relation::B | Relation::E, false) if end - start < step.times => Ok(None),
            (Relation::B, false) => Ok(reading.ends(target, path, start, (start, end - step.times), 1)?.pop()),
            (Relation::E, false) => reading.last_start(target, path, (start + step.times, end), end),
            (Relation::B, true) => Ok(reading.ends(target, path, start, (end + 1, last), 1)?.pop()),
            (Relation::E, true) if start == 0 => Ok(None),
            (Relation::E, true) => reading.last_start(target, path, (0, start - 1), end),
            (_, false) => Ok(reading.ends(target, path, end, (end, last), 1)?.pop()),
            (_, true) => reading.last_start(target, path, (0, start), start),
        }
    }

    /// A shortest interval that leaves the path.
    fn aside(&mut self, step: Step, target: Hs, place: Place) -> Result<Option<Place>> {
        let (Place { path, interval: (start, end) }, world) = (place, &mut self.reading.world);
        let (states, term, space) = (&self.reading.paths[path], world.term(target)?, world.space().clone());
        let (first, last) = (space.singleton(&states[start])?, space.singleton(&states[end])?);
        Ok(match (step.relation, step.inverse) {
            (Relation::A, false) => {
                let mut automaton = world.branching(term);
                let onward = match self.has_histories {
                    true => S::shortest(&mut world.product, &mut automaton, &last, &space.all())?,
                    false => world.shortest(target, last, space.all())?,
                };
                onward.map(|onward| self.fork(place, end, &onward[1..]))
            }
            (Relation::B, _) => {
                let rest = S::read(&mut world.product, &[term], |reader| after(reader, term, &states[start..=end]))?;
                let mut automaton = world.branching(rest);
                let onward = S::shortest(&mut world.product, &mut automaton, &space.post(&last)?, &space.all())?;
                onward.map(|onward| self.fork(place, start, &onward))
            }
            (Relation::A, true) => world.shortest(target, space.all(), first)?.map(|past| self.apart(past)),
            _ => {
                let (before, states) = (space.pre(&first)?, states[start..=end].to_vec());
                let mut automaton = world.branching(term).marked();
                let mut goals = Vec::new();
                for (copy, ends) in S::reached(&mut world.product, &mut automaton, &space.all())?.marked {
                    goals.extend((!space.is_empty(&space.and(&ends, &before)?)).then_some(copy));
                }
                let goals = S::read(&mut world.product, &[term], |reader| {
                    let good = |copy| accepts(reader, copy, &states).map(|it| it.then_some(copy)).transpose();
                    goals.into_iter().filter_map(good).collect()
                })?;
                let past = S::shortest(&mut world.product, &mut Reaching { automaton, goals }, &space.all(), &before)?;
                past.map(|past| self.apart([past, states].concat()))
            }
        })
    }

    /// The interval from `start` on, of the path that follows `place` to its end and then goes `onward`.
    fn fork(&mut self, place: Place, start: usize, onward: &[S::State]) -> Place {
        let (paths, shared) = (&mut self.reading.paths, place.interval.1 + 1);
        let (states, interval) = ([&paths[place.path][..shared], onward].concat(), (start, shared - 1 + onward.len()));
        if self.model.is_none() {
            // The space has only the one run, so this is more of it.
            paths[place.path] = states;
            return Place { interval, ..place };
        }
        let alike = states.iter().zip(&paths[place.path]).take_while(|(new, old)| new == old).count();
        paths.push(states);
        self.shared.push(alike);
        Place { path: paths.len() - 1, interval }
    }

    /// All of a path that has its own time.
    fn apart(&mut self, states: Vec<S::State>) -> Place {
        let place = Place { path: self.reading.paths.len(), interval: (0, states.len() - 1) };
        self.reading.paths.push(states);
        self.shared.push(0);
        place
    }
}

/// An automaton that accepts on reaching one of some terms.
struct Reaching {
    automaton: Branching,
    goals: Vec<Term>,
}

impl Automaton for Reaching {
    type Mark = ();

    fn start(&self) -> u32 {
        self.automaton.start()
    }

    fn support(&self, monitor: &Monitor) -> Vec<Probe> {
        self.automaton.support(monitor)
    }

    fn moves(&mut self, monitor: &mut Monitor, state: u32, letter: &mut impl Letter) -> Result<&[u32]> {
        self.automaton.moves(monitor, state, letter)
    }

    fn accepts(&self, _: &mut Monitor, state: u32, _: &mut dyn Letter) -> Result<bool> {
        budget::tick(self.goals.len() / 8)?;
        Ok(self.goals.contains(&Term(state)))
    }
}
