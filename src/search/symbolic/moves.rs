//! One kind of step as a conjunction of diagrams, and images under it with early quantification.

use std::sync::{Arc, OnceLock};

use fixedbitset::FixedBitSet;

use super::clusters::{Cluster, keeping};
use crate::base::{HashMap, Result};
use crate::solver::bdd::{Bdd, Bit, Quantification, Var};

/// Which way an image goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    /// To the successors.
    Forward,
    /// To the predecessors.
    Backward,
}

impl Way {
    pub fn opposite(self) -> Self {
        if self == Self::Forward { Self::Backward } else { Self::Forward }
    }
}

/// The steps that meet some conjuncts. The bits that it does not change are never named after the step.
pub struct Move {
    /// A cube that holds on all its steps, and that has been put into the conjuncts. None for the loops on dead ends.
    choice: Option<Bdd>,
    /// Sorted.
    changed: Vec<Bit>,
    inputs: Arc<[Bit]>,
    /// For each way, the conjuncts in the order that an image takes them.
    clusters: [Vec<Cluster>; 2],
    stages: [OnceLock<Vec<(Bdd, Quantification)>>; 2],
}

impl Move {
    /// The steps that meet all of `clusters`, of which there is at least one.
    pub fn new(choice: Option<Bdd>, changed: Vec<Bit>, inputs: Arc<[Bit]>, clusters: &[Cluster]) -> Self {
        let mut this = Self { choice, changed, inputs, clusters: Default::default(), stages: Default::default() };
        this.clusters = [Way::Forward, Way::Backward].map(|way| schedule(clusters, &this.forgotten(way)));
        this
    }

    /// A loop on each state of `set`.
    pub fn loops(set: Bdd) -> Self {
        Self::new(None, Vec::new(), Arc::default(), &[Cluster::new(set)])
    }

    /// Whether its steps are the model's own.
    pub fn is_real(&self) -> bool {
        self.choice.is_some()
    }

    /// The variables that an image quantifies.
    fn forgotten(&self, way: Way) -> Vec<Var> {
        let changed = self.changed.iter().map(|bit| if way == Way::Forward { bit.now() } else { bit.next() });
        changed.chain(self.inputs.iter().map(|bit| bit.now())).collect()
    }

    /// `condition`, about any step, as it is on the steps of this move.
    pub fn specialise(&self, condition: &Bdd) -> Result<Bdd> {
        let chosen = self.choice.as_ref().map_or(Ok(condition.clone()), |choice| condition.restrict(choice))?;
        Ok(keeping(Cluster::new(chosen), |bit| self.changed.binary_search(&bit).is_err())?.relation)
    }

    /// `set` as a condition on where the steps of this move arrive.
    pub fn arriving_in(&self, set: &Bdd) -> Result<Bdd> {
        set.rename(self.changed.iter().map(|bit| bit.now()))
    }

    /// The move that also changes `bits`, which are later than its own, and meets `conjunct`, which is about the state
    /// that lies `way` from a step.
    pub fn refined(&self, bits: &[Bit], conjunct: Bdd, way: Way) -> Self {
        let ([mut forward, mut backward], cluster) = (self.clusters.clone(), Cluster::new(conjunct));
        forward.insert(if way == Way::Forward { forward.len() } else { 0 }, cluster.clone());
        backward.insert(0, cluster);
        let (choice, changed, inputs) = (self.choice.clone(), [&self.changed, bits].concat(), self.inputs.clone());
        Self { choice, changed, inputs, clusters: [forward, backward], stages: Default::default() }
    }

    /// A move with smaller conjuncts that has the same steps from the states of `care`.
    pub fn simplified(&self, care: &Bdd) -> Result<Self> {
        let simplify = |cluster: &Cluster| Ok(Cluster::new(cluster.relation.simplified(care)?));
        let clusters = self.clusters[Way::Backward as usize].iter().map(simplify).collect::<Result<Vec<_>>>()?;
        Ok(Self::new(self.choice.clone(), self.changed.clone(), self.inputs.clone(), &clusters))
    }

    /// The states one step from `set`, whether or not they are states of the space.
    pub fn image(&self, way: Way, set: &Bdd) -> Result<Bdd> {
        let stages = self.stages[way as usize].get_or_init(|| {
            let renamed = self.changed.iter().filter(|_| way == Way::Forward).map(|bit| bit.next()).collect();
            stages(&self.clusters[way as usize], self.forgotten(way), renamed)
        });
        run(stages, if way == Way::Forward { set.clone() } else { self.arriving_in(set)? })
    }

    /// The steps that meet `condition`, without the variables of `forget` and the inputs.
    /// Nothing is said of the bits that stay.
    fn steps(&self, condition: Bdd, forget: impl Iterator<Item = Var>) -> Result<Bdd> {
        let forget = forget.chain(self.inputs.iter().map(|bit| bit.now())).collect();
        run(&stages(&self.clusters[Way::Backward as usize], forget, Vec::new()), condition)
    }

    /// The states from which a step meets `condition`.
    pub fn sources(&self, condition: &Bdd) -> Result<Bdd> {
        self.steps(self.specialise(condition)?, self.changed.iter().map(|bit| bit.next()))
    }

    /// The pairs of states of `set`, which have `bits`, that a step joins.
    pub fn edges(&self, set: &Bdd, bits: &[Bit]) -> Result<Bdd> {
        let kept = bits.iter().copied().filter(|bit| self.changed.binary_search(bit).is_err());
        let steps = self.steps(set.clone(), std::iter::empty())?.and(&self.arriving_in(set)?)?;
        steps.and(&set.manager().unchanged(kept)?)
    }
}

/// Each cluster, with the plan that forgets what no later one needs. The last also renames.
fn stages(clusters: &[Cluster], forget: Vec<Var>, mut rename: Vec<Var>) -> Vec<(Bdd, Quantification)> {
    let uses = clusters.iter().enumerate().flat_map(|(at, cluster)| cluster.support.iter().map(move |&var| (var, at)));
    let last_use: HashMap<Var, usize> = uses.collect();
    let mut forgotten = vec![Vec::new(); clusters.len()];
    forget.into_iter().for_each(|var| forgotten[last_use.get(&var).copied().unwrap_or(0)].push(var));
    let backwards = clusters.iter().zip(forgotten).rev().map(|(cluster, forget)| {
        (cluster.relation.clone(), cluster.relation.manager().quantification(forget, std::mem::take(&mut rename)))
    });
    let mut stages: Vec<_> = backwards.collect();
    stages.reverse();
    stages
}

fn run(stages: &[(Bdd, Quantification)], mut set: Bdd) -> Result<Bdd> {
    for (relation, plan) in stages {
        if set.is_false() {
            break;
        }
        set = set.and_exists(relation, plan)?;
    }
    Ok(set)
}

/// Orders `clusters` so that the variables of `forget` go early and others come late.
fn schedule(clusters: &[Cluster], forget: &[Var]) -> Vec<Cluster> {
    let vars = clusters.iter().flat_map(|cluster| cluster.support.iter()).chain(forget);
    let vars = vars.map(|var| var.index() + 1).max().unwrap_or(0);
    let mut to_forget = FixedBitSet::with_capacity(vars);
    to_forget.extend(forget.iter().map(|var| var.index()));
    let mut present = to_forget.clone();
    let mut users = vec![0u32; vars];
    clusters.iter().flat_map(|cluster| cluster.support.iter()).for_each(|var| users[var.index()] += 1);
    let (mut waiting, mut order) = (clusters.to_vec(), Vec::new());
    loop {
        // Each user of a variable earns an equal share of being rid of it.
        let gain = |var: &Var| match var.index() {
            var if to_forget[var] => 1024 / i64::from(users[var]),
            var if present[var] => 0,
            _ => -1024,
        };
        let score = |&at: &usize| -waiting[at].support.iter().map(gain).sum::<i64>();
        let Some(best) = (0..waiting.len()).min_by_key(score) else { return order };
        let cluster = waiting.remove(best);
        for var in cluster.support.iter() {
            users[var.index()] -= 1;
            present.insert(var.index());
        }
        order.push(cluster);
    }
}
