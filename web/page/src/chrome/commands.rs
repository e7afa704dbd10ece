//! What the user can have the page do, as lists that the menus and the palette share.

use core_pipeline::{Family, Fault, Options, Target};
use core_session::{IrKind, PassRef};
use leptos::prelude::*;
use link::{Baseline, Pane, PaneKind, Presentation};
use model::catalogue::LESSONS;
use model::gallery::{EXAMPLES, Example};
use model::layout;
use model::presets::Preset;
use strum::VariantArray;

use super::{open, theme};
use crate::edit::Edit;
use crate::persistence::{self, Origin};
use crate::state::App;
use crate::{export, host, panes, storage};

pub struct Command {
    pub title: String,
    pub run: Box<dyn Fn()>,
}

impl Command {
    fn new(title: impl Into<String>, run: impl Fn() + 'static) -> Self {
        Self { title: title.into(), run: Box::new(run) }
    }
}

/// In groups, each with its name.
pub fn all(app: App) -> Vec<(&'static str, Vec<Command>)> {
    let layout = |&preset: &Preset| {
        Command::new(format!("{preset}: {}", preset.about()), move || arrange(app, preset))
    };
    let pane = |kind| {
        let (title, about) = panes::describe(kind);
        Command::new(format!("{title}: {about}"), move || go_to_pane(app, kind, None, |_| ()))
    };
    let chip = |chip| Command::new(chip_title(chip), move || choose_chip(app, chip));
    vec![
        ("Layout", Preset::VARIANTS.iter().map(layout).collect()),
        ("Action", actions(app)),
        ("Compare", comparisons(app).into()),
        ("Pane", pane_kinds(app).map(pane).collect()),
        ("Export", exports(app)),
        ("Option", switches(app)),
        ("Example", EXAMPLES.iter().map(|it| example(app, it)).collect()),
        ("Lesson", lessons(app)),
        ("Chip", Target::ALL.into_iter().map(chip).collect()),
        ("Pass", passes(app)),
        ("Deliberate fault", Fault::ALL.into_iter().map(|it| fault(app, it)).collect()),
    ]
}

fn actions(app: App) -> Vec<Command> {
    let in_menu = |title, menu: &'static str| {
        Command::new(title, move || host::click_later(&format!("[data-menu={menu}] > summary")))
    };
    vec![
        Command::new("New shader", move || open::new_shader(app)),
        in_menu("Open files, a folder or a kept workspace…", "Open"),
        in_menu("Save a copy, or restore an earlier version…", "Open"),
        Command::new("Open a log from Mesa…", move || open::show_log(app)),
        in_menu("Share a link…", "Share"),
        in_menu("Set macros, constants or the entry point…", "Options"),
        Command::new("Write a lesson of your own…", move || panes::write_lesson(app)),
        Command::new("Switch between the light and the dark theme", theme::switch),
        in_menu("About Shaderscope, and its keys", "About"),
    ]
}

pub fn example(app: App, example: &'static Example) -> Command {
    Command::new(example.title, move || {
        persistence::visit(app, example.title, Origin::Example, example.workspace())
    })
}

fn lessons(app: App) -> Vec<Command> {
    let lesson =
        |entry| Command::new(panes::lesson_label(entry), move || panes::open_lesson(app, entry));
    LESSONS.iter().map(lesson).collect()
}

pub fn exports(app: App) -> Vec<Command> {
    let assembly = |family| {
        let title = format!("Assembly for {}", app.chips.get().of(family));
        Command::new(title, move || export::assembly(app, family))
    };
    vec![
        Command::new("Bug report (Markdown)", move || export::bug_report(app)),
        Command::new("Test for piglit (.shader_test)", move || export::shader_test(app)),
        Command::new("SPIR-V binaries", move || export::spirv(app)),
        assembly(Family::Gcn),
        assembly(Family::R600),
    ]
}

pub fn comparisons(app: App) -> [Command; 2] {
    let show_diff = move |baseline| {
        app.clear_selection();
        app.show_pane(PaneKind::Isa, |pane| {
            pane.presentation = Presentation::Diff;
            pane.baseline = baseline;
        });
    };
    let pin = move || {
        storage::checkpoint();
        app.pinned.set(Some(app.variant.get()));
        show_diff(Baseline::Pinned);
    };
    [
        Command::new("Pin this variant", pin),
        Command::new("Compare with the previous edit", move || show_diff(Baseline::PreviousEdit)),
    ]
}

fn switch_title(name: &str, is_on: bool) -> String {
    format!("{name}: switch {}", if is_on { "off" } else { "on" })
}

fn switches(app: App) -> Vec<Command> {
    let options = app.options.get();
    let switch = |name, is_on: bool, set: fn(&mut Options, bool)| {
        Command::new(switch_title(name, is_on), move || {
            app.clear_selection();
            app.options.edit(|options| set(options, !is_on));
        })
    };
    vec![
        switch("Wave32", options.wave == Some(32), |it, on| it.wave = on.then_some(32)),
        switch("NGG", options.ngg != Some(false), |it, on| it.ngg = (!on).then_some(false)),
        switch("Epilogs", options.epilogs, |it, on| it.epilogs = on),
        switch("Validation after every pass", options.validate, |it, on| it.validate = on),
    ]
}

fn fault(app: App, fault: Fault) -> Command {
    let is_on = app.options.read().has_fault(fault);
    Command::new(switch_title(fault.into(), is_on), move || app.set_fault(fault, !is_on))
}

/// Each shows the pass's result in its pane, with the timeline beside it.
fn passes(app: App) -> Vec<Command> {
    let mut commands = Vec::new();
    for pass in app.last_good.get().passes.iter() {
        let lists_it = |kind: &PaneKind| kind.ir() == Some(pass.kind);
        let Some(kind) = PaneKind::VARIANTS.iter().copied().find(lists_it) else { continue };
        let Ok(first_run) = pass.name.parse::<PassRef>() else { continue };
        let has_timeline = !matches!(pass.kind, IrKind::Spirv | IrKind::Isa);
        let show = move || {
            go_to_pane(app, kind, None, |pane| {
                pane.pass = has_timeline.then(|| first_run.clone());
                pane.timeline = has_timeline;
                pane.lines = None;
            })
        };
        commands.push(Command::new(format!("{} ({})", pass.name, panes::describe(kind).0), show));
    }
    commands
}

pub fn chip_title(chip: Target) -> String {
    format!("{chip} · {} · {}", chip.architecture(), chip.products().join(", "))
}

pub fn choose_chip(app: App, chip: Target) {
    app.clear_selection();
    app.chips.edit(|chips| chips.choose(chip));
}

pub fn arrange(app: App, preset: Preset) {
    match preset {
        Preset::Learn if app.lesson.read().is_none() => {
            return panes::open_lesson(app, &LESSONS[0]);
        }
        Preset::Compare => app.ensure_pinned(),
        _ => {}
    }
    app.clear_selection();
    app.view.edit(|view| view.columns = preset.columns());
}

/// Those that have something to show.
pub fn pane_kinds(app: App) -> impl Iterator<Item = PaneKind> {
    let has_lesson = app.lesson.read().is_some();
    PaneKind::VARIANTS.iter().copied().filter(move |&kind| kind != PaneKind::Lesson || has_lesson)
}

pub fn add_pane(app: App, kind: PaneKind) {
    // A second pane of these would only repeat the first, and do its work again.
    if matches!(kind, PaneKind::Lesson | PaneKind::Preview) {
        return go_to_pane(app, kind, None, |_| ());
    }
    app.view.edit(|view| layout::add_pane(view, kind));
    if let Some(newest) = app.view.read().panes().map(|pane| pane.key.0).max() {
        host::reveal_later(&panes::selector(newest));
    }
}

/// Whether the pane is of this kind, and follows this family's chip if one is named.
pub fn shows(pane: &Pane, kind: PaneKind, family: Option<Family>) -> bool {
    pane.kind == kind && family.is_none_or(|family| pane.effective_family() == family)
}

/// Points the user to a pane that [`shows`] this. Failing that, one of the kind is turned to the
/// family, or a new one opens.
pub fn go_to_pane(app: App, kind: PaneKind, family: Option<Family>, set_up: impl Fn(&mut Pane)) {
    let mut key = 0;
    app.view.edit(|view| {
        let first = layout::ensure_pane(view, kind).key.0;
        key = view.panes().find(|pane| shows(pane, kind, family)).map_or(first, |it| it.key.0);
        for pane in view.panes_mut().filter(|pane| pane.key.0 == key) {
            if let Some(family) = family.filter(|_| !shows(pane, kind, family)) {
                pane.family = family;
                pane.lines = None;
            }
            set_up(pane);
        }
    });
    host::reveal_later(&panes::selector(key));
    host::flash_later(&panes::selector(key));
}
