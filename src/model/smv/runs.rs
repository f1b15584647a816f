//! Questions about given runs of a system: whether they are real, and what holds on them.

use crate::base::{AtomId, Error, Result, Run, State, budget};
use crate::model::system::{Op, Point, System, VarId, valuation};
use crate::solver::propagation::{Goal, Solver};

impl System {
    /// Whether `atom` holds at a position of `run`. An atom about a step holds only where [`Self::replay`] found one.
    pub fn holds(&self, atom: AtomId, run: &Run, position: usize) -> Result<bool> {
        let question = self.atom(atom);
        let inputs = run.inputs.get(position);
        if question.on_step && inputs.is_none() {
            return Ok(false);
        }
        let (inputs, beyond) = inputs.and_then(|all| all.split_at_checked(self.inputs.len())).unwrap_or_default();
        let next = successor(run, position).map_or(Ok(beyond), valuation)?;
        let mut point = Point::new(self, valuation(&run.states[position])?, inputs, next);
        if point.is_true(question.test.fails) {
            let path = Run { states: run.states[..=position].to_vec(), ..Run::default() };
            return Err(point.complaint(question.test.fails).with_run(path));
        }
        let holds = point.is_true(question.test.holds);
        point.tick().map(|()| holds)
    }

    /// Whether `state` is an initial one.
    pub fn is_initial(&self, state: &State) -> Result<bool> {
        let mut point = Point::new(self, valuation(state)?, &[], &[]);
        Ok(self.initial.iter().all(|rule| point.is_true(rule.test.holds)))
    }

    /// Fails with an internal error unless each step of `run` is one of the system's. Finds the inputs of each, such
    /// that the atoms in `steps` have the values given there; any that the run has already are tried first.
    ///
    /// If `steps` speaks of a last state that nothing follows, a step from it is found too, and the values of that
    /// step's target are kept after its inputs.
    pub fn replay(&self, run: &mut Run, steps: &[Vec<(AtomId, bool)>]) -> Result<()> {
        let (mut solver, offered) = (Solver::new(self, true), std::mem::take(&mut run.inputs));
        for position in 0..run.states.len() {
            let (current, asked) = (valuation(&run.states[position])?, steps.get(position).map_or(&[][..], |it| it));
            let next = successor(run, position).map(valuation).transpose()?;
            if next.is_none() && asked.is_empty() {
                break;
            }
            let rules = self.step.iter().map(|rule| (rule.test.holds, true));
            let wanted: Vec<_> =
                rules.chain(asked.iter().map(|&(id, value)| (self.atom(id).test.holds, value))).collect();
            let fits = |inputs: &[i64], next: &[i64]| {
                let mut point = Point::new(self, current, inputs, next);
                wanted.iter().all(|&(id, value)| point.is_true(id) == value)
            };
            budget::tick(10 * wanted.len())?;
            let no_step = || Error::internal(format!("the model has no step like number {} of the run", position + 1));
            let codes = self.variables.iter().zip(next.unwrap_or_default()).map(|(it, value)| it.domain.code(*value));
            let codes = codes.collect::<Option<Vec<_>>>().ok_or_else(no_step)?;
            let offer = offered.get(position).map_or(&[][..], |inputs| inputs);
            if next.is_some_and(|next| offer.len() == self.inputs.len() && fits(offer, next)) {
                run.inputs.push(offer.into());
                continue;
            }
            solver.current().copy_from_slice(current);
            codes.into_iter().enumerate().for_each(|(index, code)| solver.fix(self, Op::Next(VarId::new(index)), code));
            let goals: Vec<_> = wanted.iter().map(|&(id, value)| Goal::Is(id, value)).collect();
            let found = self.solution(&mut solver, &goals)?.filter(|[_, inputs, target]| fits(inputs, target));
            let [_, inputs, target] = found.ok_or_else(no_step)?;
            run.inputs.push(if next.is_some() { inputs } else { [inputs, target].concat().into() });
        }
        Ok(())
    }
}

fn successor(run: &Run, position: usize) -> Option<&State> {
    run.states.get(position + 1).or_else(|| run.states.get(run.loop_start?))
}
