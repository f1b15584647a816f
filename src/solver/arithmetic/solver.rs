//! Satisfiability and optimisation of Presburger formulas, over many calls.
//!
//! The SAT solver chooses among the atoms, and the simplex checks its choices over the rationals as they are made. If the
//! point that they end at is not whole, the atoms that the formulas need of it are solved over the integers.

use fixedbitset::FixedBitSet;

use super::formula::{Formula, Node};
use super::int::Int;
use super::integer;
use super::linear::{Linear, Point, Variable};
use super::simplex::Optimum;
use super::theory::Bounds;
use crate::base::{HashMap, Result, UnionFind, budget};
use crate::solver::sat::{self, Lit};

/// The solver's own variables, for quotients and for what `exists` binds, are numbered from here.
const FIRST_HIDDEN: usize = 1 << 31;

/// A literal that implies all of its parts, or one of them.
struct Gate {
    needs_all: bool,
    parts: Vec<Lit>,
}

/// Formulas, and a search for whole numbers that meet them. After a `Stop` it can be called again.
#[derive(Default)]
pub(crate) struct Solver {
    sat: sat::Solver,
    bounds: Bounds,
    /// A literal that implies the formula, or its negation.
    literals: HashMap<(Formula, bool), Lit>,
    /// By variable of the SAT solver.
    gates: Vec<Option<Gate>>,
    /// By divisor and sum.
    quotients: HashMap<(Int, Linear), Variable>,
    hidden: usize,
    required: Vec<Lit>,
    /// The variables of the SAT solver that `required` leads to.
    scope: FixedBitSet,
    /// The literals of the last call's assumptions.
    assumed: Vec<Lit>,
    model: Point,
    core: Vec<usize>,
}

impl Solver {
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a formula for good.
    pub fn require(&mut self, formula: &Formula) -> Result<()> {
        let literal = self.literal(formula)?;
        self.sat.require([literal]);
        self.required.push(literal);
        let mut scope = std::mem::take(&mut self.scope);
        self.extend(&mut scope, vec![literal]);
        self.scope = scope;
        Ok(())
    }

    /// Whether what is required can be met together with `assumed`. If so [`Self::model`] tells how, and if not
    /// [`Self::core`] tells why.
    pub fn solve(&mut self, assumed: &[Formula]) -> Result<bool> {
        self.assumed = assumed.iter().map(|formula| self.literal(formula)).collect::<Result<_>>()?;
        let mut scope = self.scope.clone();
        self.extend(&mut scope, self.assumed.clone());
        self.sat.focus(&scope);
        budget::tick(40 + scope.count_ones(..))?;
        while self.sat.solve_modulo(&self.assumed, &mut self.bounds)? {
            match self.whole_point()? {
                Ok(point) => {
                    self.model = Point::default();
                    for &(variable, column) in self.bounds.unknowns.iter().filter(|it| it.0.index() < FIRST_HIDDEN) {
                        self.model.set(variable, point[column].clone());
                    }
                    return Ok(true);
                }
                Err(clause) => self.sat.require(clause),
            }
        }
        let mut blamed = self.sat.core().to_vec();
        blamed.sort_unstable();
        self.core = (0..assumed.len()).filter(|&at| blamed.binary_search(&self.assumed[at]).is_ok()).collect();
        Ok(false)
    }

    pub fn model(&self) -> &Point {
        &self.model
    }

    /// The positions of assumptions that are enough to leave no solution, in ascending order.
    pub fn core(&self) -> &[usize] {
        &self.core
    }

    /// [`Self::model`] attains a finite optimum.
    pub fn maximise(&mut self, objective: &Linear, assumed: &[Formula]) -> Result<Optimum<Int>> {
        if !self.solve(assumed)? {
            return Ok(Optimum::Infeasible);
        }
        let reaches =
            |this: &mut Self, least: &Int| this.solve(&[assumed, &[Formula::at_least(objective, least)]].concat());
        loop {
            // Each round exhausts one choice of atoms. It has a whole point, so it is bounded just if its relaxation is.
            let terms = self.needed().into_iter().map(|atom| atom.1).collect();
            let goal = self.bounds.column(&objective.clone().with_constant(0))?;
            let goal = self.bounds.simplex.expansion(goal).plus(objective.constant());
            let Optimum::Finite(limit) = integer::relaxed_maximum(terms, &goal)? else { return Ok(Optimum::Unbounded) };
            let (mut limit, mut stride) = (limit.floor(), Int::ZERO);
            // The optimum is mostly near the limit, so the steps down from it start small.
            while let best = objective.value(&self.model)
                && best < limit
            {
                let target = (&limit - &stride).max((best + &limit).div_floor(&2.into()) + Int::ONE);
                if !reaches(self, &target)? {
                    limit = target - Int::ONE;
                }
                stride = &stride + &stride + Int::ONE;
            }
            let best = objective.value(&self.model);
            if !reaches(self, &(&best + Int::ONE))? {
                return Ok(Optimum::Finite(best));
            }
        }
    }

    pub fn minimise(&mut self, objective: &Linear, assumed: &[Formula]) -> Result<Optimum<Int>> {
        Ok(self.maximise(&-objective, assumed)?.map(|best| -best))
    }

    fn gate(&self, literal: Lit) -> Option<&Gate> {
        self.gates.get(literal.index())?.as_ref()
    }

    /// Adds to `scope` what `open` leads to.
    fn extend(&self, scope: &mut FixedBitSet, mut open: Vec<Lit>) {
        scope.grow(self.sat.variables());
        while let Some(literal) = open.pop() {
            if !scope.put(literal.index()) {
                open.extend(self.gate(literal).into_iter().flat_map(|gate| &gate.parts));
            }
        }
    }

    /// True atoms that are enough for the formulas, each with the term that it says is at least zero.
    fn needed(&self) -> Vec<(Lit, Linear)> {
        let (mut seen, mut atoms) = (FixedBitSet::with_capacity(self.sat.variables()), Vec::new());
        let mut open = [&self.required[..], &self.assumed].concat();
        while let Some(literal) = open.pop() {
            match self.gate(literal) {
                _ if seen.put(literal.index()) => {}
                Some(gate) if gate.needs_all => open.extend(&gate.parts),
                Some(gate) => {
                    let met = gate.parts.iter().filter(|&&part| self.sat.is_true(part));
                    open.extend(met.min_by_key(|part| !seen.contains(part.index())));
                }
                None => atoms.extend(self.bounds.inequality(literal).map(|term| (literal, term))),
            }
        }
        atoms
    }

    /// Whole values for the variables of the simplex that meet the needed atoms, or a clause that rules those out.
    fn whole_point(&mut self) -> Result<Result<Point, Vec<Lit>>> {
        let (mut point, mut fractional) = (Point::default(), Vec::new());
        budget::tick(4 * self.bounds.unknowns.len())?;
        for &(_, column) in self.bounds.unknowns.iter().rev() {
            let value = self.bounds.simplex.value(column);
            fractional.extend((!value.is_whole()).then_some(column));
            point.set(column, value.floor());
        }
        if fractional.is_empty() {
            return Ok(Ok(point));
        }
        // Atoms that share no variable are solved apart, and only if rounding down has broken one.
        let atoms = self.needed();
        let mut groups = UnionFind::new(point.0.len());
        for (_, term) in &atoms {
            budget::tick(3 * term.cost())?;
            term.terms().windows(2).for_each(|pair| groups.union(pair[0].0.index(), pair[1].0.index()));
        }
        let group_of = Vec::from_iter(atoms.iter().map(|atom| groups.find(atom.1.terms()[0].0.index())));
        for (at, (_, term)) in atoms.iter().enumerate() {
            if !term.value(&point).is_negative() {
                continue;
            }
            let members = atoms.iter().zip(&group_of).filter(|member| *member.1 == group_of[at]);
            let (literals, terms): (Vec<_>, Vec<_>) = members.map(|member| member.0.clone()).unzip();
            match integer::solve(&terms)? {
                Ok(part) => terms.iter().flat_map(Linear::variables).for_each(|it| point.set(it, part[it].clone())),
                Err(core) => return Ok(Err(core.ones().map(|at| !literals[at]).collect())),
            }
        }
        Ok(Ok(point))
    }

    fn literal(&mut self, formula: &Formula) -> Result<Lit> {
        if !formula.has_quantifier() {
            return self.encode(formula, true);
        } else if let Some(&literal) = self.literals.get(&(formula.clone(), true)) {
            return Ok(literal);
        }
        let existential = formula.try_rewrite(|part| match part.node() {
            Node::Not(_) => part.eliminated().map(Some),
            _ => Ok((!part.has_quantifier()).then(|| part.clone())),
        })?;
        let literal = self.encode(&existential, true)?;
        self.literals.insert((formula.clone(), true), literal);
        Ok(literal)
    }

    /// A literal that implies that `formula` has the value `truth`. No quantifier is under a negation.
    fn encode(&mut self, formula: &Formula, truth: bool) -> Result<Lit> {
        budget::tick(12)?;
        if let Some(&literal) = self.literals.get(&(formula.clone(), truth)) {
            return Ok(literal);
        }
        let literal = match formula.node() {
            Node::Constant(value) => Lit::constant(*value == truth),
            Node::NonNegative(term) => self.bounds.literal(term, &mut self.sat)?.negated_if(!truth),
            Node::Zero(term) => {
                let sides = [self.bounds.literal(term, &mut self.sat)?, self.bounds.literal(&-term, &mut self.sat)?];
                self.add_gate(truth, sides.map(|side| side.negated_if(!truth)).into())
            }
            Node::Divides(divisor, term) => {
                let sum = term.clone().with_constant(0);
                let fresh = self.hide(1);
                let quotient = *self.quotients.entry((divisor.clone(), sum.clone())).or_insert(Variable::new(fresh));
                let remainder = sum - Linear::from(quotient) * divisor;
                let is_met = Formula::equal(&remainder, (-term.constant()).mod_floor(divisor));
                let range = Formula::at_least(&remainder, 0) & Formula::less(&remainder, divisor);
                self.encode(&if truth { is_met } else { range & !is_met }, true)?
            }
            Node::Not(part) => self.encode(part, !truth)?,
            Node::And(parts) | Node::Or(parts) => {
                let parts = parts.iter().map(|part| self.encode(part, truth)).collect::<Result<_>>()?;
                self.add_gate(matches!(formula.node(), Node::And(_)) == truth, parts)
            }
            Node::Exists(bound, body) => {
                let first = self.hide(bound.len());
                self.encode(
                    &body.rename(|it| bound.binary_search(&it).map_or(it, |at| Variable::new(first + at))),
                    true,
                )?
            }
        };
        self.literals.insert((formula.clone(), truth), literal);
        Ok(literal)
    }

    /// The index of the first of `count` new variables.
    fn hide(&mut self, count: usize) -> usize {
        self.hidden += count;
        FIRST_HIDDEN + self.hidden - count
    }

    fn add_gate(&mut self, needs_all: bool, parts: Vec<Lit>) -> Lit {
        let gate = self.sat.variable();
        if needs_all {
            parts.iter().for_each(|&part| self.sat.require([!gate, part]));
        } else {
            self.sat.require(parts.iter().copied().chain([!gate]));
        }
        self.gates.resize_with(gate.index(), || None);
        self.gates.push(Some(Gate { needs_all, parts }));
        gate
    }
}
