//! Where the variables of each member lie in a packed state, so that members are compared and renamed in few steps.

use std::ops::Range;

use smallvec::SmallVec;

use super::packing::{Field, Packing};
use crate::base::{HashMap, Interner, mix};
use crate::model::system::{System, VarId};
use crate::search::symmetry::{Leaf, Member, Role, Symmetry};

/// A word of a state, and a shift in it.
type Place = (u32, u32);

/// Bits that each member of a set has, and that name no member. Variables that always lie side by side share one.
struct Column {
    mask: u64,
    places: Vec<Place>,
}

/// A variable that has two owners, or whose value may name a member.
struct Link {
    place: Place,
    mask: u64,
    owners: SmallVec<[Member; 2]>,
    /// A hash of its kind.
    colour: u64,
    /// Its image is in [`Layout::places`], at this position plus each owner times its stride.
    offset: isize,
    strides: [isize; 2],
    /// Where the meanings of its codes start in [`Layout::names`], if some name members.
    names: Option<usize>,
}

/// What a code means.
#[derive(Clone, Copy)]
struct Name {
    member: Option<Member>,
    /// The code that names another member in the same way is in [`Layout::codes`], at this position plus that member.
    offset: isize,
}

/// Members that a variable ties together in some state.
#[derive(Clone, Copy)]
pub(super) struct Tie {
    /// A hash of all but the members.
    pub colour: u64,
    members: [Member; 3],
    count: usize,
}

impl Tie {
    pub fn members(&self) -> &[Member] {
        &self.members[..self.count]
    }
}

pub(super) struct Layout {
    pub sets: Vec<Range<usize>>,
    /// Those of each set.
    columns: Vec<Vec<Column>>,
    links: Vec<Link>,
    places: Vec<Place>,
    names: Vec<Name>,
    codes: Vec<u64>,
    /// The bits that no renaming changes.
    fixed: Vec<u64>,
    work: usize,
}

#[inline(always)]
fn read(state: &[u64], (word, shift): Place, mask: u64) -> u64 {
    state[word as usize] >> shift & mask
}

fn place(field: &Field) -> Place {
    (field.word as u32, field.shift)
}

impl Layout {
    pub fn new(system: &System, packing: &Packing, symmetry: &Symmetry) -> Self {
        let (links, places, names, codes) = Default::default();
        let (columns, fixed) = (symmetry.sets.iter().map(|_| Vec::new()).collect(), vec![u64::MAX; packing.width]);
        let mut layout = Self { sets: symmetry.sets.clone(), columns, links, places, names, codes, fixed, work: 0 };
        let (mut kinds, mut variables) = (Interner::default(), Vec::<Vec<_>>::new());
        for variable in (0..system.variables.len()).map(VarId::new) {
            let role = symmetry.role(Leaf::Variable(variable));
            let number = kinds.intern(role.map(|role| role.kind).ok_or(variable));
            variables.resize(variables.len().max(number + 1), Vec::new());
            variables[number].push((variable, role.map(|role| role.owners.clone()).unwrap_or_default()));
        }
        variables.iter().for_each(|kind| layout.add(system, packing, symmetry, kind));
        let cells: usize = layout.columns.iter().flatten().map(|column| column.places.len()).sum();
        Self { work: 1 + (cells + 3 * layout.links.len()) / 8, ..layout }
    }

    /// Adds the variables of one kind, with their owners.
    fn add(
        &mut self,
        system: &System,
        packing: &Packing,
        symmetry: &Symmetry,
        kind: &[(VarId, SmallVec<[Member; 2]>)],
    ) {
        let (first, field) = (kind[0].0, packing.field(kind[0].0));
        let sets = Vec::from_iter(kind[0].1.iter().map(|&owner| symmetry.set_of(owner)));
        let (names, mask) = (self.add_names(system, symmetry, first), field.mask >> field.shift);
        if names.is_none() && sets.is_empty() || mask == 0 {
            return;
        }
        let strides = [sets.get(1).map_or(1, Range::len) as isize, 1];
        let start: isize = sets.iter().zip(strides).map(|(set, stride)| set.start as isize * stride).sum();
        let mut places = vec![place(field); sets.iter().map(Range::len).product()];
        for (variable, owners) in kind {
            let field = packing.field(*variable);
            let position: isize = owners.iter().zip(strides).map(|(&owner, stride)| owner as isize * stride).sum();
            places[(position - start) as usize] = place(field);
            self.fixed[field.word] &= !field.mask;
        }
        if let (None, [set]) = (names, &sets[..]) {
            let columns = &mut self.columns[self.sets.partition_point(|other| other.start < set.start)];
            let adjoins = |last: &&mut Column| {
                let ends = last.places.iter().map(|&(word, shift)| (word, shift + last.mask.count_ones()));
                ends.eq(places.iter().copied())
            };
            match columns.last_mut().filter(adjoins) {
                Some(last) => last.mask |= mask << last.mask.count_ones(),
                None => columns.push(Column { mask, places }),
            }
            return;
        }
        let (offset, colour) = (self.places.len() as isize - start, mix(first.index() as u64));
        self.places.extend(places);
        self.links.extend(kind.iter().map(|(variable, owners)| Link {
            place: place(packing.field(*variable)),
            owners: owners.clone(),
            mask,
            colour,
            offset,
            strides,
            names,
        }));
    }

    /// Adds the meanings of the codes of `variable`, if some name members.
    fn add_names(&mut self, system: &System, symmetry: &Symmetry, variable: VarId) -> Option<usize> {
        let (domain, mut offsets) = (&system.variables[variable.index()].domain, HashMap::default());
        let value = |code| symmetry.value(Leaf::Variable(variable), domain.value(code));
        let roles = (0..=domain.last_code()).map(|code| value(code).map(|it| symmetry.role(it)));
        let roles = roles.collect::<Option<Vec<_>>>().filter(|roles| roles.iter().any(Option::is_some))?;
        let start = self.names.len();
        for (role, code) in roles.into_iter().zip(0..) {
            let Some(Role { kind, owners }) = role else {
                self.names.push(Name { member: None, offset: 0 });
                continue;
            };
            let offset = *offsets.entry(kind).or_insert_with(|| {
                let set = symmetry.set_of(owners[0]);
                self.codes.resize(self.codes.len() + set.len(), 0);
                self.codes.len() as isize - set.end as isize
            });
            self.codes[(offset + owners[0] as isize) as usize] = code;
            self.names.push(Name { member: Some(owners[0]), offset });
        }
        Some(start)
    }

    /// How many words a state has.
    pub fn width(&self) -> usize {
        self.fixed.len()
    }

    /// About the ticks for one pass over a state.
    pub fn work(&self) -> usize {
        self.work
    }

    /// Gives each member a hash of what `state` says of it alone, and lists what it says of several.
    #[inline]
    pub fn colour(&self, state: &[u64], colours: &mut [u64], ties: &mut Vec<Tie>) {
        colours.fill(0);
        for (set, columns) in self.sets.iter().zip(&self.columns) {
            for Column { mask, places } in columns {
                for (colour, &place) in colours[set.clone()].iter_mut().zip(places) {
                    *colour = colour.wrapping_add(read(state, place, *mask)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
                }
            }
        }
        ties.clear();
        for link in &self.links {
            let (code, mut members, mut count) = (read(state, link.place, link.mask), [0; 3], link.owners.len());
            members.iter_mut().zip(&link.owners).for_each(|(member, &owner)| *member = owner);
            let mut meaning = code;
            if let Some(Name { member: Some(member), offset }) = link.names.map(|it| self.names[it + code as usize]) {
                (members[count], meaning) = (member, (offset as u64 ^ 1 << 62).rotate_left(20));
                count += 1;
            }
            let is_own = count > 1 && members[0] == members[count - 1];
            let colour = mix(link.colour ^ meaning ^ u64::from(is_own) << 19);
            match count - usize::from(is_own) {
                0 => {}
                1 => colours[usize::from(members[0])] = colours[usize::from(members[0])].wrapping_add(colour),
                count => ties.push(Tie { colour, members, count }),
            }
        }
    }

    /// Where the value of `link` in `state` goes under a renaming, and what it becomes.
    #[inline(always)]
    fn image(&self, link: &Link, state: &[u64], rename: impl Fn(Member) -> Member) -> (Place, u64) {
        let owners = link.owners.iter().zip(link.strides).map(|(&owner, stride)| rename(owner) as isize * stride);
        let (place, code) =
            (self.places[(link.offset + owners.sum::<isize>()) as usize], read(state, link.place, link.mask));
        match link.names.map(|start| self.names[start + code as usize]) {
            Some(Name { member: Some(member), offset }) => {
                (place, self.codes[(offset + rename(member) as isize) as usize])
            }
            _ => (place, code),
        }
    }

    /// Puts in `image` what `state` becomes.
    #[inline(always)]
    pub fn rename(&self, state: &[u64], rename: impl Fn(Member) -> Member + Copy, image: &mut [u64]) {
        image.iter_mut().zip(state).zip(&self.fixed).for_each(|((image, word), fixed)| *image = word & fixed);
        for (set, columns) in self.sets.iter().zip(&self.columns) {
            for Column { mask, places } in columns {
                for (&place, member) in places.iter().zip(set.start as Member..) {
                    let (word, shift) = places[usize::from(rename(member)) - set.start];
                    image[word as usize] |= read(state, place, *mask) << shift;
                }
            }
        }
        for link in &self.links {
            let ((word, shift), code) = self.image(link, state, rename);
            image[word as usize] |= code << shift;
        }
    }

    /// Whether swapping two members of the set at `index` leaves `state` as it is.
    #[inline]
    pub fn are_twins(&self, state: &[u64], index: usize, [a, b]: [Member; 2]) -> bool {
        let bits = |column: &Column, member: Member| {
            read(state, column.places[usize::from(member) - self.sets[index].start], column.mask)
        };
        self.columns[index].iter().all(|column| bits(column, a) == bits(column, b))
            && self.links.iter().all(|link| {
                let (place, code) = self.image(link, state, swap(a, b));
                read(state, place, link.mask) == code
            })
    }

    /// Appends, for each member of `state`, the first of the twins that stand in a row with it.
    pub fn twins(&self, state: &[u64], firsts: &mut Vec<Member>) {
        for (index, set) in self.sets.iter().enumerate() {
            let mut first = set.start as Member;
            for member in set.start as Member..set.end as Member {
                if member > first && !self.are_twins(state, index, [member - 1, member]) {
                    first = member;
                }
                firsts.push(first);
            }
        }
    }
}

/// The renaming that swaps two members.
#[inline(always)]
pub(super) fn swap(a: Member, b: Member) -> impl Fn(Member) -> Member + Copy {
    move |member| member ^ if member == a || member == b { a ^ b } else { 0 }
}
