//! "Edit a copy": the button on a listing, and what the panes say while a workspace has a copy.

use core_pipeline::{Family, Part};
use core_session::IrKind;
use core_source::FileId;
use leptos::prelude::*;
use leptos::task::spawn_local;
use link::{PaneKind, Presentation, Workspace};
use model::lazy_listing::{LazyListing, name_parts};
use model::protocol::{Answer, Reply, WorkbenchJob};
use request::{CopyHeader, DumpRequest};

use super::viewer::Viewer;
use super::{Handle, measuring, source_files};
use crate::state::App;
use crate::widgets::{button, diagnostic_list};
use crate::worker::run_once;
use crate::{files, host, storage};

const ABOUT: &str = "Opens this listing in the editor. Compiling and running go on from there.";

fn copies(answer: &Answer) -> impl DoubleEndedIterator<Item = (FileId, &CopyHeader)> {
    answer.report.inputs.iter().filter_map(|input| Some((input.file, input.copy.as_ref()?)))
}

/// Floats over the corner of a listing that can be copied.
pub(super) fn edit_button(viewer: Viewer, kind: IrKind) -> AnyView {
    let pane = viewer.pane;
    let is_offered = Memo::new(move |_| {
        let config = pane.config.read();
        matches!(kind, IrKind::Nir | IrKind::Aco | IrKind::Isa)
            && matches!(config.presentation, Presentation::Text | Presentation::Diff)
            && !viewer.listing.get().parts.is_empty()
    });
    let is_busy = RwSignal::new(false);
    let press = move |_| {
        let family = pane.config.read_untracked().effective_family();
        let listing = viewer.listing.get_untracked();
        is_busy.set(true);
        spawn_local(async move {
            open(pane.app, kind, family, &listing).await;
            is_busy.try_set(false);
        });
    };
    let is_disabled = move || is_busy.get() || pane.app.is_stale();
    view! {
        <div class="edit-copy" hidden=move || !is_offered.get()>
            <button type="button" title=ABOUT disabled=is_disabled on:click=press>
                "Edit a copy"
            </button>
        </div>
    }
    .into_any()
}

/// Adds a copy of the listing to the workspace, or turns to the one that it shows already.
async fn open(app: App, kind: IrKind, family: Family, listing: &LazyListing) {
    let variant = app.variant.get_untracked();
    let is_shown = |(_, header): &(FileId, &CopyHeader)| {
        (header.kind, &header.parts) == (kind, &listing.parts)
            && header.after.as_ref().is_none_or(|after| Some(after) == listing.after.as_ref())
    };
    let answer = app.last_good.get_untracked();
    if let Some((file, _)) = copies(&answer).rfind(is_shown) {
        return show(app, file);
    }

    let stage = listing.parts.iter().find_map(|&part| match part {
        Part::Stage(stage) => Some(stage),
        _ => None,
    });
    let extra = listing.parts.first().copied().filter(|part| !matches!(part, Part::Stage(_)));
    let after = listing.after.clone();
    let wanted = DumpRequest { stage, after, ..DumpRequest::new(variant.chips.of(family), kind) };
    let opening = app.openings.get_untracked();
    let job = WorkbenchJob::MakeCopy(Box::new(variant), wanted, extra).into();
    let Some(Reply::OpenedSource(copy)) = run_once(app, job).await else { return };

    untrack(|| {
        let mut workspace = Workspace { view: app.view.get(), ..app.work() };
        let file = FileId(workspace.sources.len() as u32);
        // The user may have turned to another workspace meanwhile.
        if app.openings.get() != opening || !files::has_room(app, file.index() + 1) {
            return;
        }
        // The panes that run the shader are to run the copy, which has only one chip.
        workspace.chips.main = family;
        let runs = [PaneKind::Preview, PaneKind::Profile, PaneKind::Debugger, PaneKind::Registers];
        for pane in workspace.view.panes_mut().filter(|pane| runs.contains(&pane.kind)) {
            pane.family = family;
        }
        workspace.add_copy(copy);
        storage::checkpoint();
        app.load(workspace);
        show(app, file);
    });
}

fn show(app: App, file: FileId) {
    untrack(|| {
        source_files::show(app, file.0);
        app.show_pane(PaneKind::Source, |_| ());
    });
    host::focus_later(".cm-content");
}

/// Says so where a listing is the original's, because a copy takes its program's place only later.
pub(super) fn skipped_note(viewer: Viewer, kind: IrKind) -> AnyView {
    let app = viewer.pane.app;
    let family = viewer.pane.watch(link::Pane::effective_family);
    let later = Memo::new(move |_| {
        let answer = app.last_good.get();
        let listing = viewer.listing.get();
        let timeline = &answer.chip(family.get())?.timeline;
        let position = |parts: &[Part], after: &Option<_>| {
            timeline.iter().position(|step| {
                step.kind == kind && step.parts == parts && Some(&step.pass) == after.as_ref()
            })
        };
        let comes_later = |(_, header): &(FileId, &CopyHeader)| {
            if header.kind == kind {
                return header.parts == listing.parts
                    && position(&header.parts, &header.after)
                        > position(&listing.parts, &listing.after);
            }
            // Two stages may have become one program since.
            let is_own = matches!(header.parts[0], Part::Stage(_)) || header.parts == listing.parts;
            let is_in_it = listing.parts.first().is_some_and(|part| header.parts.contains(part));
            header.kind > kind && is_own && is_in_it
        };
        let (file, header) = copies(&answer)
            .filter(|(_, it)| it.tab.is_none() || is_open(app, it))
            .rfind(comes_later)?;
        Some(format!(
            "From before the copy: {} replaces {}.",
            answer.file(file)?.0,
            place_of(header)
        ))
    });
    (move || later.get().map(|text| view! { <div class="before-copy">{text}</div> })).into_any()
}

/// In a Shadertoy project, the panes show the tab that the editor has open.
fn is_open(app: App, header: &CopyHeader) -> bool {
    let shown = app.variant.read().options.entry.as_deref().and_then(shadertoy::Tab::named);
    header.tab.as_deref().and_then(shadertoy::Tab::named) == shown.or(Some(shadertoy::Tab::Image))
}

/// Such as `the ACO IR after scheduler`.
fn place_of(header: &CopyHeader) -> String {
    let form = match header.kind {
        IrKind::Nir => "NIR",
        IrKind::Aco => "ACO IR",
        _ => "machine code",
    };
    let pass = header.after.as_ref().map_or(String::new(), |pass| format!(" after {pass}"));
    format!("the {form}{pass}")
}

/// Below the editor: what the chip says of an open copy or assembly, and how a copy compares with
/// its original.
pub(super) fn footer(pane: Handle, file: Memo<FileId>) -> AnyView {
    let app = pane.app;
    // The last good answer, so that the verdict stays in place while a line is being typed.
    let header = Memo::new(move |_| {
        let answer = app.last_good.get();
        let is_copy = app.sources.read().get(file.get().index())?.is_copy();
        let (_, header) = copies(&answer).find(|(of, _)| is_copy && *of == file.get())?;
        Some(header.clone())
    });
    let family = Memo::new(move |_| {
        let machine = header.get()?.machine;
        Some(machine.map_or(app.chips.get().main, |(chip, _)| chip.family()))
    });
    let diagnostics = Memo::new(move |_| {
        let answer = app.latest.get();
        let mut found = Vec::new();
        for chip in &answer.report.targets {
            let is_own = family.get() == Some(chip.target.family());
            let input = answer.report.inputs.get(file.get().index());
            let is_assembly =
                input.is_some_and(|it| it.language == core_source::Language::Assembly);
            if is_own || (is_assembly && !chip.executables.is_empty()) {
                found.extend_from_slice(&chip.diagnostics);
            }
        }
        found
    });
    let caption = move || {
        let header = header.get()?;
        let chip = header.machine.map_or(String::new(), |(chip, _)| format!(" on {chip}"));
        let text =
            format!("A copy of {} of {}{chip}.", place_of(&header), name_parts(&header.parts));
        let discard = move || source_files::remove_file(app, file.get_untracked().index());
        Some(
            view! { <div class="foot copy-caption"><span>{text}</span>{button("Discard", discard)}</div> },
        )
    };
    let verdict =
        move || family.get().map(|family| untrack(|| measuring::likeness::of_copy(pane, family)));
    view! { {move || diagnostic_list(app, app.latest, diagnostics.get())} {caption} {verdict} }
        .into_any()
}
