//! The `.rules` format: a line for each rule.

use std::sync::Arc;

use nom::bytes::complete::tag;
use nom::character::complete::char;

use super::model::{Test, Words};
use super::rewriting::{Policy, Rewriting, Steps};
use super::rules::{Rule, Rules, Side};
use crate::base::{Error, HashSet, Interner, Result, Source, Span, Warning, WarningKind, budget, with_deep_stack};
use crate::logic::{EMPTY_WORD, MAX_REGEX_LETTERS, MAX_REPETITIONS};
use crate::model::formats::cursor::{Cursor, is_blank, is_line_end, run_of};
use crate::model::formats::native::{Name, end_of_line, name, names};
use crate::solver::automata::{Nfa, Regex, Symbol};
use crate::syntax::property::{Ast, Dialect, Form, Logic, formula};

const POLICIES: [(&str, Policy); 3] =
    [("prefix", Policy::Prefix), ("cyclic", Policy::Cyclic), ("factor", Policy::Factor)];
const LINE_HELP: &str = "a line reads `init /a b*/`, `prop p = /a .*/` or `name: a b -> c`";

/// What the lines say. The regexes wait until all symbols are known.
#[derive(Default)]
struct File<'a> {
    policy: Option<Policy>,
    symbols: Interner<String>,
    initial: Vec<Ast>,
    propositions: Vec<(Name<'a>, Ast)>,
    rules: Vec<Rule>,
    rule_names: Interner<String>,
    warnings: Vec<Warning>,
}

pub fn read(source: &Source) -> Result<Words> {
    with_deep_stack(|| {
        let (mut cursor, mut file) = (Cursor::new(source), File::default());
        cursor.each_line(|cursor| file.line(cursor))?;
        file.finish(&cursor)
    })
}

/// The regex that fills the rest of the line.
fn regex(cursor: &mut Cursor) -> Result<Ast> {
    cursor.take(run_of(is_blank));
    if cursor.peek() != Some(b'/') {
        return Err(cursor.expected("a regex between slashes").with_help(LINE_HELP));
    }
    let line = cursor.expect(run_of(|c| !is_line_end(c)), "a regex")?;
    match formula(&cursor.source.span_of(line), Dialect::Plain, Logic::Hs)? {
        mut ast @ Ast { form: Form::Regex, .. } => Ok(ast.parts.remove(0)),
        ast => Err(Error::at(&ast.span, "expected one regex, and then the end of the line")),
    }
}

impl<'a> File<'a> {
    fn line(&mut self, cursor: &mut Cursor<'a>) -> Result<()> {
        let (mut ahead, mut first) = (*cursor, Vec::new());
        names(&mut ahead, |name| first.push(name))?;
        if ahead.rest.starts_with("->") || ahead.peek() == Some(b':') {
            return self.rule(cursor);
        }
        let Some(keyword) = cursor.take(name) else { return Err(cursor.expected("a rule").with_help(LINE_HELP)) };
        cursor.take(run_of(is_blank));
        match keyword.written {
            "rewrite" => {
                let word = cursor.expect(name, "`prefix`, `cyclic` or `factor`")?.written;
                let Some(&(_, policy)) = POLICIES.iter().find(|(known, _)| *known == word) else {
                    return Err(
                        cursor.error_at(word, format!("expected `prefix`, `cyclic` or `factor`, found `{word}`"))
                    );
                };
                if self.policy.replace(policy).is_some() {
                    return Err(cursor.error_at(keyword.written, "a file has only one `rewrite` line"));
                }
                cursor.take(run_of(is_blank));
                end_of_line(cursor, "the end of the line", LINE_HELP)?;
            }
            "init" => {
                let ast = regex(cursor)?;
                self.declare(&ast);
                self.initial.push(ast);
            }
            "prop" => {
                let proposition = cursor.expect(name, "the name of a proposition")?;
                cursor.take(run_of(is_blank));
                cursor.expect(char('='), "`=`")?;
                self.propositions.push((proposition, regex(cursor)?));
            }
            _ => return Err(ahead.expected("a symbol or `->`").with_help(LINE_HELP)),
        }
        Ok(())
    }

    fn rule(&mut self, cursor: &mut Cursor<'a>) -> Result<()> {
        let mut ahead = *cursor;
        let own = ahead.take(name).filter(|_| ahead.take((run_of(is_blank), char(':'))).is_some());
        if own.is_some() {
            *cursor = ahead;
        }
        let mut side = |cursor: &mut Cursor<'a>| {
            let (mut word, mut empty) = (Side::new(), None);
            names(cursor, |name| match name.written {
                EMPTY_WORD => empty = Some(name.written),
                _ => word.push(self.symbol(&name.text)),
            })?;
            match empty.or(cursor.rest.get(..2).filter(|&next| next == "()")) {
                Some(empty) => Err(cursor.error_at(empty, "a side with no symbols is left blank, as in `a ->`")),
                None => Ok(word),
            }
        };
        let left = side(cursor)?;
        cursor.expect(tag("->"), "a symbol or `->`").map_err(|error| error.with_help(LINE_HELP))?;
        let right = side(cursor)?;
        let name = own.map(|name| self.rule_names.intern(name.text.into_owned()) as u32);
        self.rules.push(Rule { left, right, name, weight: 0 });
        end_of_line(cursor, "a symbol or the end of the line", LINE_HELP)
    }

    fn symbol(&mut self, name: &str) -> Symbol {
        self.symbols.get(name).unwrap_or_else(|| self.symbols.intern(name.into())) as Symbol
    }

    /// Takes each name in a regex for a symbol.
    fn declare(&mut self, ast: &Ast) {
        match &ast.form {
            _ if is_empty_word(ast) => {}
            Form::Name(name) | Form::Quoted(name) => _ = self.symbol(name),
            Form::Times | Form::TimesOrMore => self.declare(&ast.parts[0]),
            _ => ast.parts.iter().for_each(|part| self.declare(part)),
        }
    }

    /// The regex, and how many letters it has once its repetitions are written out.
    fn lower(&mut self, ast: &Ast) -> Result<(Regex, u64)> {
        if is_empty_word(ast) && self.symbols.get(EMPTY_WORD).is_none() {
            return Ok((Regex::Sequence(Vec::new()), 1));
        }
        let mut each = |join: fn(Vec<Regex>) -> Regex| {
            let (parts, sizes): (_, Vec<u64>) = ast.parts.iter().map(|part| self.lower(part)).collect::<Result<_>>()?;
            Ok::<_, Error>((join(parts), sizes.iter().sum::<u64>().max(1)))
        };
        let (regex, letters) = match ast.form {
            Form::Sequence => each(Regex::Sequence)?,
            Form::Choice => each(Regex::Choice)?,
            Form::Repeat(..) | Form::InfixPlus | Form::Times | Form::TimesOrMore => {
                let ((least, most), (part, letters)) = (self.repetitions(ast)?, self.lower(&ast.parts[0])?);
                (Regex::Repeat(part.into(), least, most), letters * u64::from(most.unwrap_or(least).max(1)))
            }
            _ => (Regex::Letter((0..).zip(self.letter(ast)?).filter(|it| it.1).map(|it| it.0).collect()), 1),
        };
        if letters > MAX_REGEX_LETTERS {
            let message = format!("with its repetitions written out, this has more than {MAX_REGEX_LETTERS} letters");
            return Err(Error::at(&ast.span, message));
        }
        Ok((regex, letters))
    }

    fn repetitions(&mut self, ast: &Ast) -> Result<(u32, Option<u32>)> {
        let number = |Ast { span, .. }: &Ast| {
            let number = span.text().parse().ok().filter(|&number| number <= MAX_REPETITIONS);
            number.ok_or_else(|| Error::at(span, format!("expected a number of times, at most {MAX_REPETITIONS}")))
        };
        match ast.form {
            Form::Repeat(least, most) => Ok((least, most)),
            Form::InfixPlus => {
                let message = "`+` repeats what is before it, and is not a union, which is written `r | s`";
                self.warnings.push(Warning::at(WarningKind::Notation, &ast.span, message));
                Ok((1, None))
            }
            _ => match (number(&ast.parts[1])?, number(&ast.parts[ast.parts.len() - 1])?) {
                (least, most) if least <= most => Ok((least, matches!(ast.form, Form::Times).then_some(most))),
                (least, most) => {
                    Err(Error::at(&ast.span, format!("no number of times is at least {least} and at most {most}")))
                }
            },
        }
    }

    /// For each symbol, whether it passes the test of a letter.
    fn letter(&self, ast: &Ast) -> Result<Vec<bool>> {
        let symbols = self.symbols.values();
        budget::tick(5 + symbols.len() / 8)?;
        let join = |start: bool, join: fn(bool, bool) -> bool| {
            ast.parts.iter().try_fold(vec![start; symbols.len()], |all, part| {
                Ok(all.into_iter().zip(self.letter(part)?).map(|(all, one)| join(all, one)).collect())
            })
        };
        match &ast.form {
            form if is_empty_word(ast) || matches!(form, Form::Const(_)) => {
                let error = Error::at(&ast.span, "in a regex, a symbol of this name needs double quotes");
                Err(error.with_help("`.` is any symbol, and `()` the empty word"))
            }
            Form::Name(name) | Form::Quoted(name) => {
                let symbol = self.symbols.get(&**name).ok_or_else(|| unknown(name, &ast.span, symbols))?;
                Ok((0..symbols.len()).map(|other| other == symbol).collect())
            }
            Form::Any | Form::Group | Form::And => join(true, |all, one| all && one),
            Form::Or => join(false, |any, one| any || one),
            Form::Not => join(true, |_, one| !one),
            _ => Err(Error::at(&ast.span, "a letter is a symbol, `.`, or a test of symbols with `!`, `&` and `|`")),
        }
    }

    fn finish(mut self, end: &Cursor) -> Result<Words> {
        let start = &end.source.text()[..0];
        let missing = |line: &str| end.error_at(start, format!("the file has no line such as `{line}`"));
        let policy = self.policy.ok_or_else(|| missing("rewrite prefix"))?;
        let lines = std::mem::take(&mut self.initial);
        let span = &lines.first().ok_or_else(|| missing("init /a b*/"))?.span;
        let initial = Nfa::of(&Regex::Choice(lines.iter().map(|ast| Ok(self.lower(ast)?.0)).collect::<Result<_>>()?))?;
        if initial.is_empty() {
            return Err(Error::at(span, "the model has no initial word"));
        }
        let (mut seen, mut tests) = (HashSet::default(), Vec::new());
        for (Name { written, text }, ast) in std::mem::take(&mut self.propositions) {
            if self.rule_names.get(&*text).is_some() {
                return Err(end.error_at(written, format!("`{text}` is the name of a rule too")));
            } else if !seen.insert(text.clone()) {
                return Err(end.error_at(written, format!("the proposition `{text}` is declared twice")));
            }
            tests.push((text, Test::Word(Arc::new(Nfa::of(&self.lower(&ast)?.0)?))));
        }
        let steps = Steps::Rules(policy, Rules::new(self.rules)?);
        let mut system = Rewriting::new(self.symbols.values().to_vec(), initial, steps);
        system.rule_names = self.rule_names.values().to_vec();
        let mut model = Words::new(system);
        tests.into_iter().for_each(|(name, test)| model.add_proposition(&name, test));
        model.spec.warnings = self.warnings;
        Ok(model)
    }
}

fn is_empty_word(ast: &Ast) -> bool {
    matches!(&ast.form, Form::Name(name) if &**name == EMPTY_WORD)
}

fn unknown(name: &str, span: &Span, symbols: &[String]) -> Error {
    Error::at(span, format!("no rule and no `init` has the symbol `{name}`"))
        .suggesting(name, symbols.iter().map(String::as_str))
}
