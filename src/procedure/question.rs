//! The few kinds of question that everything comes down to, and their answers.

use num_bigint::BigUint;

use super::known::Known;
use super::tableau::is_large_ltl;
use crate::base::{AtomId, Error, Result, State};
use crate::engine::{Answer, Trail};
use crate::evidence::Evidence;
use crate::logic::{Claim, Expect, Extremum, Needs, Semantics};
use crate::model::counters::Class;
use crate::solver::arithmetic;

/// What a procedure may be asked.
#[derive(Clone)]
pub enum Question {
    /// Is there a finite run from an initial state to the goal? Such a run settles it, whatever the rest of the model is like.
    Reach(Goal),
    /// Is there a fair infinite run that refutes a claim, or for `possible` shows it?
    FairCycle(Query),
    /// The answer to a claim that takes sets of states: one that branches, or a bound.
    Whole(Query),
    /// Something about the model as a whole.
    Survey(Survey),
}

/// A claim, as a question.
#[derive(Clone)]
pub struct Query {
    /// The claim.
    pub claim: Claim,
    /// Whether the run is wanted, and a finite one must be a shortest, or just whether there is one.
    pub wants_run: bool,
    /// If every violation is wanted, what is expected, which for a bound says what one is.
    pub listing: Option<Option<Expect>>,
}

/// Where a finite run is to lead.
#[derive(Clone)]
pub enum Goal {
    /// To the end of a trace that refutes a claim, or for `possible` shows it.
    Trace(Query),
    /// To a step that goes wrong, or a state where one of these atoms does. Finding one is an error.
    Fault(Vec<AtomId>),
    /// To a state without a successor.
    DeadEnd,
    /// To this state. The run is not wanted.
    State(State),
}

/// What is asked about the model as a whole.
#[derive(Clone)]
pub enum Survey {
    /// A run to a state where some infinite run starts, but no fair one.
    UnfairState,
    /// Its [`Info`].
    Size,
    /// The reachable states of a counter system, as a formula.
    Reachable,
    /// Only that the attempt be ready to tell what lies beyond a given run, for this claim.
    Surroundings(Claim),
    /// Whether the limit on reversals cuts off a step, as it applies to this claim. The run is not wanted.
    CutOff(Claim),
}

impl Question {
    /// The question that decides `claim`.
    pub fn of(claim: &Claim, semantics: Semantics, wants_run: bool) -> Self {
        Self::new(Query { claim: claim.clone(), wants_run, listing: None }, semantics)
    }

    /// The question that decides `query`.
    pub fn new(query: Query, semantics: Semantics) -> Self {
        let needs = Needs::of(&query.claim, semantics);
        match query.claim {
            Claim::Hs(_) | Claim::Possible(_) | Claim::Ltl(_) if needs.infinite_runs => Self::FairCycle(query),
            Claim::Hs(_) | Claim::Possible(_) | Claim::Invariant(_)
                if needs.stays_on_run() && needs.is_about_states() =>
            {
                Self::Reach(Goal::Trace(query))
            }
            _ => Self::Whole(query),
        }
    }

    /// Whether it asks for a `max` or a `min`, if for either.
    pub fn extremum(&self) -> Option<Extremum> {
        if let Claim::Bound { extremum, .. } = self.query()?.claim { Some(extremum) } else { None }
    }

    /// See [`is_large_ltl`].
    pub fn has_large_ltl(&self) -> bool {
        self.query().is_some_and(|query| is_large_ltl(&query.claim))
    }

    /// The claim that it decides, if any.
    pub fn query(&self) -> Option<&Query> {
        match self {
            Self::Reach(Goal::Trace(query)) | Self::FairCycle(query) | Self::Whole(query) => Some(query),
            Self::Reach(_) | Self::Survey(_) => None,
        }
    }
}

/// What a procedure has found out.
#[derive(Clone)]
pub enum Finding {
    /// There is a run of the kind that was asked for. Here it is, if it was wanted.
    Found(Option<Trail<State>>),
    /// It is proved that there is none. A search that has not found one is still open.
    Proved,
    /// The value of a bound, with a run that attains it.
    Measured(Answer, Option<Trail<State>>),
    /// The search for a run ended without one, and proves no more than is known. Here is why.
    Undecided(String, Known),
    /// The answer on a log, with its evidence if that was wanted.
    Recorded(Answer, Option<Box<Evidence>>),
    /// The size of the model.
    Counted(Box<Info>),
    /// Some states of a counter system.
    States(arithmetic::Formula),
    /// The attempt can tell what lies beyond a run.
    Ready,
}

impl Finding {
    /// The verdict on `claim`, by whether the run that is sought for it `is_found`.
    pub fn verdict(claim: &Claim, is_found: bool) -> Answer {
        if is_found == matches!(claim, Claim::Possible(_)) { Answer::Holds } else { Answer::Fails }
    }

    /// The answer to `claim` that it stands for, with its run.
    pub fn answer(self, claim: &Claim) -> Result<(Answer, Option<Trail<State>>)> {
        match self {
            Self::Found(trail) => Ok((Self::verdict(claim, true), trail)),
            Self::Proved => Ok((Self::verdict(claim, false), None)),
            Self::Measured(value, trail) => Ok((value, trail)),
            Self::Undecided(reason, _) => Ok((Answer::Unknown(reason), None)),
            Self::Recorded(answer, _) => Ok((answer, None)),
            Self::Counted(_) | Self::States(_) | Self::Ready => {
                Err(Error::internal("a claim got the answer to another question"))
            }
        }
    }
}

/// A finding, and how it came about.
#[derive(Clone)]
pub struct Solution {
    /// The finding.
    pub finding: Finding,
    /// What results call the method.
    pub plan: &'static str,
    /// How many states its monitors had.
    pub monitor_states: usize,
}

impl From<Finding> for Solution {
    fn from(finding: Finding) -> Self {
        Self { finding, plan: "none", monitor_states: 0 }
    }
}

/// The size and shape of a model.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Info {
    /// Its states. An SMV model has only the reachable ones.
    pub states: BigUint,
    /// How many are left if those that swaps of instances turn into each other count as one. None for a model that
    /// has no variables, and where the classes are too many to count.
    pub classes: Option<BigUint>,
    /// Its edges.
    pub transitions: BigUint,
    /// Its initial states.
    pub initial: BigUint,
    /// Its states without a successor.
    pub dead_ends: BigUint,
    /// Its states that no run reaches.
    pub unreachable: BigUint,
    /// The rows of a log.
    pub rows: Option<u64>,
    /// What else is known of a model with unbounded numbers.
    pub counting: Option<Counting>,
}

/// What is known of the states of a model with unbounded numbers.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counting {
    /// Whether they were counted. If not, the counts mean nothing.
    pub is_counted: bool,
    /// Whether they are finitely many, if that is known.
    pub is_bounded: Option<bool>,
    /// The classes that it is known to be in.
    pub classes: Vec<Class>,
}

impl Info {
    /// Of a model whose states were not counted.
    pub(crate) fn uncounted(is_bounded: impl Into<Option<bool>>) -> Self {
        Self { counting: Some(Counting { is_bounded: is_bounded.into(), ..Counting::default() }), ..Self::default() }
    }
}
