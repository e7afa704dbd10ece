//! Supplies what Shadertoy puts around a pasted `mainImage`: precisions, uniforms, an output and `main`.

use base::Stage;

use crate::preprocess::Preprocessed;
use crate::syntax::keywords::builtin_type;
use crate::token::tokenize_synthetic;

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
    wrapped.append(&mut source.tokens);
    wrapped.extend(tokenize_synthetic(
        &format!("{declaration} void main() {{ mainImage({output}, gl_FragCoord.xy); }}"),
        span,
    ));
    source.tokens = wrapped;
}
