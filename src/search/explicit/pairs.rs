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

    /// The values of a row by state, if it is an array.
    pub fn dense_row(&self, row: u32) -> &[V] {
        if let Some(Row::Dense(values)) = self.rows.get(row as usize) { values } else { &[] }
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

/// A [`PairMap`] of values of `BITS` bits, packed so that a large model's search misses the cache less.
pub struct Packed<const BITS: usize> {
    /// For each state of the model, its values in the first rows that were used. Most searches have no others.
    first_rows: Vec<u32>,
    /// For each row, 1 more than its place among the first, or 0.
    places: Vec<u8>,
    placed: u8,
    /// For the other rows, the values of neighbouring states in one word.
    other_rows: PairMap<u32>,
}

impl<const BITS: usize> Packed<BITS> {
    const PER_WORD: usize = 32 / BITS;
    const MASK: u32 = (1 << BITS) - 1;

    /// A table of zeros for a model of `states` states.
    pub fn new(states: usize) -> Self {
        let other_rows = PairMap::new(states.div_ceil(Self::PER_WORD));
        Self { first_rows: vec![0; states], places: Vec::new(), placed: 0, other_rows }
    }

    /// The array that most values of a state are in, for [`Graph::prefetch`](crate::base::Graph::prefetch).
    pub fn by_state(&self) -> &[u32] {
        &self.first_rows
    }

    #[inline(always)]
    fn word(&mut self, row: u32, state: StateId) -> (&mut u32, usize) {
        let mut place = self.places.get(row as usize).copied().unwrap_or(0);
        if place == 0 && usize::from(self.placed) < Self::PER_WORD {
            self.placed += 1;
            self.places.resize(self.places.len().max(row as usize + 1), 0);
            (self.places[row as usize], place) = (self.placed, self.placed);
        }
        if place > 0 {
            return (&mut self.first_rows[state.index()], usize::from(place - 1) * BITS);
        }
        (self.other_rows.at(row, StateId::new(state.index() / Self::PER_WORD)), state.index() % Self::PER_WORD * BITS)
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
