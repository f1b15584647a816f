//! Takes the values that are frozen for a few steps out of a formula, as `next(next(x))` has them.
//!
//! On an additive machine, a step adds one of a few constants to such a value. So it is a term of the later state, by
//! cases on those. What is left is plain LTL over some new atoms.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::{AtomId, Result, Stop, budget};
use crate::logic::{Atom, Formula, Kind, Unary};
use crate::model::counters::{Control, Machine, Test};
use crate::solver::arithmetic::{self as exact, Linear, Node, Point, Variable};

/// A machine with the new atoms, and the formula over them. It gives up if a value is kept for longer.
pub fn without_freezing(machine: &Machine, formula: &Formula) -> Result<(Machine, Formula)> {
    let control = Control::new(machine, &[])?;
    let change = |edge: &crate::model::counters::Edge| {
        let [from, to] = [edge.from, edge.to].map(|at| &control.locations[at].values);
        let mut change = Point::default();
        let finite = from.iter().zip(to).map(|(old, new)| (old.0, &new.1 - &old.1));
        edge.effect()?.into_iter().chain(finite).for_each(|(variable, gain)| change.set(variable, gain));
        Some(change)
    };
    let changes = control.edges.iter().map(change).collect::<Option<_>>().ok_or(Stop::GaveUp)?;
    let mut thaw = Thaw { machine: machine.clone(), changes };
    let formula = thaw.formula(formula, &Values::new())?;
    Ok((thaw.machine, formula))
}

/// What each bound variable is, in terms of the current state and the next.
type Values = BTreeMap<Variable, Linear>;

struct Thaw {
    machine: Machine,
    /// What each edge adds to the state variables.
    changes: Vec<Point>,
}

impl Thaw {
    fn formula(&mut self, formula: &Formula, values: &Values) -> Result<Formula> {
        let atoms = formula
            .subformulas()
            .into_iter()
            .filter_map(|it| if let Kind::Atom(atom) = it.kind() { Some(atom) } else { None });
        let used = BTreeSet::from_iter(atoms.clone().flat_map(|atom| self.machine.atom(atom.id).holds.variables()));
        budget::tick(20 + 100 * atoms.clone().count())?;
        let mut values = Values::from_iter(values.clone().into_iter().filter(|value| used.contains(&value.0)));
        let make = |kind| Formula::new(kind, formula.span().clone());
        match formula.kind() {
            Kind::Freeze(bound, body, equation) => {
                let (variable, Kind::Atom(atom)) = (self.machine.bound(bound.id.index()), equation.kind()) else {
                    return Err(Stop::GaveUp.into());
                };
                values.remove(&variable);
                let equation = self.filled(atom, &values)?;
                let Node::Zero(term) = equation.node() else { return Err(Stop::GaveUp.into()) };
                let unit = term.coefficient(variable).filter(|it| it.is_unit()).ok_or(Stop::GaveUp)?;
                values.insert(variable, term.without(variable) * &-unit);
                self.formula(body, &values)
            }
            Kind::Atom(atom) if !values.is_empty() => {
                let holds = self.filled(atom, &values)?;
                Ok(make(self.atom(atom, holds)))
            }
            Kind::Unary(Unary::Next, then) if let Some(like) = atoms.clone().next().filter(|_| !values.is_empty()) => {
                let mut cases = Vec::new();
                for (step, values) in self.steps(&values)? {
                    let then = make(Kind::Unary(Unary::Next, self.formula(then, &values)?));
                    cases.push(make(Kind::And(vec![make(self.atom(like, step)), then])));
                }
                Ok(make(Kind::Or(cases)))
            }
            Kind::Quantified(..) => Err(Stop::GaveUp.into()),
            _ if !values.is_empty() && !formula.is_boolean() => Err(Stop::GaveUp.into()),
            _ => {
                let parts = formula.parts().into_iter().map(|part| self.formula(part, &values));
                let mut parts = parts.collect::<Result<Vec<_>>>()?.into_iter();
                Ok(formula.map_parts(|part| parts.next().unwrap_or_else(|| part.clone())))
            }
        }
    }

    /// What `atom` asks, given `values`. It must not be able to go wrong.
    fn filled(&self, atom: &Atom, values: &Values) -> Result<exact::Formula> {
        let test = Some(self.machine.atom(atom.id)).filter(|test| test.fault.is_none()).ok_or(Stop::GaveUp)?;
        Ok(test.holds.substitute(|it| values.get(&it).cloned()))
    }

    /// The different things that a step can do to `values`: how to tell each, and the values after it.
    fn steps(&self, values: &Values) -> Result<Vec<(exact::Formula, Values)>> {
        let machine = &self.machine;
        if values.values().flat_map(Linear::variables).any(|it| it >= machine.input(0)) {
            return Err(Stop::GaveUp.into());
        }
        let present =
            |value: &Linear| value.substitute(|it| (!machine.is_current(it)).then(|| 0.into())).with_constant(0);
        let presents = Vec::from_iter(values.values().map(present));
        let gains = self.changes.iter().map(|change| Vec::from_iter(presents.iter().map(|it| it.value(change))));
        let step = |gains: Vec<exact::Int>| {
            let adds = |(sum, gain): (&Linear, _)| exact::Formula::equal(sum.rename(|it| machine.next(it)) - sum, gain);
            let after = |((&bound, value), gain): ((_, &Linear), &exact::Int)| {
                (bound, value.rename(|it| machine.previous(it).unwrap_or(it)).plus(-gain))
            };
            (exact::Formula::all(presents.iter().zip(&gains).map(adds)), values.iter().zip(&gains).map(after).collect())
        };
        Ok(BTreeSet::from_iter(gains).into_iter().map(step).collect())
    }

    /// An atom `like` another that asks `holds`.
    fn atom(&mut self, like: &Atom, holds: exact::Formula) -> Kind {
        let on_step = holds.variables().into_iter().any(|it| !self.machine.is_current(it));
        let atoms = &mut self.machine.atoms;
        let id = atoms.iter().position(|test| test.holds == holds && test.fault.is_none()).unwrap_or_else(|| {
            atoms.push(Test { holds, fault: None, on_step, stamp: like.stamp });
            atoms.len() - 1
        });
        Kind::Atom(Atom { id: AtomId::new(id), on_step: atoms[id].on_step, is_false: false, ..like.clone() })
    }
}
