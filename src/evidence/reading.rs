//! Reading paths with the monitors of a world. Each question takes one pass over its stretch, or a few.

use super::tree::Place;
use super::types::Interval;
use crate::base::{Error, Result, StateId, budget};
use crate::engine::World;
use crate::logic::core::Hs;
use crate::monitor::{Probe, Surroundings, Term};
use crate::search::{Reader, Searchable};

/// Paths of the last space of a world.
pub(super) struct Reading<S: Searchable> {
    pub world: World<S>,
    pub paths: Vec<Vec<S::State>>,
    /// Where on the first path the search has found the interval that matters to start.
    pub start: Option<usize>,
}

/// What is left of `term` after `states`.
pub(super) fn after<State>(reader: &mut dyn Reader<State>, mut term: Term, states: &[State]) -> Result<Term> {
    for state in states {
        if term.positive() == Term::TRUE {
            break;
        }
        term = reader.step(term, state)?;
    }
    Ok(term)
}

pub(super) fn accepts<State>(reader: &mut dyn Reader<State>, term: Term, states: &[State]) -> Result<bool> {
    let rest = after(reader, term, states)?;
    reader.accepts(rest, &states[states.len() - 1])
}

impl<S: Searchable> Reading<S> {
    pub fn new(world: World<S>, path: Vec<S::State>) -> Self {
        Self { world, paths: vec![path], start: None }
    }

    /// The indices of the first `most` of `formulas` that hold at `place`.
    pub fn holding(&mut self, formulas: &[Hs], place: Place, most: usize) -> Result<Vec<usize>> {
        let terms = formulas.iter().map(|&formula| self.world.term(formula)).collect::<Result<Vec<_>>>()?;
        let states = &self.paths[place.path][place.interval.0..=place.interval.1];
        S::read(&mut self.world.product, &terms, |reader| {
            let holds = |(index, &term)| accepts(reader, term, states).map(|it| it.then_some(index)).transpose();
            terms.iter().enumerate().filter_map(holds).take(most).collect()
        })
    }

    pub fn holds(&mut self, formula: Hs, place: Place) -> Result<bool> {
        Ok(!self.holding(&[formula], place, 1)?.is_empty())
    }

    /// The first `most` intervals where `formula` holds that start at `start` and end within `ends`.
    pub fn ends(&mut self, formula: Hs, path: usize, start: usize, ends: Interval, most: usize) -> Result<Vec<Place>> {
        let (mut term, states) = (self.world.term(formula)?, &self.paths[path]);
        S::read(&mut self.world.product, &[term], |reader| {
            let mut found = Vec::new();
            for (end, state) in states.iter().enumerate().take(ends.1 + 1).skip(start) {
                term = reader.step(term, state)?;
                if end >= ends.0 && reader.accepts(term, state)? {
                    found.push(Place { path, interval: (start, end) });
                }
                if found.len() == most || term == Term::FALSE {
                    break;
                }
            }
            Ok(found)
        })
    }

    /// The shortest interval where `formula` holds that starts within `starts` and ends at `end`.
    ///
    /// One monitor for each start would take quadratic time. A single one tells whether any start from a given one
    /// on will do, and that is bisected. That too is slow in a long window, where the start that was found is taken.
    pub fn last_start(&mut self, formula: Hs, path: usize, starts: Interval, end: usize) -> Result<Option<Place>> {
        if let Some(start) = self.start.filter(|start| path == 0 && (starts.0..=starts.1).contains(start))
            && let place = (Place { path, interval: (start, end) })
            && self.holds(formula, place)?
        {
            return Ok(Some(place));
        }
        let (term, terms) = (self.world.term(formula)?, self.world.terms());
        let long_enough = terms.at_least(Probe::TRUE, if starts.1 == end { 0 } else { (end - starts.1 + 1) as u32 });
        let term = terms.and(&[term, long_enough]);
        let (some_suffix, states) = (terms.suffix(term), &self.paths[path][..=end]);
        S::read(&mut self.world.product, &[some_suffix], |reader| {
            let (mut low, mut high, mut stride) = (starts.1, starts.1 + 1, 1);
            while !accepts(reader, some_suffix, &states[low..])? {
                if low == starts.0 {
                    return Ok(None);
                }
                (low, high, stride) = (low.saturating_sub(stride).max(starts.0), low, stride * 4);
            }
            // In a shortest counterexample, an interval that is long starts early.
            stride = if low == starts.0 { 1 } else { high };
            while high - low > 1 {
                let middle = low + stride.min((high - low) / 2);
                *(if accepts(reader, some_suffix, &states[middle..])? { &mut low } else { &mut high }) = middle;
                stride = stride.saturating_mul(4);
            }
            Ok(Some(Place { path, interval: (low, end) }))
        })
    }
}

/// A state of an augmented space that lies over one position of a run.
struct Copy<State> {
    state: State,
    /// Its number, if the states are listed.
    number: StateId,
    /// The copies at the position before that lead to it.
    sources: Vec<usize>,
}

/// For each position of `run`, an initial path of `base`, the live states of the last space that lie over it.
fn copies<S: Searchable>(world: &World<S>, base: &S, run: &[S::State]) -> Result<Vec<Vec<Copy<S::State>>>> {
    let (space, initial) = (world.space(), world.space().initial());
    let over = |source: Option<&Copy<S::State>>, origin: &S::State| -> Result<Vec<(StateId, S::State)>> {
        if let Some(listed) = space.listed() {
            let numbers = match source {
                Some(source) => listed.graph.successors(source.number).to_vec(),
                None => (0..listed.graph.states()).map(StateId::new).collect(),
            };
            budget::tick(4 + numbers.len())?;
            let fits = |(_, state): &(_, S::State)| {
                (source.is_some() || space.contains(&initial, state))
                    && space.contains(&world.alive, state)
                    && world.origin(state) == *origin
            };
            return Ok(numbers.into_iter().map(|number| (number, (listed.state)(number))).filter(fits).collect());
        }
        let next = source.map_or(Ok(initial.clone()), |source| space.post(&space.singleton(&source.state)?))?;
        let mut left = space.and(&space.and(&next, &world.lift(base.singleton(origin)?)?)?, &world.alive)?;
        let mut found = Vec::new();
        while let Some(state) = space.pick(&left) {
            left = space.minus(&left, &space.singleton(&state)?)?;
            found.push((StateId::default(), state));
        }
        Ok(found)
    };
    let mut layers: Vec<Vec<Copy<S::State>>> = Vec::new();
    for origin in run {
        let sources = layers.last().map_or(vec![None], |layer| layer.iter().map(Some).collect());
        let mut layer: Vec<Copy<S::State>> = Vec::new();
        for (index, source) in sources.into_iter().enumerate() {
            for (number, state) in over(source, origin)? {
                match layer.iter_mut().find(|copy| copy.state == state) {
                    Some(copy) => copy.sources.push(index),
                    None => layer.push(Copy { state, number, sources: vec![index] }),
                }
            }
        }
        layers.push(layer);
    }
    Ok(layers)
}

/// `run`, an initial path of `base`, in the last space of `world`, where each state knows its history.
pub(super) fn follow<S: Searchable>(world: &World<S>, base: &S, run: &[S::State]) -> Result<Vec<S::State>> {
    let only = |mut layer: Vec<Copy<S::State>>| layer.pop().map(|copy| copy.state);
    let path: Option<_> = copies(world, base, run)?.into_iter().map(only).collect();
    path.ok_or_else(|| Error::internal("a run has no history"))
}

/// Under the trace semantics: whether `run` can go on for ever such that `formula` holds from `start` to its end.
pub(super) fn holds_with_some_future<S: Searchable>(
    world: &mut World<S>,
    base: &S,
    formula: Hs,
    run: &[S::State],
    start: usize,
) -> Result<bool> {
    let term = world.term(formula)?;
    let layers = copies(world, base, run)?;
    S::read(&mut world.product, &[term], |reader| {
        // For each copy at the current position, what may be left of the term there.
        let mut left = vec![vec![term]; start.checked_sub(1).map_or(1, |before| layers[before].len())];
        for layer in &layers[start..] {
            let arrive = |copy: &Copy<S::State>| {
                let before = copy.sources.iter().flat_map(|&source| &left[source]);
                let mut terms = before.map(|&term| reader.step(term, &copy.state)).collect::<Result<Vec<_>>>()?;
                terms.sort_unstable();
                terms.dedup();
                Ok(terms)
            };
            left = layer.iter().map(arrive).collect::<Result<_>>()?;
        }
        let mut accepted = false;
        for (copy, terms) in layers[layers.len() - 1].iter().zip(left) {
            for term in terms {
                accepted = accepted || reader.accepts(term, &copy.state)?;
            }
        }
        Ok(accepted)
    })
}
