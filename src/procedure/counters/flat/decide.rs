//! Each question about a flat machine, as a search among its schemas.

use std::ops::Bound::Unbounded;
use std::sync::Arc;

use super::counting;
use super::graph::{Ending, Graph, Spare, in_state};
use super::intervals::Intervals;
use super::schema::{Position, Schema};
use super::temporal::Paths;
use super::witness::{shortest, trail};
use crate::base::{AtomId, Result, State, Stop};
use crate::engine::{Answer, Deadlock, Trail, no_fair_run};
use crate::logic::{self, Claim, Extremum, Fairness, Kind, Needs, Objective, Term};
use crate::model::Dynamics;
use crate::model::counters::Machine;
use crate::procedure::problem::Problem;
use crate::procedure::question::{Finding, Goal, Question, Survey};
use crate::solver::arithmetic::{Formula, Int, Linear, Optimum, Point, Solver};

/// A flat machine, with how its properties are read.
pub struct Decider<'a> {
    pub problem: &'a Problem<'a>,
    pub machine: &'a Arc<Machine>,
    pub graph: Graph<'a>,
}

/// A run of a schema, with where its interval starts.
struct Pick<'s> {
    schema: &'s Schema,
    choice: Point,
    start: Option<Position>,
}

fn finding(trail: Option<Trail<State>>) -> Finding {
    trail.map_or(Finding::Proved, |trail| Finding::Found(Some(trail)))
}

impl Decider<'_> {
    /// Gives up on what is not a Presburger sentence.
    pub fn answer(&self, question: &Question) -> Result<Finding> {
        self.machine.refuse_faults(None)?;
        let claim = match question {
            Question::Reach(Goal::Fault(atoms)) => return self.refuse_faults(atoms).map(|()| Finding::Proved),
            Question::Reach(Goal::DeadEnd) => return self.run_to(self.graph.dead_ends()?).map(finding),
            Question::Survey(Survey::UnfairState) => return self.run_to_unfair_state().map(finding),
            _ => &question.query().ok_or(Stop::GaveUp)?.claim,
        };
        let needs = Needs::of(claim, self.problem.method.semantics);
        let sums = claim.formulas().into_iter().flat_map(logic::Formula::subformulas);
        let sums =
            sums.filter_map(|part| if let Kind::Compare(measure, _) = part.kind() { Some(measure) } else { None });
        let own = if let Claim::Bound { objective, .. } = claim { objective.measures() } else { Vec::new() };
        let mut terms = sums.chain(own).flat_map(|measure| &measure.terms);
        if terms.any(|(_, term)| matches!(term, Term::Sum(number) if number.is_unbounded)) {
            return Err(Stop::GaveUp.into());
        }
        if !needs.step_atoms.is_empty() {
            self.refuse_faults(&needs.step_atoms)?;
        }
        match claim {
            Claim::Ltl(formula) | Claim::Ctl(formula) | Claim::CtlStar(formula) => self.of_runs(formula, &needs),
            Claim::Invariant(test) => self.invariant(test),
            _ if needs.infinite_runs || !needs.stays_on_run() => Err(Stop::GaveUp.into()),
            Claim::Hs(formula) => self.of_traces(formula),
            Claim::Possible(formula) => self.possible(formula),
            Claim::Bound { extremum, objective, when } => self.bound(*extremum, objective, when),
            _ => Err(Stop::GaveUp.into()),
        }
    }

    fn intervals<'s>(&'s self, schema: &'s Schema) -> Intervals<'s> {
        Intervals::new(&self.graph, schema, self.problem.method.strict)
    }

    /// The shortest of the runs that `wanted` gives for each of `schemas`, in sets by where their interval starts.
    fn search(
        &self,
        schemas: &[Schema],
        mut wanted: impl FnMut(&Schema) -> Result<Vec<(Formula, Option<Position>)>>,
    ) -> Result<Option<Trail<State>>> {
        let mut best = None::<(Int, Pick)>;
        for schema in schemas {
            for (runs, start) in wanted(schema)? {
                if let Some((steps, choice)) = shortest(schema, &(runs & &schema.constraint))?
                    && best.as_ref().is_none_or(|best| steps < best.0)
                {
                    best = Some((steps, Pick { schema, choice, start }));
                }
            }
        }
        best.map(|(_, pick)| self.trail(&pick)).transpose()
    }

    fn trail(&self, Pick { schema, choice, start }: &Pick) -> Result<Trail<State>> {
        trail(&self.graph, schema, choice, start.as_ref())
    }

    /// A shortest finite run among those that `wanted` gives for each schema.
    fn finite_run(&self, mut wanted: impl FnMut(&Schema) -> Result<Formula>) -> Result<Option<Trail<State>>> {
        self.search(&self.graph.initial_schemas(Ending::Anywhere)?, |schema| Ok(vec![(wanted(schema)?, None)]))
    }

    fn run_to(&self, states: &Formula) -> Result<Option<Trail<State>>> {
        if states.is_empty()? {
            return Ok(None);
        }
        self.finite_run(|schema| Ok(in_state(states, &schema.sites[schema.last().site].state)))
    }

    fn refuse_faults(&self, atoms: &[AtomId]) -> Result<()> {
        let run = self.run_to(&self.machine.faulty_states(atoms)?)?;
        run.map_or(Ok(()), |run| Err(self.machine.fault_at(atoms, run.to_run())))
    }

    fn invariant(&self, test: &logic::Formula) -> Result<Finding> {
        let steps = usize::from(test.is_on_step());
        let mut trail = self.finite_run(|schema| {
            let last = schema.last();
            if steps == 0 {
                return Ok(!self.graph.test(test, schema, last.site)?);
            }
            schema.initially(|first| self.intervals(schema).some(test, false, [first, &last]))
        })?;
        if let Some(trail) = trail.as_mut().filter(|_| steps > 0) {
            trail.interval = Some((trail.states.len() - 2, trail.states.len() - 1));
        }
        Ok(finding(trail))
    }

    fn of_traces(&self, formula: &logic::Formula) -> Result<Finding> {
        let refuting = |schema: &Schema| {
            let (mut intervals, last) = (self.intervals(schema), schema.last());
            schema.initially(|first| intervals.has(formula, [first, &last], false))
        };
        self.finite_run(refuting).map(finding)
    }

    /// Each place where an interval up to `end` may start, with when it does and `formula` holds there.
    fn starts(&self, schema: &Schema, formula: &logic::Formula, end: &Position) -> Result<Vec<(Formula, Position)>> {
        let (mut intervals, mut found) = (self.intervals(schema), Vec::new());
        for start in (0..schema.sites.len()).map(|site| schema.position(site, schema.turn)) {
            let qualifies = schema.has(&start) & intervals.has(formula, [&start, end], true)?;
            found.extend((qualifies.as_constant() != Some(false)).then_some((qualifies, start)));
        }
        Ok(found)
    }

    fn possible(&self, formula: &logic::Formula) -> Result<Finding> {
        let showing = |schema: &Schema| {
            let starts = self.starts(schema, formula, &schema.last())?;
            Ok(starts.into_iter().map(|(runs, start)| (runs, Some(start))).collect())
        };
        self.search(&self.graph.initial_schemas(Ending::Anywhere)?, showing).map(finding)
    }

    /// That the machine's variable for a result is the `objective` of an interval.
    fn measured(&self, schema: &Schema, objective: &Objective, interval @ [_, end]: [&Position; 2]) -> Result<Formula> {
        let result = self.machine.result();
        let (gains, constant) = match objective {
            Objective::Value(number) => {
                let equals = &self.machine.numbers[number.exact.ok_or(Stop::GaveUp)?].equals;
                return Ok(schema.at(&in_state(equals, &schema.sites[end.site].state), end));
            }
            Objective::Measure(measure) => (measure.gains(), measure.constant),
            Objective::Ratio(..) => return Err(Stop::GaveUp.into()),
        };
        let total = counting::total(&self.graph, schema, &gains, interval)?;
        Ok(total.substitute(|it| (it == result).then(|| Linear::from(result) - Linear::from(constant))))
    }

    /// As [`Self::starts`], with the `objective` as the result. Without a `when`, a value is that of any state.
    fn measured_from(
        &self,
        schema: &Schema,
        (objective, when): (&Objective, &logic::Formula),
        end: &Position,
    ) -> Result<Vec<(Formula, Position)>> {
        let starts = match (objective, when.kind()) {
            (Objective::Value(_), Kind::Const(true)) => vec![(Formula::constant(true), end.clone())],
            _ => self.starts(schema, when, end)?,
        };
        let measured = |(qualifies, start): (Formula, Position)| {
            Ok((qualifies & self.measured(schema, objective, [&start, end])?, start))
        };
        starts.into_iter().map(measured).collect()
    }

    fn bound(&self, extremum: Extremum, objective: &Objective, when: &logic::Formula) -> Result<Finding> {
        let sign = Int::from(if extremum == Extremum::Max { 1 } else { -1 });
        let (merit, mut best) = (Linear::from(self.machine.result()) * &sign, None::<((Int, Int), Pick)>);
        let schemas = self.graph.initial_schemas(Ending::Anywhere)?;
        for schema in &schemas {
            let last = schema.last();
            for (measured, start) in self.measured_from(schema, (objective, when), &last)? {
                let runs = measured & &schema.constraint;
                let most = match Solver::new().maximise(&merit, std::slice::from_ref(&runs))? {
                    Optimum::Infeasible => continue,
                    Optimum::Unbounded => {
                        return Ok(Finding::Measured(Answer::Unbounded, self.growing(objective, when, &merit)?));
                    }
                    Optimum::Finite(most) => most,
                };
                if let Some((steps, choice)) = shortest(schema, &(runs & Formula::equal(&merit, &most)))?
                    && let rank = (most, -steps)
                    && best.as_ref().is_none_or(|best| rank > best.0)
                {
                    best = Some((rank, Pick { schema, choice, start: Some(start) }));
                }
            }
        }
        Ok(match best {
            Some(((most, _), pick)) => Finding::Measured(Answer::integer(&(most * sign)), Some(self.trail(&pick)?)),
            None => Finding::Measured(Answer::NoValue, None),
        })
    }

    /// An infinite run on which the intervals that satisfy `when` pass any bound on `merit`, if there is one.
    fn growing(&self, objective: &Objective, when: &logic::Formula, merit: &Linear) -> Result<Option<Trail<State>>> {
        let ([end, limit], result) = ([Spare::End, Spare::Count].map(|it| self.graph.spare(it)), self.machine.result());
        let unbounded = |schema: &Schema| {
            let ends = schema.stretch_of(schema.sites.len() - 1).sites.clone();
            let passes = schema.somewhere(ends, (Unbounded, Unbounded), end, |end| {
                let cases = self.measured_from(schema, (objective, when), end)?.into_iter().map(|case| case.0);
                Ok(Formula::exists([schema.turn, result], Formula::any(cases) & Formula::greater(merit, limit)))
            })?;
            Ok(vec![(Formula::forall([limit], passes).eliminated()?, None)])
        };
        self.search(&self.graph.initial_schemas(Ending::Never)?, unbounded)
    }

    /// Which runs are infinite. Fails if a step can go wrong, or on a dead end that the user has not provided for.
    fn ending(&self, needs: &Needs) -> Result<Ending> {
        self.refuse_faults(&[])?;
        let has_steps = !needs.step_atoms.is_empty() || self.problem.fairness.tests().any(logic::Formula::is_on_step);
        let Some(refusal) = self.problem.deadlock.refusal(has_steps) else {
            return Ok(if self.problem.deadlock == Deadlock::Loop { Ending::AtRest } else { Ending::Never });
        };
        self.run_to(self.graph.dead_ends()?)?.map_or(Ok(Ending::Never), |run| Err(refusal.with_run(run.to_run())))
    }

    fn of_runs(&self, formula: &logic::Formula, needs: &Needs) -> Result<Finding> {
        let (ending, fairness) = (self.ending(needs)?, self.problem.fairness);
        let mut paths = Paths::new(&self.graph, fairness, ending);
        let (schemas, path) = (paths.initial()?, formula.on_every_run());
        if schemas.is_empty() {
            return Err(no_fair_run(fairness, |fewer| {
                Ok(!Paths::new(&self.graph, fewer, ending).initial()?.is_empty())
            })?);
        }
        self.search(&schemas, |schema| Ok(vec![(paths.runs(schema, path, false)?, None)])).map(finding)
    }

    fn run_to_unfair_state(&self) -> Result<Option<Trail<State>>> {
        let (ending, none) = (self.ending(&Needs::default())?, Fairness::default());
        let [mut all, mut fair] = [&none, self.problem.fairness].map(|it| Paths::new(&self.graph, it, ending));
        self.finite_run(|schema| {
            let last = &schema.sites[schema.last().site];
            Ok(in_state(&(all.starts(last.location, None)? & !fair.starts(last.location, None)?), &last.state))
        })
    }
}
