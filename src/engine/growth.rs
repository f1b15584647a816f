//! After a limit was reached: which subformula's monitor grew.

use super::method::Method;
use super::world::{MonitorOptions, World};
use crate::base::budget::{self, MILLISECOND};
use crate::logic::core::Core;
use crate::logic::{Formula, Kind, Semantics};
use crate::monitor::{Surroundings, Tracker};
use crate::search::Searchable;

/// The work for one subformula, and for all together.
const WORK: u64 = 10 * MILLISECOND;
const TRIALS: usize = 24;
/// A monitor that has more states than this after so little work is one that grows.
const MANY_STATES: usize = 2_000;

/// The innermost part of the HS `formula` whose monitor grows on `space`, if the model's size is not the cause.
pub fn culprit<'a, S: Searchable>(space: &S, formula: &'a Formula, method: Method) -> Option<&'a Formula> {
    let mut trials = 0..TRIALS;
    let mut grows = |part: &&Formula| {
        let small = matches!(part.kind(), Kind::Const(_) | Kind::Atom(_) | Kind::States(..));
        if small || trials.next().is_none() {
            return false;
        }
        let mut world =
            World::new(space.clone(), Core::new(method.strict), Semantics::State, MonitorOptions::default());
        let explored = budget::within(WORK, || {
            let term = world.core.lower(part).and_then(|part| world.term(part))?;
            S::reached(&mut world.product, &mut Tracker::new(term), &space.all())
        });
        !matches!(explored, Ok(Some(_))) && world.terms().count() > MANY_STATES
    };
    let mut culprit = Some(formula).filter(&mut grows)?;
    while !matches!(culprit.kind(), Kind::Regex(_) | Kind::Count(..) | Kind::Compare(..))
        && let Some(part) = culprit.parts().into_iter().find(&mut grows)
    {
        culprit = part;
    }
    Some(culprit)
}
