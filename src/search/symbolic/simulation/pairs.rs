//! The pairs of a concrete and an abstract state.

use crate::base::{Error, Result, State};
use crate::model::system::NodeId;
use crate::search::Space;
use crate::search::symbolic::clusters::clustered;
use crate::search::symbolic::encoding::Minterm;
use crate::search::symbolic::space::Symbolic;
use crate::search::symbolic::system::CommonOrder;
use crate::solver::bdd::{Bdd, Bit};

/// Two systems over the same variables, of which each changes its own.
pub struct Pairs {
    pub(super) concrete: Symbolic,
    pub(super) abstraction: Symbolic,
    pub(super) concrete_bits: Vec<Bit>,
    abstract_bits: Vec<Bit>,
    /// For each shared name, where the two agree on it.
    equalities: Vec<Bdd>,
    /// The pairs of reachable states that agree on all.
    pub(super) alike: Bdd,
}

/// How a concrete state differs from some abstract ones.
pub struct Unlike {
    /// The state, beside any abstract one.
    pub state: State,
    /// Shared names, by their index, such that each of the abstract states differs from it in one. None is needless.
    pub names: Vec<usize>,
}

impl Pairs {
    /// The concrete system has the variables before `split`.
    pub fn new(order: &CommonOrder, spaces: [Symbolic; 2], split: usize, equalities: &[NodeId]) -> Result<Self> {
        let [concrete, abstraction] = spaces;
        let (equalities, (concrete_bits, abstract_bits)) = (order.truths(equalities)?, order.bits().split_at(split));
        let clusters = clustered(concrete.all().manager(), equalities.clone())?;
        let alike = clusters.iter().chain([&abstraction.all()]).try_fold(concrete.all(), |all, part| all.and(part))?;
        Ok(Self {
            concrete,
            abstraction,
            concrete_bits: concrete_bits.concat(),
            abstract_bits: abstract_bits.concat(),
            equalities,
            alike,
        })
    }

    /// The concrete states of `pairs`, beside anything.
    pub(super) fn concrete_in(&self, pairs: &Bdd) -> Result<Bdd> {
        pairs.exists(self.abstract_bits.iter().map(|bit| bit.now()))
    }

    /// The abstract states that `pairs` has beside the concrete one of `state`.
    pub(super) fn beside(&self, state: &Minterm, pairs: &Bdd) -> Result<Bdd> {
        pairs.restrict(&self.only(state)?)
    }

    /// The concrete one of `state`, beside anything.
    pub(super) fn only(&self, state: &Minterm) -> Result<Bdd> {
        self.alike.manager().cube(self.concrete_bits.iter().map(|&bit| (bit.now(), state.has(bit))))
    }

    /// One of `pairs`, which is known to have one.
    pub(super) fn pick(&self, pairs: &Bdd) -> Result<Minterm> {
        self.concrete.pick(pairs).ok_or_else(|| Error::internal("a pair of states that must exist was not found"))
    }

    /// The initial states of the concrete system and of the abstract one, each beside anything.
    pub(super) fn initial(&self) -> Result<[Bdd; 2]> {
        let abstraction = self.abstraction.initial().exists(self.concrete_bits.iter().map(|bit| bit.now()))?;
        Ok([self.concrete_in(&self.concrete.initial())?, abstraction])
    }

    /// How the concrete `state` differs from the abstract states `others`, none of which is like it.
    pub(super) fn unlike(&self, state: &Minterm, others: &Bdd) -> Result<Unlike> {
        let agreeing = self.equalities.iter().map(|it| self.beside(state, it)).collect::<Result<Vec<_>>>()?;
        // The agreement on the earlier names, which are all still in, so that each is tried in constant time.
        let mut before = vec![others.clone()];
        for agrees in &agreeing {
            before.push(before[before.len() - 1].and(agrees)?);
        }
        let (mut names, mut after) = (Vec::new(), others.manager().constant(true));
        for name in (0..agreeing.len()).rev() {
            if !before[name].and(&after)?.is_false() {
                after = after.and(&agreeing[name])?;
                names.insert(0, name);
            }
        }
        Ok(Unlike { state: self.concrete.describe(state), names })
    }
}
