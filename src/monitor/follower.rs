//! A monitor on one finite run whose states come in long stretches that are alike. With one run, what lies before an
//! interval can be tracked while reading, and what lies after it can be looked up.

use super::compile::{Compiled, Surroundings};
use super::observer::Values;
use super::step::{Letter, Monitor};
use super::term::{Probe, Term};
use crate::base::budget::{self, tuning};
use crate::base::{AtomId, HashMap, Interner, Result};
use crate::logic::core::{Core, Hs};

/// What a probe asks. Its parts come before it.
#[derive(Clone)]
enum Guard {
    True,
    Atom(AtomId),
    AllOf(Box<[Probe]>),
    /// Whatever the caller says.
    Given,
    /// Whether some interval of the term starts here.
    Starts(Term),
    /// Whether one ends here. It keeps what is left of the copies that have started so far.
    Ends(Term),
    /// Whether that probe kept this copy before the current state.
    Copy(Probe, Term),
}

/// Compiles formulas, and steps their terms.
pub struct Follower {
    pub core: Core,
    monitor: Monitor,
    compiled: Compiled,
    guards: Vec<Guard>,
    /// For each probe, whether the atoms of a state decide it.
    is_plain: Vec<bool>,
    /// The value of each probe, for each kind of state.
    kinds: Interner<Vec<bool>>,
    /// Counts the states that were read.
    place: u32,
    /// Whether some term needs the states after its interval.
    pub looks_ahead: bool,
    /// Whether something was compiled that it cannot follow, so that its terms are worthless.
    pub is_outdone: bool,
}

/// For each probe that keeps copies: those before the current state, and those after it.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Copies(Vec<[Vec<Term>; 2]>);

/// The rest of a run.
#[derive(Default)]
pub struct Future<'a> {
    /// The length and the kind of each stretch of the run.
    pub stretches: &'a [(u64, u32)],
    /// The current stretch, and how many of its states come after the current one.
    pub index: usize,
    pub left: u64,
    /// The answers since this was last cleared are the same wherever at least so many are left.
    pub margin: u64,
    /// Whether the run from the start of a stretch takes a term to acceptance.
    known: HashMap<(Term, usize), bool>,
}

impl Follower {
    /// A follower of the formulas of `core`.
    pub fn new(core: Core) -> Self {
        let (monitor, compiled, kinds) = Default::default();
        let (guards, is_plain) = (vec![Guard::True], vec![true]);
        Self { core, monitor, compiled, guards, is_plain, kinds, place: 0, looks_ahead: false, is_outdone: false }
    }

    /// Makes `atom` a probe whose value the caller gives, and which stays true on an interval once it is.
    pub fn given(&mut self, atom: crate::logic::core::Test) -> Probe {
        let probe = self.record(Guard::Given, false);
        self.compiled.probes.insert(atom, probe);
        self.monitor.set_stable(probe, probe);
        probe
    }

    /// The atoms that it asks about.
    pub fn atoms(&self) -> impl Iterator<Item = AtomId> {
        self.guards.iter().filter_map(|guard| if let Guard::Atom(atom) = guard { Some(*atom) } else { None })
    }

    /// Whether the atoms of a state decide all its probes.
    pub fn is_plain(&self) -> bool {
        !self.is_plain.contains(&false)
    }

    /// How many states its monitors have had.
    pub fn states(&self) -> usize {
        self.monitor.terms.count()
    }

    /// Fills in the probes that the atoms of a state decide.
    #[inline(always)]
    pub fn evaluate(&self, values: &mut Vec<bool>, holds: impl Fn(AtomId) -> bool) {
        values.resize(self.guards.len(), true);
        for (index, guard) in self.guards.iter().enumerate().skip(1) {
            values[index] = match guard {
                Guard::Atom(atom) => holds(*atom),
                Guard::AllOf(parts) => parts.iter().fold(true, |all, part| all & part.holds(values)),
                _ => false,
            };
        }
    }

    /// The number of the kind of state whose probes have these `values`.
    pub fn kind(&mut self, values: &[bool]) -> u32 {
        self.kinds.get(values).unwrap_or_else(|| self.kinds.intern(values.into())) as u32
    }

    /// The values of the probes in a state of this `kind`.
    pub fn values(&self, kind: u32) -> &[bool] {
        &self.kinds[kind as usize]
    }

    /// Fills in the probes that depend on the rest of the run, for the next state.
    pub fn look_around(&mut self, values: &mut [bool], copies: &mut Copies, future: &mut Future) -> Result<()> {
        for index in (0..self.guards.len()).skip_while(|&index| self.is_plain[index]).collect::<Vec<_>>() {
            values[index] = match self.guards[index] {
                Guard::AllOf(ref parts) => parts.iter().all(|part| part.holds(values)),
                Guard::Starts(term) => {
                    let kind = self.kind(values);
                    let (term, accepts) = self.step(term, kind, future)?;
                    accepts || future.reaches(&mut self.monitor, &self.kinds, term)?
                }
                Guard::Ends(term) => {
                    copies.0.resize(self.guards.len(), Default::default());
                    let (kind, [before, after], mut accepts) = (self.kind(values), &mut copies.0[index], false);
                    *before = std::mem::take(after);
                    for &copy in before.iter().chain([&term]) {
                        let (next, ends) = self.step(copy, kind, future)?;
                        after.extend((next != Term::FALSE).then_some(next));
                        accepts |= ends;
                    }
                    after.sort_unstable();
                    after.dedup();
                    accepts
                }
                Guard::Copy(keeper, term) => copies.0[keeper.index()][0].binary_search(&term).is_ok(),
                Guard::True | Guard::Atom(_) | Guard::Given => values[index],
            };
        }
        Ok(())
    }

    /// What is left of `term` after a state of this `kind`, and whether that accepts.
    pub fn step(&mut self, term: Term, kind: u32, future: &mut Future) -> Result<(Term, bool)> {
        self.place = self.place.wrapping_add(1);
        let mut letter = Here { kind, place: self.place, kinds: &self.kinds, future };
        let next = self.monitor.step(term, &mut letter)?;
        Ok((next, self.monitor.accepts(next, &mut letter)?))
    }

    fn record(&mut self, guard: Guard, is_plain: bool) -> Probe {
        self.guards.push(guard);
        self.is_plain.push(is_plain);
        Probe::new(self.guards.len() - 1)
    }

    /// All that may be left of `term` after one state or more, if that is little.
    fn derivatives(&mut self, term: Term) -> Result<Vec<Term>> {
        let support = self.monitor.support(&[term]);
        self.is_outdone |= self.monitor.terms.facts[term.index()].looks_ahead || support.len() > tuning().log_probes;
        let (mut found, mut next) = (Interner::default(), 0);
        let mut source = Some(term);
        while let Some(term) = source.filter(|_| !self.is_outdone) {
            for choice in 0..1_usize << support.len() {
                let mut values = vec![false; self.guards.len()];
                support.iter().enumerate().for_each(|(bit, probe)| values[probe.index()] = choice >> bit & 1 == 1);
                let kind = self.kind(&values);
                found.intern(self.monitor.step(term, &mut Values(kind, &values))?);
            }
            self.is_outdone = found.values().len() > tuning().log_derivatives;
            (source, next) = (found.values().get(next).copied(), next + 1);
        }
        Ok(found.values().into())
    }

    /// Notes that `term` is to be run on into the future, where only the atoms of states are known.
    fn send_ahead(&mut self, term: Term) -> Result<()> {
        self.looks_ahead = true;
        self.is_outdone |= self.monitor.support(&[term]).iter().any(|probe| !self.is_plain[probe.index()]);
        self.derivatives(term).map(drop)
    }
}

impl Surroundings for Follower {
    fn core(&self) -> &Core {
        &self.core
    }

    fn monitor(&mut self) -> &mut Monitor {
        &mut self.monitor
    }

    fn compiled(&mut self) -> &mut Compiled {
        &mut self.compiled
    }

    fn atom(&mut self, atom: AtomId) -> Result<Probe> {
        Ok(self.record(Guard::Atom(atom), true))
    }

    fn after(&mut self, _: AtomId) -> Result<Probe> {
        self.is_outdone = true;
        Ok(Probe::TRUE)
    }

    fn all_of(&mut self, parts: &[Probe]) -> Result<Probe> {
        Ok(self.record(Guard::AllOf(parts.into()), parts.iter().all(|part| self.is_plain[part.index()])))
    }

    fn starts(&mut self, formula: Hs) -> Result<Probe> {
        let term = self.term(formula)?;
        self.send_ahead(term).map(|()| self.record(Guard::Starts(term), false))
    }

    fn ends(&mut self, formula: Hs) -> Result<Probe> {
        self.term(formula).map(|term| self.record(Guard::Ends(term), false))
    }

    fn extended(&mut self, term: Term) -> Result<Term> {
        self.send_ahead(term).map(|()| self.monitor.terms.extend(term))
    }

    fn earlier_copies(&mut self, term: Term) -> Result<Vec<(Probe, Term)>> {
        let (copies, keeper) = (self.derivatives(term)?, self.record(Guard::Ends(term), false));
        let alive = copies.into_iter().filter(|&copy| copy != Term::FALSE);
        Ok(alive.map(|copy| (self.record(Guard::Copy(keeper, copy), false), copy)).collect())
    }
}

impl<'a> Future<'a> {
    /// The run that has these `stretches`.
    pub fn new(stretches: &'a [(u64, u32)]) -> Self {
        Self { stretches, ..Self::default() }
    }

    /// Whether one or more of the states after the current one take `term` to acceptance.
    fn reaches(&mut self, monitor: &mut Monitor, kinds: &Interner<Vec<bool>>, term: Term) -> Result<bool> {
        let (mut term, margin) = run_through(monitor, kinds, term, (self.left, self.stretches[self.index].1))?;
        self.margin = self.margin.max(margin);
        let mut way = Vec::new();
        let answer = loop {
            let index = self.index + 1 + way.len();
            let Some(alive) = term else { break true };
            let Some(&stretch) = self.stretches.get(index).filter(|_| alive != Term::FALSE) else { break false };
            if let Some(&answer) = self.known.get(&(alive, index)) {
                break answer;
            }
            way.push((alive, index));
            term = run_through(monitor, kinds, alive, stretch)?.0;
        };
        self.known.extend(way.into_iter().map(|start| (start, answer)));
        Ok(answer)
    }
}

/// What is left of `term` after a `stretch`, or none if it accepts on the way. Then, from what length on that is the
/// same for every longer stretch.
fn run_through(
    monitor: &mut Monitor,
    kinds: &Interner<Vec<bool>>,
    term: Term,
    (length, kind): (u64, u32),
) -> Result<(Option<Term>, u64)> {
    let mut way = smallvec::SmallVec::<[Term; 8]>::from_slice(&[term]);
    while way.len() as u64 <= length {
        budget::tick(1)?;
        let next = monitor.step(way[way.len() - 1], &mut Values(kind, &kinds[kind as usize]))?;
        if monitor.terms.accepts(next) == Some(true) {
            return Ok((None, way.len() as u64));
        }
        if let Some(start) = way.iter().position(|&earlier| earlier == next) {
            let cycle = &way[start..];
            let margin = if cycle.len() == 1 { way.len() as u64 } else { u64::MAX };
            return Ok((Some(cycle[((length - start as u64) % cycle.len() as u64) as usize]), margin));
        }
        way.push(next);
    }
    Ok((way.pop(), u64::MAX))
}

/// The current state.
struct Here<'a, 'b> {
    kind: u32,
    place: u32,
    kinds: &'a Interner<Vec<bool>>,
    future: &'a mut Future<'b>,
}

impl Letter for Here<'_, '_> {
    fn key(&self) -> u32 {
        self.kind
    }

    fn place(&self) -> u32 {
        self.place
    }

    fn is_in(&mut self, probe: Probe) -> Result<bool> {
        Ok(self.kinds[self.kind as usize][probe.index()])
    }

    fn ahead(&mut self, monitor: &mut Monitor, term: Term) -> Result<bool> {
        self.future.reaches(monitor, self.kinds, term)
    }
}
