//! Which fold a property gets, and what it comes to on one run.

use num_rational::Ratio;

use super::cases::cases;
use super::chain;
use super::search::{Goal, ORIGIN, Search};
use super::signals::{Circuit, Signals};
use super::sweep::{Front, Scratch, Sweep};
use super::tally::{Aim, Measured, Tally};
use super::weights::Weights;
use super::windows::{Slider, Window};
use crate::base::budget::{self, tuning};
use crate::base::{AtomId, Error, Result};
use crate::engine::{Answer, Engine};
use crate::logic::core::Core;
use crate::logic::{Claim, Expect, Needs, Objective};
use crate::model::{Log, is_set};
use crate::monitor::{Follower, Future, Probe, Surroundings};
use crate::procedure::problem::Problem;

enum Method {
    Signals(Circuit),
    Windows(Vec<Window>),
    /// Windows, with the divisor of their weights. They go over the run several times.
    Ratio(Vec<Window>, Weights),
    Sweep(Sweep),
    /// With the probe of each atom.
    Chain(Vec<(AtomId, Probe)>),
}

/// How one property is folded, on every run.
pub struct Plan {
    pub claim: Claim,
    follower: Follower,
    method: Method,
    goal: Option<Goal>,
    aim: Aim,
    /// Whether the first state is a stretch by itself.
    sees_origin: bool,
    values: Vec<bool>,
    scratch: Scratch,
    /// Why it has no answer, if it has given up.
    pub obstacle: Option<String>,
}

enum Memory {
    Signals(Signals),
    Windows(Vec<Slider>),
    Sweep(Front),
    /// The length and the kind of each stretch.
    Stretches(Vec<(u64, u32)>),
}

/// One property on one run.
pub struct Lane {
    /// How far it has been folded.
    pub position: u64,
    pub tally: Tally,
    memory: Memory,
}

/// The interval of one run that refutes a claim, shows it, or attains its bound.
#[derive(Clone, Copy)]
pub struct Found {
    pub interval: (u64, u64),
    /// The states of the run that it takes to show that.
    pub length: u64,
    /// The value of a bound.
    pub value: Ratio<i128>,
}

impl Plan {
    /// The plan for `claim`. If it `lists`, it finds every violation, and for a bound what is past `expect`.
    pub fn new(problem: &Problem, log: &Log, claim: &Claim, expect: Option<Expect>, lists: bool) -> Result<Self> {
        let (mut goal, mut aim) = (None, Aim { is_greatest: false, listed_above: lists.then_some(-1) });
        let (follower, method) = if let Claim::Ltl(formula) = claim {
            let mut follower = Follower::new(Core::new(false));
            let circuit = Circuit::new(formula, &mut follower)?;
            (follower, Method::Signals(circuit))
        } else {
            let mut search = Search::new(log, claim, expect, problem.method.strict, lists)?;
            let is_free = problem.method.engine == Engine::Auto || matches!(claim, Claim::Invariant(_));
            let mut chosen = if is_free { windows(&search)? } else { None };
            if is_free && chosen.is_none() {
                chosen = Sweep::new(&mut search)?.map(|(follower, sweep)| (follower, Method::Sweep(sweep)));
            }
            (goal, aim) = (search.goal, search.aim);
            chosen.map_or_else(|| ticks(problem, claim), Ok)?
        };
        if matches!(method, Method::Chain(_))
            && (aim.listed_above.is_some() || goal.as_ref().is_some_and(|it| it.limit.is_some()))
        {
            let error = Error::at(claim.formulas()[0].span(), "only the first violation of this property can be found");
            return Err(error.with_help("it needs the general engines, which do not list them all"));
        }
        let (sees_origin, (values, scratch, obstacle)) =
            (follower.atoms().any(|atom| atom == ORIGIN), Default::default());
        Ok(Self { claim: claim.clone(), follower, method, goal, aim, sees_origin, values, scratch, obstacle })
    }

    /// What results call its method.
    pub fn name(&self) -> &'static str {
        match self.method {
            Method::Signals(_) => "signals",
            Method::Windows(_) | Method::Ratio(..) => "windows",
            Method::Sweep(_) => "sweep",
            Method::Chain(_) => "chain",
        }
    }

    /// How many states its monitors have had.
    pub fn states(&self) -> usize {
        self.follower.states()
    }

    /// The log's atoms that it asks about.
    pub fn atoms(&self) -> impl Iterator<Item = AtomId> {
        self.follower.atoms().filter(|&atom| atom != ORIGIN)
    }

    /// Whether each violation is found at the state where it ends.
    pub fn is_prompt(&self) -> bool {
        match &self.method {
            Method::Signals(circuit) => circuit.horizon() == 0,
            Method::Windows(_) | Method::Sweep(_) => !self.follower.looks_ahead,
            Method::Ratio(..) | Method::Chain(_) => false,
        }
    }

    /// Whether nothing that comes later in the run of `lane` can matter.
    pub fn is_settled(&self, lane: &Lane) -> bool {
        lane.tally.is_final(&self.aim)
    }

    /// A lane at the start of a run.
    pub fn lane(&self) -> Lane {
        let memory = match &self.method {
            Method::Signals(circuit) => Memory::Signals(circuit.signals()),
            Method::Windows(windows) => Memory::Windows(windows.iter().map(Window::slider).collect()),
            Method::Sweep(sweep) if !self.follower.looks_ahead => Memory::Sweep(sweep.front()),
            _ => Memory::Stretches(Vec::new()),
        };
        Lane { position: 0, tally: Tally::default(), memory }
    }

    /// Folds the states up to just before `end`, whose atoms are as in `letter`.
    #[inline(always)]
    pub fn fold(&mut self, lane: &mut Lane, end: u64, letter: &[u64]) -> Result<()> {
        while lane.position < end && !lane.tally.is_final(&self.aim) && self.obstacle.is_none() {
            self.fold_stretch(lane, if lane.position == 0 && self.sees_origin { 1 } else { end }, letter)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn fold_stretch(&mut self, lane: &mut Lane, end: u64, letter: &[u64]) -> Result<()> {
        let (start, aim, tally) = (std::mem::replace(&mut lane.position, end), &self.aim, &mut lane.tally);
        self.follower.evaluate(&mut self.values, |atom| if atom == ORIGIN { start == 0 } else { is_set(letter, atom) });
        let (stretch, values) = ((start as i64, end as i64), &self.values[..]);
        match (&self.method, &mut lane.memory) {
            (Method::Signals(circuit), Memory::Signals(signals)) => {
                circuit.fold(signals, stretch.1, values, aim, tally)
            }
            (Method::Windows(windows), Memory::Windows(sliders)) => {
                windows
                    .iter()
                    .zip(sliders)
                    .for_each(|(window, slider)| window.fold(slider, stretch, values, aim, tally));
            }
            (Method::Sweep(sweep), Memory::Sweep(front)) => {
                let tools = (&mut self.follower, &mut Future::default(), &mut self.scratch);
                self.obstacle = (!sweep.fold(tools, front, stretch, values, (aim, tally))?).then(restless);
            }
            (_, Memory::Stretches(stretches)) => stretches.push((end - start, self.follower.kind(values))),
            _ => return Err(Error::internal("a lane is not of its plan")),
        }
        Ok(())
    }

    /// Lets the tally have all that is certain so far. If `is_end`, the run has no more states.
    pub fn flush(&self, lane: &mut Lane, is_end: bool) {
        if let (Method::Signals(circuit), Memory::Signals(signals)) = (&self.method, &mut lane.memory)
            && !lane.tally.is_final(&self.aim)
        {
            circuit.flush(signals, is_end, &self.aim, &mut lane.tally);
        }
    }

    /// What was found on a run of `length` states that has ended.
    pub fn conclude(&mut self, problem: &Problem, log: &Log, lane: &mut Lane, length: u64) -> Result<Option<Found>> {
        let stretches =
            if let Memory::Stretches(stretches) = &mut lane.memory { std::mem::take(stretches) } else { Vec::new() };
        let (sign, constant) = self.goal.as_ref().map_or((0, 0), |goal| (goal.sign, goal.constant));
        let (mut divisor, mut horizon) = (1, 0);
        match &self.method {
            _ if self.obstacle.is_some() => {}
            Method::Signals(circuit) => horizon = circuit.horizon(),
            Method::Windows(_) => {}
            Method::Ratio(windows, below) => match self.greatest_ratio(windows, below, &stretches, length)? {
                Some(found) => (lane.tally, divisor) = found,
                None => self.obstacle = Some("the ratio has too many digits".into()),
            },
            Method::Sweep(sweep) => {
                let (mut future, mut front) = (Future::new(&stretches), sweep.front());
                for (index, (stretch, kind)) in placed(&stretches).enumerate() {
                    future.index = index;
                    self.values.splice(.., self.follower.values(kind).iter().copied());
                    let tools = (&mut self.follower, &mut future, &mut self.scratch);
                    if !sweep.fold(tools, &mut front, stretch, &self.values, (&self.aim, &mut lane.tally))? {
                        self.obstacle = Some(restless());
                        break;
                    }
                }
            }
            Method::Chain(_) if length > tuning().log_chain => {
                let most = tuning().log_chain;
                self.obstacle = Some(format!(
                    "it has to be checked tick by tick, and a run has more than {most}; try a longer --tick"
                ));
            }
            Method::Chain(atoms) => {
                let held =
                    |kind| atoms.iter().filter(|it| it.1.holds(self.follower.values(kind))).map(|it| it.0).collect();
                let (answer, shown) = chain::decide(
                    problem,
                    log,
                    &self.claim,
                    stretches.iter().map(|&(ticks, kind)| (ticks, held(kind))),
                )?;
                let value = match answer {
                    Answer::Value(bound) => Ratio::new((*bound.value.numer()).into(), (*bound.value.denom()).into()),
                    Answer::Unknown(reason) => return Ok(self.obstacle.replace(reason).and(None)),
                    _ => Ratio::ZERO,
                };
                return Ok(shown.map(|((start, end), length)| Found {
                    interval: (start as u64, end as u64),
                    length: length as u64,
                    value,
                }));
            }
        }
        Ok(lane.tally.best.map(|Measured { start, end, value }| {
            let end = (end.saturating_add(horizon) as u64).min(length - 1);
            Found {
                interval: (start as u64, end),
                length: end + 1,
                value: Ratio::new(sign * (value + constant), divisor),
            }
        }))
    }

    /// Dinkelbach's method: an interval has a ratio above p / q just if q times its dividend less p times its divisor
    /// is above 0. Gives a tally of dividends, and the divisor of its best. None if the numbers grow too large.
    fn greatest_ratio(
        &self,
        windows: &[Window],
        below: &Weights,
        stretches: &[(u64, u32)],
        length: u64,
    ) -> Result<Option<(Tally, i128)>> {
        let Some((Goal { constant, limit, .. }, any)) = self.goal.as_ref().zip(windows.first()) else {
            return Ok(Some((Tally::default(), 1)));
        };
        let beyond = |(p, q): (i128, i128), floor: Option<i128>| {
            let weights = Weights([any.weights.times(q, length)?.0, below.times(-p, length)?.0].concat());
            let aim = Aim { is_greatest: true, listed_above: floor.map(|floor| floor - q * constant) };
            let mut tally = Tally::default();
            for window in windows.iter().map(|window| window.with_weights(weights.clone())) {
                let mut slider = window.slider();
                placed(stretches).for_each(|(stretch, kind)| {
                    window.fold(&mut slider, stretch, self.follower.values(kind), &aim, &mut tally)
                });
            }
            Some(tally)
        };
        let total = |weights: &Weights, it: Measured| -> i128 {
            let part = |((start, end), kind): ((i64, i64), u32)| {
                let (each, last) = weights.of(self.follower.values(kind));
                each * i128::from((end.min(it.end + 1) - start.max(it.start)).max(0))
                    + if (start..end).contains(&it.end) { last } else { 0 }
            };
            placed(stretches).map(part).sum()
        };
        let (mut ratio, mut best) = ((0, 1), None);
        loop {
            budget::tick(4 * stretches.len())?;
            let Some(tally) = beyond(ratio, None) else { return Ok(None) };
            let Some(found) = tally.best.filter(|it| best.is_none() || it.value + ratio.1 * constant > 0) else {
                break;
            };
            let value = total(&any.weights, found);
            (ratio, best) = ((value + constant, total(below, found)), Some(Measured { value, ..found }));
        }
        let past = |(limit, is_allowed): (crate::logic::Rational, bool)| {
            beyond(((*limit.numer()).into(), (*limit.denom()).into()), Some(i128::from(is_allowed) - 1))
        };
        Ok(limit.map_or(Some(Tally::default()), past).map(|tally| (Tally { best, ..tally }, ratio.1)))
    }
}

fn restless() -> String {
    format!("its monitor has not come to rest after {} ticks of one row; try a longer --tick", tuning().log_steps)
}

/// Each of `stretches` with where it starts and ends.
fn placed(stretches: &[(u64, u32)]) -> impl Iterator<Item = ((i64, i64), u32)> {
    stretches.iter().scan(0, |end, &(ticks, kind)| Some(((std::mem::replace(end, *end + ticks as i64), *end), kind)))
}

/// The windows for `search`, if it has some.
fn windows(search: &Search) -> Result<Option<(Follower, Method)>> {
    let Some(cases) = cases(search, search.sought) else { return Ok(None) };
    let mut follower = Follower::new(search.core.clone());
    let weights = search.weights.compile(&mut follower)?;
    let windows = cases.iter().map(|case| Window::new(case, &weights, search.goal.is_some(), &mut follower));
    let Some(windows) = windows.collect::<Result<Option<Vec<_>>>>()? else { return Ok(None) };
    let method = match search.goal.as_ref().and_then(|goal| goal.divisor.as_ref()) {
        Some(divisor) => Method::Ratio(windows, divisor.compile(&mut follower)?),
        None => Method::Windows(windows),
    };
    Ok(follower.is_plain().then_some((follower, method)))
}

/// The method that keeps the atoms of `claim` for each tick.
fn ticks(problem: &Problem, claim: &Claim) -> Result<(Follower, Method)> {
    let has_value = if let Claim::Bound { objective: Objective::Value(number), .. } = claim {
        Some(Log::has_value(number))
    } else {
        None
    };
    let atoms = Needs::of_formulas(claim.formulas().into_iter().chain(&has_value), problem.method.semantics).atoms();
    let mut follower = Follower::new(Core::new(false));
    let probes = atoms.into_iter().map(|atom| Ok((atom, follower.atom(atom)?))).collect::<Result<_>>()?;
    Ok((follower, Method::Chain(probes)))
}
