//! States and runs of any model. Only the model knows what their numbers mean.

use std::sync::Arc;

use num_bigint::BigUint;
use smallvec::SmallVec;

use super::ids::StateId;

/// The values of a system's variables, in the order of their declaration.
pub type Valuation = Box<[i64]>;

/// One state of a model. [`Model::describe`](crate::Model::describe) gives its name or variables.
///
/// It holds as many numbers as its model needs, so it can stand for a stack or a heap as well as for fixed variables.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct State(SmallVec<[i64; 2]>);

impl State {
    pub(crate) fn new(numbers: Valuation) -> Self {
        Self(numbers.into_vec().into())
    }

    pub(crate) fn numbers(&self) -> &[i64] {
        &self.0
    }

    /// A state of a model that lists its states.
    pub(crate) fn listed(id: StateId) -> Self {
        Self(SmallVec::from_slice(&[id.index() as i64]))
    }

    /// The id that [`Self::listed`] was given.
    pub(crate) fn id(&self) -> StateId {
        StateId::new(self.0[0] as usize)
    }
}

/// What was chosen in one step, such as the inputs of an SMV model.
/// [`Model::describe_inputs`](crate::Model::describe_inputs) gives their names and values.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Label(pub(crate) Valuation);

impl Label {
    /// Whether the model has nothing to choose but the next state.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// A finite path or a lasso.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Run {
    /// The states, in order.
    pub states: Vec<State>,
    /// For a lasso, the index that follows the last state.
    pub loop_start: Option<usize>,
    /// The label of the step that leaves each state. A loop that was added to a dead end has none, and it is empty
    /// where turns or a call are left out. The last state of
    /// a circuit's finite run has one if what fails there reads an input.
    pub inputs: Vec<Label>,
    /// The loops that are not written out, in order. Only a model with unbounded numbers or a stack has any.
    pub folds: Vec<Fold>,
    /// The calls of a pushdown system that are not written out, in order.
    pub calls: Vec<Call>,
}

/// Two or more steps that lead from a listed state to the next.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Call {
    /// The index of the state that it starts in.
    pub after: usize,
    /// How many steps it has.
    pub steps: BigUint,
    pub(crate) derivation: Arc<Derivation>,
    /// Which call of that it is.
    pub(crate) index: u32,
}

/// The parts of some calls. Each makes only earlier ones, so a few lines can stand for exponentially many steps.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Derivation(pub Vec<Vec<Part>>);

/// A part of a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    /// A step by the rule with this index.
    Rule(u32),
    /// The call with this index.
    Call(u32),
}

/// A loop of which a run lists two turns. At each place in it, each variable changes by the same amount from each turn
/// to the next, or a stack grows by the same symbols.
///
/// With a number of turns, the run lists the first and the last, each with both its ends, so that no step joins them.
/// With none, the run ends in the first two, and goes on so for ever.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fold {
    /// The index of the state where the first turn starts.
    pub start: usize,
    /// How many steps a turn has.
    pub length: usize,
    /// How many turns there are: at least three.
    pub turns: Option<BigUint>,
}

impl Fold {
    /// The index of the state where the other listed turn starts.
    pub fn resumes(&self) -> usize {
        self.start + self.length + usize::from(self.turns.is_some())
    }

    /// The index of the state where that turn ends.
    pub fn end(&self) -> usize {
        self.resumes() + self.length
    }
}

/// A state of a run, with the step that leaves it if there is one.
#[derive(Clone, Copy)]
pub struct Instant<'a> {
    /// The state.
    pub state: &'a State,
    /// The label of the step, and its target.
    pub step: Option<(&'a Label, &'a State)>,
}

impl Run {
    /// The finite run to the state at `index`, or to the end of a folded loop in whose last turn that lies.
    pub(crate) fn up_to(&self, index: usize) -> Self {
        let is_passed = |fold: &&Fold| fold.turns.is_some() && fold.resumes() <= index;
        let folds = Vec::from_iter(self.folds.iter().filter(is_passed).cloned());
        let last = folds.last().map_or(index, |fold| fold.end().max(index));
        Self { folds, ..self.states[..=last].to_vec().into() }
    }

    /// The state that follows the one at `index`.
    pub(crate) fn successor(&self, index: usize) -> Option<&State> {
        let next = self.states.get(index + 1).or_else(|| self.states.get(self.loop_start?));
        next.filter(|_| self.fold_after(index).is_none() && self.call_after(index).is_none())
    }

    /// The call that is left out after the state at `index`.
    pub(crate) fn call_after(&self, index: usize) -> Option<&Call> {
        self.calls.iter().find(|call| call.after == index)
    }

    /// The loop of which turns are left out after the state at `index`.
    pub(crate) fn fold_after(&self, index: usize) -> Option<&Fold> {
        self.folds.iter().find(|fold| fold.turns.is_some() && fold.resumes() == index + 1)
    }

    /// How many steps lead to the state at `index`, with those that are left out.
    pub fn time(&self, index: usize) -> BigUint {
        let before = self.folds.iter().filter(|fold| fold.resumes() <= index);
        let left_out = before.filter_map(|fold| Some((fold.turns.as_ref()? - 2u8) * fold.length - 1u8));
        let in_calls = self.calls.iter().filter(|call| call.after < index).map(|call| &call.steps - 1u8);
        left_out.chain(in_calls).sum::<BigUint>() + index
    }

    /// How many states it has up to the last that it lists.
    pub fn length(&self) -> BigUint {
        self.time(self.states.len())
    }

    /// Whether it goes on for ever.
    pub fn is_infinite(&self) -> bool {
        self.loop_start.is_some() || self.folds.last().is_some_and(|fold| fold.turns.is_none())
    }

    pub(crate) fn instant(&self, index: usize) -> Instant<'_> {
        Instant { state: &self.states[index], step: self.inputs.get(index).zip(self.successor(index)) }
    }
}

impl From<Vec<State>> for Run {
    fn from(states: Vec<State>) -> Self {
        Self { states, ..Self::default() }
    }
}

/// The index of a position among `length` states, where positions go on round a loop.
pub fn index_at(length: usize, loop_start: Option<usize>, position: usize) -> usize {
    match loop_start {
        Some(start) if position >= length => start + (position - start) % (length - start),
        _ => position,
    }
}
