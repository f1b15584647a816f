//! A space as the surroundings of a monitor, under each of the three semantics.
//!
//! A modality that leaves the trace is answered before the monitor above it runs. State-based, a search of the product
//! answers it: for `<A>(p & len = 3)`, one search finds the states where three `p` states start, and the monitor only
//! asks whether its last state is among them. Otherwise the space is *augmented*, by its product with an automaton,
//! until each state knows the answer: a deterministic tracker knows the one history, and under the trace semantics a
//! Büchi automaton guesses the one future, which fairness then verifies.
//!
//! So compiling may replace [`World::space`]. Probes and terms keep their meaning; sets and states of the old space
//! need [`World::lift`].

use std::sync::Arc;

use super::arrivals::Arrivals;
use super::decision::Trail;
use super::unrolling::{self, Unrolling};
use crate::base::{AtomId, Error, HashMap, HashSet, Result, StateId, Stop, budget};
use crate::logic::Semantics;
use crate::logic::core::{Core, Hs, Sum, Test};
use crate::monitor::{
    Automaton, Branching, Buchi, BuchiMark, Compiled, History, Monitor, Obligation, Probe, Split, Surroundings, Term,
    Tracker,
};
use crate::search::{FairSets, Marks, Product, Searchable, Weights, heaviest_states};

/// Ways of building monitors that change the cost and never the answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MonitorOptions {
    /// Minimise the automata of small subformulas.
    pub minimise: bool,
    /// Settle a term as soon as the rest of the model cannot change it.
    pub settle: bool,
    /// Ask a SAT solver where the fragment allows it.
    pub sat: bool,
    /// How far disjunctions are taken apart.
    pub split: Split,
}

/// A space, augmented as far as the formulas compiled so far need, with their monitors.
pub struct World<S: Searchable> {
    /// The formulas.
    pub core: Core,
    /// The last space, with the monitor.
    pub product: Product<S>,
    /// Under the trace semantics, which runs of the last space count.
    pub fair: FairSets<S::Set>,
    /// Under the trace semantics, the states where such a run starts; else all.
    pub alive: S::Set,
    /// If formulas test steps, what the first space is.
    pub arrivals: Option<Arc<Arrivals<S>>>,
    /// The first space and each augmentation of it.
    spaces: Vec<S>,
    semantics: Semantics,
    options: MonitorOptions,
    compiled: Compiled,
    /// The terms that a minimisation gave, or gave up on.
    minimal: HashMap<Term, Option<Term>>,
    /// The terms whose future the space guesses.
    guessed: HashSet<Term>,
    /// The probes of which the monitor knows where they hold for ever.
    stable: HashSet<Probe>,
}

impl<S: Searchable> World<S> {
    /// A world of finite traces, with nothing compiled.
    pub fn new(space: S, core: Core, semantics: Semantics, options: MonitorOptions) -> Self {
        Self {
            core,
            product: Product::new(space.clone()),
            fair: FairSets::default(),
            alive: space.all(),
            arrivals: None,
            spaces: vec![space],
            semantics,
            options,
            compiled: Compiled::default(),
            minimal: HashMap::default(),
            guessed: HashSet::default(),
            stable: HashSet::default(),
        }
    }

    /// A world of the `fair` runs, which start in `alive`.
    pub fn of_runs(space: S, fair: FairSets<S::Set>, alive: S::Set, core: Core, options: MonitorOptions) -> Self {
        let mut world = Self { fair, alive, ..Self::new(space, core, Semantics::Trace, options) };
        world.product.monitor.follow_one_run();
        world
    }

    /// Makes the space of `arrivals`, which augments the only one so far, the first.
    pub fn read_steps(&mut self, arrivals: &Arc<Arrivals<S>>) -> Result<()> {
        let space = &arrivals.space;
        (self.fair, self.alive) = (self.fair.lifted(space)?, space.lift(&self.alive)?);
        (self.spaces, self.arrivals) = (vec![space.clone()], Some(arrivals.clone()));
        self.product.augment(space.clone())
    }

    /// The last space.
    pub fn space(&self) -> &S {
        &self.product.space
    }

    /// A set of the first space, as one of the last.
    pub fn lift(&self, set: S::Set) -> Result<S::Set> {
        self.spaces[1..].iter().try_fold(set, |set, space| space.lift(&set))
    }

    /// A set of the last space, as one of the first.
    pub fn project(&self, set: S::Set) -> Result<S::Set> {
        self.spaces[1..].iter().rev().try_fold(set, |set, space| space.project(&set))
    }

    /// A state of the last space, as one of the first.
    pub fn origin(&self, state: &S::State) -> S::State {
        self.spaces[1..].iter().rev().fold(state.clone(), |state, space| space.origin(&state))
    }

    /// A state of the last space, as one of the space that the world was made with.
    pub fn model_state(&self, state: &S::State) -> S::State {
        let first = self.origin(state);
        self.arrivals.as_ref().map(|arrivals| arrivals.space.origin(&first)).unwrap_or(first)
    }

    /// The same for a trail, with the steps that it takes.
    pub fn trail(&self, trail: &Trail<S::State>) -> Trail<S::State> {
        let first = trail.map(|state| self.origin(state));
        self.arrivals.as_ref().map(|arrivals| arrivals.trail(&first)).unwrap_or(first)
    }

    /// The probe for a set of the space that the world was made with.
    fn model_probe(&mut self, set: S::Set) -> Result<Probe> {
        let set = self.arrivals.as_ref().map(|arrivals| arrivals.space.lift(&set)).unwrap_or(Ok(set))?;
        self.lifted_probe(set)
    }

    /// Under the state-based semantics: the states that differ from one of `set` at most in how they were entered.
    pub fn however_entered(&self, set: S::Set) -> Result<S::Set> {
        self.arrivals.as_ref().map(|arrivals| arrivals.saturated(&set)).unwrap_or(Ok(set))
    }

    /// The probe for a set of the first space.
    pub fn lifted_probe(&mut self, set: S::Set) -> Result<Probe> {
        self.lift(set).map(|set| self.product.probe(set))
    }

    /// Takes `set`, of the space that the world was made with, as the answer to the unsigned `test`.
    pub fn assume(&mut self, test: Test, set: S::Set) -> Result<()> {
        self.model_probe(set).map(|probe| _ = self.compiled.probes.insert(test, probe))
    }

    /// The states that pass `test`.
    pub fn states(&mut self, test: Test) -> Result<S::Set> {
        self.probe(test).and_then(|probe| self.product.set(probe))
    }

    /// `sum` as weights on the states of the last space.
    pub fn weights(&mut self, sum: &Sum) -> Result<Weights<S::Set>> {
        let later = sum.summands().map(|&(weight, test)| Ok((weight, self.states(test)?)));
        let later = later.collect::<Result<Vec<_>>>()?;
        Ok(Weights { first: later[..sum.states.len()].to_vec(), later })
    }

    /// A shortest initial path of the last space on which `formula` holds.
    pub fn shortest_initial(&mut self, formula: Hs) -> Result<Option<Vec<S::State>>> {
        self.shortest(formula, self.spaces[0].initial(), self.spaces[0].all())
    }

    /// `term` as an NFA.
    pub fn branching(&self, term: Term) -> Branching {
        Branching::new(term, self.options.split)
    }

    /// A shortest path from `from` to `to`, sets of the first space, on which `formula` holds; in the last space.
    /// But for the state-based semantics, it starts at time 0.
    pub fn shortest(&mut self, formula: Hs, from: S::Set, to: S::Set) -> Result<Option<Vec<S::State>>> {
        if let Some((unrolling, state)) = self.unrolling(formula, [&from, &to])? {
            return Ok(unrolling.shortest()?.map(|path| path.into_iter().map(state).collect()));
        }
        let mut automaton = self.term(formula).map(|term| self.branching(term))?;
        let from =
            if self.spaces.len() > 1 { self.space().and(&self.lift(from)?, &self.space().initial())? } else { from };
        let to = self.space().and(&self.lift(to)?, &self.alive)?;
        S::shortest(&mut self.product, &mut automaton, &from, &to)
    }

    /// The paths between `ends` on which `formula` holds, for a SAT solver, if that is how they are to be found.
    fn unrolling(&mut self, formula: Hs, ends: [&S::Set; 2]) -> Result<Option<(Unrolling, Numbering<S>)>> {
        if !self.options.sat || !unrolling::suits(&self.core, formula) {
            return Ok(None);
        }
        let (space, mut passing) = (self.space().clone(), HashMap::default());
        let listed = space.listed().ok_or(Stop::GaveUp)?;
        for part in self.core.on_same_trace(formula).0 {
            for test in self.core.parts(part).1 {
                passing.insert(test, listed.bits(&space, &self.states(test)?)?);
            }
        }
        let ends = [listed.bits(&space, ends[0])?, listed.bits(&space, ends[1])?];
        Ok(Some((Unrolling::new(self.core.clone(), formula, listed.graph, passing, ends)?, listed.state)))
    }

    /// The first or the last states of the traces that satisfy `formula`, if a SAT solver is to find them.
    fn ends_by_unrolling(&mut self, formula: Hs, first: bool) -> Result<Option<Probe>> {
        let (space, all) = (self.space().clone(), self.space().all());
        let Some((unrolling, state)) = self.unrolling(formula, [&all, &all])? else { return Ok(None) };
        let mut ends = unrolling.ends_of_traces(first)?.into_iter().map(state);
        let ends = ends.try_fold(space.none(), |ends, state| space.or(&ends, &space.singleton(&state)?))?;
        Ok(Some(self.product.probe(ends)))
    }

    fn accepted_from_anywhere(&mut self, term: Term) -> Result<S::Set> {
        let (all, mut automaton) = (self.space().all(), self.branching(term));
        Ok(S::reached(&mut self.product, &mut automaton, &all)?.accepting)
    }

    /// Multiplies the space by `automaton`, run from `from`.
    fn augment<A: Automaton>(&mut self, automaton: &mut A, from: &S::Set) -> Result<Marks<A::Mark, S::Set>> {
        let (space, marks) = S::unfold(&mut self.product, automaton, from, &self.alive)?;
        (self.fair, self.alive) = (self.fair.lifted(&space)?, space.all());
        self.product.augment(space.clone())?;
        self.spaces.push(space);
        Ok(marks)
    }

    /// Augments the space so that each state knows whether `term` accepts the run up to it, and gives those states.
    pub fn track(&mut self, term: Term) -> Result<Probe> {
        let accepting = self.augment(&mut Tracker::new(term), &self.space().initial())?.accepting;
        Ok(self.product.probe(accepting))
    }

    /// Multiplies the space by `buchi`, run from `from`, and makes its acceptance a part of fairness.
    /// Gives the other marks. `alive` is not narrowed to the new fair runs: see [`Self::prune`].
    pub fn constrain(&mut self, mut buchi: Buchi, from: &S::Set) -> Result<Vec<(BuchiMark, S::Set)>> {
        let mut marked = self.augment(&mut buchi, from)?.marked;
        for (_, waiting) in
            marked.extract_if(.., |(mark, _)| matches!(mark, BuchiMark::Postponed(_) | BuchiMark::BeforeBreakpoint))
        {
            self.fair.justice.push(self.product.space.not(&waiting)?);
        }
        Ok(marked)
    }

    /// Narrows `alive` to the states where a fair run starts.
    pub fn prune(&mut self) -> Result<()> {
        self.alive = self.fair.states(self.space(), &self.alive)?;
        Ok(())
    }

    /// Augments the space so that each state knows which copies of `term` the rest of the run takes to acceptance.
    fn guess_future(&mut self, term: Term) -> Result<()> {
        let mut buchi = Buchi::default();
        let now = buchi.obligation(Obligation::Watch(term));
        let always = buchi.always(now);
        for (mark, states) in self.constrain(buchi.starting_with(always), &self.space().initial())? {
            if let BuchiMark::Reaches(copy) = mark {
                let probe = self.product.probe(states);
                self.product.monitor.prophesy(copy, probe);
            }
        }
        self.prune()
    }
}

/// The state of a listed space for each state of its graph.
type Numbering<S> = fn(StateId) -> <S as crate::search::Space>::State;

impl<S: Searchable> Surroundings for World<S> {
    fn core(&self) -> &Core {
        &self.core
    }

    fn monitor(&mut self) -> &mut Monitor {
        &mut self.product.monitor
    }

    fn compiled(&mut self) -> &mut Compiled {
        &mut self.compiled
    }

    fn atom(&mut self, atom: AtomId) -> Result<Probe> {
        self.model_probe(self.arrivals.as_ref().map_or(&self.spaces[0], |arrivals| &arrivals.parent).atom(atom)?)
    }

    fn after(&mut self, atom: AtomId) -> Result<Probe> {
        let set = self.arrivals.as_ref().and_then(|arrivals| arrivals.after(atom)).cloned();
        self.lifted_probe(set.ok_or_else(|| Error::internal("a space does not know its steps"))?)
    }

    fn signs(&mut self, sum: &Sum) -> Result<[bool; 2]> {
        let (weights, space) = (self.weights(sum)?, self.space());
        // A state that no step enters may have tests of steps at values that no step has.
        let later = if sum.steps.is_empty() { space.all() } else { space.post(&space.all())? };
        let has = |sign| -> Result<bool> {
            Ok(heaviest_states(space, &later, &Weights::sum(&[(sign, &weights)])?.later)?.is_some_and(|it| it.0 > 0))
        };
        Ok([has(-1)?, has(1)?])
    }

    fn all_of(&mut self, parts: &[Probe]) -> Result<Probe> {
        self.product.intersection(parts).map(|set| self.product.probe(set))
    }

    fn starts(&mut self, formula: Hs) -> Result<Probe> {
        if let Some(starts) = self.ends_by_unrolling(formula, true)? {
            return Ok(starts);
        }
        let term = self.term(formula)?;
        if self.semantics != Semantics::Trace {
            return S::starts(&mut self.product, term).map(|starts| self.product.probe(starts));
        }
        let later = self.extended(term)?;
        let parts = [self.terms().or(&[term, later]), !self.terms().at_least(Probe::TRUE, 2)];
        let on_point = self.terms().and(&parts);
        self.accepted_from_anywhere(on_point).map(|starts| self.product.probe(starts))
    }

    fn ends(&mut self, formula: Hs) -> Result<Probe> {
        if let Some(ends) = self.ends_by_unrolling(formula, false)? {
            return Ok(ends);
        }
        let term = self.term(formula).and_then(|term| self.reduced(term))?;
        if self.semantics == Semantics::State {
            let ends = self.accepted_from_anywhere(term)?;
            return Ok(self.product.probe(self.however_entered(ends)?));
        }
        let since_any_time = self.terms().suffix(term);
        self.track(since_any_time)
    }

    fn extended(&mut self, term: Term) -> Result<Term> {
        if self.semantics == Semantics::Trace && self.guessed.insert(term) {
            self.guess_future(term)?;
        }
        Ok(self.terms().extend(term))
    }

    fn earlier_copies(&mut self, term: Term) -> Result<Vec<(Probe, Term)>> {
        let mut copies = Vec::new();
        if self.semantics == Semantics::State && self.arrivals.is_some() {
            // A copy must read the step into the first state, which may be another than the trace's own.
            let (all, mut automaton) = (self.space().all(), self.branching(term).marked());
            let (pairs, marks) = S::unfold(&mut self.product, &mut automaton, &all, &all)?;
            let entered = pairs.post(&pairs.all())?;
            for (copy, here) in marks.marked {
                let here = self.however_entered(pairs.project(&pairs.and(&here, &entered)?)?)?;
                copies.push((self.product.probe(here), self.terms().skip(copy)));
            }
        } else if self.semantics == Semantics::State {
            let (all, mut automaton) = (self.space().all(), self.branching(term).marked());
            for (copy, before) in S::reached(&mut self.product, &mut automaton, &all)?.marked {
                copies.push((self.product.probe(self.space().post(&before)?), copy));
            }
        } else {
            for (copy, here) in self.augment(&mut History::new(term), &self.space().initial())?.marked {
                copies.push((self.product.probe(here), self.terms().skip(copy)));
            }
        }
        Ok(copies)
    }

    fn reduced(&mut self, term: Term) -> Result<Term> {
        if self.options.minimise && !self.minimal.contains_key(&term) {
            let failures = self.minimal.values().filter(|minimal| minimal.is_none()).count();
            self.options.minimise = failures < budget::tuning().failed_minimisations;
            let minimal = if self.options.minimise { self.product.minimised(term)? } else { None };
            self.minimal.insert(term, minimal);
        }
        Ok(self.minimal.get(&term).copied().flatten().unwrap_or(term))
    }

    fn reduced_suffix(&mut self, term: Term) -> Result<Term> {
        let minimal = if self.options.minimise { self.product.monitor.minimal_suffix(term)? } else { None };
        Ok(minimal.unwrap_or_else(|| self.terms().suffix(term)))
    }

    fn would_settle(&mut self, probe: Probe) -> Result<()> {
        if self.options.settle && probe.positive() != Probe::TRUE && self.stable.insert(probe) {
            let space = self.space();
            let may_fail = space.pre(&space.reach_back(&self.product.set(!probe)?, &space.all())?)?;
            let may_fail = self.product.probe(may_fail);
            self.product.monitor.set_stable(probe, !may_fail);
        }
        Ok(())
    }
}
