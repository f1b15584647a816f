//! Works terms out on a scene, along each path that a state which the scene covers may take.
//!
//! Inputs and free values are chosen when they are first read. A cell that is needed and is no member joins the scene,
//! in each way that the [`Outside`] allows. Where the scene still does not settle a test, both answers are *guessed*.
//! Some terms are only *glanced* at: then nothing is chosen, and the result is a range that has all their values.

use std::rc::Rc;

use smallvec::SmallVec;

use super::choices::{Choices, Halt, Path};
use super::numbers::{Anchor, Number, Ruler};
use super::query::Query;
use super::scene::{AWAY, Amount, Code, Layout, MAX_MEMBERS, NOBODY, Rest, Scene};
use crate::base::budget;
use crate::model::network::{BinderId, INFINITY, Network, OWN, Rules, Sort, Term, TermId, plus};
use crate::solver::expr::{Op, Type, apply};

/// How deep the next values of variables may depend on each other.
const MAX_DEPTH: usize = 200;

/// A number, or none where the term may fail.
type Value = Option<Number>;

/// What may lie outside a scene that is no crowd.
pub trait Outside {
    /// Each scene with one more member.
    fn extensions(&mut self, scene: &Scene) -> Path<Rc<[Scene]>>;
}

/// A choice that no cell passes a test, but for some members.
struct Denial {
    binder: BinderId,
    test: TermId,
    bound: SmallVec<[(BinderId, u8); 2]>,
    but: u32,
}

pub struct Evaluator<'a> {
    pub network: &'a Network,
    pub query: &'a Query,
    pub layout: Layout,
    pub rules: &'a Rules,
    pub outside: Option<&'a mut dyn Outside>,
    pub scene: Scene,
    /// With so many members, no witness or neighbour joins.
    pub limit: usize,
    pub has_guessed: bool,
    choices: Choices,
    is_glancing: bool,
    depth: usize,
    /// The member that each binder stands for.
    bound: Vec<u8>,
    /// For each term and each variable, and each member: its place in `values`, counted from 1.
    known: Vec<u32>,
    values: Vec<(usize, Value)>,
    denials: Vec<Denial>,
}

impl<'a> Evaluator<'a> {
    pub fn new(network: &'a Network, query: &'a Query, outside: Option<&'a mut dyn Outside>) -> Self {
        let layout = Layout::of(network);
        Self {
            network,
            query,
            rules: &network.step,
            outside,
            scene: layout.blank(Rest::Unknown),
            layout,
            limit: MAX_MEMBERS,
            has_guessed: false,
            choices: Choices::default(),
            is_glancing: false,
            depth: 0,
            bound: vec![0; network.terms.binders],
            known: vec![0; (network.terms.count() + network.variables.len()) * MAX_MEMBERS],
            values: Vec::new(),
            denials: Vec::new(),
        }
    }

    /// Gives `keep` the result of `work` on each path from `scene`. It may be called on a path, which then goes on.
    pub fn each_path<T>(
        &mut self,
        scene: &Scene,
        mut work: impl FnMut(&mut Self) -> Path<T>,
        mut keep: impl FnMut(T),
    ) -> Path<()> {
        let outer = (std::mem::take(&mut self.choices), self.scene.clone(), self.has_guessed, self.limit);
        let (values, denials) = (self.values.len(), self.denials.len());
        let result = loop {
            self.scene.clone_from(scene);
            (self.has_guessed, self.limit) = (false, outer.3);
            let result = match work(self) {
                result @ (Ok(_) | Err(Halt::Doubt)) => self.confirm_denials().and(result),
                halted => halted,
            };
            let work = 30 + 4 * (self.values.len() - values);
            self.forget(values);
            self.denials.truncate(denials);
            match budget::tick(work).map_err(Halt::from).and(result) {
                Ok(result) => keep(result),
                Err(Halt::Impossible) => {}
                Err(halt) => break Err(halt),
            }
            if !self.choices.advance() {
                break Ok(());
            }
        };
        (self.choices, self.scene, self.has_guessed, self.limit) = outer;
        result
    }

    fn forget(&mut self, kept: usize) {
        self.values.drain(kept..).for_each(|(key, _)| self.known[key] = 0);
    }

    fn remembered(&mut self, key: usize, work: impl FnOnce(&mut Self) -> Path<Value>) -> Path<Value> {
        if let Some(place) = self.known[key].checked_sub(1) {
            return Ok(self.values[place as usize].1);
        }
        let value = work(self)?;
        self.values.push((key, value));
        self.known[key] = self.values.len() as u32;
        Ok(value)
    }

    fn ruler(&self) -> Ruler<'_> {
        Ruler(&self.scene, self.network.terms.least)
    }

    /// What `work` gives where `binder` stands for `member`.
    fn binding<T>(&mut self, binder: BinderId, member: usize, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.bound[binder.index()], member as u8);
        let result = work(self);
        self.bound[binder.index()] = outer;
        result
    }

    /// The values that `id` may have, with no choice made.
    pub fn glance(&mut self, id: TermId) -> Path<Value> {
        let (outer, kept) = (std::mem::replace(&mut self.is_glancing, true), self.values.len());
        let value = self.value(id);
        let work = 2 + 4 * (self.values.len() - kept);
        self.is_glancing = outer;
        self.forget(kept);
        budget::tick(work).map_err(Halt::from).and(value)
    }

    pub fn truth(&mut self, test: TermId) -> Path<bool> {
        let value = self.value(test)?.ok_or(Halt::Doubt)?;
        value.truth().map_or_else(|| self.guess(), Ok)
    }

    /// Ends the path unless each of `tests` holds of `member`.
    pub fn require(&mut self, tests: impl IntoIterator<Item = TermId>, member: usize) -> Path<()> {
        for test in tests {
            self.binding(OWN, member, |this| this.truth(test))?.then_some(()).ok_or(Halt::Impossible)?;
        }
        Ok(())
    }

    /// Whether `test` may hold of `member`, with no choice made.
    pub fn may_hold(&mut self, test: TermId, member: usize) -> Path<bool> {
        Ok(self.binding(OWN, member, |this| this.glance(test))?.and_then(Number::truth) != Some(false))
    }

    /// The bits of the atoms that speak of steps, or else of states.
    pub fn label(&mut self, on_step: bool) -> Path<u64> {
        let mut atoms = self.query.atoms.iter().enumerate().filter(|(_, atom)| atom.1 == on_step);
        atoms.try_fold(0, |label, (bit, atom)| Ok(label | u64::from(self.truth(atom.0)?) << bit))
    }

    /// Chooses the members that the names of the property stand for.
    pub fn choose_names(&mut self) -> Path<()> {
        for &(_, test) in &self.query.names {
            let member = self.any_member()?;
            self.scene.named.push(member as u8);
            self.require([test], 0)?;
        }
        Ok(())
    }

    /// Chooses the inputs that are indices, so that the cells that act are members.
    pub fn choose_actors(&mut self) -> Path<()> {
        for &(input, matters) in &self.rules.actors {
            if self.truth(matters)? {
                self.chosen(input, 0)?;
            }
        }
        Ok(())
    }

    fn guess(&mut self) -> Path<bool> {
        self.has_guessed = true;
        Ok(self.choices.below(2)? == 1)
    }

    fn decided(&mut self, truth: Option<bool>) -> Path<Option<bool>> {
        if truth.is_some() || self.is_glancing { Ok(truth) } else { self.guess().map(Some) }
    }

    fn value(&mut self, id: TermId) -> Path<Value> {
        let terms = &self.network.terms;
        Ok(match terms[id] {
            Term::Const(value) => Some(Number::exactly(value)),
            Term::Fault | Term::Refused(_) => None,
            Term::Size => Some(Number::SIZE),
            Term::Bound(binder) => Some(Number::of_member(self.bound[binder.index()].into())),
            Term::Named(name) => {
                let member = self.query.names.iter().zip(&self.scene.named).find(|(own, _)| own.0 == name);
                member.map(|(_, &member)| Number::of_member(member.into()))
            }
            Term::Read { variable, cell, next } => return self.read(variable, cell, next),
            Term::Not(test) => self.value(test)?.map(|it| Number::within((1 - it.rest.1, 1 - it.rest.0))),
            ref term @ (Term::Equal([left, right]) | Term::Less([left, right])) => {
                let (Some(left), Some(right)) = (self.value(left)?, self.value(right)?) else { return Ok(None) };
                Some(Number::of_truth(self.compare(left, right, matches!(term, Term::Less(_)))?))
            }
            _ => {
                let member = match terms.facts(id).free[..] {
                    [] => 0,
                    [binder] => self.bound[binder.index()].into(),
                    _ => return self.compute(id),
                };
                return self.remembered(id.index() * MAX_MEMBERS + member, |this| this.compute(id));
            }
        })
    }

    fn compute(&mut self, id: TermId) -> Path<Value> {
        let terms = &self.network.terms;
        match terms[id] {
            Term::And(ref parts) => {
                let mut all = Some(Number::exactly(1));
                for &part in parts {
                    match self.value(part)?.map(Number::truth) {
                        Some(Some(false)) => return Ok(Some(Number::exactly(0))),
                        Some(Some(true)) => {}
                        unsettled => all = unsettled.and(all).and(Some(Number::UNKNOWN_TRUTH)),
                    }
                }
                Ok(all)
            }
            Term::Ite([test, then, otherwise]) => {
                let Some(test) = self.value(test)? else { return Ok(None) };
                match self.decided(test.truth())? {
                    Some(truth) => self.value(if truth { then } else { otherwise }),
                    None => self.hull(&[then, otherwise]),
                }
            }
            Term::Sum(ref parts, constant) => {
                let mut sum = Number::exactly(constant);
                for &(factor, part) in parts {
                    let Some(part) = self.value(part)? else { return Ok(None) };
                    sum = self.ruler().add(sum, factor, part);
                }
                Ok(Some(sum))
            }
            Term::Apply(op, [left, right]) => {
                let (Some(left), Some(right)) = (self.value(left)?, self.value(right)?) else { return Ok(None) };
                if let (Op::Remainder, Number::SIZE) = (op, right)
                    && let Some(wrapped) = self.wrapped(left)?
                {
                    return Ok(Some(wrapped));
                }
                Ok(Some(match (self.ruler().range(left), self.ruler().range(right)) {
                    ((a, b), (c, d)) if a == b && c == d => Number::exactly(apply(op, Type::Integer, a, c)),
                    _ => Number::within((terms.facts(id).low, terms.facts(id).high)),
                }))
            }
            Term::Exists(binder, test) => {
                let Some(Number { rest: (low, high), .. }) = self.count(binder, test, None)? else { return Ok(None) };
                Ok(Some(Number::of_truth(self.decided((low > 0 || high == 0).then_some(low > 0))?)))
            }
            Term::Count(binder, test) => {
                self.count(binder, test, Some(self.query.shape.enough.get(&id).map_or(0, |it| *it)))
            }
            Term::Union(ref parts) if self.is_glancing => self.hull(parts),
            Term::Union(ref parts) => self.choices.below(parts.len()).and_then(|part| self.value(parts[part])),
            Term::Between(ends) if self.is_glancing => self.hull(&ends),
            Term::Between(ends) => self.between(id, ends),
            _ => self.value(id),
        }
    }

    fn hull(&mut self, parts: &[TermId]) -> Path<Value> {
        let mut hull = self.value(parts[0])?;
        for &part in &parts[1..] {
            hull = hull.zip(self.value(part)?).map(|(hull, value)| self.ruler().hull(hull, value));
        }
        Ok(hull)
    }

    /// Any member of the set `id`, which is from one value to another.
    fn between(&mut self, id: TermId, [low, high]: [TermId; 2]) -> Path<Value> {
        let (Some(low), Some(high)) = (self.value(low)?, self.value(high)?) else { return Ok(None) };
        let facts = self.network.terms.facts(id);
        // It is a number below those of the cells, or a cell's, or one above.
        let (last, above) = if facts.high == INFINITY { (-1, facts.top.max(-1) + 2) } else { (facts.high, 0) };
        let numbers = plus(last + 1, -facts.low).max(0);
        if numbers.max(above) > Code::MAX.into() {
            return Err(Halt::Doubt);
        }
        let value = match self.choices.below((numbers + above) as usize)? as i64 - numbers {
            below @ ..0 => Number::exactly(last + 1 + below),
            0 => Number::of_member(self.any_member()?),
            past => Number::SIZE.plus(past - 1),
        };
        let is_outside = self.is_less(value, low)? || self.is_less(high, value)?;
        if is_outside { Err(Halt::Impossible) } else { Ok(Some(value)) }
    }

    /// `number` modulo the size, if it is less than a few turns.
    fn wrapped(&mut self, mut number: Number) -> Path<Value> {
        if self.ruler().compare(Number { size: -1, ..Number::exactly(0) }, number, true) != Some(true) {
            return Ok(None);
        }
        for _ in 0..3 {
            match self.compare(number, Number::SIZE, true)? {
                Some(true) => return Ok(Some(number)),
                Some(false) => number.size -= 1,
                None => break,
            }
        }
        Ok(None)
    }

    fn compare(&mut self, left: Number, right: Number, is_order: bool) -> Path<Option<bool>> {
        loop {
            let truth = self.ruler().compare(left, right, is_order);
            if truth.is_some() || !(self.reveal(left)? || self.reveal(right)?) {
                return self.decided(truth);
            }
        }
    }

    fn is_less(&mut self, left: Number, right: Number) -> Path<bool> {
        Ok(self.compare(left, right, true)? == Some(true))
    }

    fn may_grow(&self) -> bool {
        !self.is_glancing && self.scene.members < self.limit
    }

    /// Adds a member, in any way that `fits`.
    fn grow(&mut self, mut fits: impl FnMut(&mut Self) -> Path<bool>) -> Path<usize> {
        if self.scene.members + 1 >= MAX_MEMBERS {
            return Err(Halt::Doubt);
        }
        let Some(outside) = &mut self.outside else {
            let kind = self.choices.below(self.scene.kinds().len())?;
            let amount = self.scene.kinds()[kind].1;
            self.has_guessed |= amount.least == 0;
            self.scene.take(kind);
            return if amount != Amount::default() && fits(self)? {
                Ok(self.scene.members - 1)
            } else {
                Err(Halt::Impossible)
            };
        };
        let mut fitting = None;
        if self.choices.is_new() {
            let mut all = Vec::new();
            for scene in &*outside.extensions(&self.scene)? {
                self.scene.clone_from(scene);
                // A doubt is met again on the path of that scene.
                let fits = fits(self).or_else(|halt| if halt == Halt::Doubt { Ok(true) } else { Err(halt) })?;
                all.extend(fits.then(|| scene.clone()));
            }
            fitting = Some(all.into());
        }
        self.scene.clone_from(self.choices.among(fitting)?);
        Ok(self.scene.members - 1)
    }

    /// Any cell that is no member yet.
    pub fn new_member(&mut self) -> Path<usize> {
        self.grow(|_| Ok(true))
    }

    fn any_member(&mut self) -> Path<usize> {
        let member = self.choices.below(self.scene.members + 1)?;
        if member < self.scene.members { Ok(member) } else { self.new_member() }
    }

    /// Makes a member of the anchor of `number`, if that is none and there is room. Says whether it did.
    fn reveal(&mut self, number: Number) -> Path<bool> {
        let (Anchor::Away(slot), true) = (self.ruler().updated(number).anchor, self.may_grow()) else {
            return Ok(false);
        };
        self.grow(|this| Ok(this.scene.codes[usize::from(slot)] != AWAY)).map(|_| true)
    }

    /// The member whose cell has `number`, unless that is not known and none can join.
    pub fn locate(&mut self, number: Number) -> Path<Option<usize>> {
        self.reveal(number)?;
        if let (Anchor::Member(member), true) = (self.ruler().updated(number).anchor, number.is_cell()) {
            return Ok(Some(member.into()));
        }
        let is_it = |this: &Self, member| this.ruler().compare(number, Number::of_member(member), false);
        let members = 0..self.scene.members;
        if let Some(member) = members.clone().find(|&member| is_it(self, member) == Some(true)) {
            return Ok(Some(member));
        } else if !self.may_grow() {
            return Ok(None);
        }
        let open = SmallVec::<[_; 8]>::from_iter(members.filter(|&member| is_it(self, member).is_none()));
        self.has_guessed = true;
        match open.get(self.choices.below(open.len() + 1)?) {
            Some(&member) => Ok(Some(member)),
            None => self.grow(|this| Ok(is_it(this, this.scene.members - 1) != Some(false))).map(Some),
        }
    }

    fn read(&mut self, variable: usize, cell: Option<TermId>, next: bool) -> Path<Value> {
        let declared = &self.network.variables[variable];
        let member = match cell.map(|cell| (cell, &self.network.terms[cell])) {
            None => 0,
            Some((_, Term::Bound(binder))) => self.bound[binder.index()].into(),
            Some((cell, _)) => match self.value(cell)?.map(|number| self.locate(number)).transpose()? {
                None => return Ok(None),
                Some(None) => return self.anything(variable).map(Some),
                Some(Some(member)) => member,
            },
        };
        if next || declared.is_input {
            return self.chosen(variable, member).map(Some);
        }
        let slot = declared.slot + if declared.is_local { self.layout.cell(member).start } else { 0 };
        Ok(Some(match (&declared.sort, self.scene.codes[slot]) {
            (Sort::Finite(domain), code) => Number::exactly(domain.value(code.into())),
            (_, member @ ..AWAY) => Number::of_member(member.into()),
            (_, AWAY) => Number { anchor: Anchor::Away(slot as u16), ..Number::exactly(0) },
            (_, code @ ..NOBODY) => Number::exactly(i64::from(code) - i64::from(NOBODY)),
            (_, code) => Number::SIZE.plus((code - NOBODY).into()),
        }))
    }

    /// The value of `variable` in a cell of which nothing is known.
    fn anything(&mut self, variable: usize) -> Path<Number> {
        self.has_guessed |= !self.is_glancing;
        Ok(match &self.network.variables[variable].sort {
            Sort::Finite(domain) if self.is_glancing => {
                Number::within((domain.value(0), domain.value(domain.last_code())))
            }
            Sort::Finite(domain) => {
                Number::exactly(domain.value(self.choices.below(domain.last_code() as usize + 1)? as u64))
            }
            &Sort::Index { low, .. } => Number::within((low, INFINITY)),
        })
    }

    /// The value of an input, or the next one of a state variable. A local one is that of `member`.
    pub fn chosen(&mut self, variable: usize, member: usize) -> Path<Number> {
        let key = (self.network.terms.count() + variable) * MAX_MEMBERS + member;
        let value = self.remembered(key, |this| {
            if this.depth == MAX_DEPTH {
                return Err(Halt::Doubt);
            }
            this.depth += 1;
            // The same set may be chosen from for several variables, so its choices are not remembered.
            let value = this.binding(OWN, member, |this| this.member_of(this.rules.values[variable]));
            this.depth -= 1;
            match value? {
                // The fault is met where the cell takes its step.
                None if this.is_glancing => this.anything(variable).map(Some),
                value if this.is_glancing => Ok(value),
                value => this.fitted(variable, value.ok_or(Halt::Doubt)?).map(Some),
            }
        });
        value?.ok_or(Halt::Doubt)
    }

    /// The value `id`, or any member if it is a set.
    fn member_of(&mut self, id: TermId) -> Path<Value> {
        match self.network.terms[id] {
            _ if self.is_glancing => self.value(id),
            Term::Ite([test, then, otherwise]) => {
                self.truth(test).and_then(|it| self.member_of(if it { then } else { otherwise }))
            }
            Term::Union(ref parts) => self.choices.below(parts.len()).and_then(|part| self.member_of(parts[part])),
            Term::Between(ends) => self.between(id, ends),
            _ => self.value(id),
        }
    }

    /// `value` as one of `variable`. It is a fault if it may be none.
    fn fitted(&mut self, variable: usize, value: Number) -> Path<Number> {
        match &self.network.variables[variable].sort {
            Sort::Finite(domain) => match self.ruler().range(value) {
                (low, high) if (low..=high).all(|value| domain.code(value).is_some()) => {
                    self.has_guessed |= low < high;
                    Ok(Number::exactly(low + self.choices.below((high - low + 1) as usize)? as i64))
                }
                _ => Err(Halt::Doubt),
            },
            &Sort::Index { low, high } => {
                let is_outside =
                    self.is_less(value, Number::exactly(low))? || self.is_less(Number::SIZE.plus(high), value)?;
                if is_outside { Err(Halt::Doubt) } else { Ok(value) }
            }
        }
    }

    /// The code of the next value of `variable` for `member`. An index is one of the first `kept` members, or away;
    /// with none it becomes a member.
    pub fn next_code(&mut self, variable: usize, member: usize, kept: Option<usize>) -> Path<Code> {
        let value = self.chosen(variable, member)?;
        let (low, high) = match self.network.variables[variable].sort {
            Sort::Finite(ref domain) => return domain.code(value.rest.0).map(|code| code as Code).ok_or(Halt::Doubt),
            Sort::Index { low, high } => (low, high),
        };
        for offset in (low..0).chain(0..=high) {
            let nobody = if offset < 0 { Number::exactly(offset) } else { Number::SIZE.plus(offset) };
            if self.compare(value, nobody, false)? == Some(true) {
                return Ok((i64::from(NOBODY) + offset) as Code);
            }
        }
        let Some(kept) = kept else { return self.locate(value)?.map(|member| member as Code).ok_or(Halt::Doubt) };
        for member in 0..kept {
            if self.compare(value, Number::of_member(member), false)? == Some(true) {
                return Ok(member as Code);
            }
        }
        Ok(AWAY)
    }

    /// How many cells pass `test`, exactly if they are fewer than `enough`. With none, it is for `exists`: one is
    /// enough, and excuses the failures of the others.
    fn count(&mut self, binder: BinderId, test: TermId, enough: Option<i64>) -> Path<Value> {
        if self.outside.is_some() && !self.is_glancing {
            return self.count_witnesses(binder, test, enough);
        }
        let (mut total, mut may_fail, mut member) = ((0, 0), false, 0);
        let mut add = |value: Value, (least, most): (i64, i64)| {
            let (low, high) = value.map_or((0, 1), |value| value.rest);
            may_fail |= value.is_none();
            total = (total.0 + low * least, plus(total.1, high * most));
            enough.is_none() && total.0 > 0
        };
        let mut is_settled = false;
        while member < self.scene.members && !is_settled {
            is_settled = add(self.binding(binder, member, |this| this.value(test))?, (1, 1));
            member += 1;
        }
        for kind in 0..self.scene.kinds().len() {
            let amount = self.scene.kinds()[kind].1;
            if member == MAX_MEMBERS {
                return Err(Halt::Doubt);
            } else if amount != Amount::default() && !is_settled {
                self.scene.take(kind);
                let value = self.binding(binder, member, |this| this.glance(test));
                self.scene.put_back(kind, amount);
                is_settled = add(value?, amount.range());
            }
        }
        if self.outside.is_some() && !is_settled && self.scene.size().1 > member as i64 {
            add((!self.network.terms.facts(test).can_fail).then_some(Number::UNKNOWN_TRUTH), (0, INFINITY));
        }
        Ok((!may_fail || is_settled || enough.is_some()).then_some(Number::within(total)))
    }

    /// The same outside a crowd. As long as they are not enough, either no other cell passes, or one does and is a member.
    fn count_witnesses(&mut self, binder: BinderId, test: TermId, enough: Option<i64>) -> Path<Value> {
        let mut counted = 0u32;
        loop {
            let mut open = SmallVec::<[usize; 8]>::new();
            for member in (0..self.scene.members).filter(move |member| counted >> member & 1 == 0) {
                match self.binding(binder, member, |this| this.glance(test))?.and_then(Number::truth) {
                    Some(passes) => counted |= u32::from(passes) << member,
                    None => open.push(member),
                }
            }
            let found = counted.count_ones().into();
            if found >= enough.unwrap_or(1) {
                return Ok(Some(Number::within((found, INFINITY))));
            } else if !self.may_grow() {
                let is_sound = enough.is_some() || !self.network.terms.facts(test).can_fail;
                return Ok(is_sound.then_some(Number::within((found, INFINITY))));
            }
            let witness = match self.choices.below(open.len() + 2)? {
                0 => {
                    let free = self.network.terms.facts(test).free.iter().map(|&it| (it, self.bound[it.index()]));
                    self.denials.push(Denial { binder, test, bound: free.collect(), but: counted });
                    return Ok(Some(Number::exactly(found)));
                }
                1 => self.grow(|this| {
                    let value = this.binding(binder, this.scene.members - 1, |this| this.glance(test))?;
                    Ok(value.and_then(Number::truth) != Some(false))
                })?,
                other => open[other - 2],
            };
            match self.binding(binder, witness, |this| this.value(test))? {
                None => return Ok(None),
                Some(value) if value.truth() == Some(false) => return Err(Halt::Impossible),
                Some(_) => counted |= 1 << witness,
            }
        }
    }

    /// Ends the path if a member passes a test that it was chosen not to.
    fn confirm_denials(&mut self) -> Path<()> {
        for place in 0..self.denials.len() {
            let Denial { binder, test, ref bound, but } = self.denials[place];
            bound.iter().for_each(|&(binder, member)| self.bound[binder.index()] = member);
            for member in (0..self.scene.members).filter(|member| but >> member & 1 == 0) {
                if self.binding(binder, member, |this| this.glance(test))?.and_then(Number::truth) == Some(true) {
                    return Err(Halt::Impossible);
                }
            }
        }
        Ok(())
    }

    /// Whether `scene` meets the constraints on the state that is entered, if that is known.
    pub fn admits(&mut self, scene: &Scene) -> Path<Option<bool>> {
        let (mut all, rules) = (Some(true), self.rules);
        if !rules.after.is_empty() {
            self.scene.clone_from(scene);
        }
        for &test in &rules.after {
            match self.glance(test)?.ok_or(Halt::Doubt)?.truth() {
                Some(false) => return Ok(Some(false)),
                truth => all = all.and(truth),
            }
        }
        Ok(all)
    }
}
