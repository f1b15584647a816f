//! A table over pairs of an automaton's state and a model's state.

use crate::base::{HashMap, StateId};

/// The values for one state of the automaton. Most have one pair or very many.
#[derive(Clone, Default)]
enum Row<V> {
    #[default]
    Empty,
    One(StateId, V),
    Few(Box<HashMap<StateId, V>>),
    Dense(Box<[V]>),
}

/// A row turns into an array once it has this share of the model's states.
const DENSE_FROM_ONE_IN: usize = 32;

/// Every pair has the default value until it is given another.
pub struct PairMap<V> {
    rows: Vec<Row<V>>,
    states: usize,
}

impl<V: Copy + Default> PairMap<V> {
    /// A table for a model of `states` states.
    pub fn new(states: usize) -> Self {
        Self { rows: Vec::new(), states }
    }

    /// The value for a pair.
    #[inline(always)]
    pub fn at(&mut self, row: u32, state: StateId) -> &mut V {
        if !matches!(self.rows.get(row as usize), Some(Row::Dense(_))) {
            return self.at_sparse(row as usize, state);
        }
        let Row::Dense(values) = &mut self.rows[row as usize] else { unreachable!("just seen") };
        &mut values[state.index()]
    }

    #[inline(never)]
    fn at_sparse(&mut self, row: usize, state: StateId) -> &mut V {
        self.make_room(row, state);
        match &mut self.rows[row] {
            Row::Dense(values) => &mut values[state.index()],
            Row::Few(values) => values.entry(state).or_default(),
            Row::One(_, value) => value,
            Row::Empty => unreachable!("room was made"),
        }
    }

    fn make_room(&mut self, row: usize, state: StateId) {
        if self.rows.len() <= row {
            self.rows.resize(row + 1, Row::Empty);
        }
        let row = &mut self.rows[row];
        let values: &mut dyn ExactSizeIterator<Item = (StateId, V)> = match row {
            Row::Empty => return *row = Row::One(state, V::default()),
            Row::One(only, value) if *only != state => &mut std::iter::once((*only, *value)),
            Row::Few(values) if values.len() * DENSE_FROM_ONE_IN >= self.states => {
                &mut std::mem::take(&mut **values).into_iter()
            }
            _ => return,
        };
        *row = if (values.len() + 7) * DENSE_FROM_ONE_IN >= self.states {
            let mut dense = vec![V::default(); self.states];
            values.for_each(|(state, value)| dense[state.index()] = value);
            Row::Dense(dense.into())
        } else {
            Row::Few(Box::new(values.collect()))
        };
    }
}

/// A [`PairMap`] of values of `BITS` bits, packed so that those of a large model stay in the cache.
pub struct Packed<const BITS: usize>(PairMap<u32>);

impl<const BITS: usize> Packed<BITS> {
    const PER_WORD: usize = 32 / BITS;
    const MASK: u32 = (1 << BITS) - 1;

    /// A table of zeros for a model of `states` states.
    pub fn new(states: usize) -> Self {
        Self(PairMap::new(states.div_ceil(Self::PER_WORD)))
    }

    #[inline(always)]
    fn word(&mut self, row: u32, state: StateId) -> (&mut u32, usize) {
        (self.0.at(row, StateId::new(state.index() / Self::PER_WORD)), state.index() % Self::PER_WORD * BITS)
    }

    #[inline(always)]
    pub fn get(&mut self, row: u32, state: StateId) -> u32 {
        let (word, shift) = self.word(row, state);
        *word >> shift & Self::MASK
    }

    /// Sets the value for a pair, and gives the one before.
    #[inline(always)]
    pub fn replace(&mut self, row: u32, state: StateId, value: u32) -> u32 {
        let (word, shift) = self.word(row, state);
        std::mem::replace(word, *word & !(Self::MASK << shift) | value << shift) >> shift & Self::MASK
    }
}
