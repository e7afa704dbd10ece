//! Opens Mesa's logs, within limits.

use core_source::Diagnostic;
use mesa_log::{Log, ShaderOutline};

/// A log of a whole game is far larger than any source.
pub const MAX_LOG_BYTES: usize = 64 << 20;
const MAX_LOG_LINES: usize = 2_000_000;
/// Of what is listed at one time, since a listing takes ten times the room of its text.
const MAX_LISTED_LINES: usize = 500_000;
const MAX_SHADERS: usize = 100_000;

fn too_large(what: &str, limit: usize, unit: &str) -> Diagnostic {
    Diagnostic::error(format!("{what} has more than the limit of {limit} {unit}"))
        .with_help("cut out the shaders that matter")
}

/// A file's bytes as the text of a log.
pub fn log_text(name: &str, bytes: &[u8]) -> Result<String, Diagnostic> {
    if bytes.len() > MAX_LOG_BYTES {
        return Err(too_large(name, MAX_LOG_BYTES >> 20, "MiB"));
    }
    inputs::decode_text(name, bytes)
}

/// Splits a debug log of real Mesa into shaders and steps. Text that is no such log has no shaders.
pub fn read_log(text: &str) -> Result<Log, Diagnostic> {
    if text.lines().nth(MAX_LISTED_LINES).is_some() {
        return Err(too_large("the log", MAX_LISTED_LINES, "lines"));
    }
    Ok(mesa_log::read(text, &explore::explain_mesa).unwrap_or_default())
}

/// The same without listing any step, which allows for a larger log.
pub fn outline_log(text: &str) -> Result<Vec<ShaderOutline>, Diagnostic> {
    if text.lines().nth(MAX_LOG_LINES).is_some() {
        return Err(too_large("the log", MAX_LOG_LINES, "lines"));
    }
    let shaders = mesa_log::outline(text);
    if shaders.len() > MAX_SHADERS {
        return Err(too_large("the log", MAX_SHADERS, "shaders"));
    }
    for (shader, number) in shaders.iter().zip(1..) {
        if shader.steps.iter().map(|step| step.line_count(text)).sum::<usize>() > MAX_LISTED_LINES {
            return Err(too_large(&format!("shader {number}"), MAX_LISTED_LINES, "lines"));
        }
    }
    Ok(shaders)
}

/// Lists only the machine code of such a log.
pub fn read_log_code(text: &str) -> Result<Log, Diagnostic> {
    let shaders = outline_log(text)?.iter().map(|shader| shader.read_code(text)).collect();
    Ok(Log { shaders })
}
