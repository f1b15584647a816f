//! CTL and CTL*: labelling the states with each state formula, innermost first. CTL is linear in the model.

use std::sync::Arc;

use super::bounds::{extreme_path, from_initial};
use super::decision::{Answer, Decision, Trail};
use super::plan::LABELLING;
use super::runs::Runs;
use super::sets::{connect, is_reached};
use crate::base::{Error, HashMap, Result, budget};
use crate::logic::{Binary, Extremum, Formula, Kind, Quantifier, Unary};
use crate::search::Searchable;

/// Gives the states where a fair run starts on which a path formula holds or, if told so, fails.
type PathFormulas<S> = fn(&mut Labelling<S>, &Formula, bool) -> Result<<S as crate::search::Space>::Set>;

/// The states of a model where state formulas hold.
pub struct Labelling<S: Searchable> {
    /// The runs that path quantifiers range over.
    pub runs: Arc<Runs<S>>,
    /// The states of the model where a fair run starts.
    pub fair: S::Set,
    /// For CTL*, where a path quantifier may have any formula under it.
    path_formulas: Option<PathFormulas<S>>,
    known: HashMap<usize, (Formula, S::Set)>,
}

impl<S: Searchable> Labelling<S> {
    /// With no way to decide `path_formulas`, one for CTL.
    pub fn new(runs: Arc<Runs<S>>, path_formulas: Option<PathFormulas<S>>) -> Result<Self> {
        Ok(Self { fair: runs.project(&runs.alive)?, runs, path_formulas, known: HashMap::default() })
    }

    /// The states of the model where `formula` holds.
    pub fn states(&mut self, formula: &Formula) -> Result<S::Set> {
        if let Some((_, known)) = self.known.get(&formula.id()) {
            return Ok(known.clone());
        }
        budget::tick(10)?;
        let model = &self.runs.model.clone();
        let states = match formula.kind() {
            Kind::Atom(atom) => model.atom(atom.id)?,
            Kind::Paths(quantifier, path) => {
                let negated = *quantifier == Quantifier::Forall;
                let some = self.path_formulas.unwrap_or(Self::on_some_run)(self, path, negated)?;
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
        let model = &self.runs.model.clone();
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
        let Runs { space, fair, alive, .. } = &*self.runs;
        self.runs.project(&fair.states(space, &space.and(&self.runs.lift(within)?, alive)?)?)
    }

    /// A fair run from `from` that stays in `within`.
    pub fn lasso(&self, from: &S::Set, within: &S::Set) -> Result<Option<Trail<S::State>>> {
        let runs = &self.runs;
        Ok(runs.fair.lasso(&runs.space, &runs.lift(from)?, &runs.lift(within)?)?.map(|lasso| runs.trail(&lasso)))
    }

    /// Decides whether `formula` holds in every fair initial state. The counterexample is just a state where it fails.
    pub fn check(&mut self, formula: &Formula, wants_run: bool) -> Result<Decision<S::State>> {
        if let Kind::Paths(Quantifier::Forall, path) = formula.kind()
            && let Kind::Unary(Unary::Globally, always) = path.kind()
            && !self.runs.model.searches_backwards()
        {
            let fails = self.fails_somewhere(always)?;
            if !fails || !wants_run {
                return Ok(Decision::without_run(fails, LABELLING));
            }
        }
        let model = &self.runs.model.clone();
        let failing = model.minus(&model.and(&model.initial(), &self.fair)?, &self.states(formula)?)?;
        Ok(Decision::of_search(model.pick(&failing).map(|state| vec![state].into()), LABELLING, 0))
    }

    /// Whether a fair run comes to a state where `formula` is false. With the reachable states known, that takes no search.
    fn fails_somewhere(&mut self, formula: &Formula) -> Result<bool> {
        let holding = self.states(formula)?;
        is_reached(&self.runs.model, &self.runs.model.minus(&self.fair, &holding)?)
    }

    /// SMV's `COMPUTE`: the most or fewest steps of a fair run from a state in `from` to the next in `to`.
    pub fn delay(&mut self, extremum: Extremum, from: &Formula, to: &Formula) -> Result<Decision<S::State>> {
        let model = &self.runs.model.clone();
        let live = model.and(&model.reachable()?, &self.fair)?;
        let (from, to) = (model.and(&self.states(from)?, &live)?, model.and(&self.states(to)?, &live)?);
        let waiting = model.minus(&live, &to)?;
        let (answer, trail) = if extremum == Extremum::Max && (model.is_empty(&from) || model.is_empty(&to)) {
            (Answer::NoValue, None)
        } else if extremum == Extremum::Min {
            let path = model.shortest_path(&from, &to, &live)?;
            (path.as_ref().map_or(Answer::Unbounded, |path| Answer::count(path.len() - 1)), path.map(Trail::from))
        } else {
            self.longest_wait(&from, &to, &waiting)?
        };
        let trail = trail.map(|trail| from_initial(model, trail)).transpose()?;
        Ok(Decision::new(answer, trail, LABELLING))
    }

    fn longest_wait(&self, from: &S::Set, to: &S::Set, waiting: &S::Set) -> Result<(Answer, Option<Trail<S::State>>)> {
        let model = &self.runs.model.clone();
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
            (_, None) => Ok((Answer::count(0), model.pick(from).map(|state| vec![state].into()))),
        }
    }
}
