//! The one state that stands for all that renamings turn into each other.
//!
//! Members are sorted by a hash of their variables, refined by that of the members that they are tied to. Members with
//! one hash are mostly twins, whose order does not matter. Otherwise each is tried first, as in McKay's nauty, and the
//! least result counts. If two hashes met by chance, a class would have two such states, which harms no verdict.

use num_bigint::BigUint;

use super::layout::{Layout, Tie};
use crate::base::{Result, budget, mix};
use crate::search::symmetry::{Member, Renaming, identity};

/// Up to this many members, counting the lesser ones is quicker than sorting, as it takes no branch.
const FEW: usize = 12;

/// The working memory of one thread.
#[derive(Default)]
pub(super) struct Canon {
    /// The result, and the renaming that gives it.
    pub state: Vec<u64>,
    pub renaming: Renaming,
    colours: Vec<u64>,
    earlier: Vec<u64>,
    ties: Vec<Tie>,
    /// The members of each set by colour, and the place of each in that order.
    order: Vec<Member>,
    ranks: Renaming,
    /// The colours and the state at the first leaf of the search.
    first: Option<(u64, Vec<u64>)>,
    image: Vec<u64>,
    /// Numbers whose product is how many renamings leave the state as it is.
    factors: Vec<usize>,
}

impl Canon {
    pub fn new(layout: &Layout) -> Self {
        let (members, words) = (layout.sets.last().map_or(0, |last| last.end), vec![0; layout.width()]);
        let (renaming, order, ranks, colours) =
            (identity(members), identity(members), identity(members), vec![0; members]);
        Self { state: words.clone(), image: words, renaming, order, ranks, colours, ..Self::default() }
    }

    /// Finds the representative of `state`.
    #[inline]
    pub fn find(&mut self, layout: &Layout, state: &[u64]) -> Result<()> {
        layout.colour(state, &mut self.colours, &mut self.ties);
        if !self.ties.is_empty() {
            return self.search_afresh(layout, state);
        }
        self.sort(layout);
        std::mem::swap(&mut self.renaming, &mut self.ranks);
        layout.rename(state, |member| self.renaming[usize::from(member)], &mut self.state);
        Ok(())
    }

    /// Puts the representative of each of `states` in its place.
    pub fn replace_all(&mut self, layout: &Layout, states: &mut [u64]) -> Result<()> {
        for state in states.chunks_exact_mut(self.state.len()) {
            self.find(layout, state)?;
            state.iter_mut().zip(&self.state).for_each(|(word, found)| *word = *found);
            budget::tick(2 * layout.work() + self.colours.len() / 2)?;
        }
        Ok(())
    }

    /// How many renamings leave `state` as it is.
    pub fn automorphisms(&mut self, layout: &Layout, state: &[u64]) -> Result<BigUint> {
        layout.colour(state, &mut self.colours, &mut self.ties);
        self.search_afresh(layout, state)?;
        budget::tick(3 * self.factors.len())?;
        Ok(self.factors.iter().product())
    }

    /// Fills `ranks`. Members of one colour keep their order.
    #[inline]
    fn sort(&mut self, layout: &Layout) {
        for set in &layout.sets {
            let (colours, ranks) = (&self.colours[set.clone()], &mut self.ranks[set.clone()]);
            if set.len() <= FEW {
                ranks.fill(set.start as Member);
                for (later, colour) in colours.iter().enumerate() {
                    let mut passed = 0;
                    for (rank, other) in ranks[..later].iter_mut().zip(colours) {
                        *rank += Member::from(colour < other);
                        passed += Member::from(colour >= other);
                    }
                    ranks[later] += passed;
                }
            } else {
                let order = &mut self.order[set.clone()];
                order.iter_mut().zip(set.start as Member..).for_each(|(place, member)| *place = member);
                order.sort_by_key(|&member| colours[usize::from(member) - set.start]);
                order
                    .iter()
                    .zip(set.start as Member..)
                    .for_each(|(&it, rank)| ranks[usize::from(it) - set.start] = rank);
            }
        }
    }

    /// Sorts and splits the colours until the ties tell no more members apart.
    fn refine(&mut self, layout: &Layout) -> Result<()> {
        let mut count = 0;
        loop {
            budget::tick(3 + self.colours.len() + self.ties.len())?;
            self.sort(layout);
            self.ranks.iter().zip(0..).for_each(|(&rank, member)| self.order[usize::from(rank)] = member);
            let colour = |member: &Member| self.colours[usize::from(*member)];
            let cells =
                |set: &std::ops::Range<usize>| self.order[set.clone()].chunk_by(|a, b| colour(a) == colour(b)).count();
            if std::mem::replace(&mut count, layout.sets.iter().map(cells).sum()) >= count
                || count == self.colours.len()
            {
                return Ok(());
            }
            self.earlier.clone_from(&self.colours);
            for tie in &self.ties {
                let whole =
                    tie.members().iter().fold(tie.colour, |hash, &it| mix(hash ^ self.earlier[usize::from(it)]));
                for (&member, position) in tie.members().iter().zip(1..) {
                    let colour = &mut self.colours[usize::from(member)];
                    *colour = colour.wrapping_add(whole.rotate_left(21 * position));
                }
            }
        }
    }

    fn search_afresh(&mut self, layout: &Layout, state: &[u64]) -> Result<()> {
        self.first = None;
        self.factors.clear();
        self.search(layout, state, 0).map(drop)
    }

    /// Visits the leaves under the present colours, after so many `choices`. Says whether one is like the first leaf,
    /// so that the others are like some that were seen.
    fn search(&mut self, layout: &Layout, state: &[u64], choices: usize) -> Result<bool> {
        self.refine(layout)?;
        let is_first = self.first.is_none();
        let Some((set, cell)) = self.open_cell(layout, state) else { return Ok(self.leaf(layout, state, choices)) };
        budget::mark("members are tried in turn");
        let (colours, mut alike, mut tried) = (self.colours.clone(), 0, Vec::<(Member, bool)>::new());
        for member in cell {
            budget::tick(layout.work() * (1 + tried.len()))?;
            let is_alike = match tried.iter().find(|(other, _)| layout.are_twins(state, set, [member, *other])) {
                Some(&(_, is_alike)) => is_alike,
                None => {
                    self.colours.clone_from(&colours);
                    self.colours[usize::from(member)] = mix(colours[usize::from(member)] ^ choices as u64);
                    let is_alike = self.search(layout, state, choices + 1)?;
                    tried.push_mut((member, is_alike)).1
                }
            };
            if is_alike && !is_first {
                return Ok(true);
            }
            alike += usize::from(is_alike);
        }
        self.factors.extend(is_first.then_some(alike));
        Ok(is_first)
    }

    /// The members of each colour, with the position of their set.
    fn cells<'a>(&'a self, layout: &'a Layout) -> impl Iterator<Item = (usize, &'a [Member])> {
        let are_alike = |a: &Member, b: &Member| self.colours[usize::from(*a)] == self.colours[usize::from(*b)];
        let sets = layout.sets.iter().enumerate();
        sets.flat_map(move |(index, set)| self.order[set.clone()].chunk_by(are_alike).map(move |cell| (index, cell)))
    }

    /// The first members of one colour whose order matters.
    fn open_cell(&self, layout: &Layout, state: &[u64]) -> Option<(usize, Vec<Member>)> {
        let is_tied = |member| self.ties.iter().any(|tie| tie.members().contains(&member));
        let is_open = |&(set, cell): &(usize, &[Member])| {
            cell.len() > 1
                && is_tied(cell[0])
                && !cell[1..].iter().all(|&it| layout.are_twins(state, set, [cell[0], it]))
        };
        self.cells(layout).find(is_open).map(|(set, cell)| (set, cell.to_vec()))
    }

    fn leaf(&mut self, layout: &Layout, state: &[u64], choices: usize) -> bool {
        layout.rename(state, |member| self.ranks[usize::from(member)], &mut self.image);
        if self.first.is_none() || self.image < self.state {
            self.state.clone_from(&self.image);
            self.renaming.clone_from(&self.ranks);
        }
        let colours = self.colours.iter().fold(0, |sum, &colour| mix(colour).wrapping_add(sum));
        if let Some(first) = &self.first {
            return (colours, &self.image) == (first.0, &first.1);
        }
        let mut factors = std::mem::take(&mut self.factors);
        factors.extend(self.cells(layout).flat_map(|(_, twins)| 2..=twins.len()));
        (self.factors, self.first) = (factors, (choices > 0).then(|| (colours, self.image.clone())));
        true
    }
}
