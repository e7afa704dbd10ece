//! The sections for textures and channels, for the mesh, for the picture's size, and for data that
//! nothing uses.

use leptos::prelude::*;
use model::data_job::Slot;
use run_data::{MeshInput, Orbit, TextureFilter, TextureInput, TextureSource, TextureWrap};

use super::Run;
use super::controls::{
    choice, drop_zone, each, file_button, labels, line, named, note, section, titled, when,
};
use crate::data;
use crate::edit::Edit;
use crate::widgets::{button, checkbox, number_field};

const FILTERS: [TextureFilter; 3] =
    [TextureFilter::Nearest, TextureFilter::Linear, TextureFilter::Mipmap];
const WRAPS: [TextureWrap; 3] = [TextureWrap::Repeat, TextureWrap::Clamp, TextureWrap::Mirror];
const SHAPES: [MeshInput; 4] =
    [MeshInput::MadeUp, MeshInput::Quad, MeshInput::Cube, MeshInput::Sphere];

/// Finds what a texture has among the choices of a list.
type Finder = Box<dyn Fn(&TextureInput) -> Option<usize> + Send + Sync>;

pub fn textures(run: Run) -> AnyView {
    let keys = move || run.preview.get().slots.textures.iter().map(|it| it.key.clone()).collect();
    let title = Signal::derive(move || {
        let are_channels = run.preview.get().slots.textures.iter().all(|slot| slot.is_channel);
        if are_channels { "Channels" } else { "Textures" }.to_owned()
    });
    let build = move || {
        // A project's channels are many, and are set up once.
        let is_open = run.preview.get().slots.feedback.is_empty();
        section(title, is_open, each(Box::new(keys), Box::new(move |key| texture(run, key))))
    };
    when(move || !run.preview.get().slots.textures.is_empty(), build)
}

fn texture(run: Run, name: String) -> AnyView {
    let app = run.app;
    let key = StoredValue::new(name.clone());
    let slot = move || {
        run.preview.get().slots.textures.iter().find(|it| it.key == *key.read_value()).cloned()
    };
    // What the user chose shows at once, and what they left open once a run has said it.
    let input = Memo::new(move |_| {
        let own = app.inputs.read().textures.get(&*key.read_value()).cloned();
        own.or_else(|| Some(slot()?.input)).unwrap_or_default()
    });
    let sources = Signal::derive(move || {
        let mut sources = vec![TextureSource::MadeUp, TextureSource::Noise, TextureSource::Black];
        if slot().is_some_and(|slot| slot.is_channel) {
            sources.push(TextureSource::Keyboard);
            sources.extend(
                run.preview.get().slots.feedback.iter().copied().map(TextureSource::Buffer),
            );
        }
        sources.extend(Some(input.get().source).filter(|own| !sources.contains(own)));
        sources
    });
    let choose_source = move |index: usize| {
        let Some(source) = sources.get().into_iter().nth(index) else { return };
        data::replace(app, Slot::Texture(key.get_value()), &|inputs| {
            inputs.textures.insert(key.get_value(), TextureInput::of(source.clone()));
        });
    };
    let change = move |change: &dyn Fn(&mut TextureInput)| {
        let mut changed = input.get();
        change(&mut changed);
        app.inputs.edit(|inputs| drop(inputs.textures.insert(key.get_value(), changed)));
    };
    let place = |find: Finder| Signal::derive(move || find(&input.get()).unwrap_or(0));

    let controls = line(vec![
        named(
            name.clone(),
            choice(
                "Source",
                Signal::derive(move || sources.get().iter().map(source_name).collect()),
                place(Box::new(move |input| {
                    sources.get().iter().position(|it| *it == input.source)
                })),
                Box::new(choose_source),
            ),
        ),
        file_button(app, Slot::Texture(name.clone())),
        choice(
            "Filter",
            Signal::stored(FILTERS.map(|it| it.to_string()).into()),
            place(Box::new(|input| FILTERS.iter().position(|it| *it == input.filter))),
            Box::new(move |index| change(&|input| input.filter = FILTERS[index])),
        ),
        choice(
            "Wrap",
            Signal::stored(WRAPS.map(|it| it.to_string()).into()),
            place(Box::new(|input| WRAPS.iter().position(|it| *it == input.wrap))),
            Box::new(move |index| change(&|input| input.wrap = WRAPS[index])),
        ),
        (move || input.get().lacks.map(|what| note(format!("A stand-in for {what}")))).into_any(),
    ]);
    drop_zone(app, Slot::Texture(name), controls)
}

fn source_name(source: &TextureSource) -> String {
    match source {
        TextureSource::MadeUp => "chequer".to_owned(),
        TextureSource::Black => "black".to_owned(),
        TextureSource::Noise => "noise".to_owned(),
        TextureSource::Keyboard => "keyboard".to_owned(),
        TextureSource::Buffer(index) => shadertoy::Tab::Buffer(*index).to_string(),
        TextureSource::Image(file) => file.name.clone(),
    }
}

pub fn mesh(run: Run) -> AnyView {
    let app = run.app;
    let names = Signal::derive(move || {
        let mut names = labels(&["made up", "quad", "cube", "sphere"]);
        if let MeshInput::File(file) = &app.inputs.read().mesh {
            names.push(file.name.clone());
        }
        names
    });
    let chosen = Signal::derive(move || {
        SHAPES.iter().position(|it| *it == app.inputs.read().mesh).unwrap_or(SHAPES.len())
    });
    let choose = move |index: usize| {
        if let Some(shape) = SHAPES.get(index) {
            data::replace(app, Slot::Mesh, &|inputs| inputs.mesh = shape.clone());
        }
    };
    let transposed = move || {
        let is_on =
            Signal::derive(move || app.inputs.read().camera.is_some_and(|it| it.transposed));
        checkbox("Vector × matrix", is_on, move |transposed| {
            app.inputs
                .edit(|it| it.camera = Some(Orbit { transposed, ..it.camera.unwrap_or_default() }));
        })
    };
    let build = move || {
        let controls = line(vec![
            choice("Mesh", names, chosen, Box::new(choose)),
            file_button(app, Slot::Mesh),
            when(move || app.inputs.read().orbit().is_some(), transposed),
            when(
                move || app.inputs.read().camera.is_some(),
                move || button("Reset the camera", move || app.inputs.edit(|it| it.camera = None)),
            ),
            note("Drag the picture to orbit, and then scroll over it to zoom.".to_owned()),
        ]);
        drop_zone(app, Slot::Mesh, titled("Mesh", true, controls))
    };
    when(move || run.preview.get().slots.takes_mesh, build)
}

pub fn size(run: Run) -> AnyView {
    let app = run.app;
    let field = move |axis: usize, name: &str| {
        let extent = Signal::derive(move || app.inputs.read().size[axis].into());
        let set = move |extent: f64| {
            app.inputs.edit(|inputs| {
                inputs.size[axis] = (extent as u32).clamp(1, run_data::Inputs::MAX_SIDE)
            });
        };
        named(name, number_field(format!("Picture's {name}"), extent, set))
    };
    let has_picture =
        move || run.preview.get().picture.is_some() && run.preview.get().probes.is_empty();
    when(has_picture, move || {
        titled("Size", false, line(vec![field(0, "width"), field(1, "height")]))
    })
}

/// An edit may take a binding away for a moment, so its data stays. But a link holds that too, so
/// the user is to see it.
pub fn unused(run: Run) -> AnyView {
    let app = run.app;
    let slots = Memo::new(move |_| {
        let preview = run.preview.get();
        let inputs = app.inputs.read();
        let mut unused = Vec::new();
        for (key, input) in &inputs.buffers {
            let file = input.source.file().map(|file| &*file.name);
            if preview.slots.buffers.iter().all(|(known, _)| known != key) {
                unused.push((
                    format!("{key}: {}", file.unwrap_or("your values")),
                    Slot::Buffer(key.clone()),
                ));
            }
        }
        for (key, input) in &inputs.textures {
            if let TextureSource::Image(file) = &input.source
                && preview.slots.textures.iter().all(|slot| slot.key != *key)
            {
                unused.push((format!("{key}: {}", file.name), Slot::Texture(key.clone())));
            }
        }
        if let MeshInput::File(file) = &inputs.mesh
            && !preview.slots.takes_mesh
        {
            unused.push((file.name.clone(), Slot::Mesh));
        }
        unused
    });
    let row = move |(name, slot): (String, Slot)| {
        line(vec![named(name, button("Remove", move || data::remove(app, slot.clone())))])
    };
    let rows = move || slots.get().into_iter().map(row).collect::<Vec<_>>();
    when(move || !slots.read().is_empty(), move || titled("Other data", true, rows.into_any()))
}
