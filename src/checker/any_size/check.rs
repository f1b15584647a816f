//! From a model and its properties to a report for all sizes.

use std::time::Instant;

use super::parts::{SizedReport, attributed, conclude, drop_repeats};
use super::plan::{Plan, Readers};
use super::proofs::Prover;
use super::pursuit::{End, Health, Pursuit};
use super::sizes::{Checked, Models};
use crate::base::budget;
use crate::base::{Error, Result, Source, Warning, WarningKind};
use crate::checker::options::{ENDLESS_SEARCH, Options};
use crate::checker::outcome::{Outcome, Report, Unchecked};
use crate::checker::owner::read_properties;
use crate::logic::{SpecReader, Vocabulary};
use crate::model::network::Topology;
use crate::model::smv::{Generic, Setting};
use crate::model::{Model, Value};
use crate::reduce::network::{Query, starts_from};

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
    let (timeout, least) = (options.limits.timeout.or(Some(ENDLESS_SEARCH)), least(settings, size)?);
    let models = &mut Models::new(readers.sized, settings, size, least);
    options.enforce_untimed(|| {
        let Plan { mut prover, families, outside } =
            budget::timed(timeout, || Plan::new(source, models, &readers, options))?;
        let (mut health, mut parts) = (Health::default(), Vec::<SizedReport>::new());
        health.has_no_dead_end = prover.as_ref().is_some_and(|prover| prover.network.step.is_total());
        for (family, queries) in &families {
            let (start, prover, health) = (Instant::now(), prover.as_mut(), &mut health);
            let mut pursuit =
                Pursuit { models, prover, health, options, family: Some(family), best: None, next: least };
            let end = budget::timed(timeout, || pursuit.run(queries.as_deref().unwrap_or_default()))?;
            let part = parts.push_mut(conclude(pursuit, family, end, queries.as_ref().err())?);
            part.report.outcomes[0].time = start.elapsed();
            on_outcome(part);
        }
        let mut last = Report { notes: Vec::from_iter(outside), ..Report::default() };
        if parts.iter().flat_map(|part| &part.report.outcomes).all(Outcome::is_ok) {
            let faulty = budget::timed(timeout, || verify(models, prover.as_mut(), &mut health, options, &mut last))?;
            health.remarks.extend(faulty);
        }
        let mut warnings = health.remarks.iter().flat_map(|remark| &remark.report.warnings);
        let may_get_stuck = !health.has_no_dead_end && warnings.all(|warning| warning.kind != WarningKind::DeadEnd);
        for (part, (_, queries)) in parts.iter_mut().zip(&families) {
            let outcome = &mut part.report.outcomes[0];
            let may_be_unfair =
                outcome.evidence.is_none() && queries.iter().flatten().any(|query| !query.is_always_fair);
            if (may_get_stuck || may_be_unfair) && outcome.is_ok() && !outcome.unchecked.contains(&Unchecked::DeadEnds)
            {
                outcome.unchecked.insert(0, Unchecked::DeadEnds);
                let warning = Warning::new(Unchecked::DeadEnds.warning(), Unchecked::DeadEnds.cut_short());
                last.warnings.extend((options.full_vacuity && last.warnings.is_empty()).then_some(warning));
            }
        }
        parts.extend(health.remarks.into_iter().map(|checked| attributed(checked, models)));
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
