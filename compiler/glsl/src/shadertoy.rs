//! Supplies what Shadertoy puts around a pasted `mainImage`: precisions, uniforms, an output and `main`.

use std::rc::Rc;

use base::{Span, Stage};

use crate::check::check;
use crate::hir::Program;
use crate::preprocess::Preprocessed;
use crate::report::Report;
use crate::syntax::keywords::builtin_type;
use crate::syntax::parse;
use crate::token::{Token, tokenize_synthetic};

/// Type, name and array size.
const UNIFORMS: [(&str, &str, &str); 15] = [
    ("vec3", "iResolution", ""),
    ("float", "iTime", ""),
    ("float", "iGlobalTime", ""),
    ("float", "iTimeDelta", ""),
    ("float", "iFrameRate", ""),
    ("int", "iFrame", ""),
    ("float", "iChannelTime", "[4]"),
    ("vec3", "iChannelResolution", "[4]"),
    ("vec4", "iMouse", ""),
    ("vec4", "iDate", ""),
    ("float", "iSampleRate", ""),
    ("sampler2D", "iChannel0", ""),
    ("sampler2D", "iChannel1", ""),
    ("sampler2D", "iChannel2", ""),
    ("sampler2D", "iChannel3", ""),
];

pub fn wrap(source: &mut Preprocessed, stage: Stage) {
    let cubes = cube_channels(source, stage);
    wrap_with(source, stage, &cubes);
}

/// On Shadertoy a channel's type is a setting, not text. A trial finds those that are looked up by a direction.
fn cube_channels(source: &Preprocessed, stage: Stage) -> Vec<Rc<str>> {
    // Every token is asked, and the prefix spares nearly all of them the table.
    let is_channel = |token: &Token| {
        token.text.starts_with("iChannel") && UNIFORMS.iter().any(|row| row.0 == "sampler2D" && token.is(row.1))
    };
    if !source.tokens.iter().any(is_channel) {
        return Vec::new();
    }
    let (mut trial, mut report) = (source.clone(), Report::default());
    wrap_with(&mut trial, stage, &[]);
    check(&parse(&trial, &mut report), &trial, stage, &mut Program::default(), &mut report);
    let misfits: Vec<Span> =
        report.finish().iter().filter(|it| it.message.contains("(sampler2D, vec3")).filter_map(|it| it.span).collect();
    let starts_misfit =
        |callee: &Token| misfits.iter().any(|span| (span.file, span.start) == (callee.span.file, callee.span.start));
    let calls =
        source.tokens.array_windows().filter(|[callee, _, channel]| is_channel(channel) && starts_misfit(callee));
    calls.map(|[_, _, channel]| channel.text.clone()).collect()
}

fn wrap_with(source: &mut Preprocessed, stage: Stage, cubes: &[Rc<str>]) {
    let tokens = &source.tokens;
    let defines = |name| tokens.array_windows().find(|[result, word]| result.is("void") && word.is(name));
    let Some([_, main_image]) = defines("mainImage").filter(|_| stage == Stage::Fragment && defines("main").is_none())
    else {
        return;
    };
    let (span, language) = (main_image.span, source.language);
    let mut wrapped = Vec::new();
    if language.since(130, 100) {
        wrapped = tokenize_synthetic("precision highp float; precision highp int;", span);
    }
    for (ty, name, size) in UNIFORMS {
        let ty = if cubes.iter().any(|cube| &**cube == name) { "samplerCube" } else { ty };
        let is_declared =
            tokens.array_windows().any(|[before, word]| word.is(name) && builtin_type(&before.text).is_some());
        if let Some(first_use) = tokens.iter().find(|token| token.is(name) && !is_declared) {
            wrapped.extend(tokenize_synthetic(&format!("uniform {ty} {name}{size};"), first_use.span));
        }
    }
    let (declaration, output) = match language.since(130, 300) {
        true if language.is_vulkan() => ("layout(location = 0) out vec4 shadertoy_color;", "shadertoy_color"),
        true => ("out vec4 shadertoy_color;", "shadertoy_color"),
        false => ("", "gl_FragColor"),
    };
    wrapped.extend_from_slice(tokens);
    wrapped.extend(tokenize_synthetic(
        &format!("{declaration} void main() {{ mainImage({output}, gl_FragCoord.xy); }}"),
        span,
    ));
    source.tokens = wrapped.into();
}
