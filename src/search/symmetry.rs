//! How the swaps of a system's instances act on it. Here an instance is a *member*, and only its number.

use std::ops::Range;

use smallvec::SmallVec;

use crate::base::{HashMap, Interner, Label, State, Valuation};
use crate::model::system::VarId;

/// An instance that can be swapped with others.
pub type Member = u16;

/// For each member, the one that it becomes.
pub type Renaming = Vec<Member>;

/// A set of variables and inputs whose values are renamed alike, by the number of the first.
pub type Sort = u32;

/// Something that a swap may move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Leaf {
    Variable(VarId),
    Input(VarId),
    /// A fairness constraint. Those of justice come first.
    Constraint(usize),
    /// A value, wherever the variables of a sort hold it.
    Value(Sort, i64),
}

/// What a leaf is to its members, as `pc` is of `t[3]`, or `link` of `1` and `2`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Role {
    /// The leaves of one kind differ only in their owners.
    pub kind: usize,
    /// One or two members; for a value or a constraint, one.
    pub owners: SmallVec<[Member; 2]>,
}

/// All the ways to rename the members within each of some sets.
#[derive(Clone, Debug, Default)]
pub struct Symmetry {
    /// The sets, one after the other. Each has two members or more.
    pub sets: Vec<Range<usize>>,
    /// The leaves that have owners, in order.
    pub roles: Vec<(Leaf, Role)>,
    sorts: HashMap<Leaf, Sort>,
    leaves: HashMap<Role, Leaf>,
}

/// The renaming of so many members that changes nothing.
pub fn identity(members: usize) -> Renaming {
    (0..members as Member).collect()
}

/// The renaming that undoes `renaming`.
pub fn inverse(renaming: &[Member]) -> Renaming {
    let mut inverse = renaming.to_vec();
    renaming.iter().zip(0..).for_each(|(&image, member)| inverse[usize::from(image)] = member);
    inverse
}

/// The renaming that does `first` and then `second`.
pub fn composed(first: &[Member], second: &[Member]) -> Renaming {
    first.iter().map(|&member| second[usize::from(member)]).collect()
}

impl Symmetry {
    /// `sorts` has that of each variable and input that has one. None if two leaves have the same role.
    pub fn new(sets: Vec<Range<usize>>, mut roles: Vec<(Leaf, Role)>, sorts: HashMap<Leaf, Sort>) -> Option<Self> {
        roles.sort_unstable_by_key(|(leaf, _)| *leaf);
        let leaves = HashMap::from_iter(roles.iter().map(|(leaf, role)| (role.clone(), *leaf)));
        (leaves.len() == roles.len()).then_some(Self { sets, roles, sorts, leaves })
    }

    /// How many members there are.
    pub fn members(&self) -> usize {
        self.sets.last().map_or(0, |last| last.end)
    }

    /// The members of each set.
    pub fn whole(&self) -> Vec<Vec<Member>> {
        self.sets.iter().map(|set| (set.start as Member..set.end as Member).collect()).collect()
    }

    /// The set that has `member`.
    pub fn set_of(&self, member: Member) -> Range<usize> {
        self.sets[self.sets.partition_point(|set| set.end <= member.into())].clone()
    }

    /// The role of `leaf`, if some swap moves it.
    pub fn role(&self, leaf: Leaf) -> Option<&Role> {
        self.roles.binary_search_by_key(&leaf, |(leaf, _)| *leaf).ok().map(|index| &self.roles[index].1)
    }

    /// The leaf that `value` is when `holder`, a variable or an input, has it.
    pub fn value(&self, holder: Leaf, value: i64) -> Option<Leaf> {
        self.sorts.get(&holder).map(|&sort| Leaf::Value(sort, value))
    }

    /// The fairness constraints that have an owner: the position of each, its kind and its owner.
    pub fn constraints(&self) -> impl Iterator<Item = (usize, usize, Member)> {
        self.roles.iter().filter_map(|(leaf, role)| match *leaf {
            Leaf::Constraint(index) => Some((index, role.kind, role.owners[0])),
            _ => None,
        })
    }

    /// What `leaf` becomes.
    pub fn image(&self, leaf: Leaf, renaming: &[Member]) -> Leaf {
        let Some(Role { kind, owners }) = self.role(leaf) else { return leaf };
        self.leaves[&Role { kind: *kind, owners: owners.iter().map(|&it| renaming[usize::from(it)]).collect() }]
    }

    /// What `state` becomes.
    pub fn renamed(&self, state: &State, renaming: &[Member]) -> State {
        State::new(self.valuation(state.numbers(), Leaf::Variable, renaming))
    }

    /// What the inputs of a step become.
    pub fn relabelled(&self, label: &Label, renaming: &[Member]) -> Label {
        Label(self.valuation(&label.0, Leaf::Input, renaming))
    }

    fn valuation(&self, values: &[i64], leaf: fn(VarId) -> Leaf, renaming: &[Member]) -> Valuation {
        let mut renamed = Valuation::from(values);
        for (holder, &value) in (0..).map(VarId::new).map(leaf).zip(values) {
            if let Leaf::Variable(place) | Leaf::Input(place) = self.image(holder, renaming) {
                renamed[place.index()] = match self.value(holder, value).map(|it| self.image(it, renaming)) {
                    Some(Leaf::Value(_, image)) => image,
                    _ => value,
                };
            }
        }
        renamed
    }

    /// The renamings that keep each member within its one of `sets`, and move no other. Members get new numbers.
    pub fn within(&self, sets: &[Vec<Member>]) -> Self {
        let (mut places, mut ranges, mut count) = (vec![None; self.members()], Vec::new(), 0);
        for (index, set) in sets.iter().enumerate() {
            set.iter().zip(count..).for_each(|(&old, new)| places[usize::from(old)] = Some((index, new as Member)));
            count = ranges.push_mut(count..count + set.len()).end;
        }
        let mut kinds = Interner::default();
        let narrowed = |(leaf, Role { kind, owners }): &(Leaf, Role)| {
            let places = || owners.iter().map(|&owner| places[usize::from(owner)].ok_or(owner));
            let kind = kinds.intern((*kind, Vec::from_iter(places().map(|place| place.map(|(set, _)| set)))));
            let owners = SmallVec::from_iter(places().flatten().map(|(_, owner)| owner));
            (!owners.is_empty()).then_some((*leaf, Role { kind, owners }))
        };
        let roles = self.roles.iter().filter_map(narrowed).collect();
        Self::new(ranges, roles, self.sorts.clone()).expect("leaves that differed still do")
    }
}
