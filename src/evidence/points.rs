//! Why a formula of LTL, CTL or CTL* has its value at a point. A CTL counterexample is built as it is explained.

use super::periodic::{Periodic, Truth, Wait};
use super::replay::{confirm_fair, index_at, replay};
use super::tree::{Blame, Finding, Grounds, Judge, Place};
use super::words::quote;
use super::{Examiner, Interval};
use crate::base::{Error, Result, Run, budget};
use crate::engine::{Labelling, Trail};
use crate::logic::{Formula, Kind, Quantifier, Unary};
use crate::search::Searchable;

/// Judges point-based formulas on a run and its side traces.
pub(super) struct PointJudge<'a, 'r, S: Searchable> {
    examiner: &'a Examiner<'a, S>,
    /// None for an invariant.
    labelling: Option<&'a mut Labelling<'r, S>>,
    /// The values along the first path, if it is complete. Otherwise it grows, and only state formulas are asked about.
    fixed: Option<Periodic<'a>>,
    /// The paths, each with the number of states that it shares with the one that it left.
    pub paths: Vec<(Trail<S::State>, usize)>,
    /// The work that side traces may still take.
    spare: u64,
}

fn point(path: usize, position: usize) -> Place {
    Place { path, interval: (position, position) }
}

fn is_temporal(formula: &Formula) -> bool {
    matches!(formula.kind(), Kind::Unary(..) | Kind::Binary(..))
}

/// Whether `formula` is a Boolean combination of atoms.
pub(crate) fn is_state_test(formula: &Formula) -> bool {
    use Kind::{And, Atom, Const, Iff, Implies, Macro, Not, Or};
    let is_boolean = |part: &Formula| {
        matches!(part.kind(), Const(_) | Atom(_) | Not(_) | And(_) | Or(_) | Implies(..) | Iff(..) | Macro(..))
    };
    is_boolean(formula) && formula.subformulas().into_iter().all(is_boolean)
}

/// What a property of CTL* says of every run. Without its outermost `A`, a lasso that refutes it shows why.
pub(crate) fn on_every_run(formula: &Formula) -> &Formula {
    if let Kind::Paths(Quantifier::Forall, path) = formula.kind() { on_every_run(path) } else { formula }
}

/// Whether `path` is one temporal operator over state formulas.
fn is_ctl(path: &Formula) -> bool {
    let (mut pending, mut seen) = (path.parts(), crate::base::HashSet::default());
    while let Some(part) = pending.pop() {
        match part.kind() {
            _ if is_temporal(part) => return false,
            Kind::Paths(..) => {}
            _ => pending.extend(part.parts().into_iter().filter(|part| seen.insert(part.id()))),
        }
    }
    is_temporal(path)
}

impl Wait<'_> {
    /// The operands that have `value` where the wait ends with that value; none if it can only go on.
    fn ending(&self, value: bool) -> Vec<&Formula> {
        match self.meanwhile {
            _ if value != self.dual => vec![self.goal],
            Some(meanwhile) => vec![meanwhile, self.goal],
            None => Vec::new(),
        }
    }

    /// The operand that has `value` until then.
    fn lasting(&self, value: bool) -> Option<&Formula> {
        if value != self.dual { self.meanwhile } else { Some(self.goal) }
    }

    /// The grounds of a wait from `from` that ends at `to`.
    fn ended(&self, value: bool, from: Place, to: Place) -> Grounds {
        let because = Vec::from_iter(self.ending(value).into_iter().map(|part| Finding::new(part, value, to)));
        let lasting = self.lasting(value).filter(|_| to.interval != from.interval);
        let note = lasting
            .map(|part| format!("{} is {value} {} then", quote(part), ["until", "since"][usize::from(self.past)]));
        Grounds { note, because, blame: if self.meanwhile.is_none() { Blame::Reason(0) } else { Blame::Whole } }
    }

    /// The grounds of a wait from `from` that never ends. `again` is a point that recurs, and `last` closes the loop.
    fn endless(&self, value: bool, from: Place, again: Place, last: usize) -> Grounds {
        let (goal, now) = (quote(self.goal), from.interval.0);
        if self.past {
            return Grounds::note(format!("{goal} is {value} at all times up to {now}"));
        }
        let is_plain = is_state_test(self.goal) && again.path == from.path;
        Grounds {
            note: Some(format!("{goal} is {value} from {now} on, for ever")),
            because: Vec::from_iter((!is_plain).then(|| Finding::new(self.goal, value, again))),
            blame: if again.path == from.path { Blame::Reaching(last) } else { Blame::Whole },
        }
    }
}

impl<'a, 'r, S: Searchable> PointJudge<'a, 'r, S> {
    /// A judge of `trail`. With the values along it, it is complete.
    pub fn new(
        examiner: &'a Examiner<'a, S>,
        labelling: Option<&'a mut Labelling<'r, S>>,
        trail: &Trail<S::State>,
        fixed: Option<Periodic<'a>>,
    ) -> Self {
        let spare = examiner.allowance(trail.states.len());
        Self { examiner, labelling, fixed, paths: vec![(trail.clone(), 0)], spare }
    }

    fn labelling(&mut self) -> Result<&mut Labelling<'r, S>> {
        self.labelling.as_deref_mut().ok_or_else(|| Error::internal("a path quantifier stands outside its logic"))
    }

    fn state(&self, place: Place) -> &S::State {
        let trail = &self.paths[place.path].0;
        &trail.states[index_at(trail.states.len(), trail.loop_start, place.interval.0)]
    }

    /// The truth of `formula` along the first path, which is complete.
    pub fn truth(&mut self, formula: &Formula) -> Result<Truth> {
        let Self { examiner, labelling, fixed, paths, .. } = self;
        let values = fixed.as_mut().ok_or_else(|| Error::internal("a path formula has no run"))?;
        let Some(labelling) = labelling else { return values.truth(formula) };
        values.truth_given(formula, &mut |quantified| {
            let states = labelling.states(quantified)?;
            Ok(paths[0].0.states.iter().map(|state| examiner.setting.space.contains(&states, state)).collect())
        })
    }

    fn value(&mut self, formula: &Formula, place: Place) -> Result<bool> {
        if place.path == 0 && self.fixed.is_some() {
            return Ok(self.truth(formula)?.at(place.interval.0));
        }
        let states = self.labelling()?.states(formula)?;
        Ok(self.examiner.setting.space.contains(&states, self.state(place)))
    }

    /// The grounds of a temporal operator on the first path.
    fn on_run(&mut self, finding: &Finding) -> Result<Grounds> {
        let (&Finding { ref formula, holds, place }, now) = (finding, finding.place.interval.0);
        let Some(wait) = Wait::of(formula) else {
            let then =
                if matches!(formula.kind(), Kind::Unary(Unary::Next, _)) { Some(now + 1) } else { now.checked_sub(1) };
            let Some(then) = then else { return Ok(Grounds::note("nothing comes before time 0".into())) };
            return Ok(Grounds {
                because: vec![Finding::new(formula.parts()[0], holds, point(0, then))],
                ..Grounds::default()
            });
        };
        let ending = wait.ending(holds).into_iter().map(|part| self.truth(part)).collect::<Result<Vec<_>>>()?;
        let (length, start) = (self.paths[0].0.states.len(), self.paths[0].0.loop_start.unwrap_or(0));
        let horizon = ending.iter().map(Truth::horizon).fold(now, usize::max) + length - start;
        let ends = |&then: &usize| !ending.is_empty() && ending.iter().all(|truth| truth.at(then) == holds);
        Ok(match if wait.past { (0..=now).rev().find(ends) } else { (now..horizon).find(ends) } {
            Some(then) => wait.ended(holds, place, point(0, then)),
            None => wait.endless(holds, place, point(0, now.max(start)), length - 1),
        })
    }

    /// The grounds of a path quantifier.
    fn on_paths(&mut self, quantifier: Quantifier, path: &Formula, finding: &Finding) -> Result<Grounds> {
        let &Finding { holds, place, .. } = finding;
        let run = if self.examiner.fairness.tests().next().is_some() { "fair run" } else { "run" };
        let note = |how: &str| Grounds::note(format!("{} is {holds} on {how} {run} from here", quote(path)));
        if (quantifier == Quantifier::Exists) == holds {
            if !is_ctl(path) {
                return Ok(note("some"));
            }
            if self.is_open(place) {
                return self.witness(path, finding);
            }
            let started = budget::clock();
            let found = budget::within(self.spare, || self.witness(path, finding));
            self.spare = self.spare.saturating_sub(budget::clock() - started);
            return if matches!(found, Err(Error::Stopped(_))) { Ok(note("some")) } else { found };
        }
        let Some(wait) = Wait::of(path).filter(|_| is_ctl(path)) else { return Ok(note("every")) };
        let ending = Vec::from_iter(wait.ending(holds).into_iter().map(|part| (part, holds)));
        Ok(if !ending.is_empty() && self.matching(&ending, place, 2)?.len() == ending.len() {
            wait.ended(holds, place, place)
        } else if ending.is_empty() {
            Grounds::note(format!("no {run} from here comes to a state where {} is {}", quote(wait.goal), !holds))
        } else {
            note("every")
        })
    }

    /// The grounds of one temporal operator over state formulas, from a fair run on which it has the value
    /// of `finding`, which quantifies it.
    fn witness(&mut self, path: &Formula, finding: &Finding) -> Result<Grounds> {
        let &Finding { ref formula, holds: value, place } = finding;
        let here = self.state(place).clone();
        let labelling = self.labelling()?;
        let (model, fair) = (&labelling.runs.model, labelling.fair.clone());
        let (from, missing) =
            (model.singleton(&here)?, || Error::internal("a path quantifier has its value for no reason"));
        let mut having = |parts: &[&Formula]| {
            parts.iter().try_fold(fair.clone(), |all, part| {
                let states = labelling.states(part)?;
                if value { model.and(&all, &states) } else { model.minus(&all, &states) }
            })
        };
        let Some(wait) = Wait::of(path) else {
            let next = model.pick(&model.and(&model.post(&from)?, &having(&path.parts())?)?).ok_or_else(missing)?;
            let (path_index, (_, end)) = self.go_on(place, vec![here, next].into());
            let because = vec![Finding::new(path.parts()[0], value, point(path_index, end))];
            return Ok(Grounds { because, ..Grounds::default() });
        };
        let (ending, lasting) = (wait.ending(value), having(wait.lasting(value).as_slice())?);
        if !ending.is_empty() {
            let goal = having(&ending)?;
            if let Some(states) = model.shortest_path(&from, &goal, &model.or(&lasting, &goal)?)? {
                let (path, (_, end)) = self.go_on(place, states.into());
                return Ok(wait.ended(value, place, point(path, end)));
            }
        }
        // The labelling has already dropped the states from which no such run starts.
        let within = model.and(&lasting, &having(&[formula])?)?;
        let lasso = labelling.lasso(&from, &within)?.ok_or_else(missing)?;
        let (path, (start, last)) = self.go_on(place, lasso);
        Ok(wait.endless(value, place, point(path, start), last))
    }

    /// Continues from `place` by `onward`, which starts in the same state: on the same path if it ends there, else on
    /// a new one. Gives the path, and the stretch of it that is `onward`.
    fn go_on(&mut self, place: Place, onward: Trail<S::State>) -> (usize, Interval) {
        let (now, mut path) = (place.interval.0, place.path);
        if onward.states.len() == 1 && onward.loop_start.is_none() {
            return (path, (now, now));
        }
        if !self.ends_at(place) {
            let old = &self.paths[path].0;
            let before =
                (0..now).map(|position| old.states[index_at(old.states.len(), old.loop_start, position)].clone());
            self.paths.push((Vec::from_iter(before).into(), now + 1));
            path = self.paths.len() - 1;
        }
        let trail = &mut self.paths[path].0;
        trail.states.truncate(now);
        trail.states.extend(onward.states);
        trail.loop_start = onward.loop_start.map(|start| now + start);
        if !onward.steps.is_empty() {
            trail.steps = std::iter::repeat_n(Vec::new(), now).chain(onward.steps).collect();
        }
        (path, (now, trail.states.len() - 1))
    }

    fn ends_at(&self, place: Place) -> bool {
        let trail = &self.paths[place.path].0;
        trail.loop_start.is_none() && place.interval.0 + 1 == trail.states.len()
    }
}

impl<S: Searchable> Judge for PointJudge<'_, '_, S> {
    fn matching(&mut self, parts: &[(&Formula, bool)], place: Place, most: usize) -> Result<Vec<usize>> {
        let mut found = Vec::new();
        for (index, &(part, value)) in parts.iter().enumerate() {
            found.extend((self.value(part, place)? == value).then_some(index));
        }
        // A claim about every run is one that no run can show.
        found.sort_by_key(|&index| {
            let (part, value) = parts[index];
            matches!(part.kind(), Kind::Paths(quantifier, _) if (*quantifier == Quantifier::Forall) == value)
        });
        found.truncate(most);
        Ok(found)
    }

    fn grounds(&mut self, finding: &Finding) -> Result<Grounds> {
        match finding.formula.kind() {
            Kind::Atom(_) => Ok(Grounds::default()),
            Kind::Paths(quantifier, path) => self.on_paths(*quantifier, path, finding),
            _ => self.on_run(finding),
        }
    }

    fn side(&mut self, path: usize) -> Result<(Run, usize)> {
        let (Examiner { model, setting, fairness, may_stay, .. }, (trail, shared)) = (self.examiner, &self.paths[path]);
        let run = replay(model, setting.space, trail, *may_stay)?;
        if trail.loop_start.is_some() {
            confirm_fair(model, &run, fairness)?;
        }
        Ok((run, *shared))
    }

    fn is_open(&self, place: Place) -> bool {
        place.path == 0 && self.ends_at(place)
    }
}
