//! Parsers for the values of the data options.

use std::str::FromStr;

use shaderscope::run::{BufferInput, BufferSource, Number, Orbit, TextureSource};

type Parsed<T> = Result<T, String>;

/// JavaScript's codes for the keys that have names. A letter's or a digit's is its ASCII code.
const KEYS: [(&str, u8); 10] = [
    ("backspace", 8),
    ("enter", 13),
    ("shift", 16),
    ("control", 17),
    ("escape", 27),
    ("space", 32),
    ("left", 37),
    ("up", 38),
    ("right", 39),
    ("down", 40),
];

pub fn named(text: &str) -> Parsed<(String, String)> {
    match text.split_once('=') {
        Some((name, value)) if !name.is_empty() && !value.is_empty() => {
            Ok((name.to_owned(), value.to_owned()))
        }
        _ => Err("write it as a name, `=` and a value".to_owned()),
    }
}

pub fn edit(text: &str) -> Parsed<(String, String, String)> {
    let (target, value) = named(text)?;
    let (buffer, member) = target.split_once(':').ok_or("write it as 0.1:values[3]=1.5")?;
    Ok((buffer.to_owned(), member.to_owned(), value))
}

/// The numbers may be in brackets, as in `[1, 2]` and `vec2(1, 2)`.
pub fn uniform(text: &str) -> Parsed<(String, Vec<Number>)> {
    let (name, value) = named(text)?;
    let inside = value.split_once('(').map_or(&*value, |(_, inside)| inside);
    let words = inside.split([',', ' ', '[', ']', '(', ')']).filter(|word| !word.is_empty());
    let number = |word| Number::parse(word).ok_or(format!("`{word}` is not a number"));
    Ok((name, words.map(number).collect::<Parsed<_>>()?))
}

/// `None` if it names a file.
pub fn fill(text: &str) -> Parsed<Option<BufferInput>> {
    let parts: Vec<&str> = text.split(':').collect();
    let whole = |at: usize| {
        let parsed = parts.get(at).filter(|part| !part.is_empty()).map(|part| part.parse::<u32>());
        parsed.transpose().map_err(|_| format!("in `{text}`, `{}` is no whole number", parts[at]))
    };
    let source = match parts[..] {
        ["zeros"] | ["zeros", _] => BufferSource::Zeros,
        ["ramp"] | ["ramp", _] => BufferSource::Ramp,
        ["noise"] | ["noise", _] | ["noise", _, _] => BufferSource::Noise(whole(2)?.unwrap_or(0)),
        _ => return Ok(None),
    };
    let length = whole(1)?;
    if length == Some(0) {
        return Err(format!("`{text}` has no elements, and a buffer needs at least one"));
    }
    Ok(Some(BufferInput { source, length, ..BufferInput::default() }))
}

/// `None` if it names a file.
pub fn texture_source(text: &str) -> Option<TextureSource> {
    Some(match text.as_bytes() {
        b"noise" => TextureSource::Noise,
        b"black" => TextureSource::Black,
        b"keyboard" => TextureSource::Keyboard,
        &[ref start @ .., letter @ b'a'..=b'd'] if start == b"buffer-" => {
            TextureSource::Buffer(letter - b'a')
        }
        _ => return None,
    })
}

pub fn setting<T: FromStr>(text: &str) -> Parsed<(Option<String>, T)> {
    let (name, word) = text.split_once('=').map_or((None, text), |(name, word)| (Some(name), word));
    let value = word.parse().map_err(|_| format!("`{word}` is none of the choices in --help"))?;
    Ok((name.map(str::to_owned), value))
}

pub fn finite(text: &str) -> Parsed<f32> {
    let number = text.trim().parse().ok().filter(|number: &f32| number.is_finite());
    number.ok_or(format!("`{text}` is not a number"))
}

fn positive(text: &str) -> Parsed<u32> {
    let number = text.trim().parse().ok().filter(|&number| number > 0);
    number.ok_or(format!("`{text}` is not a whole number above 0"))
}

pub fn groups(text: &str) -> Parsed<[u32; 3]> {
    match text.split([',', 'x']).map(positive).collect::<Parsed<Vec<_>>>()?[..] {
        [x] => Ok([x, 1, 1]),
        [x, y] => Ok([x, y, 1]),
        [x, y, z] => Ok([x, y, z]),
        _ => Err("write it as X,Y,Z".to_owned()),
    }
}

pub fn size(text: &str) -> Parsed<[u32; 2]> {
    let (width, height) = text.split_once(['x', 'X', ',']).ok_or("write it as 320x180")?;
    Ok([positive(width)?, positive(height)?])
}

pub fn camera(text: &str) -> Parsed<Orbit> {
    let numbers = text.strip_suffix(",transposed");
    match numbers.unwrap_or(text).split(',').map(finite).collect::<Parsed<Vec<_>>>()?[..] {
        [yaw, pitch, distance] => Ok(Orbit { yaw, pitch, distance, transposed: numbers.is_some() }),
        _ => Err("write it as 30,20,3".to_owned()),
    }
}

/// The frame after `@`, or 0, and what comes before.
fn from_frame(text: &str) -> Parsed<(u32, &str)> {
    let Some((what, frame)) = text.rsplit_once('@') else { return Ok((0, text)) };
    Ok((frame.parse().map_err(|_| format!("`{frame}` is no frame's number"))?, what))
}

pub fn mouse(text: &str) -> Parsed<(u32, Option<[f32; 2]>)> {
    let (frame, place) = from_frame(text)?;
    if place == "up" {
        return Ok((frame, None));
    }
    let (x, y) = place.split_once(',').ok_or("write it as X,Y")?;
    Ok((frame, Some([finite(x)?, finite(y)?])))
}

pub fn keys(text: &str) -> Parsed<(u32, Vec<u8>)> {
    let (frame, names) = from_frame(text)?;
    let code = |name: &str| match name.as_bytes() {
        &[only] if only.is_ascii_alphanumeric() => Ok(only.to_ascii_uppercase()),
        _ => {
            let known = KEYS.iter().find(|(known, _)| name.eq_ignore_ascii_case(known));
            let code = known.map(|&(_, code)| code).or(name.parse().ok());
            code.ok_or(format!("`{name}` is no key's name or code"))
        }
    };
    Ok((frame, names.split(',').filter(|name| !name.is_empty()).map(code).collect::<Parsed<_>>()?))
}
