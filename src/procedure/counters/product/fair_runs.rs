//! A machine times the Büchi automaton of an LTL formula, as a counter program whose edges tell which runs are fair.

use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::lowering::Lowering;
use crate::base::budget::{self, tuning};
use crate::base::{AtomId, HashMap, Interner, Result, State, Stop};
use crate::engine::Trail;
use crate::logic::{Binary, Fairness, Formula, Kind, Unary};
use crate::model::counters::{Control, Machine, Move, Program};
use crate::monitor::{Automaton, Buchi, BuchiMark, Draft, Monitor, Obligation, Probe, Values, is_future};
use crate::procedure::counters::schema::Pump;
use crate::solver::arithmetic as exact;

/// An infinite run is fair if each number that it requests infinitely often is granted as often.
#[derive(Clone, Default)]
pub struct Marks {
    pub requests: FixedBitSet,
    pub grants: FixedBitSet,
}

impl Marks {
    pub fn add(&mut self, other: &Self) {
        self.requests.union_with(&other.requests);
        self.grants.union_with(&other.grants);
    }

    /// Whether a loop that has just these is fair.
    pub fn is_fair(&self) -> bool {
        self.requests.is_subset(&self.grants)
    }
}

/// Its fair runs are those of the machine that meet some fairness constraints, and on which a formula fails.
pub struct FairProduct<'a> {
    pub lowering: Lowering<'a>,
    /// It has no goal.
    pub program: Program,
    /// For each of its edges.
    pub marks: Vec<Marks>,
    /// The location of the machine under each of its own.
    pub places: Vec<usize>,
}

impl<'a> FairProduct<'a> {
    /// `control` tells the atoms of `refuted` and `fairness`. A run may stay for ever in the states of `resting`.
    pub fn new(
        machine: &'a Machine,
        control: Arc<Control>,
        refuted: Option<&Formula>,
        fairness: &Fairness,
        resting: &exact::Formula,
    ) -> Result<Self> {
        let (lowering, mut reader) = (Lowering::new(machine, control, 0), Reader::default());
        let mut pairs = Vec::new();
        for (request, grant) in fairness
            .justice
            .iter()
            .map(|it| (None, it))
            .chain(fairness.compassion.iter().map(|it| (Some(&it.0), &it.1)))
        {
            pairs.push((request.map_or(Ok(Probe::TRUE), |it| reader.probe(it))?, reader.probe(grant)?));
        }
        let (mut buchi, mut monitor) = (reader.automaton(refuted)?, Monitor::default());

        let places = &lowering.control.locations;
        let steps =
            (0..places.len()).map(|place| Self::steps(&lowering, place, resting)).collect::<Result<Vec<_>>>()?;
        let starts = (0..places.len()).filter(|&place| places[place].initial.as_constant() != Some(false));
        let mut positions = Interner::from_iter(starts.map(|place| (place, buchi.start(), reader.first_memory())));
        let (starts, mut letters, mut untils) = (positions.values().len(), Interner::default(), Interner::default());
        let (mut sites, mut edges, mut marks, never) =
            (Vec::new(), Vec::new(), Vec::new(), exact::Formula::constant(false));
        while let Some((place, state, memory)) = positions.values().get(sites.len()).cloned() {
            for ((edge, atoms), guesses) in
                steps[place].iter().flat_map(|step| (0..1 << reader.guesses.len()).map(move |it| (step, it)))
            {
                budget::tick(40 + 4 * reader.parts.len())?;
                let holds = |atom| lowering.control.atoms.iter().zip(atoms).any(|it| it == (&atom, &true));
                let (values, memory) = reader.read(holds, guesses, &memory);
                let letter = letters.intern(values.clone()) as u32;
                for next in buchi.moves(&mut monitor, state, &mut Values(letter, &values))?.to_vec() {
                    let own = |side: fn(&(Probe, Probe)) -> Probe| {
                        (0..pairs.len()).filter(|&at| side(&pairs[at]).holds(&values)).collect()
                    };
                    let mut own = Marks { requests: own(|pair| pair.0), grants: own(|pair| pair.1) };
                    let postponed =
                        buchi.marks(&mut monitor, next)?.into_iter().filter(|it| matches!(it, BuchiMark::Postponed(_)));
                    own.requests.extend(postponed.map(|until| pairs.len() + untils.intern(until)));
                    marks.push(own);
                    edges.push(Move {
                        from: sites.len(),
                        to: positions.intern((edge.to, next, memory.clone())),
                        ..edge.clone()
                    });
                }
            }
            if edges.len() > tuning().most_product_edges {
                return Err(Stop::GaveUp.into());
            }
            let initial =
                if sites.len() < starts { lowering.formula(place, &places[place].initial)? } else { never.clone() };
            sites.push((initial, never.clone()));
        }
        // An until is granted wherever it is not put off.
        for Marks { requests, grants } in &mut marks {
            grants
                .extend((pairs.len()..pairs.len() + untils.values().len()).filter(|&until| !requests.contains(until)));
        }
        let (program, places) =
            (Program::new(lowering.natural(), sites, edges)?, positions.values().iter().map(|it| it.0));
        Ok(Self { lowering, program, marks, places: places.collect() })
    }

    /// The edges from `place`, each with the values of the atoms. Those that rest are no steps of the machine.
    fn steps(lowering: &Lowering, place: usize, resting: &exact::Formula) -> Result<Vec<(Move, Vec<bool>)>> {
        let mut rests = vec![(lowering.formula(place, resting)?, Vec::new())];
        for &atom in lowering.control.atoms.iter().filter(|_| resting.as_constant() != Some(false)) {
            let holds = lowering.formula(place, &lowering.machine.atom(atom).holds)?;
            for (guard, values) in std::mem::take(&mut rests) {
                for (guard, value) in [(&guard & &holds, true), (&guard & !&holds, false)] {
                    rests.extend((!guard.is_empty()?).then(|| (guard, [&values[..], &[value]].concat())));
                }
            }
        }
        let atoms =
            |edge: &Move| edge.origin.map(|origin| lowering.control.edges[origin].atoms.clone()).unwrap_or_default();
        let mut steps = Vec::from_iter(lowering.moves(place)?.into_iter().map(|edge| (edge.clone(), atoms(&edge))));
        for (guard, values) in rests.into_iter().filter(|rest| rest.0.as_constant() != Some(false)) {
            steps.push((Move { from: place, to: place, guard, updates: Vec::new(), origin: None }, values));
        }
        Ok(steps)
    }

    /// The infinite run of the machine under `pump`.
    pub fn trail(&self, pump: &Pump) -> Result<Trail<State>> {
        let turn = &pump.path.legs[pump.path.legs.len() - 1].steps;
        let length = turn.iter().filter(|step| self.program.edges[step.edge].origin.is_some()).count();
        let walk = self.lowering.walk(&self.program, self.places[pump.path.location], &pump.path, |_, _| ())?;
        Ok(walk.forever_alike(length))
    }
}

/// A formula whose value at a position is known once the step from there is. Its operands come before it.
enum Part {
    Atom(AtomId),
    /// One that looks ahead, by the number of the guess.
    Guess(usize),
    All(Vec<Probe>),
    Iff(Probe, Probe),
    Yesterday(Probe),
    Since(Probe, Probe),
}

/// Makes the letters of the automaton: each tells the values of some parts of the formulas.
#[derive(Default)]
struct Reader {
    /// Probe 0 is true, and these follow.
    parts: Vec<Part>,
    guesses: Vec<(Formula, Probe)>,
    probes: HashMap<usize, Probe>,
}

impl Reader {
    fn first_memory(&self) -> Vec<bool> {
        vec![false; self.parts.iter().filter(|part| matches!(part, Part::Yesterday(_) | Part::Since(..))).count()]
    }

    /// The values of the probes, and what the past operators are to remember. Each bit of `guesses` is one.
    fn read(&self, holds: impl Fn(AtomId) -> bool, guesses: usize, memory: &[bool]) -> (Vec<bool>, Vec<bool>) {
        let (mut values, mut kept) = (vec![true], Vec::new());
        for part in &self.parts {
            let value = match part {
                Part::Atom(atom) => holds(*atom),
                Part::Guess(number) => guesses >> number & 1 == 1,
                Part::All(parts) => parts.iter().all(|part| part.holds(&values)),
                Part::Iff(a, b) => a.holds(&values) == b.holds(&values),
                Part::Yesterday(part) => {
                    kept.push(part.holds(&values));
                    memory[kept.len() - 1]
                }
                Part::Since(hold, origin) => {
                    kept.push(origin.holds(&values) || hold.holds(&values) && memory[kept.len()]);
                    kept[kept.len() - 1]
                }
            };
            values.push(value);
        }
        (values, kept)
    }

    fn part(&mut self, part: Part) -> Probe {
        self.parts.push(part);
        Probe::new(self.parts.len())
    }

    fn probe(&mut self, formula: &Formula) -> Result<Probe> {
        if let Some(&known) = self.probes.get(&formula.id()) {
            return Ok(known);
        }
        let probe = if is_future(formula.kind()) {
            let probe = self.part(Part::Guess(self.guesses.len()));
            self.guesses.push((formula.clone(), probe));
            probe
        } else {
            let parts = formula.parts().into_iter().map(|part| self.probe(part)).collect::<Result<Vec<_>>>()?;
            match formula.kind() {
                Kind::Const(value) => Probe::constant(*value),
                Kind::Atom(atom) => self.part(Part::Atom(atom.id)),
                Kind::Macro(..) => parts[0],
                Kind::Not(_) => !parts[0],
                Kind::And(_) => self.part(Part::All(parts)),
                Kind::Or(_) => !self.part(Part::All(parts.into_iter().map(|part| !part).collect())),
                Kind::Implies(..) => !self.part(Part::All(vec![parts[0], !parts[1]])),
                Kind::Iff(..) => self.part(Part::Iff(parts[0], parts[1])),
                Kind::Unary(Unary::Yesterday, _) => self.part(Part::Yesterday(parts[0])),
                Kind::Unary(Unary::WeakYesterday, _) => !self.part(Part::Yesterday(!parts[0])),
                Kind::Unary(Unary::Once, _) => self.part(Part::Since(Probe::TRUE, parts[0])),
                Kind::Unary(Unary::Historically, _) => !self.part(Part::Since(Probe::TRUE, !parts[0])),
                Kind::Binary(Binary::Since, ..) => self.part(Part::Since(parts[0], parts[1])),
                Kind::Binary(Binary::Trigger, ..) => !self.part(Part::Since(!parts[0], !parts[1])),
                _ => return Err(Stop::GaveUp.into()),
            }
        };
        self.probes.insert(formula.id(), probe);
        Ok(probe)
    }

    /// The automaton of the runs on which `refuted` fails and each guess is right.
    fn automaton(&mut self, refuted: Option<&Formula>) -> Result<Buchi> {
        let (mut draft, mut guess) = (Draft::default(), 0);
        let refuted = refuted.map(|formula| draft.obligation(formula, true, &mut |part| self.probe(part)));
        let mut all = Vec::from_iter(refuted.transpose()?);
        while let Some((formula, probe)) = self.guesses.get(guess).cloned() {
            let mut cases = Vec::new();
            for negated in [false, true] {
                let own = draft.obligation(&formula, negated, &mut |part| self.probe(part))?;
                let both = vec![own, draft.buchi.obligation(Obligation::Now(probe.negated_if(negated)))];
                cases.push(draft.buchi.obligation(Obligation::All(both)));
            }
            let truthful = draft.buchi.obligation(Obligation::Any(cases));
            all.push(draft.buchi.always(truthful));
            guess += 1;
        }
        if guess > tuning().most_product_edges.ilog2() as usize {
            return Err(Stop::GaveUp.into());
        }
        let all = draft.buchi.obligation(Obligation::All(all));
        Ok(draft.buchi.starting_with(all))
    }
}
