//! The steps of a rewriting system, one word at a time.

use std::sync::Arc;

use super::effects::Effect;
use super::model::{Test, Words};
use super::rewriting::{Steps, state_of, word_of};
use crate::base::{AtomId, Call, Error, Fold, Instant, Interner, Label, Result, Run, Stamp, State, budget, index_at};
use crate::model::formats::split_names;
use crate::model::{Description, Dynamics, Form, Value, Wanted};
use crate::solver::automata::{Dfa, Symbol};

impl Test {
    pub(super) fn holds(&self, at: Instant) -> bool {
        match self {
            Self::Word(words) => words.contains(&word_of(at.state)),
            Self::Rule(rules) => {
                at.step.and_then(|step| step.0.0.first()).is_some_and(|&it| rules.contains(it as usize))
            }
        }
    }
}

impl Words {
    /// The effect of each call of `run`, unless that of one is none.
    fn effects(&self, run: &Run) -> Result<Vec<Option<Effect>>> {
        let Some(rules) = self.system.prefix_rules() else { return Ok(vec![None; run.calls.len()]) };
        let mut effects = Vec::new();
        for calls in run.calls.chunk_by(|a, b| Arc::ptr_eq(&a.derivation, &b.derivation)) {
            let all = Effect::of_calls(rules, &calls[0].derivation)?.unwrap_or_default();
            effects.extend(calls.iter().map(|call| all.get(call.index as usize).cloned()));
        }
        Ok(effects)
    }

    fn word_named(&self, names: &[&str]) -> Result<State> {
        let symbol = |(position, name): (usize, &&str)| {
            let (first, symbols) = (if position == 0 { 0 } else { self.system.controls }, &self.system.symbols);
            let unknown = || Error::input(format!("the model has no symbol `{name}`"));
            let found = symbols[first..].iter().position(|known| known == name).map(|at| (first + at) as Symbol);
            found.ok_or_else(|| unknown().suggesting(name, symbols[first..].iter().map(String::as_str)))
        };
        names.iter().enumerate().map(symbol).collect::<Result<Vec<_>>>().map(|word| state_of(&word))
    }
}

impl Dynamics for Words {
    fn has(&self, state: &State) -> bool {
        state.numbers().iter().all(|symbol| (0..self.system.symbols.len() as i64).contains(symbol))
    }

    fn stamp(&self, atom: AtomId) -> Option<Stamp> {
        self.atoms.get(atom.index()).map(|(_, atom, _)| atom.stamp)
    }

    fn is_initial(&self, state: &State) -> Result<bool> {
        Ok(self.system.initial.contains(&word_of(state)))
    }

    fn step(&self, from: &State, to: &State, wanted: &Wanted, offered: &Label) -> Result<Option<Label>> {
        let (goal, mut found) = (word_of(to), None);
        // A transducer may make very many words of one.
        if let Steps::Transducer(steps) = &self.system.steps {
            return Ok(steps.image(&Dfa::word(&word_of(from)))?.contains(&goal).then(Label::default));
        }
        self.system.each_step(&word_of(from), &mut |label, target| {
            let at = Instant { state: from, step: Some((&label, to)) };
            let fits = *target == goal && wanted.iter().all(|&(atom, value)| self.test(atom).holds(at) == value);
            if fits && (found.is_none() || label == *offered) {
                found = Some(label);
            }
        })?;
        Ok(found)
    }

    /// A loop of a pushdown system goes on for ever if its first turn leaves on top what it needs there.
    fn has_turns(&self, run: &Run, fold: &Fold, _: &[Vec<(AtomId, bool)>]) -> Result<bool> {
        let (Some(rules), None) = (self.system.prefix_rules(), &fold.turns) else { return Ok(false) };
        let (calls, mut turn) = (self.effects(run)?, Effect::default());
        let effect = |index: usize| match run.calls.iter().position(|call| call.after == index) {
            Some(call) => calls[call].clone(),
            None => Some(Effect::of(&rules.all()[*run.inputs[index].0.first()? as usize])),
        };
        Ok((fold.start..fold.resumes()).all(|index| effect(index).is_some_and(|it| turn.add(&it))) && turn.repeats())
    }

    fn wrong_call<'r>(&self, run: &'r Run) -> Result<Option<&'r Call>> {
        let word = |position: usize| run.states.get(index_at(run.states.len(), run.loop_start, position)).map(word_of);
        let fits = |call: &Call, effect: Effect| {
            let end = word(call.after).and_then(|start: Vec<Symbol>| effect.on(&start));
            effect.steps == call.steps && end.is_some() && end == word(call.after + 1)
        };
        let mut calls = run.calls.iter().zip(self.effects(run)?);
        Ok(calls.find_map(|(call, effect)| effect.is_none_or(|effect| !fits(call, effect)).then_some(call)))
    }

    /// The initial words come shortest first.
    fn successors(&self, from: Option<&State>, most: usize) -> Result<Vec<State>> {
        let first_of = |words: &Dfa| Ok(words.first_words(most)?.iter().map(|word| state_of(word)).collect());
        let Some(from) = from else { return first_of(self.system.initial_words()?) };
        if let Steps::Transducer(steps) = &self.system.steps {
            return first_of(&steps.image(&Dfa::word(&word_of(from)))?);
        }
        let mut found = Interner::default();
        self.system.each_step(&word_of(from), &mut |_, target| _ = found.intern(state_of(target)))?;
        Ok(found.values().iter().take(most).cloned().collect())
    }

    fn has_endless_start(&self) -> Result<bool> {
        Ok(self.system.initial_words()?.count().is_none())
    }

    fn holds(&self, atom: AtomId, at: Instant) -> Result<bool> {
        budget::tick(5 + 5 * at.state.numbers().len())?;
        Ok(self.test(atom).holds(at))
    }

    fn describe(&self, state: &State) -> Description<'_> {
        Description::Word(state.numbers().iter().map(|&symbol| &*self.system.symbols[symbol as usize]).collect())
    }

    fn parse_state(&self, description: &Description) -> Result<State> {
        match description {
            Description::Word(names) => self.word_named(names),
            Description::Name("()") => self.word_named(&[]),
            Description::Name(text) => {
                let names = split_names(text).ok_or_else(|| Error::input("a quote in a word is not closed"))?;
                self.word_named(&Vec::from_iter(names.iter().map(|name| &**name)))
            }
            Description::Variables(_) => Err(Error::input("the states of this model are words, and have no variables")),
        }
    }

    fn describe_label(&self, label: &Label) -> Vec<(&str, Value)> {
        let Some(((_, rules), &index)) = self.system.rules().zip(label.0.first()) else { return Vec::new() };
        let rule = &rules.all()[index as usize];
        let name = rule.name.map(|name| ("rule", Value::Text(self.system.rule_names[name as usize].clone())));
        name.into_iter()
            .chain(self.system.is_weighted.then(|| ("weight", Value::Integer(rule.weight.into()))))
            .collect()
    }

    fn propositions(&self, state: &State) -> Vec<&str> {
        let holding = self.atoms[..self.declared].iter().filter(|(.., test)| test.holds(Instant { state, step: None }));
        holding.map(|(name, ..)| name.as_str()).collect()
    }

    fn form(&self) -> Option<Form<'_>> {
        Some(Form::Words(self))
    }
}
