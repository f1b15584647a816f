//! The symbolic space and its augmentations.

use std::sync::{Arc, Mutex, PoisonError};

use num_bigint::BigUint;

use super::encoding::{Encoding, Minterm};
use super::partition::{Direction, Partition};
use crate::base::{AtomId, HashMap, Result, State};
use crate::search::{FairSets, Guarded, SetwiseSpace, Space};
use crate::solver::bdd::{Bdd, Bit, Manager, Var};

/// A graph on strings of bits.
#[derive(Clone)]
pub struct EncodedGraph {
    pub encoding: Arc<dyn Encoding>,
    /// The bits of a state, sorted.
    pub bits: Vec<Bit>,
    /// The bits that augmentations may take start here.
    pub spare_bit: usize,
    pub partitions: Vec<Arc<Partition>>,
    /// The strings that are states.
    pub all: Bdd,
    pub initial: Bdd,
    /// The care set: it includes `all`, and no step leads out of it. So a diagram may be changed at will outside it,
    /// to make it smaller. It is over the bits of the model alone.
    pub care: Bdd,
    /// Whether every state is known to be reachable.
    pub is_reachable: bool,
    /// Whether every state is known to have a successor.
    pub is_total: bool,
    /// The direction in which paths are sought.
    pub direction: Direction,
}

struct Inner {
    graph: EncodedGraph,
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
    pub(super) fn new(graph: EncodedGraph) -> Self {
        Self::augmenting(None, graph, HashMap::default())
    }

    fn augmenting(parent: Option<Self>, graph: EncodedGraph, atoms: HashMap<AtomId, Bdd>) -> Self {
        Self(Arc::new(Inner { graph, parent, atoms: Mutex::new(atoms) }))
    }

    pub(super) fn graph(&self) -> &EncodedGraph {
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
    fn widened(&self, count: usize) -> (EncodedGraph, Vec<Bit>) {
        let mut graph = self.graph().clone();
        let bits: Vec<Bit> = (graph.spare_bit..graph.spare_bit + count).map(Bit::new).collect();
        graph.spare_bit += count;
        graph.bits.extend(&bits);
        self.manager().provide(graph.spare_bit);
        (graph, bits)
    }

    /// The states one step from `set`, and perhaps some that the space does not have.
    pub(super) fn image(&self, direction: Direction, set: &Bdd) -> Result<Bdd> {
        let set = &self.relaxed(direction, set)?;
        let images = self.graph().partitions.iter().map(|partition| partition.image(direction, set));
        self.manager().any_of(&images.collect::<Result<Vec<_>>>()?)
    }

    /// A set that agrees with the given one on the care set, and mostly has a smaller diagram.
    pub(super) fn relaxed(&self, direction: Direction, set: &Bdd) -> Result<Bdd> {
        if direction == Direction::Forward { Ok(set.clone()) } else { set.restrict(&self.graph().care) }
    }

    /// The states from which a step of the model meets `condition`.
    pub(super) fn sources(&self, condition: &Bdd) -> Result<Bdd> {
        if condition.is_false() {
            return Ok(self.none());
        }
        let real = self.graph().partitions.iter().filter(|partition| partition.is_real());
        let sources = real.map(|partition| partition.sources(condition)).collect::<Result<Vec<_>>>()?;
        self.manager().any_of(&sources)?.and(&self.graph().all)
    }

    /// Fails with the path to the nearest of the `faulty` states, if there is one.
    fn refuse(&self, atom: AtomId, faulty: &Bdd) -> Result<()> {
        match self.shortest_path(&self.initial(), faulty, &self.all())? {
            Some(path) => Err(self.graph().encoding.fault(atom, &path)),
            None => Ok(()),
        }
    }
}

impl Space for Symbolic {
    type Set = Bdd;
    type State = Minterm;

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
        let truth = self.graph().encoding.atom(atom)?;
        truth.fails.iter().try_for_each(|(atom, fails)| self.refuse(*atom, fails))?;
        let holds = self.lift(&truth.holds)?;
        self.known_atoms().insert(atom, holds.clone());
        Ok(holds)
    }

    fn singleton(&self, state: &Minterm) -> Result<Bdd> {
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

    fn contains(&self, set: &Bdd, state: &Minterm) -> bool {
        set.holds(|var| state.has(var.bit()))
    }

    fn pick(&self, set: &Bdd) -> Option<Minterm> {
        Some(Minterm(set.least()?.into_iter().map(Var::bit).collect()))
    }

    fn count(&self, set: &Bdd) -> Result<Option<BigUint>> {
        Ok(Some(set.count(self.graph().bits.len())))
    }

    fn count_edges(&self) -> Result<BigUint> {
        let EncodedGraph { partitions, all, bits, .. } = self.graph();
        let edges = partitions.iter().map(|partition| partition.edges(all, bits)).collect::<Result<Vec<_>>>()?;
        Ok(self.manager().any_of(&edges)?.count(2 * bits.len()))
    }

    fn post(&self, set: &Bdd) -> Result<Bdd> {
        let EncodedGraph { all, care, .. } = self.graph();
        let image = self.image(Direction::Forward, set)?;
        if all == care && self.0.parent.is_none() { Ok(image) } else { image.and(all) }
    }

    fn pre(&self, set: &Bdd) -> Result<Bdd> {
        let EncodedGraph { all, is_total, .. } = self.graph();
        if *is_total && set == all { Ok(all.clone()) } else { self.image(Direction::Backward, set)?.and(all) }
    }

    fn reach(&self, from: &Bdd, within: &Bdd) -> Result<Bdd> {
        self.closure(Direction::Forward, from, within)
    }

    fn reach_back(&self, to: &Bdd, within: &Bdd) -> Result<Bdd> {
        self.closure(Direction::Backward, to, within)
    }

    fn reachable(&self) -> Result<Bdd> {
        if self.graph().is_reachable { Ok(self.all()) } else { self.reach(&self.initial(), &self.all()) }
    }

    fn searches_backwards(&self) -> bool {
        self.graph().direction == Direction::Backward
    }

    fn shortest_path(&self, from: &Bdd, to: &Bdd, within: &Bdd) -> Result<Option<Vec<Minterm>>> {
        self.shortest(from, to, within)
    }

    fn lightest_path(&self, from: &Bdd, to: &Bdd, counted: &Bdd) -> Result<Option<Vec<Minterm>>> {
        self.lightest(from, to, counted)
    }

    fn heaviest_path(&self, from: &Bdd, to: &Bdd, counted: &Bdd, within: &Bdd) -> Result<Option<Vec<Minterm>>> {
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
        let mut graph = EncodedGraph { is_total: true, ..self.graph().clone() };
        graph.partitions.push(Arc::new(Partition::loops(dead_ends)));
        Ok(Self::augmenting(self.0.parent.clone(), graph, self.known_atoms().clone()))
    }

    fn with_steps(&self, atoms: &[AtomId]) -> Result<Self> {
        let (mut graph, labels) = self.widened(atoms.len());
        let truth = graph.encoding.labelled(atoms, &labels)?;
        truth.fails.iter().try_for_each(|(atom, fails)| self.refuse(*atom, &self.sources(fails)?))?;
        let unlabelled = self.manager().cube(labels.iter().map(|label| (label.now(), false)))?;
        let (targets, mut sources) = (self.relaxed(Direction::Backward, &graph.all)?, Vec::new());
        for partition in &mut graph.partitions {
            let labelled = if partition.is_real() { partition.specialise(&truth.holds)? } else { unlabelled.clone() };
            *partition = Arc::new(partition.augmented(&labels, labelled, Direction::Backward));
            sources.push(partition.image(Direction::Backward, &targets)?);
        }
        graph.all = graph.all.and(&self.manager().any_of(&sources)?)?;
        graph.initial = graph.initial.and(&graph.all)?;
        let holding = atoms.iter().zip(&labels);
        let holding = holding.map(|(&atom, label)| Ok((atom, graph.all.and(&self.manager().var(label.now())?)?)));
        let holding = holding.collect::<Result<_>>()?;
        Ok(Self::augmenting(Some(self.clone()), graph, holding))
    }

    fn with_arrivals(&self, atoms: &[AtomId], sources: &[Bdd]) -> Result<(Self, Vec<Bdd>)> {
        let (manager, (mut graph, bits)) = (self.manager(), self.widened(atoms.len() + sources.len()));
        let none_of = |bits: &[Bit]| manager.cube(bits.iter().map(|bit| (bit.now(), false)));
        let (labels, marks) = bits.split_at(atoms.len());
        let mut labelled = manager.constant(true);
        if !atoms.is_empty() {
            let truth = graph.encoding.labelled(atoms, labels)?;
            truth.fails.iter().try_for_each(|(atom, fails)| self.refuse(*atom, &self.sources(fails)?))?;
            labelled = truth.holds;
        }
        let marked = marks.iter().zip(sources).try_fold(manager.constant(true), |marked, (mark, set)| {
            marked.and(&manager.var(mark.next())?.iff(&set.simplified(&graph.care)?)?)
        })?;
        let (unentered, mut entered) = (none_of(&bits)?, Vec::new());
        for partition in &mut graph.partitions {
            let label = if partition.is_real() { partition.specialise(&labelled)? } else { none_of(labels)? };
            let label = label.rename(labels.iter().map(|label| label.now()))?;
            *partition = Arc::new(partition.augmented(&bits, label.and(&marked)?, Direction::Backward));
            entered.push(partition.image(Direction::Forward, &graph.all)?.and(&graph.all)?);
        }
        entered.push(self.not(&self.post(&graph.all)?)?.or(&graph.initial)?.and(&unentered)?);
        (graph.all, graph.initial) = (manager.any_of(&entered)?, graph.initial.and(&unentered)?);
        let sets = bits.iter().map(|bit| graph.all.and(&manager.var(bit.now())?)).collect::<Result<_>>()?;
        Ok((Self::augmenting(Some(self.clone()), graph, HashMap::default()), sets))
    }

    fn lift(&self, set: &Bdd) -> Result<Bdd> {
        set.and(&self.graph().all)
    }

    fn project(&self, set: &Bdd) -> Result<Bdd> {
        set.exists(self.own_bits().iter().map(|bit| bit.now()))
    }

    fn origin(&self, state: &Minterm) -> Minterm {
        Minterm(state.0.iter().copied().filter(|bit| !self.own_bits().contains(bit)).collect())
    }

    fn describe(&self, state: &Minterm) -> State {
        self.graph().encoding.describe(state)
    }

    fn find(&self, state: &State) -> Option<Minterm> {
        self.graph().encoding.find(state).filter(|minterm| self.contains(&self.graph().all, minterm))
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
        for partition in &mut graph.partitions {
            *partition = Arc::new(partition.augmented(&bits, partition.arriving_in(&edges)?, Direction::Forward));
        }
        Ok((Self::augmenting(Some(self.clone()), graph, HashMap::default()), pairs))
    }
}
