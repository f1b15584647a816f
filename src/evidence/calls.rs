//! Confirms a claim on a run of a pushdown system that cannot be read state by state: it has calls that are folded, or a
//! stack that grows for ever. Such a run gets no explanation.
//!
//! A call is read once for each way in which the atoms' automata and the observer can enter it.

use std::rc::Rc;
use std::sync::Arc;

use super::examiner::Examiner;
use super::periodic::Periodic;
use crate::base::{AtomId, Derivation, Error, HashMap, Interner, Part, Result, Run, budget, with_deep_stack};
use crate::engine::Answer;
use crate::logic::core::Core;
use crate::logic::{Claim, Formula, Gain, Needs, Objective};
use crate::model::words::{Effect, Rules, Test, Words, word_of};
use crate::monitor::{Observer, Term};
use crate::solver::arithmetic::Int;
use crate::solver::automata::{Nfa, Symbol};

/// What the atoms' automata make of each part of a stack, from the bottom up, by the numbers of a [`Reader`].
type Stack = Vec<usize>;

/// Where the observer may be, and what the gains have come to.
type Tally = (Vec<Term>, Int);

struct Reader<'a> {
    model: &'a Words,
    rules: &'a Rules,
    run: &'a Run,
    /// The atoms, each with its automaton for words read backwards if it is about states.
    atoms: Vec<(AtomId, Nfa)>,
    classes: Interner<Vec<Vec<u32>>>,
    above: HashMap<(usize, Symbol), usize>,
    observer: Option<Observer>,
    gains: Vec<Gain<'a>>,
}

/// The calls of one derivation, with what has been read of them.
struct Calls<'a> {
    derivation: &'a Arc<Derivation>,
    effects: Rc<[Effect]>,
    known: HashMap<(u32, usize, Vec<Term>), Tally>,
}

/// Fails with an internal error if `run`, which has been replayed, does not give `answer` to `claim` on `interval`. What
/// takes more than the run to tell, or longer than an explanation may, is left unconfirmed.
pub(super) fn confirm(
    examiner: &Examiner,
    model: &Words,
    (claim, answer): (&Claim, &Answer),
    (run, interval): (&Run, Option<(usize, usize)>),
) -> Result<()> {
    let (needs, rules) = (Needs::of(claim, examiner.method.semantics), model.system.prefix_rules());
    let rules = rules.ok_or_else(|| Error::internal("only a pushdown system makes calls"))?;
    let formulas = claim.formulas().into_iter().chain(examiner.fairness.tests().filter(|_| needs.infinite_runs));
    let backwards =
        |atom| (atom, if let Test::Word(words) = model.test(atom) { words.reversed() } else { Nfa::default() });
    let atoms =
        Vec::from_iter(Needs::of_formulas(formulas, examiner.method.semantics).atoms().into_iter().map(backwards));
    let (classes, above) = (Interner::from_iter([atoms.iter().map(|it| it.1.start()).collect()]), HashMap::default());
    let mut reader = Reader { model, rules, run, atoms, classes, above, observer: None, gains: Vec::new() };
    let shows = || {
        if needs.stays_inside() && needs.is_about_states() && !needs.is_irregular && claim.is_about_intervals() {
            let mut core = Core::new(examiner.method.strict);
            reader.observer = Some(core.sought(claim).and_then(|sought| Observer::new(core, sought))?);
        }
        match claim {
            Claim::Invariant(test) => {
                Ok(!Periodic::frozen(model, run, interval.map_or(run.states.len() - 1, |it| it.0)).truth(test)?.at(0))
            }
            Claim::Ltl(formula) if run.calls.is_empty() => reader.refutes(examiner, formula),
            _ if run.is_infinite() => Ok(true),
            Claim::Hs(_) | Claim::Possible(_) => Ok(reader.read_from(0)?.is_some()),
            Claim::Bound { objective: Objective::Measure(measure), .. } => {
                reader.gains = measure.gains();
                let total = reader.read_from(interval.map_or(0, |it| it.0))?;
                Ok(total.is_some_and(|total| Answer::integer(&(total + Int::from(measure.constant))) == *answer))
            }
            _ => Ok(true),
        }
    };
    let shows = budget::within(examiner.usual_allowance(run.states.len()), shows)?;
    Error::confirm(shows != Some(false), "a run does not show what it was found for")
}

impl<'a> Reader<'a> {
    fn push(&mut self, stack: &mut Stack, symbols: impl Iterator<Item = Symbol>) -> Result<()> {
        for symbol in symbols {
            budget::tick(5)?;
            let (below, Self { atoms, classes, above, .. }) = (stack[stack.len() - 1], &mut *self);
            stack.push(*above.entry((below, symbol)).or_insert_with(|| {
                classes.intern(atoms.iter().zip(&classes[below]).map(|((_, nfa), at)| nfa.next(at, symbol)).collect())
            }));
        }
        Ok(())
    }

    fn stack_at(&mut self, index: usize) -> Result<Stack> {
        let mut stack = vec![0];
        self.push(&mut stack, word_of(&self.run.states[index]).into_iter().rev()).map(|()| stack)
    }

    /// The value of each atom on `stack`, and on a step from it by `rule`.
    fn letter(&self, stack: &Stack, rule: Option<u32>) -> Vec<bool> {
        let holds = |((atom, nfa), at): (&(AtomId, Nfa), &Vec<u32>)| match self.model.test(*atom) {
            Test::Word(_) => nfa.accepts(at),
            Test::Rule(rules) => rule.is_some_and(|rule| rules.contains(rule as usize)),
        };
        self.atoms.iter().zip(&self.classes[stack[stack.len() - 1]]).map(holds).collect()
    }

    /// The truth of formulas on `letters`, of which the last `period` repeat.
    fn on(&self, letters: &[Vec<bool>], period: usize) -> Periodic<'a> {
        let row = |(index, (atom, _)): (usize, &(AtomId, Nfa))| (*atom, letters.iter().map(|it| it[index]).collect());
        Periodic::of_atoms(self.model, self.run, (letters.len(), period), self.atoms.iter().enumerate().map(row))
    }

    /// Adds a state to `tally`, or with a `rule` the step from it.
    fn add(&mut self, (terms, total): &mut Tally, stack: &Stack, rule: Option<u32>) -> Result<()> {
        let letter = self.letter(stack, rule);
        let mut values = self.on(std::slice::from_ref(&letter), 1);
        for gain in self.gains.iter().filter(|gain| gain.on_step == rule.is_some()) {
            if gain.test.map_or(Ok(true), |test| values.truth(test).map(|truth| truth.at(0)))? {
                *total += Int::from(gain.weight);
            }
        }
        if let (Some(observer), None) = (&mut self.observer, rule) {
            let letter =
                observer.letter(|atom| Ok(self.atoms.iter().zip(&letter).any(|(it, &is)| it.0 == atom && is)))?;
            *terms = terms.iter().map(|&term| observer.moves(term, letter)).collect::<Result<Vec<_>>>()?.concat();
            terms.sort_unstable();
            terms.dedup();
        }
        Ok(budget::tick(20 + 10 * terms.len())?)
    }

    fn step(&mut self, stack: &mut Stack, rule: u32) -> Result<()> {
        let rule = &self.rules.all()[rule as usize];
        stack.truncate(stack.len() - rule.left.len());
        self.push(stack, rule.right.iter().rev().copied())
    }

    fn read_step(&mut self, tally: &mut Tally, stack: &mut Stack, rule: u32) -> Result<()> {
        self.add(tally, stack, Some(rule))?;
        self.step(stack, rule)?;
        self.add(tally, stack, None)
    }

    fn read_call(&mut self, tally: &mut Tally, stack: &mut Stack, call: u32, calls: &mut Calls) -> Result<()> {
        let (effects, derivation) = (calls.effects.clone(), calls.derivation);
        let Effect { left, pushed, .. } = &effects[call as usize];
        let below = stack.len() - 1 - left.len();
        let key = (call, stack[below], tally.0.clone());
        if !calls.known.contains_key(&key) {
            let (mut inner, mut top) = ((tally.0.clone(), Int::ZERO), stack[below..].to_vec());
            for &part in &derivation.0[call as usize] {
                match part {
                    Part::Rule(rule) => self.read_step(&mut inner, &mut top, rule)?,
                    Part::Call(call) => with_deep_stack(|| self.read_call(&mut inner, &mut top, call, calls))?,
                }
            }
            calls.known.insert(key.clone(), inner);
        }
        let (terms, gained) = &calls.known[&key];
        *tally = (terms.clone(), &tally.1 + gained);
        stack.truncate(below + 1);
        self.push(stack, pushed.iter().copied())
    }

    fn rule(&self, index: usize) -> u32 {
        self.run.inputs[index].0[0] as u32
    }

    /// What the gains come to on the finite run from its state at `first`, unless an observer rejects that.
    fn read_from(&mut self, first: usize) -> Result<Option<Int>> {
        let (mut stack, mut calls, run) = (self.stack_at(first)?, None::<Calls>, self.run);
        let mut tally = (Vec::from_iter(self.observer.as_ref().map(Observer::start)), Int::ZERO);
        self.add(&mut tally, &stack, None)?;
        for index in first..run.states.len() - 1 {
            let Some(call) = run.call_after(index) else {
                self.read_step(&mut tally, &mut stack, self.rule(index))?;
                continue;
            };
            let calls = match &mut calls {
                Some(calls) if Arc::ptr_eq(calls.derivation, &call.derivation) => calls,
                other => {
                    let effects = Effect::of_calls(self.rules, &call.derivation)?.unwrap_or_default().into();
                    other.insert(Calls { derivation: &call.derivation, effects, known: HashMap::default() })
                }
            };
            self.read_call(&mut tally, &mut stack, call.index, calls)?;
        }
        let is_sought =
            self.observer.as_ref().is_none_or(|observer| tally.0.iter().any(|&term| observer.accepts(term)));
        Ok(is_sought.then_some(tally.1))
    }

    /// Whether the run, whose stack grows with each turn of its loop, is fair, and `formula` false on it.
    fn refutes(&mut self, examiner: &Examiner, formula: &Formula) -> Result<bool> {
        let Some(fold) = self.run.folds.last() else { return Ok(false) };
        let (mut turn, mut stack, mut letters) = (Effect::default(), self.stack_at(0)?, Vec::new());
        (fold.start..fold.resumes())
            .for_each(|at| _ = turn.add(&Effect::of(&self.rules.all()[self.rule(at) as usize])));
        let mut follow = |reader: &mut Self, stack: &mut Stack, mut indices: std::ops::Range<usize>| {
            let each = |index| {
                letters.push(reader.letter(stack, Some(reader.rule(index))));
                reader.step(stack, reader.rule(index))
            };
            indices.try_for_each(each)
        };
        follow(self, &mut stack, 0..fold.start)?;
        // The letters repeat once a turn finds below it what an earlier one did.
        let (mut below, mut turns) = (Interner::default(), 0);
        let period = loop {
            match below.intern(stack[stack.len() - 1 - turn.left.len()]) {
                earlier if earlier < turns => break (turns - earlier) * fold.length,
                _ => follow(self, &mut stack, fold.start..fold.resumes())?,
            }
            turns += 1;
        };
        let mut values = self.on(&letters, period);
        Ok(values.is_fair(examiner.fairness, letters.len() - period..letters.len())? && !values.truth(formula)?.at(0))
    }
}
