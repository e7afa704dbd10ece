//! `report --sweep`: one pipeline under every combination of some settings, as a table.

use std::io::{self, Write};

use clap::{Args, ValueEnum};
use indicatif::ProgressBar;
use itertools::Itertools;
use link::Workspace;
use serde_json::{Map, Value, json};
use shaderscope::run::{Axis, Cost, Interface, SweepRequest, SweepRow};
use sweep::{Sweeper, axis_name};

use crate::data::{DataFlags, DispatchFlag};
use crate::failure::{Failure, Outcome};
use crate::requests::variant;
use crate::table::{Row, Table};

const PROGRESS_STEPS: u64 = 1000;
/// The figures that the text shows, if a chip of the sweep has them. CSV and JSON have them all.
const SHOWN_FIGURES: [&str; 7] =
    ["instructions", "alu_groups", "vgprs", "sgprs", "gprs", "max_waves", "spills"];

/// The name of a figure of the profile, and its value.
type Measure = (&'static str, fn(Cost) -> u64);

const MEASURES: [Measure; 4] = [
    ("cycles", cycles),
    ("issued", |cost| cost.counts.issued),
    ("cache_lines", |cost| cost.counts.cache_lines),
    ("lds_conflicts", |cost| cost.counts.lds_conflicts),
];

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Emit {
    #[default]
    Text,
    Csv,
    Json,
}

#[derive(Args)]
#[command(next_help_heading = "Sweeps")]
pub struct SweepFlags {
    /// Compile and run one pipeline with each value of a macro, a specialisation constant (by name
    /// or id), `wave` or `target`. Several make a row for each combination
    #[arg(long, value_name = "NAME=VALUE,VALUE", value_parser = sweep::parse_axis)]
    pub sweep: Vec<Axis>,
    /// How to print the table [default: text]
    #[arg(long, requires = "sweep")]
    emit: Option<Emit>,
    #[command(flatten)]
    dispatch: DispatchFlag,
    #[command(flatten)]
    data: Option<DataFlags>,
}

impl SweepFlags {
    pub fn has_data(&self) -> bool {
        self.data.is_some() || self.dispatch.of(None).is_some()
    }

    /// Fails if any row does.
    pub fn run(&self, workspace: Workspace, out: &mut impl Write) -> Outcome {
        let mut request = SweepRequest {
            base: variant(&workspace),
            axes: self.sweep.clone(),
            inputs: workspace.inputs.clone(),
            dispatch: self.dispatch.of(self.data.as_ref()),
        };
        if let Some(data) = &self.data {
            request.inputs = data.add_to(compiling_workspace(workspace, &request)?)?.inputs;
        }
        let rows = finish(Sweeper::new(&request).map_err(Failure::Usage)?);
        let names = request.axes.iter().map(axis_name).collect_vec();
        match self.emit.unwrap_or_default() {
            Emit::Text => print_text(&names, &rows, out)?,
            Emit::Csv => print_csv(&names, &rows, out)?,
            Emit::Json => {
                let rows = rows.iter().map(|row| describe(&names, row)).collect_vec();
                writeln!(out, "{}", json!({ "rows": rows }))?;
            }
        }
        if rows.iter().any(|row| row.failure.is_some()) { Err(Failure::Refused) } else { Ok(()) }
    }
}

/// The data's names are looked up in a compiled pipeline, and the sources may compile only with the
/// settings of some row.
fn compiling_workspace(mut workspace: Workspace, request: &SweepRequest) -> Outcome<Workspace> {
    let combinations = sweep::variants(&request.base, &request.axes).map_err(Failure::Usage)?;
    let mut variants = combinations.into_iter().filter_map(|(_, variant)| variant.ok());
    if let Some(variant) =
        variants.find(|it| Interface::of(&it.run_request(&request.inputs)).is_ok())
    {
        workspace.options = variant.options;
        workspace.chips.choose(variant.target);
    }
    Ok(workspace)
}

fn finish(mut sweeper: Sweeper) -> Vec<SweepRow> {
    let progress = ProgressBar::new(PROGRESS_STEPS);
    let mut rows = Vec::new();
    while !sweeper.is_done() {
        rows.extend(sweeper.advance());
        progress.set_position((sweeper.progress() * PROGRESS_STEPS as f32) as u64);
    }
    progress.finish_and_clear();
    rows
}

/// Chips of different families have different figures.
fn figure_names(rows: &[SweepRow]) -> Vec<&str> {
    rows.iter().flat_map(|row| &row.figures).map(|(name, _)| name.as_str()).unique().collect()
}

fn or_empty(value: Option<impl ToString>) -> String {
    value.map_or(String::new(), |value| value.to_string())
}

fn print_text(names: &[String], rows: &[SweepRow], out: &mut impl Write) -> io::Result<()> {
    let present = figure_names(rows);
    let figures = SHOWN_FIGURES.into_iter().filter(|name| present.contains(name)).collect_vec();
    let first_cost = rows.iter().find_map(|row| row.cost);
    let headings = figures.iter().chain(&["cycles", "change", "error"]).map(|it| it.to_string());
    let headings = names.iter().cloned().chain(headings).collect();
    let mut table = Table { headings, name_columns: 0, rows: Vec::new() };
    for row in rows {
        let mut cells = row.settings.clone();
        cells.extend(figures.iter().map(|name| or_empty(row.figure(name))));
        cells.push(or_empty(row.cost.map(cycles)));
        cells.push(or_empty(first_cost.zip(row.cost).map(|(first, own)| change(first, own))));
        cells.push(or_empty(row.error.as_ref().map(|error| match error.size {
            0.0 => "0".to_owned(),
            size => format!("{size:.2e}"),
        })));
        let place = row.error.as_ref().map(|error| error.place.clone());
        table.rows.push(Row { cells, remark: or_empty(row.failure.clone().or(place)) });
    }
    table.print(out)
}

pub fn cycles(cost: Cost) -> u64 {
    cost.cycles.sum().round() as u64
}

/// In cycles, such as `-12.5%`.
pub fn change(before: Cost, after: Cost) -> String {
    let [before, after] = [before, after].map(|cost| cost.cycles.sum());
    format!("{:+.1}%", 100.0 * (after - before) / before.max(1.0))
}

pub fn describe_cost(cost: Cost) -> Value {
    MEASURES.into_iter().map(|(name, measure)| (name, measure(cost))).collect()
}

fn print_csv(names: &[String], rows: &[SweepRow], out: &mut impl Write) -> io::Result<()> {
    let figures = figure_names(rows);
    let mut table = csv::Writer::from_writer(out);
    let headings = names.iter().map(String::as_str).chain(figures.iter().copied());
    table.write_record(
        headings.chain(MEASURES.map(|(name, _)| name)).chain(["error", "error_at", "failure"]),
    )?;
    for row in rows {
        let mut cells = row.settings.clone();
        cells.extend(figures.iter().map(|name| or_empty(row.figure(name))));
        cells.extend(MEASURES.map(|(_, measure)| or_empty(row.cost.map(measure))));
        cells.push(or_empty(row.error.as_ref().map(|error| error.size)));
        cells.push(or_empty(row.error.as_ref().map(|error| &error.place)));
        cells.push(or_empty(row.failure.as_ref()));
        table.write_record(cells)?;
    }
    table.flush()
}

fn describe(names: &[String], row: &SweepRow) -> Value {
    let settings: Map<_, _> =
        names.iter().cloned().zip(row.settings.iter().map(|it| json!(it))).collect();
    let stats: Map<_, _> =
        row.figures.iter().map(|(name, value)| (name.clone(), json!(value))).collect();
    let error = row.error.as_ref();
    json!({
        "settings": settings,
        "stats": stats,
        "cost": row.cost.map(describe_cost),
        // JSON has no number for infinity.
        "error": error.map(|it| if it.size.is_finite() { json!(it.size) } else { json!("inf") }),
        "error_at": error.map(|it| &it.place).filter(|place| !place.is_empty()),
        "failure": row.failure,
    })
}
