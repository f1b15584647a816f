//! Quantifiers on the listed states of a machine, written out as they are on a finite model.

use std::sync::Arc;

use crate::base::{AtomId, HashMap, Interner, Result, Span, Stamp, Stop, budget};
use crate::logic::{Atom, Formula, Kind, OpenAtoms, for_each_sum, refuse_more_than, written_out};
use crate::model::counters::{Listed, Machine, Test};
use crate::solver::arithmetic::{self, Int, Linear, Point, Variable};

struct Instances<'a> {
    /// It gains an atom for each instance.
    machine: Machine,
    points: Vec<Point>,
    span: &'a Span,
    known: HashMap<(arithmetic::Formula, AtomId), AtomId>,
}

/// `formula` with no quantifier, as it is among the `listed` states of `machine`, and those states with its atoms.
pub fn without_quantifiers(formula: &Formula, machine: &Machine, listed: Listed) -> Result<(Formula, Listed)> {
    let points = listed.states().iter().map(|state| machine.point(state)).collect();
    let mut atoms = Instances { machine: machine.clone(), points, span: formula.span(), known: HashMap::default() };
    Ok((written_out(formula, &mut atoms)?, listed.with_atoms_of(Arc::new(atoms.machine))))
}

impl Instances<'_> {
    fn level(&self, variable: Variable) -> Option<usize> {
        variable.index().checked_sub(self.machine.bound(0).index())
    }

    /// The values that the variables of `term` which are not bound may add to it: now, next, and by each input.
    fn summands(&self, term: &Linear) -> Result<Vec<Vec<Int>>> {
        budget::tick(10 * self.points.len() * term.terms().len())?;
        let machine = &self.machine;
        let in_states = |own: &dyn Fn(Variable) -> Option<Variable>| {
            let part = Linear::new(term.terms().iter().filter_map(|(it, factor)| Some((own(*it)?, factor.clone()))), 0);
            Interner::from_iter(self.points.iter().map(|point| part.value(point))).values().to_vec()
        };
        let mut summands =
            vec![in_states(&|it| machine.is_current(it).then_some(it)), in_states(&|it| machine.previous(it))];
        for (input, factor) in term.terms().iter().filter(|it| (machine.input(0)..machine.result()).contains(&it.0)) {
            let (Some(low), Some(high)) = machine.sort(*input).bounds() else { return Err(Stop::GaveUp.into()) };
            refuse_more_than(Int::from(high) - Int::from(low), self.span)?;
            summands.push((low..=high).map(|value| factor * Int::from(value)).collect());
        }
        Ok(summands)
    }
}

impl OpenAtoms for Instances<'_> {
    fn literals(&mut self, atom: &Atom) -> Result<Option<Vec<arithmetic::Formula>>> {
        let mut found = None::<Vec<_>>;
        for literal in self.machine.atom(atom.id).holds.atoms() {
            let Some(term) = literal.node().term() else { continue };
            let own =
                term.substitute(|it| Some(self.level(it).map_or_else(Linear::default, |it| Variable::new(it).into())));
            if own.as_constant().is_none() {
                found.get_or_insert_default().extend(for_each_sum(literal, &own, &self.summands(term)?, self.span)?);
            }
        }
        Ok(found)
    }

    fn instance(&mut self, atom: &Atom, values: &[Int], text: String) -> Result<Kind> {
        let open = self.machine.atom(atom.id);
        let holds = open.holds.substitute(|it| Some((&values[self.level(it)?]).into()));
        if let (Some(value), None) = (holds.as_constant(), &open.fault) {
            return Ok(Kind::Const(value));
        }
        let (test, atoms) =
            (Test { holds: holds.clone(), stamp: Stamp::fresh(), ..open.clone() }, &mut self.machine.atoms);
        let id = *self.known.entry((holds, atom.id)).or_insert_with(|| {
            atoms.push(test);
            AtomId::new(atoms.len() - 1)
        });
        Ok(Kind::Atom(Atom { id, stamp: atoms[id.index()].stamp, text: text.into(), ..atom.clone() }))
    }
}
