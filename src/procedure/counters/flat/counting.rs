//! Measures of an interval of a schema. The turns in which a test holds are a few arithmetic progressions, so their
//! number is a Presburger function of the run.

use std::ops::Bound::{Excluded, Included};

use super::graph::{Graph, Spare};
use super::schema::{Position, Schema, Turns};
use crate::base::{Result, Stop, budget};
use crate::logic::Gain;
use crate::solver::arithmetic::{Formula, Int, Linear, Node, Variable};

/// That the machine's variable for a result is what `gains` add up to from `start` to `end`.
pub fn total(graph: &Graph, schema: &Schema, gains: &[Gain], [start, end]: [&Position; 2]) -> Result<Formula> {
    let (result, turn, count) = (graph.machine.result(), graph.spare(Spare::Outer), graph.spare(Spare::Count));
    let steps = schema.time(end) - schema.time(start);
    let untested = gains.iter().filter(|gain| gain.test.is_none());
    let untested = untested.map(|gain| steps.clone().plus(!gain.on_step) * &gain.weight.into());
    let mut total = Formula::equal(result, untested.sum::<Linear>());
    for (gain, test) in gains.iter().filter_map(|gain| Some((gain, gain.test?))) {
        let limits = (Included(start), if gain.on_step { Excluded(end) } else { Included(end) });
        let before = Linear::from(result) - Linear::from(count) * &gain.weight.into();
        for position in (0..schema.sites.len()).map(|site| schema.position(site, turn)) {
            let is_inside = schema.is_between(&position, limits);
            if is_inside.as_constant() == Some(false) {
                continue;
            }
            let passes = is_inside & schema.at(&graph.test(test, schema, position.site)?, &position);
            let counts = match schema.stretch_of(position.site).turns {
                Turns::Once => vec![passes.ite(&Formula::equal(count, 1), &Formula::equal(count, 0))],
                _ => ranges(&passes, turn)?.iter().map(|range| size(range, turn, count)).collect::<Result<_>>()?,
            };
            for count_is in counts {
                total = (total.substitute(|it| (it == result).then(|| before.clone())) & count_is).project(&[count])?;
            }
        }
    }
    Ok(total)
}

/// Formulas that each hold for one range of `turn`, and for as many values in all as `test` does.
fn ranges(test: &Formula, turn: Variable) -> Result<Vec<Formula>> {
    let period = test.atoms().fold(Int::ONE, |period, atom| match atom.node() {
        Node::Divides(divisor, term) if term.coefficient(turn).is_some() => period.lcm(divisor),
        _ => period,
    });
    let mut found = Vec::new();
    for residue in 0..period.to_usize().ok_or(Stop::GaveUp)? {
        let within = test.substitute(|it| (it == turn).then(|| (Linear::from(turn) * &period).plus(residue)));
        let mut open = vec![(Formula::constant(true), within)];
        while let Some((range, rest)) = open.pop() {
            budget::tick(50)?;
            if (&range & &rest).is_empty()? {
                continue;
            }
            let Some(atom) = rest.atoms().find(|atom| atom.variables().contains(&turn)) else {
                found.push(range & rest);
                continue;
            };
            let sides = match atom.node() {
                Node::Zero(term) => vec![Formula::less(term, 0), Formula::greater(term, 0)],
                _ => vec![!atom],
            };
            let given = |value| rest.rewrite(|part| (part == atom).then(|| Formula::constant(value)));
            open.push((&range & atom, given(true)));
            open.extend(sides.into_iter().map(|side| (&range & side, given(false))));
        }
    }
    Ok(found)
}

/// That `count` is the number of values of `turn` in a finite `range`.
fn size(range: &Formula, turn: Variable, count: Variable) -> Result<Formula> {
    let at = |offset: Linear| range.substitute(|it| (it == turn).then(|| &offset + &Linear::from(turn)));
    let spans = range & !at((-1).into()) & at(Linear::from(count).plus(-1)) & !at(count.into());
    let is_empty = !range.project(&[turn])? & Formula::equal(count, 0);
    Ok((spans & Formula::at_least(count, 1)).project(&[turn])? | is_empty)
}
