//! The helped and hurt table, as the cells that the page shows.

use core_figures::{Change, Tally, more_is_better, number};
use model::log_pair::{FigureRow, ShaderList, Totals, Trend};
use shader_db::Table;

/// The command line's `--all` has the rest.
const MOST_LISTED: usize = 100;

pub fn of_runs(table: &Table) -> Totals {
    let mut totals = of_tallies(&table.tallies);
    totals.lists.extend(list("LOST", table.lost.iter().cloned()));
    totals.lists.extend(list("GAINED", table.gained.iter().cloned()));
    let counts = format!("LOST: {}. GAINED: {}.", table.lost.len(), table.gained.len());
    totals.notes = [&[counts], &table.notes[..]].concat();
    totals
}

pub fn of_tallies(tallies: &[Tally]) -> Totals {
    let mut totals = Totals::default();
    for tally in tallies {
        totals.rows.push(row(tally));
        for (verdict, changes) in [("hurt", tally.hurt()), ("helped", tally.helped())] {
            let lines = changes.iter().map(|(name, change)| format!("{name}: {change}"));
            totals.lists.extend(list(&format!("{}, {verdict}", tally.figure), lines));
        }
    }
    totals
}

fn row(tally: &Tally) -> FigureRow {
    let plain = |text: String| (text, Trend::Neither);
    let percent = |change: Change| {
        let is_better = (change.after > change.before) == more_is_better(&tally.figure);
        let trend = if is_better { Trend::Better } else { Trend::Worse };
        let text = change.percent().unwrap_or("from 0".to_owned());
        if change.is_some() { (text, trend) } else { plain(String::new()) }
    };
    let count = |count: usize| plain(if count == 0 { String::new() } else { count.to_string() });
    let Tally { total, affected, .. } = *tally;
    let in_affected = format!("{} → {}", number(affected.before), number(affected.after));
    let cells = vec![
        plain(number(total.before)),
        plain(number(total.after)),
        percent(total),
        plain(if tally.changes.is_empty() { String::new() } else { in_affected }),
        percent(affected),
        count(tally.helped().len()),
        count(tally.hurt().len()),
    ];
    FigureRow { figure: tally.figure.clone(), cells }
}

fn list(title: &str, lines: impl ExactSizeIterator<Item = String>) -> Option<ShaderList> {
    let count = lines.len();
    let mut lines: Vec<String> = lines.take(MOST_LISTED).collect();
    if count > MOST_LISTED {
        lines.push(format!("… and {} more", count - MOST_LISTED));
    }
    (count > 0).then(|| ShaderList { title: format!("{title}: {count}"), lines: lines.join("\n") })
}
