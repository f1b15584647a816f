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
    #[inline]
    pub fn at(&mut self, row: u32, state: StateId) -> &mut V {
        if !matches!(self.rows.get(row as usize), Some(Row::Dense(_))) {
            self.make_room(row as usize, state);
        }
        match &mut self.rows[row as usize] {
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
