//! The product with an automaton, a set at a time: one set of model states for each state of the automaton.
//!
//! A set is read as one letter while all its states agree on the probes that the monitor asks about, and is split by
//! the first probe on which they differ. So only the letters that the monitor tells apart, and that the model has, are made.

use super::product::ByMark;
use super::setwise_weighted::{self, SetRounds};
use super::{Guarded, Heaviest, Listed, Marks, Product, Reader, Rounds, Searchable, SetwiseSpace, Weights};
use crate::base::{Error, HashMap, Interner, Result, budget};
use crate::monitor::{Automaton, Branching, Letter, Monitor, Probe, Split, Term};

/// For each term asked about: the states for which it is known whether it can reach acceptance, and those where it can.
pub struct Memo<Set>(HashMap<u32, (Set, Set)>);

impl<Set> Default for Memo<Set> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

/// Presents sets of states to a monitor as letters.
struct SetLetters<'a, S: SetwiseSpace> {
    space: &'a S,
    probes: &'a [S::Set],
    ahead: &'a mut Memo<S::Set>,
    cells: u32,
}

/// A set of states being read. It shrinks to those that give the answers given so far.
struct Cell<'b, 'a, S: SetwiseSpace> {
    reading: &'b mut SetLetters<'a, S>,
    states: S::Set,
    /// The parts that were split off.
    rest: &'b mut Vec<S::Set>,
    key: u32,
}

impl<S: SetwiseSpace> Cell<'_, '_, S> {
    fn answer(&mut self, yes: &S::Set) -> Result<bool> {
        let space = self.reading.space;
        let inside = space.and(&self.states, yes)?;
        if space.is_empty(&inside) {
            return Ok(false);
        }
        if inside != self.states {
            self.rest.push(space.minus(&self.states, yes)?);
            self.states = inside;
        }
        Ok(true)
    }
}

impl<S: SetwiseSpace> Letter for Cell<'_, '_, S> {
    fn key(&self) -> u32 {
        self.key
    }

    fn place(&self) -> u32 {
        self.key
    }

    fn is_in(&mut self, probe: Probe) -> Result<bool> {
        self.answer(&self.reading.probes[probe.index()])
    }

    fn ahead(&mut self, monitor: &mut Monitor, term: Term) -> Result<bool> {
        let yes = self.reading.can_reach(monitor, term, &self.states)?;
        self.answer(&yes)
    }
}

/// Sets of model states by state of the automaton, in the order of those.
type Layer<Set> = std::collections::BTreeMap<u32, Set>;

/// What a search has found. The automaton's states are numbered in the order met.
struct Visited<Set> {
    states: Interner<u32>,
    found: Guarded<Set>,
    edge_numbers: Interner<(usize, usize)>,
    /// The pairs that were new at each distance.
    layers: Vec<Layer<Set>>,
    /// After a search to the end, the accepting pairs, as in `found.nodes`.
    accepting: Vec<Set>,
}

impl<'a, S: SetwiseSpace> SetLetters<'a, S> {
    fn new(product: &'a mut Product<S>) -> (&'a mut Monitor, Self) {
        let Product { space, monitor, probes, memo, .. } = product;
        monitor.change_alphabet(None);
        (monitor, Self { space, probes, ahead: memo, cells: 0 })
    }

    /// Splits `states` into parts on which `read` gives one result.
    fn split<T>(
        &mut self,
        states: &S::Set,
        mut read: impl FnMut(&mut Cell<S>) -> Result<T>,
    ) -> Result<Vec<(S::Set, T)>> {
        let (mut rest, mut parts) =
            (Vec::from_iter((!self.space.is_empty(states)).then(|| states.clone())), Vec::new());
        while let Some(states) = rest.pop() {
            budget::tick(20)?;
            self.cells += 1;
            let mut cell = Cell { key: self.cells, reading: self, states, rest: &mut rest };
            let result = read(&mut cell)?;
            parts.push((cell.states, result));
        }
        Ok(parts)
    }

    /// The part of `states` on which `holds`.
    fn filter(&mut self, states: &S::Set, holds: impl FnMut(&mut Cell<S>) -> Result<bool>) -> Result<S::Set> {
        let mut parts = self.split(states, holds)?.into_iter().filter(|part| part.1);
        parts.try_fold(self.space.none(), |all, (part, _)| self.space.or(&all, &part))
    }

    fn add(&self, layer: &mut Layer<S::Set>, state: u32, set: S::Set) -> Result<()> {
        let joined = layer.get(&state).map_or(Ok(set.clone()), |known| self.space.or(known, &set))?;
        layer.insert(state, joined);
        Ok(())
    }

    /// Where `automaton` goes from `source` on arriving at `states`.
    fn moves(
        &mut self,
        monitor: &mut Monitor,
        automaton: &mut impl Automaton,
        source: u32,
        states: &S::Set,
    ) -> Result<Layer<S::Set>> {
        let mut moves = Layer::new();
        for (part, targets) in self.split(states, |cell| Ok(automaton.moves(monitor, source, cell)?.to_vec()))? {
            targets.into_iter().try_for_each(|target| self.add(&mut moves, target, part.clone()))?;
        }
        Ok(moves)
    }

    /// Searches from the pairs `arrived` until `stop` likes a new layer.
    fn explore<A: Automaton>(
        &mut self,
        monitor: &mut Monitor,
        automaton: &mut A,
        mut arrived: Layer<S::Set>,
        within: Option<&S::Set>,
        mut stop: impl FnMut(&mut Self, &mut Monitor, &A, &Layer<S::Set>) -> Result<bool>,
    ) -> Result<Visited<S::Set>> {
        let space = self.space;
        let (mut states, mut edge_numbers, mut layers) = (Interner::default(), Interner::default(), Vec::new());
        let starts = arrived.iter().map(|(&state, set)| (states.intern(state), set.clone())).collect();
        let mut found = Guarded { nodes: Vec::new(), starts, edges: Vec::<(usize, S::Set, usize)>::new() };
        while !arrived.is_empty() {
            let mut layer = Layer::new();
            for (state, set) in std::mem::take(&mut arrived) {
                let number = states.intern(state);
                found.nodes.resize(states.values().len(), space.none());
                let new = space.minus(&set, &found.nodes[number])?;
                if !space.is_empty(&new) {
                    found.nodes[number] = space.or(&found.nodes[number], &new)?;
                    layer.insert(state, new);
                }
            }
            let stopped = stop(self, monitor, automaton, &layer)?;
            for (&source, set) in layer.iter().filter(|_| !stopped) {
                let image = space.post(set)?;
                let image = within.map_or(Ok(image.clone()), |within| space.and(&image, within))?;
                for (target, guard) in self.moves(monitor, automaton, source, &image)? {
                    let ends = (states.intern(source), states.intern(target));
                    match found.edges.get_mut(edge_numbers.intern(ends)) {
                        Some(edge) => edge.1 = space.or(&edge.1, &guard)?,
                        None => found.edges.push((ends.0, guard.clone(), ends.1)),
                    }
                    self.add(&mut arrived, target, guard)?;
                }
            }
            layers.push(layer);
        }
        Ok(Visited { states, found, edge_numbers, layers, accepting: Vec::new() })
    }

    /// All the pairs that `automaton` reaches from `arrived`.
    fn explore_all(
        &mut self,
        monitor: &mut Monitor,
        automaton: &mut impl Automaton,
        arrived: Layer<S::Set>,
        within: Option<&S::Set>,
    ) -> Result<Visited<S::Set>> {
        let explored = self.explore(monitor, automaton, arrived, within, |_, _, _, _| Ok(false))?;
        let pairs = explored.states.values().iter().zip(&explored.found.nodes);
        let accepting = pairs.map(|(&state, set)| self.filter(set, |cell| automaton.accepts(monitor, state, cell)));
        let accepting = accepting.collect::<Result<_>>()?;
        Ok(Visited { accepting, ..explored })
    }

    /// The states from which `term` accepts some path of one or more steps. The set is exact only within `asked`.
    fn can_reach(&mut self, monitor: &mut Monitor, term: Term, asked: &S::Set) -> Result<S::Set> {
        let space = self.space;
        if let Some((known, yes)) = self.ahead.0.get(&term.0)
            && space.is_empty(&space.minus(asked, known)?)
        {
            return Ok(yes.clone());
        }
        let mut automaton = Branching::new(term, Split::Top);
        let explored = self.explore_all(monitor, &mut automaton, Layer::from([(term.0, space.all())]), None)?;
        let Guarded { nodes, edges, .. } = &explored.found;
        let mut incoming = vec![Vec::new(); nodes.len()];
        edges.iter().for_each(|(source, guard, target)| incoming[*target].push((*source, guard)));
        let mut yes = vec![space.none(); nodes.len()];
        // The pairs found to accept or to lead to acceptance, whose predecessors are yet to be told. Latest states first.
        let mut fresh: Layer<S::Set> = (0..).zip(explored.accepting).filter(|(_, set)| !space.is_empty(set)).collect();
        while let Some((target, set)) = fresh.pop_last() {
            for &(source, guard) in &incoming[target as usize] {
                let before = space.and(&space.pre(&space.and(&set, guard)?)?, &nodes[source])?;
                let new = space.minus(&before, &yes[source])?;
                if !space.is_empty(&new) {
                    yes[source] = space.or(&yes[source], &new)?;
                    self.add(&mut fresh, source as u32, new)?;
                }
            }
        }
        for ((&state, known), yes) in explored.states.values().iter().zip(nodes).zip(&yes).rev() {
            let (old_known, old_yes) = self.ahead.0.remove(&state).unwrap_or_else(|| (space.none(), space.none()));
            self.ahead.0.insert(state, (space.or(&old_known, known)?, space.or(&old_yes, yes)?));
        }
        Ok(yes.swap_remove(0))
    }
}

impl<S: SetwiseSpace> Reader<S::State> for (&mut Monitor, SetLetters<'_, S>) {
    fn step(&mut self, term: Term, state: &S::State) -> Result<Term> {
        let (monitor, reading) = self;
        Ok(reading.split(&reading.space.singleton(state)?, |cell| monitor.step(term, cell))?[0].1)
    }

    fn accepts(&mut self, term: Term, state: &S::State) -> Result<bool> {
        let (monitor, reading) = self;
        Ok(reading.split(&reading.space.singleton(state)?, |cell| monitor.accepts(term, cell))?[0].1)
    }
}

/// The union of `accepting`, and for each mark the union of the `sets` of the states that have it.
fn marks<S: SetwiseSpace, A: Automaton>(
    space: &S,
    monitor: &mut Monitor,
    automaton: &mut A,
    states: &[u32],
    sets: &[S::Set],
    accepting: &[S::Set],
) -> Result<Marks<A::Mark, S::Set>> {
    let mut marked = ByMark::new();
    for (&state, set) in states.iter().zip(sets) {
        for mark in automaton.marks(monitor, state)? {
            let slot = marked.slot(mark, || Ok(space.none()))?;
            marked.values[slot] = space.or(&marked.values[slot], set)?;
        }
    }
    let accepting = accepting.iter().try_fold(space.none(), |all, set| space.or(&all, set))?;
    Ok(Marks { accepting, marked: marked.finish(|set| set) })
}

impl<S: SetwiseSpace> Searchable for S {
    type Memo = Memo<S::Set>;

    fn shortest(
        product: &mut Product<S>,
        automaton: &mut impl Automaton,
        from: &S::Set,
        to: &S::Set,
    ) -> Result<Option<Vec<S::State>>> {
        let (monitor, mut reading) = SetLetters::new(product);
        let (space, mut end) = (reading.space, None);
        let arrived = reading.moves(monitor, automaton, automaton.start(), from)?;
        let mut explored =
            reading.explore(monitor, automaton, arrived, None, |reading, monitor, automaton, layer| {
                for (&state, set) in layer {
                    let accepting = reading.filter(set, |cell| automaton.accepts(monitor, state, cell))?;
                    end = space.pick(&space.and(&accepting, to)?).map(|model| (state, model));
                    if end.is_some() {
                        break;
                    }
                }
                Ok(end.is_some())
            })?;
        let Some((mut state, last)) = end else { return Ok(None) };
        let mut path = vec![last];
        for layer in explored.layers.iter().rev().skip(1) {
            let here = &path[path.len() - 1];
            let (before, mut step) = (space.pre(&space.singleton(here)?)?, None);
            for (&source, set) in layer {
                let ends = (explored.states.intern(source), explored.states.intern(state));
                let edge = explored.found.edges.get(explored.edge_numbers.intern(ends));
                if step.is_none() && edge.is_some_and(|edge| space.contains(&edge.1, here)) {
                    step = space.pick(&space.and(set, &before)?).map(|model| (source, model));
                }
            }
            let (source, model) = step.ok_or_else(|| Error::internal("a layer of the search has no way back"))?;
            state = source;
            path.push(model);
        }
        path.reverse();
        Ok(Some(path))
    }

    fn reached<A: Automaton>(
        product: &mut Product<S>,
        automaton: &mut A,
        from: &S::Set,
    ) -> Result<Marks<A::Mark, S::Set>> {
        let (monitor, mut reading) = SetLetters::new(product);
        let arrived = reading.moves(monitor, automaton, automaton.start(), from)?;
        let explored = reading.explore_all(monitor, automaton, arrived, None)?;
        marks(reading.space, monitor, automaton, explored.states.values(), &explored.found.nodes, &explored.accepting)
    }

    fn unfold<A: Automaton>(
        product: &mut Product<S>,
        automaton: &mut A,
        from: &S::Set,
        within: &S::Set,
    ) -> Result<(S, Marks<A::Mark, S::Set>)> {
        let (monitor, mut reading) = SetLetters::new(product);
        let arrived = reading.moves(monitor, automaton, automaton.start(), &reading.space.and(from, within)?)?;
        let explored = reading.explore_all(monitor, automaton, arrived, Some(within))?;
        let (space, pairs) = reading.space.product(&explored.found)?;
        let accepting = explored.accepting.iter().zip(&pairs).map(|(set, pairs)| space.and(&space.lift(set)?, pairs));
        let accepting = accepting.collect::<Result<Vec<_>>>()?;
        let marks = marks(&space, monitor, automaton, explored.states.values(), &pairs, &accepting)?;
        Ok((space, marks))
    }

    fn starts(product: &mut Product<S>, term: Term) -> Result<S::Set> {
        let (monitor, mut reading) = SetLetters::new(product);
        reading.filter(&reading.space.all(), |cell| {
            let rest = monitor.step(term, cell)?;
            Ok(monitor.accepts(rest, cell)? || rest != Term::FALSE && cell.ahead(monitor, rest)?)
        })
    }

    fn read<T>(
        product: &mut Product<S>,
        _: &[Term],
        job: impl FnOnce(&mut dyn Reader<S::State>) -> Result<T>,
    ) -> Result<T> {
        job(&mut SetLetters::new(product))
    }

    fn heaviest(&self, to: &S::Set, weights: &Weights<S::Set>) -> Result<Option<Heaviest<S::State>>> {
        setwise_weighted::heaviest(self, to, weights)
    }

    fn rounds(&self, to: &S::Set, weights: &Weights<S::Set>, _: usize) -> Result<Box<dyn Rounds<S>>> {
        Ok(Box::new(SetRounds::new(self, to, weights)))
    }

    fn reversed(&self) -> Option<Self> {
        None
    }

    fn listed(&self) -> Option<Listed<'_, Self::State>> {
        None
    }
}
