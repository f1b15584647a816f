//! Sparse sets of small numbers.

use smallvec::SmallVec;

/// The blocks of 64 numbers that have a member, in order, each with its bits.
#[derive(Clone, Default)]
pub struct Exits(SmallVec<[(u32, u64); 1]>);

impl Exits {
    pub fn of(member: u32) -> Self {
        Self([(member / 64, 1 << (member % 64))].into())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// About the work of going through it.
    pub fn cost(&self) -> usize {
        1 + self.0.len()
    }

    #[inline]
    fn bits(&self, block: u32) -> u64 {
        match self.0.get(block as usize) {
            Some(&(own, bits)) if own == block => bits,
            _ => self.0.binary_search_by_key(&block, |it| it.0).map_or(0, |at| self.0[at].1),
        }
    }

    pub fn contains(&self, member: u32) -> bool {
        self.bits(member / 64) >> (member % 64) & 1 == 1
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(|it| it.1.count_ones() as usize).sum()
    }

    /// How many members are below `number`.
    pub fn rank(&self, number: u32) -> usize {
        let below =
            |&(block, bits): &(u32, u64)| if block < number / 64 { bits } else { bits & !(!0 << (number % 64)) };
        self.0.iter().take_while(|it| it.0 <= number / 64).map(|it| below(it).count_ones() as usize).sum()
    }

    /// Adds the members of `more` that are not `known`.
    pub fn add(&mut self, more: &Self, known: &Self) {
        for &(block, bits) in &more.0 {
            match (bits & !known.bits(block), &mut self.0) {
                (0, _) => {}
                (new, own) => match own.binary_search_by_key(&block, |it| it.0) {
                    Ok(at) => own[at].1 |= new,
                    Err(at) => own.insert(at, (block, new)),
                },
            }
        }
    }

    pub fn members(&self) -> impl Iterator<Item = u32> {
        self.0.iter().flat_map(|&(block, bits)| {
            let rests = std::iter::successors(Some(bits), |rest| Some(rest & (rest - 1)).filter(|&rest| rest != 0));
            rests.map(move |rest| 64 * block + rest.trailing_zeros())
        })
    }
}
