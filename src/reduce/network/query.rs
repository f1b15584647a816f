//! A property of a network, as one of the Kripke structure of an abstraction.

use crate::base::{AtomId, Error, HashMap, Result, with_deep_stack};
use crate::logic::core::{Core, HsNode, Move};
use crate::logic::{ANY_INDEX, Atom, Claim, Fairness, Formula, Kind, Needs, Property, Semantics, Unary, Which};
use crate::model::network::{Network, OWN, Shape, Term, TermId};

/// How many atoms a label holds.
const MAX_ATOMS: usize = 64;
/// How many fairness constraints of each cell are kept.
const MAX_JUSTICE: usize = 4;
/// How many cells a property may name.
const MAX_NAMES: usize = 5;

/// What an abstraction must keep for a property.
#[derive(Default)]
pub struct Query {
    /// The cells that it names, each with what is asked of it.
    pub(super) names: Vec<(usize, TermId)>,
    /// Its atoms, and whether each speaks of steps.
    pub(super) atoms: Vec<(TermId, bool)>,
    pub shape: Shape,
    /// The abstractions speak of the sizes with at least so many cells.
    pub least: i64,
    /// Whether each of those sizes has cells that fit its names, and so is in its abstractions.
    pub has_each_size: bool,
    /// The claim over those atoms. There is none if only faults are sought.
    pub claim: Option<Claim>,
    /// The same for a counter machine, whose atoms speak of steps themselves, if one is to be tried.
    pub claim_on_counters: Option<Claim>,
    /// Some constraints that each fair run meets, and some that each cell meets on it as [`OWN`].
    pub(super) fairness: Fairness,
    pub(super) justice_of_each: Vec<TermId>,
    /// Whether it is decided by the intervals themselves, whatever comes before and after.
    pub is_local: bool,
    /// Whether the claim says the same only where there is no dead end.
    pub needs_steps: bool,
    /// Whether the property speaks of infinite runs.
    pub is_about_runs: bool,
    /// Whether every run that goes on can go on to be fair, as each constraint only asks that a process move.
    pub is_always_fair: bool,
}

struct Writer<'a> {
    network: &'a mut Network,
    query: Query,
    tests: HashMap<usize, TermId>,
    is_for_counters: bool,
}

impl Query {
    /// The one for no property, which asks only that the model have no fault.
    pub fn bare(network: &Network) -> Self {
        let shape = Shape::of(network, []);
        Self { least: network.terms.least.max(shape.fixed), shape, has_each_size: true, ..Self::default() }
    }

    /// The test that a `bit` of the label has that `value`, if there is a claim that it can be for.
    pub(super) fn literal(&self, bit: usize, value: bool) -> Option<Formula> {
        let atom = proposition(bit, false, self.claim.as_ref()?.formula()?);
        Some(if value { atom } else { Formula::new(Kind::Not(atom.clone()), atom.span().clone()) })
    }

    /// That of `property`, which was read against `network`. An error in the input says why there is none.
    pub fn new(
        network: &mut Network,
        property: &Property,
        fairness: &Fairness,
        (semantics, strict): (Semantics, bool),
    ) -> Result<Self> {
        let query =
            Self { is_about_runs: property.claim.is_about_runs(semantics), is_always_fair: true, ..Self::default() };
        let mut writer = Writer { network, query, tests: HashMap::default(), is_for_counters: false };
        for name in property.bindings.iter().filter_map(|(_, value)| value.strip_prefix(ANY_INDEX)?.parse().ok()) {
            let known = (name, writer.network.names[name]);
            writer.query.names.extend((!writer.query.names.contains(&known)).then_some(known));
        }
        writer.query.least = writer.query.names.len() as i64;
        writer.query.has_each_size = writer.query.names.is_empty() || !writer.network.has_partial_loop;
        let invariant = if let Claim::Ctl(formula) = &property.claim { formula.as_invariant() } else { None };
        let own = invariant.map_or(property.claim.clone(), Claim::Invariant);
        let claim = writer.claim(&own)?;
        writer.is_for_counters = true;
        let is_plain = |claim: &Claim| claim.numbers().is_empty() && !property.claim.is_about_runs(semantics);
        writer.query.claim_on_counters = Some(writer.claim(&own)?).filter(is_plain);
        writer.is_for_counters = false;
        writer.name_fixed_cells();
        if property.claim.is_about_fair_runs(semantics) {
            writer.add_fairness(fairness)?;
        }
        let Writer { network, mut query, .. } = writer;
        let terms = Vec::from_iter(
            query
                .atoms
                .iter()
                .map(|it| it.0)
                .chain(query.names.iter().map(|it| it.1))
                .chain(query.justice_of_each.clone()),
        );
        if let Some(refusal) = terms.iter().find_map(|&term| network.terms.refusal(term)) {
            return Err(refusal.clone());
        } else if query.atoms.len() > MAX_ATOMS || query.names.len() > MAX_NAMES {
            return Err(Error::input(format!(
                "it has more than {MAX_ATOMS} tests, or names more than {MAX_NAMES} processes"
            )));
        }
        query.shape = Shape::of(network, terms);
        query.least = query.least.max(network.terms.least).max(query.shape.fixed);
        let needs = Needs::of(&claim, semantics);
        query.is_local = claim.is_about_intervals() && !needs.infinite_runs && stays_inside(&claim, strict)?;
        match claim {
            Claim::Ctl(_) | Claim::CtlStar(_) | Claim::Delay { .. } => {
                Err(Error::input("a property that branches is only searched"))
            }
            _ if query.is_local || needs.infinite_runs || needs.stays_on_run() => {
                Ok(Self { claim: Some(claim), ..query })
            }
            _ => Err(Error::input("a property that leaves its run is only searched")),
        }
    }
}

/// The atom of a structure that is that `bit` of its labels, as if it were written where `formula` is.
fn proposition(bit: usize, on_step: bool, formula: &Formula) -> Formula {
    Formula::new(
        Kind::Atom(Atom { on_step, ..Atom::named(AtomId::new(bit), &bit.to_string()) }),
        formula.span().clone(),
    )
}

/// Whether `claim` looks only inside its intervals, once such formulas as `<~A>p` are made plain.
fn stays_inside(claim: &Claim, strict: bool) -> Result<bool> {
    let mut core = Core::new(strict);
    let (parts, tests) = core.sought(claim).map(|sought| core.on_same_trace(sought))?;
    let extends = |&part| matches!(core.node(part), HsNode::Diamond(Move::ExtendLeft | Move::ExtendRight, _));
    Ok(core.side_formulas(tests).is_empty() && !parts.iter().any(extends))
}

impl Writer<'_> {
    fn claim(&mut self, claim: &Claim) -> Result<Claim> {
        let mut done = HashMap::default();
        Ok(match claim {
            Claim::Unsupported(reason) => return Err(Error::input(reason)),
            Claim::Invariant(test) if test.is_on_step() => {
                self.query.needs_steps = true;
                Claim::Hs(Formula::new(
                    Kind::States(Which::All, self.formula(test, true, &mut done)),
                    test.span().clone(),
                ))
            }
            _ => {
                let is_test = !claim.is_about_intervals();
                let formula = claim.formula().map(|formula| self.formula(formula, is_test, &mut done));
                let mut claim = formula.map_or(claim.clone(), |formula| claim.with_formula(formula));
                if let Claim::Bound { objective, .. } = &mut claim {
                    let tests =
                        Vec::from_iter(objective.tests().into_iter().map(|it| self.formula(it, true, &mut done)));
                    objective.tests_mut().into_iter().zip(tests).for_each(|(test, new)| *test = new);
                }
                claim
            }
        })
    }

    /// `formula` over the atoms of the structure. If it `is_test`, its connectives are about one state, and each test in it
    /// becomes one atom: that lets them guard each other, as they do at one size.
    fn formula(&mut self, formula: &Formula, is_test: bool, done: &mut HashMap<(usize, bool), Formula>) -> Formula {
        if let Some(known) = done.get(&(formula.id(), is_test)) {
            return known.clone();
        }
        let written = match formula.kind() {
            Kind::Const(_) => formula.clone(),
            kind if matches!(kind, Kind::Atom(_)) || is_test && formula.is_state_test() => {
                let test = self.test(formula);
                match self.atom(test, formula) {
                    atom if formula.is_on_step() && !self.is_for_counters => {
                        Formula::new(Kind::Unary(Unary::Next, atom), formula.span().clone())
                    }
                    atom => atom,
                }
            }
            kind => {
                let is_test =
                    is_test || matches!(kind, Kind::States(..) | Kind::Count(..) | Kind::Compare(..) | Kind::Regex(_));
                formula.map_parts(|part| with_deep_stack(|| self.formula(part, is_test, done)))
            }
        };
        done.entry((formula.id(), is_test)).or_insert(written).clone()
    }

    /// The atom of the structure for `test`, which stands for `formula`.
    fn atom(&mut self, test: TermId, formula: &Formula) -> Formula {
        let (atoms, atom) = (&mut self.query.atoms, (test, formula.is_on_step()));
        let place = atoms.iter().position(|known| *known == atom).unwrap_or(atoms.len());
        atoms.extend((place == atoms.len()).then_some(atom));
        proposition(place, atom.1 && self.is_for_counters, formula)
    }

    /// The term of a Boolean combination of atoms.
    fn test(&mut self, formula: &Formula) -> TermId {
        if let Some(&known) = self.tests.get(&formula.id()) {
            return known;
        }
        let parts = Vec::from_iter(formula.parts().into_iter().map(|part| with_deep_stack(|| self.test(part))));
        let terms = &mut self.network.terms;
        let test = match formula.kind() {
            Kind::Const(value) => terms.constant((*value).into()),
            Kind::Atom(atom) => self.network.atoms[atom.id.index()],
            Kind::Not(_) => terms.not(parts[0]),
            Kind::And(_) => terms.and(parts),
            Kind::Or(_) => terms.or(parts),
            Kind::Implies(..) => terms.implies(parts[0], parts[1]),
            Kind::Iff(..) => terms.equal(parts[0], parts[1]),
            _ => parts[0],
        };
        terms.locate(formula.span());
        *self.tests.entry(formula.id()).or_insert(test)
    }

    /// Names each cell that an atom reads by its distance from an end, so that the abstractions follow it.
    fn name_fixed_cells(&mut self) {
        let Network { terms, names, .. } = &mut *self.network;
        let read = terms.below(self.query.atoms.iter().map(|atom| atom.0)).into_iter();
        let mut cells =
            Vec::from_iter(read.filter_map(|id| if let Term::Read { cell, .. } = terms[id] { cell } else { None }));
        cells.sort_unstable();
        cells.dedup();
        for cell in cells {
            let needed = match terms.summands(cell) {
                (parts, offset @ 0..) if parts.is_empty() => offset + 1,
                (parts, offset @ ..0) if parts == [(1, TermId::SIZE)] => -offset,
                _ => continue,
            };
            let named = terms.intern(Term::Named(names.len()));
            self.query.names.push((names.len(), terms.equal(named, cell)));
            self.query.least = self.query.least.max(needed);
            names.push(TermId::TRUE);
        }
    }

    /// Keeps the constraints that name no cell, and those about one cell for each that is named. Fewer allow more runs.
    fn add_fairness(&mut self, fairness: &Fairness) -> Result<()> {
        let justice = fairness.justice.iter().map(|often| vec![often]);
        for formulas in justice.chain(fairness.compassion.iter().map(|(often, then)| vec![often, then])) {
            let tests = Vec::from_iter(formulas.iter().map(|formula| self.test(formula)));
            let terms = &self.network.terms;
            if let Some(place) = tests.iter().position(|&test| terms.facts(test).can_fail) {
                return Err(Error::at(formulas[place].span(), "this fairness constraint may go wrong at some size"));
            }
            let reads_state =
                |id| matches!(terms[id], Term::Read { variable, .. } if !self.network.variables[variable].is_input);
            self.query.is_always_fair &=
                self.network.step.is_total() && !terms.below(tests.clone()).into_iter().any(reads_state);
            let named = terms.below(tests.clone()).into_iter().filter(|&id| matches!(terms[id], Term::Named(_)));
            let named = Vec::from_iter(named);
            let cells = match named[..] {
                _ if self.network.has_partial_loop => Vec::new(),
                [] => vec![None],
                [own] => self.query.names.iter().map(|name| Some((terms[own].clone(), Term::Named(name.0)))).collect(),
                _ => Vec::new(),
            };
            if let (&[test], &[own], false) = (&tests[..], &named[..], self.network.has_partial_loop)
                && self.query.justice_of_each.len() < MAX_JUSTICE
            {
                let terms = &mut self.network.terms;
                let (own, cell) = (terms[own].clone(), terms.intern(Term::Bound(OWN)));
                self.query.justice_of_each.push(terms.replaced(test, &own, cell));
            }
            // A loop over distinct cells has no round unless there are so many.
            let widest = self.network.names.chunk_by(|_, later| *later != TermId::TRUE).map(<[_]>::len).max();
            self.query.least = self.query.least.max(widest.unwrap_or(0) as i64);
            for cell in cells {
                let mut atoms = Vec::from_iter(tests.iter().zip(&formulas).map(|(&test, formula)| {
                    let terms = &mut self.network.terms;
                    let replaced = cell.clone().map(|(own, named)| (own, terms.intern(named)));
                    let test = replaced.map_or(test, |(own, named)| terms.replaced(test, &own, named));
                    self.atom(test, formula)
                }));
                match (atoms.remove(0), atoms.pop()) {
                    (often, Some(then)) => self.query.fairness.compassion.push((often, then)),
                    (often, None) => self.query.fairness.justice.push(often),
                }
            }
        }
        Ok(())
    }
}
