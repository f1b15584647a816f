//! Results on a log, in text.

use super::page::{Text, indented};
use crate::checker::Outcome;
use crate::evidence::{Evidence, Excerpt, Stretch};
use crate::report::recorded::{self, family_table, place, ranking_table, rows_table, violations_table};
use crate::report::style::{BAD, BOLD, FAINT, clip, counted, paint};
use crate::report::table::{Notation, Table};
use crate::report::view::{self, Grade};

/// A table of more tasks or keys is cut.
const MAX_RANKED: usize = 20;

impl Text<'_> {
    /// The results of one bound in a `for`, as one table.
    pub fn family(&self, family: &[&Outcome]) -> String {
        let (worst, property) = (family[0], &family[0].property);
        let (name, origin) = (property.name.split('[').next().unwrap_or_default(), view::origin(property));
        let expected =
            view::expected(worst).filter(|it| family.iter().all(|other| view::expected(other).as_ref() == Some(it)));
        let expected = expected.map_or_else(String::new, |expected| format!("; expected {expected}"));
        let claim = format!("{}{}", origin.map_or_else(String::new, |origin| origin + ": "), property.span.text());
        let heading = format!(
            "{} {} has {}{expected}",
            Grade::of(worst).sign(),
            paint(BOLD, clip(name, self.width)),
            view::summary(family.iter().copied())
        );
        format!("{heading}\n  {}\n\n{}\n", paint(FAINT, clip(claim, self.width - 2)), self.ranked(family_table(family)))
    }

    /// The line for a violation of the property `name` that has just become certain.
    pub fn alarm(&self, name: &str, stretch: &Stretch, tick: Option<u64>) -> String {
        format!(
            "{} {} {}: {}\n",
            paint(BAD, Grade::NotOk.sign()),
            paint(BOLD, clip(name, self.width)),
            paint(BAD, "is violated"),
            clip(place(stretch, tick), 8 * self.width)
        )
    }

    /// The evidence of `outcome`, under `title`.
    pub(super) fn excerpt(&self, title: &str, outcome: &Outcome, evidence: &Evidence, excerpt: &Excerpt) -> String {
        let ranking =
            (!excerpt.ranking.is_empty()).then(|| format!("\n{}\n", self.ranked(ranking_table(outcome, excerpt))));
        let heading = clip(format_args!("{title}: {}", place(&excerpt.stretch, outcome.tick)), 8 * self.width);
        let rows = self.table(&rows_table(evidence, excerpt));
        format!("{}  {heading}\n\n{rows}\n", ranking.unwrap_or_default())
    }

    /// Every violation of `outcome`, if they were asked for and there are any.
    pub fn violations(&self, outcome: &Outcome) -> String {
        let Some(violations @ [_, ..]) = recorded::excerpt(outcome).and_then(|excerpt| excerpt.violations.as_deref())
        else {
            return String::new();
        };
        let (count, name) =
            (counted(violations.len(), "violation", "violations"), clip(&outcome.property.name, self.width));
        format!("  {name} has {count}:\n\n{}\n", self.table(&violations_table(violations, outcome.tick)))
    }

    fn ranked(&self, mut table: Table) -> String {
        let left_out =
            table.rows.split_off(if self.verbose { table.rows.len() } else { table.rows.len().min(MAX_RANKED) });
        let rest =
            (!left_out.is_empty()).then(|| paint(FAINT, format_args!("… and {} more, which -v shows", left_out.len())));
        self.table(&table) + &indented(rest.into_iter().collect())
    }

    fn table(&self, table: &Table) -> String {
        indented(table.render(Notation::Text, self.room()).lines().map(String::from).collect())
    }
}
