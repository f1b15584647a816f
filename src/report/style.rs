//! Colours, and text that fits a terminal. Reports always carry their colours; the stream drops them where unwanted.

use std::fmt::{self, Display, Write};

use anstyle::{AnsiColor, Style};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

pub(crate) const GOOD: Style = AnsiColor::Green.on_default();
pub(crate) const BAD: Style = AnsiColor::Red.on_default();
pub(crate) const DOUBT: Style = AnsiColor::Yellow.on_default();
pub(crate) const ACCENT: Style = AnsiColor::Cyan.on_default();
pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const FAINT: Style = Style::new().dimmed();

/// `text` in `style`.
pub(crate) fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

/// The columns that `text` takes, which may have colours.
pub(crate) fn width(text: &str) -> usize {
    anstream::adapter::strip_str(text).map(UnicodeWidthStr::width).sum()
}

/// `text` on one line of at most `columns`, ending in `…` if it is cut. What is cut is never formatted.
pub(crate) fn clip(text: impl Display, columns: usize) -> String {
    struct Line {
        text: String,
        room: usize,
    }
    impl Write for Line {
        fn write_str(&mut self, part: &str) -> fmt::Result {
            for c in part.chars().map(|c| if c.is_control() { ' ' } else { c }) {
                self.room = self.room.checked_sub(c.width().unwrap_or(0)).ok_or(fmt::Error)?;
                self.text.push(c);
            }
            Ok(())
        }
    }
    let mut line = Line { text: String::new(), room: columns };
    if write!(line, "{text}").is_err() {
        line.text.pop();
        line.text.push('…');
    }
    line.text
}

/// `text`, with blanks after it up to `columns`.
pub(crate) fn pad(text: &str, columns: usize) -> String {
    format!("{text}{}", " ".repeat(columns.saturating_sub(width(text))))
}

/// Joins `pieces` with blanks into lines of at most `columns`. A piece is never broken.
pub(crate) fn wrap(pieces: impl IntoIterator<Item = impl AsRef<str>>, columns: usize) -> Vec<String> {
    let (mut lines, mut used) = (Vec::<String>::new(), 0);
    for piece in pieces {
        let (piece, needed) = (piece.as_ref(), width(piece.as_ref()));
        match lines.last_mut() {
            Some(line) if used + 1 + needed <= columns => {
                line.extend([" ", piece]);
                used += 1 + needed;
            }
            _ => {
                lines.push(piece.into());
                used = needed;
            }
        }
    }
    lines
}

/// Puts `head` before the first of `lines`, and as many blanks before the others.
pub(crate) fn hang(head: &str, lines: Vec<String>) -> Vec<String> {
    let blank = " ".repeat(width(head));
    lines
        .into_iter()
        .enumerate()
        .map(|(index, line)| format!("{}{line}", if index == 0 { head } else { &blank }))
        .collect()
}

/// "1 state" or "2 states".
pub(crate) fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clipping_counts_columns_and_drops_control_characters() {
        assert_eq!(clip("abcdef", 6), "abcdef");
        assert_eq!(clip("abcdefg", 6), "abcde…");
        assert_eq!(clip("状态状态", 5), "状…");
        assert_eq!(clip("a\u{1b}[31m\nb", 20), "a [31m b");
    }
}
