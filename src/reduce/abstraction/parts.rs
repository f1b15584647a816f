//! A system in parts that can be left out, and the smaller system that some of them make.

use std::sync::Arc;

use fixedbitset::FixedBitSet;

use crate::base::{AtomId, HashMap, HashSet, Result};
use crate::model::system::{AtomDefinition, Builder, NodeId, Op, Rule, System, Test, VarId};

/// A system as *parts*: first the assignments to each variable, and then each conjunct of a constraint.
///
/// Nothing goes wrong in them, since a fault that only an abstraction reaches is no error. A rule that would go wrong
/// allows anything instead, so up to its first fault each of their runs is one of the system.
pub struct Parts {
    /// The variables, nodes and atoms, with no rule.
    pub(super) system: Arc<System>,
    /// The initial rules and those of a step, each with its part.
    pub(super) rules: [Vec<(usize, Rule)>; 2],
    /// For each part, the variables that it names.
    variables: Vec<Vec<usize>>,
    /// For each condition under which a step or an atom would go wrong, a further atom that holds there.
    suspects: HashMap<(NodeId, bool), AtomId>,
}

impl Parts {
    /// The parts of `whole`.
    pub fn new(whole: &Arc<System>) -> Result<Self> {
        let (mut nodes, mut variables) = (Builder::new(whole.clone()), vec![Vec::new(); whole.variables.len()]);
        let mut rules = [Vec::new(), Vec::new()];
        for (own, original) in rules.iter_mut().zip([&whole.initial, &whole.step]) {
            for rule in original {
                let (fails, value) = (rule.test.fails, rule.value.filter(|_| rule.test.fails == NodeId::FALSE));
                for holds in whole.conjuncts(rule) {
                    let test = Test { holds: nodes.or([holds, fails]), fails: NodeId::FALSE };
                    let part = rule.assigns.map_or(variables.len(), VarId::index);
                    variables.resize(variables.len().max(part + 1), Vec::new());
                    variables[part].extend(nodes.system.support([test.holds])?.into_iter().filter_map(variable));
                    own.push((part, Rule { test, value, always: rule.always && rule.assigns.is_some(), ..*rule }));
                }
            }
        }
        let (system, mut suspects) = (nodes.edit(), HashMap::default());
        let of_steps = whole.step.iter().map(|rule| (rule.test.fails, true));
        for (fails, on_step) in of_steps.chain(whole.atoms.iter().map(|atom| (atom.test.fails, atom.on_step))) {
            suspects.entry((fails, on_step)).or_insert_with(|| system.add_atom(fails, on_step));
        }
        system.atoms.iter_mut().for_each(|atom| atom.test.fails = NodeId::FALSE);
        (system.initial, system.step) = Default::default();
        Ok(Self { system: nodes.system, rules, variables, suspects })
    }

    /// The atom that holds where a rule of a step, or an atom, `fails`.
    pub fn suspect(&self, fails: NodeId, on_step: bool) -> AtomId {
        self.suspects[&(fails, on_step)]
    }

    /// The parts that assign the variables which `atoms` read.
    pub fn assigning(&self, atoms: &[AtomId]) -> Result<FixedBitSet> {
        let mut kept = FixedBitSet::with_capacity(self.variables.len());
        kept.extend(self.system.support(self.conditions(atoms))?.into_iter().filter_map(variable));
        Ok(kept)
    }

    /// The parts that are not `kept`, and assign or constrain a variable that one of those names.
    pub fn beside(&self, kept: &FixedBitSet) -> Vec<usize> {
        let named = FixedBitSet::from_iter(kept.ones().flat_map(|part| self.variables[part].iter().copied()));
        let constrains = |part: usize| self.variables[part].iter().any(|&variable| named.contains(variable));
        let assignments = self.system.variables.len();
        kept.zeroes().filter(|&part| if part < assignments { named.contains(part) } else { constrains(part) }).collect()
    }

    /// For each part, the bits of the variables that it names, which tell what it costs to keep.
    pub(super) fn costs(&self) -> Vec<u32> {
        let bits = |&variable: &usize| self.system.variables[variable].domain.bits();
        self.variables.iter().map(|variables| variables.iter().map(bits).sum()).collect()
    }

    fn conditions(&self, atoms: &[AtomId]) -> impl Iterator<Item = NodeId> {
        atoms.iter().map(|&atom| self.system.atom(atom).test.holds)
    }

    /// The system of the `kept` parts, in which the atoms other than `atoms` are false. The hidden variables that it
    /// reads are among its inputs. A constraint on the others alone costs nothing, and is added to `kept`.
    pub fn abstraction(&self, kept: &mut FixedBitSet, atoms: &[AtomId]) -> Result<Arc<System>> {
        let (whole, visible) = (&self.system, self.visible(kept, atoms)?);
        let is_inside = |&part: &usize| self.variables[part].iter().all(|&variable| visible.contains(variable));
        kept.extend((whole.variables.len()..self.variables.len()).filter(is_inside));
        let rules = self.kept_rules(kept);
        let roots = rules.iter().flatten().flat_map(|rule| rule.value.into_iter().chain([rule.test.holds]));
        let roots = Vec::from_iter(roots.chain(self.conditions(atoms)).chain([NodeId::FALSE]));

        let mut system = System { symbols: whole.symbols.clone(), origins: whole.origins.clone(), ..System::default() };
        let mut renamed = HashMap::default();
        for (old, new) in visible.ones().map(VarId::new).zip((0..).map(VarId::new)) {
            system.variables.push(whole.variables[old.index()].clone());
            renamed.extend([Op::Current, Op::Next].map(|read| (read(old), read(new))));
        }
        for read in whole.support(roots.iter().copied())? {
            renamed.entry(read).or_insert_with(|| {
                system.inputs.extend(whole.declaration(read).cloned());
                Op::Input(VarId::new(system.inputs.len() - 1))
            });
        }
        let mut nodes = Builder::new(Arc::new(system));
        let copies = nodes.import(whole, roots, |op, _| renamed.get(&op).copied().unwrap_or(op))?;
        let (system, renumbered) = (nodes.edit(), |old: VarId| VarId::new(visible.count_ones(..old.index())));
        [system.initial, system.step] =
            rules.map(|rules| rules.iter().map(|rule| rule.copied(&copies, renumbered)).collect());
        for (atom, id) in whole.atoms.iter().zip((0..).map(AtomId::new)) {
            let holds = if atoms.contains(&id) { copies[&atom.test.holds] } else { NodeId::FALSE };
            system.atoms.push(AtomDefinition { test: Test { holds, ..atom.test }, ..*atom });
        }
        Ok(nodes.system)
    }

    fn kept_rules(&self, kept: &FixedBitSet) -> [Vec<Rule>; 2] {
        let is_kept = |&(part, rule): &(usize, Rule)| kept.contains(part).then_some(rule);
        self.rules.each_ref().map(|rules| rules.iter().filter_map(is_kept).collect())
    }

    /// The variables that must stay variables. A free one that only steps read, and only before them or only after
    /// them, is as good as an input.
    fn visible(&self, kept: &FixedBitSet, atoms: &[AtomId]) -> Result<FixedBitSet> {
        let (of_steps, of_states): (Vec<_>, Vec<_>) = atoms.iter().partition(|&&atom| self.system.atom(atom).on_step);
        let reads = |rules: &[Rule], atoms: &[AtomId]| {
            self.system.support(rules.iter().map(|rule| rule.test.holds).chain(self.conditions(atoms)))
        };
        let [initial, step] = self.kept_rules(kept);
        let in_steps = HashSet::from_iter(reads(&step, &of_steps)?);
        let twice = in_steps.iter().filter(|read| matches!(read, Op::Next(it) if in_steps.contains(&Op::Current(*it))));
        let assigned = initial.iter().chain(&step).filter_map(|rule| rule.assigns).map(Op::Current);
        let mut visible = FixedBitSet::with_capacity(self.system.variables.len());
        visible.extend(
            reads(&initial, &of_states)?.into_iter().chain(twice.copied()).chain(assigned).filter_map(variable),
        );
        Ok(visible)
    }
}

/// The index of the state variable that `read` reads, if it reads one.
fn variable(read: Op) -> Option<usize> {
    if let Op::Current(variable) | Op::Next(variable) = read { Some(variable.index()) } else { None }
}
