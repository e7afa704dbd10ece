//! Guesses a useful value for a uniform from its name and type.

use core_pipeline::{Member, ScalarKind};
use run_data::{FRAMES_PER_SECOND, Inputs};

use crate::gl::{IDENTITY, built_in_value};

/// The first row with a word that the name contains gives a float's value.
const FLOAT_GUESSES: &[(&[&str], [f64; 4])] = &[
    (&["mouse", "bias", "offset", "lod"], [0.0; 4]),
    (&["ambient"], [0.15, 0.15, 0.2, 1.0]),
    (&["color", "colour", "tint", "diffuse", "albedo", "specular"], [0.95, 0.6, 0.25, 1.0]),
    (&["light", "sun"], [0.5, 0.7, 1.5, 1.0]),
    (&["cam", "eye", "viewpos"], [0.0, 0.0, 2.0, 1.0]),
    (&["level", "tess"], [3.0; 4]),
    (&["samplerate"], [44100.0; 4]),
    (&["framerate"], [FRAMES_PER_SECOND as f64; 4]),
    (&["gamma"], [2.2; 4]),
    (&["rough", "metal", "mix", "blend", "threshold", "cutoff", "near"], [0.4; 4]),
    (&["delta"], [1.0 / FRAMES_PER_SECOND as f64; 4]),
];
const OTHER_VECTOR: [f64; 4] = [0.8, 0.55, 0.3, 1.0];
const SIZE_WORDS: &[&str] = &["resolution", "screen", "viewport", "window", "extent"];
const INDEX_WORDS: &[&str] =
    &["index", "idx", "layer", "offset", "mode", "debug", "target", "type", "frame"];
/// What may stand beside "time" in a clock's name. A word comes before any that it starts with.
#[rustfmt::skip]
const CLOCK_WORDS: &[&str] = &[
    "animation", "anim", "app", "channel", "current", "cur", "elapsed", "game", "global", "running",
    "scene", "seconds", "secs", "sec", "shader", "total", "uniform",
    // Prefixes, as in `iTime` and `u_time`.
    "in", "f", "g", "i", "m", "r", "u",
];
/// Small enough for a loop bound or an index, and odd, so that divisions round.
const OTHER_INTEGER: f64 = 3.0;

/// The last part of a path, in lower case.
fn leaf(name: &str) -> String {
    name.rsplit('.').next().unwrap_or(name).to_lowercase()
}

/// Whether the uniform is meant to hold the running time: `iTime` and `u_elapsed_time` are, and
/// `lifetime` is not.
pub fn is_clock(member: &Member) -> bool {
    let letters = leaf(&member.name).replace(|character: char| !character.is_alphabetic(), "");
    let Some((before, after)) = letters.split_once("time") else { return false };
    member.kind == ScalarKind::Float
        && member.columns <= 1
        && is_made_of_clock_words(&format!("{before}{after}"))
}

/// Such as `iMouse` and `u_mouse`.
pub fn is_mouse(member: &Member) -> bool {
    member.kind == ScalarKind::Float && member.rows > 1 && leaf(&member.name).ends_with("mouse")
}

/// Such as `iFrame` and `u_frame`.
pub fn is_frame_counter(member: &Member) -> bool {
    let name = leaf(&member.name).replace('_', "");
    member.rows == 1 && ["frame", "iframe", "uframe"].contains(&&*name)
}

fn is_made_of_clock_words(mut letters: &str) -> bool {
    while let Some(rest) = CLOCK_WORDS.iter().find_map(|word| letters.strip_prefix(word)) {
        letters = rest;
    }
    letters.is_empty()
}

/// The components of one element of a uniform, column by column.
pub fn guess(member: &Member, element: u32, inputs: &Inputs) -> Vec<f64> {
    let rows = usize::from(member.rows);
    let columns = usize::from(member.columns);
    if member.name.starts_with("gl_") {
        return built_in_value(&member.name, element, IDENTITY, &[]);
    }
    if columns > 1 {
        let identity = IDENTITY.iter().take(columns);
        return identity.flat_map(|column| column.iter().copied().take(rows)).collect();
    }
    let leaf = leaf(&member.name);
    // Slang stores a matrix as a structure that holds an array of its rows or columns.
    if leaf == "data" && rows > 1 && member.array_length.is_some_and(|length| length <= 4) {
        return IDENTITY[element as usize][..rows].to_vec();
    }
    let has = |words: &[&str]| words.iter().any(|word| leaf.contains(word));
    let [width, height] = inputs.size.map(f64::from);
    let vector = match member.kind {
        _ if rows > 1 && has(SIZE_WORDS) => [width, height, 1.0, 1.0],
        _ if is_mouse(member) => inputs.playback.mouse_now().map(f64::from),
        _ if is_frame_counter(member) => [inputs.playback.frame.into(); 4],
        // The year, month, day and second. A run must not depend on the day that it is made.
        _ if leaf == "idate" => [2000.0, 0.0, 1.0, inputs.now().into()],
        _ if is_clock(member) => [inputs.now().into(); 4],
        ScalarKind::Float => {
            let other = if rows > 1 { OTHER_VECTOR } else { [1.0; 4] };
            let guess = FLOAT_GUESSES.iter().find(|(words, _)| has(words));
            guess.map_or(other, |&(_, value)| value)
        }
        ScalarKind::Bool => [1.0; 4],
        _ => [if has(INDEX_WORDS) { 0.0 } else { OTHER_INTEGER }; 4],
    };
    vector.into_iter().take(rows).collect()
}

/// The starting contents of a storage buffer: small numbers that differ from element to element.
pub fn sample_data(member: &Member, element: u32) -> Vec<f64> {
    let rows = u32::from(member.rows);
    let component = |at: u32| {
        let scattered = f64::from((element * 7 + at * 5 + member.offset / 4 * 3) % 16);
        match member.kind {
            // The identity matrix.
            _ if member.columns > 1 => f64::from(at / rows == at % rows),
            ScalarKind::Float => scattered / 8.0 - 0.75,
            ScalarKind::Int => scattered - 6.0,
            // A lone unsigned integer is likely a counter.
            ScalarKind::Uint if member.array_length.is_none() && rows == 1 => 0.0,
            _ => scattered,
        }
    };
    (0..rows * u32::from(member.columns)).map(component).collect()
}
