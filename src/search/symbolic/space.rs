//! The symbolic space and its refinements.

use std::sync::{Arc, Mutex, PoisonError};

use num_bigint::BigUint;

use super::moves::{Move, Way};
use crate::base::{AtomId, Error, HashMap, Result, State};
use crate::search::{FairSets, Guarded, SetwiseSpace, Space};
use crate::solver::bdd::{Bdd, Bit, Manager, Var};

/// A state: the bits that are set in it, sorted.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Point(Box<[Bit]>);

impl Point {
    pub fn has(&self, bit: Bit) -> bool {
        self.0.binary_search(&bit).is_ok()
    }

    /// The number that `bits` spell, the first being the lowest digit.
    pub fn number(&self, bits: &[Bit]) -> u64 {
        bits.iter().rev().fold(0, |number, &bit| number << 1 | u64::from(self.has(bit)))
    }

    /// The state in which each list of bits spells its number.
    pub fn spelling<'a>(numbers: impl IntoIterator<Item = (&'a [Bit], u64)>) -> Self {
        let digits = numbers.into_iter().flat_map(|(bits, number)| {
            bits.iter().enumerate().filter(move |(digit, _)| number >> digit & 1 == 1).map(|(_, &bit)| bit)
        });
        let mut bits: Box<[Bit]> = digits.collect();
        bits.sort_unstable();
        Self(bits)
    }
}

/// Where atoms hold, and where evaluating one goes wrong.
pub struct Truth {
    pub holds: Bdd,
    pub fails: Vec<(AtomId, Bdd)>,
}

/// What the bits of a model stand for.
pub trait Coding: Send + Sync {
    /// An atom that speaks of states.
    fn atom(&self, atom: AtomId) -> Result<Truth>;
    /// The steps on which each of `labels` says whether its atom holds.
    fn labelled(&self, atoms: &[AtomId], labels: &[Bit]) -> Result<Truth>;
    /// The complaint that `atom` goes wrong at the end of `path`.
    fn fault(&self, atom: AtomId, _path: &[Point]) -> Error {
        Error::internal(format!("{atom:?} failed in a model whose atoms cannot"))
    }
    fn describe(&self, point: &Point) -> State;
    fn find(&self, state: &State) -> Option<Point>;
}

/// A graph on strings of bits.
#[derive(Clone)]
pub struct Graph {
    pub coding: Arc<dyn Coding>,
    /// The bits of a state, sorted.
    pub bits: Vec<Bit>,
    /// The bits that refinements may take start here.
    pub spare_bit: usize,
    pub moves: Vec<Arc<Move>>,
    pub all: Bdd,
    pub initial: Bdd,
    /// States that no step leaves, and that have the origins of all states. What lies outside does not matter.
    pub care: Bdd,
    /// Whether every state is known to be reachable.
    pub is_reachable: bool,
    /// Whether every state is known to have a successor.
    pub is_total: bool,
    /// The way that searches for a path go.
    pub way: Way,
}

struct Inner {
    graph: Graph,
    parent: Option<Symbolic>,
    atoms: Mutex<HashMap<AtomId, Bdd>>,
}

/// A space whose sets are binary decision diagrams.
///
/// Its operations take turns, and what one costs depends on those before. So only from one thread at a time are its
/// ticks the same on every run.
#[derive(Clone)]
pub struct Symbolic(Arc<Inner>);

impl Symbolic {
    pub(super) fn new(graph: Graph) -> Self {
        Self::refining(None, graph, HashMap::default())
    }

    fn refining(parent: Option<Self>, graph: Graph, atoms: HashMap<AtomId, Bdd>) -> Self {
        Self(Arc::new(Inner { graph, parent, atoms: Mutex::new(atoms) }))
    }

    pub(super) fn graph(&self) -> &Graph {
        &self.0.graph
    }

    fn manager(&self) -> &Manager {
        self.graph().all.manager()
    }

    fn known_atoms(&self) -> std::sync::MutexGuard<'_, HashMap<AtomId, Bdd>> {
        self.0.atoms.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The bits that this space has and its parent has not.
    fn own_bits(&self) -> &[Bit] {
        &self.graph().bits[self.0.parent.as_ref().unwrap_or(self).graph().bits.len()..]
    }

    /// A copy of the graph with `count` more bits, and those bits.
    fn widened(&self, count: usize) -> (Graph, Vec<Bit>) {
        let mut graph = self.graph().clone();
        let bits: Vec<Bit> = (graph.spare_bit..graph.spare_bit + count).map(Bit::new).collect();
        graph.spare_bit += count;
        graph.bits.extend(&bits);
        self.manager().provide(graph.spare_bit);
        (graph, bits)
    }

    /// The states one step from `set`, and perhaps some that the space does not have.
    pub(super) fn image(&self, way: Way, set: &Bdd) -> Result<Bdd> {
        let set = &self.relaxed(way, set)?;
        let images = self.graph().moves.iter().map(|one| one.image(way, set));
        self.manager().any_of(&images.collect::<Result<Vec<_>>>()?)
    }

    /// A set, mostly smaller, whose image has the same states of the space.
    pub(super) fn relaxed(&self, way: Way, set: &Bdd) -> Result<Bdd> {
        if way == Way::Forward { Ok(set.clone()) } else { set.restrict(&self.graph().care) }
    }

    /// The states from which a step of the model meets `condition`.
    pub(super) fn sources(&self, condition: &Bdd) -> Result<Bdd> {
        if condition.is_false() {
            return Ok(self.none());
        }
        let real = self.graph().moves.iter().filter(|one| one.is_real());
        let sources = real.map(|one| one.sources(condition)).collect::<Result<Vec<_>>>()?;
        self.manager().any_of(&sources)?.and(&self.graph().all)
    }

    /// Fails with the path to the nearest of the `faulty` states, if there is one.
    fn refuse(&self, atom: AtomId, faulty: &Bdd) -> Result<()> {
        match self.shortest_path(&self.initial(), faulty, &self.all())? {
            Some(path) => Err(self.graph().coding.fault(atom, &path)),
            None => Ok(()),
        }
    }
}

impl Space for Symbolic {
    type Set = Bdd;
    type State = Point;

    fn all(&self) -> Bdd {
        self.graph().all.clone()
    }

    fn none(&self) -> Bdd {
        self.manager().constant(false)
    }

    fn initial(&self) -> Bdd {
        self.graph().initial.clone()
    }

    fn atom(&self, atom: AtomId) -> Result<Bdd> {
        if let Some(known) = self.known_atoms().get(&atom) {
            return Ok(known.clone());
        }
        if let Some(parent) = &self.0.parent {
            return self.lift(&parent.atom(atom)?);
        }
        let truth = self.graph().coding.atom(atom)?;
        truth.fails.iter().try_for_each(|(atom, fails)| self.refuse(*atom, fails))?;
        let holds = self.lift(&truth.holds)?;
        self.known_atoms().insert(atom, holds.clone());
        Ok(holds)
    }

    fn singleton(&self, state: &Point) -> Result<Bdd> {
        self.manager().cube(self.graph().bits.iter().map(|&bit| (bit.now(), state.has(bit))))
    }

    fn and(&self, a: &Bdd, b: &Bdd) -> Result<Bdd> {
        let all = &self.graph().all;
        if a == all || b == all { Ok(if a == all { b } else { a }.clone()) } else { a.and(b) }
    }

    fn or(&self, a: &Bdd, b: &Bdd) -> Result<Bdd> {
        a.or(b)
    }

    fn minus(&self, a: &Bdd, b: &Bdd) -> Result<Bdd> {
        a.minus(b)
    }

    fn is_empty(&self, set: &Bdd) -> bool {
        set.is_false()
    }

    fn contains(&self, set: &Bdd, state: &Point) -> bool {
        set.holds(|var| state.has(var.bit()))
    }

    fn pick(&self, set: &Bdd) -> Option<Point> {
        Some(Point(set.least()?.into_iter().map(Var::bit).collect()))
    }

    fn count(&self, set: &Bdd) -> BigUint {
        set.count(self.graph().bits.len())
    }

    fn count_edges(&self) -> Result<BigUint> {
        let Graph { moves, all, bits, .. } = self.graph();
        let edges = moves.iter().map(|one| one.edges(all, bits)).collect::<Result<Vec<_>>>()?;
        Ok(self.manager().any_of(&edges)?.count(2 * bits.len()))
    }

    fn post(&self, set: &Bdd) -> Result<Bdd> {
        let Graph { all, care, .. } = self.graph();
        let image = self.image(Way::Forward, set)?;
        if all == care && self.0.parent.is_none() { Ok(image) } else { image.and(all) }
    }

    fn pre(&self, set: &Bdd) -> Result<Bdd> {
        let Graph { all, is_total, .. } = self.graph();
        if *is_total && set == all { Ok(all.clone()) } else { self.image(Way::Backward, set)?.and(all) }
    }

    fn reach(&self, from: &Bdd, within: &Bdd) -> Result<Bdd> {
        self.closure(Way::Forward, from, within)
    }

    fn reach_back(&self, to: &Bdd, within: &Bdd) -> Result<Bdd> {
        self.closure(Way::Backward, to, within)
    }

    fn reachable(&self) -> Result<Bdd> {
        if self.graph().is_reachable { Ok(self.all()) } else { self.reach(&self.initial(), &self.all()) }
    }

    fn shortest_path(&self, from: &Bdd, to: &Bdd, within: &Bdd) -> Result<Option<Vec<Point>>> {
        self.shortest(from, to, within)
    }

    fn lightest_path(&self, from: &Bdd, to: &Bdd, counted: &Bdd) -> Result<Option<Vec<Point>>> {
        self.lightest(from, to, counted)
    }

    fn heaviest_path(&self, from: &Bdd, to: &Bdd, counted: &Bdd, within: &Bdd) -> Result<Option<Vec<Point>>> {
        self.heaviest(from, to, counted, within)
    }

    fn fair_core(&self, within: &Bdd, fair: &FairSets<Bdd>) -> Result<Bdd> {
        self.emerson_lei(within, fair)
    }

    fn with_loops_at_dead_ends(&self) -> Result<Self> {
        let dead_ends = self.not(&self.pre(&self.all())?)?;
        if dead_ends.is_false() {
            return Ok(self.clone());
        }
        let mut graph = Graph { is_total: true, ..self.graph().clone() };
        graph.moves.push(Arc::new(Move::loops(dead_ends)));
        Ok(Self::refining(self.0.parent.clone(), graph, self.known_atoms().clone()))
    }

    fn with_steps(&self, atoms: &[AtomId]) -> Result<Self> {
        let (mut graph, labels) = self.widened(atoms.len());
        let truth = graph.coding.labelled(atoms, &labels)?;
        truth.fails.iter().try_for_each(|(atom, fails)| self.refuse(*atom, &self.sources(fails)?))?;
        let unlabelled = self.manager().cube(labels.iter().map(|label| (label.now(), false)))?;
        let (targets, mut sources) = (self.relaxed(Way::Backward, &graph.all)?, Vec::new());
        for one in &mut graph.moves {
            let labelled = if one.is_real() { one.specialise(&truth.holds)? } else { unlabelled.clone() };
            *one = Arc::new(one.refined(&labels, labelled, Way::Backward));
            sources.push(one.image(Way::Backward, &targets)?);
        }
        graph.all = graph.all.and(&self.manager().any_of(&sources)?)?;
        graph.initial = graph.initial.and(&graph.all)?;
        let holding = atoms.iter().zip(&labels);
        let holding = holding.map(|(&atom, label)| Ok((atom, graph.all.and(&self.manager().var(label.now())?)?)));
        let holding = holding.collect::<Result<_>>()?;
        Ok(Self::refining(Some(self.clone()), graph, holding))
    }

    fn lift(&self, set: &Bdd) -> Result<Bdd> {
        set.and(&self.graph().all)
    }

    fn project(&self, set: &Bdd) -> Result<Bdd> {
        set.exists(self.own_bits().iter().map(|bit| bit.now()))
    }

    fn origin(&self, state: &Point) -> Point {
        Point(state.0.iter().copied().filter(|bit| !self.own_bits().contains(bit)).collect())
    }

    fn describe(&self, state: &Point) -> State {
        self.graph().coding.describe(state)
    }

    fn find(&self, state: &State) -> Option<Point> {
        self.graph().coding.find(state).filter(|point| self.contains(&self.graph().all, point))
    }
}

impl SetwiseSpace for Symbolic {
    fn product(&self, automaton: &Guarded<Bdd>) -> Result<(Self, Vec<Bdd>)> {
        let manager = self.manager();
        let (mut graph, bits) = self.widened(automaton.nodes.len().next_power_of_two().ilog2() as usize);
        let code = |var: fn(Bit) -> Var, node: usize| manager.cube_of(bits.iter().copied().map(var), node as u64);
        let paired = |node: usize, set: &Bdd| code(Bit::now, node)?.and(set);

        let pairs = automaton.nodes.iter().enumerate().map(|(node, set)| paired(node, set));
        let pairs = pairs.collect::<Result<Vec<_>>>()?;
        let starts = automaton.starts.iter().map(|(node, set)| paired(*node, set)).collect::<Result<Vec<_>>>()?;
        let edges = automaton.edges.iter().map(|(source, guard, target)| {
            paired(*source, &code(Bit::next, *target)?.and(&guard.simplified(&graph.care)?)?)
        });
        let edges = manager.any_of(&edges.collect::<Result<Vec<_>>>()?)?;

        graph.all = manager.any_of(&pairs)?;
        graph.initial = manager.any_of(&starts)?.and(&graph.all)?;
        (graph.is_reachable, graph.is_total) = (false, false);
        for one in &mut graph.moves {
            *one = Arc::new(one.refined(&bits, one.arriving_in(&edges)?, Way::Forward));
        }
        Ok((Self::refining(Some(self.clone()), graph, HashMap::default()), pairs))
    }
}
