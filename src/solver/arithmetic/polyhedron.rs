//! Convex polyhedra over the rationals, held both as constraints and as generators (Motzkin's double description).
//!
//! A polyhedron is a cone with one more coordinate, the first. It is the constant of a constraint, the denominator of
//! a vertex, and zero for a direction.

use fixedbitset::FixedBitSet;

use super::formula::{Formula, Node};
use super::int::Int;
use super::linear::{Linear, Variable};
use crate::base::{Result, budget};

type Vector = Vec<Int>;

fn dot(a: &[Int], b: &[Int]) -> Int {
    a.iter().zip(b).filter(|(a, b)| !a.is_zero() && !b.is_zero()).map(|(a, b)| a * b).sum()
}

fn unit(size: usize, at: usize) -> Vector {
    (0..size).map(|index| Int::from(index == at)).collect()
}

/// `p * a - q * b` in its lowest terms.
fn difference(p: &Int, a: &[Int], q: &Int, b: &[Int]) -> Vector {
    let mut vector = Vec::from_iter(a.iter().zip(b).map(|(a, b)| p * a - q * b));
    let common = vector.iter().fold(Int::ZERO, |common, entry| common.gcd(entry));
    if common > Int::ONE {
        vector.iter_mut().for_each(|entry| *entry = entry.div_floor(&common));
    }
    vector
}

fn vector_of(term: &Linear, size: usize) -> Vector {
    let mut vector = vec![Int::ZERO; size];
    vector[0] = term.constant().clone();
    term.terms().iter().for_each(|(variable, factor)| vector[variable.index() + 1] = factor.clone());
    vector
}

fn term_of(vector: &[Int]) -> Linear {
    Linear::new(vector[1..].iter().enumerate().map(|(at, factor)| (Variable::new(at), factor.clone())), &vector[0])
}

/// The sums of any multiples of some lines and positive multiples of some rays. None of them is redundant.
#[derive(Clone)]
struct Cone {
    lines: Vec<Vector>,
    /// Each with the cuts that it lies strictly inside.
    rays: Vec<(Vector, FixedBitSet)>,
    cuts: usize,
}

impl Cone {
    fn whole(size: usize) -> Self {
        Self { lines: (0..size).map(|at| unit(size, at)).collect(), rays: Vec::new(), cuts: 0 }
    }

    /// Whether the product of `normal` with each member is zero, or where that need not be `exact`, not negative.
    fn meets(&self, normal: &[Int], exact: bool) -> bool {
        let fits = |ray: &Vector, exact: bool| {
            if exact { dot(normal, ray).is_zero() } else { !dot(normal, ray).is_negative() }
        };
        self.lines.iter().all(|line| fits(line, true)) && self.rays.iter().all(|ray| fits(&ray.0, exact))
    }

    /// Keeps the part that [`Self::meets`] the same, by a step of Chernikova's algorithm. Says whether any was lost.
    fn cut(&mut self, normal: &[Int], exact: bool) -> Result<bool> {
        budget::tick(2 + normal.len() * (self.lines.len() + self.rays.len()) / 3)?;
        if self.meets(normal, exact) {
            return Ok(false);
        }
        let cut = self.cuts;
        self.cuts += 1;
        if let Some(at) = self.lines.iter().position(|line| !dot(normal, line).is_zero()) {
            let mut pivot = self.lines.remove(at);
            if dot(normal, &pivot).is_negative() {
                pivot.iter_mut().for_each(|entry| *entry = -&*entry);
            }
            let slope = dot(normal, &pivot);
            for vector in self.lines.iter_mut().chain(self.rays.iter_mut().map(|ray| &mut ray.0)) {
                let height = dot(normal, vector);
                if !height.is_zero() {
                    budget::tick(3 * normal.len() * slope.cost())?;
                    *vector = difference(&slope, vector, &height, &pivot);
                }
            }
            self.rays.extend((!exact).then(|| (pivot, FixedBitSet::from_iter([cut]))));
            return Ok(true);
        }
        let heights = Vec::from_iter(self.rays.iter().map(|ray| dot(normal, &ray.0)));
        let side = |is_on: fn(&Int) -> bool| Vec::from_iter((0..heights.len()).filter(|&at| is_on(&heights[at])));
        let (below, mut crossings) = (side(Int::is_negative), Vec::new());
        for high in side(Int::is_positive) {
            for &low in &below {
                budget::tick(4 + self.rays.len() / 4)?;
                let mut inside = self.rays[high].1.clone();
                inside.union_with(&self.rays[low].1);
                // Two rays are adjacent unless a third lies on every face that both lie on.
                let is_third = |at: usize| at != high && at != low && self.rays[at].1.is_subset(&inside);
                if !(0..self.rays.len()).any(is_third) {
                    budget::tick(3 * normal.len() * heights[high].cost())?;
                    let crossing = difference(&heights[high], &self.rays[low].0, &heights[low], &self.rays[high].0);
                    crossings.push((crossing, inside));
                }
            }
        }
        let mut heights = heights.iter();
        self.rays.retain_mut(|(_, inside)| match heights.next() {
            Some(height) if height.is_positive() && !exact => {
                inside.grow_and_insert(cut);
                true
            }
            height => height.is_some_and(Int::is_zero),
        });
        self.rays.append(&mut crossings);
        Ok(true)
    }

    /// Its lines and its rays, each with whether it is a line.
    fn members(&self) -> impl Iterator<Item = (&Vector, bool)> {
        self.lines.iter().map(|line| (line, true)).chain(self.rays.iter().map(|ray| (&ray.0, false)))
    }

    /// The vectors of `size` entries that meet all of `normals`.
    fn dual<'a>(size: usize, normals: impl IntoIterator<Item = (&'a Vector, bool)>) -> Result<Self> {
        let mut cone = Self::whole(size);
        normals.into_iter().try_for_each(|(normal, exact)| cone.cut(normal, exact).map(drop))?;
        Ok(cone)
    }

    fn has_vertex(&self) -> bool {
        self.rays.iter().any(|ray| ray.0[0].is_positive())
    }
}

/// Vertices and directions, some of which may be redundant. Each comes with whether it is a line.
#[derive(Clone, Default)]
pub(crate) struct Generators(Vec<(Vector, bool)>);

impl Generators {
    /// The same with any positive multiple of `direction` added.
    pub fn swept(mut self, direction: &Linear) -> Self {
        let size = self.0.first().map(|first| first.0.len());
        self.0.extend(size.map(|size| (vector_of(direction, size), false)));
        self
    }
}

/// A convex set of points with so many variables.
#[derive(Clone)]
pub(crate) struct Polyhedron {
    size: usize,
    generators: Cone,
    constraints: Cone,
}

impl Polyhedron {
    pub fn empty(variables: usize) -> Self {
        let generators = Cone { lines: Vec::new(), rays: Vec::new(), cuts: 0 };
        Self { size: variables + 1, generators, constraints: Cone::whole(variables + 1) }
    }

    pub fn whole(variables: usize) -> Result<Self> {
        Self::bounded_by(variables + 1, [])
    }

    fn bounded_by<'a>(size: usize, normals: impl IntoIterator<Item = (&'a Vector, bool)>) -> Result<Self> {
        let mut generators = Cone::dual(size, [(&unit(size, 0), false)])?;
        normals.into_iter().try_for_each(|(normal, exact)| generators.cut(normal, exact).map(drop))?;
        Ok(Self { size, constraints: Cone::dual(size, generators.members())?, generators })
    }

    pub fn is_empty(&self) -> bool {
        !self.generators.has_vertex()
    }

    /// Where `updates` take its points that meet the comparisons among the conjuncts of `guard`. Variables past its
    /// own have any value.
    pub fn image(&self, guard: &Formula, updates: &[(Variable, Linear)]) -> Result<Generators> {
        let comparisons = guard.conjuncts().iter().filter_map(|literal| match literal.node() {
            Node::NonNegative(term) => Some((term, false)),
            Node::Zero(term) => Some((term, true)),
            _ => None,
        });
        let terms = comparisons.clone().map(|it| it.0).chain(updates.iter().map(|update| &update.1));
        let size = terms.flat_map(Linear::variables).map(|it| it.index() + 2).fold(self.size, usize::max);
        let mut cone = self.generators.clone();
        budget::tick(size * (1 + cone.members().count()))?;
        for vector in cone.lines.iter_mut().chain(cone.rays.iter_mut().map(|ray| &mut ray.0)) {
            vector.resize(size, Int::ZERO);
        }
        cone.lines.extend((self.size..size).map(|at| unit(size, at)));
        for (term, exact) in comparisons {
            cone.cut(&vector_of(term, size), exact)?;
        }
        let updates = Vec::from_iter(updates.iter().map(|(variable, term)| (variable.index(), vector_of(term, size))));
        let moved = |(vector, is_line): (&Vector, bool)| {
            let mut image = vector[..self.size].to_vec();
            updates.iter().for_each(|(at, term)| image[at + 1] = dot(term, vector));
            (image, is_line)
        };
        Ok(Generators(if cone.has_vertex() { cone.members().map(moved).collect() } else { Vec::new() }))
    }

    /// Becomes the convex hull of itself and `more`. Says whether it has grown.
    pub fn join(&mut self, more: &Generators) -> Result<bool> {
        let mut has_grown = false;
        for (vector, is_line) in &more.0 {
            has_grown |= self.constraints.cut(vector, *is_line)?;
        }
        if has_grown {
            self.generators = Cone::dual(self.size, self.constraints.members())?;
        }
        Ok(has_grown)
    }

    /// Halbwachs' widening of it by `larger`, which keeps those `thresholds` not negative that are so on both.
    pub fn widened(&self, larger: Self, thresholds: &[Linear]) -> Result<Self> {
        if larger.constraints.lines.len() < self.constraints.lines.len() {
            return Ok(larger);
        }
        budget::tick(self.size * thresholds.len() * (2 + larger.generators.rays.len() / 4))?;
        let thresholds = Vec::from_iter(thresholds.iter().map(|term| vector_of(term, self.size)));
        let candidates = self.constraints.members().chain(thresholds.iter().map(|normal| (normal, false)));
        Self::bounded_by(self.size, candidates.filter(|(normal, exact)| larger.generators.meets(normal, *exact)))
    }

    /// Its whole points.
    pub fn formula(&self) -> Formula {
        let literal = |(normal, exact): (&Vector, bool)| {
            if exact { Formula::zero(term_of(normal)) } else { Formula::non_negative(term_of(normal)) }
        };
        Formula::all(self.constraints.members().map(literal))
    }
}
