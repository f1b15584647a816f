//! Compiling core formulas to monitors over a space, innermost first, under each of the three semantics.
//!
//! A modality that leaves the trace is answered before the monitor above it runs. State-based, a search of the product
//! answers it. Otherwise the space is refined until each state knows the answer: by a deterministic tracker for the one
//! history, and under the trace semantics by a guess about the one future, which fairness then verifies.

use super::{Semantics, sat};
use crate::base::{AtomId, HashMap, HashSet, Result, budget};
use crate::logic::core::{Core, Hs, HsNode, Move, Test, TestNode};
use crate::monitor::{Automaton, Branching, Buchi, BuchiMark, History, Obligation, Probe, Split, Term, Terms, Tracker};
use crate::search::{FairSets, Marks, Product, Searchable};

/// Ways of using the same parts that change the cost and never the answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Style {
    /// Minimise the automata of small subformulas.
    pub minimise: bool,
    /// Settle a term as soon as the rest of the model cannot change it.
    pub settle: bool,
    /// Ask a SAT solver where the fragment allows it.
    pub sat: bool,
    /// How far disjunctions are taken apart.
    pub split: Split,
}

/// A space, refined as far as the formulas compiled so far need, with their monitors.
pub struct World<S: Searchable> {
    /// The formulas.
    pub core: Core,
    /// The finest space, with the monitor.
    pub product: Product<S>,
    /// Under the trace semantics, which runs of the finest space count.
    pub fair: FairSets<S::Set>,
    /// Under the trace semantics, the states where such a run starts; else all.
    pub alive: S::Set,
    /// The first space and each refinement of it.
    spaces: Vec<S>,
    semantics: Semantics,
    style: Style,
    probes: HashMap<Test, Probe>,
    terms: HashMap<Hs, Term>,
    /// The terms that a minimisation gave, or gave up on.
    minimal: HashMap<Term, Option<Term>>,
    watched: HashSet<Term>,
    lasting: HashSet<Probe>,
}

impl<S: Searchable> World<S> {
    /// A world with nothing compiled. Under the trace semantics, set `fair` and `alive` next.
    pub fn new(space: S, core: Core, semantics: Semantics, style: Style) -> Self {
        let mut product = Product::new(space.clone());
        if semantics == Semantics::Trace {
            product.monitor.follow_one_run();
        }
        let (fair, probes, terms, minimal, watched, lasting) = Default::default();
        let (alive, spaces) = (space.all(), vec![space]);
        Self { core, product, fair, alive, spaces, semantics, style, probes, terms, minimal, watched, lasting }
    }

    /// The finest space.
    pub fn space(&self) -> &S {
        &self.product.space
    }

    /// The store of monitor states.
    pub fn terms(&mut self) -> &mut Terms {
        &mut self.product.monitor.terms
    }

    /// A set of the first space, as one of the finest.
    pub fn lift(&self, set: S::Set) -> Result<S::Set> {
        self.spaces[1..].iter().try_fold(set, |set, space| space.lift(&set))
    }

    /// A set of the finest space, as one of the first.
    pub fn project(&self, set: S::Set) -> Result<S::Set> {
        self.spaces[1..].iter().rev().try_fold(set, |set, space| space.project(&set))
    }

    /// A state of the finest space, as one of the first.
    pub fn origin(&self, state: &S::State) -> S::State {
        self.spaces[1..].iter().rev().fold(state.clone(), |state, space| space.origin(&state))
    }

    /// Takes `set`, of the first space, as the answer to the unsigned `test`.
    pub fn assume(&mut self, test: Test, set: S::Set) -> Result<()> {
        let probe = self.product.probe(self.lift(set)?);
        self.probes.insert(test, probe);
        Ok(())
    }

    /// The states of the finest space where `atom` holds.
    pub fn atom(&self, atom: AtomId) -> Result<S::Set> {
        self.lift(self.spaces[0].atom(atom)?)
    }

    /// The states that pass `test`.
    pub fn states(&mut self, test: Test) -> Result<S::Set> {
        self.probe(test).and_then(|probe| self.product.set(probe))
    }

    /// The probe for `test`. The space may be refined for it.
    pub fn probe(&mut self, test: Test) -> Result<Probe> {
        if let Some(probe) = self.probes.get(&test.positive()) {
            return Ok(probe.negated_if(test.is_negated()));
        }
        let set = match self.core.test_node(test).clone() {
            TestNode::True => self.space().all(),
            TestNode::Atom(atom) => self.atom(atom)?,
            TestNode::And(parts) => {
                let parts = parts.iter().map(|&part| self.probe(part)).collect::<Result<Vec<_>>>()?;
                self.product.intersection(&parts)?
            }
            TestNode::Iff(a, b) => {
                let (a, b) = (self.probe(a)?, self.probe(b)?);
                self.space().or(&self.product.intersection(&[a, b])?, &self.product.intersection(&[!a, !b])?)?
            }
            TestNode::Starts(formula) => self.starts(formula)?,
            TestNode::Ends(formula) => self.ends(formula)?,
        };
        let probe = self.product.probe(set);
        self.probes.insert(test.positive(), probe);
        Ok(probe.negated_if(test.is_negated()))
    }

    /// The monitor for `formula`, before it has read a state. The space may be refined for it.
    pub fn term(&mut self, formula: Hs) -> Result<Term> {
        if let Some(term) = self.terms.get(&formula.positive()) {
            return Ok(term.negated_if(formula.is_negated()));
        }
        budget::tick(10)?;
        let term = match self.core.node(formula).clone() {
            HsNode::True => Term::TRUE,
            HsNode::And(parts) => {
                let parts = parts.iter().map(|&part| self.term(part)).collect::<Result<Vec<_>>>()?;
                self.terms().and(&parts)
            }
            HsNode::Iff(a, b) => {
                let (a, b) = (self.term(a)?, self.term(b)?);
                self.terms().iff(a, b)
            }
            HsNode::AtLeast(test, count) => {
                let probe = self.probe(test)?;
                self.settle(!probe)?;
                self.terms().at_least(probe, count)
            }
            HsNode::First(test) => self.probe(test).map(|probe| self.terms().first(probe))?,
            HsNode::Last(test) => {
                let probe = self.probe(test)?;
                self.settle(probe)?;
                self.settle(!probe)?;
                self.terms().last(probe)
            }
            HsNode::Matches(pattern) => {
                let pattern = pattern.try_map(&mut |test| self.probe(test))?;
                self.product.monitor.regex(&pattern)?
            }
            HsNode::Diamond(to, part) => self.operand(part).and_then(|part| self.diamond(to, part))?,
        };
        self.terms.insert(formula.positive(), term);
        Ok(term.negated_if(formula.is_negated()))
    }

    /// The monitor for a formula under a modality, where copies of it pile up unless it is minimal.
    fn operand(&mut self, formula: Hs) -> Result<Term> {
        let term = self.term(formula)?;
        if !self.style.minimise {
            return Ok(term);
        }
        if !self.minimal.contains_key(&term) {
            // Past a few failures, the rest are likely to be built on those.
            let hopeless = self.minimal.values().filter(|minimal| minimal.is_none()).nth(3).is_some();
            let minimal = if hopeless { None } else { self.product.minimised(term)? };
            self.style.minimise = !hopeless;
            self.minimal.insert(term, minimal);
        }
        Ok(self.minimal[&term].unwrap_or(term))
    }

    fn diamond(&mut self, to: Move, part: Term) -> Result<Term> {
        Ok(match (to, self.semantics) {
            (Move::ToPrefix, _) => self.terms().prefix(part),
            (Move::ToSuffix, _) => {
                let minimal = if self.style.minimise { self.product.monitor.minimal_suffix(part)? } else { None };
                let suffix = minimal.unwrap_or_else(|| self.terms().suffix(part));
                self.terms().skip(suffix)
            }
            (Move::ExtendRight, semantics) => {
                if semantics == Semantics::Trace {
                    self.watch(part)?;
                }
                self.terms().extend(part)
            }
            (Move::ExtendLeft, semantics) => {
                // The copies of `part` that started earlier, each with the states at which it is taken up.
                let mut copies = Vec::new();
                if semantics == Semantics::State {
                    let (all, mut automaton) = (self.space().all(), self.branching(part).marked());
                    for (copy, before) in S::reached(&mut self.product, &mut automaton, &all)?.marked {
                        copies.push((copy, self.space().post(&before)?));
                    }
                } else {
                    let marked = self.refine(&mut History::new(part), &self.space().initial())?.marked;
                    copies.extend(marked.into_iter().map(|(copy, here)| (self.terms().skip(copy), here)));
                }
                let mut guarded = Vec::new();
                for (copy, states) in copies {
                    let probe = self.product.probe(states);
                    let guard = self.terms().first(probe);
                    guarded.push(self.terms().and(&[guard, copy]));
                }
                self.terms().or(&guarded)
            }
        })
    }

    /// `term` as an NFA.
    pub fn branching(&self, term: Term) -> Branching {
        Branching::new(term, self.style.split)
    }

    /// A shortest path from `from` to `to`, sets of the first space, on which `formula` holds; in the finest space.
    /// But for the state-based semantics, it starts at time 0.
    pub fn shortest(&mut self, formula: Hs, from: S::Set, to: S::Set) -> Result<Option<Vec<S::State>>> {
        if self.style.sat && sat::suits(&self.core, formula) {
            return sat::shortest(self, formula, &from, &to);
        }
        let mut automaton = self.term(formula).map(|term| self.branching(term))?;
        let from =
            if self.spaces.len() > 1 { self.space().and(&self.lift(from)?, &self.space().initial())? } else { from };
        let to = self.space().and(&self.lift(to)?, &self.alive)?;
        S::shortest(&mut self.product, &mut automaton, &from, &to)
    }

    fn starts(&mut self, formula: Hs) -> Result<S::Set> {
        if self.style.sat && sat::suits(&self.core, formula) {
            return sat::ends_of_traces(self, formula, true);
        }
        let term = self.term(formula)?;
        if self.semantics != Semantics::Trace {
            return S::starts(&mut self.product, term);
        }
        let later = self.diamond(Move::ExtendRight, term)?;
        let parts = [self.terms().or(&[term, later]), !self.terms().at_least(Probe::TRUE, 2)];
        let on_point = self.terms().and(&parts);
        self.accepted_from_anywhere(on_point)
    }

    fn ends(&mut self, formula: Hs) -> Result<S::Set> {
        if self.style.sat && sat::suits(&self.core, formula) {
            return sat::ends_of_traces(self, formula, false);
        }
        let term = self.operand(formula)?;
        if self.semantics == Semantics::State {
            return self.accepted_from_anywhere(term);
        }
        let since_any_time = self.terms().suffix(term);
        self.track(since_any_time)
    }

    fn accepted_from_anywhere(&mut self, term: Term) -> Result<S::Set> {
        let (all, mut automaton) = (self.space().all(), self.branching(term));
        Ok(S::reached(&mut self.product, &mut automaton, &all)?.accepting)
    }

    fn settle(&mut self, probe: Probe) -> Result<()> {
        if self.style.settle && probe.positive() != Probe::TRUE && self.lasting.insert(probe) {
            let space = self.space();
            let may_fail = space.pre(&space.reach_back(&self.product.set(!probe)?, &space.all())?)?;
            let may_fail = self.product.probe(may_fail);
            self.product.monitor.set_lasting(probe, !may_fail);
        }
        Ok(())
    }

    /// Multiplies the space by `automaton`, run from `from`.
    fn refine<A: Automaton>(&mut self, automaton: &mut A, from: &S::Set) -> Result<Marks<A::Mark, S::Set>> {
        let (space, marks) = S::unfold(&mut self.product, automaton, from, &self.alive)?;
        (self.fair, self.alive) = (self.fair.lifted(&space)?, space.all());
        self.product.refine(space.clone())?;
        self.spaces.push(space);
        Ok(marks)
    }

    /// Refines the space so that each state knows whether `term` accepts the run up to it, and gives those states.
    pub fn track(&mut self, term: Term) -> Result<S::Set> {
        Ok(self.refine(&mut Tracker::new(term), &self.space().initial())?.accepting)
    }

    /// Multiplies the space by `buchi`, run from `from`, and makes its acceptance a part of fairness.
    /// Gives the other marks. `alive` is not narrowed to the new fair runs: see [`Self::prune`].
    pub fn constrain(&mut self, mut buchi: Buchi, from: &S::Set) -> Result<Vec<(BuchiMark, S::Set)>> {
        let mut marked = self.refine(&mut buchi, from)?.marked;
        for (_, waiting) in
            marked.extract_if(.., |(mark, _)| matches!(mark, BuchiMark::Postponed(_) | BuchiMark::Owing))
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

    /// Refines the space so that each state knows which copies of `term` the rest of the run takes to acceptance.
    fn watch(&mut self, term: Term) -> Result<()> {
        if self.watched.insert(term) {
            let mut buchi = Buchi::default();
            let now = buchi.obligation(Obligation::Watch(term));
            let always = buchi.always(now);
            for (mark, states) in self.constrain(buchi.starting_with(always), &self.space().initial())? {
                if let BuchiMark::Reaches(copy) = mark {
                    let probe = self.product.probe(states);
                    self.product.monitor.foresee(copy, probe);
                }
            }
            self.prune()?;
        }
        Ok(())
    }
}
