//! The descriptors of one model as hash-consed trees, and how each grows by a state. No trace is ever listed.

use std::ops::Range;

use super::interner::{Sets, Values};
use crate::base::{HashMap, StateId, Stop, budget};
use crate::model::Graph;

/// The greatest depth of a descriptor. Only the smallest models get near it.
pub const MAX_DEPTH: usize = 100_000;

/// Which children a descriptor keeps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sides {
    /// Those of the proper prefixes, which `B` asks about.
    pub prefixes: bool,
    /// Those of the proper suffixes, which `E` asks about.
    pub suffixes: bool,
}

impl Sides {
    /// `BE`, `B` or `E`.
    pub fn name(self) -> &'static str {
        ["", "B", "E", "BE"][usize::from(self.prefixes) + 2 * usize::from(self.suffixes)]
    }

    fn keeps(self, shared: End) -> bool {
        if shared == End::First { self.prefixes } else { self.suffixes }
    }
}

/// An end of a trace. A prefix shares the first end with it, and a suffix the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum End {
    First,
    Last,
}

impl End {
    pub fn other(self) -> Self {
        if self == Self::First { Self::Last } else { Self::First }
    }
}

/// A descriptor of depth 0.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Element {
    pub ends: [StateId; 2],
    /// The set of the states between them. A point has none, not even an empty one.
    inner: Option<u32>,
}

impl Element {
    pub fn is_point(self) -> bool {
        self.inner.is_none()
    }
}

/// A descriptor of any greater depth. Its numbers are those of the level below.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Node {
    element: u32,
    /// The same trace's descriptor, one level down.
    shallower: u32,
    /// The sets for the parts that share each end.
    parts: [u32; 2],
}

/// A descriptor: its depth, and its number among those of that depth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Descriptor {
    pub depth: usize,
    pub number: u32,
}

#[derive(Default)]
struct Level {
    sides: Sides,
    /// Empty at depth 0, which has the elements.
    nodes: Values<Node>,
    /// Sets of descriptors of the level below; at depth 0, of states.
    sets: Sets,
    points: HashMap<StateId, u32>,
    /// For each end and descriptor, where its extensions start in `extensions`, once they are known.
    rows: [Vec<usize>; 2],
    extensions: Vec<u32>,
}

const UNKNOWN: usize = usize::MAX;

/// Points have descriptors even when they are not intervals, since traces grow from them. Then they are nobody's child.
pub(super) struct Store<'g> {
    graph: &'g Graph,
    reversed: Option<Graph>,
    strict: bool,
    elements: Values<Element>,
    levels: Vec<Level>,
    scratch: Vec<u32>,
}

impl<'g> Store<'g> {
    /// A store for depth 0.
    pub fn new(graph: &'g Graph, strict: bool) -> Self {
        let levels = vec![Level::default()];
        Self { graph, reversed: None, strict, elements: Values::default(), levels, scratch: Vec::new() }
    }

    /// Adds the next depth.
    pub fn deepen(&mut self, sides: Sides) -> Result<(), Stop> {
        if self.depth() >= MAX_DEPTH {
            return Err(Stop::GaveUp);
        }
        self.levels.push(Level { sides, ..Level::default() });
        budget::tick(20)
    }

    pub fn depth(&self) -> usize {
        self.levels.len() - 1
    }

    /// How many descriptors of that depth were built, points included.
    pub fn count(&self, depth: usize) -> usize {
        if depth == 0 { self.elements.len() } else { self.levels[depth].nodes.len() }
    }

    /// How many descriptors of that depth are those of intervals.
    pub fn intervals(&self, depth: usize) -> usize {
        self.count(depth) - if self.strict { self.levels[depth].points.len() } else { 0 }
    }

    pub fn bytes(&self) -> usize {
        let rows = |level: &Level| size_of::<usize>() * (level.rows[0].len() + level.rows[1].len());
        let bytes = |it: &Level| it.nodes.bytes() + it.sets.bytes() + rows(it) + size_of_val(&it.extensions[..]);
        self.elements.bytes() + self.levels.iter().map(bytes).sum::<usize>()
    }

    fn node(&self, descriptor: Descriptor) -> Node {
        self.levels[descriptor.depth].nodes.get(descriptor.number)
    }

    pub fn element(&self, descriptor: Descriptor) -> Element {
        self.elements.get(if descriptor.depth == 0 { descriptor.number } else { self.node(descriptor).element })
    }

    pub fn is_interval(&self, descriptor: Descriptor) -> bool {
        !(self.strict && self.element(descriptor).is_point())
    }

    pub fn inner_states(&self, element: Element) -> impl Iterator<Item = StateId> {
        self.levels[0].sets.get(element.inner.unwrap_or(Sets::EMPTY)).iter().map(|&state| StateId::new(state as usize))
    }

    /// The same trace's descriptor at a depth that is no greater.
    pub fn cut(&self, mut descriptor: Descriptor, depth: usize) -> Descriptor {
        while descriptor.depth > depth {
            descriptor = Descriptor { depth: descriptor.depth - 1, number: self.node(descriptor).shallower };
        }
        descriptor
    }

    /// The numbers, one level down, of the proper parts that share that end.
    pub fn parts(&self, descriptor: Descriptor, shared: End) -> &[u32] {
        if descriptor.depth == 0 {
            return &[];
        }
        self.levels[descriptor.depth].sets.get(self.node(descriptor).parts[shared as usize])
    }

    pub fn point(&mut self, depth: usize, state: StateId) -> Result<Descriptor, Stop> {
        if let Some(&number) = self.levels[depth].points.get(&state) {
            return Ok(Descriptor { depth, number });
        }
        let element = self.elements.intern(Element { ends: [state; 2], inner: None })?;
        self.levels[0].points.insert(state, element);
        let known = (0..=depth).rev().find_map(|below| Some((below, *self.levels[below].points.get(&state)?)));
        let (below, mut number) = known.unwrap_or((0, element));
        for level in &mut self.levels[below + 1..depth + 1] {
            number = level.nodes.intern(Node { element, shallower: number, parts: [Sets::EMPTY; 2] })?;
            level.points.insert(state, number);
        }
        budget::tick(4 * (depth - below + 1)).map(|()| Descriptor { depth, number })
    }

    /// The states that may be added at that end of a trace.
    fn neighbours(&mut self, state: StateId, end: End) -> &[StateId] {
        match end {
            End::Last => self.graph.successors(state),
            End::First => self.reversed.get_or_insert_with(|| self.graph.reversed()).successors(state),
        }
    }

    /// Appends to `found` the number of each descriptor that one more state at `end` gives, in the order of the edges.
    pub fn extend(&mut self, descriptor: Descriptor, end: End, found: &mut Vec<u32>) -> Result<(), Stop> {
        if descriptor.depth == 0 {
            return self.extend_element(self.elements.get(descriptor.number), end, found);
        }
        let (depth, node, element) = (descriptor.depth, self.node(descriptor), self.element(descriptor));
        let below = |number| Descriptor { depth: depth - 1, number };
        let (sides, edge) = (self.levels[depth].sides, element.ends[end as usize]);
        let row = self.row(below(node.shallower), end)?;

        // The parts that share the other end stay as they are, and the whole trace joins them.
        let mut parts = node.parts;
        if sides.keeps(end.other()) && self.is_interval(descriptor) {
            let kept = &mut parts[end.other() as usize];
            *kept = self.levels[depth].sets.with(*kept, node.shallower)?;
        }
        // Those that share this end grow with it, and a shortest one joins them.
        let growing = self.parts(descriptor, end).len();
        for index in 0..growing {
            self.row(below(self.parts(descriptor, end)[index]), end)?;
        }
        let kept = self.levels[depth].sets.get(parts[end.other() as usize]).len();
        for (index, place) in row.enumerate() {
            budget::tick(4 + growing + kept / 8)?;
            if sides.keeps(end) {
                let shortest = self.shortest_part(depth - 1, edge, end, index)?;
                let mut members = std::mem::take(&mut self.scratch);
                let Level { rows, extensions, .. } = &self.levels[depth - 1];
                let grown = |&part: &u32| extensions[rows[end as usize][part as usize] + index];
                members.clear();
                members.extend(self.parts(descriptor, end).iter().map(grown));
                members.extend((!(self.strict && element.is_point())).then_some(shortest));
                parts[end as usize] = self.levels[depth].sets.of(&mut members)?;
                self.scratch = members;
            }
            let shallower = self.levels[depth - 1].extensions[place];
            let element = if depth == 1 { shallower } else { self.node(below(shallower)).element };
            found.push(self.levels[depth].nodes.intern(Node { element, shallower, parts })?);
        }
        Ok(())
    }

    /// The shortest interval at `end` after the step from `edge` to its neighbour `index`.
    fn shortest_part(&mut self, depth: usize, edge: StateId, end: End, index: usize) -> Result<u32, Stop> {
        if self.strict {
            let point = self.point(depth, edge)?;
            let row = self.row(point, end)?;
            Ok(self.levels[depth].extensions[row.start + index])
        } else {
            let state = self.neighbours(edge, end)[index];
            Ok(self.point(depth, state)?.number)
        }
    }

    fn extend_element(&mut self, element: Element, end: End, found: &mut Vec<u32>) -> Result<(), Stop> {
        let edge = element.ends[end as usize];
        let sets = &mut self.levels[0].sets;
        let inner = element.inner.map_or(Ok(Sets::EMPTY), |inner| sets.with(inner, edge.index() as u32))?;
        budget::tick(sets.get(inner).len() / 8)?;
        for index in 0..self.neighbours(edge, end).len() {
            budget::tick(4)?;
            let mut ends = element.ends;
            ends[end as usize] = self.neighbours(edge, end)[index];
            found.push(self.elements.intern(Element { ends, inner: Some(inner) })?);
        }
        Ok(())
    }

    /// Where the extensions of `descriptor` lie in its level. The level above asks for each many times.
    #[inline]
    fn row(&mut self, descriptor: Descriptor, end: End) -> Result<Range<usize>, Stop> {
        let level = &self.levels[descriptor.depth];
        match level.rows[end as usize].get(descriptor.number as usize) {
            Some(&start) if start != UNKNOWN => Ok(start..start + level.extensions[start - 1] as usize),
            _ => self.fill_row(descriptor, end),
        }
    }

    #[cold]
    fn fill_row(&mut self, descriptor: Descriptor, end: End) -> Result<Range<usize>, Stop> {
        let mut found = Vec::new();
        stacker::maybe_grow(64 << 10, 4 << 20, || self.extend(descriptor, end, &mut found))?;
        let count = self.count(descriptor.depth);
        let Level { rows, extensions, .. } = &mut self.levels[descriptor.depth];
        // A row has its length in front.
        extensions.push(found.len() as u32);
        rows[end as usize].resize(count, UNKNOWN);
        rows[end as usize][descriptor.number as usize] = extensions.len();
        extensions.extend(&found);
        Ok(extensions.len() - found.len()..extensions.len())
    }
}
