//! The results of a test's probes, and the table that they and the buffers are shown in.

use leptos::prelude::*;
use run_data::ProbeResult;

pub fn probes(probes: &[ProbeResult]) -> Option<AnyView> {
    let passed = probes.iter().filter(|probe| probe.failure.is_none()).count();
    let row = |probe: &ProbeResult| {
        let class = if probe.failure.is_some() { "removed" } else { "added" };
        let result = probe.failure.clone().unwrap_or("pass".to_owned());
        view! { <tr class=class><td>{probe.line}</td><td>{result}</td></tr> }
    };
    let caption = format!("{passed} of {} probes pass", probes.len());
    let rows = probes.iter().map(row).collect_view().into_any();
    (!probes.is_empty()).then(|| table(Signal::stored(caption), &["Line", "Result"], rows))
}

pub fn table(caption: Signal<String>, headings: &[&'static str], rows: AnyView) -> AnyView {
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
