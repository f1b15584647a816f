//! Splits the locations of a program by the truth of some predicates, so that convex sets can tell more apart.

use crate::base::budget::{self, tuning};
use crate::base::{Error, Interner, Result, Stop};
use crate::model::counters::{Move, Program};
use crate::solver::arithmetic::{Formula, Int, Node, Ranges, Solver, Variable};

/// A program with the same runs as another. The origin of each of its edges is an edge of that one.
pub struct Cells {
    pub program: Program,
    /// For each of its locations, the one that it is a part of, and which part.
    cells: Vec<(usize, Formula)>,
}

/// The comparisons of counters in `formula`, with two for an equation so that each case is convex.
fn predicates<'a>(program: &'a Program, formula: &'a Formula) -> impl Iterator<Item = Formula> + 'a {
    let atoms = formula.atoms().filter(|atom| atom.variables().into_iter().all(|it| program.is_counter(it)));
    atoms.flat_map(|atom| match atom.node() {
        Node::Zero(term) => vec![Formula::at_least(term, 0), Formula::at_least(term, 1)],
        Node::NonNegative(term) if term.leads_negative() => vec![!atom],
        _ => vec![atom.clone()],
    })
}

/// The predicates in the guards and the goal of `location`.
fn asked_at(program: &Program, location: usize) -> impl Iterator<Item = Formula> {
    let tests = program.leaving(location).map(|(_, edge)| &edge.guard).chain([&program.locations[location].goal]);
    tests.flat_map(|test| predicates(program, test))
}

/// The predicates about counters that serve as flags or as program counters: they are only set, copied or flipped.
fn of_flags(program: &Program) -> Vec<Formula> {
    let (mut is_set, mut counts) = (vec![false; program.counters], vec![false; program.counters]);
    for (counter, new) in program.edges.iter().flat_map(|edge| &edge.updates) {
        match new.terms() {
            [] => is_set[counter.index()] = true,
            [(source, factor)] if program.is_counter(*source) && factor.is_unit() => {
                is_set[counter.index()] |= factor.is_negative();
                counts[counter.index()] |= factor.is_positive() && !new.constant().is_zero();
            }
            _ => counts[counter.index()] = true,
        }
    }
    // A copy is of the same kind as its source.
    for (counter, new) in program.edges.iter().flat_map(|edge| &edge.updates) {
        for source in new.variables().filter(|&it| program.is_counter(it)) {
            is_set[counter.index()] |= is_set[source.index()];
            counts[counter.index()] |= counts[source.index()];
        }
    }
    let is_flag =
        |predicate: &Formula| predicate.variables().iter().all(|it| is_set[it.index()] && !counts[it.index()]);
    let all = (0..program.locations.len()).flat_map(|location| asked_at(program, location));
    if (0..program.counters).any(|at| is_set[at] && !counts[at]) { all.filter(is_flag).collect() } else { Vec::new() }
}

impl Cells {
    /// By the predicates about flags, unless there are none.
    pub fn by_flags(program: &Program) -> Result<Option<Self>> {
        let flags = Interner::from_iter(of_flags(program));
        let predicates = vec![flags.values().to_vec(); program.locations.len()];
        (!flags.values().is_empty()).then(|| Self::new(program, &predicates)).transpose()
    }

    /// By each value on the way to a small one that the goal asks of a counter which only counts up.
    pub fn by_milestones(program: &Program) -> Result<Self> {
        let asked =
            program.locations.iter().flat_map(|site| site.goal.disjuncts()).flat_map(|it| Ranges::of(it).lowers);
        let is_small = |least: &Int| least.to_usize().is_some_and(|least| least <= tuning().unfolded_count as usize);
        let only_rises = |counter: Variable| {
            let mut changes = program.edges.iter().map(|edge| edge.change(&counter.into()));
            changes.all(|change| change.as_constant().is_some_and(|it| !it.is_negative()))
        };
        let asked =
            Interner::from_iter(asked.filter(|(counter, least)| program.is_natural(*counter) && is_small(least)));
        budget::tick(10 * asked.values().len() * program.edges.len())?;
        let (counter, least) = asked.values().iter().rfind(|it| only_rises(it.0)).ok_or(Stop::GaveUp)?;
        let milestones = (1..=least.to_usize().unwrap_or(0)).map(|value| Formula::at_least(*counter, value));
        Self::new(program, &vec![Vec::from_iter(milestones.chain(of_flags(program))); program.locations.len()])
    }

    /// By the predicates about flags, and by all that each location asks.
    pub fn by_guards(program: &Program) -> Result<Self> {
        let flags = of_flags(program);
        let own =
            |location| Interner::from_iter(flags.iter().cloned().chain(asked_at(program, location))).values().to_vec();
        Self::new(program, &Vec::from_iter((0..program.locations.len()).map(own)))
    }

    fn new(program: &Program, predicates: &[Vec<Formula>]) -> Result<Self> {
        let (mut found, mut starts, mut edges) = (Interner::<(usize, Formula)>::default(), Vec::new(), Vec::new());
        // The cells of `location` that the solutions of `context` fall into, or are taken to by an edge.
        let cases = |mut context: Formula, location: usize, edge: Option<&Move>| {
            let before = |predicate: &Formula| edge.map_or_else(|| predicate.clone(), |edge| edge.before(predicate));
            let (asked, mut cells) = (Vec::from_iter(predicates[location].iter().map(before)), Vec::new());
            let mut solver = Solver::new();
            while context.as_constant() != Some(false) && solver.require(&context).and_then(|()| solver.solve(&[]))? {
                budget::tick(40 * asked.len())?;
                let signed =
                    |own: &Formula, asked: &Formula| if asked.holds(solver.model()) { own.clone() } else { !own };
                let cell = Formula::all(predicates[location].iter().zip(&asked).map(|(own, asked)| signed(own, asked)));
                let entering = Formula::all(asked.iter().map(|asked| signed(asked, asked)));
                context = !&entering;
                cells.push((cell, entering));
                if cells.len() > tuning().most_cells {
                    return Err(Stop::GaveUp.into());
                }
            }
            Ok::<_, Error>(cells)
        };
        for (location, site) in program.starts() {
            for (cell, _) in cases(site.initial.clone(), location, None)? {
                starts.push(&site.initial & &cell);
                found.intern((location, cell));
            }
        }
        let mut sites = Vec::new();
        while let Some((location, cell)) = found.values().get(sites.len()).cloned() {
            if sites.len() > tuning().most_cells {
                return Err(Stop::GaveUp.into());
            }
            for (origin, edge) in program.leaving(location) {
                budget::tick(20)?;
                if edge.guard.conjuncts().iter().any(|literal| cell.conjuncts().contains(&!literal)) {
                    continue;
                }
                let guard = &cell & &edge.guard;
                for (target, entering) in cases(guard.clone(), edge.to, Some(edge))? {
                    let (from, to, updates) = (sites.len(), found.intern((edge.to, target)), edge.updates.clone());
                    edges.push(Move { from, to, guard: &guard & entering, updates, origin: Some(origin) });
                }
            }
            let initial = starts.get(sites.len()).cloned().unwrap_or(Formula::constant(false));
            sites.push((initial, &program.locations[location].goal & cell));
        }
        Ok(Self { program: Program::new(program.natural.clone(), sites, edges)?, cells: found.values().to_vec() })
    }

    /// An invariant of the other program, which has so many `locations`, from one of this.
    pub fn joined(&self, formulas: &[Formula], locations: usize) -> Vec<Formula> {
        let mut parts = vec![Vec::new(); locations];
        self.cells.iter().zip(formulas).for_each(|((location, cell), formula)| parts[*location].push(cell & formula));
        parts.into_iter().map(Formula::any).collect()
    }
}
