//! A claim as its state tests and the rest. A swap that keeps each test keeps the claim.

use std::mem::discriminant;

use crate::base::{HashMap, Interner};
use crate::logic::{Claim, Formula, Gain, Kind, Measure, Needs, Objective, Regex, Semantics};

/// Operators, each with the numbers of its operands.
pub(super) type Operators = Interner<(String, Vec<usize>)>;

/// Takes one claim apart.
pub(super) struct Skeleton<'a> {
    operators: &'a mut Operators,
    /// The tests, in the order of their first use.
    pub tests: Vec<Formula>,
    /// Whether a Boolean combination of atoms counts as one test, so that `a.in | b.in` keeps neither apart.
    joins_atoms: bool,
    known: HashMap<(usize, bool), usize>,
}

impl<'a> Skeleton<'a> {
    /// The number of `claim` without its tests, and those.
    pub fn of(claim: &Claim, semantics: Semantics, operators: &'a mut Operators) -> (usize, Vec<Formula>) {
        // A run is followed through a space by the atoms of its steps.
        let joins_atoms = Needs::of(claim, semantics).remembered.is_none() || !claim.is_about_intervals();
        let mut skeleton = Self { operators, tests: Vec::new(), joins_atoms, known: HashMap::default() };
        let details = match claim {
            Claim::Bound { extremum, objective: Objective::Value(number), .. } => {
                format!("{extremum:?} value {}", weights(&number.gains()))
            }
            Claim::Bound { extremum, objective, .. } => {
                format!("{extremum:?} {:?}", Vec::from_iter(objective.measures().into_iter().map(measure)))
            }
            Claim::Delay { extremum, .. } => format!("{extremum:?}"),
            _ => String::new(),
        };
        let formulas = claim.formulas();
        let is_on_interval = |index: usize| claim.is_about_intervals() && index + 1 == formulas.len();
        let parts = formulas.iter().enumerate().map(|(index, it)| skeleton.number(it, is_on_interval(index))).collect();
        (skeleton.operators.intern((format!("{:?} {details}", discriminant(claim)), parts)), skeleton.tests)
    }

    fn number(&mut self, formula: &Formula, is_on_interval: bool) -> usize {
        if let Some(&number) = self.known.get(&(formula.id(), is_on_interval)) {
            return number;
        }
        let kind = formula.kind();
        // On an interval, `p | q` says that one of the two holds throughout, which is no test of single states.
        let operator =
            if matches!(kind, Kind::Atom(_)) || self.joins_atoms && !is_on_interval && formula.is_state_test() {
                self.tests.push(formula.clone());
                (format!("test {} {}", self.tests.len(), formula.is_on_step()), Vec::new())
            } else {
                let has_tests = matches!(kind, Kind::States(..) | Kind::Count(..) | Kind::Compare(..) | Kind::Regex(_));
                let parts = formula.parts().into_iter().map(|part| self.number(part, is_on_interval && !has_tests));
                (format!("{:?} {}", discriminant(kind), details(kind)), parts.collect())
            };
        let number = self.operators.intern(operator);
        self.known.insert((formula.id(), is_on_interval), number);
        number
    }
}

/// All that an operator has besides its parts.
fn details(kind: &Kind) -> String {
    match kind {
        Kind::Const(value) => format!("{value}"),
        Kind::Modal(modality, _) => format!("{modality:?}"),
        Kind::States(which, _) => format!("{which:?}"),
        Kind::Len(comparison, limit) | Kind::Count(_, comparison, limit) => format!("{comparison:?} {limit}"),
        Kind::Compare(difference, comparison) => format!("{comparison:?} {}", measure(difference)),
        Kind::Regex(regex) => pattern(regex),
        Kind::Unary(operator, _) => format!("{operator:?}"),
        Kind::Bounded(operator, steps, _) => format!("{operator:?} {steps:?}"),
        Kind::Binary(operator, ..) => format!("{operator:?}"),
        Kind::Paths(quantifier, _) => format!("{quantifier:?}"),
        Kind::Quantified(quantifier, variable, _) => format!("{quantifier:?} {variable:?}"),
        Kind::Freeze(variable, ..) => format!("{variable:?}"),
        Kind::Atom(_) | Kind::Not(_) | Kind::And(_) | Kind::Or(_) | Kind::Implies(..) | Kind::Iff(..) => String::new(),
        Kind::Macro(..) | Kind::Everywhere(_) | Kind::Chop(_) => String::new(),
    }
}

fn measure(measure: &Measure) -> String {
    format!("{} {}", measure.constant, weights(&measure.gains()))
}

fn weights(gains: &[Gain]) -> String {
    format!("{:?}", Vec::from_iter(gains.iter().map(|gain| (gain.weight, gain.test.is_some(), gain.on_step))))
}

fn pattern(regex: &Regex) -> String {
    match regex {
        Regex::Letter(_) => ".".into(),
        Regex::Sequence(parts) => format!("({})", String::from_iter(parts.iter().map(pattern))),
        Regex::Choice(parts) => format!("[{}]", String::from_iter(parts.iter().map(pattern))),
        Regex::Repeat(part, least, most) => format!("<{} {least} {most:?}>", pattern(part)),
    }
}
