//! Sets of states as the letters of a monitor.
//!
//! A set is read as one letter while all its states agree on the probes that the monitor asks about, and is split by
//! the first probe on which they differ. So only the letters that the monitor tells apart, and that the model has, are made.

use super::{Product, Searchable, Space};
use crate::base::{HashMap, Result, budget};
use crate::monitor::{Automaton, Letter, Monitor, Probe, Term};

/// For each term asked about: the states for which it is known whether it can reach acceptance, and those where it can.
pub struct Memo<Set>(pub(super) HashMap<u32, (Set, Set)>);

impl<Set> Default for Memo<Set> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

/// Presents sets of states to a monitor as letters.
pub(super) struct SetLetters<'a, S: Space> {
    pub space: &'a S,
    pub probes: &'a [S::Set],
    pub ahead: &'a mut Memo<S::Set>,
    can_reach: CanReach<S>,
    cells: u32,
}

/// Gives the states from which a term accepts some path of one or more steps. It is exact at least within the set given.
type CanReach<S> = fn(&mut SetLetters<S>, &mut Monitor, Term, &<S as Space>::Set) -> Result<<S as Space>::Set>;

/// A set of states being read. It shrinks to those that give the answers given so far.
pub(super) struct Cell<'b, 'a, S: Space> {
    reading: &'b mut SetLetters<'a, S>,
    states: S::Set,
    /// The parts that were split off.
    rest: &'b mut Vec<S::Set>,
    key: u32,
}

impl<S: Space> Cell<'_, '_, S> {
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

impl<S: Space> Letter for Cell<'_, '_, S> {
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
        let yes = (self.reading.can_reach)(self.reading, monitor, term, &self.states)?;
        self.answer(&yes)
    }
}

/// Sets of model states by state of the automaton, in the order of those.
pub(super) type Layer<Set> = std::collections::BTreeMap<u32, Set>;

impl<'a, S: Space> SetLetters<'a, S> {
    pub fn new(product: &'a mut Product<S>, can_reach: CanReach<S>) -> (&'a mut Monitor, Self)
    where
        S: Searchable<Memo = Memo<<S as Space>::Set>>,
    {
        let Product { space, monitor, probes, memo, .. } = product;
        monitor.change_alphabet(None);
        (monitor, Self { space, probes, ahead: memo, can_reach, cells: 0 })
    }

    /// A key that no letter has had.
    pub fn new_key(&mut self) -> u32 {
        self.cells += 1;
        self.cells
    }

    /// Splits `states` into parts on which `read` gives one result.
    pub fn split<T>(
        &mut self,
        states: &S::Set,
        mut read: impl FnMut(&mut Cell<S>) -> Result<T>,
    ) -> Result<Vec<(S::Set, T)>> {
        let (mut rest, mut parts) =
            (Vec::from_iter((!self.space.is_empty(states)).then(|| states.clone())), Vec::new());
        while let Some(states) = rest.pop() {
            budget::tick(20)?;
            let mut cell = Cell { key: self.new_key(), reading: self, states, rest: &mut rest };
            let result = read(&mut cell)?;
            parts.push((cell.states, result));
        }
        Ok(parts)
    }

    /// The part of `states` on which `holds`.
    pub fn filter(&mut self, states: &S::Set, holds: impl FnMut(&mut Cell<S>) -> Result<bool>) -> Result<S::Set> {
        let mut parts = self.split(states, holds)?.into_iter().filter(|part| part.1);
        parts.try_fold(self.space.none(), |all, (part, _)| self.space.or(&all, &part))
    }

    pub fn add(&self, layer: &mut Layer<S::Set>, state: u32, set: S::Set) -> Result<()> {
        let joined = layer.get(&state).map_or(Ok(set.clone()), |known| self.space.or(known, &set))?;
        layer.insert(state, joined);
        Ok(())
    }

    /// Where `automaton` goes from `source` on arriving at `states`.
    pub fn moves(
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

    /// The states at which a trace starts that `term` accepts.
    pub fn starts(&mut self, monitor: &mut Monitor, term: Term) -> Result<S::Set> {
        self.filter(&self.space.all(), |cell| {
            let rest = monitor.step(term, cell)?;
            Ok(monitor.accepts(rest, cell)? || rest != Term::FALSE && cell.ahead(monitor, rest)?)
        })
    }
}
