//! The model side of every search: all that the engines may ask of a model.

use std::fmt::Debug;
use std::hash::Hash;
use std::sync::Arc;

use num_bigint::BigUint;

use super::explicit::{Generated, Quotient};
use crate::base::{AtomId, Call, Result, State};

/// Which infinite runs of a space are fair.
#[derive(Clone, Debug)]
pub struct FairSets<Set> {
    /// A fair run visits each infinitely often.
    pub justice: Vec<Set>,
    /// A fair run that visits the first of a pair infinitely often does so with the second.
    pub compassion: Vec<(Set, Set)>,
}

/// What follows a state of a path in a pushdown space, if not the step to the next.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Leap {
    /// This call leads to the next state.
    Call(Arc<Call>),
    /// It ends the second turn of a loop of so many parts, which goes on for ever as the stack grows.
    Turns(usize),
}

/// A graph with initial states, asked about through sets of its states. Cheap to clone.
///
/// Every set holds only states of the space, and every choice among states is the same on every run.
/// A space may *augment* another, its parent: each of its states then has an origin there, and edges lie over edges.
pub trait Space: Clone + Send + Sync + Sized + 'static {
    /// A set of states. Cheap to clone. In an infinite space two may differ and have the same states.
    type Set: Clone + Eq + Send + Sync;
    /// One state.
    type State: Clone + Debug + Eq + Hash + Send + Sync;
    /// Whether every such space has finitely many states. If not, a path may have a [`Leap`].
    const IS_FINITE: bool = true;

    /// Every state.
    fn all(&self) -> Self::Set;
    /// No state.
    fn none(&self) -> Self::Set;
    /// The initial states.
    fn initial(&self) -> Self::Set;
    /// The states where an atom holds. One that speaks of steps needs a space from [`Self::with_steps`].
    /// Not for other augmentations: [`Self::lift`] their parent's answer.
    fn atom(&self, atom: AtomId) -> Result<Self::Set>;
    /// The set of one state.
    fn singleton(&self, state: &Self::State) -> Result<Self::Set>;

    /// The states in both sets.
    fn and(&self, a: &Self::Set, b: &Self::Set) -> Result<Self::Set>;
    /// The states in either set.
    fn or(&self, a: &Self::Set, b: &Self::Set) -> Result<Self::Set>;
    /// The states in `a` and not in `b`.
    fn minus(&self, a: &Self::Set, b: &Self::Set) -> Result<Self::Set>;
    /// The states not in `set`.
    fn not(&self, set: &Self::Set) -> Result<Self::Set> {
        self.minus(&self.all(), set)
    }

    /// Whether `set` has no state.
    fn is_empty(&self, set: &Self::Set) -> bool;
    /// Whether `state` is in `set`.
    fn contains(&self, set: &Self::Set, state: &Self::State) -> bool;
    /// One state of `set`.
    fn pick(&self, set: &Self::Set) -> Option<Self::State>;
    /// How many states `set` has, if they are finitely many.
    fn count(&self, set: &Self::Set) -> Result<Option<BigUint>>;
    /// How many edges there are, if the states are finitely many.
    fn count_edges(&self) -> Result<BigUint>;

    /// The successors of the states of `set`.
    fn post(&self, set: &Self::Set) -> Result<Self::Set>;
    /// The predecessors of the states of `set`.
    fn pre(&self, set: &Self::Set) -> Result<Self::Set>;
    /// `from`, and the states reached from it by paths whose later states all lie in `within`.
    fn reach(&self, from: &Self::Set, within: &Self::Set) -> Result<Self::Set>;
    /// `to`, and the states that reach it by paths whose earlier states all lie in `within`.
    fn reach_back(&self, to: &Self::Set, within: &Self::Set) -> Result<Self::Set>;
    /// The states reached from the initial ones.
    fn reachable(&self) -> Result<Self::Set>;

    /// Whether the reachable states are to be avoided, so that paths are sought from their ends.
    fn searches_backwards(&self) -> bool {
        false
    }

    /// A shortest path from `from` to `to` with all its states in `within`. It may be a single state.
    fn shortest_path(&self, from: &Self::Set, to: &Self::Set, within: &Self::Set) -> Result<Option<Vec<Self::State>>>;
    /// A path from `from` to `to` with the fewest visits to `counted`.
    fn lightest_path(&self, from: &Self::Set, to: &Self::Set, counted: &Self::Set) -> Result<Option<Vec<Self::State>>>;
    /// A path from `from` to `to`, inside `within`, with the most visits to `counted`.
    /// No cycle inside `within` may visit `counted`.
    fn heaviest_path(
        &self,
        from: &Self::Set,
        to: &Self::Set,
        counted: &Self::Set,
        within: &Self::Set,
    ) -> Result<Option<Vec<Self::State>>>;
    /// A part of `within` that has every fair cycle inside `within`, such that each strongly connected component
    /// of the part that has no way out to the rest of the part is a fair cycle. In an infinite space: some
    /// states where a fair run inside `within` starts, of which each such run meets one.
    fn fair_core(&self, within: &Self::Set, fair: &FairSets<Self::Set>) -> Result<Self::Set>;
    /// In an infinite space, a short fair run from `from` that stays in `within`, and the index where its loop starts.
    fn growing_lasso(
        &self,
        _from: &Self::Set,
        _within: &Self::Set,
        _fair: &FairSets<Self::Set>,
    ) -> Result<Option<(Vec<Self::State>, usize)>> {
        Ok(None)
    }
    /// What follows `state` on the path that it comes from, if not a step.
    fn leap<'a>(&self, _state: &'a Self::State) -> Option<&'a Leap> {
        None
    }
    /// Whether some states of `path` are left out.
    fn has_leap(&self, path: &[Self::State]) -> bool {
        !Self::IS_FINITE && path.iter().any(|state| self.leap(state).is_some())
    }
    /// In a space from [`Self::with_renamings`], the states after `home` on a loop inside a fair `core`, up to its return.
    /// Some fair loop of the system lies over it.
    fn renaming_loop(
        &self,
        _home: &Self::State,
        _core: &Self::Set,
        _fair: &FairSets<Self::Set>,
    ) -> Result<Option<Vec<Self::State>>> {
        Ok(None)
    }

    /// The same states and sets, with a loop on each dead end. No atom that speaks of steps holds on such a loop.
    fn with_loops_at_dead_ends(&self) -> Result<Self>;
    /// The augmentation whose states also say which of `atoms` hold on the step about to be taken. A state has one
    /// copy for each such answer that some step from it gives, so a dead end has none.
    fn with_steps(&self, atoms: &[AtomId]) -> Result<Self>;
    /// If its states are classes and its steps rename the fairness constraints: [`Self::with_steps`], or with no `atoms`
    /// the same states, in a space that knows how. There and in its augmentations, every [`FairSets`] starts with those
    /// constraints, of which so many are of `justice`.
    fn with_renamings(&self, _atoms: &[AtomId], _justice: usize) -> Result<Option<Self>> {
        Ok(None)
    }
    /// The augmentation whose states also say which of `atoms` held on the step that entered them, and which of
    /// `sources` that step left, with the states that say so of each. A state that is initial, or that no step enters,
    /// has a copy that says it of none, and only that is initial. With `atoms`, this must be a model's own space.
    fn with_arrivals(&self, atoms: &[AtomId], sources: &[Self::Set]) -> Result<(Self, Vec<Self::Set>)>;
    /// The states of this augmentation whose origin is in `set`, a set of the parent.
    fn lift(&self, set: &Self::Set) -> Result<Self::Set>;
    /// The origins of the states of `set`, as a set of the parent.
    fn project(&self, set: &Self::Set) -> Result<Self::Set>;
    /// The origin of `state` in the parent.
    fn origin(&self, state: &Self::State) -> Self::State;

    /// The listing, if its states are classes. It then describes and finds only their representatives.
    fn classes(&self) -> Option<&Generated> {
        None
    }
    /// What those are the classes of.
    fn quotient(&self) -> Option<&Quotient> {
        self.classes()?.quotient()
    }
    /// A state of a space that augments no other, as runs show it.
    fn describe(&self, state: &Self::State) -> State;
    /// The state that [`Self::describe`] shows so, if the space has it.
    fn find(&self, state: &State) -> Option<Self::State>;
    /// The same for a successor of `before`, which may be much quicker to find.
    fn find_after(&self, _before: &Self::State, state: &State) -> Option<Self::State> {
        self.find(state)
    }
}

/// The part of an automaton that a space can drive, with sets of that space as guards.
/// The automaton reads a state of the space on arriving there.
#[derive(Clone, Debug)]
pub struct Guarded<Set> {
    /// For each state of the automaton, the states of the space that it is paired with: all those reached, no others.
    pub nodes: Vec<Set>,
    /// The initial pairs.
    pub starts: Vec<(usize, Set)>,
    /// `(q, guard, r)`: the automaton may go from `q` to `r` on arriving at a state in `guard`.
    pub edges: Vec<(usize, Set, usize)>,
}

/// A space that is searched a set at a time.
pub trait SetwiseSpace: Space {
    /// The augmentation whose states are the pairs of `automaton`, and for each state of the automaton, its pairs.
    fn product(&self, automaton: &Guarded<Self::Set>) -> Result<(Self, Vec<Self::Set>)>;
}
