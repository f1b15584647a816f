//! The text that Graphviz draws for a label.

use html_escape::decode_html_entities;

use super::digraph::{Digraph, Edge, Outline};
use super::tokens::{Id, unescaped};

/// What the label of a node shows, on one line: first all of it, and then each field of a record or cell of a table.
pub(super) fn of_node(graph: &Digraph, index: usize) -> Vec<String> {
    let (node, name) = (&graph.nodes[index], graph.names.get(index));
    let names = [('N', name), ('G', &graph.title)];
    let parts = match node.label {
        None => return vec![shown(name)],
        Some(label) if label.is_html() => cells(&label.text()),
        Some(label) => vec![label.text().into()],
    };
    let parts = match (node.shape, &parts[..]) {
        (Outline::Record, [record]) => fields(record),
        _ => parts,
    };
    parts.iter().map(|part| shown(&expanded(part, &names))).collect()
}

/// What the label of `edge` shows, on one line.
pub(super) fn of_edge(graph: &Digraph, edge: Edge) -> String {
    let Some(label) = graph.look(edge).label else { return String::new() };
    let text = if label.is_html() { cells(&label.text()).swap_remove(0).into() } else { label.text() };
    if !text.contains('\\') {
        return shown(&text);
    }
    let [tail, head] = [edge.tail, edge.head].map(|node| graph.names.get(node as usize));
    shown(&expanded(&text, &[('T', tail), ('H', head), ('E', &format!("{tail}->{head}")), ('G', &graph.title)]))
}

/// The conjuncts of a label or tooltip, if it is a list of them as TLC writes it.
pub(super) fn conjuncts(label: Id) -> Option<Vec<String>> {
    let text = label.0.starts_with("\"/\\").then(|| expanded(&label.text(), &[]))?;
    Some(text.strip_prefix("/\\")?.split("\n/\\").map(one_line).collect())
}

/// `text` with its line breaks, and with the `names` that escapes stand for.
fn expanded(text: &str, names: &[(char, &str)]) -> String {
    let meaning = |escape| match escape {
        'n' | 'l' | 'r' => Some("\n"),
        '\\' => Some("\\"),
        _ => names.iter().find(|&&(letter, _)| letter == escape).map(|&(_, name)| name),
    };
    unescaped(text.into(), meaning).into()
}

fn shown(text: &str) -> String {
    one_line(&decode_html_entities(text))
}

/// A formula can name only what fits on a line.
fn one_line(text: &str) -> String {
    text.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
}

/// The text of an HTML label, and then that of each cell if it is a table. As in any label, `\N` is the node's name.
fn cells(html: &str) -> Vec<String> {
    let text = html.replace('\\', "\\\\").replace("\\\\N", "\\N");
    let (mut cells, mut rest) = (vec![String::new()], &*text);
    loop {
        let (before, markup) = rest.split_once('<').unwrap_or((rest, ""));
        cells.last_mut().expect("there is a first").push_str(before);
        let Some((tag, after)) = markup.split_once(if markup.starts_with("!--") { "-->" } else { ">" }) else { break };
        match &*tag.split(['/', ' ', '\t', '\r', '\n']).next().unwrap_or_default().to_ascii_lowercase() {
            "br" => cells.last_mut().expect("there is a first").push('\n'),
            "td" => cells.push(String::new()),
            _ => {}
        }
        rest = after;
    }
    cells[0] = cells.join("\n");
    cells
}

/// The label of a record less its ports, and then each of its fields.
fn fields(record: &str) -> Vec<String> {
    let (mut whole, mut fields, mut field, mut chars) = (String::new(), Vec::new(), String::new(), record.chars());
    while let Some(c) = chars.next() {
        let start = field.len();
        match c {
            '<' => _ = chars.find(|&c| c == '>'),
            '{' | '|' | '}' => {
                whole.push(c);
                fields.push(std::mem::take(&mut field));
                continue;
            }
            ' ' if field.ends_with(' ') => {}
            '\\' => match chars.next() {
                Some(sign @ ('{' | '|' | '}' | '<' | '>' | ' ')) => field.push(sign),
                escape => field.extend([c].into_iter().chain(escape)),
            },
            _ => field.push(c),
        }
        whole += &field[start..];
    }
    [whole].into_iter().chain(fields).chain([field]).collect()
}
