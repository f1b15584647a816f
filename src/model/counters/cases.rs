//! Splits a formula about a step into its cases: by inputs, by disjuncts, and by the next values of finite variables.

use std::collections::VecDeque;

use super::machine::Machine;
use crate::base::{HashMap, Result, budget, with_deep_stack};
use crate::solver::arithmetic::{Formula, Int, Linear, Node, Point, Variable};

/// The most values of a variable that are tried one by one, before the formula is asked which it allows.
const FEW_VALUES: u64 = 64;

/// What rewriting one part of a formula costs.
const PART_COST: usize = 15;

/// One case of a formula. Cases may overlap.
pub(super) struct Case<'a> {
    /// Next values and inputs, as terms over the current variables.
    pub chosen: &'a [(Variable, Linear)],
    /// What else it asks. It may be false for all values, and has no disjunction about what is not chosen.
    pub rest: &'a Formula,
}

impl Case<'_> {
    pub fn value(&self, variable: Variable) -> Option<&Linear> {
        self.chosen.iter().find(|choice| choice.0 == variable).map(|choice| &choice.1)
    }

    /// The value of a variable that it has settled.
    pub fn number(&self, variable: Variable) -> Int {
        self.value(variable).map(|term| term.constant().clone()).unwrap_or_default()
    }
}

/// Takes a case, and says whether more are wanted.
pub(super) type Visit<'a> = dyn FnMut(Case) -> Result<bool> + 'a;

struct Splitter<'a, 'b> {
    machine: &'a Machine,
    /// The variables that each case gives a number.
    settled: &'a [Variable],
    chosen: Vec<(Variable, Linear)>,
    visit: &'a mut Visit<'b>,
}

impl Machine {
    /// Visits cases that make up `formula`, which must be [`positive`]. In each, the `settled` variables have numbers:
    /// they are finite, or else spare ones that the formula holds to 0 or 1. Says whether it has visited all.
    pub(super) fn split(&self, formula: Formula, settled: &[Variable], visit: &mut Visit) -> Result<bool> {
        Splitter { machine: self, settled, chosen: Vec::new(), visit }.split(formula)
    }

    /// Whether `formula` is a conjunction of atoms about the current state, as each guard of a net is.
    pub(super) fn compares_state(&self, formula: &Formula) -> bool {
        let is_current = |term: &Linear| term.terms().last().is_none_or(|last| self.is_current(last.0));
        formula.conjuncts().iter().all(|part| part.node().term().is_some_and(is_current))
    }

    /// Visits one solution of `formula` for each value that it allows to `variables`, until `visit` says that it wants
    /// no more. Says whether it has visited all.
    pub(super) fn solutions(
        &self,
        formula: Formula,
        variables: &[Variable],
        visit: &mut dyn FnMut(&Point) -> Result<bool>,
    ) -> Result<bool> {
        let formula = self.sorts_of(formula.variables().into_iter().chain(variables.iter().copied())) & formula;
        // Boxes that share no point. A solution cuts its box into those before and after it in each variable.
        let mut boxes = VecDeque::from([vec![[None, None]; variables.len()]]);
        while let Some(mut sides) = boxes.pop_front() {
            let walls = variables.iter().zip(&sides).flat_map(|(&variable, [low, high]): (_, &[Option<Int>; 2])| {
                let above = low.iter().map(move |low| Formula::at_least(variable, low));
                above.chain(high.iter().map(move |high| Formula::at_most(variable, high)))
            });
            let Some(point) = (Formula::all(walls) & &formula).sample()? else { continue };
            if !visit(&point)? {
                return Ok(false);
            }
            for (index, value) in variables.iter().map(|&variable| &point[variable]).enumerate() {
                for (side, step) in [(0, Int::ONE), (1, -Int::ONE)] {
                    if sides[index][1 - side].as_ref() != Some(value) {
                        boxes.push_back_mut(sides.clone())[index][side] = Some(value + step);
                    }
                }
                sides[index] = [Some(value.clone()), Some(value.clone())];
            }
        }
        Ok(true)
    }
}

/// `formula` with no negation but of an atom.
pub fn positive(formula: &Formula) -> Formula {
    fn signed<'a>(formula: &'a Formula, sign: bool, known: &mut HashMap<(&'a Formula, bool), Formula>) -> Formula {
        let (parts, is_and) = match formula.node() {
            Node::Not(part) => return signed(part, !sign, known),
            Node::And(parts) => (parts, sign),
            Node::Or(parts) => (parts, !sign),
            _ => return if sign { formula.clone() } else { !formula },
        };
        if let Some(done) = known.get(&(formula, sign)) {
            return done.clone();
        }
        let done = with_deep_stack(|| Formula::junction(is_and, parts.iter().map(|part| signed(part, sign, known))));
        known.insert((formula, sign), done.clone());
        done
    }
    signed(formula, true, &mut HashMap::default())
}

impl Splitter<'_, '_> {
    fn split(&mut self, formula: Formula) -> Result<bool> {
        let before = self.chosen.len();
        let goes_on = with_deep_stack(|| self.propagate(formula).and_then(|formula| self.branch(&formula)));
        self.chosen.truncate(before);
        goes_on
    }

    /// Chooses the values that `formula` leaves no choice about, and gives what remains of it.
    fn propagate(&mut self, mut formula: Formula) -> Result<Formula> {
        loop {
            let mut forced = Vec::from_iter(formula.conjuncts().iter().filter_map(|part| self.forced_by(part)));
            if forced.is_empty() {
                return Ok(formula);
            }
            forced.sort_by_key(|choice| choice.0);
            forced.dedup_by_key(|choice| choice.0);
            formula = self.choose(&formula, forced)?;
        }
    }

    /// `formula` under some `choices`, in the order of their variables.
    fn choose(&mut self, formula: &Formula, choices: Vec<(Variable, Linear)>) -> Result<Formula> {
        let chosen = |variable| Some(choices[choices.binary_search_by_key(&variable, |it| it.0).ok()?].1.clone());
        let sorts = choices.iter().map(|(variable, term)| self.machine.sort(*variable).holds(term.clone()));
        let rest = Formula::all(sorts.chain([formula.substitute(chosen)]));
        budget::tick(PART_COST * formula.size())?;
        self.chosen.extend(choices);
        Ok(rest)
    }

    /// The one value that `literal` leaves to a next variable or an input.
    fn forced_by(&self, literal: &Formula) -> Option<(Variable, Linear)> {
        let term = literal.node().term()?;
        let [earlier @ .., (variable, factor)] = term.terms() else { return None };
        let is_current = |&(variable, _): &(Variable, Int)| self.machine.is_current(variable);
        if self.machine.is_current(*variable) || !factor.is_unit() || !earlier.last().is_none_or(is_current) {
            return None;
        }
        let (value, sort) = (term.without(*variable) * &-factor, self.machine.sort(*variable));
        let is_forced = match literal.node() {
            Node::Zero(_) => earlier.is_empty() || !sort.is_finite(),
            Node::NonNegative(_) => {
                let end = if factor.is_positive() { sort.bounds().1 } else { sort.bounds().0 };
                end.is_some_and(|end| value.as_constant() == Some(&end.into()))
            }
            _ => false,
        };
        is_forced.then_some((*variable, value))
    }

    fn branch(&mut self, formula: &Formula) -> Result<bool> {
        if formula.as_constant() == Some(false) {
            return Ok(true);
        }
        budget::tick(PART_COST * formula.size())?;
        let machine = self.machine;
        if self.settled.is_empty() && machine.compares_state(formula) {
            return (self.visit)(Case { chosen: &self.chosen, rest: formula });
        }
        let open = |part: &Formula| part.variables().split_off(&machine.next(Variable::new(0)));
        let is_few = |variable: &Variable| match machine.sort(*variable).bounds() {
            (Some(low), Some(high)) => high.abs_diff(low) < FEW_VALUES,
            _ => false,
        };
        // Inputs come first, since many parts depend on each.
        if let Some(&input) = open(formula).range(machine.input(0)..).find(|it| is_few(it)) {
            return self.try_each_value(formula, input);
        }
        let parts = formula.conjuncts();
        for (index, part) in parts.iter().enumerate().filter(|(_, part)| part.disjuncts().len() > 1) {
            match open(part) {
                variables if variables.iter().all(is_few) => {
                    let Some(&first) = variables.first() else { continue };
                    return self.try_each_value(formula, first);
                }
                _ => return self.try_each_disjunct(parts, index),
            }
        }
        let is_chosen = |variable: &Variable| self.chosen.iter().any(|choice| choice.0 == *variable);
        let wide_input =
            || open(formula).split_off(&machine.input(0)).into_iter().find(|&it| self.bears_on_update(formula, it));
        match self.settled.iter().copied().find(|variable| !is_chosen(variable)).or_else(wide_input) {
            Some(variable) if is_few(&variable) => self.try_each_value(formula, variable),
            Some(variable) => machine.solutions(formula.clone(), &[variable], &mut |point| {
                self.try_value(formula, variable, &point[variable])
            }),
            None => (self.visit)(Case { chosen: &self.chosen, rest: formula }),
        }
    }

    /// Whether `input` is finite, and in an equation with a next value.
    fn bears_on_update(&self, formula: &Formula, input: Variable) -> bool {
        let is_next = |variable| self.machine.previous(variable).is_some();
        let has_both = |term: &Linear| term.coefficient(input).is_some() && term.variables().any(is_next);
        self.machine.sort(input).is_finite()
            && formula.conjuncts().iter().any(|part| matches!(part.node(), Node::Zero(term) if has_both(term)))
    }

    fn try_each_value(&mut self, formula: &Formula, variable: Variable) -> Result<bool> {
        let (low, high) = self.machine.sort(variable).bounds();
        for value in low.unwrap_or(0)..=high.unwrap_or(0) {
            if !self.try_value(formula, variable, &value.into())? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn try_value(&mut self, formula: &Formula, variable: Variable, value: &Int) -> Result<bool> {
        let rest = self.choose(formula, vec![(variable, value.into())])?;
        let goes_on = self.split(rest);
        self.chosen.pop();
        goes_on
    }

    /// Splits the conjunction of `parts` by the disjunction at `index`.
    fn try_each_disjunct(&mut self, parts: &[Formula], index: usize) -> Result<bool> {
        let is_guard = |part: &&Formula| part.variables().last().is_some_and(|&last| self.machine.is_current(last));
        let guards = Formula::all(parts.iter().filter(is_guard).cloned());
        let is_possible = |disjunct: &Formula| {
            let both = Formula::all(disjunct.conjuncts().iter().filter(is_guard).cloned()) & &guards;
            Ok(both == guards || guards.as_constant().is_some() || !both.is_empty()?)
        };
        let possible = parts[index].disjuncts().iter().map(is_possible).collect::<Result<Vec<_>>>()?;
        for (disjunct, _) in parts[index].disjuncts().iter().zip(possible).filter(|it| it.1) {
            budget::tick(PART_COST * parts.len())?;
            let others = parts[..index].iter().chain([disjunct]).chain(&parts[index + 1..]);
            if !self.split(Formula::all(others.cloned()))? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
