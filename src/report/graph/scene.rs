//! What a picture of a model's graph shows: all of it, or the part around a run.

use crate::base::{Error, HashMap, HashSet, Result, Run, State};
use crate::model::formats::joined;
use crate::model::{Description, Kripke, Listing, Model};
use crate::report::style::{clip, wrap};
use crate::report::view::changes;

/// The most states and edges that a picture of a whole model may have.
const MAX_STATES: usize = 2_000;
const MAX_EDGES: usize = 20_000;
/// A model with no more states is shown whole around a run.
const WHOLE: usize = 30;
/// How many states a picture may add to those of a run in a larger model.
const NEIGHBOURS: usize = 16;
const MAX_LINE: usize = 28;
const MAX_LINES: usize = 5;

/// What to draw.
#[derive(Default)]
pub(crate) struct Scene {
    pub(super) nodes: Vec<Node>,
    pub(super) edges: Vec<(usize, usize)>,
    pub(super) run_edges: HashSet<(usize, usize)>,
    numbers: HashMap<State, usize>,
    shows_changes: bool,
}

#[derive(Default)]
pub(super) struct Node {
    pub lines: Vec<String>,
    pub details: String,
    pub initial: bool,
    pub on_run: bool,
    /// Whether it has successors that are not drawn.
    pub partial: bool,
}

impl Scene {
    /// All of `kripke`, unless it is too large to make a picture.
    pub fn whole(kripke: &Kripke) -> Result<Self> {
        let (states, edges) = (kripke.states().len(), kripke.graph().edge_count());
        if states > MAX_STATES || edges > MAX_EDGES {
            let message = format!(
                "the model has {states} states and {edges} edges; a picture may have {MAX_STATES} and {MAX_EDGES}"
            );
            return Err(Error::input(message).with_help("`check --report` draws the part around a run"));
        }
        let mut nodes: Vec<_> =
            kripke.states().map(|state| Node::named(kripke.name(state), kripke.label_names(state))).collect();
        kripke.initial().iter().for_each(|state| nodes[state.index()].initial = true);
        let edges = kripke.graph().edges().map(|(source, target)| (source.index(), target.index())).collect();
        Ok(Self { nodes, edges, ..Self::default() })
    }

    /// The states of `run` at `positions`, and the rest of a small model or a few neighbours in a large one.
    pub fn around(model: &Model, run: &Run, positions: impl Iterator<Item = usize>) -> Result<Self> {
        let (mut scene, mut states) = (Self::default(), Vec::new());
        let mut steps = Vec::new();
        for position in positions.filter(|&position| position < run.states.len()) {
            let state = &run.states[position];
            let node = scene.add(model, state, position.checked_sub(1).map(|before| &run.states[before]), &mut states);
            scene.nodes[node].on_run = true;
            scene.nodes[node].initial |= position == 0;
            steps.extend(run.successor(position).map(|next| (node, next)));
        }
        scene.run_edges = steps.iter().filter_map(|&(node, next)| Some((node, *scene.numbers.get(next)?))).collect();

        let small = small_model(model)?;
        let room = if small.is_some() { usize::MAX } else { states.len() + NEIGHBOURS };
        let share = NEIGHBOURS.div_ceil(states.len().max(1));
        if model.kripke().is_some() {
            small.iter().flatten().for_each(|state| _ = scene.add(model, state, None, &mut states));
        }
        for state in model.successors(None, WHOLE)? {
            let node = small.is_some().then(|| scene.add(model, &state, None, &mut states));
            node.or(scene.node_of(&state)).into_iter().for_each(|node| scene.nodes[node].initial = true);
        }
        let mut next = 0;
        while let Some(source) = states.get(next).cloned() {
            let mut new = if small.is_some() { WHOLE } else { share * usize::from(scene.nodes[next].on_run) };
            for target in model.successors(Some(&source), WHOLE + 1)? {
                if scene.node_of(&target).is_none() && new > 0 && states.len() < room {
                    scene.add(model, &target, Some(&source), &mut states);
                    new -= 1;
                }
                match scene.node_of(&target) {
                    Some(target) => scene.edges.push((next, target)),
                    None => scene.nodes[next].partial = true,
                }
            }
            next += 1;
        }
        scene.edges.extend(&scene.run_edges);
        scene.edges.sort_unstable();
        scene.edges.dedup();
        Ok(scene)
    }

    /// The index of the node that shows `state`.
    pub fn node_of(&self, state: &State) -> Option<usize> {
        self.numbers.get(state).copied()
    }

    /// Whether some successors are left out.
    pub fn is_partial(&self) -> bool {
        self.nodes.iter().any(|node| node.partial)
    }

    /// Whether some nodes show only the variables that change.
    pub fn shows_changes(&self) -> bool {
        self.shows_changes
    }

    /// The node of `state`. A new one with many variables shows those that differ from the state `before` it.
    fn add(&mut self, model: &Model, state: &State, before: Option<&State>, states: &mut Vec<State>) -> usize {
        *self.numbers.entry(state.clone()).or_insert_with(|| {
            self.nodes.push(match model.visible(state) {
                Description::Name(name) => Node::named(name, model.visible_labels(state)),
                word @ Description::Word(_) => Node::named(&word.to_string(), model.visible_labels(state)),
                Description::Variables(variables) => {
                    let before = before.filter(|_| variables.len() > MAX_LINES);
                    self.shows_changes |= before.is_some();
                    let lines = changes(model, state, before).to_string().split(", ").map(String::from).collect();
                    Node::new(lines, Description::Variables(variables).to_string())
                }
            });
            states.push(state.clone());
            states.len() - 1
        })
    }
}

/// The states of a model that has few: all of a listed one, and none of an SMV model, whose states are all reachable.
fn small_model(model: &Model) -> Result<Option<Vec<State>>> {
    if let Some(kripke) = model.kripke() {
        return Ok((kripke.states().len() <= WHOLE).then(|| kripke.states().map(State::listed).collect()));
    }
    let mut found = model.successors(None, WHOLE + 1)?;
    for next in 0..=WHOLE {
        let Some(source) = found.get(next) else { return Ok(Some(Vec::new())) };
        let mut targets = model.successors(Some(source), WHOLE + 1)?;
        targets.retain(|target| !found.contains(target));
        found.extend(targets);
    }
    Ok(None)
}

impl Node {
    fn new(mut lines: Vec<String>, details: String) -> Self {
        if lines.len() > MAX_LINES {
            lines.truncate(MAX_LINES - 1);
            lines.push("…".into());
        }
        let lines = lines.iter().map(|line| clip(line, MAX_LINE)).collect();
        Self { lines, details: clip(details, 100 * MAX_LINE), ..Self::default() }
    }

    fn named<'a>(name: &str, labels: impl Iterator<Item = &'a str> + Clone) -> Self {
        let details = format!("{name} {{{}}}", joined(labels.clone(), ", "));
        let count = labels.clone().count();
        let labels =
            labels.enumerate().map(|(index, label)| format!("{label}{}", if index + 1 < count { "," } else { "" }));
        Self::new([name.into()].into_iter().chain(wrap(labels, MAX_LINE / 2)).collect(), details)
    }
}
