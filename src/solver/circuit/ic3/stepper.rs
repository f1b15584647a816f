//! A solver for one step of the circuit, which is given each gate when a question first reads it.

use std::cell::OnceCell;
use std::sync::Arc;

use fixedbitset::FixedBitSet;

use crate::base::{Result, budget};
use crate::solver::circuit::cnf::Cnf;
use crate::solver::sat::{Lit, Solver};

/// A CNF, and the variables that each of its variables reads.
pub struct Cones {
    pub cnf: Arc<Cnf>,
    cones: Vec<OnceCell<FixedBitSet>>,
}

impl Cones {
    pub fn new(cnf: Arc<Cnf>) -> Self {
        Self { cones: vec![OnceCell::new(); cnf.variables()], cnf }
    }

    fn of(&self, root: Lit) -> &FixedBitSet {
        self.cones[root.index()].get_or_init(|| {
            let (mut cone, mut open) = (FixedBitSet::with_capacity(self.cones.len()), vec![root]);
            while let Some(literal) = open.pop() {
                if !cone.put(literal.index()) {
                    open.extend(self.cnf.operands(literal.index()));
                }
            }
            cone
        })
    }
}

pub struct Stepper {
    pub solver: Solver,
    /// The variables that every question reads.
    common: FixedBitSet,
    scope: FixedBitSet,
    loaded: FixedBitSet,
}

impl Stepper {
    /// Every question will read the circuit's constraints, but they are not required.
    pub fn new(cones: &Cones) -> Result<Self> {
        let variables = cones.cnf.variables();
        budget::tick(500 + 2 * variables)?;
        let empty = FixedBitSet::with_capacity(variables);
        let mut common = empty.clone();
        cones.cnf.constraints.iter().for_each(|&constraint| common.union_with(cones.of(constraint)));
        Ok(Self { solver: Solver::with_variables(variables), common, scope: empty.clone(), loaded: empty })
    }

    /// Rules out the states of `cube`.
    pub fn exclude(&mut self, cube: &[Lit]) {
        self.common.extend(cube.iter().map(|literal| literal.index()));
        self.solver.require(cube.iter().map(|&literal| !literal));
    }

    /// Gets ready for a question about `roots`, and about the latches of `cube`.
    pub fn focus(&mut self, cones: &Cones, roots: &[Lit], cube: &[Lit]) -> Result<()> {
        budget::tick(10 + (2 + roots.len()) * (2 + self.scope.len() / 2048))?;
        self.scope.clone_from(&self.common);
        roots.iter().for_each(|&root| self.scope.union_with(cones.of(root)));
        self.scope.extend(cube.iter().map(|literal| literal.index()));
        if !self.scope.is_subset(&self.loaded) {
            for variable in self.scope.difference(&self.loaded) {
                cones.cnf.definition(variable).for_each(|clause| self.solver.require(clause.iter().copied()));
            }
            self.loaded.union_with(&self.scope);
        }
        self.solver.focus(&self.scope);
        Ok(())
    }

    /// Whether the question reads the variable of `literal`.
    pub fn reads(&self, literal: Lit) -> bool {
        self.scope[literal.index()]
    }

    /// The literals of those `variables` that have a value in the solution.
    pub fn solution(&self, variables: impl Iterator<Item = Lit>) -> Vec<Lit> {
        variables.filter_map(|variable| Some(variable.negated_if(!self.solver.value(variable)?))).collect()
    }
}
