//! The axes that are worth offering for a sweep of the workspace.

use core_pipeline::{Family, Target};
use run_data::Variant;

/// A source such as an engine's header may test hundreds of macros.
const MOST_OFFERED_NAMES: usize = 12;

/// Axes as the user would type them, with values to start from.
pub fn offers(base: &Variant) -> Vec<String> {
    let front = inputs::Front::new(&base.sources, &base.options);
    let mut settings = base.options.defines.clone();
    for constant in front.inputs.iter().flat_map(|input| &input.spec_constants) {
        let name =
            if constant.name.is_empty() { constant.id.to_string() } else { constant.name.clone() };
        settings.push((name, constant.default.clone()));
    }
    for source in &base.sources {
        settings.extend(defaulted_macros(source.content.text()));
    }

    let mut offers: Vec<String> = Vec::new();
    for (name, value) in settings {
        let start = format!("{name}=");
        if offers.len() < MOST_OFFERED_NAMES && !offers.iter().any(|it| it.starts_with(&start)) {
            offers.push(start + &with_neighbour(&value));
        }
    }
    if base.target.has_wave32() {
        offers.push("wave=32,64".to_owned());
    }
    offers.push(chips_of(base.target.family()));
    offers
}

/// The macros that an option can set: those that are defined right below their own `#ifndef`. One
/// without a value is a header's guard.
fn defaulted_macros(text: &str) -> impl Iterator<Item = (String, String)> {
    text.lines().zip(text.lines().skip(1)).filter_map(|(test, definition)| {
        let name = test.trim().strip_prefix("#ifndef")?.split_whitespace().next()?;
        let code = definition.split("//").next()?;
        let (defined, value) =
            code.trim().strip_prefix("#define")?.trim().split_once([' ', '\t'])?;
        (defined == name).then(|| (name.to_owned(), value.trim().to_owned()))
    })
}

/// The value, and another that is likely to make sense in its place.
fn with_neighbour(value: &str) -> String {
    match (value, value.parse::<u32>()) {
        ("true" | "false", _) => "false,true".to_owned(),
        (_, Ok(0)) => "0,1".to_owned(),
        (_, Ok(number)) => format!("{number},{}", 2 * u64::from(number)),
        _ => value.to_owned(),
    }
}

fn chips_of(family: Family) -> String {
    let chips = Target::ALL.iter().filter(|chip| chip.family() == family);
    format!("chip={}", chips.map(Target::to_string).collect::<Vec<_>>().join(","))
}
