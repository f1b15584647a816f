//! A state of a C program in text: the heap, and the statement that comes next.

use crate::model::lists::Moment;
use crate::report::style::{ACCENT, BAD, FAINT, clip, hang, pad, paint, width, wrap};

/// Where the heap starts, if the statement leaves room.
const CODE: usize = 40;

/// The lines for `moment`. `main` is the file whose name goes without saying.
pub(super) fn moment_lines(moment: &Moment, main: &str, room: usize) -> Vec<String> {
    let file = Some(moment.statement.file()).filter(|&file| file != main).map(|file| format!("{file}, "));
    let place = format!("{}line {}", file.unwrap_or_default(), moment.statement.position().line);
    let event = moment.event.iter().map(|event| paint(if moment.is_fault { BAD } else { FAINT }, event));
    let mut lines = Vec::from_iter(event);
    if moment.has_ended {
        lines.iter_mut().for_each(|line| *line += &paint(FAINT, format_args!(", at {place}")));
        return lines;
    }
    let code = format!(
        "{} {}",
        paint(FAINT, pad(&place, "line 999".len())),
        clip(moment.code(), room.saturating_sub(width(&place) + 3))
    );
    let heap = moment.heap.to_string();
    let margin = if room >= 2 * CODE { CODE } else { "line 999   ".len() };
    let words = heap.split(' ').filter(|it| !it.is_empty()).map(|word| paint(ACCENT, clip(word, CODE)));
    let heap = wrap(words, room.saturating_sub(margin));
    if width(&code) < margin && !heap.is_empty() {
        lines.extend(hang(&pad(&code, margin), heap));
    } else {
        lines.extend([code].into_iter().chain(heap.into_iter().map(|line| " ".repeat(margin) + &line)));
    }
    lines
}
