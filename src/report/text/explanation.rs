//! An explanation as a tree of sentences.

use super::page::Text;
use crate::evidence::Evidence;
use crate::logic::Claim;
use crate::report::style::{BAD, FAINT, GOOD, clip, paint, width, wrap};
use crate::report::view::{place, reasons};

/// Deeper claims are not indented further, so that they keep room for their formula.
const MAX_INDENT: usize = 14;

impl Text<'_> {
    pub(super) fn explanation(&self, evidence: &Evidence, about: &Claim, room: usize) -> Vec<String> {
        // For each claim above the current one, whether more siblings follow it.
        let (mut lines, mut open) = (Vec::new(), Vec::new());
        for reason in reasons(evidence) {
            let claim = reason.claim;
            open.truncate(reason.depth.saturating_sub(1));
            let rails = |open: &[bool]| -> String {
                open.iter().take(MAX_INDENT).map(|&more| if more { "│ " } else { "  " }).collect()
            };
            let (mut first, mut rest) = (String::new(), String::new());
            if reason.depth > 0 {
                first = rails(&open) + if reason.last { "└ " } else { "├ " };
                rest = rails(&open) + if reason.last { "  " } else { "│ " };
                open.push(!reason.last);
            }
            let room = room.saturating_sub(width(&first) + 2).max(30);
            rest += if claim.because.is_empty() { "  " } else { "│ " };

            let truth = if claim.holds { paint(GOOD, "true") } else { paint(BAD, "false") };
            let side = if claim.side.is_some() { " of the side trace" } else { "" };
            let value = format!("is {truth} {}{side}", place(claim.interval, about));
            let formula = format!("`{}`", clip(&claim.formula, if self.verbose { 20 * room } else { 2 * room - 30 }));
            let mut body = wrap(formula.split(' ').chain([&*value]), room + 2);
            if let Some(note) = &claim.note {
                match body.last_mut() {
                    Some(line) if width(line) + width(note) <= room => *line += &format!(": {}", clip(note, room)),
                    _ => body.extend(wrap(clip(note, 4 * room).split(' '), room)),
                }
            }
            if let Some(run) = &claim.side {
                body.extend(self.side_trace(run, claim.shared, room));
            }
            let margin = |index| paint(FAINT, if index == 0 { &first } else { &rest });
            lines.extend(body.into_iter().enumerate().map(|(index, line)| margin(index) + &line));
        }
        lines
    }
}
