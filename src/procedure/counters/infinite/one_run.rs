//! The run of an additive machine that has only one, as a flat graph.
//!
//! It is followed step by step, and each loop that it goes round is skipped to its last turn. With one counter that ends:
//! between two constants of its guards, the next location depends only on the last.

use crate::base::budget::{self, tuning};
use crate::base::{HashMap, Result};
use crate::model::counters::{Control, Edge, Location, Machine};
use crate::solver::arithmetic::{Formula, Int, Linear, Optimum, Point, Solver};

/// A flat graph with the same runs as `control`, which is additive and joined, if it finds that there is just one.
pub fn only_run(machine: &Machine, control: &Control) -> Result<Option<Control>> {
    let mut starts =
        (0..control.locations.len()).filter(|&at| control.locations[at].initial.as_constant() != Some(false));
    let (Some(start), None) = (starts.next(), starts.next()) else { return Ok(None) };
    let initial = &control.locations[start].initial;
    let Some(point) = initial.sample()? else { return Ok(None) };
    let point = Point(machine.current().map(|it| point[it].clone()).collect());
    if !initial.is_subset(&Formula::all(machine.counters().map(|it| Formula::equal(it, &point[it]))))? {
        return Ok(None);
    }
    let mut run = Unfolding { machine, control, nodes: vec![(start, Vec::new())] };
    Ok(run.follow(point)?.then(|| run.finish()))
}

struct Unfolding<'a> {
    machine: &'a Machine,
    control: &'a Control,
    /// The location that each new one is a copy of, and its edges with their new targets.
    nodes: Vec<(usize, Vec<(usize, usize)>)>,
}

impl Unfolding<'_> {
    /// Follows the run from `point` to its end or its last loop. False if it branches, or grows too long.
    fn follow(&mut self, mut point: Point) -> Result<bool> {
        let (control, mut node, mut may_skip) = (self.control, 0, true);
        // The node of each state so far, and the last node of each location since the last loop, which ends before `fresh`.
        let (mut seen, mut latest, mut fresh) = (HashMap::default(), HashMap::default(), 0);
        while self.nodes.len() <= tuning().longest_tour {
            let (location, known) = &self.nodes[node];
            let edges = control.locations[*location].edges.clone();
            budget::tick(40 + 10 * edges.len())?;
            let mut enabled = edges.filter(|&edge| control.edges[edge].guard.holds(&point));
            let (first, None) = (enabled.next(), enabled.next()) else { return Ok(false) };
            let Some(edge) = first else { return Ok(true) };
            if node >= fresh {
                seen.insert((*location, point.clone()), node);
                latest.insert(*location, node);
            }
            point = control.edges[edge].apply(&point);
            if let Some(&(_, next)) = known.iter().find(|arc| arc.0 == edge) {
                node = next;
                continue;
            }
            let (to, last) = (control.edges[edge].to, node);
            node = self.nodes.len();
            match (seen.get(&(to, point.clone())), latest.get(&to)) {
                (Some(&earlier), _) if earlier >= fresh => {
                    self.nodes[last].1.push((edge, earlier));
                    return Ok(true);
                }
                // Loops do not nest, so the inner ones are written out.
                (Some(_), _) => may_skip = false,
                (_, Some(&earlier)) if may_skip => {
                    let cycle = Vec::from_iter(self.nodes[earlier..last].iter().map(|it| it.1[0].0).chain([edge]));
                    let skipped = self.skip(&cycle, &mut point)?;
                    if skipped != Some(false) {
                        self.nodes[last].1.push((edge, earlier));
                        if skipped.is_none() {
                            return Ok(true);
                        }
                        (fresh, node) = (self.nodes.len(), earlier);
                        latest.clear();
                        continue;
                    }
                }
                _ => {}
            }
            self.nodes[last].1.push((edge, node));
            self.nodes.push((to, Vec::new()));
        }
        Ok(false)
    }

    /// Takes from `point` the whole turns of `cycle` in which no other edge is enabled, and says whether there are any.
    /// None if they never end.
    fn skip(&self, cycle: &[usize], point: &mut Point) -> Result<Option<bool>> {
        let (control, turns) = (self.control, self.machine.spare(0));
        let after = cycle.iter().fold(point.clone(), |at, &edge| control.edges[edge].apply(&at));
        let gains = Vec::from_iter(after.0.iter().zip(&point.0).map(|(new, old)| new - old));
        let (mut at, mut strays) = (point.clone(), Vec::new());
        for &taken in cycle {
            for edge in control.locations[control.edges[taken].from].edges.clone() {
                let guard = control.edges[edge]
                    .guard
                    .substitute(|it| Some((Linear::from(turns) * &gains[it.index()]).plus(&at[it])));
                strays.push(if edge == taken { !guard } else { guard });
            }
            at = control.edges[taken].apply(&at);
        }
        let Optimum::Finite(turns) =
            Solver::new().minimise(&turns.into(), &[Formula::at_least(turns, 0), Formula::any(strays)])?
        else {
            return Ok(None);
        };
        point.0.iter_mut().zip(gains).for_each(|(value, gain): (&mut Int, _)| *value += gain * &turns);
        Ok(Some(turns.is_positive()))
    }

    fn finish(self) -> Control {
        let mut flat = Control { locations: Vec::new(), edges: Vec::new(), atoms: self.control.atoms.clone() };
        for (from, (location, arcs)) in self.nodes.into_iter().enumerate() {
            let (Location { values, initial, .. }, first) =
                (self.control.locations[location].clone(), flat.edges.len());
            flat.edges.extend(arcs.into_iter().map(|(edge, to)| Edge { from, to, ..self.control.edges[edge].clone() }));
            let initial = if from == 0 { initial } else { Formula::constant(false) };
            flat.locations.push(Location { values, initial, edges: first..flat.edges.len() });
        }
        flat
    }
}
