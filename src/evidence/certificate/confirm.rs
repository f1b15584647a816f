//! Checking that an invariant holds at the start, is kept by each step, and leaves out the goal.

use super::facts::Facts;
use super::invariant::{Invariant, above, exactly};
use crate::base::{Error, HashSet, Result, budget};
use crate::model::counters::{Move, Program};
use crate::solver::arithmetic::{Formula, Int, Linear, Node, Point, Ranges, Solver, Variable};

const NOT_INITIAL: &str = "an invariant does not hold at the start";
const NOT_KEPT: &str = "a step does not keep an invariant";
const NOT_ENOUGH: &str = "an invariant does not imply the property";

impl Invariant {
    /// Fails with an internal error unless it shows that no run of `program` reaches the goal.
    pub fn confirm(&self, program: &Program) -> Result<()> {
        let mut is_free = vec![false; program.locations.len()];
        self.free.iter().for_each(|&location| is_free[location] = true);
        Error::confirm(
            self.free.iter().all(|&at| program.locations[at].goal.as_constant() == Some(false)),
            NOT_ENOUGH,
        )?;
        Error::confirm(program.edges.iter().all(|edge| is_free[edge.to] || !is_free[edge.from]), NOT_KEPT)?;
        if let Some(listed) = &self.listed {
            let is_all = self.excluded.is_empty() && self.formulas.iter().all(|it| it.as_constant() == Some(true));
            Error::confirm(is_all, "a list of states comes with more")?;
            return confirm_list(program, listed, &program.relevant(&self.free)?, &is_free);
        }
        let (domain, mut excluded) = (program.domain(), vec![Vec::new(); is_free.len()]);
        self.excluded.iter().for_each(|(location, marking)| excluded[*location].push(marking));
        let facts = excluded.into_iter().enumerate().map(|(at, excluded)| {
            Facts::new(
                program,
                if is_free[at] { Formula::constant(true) } else { &domain & &self.formulas[at] },
                excluded,
            )
        });
        let mut facts = facts.collect::<Result<Vec<_>>>()?;
        for (at, site) in program.locations.iter().enumerate().filter(|(at, _)| !is_free[*at]) {
            Error::confirm(holds_at_first(&site.initial, &facts[at])?, NOT_INITIAL)?;
            Error::confirm(leaves_out(&mut facts[at], &site.goal)?, NOT_ENOUGH)?;
        }
        for edge in program.edges.iter().filter(|edge| !is_free[edge.to]) {
            let doubts = doubts(edge, &facts[edge.from], &facts[edge.to])?;
            if !doubts.is_empty() {
                let breach = [edge.guard.clone(), !edge.before(&Formula::all(doubts))];
                Error::confirm(!facts[edge.from].allows(&breach)?, NOT_KEPT)?;
            }
        }
        Ok(())
    }
}

fn is_natural(least: Option<Int>) -> bool {
    least.is_some_and(|least| !least.is_negative())
}

fn holds_at_first(initial: &Formula, facts: &Facts) -> Result<bool> {
    if initial.as_constant() == Some(false) {
        return Ok(true);
    }
    budget::tick(10 * (initial.conjuncts().len() + facts.formula.conjuncts().len() + facts.excluded.len()))?;
    let ranges = Ranges::of(initial);
    let is_plain = |fact: &Formula| matches!(fact.node(), Node::NonNegative(term) if is_natural(ranges.least(term)));
    let is_short =
        |&(at, tokens): &(u32, u32)| ranges.upper(Variable::new(at as usize)).is_some_and(|it| *it < tokens.into());
    let markings = facts.excluded.iter().filter(|marking| !marking.iter().any(is_short)).map(|marking| !above(marking));
    let doubts = Formula::all(facts.formula.conjuncts().iter().filter(|fact| !is_plain(fact)).cloned().chain(markings));
    Ok(doubts.as_constant() == Some(true) || initial.is_subset(&doubts)?)
}

fn leaves_out(facts: &mut Facts, goal: &Formula) -> Result<bool> {
    let mut doubts = Vec::new();
    for part in goal.disjuncts() {
        budget::tick(10 * part.conjuncts().len())?;
        doubts.extend((!facts.rules_out(&Ranges::of(part), &[])?).then(|| part.clone()));
    }
    Ok(doubts.is_empty() || !facts.allows(&[Formula::any(doubts)])?)
}

/// The parts of what is claimed after `edge` that do not plainly follow from what is claimed before it.
fn doubts(edge: &Move, before: &Facts, after: &Facts) -> Result<Vec<Formula>> {
    budget::tick(10 * edge.guard.conjuncts().len())?;
    let guard = Ranges::of(&edge.guard);
    if before.formula.as_constant() == Some(false) || before.rules_out(&guard, &[])? {
        return Ok(Vec::new());
    }
    // A loop keeps whatever does not mention a counter that it changes, and whatever is excluded unless one rises.
    let may_rise = |(counter, new): &&(Variable, Linear)| {
        !is_natural(before.least_within(&guard, &(Linear::from(*counter) - new)))
    };
    let (mut conjuncts, mut markings): (Vec<_>, Vec<_>) = if edge.from == edge.to {
        let conjuncts = edge.updates.iter().filter_map(|update| after.conjuncts_with.get(&update.0));
        let markings = edge.updates.iter().filter(may_rise).filter_map(|update| after.excluded_with.get(&update.0));
        (conjuncts.flatten().copied().collect(), markings.flatten().copied().collect())
    } else {
        ((0..after.formula.conjuncts().len()).collect(), (0..after.excluded.len()).collect())
    };
    for numbers in [&mut conjuncts, &mut markings] {
        numbers.sort_unstable();
        numbers.dedup();
    }
    let (step, mut doubts) = (Plainly { edge, guard: &guard, before }, Vec::new());
    for fact in conjuncts.into_iter().map(|at| &after.formula.conjuncts()[at]) {
        budget::tick(15 * edge.updates.len())?;
        let is_kept = match fact.node() {
            _ if edge.from == edge.to => step.keeps(fact),
            Node::NonNegative(term) => {
                is_natural(before.least(term).zip(step.gain(term)).map(|(old, gain)| old + gain))
            }
            _ => before.has(fact) && step.keeps(fact),
        };
        doubts.extend((!is_kept && !step.establishes(fact)).then(|| fact.clone()));
    }
    for marking in markings.into_iter().map(|at| after.excluded[at]) {
        let surplus = |&(place, tokens): &(u32, u32)| {
            let place = Variable::new(place as usize);
            edge.update(place).cloned().unwrap_or_else(|| place.into()).plus(-i64::from(tokens))
        };
        budget::tick(5 * marking.len())?;
        doubts.extend(
            (!before.rules_out(&guard, &Vec::from_iter(marking.iter().map(surplus)))?).then(|| !above(marking)),
        );
    }
    Ok(doubts)
}

/// What is plain about a step.
struct Plainly<'a> {
    edge: &'a Move,
    guard: &'a Ranges,
    before: &'a Facts<'a>,
}

impl Plainly<'_> {
    /// The least that it adds to `term`.
    fn gain(&self, term: &Linear) -> Option<Int> {
        self.before.least_within(self.guard, &self.edge.change(term))
    }

    /// Whether `fact` holds afterwards if it did before.
    fn keeps(&self, fact: &Formula) -> bool {
        match fact.node() {
            Node::NonNegative(term) => is_natural(self.gain(term)),
            Node::Zero(term) => self.edge.change(term) == Linear::default(),
            Node::Divides(divisor, term) => self.edge.change(term).as_constant().is_some_and(|it| divisor.divides(it)),
            Node::Or(parts) => parts.iter().all(|part| part.node().parts().is_empty() && self.keeps(part)),
            _ => false,
        }
    }

    /// Whether the guard makes `fact` hold afterwards.
    fn establishes(&self, fact: &Formula) -> bool {
        fact.disjuncts().iter().any(|part| {
            let Node::NonNegative(term) = part.node() else { return false };
            let new = term + &self.edge.change(term);
            let is_stronger = |test: &Formula| {
                matches!(test.node(), Node::NonNegative(own) if own.terms() == new.terms() && own.constant() <= new.constant())
            };
            is_natural(self.before.least_within(self.guard, &new)) || self.guard.others.iter().any(is_stronger)
        })
    }
}

/// Takes every step from every state of `listed`.
fn confirm_list(program: &Program, listed: &[(usize, Linear)], relevant: &[bool], is_free: &[bool]) -> Result<()> {
    let states = HashSet::from_iter(listed.iter().map(|(location, values)| (*location, values)));
    let values = |point: &Point| {
        let counters = program.variables().filter(|&it| relevant[it.index()] && !point[it].is_zero());
        Linear::new(counters.map(|it| (it, point[it].clone())), 0)
    };
    // Whether `edge` takes each solution of `formula` into the list. With no edge, whether each is in it at `to`.
    let leads_inside = |formula: &Formula, edge: Option<&Move>, to: usize| {
        let mut solver = Solver::new();
        solver.require(formula)?;
        while solver.solve(&[])? {
            let mut point = solver.model().clone();
            edge.iter().flat_map(|it| &it.updates).for_each(|(it, new)| point.set(*it, new.value(solver.model())));
            if !states.contains(&(to, &values(&point))) {
                return Ok(false);
            }
            let state = exactly(relevant, &values(&point));
            solver.require(&!edge.map_or(state.clone(), |edge| edge.before(&state)))?;
        }
        Ok::<_, Error>(true)
    };
    for (location, site) in program.starts().filter(|(location, _)| !is_free[*location]) {
        Error::confirm(leads_inside(&site.initial, None, location)?, NOT_INITIAL)?;
    }
    for (location, own) in listed {
        let mut point = Point(vec![Int::ZERO; program.counters]);
        own.terms().iter().for_each(|(it, value)| point.set(*it, value.clone()));
        Error::confirm(!program.locations[*location].goal.holds(&point), NOT_ENOUGH)?;
        for (_, edge) in program.leaving(*location).filter(|(_, edge)| !is_free[edge.to]) {
            budget::tick(6)?;
            if edge.choices(program.counters) > 0 {
                Error::confirm(leads_inside(&(exactly(relevant, own) & &edge.guard), Some(edge), edge.to)?, NOT_KEPT)?;
            } else if edge.guard.holds(&point) {
                budget::tick(20 + program.counters)?;
                let mut next = point.clone();
                edge.take(&mut next, &[]);
                Error::confirm(states.contains(&(edge.to, &values(&next))), NOT_KEPT)?;
            }
        }
    }
    Ok(())
}
