//! The register pane: the budget, demand around the scheduler, the allocation, occupancy, and what
//! is live where.

mod budget;

use core_listing::{Line, LiveRange, Pressure, TokenKind};
use core_pipeline::Family;
use core_pipeline::executable::Stat;
use leptos::html::Div;
use leptos::prelude::*;
use link::PaneKind;
use model::Shared;
use model::lazy_listing::LazyListing;
use model::liveness::{describe, peak_row};
use model::naming::Names;

use super::{Content, Handle, output, search};
use crate::compiler::register_queries;
use crate::focus::Focus;
use crate::state::App;
use crate::widgets::{button, limited_plot, source_link};

/// The statistics that are about registers.
const FIGURES: [&str; 4] = ["vgprs", "sgprs", "gprs", "spills"];
/// In a longer program, a column shows the most of several instructions.
const PLOT_COLUMNS: usize = 1000;
const MOST_RANGES: usize = 300;

pub(super) fn content(pane: Handle) -> Content {
    let app = pane.app;
    let family = pane.watch(|pane| pane.family);
    let [isa, before, after] = [0, 1, 2].map(|index| {
        Memo::new(move |last: Option<&Shared<LazyListing>>| {
            let answered = app.last_good.get().listing(&register_queries(family.get())[index]);
            match answered {
                Some(listing) => listing.unwrap_or_default(),
                // The question is on its way.
                None => last.cloned().unwrap_or_default(),
            }
        })
    });
    let only_at_peak = pane.watch(|pane| pane.at_peak);
    let frame = NodeRef::<Div>::new();
    let list = NodeRef::<Div>::new();
    let go_to_peak = move || {
        request_animation_frame(move || scroll_to_list(frame, list));
        pane.change(|pane| pane.at_peak = true);
        let row = peak_row(&isa.get()).map(|row| (row as u32, row as u32));
        app.clear_selection();
        app.show_pane(PaneKind::Isa, |listing| {
            listing.family = family.get();
            listing.presentation = link::Presentation::Text;
            listing.lines = row;
        });
    };
    let peak_filter = pane.checkbox(
        "Only what is live at the peak",
        |pane| pane.at_peak,
        |pane, is_on| pane.at_peak = is_on,
    );
    let sliders = move || {
        let files = budget::files(family.get()).iter();
        files.map(|&file| budget::slider(app, file, before)).collect_view()
    };
    let [refusal, decisions] = budget::consequences(pane, isa, before);
    let line = Memo::new(move |_| {
        let budget = app.options.read().budget;
        match family.get() {
            Family::Gcn => budget.vgprs.map(u32::from),
            Family::R600 => budget.gprs.map(|gprs| budget::CHANNELS * u32::from(gprs)),
        }
    });
    let body = view! {
        <div
            class="scroll-area registers"
            class:stale=move || app.is_stale()
            node_ref=frame
            tabindex="0"
            role="group"
            aria-label="Registers"
        >
            {sliders}
            {refusal}
            {move || summary(family.get(), &isa.get(), &before.get(), &after.get())}
            {move || plots(&after.get(), &isa.get(), line.get())}
            {decisions}
            <div class="line" node_ref=list>
                {button("Go to the peak", go_to_peak)}
                {peak_filter}
            </div>
            {move || ranges(app, family.get(), &after.get(), only_at_peak.get())}
        </div>
    };
    search::with_tools(pane, pane.family_picker(), body.into_any())
}

/// Brings the live ranges to the top of the pane, unless they start in its upper half.
fn scroll_to_list(frame: NodeRef<Div>, list: NodeRef<Div>) {
    let Some(frame) = frame.try_get().flatten() else { return };
    let Some(list) = list.try_get().flatten() else { return };
    let below = list.get_bounding_client_rect().top() - frame.get_bounding_client_rect().top();
    if below > f64::from(frame.client_height()) / 2.0 {
        frame.set_scroll_top(frame.scroll_top() + below as i32);
    }
}

fn summary(
    family: Family,
    isa: &LazyListing,
    before: &LazyListing,
    after: &LazyListing,
) -> AnyView {
    let Some(stats) = isa.stats.clone() else {
        return view! { <p class="empty">"This chip has no code for the shader."</p> }.into_any();
    };
    let demand = |when: &'static str, listing: &LazyListing| {
        (listing.peak != Pressure::default())
            .then(|| view! { <dt>{when}</dt><dd>{describe(listing.peak, family)}</dd> })
    };
    let occupancy = match stats.get("waves") {
        Some(waves) if stats.notes.is_empty() => {
            format!("{waves} waves fit, the most that the chip runs.")
        }
        _ => stats.notes.join(" "),
    };
    let used = stats.figures.iter().filter(|stat| FIGURES.contains(&&*stat.name)).cloned();
    let allocated = stats.figures.iter().filter_map(|stat| {
        let name = stat.name.strip_prefix("allocated_")?.to_owned().into();
        Some(output::figure(Stat { name, ..stat.clone() }))
    });
    let allocated = Some(allocated.collect::<Vec<_>>()).filter(|figures| !figures.is_empty());
    view! {
        <dl>
            {demand("Before scheduling", before)} {demand("After scheduling", after)}
            <dt>"Used"</dt><dd>{used.map(output::figure).collect_view()}</dd>
            {allocated.map(|figures| view! { <dt>"Allocated"</dt><dd>{figures}</dd> })}
            <dt>"Waves"</dt><dd>{occupancy}</dd>
        </dl>
    }
    .into_any()
}

/// With a budget, which is drawn as a `line`, the demand before spilling is shown too.
fn plots(scheduled: &LazyListing, isa: &LazyListing, line: Option<u32>) -> AnyView {
    let wanted = line.filter(|_| !scheduled.is_empty()).map(|line| scheduled.peak.vector.max(line));
    let top = isa.peak.vector.max(wanted.unwrap_or(1));
    let before =
        wanted.map(|_| plot("Demand before spilling", "before spilling", scheduled, top, line));
    let after = (!isa.is_empty() || line.is_none())
        .then(|| plot("Register pressure", "along the machine code", isa, top, line));
    (before, after).into_any()
}

fn plot(
    label: &'static str,
    when: &str,
    listing: &LazyListing,
    top: u32,
    line: Option<u32>,
) -> AnyView {
    let levels: Vec<u32> =
        listing.summaries.iter().filter_map(|line| line.pressure).map(|live| live.vector).collect();
    let columns = levels.chunks(levels.len().div_ceil(PLOT_COLUMNS).max(1));
    let levels: Vec<u32> = columns.filter_map(|column| column.iter().copied().max()).collect();
    let budget = line.map(|line| format!("; the line is the budget, {line}")).unwrap_or_default();
    let caption = format!("Live vector registers {when}, up to {}{budget}", listing.peak.vector);
    view! {
        <small>{caption}</small>
        {limited_plot(label, &levels, top, line)}
    }
    .into_any()
}

fn ranges(app: App, family: Family, listing: &LazyListing, only_at_peak: bool) -> AnyView {
    let peak = peak_row(listing).unwrap_or(0) as u32;
    let definitions = listing.definitions();
    let mut ranges: Vec<&LiveRange> =
        listing.live_ranges.iter().filter(|range| !only_at_peak || range.covers(peak)).collect();
    // Vector values come first, and each kind in the order in which its values become live.
    ranges.sort_unstable_by_key(|range| {
        (range.size.vector == 0, range.lines.first().map(|lines| lines.start), range.value)
    });
    let heading = if only_at_peak {
        let vector = ranges.iter().map(|range| range.size.vector).sum();
        let scalar = ranges.iter().map(|range| range.size.scalar).sum();
        let total = describe(Pressure { vector, scalar }, family);
        format!("{} values live at the peak after scheduling: {total}", ranges.len())
    } else {
        format!("{} values, after scheduling", ranges.len())
    };
    let answer = app.last_good.get_untracked();
    let names = Names::new(listing, answer.texts());
    let row = |range: &&LiveRange| {
        range_row(app, listing, &names, range, *definitions.get(&range.value)?, peak)
    };
    let is_cut = ranges.len() > MOST_RANGES;
    let caveat = is_cut.then(|| format!("; the first {MOST_RANGES} are listed"));
    view! {
        <table>
            <caption>{heading}{caveat}</caption>
            <thead>
                <tr><th>"Value"</th><th>"For"</th><th>"Line"</th><th>"Live range"</th></tr>
            </thead>
            <tbody>{ranges.iter().take(MOST_RANGES).filter_map(row).collect_view()}</tbody>
        </table>
    }
    .into_any()
}

fn range_row(
    app: App,
    listing: &LazyListing,
    names: &Names,
    range: &LiveRange,
    defining_row: usize,
    peak: u32,
) -> Option<AnyView> {
    let definition = listing.line(defining_row)?;
    let (class, name) = class_and_name(definition, range.value)?;
    let span = listing.spans(defining_row).first().copied();
    let reason = || listing.origin(defining_row)?.reason.as_ref().map(ToString::to_string);
    let purpose = names.of_value(range.value).or_else(reason);
    let percent =
        |rows: u32| format!("{:.2}%", f64::from(rows) * 100.0 / listing.len().max(1) as f64);
    let bars = range.lines.iter().map(|lines| {
        view! { <i style:left=percent(lines.start) style:width=percent(lines.end - lines.start) /> }
    });
    let focus = Focus::of_rows(listing, defining_row..defining_row + 1);
    let row = view! {
        <tr
            on:mouseenter=move |_| app.hovered.set(Some(focus.clone()))
            on:mouseleave=move |_| app.hovered.set(None)
        >
            <td>
                <code>
                    <span class="t-type">{class}</span>" "<span class="t-value">{name}</span>
                </code>
            </td>
            <td class="purpose" title=purpose.clone()>{purpose.clone()}</td>
            <td>{span.map(|span| source_link(app, app.last_good, span))}</td>
            <td class="range">{bars.collect_view()}<u style:left=percent(peak) /></td>
        </tr>
    };
    Some(row.into_any())
}

/// Such as `v4` and `%7`. A line may define several values, each after its own class.
fn class_and_name(line: &Line, value: u32) -> Option<(Option<String>, String)> {
    let at = line.tokens.iter().position(|token| token.kind == TokenKind::Def(value))?;
    let class = line.tokens[..at].iter().rfind(|token| token.kind == TokenKind::Type);
    Some((
        class.map(|&class| line.text_of(class).to_owned()),
        line.text_of(line.tokens[at]).to_owned(),
    ))
}
