//! Tables of figures, in columns of text.

use std::io::{self, Write};

use itertools::Itertools;

use crate::colour::{HEADING, paint};

pub struct Row {
    /// One for each heading.
    pub cells: Vec<String>,
    /// Follows the cells, and may be of any length.
    pub remark: String,
}

pub struct Table {
    pub headings: Vec<String>,
    /// How many columns, from the left, hold names. Those are flush left, and figures flush right.
    pub name_columns: usize,
    pub rows: Vec<Row>,
}

impl Table {
    pub fn print(&self, out: &mut impl Write) -> io::Result<()> {
        let widths = (0..self.headings.len()).map(|column| self.width(column)).collect_vec();
        writeln!(out, "{}", paint(HEADING, self.align(&self.headings, &widths).trim_end()))?;
        for Row { cells, remark } in &self.rows {
            let line = format!("{}  {remark}", self.align(cells, &widths));
            writeln!(out, "{}", line.trim_end())?;
        }
        Ok(())
    }

    fn width(&self, column: usize) -> usize {
        let cells = self.rows.iter().map(|row| &row.cells).chain([&self.headings]);
        cells.map(|cells| cells[column].chars().count()).max().unwrap_or(0)
    }

    fn align(&self, cells: &[String], widths: &[usize]) -> String {
        let pad = |(column, cell): (usize, &String)| {
            let width = widths[column];
            if column < self.name_columns {
                format!("{cell:<width$}")
            } else {
                format!("{cell:>width$}")
            }
        };
        cells.iter().enumerate().map(pad).join("  ")
    }
}
