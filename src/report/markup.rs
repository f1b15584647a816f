//! Users' text inside XML, SVG and HTML.

use std::fmt::Display;

/// `text` as character data or as the value of an attribute. XML has no way to write most control characters.
pub(super) fn escaped(text: impl Display) -> String {
    let is_barred = |c: char| c.is_control() && !matches!(c, '\n' | '\t') || matches!(c, '\u{fffe}' | '\u{ffff}');
    quick_xml::escape::escape(text.to_string().replace(is_barred, "\u{fffd}")).into_owned()
}
