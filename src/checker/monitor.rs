//! Checking a log while it grows.

use std::io::Read;

use super::options::Options;
use super::outcome::{Outcome, Report};
use crate::base::{Error, HashMap, Result, budget};
use crate::engine::Answer;
use crate::evidence::Stretch;
use crate::logic::{Claim, Fairness, Needs, Property, Spec};
use crate::model::{Live, Log};
use crate::procedure::{Backend, LiveFold};

/// Checks the properties that `read` gives on the `live` rows of `log`, and tells `on_alarm` of each violation once it
/// is certain. If they range over tasks, they are read again when there are more. A limit ends the check, and leaves
/// unknown what has not failed.
pub fn monitor(
    log: &mut Log,
    live: &mut Live<impl Read>,
    options: &Options,
    mut read: impl FnMut(&mut Log) -> Result<Spec>,
    mut on_alarm: impl FnMut(&Property, &Stretch),
) -> Result<Report> {
    let (mut fold, mut spec, fairness) = (LiveFold::default(), read(log)?, Fairness::default());
    spec.properties.iter().try_for_each(|it| fold.add(&options.problem(log, &fairness), log, it))?;
    let mut is_open = true;
    let stop = budget::stopped((|| -> Result<()> {
        while is_open {
            is_open = live.wait(log)?;
            if is_open && live.has_more_tasks(log) {
                for property in additions(&spec, read(log)?, |atom| live.is_fresh(log, atom))? {
                    fold.add(&options.problem(log, &fairness), log, &property)?;
                    spec.properties.push(property);
                }
            }
            let played = if is_open { live.play(log, &mut fold) } else { live.finish(log, &mut fold) };
            for alarm in fold.alarms(log, |run| live.run(run)) {
                on_alarm(&spec.properties[alarm.property], &alarm.stretch);
            }
            played?;
        }
        Ok(())
    })())?;
    let recording = live.recording(log);
    let answers = fold.answers(&options.problem(log, &fairness), log, &recording)?;
    let outcome = |(property, (answer, engine)): (&Property, (Answer, &str))| {
        let is_final = answer == if let Claim::Possible(_) = property.claim { Answer::Holds } else { Answer::Fails };
        let answer = stop.err().filter(|_| !is_final).map_or(answer, |stop| Answer::Unknown(stop.to_string()));
        let mut outcome = Outcome::new(property, answer, options, Backend::Explicit);
        (outcome.engine, outcome.tick, outcome.command) = (engine.into(), log.tick(), recording.command_in(property));
        outcome
    };
    let outcomes = spec.properties.iter().zip(answers).map(outcome).collect();
    Ok(Report { outcomes, warnings: [spec.warnings, recording.warnings].concat(), ..Report::default() })
}

/// The properties of `new` that `old` lacks. The rows so far are gone, so they may speak only of atoms that are `fresh`.
fn additions(old: &Spec, new: Spec, is_fresh: impl Fn(crate::base::AtomId) -> bool) -> Result<Vec<Property>> {
    // An unnamed property is numbered anew, so each goes by its place and its task.
    let identity = |it: &Property| {
        (it.span.source.name().to_owned(), it.span.text().to_owned(), it.span.bytes.start, it.bindings.clone())
    };
    let atoms = |it: &Property| Needs::of(&it.claim, Default::default()).atoms();
    let known: HashMap<_, _> = old.properties.iter().map(|property| (identity(property), atoms(property))).collect();
    let mut added = Vec::new();
    for property in new.properties {
        match known.get(&identity(&property)) {
            Some(old) if *old == atoms(&property) => {}
            None if atoms(&property).into_iter().all(&is_fresh) => added.push(property),
            _ => {
                let message =
                    format!("`{}` cannot be monitored: for a new task, it needs the earlier rows", property.name);
                return Err(Error::at(&property.span, message).with_help("in `for t in tasks`, speak only of `t`"));
            }
        }
    }
    Ok(added)
}
