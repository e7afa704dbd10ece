//! The figures of many pipelines, with a row for each.

use std::io::{self, Write};

use itertools::Itertools;

use super::Measurement;
use crate::colour::{BAD, paint};
use crate::table::{Row, Table};

pub fn print(pipelines: &[(&str, &Measurement)], out: &mut impl Write) -> io::Result<()> {
    // Links may be for chips of both families, which have different figures.
    let measured = pipelines.iter().filter_map(|(_, measurement)| measurement.as_ref().ok());
    let names = measured.flat_map(|figures| figures.headline_names()).unique().collect_vec();

    let mut rows = Vec::new();
    for &(pipeline, measurement) in pipelines {
        let cell = |name: &&str| {
            let value = measurement.as_ref().ok().and_then(|figures| figures.get(name));
            value.map_or("-".to_owned(), |value| value.to_string())
        };
        let cells = [pipeline.to_owned()].into_iter().chain(names.iter().map(cell)).collect();
        let remark = match measurement {
            Ok(_) => String::new(),
            Err(why) => format!("{} {why}", paint(BAD, "not compiled:")),
        };
        rows.push(Row { cells, remark });
    }
    let headings = ["pipeline"].into_iter().chain(names).map(str::to_owned).collect();
    Table { headings, name_columns: 1, rows }.print(out)
}
