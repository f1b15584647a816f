//! CTL and CTL*: labelling the states with each state formula, innermost first. CTL is linear in the model.

use super::bounds::{extreme_path, from_initial};
use super::{Answer, Decision, Runs, Trail, ltl};
use crate::base::{Error, HashMap, Result, budget};
use crate::logic::{Binary, Extremum, Formula, Kind, Quantifier, Unary};
use crate::search::{Searchable, Space};

/// What results call this procedure.
pub const PLAN: &str = "labelling";

/// The states of a model where state formulas hold.
pub struct Labelling<'a, S: Searchable> {
    /// The runs that path quantifiers range over.
    pub runs: &'a Runs<S>,
    /// The states of the model where a fair run starts.
    pub fair: S::Set,
    /// Whether a path quantifier may have any formula under it, and so goes through a Büchi automaton.
    any_paths: bool,
    known: HashMap<usize, (Formula, S::Set)>,
}

/// The set for a Boolean connective, from the sets of its parts.
pub(super) fn connect<S: Space>(space: &S, connective: &Kind, parts: &[S::Set]) -> Result<S::Set> {
    match connective {
        Kind::Const(value) => Ok(if *value { space.all() } else { space.none() }),
        Kind::Macro(..) => Ok(parts[0].clone()),
        Kind::Not(_) => space.not(&parts[0]),
        Kind::And(_) => parts.iter().try_fold(space.all(), |all, part| space.and(&all, part)),
        Kind::Or(_) => parts.iter().try_fold(space.none(), |any, part| space.or(&any, part)),
        Kind::Implies(..) => space.not(&space.minus(&parts[0], &parts[1])?),
        Kind::Iff(..) => {
            space.not(&space.or(&space.minus(&parts[0], &parts[1])?, &space.minus(&parts[1], &parts[0])?)?)
        }
        _ => Err(Error::internal("an operator stands outside its logic")),
    }
}

impl<'a, S: Searchable> Labelling<'a, S> {
    /// For CTL formulas.
    pub fn ctl(runs: &'a Runs<S>) -> Result<Self> {
        Ok(Self { runs, fair: runs.project(&runs.alive)?, any_paths: false, known: HashMap::default() })
    }

    /// For the state formulas of CTL*.
    pub fn ctl_star(runs: &'a Runs<S>) -> Result<Self> {
        Ok(Self { any_paths: true, ..Self::ctl(runs)? })
    }

    /// The states of the model where `formula` holds.
    pub fn states(&mut self, formula: &Formula) -> Result<S::Set> {
        if let Some((_, known)) = self.known.get(&formula.id()) {
            return Ok(known.clone());
        }
        budget::tick(10)?;
        let model = &self.runs.model;
        let states = match formula.kind() {
            Kind::Atom(atom) => model.atom(atom.id)?,
            Kind::Paths(quantifier, path) => {
                let negated = *quantifier == Quantifier::Forall;
                let some =
                    if self.any_paths { ltl::starts(self, path, negated)? } else { self.on_some_run(path, negated)? };
                if negated { model.not(&some)? } else { some }
            }
            connective => {
                let parts = formula.parts().into_iter().map(|part| self.states(part)).collect::<Result<Vec<_>>>()?;
                connect(model, connective, &parts)?
            }
        };
        self.known.insert(formula.id(), (formula.clone(), states.clone()));
        Ok(states)
    }

    /// The states where a fair run starts on which one temporal operator holds or, if `negated`, fails.
    fn on_some_run(&mut self, path: &Formula, negated: bool) -> Result<S::Set> {
        let model = &self.runs.model;
        let mut parts = Vec::new();
        for part in path.parts() {
            parts.push(self.states(part).and_then(|set| if negated { model.not(&set) } else { Ok(set) })?);
        }
        let until = |hold: &S::Set, goal: &S::Set| model.reach_back(&model.and(goal, &self.fair)?, hold);
        match (path.kind(), negated) {
            (Kind::Unary(Unary::Next, _), _) => model.pre(&model.and(&parts[0], &self.fair)?),
            (Kind::Unary(Unary::Finally, _), false) | (Kind::Unary(Unary::Globally, _), true) => {
                until(&model.all(), &parts[0])
            }
            (Kind::Unary(Unary::Globally, _), false) | (Kind::Unary(Unary::Finally, _), true) => {
                self.for_ever(&parts[0])
            }
            (Kind::Binary(Binary::Until, ..), false) | (Kind::Binary(Binary::Release, ..), true) => {
                until(&parts[0], &parts[1])
            }
            (Kind::Binary(Binary::Release, ..), false) | (Kind::Binary(Binary::Until, ..), true) => {
                model.or(&until(&parts[1], &model.and(&parts[0], &parts[1])?)?, &self.for_ever(&parts[1])?)
            }
            _ => Err(Error::at(path.span(), "CTL needs one of X, F, G, U and R after a path quantifier")),
        }
    }

    /// The states where a fair run starts that stays in `within`.
    fn for_ever(&self, within: &S::Set) -> Result<S::Set> {
        let Runs { space, fair, alive, .. } = self.runs;
        self.runs.project(&fair.states(space, &space.and(&self.runs.lift(within)?, alive)?)?)
    }

    /// A fair run from `from` that stays in `within`.
    pub fn lasso(&self, from: &S::Set, within: &S::Set) -> Result<Option<Trail<S::State>>> {
        let runs = self.runs;
        Ok(runs.fair.lasso(&runs.space, &runs.lift(from)?, &runs.lift(within)?)?.map(|lasso| runs.trail(&lasso)))
    }

    /// Decides whether `formula` holds in every fair initial state. The counterexample is just a state where it fails.
    pub fn check(&mut self, formula: &Formula) -> Result<Decision<S::State>> {
        let model = &self.runs.model;
        let failing = model.minus(&model.and(&model.initial(), &self.fair)?, &self.states(formula)?)?;
        Ok(Decision::refuted_by(model.pick(&failing).map(|state| vec![state].into()), PLAN, 0))
    }

    /// SMV's `COMPUTE`: the most or fewest steps of a fair run from a state in `from` to the next in `to`.
    pub fn delay(&mut self, extremum: Extremum, from: &Formula, to: &Formula) -> Result<Decision<S::State>> {
        let model = &self.runs.model;
        let live = model.and(&model.reachable()?, &self.fair)?;
        let (from, to) = (model.and(&self.states(from)?, &live)?, model.and(&self.states(to)?, &live)?);
        let waiting = model.minus(&live, &to)?;
        let (answer, trail) = if extremum == Extremum::Max && (model.is_empty(&from) || model.is_empty(&to)) {
            (Answer::NoValue, None)
        } else if extremum == Extremum::Min {
            let path = model.shortest_path(&from, &to, &live)?;
            (
                path.as_ref().map_or(Answer::Unbounded, |path| Answer::Value(path.len() as u64 - 1)),
                path.map(Trail::from),
            )
        } else {
            self.longest_wait(&from, &to, &waiting)?
        };
        let trail = trail.map(|trail| from_initial(model, trail)).transpose()?;
        Ok(Decision { answer, trail, plan: PLAN, monitor_states: 0 })
    }

    fn longest_wait(&self, from: &S::Set, to: &S::Set, waiting: &S::Set) -> Result<(Answer, Option<Trail<S::State>>)> {
        let model = &self.runs.model;
        let starts = model.and(from, waiting)?;
        let waits = model.reach(&starts, waiting)?;
        // A loop that a fair run must leave at some time still lets it wait as long as it likes.
        if let Some(lasso) = crate::search::FairSets::default().lasso(model, &starts, &waits)? {
            return Ok((Answer::Unbounded, Some(Trail { loop_start: Some(lasso.loop_start), ..lasso.states.into() })));
        }
        match extreme_path(model, Extremum::Max, [&starts, &model.pre(to)?, &waits, &waits])? {
            (answer, Some(mut trail)) => {
                let last = model.singleton(&trail.states[trail.states.len() - 1])?;
                trail.states.extend(model.pick(&model.and(&model.post(&last)?, to)?));
                Ok((answer, Some(trail)))
            }
            (_, None) => Ok((Answer::Value(0), model.pick(from).map(|state| vec![state].into()))),
        }
    }
}
