//! An automaton over atoms, for a procedure that has no sets of states to multiply with. It is built as it is read.

use super::automaton::{Automaton, Branching, Split};
use super::compile::{Compiled, Surroundings};
use super::step::{Letter, Monitor};
use super::term::{Probe, Term};
use crate::base::{AtomId, Error, HashMap, Interner, Result, Stop, budget};
use crate::logic::core::{Core, Hs, Test};

/// An NFA that accepts the traces on which a formula holds. The formula must stay inside its interval.
/// It is run either by [`Self::read`], which knows nothing of steps, or by [`Self::edges`].
pub struct Observer {
    compiler: Recorder,
    automaton: Branching,
    /// The value of each probe, for each kind of state that has been read.
    letters: Interner<Vec<bool>>,
}

/// What a probe asks. Its parts come before it.
enum Guard {
    True,
    Atom(AtomId),
    /// Whether the atom held in the state before, or on the step from there.
    Before(AtomId),
    AllOf(Vec<Probe>),
}

/// Surroundings that only write down what each probe asks.
struct Recorder {
    core: Core,
    monitor: Monitor,
    compiled: Compiled,
    guards: Vec<Guard>,
}

impl Observer {
    /// The observer of `formula`.
    pub fn new(core: Core, formula: Hs) -> Result<Self> {
        let (monitor, compiled) = (Monitor::default(), Compiled::default());
        let mut compiler = Recorder { core, monitor, compiled, guards: vec![Guard::True] };
        let automaton = Branching::new(compiler.term(formula)?, Split::Top);
        Ok(Self { compiler, automaton, letters: Interner::default() })
    }

    /// Its state before it has read anything.
    pub fn start(&self) -> Term {
        Term(self.automaton.start())
    }

    /// Where it can go from `state` on reading a state of the model, of which `holds` tells the atoms.
    pub fn read(&mut self, state: Term, holds: impl FnMut(AtomId) -> Result<bool>) -> Result<Vec<Term>> {
        let letter = self.letter(holds)?;
        self.moves(state, letter)
    }

    /// Lets each later letter tell whether it [`Self::passes`] `test`.
    pub fn watch(&mut self, test: Test) -> Result<Probe> {
        self.compiler.probe(test)
    }

    /// The number of the kind of state of which `holds` tells the atoms.
    pub fn letter(&mut self, holds: impl FnMut(AtomId) -> Result<bool>) -> Result<usize> {
        self.letter_after(holds, |_| Err(Error::internal("an observer that reads states was asked about a step")))
    }

    /// The same, where `held` tells the atoms of the state before it, and of the step from there.
    pub fn letter_after(
        &mut self,
        mut holds: impl FnMut(AtomId) -> Result<bool>,
        held: impl Fn(AtomId) -> Result<bool>,
    ) -> Result<usize> {
        let mut values = Vec::<bool>::new();
        for guard in &self.compiler.guards {
            values.push(match guard {
                Guard::True => true,
                Guard::Atom(atom) => holds(*atom)?,
                Guard::Before(atom) => held(*atom)?,
                Guard::AllOf(parts) => parts.iter().all(|part| part.holds(&values)),
            });
        }
        Ok(self.letters.intern(values))
    }

    /// Whether `letter` is in a probe that is watched.
    pub fn passes(&self, letter: usize, probe: Probe) -> bool {
        probe.holds(&self.letters[letter])
    }

    /// Where it can go from `state` on `letter`.
    pub fn moves(&mut self, state: Term, letter: usize) -> Result<Vec<Term>> {
        let mut letter = Values(letter as u32, &self.letters[letter]);
        let next = self.automaton.moves(&mut self.compiler.monitor, state.0, &mut letter)?;
        Ok(next.iter().copied().map(Term).collect())
    }

    /// Where it can go from `state`, for each way to answer the tests that it makes there: those that pass, and the
    /// targets. Each way takes some `room`, and it gives up when there is none left.
    pub fn edges(&mut self, state: Term, room: &mut usize) -> Result<Vec<(Vec<Test>, Vec<Term>)>> {
        let Recorder { monitor, compiled, .. } = &mut self.compiler;
        let tests: HashMap<_, _> = compiled.probes.iter().map(|(&test, &probe)| (probe, test)).collect();
        let (mut edges, mut others) = (Vec::new(), vec![Vec::new()]);
        while let Some(passed) = others.pop() {
            budget::tick(20 + tests.len())?;
            *room = room.checked_sub(1).ok_or(Stop::GaveUp)?;
            let mut letter = Cube { key: *room as u32, passed, others: &mut others };
            let targets = self.automaton.moves(monitor, state.0, &mut letter)?.iter().copied().map(Term).collect();
            let guard = letter.passed.iter().map(|probe| tests[&probe.positive()].negated_if(probe.is_negated()));
            edges.push((guard.collect(), targets));
        }
        Ok(edges)
    }

    /// Whether it accepts the trace that has led it to `state`.
    pub fn accepts(&self, state: Term) -> bool {
        self.compiler.monitor.terms.accepts(state) == Some(true)
    }

    /// The store of the tests on its edges.
    pub fn core(&self) -> &Core {
        &self.compiler.core
    }

    /// How many states its monitors have had.
    pub fn states(&self) -> usize {
        self.compiler.monitor.terms.count()
    }
}

impl Recorder {
    fn record(&mut self, guard: Guard) -> Result<Probe> {
        self.guards.push(guard);
        Ok(Probe::new(self.guards.len() - 1))
    }
}

fn leaves_the_trace<T>() -> Result<T> {
    Err(Error::internal("an observer was asked about what lies outside its trace"))
}

impl Surroundings for Recorder {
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
        self.record(Guard::Atom(atom))
    }

    fn after(&mut self, atom: AtomId) -> Result<Probe> {
        self.record(Guard::Before(atom))
    }

    fn all_of(&mut self, parts: &[Probe]) -> Result<Probe> {
        self.record(Guard::AllOf(parts.to_vec()))
    }

    fn starts(&mut self, _: Hs) -> Result<Probe> {
        leaves_the_trace()
    }

    fn ends(&mut self, _: Hs) -> Result<Probe> {
        leaves_the_trace()
    }

    fn extended(&mut self, _: Term) -> Result<Term> {
        leaves_the_trace()
    }

    fn earlier_copies(&mut self, _: Term) -> Result<Vec<(Probe, Term)>> {
        leaves_the_trace()
    }
}

impl Probe {
    /// Whether a state is in it, given whether it is in each unsigned probe.
    #[inline(always)]
    pub fn holds(self, values: &[bool]) -> bool {
        values[self.index()] != self.is_negated()
    }
}

/// The states that pass some probes. It is split by each new question.
struct Cube<'a> {
    key: u32,
    passed: Vec<Probe>,
    /// The parts that were split off.
    others: &'a mut Vec<Vec<Probe>>,
}

impl Letter for Cube<'_> {
    fn key(&self) -> u32 {
        self.key
    }

    fn place(&self) -> u32 {
        self.key
    }

    fn is_in(&mut self, probe: Probe) -> Result<bool> {
        if !self.passed.iter().any(|known| known.positive() == probe) {
            self.others.push([&self.passed[..], &[!probe]].concat());
            self.passed.push(probe);
        }
        Ok(self.passed.contains(&probe))
    }

    fn ahead(&mut self, _: &mut Monitor, _: Term) -> Result<bool> {
        leaves_the_trace()
    }
}

/// A kind of state: its number, and whether it is in each probe.
pub struct Values<'a>(pub u32, pub &'a [bool]);

impl Letter for Values<'_> {
    fn key(&self) -> u32 {
        self.0
    }

    fn place(&self) -> u32 {
        self.0
    }

    fn is_in(&mut self, probe: Probe) -> Result<bool> {
        Ok(self.1[probe.index()])
    }

    fn ahead(&mut self, _: &mut Monitor, _: Term) -> Result<bool> {
        leaves_the_trace()
    }
}
