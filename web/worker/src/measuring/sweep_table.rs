//! A sweep's rows as the page lists them, and as CSV.

use std::collections::VecDeque;

use core_pipeline::{Options, Target};
use run_data::{SweepRequest, SweepRow};
use serde::Serialize;

struct Column {
    name: &'static str,
    value: fn(&SweepRow) -> Option<f64>,
}

fn figure(row: &SweepRow, name: &str) -> Option<f64> {
    row.figure(name).map(|value| value as f64)
}

/// The names are those of `COLUMNS` in web/glue/measuring/sweep-table.tsx.
const COLUMNS: [Column; 9] = [
    Column { name: "vgprs", value: |row| figure(row, "vgprs").or(figure(row, "gprs")) },
    Column { name: "sgprs", value: |row| figure(row, "sgprs") },
    Column { name: "waves", value: |row| figure(row, "max_waves") },
    Column { name: "cycles", value: |row| Some(row.cost?.cycles.sum().round()) },
    Column { name: "issued", value: |row| Some(row.cost?.counts.issued as f64) },
    Column { name: "active_lanes", value: |row| Some(row.cost?.active_lanes()) },
    Column { name: "cache_lines", value: |row| Some(row.cost?.counts.cache_lines as f64) },
    Column { name: "lds_conflicts", value: |row| Some(row.cost?.counts.lds_conflicts as f64) },
    Column { name: "error", value: |row| Some(row.error.as_ref()?.size) },
];

#[derive(Serialize)]
pub struct Table {
    axes: Vec<String>,
    columns: [&'static str; COLUMNS.len()],
    rows: Vec<Row>,
    /// Those of the rows that are still to come.
    #[serde(skip)]
    waiting: VecDeque<Option<(Options, Target)>>,
}

#[derive(Serialize)]
struct Row {
    settings: Vec<String>,
    /// As text, since JSON has no infinity.
    values: [Option<String>; COLUMNS.len()],
    /// Why values are missing, or else where the error is.
    note: String,
    /// What applying the row gives the workspace. A row that did not compile has none.
    variant: Option<(Options, Target)>,
}

impl Table {
    pub fn new(request: &SweepRequest) -> Result<Self, String> {
        let combinations = sweep::variants(&request.base, &request.axes)?;
        let variants = combinations.into_iter().map(|(_, variant)| variant.ok());
        Ok(Self {
            axes: request.axes.iter().map(sweep::axis_name).collect(),
            columns: COLUMNS.map(|column| column.name),
            rows: Vec::new(),
            waiting: variants.map(|variant| variant.map(|it| (it.options, it.target))).collect(),
        })
    }

    pub fn add(&mut self, row: &SweepRow) {
        let place = row.error.as_ref().map(|error| error.place.clone());
        self.rows.push(Row {
            settings: row.settings.clone(),
            values: COLUMNS.map(|column| (column.value)(row).map(|value| value.to_string())),
            note: row.failure.clone().or(place).unwrap_or_default(),
            variant: self.waiting.pop_front().flatten().filter(|_| !row.figures.is_empty()),
        });
    }

    pub fn to_csv(&self) -> String {
        let mut writer = csv::Writer::from_writer(Vec::new());
        let mut write = |cells: Vec<&str>| {
            let record = cells.into_iter().map(as_plain_text);
            writer.write_record(record).expect("all rows are as long as the heading");
        };
        write(self.axes.iter().map(String::as_str).chain(self.columns).chain(["note"]).collect());
        for Row { settings, values, note, .. } in &self.rows {
            let values = values.iter().map(|value| value.as_deref().unwrap_or_default());
            write(settings.iter().map(String::as_str).chain(values).chain([&**note]).collect());
        }
        let bytes = writer.into_inner().expect("writing to memory does not fail");
        String::from_utf8(bytes).expect("the cells are text")
    }
}

/// A spreadsheet takes a cell such as `-N+1` for a formula, unless an apostrophe comes first.
fn as_plain_text(cell: &str) -> String {
    let is_number = cell.parse().is_ok_and(f64::is_finite);
    let looks_like_formula = cell.starts_with(['=', '+', '-', '@', '\t', '\r']) && !is_number;
    if looks_like_formula { format!("'{cell}") } else { cell.to_owned() }
}
