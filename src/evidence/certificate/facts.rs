//! What an invariant says of one location, arranged so that most of what follows from it takes no solver.

use super::invariant::above;
use crate::base::{HashMap, HashSet, Marking, Markings, Result, budget};
use crate::model::counters::Program;
use crate::solver::arithmetic::{Formula, Int, Linear, Node, Ranges, Solver, Variable};

pub(super) struct Facts<'a> {
    program: &'a Program,
    pub formula: Formula,
    pub excluded: Vec<&'a Marking>,
    ranges: Ranges,
    known: HashSet<Formula>,
    /// For each sum that is bounded below, without its constant: the least constant that keeps it from being negative.
    sums: HashMap<Linear, Int>,
    /// How far from negative each conjunct can be within `ranges`, if it is such a sum and that is known.
    slack: Vec<Option<Int>>,
    /// The conjuncts and the markings that have each counter.
    pub conjuncts_with: HashMap<Variable, Vec<usize>>,
    pub excluded_with: HashMap<Variable, Vec<usize>>,
    /// It only points to markings, which are then compared.
    index: Markings,
    solver: Option<Solver>,
}

fn tokens(marking: &Marking, place: u32) -> u32 {
    marking.binary_search_by_key(&place, |entry| entry.0).map_or(0, |at| marking[at].1)
}

impl<'a> Facts<'a> {
    pub fn new(program: &'a Program, formula: Formula, excluded: Vec<&'a Marking>) -> Result<Self> {
        let (ranges, mut index, mut slack) = (Ranges::of(&formula), Markings::default(), Vec::new());
        let (mut known, mut sums) = (HashSet::default(), HashMap::<_, Int>::default());
        let (mut conjuncts_with, mut excluded_with) =
            (HashMap::<_, Vec<_>>::default(), HashMap::<_, Vec<_>>::default());
        for (at, conjunct) in formula.conjuncts().iter().enumerate() {
            budget::tick(30)?;
            if let Node::NonNegative(term) = conjunct.node() {
                let least = sums.entry(term.clone().with_constant(0)).or_insert(term.constant().clone());
                *least = term.constant().min(least).clone();
                slack.push(ranges.least(&-term).map(|least| -least));
                term.variables().for_each(|it| conjuncts_with.entry(it).or_default().push(at));
            } else {
                known.insert(conjunct.clone());
                slack.push(None);
                conjunct.variables().into_iter().for_each(|it| conjuncts_with.entry(it).or_default().push(at));
            }
        }
        for (at, marking) in excluded.iter().enumerate() {
            budget::tick(10 * marking.len())?;
            index.insert(marking, at);
            marking.iter().for_each(|entry| excluded_with.entry(Variable::new(entry.0 as usize)).or_default().push(at));
        }
        let solver = None;
        Ok(Self {
            program,
            formula,
            excluded,
            ranges,
            known,
            sums,
            slack,
            conjuncts_with,
            excluded_with,
            index,
            solver,
        })
    }

    /// Whether `conjunct` is one of its own.
    pub fn has(&self, conjunct: &Formula) -> bool {
        self.known.contains(conjunct)
    }

    /// A number that `term` is never below, by a conjunct about the same sum.
    pub fn least(&self, term: &Linear) -> Option<Int> {
        self.sums.get(&term.clone().with_constant(0)).map(|constant| term.constant() - constant)
    }

    /// The same by the bounds on single counters, its own and those of `guard`.
    pub fn least_within(&self, guard: &Ranges, term: &Linear) -> Option<Int> {
        term.terms().iter().try_fold(term.constant().clone(), |sum, (it, factor)| {
            let end = match factor.is_positive() {
                true => guard.lower(*it).max(self.ranges.lower(*it)),
                false => guard.upper(*it).into_iter().chain(self.ranges.upper(*it)).min(),
            };
            Some(sum + factor * end?)
        })
    }

    /// Whether it is plain that no state meets `guard` and leaves none of `terms` negative.
    pub fn rules_out(&self, guard: &Ranges, terms: &[Linear]) -> Result<bool> {
        let entry = |(it, least): (&Variable, &Int)| Some((it.index() as u32, u32::try_from(least.to_i64()?).ok()?));
        let marking = guard.lowers.iter().filter_map(entry).filter(|entry| entry.1 > 0).collect();
        let sums =
            guard.others.iter().filter_map(|it| if let Node::NonNegative(t) = it.node() { Some(t) } else { None });
        let monotone = Vec::from_iter(terms.iter().chain(sums).filter(|term| self.program.is_monotone(term)));
        self.rules_out_above(guard, marking, &monotone)
    }

    /// The same for the states at or above `marking`. A term that is negative there takes more of one of its counters.
    fn rules_out_above(&self, guard: &Ranges, mut marking: Marking, terms: &[&Linear]) -> Result<bool> {
        let value = |term: &Linear, marking: &Marking| term.value_by(|it| tokens(marking, it.index() as u32).into());
        let raised = |mut marking: Marking, place: Variable, by: Int| {
            let place = place.index() as u32;
            let at = marking.binary_search_by_key(&place, |entry| entry.0).unwrap_or_else(|at| {
                marking.insert(at, (place, 0));
                at
            });
            marking[at].1 = (by + Int::from(marking[at].1)).min(u32::MAX.into()).to_usize().unwrap_or(0) as u32;
            marking
        };
        for term in terms {
            budget::tick(4)?;
            match (term.terms(), value(term, &marking)) {
                (_, value) if !value.is_negative() => {}
                ([], _) => return Ok(true),
                ([(place, factor)], value) => marking = raised(marking, *place, (-value).div_ceil(factor)),
                _ => {}
            }
        }
        if self.is_outside(guard, &marking)? {
            return Ok(true);
        }
        let is_short = |term: &&&Linear| term.terms().len() > 1 && value(term, &marking).is_negative();
        let Some(short) = terms.iter().find(is_short) else { return Ok(false) };
        for place in short.variables() {
            let more = raised(marking.clone(), place, Int::ONE);
            if more == marking || !self.rules_out_above(guard, more, terms)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether `marking`, and so all that lies above it, is excluded or too much for some bound.
    fn is_outside(&self, guard: &Ranges, marking: &Marking) -> Result<bool> {
        let is_below = |at: usize| self.excluded[at].iter().all(|&(place, least)| tokens(marking, place) >= least);
        let (mut work, mut used) = (4, HashMap::<usize, Int>::default());
        let mut is_outside = self.index.below(marking, &is_below, &mut work).is_some();
        for &(place, tokens) in marking {
            let (place, tokens) = (Variable::new(place as usize), Int::from(tokens));
            if is_outside || guard.upper(place).into_iter().chain(self.ranges.upper(place)).any(|most| *most < tokens) {
                is_outside = true;
                break;
            }
            let Some(more) = self.ranges.lower(place).map(|least| tokens - least) else { continue };
            for &at in self.conjuncts_with.get(&place).into_iter().flatten() {
                work += 3;
                let factor = self.formula.conjuncts()[at].node().term().and_then(|term| term.coefficient(place));
                if let (Some(slack), Some(factor)) = (&self.slack[at], factor.filter(|it| it.is_negative())) {
                    let used = used.entry(at).or_default();
                    *used -= factor * &more.clone().max(Int::ZERO);
                    is_outside |= *used > *slack;
                }
            }
        }
        budget::tick(work)?;
        Ok(is_outside)
    }

    /// Whether some state of the location meets all of `formulas`.
    pub fn allows(&mut self, formulas: &[Formula]) -> Result<bool> {
        let mut solver = match self.solver.take() {
            Some(solver) => solver,
            None => {
                let mut solver = Solver::new();
                solver.require(&self.formula)?;
                self.excluded.iter().try_for_each(|marking| solver.require(&!above(marking)))?;
                solver
            }
        };
        let allows = solver.solve(formulas);
        self.solver = Some(solver);
        allows
    }
}
