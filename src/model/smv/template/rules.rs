//! Turns the assignments and constraints of a template into the rules of its network.

use super::declare::Walk;
use super::scopes::{Loop, Meaning, Member, Placed, Template};
use crate::base::{Error, HashMap, Result, budget};
use crate::model::network::{BinderId, OWN, Rules, Sort, Term, TermId};
use crate::model::system::{Domain, Op};
use crate::syntax::smv::{self as syntax, Expr, Item, Moment};

/// An assignment, as the cell that it is made to sees it.
#[derive(Clone)]
struct Assignment {
    moment: Moment,
    /// Whether it is made in this step, and whether some process would make it.
    applies: TermId,
    exists: TermId,
    value: TermId,
}

/// The rules so far.
struct Writer<'a> {
    template: &'a mut Template,
    assignments: HashMap<usize, Vec<Assignment>>,
    frozen: Vec<usize>,
    initial: Rules,
    step: Rules,
}

/// Gives the network of `walk` its rules.
pub(super) fn write(Walk { template, items, extents, .. }: &mut Walk) -> Result<()> {
    let (assignments, frozen, initial, step) = Default::default();
    let mut writer = Writer { template, assignments, frozen, initial, step };
    writer.select();
    items.iter().try_for_each(|placed| writer.read(placed))?;
    for variable in 0..writer.template.network.variables.len() {
        let [first, later] =
            [Moment::Initially, Moment::Next].map(|it| writer.value(variable, it, extents.get(&variable)));
        writer.initial.values.push(first);
        writer.step.values.push(later);
        let declared = &writer.template.network.variables[variable];
        let is_actor = declared.is_input && declared.is_index() && !declared.is_local;
        if is_actor && writer.step.actors.iter().all(|actor| actor.0 != variable) {
            writer.step.actors.push((variable, TermId::TRUE));
        }
    }
    let Writer { template: Template { network, .. }, initial, step, .. } = writer;
    (network.initial, network.step) = (initial, step);
    let refusal = network.initial.terms().chain(network.step.terms()).find_map(|term| network.terms.refusal(term));
    refusal.cloned().map_or(Ok(()), Err)
}

impl Writer<'_> {
    /// Says when the cell of the process that moves matters, and keeps it within the array of that process.
    fn select(&mut self) {
        let Some([_, actor]) = self.template.selector else { return };
        let mut movers = Vec::new();
        for process in 0..self.template.processes.len() {
            let Some(over) = self.template.instances[self.template.processes[process]].cells else { continue };
            let moves = *movers.push_mut(self.template.running(process, None));
            let is_inside = self.template.terms().within(actor, over.ends);
            let rule = self.template.terms().implies(moves, is_inside);
            self.step.whole.extend((rule != TermId::TRUE).then_some(rule));
        }
        if let Term::Read { variable, .. } = self.template.network.terms[actor] {
            self.step.actors.push((variable, self.template.terms().or(movers)));
        }
    }

    fn read(&mut self, placed @ Placed { item, scope, loops }: &Placed) -> Result<()> {
        budget::tick(100)?;
        match item {
            Item::Assign(moment, left, right, span) => {
                let target = self.template.meaning(left, scope).map(|target| self.in_bounds(target, loops))?;
                let Some(Meaning::Member(Member::Variable(variable), cell)) = target else {
                    return Err(Error::at(left.span(), "this assignment is not to one variable of each process"));
                };
                let value = self.template.term(right, scope)?;
                self.assign(*moment, (variable, cell), value, placed, left)?;
                self.template.terms().locate(span);
            }
            Item::Constraint(moment, test, span) => {
                let test = self.template.term(test, scope).map(|test| self.for_all(loops, test))?;
                match moment {
                    Moment::Next => self.constrain_step(TermId::TRUE, test),
                    _ => self.constrain_state(test, *moment == Moment::Always),
                }
                self.template.terms().locate(span);
            }
            Item::Variable(_, name, _) => {
                let members = &self.template.instances[scope.instance].members;
                let member = name.as_name().and_then(|name| members.get(name));
                let refuse = || Error::at(name.span(), "a frozen element is not read for all sizes");
                let mut pending = vec![member.ok_or_else(refuse)?];
                while let Some(member) = pending.pop() {
                    match member {
                        Member::Variable(variable) => self.frozen.push(*variable),
                        Member::Listed(elements) => pending.extend(elements.values()),
                        Member::Growing(_, element) => pending.push(element),
                        _ => {}
                    }
                }
            }
            Item::Instance { arguments, .. } => {
                for argument in
                    arguments.iter().filter(|it| matches!(it.op(), syntax::Op::Index | syntax::Op::Field(_)))
                {
                    match budget::stopped(self.template.meaning(argument, scope)) {
                        Ok(meaning) => _ = Some(meaning?).filter(is_instance).map(|it| self.in_bounds(it, loops)),
                        // It counts only if the parameter is used.
                        Err(Error::Input(_)) => {}
                        Err(error) => return Err(error),
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// The one thing that `meaning` is, if it is one. It is a fault of the model if an index on the way is out of bounds.
    fn in_bounds(&mut self, meaning: Meaning, loops: &[Loop]) -> Option<Meaning> {
        let Meaning::Cases(mut cases) = meaning else { return Some(meaning) };
        let only = cases.pop().filter(|_| cases.is_empty());
        let demand =
            self.template.terms().ite(only.as_ref().map_or(TermId::FALSE, |it| it.0), TermId::TRUE, TermId::FAULT);
        let demand = self.for_all(loops, demand);
        self.constrain_state(demand, false);
        self.in_bounds(only?.1, loops)
    }

    fn for_all(&mut self, loops: &[Loop], test: TermId) -> TermId {
        loops.iter().rfold(test, |test, &over| {
            let is_inside = self.template.cell_of(over).1;
            let test = self.template.terms().implies(is_inside, test);
            self.template.terms().forall(over.binder, test)
        })
    }

    /// The value of `binder` for which `cell` is the rule's own, if there is at most one at each size.
    fn solve(&mut self, binder: BinderId, cell: TermId) -> Option<TermId> {
        let terms = self.template.terms();
        let (own, bound) = (terms.intern(Term::Bound(OWN)), terms.intern(Term::Bound(binder)));
        let Term::Apply(Op::Remainder, [dividend, TermId::SIZE]) = terms[cell] else {
            let (parts, offset) = terms.summands(cell);
            return (parts == [(1, bound)]).then(|| terms.offset(own, -offset));
        };
        let (mut parts, offset) = terms.summands(dividend);
        parts.retain(|part| part.1 != TermId::SIZE);
        (parts == [(1, bound)] && terms.facts(dividend).low >= 0 && offset <= terms.least).then(|| {
            let back = terms.sum([(1, own), ((offset > 0).into(), TermId::SIZE)], -offset);
            terms.apply(Op::Remainder, back, TermId::SIZE)
        })
    }

    /// Notes an assignment. The indices around it follow from the cell that it is made to, and from the one that moves.
    fn assign(
        &mut self,
        moment: Moment,
        (variable, cell): (usize, Option<TermId>),
        value: TermId,
        Placed { scope, loops, .. }: &Placed,
        left: &Expr,
    ) -> Result<()> {
        let (declared, first) = (self.template.network.variables[variable].clone(), self.template.first);
        let value = self.template.terms().moved(value, if declared.is_index() { -first } else { 0 });
        let process = Some(self.template.instances[scope.instance].process).filter(|_| moment == Moment::Next);
        let mover = process.and_then(|process| self.template.instances[self.template.processes[process]].cells);
        let running = process.map_or(TermId::TRUE, |process| self.template.running(process, scope.cell));
        let (cell, own) = (cell.filter(|_| declared.is_local), self.template.terms().intern(Term::Bound(OWN)));
        let solution = loops.iter().rev().find_map(|over| Some((over.binder, self.solve(over.binder, cell?)?)));
        let mut tests = Vec::from_iter(loops.iter().map(|&over| self.template.cell_of(over).1));
        let terms = &mut self.template.network.terms;
        tests.push(match solution {
            // The test of a range may have been folded away, as its binder is a cell.
            Some((_, solved)) => {
                let last = terms.offset(TermId::SIZE, -1);
                terms.within(solved, [TermId::FALSE, last])
            }
            None => cell.map_or(TermId::TRUE, |cell| terms.equal(cell, own)),
        });
        let exists = terms.and(tests);
        let mut parts = [terms.and([running, exists]), exists, value];
        if let Some((binder, solved)) = solution {
            parts = parts.map(|part| terms.replaced(part, &Term::Bound(binder), solved));
        }
        let [mut applies, mut exists, mut value] = parts;
        for over in loops.iter().filter(|over| solution.is_none_or(|(binder, _)| binder != over.binder)) {
            let (Some([_, actor]), true) = (self.template.selector, mover.is_some_and(|it| it.binder == over.binder))
            else {
                return Err(Error::at(left.span(), "it is not known for all sizes which process this assigns to"));
            };
            [applies, value] = [applies, value].map(|part| terms.replaced(part, &Term::Bound(over.binder), actor));
            exists = terms.exists(over.binder, exists);
        }
        self.assignments.entry(variable).or_default().push(Assignment { moment, applies, exists, value });
        Ok(())
    }

    /// What `variable` is given at `moment`. A local one is in the cells of its `extent`, and constant in the others.
    fn value(&mut self, variable: usize, moment: Moment, extent: Option<&[TermId; 2]>) -> TermId {
        let (declared, terms) = (self.template.network.variables[variable].clone(), &mut self.template.network.terms);
        let own = terms.intern(Term::Bound(OWN));
        let (least, any) = match &declared.sort {
            Sort::Finite(domain) => {
                let values = (0..=domain.last_code()).map(|code| terms.constant(domain.value(code))).collect();
                (terms.constant(domain.value(0)), Term::Union(values))
            }
            &Sort::Index { low, high } => {
                (terms.constant(low), Term::Between([terms.constant(low), terms.offset(TermId::SIZE, high)]))
            }
        };
        let kept = terms.intern(Term::Read { variable, cell: declared.is_local.then_some(own), next: false });
        let all = self.assignments.get(&variable).into_iter().flatten();
        let all = Vec::from_iter(all.filter(|it| it.moment == moment || it.moment == Moment::Always));
        // What some process assigns keeps its value while the others move.
        let is_frozen = terms.constant((moment == Moment::Next && self.frozen.contains(&variable)).into());
        let is_kept =
            terms.or(all.iter().filter(|it| it.moment == Moment::Next).map(|it| it.exists).chain([is_frozen]));
        let any = terms.intern(any);
        let (mut value, mut is_taken) = (terms.ite(is_kept, kept, any), TermId::FALSE);
        for assignment in all.iter().rev() {
            let own =
                if assignment.moment == Moment::Next { assignment.value } else { terms.shifted(assignment.value) };
            // At some size, two assignments may meet.
            let own = terms.ite(is_taken, TermId::FAULT, own);
            (value, is_taken) = (terms.ite(assignment.applies, own, value), terms.or([assignment.applies, is_taken]));
        }
        let is_inside = extent.map_or(TermId::TRUE, |&ends| terms.within(own, ends));
        terms.ite(is_inside, value, least)
    }

    /// The parts of `test` if it is a conjunction, or with `!is_and` a disjunction.
    fn junction(&mut self, test: TermId, is_and: bool) -> Option<Vec<TermId>> {
        let terms = self.template.terms();
        let inner = if is_and { test } else { terms.not(test) };
        let Term::And(parts) = terms[inner].clone() else { return None };
        Some(parts.iter().map(|&part| if is_and { part } else { terms.not(part) }).collect())
    }

    /// What `test` asks of each cell, if it is a `forall`.
    fn of_each(&mut self, test: TermId) -> Option<TermId> {
        let terms = self.template.terms();
        let opposite = terms.not(test);
        let Term::Exists(binder, exception) = terms[opposite] else { return None };
        let (own, rule) = (terms.intern(Term::Bound(OWN)), terms.not(exception));
        Some(terms.replaced(rule, &Term::Bound(binder), own))
    }

    /// Asks `test` of the first state, or `always` of every one.
    fn constrain_state(&mut self, test: TermId, always: bool) {
        if let Some(parts) = self.junction(test, true) {
            return parts.into_iter().for_each(|part| self.constrain_state(part, always));
        }
        let (each, terms) = (self.of_each(test), self.template.terms());
        for rules in [&mut self.initial, &mut self.step].into_iter().take(1 + usize::from(always)) {
            match each {
                _ if test == TermId::TRUE => {}
                _ if !terms.facts(test).has_quantifier => rules.whole.push(terms.shifted(test)),
                Some(each) if !terms.facts(each).has_quantifier => rules.each.push(terms.shifted(each)),
                _ => rules.after.push(test),
            }
        }
    }

    /// Asks `test` of the steps where `guard` holds. What it says of the next state of all cells becomes a rule for each,
    /// with new inputs that choose among disjuncts and witnesses.
    fn constrain_step(&mut self, guard: TermId, test: TermId) {
        let is_wide = |this: &Self, test| {
            let facts = this.template.network.terms.facts(test);
            facts.has_quantifier && facts.reads_next
        };
        if let Some(parts) = self.junction(test, true).filter(|_| is_wide(self, test)) {
            return parts.into_iter().for_each(|part| self.constrain_step(guard, part));
        } else if let Some(each) = self.of_each(test) {
            let rule = self.template.terms().implies(guard, each);
            return self.step.each.push(rule);
        }
        let mut branches = Vec::new();
        match self.template.network.terms[test].clone() {
            _ if !is_wide(self, test) => {}
            Term::Exists(binder, body) => {
                let (input, witness) = self.template.input(Sort::Index { low: 0, high: -1 });
                self.step.actors.push((input, guard));
                branches.push((TermId::TRUE, self.template.terms().replaced(body, &Term::Bound(binder), witness)));
            }
            Term::Ite([condition, then, otherwise]) if !is_wide(self, condition) => {
                let terms = self.template.terms();
                branches = vec![
                    (TermId::TRUE, terms.is_sound(condition)),
                    (condition, then),
                    (terms.not(condition), otherwise),
                ];
            }
            _ if let Some(parts) = self.junction(test, false) => {
                let (wide, narrow): (Vec<_>, Vec<_>) = parts.into_iter().partition(|&part| is_wide(self, part));
                let choice = match wide.len() as i64 {
                    ..=1 => TermId::FALSE,
                    count => self.template.input(Sort::Finite(Domain::Range(0, count - 1))).1,
                };
                let terms = self.template.terms();
                let is_met = terms.or(narrow);
                for (number, part) in (0..).zip(wide) {
                    let number = terms.constant(number);
                    let tests = [terms.equal(choice, number), terms.not(is_met)];
                    branches.push((terms.and(tests), part));
                }
            }
            _ => {}
        }
        if branches.is_empty() {
            let rule = self.template.terms().implies(guard, test);
            self.step.whole.extend((rule != TermId::TRUE).then_some(rule));
        }
        for (condition, part) in branches {
            let guard = self.template.terms().and([guard, condition]);
            self.constrain_step(guard, part);
        }
    }
}

fn is_instance(meaning: &Meaning) -> bool {
    match meaning {
        Meaning::Member(member, _) => matches!(member, Member::Instance(_)),
        Meaning::Cases(cases) => cases.iter().any(|case| is_instance(&case.1)),
    }
}
