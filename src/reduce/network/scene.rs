//! A few cells of a network, and what is known of the rest.

use smallvec::{SmallVec, smallvec};

use crate::model::network::{INFINITY, Network, plus};

/// The value of a variable: its code in a finite domain, or for an index a member, [`AWAY`] or one from [`NOBODY`] up.
pub type Code = u16;
/// The values of a cell's variables.
pub type Cell = SmallVec<[Code; 12]>;
/// The least and the greatest value that a number may have.
pub type Range = (i64, i64);

/// How many members a scene may have.
pub const MAX_MEMBERS: usize = 24;
/// An index of a cell that is no member.
pub const AWAY: Code = 64;
/// The codes of the indices below 0 lie just below this, and those from the number of cells up start here.
pub const NOBODY: Code = 128;

/// How many cells there are of some kind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Amount {
    pub least: u16,
    /// Whether there may be any number more.
    pub is_open: bool,
}

impl Amount {
    pub const ONE: Self = Self { least: 1, is_open: false };
    /// As many as one likes.
    pub const PLENTY: Self = Self { least: 10_000, is_open: true };

    pub fn range(self) -> Range {
        (self.least.into(), if self.is_open { INFINITY } else { self.least.into() })
    }

    pub fn plus(self, other: Self) -> Self {
        Self { least: (self.least + other.least).min(Self::PLENTY.least), is_open: self.is_open || other.is_open }
    }

    pub fn less_one(self) -> Self {
        if self == Self::PLENTY { self } else { Self { least: self.least.saturating_sub(1), ..self } }
    }

    /// The same, where all numbers from `limit` up are alike.
    pub fn capped(self, limit: u16) -> Self {
        if self.least < limit { self } else { Self { least: limit, is_open: true } }
    }

    /// The amounts that are [`Self::capped`] at `limit`, and that it may be.
    pub fn cases(self, limit: u16) -> impl Iterator<Item = Self> + Clone {
        let last = if self.is_open { limit } else { self.least.min(limit) };
        (self.least.min(limit)..=last).map(move |least| Self { least, is_open: least == limit })
    }
}

/// The cells that are no members.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Rest {
    /// Any number of cells, anywhere.
    Unknown,
    /// They lie in the `gaps` before, between and after the members, whose `order` is from cell 0 up.
    Line { order: SmallVec<[u8; 8]>, gaps: SmallVec<[Amount; 6]> },
    /// There are so many of each kind, sorted. The first `fixed` members are the cells with those numbers.
    Crowd { fixed: u8, kinds: Vec<(Cell, Amount)> },
}

/// The shared variables and some cells, its *members*, which are numbered as they join it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Scene {
    pub members: usize,
    /// The shared variables, and then the cell of each member.
    pub codes: SmallVec<[Code; 32]>,
    /// The member that each name of a property stands for.
    pub named: SmallVec<[u8; 8]>,
    pub rest: Rest,
}

/// Where the variables of a network are in a scene.
#[derive(Clone)]
pub struct Layout {
    pub shared: usize,
    pub width: usize,
    /// The slots of the indices among the shared variables, and in a cell.
    pointers: Vec<usize>,
    links: Vec<usize>,
}

impl Layout {
    pub fn of(network: &Network) -> Self {
        let indices = |is_local| network.state(is_local).filter(|it| it.1.is_index()).map(|it| it.1.slot).collect();
        let [shared, width] = [false, true].map(|is_local| network.state(is_local).count());
        Self { shared, width, pointers: indices(false), links: indices(true) }
    }

    /// Where the cell of `member` is.
    pub fn cell(&self, member: usize) -> std::ops::Range<usize> {
        self.shared + member * self.width..self.shared + (member + 1) * self.width
    }

    /// Where the indices are in a scene with so many `members`.
    pub fn indices(&self, members: usize) -> impl Iterator<Item = usize> {
        let links =
            (0..members).flat_map(move |member| self.links.iter().map(move |slot| self.cell(member).start + slot));
        self.pointers.iter().copied().chain(links)
    }

    /// The scene with no members, whose variables are not to be read.
    pub fn blank(&self, rest: Rest) -> Scene {
        Scene { members: 0, codes: smallvec![0; self.shared], named: SmallVec::new(), rest }
    }
}

fn total(amounts: impl IntoIterator<Item = Amount>, members: usize) -> Range {
    let add = |(low, high), (least, most)| (low + least, plus(high, most));
    amounts.into_iter().map(Amount::range).fold((members as i64, members as i64), add)
}

impl Scene {
    /// Adds a member with `cell`, and leaves the rest as it is.
    pub fn push(&mut self, cell: &[Code]) {
        self.members += 1;
        self.codes.extend_from_slice(cell);
    }

    pub fn kinds(&self) -> &[(Cell, Amount)] {
        if let Rest::Crowd { kinds, .. } = &self.rest { kinds } else { &[] }
    }

    /// How many of its crowd have `cell`.
    pub fn amount(&self, cell: &Cell) -> Amount {
        self.kinds().iter().find(|kind| kind.0 == *cell).map(|kind| kind.1).unwrap_or_default()
    }

    /// Makes a member of one in a crowd of the kind with that number.
    pub fn take(&mut self, kind: usize) {
        let Rest::Crowd { kinds, .. } = &mut self.rest else { return };
        kinds[kind].1 = kinds[kind].1.less_one();
        self.members += 1;
        self.codes.extend_from_slice(&kinds[kind].0);
    }

    /// Undoes [`Self::take`] of a kind that had that `amount`.
    pub fn put_back(&mut self, kind: usize, amount: Amount) {
        let Rest::Crowd { kinds, .. } = &mut self.rest else { return };
        kinds[kind].1 = amount;
        self.members -= 1;
        self.codes.truncate(self.codes.len() - kinds[kind].0.len());
    }

    /// How many cells there are.
    pub fn size(&self) -> Range {
        match &self.rest {
            Rest::Unknown => (self.members as i64, INFINITY),
            Rest::Line { gaps, .. } => total(gaps.iter().copied(), self.members),
            Rest::Crowd { kinds, .. } => total(kinds.iter().map(|kind| kind.1), self.members),
        }
    }

    fn place(order: &[u8], member: usize) -> usize {
        order.iter().position(|&it| usize::from(it) == member).expect("each member is in the order")
    }

    /// The number of a member's cell.
    pub fn before(&self, member: usize) -> Range {
        match &self.rest {
            Rest::Unknown => (0, INFINITY),
            Rest::Line { order, gaps } => {
                let place = Self::place(order, member);
                total(gaps[..=place].iter().copied(), place)
            }
            Rest::Crowd { fixed, .. } if member < (*fixed).into() => (member as i64, member as i64),
            Rest::Crowd { fixed, .. } => ((*fixed).into(), INFINITY),
        }
    }

    /// How many cells come after a member's.
    pub fn after(&self, member: usize) -> Range {
        let Rest::Line { order, gaps } = &self.rest else { return (0, INFINITY) };
        let place = Self::place(order, member);
        total(gaps[place + 1..].iter().copied(), self.members - place - 1)
    }

    /// The number of one member's cell less that of another, if their order is known.
    pub fn distance(&self, member: usize, other: usize) -> Option<Range> {
        let Rest::Line { order, gaps } = &self.rest else { return (member == other).then_some((0, 0)) };
        let (to, from) = (Self::place(order, member), Self::place(order, other));
        let (low, high) = total(gaps[to.min(from) + 1..=to.max(from)].iter().copied(), to.abs_diff(from));
        Some(if to < from { (-high, -low) } else { (low, high) })
    }

    /// The scene with only the members `kept`, in that order, and no names. Its rest is still to be set.
    pub fn with_only(&self, kept: &[u8], layout: &Layout) -> Self {
        let mut codes = SmallVec::from_slice(&self.codes[..layout.shared]);
        kept.iter().for_each(|&member| codes.extend_from_slice(&self.codes[layout.cell(member.into())]));
        for slot in layout.indices(kept.len()) {
            if codes[slot] < AWAY {
                codes[slot] = kept.iter().position(|&it| Code::from(it) == codes[slot]).map_or(AWAY, |it| it as Code);
            }
        }
        Self { members: kept.len(), codes, named: SmallVec::new(), rest: Rest::Unknown }
    }

    /// The same with its names, which stand for members that are `kept`.
    pub fn with_named(&self, kept: &[u8], layout: &Layout) -> Self {
        let named = self.named.iter().map(|&member| Self::place(kept, member.into()) as u8).collect();
        Self { named, ..self.with_only(kept, layout) }
    }

    /// The *view* that has only the members `kept`, with its names if `is_named`. Scenes that differ only in how their
    /// members are numbered have the same one. In a line, all gaps from `gap` cells up are alike.
    pub fn view(&self, kept: &[u8], is_named: bool, layout: &Layout, gap: u16) -> Self {
        let only = |kept: &[u8]| if is_named { self.with_named(kept, layout) } else { self.with_only(kept, layout) };
        let Rest::Line { order, gaps } = &self.rest else {
            return least_order(&mut SmallVec::from_slice(kept), 0, &only);
        };
        let (mut sorted, mut merged) = (SmallVec::<[u8; 8]>::new(), SmallVec::<[Amount; 6]>::from_slice(&gaps[..1]));
        for (member, &after) in order.iter().zip(&gaps[1..]) {
            if kept.contains(member) {
                sorted.push(*member);
                merged.push(after);
            } else if let Some(last) = merged.last_mut() {
                *last = last.plus(Amount::ONE).plus(after).capped(gap);
            }
        }
        Self { rest: Rest::Line { order: (0..kept.len() as u8).collect(), gaps: merged }, ..only(&sorted) }
    }
}

/// The least scene that `make` gives for an order of `members` that keeps those before `from` in their places.
fn least_order(members: &mut SmallVec<[u8; 8]>, from: usize, make: &impl Fn(&[u8]) -> Scene) -> Scene {
    if from + 1 >= members.len() {
        return make(members);
    }
    let each = (from..members.len()).map(|other| {
        members.swap(from, other);
        let scene = least_order(members, from + 1, make);
        members.swap(from, other);
        scene
    });
    each.min().expect("there are two members or more")
}
