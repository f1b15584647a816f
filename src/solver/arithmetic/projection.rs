//! Model-based projection: the part of a formula's shadow round one of its points.
//!
//! A formula has finitely many such parts, and together they are the whole shadow. Equations and congruences are solved
//! exactly, and bounds are paired as in Pugh's Omega test, so the point is asked only where there are cases to tell apart.

use std::collections::BTreeMap;

use super::formula::{Formula, Node};
use super::int::Int;
use super::linear::{Linear, Point, Variable};
use crate::base::{HashMap, HashSet, Result, budget};

impl Formula {
    /// Atoms and negated atoms that are true at `point` and imply this formula, which is true there and has no
    /// quantifier. A `!=` becomes `<` or `>`.
    pub fn implicant(&self, point: &Point) -> Vec<Self> {
        self.literals_at(point).iter().map(|literal| side_at(literal, point)).collect()
    }

    /// As [`Self::implicant`], but a `!=` stays.
    pub(super) fn literals_at(&self, point: &Point) -> Vec<Self> {
        let (mut literals, mut open) = (Vec::new(), vec![(self, true)]);
        let (mut seen, mut known) = (HashSet::default(), HashMap::default());
        while let Some((formula, truth)) = open.pop() {
            match formula.node() {
                _ if !seen.insert(formula) => {}
                Node::Constant(_) => {}
                Node::Not(part) => open.push((part, !truth)),
                Node::And(parts) | Node::Or(parts) if matches!(formula.node(), Node::And(_)) == truth => {
                    open.extend(parts.iter().rev().map(|part| (part, truth)));
                }
                Node::And(parts) | Node::Or(parts) => {
                    let met = parts.iter().find(|part| part.evaluate(&|it| point[it].clone(), &mut known) == truth);
                    open.push((met.expect("the formula is true at the point"), truth));
                }
                _ => literals.push(if truth { formula.clone() } else { !formula }),
            }
        }
        literals
    }

    /// Literals over the variables that are kept. They are true at `point`, and wherever they are, the other variables
    /// can be chosen to meet this formula, which is true at `point` and has no quantifier.
    pub fn project_at(&self, point: &Point, is_kept: impl Fn(Variable) -> bool) -> Result<Vec<Self>> {
        let mut cube = Cube { literals: self.literals_at(point), point: point.clone() };
        loop {
            budget::tick(cube.literals.iter().map(|literal| 2 * term_of(literal).cost()).sum())?;
            if let Some((variable, equation)) = cube.equation(&is_kept) {
                cube.solve(variable, &equation);
                continue;
            }
            budget::tick(30 * cube.literals.len())?;
            let tight = tightened(&cube.literals);
            let is_settled = tight.len() == cube.literals.len();
            cube.literals = tight;
            match cube.cheapest(&is_kept) {
                Some(variable) if is_settled => cube.eliminate(variable),
                Some(_) => {}
                None => return Ok(cube.literals),
            }
        }
    }
}

fn atom_of(literal: &Formula) -> &Formula {
    if let Node::Not(atom) = literal.node() { atom } else { literal }
}

fn term_of(literal: &Formula) -> &Linear {
    atom_of(literal).node().term().expect("it is a literal")
}

/// A `!=` as the `<` or `>` that is true at `point`. Any other literal stays.
fn side_at(literal: &Formula, point: &Point) -> Formula {
    match (literal.node(), atom_of(literal).node()) {
        (Node::Not(_), Node::Zero(term)) if term.value(point).is_positive() => Formula::greater(term, 0),
        (Node::Not(_), Node::Zero(term)) => Formula::less(term, 0),
        _ => literal.clone(),
    }
}

/// The same literals, which have a common point, in a fixed order. Each sum keeps its tightest bounds, as an equation if
/// they meet.
pub fn tightened(literals: &[Formula]) -> Vec<Formula> {
    let (mut ranges, mut others) = (BTreeMap::<Linear, [Option<Linear>; 2]>::new(), Vec::new());
    let mut bound = |term: Linear| {
        let (sum, is_upper) = term.direction();
        let known = &mut ranges.entry(sum).or_default()[usize::from(is_upper)];
        *known = known.take().into_iter().chain([term]).min();
    };
    for literal in literals {
        match literal.node() {
            Node::NonNegative(term) => bound(term.clone()),
            Node::Zero(term) => [term.clone(), -term].into_iter().for_each(&mut bound),
            _ => others.push(literal.clone()),
        }
    }
    let mut tight = Vec::new();
    for range in ranges.into_values() {
        match range {
            [Some(lower), Some(upper)] if *lower.constant() == -upper.constant() => tight.push(Formula::zero(lower)),
            range => tight.extend(range.into_iter().flatten().map(Formula::non_negative)),
        }
    }
    others.sort_by(|a, b| term_of(a).cmp(term_of(b)));
    others.dedup();
    tight.extend(others);
    tight
}

/// Literals, none of them constant, and a point at which they are true.
struct Cube {
    literals: Vec<Formula>,
    point: Point,
}

/// That `factor` times a variable, or times its negation, plus `rest` is at least zero.
struct Bound {
    factor: Int,
    rest: Linear,
}

impl Cube {
    fn add(&mut self, literal: Formula) {
        if literal.as_constant().is_none() {
            self.literals.push(literal);
        }
    }

    /// Takes out the literals that have `variable`.
    fn take(&mut self, variable: Variable) -> Vec<Formula> {
        self.literals.extract_if(.., |literal| term_of(literal).coefficient(variable).is_some()).collect()
    }

    /// The variable to go that has the least coefficient in an equation, and the term of that.
    fn equation(&self, is_kept: impl Fn(Variable) -> bool) -> Option<(Variable, Linear)> {
        let equations = self.literals.iter().filter(|literal| matches!(literal.node(), Node::Zero(_))).map(term_of);
        let places = equations.flat_map(|term| term.terms().iter().map(move |part| (part, term)));
        let best =
            places.filter(|(part, _)| !is_kept(part.0)).min_by_key(|(part, term)| (part.1.abs(), term.terms().len()));
        best.map(|(part, term)| (part.0, term.clone()))
    }

    /// The variable to go that makes the fewest cases.
    fn cheapest(&self, is_kept: impl Fn(Variable) -> bool) -> Option<Variable> {
        let mut weights = BTreeMap::<Variable, [Int; 2]>::new();
        for literal in &self.literals {
            for (variable, factor) in term_of(literal).terms().iter().filter(|part| !is_kept(part.0)) {
                let sides = weights.entry(*variable).or_default();
                match atom_of(literal).node() {
                    Node::NonNegative(_) => sides[usize::from(factor.is_negative())] += factor.abs(),
                    Node::Divides(divisor, _) => sides.iter_mut().for_each(|side| *side += divisor),
                    _ => sides.iter_mut().for_each(|side| *side += factor.abs()),
                }
            }
        }
        weights.into_iter().min_by_key(|(_, [lower, upper])| lower * upper).map(|entry| entry.0)
    }

    /// Removes `variable` by the fact that `equation` is zero.
    fn solve(&mut self, variable: Variable, equation: &Linear) {
        let factor = equation.coefficient(variable).expect("the equation has it");
        let rest = equation.without(variable);
        self.replace(variable, &factor.abs(), &if factor.is_positive() { -&rest } else { rest.clone() });
        self.add(Formula::divides(factor, rest));
    }

    /// Puts `image` for the positive `scale` times `variable`.
    fn replace(&mut self, variable: Variable, scale: &Int, image: &Linear) {
        for literal in self.take(variable) {
            let (atom, term) = (atom_of(&literal), term_of(&literal));
            let term = term.without(variable).combine(scale, image, term.coefficient(variable).expect("it was taken"));
            let changed = match atom.node() {
                Node::Divides(divisor, _) => Formula::divides(divisor * scale, term),
                _ => atom.with_term(term),
            };
            self.add(if *atom == literal { changed } else { !changed });
        }
    }

    /// Takes a step towards removing `variable`, which no equation has.
    fn eliminate(&mut self, variable: Variable) {
        let mut literals = self.take(variable);
        let is_congruence = |literal: &Formula| matches!(literal.node(), Node::Divides(..));
        if let Some(at) = literals.iter().position(is_congruence) {
            let congruence = literals.swap_remove(at);
            self.literals.extend(literals);
            return self.solve_congruence(variable, &congruence);
        }
        let is_on = |is_upper: bool| {
            let mut bounds = literals.iter().filter(|literal| matches!(literal.node(), Node::NonNegative(_)));
            bounds.any(|bound| term_of(bound).coefficient(variable).is_some_and(|it| it.is_negative() == is_upper))
        };
        if !is_on(false) || !is_on(true) {
            // It can go as far as it likes, where only its residues matter.
            literals.retain(|literal| matches!(atom_of(literal).node(), Node::Divides(..)));
        }
        if let Some(at) = literals.iter().position(|literal| matches!(atom_of(literal).node(), Node::Divides(..))) {
            if let Node::Divides(divisor, term) = atom_of(&literals[at]).node() {
                literals[at] = Formula::divides(divisor, term.clone().plus(-term.value(&self.point)));
            }
            return self.literals.extend(literals);
        }
        let mut sides = [Vec::new(), Vec::new()];
        for literal in literals.iter().map(|literal| side_at(literal, &self.point)) {
            let factor = term_of(&literal).coefficient(variable).expect("it was taken");
            let bound = Bound { factor: factor.abs(), rest: term_of(&literal).without(variable) };
            sides[usize::from(factor.is_negative())].push(bound);
        }
        self.pair(variable, &sides);
    }

    /// Puts for `variable` the general solution of `congruence`, with the same name for its parameter.
    fn solve_congruence(&mut self, variable: Variable, congruence: &Formula) {
        let Node::Divides(divisor, term) = congruence.node() else { unreachable!("it is a congruence") };
        let (factor, rest) = (term.coefficient(variable).expect("it was taken"), term.without(variable));
        let common = factor.gcd(divisor);
        let unit = factor.div_floor(&common).inverse(&divisor.div_floor(&common)).expect("they are coprime");
        let offset = (&rest * &-unit).mapped(|number| number.mod_nearest(divisor));
        let parameter = (&common * &self.point[variable] - offset.value(&self.point)).div_floor(divisor);
        self.point.set(variable, parameter);
        self.replace(variable, &common, &(offset + Linear::from(variable) * divisor));
        self.add(Formula::divides(common, rest));
    }

    /// Adds what leaves room for `variable` between its lower and its upper bounds.
    fn pair(&mut self, variable: Variable, sides: &[Vec<Bound>; 2]) {
        let [lowers, uppers] = sides;
        if lowers.len() * uppers.len() <= 2 * (lowers.len() + uppers.len()) {
            // Pugh's dark shadow, which is exact where one of the two factors is 1.
            let room = |(lower, upper): (&Bound, &Bound)| {
                let margin = (&lower.factor - Int::ONE) * (&upper.factor - Int::ONE);
                Formula::at_least(lower.rest.combine(&upper.factor, &upper.rest, &lower.factor), margin)
            };
            let shadow = Vec::from_iter(lowers.iter().flat_map(|it| std::iter::repeat(it).zip(uppers)).map(room));
            if shadow.iter().all(|literal| literal.holds(&self.point)) {
                return shadow.into_iter().for_each(|literal| self.add(literal));
            }
        }
        // It takes the first value that the tightest bound of one side allows.
        let cases = |side: &[Bound]| side.iter().map(|bound| bound.factor.clone()).sum::<Int>();
        let is_upper = cases(uppers) < cases(lowers);
        let slack = |bound: &&Bound| bound.rest.value(&self.point).div_floor(&bound.factor);
        let tightest = sides[usize::from(is_upper)].iter().min_by_key(slack).expect("it is bounded on both sides");
        let term = |bound: &Bound, is_upper: bool| {
            Linear::from(variable) * &if is_upper { -&bound.factor } else { bound.factor.clone() } + &bound.rest
        };
        let equation = term(tightest, is_upper).plus(-tightest.rest.value(&self.point).mod_floor(&tightest.factor));
        for (side, is_upper) in sides.iter().zip([false, true]) {
            side.iter().for_each(|bound| self.add(Formula::non_negative(term(bound, is_upper))));
        }
        self.solve(variable, &equation);
    }
}
