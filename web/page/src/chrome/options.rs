//! The compiler's switches: the common ones in the bar, the rest in a menu.

use core_pipeline::{Options, Stage};
use core_source::Language;
use leptos::prelude::*;
use link::Variant;

use super::commands;
use crate::edit::Edit;
use crate::state::App;
use crate::widgets::{checkbox, menu, menu_item, text_field};
use crate::{panes, storage};

/// A tick box for one of the options.
fn switch(
    app: App,
    label: &'static str,
    get: impl Fn(&Options) -> bool + Send + Sync + 'static,
    set: impl Fn(&mut Options, bool) + 'static,
) -> AnyView {
    checkbox(label, Signal::derive(move || get(&app.options.read())), move |is_on| {
        app.clear_selection();
        app.options.edit(|options| set(options, is_on));
    })
}

pub fn switches(app: App) -> AnyView {
    let chip = move || app.chips.get().gcn;
    let ngg = switch(
        app,
        "NGG",
        move |options| options.uses_ngg(chip()),
        |options, on| options.ngg = (!on).then_some(false),
    );
    let wave32 = switch(
        app,
        "Wave32",
        move |options| options.wave_size(chip()) == 32,
        |options, on| options.wave = on.then_some(32),
    );
    let epilogs =
        switch(app, "Epilogs", |options| options.epilogs, |options, on| options.epilogs = on);

    // A switch is shown where it can change the code, and while it is not as it is by default.
    let stages = Memo::new(move |_| app.last_good.get().stages());
    let has_any = move |wanted: &[Stage]| stages.read().iter().any(|it| wanted.contains(it));
    let offers_ngg = Memo::new(move |_| {
        let has_choice = chip().has_ngg() && chip().has_legacy_geometry();
        let feeds_rasteriser = has_any(&[Stage::Vertex, Stage::TessEval, Stage::Geometry]);
        has_choice && (feeds_rasteriser || app.options.read().ngg.is_some())
    });
    let offers_epilogs = Memo::new(move |_| {
        has_any(&[Stage::TessControl, Stage::Fragment]) || app.options.read().epilogs
    });
    view! {
        <div class="switches">
            <span
                hidden=move || !offers_ngg.get()
                title="Next-generation geometry, in place of the older hardware stages"
            >
                {ngg}
            </span>
            <span hidden=move || !chip().has_wave32() title="32 lanes a wave, in place of 64">
                {wave32}
            </span>
            <span
                hidden=move || !offers_epilogs.get()
                title="Exports colours and tessellation factors in a program of their own"
            >
                {epilogs}
            </span>
            {menu("Options", move || more(app))}
            {menu("Compare", move || compare(app))}
        </div>
    }
    .into_any()
}

fn more(app: App) -> AnyView {
    let validate = switch(
        app,
        "Validate after every pass",
        |options| options.validate,
        |options, on| options.validate = on,
    );
    view! {
        {validate}
        {macros(app)} {entry_point(app)} {specialisation_constants(app)} {hlsl_flags(app)}
    }
    .into_any()
}

fn macros(app: App) -> Option<AnyView> {
    use Language::{Glsl, Hlsl, ShaderTest, Slang};
    let defines = app.options.get().defines;
    let answer = app.latest.get();
    let mut languages = answer.report.inputs.iter().map(|input| input.language);
    if defines.is_empty() && !languages.any(|it| matches!(it, Glsl | Hlsl | Slang | ShaderTest)) {
        return None;
    }
    let typed =
        defines.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(" ");
    let parse = |word: &str| {
        let (name, value) = word.split_once('=').unwrap_or((word, "1"));
        (name.to_owned(), value.to_owned())
    };
    let field = text_field("NAME=value OTHER", Signal::stored(typed), move |text| {
        app.options.edit(|options| options.defines = text.split_whitespace().map(parse).collect());
    });
    Some(view! { <h2>"Macros"</h2>{field} }.into_any())
}

fn entry_point(app: App) -> Option<AnyView> {
    let picker = panes::entry_point_picker(app, "Entry point")?;
    Some(view! { <h2>"Entry point"</h2>{picker} }.into_any())
}

/// Those of DXC's flags without which a shader may mean something else.
fn hlsl_flags(app: App) -> Option<AnyView> {
    const OLD_VERSION: u16 = 2018;
    let has_hlsl = app.latest.get().report.inputs.iter().any(|it| it.language == Language::Hlsl);
    has_hlsl.then(|| {
        let halves = switch(
            app,
            "half has 16 bits (-enable-16bit-types)",
            |options| options.hlsl.enable_16bit_types,
            |options, on| options.hlsl.enable_16bit_types = on,
        );
        let rows = switch(
            app,
            "Row-major matrices (-Zpr)",
            |options| options.hlsl.row_major,
            |options, on| options.hlsl.row_major = on,
        );
        let version = switch(
            app,
            "HLSL 2018 (-HV 2018)",
            |options| options.hlsl.version.is_some_and(|year| year <= OLD_VERSION),
            |options, on| options.hlsl.version = on.then_some(OLD_VERSION),
        );
        view! { <h2>"HLSL"</h2>{halves}{rows}{version} }.into_any()
    })
}

fn specialisation_constants(app: App) -> Option<AnyView> {
    // A constant without a default is why the latest text was refused, so the last good one would
    // not list it.
    let listed = [app.latest.get(), app.last_good.get()].map(|answer| -> Vec<_> {
        answer.report.inputs.iter().flat_map(|input| input.spec_constants.clone()).collect()
    });
    let mut constants = listed.into_iter().find(|constants| !constants.is_empty())?;
    constants.sort_by_key(|constant| constant.id);
    constants.dedup_by_key(|constant| constant.id);
    let field = |request::SpecConstant { id, name, default, .. }| {
        let typed = app.options.get().spec_constants.get(&id).cloned().unwrap_or_default();
        let set = move |text: String| {
            app.options.edit(|options| {
                match text.trim() {
                    "" => options.spec_constants.remove(&id),
                    value => options.spec_constants.insert(id, value.to_owned()),
                };
            });
        };
        let input = text_field(format!("{name}: {default}"), Signal::stored(typed), set);
        view! { <div class="line"><code>{format!("{id} {name}")}</code>{input}</div> }
    };
    let fields = constants.into_iter().map(field).collect_view();
    Some(view! { <h2>"Specialisation constants"</h2>{fields} }.into_any())
}

fn compare(app: App) -> AnyView {
    let [pin, with_edit] = commands::comparisons(app).map(|it| menu_item(it.title, it.run));
    view! {
        {pin}
        <small>
            "Then change the source, the chip or an option, and the ISA pane shows what that did."
        </small>
        {with_edit}
        {app.pinned.get().map(|variant| pinned_variant(app, variant))}
    }
    .into_any()
}

fn pinned_variant(app: App, variant: Variant) -> AnyView {
    let summary = variant.describe(variant.chips.main);
    let swap = move || {
        storage::checkpoint();
        app.clear_selection();
        app.pinned.set(Some(app.variant.get()));
        app.sources.set(variant.sources.clone());
        app.chips.set(variant.chips);
        app.options.set(variant.options.clone());
    };
    let unpin = move || {
        storage::checkpoint();
        let pinned = app.pinned.get();
        app.pinned.set(None);
        let undo = move || app.pinned.set(pinned.clone());
        app.offer_undo("The pinned variant was dropped.".to_owned(), undo);
    };
    view! {
        <h2>"Pinned"</h2>
        <small>{summary}</small>
        {menu_item("Swap with the pinned variant", swap)}
        {menu_item("Unpin", unpin)}
    }
    .into_any()
}
