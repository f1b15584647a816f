//! The proved swaps of one system, and what they make of each claim.

use std::sync::Arc;

use super::colours::{Colouring, cells};
use super::finder::find;
use super::form::{FormId, Head};
use super::normaliser::Normaliser;
use super::proof::are_equivalent;
use super::skeleton::{Operators, Skeleton};
use super::sorts::{holder, sorts};
use crate::base::budget::{self, tuning};
use crate::base::{AtomId, Error, HashMap, Result, hash_of, mix, with_deep_stack};
use crate::logic::{Claim, Fairness, Formula, Kind, Semantics};
use crate::model::system::{Builder, NodeId, Op, System, Test};
use crate::search::symmetry::{Leaf, Member, Renaming, Sort, Symmetry, identity, inverse};

/// The symmetry of a system and its fairness constraints.
pub struct Swaps {
    /// All that was found.
    pub symmetry: Arc<Symmetry>,
    normaliser: Normaliser,
    operators: Operators,
    /// For each test so far, a mark for each member. It has been proved that those with one mark can be swapped.
    marks: HashMap<FormId, Vec<u64>>,
}

/// How a claim stands to the members.
pub struct Portrait {
    /// The sets of members that it cannot tell apart.
    pub sets: Vec<Vec<Member>>,
    /// A renaming that turns it into the pattern of its family.
    pub renaming: Renaming,
    /// That pattern.
    pub family: Family,
}

/// Claims with the same one are images of each other.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Family(usize, FormId);

impl Swaps {
    /// Those of `system` under `fairness`. None if none are found in the work that is allowed for that.
    pub fn of(system: &Arc<System>, fairness: &Fairness) -> Result<Option<Self>> {
        let (mut best, size) = (None, system.nodes.len() as u64);
        let work = tuning().symmetry_search + tuning().symmetry_search_per_node * size;
        with_deep_stack(|| budget::within(work, || Self::search(system, fairness, &mut best)))?;
        Ok(best)
    }

    fn search(system: &Arc<System>, fairness: &Fairness, best: &mut Option<Self>) -> Result<()> {
        budget::tick(8 * system.nodes.len())?;
        let mut nodes = Builder::new(system.clone());
        let justice = fairness.justice.iter().map(|often| vec![often]);
        let constraints = justice.chain(fairness.compassion.iter().map(|(often, then)| vec![often, then]));
        let constraints = constraints.map(|tests| tests.into_iter().map(|it| test(&mut nodes, it)).collect());
        let constraints = constraints.collect::<Result<Vec<Vec<_>>>>()?;
        let rules = system.initial.iter().chain(&system.step).map(|rule| &rule.test);
        let roots = Vec::from_iter(rules.chain(constraints.iter().flatten()).flat_map(|it| [it.holds, it.fails]));
        let sorts = sorts(&nodes.system, &roots)?;
        let selectors = selectors(system, &sorts);
        for selector in [None].into_iter().chain(selectors.iter().copied().map(Some)) {
            let mut normaliser = Normaliser::new(nodes.clone(), sorts.clone());
            let symmetry = Arc::new(find(&mut normaliser, &constraints, selector)?);
            let is_complete = selectors.iter().any(|&selector| names_members(system, &symmetry, selector));
            let swaps = |symmetry: &Symmetry| symmetry.members() - symmetry.sets.len();
            if swaps(&symmetry) > best.as_ref().map_or(0, |best| swaps(&best.symmetry)) {
                *best = Some(Self { symmetry, normaliser, operators: Operators::default(), marks: HashMap::default() });
            }
            if is_complete {
                break;
            }
        }
        Ok(())
    }

    /// How `claim` stands to the members.
    pub fn portrait(&mut self, claim: &Claim, semantics: Semantics) -> Result<Portrait> {
        with_deep_stack(|| {
            let (skeleton, tests) = Skeleton::of(claim, semantics, &mut self.operators);
            let tests = tests.iter().map(|it| test(&mut self.normaliser.nodes, it)).collect::<Result<Vec<_>>>()?;
            let forms = tests.into_iter().map(|it| self.normaliser.tests(&[it], None)).collect::<Result<Vec<_>>>()?;
            let (sets, order) = self.sets(&forms)?;
            let (renaming, Normaliser { forms: all, .. }) = (inverse(&order), &mut self.normaliser);
            let tests = all.make(Head::Tuple, forms);
            let pattern = all.image(tests, &|leaf| self.symmetry.image(leaf, &renaming), &mut HashMap::default())?;
            Ok(Portrait { sets, renaming, family: Family(skeleton, pattern) })
        })
    }

    /// The sets of members whose swaps do not change whether one of `atoms` goes wrong.
    pub fn sets_for_faults(&mut self, atoms: &[AtomId]) -> Result<Vec<Vec<Member>>> {
        let system = &self.normaliser.nodes.system;
        let tests = Vec::from_iter(atoms.iter().map(|&atom| Test { holds: NodeId::TRUE, ..system.atom(atom).test }));
        with_deep_stack(|| self.normaliser.tests(&tests, None).and_then(|form| Ok(self.sets(&[form])?.0)))
    }

    /// The sets of members that none of `tests` tells apart, and the members in an order that depends on the tests alone.
    fn sets(&mut self, tests: &[FormId]) -> Result<(Vec<Vec<Member>>, Vec<Member>)> {
        for &test in tests {
            budget::tick(20 + self.symmetry.members())?;
            if !self.marks.contains_key(&test) {
                let marks = self.marks_in(test)?;
                self.marks.insert(test, marks);
            }
        }
        let marks = Vec::from_iter(tests.iter().map(|test| &self.marks[test]));
        let key = |member: Member| {
            (self.symmetry.set_of(member).start, Vec::from_iter(marks.iter().map(|marks| marks[usize::from(member)])))
        };
        let mut order = identity(self.symmetry.members());
        let mut sets = cells(order.iter().copied(), key);
        sets.retain(|set| set.len() > 1);
        order.sort_by_cached_key(|&member| key(member));
        Ok((sets, order))
    }

    fn marks_in(&mut self, test: FormId) -> Result<Vec<u64>> {
        let (symmetry, Normaliser { forms, nodes, .. }) = (&*self.symmetry, &mut self.normaliser);
        let colouring = Colouring::new(forms, test, [])?;
        let leaves = colouring.leaves.values();
        let colour = |&leaf: &Leaf| hash_of(&symmetry.role(leaf).map(|role| role.kind).ok_or(leaf));
        let mut marks = vec![0_u64; symmetry.members()];
        for (&leaf, colour) in leaves.iter().zip(colouring.refine(leaves.iter().map(colour).collect())?) {
            for (&owner, position) in symmetry.role(leaf).into_iter().flat_map(|role| &role.owners).zip(0..) {
                marks[usize::from(owner)] = marks[usize::from(owner)].wrapping_add(mix(colour ^ position));
            }
        }
        let key = |member: Member| (symmetry.set_of(member).start, marks[usize::from(member)]);
        for set in cells(identity(marks.len()), key).into_iter().filter(|set| set.len() > 1) {
            for length in [2, set.len()] {
                let mut renaming = identity(marks.len());
                (0..length).for_each(|index| renaming[usize::from(set[index])] = set[(index + 1) % length]);
                let image = forms.image(test, &|leaf| symmetry.image(leaf, &renaming), &mut HashMap::default())?;
                if !are_equivalent(forms, nodes, test, image)? {
                    set.iter().for_each(|&member| marks[usize::from(member)] = mix(member.into()));
                    break;
                }
            }
        }
        Ok(marks)
    }
}

/// A state test as nodes. It goes wrong where one of its atoms does.
fn test(nodes: &mut Builder, formula: &Formula) -> Result<Test> {
    fn fold(nodes: &mut Builder, formula: &Formula, known: &mut HashMap<usize, Test>) -> Result<Test> {
        if let Some(&test) = known.get(&formula.id()) {
            return Ok(test);
        }
        budget::tick(20)?;
        let parts = formula.parts().into_iter().map(|part| fold(nodes, part, known)).collect::<Result<Vec<_>>>()?;
        let holds = match formula.kind() {
            Kind::Atom(atom) => return Ok(nodes.system.atom(atom.id).test),
            Kind::Const(value) => NodeId::new(usize::from(*value)),
            Kind::Macro(..) => parts[0].holds,
            Kind::Not(_) => nodes.not(parts[0].holds),
            Kind::And(_) => nodes.and(parts.iter().map(|part| part.holds)),
            Kind::Or(_) => nodes.or(parts.iter().map(|part| part.holds)),
            Kind::Implies(..) => nodes.ite(parts[0].holds, parts[1].holds, NodeId::TRUE),
            Kind::Iff(..) => nodes.binary(Op::Equal, parts[0].holds, parts[1].holds),
            _ => return Err(Error::internal("an operator stands outside its logic")),
        };
        let test = Test { holds, fails: nodes.or(parts.iter().map(|part| part.fails)) };
        known.insert(formula.id(), test);
        Ok(test)
    }
    fold(nodes, formula, &mut HashMap::default())
}

/// The two inputs, or else state variables, that are most likely to say who moves: those that are tested most.
fn selectors(system: &System, sorts: &HashMap<Leaf, Sort>) -> Vec<Op> {
    let mut uses = HashMap::<NodeId, usize>::default();
    for operand in system.nodes.iter().flat_map(|node| &node.operands).map(|&id| system.node(id)) {
        if operand.op == Op::Equal && operand.operands.iter().any(|&id| matches!(system.node(id).op, Op::Const(_))) {
            operand.operands.iter().for_each(|&id| *uses.entry(id).or_default() += 1);
        }
    }
    let mut tested = Vec::from_iter(uses.into_iter().map(|(id, count)| (system.node(id).op, count, id)));
    tested.retain(|&(op, ..)| !matches!(op, Op::Next(_)) && holder(op).is_some_and(|it| sorts.contains_key(&it)));
    // Each value but one or two would name an instance, and those have variables of one type.
    let alike = cells(&system.variables, |variable| &variable.domain).iter().map(Vec::len).max().unwrap_or(0);
    tested.retain(|&(op, ..)| alike > 1 && system.domain(op).is_some_and(|it| it.last_code() <= alike as u64 + 1));
    tested.sort_unstable_by_key(|&(op, count, id)| (!matches!(op, Op::Input(_)), std::cmp::Reverse(count), id));
    tested.into_iter().take(2).map(|(op, ..)| op).collect()
}

/// Whether all the values of `selector` name members, but perhaps one for nobody.
fn names_members(system: &System, symmetry: &Symmetry, selector: Op) -> bool {
    let (Some(holder), Some(domain)) = (holder(selector), system.domain(selector)) else { return false };
    let is_nameless =
        |&code: &u64| symmetry.value(holder, domain.value(code)).and_then(|it| symmetry.role(it)).is_none();
    (0..=domain.last_code()).filter(is_nameless).count() <= 1
}
