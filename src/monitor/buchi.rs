//! The translation to generalised Büchi automata, for LTL, CTL* and the trace semantics.
//!
//! It is a tableau in the style of Couvreur (1999), unfolded one letter at a time, for LTL extended with claims about
//! monitors. Each postponed `Until` has an acceptance condition. The claims that a monitor will accept share one, by
//! the breakpoint construction of Miyano and Hayashi (1984).
//!
//! A state is the set of obligations that are left for the next letter. Take `u` = `p U q`, and the state {`u`}:
//!
//! | letter | next state | why |
//! |---|---|---|
//! | has `q` | {} | `u` is met. Putting it off would only ask for more, so that choice is dropped |
//! | has `p` alone | {`u`}, marked `Postponed(u)` | `u` is put off |
//! | has neither | none | `u` is broken |
//!
//! A run is accepted if it lacks each such mark infinitely often, which rules out `p` for ever without `q`.
//!
//! `Reach(t)` turns into `Reach` of another term at each step, so it can have no mark of its own. Instead a state has a
//! *breakpoint set*: the terms to be reached that were open at the last breakpoint. Each is stepped, and leaves the set
//! when it accepts. The empty set is the next breakpoint, and a run must have infinitely many.

use std::rc::Rc;

use super::automaton::Automaton;
use super::step::{Letter, Monitor};
use super::term::{Probe, Term};
use crate::base::{HashMap, Interner, Result, budget, id_type};

id_type! {
    /// An [`Obligation`] of one [`Buchi`].
    pub ObligationId
}

/// What a run must do from the current state on, in negation normal form.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Obligation {
    /// Be in the probe now.
    Now(Probe),
    /// All of these.
    All(Vec<ObligationId>),
    /// Any of these.
    Any(Vec<ObligationId>),
    /// This, from the next state on.
    Next(ObligationId),
    /// The first until the second.
    Until(ObligationId, ObligationId),
    /// The second, up to and including a state with the first, if there is one.
    Release(ObligationId, ObligationId),
    /// Nothing, but the state is marked [`BuchiMark::Flag`].
    Flag,
    /// Start the term here, and at each later state say truly whether it is going to accept again.
    Watch(Term),
    /// Take the term to acceptance, then go on watching it.
    Reach(Term),
    /// Never take the term to acceptance.
    Avoid(Term),
}

/// The labels of a Büchi automaton's states.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BuchiMark {
    /// An `Until` was put off. An accepting run lacks this mark infinitely often.
    Postponed(ObligationId),
    /// A `Reach` from before the last breakpoint is still open. An accepting run lacks this mark infinitely often.
    BeforeBreakpoint,
    /// [`Obligation::Flag`] was met.
    Flag,
    /// The rest of the run takes this watched term to acceptance.
    Reaches(Term),
}

/// One way to meet some obligations at the current state. The lists are sorted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct Choice {
    next: Vec<ObligationId>,
    postponed: Vec<ObligationId>,
    flag: bool,
}

impl Choice {
    fn then(next: ObligationId) -> Self {
        Self { next: vec![next], ..Self::default() }
    }

    fn with(&self, other: &Self) -> Self {
        let union = |a: &[ObligationId], b: &[ObligationId]| {
            let mut both = [a, b].concat();
            both.sort_unstable();
            both.dedup();
            both
        };
        let (next, postponed) = (union(&self.next, &other.next), union(&self.postponed, &other.postponed));
        Self { next, postponed, flag: self.flag || other.flag }
    }

    fn asks_no_more_than(&self, other: &Self) -> bool {
        let within = |a: &[ObligationId], b: &[ObligationId]| a.iter().all(|id| b.binary_search(id).is_ok());
        self.flag == other.flag && within(&self.next, &other.next) && within(&self.postponed, &other.postponed)
    }
}

type Choices = Rc<Vec<Choice>>;

/// A generalised Büchi automaton, built as far as it is run.
#[derive(Default)]
pub struct Buchi {
    obligations: Interner<Obligation>,
    /// The choice that led to each state, and its breakpoint set.
    states: Interner<(Choice, Vec<Term>)>,
    /// The moves by state and letter key, as stretches of `targets`.
    moves: HashMap<(u32, u32), (usize, usize)>,
    targets: Vec<u32>,
    /// The choices for each obligation at the letter being read.
    choices: HashMap<ObligationId, Choices>,
}

impl Buchi {
    /// The id of `obligation`.
    pub fn obligation(&mut self, obligation: Obligation) -> ObligationId {
        ObligationId::new(self.obligations.intern(obligation))
    }

    /// The obligation to meet `part` at every state.
    pub fn always(&mut self, part: ObligationId) -> ObligationId {
        let never = self.obligation(Obligation::Now(Probe::FALSE));
        self.obligation(Obligation::Release(never, part))
    }

    /// The automaton of the runs that meet `obligation`.
    pub fn starting_with(mut self, obligation: ObligationId) -> Self {
        self.states.intern((Choice::then(obligation), Vec::new()));
        self
    }

    fn choices(&mut self, monitor: &mut Monitor, id: ObligationId, letter: &mut impl Letter) -> Result<Choices> {
        if let Some(known) = self.choices.get(&id) {
            return Ok(known.clone());
        }
        let choices = match self.obligations[id.index()].clone() {
            Obligation::Now(probe) => Vec::from_iter((letter as &mut dyn Letter).passes(probe)?.then(Choice::default)),
            Obligation::Flag => vec![Choice { flag: true, ..Choice::default() }],
            Obligation::Next(part) => vec![Choice::then(part)],
            Obligation::All(parts) => self.all(monitor, &parts, letter)?,
            Obligation::Any(parts) => {
                let mut any = Vec::new();
                for part in parts {
                    self.choices(monitor, part, letter)?
                        .iter()
                        .try_for_each(|choice| offer(&mut any, choice.clone()))?;
                }
                any
            }
            Obligation::Until(hold, goal) => {
                let later = Choice { postponed: vec![id], ..Choice::then(id) };
                let mut any = self.choices(monitor, goal, letter)?.to_vec();
                self.choices(monitor, hold, letter)?
                    .iter()
                    .try_for_each(|choice| offer(&mut any, choice.with(&later)))?;
                any
            }
            Obligation::Release(release, hold) => {
                let (mut any, later) = (self.all(monitor, &[release, hold], letter)?, Choice::then(id));
                self.choices(monitor, hold, letter)?
                    .iter()
                    .try_for_each(|choice| offer(&mut any, choice.with(&later)))?;
                any
            }
            Obligation::Watch(term) => self.guesses(monitor.step(term, letter)?),
            Obligation::Reach(term) => match monitor.step(term, letter)? {
                Term::FALSE => Vec::new(),
                next if monitor.accepts(next, letter)? => self.guesses(next),
                next => vec![Choice::then(self.obligation(Obligation::Reach(next)))],
            },
            Obligation::Avoid(term) => match monitor.step(term, letter)? {
                Term::FALSE => vec![Choice::default()],
                next if monitor.accepts(next, letter)? => Vec::new(),
                next => vec![Choice::then(self.obligation(Obligation::Avoid(next)))],
            },
        };
        Ok(self.choices.entry(id).or_insert(Rc::new(choices)).clone())
    }

    fn guesses(&mut self, term: Term) -> Vec<Choice> {
        if term.positive() == Term::TRUE {
            return vec![Choice::default()];
        }
        [Obligation::Reach(term), Obligation::Avoid(term)].map(|claim| Choice::then(self.obligation(claim))).into()
    }

    fn all(&mut self, monitor: &mut Monitor, parts: &[ObligationId], letter: &mut impl Letter) -> Result<Vec<Choice>> {
        let mut so_far = vec![Choice::default()];
        for &part in parts {
            if so_far.is_empty() {
                break;
            }
            let (choices, mut longer) = (self.choices(monitor, part, letter)?, Vec::new());
            for earlier in &so_far {
                for choice in choices.iter().filter(|choice| !self.contradict(monitor, earlier, choice)) {
                    offer(&mut longer, earlier.with(choice))?;
                }
            }
            so_far = longer;
        }
        Ok(so_far)
    }

    /// Whether one choice is to reach what the other is to avoid.
    fn contradict(&self, monitor: &Monitor, a: &Choice, b: &Choice) -> bool {
        let clash =
            |a: ObligationId, b: ObligationId| match (&self.obligations[a.index()], &self.obligations[b.index()]) {
                (&Obligation::Reach(reach), &Obligation::Avoid(avoid))
                | (&Obligation::Avoid(avoid), &Obligation::Reach(reach)) => monitor.terms.implies(reach, avoid),
                _ => false,
            };
        a.next.iter().any(|&a| b.next.iter().any(|&b| clash(a, b)))
    }

    fn to_reach<'a>(&'a self, choice: &'a Choice) -> impl Iterator<Item = Term> + 'a {
        choice.next.iter().filter_map(|id| match self.obligations[id.index()] {
            Obligation::Reach(term) => Some(term),
            _ => None,
        })
    }

    fn unfold(&mut self, monitor: &mut Monitor, state: u32, letter: &mut impl Letter) -> Result<Vec<u32>> {
        let (choice, mut open) = self.states[state as usize].clone();
        if open.is_empty() {
            open.extend(self.to_reach(&choice));
        }
        let mut still_open = Vec::new();
        for term in open {
            let next = monitor.step(term, letter)?;
            if !monitor.accepts(next, letter)? {
                still_open.push(next);
            }
        }
        still_open.sort_unstable();
        still_open.dedup();
        self.choices.clear();
        let choices = self.all(monitor, &choice.next, letter)?;
        Ok(choices.into_iter().map(|choice| self.states.intern((choice, still_open.clone())) as u32).collect())
    }
}

/// Adds `choice` to `choices`, keeping only those that ask for the least.
fn offer(choices: &mut Vec<Choice>, choice: Choice) -> Result<()> {
    budget::tick(10 + choices.len())?;
    if !choices.iter().any(|other| other.asks_no_more_than(&choice)) {
        choices.retain(|other| !choice.asks_no_more_than(other));
        choices.push(choice);
    }
    Ok(())
}

impl Automaton for Buchi {
    type Mark = BuchiMark;

    fn start(&self) -> u32 {
        0
    }

    fn support(&self, monitor: &Monitor) -> Vec<Probe> {
        let (mut probes, mut terms) = (Vec::new(), Vec::new());
        for obligation in self.obligations.values() {
            match *obligation {
                Obligation::Now(probe) if probe.positive() != Probe::TRUE => probes.push(probe.positive()),
                Obligation::Watch(term) | Obligation::Reach(term) | Obligation::Avoid(term) => terms.push(term),
                _ => {}
            }
        }
        probes.extend(monitor.support(&terms));
        probes.sort_unstable();
        probes.dedup();
        probes
    }

    #[inline]
    fn moves(&mut self, monitor: &mut Monitor, state: u32, letter: &mut impl Letter) -> Result<&[u32]> {
        if let Some(&(start, end)) = self.moves.get(&(state, letter.key())) {
            return Ok(&self.targets[start..end]);
        }
        let (uncacheable_reads, start) = (monitor.uncacheable_reads, self.targets.len());
        let targets = self.unfold(monitor, state, letter)?;
        self.targets.extend(targets);
        if uncacheable_reads == monitor.uncacheable_reads {
            self.moves.insert((state, letter.key()), (start, self.targets.len()));
        }
        Ok(&self.targets[start..])
    }

    fn marks(&mut self, _: &mut Monitor, state: u32) -> Result<Vec<BuchiMark>> {
        let (choice, open) = &self.states[state as usize];
        let postponed = choice.postponed.iter().map(|&id| BuchiMark::Postponed(id));
        let flags = [(!open.is_empty()).then_some(BuchiMark::BeforeBreakpoint), choice.flag.then_some(BuchiMark::Flag)];
        Ok(postponed.chain(flags.into_iter().flatten()).chain(self.to_reach(choice).map(BuchiMark::Reaches)).collect())
    }
}
