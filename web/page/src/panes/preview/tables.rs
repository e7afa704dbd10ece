//! What a run leaves besides its picture: probe results and storage buffers.

use leptos::prelude::*;
use run_data::{BufferRow, BufferTable, ProbeResult};

use crate::edit::Edit;
use crate::widgets::button;

/// A buffer starts with so many rows on show, and each request for more multiplies that.
pub const FIRST_ROWS: usize = 256;
const GROWTH: usize = 4;

pub fn probes(probes: &[ProbeResult]) -> Option<AnyView> {
    let passed = probes.iter().filter(|probe| probe.failure.is_none()).count();
    let row = |probe: &ProbeResult| {
        let class = if probe.failure.is_some() { "removed" } else { "added" };
        let result = probe.failure.clone().unwrap_or("pass".to_owned());
        view! { <tr class=class><td>{probe.line}</td><td>{result}</td></tr> }
    };
    let caption = format!("{passed} of {} probes pass", probes.len());
    let rows = probes.iter().map(row).collect_view().into_any();
    (!probes.is_empty()).then(|| table(caption, &["Line", "Result"], rows))
}

/// Those that the run changed come first.
pub fn buffers(all: &[BufferTable], most_rows: RwSignal<usize>) -> Vec<AnyView> {
    let (changed, unchanged): (Vec<_>, Vec<_>) =
        all.iter().partition(|buffer| buffer.rows.iter().any(|row| row.before != row.after));
    changed.into_iter().chain(unchanged).map(|shown| buffer(shown, most_rows)).collect()
}

fn buffer(buffer: &BufferTable, most_rows: RwSignal<usize>) -> AnyView {
    let row = |row: &BufferRow| {
        let BufferRow { name, before, after, .. } = row.clone();
        let is_changed = before != after;
        view! { <tr><td>{name}</td><td>{before}</td><td class:added=is_changed>{after}</td></tr> }
    };
    let shown = buffer.rows.len().min(most_rows.get());
    let mut caption = format!("{} ({} bytes)", buffer.name, buffer.bytes);
    if shown < buffer.row_count as usize {
        caption += &format!(", the first {shown} of {} rows", buffer.row_count);
    }
    let rows = buffer.rows[..shown].iter().map(row).collect_view().into_any();
    let more = (shown < buffer.rows.len())
        .then(|| button("Show more rows", move || most_rows.edit(|rows| *rows *= GROWTH)));
    (table(caption, &["Member", "Before", "After"], rows), more).into_any()
}

pub fn table(caption: String, headings: &[&'static str], rows: AnyView) -> AnyView {
    let headings = headings.iter().map(|&heading| view! { <th>{heading}</th> }).collect_view();
    view! {
        <table>
            <caption>{caption}</caption>
            <thead><tr>{headings}</tr></thead>
            <tbody>{rows}</tbody>
        </table>
    }
    .into_any()
}
