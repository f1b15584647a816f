//! From a model and its properties to a report for all sizes.

use std::sync::Arc;
use std::time::Instant;

use super::families::Family;
use super::proofs::{COUNTERS, Prover};
use super::pursuit::{End, Health, Pursuit};
use super::sizes::{Checked, Models, Reader};
use crate::base::budget;
use crate::base::{Error, Result, Source, Warning, WarningKind};
use crate::checker::options::{ENDLESS_SEARCH, Options};
use crate::checker::outcome::{Outcome, Report, Sizes, Unchecked};
use crate::checker::owner::read_properties;
use crate::engine::Answer;
use crate::logic::{Claim, Extremum, Property, Spec, SpecReader, Vocabulary};
use crate::model::network::Topology;
use crate::model::smv::{Generic, Setting};
use crate::model::{Model, Value};
use crate::reduce::network::{Query, starts_from};

/// A part of the report on all sizes, whose runs are those of one size.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SizedReport {
    /// The constants that were set. The size is that of its runs, or else text such as `2..`.
    pub set: Vec<Setting>,
    /// The model that describes the states of its runs.
    pub model: Arc<Model>,
    /// The outcome of one property, or remarks on the model.
    pub report: Report,
}

/// How the properties are read: with the model of one size, and against other names after the model's own specs.
pub(crate) struct Readers<'a> {
    pub sized: Reader<'a>,
    pub generic: &'a dyn Fn(&mut dyn Vocabulary, Spec) -> Result<Spec>,
}

/// Checks the specs of the SMV `model`, and the `.itl` text `properties`, for each value of the constant `size` from the
/// one that it has among the `settings` up.
///
/// A property fails with the least size at which it does, and holds only by a proof for all. A loop over the processes
/// gives one outcome. With no time limit, each gets a minute.
///
/// ```
/// use hscheck::{Answer, Options, Setting, Source, Value};
///
/// let model = "MODULE user(taken) VAR on : boolean; ASSIGN init(on) := FALSE; next(on) := !on & !taken;
///     MODULE main DEFINE N := 2; users := count(i in 0..N - 1 : u[i].on);
///     VAR u : array 0..N - 1 of process user(users >= 3);";
/// let properties = Source::new("users.itl", "invariant three: users <= 3; invariant two: users <= 2;");
/// let from_two = [Setting { name: "N".into(), value: Value::Integer(2) }];
/// let parts = hscheck::check_any_size(&Source::new("users.smv", model), &from_two, "N", &properties, &Options::default())?;
///
/// assert_eq!(parts[0].report.outcomes[0].answer, Answer::Holds);
/// assert_eq!(parts[1].report.outcomes[0].answer, Answer::Fails);
/// assert_eq!(parts[1].set[0].to_string(), "N = 3");
/// # Ok::<(), hscheck::Error>(())
/// ```
pub fn check_any_size(
    model: &Source,
    settings: &[Setting],
    size: &str,
    properties: &Source,
    options: &Options,
) -> Result<Vec<SizedReport>> {
    let sized = &|settings: &[Setting]| {
        let mut model = Model::parse_smv_with(model, settings)?;
        read_properties(&mut model, properties).map(|spec| (model, spec))
    };
    let generic = &|names: &mut dyn Vocabulary, own| {
        let mut reader = SpecReader::new(names, own);
        reader.read_file(properties).map(|()| reader.finish())
    };
    check_with(model, settings, size, Readers { sized, generic }, options, &mut |_| {})
}

/// The class of the SMV `model` as the constant `size` grows from its value among the `settings`. The inner error says
/// what puts it outside the classes, and where.
pub fn topology(model: &Source, settings: &[Setting], size: &str) -> Result<Result<Topology>> {
    let least = least(settings, size)?;
    Model::parse_smv_with(model, settings)?;
    Ok(Generic::parse(model, size, least, settings)?.topology())
}

fn least(settings: &[Setting], size: &str) -> Result<i64> {
    match settings.iter().find(|setting| setting.name == size) {
        Some(&Setting { value: Value::Integer(least), .. }) => Ok(least),
        _ => Err(Error::input(format!("`{size}` is not set to the least of its values"))),
    }
}

/// The message of an error in the input, with its place.
fn reason(error: Error) -> Result<String> {
    let Error::Input(diagnostic) = error else { return Err(error) };
    let span = diagnostic.span.as_ref().filter(|span| !span.source.is_argument());
    let place = span.map(|span| format!(" ({}:{})", span.source.name(), span.position().line));
    Ok(diagnostic.message + &place.unwrap_or_default())
}

/// A family, with the query of each of its generic properties, or why it is only searched.
type Plan = (Family, Result<Vec<Query>, String>);

/// What can be proved, and the note that a model outside the classes gets.
fn plan(
    source: &Source,
    models: &mut Models,
    readers: &Readers,
    options: &Options,
) -> Result<(Option<Prover>, Vec<Plan>, Option<String>)> {
    let (name, least, first) = (models.name, models.least, models.at(models.least)?.1);
    let mut generic = Generic::parse(source, name, least, &models.settings(Some(least)))?;
    let outside = generic.topology().err().map(reason).transpose()?;
    let own = std::mem::take(&mut generic.spec);
    let (mut families, fairness) = match (readers.generic)(&mut generic, own).and_then(|spec| spec.unrolled()) {
        Ok(spec) => (Family::all(spec.properties), spec.fairness),
        Err(error) => (Family::unread(&first.properties, &reason(error)?), Default::default()),
    };
    if !first.properties.iter().all(|property| families.iter().any(|family| family.has(property))) {
        families = Family::unread(&first.properties, "the properties are not the same at every size");
    }
    let (mut network, mut plans) = (generic.into_network(), Vec::new());
    for family in families {
        let query = |property| match &mut network {
            Some(network) => Query::new(network, property, &fairness, (options.semantics, options.strict)),
            None => Err(Error::input("the model is outside the classes")),
        };
        let queries = match family.generic.iter().map(query).collect() {
            Ok(queries) => Ok(queries),
            Err(error) => Err(reason(error)?),
        };
        plans.push((family, queries));
    }
    let mut prover = network.map(Prover::new);
    // What a loop repeats may be wrong, and not be repeated at all at the least size.
    let queries = plans.iter().flat_map(|plan| plan.1.iter().flatten()).chain(prover.iter().map(|prover| &prover.bare));
    if let Some(spare) = queries.map(|query| query.shape.gap + 1).max() {
        match models.at(least + spare) {
            Err(Error::Input(_)) => prover = None,
            read => drop(read?),
        }
    }
    Ok((
        prover,
        plans,
        outside.map(|reason| format!("for all {name}, the model is no unordered network, line or ring: {reason}")),
    ))
}

/// As [`check_any_size`]. `on_outcome` gets each part that has an outcome, as soon as that is known.
pub(crate) fn check_with(
    source: &Source,
    settings: &[Setting],
    size: &str,
    readers: Readers,
    options: &Options,
    on_outcome: &mut dyn FnMut(&SizedReport),
) -> Result<Vec<SizedReport>> {
    if options.depth.is_some() || options.reversals.is_some() || options.certificates {
        return Err(Error::input("a check for all sizes has no depth, no limit on reversals and no certificate"));
    }
    let (timeout, mut models) = (
        options.limits.timeout.or(Some(ENDLESS_SEARCH)),
        Models::new(readers.sized, settings, size, least(settings, size)?),
    );
    options.enforce_untimed(|| {
        let (mut prover, plans, outside) = budget::timed(timeout, || plan(source, &mut models, &readers, options))?;
        if plans.is_empty() {
            return Err(Error::input("there is nothing to check"));
        }
        let (mut health, mut parts, least) = (Health::default(), Vec::<SizedReport>::new(), models.least);
        health.has_no_dead_end = prover.as_ref().is_some_and(|prover| prover.network.step.is_total());
        for (family, queries) in &plans {
            let (start, models, health) = (Instant::now(), &mut models, &mut health);
            let mut pursuit = Pursuit {
                models,
                prover: prover.as_mut(),
                health,
                options,
                family: Some(family),
                best: None,
                next: least,
            };
            let provable = queries.as_deref().ok().filter(|all| all.iter().all(|query| query.claim.is_some()));
            let end = budget::timed(timeout, || pursuit.run(provable.unwrap_or_default()))?;
            let obstacle =
                queries.as_ref().map_or_else(|it| Some(&**it), |all| all.iter().find_map(|query| query.obstacle));
            let part = parts.push_mut(conclude(pursuit, family, end, obstacle)?);
            part.report.outcomes.iter_mut().for_each(|outcome| outcome.time = start.elapsed());
            on_outcome(part);
        }
        let would_pass = parts.iter().flat_map(|part| &part.report.outcomes).all(Outcome::is_ok);
        let mut last = Report { notes: Vec::from_iter(outside), ..Report::default() };
        if would_pass {
            let found =
                budget::timed(timeout, || verify(&mut models, prover.as_mut(), &mut health, options, &mut last))?;
            health.remarks.extend(found);
        }
        let is_told =
            health.remarks.iter().flat_map(|it| &it.report.warnings).any(|it| it.kind == WarningKind::DeadEnd);
        let decided = parts.iter_mut().flat_map(|part| &mut part.report.outcomes).filter(|it| it.is_ok());
        for outcome in decided.filter(|it| !it.unchecked.contains(&Unchecked::DeadEnds)) {
            let may_be_unfair =
                outcome.property.claim.is_about_fair_runs(options.semantics) && outcome.evidence.is_none();
            let may_be_unfair =
                may_be_unfair && !plans.iter().flat_map(|plan| plan.1.iter().flatten()).all(|it| it.is_always_fair);
            if !health.has_no_dead_end && !is_told || may_be_unfair {
                outcome.unchecked.insert(0, Unchecked::DeadEnds);
                let warning = Warning::new(Unchecked::DeadEnds.warning(), Unchecked::DeadEnds.cut_short());
                last.warnings.extend((options.full_vacuity && last.warnings.is_empty()).then_some(warning));
            }
        }
        parts.extend(health.remarks.into_iter().map(|checked| attributed(checked, &models)));
        parts.push(SizedReport { set: models.settings(None), model: models.at(least)?.0, report: last });
        drop_repeats(&mut parts);
        Ok(parts)
    })
}

/// Shows that no size has a fault, or says in `report` why that is not shown. Gives a size that has one.
fn verify(
    models: &mut Models,
    prover: Option<&mut Prover>,
    health: &mut Health,
    options: &Options,
    report: &mut Report,
) -> Result<Option<Checked>> {
    let bare = Vec::from_iter(prover.as_ref().map(|prover| Query::bare(&prover.network)));
    if let Some(Prover { network, bare, .. }) = prover.as_deref() {
        let cells = budget::stopped(starts_from(network, bare))?.unwrap_or_default();
        health.starts_from = cells.map(|cells| cells - network.terms.least + models.least);
    }
    let mut end = End::Found;
    if !(health.meets(health.sound_from) && health.meets(health.starts_from) && health.has_no_dead_end) {
        let next = health.searched_to.map_or(models.least, |size| size + 1);
        let mut pursuit = Pursuit { models, prover, health, options, family: None, best: None, next };
        end = pursuit.run(&bare)?;
        if pursuit.best.is_some() {
            return Ok(pursuit.best);
        }
    }
    let (name, searched) = (models.name, health.searched_to.unwrap_or(models.least));
    report.unverified = match end {
        End::Unknown(reason) if !health.meets(health.sound_from) => {
            Some(format!("{reason}; it has none with {name} up to {searched}"))
        }
        _ if !health.meets(health.starts_from) => {
            Some(format!("it may have no initial state with some {name} above {searched}"))
        }
        _ => None,
    };
    Ok(None)
}

/// The part for what was found at one size, whose error and warnings say so.
fn attributed(Checked { size, model, mut report }: Checked, models: &Models) -> SizedReport {
    let label = format!("{} = {size}", models.name);
    report
        .warnings
        .iter_mut()
        .filter(|it| it.span.is_none() || it.property.is_some())
        .for_each(|it| it.message += &format!(" (with {label})"));
    if let Some(Error::Input(diagnostic)) = &mut report.error {
        diagnostic.message = format!("with {label}: {}", diagnostic.message);
    }
    SizedReport { set: models.settings(Some(size)), model, report }
}

/// The part for a `family` whose `pursuit` has come to that `end`. An `obstacle` has kept it from being proved.
fn conclude(
    Pursuit { models, best, next, options, .. }: Pursuit,
    family: &Family,
    end: End,
    obstacle: Option<&str>,
) -> Result<SizedReport> {
    let (model, first) = models.at(models.least)?;
    let mut checked = best.unwrap_or(Checked { size: models.least, model, report: Report::default() });
    let mut outcome = checked.report.outcomes.pop().unwrap_or_else(|| {
        let unread = Property { claim: Claim::Unsupported(String::new()), ..family.generic[0].clone() };
        let property = first.properties.iter().find(|property| family.has(property)).unwrap_or(&unread);
        Outcome::new(property, Answer::Unknown("the model has a fault".into()), options, options.backend)
    });
    let mut sizes = Sizes { name: models.name.into(), from: models.least, at: Some(checked.size), searched_to: None };
    match end {
        End::Found => {}
        End::Proved(engine) => (outcome.engine, outcome.needed, outcome.symmetry) = (engine.into(), None, Vec::new()),
        End::Unbounded => {
            (outcome.answer, outcome.evidence, outcome.engine) = (Answer::Unbounded, None, COUNTERS.into());
            checked.report.warnings.clear();
        }
        End::Unknown(ref reason) => {
            match (&outcome.answer, &outcome.property.claim) {
                (Answer::Value(bound), Claim::Bound { extremum: Extremum::Max, .. }) => {
                    outcome.known.at_least = Some(bound.value)
                }
                (Answer::Value(bound), Claim::Bound { .. }) => outcome.known.at_most = Some(bound.value),
                _ => outcome.evidence = None,
            }
            let obstacle = obstacle.unwrap_or("no proof was found");
            (outcome.answer, outcome.needed) = (Answer::Unknown(format!("{reason}, and {obstacle}")), None);
            sizes.searched_to = (next > models.least).then_some(next - 1);
            outcome.unchecked.clear();
            checked.report.warnings.clear();
        }
    }
    let has_size = outcome.evidence.is_some() || matches!(end, End::Found);
    outcome.property = if has_size {
        Property { name: family.name.clone(), ..outcome.property }
    } else {
        family.whole(&outcome.property)
    };
    sizes.at = sizes.at.filter(|_| has_size);
    let mut kinds = Vec::new();
    checked
        .report
        .warnings
        .retain(|warning| !kinds.contains(&warning.kind) && kinds.push_mut(warning.kind) == &warning.kind);
    checked.report.warnings.iter_mut().for_each(|warning| warning.property = Some(family.name.clone()));
    let set = models.settings(sizes.at);
    (checked.report.outcomes, checked.report.unverified) = (vec![Outcome { sizes: Some(sizes), ..outcome }], None);
    Ok(SizedReport { set, ..attributed(checked, models) })
}

/// Keeps each note and each error only where it first is, and no part that is left with nothing.
fn drop_repeats(parts: &mut Vec<SizedReport>) {
    let mut seen = crate::base::HashSet::default();
    parts.retain_mut(|SizedReport { report, .. }| {
        report.notes.retain(|note| seen.insert(note.clone()));
        report.error.take_if(|error| !seen.insert(error.to_string()));
        let Report { outcomes, warnings, notes, error, unverified } = report;
        !(outcomes.is_empty() && warnings.is_empty() && notes.is_empty() && error.is_none() && unverified.is_none())
    });
}
