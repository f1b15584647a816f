//! The steps of a machine as formulas, and the states where they go wrong or end.

use super::machine::{Machine, Sort, Updates};
use crate::base::{AtomId, Result, budget};
use crate::model::Wanted;
use crate::solver::arithmetic::{Formula, Linear, Point, Variable};

/// The new value of `variable`, unless `updates` leave it open.
fn updated(updates: &Updates, variable: Variable) -> Option<Linear> {
    let place = updates.binary_search_by_key(&variable, |update| update.0);
    place.map_or(Some(variable.into()), |at| updates[at].1.clone())
}

impl Machine {
    /// That the next values of `variables` are as `updates` say.
    pub(super) fn equations(&self, updates: &Updates, variables: impl Iterator<Item = Variable>) -> Formula {
        Formula::all(variables.filter_map(|it| Some(Formula::equal(self.next(it), updated(updates, it)?))))
    }

    /// `formula`, with the next values that `updates` settle put in.
    pub(super) fn with_updates(&self, formula: &Formula, updates: &Updates) -> Formula {
        formula.substitute(|variable| updated(updates, self.previous(variable)?))
    }

    /// That the atoms are as `wanted`.
    pub fn as_wanted(&self, wanted: &Wanted) -> Formula {
        Formula::all(wanted.iter().map(|&(atom, value)| self.atom(atom).holds.iff(&Formula::constant(value))))
    }

    /// `formula` in the state at `point`.
    pub fn at(&self, formula: &Formula, point: &Point) -> Formula {
        formula.substitute(|variable| self.is_current(variable).then(|| (&point[variable]).into()))
    }

    /// That each of the first spare variables is 1 if the atom in its place holds, and else 0.
    pub(super) fn marked(&self, atoms: &[AtomId]) -> Formula {
        let mark = |index, value: i64| Formula::equal(self.spare(index), value);
        Formula::all(atoms.iter().enumerate().map(|(at, &atom)| self.atom(atom).holds.ite(&mark(at, 1), &mark(at, 0))))
    }

    /// `formula` on a step by that rule.
    pub(super) fn on_rule(&self, formula: &Formula, rule: usize) -> Formula {
        let named = formula.substitute(|it| (self.names_rules && it == self.input(0)).then(|| rule.into()));
        self.with_updates(&named, &self.rules[rule].updates)
    }

    /// `formula`, where each of its variables that is not a current one has a value of its sort.
    pub(super) fn well_sorted(&self, formula: Formula) -> Formula {
        self.sorts_of(formula.variables().into_iter().filter(|&variable| !self.is_current(variable))) & formula
    }

    /// That `term` is a value of the sort of `variable`. A sum of natural counters is one without saying.
    pub(super) fn fits(&self, variable: Variable, term: &Linear) -> Formula {
        let is_natural = |it: Variable| *self.sort(it) == Sort::Natural;
        let is_sum =
            !term.constant().is_negative() && term.terms().iter().all(|it| it.1.is_positive() && is_natural(it.0));
        if is_sum && is_natural(variable) { Formula::constant(true) } else { self.sort(variable).holds(term.clone()) }
    }

    /// The steps by one rule, over the current variables, the inputs and the next variables.
    pub fn rule_formula(&self, index: usize) -> Formula {
        let (rule, inputs) = (&self.rules[index], (0..self.inputs.len()).map(|input| self.input(input)));
        Formula::all([
            if self.names_rules { Formula::equal(self.input(0), index) } else { Formula::constant(true) },
            rule.guard.clone(),
            self.equations(&rule.updates, self.current()),
            self.sorts_of(rule.updates.iter().map(|update| self.next(update.0)).chain(inputs)),
        ])
    }

    /// All steps, likewise.
    pub fn step_formula(&self) -> Formula {
        Formula::any((0..self.rules.len()).map(|rule| self.rule_formula(rule)))
    }

    /// The steps by one rule on which `condition` holds. Only the next values that the rule leaves open are in it.
    pub(super) fn firing(&self, index: usize, condition: &Formula) -> Formula {
        let rule = &self.rules[index];
        let sorts = rule.updates.iter().filter_map(|(variable, term)| Some(self.fits(*variable, term.as_ref()?)));
        self.well_sorted(&rule.guard & self.on_rule(condition, index) & Formula::all(sorts))
    }

    /// The states in which `formula` holds for some inputs and next values.
    fn sources(&self, formula: Formula) -> Result<Formula> {
        budget::tick(40 * formula.size())?;
        let others = formula.variables().split_off(&Variable::new(self.variables.len()));
        if others.is_empty() { Ok(formula) } else { Formula::exists(others, formula).eliminated() }
    }

    /// The states that have a step on which `condition` holds.
    pub fn enabling(&self, condition: &Formula) -> Result<Formula> {
        let sources = (0..self.rules.len()).map(|rule| self.sources(self.firing(rule, condition)));
        sources.collect::<Result<Vec<_>>>().map(Formula::any)
    }

    /// The states that have a step by that rule.
    pub fn enabled(&self, rule: usize) -> Result<Formula> {
        self.sources(self.firing(rule, &Formula::constant(true)))
    }

    /// The states with no step.
    pub fn dead_ends(&self) -> Result<Formula> {
        Ok(!self.enabling(&Formula::constant(true))?)
    }

    /// The states where a step goes wrong, or one of `atoms`.
    pub fn faulty_states(&self, atoms: &[AtomId]) -> Result<Formula> {
        let mut sets = Vec::new();
        if let Some(fault) = &self.step_fault {
            sets.push(self.sources(self.well_sorted(fault.when.clone()))?);
        }
        for atom in atoms.iter().map(|&atom| self.atom(atom)) {
            match &atom.fault {
                Some(fault) if atom.on_step => sets.push(self.enabling(&fault.when)?),
                Some(fault) => sets.push(self.sources(fault.when.clone())?),
                None => {}
            }
        }
        Ok(Formula::any(sets))
    }
}
