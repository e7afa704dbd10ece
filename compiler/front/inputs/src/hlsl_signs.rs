//! Tells HLSL and Slang by their text, and their stages by the names that Direct3D's users give to
//! files. This much is in every build, so that one without the front end can say what it lacks.

use core_source::Language;

use crate::dialects::lines_of_code;

/// What HLSL and Slang have and GLSL does not, in lower case and without spaces.
const HLSL_SIGNS: [&str; 9] = [
    ":sv_",
    ":register(",
    "[numthreads(",
    "[shader(",
    "[[vk::",
    "texture2d<",
    "structuredbuffer<",
    "):color",
    "):position",
];
/// What only Slang has, in the same form.
const SLANG_SIGNS: [&str; 5] = [
    "[shader(\"fragment\")]",
    "parameterblock<",
    "__init(",
    "specializationconstant]",
    "[mutating]",
];
const SLANG_LINE_STARTS: [&str; 7] =
    ["import ", "module ", "let ", "var ", "Sampler2D", "SamplerCube", "Sampler3D"];

/// `None` if the text shows no sign of either.
pub(crate) fn language_of_text(text: &str) -> Option<Language> {
    let lines = lines_of_code(text);
    let squeezed: String = lines.iter().flat_map(|line| line.split_whitespace()).collect();
    let squeezed = squeezed.to_lowercase();
    let has_sign = |signs: &[&str]| signs.iter().any(|sign| squeezed.contains(sign));
    let starts_line =
        |starts: &[&str]| lines.iter().any(|line| starts.iter().any(|it| line.starts_with(it)));
    let is_glsl = squeezed.contains("gl_") || squeezed.contains("mainimage(");
    if is_glsl || !(has_sign(&HLSL_SIGNS) || starts_line(&["cbuffer "])) {
        return None;
    }
    Some(if has_sign(&SLANG_SIGNS) || starts_line(&SLANG_LINE_STARTS) {
        Language::Slang
    } else {
        Language::Hlsl
    })
}

/// `a.frag.hlsl`, `BlurCS.hlsl`, `blur_cs.hlsl`, `ps_blur.hlsl` and `PixelShader.hlsl` all name one.
#[cfg(feature = "hlsl")]
pub(crate) fn stage_in_name(path: &str) -> Option<core_pipeline::Stage> {
    use core_pipeline::Stage::*;
    let stages = [
        (Vertex, "VS", "vertexshader"),
        (TessControl, "HS", "hullshader"),
        (TessEval, "DS", "domainshader"),
        (Geometry, "GS", "geometryshader"),
        (Task, "AS", "amplificationshader"),
        (Fragment, "PS", "pixelshader"),
        (Compute, "CS", "computeshader"),
    ];
    let name = crate::recognise::file_name(path);
    let lower = name.to_lowercase();
    let in_word = |word: &str| {
        let fits = |&&(_, short, _): &&(_, &str, _)| {
            let is_end =
                word.strip_suffix(short).is_some_and(|rest| !rest.ends_with(char::is_uppercase));
            is_end || word.eq_ignore_ascii_case(short)
        };
        stages.iter().find(fits)
    };
    let row = name.rsplit(['.', '_', '-']).find_map(in_word);
    let row = row.or(stages.iter().find(|(.., long)| lower.contains(long)));
    crate::recognise::stage_in_name(path).or(row.map(|(stage, ..)| *stage))
}
