//! A sweep of the workspace, and its table as CSV.

use core_pipeline::Executable;
use link::SweepSetUp;
use model::Shared;
use model::measured::{Measured, SweepReport, SweepTable};
use run_data::{Dispatch, RunRequest, SweepRequest, SweepRow};
use sweep::{Sweeper, axis_name, parse_axis};

use super::offers::offers;
use super::{Progress, variant_of};

pub fn run(request: RunRequest, set_up: &SweepSetUp, progress: &mut Progress) -> SweepReport {
    let offers = offers(&variant_of(&request));
    if set_up.axes.is_empty() {
        return SweepReport { offers, ..SweepReport::default() };
    }
    read(request, set_up)
        .and_then(|asked| go_through(&asked, &offers, progress))
        .unwrap_or_else(|why| SweepReport { offers, mistake: Some(why), ..SweepReport::default() })
}

fn read(request: RunRequest, set_up: &SweepSetUp) -> Result<SweepRequest, String> {
    let parse = |text: &String| parse_axis(text).map_err(|why| format!("`{text}`: {why}"));
    Ok(SweepRequest {
        base: variant_of(&request),
        axes: set_up.axes.iter().map(parse).collect::<Result<_, _>>()?,
        inputs: request.inputs,
        dispatch: set_up.invocations.map(Dispatch::Invocations),
    })
}

/// Sends the table again as each row is added.
fn go_through(
    asked: &SweepRequest,
    offers: &[String],
    progress: &mut Progress,
) -> Result<SweepReport, String> {
    let axes: Vec<_> = asked.axes.iter().map(axis_name).collect();
    let combinations = sweep::variants(&asked.base, &asked.axes)?.into_iter();
    let variants: Vec<_> =
        combinations.map(|(_, variant)| variant.ok().map(|it| (it.options, it.target))).collect();
    let report = |rows: &[SweepRow]| {
        let table = SweepTable::new(&axes, rows, &variants);
        let csv = to_csv(&table);
        SweepReport { offers: offers.to_vec(), mistake: None, table: Some(Shared::new(table)), csv }
    };

    let mut sweeper = Sweeper::new(asked)?.summarising_by(shown_figures);
    let mut rows = Vec::new();
    while !sweeper.is_done() {
        let Some(row) = sweeper.advance() else {
            progress.report(sweeper.progress());
            continue;
        };
        rows.push(row);
        progress.report_with(sweeper.progress(), Measured::Sweep(Shared::new(report(&rows))));
    }
    Ok(report(&rows))
}

/// As the ISA pane has them. A pipeline has the registers of its hungriest program, and the waves
/// of its poorest.
fn shown_figures(executables: &[Executable]) -> Vec<(String, u64)> {
    let programs: Vec<_> = executables.iter().map(model::figures::shown).collect();
    let all = |name| programs.iter().filter_map(move |stats| stats.get(name));
    let figures = [
        ("vgprs", all("vgprs").chain(all("gprs")).max()),
        ("sgprs", all("sgprs").max()),
        ("waves", all("waves").min()),
    ];
    figures.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?.into()))).collect()
}

fn to_csv(table: &SweepTable) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let mut write = |cells: Vec<String>| {
        let record = cells.into_iter().map(|cell| formats::spreadsheet::as_plain_text(&cell));
        writer.write_record(record).expect("all rows are as long as the heading");
    };
    let names = table.columns.iter().map(|column| column.name.clone());
    write(table.axes.iter().cloned().chain(names).chain(["note".to_owned()]).collect());
    for line in &table.lines {
        let value = |column| Some(line.cells.get::<usize>(column)?.value?.to_string());
        let values = (0..table.columns.len()).map(|column| value(column).unwrap_or_default());
        write(line.settings.iter().cloned().chain(values).chain([line.note.clone()]).collect());
    }
    let bytes = writer.into_inner().expect("writing to memory does not fail");
    String::from_utf8(bytes).expect("the cells are text")
}
