//! The axes of a sweep, and the variants that their combinations make.

use core_pipeline::Target;
use inputs::Front;
use itertools::Itertools;
use run_data::{Axis, Knob, MAX_SWEEP_ROWS, Variant};

/// A row's value on each axis, and its variant, or why there can be no such variant.
pub type Combination = (Vec<String>, Result<Variant, String>);

/// Reads `TILE=8,16,32`, `wave=32,64`, `target=gfx900,gfx1100`, `max_vgprs=16,off`, or
/// `3=0.5,1.0` for the specialisation constant with the id 3.
pub fn parse_axis(text: &str) -> Result<Axis, String> {
    let (name, list) = text.split_once('=').ok_or("write it as NAME=VALUE,VALUE")?;
    let is_name = |name: &str| {
        name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
            && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
    };
    let name = name.trim();
    if let Ok(file) = name.parse() {
        return Ok(Axis { knob: Knob::Budget(file), values: split_values(list) });
    }
    let knob = match name {
        "wave" => Knob::Wave,
        "target" | "chip" => Knob::Chip,
        name if is_name(name) => Knob::Named(name.to_owned()),
        other => Knob::Constant(other.parse().map_err(|_| {
            format!("`{other}` is neither a name nor the id of a specialisation constant")
        })?),
    };
    Ok(Axis { knob, values: split_values(list) })
}

/// Splits at commas, but not at those inside a value such as `vec2(1, 2)`.
fn split_values(list: &str) -> Vec<String> {
    let mut depth = 0;
    let ends_value = |letter| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        letter == ',' && depth == 0
    };
    list.split(ends_value).map(|value| value.trim().to_owned()).collect()
}

/// The heading of its column.
pub fn axis_name(axis: &Axis) -> String {
    match &axis.knob {
        Knob::Named(name) => name.clone(),
        Knob::Constant(id) => format!("constant {id}"),
        Knob::Wave => "wave".to_owned(),
        Knob::Chip => "target".to_owned(),
        Knob::Budget(file) => file.to_string(),
    }
}

/// One for each row. Fails if the axes themselves make no sense.
pub fn variants(base: &Variant, axes: &[Axis]) -> Result<Vec<Combination>, String> {
    let rows = axes.iter().map(|axis| axis.values.len()).fold(1, usize::saturating_mul);
    if rows > MAX_SWEEP_ROWS {
        return Err(format!("the sweep has {rows} rows, and the limit is {MAX_SWEEP_ROWS}"));
    }
    let knobs = resolve(base, axes)?;
    if let Some((_, axis)) = knobs
        .iter()
        .zip(axes)
        .find(|(knob, _)| knobs.iter().filter(|other| other == knob).count() > 1)
    {
        return Err(format!("{} is swept twice", axis_name(axis)));
    }
    for (knob, axis) in knobs.iter().zip(axes) {
        for value in &axis.values {
            apply(knob, value, &mut Variant::default())?;
        }
    }

    let mut combinations = Vec::new();
    for settings in axes.iter().map(|axis| axis.values.clone()).multi_cartesian_product() {
        let mut variant = base.clone();
        for (knob, value) in knobs.iter().zip(&settings) {
            apply(knob, value, &mut variant)?;
        }
        let target = variant.target;
        let lacks_wave = variant.options.wave == Some(32) && !target.has_wave32();
        let variant = if lacks_wave { Err(format!("{target} has no wave32")) } else { Ok(variant) };
        combinations.push((settings, variant));
    }
    Ok(combinations)
}

/// Settles which names are specialisation constants. The others are macros, and one that no source
/// mentions would give a table of equal rows, so it is taken for a typing mistake.
fn resolve(base: &Variant, axes: &[Axis]) -> Result<Vec<Knob>, String> {
    let front = read_with_macros(base, axes);
    let constants = front.inputs.iter().flat_map(|input| &input.spec_constants).collect_vec();
    let is_mentioned = |name: &str| {
        let texts = base.sources.iter().map(|source| source.content.text());
        let replacements = base.options.defines.iter().map(|(_, text)| text.as_str());
        let values = axes.iter().flat_map(|axis| &axis.values).map(String::as_str);
        let is_separator = |letter: char| !letter.is_alphanumeric() && letter != '_';
        texts.chain(replacements).chain(values).any(|text| text.split(is_separator).contains(name))
    };
    let resolve_knob = |axis: &Axis| match &axis.knob {
        Knob::Named(name) => match constants.iter().find(|constant| constant.name == *name) {
            Some(constant) => Ok(Knob::Constant(constant.id)),
            None if is_mentioned(name) => Ok(axis.knob.clone()),
            None => Err(format!("no source has a macro or a specialisation constant `{name}`")),
        },
        &Knob::Constant(id) if !front.is_refused() && constants.iter().all(|it| it.id != id) => {
            Err(format!("no specialisation constant has the id {id}"))
        }
        knob => Ok(knob.clone()),
    };
    axes.iter().map(resolve_knob).collect()
}

/// Only a source that compiles lists its constants, and it may need some of the swept macros for
/// that. So each name that an error points at is given its first value.
fn read_with_macros(base: &Variant, axes: &[Axis]) -> Front {
    let mut options = base.options.clone();
    loop {
        let front = Front::new(&base.sources, &options);
        let blamed = front.diagnostics.iter().filter(|it| it.is_error()).filter_map(|error| {
            let span = error.span?;
            front.files.get(span.file.index())?.text.get(span.start as usize..span.end as usize)
        });
        let blamed = blamed.collect_vec();
        let needed = axes.iter().find_map(|axis| match &axis.knob {
            Knob::Named(name)
                if blamed.contains(&name.as_str())
                    && options.defines.iter().all(|(defined, _)| defined != name) =>
            {
                Some((name.clone(), axis.values.first()?.clone()))
            }
            _ => None,
        });
        match needed {
            Some(define) => options.defines.push(define),
            None => return front,
        }
    }
}

fn apply(knob: &Knob, value: &str, variant: &mut Variant) -> Result<(), String> {
    let options = &mut variant.options;
    match knob {
        Knob::Named(name) => {
            options.defines.retain(|(defined, _)| defined != name);
            options.defines.push((name.clone(), value.to_owned()));
        }
        &Knob::Constant(id) => {
            options.spec_constants.insert(id, value.to_owned());
        }
        Knob::Wave => {
            let size = value.parse().ok().filter(|size| matches!(size, 32 | 64));
            options.wave = Some(size.ok_or(format!("a wave has 32 or 64 lanes, not `{value}`"))?);
        }
        &Knob::Budget(file) => {
            let budget = options.budget.with_typed(file, value);
            options.budget =
                budget.ok_or(format!("a budget is a number or `off`, not `{value}`"))?;
        }
        Knob::Chip => {
            variant.target =
                value.parse::<Target>().map_err(|_| format!("there is no chip `{value}`"))?;
        }
    }
    Ok(())
}
