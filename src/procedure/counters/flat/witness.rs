//! The run of a schema that some values pick, with its loops folded.

use super::graph::Graph;
use super::schema::{Position, Schema, Stretch, Turns};
use crate::base::{Error, Result, State};
use crate::engine::Trail;
use crate::procedure::counters::product::walk::Walk;
use crate::solver::arithmetic::{Formula, Int, Linear, Optimum, Point, Solver};

/// The values for a shortest of the `runs` of `schema`, with its number of steps before any endless loop.
pub fn shortest(schema: &Schema, runs: &Formula) -> Result<Option<(Int, Point)>> {
    let (mut solver, last) = (Solver::new(), schema.stretch_of(schema.sites.len() - 1).sites.start);
    let steps = schema.time(&Position { site: last, turn: Linear::default() });
    match solver.minimise(&steps, std::slice::from_ref(runs))? {
        Optimum::Infeasible => Ok(None),
        Optimum::Finite(steps) => Ok(Some((steps, solver.model().clone()))),
        Optimum::Unbounded => Err(Error::internal("a run has a negative length")),
    }
}

/// The run that `choice` picks. If it is finite, its interval is from `start` to its end.
pub fn trail(graph: &Graph, schema: &Schema, choice: &Point, start: Option<&Position>) -> Result<Trail<State>> {
    let mut walk = Walk::new(graph.machine, schema.state(0, &Int::ZERO, choice));
    let (start, mut listed) = (start.map(|start| (start.site, start.turn.value(choice))), None);
    for Stretch { sites, turns } in &schema.stretches {
        let mut take = |walk: &mut Walk, turn: &Int| {
            for site in sites.clone() {
                if start.as_ref().is_some_and(|start| start.0 == site && start.1 == *turn) {
                    listed = Some(walk.len() - 1);
                }
                match turns {
                    Turns::Once if site + 1 == schema.sites.len() => {}
                    Turns::Once => walk.go(schema.state(site + 1, &Int::ZERO, choice)),
                    _ if site + 1 < sites.end => walk.go(schema.state(site + 1, turn, choice)),
                    _ => walk.go(schema.state(sites.start, &(turn + Int::ONE), choice)),
                }
            }
        };
        let end = if let Turns::Some(turns) = turns { choice[*turns].clone() } else { Int::ONE };
        // The turn in which the interval starts is not folded with others.
        let own = start.iter().filter(|start| sites.contains(&start.0));
        let cuts = own.flat_map(|(_, turn)| [turn.clone(), turn + Int::ONE]);
        let cuts = Vec::from_iter([Int::ZERO].into_iter().chain(cuts).chain([end]));
        for cut in cuts.windows(2).filter(|cut| cut[0] < cut[1]) {
            take(&mut walk, &cut[0]);
            walk.repeat(sites.len(), &(&cut[1] - &cut[0] - Int::ONE))?;
        }
        if *turns == Turns::ForEver {
            return Ok(walk.forever(sites.len()));
        }
    }
    let interval = listed.map(|start| (start, walk.len() - 1));
    Ok(Trail { interval, ..walk.finish() })
}
