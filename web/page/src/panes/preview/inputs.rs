//! The fields for what a run is given: the time, uniforms and the number of workgroups.

use core_pipeline::ScalarKind;
use leptos::prelude::*;
use model::Shared;
use run_data::{Inputs, Playback, Preview, Uniform};

use super::controls::{titled, when};
use crate::edit::Edit;
use crate::state::App;
use crate::widgets::{button, checkbox, number_field};

/// Until the user asks for all, so many elements of each array have fields, and so many uniforms in
/// all.
const FIRST_ELEMENTS: u32 = 8;
const FIRST_UNIFORMS: usize = 128;
const COLOUR_WORDS: [&str; 8] =
    ["col", "tint", "albedo", "diffuse", "specular", "ambient", "emissi", "rgb"];
const AXES: [&str; 4] = ["x", "y", "z", "w"];

/// Makes a widened `f32` print as it was typed: 0.1, not 0.10000000149.
fn tidy(value: f32) -> f64 {
    value.to_string().parse().unwrap_or(value.into())
}

/// The nearest number that the uniform can hold.
fn fitted(number: f64, Uniform { kind, bit_size, .. }: &Uniform) -> f64 {
    let half_range = 2f64.powi(i32::from(*bit_size) - 1);
    match kind {
        ScalarKind::Float if *bit_size == 64 => number,
        ScalarKind::Float => tidy((number as f32).clamp(f32::MIN, f32::MAX)),
        ScalarKind::Int => number.trunc().clamp(-half_range, half_range - 1.0),
        ScalarKind::Uint => number.trunc().clamp(0.0, 2.0 * half_range - 1.0),
        ScalarKind::Bool => f64::from(number != 0.0),
    }
}

/// Makes every clock among the uniforms follow the time, even one that a link has given a value.
pub fn free_clocks(inputs: &mut Inputs, preview: &Preview) {
    for clock in preview.uniforms.iter().filter(|uniform| uniform.is_clock) {
        inputs.uniforms.remove(&clock.name);
    }
}

/// Starts again from frame 0, at this time.
pub fn set_time(app: App, preview: &Preview, seconds: f64) {
    app.inputs.edit(|inputs| {
        inputs.time = (seconds as f32).clamp(f32::MIN, f32::MAX);
        inputs.playback = Playback::default();
        free_clocks(inputs, preview);
    });
}

pub fn time_field(app: App, preview: RwSignal<Shared<Preview>>) -> AnyView {
    let shown = Signal::derive(move || {
        let inputs = app.inputs.read();
        // Sixtieths have no end of digits.
        let is_exact = inputs.playback.frame == 0;
        if is_exact { tidy(inputs.time) } else { (f64::from(inputs.now()) * 100.0).round() / 100.0 }
    });
    number_field("Time in seconds".into(), shown, move |seconds| {
        set_time(app, &preview.get(), seconds)
    })
}

pub fn uniforms(app: App, preview: RwSignal<Shared<Preview>>) -> AnyView {
    let shows_all = RwSignal::new(false);
    // Without their values, so that a new picture does not take the field that is being typed in.
    let shapes = Memo::new(move |_| {
        let shape = |uniform: &Uniform| Uniform {
            values: vec![0.0; uniform.values.len()],
            ..uniform.clone()
        };
        preview.get().uniforms.iter().map(shape).collect::<Vec<_>>()
    });
    let unlisted = Memo::new(move |_| preview.get().unlisted_uniforms);
    let rows = move || {
        let mut shown = shapes.get();
        let count = shown.len();
        if !shows_all.get() {
            shown.retain(|uniform| uniform.element < FIRST_ELEMENTS);
            shown.truncate(FIRST_UNIFORMS);
        }
        let more = (shown.len() < count).then(|| {
            button(format!("Show {} more uniforms", count - shown.len()), move || {
                shows_all.set(true)
            })
        });
        let rest = (unlisted.get() > 0).then(|| {
            let count = unlisted.get();
            let text = format!("{count} further uniforms have generated values, and no field.");
            view! { <small>{text}</small> }
        });
        (shown.into_iter().map(|shape| uniform(app, preview, shape)).collect_view(), more, rest)
    };
    let reset = move || {
        let old = app.inputs.get_untracked().uniforms;
        app.inputs.edit(|inputs| inputs.uniforms.clear());
        app.offer_undo("The uniforms were reset.".to_owned(), move || {
            app.inputs.edit(|inputs| inputs.uniforms.extend(old.clone()));
        });
    };
    when(
        move || !shapes.read().is_empty(),
        move || {
            let is_any_set = move || !app.inputs.read().uniforms.is_empty();
            let reset = when(is_any_set, move || button("Reset the uniforms", reset));
            // A project's are Shadertoy's own, which follow the picture and the mouse.
            titled("Uniforms", preview.get().slots.feedback.is_empty(), (rows, reset).into_any())
        },
    )
}

/// A field for each component. It shows what the user typed, or else what the last run used.
fn uniform(app: App, preview: RwSignal<Shared<Preview>>, shape: Uniform) -> AnyView {
    let name = shape.name.clone();
    let count = shape.values.len();
    let shape = StoredValue::new(shape);
    let values = Memo::new(move |_| {
        let shape = shape.read_value();
        let inputs = app.inputs.read();
        let typed =
            inputs.uniforms.get(&shape.name).filter(|values| values.len() == count).cloned();
        let time = shape.is_clock.then(|| vec![inputs.now().into(); count]);
        let used = || {
            let preview = preview.get();
            let uniform = preview.uniforms.iter().find(|uniform| uniform.name == shape.name)?;
            Some(uniform.values.clone())
        };
        let values = typed.or(time).or_else(used).unwrap_or_else(|| vec![0.0; count]);
        values.into_iter().map(|value| fitted(value, &shape)).collect::<Vec<_>>()
    });
    let set_all = move |numbers: Vec<f64>| {
        let shape = shape.get_value();
        if shape.is_clock {
            return set_time(app, &preview.get(), numbers[0]);
        }
        let numbers = numbers.into_iter().map(|number| fitted(number, &shape)).collect();
        app.inputs.edit(|inputs| drop(inputs.uniforms.insert(shape.name, numbers)));
    };
    let field = |index: usize| {
        let set = move |number| {
            let mut numbers = values.get();
            // A clock has one time in all its components.
            numbers[if shape.read_value().is_clock { 0 } else { index }] = number;
            set_all(numbers);
        };
        let value = Signal::derive(move || values.read().get(index).copied().unwrap_or(0.0));
        number_field(format!("{name} {index}"), value, set)
    };
    let mut fields: Vec<AnyView> = (0..count).map(field).collect();
    let Uniform { kind, columns, rows, is_clock, .. } = shape.get_value();
    let leaf = name.rsplit('.').next().unwrap_or_default().to_lowercase();
    if columns > 1 {
        fields = vec![matrix(fields, rows.into())];
    } else if kind == ScalarKind::Float
        && rows >= 3
        && COLOUR_WORDS.iter().any(|it| leaf.contains(it))
    {
        fields.insert(0, colour_picker(values, Box::new(set_all)));
    } else if rows == 1 && !is_clock {
        fields.push(slider(kind, values, Box::new(set_all)));
    }
    view! { <div class="uniform"><code>{name}</code><div>{fields}</div></div> }.into_any()
}

/// The fields come column by column, and are shown as the matrix is written in mathematics.
fn matrix(fields: Vec<AnyView>, rows: usize) -> AnyView {
    let columns = 0..fields.len() / rows;
    let headings = columns.map(|column| view! { <th>{format!("[{column}]")}</th> }).collect_view();
    let mut cells: Vec<Vec<AnyView>> = (0..rows).map(|_| Vec::new()).collect();
    for (index, field) in fields.into_iter().enumerate() {
        cells[index % rows].push(view! { <td>{field}</td> }.into_any());
    }
    let row =
        |(cells, axis): (Vec<AnyView>, &'static str)| view! { <tr><th>{axis}</th>{cells}</tr> };
    let body = cells.into_iter().zip(AXES).map(row).collect_view();
    view! { <table><tr><th></th>{headings}</tr>{body}</table> }.into_any()
}

/// Its range grows to hold whatever the value has been. The field beside it serves the keyboard
/// and screen readers.
fn slider(kind: ScalarKind, values: Memo<Vec<f64>>, set: Box<dyn Fn(Vec<f64>)>) -> AnyView {
    let value = move || values.read().first().copied().unwrap_or(0.0);
    let is_float = kind == ScalarKind::Float;
    let first_range = (0.0, if is_float || kind == ScalarKind::Bool { 1.0 } else { 10.0 });
    let range = Memo::new(move |earlier: Option<&(f64, f64)>| {
        let (lowest, mut highest) = earlier.copied().unwrap_or(first_range);
        while highest < value().abs() {
            highest *= 10.0;
        }
        (if lowest < 0.0 || value() < 0.0 { -highest } else { 0.0 }, highest)
    });
    let slide = move |event| {
        if let Ok(number) = event_target_value(&event).parse() {
            set(vec![number]);
        }
    };
    view! {
        <input
            type="range"
            aria-hidden="true"
            tabindex="-1"
            min=move || range.get().0
            max=move || range.get().1
            step=move || if is_float { range.get().1 / 100.0 } else { 1.0 }
            prop:value=move || (range.get(), value()).1
            on:input=slide
        />
    }
    .into_any()
}

/// Sets red, green and blue, and leaves alpha as it is.
fn colour_picker(values: Memo<Vec<f64>>, set: Box<dyn Fn(Vec<f64>)>) -> AnyView {
    let hex = move || {
        let byte = |channel: usize| (values.read()[channel] * 255.0).round() as u8;
        format!("#{:02x}{:02x}{:02x}", byte(0), byte(1), byte(2))
    };
    let pick = move |event| {
        let rgb = u32::from_str_radix(event_target_value(&event).trim_start_matches('#'), 16);
        let mut numbers = values.get();
        for (number, &byte) in numbers.iter_mut().zip(&rgb.unwrap_or(0).to_be_bytes()[1..]) {
            *number = (f64::from(byte) / 255.0 * 1000.0).round() / 1000.0;
        }
        set(numbers);
    };
    view! { <input type="color" aria-label="Pick a colour" prop:value=hex on:input=pick /> }
        .into_any()
}

/// For a draw of meshlets: how many workgroups it starts with, and how it is coloured.
pub fn meshlets(app: App) -> AnyView {
    let is_on = Signal::derive(move || app.inputs.read().shows_meshlets);
    let switch = move |is_on| app.inputs.edit(|inputs| inputs.shows_meshlets = is_on);
    let controls = (checkbox("A colour for each meshlet", is_on, switch), workgroups(app));
    titled("Meshlets", true, controls.into_any())
}

pub fn workgroups(app: App) -> AnyView {
    let field = |(axis, name): (usize, &str)| {
        let count = Signal::derive(move || app.inputs.read().workgroups[axis].into());
        number_field(format!("Workgroups in {name}"), count, move |count| {
            app.inputs.edit(|inputs| inputs.workgroups[axis] = (count as u32).max(1));
        })
    };
    let fields = ["x", "y", "z"].into_iter().enumerate().map(field).collect_view();
    view! { <div class="uniform"><code>"workgroups"</code><div>{fields}</div></div> }.into_any()
}
