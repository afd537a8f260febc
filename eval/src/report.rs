//! The progress bar on stderr, and the table of results on stdout.

use std::fmt;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// It draws only on a terminal, and not amid the calls that `--verbose` prints.
pub fn progress(length: usize, verbose: bool) -> ProgressBar {
    if verbose {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {elapsed} {wide_msg}").expect("a constant template");
    ProgressBar::new(length as u64).with_style(style).with_finish(ProgressFinish::AndClear)
}

/// Markdown, aligned so that it also reads well in a terminal.
pub struct Table<const COLUMNS: usize> {
    rows: Vec<[String; COLUMNS]>,
}

impl<const COLUMNS: usize> Table<COLUMNS> {
    pub fn new(headings: [&str; COLUMNS]) -> Self {
        Self { rows: vec![headings.map(str::to_owned)] }
    }

    pub fn add(&mut self, row: [String; COLUMNS]) {
        self.rows.push(row.map(|cell| cell.replace('|', "\\|").replace(char::is_control, " ")));
    }
}

impl<const COLUMNS: usize> fmt::Display for Table<COLUMNS> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let widths: [usize; COLUMNS] =
            std::array::from_fn(|column| self.rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
        let rule = widths.map(|width| "-".repeat(width));
        for row in self.rows[..1].iter().chain([&rule]).chain(&self.rows[1..]) {
            for (cell, width) in row.iter().zip(widths) {
                write!(out, "| {cell:width$} ")?;
            }
            writeln!(out, "|")?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_cannot_break_its_row() {
        let mut table = Table::new(["Name", "N"]);
        table.add(["a|b\nc".to_owned(), "10".to_owned()]);
        assert_eq!(table.to_string(), "| Name   | N  |\n| ------ | -- |\n| a\\|b c | 10 |\n");
    }
}
