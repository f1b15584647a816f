//! What a counter system consists of.

use std::fmt;
use std::sync::Arc;

use crate::base::{AtomId, Error, Stamp};
use crate::model::Value;
use crate::solver::arithmetic::{Formula, Int, Linear, Point, Variable};
use crate::solver::expr::Word;

/// A transition system over whole numbers. None of its formulas has a quantifier, or needs to repeat the sorts.
///
/// In formulas, the state variables come first, in the order of their declaration. [`Self::next`], [`Self::input`],
/// [`Self::result`], [`Self::bound`] and [`Self::spare`] number the rest.
#[derive(Clone, Debug)]
pub struct Machine {
    pub variables: Vec<Declaration>,
    pub inputs: Vec<Declaration>,
    pub initial: Formula,
    /// Each step is by one of these. One that would take a variable out of its sort is disabled.
    pub rules: Vec<Rule>,
    /// Whether the first input is the number of the rule that is taken.
    pub names_rules: bool,
    /// What can go wrong in the choice of a first state.
    pub initial_fault: Option<Fault>,
    /// What can go wrong in a step. No rule has such a step.
    pub step_fault: Option<Fault>,
    /// The atoms that properties have named so far, by [`AtomId`].
    pub atoms: Vec<Test>,
    /// The terms that they sum or take the value of.
    pub numbers: Vec<Quantity>,
    /// How many levels of variables that a property binds are free in the atoms.
    pub bound_levels: usize,
}

/// A state variable or an input.
#[derive(Clone, Debug)]
pub struct Declaration {
    pub name: String,
    pub sort: Sort,
}

/// The values of a variable. A location is a value of the finite ones, and the others are counters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Sort {
    /// 0 or 1.
    Boolean,
    /// The numbers from the first to the second.
    Range(i64, i64),
    /// The positions of these, from 0.
    Enumeration(Vec<Value>),
    /// The numbers that such words stand for. They are not unsigned words of 64 bits.
    Word(Word),
    Natural,
    Integer,
}

/// The new values of some variables, in their order and all at once. With none, it is any that the guard allows.
/// Every other variable keeps its value.
pub type Updates = Vec<(Variable, Option<Linear>)>;

/// One kind of step.
#[derive(Clone, Debug)]
pub struct Rule {
    pub name: Option<String>,
    /// Over the current variables, the inputs, and the next values that `updates` leaves open.
    pub guard: Formula,
    /// Terms over the current variables.
    pub updates: Updates,
}

/// What an atom asks.
#[derive(Clone, Debug)]
pub struct Test {
    /// Meaningless where it goes wrong.
    pub holds: Formula,
    pub fault: Option<Fault>,
    /// Whether it was written with an input or `next`. If not, it names only current variables.
    pub on_step: bool,
    pub stamp: Stamp,
}

/// Something that can go wrong.
#[derive(Clone)]
pub struct Fault {
    pub when: Formula,
    /// The error at a point where it does.
    pub complaint: Arc<dyn Fn(&Point) -> Error + Send + Sync>,
}

/// An integer expression.
#[derive(Clone, Debug)]
pub struct Quantity {
    /// The expression, if it has no cases and no division.
    pub linear: Option<Linear>,
    /// That [`Machine::result`] is its value.
    pub equals: Formula,
}

impl Machine {
    /// A machine with no faults, whose one input tells which rule is taken.
    pub fn of_rules(variables: Vec<Declaration>, initial: Formula, rules: Vec<Rule>) -> Self {
        let name = |(index, rule): (usize, &Rule)| rule.name.clone().map_or(Value::Integer(index as i64), Value::Text);
        let sort = Sort::Enumeration(rules.iter().enumerate().map(name).collect());
        let inputs = vec![Declaration { name: "rule".into(), sort }];
        Self { initial, rules, names_rules: true, ..Self::declaring(variables, inputs) }
    }

    /// A machine with no rules yet, that starts anywhere.
    pub fn declaring(variables: Vec<Declaration>, inputs: Vec<Declaration>) -> Self {
        Self {
            variables,
            inputs,
            initial: Formula::constant(true),
            rules: Vec::new(),
            names_rules: false,
            initial_fault: None,
            step_fault: None,
            atoms: Vec::new(),
            numbers: Vec::new(),
            bound_levels: 0,
        }
    }

    pub fn atom(&self, id: AtomId) -> &Test {
        &self.atoms[id.index()]
    }

    /// The state variables.
    pub fn current(&self) -> impl Iterator<Item = Variable> + use<> {
        (0..self.variables.len()).map(Variable::new)
    }

    /// The state variables that make up a location.
    pub fn finite(&self) -> impl Iterator<Item = Variable> {
        self.current().filter(|&variable| self.sort(variable).is_finite())
    }

    /// The other state variables.
    pub fn counters(&self) -> impl Iterator<Item = Variable> {
        self.current().filter(|&variable| !self.sort(variable).is_finite())
    }

    /// The value of a state variable after a step.
    pub fn next(&self, variable: Variable) -> Variable {
        Variable::new(self.variables.len() + variable.index())
    }

    /// The state variable whose next value `variable` is, if it is one.
    pub fn previous(&self, variable: Variable) -> Option<Variable> {
        variable.index().checked_sub(self.variables.len()).filter(|&it| it < self.variables.len()).map(Variable::new)
    }

    pub fn is_current(&self, variable: Variable) -> bool {
        variable.index() < self.variables.len()
    }

    pub fn input(&self, index: usize) -> Variable {
        Variable::new(2 * self.variables.len() + index)
    }

    /// The value of a [`Quantity`].
    pub fn result(&self) -> Variable {
        self.input(self.inputs.len())
    }

    /// The variable that a property binds at that level of nesting.
    pub fn bound(&self, level: usize) -> Variable {
        Variable::new(self.result().index() + 1 + level)
    }

    /// A variable that none of its formulas has.
    pub fn spare(&self, index: usize) -> Variable {
        self.bound(self.bound_levels + index)
    }

    /// The sort of any variable.
    pub fn sort(&self, variable: Variable) -> &Sort {
        let declaration = match variable.index().checked_sub(2 * self.variables.len()) {
            Some(input) => self.inputs.get(input),
            None => Some(&self.variables[variable.index() % self.variables.len()]),
        };
        declaration.map_or(&Sort::Integer, |it| &it.sort)
    }

    /// That each of `variables` has a value of its sort.
    pub fn sorts_of(&self, variables: impl IntoIterator<Item = Variable>) -> Formula {
        Formula::all(variables.into_iter().map(|variable| self.sort(variable).holds(variable.into())))
    }

    /// The states, reachable or not.
    pub fn domain(&self) -> Formula {
        self.sorts_of(self.current())
    }

    pub fn initial_states(&self) -> Formula {
        &self.initial & self.domain()
    }
}

impl Rule {
    /// Whether it updates each of `variables`.
    pub(super) fn may_change(&self, variables: &[Variable]) -> bool {
        variables.iter().all(|variable| self.updates.binary_search_by_key(variable, |update| update.0).is_ok())
    }
}

impl Sort {
    pub fn is_finite(&self) -> bool {
        self.bounds().1.is_some()
    }

    /// The least and the greatest value, where there is one.
    pub fn bounds(&self) -> (Option<i64>, Option<i64>) {
        match self {
            Self::Boolean => (Some(0), Some(1)),
            Self::Range(low, high) => (Some(*low), Some(*high)),
            Self::Enumeration(values) => (Some(0), Some(values.len() as i64 - 1)),
            Self::Word(word) => (Some(word.bounds().0 as i64), Some(word.bounds().1 as i64)),
            Self::Natural => (Some(0), None),
            Self::Integer => (None, None),
        }
    }

    pub fn has(&self, value: &Int) -> bool {
        let (low, high) = self.bounds();
        low.is_none_or(|low| *value >= low.into()) && high.is_none_or(|high| *value <= high.into())
    }

    /// That `term` is one of its values.
    pub fn holds(&self, term: Linear) -> Formula {
        let (low, high) = self.bounds();
        let above = low.map(|low| Formula::at_least(&term, low));
        Formula::all(above.into_iter().chain(high.map(|high| Formula::at_most(&term, high))))
    }
}

impl fmt::Debug for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.when.fmt(f)
    }
}
