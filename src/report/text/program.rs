//! A state of a C program in text: its heap, and then the statement that it runs. So each heap stands between the
//! statement that made it and the one that finds it.

use crate::model::lists::Moment;
use crate::report::style::{ACCENT, BAD, FAINT, clip, hang, pad, paint, width, wrap};

/// The width of `line 123 `, where the code starts.
const MARGIN: usize = 9;

/// The lines for `moment`, of which that of its statement starts with `time`. `main` is the file that needs no naming.
pub(super) fn moment_lines(moment: &Moment, time: &str, main: &str, room: usize) -> Vec<String> {
    let file = Some(moment.statement.file()).filter(|&file| file != main).map(|file| format!("{file}, "));
    let place = format!("{}line {}", file.unwrap_or_default(), moment.statement.position().line);
    let event = |text: String| paint(if moment.is_fault { BAD } else { FAINT }, text);
    if let (Some(text), true) = (&moment.event, moment.has_ended) {
        return hang(time, wrap(format!("{text}, at {place}").split(' ').map(|word| event(word.into())), room));
    }
    let (mut parts, space) =
        (Vec::from_iter(moment.heap.parts().map(|part| part + ";")), room.saturating_sub(MARGIN + 2));
    parts.last_mut().map(String::pop);
    // A chain is only broken if it is longer than a line.
    let pieces =
        parts.iter().flat_map(|part| wrap(part.split(' '), space)).map(|piece| paint(ACCENT, clip(piece, space)));
    let indent = " ".repeat(width(time) + MARGIN + 2);
    let before = moment.event.iter().cloned().map(event).chain(wrap(pieces, space)).map(|line| indent.clone() + &line);
    let place = pad(&(paint(FAINT, place) + " "), MARGIN);
    before.chain([format!("{time}{place}{}", clip(moment.code(), room.saturating_sub(width(&place))))]).collect()
}
