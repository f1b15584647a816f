//! Advice on what people write that SMV and property files both lack. It is given only once something is an error.

/// How to write what `word` means in English or in a programming language, or the operators that it runs together.
pub fn on_word(word: &str) -> Option<String> {
    let help = match &*word.to_lowercase() {
        "and" | "or" => "the connectives are `&` and `|`",
        "not" => "negation is written `!`",
        "implies" | "iff" => "implication is written `->`, and equivalence `<->`",
        "always" | "eventually" | "until" => "in LTL, always is `G`, eventually is `F` and until is `U`",
        _ => return run_together(word, str::is_empty).filter(|_| operator_length(word) != Some(word.len())),
    };
    Some(help.into())
}

/// The advice if `word` is temporal operators and then something that `is_operand`, as `GFp` is.
pub fn run_together(word: &str, is_operand: impl Fn(&str) -> bool) -> Option<String> {
    /// Nobody means more, and each is a look-up.
    const MOST_OPERATORS: usize = 8;
    let (mut pieces, mut rest) = (Vec::new(), word);
    while pieces.is_empty() || !is_operand(rest) {
        let (operator, after) = rest.split_at(operator_length(rest).filter(|_| pieces.len() < MOST_OPERATORS)?);
        pieces.push(operator);
        rest = after;
    }
    pieces.push(rest);
    Some(format!("`{word}` is read as one name; put blanks between the operators: `{}`", pieces.join(" ").trim_end()))
}

fn operator_length(text: &str) -> Option<usize> {
    match text.as_bytes() {
        [b'A' | b'E', b'X' | b'F' | b'G', ..] => Some(2),
        [b'X' | b'F' | b'G', ..] => Some(1),
        _ => None,
    }
}

/// The advice if `text` starts with a box or a diamond that names no relation.
pub fn on_bare_modality(text: &str) -> Option<&'static str> {
    let is_bare = ["[]", "[ ]", "<>", "□", "◻", "☐", "◇", "◊", "⋄", "○"].iter().any(|sign| text.starts_with(sign));
    is_bare.then_some("in LTL, always (`[]`) is written `G`, eventually (`<>`) is `F` and next is `X`")
}

/// The cure for `p W q`.
pub const WEAK_UNTIL: &str =
    "there is no weak until here: write `p W q` as `(p U q) | G p`, and `A [p W q]` as `!E [!q U (!p & !q)]`";

/// The cure for `2 <= len <= 3`.
pub const LIMITS: &str = "`len` and `count` take one comparison at a time, as in `len >= 2 & len <= 3`";
