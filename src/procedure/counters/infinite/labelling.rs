//! CTL on a counter program: labelling each location with a Presburger set, innermost formula first.
//!
//! `E U` is acceleration backwards, and `EG` is that on the program's [`Lassos`]. With one counter both end. On other
//! programs the sets are exact if they are found at all. A variable that the formula binds is a counter that never changes.

use super::lassos::Lassos;
use crate::base::{Error, HashMap, Result, State, Stop};
use crate::engine::{MonitorOptions, Trail};
use crate::evidence::{Beyond, Examiner, Labels, Rereading};
use crate::logic::{self, Binary, Kind, Quantifier, Unary};
use crate::model::counters::{Move, Path, Program, Step};
use crate::procedure::counters::acceleration::{preimage, reachable, reversed};
use crate::procedure::counters::cubes::cubes;
use crate::procedure::counters::flat::connect;
use crate::procedure::counters::product::fair_runs::{FairProduct, Marks};
use crate::procedure::counters::safety::race::reach;
use crate::procedure::counters::verdict::Verdict;
use crate::solver::arithmetic::{Formula, Int, Point, Variable};

/// The values of the counters at each location.
type Set = Vec<Formula>;

/// What one temporal operator asks of a fair run.
enum Demand {
    Next(Set),
    /// To stay in `hold` up to a state of `goal`, or if it `may_wait` for ever.
    Until {
        hold: Set,
        goal: Set,
        may_wait: bool,
    },
}

pub struct Labelling<'a> {
    /// With no formula in it.
    product: FairProduct<'a>,
    /// That of the product, with the bound variables.
    program: Program,
    /// The states where a fair run starts.
    fair: Set,
    known: HashMap<usize, (logic::Formula, Set)>,
}

fn each(a: &Set, b: &Set, combine: impl Fn(&Formula, &Formula) -> Formula) -> Set {
    a.iter().zip(b).map(|(a, b)| combine(a, b)).collect()
}

/// The states of `program` that have a run to its goal.
fn before_goal(program: &Program) -> Result<Set> {
    let domain = program.domain();
    let sites = program.locations.iter().map(|site| (&site.goal & &domain, Formula::constant(false))).collect();
    let back = |edge: &Move| reversed(&Move { guard: &edge.guard & &domain, ..edge.clone() }, program.counters);
    reachable(&Program::new(program.natural.clone(), sites, program.edges.iter().map(back).collect::<Result<_>>()?)?)
}

impl<'a> Labelling<'a> {
    /// It `is_total` if a fair run is known to start in each reachable state, and `binds` if the formula does.
    pub fn new(product: FairProduct<'a>, is_total: bool, binds: bool) -> Result<Self> {
        let mut program = product.program.clone();
        if binds {
            if program.edges.iter().any(|edge| edge.choices(program.counters) > 0) {
                return Err(Stop::GaveUp.into());
            }
            program.counters += product.lowering.machine.bound_levels;
            program.natural.resize(program.counters, false);
        }
        let fair = vec![Formula::constant(true); program.locations.len()];
        let mut labelling = Self { product, program, fair, known: HashMap::default() };
        if !is_total {
            labelling.fair = labelling.for_ever(&labelling.fair)?;
        }
        Ok(labelling)
    }

    /// Whether a fair run starts in some initial state.
    pub fn has_run(&self) -> Result<bool> {
        Ok(self.initial_state(&self.fair)?.is_some())
    }

    /// A fair initial state where `formula` is false.
    pub fn refute(&mut self, formula: &logic::Formula) -> Result<Option<State>> {
        let holding = self.states(formula)?;
        self.initial_state(&each(&self.fair, &holding, |fair, holding| fair & !holding))
    }

    fn initial_state(&self, set: &Set) -> Result<Option<State>> {
        let FairProduct { lowering, places, .. } = &self.product;
        for (location, site) in self.program.starts() {
            if let Some(point) = (&site.initial & &set[location]).sample()? {
                return Ok(Some(lowering.machine.state(&lowering.point(places[location], &point))));
            }
        }
        Ok(None)
    }

    /// The counter for the variable that a formula binds at `level`.
    fn bound(&self, level: usize) -> Variable {
        Variable::new(self.product.program.counters + level)
    }

    fn states(&mut self, formula: &logic::Formula) -> Result<Set> {
        if let Some((_, known)) = self.known.get(&formula.id()) {
            return Ok(known.clone());
        }
        let states = match formula.kind() {
            Kind::Atom(atom) if !atom.on_step => {
                let FairProduct { lowering, places, .. } = &self.product;
                let (holds, first) = (&lowering.machine.atom(atom.id).holds, lowering.machine.bound(0).index());
                let image = |place, it: Variable| match it.index().checked_sub(first) {
                    Some(level) => self.bound(level).into(),
                    None => lowering.term(place, &it.into()),
                };
                places.iter().map(|&place| holds.substitute(|it| Some(image(place, it)))).collect()
            }
            Kind::Paths(quantifier, path) => {
                let is_negated = *quantifier == Quantifier::Forall;
                let demand = self.demand(path, is_negated)?;
                self.meeting(&demand)?.into_iter().map(|some| if is_negated { !some } else { some }).collect()
            }
            kind => {
                let parts = formula.parts().into_iter().map(|part| self.states(part)).collect::<Result<Vec<_>>>()?;
                let at = |location: usize| {
                    let (parts, variable) =
                        (Vec::from_iter(parts.iter().map(|it| it[location].clone())), |it: &logic::Bound| {
                            [self.bound(it.id.index())]
                        });
                    match kind {
                        Kind::Quantified(Quantifier::Forall, bound, _) => {
                            Formula::forall(variable(bound), Formula::all(parts)).eliminated()
                        }
                        Kind::Quantified(_, bound, _) | Kind::Freeze(bound, ..) => {
                            Formula::all(parts).project(&variable(bound))
                        }
                        Kind::Atom(_) => Err(Stop::GaveUp.into()),
                        _ if formula.is_boolean() => Ok(connect(formula, parts)),
                        _ => Err(Stop::GaveUp.into()),
                    }
                };
                (0..self.fair.len()).map(at).collect::<Result<Set>>()?
            }
        };
        self.known.insert(formula.id(), (formula.clone(), states.clone()));
        Ok(states)
    }

    /// What it takes for `path` to hold or, if it `is_negated`, to fail.
    fn demand(&mut self, path: &logic::Formula, is_negated: bool) -> Result<Demand> {
        let mut parts = Vec::<Set>::new();
        for part in path.parts() {
            parts.push(self.states(part)?.into_iter().map(|it| if is_negated { !it } else { it }).collect());
        }
        let constant = |value| vec![Formula::constant(value); self.fair.len()];
        let fair = |set: &Set| each(set, &self.fair, |a, b| a & b);
        let until = |hold: &Set, goal: &Set, may_wait| Demand::Until { hold: hold.clone(), goal: fair(goal), may_wait };
        Ok(match (path.kind(), is_negated) {
            (Kind::Unary(Unary::Next, _), _) => Demand::Next(fair(&parts[0])),
            (Kind::Unary(Unary::Finally, _), false) | (Kind::Unary(Unary::Globally, _), true) => {
                until(&constant(true), &parts[0], false)
            }
            (Kind::Unary(Unary::Globally | Unary::Finally, _), _) => until(&parts[0], &constant(false), true),
            (Kind::Binary(Binary::Until, ..), false) | (Kind::Binary(Binary::Release, ..), true) => {
                until(&parts[0], &parts[1], false)
            }
            (Kind::Binary(Binary::Release | Binary::Until, ..), _) => {
                until(&parts[1], &each(&parts[0], &parts[1], |a, b| a & b), true)
            }
            _ => return Err(Stop::GaveUp.into()),
        })
    }

    /// The states where a run starts that meets `demand`.
    fn meeting(&self, demand: &Demand) -> Result<Set> {
        let program = &self.program;
        let states = match demand {
            Demand::Next(goal) => {
                let before = |(_, edge): (_, &Move)| preimage(edge, &goal[edge.to], program.counters);
                let at = |location| program.leaving(location).map(before).collect::<Result<Vec<_>>>().map(Formula::any);
                (0..goal.len()).map(at).collect::<Result<_>>()?
            }
            Demand::Until { hold, goal, may_wait } => {
                let arriving = before_goal(&self.within(hold, goal)?)?;
                if *may_wait { each(&arriving, &self.for_ever(hold)?, |a, b| a | b) } else { arriving }
            }
        };
        states.iter().map(|it| it.simplified_within(&program.domain())).collect()
    }

    /// The program whose steps start in `hold`, with that `goal`. The origin of each edge is one of the product's.
    fn within(&self, hold: &Set, goal: &Set) -> Result<Program> {
        let mut edges = Vec::new();
        for (at, edge) in self.program.edges.iter().enumerate() {
            for guard in (&edge.guard & &hold[edge.from]).simplified()?.disjuncts() {
                edges.extend(cubes(guard)?.into_iter().map(|guard| Move { guard, origin: Some(at), ..edge.clone() }));
            }
        }
        // It starts anywhere, or a counter would seem natural that only the steps outside `hold` make negative.
        let sites = goal.iter().map(|goal| (Formula::constant(true), goal.clone()));
        Program::new(self.program.natural.clone(), sites.collect(), edges)
    }

    /// The runs that stay in `hold`, and their fair lassos.
    fn lassos(&self, hold: &Set) -> Result<(Program, Lassos)> {
        let program = self.within(hold, &vec![Formula::constant(false); hold.len()])?;
        let marks = program.edges.iter().filter_map(|edge| Some(self.product.marks[edge.origin?].clone()));
        let lassos = Lassos::new(&program, &marks.collect::<Vec<Marks>>())?;
        if lassos.is_complete { Ok((program, lassos)) } else { Err(Stop::GaveUp.into()) }
    }

    /// The states where a fair run starts that stays in `hold`.
    fn for_ever(&self, hold: &Set) -> Result<Set> {
        let states = before_goal(&self.lassos(hold)?.1.program)?;
        let without_copies = |set: &Formula| set.substitute(|it| (!self.program.is_counter(it)).then(|| 0.into()));
        Ok(states[..hold.len()].iter().map(without_copies).collect())
    }

    /// A location of `state`, and its counters.
    fn find(&self, state: &State) -> Result<(usize, Point)> {
        let FairProduct { lowering, places, .. } = &self.product;
        let point = lowering.machine.point(state);
        let location = lowering.control.location_of(&point).and_then(|place| places.iter().position(|&it| it == place));
        let counters = Point(lowering.counters.iter().map(|&it| point[it].clone()).collect());
        Ok((location.ok_or_else(|| Error::internal("a state has no location"))?, counters))
    }

    /// `path`, which is one of `program`, by the edges of the product.
    fn restore(program: &Program, path: &mut Path) {
        let steps = path.legs.iter_mut().flat_map(|leg| &mut leg.steps);
        steps.for_each(|Step { edge, .. }| *edge = program.edges[*edge].origin.unwrap_or(*edge));
    }
}

/// A run of `program` to its goal from `point` at `location`, where it is known to have one.
fn path_from(program: &Program, location: usize, point: &Point) -> Result<Path> {
    let mut program = program.clone();
    let here = Formula::all(program.variables().map(|it| Formula::equal(it, &point[it])));
    for (at, site) in program.locations.iter_mut().enumerate() {
        site.initial = &here & Formula::constant(at == location);
    }
    match reach(&program)?.0 {
        Verdict::Reached { path, .. } => Ok(path),
        Verdict::Unreachable(_) => Err(Error::internal("a state is wrongly labelled")),
    }
}

impl Beyond for Labelling<'_> {
    fn reread(&mut self, _: &Examiner, _: &Rereading, _: bool) -> Result<crate::evidence::Verdict> {
        Err(Error::internal("a labelling is asked about an interval"))
    }

    fn monitor_options(&self) -> MonitorOptions {
        MonitorOptions::default()
    }
}

impl Labels for Labelling<'_> {
    fn holds(&mut self, formula: &logic::Formula, state: &State) -> Result<bool> {
        let (location, point) = self.find(state)?;
        Ok(self.states(formula)?[location].holds(&point))
    }

    fn onward(&mut self, quantified: &logic::Formula, value: bool, from: &State) -> Result<Trail<State>> {
        let ((location, point), demand) = (self.find(from)?, self.demand(quantified.parts()[0], !value)?);
        let path = match &demand {
            Demand::Next(goal) => {
                let mut steps = Vec::new();
                for (at, edge) in self.program.leaving(location) {
                    let choices = (&edge.guard & edge.before(&goal[edge.to]))
                        .substitute(|it| point.0.get(it.index()).map(Into::into));
                    let chosen = |choice: Point| {
                        (0..edge.choices(point.0.len())).map(|at| choice[self.bound(at)].clone()).collect::<Vec<Int>>()
                    };
                    steps.extend(choices.sample()?.map(|choice| Step { edge: at, chosen: chosen(choice) }));
                }
                steps.truncate(1);
                Path::new(location, point, steps)
            }
            Demand::Until { hold, may_wait: true, .. } if self.for_ever(hold)?[location].holds(&point) => {
                let (program, lassos) = self.lassos(hold)?;
                let mut pump = lassos.pump(&path_from(&lassos.program, location, &point)?).ok_or(Stop::GaveUp)?;
                Self::restore(&program, &mut pump.path);
                return self.product.trail(&pump);
            }
            Demand::Until { hold, goal, .. } => {
                let program = self.within(hold, goal)?;
                let mut path = path_from(&program, location, &point)?;
                Self::restore(&program, &mut path);
                path
            }
        };
        Ok(self.product.lowering.walk(&self.program, self.product.places[location], &path, |_, _| ())?.finish())
    }
}
