//! What a check gives.

use std::ops::Bound::{Excluded, Included, Unbounded};
use std::ops::RangeBounds;
use std::time::Duration;

use num_bigint::BigInt;

use super::options::Options;
use crate::base::{Error, Warning, WarningKind};
use crate::engine::Answer;
use crate::evidence::Evidence;
use crate::logic::{Claim, Comparison, Expect, Extremum, Property, Semantics};
use crate::model::counters::Reversals;
use crate::procedure::{Backend, Known};

/// Why a claim that [`Claim::compares_unbounded_sum`] is unknown.
pub(super) const UNBOUNDED_SUM: &str =
    "the `sum` of an unbounded term can have a `max` or a `min`, but is not compared";

/// The results of checking a spec.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// One for each property, in order.
    pub outcomes: Vec<Outcome>,
    /// Ways in which the results may mislead.
    pub warnings: Vec<Warning>,
    /// Remarks that call for no action.
    pub notes: Vec<String>,
    /// What is wrong with the input, where that bears on only some properties. Those are [`Answer::Unknown`].
    pub error: Option<Error>,
    /// Why the model was not shown to be free of faults, such as a value out of range. No pass counts until it is.
    pub unverified: Option<String>,
}

/// The result for one property.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// The property.
    pub property: Property,
    /// Its own answer, whatever was expected.
    pub answer: Answer,
    /// The counterexample if it fails; the witness of `possible`, of a bound or of `COMPUTE`. For a bound that is
    /// unknown, the best run that was seen.
    pub evidence: Option<Evidence>,
    /// If it was asked for, an SMT-LIB script with the inductive invariant that rules out a counterexample or a witness.
    pub certificate: Option<String>,
    /// The semantics that it was checked under.
    pub semantics: Semantics,
    /// The plan that decided it.
    pub engine: String,
    /// The backend that it ran on.
    pub backend: Backend,
    /// The sizes of the sets of instances that were taken as interchangeable.
    pub symmetry: Vec<usize>,
    /// How many states its monitors needed.
    pub monitor_states: usize,
    /// If it was proved on an abstraction, the variables that this needed. The others may be anything at any time.
    pub needed: Option<Vec<String>>,
    /// How long it took, with the time for finding the model's states, which properties share.
    pub time: Duration,
    /// What was not looked at in full, so that a warning may be missing.
    pub unchecked: Vec<Unchecked>,
    /// The limit on reversals that it was checked under.
    pub restriction: Option<Restriction>,
    /// In a check for all sizes, those that it speaks of.
    pub sizes: Option<Sizes>,
    /// If the answer is unknown, what was found.
    pub known: Known,
    /// The nanoseconds that a state lasts, if that is known.
    pub tick: Option<u64>,
    /// In a loop over the tasks of a trace, the command of its task.
    pub command: Option<String>,
}

/// The values of a constant that an answer is about: all from some one up.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sizes {
    /// The constant.
    pub name: String,
    /// Its least value.
    pub from: i64,
    /// The least value that shows the answer, if one does. The evidence is a run of that model.
    pub at: Option<i64>,
    /// If the answer is unknown, each value up to this one has been checked.
    pub searched_to: Option<i64>,
}

/// A limit on the runs that an answer is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Restriction {
    /// The limit.
    #[serde(flatten)]
    pub reversals: Reversals,
    /// Whether it cuts off any step, if that was found out.
    pub cuts_off: Option<bool>,
}

/// A search for warnings that was cut short.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Unchecked {
    /// Whether a run can come to a dead end, or to a state where no fair run starts.
    DeadEnds,
    /// Whether each part of the formula affects the verdict.
    Vacuity,
    /// Whether the answer depends on reading propositions throughout an interval.
    Homogeneity,
}

impl Unchecked {
    /// The kind of warning that may be missing.
    pub(super) fn warning(self) -> WarningKind {
        match self {
            Self::DeadEnds => WarningKind::DeadEnd,
            Self::Vacuity => WarningKind::Vacuous,
            Self::Homogeneity => WarningKind::Homogeneity,
        }
    }

    /// The warning that stands for it where every search was to be complete.
    pub(super) fn cut_short(self) -> String {
        let sought = match self {
            Self::DeadEnds => "dead ends",
            Self::Vacuity => "vacuity",
            Self::Homogeneity => "an answer that rests on homogeneity",
        };
        format!("the search for {sought} was cut short")
    }
}

impl Outcome {
    /// An outcome with nothing but its answer.
    pub(crate) fn new(property: &Property, answer: Answer, options: &Options, backend: Backend) -> Self {
        Self {
            property: property.clone(),
            answer,
            evidence: None,
            certificate: None,
            semantics: options.semantics,
            engine: "none".into(),
            backend,
            symmetry: Vec::new(),
            monitor_states: 0,
            needed: None,
            time: Duration::ZERO,
            unchecked: Vec::new(),
            restriction: options.reversals.map(|reversals| Restriction { reversals, cuts_off: None }),
            sizes: None,
            known: Known::default(),
            tick: None,
            command: None,
        }
    }

    /// Whether what is known of a bound that was not found already rules out what was expected.
    pub fn is_out_of_range(&self) -> bool {
        let (least, most) = match self.property.expect {
            Some(Expect::Range(least, most)) => (Included(least), Included(most)),
            Some(Expect::Value(Comparison::Equal, limit)) => (Included(limit), Included(limit)),
            Some(Expect::Value(Comparison::AtMost, limit)) => (Unbounded, Included(limit)),
            Some(Expect::Value(Comparison::Less, limit)) => (Unbounded, Excluded(limit)),
            Some(Expect::Value(Comparison::AtLeast, limit)) => (Included(limit), Unbounded),
            Some(Expect::Value(Comparison::Greater, limit)) => (Excluded(limit), Unbounded),
            _ => return false,
        };
        // Only a value that a run attains counts: a limit on the other side also holds if no interval qualifies.
        match self.property.claim {
            Claim::Bound { extremum: Extremum::Max, .. } => {
                self.known.at_least.is_some_and(|value| !(Unbounded, most).contains(&value))
            }
            _ => self.known.at_most.is_some_and(|value| !(least, Unbounded).contains(&value)),
        }
    }

    /// Whether the answer is the expected one. Without `expect`, that is to hold, or not to be unbounded.
    pub fn is_ok(&self) -> bool {
        match (self.property.expect, &self.answer) {
            (None, answer) => matches!(answer, Answer::Holds | Answer::Value(_) | Answer::Large(_) | Answer::NoValue),
            (Some(Expect::Value(comparison, limit)), Answer::Value(bound)) => comparison.holds(bound.value, limit),
            (Some(Expect::Value(comparison, _)), Answer::Unbounded) => {
                matches!(comparison, Comparison::Greater | Comparison::AtLeast | Comparison::Unequal)
            }
            (Some(Expect::Value(comparison, _)), Answer::Large(value)) => comparison.holds(value, &BigInt::ZERO),
            (Some(Expect::Range(least, most)), Answer::Value(bound)) => (least..=most).contains(&bound.value),
            // Of no interval at all, it is true that each is within a limit, and false that some reaches one.
            (Some(Expect::Value(comparison, _)), Answer::NoValue) => match self.property.claim {
                Claim::Bound { extremum: Extremum::Max, .. } => {
                    matches!(comparison, Comparison::Less | Comparison::AtMost)
                }
                _ => matches!(comparison, Comparison::Greater | Comparison::AtLeast),
            },
            (Some(Expect::Holds), Answer::Holds) | (Some(Expect::Fails), Answer::Fails) => true,
            (Some(Expect::Unbounded), Answer::Unbounded) | (Some(Expect::None), Answer::NoValue) => true,
            _ => false,
        }
    }
}
