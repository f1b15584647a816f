//! The listing of a system, with one state for each class of those that swaps of instances turn into each other.
//!
//! A question keeps apart the instances that it names, so there is a listing for each group of swaps that is asked for.
//! Of questions that are images of each other, the first is answered, and the others get the image of its run.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock};

use elsa::sync::FrozenVec;

use super::exact::Exact;
use super::growth::Enumerated;
use super::interface::{Attempt, Procedure, Progress, Stage};
use super::known::Sighting;
use super::problem::{Backend, Problem};
use super::question::{Finding, Goal, Query, Question, Solution, Survey};
use super::session::lock;
use super::shares::Census;
use crate::base::budget::{self, Ticks, tuning};
use crate::base::{HashMap, Result, State, Stop};
use crate::engine::{Trail, lifting};
use crate::evidence::Beyond;
use crate::logic::{Claim, Formula, Needs};
use crate::model::system::System;
use crate::reduce::{Family, Portrait, Swaps};
use crate::search::explicit::Quotient;
use crate::search::symmetry::{Member, Renaming, Symmetry, composed, inverse};

/// Lists the states of a system, or their classes where it has a symmetry.
pub struct Symmetric<'p> {
    problem: &'p Problem<'p>,
    system: &'p Arc<System>,
    /// The first keeps all instances apart.
    listings: FrozenVec<Box<Listing<'p>>>,
    /// Unset until the symmetry has been looked for.
    found: OnceLock<Option<Found>>,
    census: Arc<Census>,
}

struct Found {
    symmetry: Arc<Symmetry>,
    swaps: Mutex<Swaps>,
    /// The first question of each family, with or without its run.
    leaders: Mutex<HashMap<(Family, bool), Arc<Leader>>>,
}

struct Listing<'p> {
    /// The sets of members that it swaps.
    sets: Vec<Vec<Member>>,
    exact: Exact<'p, Enumerated<'p>>,
    /// Each attempt that waits for it has a copy.
    demand: Arc<()>,
    /// Whether it is complete, or why it never will be.
    state: Mutex<Result<bool, Stop>>,
}

struct Leader {
    question: Question,
    portrait: Portrait,
    solution: Mutex<Option<Solution>>,
}

/// A leader, and the renaming that turns its question into another of its family.
type Lead = (Arc<Leader>, Renaming);

impl<'p> Listing<'p> {
    fn new(problem: &'p Problem<'p>, sets: Vec<Vec<Member>>, growth: Enumerated<'p>) -> Box<Self> {
        Box::new(Self {
            sets,
            exact: Exact::new(problem, growth),
            demand: Arc::default(),
            state: Mutex::new(Ok(false)),
        })
    }

    fn is_complete(&self) -> bool {
        *lock(&self.state) == Ok(true)
    }

    /// Does a slice of work. If it gives up or runs out of memory, that is for its own attempts to tell.
    fn explore(&self, work: Ticks) -> Result<()> {
        let state = budget::stopped(self.exact.explore(work))?.map(|stage| stage != Stage::Exploring);
        match state {
            Err(Stop::GaveUp) => budget::poll()?,
            Err(Stop::Memory) | Ok(_) => {}
            Err(stop) => return Err(stop.into()),
        }
        if state.is_err() {
            self.exact.release();
        }
        *lock(&self.state) = state;
        Ok(())
    }
}

impl<'p> Symmetric<'p> {
    pub fn new(problem: &'p Problem<'p>, system: &'p Arc<System>, census: &Arc<Census>) -> Self {
        let (listings, found) = (FrozenVec::new(), if problem.symmetry { OnceLock::new() } else { None.into() });
        listings.push(Listing::new(problem, Vec::new(), Enumerated::new(system, census)));
        Self { problem, system, listings, found, census: census.clone() }
    }

    fn plain(&self) -> &Exact<'p, Enumerated<'p>> {
        &self.listings.get(0).expect("the first is there from the start").exact
    }

    fn found(&self) -> Option<&Found> {
        self.found.get()?.as_ref()
    }

    /// The listing that swaps the members of each of `sets`.
    fn listing(&self, found: &Found, sets: &[Vec<Member>]) -> Result<&Listing<'p>> {
        if let Some(listing) = self.listings.iter().find(|listing| listing.sets == sets) {
            return Ok(listing);
        }
        budget::tick(40 * found.symmetry.roles.len())?;
        let quotient = Arc::new(Quotient::new(self.system, found.symmetry.within(sets)));
        Ok(self.listings.push_get(Listing::new(
            self.problem,
            sets.to_vec(),
            Enumerated::classes(self.system, &self.census, quotient),
        )))
    }

    /// A listing for a question about the model, which swaps within `sets` do not bear on. One that is complete is best.
    fn any_listing(&self, found: &Found, sets: &[Vec<Member>]) -> Result<&Listing<'p>> {
        let is_within = |own: &Vec<Member>| sets.iter().any(|set| own.iter().all(|it| set.binary_search(it).is_ok()));
        let complete = self.listings.iter().find(|listing| listing.is_complete() && listing.sets.iter().all(is_within));
        complete.map_or_else(|| self.listing(found, sets), Ok)
    }
}

impl Procedure for Symmetric<'_> {
    fn backend(&self) -> Backend {
        Backend::Explicit
    }

    fn start(&self, question: &Question) -> Option<Box<dyn Attempt + '_>> {
        match self.found.get() {
            Some(None) => self.plain().start(question),
            _ => Some(Box::new(Routed { symmetric: self, question: question.clone(), route: None })),
        }
    }

    fn explore(&self, work: Ticks) -> Result<Stage> {
        if self.found.get().is_none() {
            let head_start = tuning().symmetry_delay;
            let stage = budget::within(head_start, || self.plain().explore(head_start))?.unwrap_or(Stage::Exploring);
            let swaps = if stage == Stage::Exploring { Swaps::of(self.system, self.problem.fairness)? } else { None };
            let found = |swaps: Swaps| Found {
                symmetry: swaps.symmetry.clone(),
                swaps: swaps.into(),
                leaders: Mutex::default(),
            };
            if let Some(Found { symmetry, .. }) = self.found.get_or_init(|| swaps.map(found)) {
                let factors = symmetry.sets.iter().flat_map(|set| 1..=set.len() as u64);
                self.census.class_size.store(factors.fold(1, u64::saturating_mul), Relaxed);
                self.census.symmetric.set(budget::reading());
                // The attempts have yet to tell which listings they need.
                return Ok(Stage::Exploring);
            }
        }
        if self.found().is_none() {
            return self.plain().explore(work);
        }
        let wanted = Vec::from_iter(self.listings.iter().filter(|it| Arc::strong_count(&it.demand) > 1));
        let open = Vec::from_iter(wanted.iter().filter(|it| *lock(&it.state) == Ok(false)));
        open.iter().try_for_each(|listing| listing.explore(work / open.len() as Ticks))?;
        let is_done = !wanted.is_empty() && wanted.iter().all(|listing| listing.is_complete());
        Ok(if is_done { Stage::Unrivalled } else { Stage::Exploring })
    }

    fn prepare(&self, questions: &[&Question]) -> Result<()> {
        if self.found().is_none() { self.plain().prepare(questions) } else { Ok(()) }
    }

    fn simple_work(&self) -> Ticks {
        self.listings.iter().map(|listing| listing.exact.simple_work()).max().unwrap_or_default()
    }

    fn runs_in_parallel(&self, attempts: usize) -> bool {
        // What one question of a family costs depends on whether another came before it.
        self.found().is_none() && self.plain().runs_in_parallel(attempts)
    }

    fn release(&self) {
        for listing in &self.listings {
            listing.exact.release();
            *lock(&listing.state) = Ok(false);
        }
    }
}

/// An attempt on whichever listing suits its question.
struct Routed<'a, 'p> {
    symmetric: &'a Symmetric<'p>,
    question: Question,
    route: Option<Route<'a, 'p>>,
}

struct Route<'a, 'p> {
    listing: &'a Listing<'p>,
    /// It is at the leader's question, if there is one.
    attempt: Box<dyn Attempt + 'a>,
    leader: Option<Lead>,
    /// Whether the attempt itself gives the answer, to this very question.
    is_own: bool,
    /// Whether it was chosen with the symmetry known, and whether the question has changed since.
    is_symmetric: bool,
    is_stale: bool,
    _demand: Arc<()>,
}

impl<'a, 'p> Routed<'a, 'p> {
    /// The listing for the question, and its leader unless it is to be answered `alone`.
    fn choose(&self, found: &Found, alone: bool) -> Result<(&'a Listing<'p>, Option<Lead>)> {
        let (symmetric, mut swaps) = (self.symmetric, lock(&found.swaps));
        let listing = match &self.question {
            Question::Reach(Goal::Trace(query)) | Question::FairCycle(query) | Question::Whole(query) => {
                let portrait = swaps.portrait(&query.claim, symmetric.problem.method.semantics)?;
                if alone {
                    return Ok((symmetric.listing(found, &portrait.sets)?, None));
                }
                let (key, back) = ((portrait.family, query.wants_run), inverse(&portrait.renaming));
                let first =
                    || Arc::new(Leader { question: self.question.clone(), portrait, solution: Mutex::default() });
                let leader = lock(&found.leaders).entry(key).or_insert_with(first).clone();
                let renaming = composed(&leader.portrait.renaming, &back);
                return Ok((symmetric.listing(found, &leader.portrait.sets)?, Some((leader, renaming))));
            }
            Question::Reach(Goal::Fault(atoms)) => symmetric.any_listing(found, &swaps.sets_for_faults(atoms)?),
            Question::Reach(Goal::DeadEnd) | Question::Survey(Survey::UnfairState) => {
                symmetric.any_listing(found, &found.symmetry.whole())
            }
            Question::Survey(Survey::Size) => symmetric.listing(found, &found.symmetry.whole()),
            Question::Reach(Goal::State(_)) | Question::Survey(_) => symmetric.listing(found, &[]),
        };
        Ok((listing?, None))
    }

    fn reroute(&mut self, alone: bool) -> Result<()> {
        let (symmetric, is_symmetric) = (self.symmetric, self.symmetric.found().is_some());
        let (listing, leader) = match symmetric.found() {
            Some(found) => self.choose(found, alone)?,
            None => (symmetric.listings.get(0).ok_or(Stop::GaveUp)?, None),
        };
        let question = leader.as_ref().map_or(&self.question, |(leader, _)| &leader.question);
        let mut before = self.route.take().filter(|route| route.is_stale && std::ptr::eq(route.listing, listing));
        let attempt = before.take_if(|route| route.attempt.retarget(question)).map(|route| route.attempt);
        let attempt = attempt.or_else(|| listing.exact.start(question)).ok_or(Stop::GaveUp)?;
        let is_own = leader.as_ref().is_none_or(|(leader, _)| formulas(&leader.question) == formulas(&self.question));
        self.route = Some(Route {
            listing,
            attempt,
            leader,
            is_own,
            is_symmetric,
            is_stale: false,
            _demand: listing.demand.clone(),
        });
        Ok(())
    }

    /// What `renaming` makes of a trail of the leader.
    fn image(&self, trail: &Trail<State>, renaming: &[Member]) -> Result<Trail<State>> {
        let Symmetric { problem, system, .. } = self.symmetric;
        let (Some(found), Some(Query { claim, .. })) = (self.symmetric.found(), self.question.query()) else {
            return Ok(trail.clone());
        };
        let semantics = problem.method.semantics;
        let constraints = problem.fairness.tests().filter(|_| claim.is_about_fair_runs(semantics));
        let atoms = Needs::of_formulas(claim.formulas().into_iter().chain(constraints), semantics).step_atoms;
        lifting::renamed(system, &found.symmetry, trail, renaming, &atoms)
    }

    /// Whether the evidence in a run takes more of the model than that run.
    fn leaves_run(&self) -> bool {
        self.question.query().is_some_and(|Query { claim, .. }| {
            matches!(claim, Claim::Ctl(_) | Claim::CtlStar(_) | Claim::Delay { .. })
                || !Needs::of(claim, self.symmetric.problem.method.semantics).stays_on_run()
        })
    }
}

/// What tells the formulas of `question` from those of another.
fn formulas(question: &Question) -> Option<Vec<usize>> {
    question.query().map(|query| query.claim.formulas().into_iter().map(Formula::id).collect())
}

impl Route<'_, '_> {
    fn advance(&mut self, work: Ticks, most_listing: Ticks) -> Result<Progress> {
        if let Some(solution) = self.leader.as_ref().and_then(|(leader, _)| lock(&leader.solution).clone()) {
            budget::mark("an image of an answer");
            self.is_own = false;
            return Ok(Progress::Solved(solution));
        }
        // With no end to the slice, the race is over, and nothing else would go on with the listing.
        if self.is_symmetric && work == Ticks::MAX && *lock(&self.listing.state) == Ok(false) {
            budget::within(most_listing, || self.listing.explore(work))?.ok_or(Stop::GaveUp)?;
        }
        (*lock(&self.listing.state))?;
        let progress = self.attempt.advance(work)?;
        if let (Progress::Solved(solution), Some((leader, _))) = (&progress, &self.leader) {
            *lock(&leader.solution) = Some(solution.clone());
        }
        Ok(progress)
    }
}

impl Attempt for Routed<'_, '_> {
    fn advance(&mut self, work: Ticks) -> Result<Progress> {
        let is_symmetric = self.symmetric.found().is_some();
        if self.route.as_ref().is_none_or(|route| route.is_stale || route.is_symmetric != is_symmetric) {
            self.reroute(false)?;
        }
        let (symmetric, route) = (self.symmetric, self.route.as_mut().ok_or(Stop::GaveUp)?);
        // Only the search for a warning has no use for the run.
        let is_variant = self.question.query().is_some_and(|query| !query.wants_run);
        let most_listing = if is_variant { tuning().variant_listing + symmetric.simple_work() } else { Ticks::MAX };
        let mut progress = route.advance(work, most_listing)?;
        let Some((_, renaming)) = route.leader.clone().filter(|_| !route.is_own) else { return Ok(progress) };
        match &mut progress {
            Progress::Solved(Solution {
                finding: Finding::Found(Some(it)) | Finding::Measured(_, Some(it)), ..
            })
            | Progress::Sighted(Sighting { trail: it, .. }) => {
                if self.leaves_run() {
                    return self.reroute(true).and_then(|()| self.advance(work));
                }
                *it = self.image(it, &renaming)?;
            }
            _ => {}
        }
        Ok(progress)
    }

    fn retarget(&mut self, question: &Question) -> bool {
        self.question = question.clone();
        self.route.iter_mut().for_each(|route| route.is_stale = true);
        true
    }

    fn beyond(&mut self) -> Option<&mut dyn Beyond> {
        self.route.as_mut().filter(|route| route.is_own)?.attempt.beyond()
    }

    fn obstacle(&self) -> Option<String> {
        self.route.as_ref().filter(|route| route.is_own)?.attempt.obstacle()
    }

    fn swapped(&self) -> Vec<usize> {
        self.route.iter().flat_map(|route| &route.listing.sets).map(Vec::len).collect()
    }
}
