//! The panes, and the frame that all of them share.

mod assistant;
mod copies;
mod debugger;
mod findings;
mod lesson;
mod log;
mod log_pair;
mod log_totals;
mod measuring;
mod output;
mod pass_example;
mod preview;
mod registers;
mod reorder;
mod rules;
mod search;
mod source;
mod source_files;
mod source_settings;
mod timeline;
mod triage;
mod viewer;

use core_pipeline::Family;
use leptos::prelude::*;
use link::{Pane, PaneKind};

pub use debugger::editor::InSource;
pub use lesson::{lesson_label, lesson_menu, open_lesson, write_lesson};
pub use source_settings::entry_point_picker;

use crate::edit::Edit;
use crate::host;
use crate::state::App;
use crate::widgets::{Icon, button, checkbox, icon_button, icon_toggle, picker, single_click};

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
        PaneKind::Profile => ("Profile", "What each line costs when it runs, and its races"),
        PaneKind::Sweep => ("Sweep", "Measure macros, constants, wave sizes and chips"),
        PaneKind::Debugger => ("Debugger", "Step through one wave"),
        PaneKind::Triage => ("Triage", "Find the first bad pass, and shrink the source"),
        PaneKind::Rules => ("Rules", "Switch algebraic rules off, or write your own"),
        PaneKind::Log => ("Mesa log", "Output of a real driver"),
        PaneKind::Lesson => ("Lesson", "A guided tour"),
    }
}

/// Finds the pane with this key in the document.
pub fn selector(key: u32) -> String {
    format!("[data-key='{key}']")
}

/// One pane's part of the view.
#[derive(Clone, Copy)]
struct Handle {
    app: App,
    key: u32,
    config: Memo<Pane>,
}

impl Handle {
    fn new(app: App, key: u32, kind: PaneKind) -> Self {
        // A pane that was just closed keeps its last settings until it is dropped.
        let config = Memo::new(move |last: Option<&Pane>| {
            let view = app.view.read();
            let present = view.panes().find(|pane| pane.key.0 == key);
            present.or(last).cloned().unwrap_or(Pane::of(kind))
        });
        Self { app, key, config }
    }

    /// One setting, for views that should not be rebuilt when another changes.
    fn watch<T: PartialEq + Send + Sync + 'static>(self, setting: fn(&Pane) -> T) -> Memo<T> {
        Memo::new(move |_| setting(&self.config.read()))
    }

    fn change(self, change: impl FnOnce(&mut Pane)) {
        self.app.view.edit(|view| {
            if let Some(pane) = view.panes_mut().find(|pane| pane.key.0 == self.key) {
                change(pane);
            }
        });
    }

    /// For a change that puts other lines into the pane.
    fn change_content(self, change: impl FnOnce(&mut Pane)) {
        self.change(|pane| {
            pane.lines = None;
            change(pane);
        });
    }

    /// A tick box for one of the pane's settings.
    fn checkbox(
        self,
        label: impl Into<String>,
        get: fn(&Pane) -> bool,
        set: fn(&mut Pane, bool),
    ) -> AnyView {
        checkbox(label, self.watch(get).into(), move |is_on| self.change(|pane| set(pane, is_on)))
    }

    /// The keyboard's focus goes to a neighbour, or else to the menu that opens panes.
    fn close(self) {
        let keys: Vec<u32> = self.app.view.read().panes().map(|pane| pane.key.0).collect();
        let next = keys.iter().skip_while(|&&key| key != self.key).nth(1);
        match next.or(keys.iter().rfind(|&&key| key != self.key)) {
            Some(&neighbour) => host::focus_later(&selector(neighbour)),
            None => host::focus_later("[data-menu=Panes] > summary"),
        }
        self.app.view.edit(|view| view.retain_panes(|pane| pane.key.0 != self.key));
    }

    /// On a phone, where the panes form one long column.
    fn scroll_into_view(self) {
        host::reveal_later(&selector(self.key));
    }

    fn family_picker(self) -> AnyView {
        let chips = move || {
            self.app.chips.get().both().map(|chip| (chip.family(), chip.to_string())).into()
        };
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

pub fn pane(app: App, key: u32, kind: PaneKind) -> AnyView {
    let pane = Handle::new(app, key, kind);
    let Content { controls, tools, body } = match kind {
        PaneKind::Source => source::content(pane),
        PaneKind::Spirv | PaneKind::Nir | PaneKind::Aco | PaneKind::Clauses | PaneKind::Isa => {
            output::content(pane)
        }
        PaneKind::Registers => registers::content(pane),
        PaneKind::Preview => preview::content(pane),
        PaneKind::Profile => measuring::profile::content(pane),
        PaneKind::Sweep => measuring::sweep::content(pane),
        PaneKind::Debugger => debugger::content(pane),
        PaneKind::Triage => triage::content(pane),
        PaneKind::Rules => rules::content(pane),
        PaneKind::Log => log::content(pane),
        PaneKind::Lesson => lesson::content(pane),
    };
    let (title, about) = describe(kind);
    let is_maximised = pane.watch(|pane| pane.maximised);
    let is_concealed = pane.watch(|pane| pane.concealed);
    let maximise = move |is_on| pane.change(|pane| pane.maximised = is_on);
    let cover = move || {
        view! {
            <div class="cover">
                <p>"What do you expect to see here?"</p>
                {button("Reveal", move || pane.change(|pane| pane.concealed = false))}
            </div>
        }
    };
    view! {
        <section
            class="pane"
            class:maximised=is_maximised
            class:concealed=is_concealed
            data-pane=kind.to_string()
            data-key=key
            tabindex="-1"
            style=("--share", move || pane.config.read().share.max(1).to_string())
        >
            <div class="head">
                <h2 title=about>{title}</h2>
                <div class="controls">{controls}</div>
                <div class="tools">
                    {tools}
                    {icon_toggle(Icon::Maximise, "Maximise", is_maximised.into(), maximise)}
                    {single_click(icon_button(Icon::Close, "Close the pane", move || pane.close()))}
                </div>
            </div>
            {move || is_concealed.get().then(cover)}
            <div class="body">{body}</div>
        </section>
    }
    .into_any()
}
