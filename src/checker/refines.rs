//! Whether one model refines another: whether the other simulates it, over the names that they share.

use super::check::check;
use super::options::Options;
use crate::base::{AtomId, Error, Limits, Result, Run, Source, State, Stop, budget};
use crate::engine::{Answer, dead_ends, run_to};
use crate::logic::{Atom, Spec};
use crate::model::{Model, Value};
use crate::reduce::Pair;
use crate::search::Space;
use crate::search::symbolic::{CommonOrder, Distinction, Game, Pairs, Unlike};

/// How a concrete model compares with an abstract one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Refinement {
    /// The names that they are compared by.
    pub shared: Vec<String>,
    /// The names that both have and that are not compared, since in one they are inputs or read an input or `next`.
    pub uncompared: Vec<String>,
    /// What came of it.
    pub simulation: Simulation,
}

/// Whether the abstract model simulates the concrete one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Simulation {
    /// It does. So each universal property of the shared names that it has, the concrete model has too.
    Exists {
        /// A shortest run of the concrete model to a dead end. If there is one, that is so only of the properties of
        /// finite runs: a model that stops is simulated by any.
        dead_end: Option<Run>,
    },
    /// It cannot even follow this run of the concrete model, though it can every shorter one.
    Unfollowed {
        /// The run.
        run: Run,
        /// Values of its last state that the abstract model cannot have together then. None, if that has no step at all.
        unmatched: Vec<(String, Value)>,
    },
    /// It follows each run, but must choose sooner. This property, as `-f` takes it, holds on it and fails on the
    /// concrete model. It is universal CTL, or where dead ends or fairness would blur that, the same in HS.
    Distinguished(String),
    /// It does not, but a limit ended the search for what tells them apart.
    Unexplained(Stop),
    /// A limit was reached.
    Unknown(Stop),
    /// One of the models has a fault, such as a value out of range.
    Faulty {
        /// Whether that is the abstract one, to which any run of the error then belongs.
        is_abstract: bool,
        /// The fault.
        error: Error,
    },
}

/// Decides whether `abstraction` simulates `concrete` over the variables, definitions and propositions that both have,
/// less those that are `ignored` or are parts of those. Their specs play no part.
///
/// The models are taken as written: a dead end has no step, and the unfair runs of `concrete` count too. It is an error
/// if `abstraction` has a fairness constraint, if no name is shared, or if one has types that cannot be compared.
pub fn refines(concrete: &Model, abstraction: &Model, ignored: &[String], limits: &Limits) -> Result<Refinement> {
    [concrete, abstraction].iter().try_for_each(|model| model.0.refuse_plans("`refines`"))?;
    if let Some(test) = abstraction.fairness().tests().next() {
        let message = "the abstract model has a fairness constraint, which a simulation need not meet";
        return Err(Error::at(test.span(), message).with_help(
            "take it out, and make it a premise of the LTL properties that need it: `G F fair -> ...` carries over",
        ));
    }
    limits.enforce(|| {
        let models = [concrete, abstraction];
        let pair = Pair::new(models, ignored)?;
        let simulation = budget::stopped(Comparison { models, pair: &pair, limits }.decide())?;
        Ok(Refinement {
            shared: pair.shared.into_iter().map(|shared| shared.name).collect(),
            uncompared: pair.uncompared,
            simulation: simulation.unwrap_or_else(Simulation::Unknown),
        })
    })
}

struct Comparison<'a> {
    models: [&'a Model; 2],
    pair: &'a Pair,
    limits: &'a Limits,
}

/// How a formula says that something holds now, and that something holds after each step.
struct Logic {
    start: &'static str,
    now: [&'static str; 2],
    next: [&'static str; 2],
}

const CTL: Logic = Logic { start: "ctl: ", now: ["", ""], next: ["AX (", ")"] };
const HS: Logic = Logic { start: "hs: len = 1 -> ", now: ["last(", ")"], next: ["[A](len = 2 -> ", ")"] };

impl Comparison<'_> {
    fn decide(&self) -> Result<Simulation> {
        let Pair { both, moving, concrete_variables, shared, .. } = self.pair;
        let order = CommonOrder::new(both)?;
        let explore = |side: usize| {
            let space = order.explore(&moving[side]);
            space.and_then(|space| space.atom(AtomId::new(0)).map(|_| space)).map_err(|error| (side, error))
        };
        // The abstract model is the smaller, so a fault of its own is told at once.
        let spaces = match explore(1).and_then(|abstraction| Ok([explore(0)?, abstraction])) {
            Err((side, error)) => return self.faulty(side, error),
            Ok(spaces) => spaces,
        };
        let (concrete, equalities) = (spaces[0].clone(), Vec::from_iter(shared.iter().map(|shared| shared.equality)));
        let pairs = Pairs::new(&order, spaces, *concrete_variables, &equalities)?;
        let game = Game::solve(&pairs)?;
        if !game.is_won()? {
            return Ok(budget::stopped(self.explain(&game))?.unwrap_or_else(Simulation::Unexplained));
        }
        let path = run_to(&concrete, &dead_ends(&concrete)?)?;
        let run = path.map(|path| self.run(0, &Vec::from_iter(path.iter().map(|state| concrete.describe(state)))));
        Ok(Simulation::Exists { dead_end: run.transpose()? })
    }

    fn faulty(&self, side: usize, error: Error) -> Result<Simulation> {
        let Error::Input(mut diagnostic) = error else { return Err(error) };
        diagnostic.run = diagnostic.run.map(|run| self.run(side, &run.states)).transpose()?;
        Ok(Simulation::Faulty { is_abstract: side == 1, error: Error::Input(diagnostic) })
    }

    /// The run of the model at `side` that lies under `states`, confirmed on the model itself.
    fn run(&self, side: usize, states: &[State]) -> Result<Run> {
        let model = self.models[side].dynamics();
        let mut run = Run::from(Vec::from_iter(states.iter().map(|state| self.pair.state_of(side, state))));
        Error::confirm(model.is_initial(&run.states[0])?, "a run does not start in an initial state")?;
        model.replay(&mut run, &[]).map(|()| run)
    }

    fn explain(&self, game: &Game) -> Result<Simulation> {
        if let Some((mut states, last)) = game.unfollowed_run()? {
            let unmatched = self.readings(&last).collect();
            states.push(last.state);
            return Ok(Simulation::Unfollowed { run: self.run(0, &states)?, unmatched });
        }
        let distinction = game.distinction()?;
        for logic in [CTL, HS] {
            let property = format!("{}{}", logic.start, self.formula(&distinction, &logic));
            if self.answer(1, &property)? == Some(Answer::Holds) && self.answer(0, &property)? == Some(Answer::Fails) {
                return Ok(Simulation::Distinguished(property));
            }
        }
        Err(Error::internal("a formula does not tell two models apart"))
    }

    fn readings(&self, Unlike { state, names }: &Unlike) -> impl Iterator<Item = (String, Value)> {
        names.iter().map(|&name| self.pair.reading(name, state))
    }

    fn formula(&self, Distinction { now, next }: &Distinction, logic: &Logic) -> String {
        let differs = |(name, value): (String, Value)| {
            let name = Atom::named(AtomId::default(), &name).text;
            match value {
                Value::Bool(value) => format!("{}{name}", if value { "!" } else { "" }),
                value => format!("{name} != {value}"),
            }
        };
        let now = self.readings(now).map(|reading| logic.now.join(&differs(reading)));
        let parts = Vec::from_iter(now.chain(next.iter().map(|next| logic.next.join(&self.formula(next, logic)))));
        if parts.is_empty() { "false".into() } else { parts.join(" | ") }
    }

    /// What `check` says of `property` on the model at `side`, unless it refuses that, as it does CTL with a dead end.
    fn answer(&self, side: usize, property: &str) -> Result<Option<Answer>> {
        let mut model = self.models[side].clone();
        let mut reader = model.reader(Spec::default());
        reader.read_argument(&Source::argument(property))?;
        let (spec, options) = (reader.finish(), Options { limits: self.limits.clone(), ..Options::default() });
        let answer = match check(&model, &spec, &options, |_| {}) {
            Err(Error::Input(_)) => None,
            report => report?.outcomes.pop().map(|outcome| outcome.answer),
        };
        if let Some(Answer::Unknown(_)) = answer {
            Err(budget::poll().err().unwrap_or(Stop::Memory).into())
        } else {
            Ok(answer)
        }
    }
}
