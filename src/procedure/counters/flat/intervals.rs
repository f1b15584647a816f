//! HS on the runs of a schema. A formula's truth from one site to another is a Presburger formula about the two turns
//! and the run, and a modality quantifies over one more turn.

use std::ops::Bound::{Excluded, Included, Unbounded};
use std::ops::Range;

use super::graph::{Graph, Spare, connect};
use super::schema::{Limit, Position, Schema};
use super::{counting, regex};
use crate::base::{Error, HashMap, Result, budget, with_deep_stack};
use crate::logic::{self, Comparison, Gain, Kind, Modality, Quantifier, Relation, Step, Which};
use crate::solver::arithmetic::{Formula, Linear};

/// The first and the last position.
pub type Interval<'a> = [&'a Position; 2];

/// Formulas on one schema.
pub struct Intervals<'a> {
    graph: &'a Graph<'a>,
    schema: &'a Schema,
    is_strict: bool,
    /// By formula, by how many of its moves or parts are done, and by the two sites.
    known: HashMap<(usize, usize, [usize; 2]), Formula>,
    /// By regex and first site, when it matches up to each site.
    matches: HashMap<(usize, usize), Vec<Formula>>,
}

fn compare(comparison: Comparison, left: impl Into<Linear>, right: impl Into<Linear>) -> Formula {
    match comparison {
        Comparison::Less => Formula::less(left, right),
        Comparison::AtMost => Formula::at_most(left, right),
        Comparison::Equal => Formula::equal(left, right),
        Comparison::Unequal => !Formula::equal(left, right),
        Comparison::AtLeast => Formula::at_least(left, right),
        Comparison::Greater => Formula::greater(left, right),
    }
}

impl<'a> Intervals<'a> {
    pub fn new(graph: &'a Graph<'a>, schema: &'a Schema, is_strict: bool) -> Self {
        Self { graph, schema, is_strict, known: HashMap::default(), matches: HashMap::default() }
    }

    /// That `[start, end]` is an interval on which `formula` has that `value`.
    pub fn has(&mut self, formula: &logic::Formula, [start, end]: Interval, value: bool) -> Result<Formula> {
        let is_interval = self.schema.precedes(start, end, !self.is_strict);
        if is_interval.as_constant() == Some(false) {
            return Ok(is_interval);
        }
        let holds = self.truth(formula, 0, [start, end])?;
        Ok(is_interval & if value { holds } else { !holds })
    }

    /// The truth of what is left of `formula` when so many of its moves or parts are `done`.
    fn truth(&mut self, formula: &logic::Formula, done: usize, [start, end]: Interval) -> Result<Formula> {
        budget::tick(50)?;
        let [first, last] = [Spare::Turn, Spare::End].map(|it| self.graph.spare(it));
        let key = (formula.id(), done, [start.site, end.site]);
        if !self.known.contains_key(&key) {
            let any = [&self.schema.position(start.site, first), &self.schema.position(end.site, last)];
            let truth = with_deep_stack(|| self.of_operator(formula, done, any))?;
            self.known.insert(key, truth);
        }
        let turn = |it| [(first, start), (last, end)].into_iter().find(|own| own.0 == it).map(|own| own.1.turn.clone());
        Ok(self.known[&key].substitute(turn))
    }

    fn of_operator(&mut self, formula: &logic::Formula, done: usize, interval: Interval) -> Result<Formula> {
        let (graph, schema, [start, end]) = (self.graph, self.schema, interval);
        let total = |gains: &[Gain], comparison, limit: Linear| {
            let result = graph.machine.result();
            (counting::total(graph, schema, gains, interval)? & compare(comparison, result, limit)).project(&[result])
        };
        match formula.kind() {
            Kind::Atom(_) => Ok(!self.some(formula, false, interval)?),
            Kind::States(Which::All, test) => Ok(!self.some(test, false, interval)?),
            Kind::States(Which::None, test) => Ok(!self.some(test, true, interval)?),
            Kind::States(Which::Some, test) => self.some(test, true, interval),
            Kind::States(Which::First, test) => Ok(schema.at(&graph.test(test, schema, start.site)?, start)),
            Kind::States(Which::Last, test) => Ok(schema.at(&graph.test(test, schema, end.site)?, end)),
            Kind::Len(comparison, limit) => {
                Ok(compare(*comparison, (schema.time(end) - schema.time(start)).plus(1), *limit))
            }
            Kind::Count(test, comparison, limit) => {
                total(&[Gain::new(1, Some(test), test.is_on_step())], *comparison, (*limit).into())
            }
            Kind::Compare(measure, comparison) => total(&measure.gains(), *comparison, -Linear::from(measure.constant)),
            Kind::Regex(pattern) => {
                let key = (formula.id(), start.site);
                if !self.matches.contains_key(&key) {
                    self.matches.insert(key, regex::matches(graph, schema, pattern, start)?);
                }
                Ok(self.matches[&key][end.site].clone())
            }
            Kind::Quantified(quantifier, bound, body) => {
                graph.quantify(*quantifier, bound, self.truth(body, 0, interval)?)
            }
            Kind::Everywhere(operand) => {
                Ok(!self
                    .somewhere((Included(start), Included(end)), |it, later| it.has(operand, [later, end], false))?)
            }
            Kind::Chop(parts) if done + 1 == parts.len() => self.truth(&parts[done], 0, interval),
            Kind::Chop(parts) => self.somewhere((Included(start), Included(end)), |it, cut| {
                let has_rest = schema.precedes(cut, end, !it.is_strict);
                Ok(it.has(&parts[done], [start, cut], true)? & has_rest & it.truth(formula, done + 1, [cut, end])?)
            }),
            Kind::Modal(modality, operand) => {
                let moves = modality.relation.definition(modality.inverse);
                if done == moves.len() * modality.times as usize {
                    return self.truth(operand, 0, interval);
                }
                self.modal(formula, modality, done, moves[done % moves.len()], interval)
            }
            _ if formula.is_boolean() => {
                let parts = formula.parts().into_iter().map(|part| self.truth(part, 0, interval));
                Ok(connect(formula, parts.collect::<Result<_>>()?))
            }
            _ => Err(Error::internal(format!("`{formula}` is not about intervals"))),
        }
    }

    /// That `test` has that `value` in some state of `interval`, or on some step.
    pub fn some(&self, test: &logic::Formula, value: bool, [start, end]: Interval) -> Result<Formula> {
        let limits = (Included(start), if test.is_on_step() { Excluded(end) } else { Included(end) });
        self.schema.somewhere(self.sites(), limits, self.graph.spare(Spare::Outer), |position| {
            let holds = self.schema.at(&self.graph.test(test, self.schema, position.site)?, position);
            Ok(if value { holds } else { !holds })
        })
    }

    fn sites(&self) -> Range<usize> {
        0..self.schema.sites.len()
    }

    fn somewhere(
        &mut self,
        limits: (Limit, Limit),
        mut test: impl FnMut(&mut Self, &Position) -> Result<Formula>,
    ) -> Result<Formula> {
        self.schema.somewhere(self.sites(), limits, self.graph.spare(Spare::Outer), |position| test(self, position))
    }

    /// The next `step` of a modality, and what follows it.
    fn modal(
        &mut self,
        formula: &logic::Formula,
        modality: &Modality,
        done: usize,
        step: Step,
        [start, end]: Interval,
    ) -> Result<Formula> {
        // The end that the next interval shares, whether that is its start, and where its other end may be.
        let (shared, is_start, limits) = match (step.relation, step.inverse) {
            (Relation::B, false) => (start, true, (Included(start), Excluded(end))),
            (Relation::B, true) => (start, true, (Excluded(end), Unbounded)),
            (Relation::E, false) => (end, false, (Excluded(start), Included(end))),
            (Relation::E, true) => (end, false, (Unbounded, Excluded(start))),
            (_, false) => (end, true, (Included(end), Unbounded)),
            (_, true) => (start, false, (Unbounded, Included(start))),
        };
        let signed = |truth: Formula| if modality.quantifier == Quantifier::Forall { !truth } else { truth };
        let found = self.somewhere(limits, |it, other| {
            let next = if is_start { [shared, other] } else { [other, shared] };
            let is_interval = it.schema.precedes(next[0], next[1], !it.is_strict && !step.long);
            Ok(is_interval & signed(it.truth(formula, done + 1, next)?))
        });
        found.map(signed)
    }
}
