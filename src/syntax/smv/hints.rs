//! Advice on what people write for SMV that is not SMV. It is given only once something is an error.

use crate::syntax::hints::{self, WEAK_UNTIL};

const BRANCHES: &str = "SMV chooses with `case c : a; TRUE : b; esac` or `c ? a : b`, on the right of `:=`";
const CADENCE: &str = "this looks like Cadence SMV, which is another language: only NuSMV's is read, \
    with `MODULE main` and sections such as `VAR`, `ASSIGN` and `LTLSPEC` in place of braces and `assert`";
const M4: &str = "this looks like a macro of m4: expand it first, with `m4 model.m4 > model.smv`";
const TIMED: &str = "this looks like a timed model of nuXmv, and real time is not supported: \
    count steps in a variable with a range, such as `0..100`";

/// The advice on a word that means nothing here. `after` is the text that follows it.
pub(crate) fn on_word(word: &str, after: &str) -> Option<String> {
    let help = match word {
        "if" | "then" | "elsif" | "elif" | "ite" | "switch" | "IF" | "THEN" => BRANCHES,
        "else" | "default" | "otherwise" if after.trim_start().starts_with(':') => {
            "the last branch of a `case` is written `TRUE : value;`"
        }
        "else" => BRANCHES,
        "endcase" | "ESAC" => "a `case` ends with `esac`",
        "define" | "include" | "ifdef" | "ifelse" | "divert" | "changequote" | "pushdef" | "forloop" | "eval"
            if after.starts_with('(') =>
        {
            M4
        }
        _ if word == "dnl" || word.starts_with("m4_") => M4,
        "module" if !after.lines().take(2).any(|line| line.trim_end().ends_with(['{', '}'])) => {
            "keywords of sections are written in capitals: `MODULE`"
        }
        "module" | "typedef" | "scalarset" | "ordset" | "assert" | "prove" | "layer" => CADENCE,
        "clock" | "continuous" | "URGENT" | "time_until" | "time_since" | "noncontinuous" => TIMED,
        _ => return hints::on_word(word),
    };
    Some(help.into())
}

/// The advice on a `token` that is not `wanted`. `before` and `rest` are the text up to it and from it on.
pub(super) fn on_token(wanted: &str, before: &str, token: &str, rest: &str) -> Option<String> {
    let line = before.rsplit(['\n', '\r']).next().unwrap_or_default().trim_end();
    let last_word = &line[line.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_').len()..];
    let help = match token {
        "/" if rest.starts_with("//") || rest.starts_with("/*") => "a comment starts with `--`",
        "=" if before.ends_with('=') => "equality is written `=`",
        ">" if before.ends_with('=') => "implication is written `->`",
        ">" if before.ends_with('<') => "inequality is written `!=`, and eventually is `F`",
        "&" | "|" if before.ends_with(token) => return Some(format!("write one `{token}`")),
        "]" if line.ends_with('[') => hints::on_bare_modality("[]")?,
        _ if let Some(help) = hints::on_bare_modality(rest) => help,
        "=" | ":" if wanted == "`:=`" => "an assignment or a definition is written with `:=`, and `=` compares",
        ":=" | "=" if wanted == "`:`" || wanted == "`;`" && token == ":=" && is_in_declarations(before) => {
            "a variable is declared as `x : boolean;`, and gets its values under `ASSIGN`, as in `init(x) := TRUE;`"
        }
        ":=" if wanted == "`;`" => "each assignment ends with `;`, and a comparison is written with `=`",
        ":=" => "`:=` stands only under `ASSIGN` and `DEFINE`; a comparison is written with `=`",
        "esac" if wanted == "`;`" => "each branch of a `case` ends with `;`, the last one too",
        "'" | "′" if !last_word.is_empty() => return Some(format!("the next value is written `next({last_word})`")),
        "~" if before.ends_with(['X', 'Y']) => TIMED,
        "~" | "¬" => "negation is written `!`",
        "@" if rest.starts_with("@TIME_DOMAIN") || rest.starts_with("@F~") || rest.starts_with("@O~") => TIMED,
        "`" => M4,
        "{" if wanted.starts_with("a section") => CADENCE,
        "R" => "release is written `V` in SMV; in CTL, write `A [p R q]` as `!E [!p U !q]`",
        "W" => WEAK_UNTIL,
        _ => return on_word(token, &rest[token.len()..]).or_else(|| on_word(last_word, rest)),
    };
    Some(help.into())
}

/// Whether the last of the sections that have statements, in `before`, declares variables.
fn is_in_declarations(before: &str) -> bool {
    before.rfind("VAR") > before.rfind("ASSIGN").max(before.rfind("DEFINE"))
}

/// Why SMV has no such constant as `text`.
pub fn on_literal(text: &str) -> String {
    match text {
        _ if text.starts_with('\'') => "only a log has text in single quotes; a name goes in double quotes".into(),
        _ if text.contains('.') => "real numbers are not supported".into(),
        _ if text.bytes().all(|byte| byte.is_ascii_digit()) => format!("an integer is at most {}", i32::MAX),
        _ => format!("`{text}` is not a number, and a name cannot start with a digit"),
    }
}
