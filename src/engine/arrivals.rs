//! Tests of steps. A monitor reads states, so each state is split by what held on the step that entered it.
//!
//! The copies of a state have the same successors, so the future and the dead ends stay as they are. They do not have
//! the same predecessors: whatever looks at every past must join them again, by [`Arrivals::saturated`]. No formula
//! asks how its first state was entered.

use super::decision::Trail;
use crate::base::{AtomId, Error, Result, StateId, budget};
use crate::logic::Needs;
use crate::search::Searchable;

/// A space whose states know the step that entered them.
pub struct Arrivals<S: Searchable> {
    /// The space that it augments.
    pub parent: S,
    /// The space.
    pub space: S,
    /// For each atom, the states that were entered from where it held. The first `labels` are no sets of the parent.
    atoms: Vec<(AtomId, S::Set)>,
    labels: usize,
}

impl<S: Searchable> Arrivals<S> {
    /// The one over `parent` for the `needs` of some formulas. `knows_steps` says whether the states of `parent` know
    /// the step that leaves them.
    pub fn new(parent: &S, needs: &Needs, knows_steps: bool) -> Result<Self> {
        let is_label = |atom: &AtomId| !knows_steps && needs.step_atoms.contains(atom);
        let (labels, others): (Vec<_>, Vec<_>) = needs.remembered.iter().flatten().copied().partition(is_label);
        let sources = others.iter().map(|&atom| parent.atom(atom)).collect::<Result<Vec<_>>>()?;
        let (space, sets) = parent.with_arrivals(&labels, &sources)?;
        let atoms = labels.iter().copied().chain(others).zip(sets).collect();
        Ok(Self { parent: parent.clone(), space, atoms, labels: labels.len() })
    }

    /// The states that were entered from where `atom` held.
    pub fn after(&self, atom: AtomId) -> Option<&S::Set> {
        self.atoms.iter().find(|(its_atom, _)| *its_atom == atom).map(|(_, set)| set)
    }

    /// All the copies of the states of `set`.
    pub fn saturated(&self, set: &S::Set) -> Result<S::Set> {
        self.space.lift(&self.space.project(set)?)
    }

    /// `trail` in the parent, with the steps that it takes.
    pub fn trail(&self, trail: &Trail<S::State>) -> Trail<S::State> {
        let entered = trail.states[1..].iter().chain(trail.loop_start.map(|start| &trail.states[start]));
        let step = |target| {
            self.atoms[..self.labels].iter().map(|(atom, set)| (*atom, self.space.contains(set, target))).collect()
        };
        Trail { steps: entered.chain(&trail.exit).map(step).collect(), ..trail.map(|state| self.space.origin(state)) }
    }

    /// The path over `path`, one of the parent, on which each atom is as `holds` says of each position.
    pub fn follow(&self, path: &[S::State], holds: impl Fn(AtomId, usize) -> Result<bool>) -> Result<Vec<S::State>> {
        let (space, lost) = (&self.space, || Error::internal("a run has a step that its space lacks"));
        let copies = |origin| space.lift(&self.parent.singleton(origin)?);
        let first = copies(&path[0])?;
        let first = space.pick(&space.and(&first, &space.initial())?).or_else(|| space.pick(&first));
        let mut found = vec![first.ok_or_else(lost)?];
        // Listed sets cost as much as the space, so there the path goes along the edges.
        let mut listed = space.listed().and_then(|listed| {
            let number = (0..listed.graph.states()).map(StateId::new).find(|&it| (listed.state)(it) == found[0])?;
            Some((listed, number))
        });
        for (position, origin) in path[1..].iter().enumerate() {
            budget::tick(4 + self.atoms.len())?;
            let wanted = self.atoms.iter().map(|(atom, set)| Ok((set, holds(*atom, position)?)));
            let wanted = wanted.collect::<Result<Vec<_>>>()?;
            found.push(if let Some((listed, number)) = &mut listed {
                let fits = |state: &S::State| {
                    space.origin(state) == *origin
                        && wanted.iter().all(|(set, is_in)| space.contains(set, state) == *is_in)
                };
                let next = listed.graph.successors(*number).iter().find(|&&next| fits(&(listed.state)(next)));
                *number = *next.ok_or_else(lost)?;
                (listed.state)(*number)
            } else {
                let narrow =
                    |states, (set, is_in)| if is_in { space.and(&states, set) } else { space.minus(&states, set) };
                space.pick(&wanted.into_iter().try_fold(copies(origin)?, narrow)?).ok_or_else(lost)?
            });
        }
        Ok(found)
    }
}
