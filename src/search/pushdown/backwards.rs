//! pre*: the states from which a system comes to a goal.
//!
//! After a stack, their automaton knows its class, and the modes in which that stack leads to the goal.

use fixedbitset::FixedBitSet;

use super::graph::Graph;
use super::languages::Language;
use super::reached::by_control;
use super::system::System;
use crate::base::{HashMap, Interner, Result, budget};
use crate::solver::automata::{Dfa, Symbol};

/// The heads that matter, by control: each is a popped prefix and a symbol. Controls that share a number share them.
pub type Heads<'a> = [(u32, &'a [(u32, Symbol)])];

/// How the heads over the stacks of one class lead to the goal.
struct Row {
    /// For each symbol, the class above, and the number of the set of modes that need no exit.
    above: Vec<(u32, usize)>,
    /// For each exit, the symbols and modes that have it.
    by_exit: HashMap<u32, Vec<(Symbol, u32)>>,
}

/// For each of the first `controls`, the words from which `system` comes to one of the nodes that `goals` gives, which
/// may ask about the languages `tested`. It is right for the states whose runs have only those `heads`.
pub fn pre_star<'l>(
    system: &System,
    heads: &Heads,
    controls: usize,
    tested: impl IntoIterator<Item = &'l Language>,
    goals: impl FnOnce(&Graph) -> Result<FixedBitSet>,
) -> Result<Vec<Language>> {
    let (mut graph, bottom) = (Graph::new(system, tested), system.shared.symbols());
    let (mut tops, mut shared) = (Vec::new(), Interner::default());
    for (control, &(number, own)) in (0..).zip(heads) {
        let is_first = shared.values().len() == shared.intern((system.twins[control as usize], number));
        let moves_on = is_first && !system.moves[control as usize].is_empty();
        budget::tick(own.len())?;
        let wanted = own.iter().filter(|&&(popped, _)| popped == 0 || moves_on);
        tops.extend(wanted.map(|&(popped, symbol)| (symbol, graph.mode_after(control, popped))));
    }
    tops.sort_unstable();
    tops.dedup();
    let (tops, on_nothing) = tops.split_at(tops.partition_point(|top| top.0 < bottom));
    let first_heads = Vec::from_iter(on_nothing.iter().map(|&(_, mode)| (mode, graph.head(mode, bottom, 0))));
    // For each class, its heads and the class with each symbol on top. A symbol that is in no head may still lie buried.
    let mut classes = Vec::<(Vec<u32>, Vec<u32>)>::new();
    while classes.len() < graph.classifier.classes() {
        budget::tick((5 * tops.len() + bottom as usize) * graph.classifier.cost())?;
        let class = classes.len() as u32;
        let heads = tops.iter().map(|&(symbol, mode)| graph.head(mode, symbol, class)).collect();
        classes.push((heads, (0..bottom).map(|symbol| graph.classifier.push(class, symbol)).collect()));
    }
    graph.saturate()?;
    let leading = graph.leading_to(goals(&graph)?)?;

    let mut sets = Interner::from_iter([Vec::<u32>::new()]);
    let row = |(heads, above): &(Vec<u32>, Vec<u32>)| {
        let mut row = Row { above: above.iter().map(|&class| (class, 0)).collect(), by_exit: HashMap::default() };
        let mut heads = heads.iter().map(|&head| head as usize);
        for group in tops.chunk_by(|a, b| a.0 == b.0) {
            let mut outright = Vec::new();
            for (&top, head) in group.iter().zip(&mut heads) {
                if leading[head] {
                    outright.push(top.1);
                    continue;
                }
                for exit in graph.nodes[head].exits.members() {
                    budget::tick(2)?;
                    row.by_exit.entry(exit).or_default().push(top);
                }
            }
            row.above[group[0].0 as usize].1 = sets.intern(outright);
        }
        Ok(row)
    };
    let rows = classes.iter().map(row).collect::<Result<Vec<_>>>()?;
    let first = sets.intern(first_heads.iter().filter(|it| leading[it.1 as usize]).map(|it| it.0).collect());
    let states = Dfa::explore(Some((0, first)), |state, edges| {
        let &Some((class, set)) = state else { return Ok(true) };
        let Row { above, by_exit } = &rows[class as usize];
        let mut more = Vec::from_iter(sets[set].iter().filter_map(|exit| by_exit.get(exit)).flatten().copied());
        budget::tick(sets[set].len() + 3 * more.len())?;
        more.sort_unstable();
        more.dedup();
        let mut groups = more.chunk_by(|a, b| a.0 == b.0).peekable();
        for (symbol, &(class, outright)) in (0..).zip(above) {
            let set = groups.next_if(|group| group[0].0 == symbol).map_or(outright, |group| {
                let mut modes = Vec::from_iter(group.iter().map(|top| top.1).chain(sets[outright].iter().copied()));
                modes.sort_unstable();
                sets.intern(modes)
            });
            edges.push((symbol, Some((class, set))));
        }
        edges
            .extend(sets[set].iter().take_while(|&&mode| (mode as usize) < controls).map(|mode| (bottom + mode, None)));
        Ok(false)
    })?;
    by_control(&system.shared, &states, 0..controls)
}
