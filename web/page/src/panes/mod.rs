//! The panes, and the frame that all of them share.

mod debugger;
mod findings;
mod lesson;
mod log;
mod output;
mod preview;
mod registers;
mod search;
mod source;
mod source_files;
mod timeline;
mod triage;
mod viewer;

use base::Family;
use leptos::prelude::*;
use link::{Pane, PaneKind, View};

pub use lesson::{start_lesson, write_lesson};

use crate::state::App;
use crate::widgets::{Icon, button, checkbox, icon_button, icon_toggle, picker};

/// A pane's title, and what it is for.
pub fn describe(kind: PaneKind) -> (&'static str, &'static str) {
    match kind {
        PaneKind::Source => ("Source", "The editor"),
        PaneKind::Spirv => ("SPIR-V", "What the front end hands on"),
        PaneKind::Nir => ("NIR", "The SSA form that both back ends start from"),
        PaneKind::Aco => ("ACO", "Blocks of the GCN/RDNA back end"),
        PaneKind::Clauses => ("Clauses", "R600's scheduled ALU groups and fetches"),
        PaneKind::Isa => ("ISA", "Machine code and its statistics"),
        PaneKind::Registers => ("Registers", "Pressure, live ranges and occupancy"),
        PaneKind::Preview => ("Preview", "Run the machine code in the emulator"),
        PaneKind::Debugger => ("Debugger", "Step through one wave"),
        PaneKind::Triage => ("Triage", "Find the first bad pass, and shrink the source"),
        PaneKind::Log => ("Mesa log", "Output of a real driver"),
        PaneKind::Lesson => ("Lesson", "A guided tour"),
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Place {
    pub column: usize,
    pub row: usize,
}

impl Place {
    fn of(self, view: &mut View) -> Option<&mut Pane> {
        view.columns.get_mut(self.column)?.panes.get_mut(self.row)
    }
}

/// One pane's part of the view.
#[derive(Clone, Copy)]
struct Handle {
    app: App,
    place: Place,
    config: Memo<Pane>,
}

impl Handle {
    fn new(app: App, place: Place, kind: PaneKind) -> Self {
        // A pane that was just closed or replaced keeps its last settings until it is dropped.
        let config = Memo::new(move |last: Option<&Pane>| {
            let view = app.view.read();
            let current = view.columns.get(place.column).and_then(|column| column.panes.get(place.row));
            current.filter(|pane| pane.kind == kind).or(last).cloned().unwrap_or(Pane::of(kind))
        });
        Self { app, place, config }
    }

    /// One setting, for views that should not be rebuilt when another changes.
    fn watch<T: PartialEq + Send + Sync + 'static>(self, setting: fn(&Pane) -> T) -> Memo<T> {
        Memo::new(move |_| setting(&self.config.read()))
    }

    fn change(self, change: impl FnOnce(&mut Pane)) {
        self.place.of(&mut self.app.view.write()).map(change);
    }

    /// For a change that puts other lines into the pane.
    fn change_content(self, change: impl FnOnce(&mut Pane)) {
        self.change(|pane| {
            pane.lines = None;
            change(pane);
        });
    }

    /// A tick box for one of the pane's settings.
    fn checkbox(self, label: impl Into<String>, get: fn(&Pane) -> bool, set: fn(&mut Pane, bool)) -> AnyView {
        checkbox(label, self.watch(get).into(), move |is_on| self.change(|pane| set(pane, is_on)))
    }

    fn close(self) {
        let mut view = self.app.view.write();
        view.columns[self.place.column].panes.remove(self.place.row);
        view.columns.retain(|column| !column.panes.is_empty());
    }

    fn family_picker(self) -> AnyView {
        let chips = move || self.app.chips.get().both().map(|chip| (chip.family(), chip.to_string())).into();
        let choose = move |family: Family| self.change_content(|pane| pane.family = family);
        picker("Chip", chips, move || self.config.read().family, choose)
    }
}

/// What a pane puts into its frame.
struct Content {
    /// Next to the title.
    controls: AnyView,
    /// At the right of the header.
    tools: AnyView,
    body: AnyView,
}

pub fn pane(app: App, place: Place, kind: PaneKind) -> AnyView {
    let pane = Handle::new(app, place, kind);
    let Content { controls, tools, body } = match kind {
        PaneKind::Source => source::content(pane),
        PaneKind::Spirv | PaneKind::Nir | PaneKind::Aco | PaneKind::Clauses | PaneKind::Isa => output::content(pane),
        PaneKind::Registers => registers::content(pane),
        PaneKind::Preview => preview::content(pane),
        PaneKind::Debugger => debugger::content(pane),
        PaneKind::Triage => triage::content(pane),
        PaneKind::Log => log::content(pane),
        PaneKind::Lesson => lesson::content(pane),
    };
    let (title, about) = describe(kind);
    let (is_maximised, is_concealed) = (pane.watch(|pane| pane.maximised), pane.watch(|pane| pane.concealed));
    let cover = move || {
        let reveal = move || pane.change(|pane| pane.concealed = false);
        is_concealed.get().then(
            || view! { <div class="cover"><p>"What do you expect to see here?"</p>{button("Reveal", reveal)}</div> },
        )
    };
    view! {
        <section
            class="pane"
            class:maximised=is_maximised
            class:concealed=is_concealed
            data-pane=kind.to_string()
            style=("--share", move || pane.config.read().share.max(1).to_string())
        >
            <div class="head">
                <h2 title=about>{title}</h2>
                <div class="controls">{controls}</div>
                <div class="tools">
                    {tools}
                    {icon_toggle(Icon::Maximise, "Maximise", is_maximised.into(), move |is_on| pane.change(|pane| pane.maximised = is_on))}
                    {icon_button(Icon::Close, "Close the pane", move || pane.close())}
                </div>
            </div>
            {cover}
            <div class="body">{body}</div>
        </section>
    }
    .into_any()
}
