//! Property-directed reachability over linear arithmetic (Bradley 2011; Komuravelli, Gurfinkel and Chaki 2014), with
//! frames for each location. Predecessors come from model-based projection.

use crate::base::{Error, Result, budget};
use crate::model::counters::{Path, Program, Step};
use crate::procedure::counters::verdict::Verdict;
use crate::solver::arithmetic::{Formula, Int, Linear, Node, Point, Solver, Variable};

/// A conjunction of literals.
type Cube = Vec<Formula>;

/// States that lead to the goal, each by the same edge.
struct Obligation {
    location: usize,
    cube: Cube,
    /// The edge that leads into the obligation before it.
    edge: Option<usize>,
}

/// What is known of one location.
struct Frames {
    /// It has the known invariant, and each lemma under the switch of its level.
    solver: Solver,
    /// Cubes that no run reaches in up to so many steps.
    lemmas: Vec<(Cube, usize)>,
}

struct Pdr<'a> {
    program: &'a Program,
    entering: Vec<Vec<usize>>,
    frames: Vec<Frames>,
    depth: usize,
}

/// What became of an attempt to show that a cube is not reached in so many steps.
enum Attempt {
    /// It is not, and these of its literals are enough for that.
    Blocked(Cube),
    Initial,
    /// The edge leads there from the point.
    Entered(usize, Point),
}

/// `known` is an invariant for each location. A run that it finds is a shortest.
pub fn decide(program: &Program, known: &[Formula]) -> Result<Verdict> {
    let mut pdr = Pdr { program, entering: program.entering(), frames: Vec::new(), depth: 0 };
    for formula in known {
        let mut solver = Solver::new();
        solver.require(&(formula & program.domain()))?;
        pdr.frames.push(Frames { solver, lemmas: Vec::new() });
    }
    loop {
        for (location, site) in program.locations.iter().enumerate().filter(|it| it.1.goal.as_constant() != Some(false))
        {
            while pdr.solve(location, pdr.depth, vec![site.goal.clone()])? {
                let cube = inequalities(site.goal.implicant(pdr.frames[location].solver.model()));
                if let Some(path) = pdr.block(Obligation { location, cube, edge: None })? {
                    return Ok(Verdict::Reached { path, is_shortest: true });
                }
            }
        }
        pdr.depth += 1;
        if let Some(level) = pdr.propagate()? {
            let invariant = |(frames, known): (&Frames, &Formula)| {
                let lemmas = frames.lemmas.iter().filter(|lemma| lemma.1 > level);
                Formula::all(lemmas.map(|lemma| !Formula::all(lemma.0.clone()))) & known
            };
            return Ok(Verdict::Unreachable(Vec::from_iter(pdr.frames.iter().zip(known).map(invariant)).into()));
        }
    }
}

/// With each equation as two inequalities, so that one of them may be dropped.
fn inequalities(literals: Vec<Formula>) -> Cube {
    let halves = |literal: Formula| match literal.node() {
        Node::Zero(term) => vec![Formula::at_least(term, 0), Formula::at_most(term, 0)],
        _ => vec![literal],
    };
    literals.into_iter().flat_map(halves).collect()
}

impl Pdr<'_> {
    fn switch(&self, level: usize) -> Formula {
        Formula::boolean(Variable::new(2 * self.program.counters + level))
    }

    /// Whether the frame of `location` at `level` has a state that meets `formulas`, which are assumed first.
    fn solve(&mut self, location: usize, level: usize, mut formulas: Vec<Formula>) -> Result<bool> {
        formulas.extend((level..=self.depth).map(|level| self.switch(level)));
        self.frames[location].solver.solve(&formulas)
    }

    fn learn(&mut self, location: usize, cube: Cube, level: usize) -> Result<()> {
        let (lemma, frames) = (self.switch(level).implies(&!Formula::all(cube.clone())), &mut self.frames[location]);
        budget::tick(4 * frames.lemmas.len())?;
        frames.lemmas.retain(|(old, own)| *own > level || !cube.iter().all(|literal| old.contains(literal)));
        frames.lemmas.push((cube, level));
        frames.solver.require(&lemma)
    }

    fn attempt(&mut self, location: usize, cube: &Cube, level: usize) -> Result<Attempt> {
        let (program, mut is_needed) = (self.program, vec![false; cube.len()]);
        let mut note =
            |solver: &Solver| solver.core().iter().filter(|&&at| at < cube.len()).for_each(|&at| is_needed[at] = true);
        let initial = &program.locations[location].initial;
        if initial.as_constant() != Some(false) {
            let solver = &mut self.frames[location].solver;
            if solver.solve(&[&cube[..], std::slice::from_ref(initial)].concat())? {
                return Ok(Attempt::Initial);
            }
            note(solver);
        }
        for at in if level == 0 { Vec::new() } else { self.entering[location].clone() } {
            budget::tick(40 * cube.len())?;
            let edge = &program.edges[at];
            let mut formulas = Vec::from_iter(cube.iter().map(|literal| edge.before(literal)));
            formulas.push(edge.guard.clone());
            formulas.extend((edge.from == location).then(|| !Formula::all(cube.clone())));
            formulas.extend((level == 1).then(|| program.locations[edge.from].initial.clone()));
            if self.solve(edge.from, level - 1, formulas)? {
                return Ok(Attempt::Entered(at, self.frames[edge.from].solver.model().clone()));
            }
            note(&self.frames[edge.from].solver);
        }
        Ok(Attempt::Blocked(cube.iter().zip(is_needed).filter(|it| it.1).map(|it| it.0.clone()).collect()))
    }

    /// Blocks `goal` at the last level, or finds a path to it.
    fn block(&mut self, goal: Obligation) -> Result<Option<Path>> {
        let (program, mut chain) = (self.program, vec![goal]);
        while let Some(Obligation { location, cube, .. }) = chain.last() {
            let (location, level) = (*location, self.depth + 1 - chain.len());
            match self.attempt(location, cube, level)? {
                Attempt::Initial => return self.path(&chain).map(Some),
                Attempt::Entered(at, point) => {
                    let edge = &program.edges[at];
                    let before = edge.before(&Formula::all(cube.clone())) & &edge.guard;
                    let cube = inequalities(before.project_at(&point, |it| program.is_counter(it))?);
                    chain.push(Obligation { location: edge.from, cube, edge: Some(at) });
                }
                Attempt::Blocked(core) => {
                    let cube = self.generalise(location, core, level)?;
                    self.learn(location, cube, level)?;
                    chain.pop();
                }
            }
        }
        Ok(None)
    }

    /// A larger cube that is blocked too. Literals are dropped, and two are traded for their sum: bounds on x and on y
    /// that move together from level to level are then one bound on their difference.
    fn generalise(&mut self, location: usize, mut cube: Cube, level: usize) -> Result<Cube> {
        for literal in cube.clone().iter().filter(|_| level > 0) {
            let fewer = Vec::from_iter(cube.iter().filter(|&other| other != literal).cloned());
            if fewer.len() < cube.len()
                && let Attempt::Blocked(core) = self.attempt(location, &fewer, level)?
            {
                cube = core;
            }
        }
        let pairs =
            |size: usize| Vec::from_iter((0..size).flat_map(|second| (0..second).map(move |first| (first, second))));
        let mut untried = pairs(cube.len());
        while let Some((first, second)) = untried.pop() {
            let (Node::NonNegative(a), Node::NonNegative(b)) = (cube[first].node(), cube[second].node()) else {
                continue;
            };
            let others = cube.iter().enumerate().filter(|it| it.0 != first && it.0 != second).map(|it| it.1.clone());
            let larger = Vec::from_iter(others.chain([Formula::non_negative(sum(a, b))]));
            if let Attempt::Blocked(core) = self.attempt(location, &larger, level)? {
                (untried, cube) = (pairs(core.len()), core);
            }
        }
        Ok(cube)
    }

    /// Moves each lemma as far up as it holds. Gives a level that is then like the next, if there is one.
    fn propagate(&mut self) -> Result<Option<usize>> {
        for level in 0..self.depth {
            for location in 0..self.frames.len() {
                let lemmas = self.frames[location].lemmas.iter().filter(|lemma| lemma.1 == level);
                for cube in Vec::from_iter(lemmas.map(|lemma| lemma.0.clone())) {
                    if let Attempt::Blocked(core) = self.attempt(location, &cube, level + 1)? {
                        self.learn(location, core, level + 1)?;
                    }
                }
            }
            // The first frame is the initial states, which is more than its lemmas say.
            if level > 0 && self.frames.iter().flat_map(|frames| &frames.lemmas).all(|lemma| lemma.1 != level) {
                return Ok(Some(level));
            }
        }
        Ok(None)
    }

    /// A run through `chain`, from its last obligation to its first.
    fn path(&self, chain: &[Obligation]) -> Result<Path> {
        let (program, first) = (self.program, &chain[chain.len() - 1]);
        let sample =
            |formula: Formula| formula.sample()?.ok_or_else(|| Error::internal("a proof obligation leads nowhere"));
        let mut start = sample(Formula::all(first.cube.clone()) & &program.locations[first.location].initial)?;
        start.0.resize(program.counters, Int::ZERO);
        let (mut point, mut steps) = (start.clone(), Vec::new());
        for (target, at) in chain.windows(2).rev().filter_map(|pair| Some((&pair[0], pair[1].edge?))) {
            let edge = &program.edges[at];
            let step = edge.before(&Formula::all(target.cube.clone())) & &edge.guard;
            let choice = sample(step.substitute(|it| program.is_counter(it).then(|| (&point[it]).into())))?;
            let chosen =
                (0..edge.choices(program.counters)).map(|at| choice[Variable::new(program.counters + at)].clone());
            steps.push(Step { edge: at, chosen: chosen.collect() });
            edge.take(&mut point, &steps[steps.len() - 1].chosen);
        }
        Ok(Path::new(first.location, start, steps))
    }
}

/// A positive combination of two terms: one that cancels a variable, if there is one.
fn sum(a: &Linear, b: &Linear) -> Linear {
    let opposed = a
        .terms()
        .iter()
        .find_map(|(it, own)| Some((own, b.coefficient(*it).filter(|other| other.sign() != own.sign())?)));
    opposed.map_or_else(|| a + b, |(own, other)| a.combine(&other.abs(), b, &own.abs()))
}
