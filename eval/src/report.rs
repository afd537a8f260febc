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

pub struct Table<const COLUMNS: usize> {
    rows: Vec<Vec<String>>,
}

impl<const COLUMNS: usize> Table<COLUMNS> {
    pub fn new(headings: [&str; COLUMNS]) -> Self {
        Self { rows: vec![headings.map(str::to_owned).into()] }
    }

    pub fn add(&mut self, row: [String; COLUMNS]) {
        self.rows.push(row.into());
    }
}

impl<const COLUMNS: usize> fmt::Display for Table<COLUMNS> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&markdown_table(&self.rows))
    }
}

/// Aligned, so that it also reads well in a terminal. The first row holds the headings.
pub fn markdown_table(rows: &[Vec<String>]) -> String {
    let tidy = |cell: &String| cell.replace('|', "\\|").replace(char::is_control, " ");
    let mut rows: Vec<Vec<_>> = rows.iter().map(|row| row.iter().map(tidy).collect()).collect();
    let width_of = |column: usize| rows.iter().map(|row: &Vec<String>| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows[0].len()).map(width_of).collect();
    rows.insert(1, widths.iter().map(|width| "-".repeat(*width)).collect());
    let line = |row: &Vec<String>| {
        row.iter().zip(&widths).map(|(cell, width)| format!("| {cell:width$} ")).collect::<String>() + "|\n"
    };
    rows.iter().map(line).collect()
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
