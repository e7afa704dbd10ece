//! The register pane: demand around the scheduler, the allocation, occupancy, and what is live where.

use base::{Family, TokenKind};
use leptos::prelude::*;
use link::PaneKind;
use model::Shared;
use model::liveness::{LiveRange, live_ranges, peak_row};
use model::sheet::Sheet;
use model::text::LineIndex;

use super::{Content, Handle, output};
use crate::compiler::register_queries;
use crate::focus::Focus;
use crate::state::App;
use crate::widgets::{button, source_link};

/// The statistics that are about registers.
const FIGURES: [&str; 6] = ["vgprs", "sgprs", "gprs", "max_waves", "spills", "vgprs_to_gain_a_wave"];
const MOST_RANGES: usize = 300;

pub(super) fn content(pane: Handle) -> Content {
    let app = pane.app;
    let family = pane.watch(|pane| pane.family);
    let [isa, before, after] = [0, 1, 2].map(|index| {
        Memo::new(move |last: Option<&Shared<Sheet>>| {
            let answered = app.good.get().sheet(&register_queries(family.get())[index]);
            answered.map(Option::unwrap_or_default).or(last.cloned()).unwrap_or_default()
        })
    });
    let only_at_peak = RwSignal::new(false);
    let go_to_peak = move || {
        only_at_peak.set(true);
        let row = peak_row(&isa.get()).map(|row| (row as u32, row as u32));
        app.clear_selection();
        let mut view = app.view.write();
        let listing = model::script::ensure_pane(&mut view, PaneKind::Isa);
        (listing.family, listing.presentation, listing.lines) = (family.get_untracked(), link::Presentation::Text, row);
    };
    let body = view! {
        <div class="sheet registers" tabindex="0" role="group" aria-label="Registers">
            {move || summary(family.get(), &isa.get(), &before.get(), &after.get())}
            {move || plot(&isa.get())}
            <div class="line">
                {button("Go to the peak", go_to_peak)}
                {crate::widgets::checkbox("Only what is live at the peak", only_at_peak.into(), move |is_on| only_at_peak.set(is_on))}
            </div>
            {move || ranges(app, &after.get(), only_at_peak.get())}
        </div>
    };
    Content { controls: pane.family_picker(), tools: ().into_any(), body: body.into_any() }
}

fn summary(family: Family, isa: &Sheet, before: &Sheet, after: &Sheet) -> AnyView {
    let Some(stats) = isa.stats.clone() else {
        return view! { <p class="empty">"This chip has no code for the shader."</p> }.into_any();
    };
    let demand = |when: &'static str, sheet: &Sheet| {
        let text = match family {
            Family::Gcn => format!("{} VGPRs, {} SGPRs", sheet.peak.vector, sheet.peak.scalar),
            Family::R600 => format!("{} GPR channels", sheet.peak.vector),
        };
        (sheet.peak.vector + sheet.peak.scalar > 0).then(|| view! { <dt>{when}</dt><dd>{text}</dd> })
    };
    let figures = stats.figures.into_iter().filter(|stat| FIGURES.contains(&&*stat.name));
    view! {
        <dl>
            {demand("Before scheduling", before)} {demand("After scheduling", after)}
            <dt>"Allocated"</dt><dd>{figures.map(output::figure).collect_view()}</dd>
            <dt>"Occupancy"</dt><dd>{stats.notes.join(" ")}</dd>
        </dl>
    }
    .into_any()
}

fn plot(isa: &Sheet) -> AnyView {
    let most = isa.peak.vector.max(1);
    let levels: Vec<u32> = isa.lines().filter_map(|line| line.pressure).map(|pressure| pressure.vector).collect();
    let steps: String =
        levels.iter().enumerate().map(|(index, level)| format!("V{}H{}", most - level, index + 1)).collect();
    view! {
        <small>{format!("Live vector registers along the machine code, up to {}", isa.peak.vector)}</small>
        <svg class="plot" role="img" aria-label="Register pressure" viewBox=format!("0 0 {} {most}", levels.len().max(1)) preserveAspectRatio="none">
            <path class="area" d=format!("M0 {most}{steps}V{most}") />
        </svg>
    }
    .into_any()
}

fn ranges(app: App, sheet: &Shared<Sheet>, only_at_peak: bool) -> AnyView {
    let peak = peak_row(sheet).unwrap_or(0);
    let mut ranges = live_ranges(sheet);
    ranges.retain(|range| !only_at_peak || (range.rows.start..=range.rows.end).contains(&peak));
    let heading =
        format!("{} values{}, after scheduling", ranges.len(), if only_at_peak { " live at the peak" } else { "" });
    let percent = |rows: usize| format!("{:.2}%", rows as f64 * 100.0 / sheet.len().max(1) as f64);
    let row = |LiveRange { name, rows }| {
        let definition = sheet.line(rows.start);
        let span = definition.and_then(|line| sheet.spans(line).first().copied());
        let variable = span.and_then(|span| {
            untrack(|| {
                app.with_file(span.file, |_, text| LineIndex::new(text).assigned_name(span.start).map(str::to_owned))
            })?
        });
        let reason = definition.and_then(|line| sheet.origin(line)?.reason.as_ref().map(ToString::to_string));
        let class = definition.and_then(|line| {
            line.tokens.iter().find(|token| token.kind == TokenKind::Type).map(|&token| line.text_of(token).to_owned())
        });
        let focus = Focus::of_rows(sheet, rows.start..rows.start + 1);
        view! {
            <tr on:mouseenter=move |_| app.hovered.set(Some(focus.clone())) on:mouseleave=move |_| app.hovered.set(None)>
                <td><code><span class="t-type">{class}</span>" "<span class="t-value">{name}</span></code></td>
                <td>{variable.or(reason)}</td>
                <td>{span.map(|span| source_link(app, span))}</td>
                <td class="range"><i style:left=percent(rows.start) style:width=percent(rows.len()) /><u style:left=percent(peak) /></td>
            </tr>
        }
    };
    view! {
        <table>
            <caption>{heading}{(ranges.len() > MOST_RANGES).then(|| format!("; the first {MOST_RANGES} are listed"))}</caption>
            <thead><tr><th>"Value"</th><th>"For"</th><th>"Line"</th><th>"Live range"</th></tr></thead>
            <tbody>{ranges.into_iter().take(MOST_RANGES).map(row).collect_view()}</tbody>
        </table>
    }
    .into_any()
}
