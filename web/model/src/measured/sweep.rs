//! A sweep's rows, arranged for a table and a plot.

use core_pipeline::{Options, Target};
use run_data::SweepRow;
use serde::{Deserialize, Serialize};

use super::measures::{percent, share_of};
use super::{MEASURES, whole};
use crate::Shared;

#[derive(Default, Serialize, Deserialize)]
pub struct SweepReport {
    /// Axes that the user may want, as they would type them.
    pub offers: Vec<String>,
    /// What is wrong with the axes.
    pub mistake: Option<String>,
    pub table: Option<Shared<SweepTable>>,
    pub csv: String,
}

#[derive(Serialize, Deserialize)]
pub struct SweepTable {
    pub axes: Vec<String>,
    pub columns: Vec<SweepColumn>,
    pub lines: Vec<SweepLine>,
}

#[derive(Serialize, Deserialize)]
pub struct SweepColumn {
    /// In links and in CSV.
    pub name: String,
    pub heading: String,
    pub about: String,
}

#[derive(Serialize, Deserialize)]
pub struct SweepLine {
    /// Such as `TILE=8 wave=32`.
    pub name: String,
    pub settings: Vec<String>,
    /// One for each column, up to the last that has a value.
    pub cells: Vec<SweepCell>,
    /// Why cells are missing, or else where the error is.
    pub note: String,
    pub has_error: bool,
    /// What applying it gives the workspace. A row that did not compile has none.
    pub variant: Option<(Options, Target)>,
}

#[derive(Serialize, Deserialize)]
pub struct SweepCell {
    pub value: Option<f64>,
    pub text: String,
    /// The length of its bar, from 0 to 1.
    pub bar: f32,
    /// No cell is the best of a column in which all are equal.
    pub is_best: bool,
}

/// A column while the table is made.
struct Series {
    column: SweepColumn,
    values: Vec<Option<f64>>,
    write: fn(f64) -> String,
    is_more_better: bool,
}

impl Series {
    fn new([name, heading, about]: [&str; 3], values: impl Iterator<Item = Option<f64>>) -> Self {
        Self {
            column: SweepColumn { name: name.into(), heading: heading.into(), about: about.into() },
            values: values.collect(),
            write: |amount| whole(amount as u64),
            is_more_better: false,
        }
    }

    fn cell(&self, row: usize) -> SweepCell {
        let finite = || self.values.iter().flatten().copied().filter(|value| value.is_finite());
        let most = finite().fold(0.0, f64::max);
        let least = finite().fold(most, f64::min);
        let best = if self.is_more_better { most } else { least };
        let value = self.values[row];
        SweepCell {
            value,
            text: value.map_or("–".to_owned(), self.write),
            bar: share_of(value.unwrap_or(0.0).min(most), most),
            is_best: value == Some(best) && least < most,
        }
    }
}

fn all_series(rows: &[SweepRow]) -> Vec<Series> {
    let figure = |column: [&str; 3]| {
        Series::new(column, rows.iter().map(|row| Some(row.figure(column[0])? as f64)))
    };
    let waves = figure(["waves", "Waves", "Waves that fit on a SIMD at once"]);
    let mut all = vec![
        figure(["vgprs", "VGPRs", "Vector registers that the code uses; on R600, GPRs"]),
        figure(["sgprs", "SGPRs", "Scalar registers that the code uses"]),
        Series { is_more_better: true, ..waves },
    ];
    for measure in &MEASURES {
        let values = rows.iter().map(|row| measure.value(row.cost.as_ref()?));
        let series = Series::new([measure.measure.into(), measure.heading, measure.about], values);
        all.push(if measure.is_share() {
            Series { write: percent, is_more_better: true, ..series }
        } else {
            series
        });
    }
    let error = ["error", "Error", "The largest difference from the first row's results"];
    let sizes = rows.iter().map(|row| Some(row.error.as_ref()?.size));
    let write = |size| if size == 0.0 { "0".to_owned() } else { format!("{size:.2e}") };
    all.push(Series { write, ..Series::new(error, sizes) });
    all
}

impl SweepTable {
    /// `variants` are those of all rows, even of those that are still to come.
    pub fn new(axes: &[String], rows: &[SweepRow], variants: &[Option<(Options, Target)>]) -> Self {
        let series = all_series(rows);
        let mut lines = Vec::new();
        for (index, row) in rows.iter().enumerate() {
            let settings = axes.iter().zip(&row.settings);
            let pairs: Vec<_> = settings.map(|(axis, value)| format!("{axis}={value}")).collect();
            let last_known = series.iter().rposition(|series| series.values[index].is_some());
            let known = &series[..last_known.map_or(0, |last| last + 1)];
            let place = row.error.as_ref().map(|error| error.place.clone());
            lines.push(SweepLine {
                name: pairs.join(" "),
                settings: row.settings.clone(),
                cells: known.iter().map(|series| series.cell(index)).collect(),
                note: row.failure.clone().or(place).unwrap_or_default(),
                has_error: row.error.as_ref().is_some_and(|error| error.size > 0.0),
                variant: variants[index].clone().filter(|_| !row.figures.is_empty()),
            });
        }
        let columns = series.into_iter().map(|series| series.column).collect();
        Self { axes: axes.to_vec(), columns, lines }
    }
}
