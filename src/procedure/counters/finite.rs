//! Counter systems as finite models: with their states listed, or as BDDs where the counters have bounds.

use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::instances::without_quantifiers;
use crate::base::budget::{self, Ticks, tuning};
use crate::base::{AtomId, Error, Instant, Result, Stop};
use crate::engine::{Answer, Deadlock, Decider};
use crate::evidence::Beyond;
use crate::logic::{Atom, Claim, Extremum, Formula, Kind, Needs, Number, Objective, Semantics};
use crate::model::Listing;
use crate::model::counters::{Listed, Lister, Machine};
use crate::procedure::growth::{Forwards, Growth};
use crate::procedure::interface::{Attempt, Procedure, Progress, Stage};
use crate::procedure::known::Known;
use crate::procedure::problem::{Backend, Problem};
use crate::procedure::question::{Finding, Info, Query, Question, Solution, Survey};
use crate::procedure::session::Session;
use crate::procedure::shares::Census;
use crate::search::explicit::Explicit;
use crate::search::symbolic::Symbolic;

/// Whether the finite engines can read `question`.
fn is_finite(question: &Question) -> bool {
    let claim = if let Question::Survey(Survey::Surroundings(it)) = question { Some(it) } else { None };
    if let Question::Survey(Survey::Reachable | Survey::CutOff(_)) = question {
        return false;
    }
    claim.or(question.query().map(|query| &query.claim)).is_none_or(|claim| {
        !Needs::of(claim, Semantics::State).binds && claim.numbers().iter().all(|number| !number.is_unbounded)
    })
}

/// The `stage` of a finite space of `machine`. It does not take over where a question may not be [`is_finite`].
fn stage_of(machine: &Machine, stage: Stage) -> Stage {
    if machine.bound_levels == 0 && machine.numbers.is_empty() { stage } else { Stage::Ready }
}

/// The reachable states, listed.
pub struct AllListed<'a> {
    machine: &'a Arc<Machine>,
    lister: Option<Lister<'a>>,
}

impl<'a> AllListed<'a> {
    pub fn new(machine: &'a Arc<Machine>) -> Self {
        Self { machine, lister: None }
    }
}

impl Growth for AllListed<'_> {
    type Space = Explicit;
    const BACKEND: Backend = Backend::Explicit;

    fn suits(question: &Question) -> bool {
        is_finite(question)
    }

    fn grow(&mut self, work: Ticks) -> Result<Option<(Explicit, Stage)>> {
        self.lister.get_or_insert_with(|| Lister::new(self.machine)).grow(work)?;
        let whole = self.lister.take_if(|lister| lister.is_complete());
        Ok(whole.map(|lister| (Explicit::new(Arc::new(lister.snapshot())), stage_of(self.machine, Stage::Unrivalled))))
    }

    fn forget(&mut self) {
        self.lister = None;
    }
}

/// The reachable states of a machine whose counters have bounds, as BDDs.
pub struct Bounded<'a> {
    problem: &'a Problem<'a>,
    machine: &'a Machine,
    forwards: Option<Forwards<'a>>,
}

impl<'a> Bounded<'a> {
    pub fn new(problem: &'a Problem<'a>, machine: &'a Machine) -> Self {
        Self { problem, machine, forwards: None }
    }
}

impl Growth for Bounded<'_> {
    type Space = Symbolic;
    const BACKEND: Backend = Backend::Symbolic;

    fn suits(question: &Question) -> bool {
        is_finite(question)
    }

    fn grow(&mut self, work: Ticks) -> Result<Option<(Symbolic, Stage)>> {
        let forwards = match &mut self.forwards {
            Some(forwards) => forwards,
            none => {
                none.insert(Forwards::new(&self.machine.to_system()?, self.problem, &Arc::<Census>::default(), false))
            }
        };
        Ok(forwards.grow(work)?.map(|(space, stage)| (space, stage_of(self.machine, stage))))
    }

    fn part(&self) -> Option<(Symbolic, usize)> {
        self.forwards.as_ref()?.part()
    }

    fn aim_at(&mut self, states: usize) {
        self.forwards.iter_mut().for_each(|forwards| forwards.aim_at(states));
    }

    fn forget(&mut self) {
        self.forwards = None;
    }
}

/// What listed states tell beyond [`AllListed`]: a run among those so far, that they have no end, the extremes of
/// an unbounded term, and claims with quantifiers.
pub struct AmongListed<'p>(pub &'p Problem<'p>, pub &'p Arc<Machine>);

struct Inspection<'p> {
    problem: &'p Problem<'p>,
    machine: &'p Arc<Machine>,
    question: Question,
    lister: Lister<'p>,
    /// The work of the next slice. It doubles, since each is followed by a look at all the states.
    slice: Ticks,
    decider: Option<Decider<Explicit>>,
}

impl Procedure for AmongListed<'_> {
    fn backend(&self) -> Backend {
        Backend::Explicit
    }

    fn start(&self, question: &Question) -> Option<Box<dyn Attempt + '_>> {
        let suits = match question.query().map(|query| &query.claim) {
            Some(claim) if Needs::of(claim, Semantics::State).binds => {
                claim.numbers().iter().all(|it| !it.is_unbounded)
            }
            Some(claim) if matches!(question, Question::Reach(_)) => {
                let needs = Needs::of(claim, self.0.method.semantics);
                // A breadth-first search has the others.
                is_finite(question) && !(needs.stays_inside() && needs.is_about_states() && !needs.is_irregular)
            }
            Some(Claim::Ltl(_)) => is_finite(question),
            Some(Claim::Bound { objective: Objective::Value(number), when, .. }) => {
                number.is_unbounded && is_finite(&Question::of(&Claim::Hs(when.clone()), Semantics::State, false))
            }
            _ => matches!(question, Question::Survey(Survey::Size)),
        };
        // Quantifiers may have a case for each pair of states, so their first looks are at very few.
        let binds = question.query().is_some_and(|query| Needs::of(&query.claim, Semantics::State).binds);
        let (&Self(problem, machine), slice) = (self, tuning().first_slice.div_ceil(if binds { 1024 } else { 1 }));
        let (question, lister) = (question.clone(), Lister::new(machine));
        suits.then(|| Box::new(Inspection { problem, machine, question, lister, slice, decider: None }) as _)
    }
}

impl Attempt for Inspection<'_> {
    fn advance(&mut self, _: Ticks) -> Result<Progress> {
        let grown = self.lister.grow(self.slice);
        self.slice = self.slice.saturating_mul(2);
        let Some(query) = self.question.query().cloned() else {
            let listed = self.lister.listed();
            if self.lister.branches_infinitely || budget::within(self.slice, || listed.ends_in_pump())? == Some(true) {
                return Ok(Progress::Solved(Finding::Counted(Box::new(Info::uncounted(false))).into()));
            }
            return grown.map(|()| {
                if self.lister.is_complete() { Progress::Retired } else { Progress::Open(Known::default()) }
            });
        };
        grown?;
        match &query.claim {
            claim if Needs::of(claim, Semantics::State).binds => self.quantified(&query),
            Claim::Bound { extremum, objective: Objective::Value(number), when } => {
                self.extreme(&query, *extremum, number, when)
            }
            _ if self.lister.is_complete() => Ok(Progress::Retired),
            Claim::Ltl(_) => self.run_among(&self.question, self.lister.snapshot()),
            _ => self.trace(),
        }
    }

    fn beyond(&mut self) -> Option<&mut dyn Beyond> {
        self.decider.as_mut().map(|decider| decider as _)
    }
}

impl Inspection<'_> {
    /// The work for a look at the states so far.
    fn look(&self) -> Ticks {
        self.slice.max(2 * tuning().first_slice)
    }

    fn trace(&mut self) -> Result<Progress> {
        let (horizon, mut decider) = (self.lister.listed().horizon(), None);
        let session = Session::new(self.problem, Explicit::new(Arc::new(self.lister.snapshot())), Some(horizon));
        let Some(solution) = budget::within(self.look(), || session.solve(&self.question, &mut decider))? else {
            return Ok(Progress::Open(Known::default()));
        };
        match &solution.finding {
            // A longer one may not be a shortest.
            Finding::Found(trail) if trail.as_ref().is_none_or(|trail| trail.states.len() <= horizon + 1) => {}
            Finding::Found(_) | Finding::Proved => return Ok(Progress::Open(Known::clear_to(horizon))),
            _ => return Ok(Progress::Open(Known::default())),
        }
        self.decider = decider;
        Ok(Progress::Solved(solution))
    }

    /// The run that `question` asks for, if it stays among the states `so_far`.
    fn run_among(&self, question: &Question, so_far: Listed) -> Result<Progress> {
        let formulas =
            question.query().into_iter().flat_map(|it| it.claim.formulas()).chain(self.problem.fairness.tests());
        let has_steps = !Needs::of_formulas(formulas, self.problem.method.semantics).step_atoms.is_empty();
        let listed = self.lister.listed();
        if let Question::FairCycle(_) = question
            && let Some((error, dead_end)) = self.problem.deadlock.refusal(has_steps).zip(listed.dead_end())
        {
            return Err(error.with_run(listed.run_to(Some(dead_end))));
        }
        // The states that have no edges yet are no dead ends.
        let problem = Problem { deadlock: Deadlock::Prune, ..*self.problem };
        let session = Session::new(&problem, Explicit::new(Arc::new(so_far)), None);
        match budget::within(self.look(), || session.solve(question, &mut None)) {
            Ok(Some(solution)) if matches!(solution.finding, Finding::Found(_)) => Ok(Progress::Solved(solution)),
            // That they have no fair run says nothing of the rest, and a fault is the survey's to find.
            Ok(_) | Err(Error::Input(_)) => Ok(Progress::Open(Known::default())),
            Err(error) => Err(error),
        }
    }

    /// Decides a claim with quantifiers once all the states are listed, and until then looks for a run among them.
    fn quantified(&self, query: &Query) -> Result<Progress> {
        let written_out = || {
            let formula = query.claim.formula().ok_or(Stop::GaveUp)?;
            let (formula, listed) = without_quantifiers(formula, self.machine, self.lister.snapshot())?;
            let query = Query { claim: query.claim.with_formula(formula), ..query.clone() };
            Ok::<_, Error>((Question::new(query, self.problem.method.semantics), listed))
        };
        let is_about_one_run = matches!(self.question, Question::Reach(_)) || matches!(query.claim, Claim::Ltl(_));
        let mut progress = if self.lister.is_complete() {
            // Another procedure may need no cases.
            let (question, listed) =
                written_out().map_err(|it| if let Error::Input(_) = it { Stop::GaveUp.into() } else { it })?;
            Progress::Solved(
                Session::new(self.problem, Explicit::new(Arc::new(listed)), None).solve(&question, &mut None)?,
            )
        } else if !is_about_one_run {
            Progress::Open(Known::default())
        } else {
            match budget::within(self.look(), written_out) {
                Ok(Some((question, listed))) => self.run_among(&question, listed)?,
                Ok(_) | Err(Error::Input(_)) => Progress::Open(Known::default()),
                Err(error) => return Err(error),
            }
        };
        if let Progress::Solved(Solution {
            finding: Finding::Found(Some(trail)) | Finding::Measured(_, Some(trail)),
            ..
        }) = &mut progress
        {
            trail.may_be_longer |= !self.lister.is_complete() && trail.states.len() > self.lister.listed().horizon();
            trail.steps.iter_mut().for_each(|step| step.retain(|(atom, _)| atom.index() < self.machine.atoms.len()));
        }
        Ok(progress)
    }

    /// The finite engines find the extreme rank of a value among all that the states have.
    fn extreme(&mut self, query: &Query, extremum: Extremum, number: &Number, when: &Formula) -> Result<Progress> {
        let (machine, term) = (self.machine, number.exact.ok_or(Stop::GaveUp)?);
        let (Kind::Atom(own), span) = (number.bits[0].1.kind(), number.bits[0].1.span()) else {
            return Ok(Progress::Retired);
        };
        let mut listed = self.lister.snapshot();
        // The one bit of the number goes wrong where the number does.
        listed.states_with(own.id)?;
        let values = listed.states().iter().map(|state| machine.number_at(term, Instant { state, step: None }));
        let values = values.collect::<Result<Vec<_>>>()?;
        let mut ranked = values.clone();
        ranked.sort_unstable();
        ranked.dedup();
        if !self.lister.is_complete() {
            let seen = |value: Option<&_>, end| {
                let value = value.filter(|_| extremum == end && matches!(when.kind(), Kind::Const(true)))?;
                if let Answer::Value(bound) = Answer::integer(value) { Some(bound.value) } else { None }
            };
            let (at_least, at_most) = (seen(ranked.last(), Extremum::Max), seen(ranked.first(), Extremum::Min));
            return Ok(Progress::Open(Known { at_least, at_most, ..Known::default() }));
        }
        let (ranks, mut bits) =
            (Vec::from_iter(values.iter().map(|it| ranked.partition_point(|less| less < it))), Vec::new());
        for position in 0..=ranked.len().ilog2() as usize {
            let mut mark = FixedBitSet::with_capacity(ranks.len());
            mark.extend((0..ranks.len()).filter(|&state| ranks[state] >> position & 1 == 1));
            listed.marks.push(mark);
            let atom = Atom { id: AtomId::new(machine.atoms.len() + position), ..own.clone() };
            bits.push((1 << position, Formula::new(Kind::Atom(atom), span.clone())));
        }
        let objective = Objective::Value(Number::new(&number.text, 0, bits));
        let question =
            Question::Whole(Query { claim: Claim::Bound { extremum, objective, when: when.clone() }, ..query.clone() });
        let session = Session::new(self.problem, Explicit::new(Arc::new(listed)), None);
        let mut solution = session.solve(&question, &mut self.decider)?;
        if let Finding::Measured(answer, _) = &mut solution.finding
            && let Answer::Value(rank) = answer
        {
            *answer = Answer::integer(&ranked[rank.value.to_integer() as usize]);
        }
        Ok(Progress::Solved(solution))
    }
}
