//! Places a graph in layers, by distance from its roots, and routes its edges.
//!
//! Every edge then leads one layer on, stays in its layer, or leads back. An edge that leads back over several layers
//! runs in a lane of its own between the nodes, which the edges to the same target share.

use crate::base::{HashMap, HashSet, Result, budget};

/// An x and a y, or a width and a height.
pub(super) type Xy = [f64; 2];

const LAYER_GAP: f64 = 64.0;
const NODE_GAP: f64 = 26.0;
/// How far an edge within a layer keeps from the nodes.
const DETOUR: f64 = 16.0;
/// How far each of two opposite edges keeps to its side.
const BEND: f64 = 5.0;
const MARGIN: f64 = 40.0;
const SWEEPS: usize = 8;

pub(super) struct Placement {
    pub size: Xy,
    pub centres: Vec<Xy>,
    /// For each edge, the points that it passes; none for a loop.
    pub routes: Vec<Vec<Xy>>,
}

/// A node, or a lane where it crosses a layer.
#[derive(Default)]
struct Slot {
    layer: usize,
    breadth: f64,
    /// Its centre, across the layers' direction.
    place: f64,
    neighbours: Vec<usize>,
}

/// Lays out nodes of the given `sizes`. The layers run along whichever axis makes the picture less tall.
pub(super) fn layout(sizes: &[Xy], edges: &[(usize, usize)], roots: &[usize]) -> Result<Placement> {
    let mut slots: Vec<_> =
        layers(sizes.len(), edges, roots).into_iter().map(|layer| Slot { layer, ..Slot::default() }).collect();
    let mut layers = vec![Vec::new(); slots.iter().map(|slot| slot.layer + 1).max().unwrap_or(0)];
    slots.iter().enumerate().for_each(|(node, slot)| layers[slot.layer].push(node));
    let along = usize::from(layers.len() < layers.iter().map(Vec::len).max().unwrap_or(0));
    slots.iter_mut().zip(sizes).for_each(|(slot, size)| slot.breadth = size[1 - along]);

    let mut lanes = HashMap::default();
    for &(source, target) in edges.iter().filter(|(source, target)| source != target) {
        let mut from = source;
        for layer in (slots[target].layer + 1..slots[source].layer).rev() {
            budget::tick(4)?;
            let lane = *lanes.entry((target, layer)).or_insert_with(|| {
                layers[layer].push(slots.len());
                slots.push(Slot { layer, ..Slot::default() });
                slots.len() - 1
            });
            link(&mut slots, std::mem::replace(&mut from, lane), lane);
        }
        link(&mut slots, from, target);
    }
    for sweep in 0..SWEEPS {
        for step in 0..layers.len() {
            let index = if sweep % 2 == 0 { step } else { layers.len() - 1 - step };
            budget::tick(10 * layers[index].len())?;
            arrange(&mut layers[index], &mut slots, sweep);
        }
    }

    let depth = |layer: &Vec<usize>| layer.iter().filter_map(|&slot| Some(sizes.get(slot)?[along])).fold(0.0, f64::max);
    let (depths, mut end): (Vec<_>, _) = (layers.iter().map(depth).collect(), MARGIN - LAYER_GAP);
    let middles = depths.iter().map(|depth| {
        end += LAYER_GAP + depth;
        end - depth / 2.0
    });
    let middles: Vec<_> = middles.collect();
    let low = slots.iter().map(|slot| slot.place - slot.breadth / 2.0).fold(f64::INFINITY, f64::min) - MARGIN;
    let high = slots.iter().map(|slot| slot.place + slot.breadth / 2.0).fold(low, f64::max) + MARGIN;
    let point = |on: f64, across: f64| if along == 0 { [on, across - low] } else { [across - low, on] };
    let centre = |slot: &Slot| point(middles[slot.layer], slot.place);

    let present: HashSet<_> = edges.iter().copied().collect();
    // Where an edge meets the side of `node` that faces the `other` slot, and where it then leaves the node's layer.
    let port = |node: usize, other: usize, shift: f64| {
        let (slot, side) = (&slots[node], if slots[other].layer > slots[node].layer { 0.5 } else { -0.5 });
        let reach = (slot.breadth / 2.0 - 2.0 * BEND).max(0.0);
        let place = slot.place + ((slots[other].place - slot.place) / 8.0).clamp(-reach, reach) + shift;
        let out =
            [sizes[node][along], depths[slot.layer]].map(|depth| point(middles[slot.layer] + side * depth, place));
        out.into_iter().take(if depths[slot.layer] > sizes[node][along] + 2.0 * DETOUR { 2 } else { 1 })
    };
    let route = |&(source, target): &(usize, usize)| {
        let (from, to) = (&slots[source], &slots[target]);
        if source == target {
            return Vec::new();
        }
        let shift = if present.contains(&(target, source)) { BEND } else { 0.0 };
        if from.layer != to.layer {
            let shift = if from.layer < to.layer { -shift } else { shift };
            let crossed: Vec<_> = (to.layer + 1..from.layer).rev().map(|layer| lanes[&(target, layer)]).collect();
            let across = crossed.iter().map(|&lane| &slots[lane]).flat_map(|lane| {
                [0.5, -0.5].map(|side| point(middles[lane.layer] + side * depths[lane.layer], lane.place))
            });
            let leave = port(source, *crossed.first().unwrap_or(&target), shift);
            return leave.chain(across).chain(port(target, *crossed.last().unwrap_or(&source), shift).rev()).collect();
        }
        let (middle, side) = (middles[from.layer], (to.place - from.place).signum());
        let between = |slot: &usize| (slots[*slot].place - from.place) * (slots[*slot].place - to.place) < 0.0;
        let end = |slot: &Slot, side: f64, on: f64, gap: f64| point(on, slot.place + side * (slot.breadth / 2.0 + gap));
        if !layers[from.layer].iter().any(|slot| *slot < sizes.len() && between(slot)) {
            return vec![end(from, side, middle + side * shift, 0.0), end(to, -side, middle + side * shift, 0.0)];
        }
        let corner = |node: usize| middle + side * sizes[node][along] / 2.0;
        let outside = middle + side * (depths[from.layer] / 2.0 + DETOUR);
        let round = [end(from, side, outside, NODE_GAP / 2.0), end(to, -side, outside, NODE_GAP / 2.0)];
        vec![end(from, side, corner(source), -BEND), round[0], round[1], end(to, -side, corner(target), -BEND)]
    };
    let routes = edges.iter().map(route).collect();
    Ok(Placement {
        size: point(end + MARGIN, high),
        centres: slots[..sizes.len()].iter().map(centre).collect(),
        routes,
    })
}

/// The distance of each node from the roots. A node that they do not reach starts where no edge skips a layer.
fn layers(nodes: usize, edges: &[(usize, usize)], roots: &[usize]) -> Vec<usize> {
    let mut successors = vec![Vec::new(); nodes];
    edges.iter().for_each(|&(source, target)| successors[source].push(target));
    let mut layers = vec![None; nodes];
    for starts in [roots.to_vec()].into_iter().chain((0..nodes).map(|node| vec![node])) {
        let mut found: Vec<_> = starts.into_iter().filter(|&start| layers[start].is_none()).collect();
        let before = layers.clone();
        found.iter().for_each(|&start| layers[start] = Some(0));
        let (mut next, mut shift) = (0, 0);
        while let Some(&node) = found.get(next) {
            let layer = layers[node].unwrap_or(0) + 1;
            for &target in &successors[node] {
                shift = before[target].map_or(shift, |placed: usize| placed.saturating_sub(layer).max(shift));
                if layers[target].is_none() {
                    layers[target] = Some(layer);
                    found.push(target);
                }
            }
            next += 1;
        }
        found.iter().for_each(|&node| layers[node] = layers[node].map(|layer| layer + shift));
    }
    layers.into_iter().flatten().collect()
}

fn link(slots: &mut [Slot], one: usize, other: usize) {
    if slots[one].layer != slots[other].layer && !slots[one].neighbours.contains(&other) {
        slots[one].neighbours.push(other);
        slots[other].neighbours.push(one);
    }
}

/// Moves each slot of a layer towards its neighbours in the layer that the sweep comes from, and then apart.
fn arrange(layer: &mut [usize], slots: &mut [Slot], sweep: usize) {
    for &index in &*layer {
        let slot = &slots[index];
        let counts = |other: &&Slot| sweep + 2 >= SWEEPS || (other.layer < slot.layer) == sweep.is_multiple_of(2);
        let places: Vec<_> =
            slot.neighbours.iter().map(|&other| &slots[other]).filter(counts).map(|other| other.place).collect();
        if !places.is_empty() {
            slots[index].place = places.iter().sum::<f64>() / places.len() as f64;
        }
    }
    layer.sort_by(|&one, &other| slots[one].place.total_cmp(&slots[other].place));
    // The mean of pushing them apart to one side and to the other keeps them apart, and centred.
    let pushed = |side: f64, order: &mut dyn Iterator<Item = &usize>| -> Vec<f64> {
        let mut free = f64::NEG_INFINITY;
        let push = |slot: &Slot| {
            let place = (side * slot.place).max(free + slot.breadth / 2.0);
            free = place + slot.breadth / 2.0 + NODE_GAP;
            side * place
        };
        order.map(|&slot| &slots[slot]).map(push).collect()
    };
    let (forth, back) = (pushed(1.0, &mut layer.iter()), pushed(-1.0, &mut layer.iter().rev()));
    for (&slot, (forth, back)) in layer.iter().zip(forth.into_iter().zip(back.into_iter().rev())) {
        slots[slot].place = (forth + back) / 2.0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nodes_do_not_overlap_and_opposite_edges_differ() {
        let mut rng = fastrand::Rng::with_seed(1);
        for nodes in 1..40 {
            let sizes: Vec<_> = (0..nodes).map(|_| [f64::from(rng.u8(20..120)), 30.0]).collect();
            let edges: Vec<_> = (0..2 * nodes).map(|_| (rng.usize(..nodes), rng.usize(..nodes))).collect();
            let Placement { size, centres, routes } = layout(&sizes, &edges, &[0]).unwrap();
            for one in 0..nodes {
                let apart = |other: usize, axis: usize| {
                    (centres[one][axis] - centres[other][axis]).abs() >= (sizes[one][axis] + sizes[other][axis]) / 2.0
                };
                assert!((0..one).all(|other| apart(other, 0) || apart(other, 1)));
                assert!((0..2).all(|axis| (0.0..size[axis]).contains(&centres[one][axis])));
            }
            for (&(source, target), route) in edges.iter().zip(&routes).filter(|((source, target), _)| source != target)
            {
                if let Some(opposite) = edges.iter().position(|&edge| edge == (target, source)) {
                    assert!(!route.iter().eq(routes[opposite].iter().rev()));
                }
            }
        }
    }
}
