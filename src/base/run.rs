//! Runs of a model, as every backend reports them.

use super::StateId;

/// The values of SMV variables, in the order of their declaration. The model knows how to show them.
pub type Valuation = Box<[i64]>;

/// One state of a model. [`Model::describe`](crate::Model::describe) gives its name or variables.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum State {
    /// A state of a model that lists its states.
    Listed(StateId),
    /// A state of an SMV model.
    Valuation(Valuation),
}

/// A finite path or a lasso.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Run {
    /// The states, in order.
    pub states: Vec<State>,
    /// For a lasso, the index that follows the last state.
    pub loop_start: Option<usize>,
    /// For an SMV model, the inputs of the step that leaves each state. Empty otherwise.
    pub inputs: Vec<Valuation>,
}
