//! The fields for what a run is given: the time, uniforms and the number of workgroups.

use core_pipeline::ScalarKind;
use leptos::prelude::*;
use model::Shared;
use run_data::{Preview, Uniform};

use crate::edit::Edit;
use crate::state::App;
use crate::widgets::{button, number_field};

/// Until the user asks for all, so many elements of each array have fields, and so many uniforms in
/// all.
const FIRST_ELEMENTS: u32 = 8;
const FIRST_UNIFORMS: usize = 128;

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

/// Every clock among the uniforms follows it, even one that a link has given a value of its own.
pub fn set_time(app: App, preview: &Preview, seconds: f64) {
    app.inputs.edit(|inputs| {
        inputs.time = (seconds as f32).clamp(f32::MIN, f32::MAX);
        for clock in preview.uniforms.iter().filter(|uniform| uniform.is_clock) {
            inputs.uniforms.remove(&clock.name);
        }
    });
}

pub fn time_field(app: App, preview: RwSignal<Shared<Preview>>) -> AnyView {
    let shown = Signal::derive(move || tidy(app.inputs.read().time));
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
    rows.into_any()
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
        let time = shape.is_clock.then(|| vec![inputs.time.into(); count]);
        let used = || {
            let preview = preview.get();
            let uniform = preview.uniforms.iter().find(|uniform| uniform.name == shape.name)?;
            Some(uniform.values.clone())
        };
        let values = typed.or(time).or_else(used).unwrap_or_else(|| vec![0.0; count]);
        values.into_iter().map(|value| fitted(value, &shape)).collect::<Vec<_>>()
    });
    let field = |index: usize| {
        let set = move |number| {
            let shape = shape.get_value();
            if shape.is_clock {
                return set_time(app, &preview.get(), number);
            }
            let mut values = values.get();
            values[index] = fitted(number, &shape);
            app.inputs.edit(|inputs| {
                inputs.uniforms.insert(shape.name, values);
            });
        };
        let value = Signal::derive(move || values.read().get(index).copied().unwrap_or(0.0));
        number_field(format!("{name} {index}"), value, set)
    };
    let fields = (0..count).map(field).collect_view();
    view! { <div class="uniform"><code>{name}</code><div>{fields}</div></div> }.into_any()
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
