//! One disjunct of the transition relation, and images under it with early quantification.

use std::sync::{Arc, OnceLock};

use fixedbitset::FixedBitSet;

use super::clusters::{Cluster, with_frame};
use crate::base::{HashMap, Result};
use crate::solver::bdd::{Bdd, Bit, Quantification, Var};

/// Where an image leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// To the successors.
    Forward,
    /// To the predecessors.
    Backward,
}

impl Direction {
    pub fn opposite(self) -> Self {
        if self == Self::Forward { Self::Backward } else { Self::Forward }
    }
}

/// The steps that meet some clusters. These never name the next variable of a bit that the steps do not change, so
/// an image neither quantifies nor renames such a bit.
pub struct Partition {
    /// The value of the selector on these steps, as a cube: the clusters are cofactors by it.
    /// None for the loops that are added to dead ends.
    choice: Option<Bdd>,
    /// The bits that its steps may change, sorted.
    changed: Vec<Bit>,
    inputs: Arc<[Bit]>,
    /// For each direction, the clusters in the order that an image takes them.
    clusters: [Vec<Cluster>; 2],
    /// The same, each with what to quantify along with it.
    stages: [OnceLock<Vec<(Bdd, Quantification)>>; 2],
}

impl Partition {
    /// The steps that meet all of `clusters`, of which there is at least one.
    pub fn new(choice: Option<Bdd>, changed: Vec<Bit>, inputs: Arc<[Bit]>, clusters: &[Cluster]) -> Self {
        let mut this = Self { choice, changed, inputs, clusters: Default::default(), stages: Default::default() };
        this.clusters =
            [Direction::Forward, Direction::Backward].map(|direction| schedule(clusters, &this.quantified(direction)));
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
    fn quantified(&self, direction: Direction) -> Vec<Var> {
        let changed =
            self.changed.iter().map(|bit| if direction == Direction::Forward { bit.now() } else { bit.next() });
        changed.chain(self.inputs.iter().map(|bit| bit.now())).collect()
    }

    /// `condition`, about any step, as it is on the steps of this partition.
    pub fn specialise(&self, condition: &Bdd) -> Result<Bdd> {
        let chosen = self.choice.as_ref().map_or(Ok(condition.clone()), |choice| condition.restrict(choice))?;
        Ok(with_frame(Cluster::new(chosen), |bit| self.changed.binary_search(&bit).is_err())?.relation)
    }

    /// `set` as a condition on where the steps of this partition arrive.
    pub fn arriving_in(&self, set: &Bdd) -> Result<Bdd> {
        set.rename(self.changed.iter().map(|bit| bit.now()))
    }

    /// The partition that also changes `bits`, which are later than its own, and meets `conjunct`. That is about the
    /// target of a step if `direction` is forward, and else about its source, which decides how early to conjoin it.
    pub fn augmented(&self, bits: &[Bit], conjunct: Bdd, direction: Direction) -> Self {
        let ([mut forward, mut backward], cluster) = (self.clusters.clone(), Cluster::new(conjunct));
        forward.insert(if direction == Direction::Forward { forward.len() } else { 0 }, cluster.clone());
        backward.insert(0, cluster);
        let (choice, changed, inputs) = (self.choice.clone(), [&self.changed, bits].concat(), self.inputs.clone());
        Self { choice, changed, inputs, clusters: [forward, backward], stages: Default::default() }
    }

    /// A partition with smaller clusters that has the same steps from the states of `care`.
    pub fn simplified(&self, care: &Bdd) -> Result<Self> {
        let simplify = |cluster: &Cluster| Ok(Cluster::new(cluster.relation.simplified(care)?));
        let clusters = self.clusters[Direction::Backward as usize].iter().map(simplify).collect::<Result<Vec<_>>>()?;
        Ok(Self::new(self.choice.clone(), self.changed.clone(), self.inputs.clone(), &clusters))
    }

    /// The states one step from `set`, whether or not they are states of the space.
    pub fn image(&self, direction: Direction, set: &Bdd) -> Result<Bdd> {
        let stages = self.stages[direction as usize].get_or_init(|| {
            let renamed =
                self.changed.iter().filter(|_| direction == Direction::Forward).map(|bit| bit.next()).collect();
            stages(&self.clusters[direction as usize], self.quantified(direction), renamed)
        });
        run(stages, if direction == Direction::Forward { set.clone() } else { self.arriving_in(set)? })
    }

    /// The steps that meet `condition`, without the variables of `exists` and the inputs.
    /// Nothing is said of the bits that stay.
    fn steps(&self, condition: Bdd, exists: impl Iterator<Item = Var>) -> Result<Bdd> {
        let exists = exists.chain(self.inputs.iter().map(|bit| bit.now())).collect();
        run(&stages(&self.clusters[Direction::Backward as usize], exists, Vec::new()), condition)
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

/// Each cluster, with the quantification of those of `exists` that no later one names. The last also renames.
fn stages(clusters: &[Cluster], exists: Vec<Var>, mut rename: Vec<Var>) -> Vec<(Bdd, Quantification)> {
    let uses = clusters.iter().enumerate().flat_map(|(at, cluster)| cluster.support.iter().map(move |&var| (var, at)));
    let last_use: HashMap<Var, usize> = uses.collect();
    let mut quantified = vec![Vec::new(); clusters.len()];
    exists.into_iter().for_each(|var| quantified[last_use.get(&var).copied().unwrap_or(0)].push(var));
    let backwards = clusters.iter().zip(quantified).rev().map(|(cluster, exists)| {
        (cluster.relation.clone(), cluster.relation.manager().quantification(exists, std::mem::take(&mut rename)))
    });
    let mut stages: Vec<_> = backwards.collect();
    stages.reverse();
    stages
}

fn run(stages: &[(Bdd, Quantification)], mut set: Bdd) -> Result<Bdd> {
    for (relation, quantification) in stages {
        if set.is_false() {
            break;
        }
        set = set.and_exists(relation, quantification)?;
    }
    Ok(set)
}

/// Orders `clusters` so that the variables of `exists` can be quantified early, and others come in late.
fn schedule(clusters: &[Cluster], exists: &[Var]) -> Vec<Cluster> {
    let vars = clusters.iter().flat_map(|cluster| cluster.support.iter()).chain(exists);
    let vars = vars.map(|var| var.index() + 1).max().unwrap_or(0);
    let mut is_quantified = FixedBitSet::with_capacity(vars);
    is_quantified.extend(exists.iter().map(|var| var.index()));
    let mut present = is_quantified.clone();
    let mut users = vec![0u32; vars];
    clusters.iter().flat_map(|cluster| cluster.support.iter()).for_each(|var| users[var.index()] += 1);
    let (mut waiting, mut order) = (clusters.to_vec(), Vec::new());
    loop {
        // The gain from quantifying a variable is shared among the clusters that still name it.
        let gain = |var: &Var| match var.index() {
            var if is_quantified[var] => 1024 / i64::from(users[var]),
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
