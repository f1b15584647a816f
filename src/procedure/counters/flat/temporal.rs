//! LTL, CTL and CTL* on the infinite runs of a flat machine, innermost formula first.
//!
//! On a schema, a formula's truth at a site is a Presburger formula about the turn and the run. A temporal operator
//! quantifies over turns, and a path quantifier over the runs of the schemas that start there (Demri, Finkel, Goranko
//! and van Drimmelen, 2010).

use std::ops::Bound::{Excluded, Included, Unbounded};
use std::rc::Rc;

use super::graph::{Ending, Graph, Spare, connect, in_state};
use super::schema::{Position, Schema, Stretch, Turns};
use crate::base::{Error, HashMap, Result, budget, with_deep_stack};
use crate::logic::{self, Binary, Bound, Fairness, Kind, Quantifier, Unary};
use crate::solver::arithmetic::Formula;

/// The truth of a formula at each site of a schema.
type Truths = Rc<[Formula]>;

/// The fair runs of a machine.
pub struct Paths<'a> {
    graph: &'a Graph<'a>,
    fairness: &'a Fairness,
    ending: Ending,
    /// By location, the schemas of those from any state there.
    schemas: HashMap<usize, Rc<[Schema]>>,
    /// By formula and location, where a path quantifier holds.
    labels: HashMap<(usize, usize), Formula>,
}

impl Graph<'_> {
    /// `exists(bound : body)` or `forall(bound : body)`.
    pub fn quantify(&self, quantifier: Quantifier, bound: &Bound, body: Formula) -> Result<Formula> {
        let variable = [self.machine.bound(bound.id.index())];
        let quantify = if quantifier == Quantifier::Exists { Formula::exists } else { Formula::forall };
        quantify(variable, body).eliminated()
    }
}

impl<'a> Paths<'a> {
    pub fn new(graph: &'a Graph<'a>, fairness: &'a Fairness, ending: Ending) -> Self {
        Self { graph, fairness, ending, schemas: HashMap::default(), labels: HashMap::default() }
    }

    /// Those from the initial states.
    pub fn initial(&self) -> Result<Vec<Schema>> {
        self.fair(self.graph.initial_schemas(self.ending)?)
    }

    /// The fair runs among those of `schemas`.
    fn fair(&self, schemas: Vec<Schema>) -> Result<Vec<Schema>> {
        let mut kept = Vec::new();
        for mut schema in schemas {
            let mut constraints = vec![schema.constraint.clone()];
            for test in &self.fairness.justice {
                constraints.push(self.recurs(test, &schema)?);
            }
            for (often, then) in &self.fairness.compassion {
                constraints.push(self.recurs(often, &schema)?.implies(&self.recurs(then, &schema)?));
            }
            schema.constraint = Formula::all(constraints);
            if !schema.constraint.is_empty()? {
                kept.push(schema);
            }
        }
        Ok(kept)
    }

    /// That `test` holds infinitely often.
    fn recurs(&self, test: &logic::Formula, schema: &Schema) -> Result<Formula> {
        let (sites, inner) = (schema.stretch_of(schema.sites.len() - 1).sites.clone(), self.graph.spare(Spare::Inner));
        let (start, outer) = (sites.start, self.graph.spare(Spare::Outer));
        let holds = |at: &Position| Ok(schema.at(&self.graph.test(test, schema, at.site)?, at));
        let is_over =
            |from: &Position| Ok(!schema.somewhere(sites.clone(), (Included(from), Unbounded), inner, holds)?);
        Ok(!schema.somewhere(start..start + 1, (Unbounded, Unbounded), outer, is_over)?)
    }

    /// The states at `location` where a fair run starts on which `path` has that `value`; with no `path`, any fair run.
    pub fn starts(&mut self, location: usize, path: Option<(&logic::Formula, bool)>) -> Result<Formula> {
        let schemas = match self.schemas.get(&location) {
            Some(schemas) => schemas.clone(),
            None => Rc::from(self.fair(self.graph.schemas_from(location, self.ending)?)?),
        };
        self.schemas.insert(location, schemas.clone());
        let mut cases = Vec::new();
        for schema in &*schemas {
            let runs = path.map_or(Ok(schema.constraint.clone()), |(path, value)| self.runs(schema, path, value))?;
            cases.push(runs.project(&Vec::from_iter(schema.loops()))?);
        }
        Formula::any(cases).simplified()
    }

    /// The runs of `schema` on which `formula` has that `value`.
    pub fn runs(&mut self, schema: &Schema, formula: &logic::Formula, value: bool) -> Result<Formula> {
        let truths = Reading { paths: self, schema, known: HashMap::default() }.truths(formula)?;
        let holds = schema.initially(|first| Ok(schema.at(&truths[first.site], first)))?;
        Ok(&schema.constraint & if value { holds } else { !holds })
    }

    fn label(&mut self, formula: &logic::Formula, location: usize) -> Result<Formula> {
        if let Some(known) = self.labels.get(&(formula.id(), location)) {
            return Ok(known.clone());
        }
        let is_some = matches!(formula.kind(), Kind::Paths(Quantifier::Exists, _));
        let starts = self.starts(location, Some((formula.parts()[0], is_some)))?;
        Ok(self.labels.entry((formula.id(), location)).or_insert(if is_some { starts } else { !starts }).clone())
    }
}

/// Formulas on one schema.
struct Reading<'r, 'a> {
    paths: &'r mut Paths<'a>,
    schema: &'r Schema,
    known: HashMap<usize, Truths>,
}

fn negated(truths: &[Formula]) -> Truths {
    truths.iter().map(|truth| !truth).collect()
}

impl Reading<'_, '_> {
    fn truths(&mut self, formula: &logic::Formula) -> Result<Truths> {
        if let Some(known) = self.known.get(&formula.id()) {
            return Ok(known.clone());
        }
        budget::tick(20 * self.schema.sites.len())?;
        let truths = with_deep_stack(|| self.of_operator(formula))?;
        self.known.insert(formula.id(), truths.clone());
        Ok(truths)
    }

    fn of_operator(&mut self, formula: &logic::Formula) -> Result<Truths> {
        let (graph, schema, sites) = (self.paths.graph, self.schema, 0..self.schema.sites.len());
        if let Kind::Paths(..) = formula.kind() {
            let sites = schema.sites.iter();
            return sites.map(|site| Ok(in_state(&self.paths.label(formula, site.location)?, &site.state))).collect();
        }
        let parts = formula.parts().into_iter().map(|part| self.truths(part)).collect::<Result<Vec<_>>>()?;
        let always = &vec![Formula::constant(true); sites.len()];
        match *formula.kind() {
            Kind::Atom(_) => sites.map(|site| graph.test(formula, schema, site)).collect(),
            _ if formula.is_boolean() => {
                Ok(sites.map(|site| connect(formula, parts.iter().map(|part| part[site].clone()).collect())).collect())
            }
            Kind::Quantified(quantifier, ref bound, _) => {
                parts[0].iter().map(|body| graph.quantify(quantifier, bound, body.clone())).collect()
            }
            Kind::Freeze(ref bound, ..) => {
                sites.map(|site| graph.quantify(Quantifier::Exists, bound, &parts[1][site] & &parts[0][site])).collect()
            }
            Kind::Unary(operator, _) => match operator {
                Unary::Next | Unary::Yesterday => self.shifted(&parts[0], operator == Unary::Next),
                Unary::WeakYesterday => Ok(negated(&self.shifted(&negated(&parts[0]), false)?)),
                Unary::Finally | Unary::Once => self.until(always, &parts[0], operator == Unary::Finally),
                Unary::Globally | Unary::Historically => {
                    Ok(negated(&self.until(always, &negated(&parts[0]), operator == Unary::Globally)?))
                }
            },
            Kind::Binary(operator @ (Binary::Until | Binary::Since), ..) => {
                self.until(&parts[0], &parts[1], operator == Binary::Until)
            }
            Kind::Binary(operator, ..) => {
                Ok(negated(&self.until(&negated(&parts[0]), &negated(&parts[1]), operator == Binary::Release)?))
            }
            _ => Err(Error::internal(format!("`{formula}` is not about points"))),
        }
    }

    /// The stretches, from the one that lies furthest ahead, or else furthest back.
    fn inwards(&self, is_forwards: bool) -> Vec<&Stretch> {
        let stretches = self.schema.stretches.iter();
        if is_forwards { stretches.rev().collect() } else { stretches.collect() }
    }

    /// `X`, or else `Y`.
    fn shifted(&self, truths: &[Formula], is_forwards: bool) -> Result<Truths> {
        let (schema, step) = (self.schema, if is_forwards { 1 } else { -1 });
        let (mut shifted, mut beyond) = (truths.to_vec(), Formula::constant(false));
        let at = |position: &Position| schema.at(&truths[position.site], position);
        for stretch @ Stretch { sites, .. } in self.inwards(is_forwards) {
            for Position { site, turn } in sites.clone().map(|site| schema.position(site, schema.turn)) {
                shifted[site] = match site.checked_add_signed(step).filter(|site| sites.contains(site)) {
                    Some(site) => at(&Position { site, turn }),
                    None => {
                        let site = if is_forwards { sites.start } else { sites.end - 1 };
                        let round = Position { site, turn: turn.plus(step as i64) };
                        let is_endless = is_forwards && stretch.turns == Turns::ForEver;
                        if is_endless { at(&round) } else { schema.has(&round).ite(&at(&round), &beyond) }
                    }
                };
            }
            beyond = schema.on_entering(stretch, is_forwards, |position| Ok(at(position)), &beyond)?;
        }
        Ok(shifted.into())
    }

    /// `U`, or else `S`.
    fn until(&self, hold: &[Formula], goal: &[Formula], is_forwards: bool) -> Result<Truths> {
        let (schema, [outer, inner]) = (self.schema, [Spare::Outer, Spare::Inner].map(|it| self.paths.graph.spare(it)));
        let (mut until, mut beyond) = (goal.to_vec(), Formula::constant(false));
        for stretch @ Stretch { sites, .. } in self.inwards(is_forwards) {
            for here in sites.clone().map(|site| schema.position(site, schema.turn)) {
                let up_to = |far| if is_forwards { (Included(&here), far) } else { (far, Included(&here)) };
                let breaks = |at: &Position| Ok(!schema.at(&hold[at.site], at));
                let arrives = |at: &Position| {
                    let limits =
                        if is_forwards { (Included(&here), Excluded(at)) } else { (Excluded(at), Included(&here)) };
                    Ok(schema.at(&goal[at.site], at) & !schema.somewhere(sites.clone(), limits, inner, breaks)?)
                };
                let passes = match beyond.as_constant() {
                    Some(false) => beyond.clone(),
                    _ => !schema.somewhere(sites.clone(), up_to(Unbounded), inner, breaks)? & &beyond,
                };
                until[here.site] = schema.somewhere(sites.clone(), up_to(Unbounded), outer, arrives)? | passes;
            }
            beyond =
                schema.on_entering(stretch, is_forwards, |first| Ok(schema.at(&until[first.site], first)), &beyond)?;
        }
        Ok(until.into())
    }
}
