//! Stepping terms, with the steps cached by letter.

use super::cache::{Key, StepCache, UNKNOWN};
use super::conjunction::Parts;
use super::finite::Finite;
use super::term::{Node, Probe, Term, Terms};
use crate::base::{HashMap, Result, budget};

/// A model state, or several that give the same answers, as a monitor sees it.
pub trait Letter {
    /// Equal for states that agree on the probes, among all that are read until [`Monitor::change_alphabet`].
    fn key(&self) -> u32;
    /// The [`Probe::bit`] of each probe on which it differs from one fixed letter, and perhaps other bits.
    /// A term that asks about none of those steps as it does on that letter.
    fn unusual(&self) -> u128 {
        u128::MAX
    }
    /// A finer key than [`Self::key`]: equal only for states that agree on [`Self::ahead`] too.
    fn place(&self) -> u32;
    /// Whether the state is in `probe`, which is unsigned.
    fn is_in(&mut self, probe: Probe) -> Result<bool>;
    /// Whether `term` accepts after reading some path of one or more steps from this state.
    fn ahead(&mut self, monitor: &mut Monitor, term: Term) -> Result<bool>;
}

impl dyn Letter + '_ {
    pub(super) fn passes(&mut self, probe: Probe) -> Result<bool> {
        Ok((probe.positive() == Probe::TRUE || self.is_in(probe.positive())?) != probe.is_negated())
    }
}

/// The size of [`Monitor::recent`], and a prime that spreads neighbouring values of [`Letter::place`] over it.
const RECENT: usize = 1 << 10;
const STRIDE: usize = 61;

/// Terms, and how they step.
#[derive(Default)]
pub struct Monitor {
    /// The store of its states.
    pub terms: Terms,
    pub(super) automata: Vec<Finite>,
    /// For a signed probe, the probe of the states after which it holds for ever.
    stable: HashMap<Probe, Probe>,
    /// When the future is one run: for a term, the probes of the states from which that run takes it to acceptance.
    prophecies: Option<HashMap<Term, Vec<Probe>>>,
    steps: StepCache,
    /// A lossy cache of the answers that depend on [`Letter::place`], so that a shared subterm is stepped once there.
    recent: Vec<(Term, u32, Term)>,
    /// How often an answer has depended on more than the letter's key. A step during which it rose is not cached.
    pub(super) uncacheable_reads: u64,
}

impl Monitor {
    /// Forgets the cached steps, because the keys of letters are about to mean something else.
    /// If there is a number of `letters`, the keys are below it.
    pub fn change_alphabet(&mut self, letters: Option<usize>) {
        self.steps.reset(letters);
        self.recent.clear();
    }

    /// The probes that `roots` and their derivatives may ask about, unsigned and sorted.
    pub fn support(&self, roots: &[Term]) -> Vec<Probe> {
        let mut probes = self.terms.support(roots);
        let stable = probes.iter().flat_map(|&probe| [probe, !probe]).filter_map(|probe| self.stable.get(&probe));
        let stable: Vec<_> = stable.map(|probe| probe.positive()).filter(|&probe| probe != Probe::TRUE).collect();
        probes.extend(stable);
        probes.sort_unstable();
        probes.dedup();
        probes
    }

    /// Tells the monitor that after a state in `after`, every state is in `probe`. Terms then settle early.
    pub fn set_stable(&mut self, probe: Probe, after: Probe) {
        self.stable.insert(probe, after);
    }

    /// Switches to the trace semantics, where what lies ahead is told by probes: see the next method.
    pub fn follow_one_run(&mut self) {
        self.prophecies.get_or_insert_default();
    }

    /// Tells the monitor that from the states in `probe`, the run takes `term` to acceptance.
    pub fn prophesy(&mut self, term: Term, probe: Probe) {
        self.prophecies.get_or_insert_default().entry(term).or_default().push(probe);
    }

    /// The derivative of `term` by `letter`: the words that may follow it.
    #[inline(always)]
    pub fn step(&mut self, term: Term, letter: &mut impl Letter) -> Result<Term> {
        match self.steps.get(term, self.key(letter)) {
            Some(next) => Ok(next),
            None => self.derive(term, letter),
        }
    }

    /// Whether `term` accepts a trace that ends at `letter`, which it has read.
    #[inline]
    pub fn accepts(&mut self, term: Term, letter: &mut dyn Letter) -> Result<bool> {
        match self.terms.accepts(term) {
            Some(accepts) => Ok(accepts),
            None => Ok(self.look_ahead(term.positive(), letter)? != term.is_negated()),
        }
    }

    /// The key of `letter` in the cache. With stable probes a step reads probes that its term does not name, so
    /// letters cannot share an entry.
    #[inline]
    fn key(&self, letter: &(impl Letter + ?Sized)) -> Key {
        Key {
            letter: letter.key(),
            unusual: if self.steps.is_sparse() && self.stable.is_empty() { letter.unusual() } else { u128::MAX },
        }
    }

    /// Where `recent` keeps the answer to `question`: a term's step, or with the sign, its acceptance.
    fn recent_slot(&mut self, question: Term, place: u32) -> &mut (Term, u32, Term) {
        self.recent.resize(RECENT, (UNKNOWN, 0, UNKNOWN));
        &mut self.recent[(question.0 as usize).wrapping_add(place as usize * STRIDE) % RECENT]
    }

    fn recall(&mut self, question: Term, place: u32) -> Option<Term> {
        let (its_question, its_place, answer) = *self.recent_slot(question, place);
        let known = (its_question, its_place) == (question, place);
        self.uncacheable_reads += u64::from(known);
        known.then_some(answer)
    }

    #[inline]
    fn step_part(&mut self, term: Term, key: Key, letter: &mut dyn Letter) -> Result<Term> {
        match self.steps.get(term, key) {
            Some(next) => Ok(next),
            None => self.derive(term, letter),
        }
    }

    fn derive(&mut self, signed: Term, letter: &mut dyn Letter) -> Result<Term> {
        let (term, key, uncacheable_reads) = (signed.positive(), self.key(letter), self.uncacheable_reads);
        if self.terms.facts[term.index()].looks_ahead
            && let Some(next) = self.recall(term, letter.place())
        {
            return Ok(next.negated_if(signed.is_negated()));
        }
        let next = match self.terms.node(term) {
            Node::True => term,
            Node::And { .. } => self.step_conjunction(term, key, letter)?,
            Node::Iff(a, b) => {
                let (a, b) = (self.step_part(a, key, letter)?, self.step_part(b, key, letter)?);
                self.terms.iff(a, b)
            }
            Node::AtLeast(probe, count) => {
                let left = count - u32::from(letter.passes(probe)?);
                if left > 0 && self.is_stable(!probe, letter)? { Term::FALSE } else { self.terms.at_least(probe, left) }
            }
            Node::Reaches { scale, least } => self.terms.weigh(scale, least, letter)?,
            Node::First(probe) => Term::constant(letter.passes(probe)?),
            Node::Last(probe) => {
                let passes = letter.passes(probe)?;
                let failed = probe.negated_if(passes);
                let changes = match (self.is_stable(!failed, letter)?, self.is_stable(failed, letter)?) {
                    (true, _) => Term::FALSE,
                    (_, true) => self.terms.longer(1),
                    _ => self.terms.last(failed),
                };
                changes.negated_if(passes)
            }
            Node::Skip(rest) => rest,
            Node::Suffix(part) => {
                let started = self.step_part(part, key, letter)?;
                self.terms.or(&[started, term])
            }
            Node::Prefix(part) => {
                let part = self.step_part(part, key, letter)?;
                if self.accepts(part, letter)? { self.terms.longer(1) } else { self.terms.prefix(part) }
            }
            Node::Extend(part) => {
                let part = self.step_part(part, key, letter)?;
                self.terms.extend(part)
            }
            Node::Chop(before, after) => {
                let before = self.step_part(before, key, letter)?;
                let cut = if self.accepts(before, letter)? { self.step_part(after, key, letter)? } else { Term::FALSE };
                let later = self.terms.chop(before, after);
                self.terms.or(&[cut, later])
            }
            Node::Nfa { table, state } | Node::Dfa { table, state } => match &self.automata[table as usize] {
                Finite::Nfa(nfa) => self.terms.or(&nfa.step(state, |probe| letter.passes(probe))?),
                Finite::Dfa(dfa) => dfa.step(state, |probe| letter.passes(probe))?,
            },
        };
        if uncacheable_reads == self.uncacheable_reads {
            self.steps.insert(&self.terms, term, key, next);
        } else {
            *self.recent_slot(term, letter.place()) = (term, letter.place(), next);
        }
        self.terms.charge(3)?;
        Ok(next.negated_if(signed.is_negated()))
    }

    fn step_conjunction(&mut self, term: Term, key: Key, letter: &mut dyn Letter) -> Result<Term> {
        let mut parts = Parts::from_slice(self.terms.parts(term));
        self.terms.work += parts.len();
        // A failed guard makes it needless to ask anything on behalf of the other parts.
        for &part in &parts {
            if matches!(self.terms.node(part), Node::First(_)) && self.step_part(part, key, letter)? == Term::FALSE {
                return Ok(Term::FALSE);
            }
        }
        let mut changed = false;
        for part in &mut parts {
            let next = self.step_part(*part, key, letter)?;
            if next == Term::FALSE {
                return Ok(next);
            }
            changed |= next != std::mem::replace(part, next);
        }
        Ok(if changed { self.terms.and(&parts) } else { term })
    }

    fn is_stable(&self, probe: Probe, letter: &mut dyn Letter) -> Result<bool> {
        self.stable.get(&probe).map_or(Ok(false), |&after| letter.passes(after))
    }

    /// Whether the unsigned `term` accepts, where that depends on what comes next.
    fn look_ahead(&mut self, term: Term, letter: &mut dyn Letter) -> Result<bool> {
        // `Letter::ahead` has a cache of its own, so only terms that combine its answers need one here.
        let composite = !matches!(self.terms.node(term), Node::Extend(_));
        if composite && let Some(answer) = self.recall(!term, letter.place()) {
            return Ok(answer == Term::TRUE);
        }
        self.uncacheable_reads += 1;
        budget::tick(2)?;
        let accepts = match (self.terms.node(term), &self.prophecies) {
            (Node::Extend(part), None) => letter.ahead(self, part)?,
            (Node::Extend(part), Some(prophecies)) => {
                let mut reaches = part == Term::TRUE;
                for &probe in prophecies.get(&part).into_iter().flatten() {
                    reaches = reaches || letter.passes(probe)?;
                }
                reaches
            }
            (Node::Iff(a, b), _) => self.accepts(a, letter)? == self.accepts(b, letter)?,
            _ => {
                let mut all = true;
                for part in Parts::from_slice(self.terms.parts(term)) {
                    all = all && self.accepts(part, letter)?;
                }
                all
            }
        };
        if composite {
            *self.recent_slot(!term, letter.place()) = (!term, letter.place(), Term::constant(accepts));
        }
        Ok(accepts)
    }
}
