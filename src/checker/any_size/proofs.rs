//! The abstractions of a network, from coarse to fine, each checked by the portfolio.

use crate::base::budget::{Ticks, tuning};
use crate::base::{Error, HashMap, Result};
use crate::checker::options::Options;
use crate::engine::{Answer, Deadlock};
use crate::logic::{Claim, Semantics};
use crate::model::Dynamics;
use crate::model::network::{Network, Topology};
use crate::procedure::{self, Question};
use crate::reduce::network::{Abstracted, Crowds, Invariant, Purpose, Query, Structure, Views};

/// What results call the methods.
pub(super) const COUNTERS: &str = "counter-abstraction";
const VIEWS: &str = "view-abstraction";
/// The greatest threshold of the counters.
const MAX_THRESHOLD: i64 = 32;
/// How many cells a view has at most.
const MAX_CELLS: usize = 4;

/// A network, with what the proofs of its properties share.
pub(super) struct Prover {
    pub network: Network,
    pub bare: Query,
    /// By the cells of a view, and what is kept of the gaps.
    invariants: HashMap<(usize, Option<i64>), Invariant>,
}

/// What an abstraction has shown. The model has no fault at the sizes that it speaks of.
pub(super) struct Proof {
    /// The verdict on the abstraction, or its bound, which none of those sizes passes. None if it has neither.
    pub answer: Option<Answer>,
    /// It speaks of the sizes with at least so many cells.
    pub cells: i64,
    pub has_no_dead_end: bool,
    pub engine: &'static str,
}

/// What a step up a [`Ladder`] gives.
pub(super) enum Rung {
    Proved(Proof),
    /// The bound grows with the size, past every number.
    Unbounded,
    Nothing,
}

/// The abstractions of one kind. It is at the one that is being explored.
pub(super) enum Ladder {
    /// With its threshold, and what makes its purpose.
    Counters(i64, fn() -> Purpose, Box<Crowds>),
    /// With the cells of a view.
    Views(usize, Views),
    Ended,
}

impl Ladder {
    /// Those that suit `query`, each with the work that the others get first.
    pub fn all(network: &Network, query: &Query) -> Vec<(Ticks, Self)> {
        let (views, [first, viewing, growing, counting]) = (Self::Views(2, Views::default()), tuning().ladder_delays);
        if query.shape.topology != Topology::Unordered || network.has_links() {
            return vec![(0, views)];
        }
        let counters = |purpose| Self::counters(query.shape.threshold.max(2), purpose);
        let mut all = vec![(first, counters(|| Purpose::Covering(Default::default()))), (viewing, views)];
        if query.is_local && matches!(query.claim, Some(Claim::Bound { .. })) {
            all.push((growing, counters(|| Purpose::Sure(Default::default()))));
        }
        if query.claim_on_counters.is_some() {
            all.push((counting, counters(|| Purpose::Counting(Default::default()))));
        }
        all
    }

    fn counters(threshold: i64, purpose: fn() -> Purpose) -> Self {
        if threshold > MAX_THRESHOLD {
            Self::Ended
        } else {
            Self::Counters(threshold, purpose, Box::new(Crowds::new(threshold, purpose())))
        }
    }

    /// What `spent` ticks count as. Counters that are not done soon mostly have too many kinds.
    pub fn cost(&self, spent: Ticks) -> Ticks {
        if let Self::Views(..) = self { spent } else { spent + 3 * spent.saturating_sub(4 * tuning().proof_lead) }
    }

    /// Finishes the present abstraction, and turns to the next. After a limit, it can go on.
    pub fn climb(&mut self, prover: &mut Prover, query: &Query, options: &Options) -> Result<Rung> {
        let Prover { network, bare, invariants } = prover;
        let proof = |abstracted: Option<Abstracted>, cells: i64, engine| {
            let Some(abstracted) = abstracted else { return Ok(Rung::Nothing) };
            let (answer, has_no_dead_end) = (answer(&abstracted, query, options)?, abstracted.has_no_dead_end);
            Ok::<_, Error>(Rung::Proved(Proof { answer, cells: cells.max(query.least), has_no_dead_end, engine }))
        };
        let (rung, next) = match self {
            Self::Counters(threshold, purpose, crowds) => {
                let rung = match (proof(crowds.abstracted(network, query)?, 0, COUNTERS)?, purpose()) {
                    (Rung::Proved(Proof { answer: Some(Answer::Unbounded), .. }), Purpose::Sure(_)) => Rung::Unbounded,
                    (_, Purpose::Sure(_)) => Rung::Nothing,
                    (rung, _) => rung,
                };
                (rung, Some(Self::counters(*threshold + *threshold / 2, *purpose)))
            }
            Self::Views(cells, views) => {
                let gap =
                    (query.shape.topology != Topology::Unordered || query.shape.fixed > 0).then_some(query.shape.gap);
                let invariant = invariants.entry((*cells, gap)).or_insert_with(|| Invariant::new(network, *cells, gap));
                (
                    proof(views.abstracted(invariant, network, [bare, query])?, *cells as i64, VIEWS)?,
                    (*cells < MAX_CELLS).then(|| Self::Views(*cells + 1, Views::default())),
                )
            }
            Self::Ended => (Rung::Nothing, None),
        };
        *self = next.unwrap_or(Self::Ended);
        Ok(rung)
    }
}

impl Prover {
    /// No term may be added to `network` after this.
    pub fn new(network: Network) -> Self {
        Self { bare: Query::bare(&network), network, invariants: HashMap::default() }
    }
}

/// The answer to the claim of `query` on an abstraction, if that has one which bears on the network.
fn answer(
    Abstracted { structure, fairness, has_no_dead_end, .. }: &Abstracted,
    query: &Query,
    options: &Options,
) -> Result<Option<Answer>> {
    let (model, claim): (&dyn Dynamics, _) = match structure {
        Structure::Finite(kripke) => (kripke, &query.claim),
        Structure::Counters(machine) => (machine, &query.claim_on_counters),
    };
    let Some(claim) = claim else { return Ok(None) };
    // An invariant about steps has become a formula about the intervals of any length.
    let (semantics, strict) =
        if query.needs_steps { (Semantics::State, false) } else { (options.semantics, options.strict) };
    if !has_no_dead_end && (query.needs_steps || query.is_about_runs && options.deadlock != Deadlock::Prune) {
        return Ok(None);
    }
    let options = Options { semantics, strict, deadlock: Deadlock::Prune, ..Options::default() };
    let problem = options.problem(model, fairness);
    let portfolio = procedure::portfolio(&problem)?;
    match portfolio.ask(&Question::of(claim, semantics, false))?.solved() {
        Ok(solved) => Ok(Some(solved.solution.finding.answer(claim)?.0).filter(|it| !matches!(it, Answer::Unknown(_)))),
        // It may have no fair run, and then no size has one.
        Err(Error::Input(_)) => Ok(None),
        Err(error) => Err(error),
    }
}
