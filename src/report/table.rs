//! One table, as text, Markdown, CSV or LaTeX. Whatever is in a cell stays text.

use super::style::{BOLD, FAINT, clip, hang, paint, width, wrap};

/// The notation of a table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Notation {
    #[default]
    Text,
    Markdown,
    Csv,
    Latex,
}

/// Where the cells of a column go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Align {
    Left,
    Right,
    /// Too long to stand beside the others in a terminal, so there it gets lines of its own under the row.
    Below,
}

pub(crate) struct Table {
    pub columns: Vec<(String, Align)>,
    pub rows: Vec<Vec<String>>,
}

/// In a terminal, a longer cell is cut.
const MAX_CELL: usize = 48;
const MAX_LINES_BELOW: usize = 8;

impl Table {
    pub fn new<'a>(columns: impl IntoIterator<Item = (&'a str, Align)>) -> Self {
        Self { columns: columns.into_iter().map(|(title, align)| (title.into(), align)).collect(), rows: Vec::new() }
    }

    /// Text has colours, and fits its long cells to `room` columns.
    pub fn render(&self, notation: Notation, room: usize) -> String {
        match notation {
            Notation::Text => self.text(room),
            Notation::Markdown => self.markdown(),
            Notation::Csv => self.csv(),
            Notation::Latex => self.latex(),
        }
    }

    /// The titles and then each row, with `cell` applied to every cell.
    fn lines(&self, cell: impl Fn(&str) -> String) -> Vec<Vec<String>> {
        let titles = self.columns.iter().map(|(title, _)| cell(title)).collect();
        [titles].into_iter().chain(self.rows.iter().map(|row| row.iter().map(|text| cell(text)).collect())).collect()
    }

    fn text(&self, room: usize) -> String {
        let lines = self.lines(|cell| clip(cell, MAX_CELL));
        let (below, beside): (Vec<_>, Vec<_>) =
            (0..self.columns.len()).partition(|&it| self.columns[it].1 == Align::Below);
        let widest = |&column: &usize| lines.iter().map(|line| width(&line[column])).max().unwrap_or(0);
        let widths: Vec<_> = beside.iter().map(widest).collect();
        let mut text = String::new();
        for (index, line) in lines.iter().enumerate() {
            let cells = beside.iter().zip(&widths).map(|(&column, full)| {
                let (cell, blanks) = (&line[column], " ".repeat(full - width(&line[column])));
                if self.columns[column].1 == Align::Right { blanks + cell } else { format!("{cell}{blanks}") }
            });
            let cells = cells.collect::<Vec<_>>().join("  ");
            if index == 0 {
                text += &(paint(BOLD, cells.trim_end()) + "\n");
                continue;
            }
            text.extend([cells.trim_end(), "\n"]);
            for &column in below.iter().filter(|&&column| !line[column].is_empty()) {
                let head = paint(FAINT, format_args!("    {}: ", self.columns[column].0));
                let cell = clip(&self.rows[index - 1][column], MAX_LINES_BELOW * room);
                let wrapped = hang(&head, wrap(cell.split(' '), room.saturating_sub(width(&head))));
                text.extend(wrapped.iter().flat_map(|line| [line, "\n"]));
            }
        }
        text
    }

    fn markdown(&self) -> String {
        let mut lines = self.lines(|cell| replaced(cell, |c| r"\`*_[]<>|~&$".contains(c).then(|| format!("\\{c}"))));
        let rule = |(_, align): &(_, Align)| if *align == Align::Right { "--:" } else { "---" }.to_owned();
        lines.insert(1, self.columns.iter().map(rule).collect());
        lines.iter().map(|line| format!("| {} |\n", line.join(" | "))).collect()
    }

    fn csv(&self) -> String {
        // A spreadsheet would run a cell that starts with one of these.
        let is_live = |cell: &str| cell.starts_with(['=', '+', '-', '@', '\t', '\r']) && cell.parse::<i64>().is_err();
        let inert = |cell: &str| format!("{}{cell}", if is_live(cell) { "'" } else { "" });
        let mut writer = csv::Writer::from_writer(Vec::new());
        self.lines(inert)
            .iter()
            .for_each(|line| writer.write_record(line).expect("each row has a cell for each column"));
        String::from_utf8_lossy(&writer.into_inner().expect("memory takes all that is written")).into_owned()
    }

    fn latex(&self) -> String {
        let lines = self.lines(|cell| {
            replaced(cell, |c| match c {
                '#' | '$' | '%' | '&' | '_' | '{' | '}' => Some(format!("\\{c}")),
                // Braces keep these from being read as arguments of `\\`, or joined into ligatures.
                '[' | ']' | '*' | '-' | '`' => Some(format!("{{{c}}}")),
                '\\' => Some(r"\textbackslash{}".into()),
                '~' => Some(r"\textasciitilde{}".into()),
                '^' => Some(r"\textasciicircum{}".into()),
                '<' => Some(r"\textless{}".into()),
                '>' => Some(r"\textgreater{}".into()),
                '|' => Some(r"\textbar{}".into()),
                _ => None,
            })
        });
        let aligns: String =
            self.columns.iter().map(|(_, align)| if *align == Align::Right { 'r' } else { 'l' }).collect();
        let mut lines: Vec<_> = lines.iter().map(|line| line.join(" & ") + " \\\\\n").collect();
        lines.insert(1, "\\hline\n".into());
        format!("\\begin{{tabular}}{{{aligns}}}\n{}\\end{{tabular}}\n", lines.concat())
    }
}

/// `cell` on one line, with each character that `escape` answers for replaced by the answer.
fn replaced(cell: &str, escape: impl Fn(char) -> Option<String>) -> String {
    let mut text = String::new();
    for c in cell.chars() {
        match escape(c) {
            Some(escaped) => text += &escaped,
            None => text.push(if c.is_control() { ' ' } else { c }),
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    fn render(notation: Notation) -> String {
        let mut table = Table::new([("name", Align::Left), ("n", Align::Right), ("formula", Align::Below)]);
        table.rows.push(vec!["=a_b".into(), "12".into(), "[E]\"x,\" | <~B>p".into()]);
        anstream::adapter::strip_str(&table.render(notation, 80)).to_string()
    }

    #[test]
    fn cells_stay_text_in_each_notation() {
        assert_eq!(render(Notation::Text), "name   n\n=a_b  12\n    formula: [E]\"x,\" | <~B>p\n");
        assert_eq!(render(Notation::Csv), "name,n,formula\n'=a_b,12,\"[E]\"\"x,\"\" | <~B>p\"\n");
        assert!(
            render(Notation::Markdown)
                .ends_with("| --- | --: | --- |\n| =a\\_b | 12 | \\[E\\]\"x,\" \\| \\<\\~B\\>p |\n")
        );
        assert!(
            render(Notation::Latex).contains(r#"=a\_b & 12 & {[}E{]}"x," \textbar{} \textless{}\textasciitilde{}B"#)
        );
    }
}
