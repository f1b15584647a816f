//! States packed into machine words.

use crate::base::Valuation;
use crate::model::system::{Domain, VarId, Variable};

/// Where the code of each variable lies. None lies across two words.
#[derive(Clone, Debug)]
pub(super) struct Packing {
    fields: Vec<Field>,
    /// How many words a state has.
    pub width: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Field {
    pub word: usize,
    pub shift: u32,
    /// Its bits, in place.
    pub mask: u64,
    pub domain: Domain,
}

impl Packing {
    pub fn new(variables: &[Variable]) -> Self {
        let mut packing = Self { fields: Vec::new(), width: 0 };
        packing.extend(variables.iter().map(|variable| variable.domain.clone()));
        packing
    }

    /// Adds variables, from a new word on.
    pub fn extend(&mut self, domains: impl Iterator<Item = Domain>) {
        let mut used = 0;
        self.width += 1;
        for domain in domains {
            let bits = domain.bits();
            if used + bits > u64::BITS {
                (self.width, used) = (self.width + 1, 0);
            }
            let shift = used % u64::BITS;
            let mask = u64::MAX.unbounded_shr(u64::BITS - bits) << shift;
            self.fields.push(Field { word: self.width - 1, shift, mask, domain });
            used += bits;
        }
    }

    pub fn field(&self, variable: VarId) -> &Field {
        &self.fields[variable.index()]
    }

    pub fn pack(&self, values: &[i64]) -> Vec<u64> {
        let mut state = vec![0; self.width];
        for (field, &value) in self.fields.iter().zip(values) {
            state[field.word] |= field.domain.code(value).unwrap_or_default() << field.shift;
        }
        state
    }

    pub fn unpack(&self, state: &[u64]) -> Valuation {
        self.fields.iter().map(|field| field.value(state)).collect()
    }

    pub fn unpack_into(&self, state: &[u64], values: &mut [i64]) {
        let fields = self.fields.iter().take_while(|field| field.word < state.len());
        values.iter_mut().zip(fields).for_each(|(value, field)| *value = field.value(state));
    }

    pub fn bits(&self, variables: &[VarId]) -> u32 {
        variables.iter().map(|&variable| self.field(variable).mask.count_ones()).sum()
    }

    /// A way to gather `variables`, which ascend, into one word. None if they do not fit.
    pub fn key(&self, variables: &[VarId]) -> Option<Key> {
        let (mut pieces, mut used) = (Vec::new(), 0);
        for group in variables.chunk_by(|&a, &b| self.field(a).word == self.field(b).word) {
            let mask = group.iter().fold(0, |mask, &variable| mask | self.field(variable).mask);
            let turn = (0..u64::BITS).find(|&turn| mask.rotate_left(turn) & used == 0)?;
            used |= mask.rotate_left(turn);
            pieces.push((self.field(group[0]).word, mask, turn));
        }
        Some(Key(pieces))
    }
}

impl Field {
    #[inline]
    pub fn code(&self, state: &[u64]) -> u64 {
        (state[self.word] & self.mask) >> self.shift
    }

    #[inline]
    pub fn value(&self, state: &[u64]) -> i64 {
        self.domain.value(self.code(state))
    }
}

/// Some bits of a state: for each word that has any, their mask and how far to turn them so that none overlap.
#[derive(Clone, Debug)]
pub(super) struct Key(Vec<(usize, u64, u32)>);

impl Key {
    #[inline]
    pub fn of(&self, state: &[u64]) -> u64 {
        match self.0[..] {
            [(word, mask, _)] => state[word] & mask,
            _ => self.0.iter().fold(0, |key, &(word, mask, turn)| key | (state[word] & mask).rotate_left(turn)),
        }
    }
}

/// Whether two states agree on all the words of the shorter.
#[inline(always)]
pub(super) fn same(a: &[u64], b: &[u64]) -> bool {
    a.iter().zip(b).fold(0, |difference, (a, b)| difference | a ^ b) == 0
}
