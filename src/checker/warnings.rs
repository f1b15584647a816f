//! Where a pass may mislead. Each warning is exact, and none bears on a verdict.

use super::session::Tools;
use super::{Answer, Deadlock, Engine, Options, Semantics};
use crate::base::budget::{self, MILLISECOND};
use crate::base::{AtomId, Error, Result, Run, Warning, WarningKind};
use crate::engine::plan::Plan;
use crate::engine::{self, Decision, Trail};
use crate::evidence::vacuity::{self, Idle};
use crate::evidence::{Looks, is_state_test, quote, replay};
use crate::logic::core::Core;
use crate::logic::{Claim, Formula, Kind, Modality, Property, Quantifier, Relation};
use crate::model::{Kripke, Model};
use crate::search::Searchable;

/// By default, the search for vacuity gets this much work, and a share of what the check took.
const VACUITY_FLOOR: u64 = MILLISECOND;
const VACUITY_SHARE: u64 = 40;
/// By default, the intervals that `[E]` misses get this much work, and a share of what the check took.
const START_FLOOR: u64 = 10 * MILLISECOND;
const START_SHARE: u64 = 20;
/// What setting up one more check costs.
const OVERHEAD: usize = 500;
/// How many names a warning lists.
const MOST_NAMES: usize = 5;

/// The warnings about one property.
pub(super) struct Review<'a, 'b, S: Searchable> {
    model: &'a Model,
    options: &'a Options,
    property: &'a Property,
    tools: &'a mut Tools<'b, S>,
    /// The plan that suited the property.
    plan: Plan,
    found: Vec<Warning>,
}

/// What a look for warnings gave, unless it met a limit, or a fault in an atom that the verdict had no need of.
fn optional<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(Error::Stopped(_) | Error::Input(_)) => Ok(None),
        result => result.map(Some),
    }
}

/// The formulas that `formula` is a conjunction of. `through` gives the operand of anything else that counts as one.
fn conjuncts(formula: &Formula, through: fn(&Formula) -> Option<&Formula>) -> Vec<&Formula> {
    let (mut found, mut pending, mut seen) = (Vec::new(), vec![formula], crate::base::HashSet::default());
    while let Some(formula) = pending.pop() {
        match (formula.kind(), through(formula)) {
            _ if !seen.insert(formula.id()) => {}
            (Kind::And(_) | Kind::Macro(..), _) => pending.extend(formula.parts().into_iter().rev()),
            (_, Some(operand)) => pending.push(operand),
            _ => found.push(formula),
        }
    }
    found
}

/// The operand of `formula`, if it is `[B]` or `[E]`, as `wanted`.
fn boxed(formula: &Formula, wanted: Relation) -> Option<&Formula> {
    let plain = Modality { quantifier: Quantifier::Forall, relation: wanted, inverse: false, times: 1 };
    match formula.kind() {
        Kind::Modal(modality, operand) if *modality == plain => Some(operand),
        _ => None,
    }
}

impl<'a, 'b, S: Searchable> Review<'a, 'b, S> {
    pub fn new(model: &'a Model, options: &'a Options, property: &'a Property, tools: &'a mut Tools<'b, S>) -> Self {
        let plan = tools.workings.as_ref().map_or(Plan::LAZY, |workings| workings.plan);
        Self { model, options, property, tools, plan, found: Vec::new() }
    }

    /// Reviews the property after `decision`, which took `work`.
    pub fn after(mut self, decision: &Decision<S::State>, work: u64) -> Result<Vec<Warning>> {
        let claim = &self.property.claim;
        if decision.answer != Answer::Holds || matches!(claim, Claim::Possible(_)) {
            return Ok(self.found);
        }
        let is_full = self.options.full_vacuity;
        let allowed = |work: u64| if is_full { u64::MAX } else { work };
        if let Claim::Hs(formula) = claim {
            optional(self.homogeneity(formula))?;
            optional(budget::within(allowed(START_FLOOR + work / START_SHARE), || self.missed_start(formula)))?;
        }
        // Those two say more exactly what is wrong with the same parts.
        if self.found.is_empty() || is_full {
            let work = allowed(VACUITY_FLOOR + work / VACUITY_SHARE);
            if optional(budget::within(work, || self.vacuity()))?.is_none() && is_full {
                self.warn(WarningKind::Vacuous, "the search for vacuity was cut short".into(), None);
            }
        }
        Ok(self.found)
    }

    fn warn(&mut self, kind: WarningKind, message: String, run: Option<Run>) {
        self.found.push(Warning { kind, property: Some(self.property.name.clone()), message, span: None, run });
    }

    fn run(&self, trail: &Trail<S::State>) -> Result<Run> {
        replay(self.model, self.tools.setting.space, trail, self.options.deadlock == Deadlock::Loop)
    }

    /// Decides the property with `formula` in place of its own.
    fn decide(&mut self, formula: Formula) -> Result<Decision<S::State>> {
        budget::tick(OVERHEAD)?;
        let claim = match self.property.claim {
            Claim::Invariant(_) => Claim::Invariant(formula),
            Claim::Ltl(_) | Claim::CtlStar(_) => Claim::CtlStar(formula),
            Claim::Ctl(_) => Claim::Ctl(formula),
            _ if self.options.full_vacuity && self.options.engine != Engine::Descriptor => Claim::Hs(formula),
            _ => {
                // A race would spend more on its threads than a small check takes.
                let setting = &self.tools.setting;
                let sought = |core: &mut Core| core.lower(&formula).map(|formula| core.interval(!formula));
                // Workings are put back only after a whole search, and not where each formula would refine them more.
                let is_reusable = !self.plan.backwards && setting.method.semantics == Semantics::State;
                let Some(mut workings) = self.tools.workings.take().filter(|_| is_reusable) else {
                    let mut core = setting.shared.core.clone();
                    let sought = sought(&mut core)?;
                    return setting.search_by(self.plan, &core, sought);
                };
                workings.sought = sought(&mut workings.world.core)?;
                let decision = setting.search(&mut workings)?;
                self.tools.workings = Some(workings);
                return Ok(decision);
            }
        };
        self.tools.decide(&claim)
    }

    fn homogeneity(&mut self, formula: &Formula) -> Result<()> {
        let on_prefixes: fn(&Formula) -> Option<&Formula> = |formula| boxed(formula, Relation::B);
        let on_points = |part: &&Formula| is_state_test(part) && !matches!(part.kind(), Kind::Const(_) | Kind::Atom(_));
        let mut suspects = conjuncts(formula, on_prefixes);
        if self.options.strict {
            // With points, `everywhere` does test each state.
            let inner =
                suspects.iter().filter_map(|it| if let Kind::Everywhere(part) = it.kind() { Some(part) } else { None });
            suspects.extend(Vec::from_iter(inner.flat_map(|part| conjuncts(part, on_prefixes))));
        }
        for test in suspects.into_iter().filter(on_points) {
            if let Some(trail) = engine::invariant::check(self.tools.setting.space, test)?.trail {
                let message = format!(
                    "{} holds only because a proposition must hold throughout an interval; as an `invariant` it fails",
                    quote(test)
                );
                self.warn(WarningKind::Homogeneity, message, Some(self.run(&trail)?));
                break;
            }
        }
        Ok(())
    }

    fn missed_start(&mut self, formula: &Formula) -> Result<()> {
        for operand in conjuncts(formula, |_| None).into_iter().filter_map(|part| boxed(part, Relation::E)) {
            if let Some(trail) = self.decide(operand.clone())?.trail {
                let message = format!(
                    "`[E]` skips the intervals that start at time 0, and {} fails on one; `everywhere` tests them too",
                    quote(operand)
                );
                self.warn(WarningKind::MissesStart, message, Some(self.run(&trail)?));
                break;
            }
        }
        Ok(())
    }

    fn vacuity(&mut self) -> Result<()> {
        let (claim, is_full, mut idle) = (&self.property.claim, self.options.full_vacuity, Vec::new());
        let holds = |variant| Ok(self.decide(variant)?.answer == Answer::Holds);
        let searched = vacuity::search(claim.formulas()[0], holds, |found| {
            idle.push(found);
            is_full
        });
        for found in idle {
            let message = match found {
                Idle::Premise(premise) => format!("the premise {} never holds where it is tested", quote(&premise)),
                Idle::Part(part, constant) => {
                    let (at, part) = (part.span().position(), quote(&part));
                    let place = format!("line {}, column {}", at.line, at.column);
                    format!("{part} ({place}) does not affect the verdict: it holds with `{constant}` there too")
                }
            };
            self.warn(WarningKind::Vacuous, message, None);
        }
        searched
    }
}

/// The warnings about `model` itself, as far as the limits let them be found.
pub(super) fn about_model<S: Searchable>(
    model: &Model,
    space: &S,
    properties: &[Property],
    options: &Options,
) -> Result<Vec<Warning>> {
    let mut found = Vec::new();
    let mut warn = |kind, message: String, run| found.push(Warning { run, ..Warning::new(kind, message) });
    // Infinite runs refuse a dead end, unless the user said what it means for them and so knows of it.
    let mut over_runs = properties.iter().map(|property| options.is_over_runs(&property.claim));
    let is_news = if options.deadlock == Deadlock::Refuse { !over_runs.any(|it| it) } else { !over_runs.all(|it| it) };
    let mut look = || {
        if is_news && let Some(path) = engine::path_to_dead_end(space)? {
            let message = "a run can come to a dead end, and a task that is stuck passes every bound on waiting";
            warn(WarningKind::DeadEnd, message.into(), Some(replay(model, space, &path.into(), false)?));
        }
        // An SMV model has only its reachable states, and declares no propositions.
        let Model::Listed(kripke) = model else { return Ok(()) };
        let looks_back = |it: &&Property| it.claim.formulas().into_iter().any(|formula| Looks::of(formula).back);
        if let Some(property) = properties.iter().find(looks_back).filter(|_| options.semantics == Semantics::State) {
            let unreachable = space.not(&space.reachable()?)?;
            if let Some(state) = space.pick(&unreachable) {
                let (name, state) = (&property.name, model.describe(&space.describe(&state)).to_string());
                let states = match space.count(&unreachable) {
                    count if count == 1u8.into() => format!("the state {state}"),
                    count => format!("{count} states, such as {state},"),
                };
                let message = format!("{name} looks backwards, and so takes in {states} that no run reaches");
                warn(WarningKind::Unreachable, message, None);
            }
        }
        if let Some(message) = never_true(kripke)? {
            warn(WarningKind::NeverTrue, message, None);
        }
        Ok(())
    };
    optional(options.limits.enforce(&mut look))?;
    Ok(found)
}

fn never_true(kripke: &Kripke) -> Result<Option<String>> {
    let mut is_used = vec![false; kripke.propositions().len()];
    let (mut unused, mut states) = (is_used.len(), kripke.states());
    while let Some(state) = states.next().filter(|_| unused > 0) {
        budget::tick(1)?;
        for label in kripke.labels(state) {
            unused -= usize::from(!std::mem::replace(&mut is_used[label.index()], true));
        }
    }
    let names = (0..is_used.len()).filter(|&index| !is_used[index]).take(MOST_NAMES);
    let names =
        Vec::from_iter(names.map(|index| format!("`{}`", kripke.proposition_name(AtomId::new(index))))).join(", ");
    Ok(match unused {
        0 => None,
        1 => Some(format!("the proposition {names} is declared, but true in no state")),
        2..=MOST_NAMES => Some(format!("the propositions {names} are declared, but true in no state")),
        _ => Some(format!(
            "the propositions {names} and {} more are declared, but true in no state",
            unused - MOST_NAMES
        )),
    })
}
