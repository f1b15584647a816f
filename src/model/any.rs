//! A model of either kind, behind the few questions that the layers above ask of both.

use std::fmt;
use std::sync::Arc;

use super::kripke::listed;
use super::{Format, Kripke, Value, formats, smv};
use crate::base::{AtomId, Error, Result, Run, Source, Span, State, budget};
use crate::logic::{Atom, Compared, Fairness, Formula, Spec, Vocabulary};
use crate::syntax::smv::Expr;

/// A model. It is also the [`Vocabulary`] against which its properties are read.
#[derive(Clone, Debug)]
pub enum Model {
    /// One that lists its states.
    Listed(Arc<Kripke>),
    /// One whose states are the values of its variables.
    Smv(Box<smv::Model>),
}

/// A state, as reports show it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Description<'a> {
    /// The name of a listed state.
    Name(&'a str),
    /// SMV variables with their values, in the order of their declaration.
    Variables(Vec<(&'a str, Value)>),
}

impl Model {
    /// Reads a model.
    pub fn parse(source: Source, format: Format) -> Result<Self> {
        Self::parse_starting_at(source, format, &[])
    }

    /// Reads a model. Any states named in `start` take the place of its own initial states.
    pub fn parse_starting_at(source: Source, format: Format, start: &[String]) -> Result<Self> {
        budget::poll()?;
        match format {
            Format::Smv if start.is_empty() => smv::Model::parse(&source).map(Box::new).map(Self::Smv),
            Format::Smv => Err(Error::input("the states of an SMV model have no names to start at")),
            _ => formats::read(&source, format, start).map(Self::from),
        }
    }

    /// The properties that the model's file states.
    pub fn own_spec(&self) -> Spec {
        match self {
            Self::Listed(_) => Spec::default(),
            Self::Smv(model) => model.own_spec().clone(),
        }
    }

    /// The fairness constraints that the model's file states.
    pub fn fairness(&self) -> Fairness {
        match self {
            Self::Listed(kripke) => kripke.fairness(),
            Self::Smv(model) => model.fairness().clone(),
        }
    }

    /// The name or the variables of `state`.
    ///
    /// # Panics
    /// If the state is another model's.
    pub fn describe(&self, state: &State) -> Description<'_> {
        match self {
            Self::Listed(kripke) => Description::Name(kripke.name(listed(state))),
            Self::Smv(model) => Description::Variables(model.system().describe(state)),
        }
    }

    /// The inputs of a step, from [`Run::inputs`], with their values. A listed model has none.
    pub fn describe_inputs(&self, inputs: &[i64]) -> Vec<(&str, Value)> {
        match self {
            Self::Listed(_) => Vec::new(),
            Self::Smv(model) => model.system().describe_inputs(inputs),
        }
    }

    /// The propositions of a listed state. An SMV state has variables instead.
    pub fn labels(&self, state: &State) -> Vec<&str> {
        match self {
            Self::Listed(kripke) => kripke.label_names(listed(state)).collect(),
            Self::Smv(_) => Vec::new(),
        }
    }

    /// The SMV state in which each variable has the value written next to its name.
    pub fn state_with(&self, values: &[(&str, String)]) -> Result<State> {
        match self {
            Self::Listed(_) => Err(Error::input("the states of this model have names, not variables")),
            Self::Smv(model) => model.system().state_with(values.iter().map(|(name, value)| (*name, &**value))),
        }
    }

    /// The state called `name`.
    pub fn state_named(&self, name: &str) -> Result<State> {
        match self {
            Self::Listed(kripke) => kripke.state_named(name).map(State::Listed),
            Self::Smv(_) => {
                Err(Error::input(format!("`{name}` names no state: an SMV state is given by its variables")))
            }
        }
    }

    /// Whether `atom` holds at a position of `run`. An atom about a step needs the run's inputs: see [`Self::replay`].
    pub fn holds(&self, atom: AtomId, run: &Run, position: usize) -> Result<bool> {
        match self {
            Self::Listed(kripke) => Ok(kripke.holds(atom, listed(&run.states[position]))),
            Self::Smv(model) => model.system().holds(atom, run, position),
        }
    }

    /// Fails with an internal error unless each step of `run` is one of the model's, the one that closes a loop
    /// included. Fills in the run's inputs, so that at each position the atoms in `steps` have the values given there.
    pub fn replay(&self, run: &mut Run, steps: &[Vec<(AtomId, bool)>]) -> Result<()> {
        match self {
            Self::Listed(kripke) => kripke.replay(run),
            Self::Smv(model) => model.system().replay(run, steps),
        }
    }
}

impl From<Kripke> for Model {
    fn from(kripke: Kripke) -> Self {
        Self::Listed(Arc::new(kripke))
    }
}

impl Vocabulary for Model {
    fn proposition(&mut self, name: &str, span: &Span) -> Result<Atom> {
        match self {
            Self::Listed(kripke) => kripke.atom(name, span),
            Self::Smv(model) => model.proposition(name, span),
        }
    }

    fn declares(&self, name: &str) -> bool {
        match self {
            Self::Listed(kripke) => kripke.proposition(name).is_some(),
            Self::Smv(model) => model.declares(name),
        }
    }

    fn is_smv(&self) -> bool {
        matches!(self, Self::Smv(_))
    }

    fn expression(&mut self, expr: &Expr) -> Result<Atom> {
        match self {
            Self::Listed(kripke) => kripke.atom(&expr.as_operand().to_string(), expr.span()),
            Self::Smv(model) => model.expression(expr),
        }
    }

    fn guarded(&mut self, formula: Formula, on_interval: bool) -> Result<Formula> {
        match self {
            Self::Listed(_) => Ok(formula),
            Self::Smv(model) => model.guarded(formula, on_interval),
        }
    }

    fn take_comparisons(&mut self) -> Vec<Compared> {
        match self {
            Self::Listed(_) => Vec::new(),
            Self::Smv(model) => model.take_comparisons(),
        }
    }
}

impl fmt::Display for Description<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => f.pad(name),
            Self::Variables(variables) => {
                formats::joined(variables.iter().map(|(name, value)| format!("{name} = {value}")), ", ").fmt(f)
            }
        }
    }
}
