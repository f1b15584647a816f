//! What XML, SVG and HTML cannot hold.

/// `document` with a replacement for each character that XML has no way to write, escaped or not.
pub(super) fn without_controls(document: &str) -> String {
    let is_barred = |c: char| c.is_control() && !matches!(c, '\n' | '\t') || matches!(c, '\u{fffe}' | '\u{ffff}');
    document.replace(is_barred, "\u{fffd}")
}
