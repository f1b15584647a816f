//! Questions about sets of states that several engines ask.

use crate::base::{Error, HashMap, Result, budget};
use crate::logic::{Formula, Kind};
use crate::search::Space;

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

/// The states that pass a state test.
pub fn states_passing<S: Space>(space: &S, test: &Formula) -> Result<S::Set> {
    fn fold<S: Space>(space: &S, test: &Formula, known: &mut HashMap<(bool, usize), S::Set>) -> Result<S::Set> {
        let key = if let Kind::Atom(atom) = test.kind() { (true, atom.id.index()) } else { (false, test.id()) };
        if let Some(states) = known.get(&key) {
            return Ok(states.clone());
        }
        budget::tick(10)?;
        let parts = test.parts().into_iter().map(|part| fold(space, part, known)).collect::<Result<Vec<_>>>()?;
        let states = match test.kind() {
            Kind::Atom(atom) => space.atom(atom.id)?,
            connective => connect(space, connective, &parts)?,
        };
        known.insert(key, states.clone());
        Ok(states)
    }
    fold(space, test, &mut HashMap::default())
}

/// A shortest run to one of `states`.
pub fn run_to<S: Space>(space: &S, states: &S::Set) -> Result<Option<Vec<S::State>>> {
    if space.is_empty(states) { Ok(None) } else { space.shortest_path(&space.initial(), states, &space.all()) }
}

/// The states without a successor.
pub fn dead_ends<S: Space>(space: &S) -> Result<S::Set> {
    space.not(&space.pre(&space.all())?)
}

/// Whether a run comes to one of `states`.
pub(super) fn is_reached<S: Space>(space: &S, states: &S::Set) -> Result<bool> {
    let (start, end) = match space.is_empty(states) || space.searches_backwards() {
        true => (space.reach_back(states, &space.all())?, space.initial()),
        false => (space.reachable()?, states.clone()),
    };
    Ok(!space.is_empty(&space.and(&start, &end)?))
}
