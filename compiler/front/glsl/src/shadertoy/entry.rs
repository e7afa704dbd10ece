//! The functions that Shadertoy calls, one for each kind of tab, and a `main` that calls them.

use preprocess::{Token, tokenize_synthetic};

use crate::language::Language;

/// Of several in one text, the first here is the one that runs.
pub const ENTRY_POINTS: [&str; 4] = ["mainImage", "mainCubemap", "mainSound", "mainVR"];

/// The Sound tab draws its samples as rows of this many pixels.
const SAMPLES_IN_ROW: u32 = 512;

/// The first mention of the text's entry point.
pub fn find_entry<'t>(tokens: impl Iterator<Item = &'t Token>) -> Option<&'t Token> {
    let rank = |token: &Token| ENTRY_POINTS.iter().position(|name| token.is(name));
    let mentions = tokens.filter_map(|token| Some((rank(token)?, token)));
    mentions.min_by_key(|(rank, _)| *rank).map(|(_, token)| token)
}

pub fn defines_main(tokens: &[Token]) -> bool {
    tokens.array_windows().any(|[result, name]| result.is("void") && name.is("main"))
}

/// An output, and a `main` that calls `entry`. `code` is the preprocessed text before them.
pub fn footer(entry: &Token, code: &[Token], language: &Language) -> Vec<Token> {
    let (declaration, output) = if !language.since(130, 300) {
        ("", "gl_FragColor")
    } else if language.is_vulkan() {
        ("layout(location = 0) out vec4 shadertoy_color;", "shadertoy_color")
    } else {
        ("out vec4 shadertoy_color;", "shadertoy_color")
    };
    // A toy counts rows from the bottom, and Vulkan from the top.
    let pixel = if language.is_vulkan() {
        "vec2(gl_FragCoord.x, iResolution.y - gl_FragCoord.y)"
    } else {
        "gl_FragCoord.xy"
    };
    let call = call(entry, code);
    // The arguments are variables because an entry point that is a macro may write to them.
    let text = format!(
        "{declaration}
        void main() {{
            vec2 shadertoy_pixel = {pixel};
            vec4 shadertoy_result = vec4(0.0);
            {call};
            {output} = shadertoy_result;
        }}"
    );
    tokenize_synthetic(&text, entry.span)
}

/// Statements that give `shadertoy_result` its value for `shadertoy_pixel`.
fn call(entry: &Token, code: &[Token]) -> String {
    match &*entry.text {
        "mainImage" => "mainImage(shadertoy_result, shadertoy_pixel)".to_owned(),
        "mainSound" => {
            let index = if takes_only_time(code) { "" } else { "shadertoy_sample," };
            format!(
                "int shadertoy_sample = \
                    int(shadertoy_pixel.y) * {SAMPLES_IN_ROW} + int(shadertoy_pixel.x);
                vec2 shadertoy_sound = mainSound({index} float(shadertoy_sample) / iSampleRate);
                shadertoy_result = vec4(0.5 + 0.5 * shadertoy_sound, 0.0, 1.0)"
            )
        }
        // These take a ray. Ours go through the +Z face of a cube around the origin.
        name => format!(
            "vec3 shadertoy_ray = \
                normalize(vec3(2.0 * shadertoy_pixel / iResolution.xy - 1.0, 1.0));
            {name}(shadertoy_result, shadertoy_pixel, vec3(0.0), shadertoy_ray)"
        ),
    }
}

/// Older toys have `mainSound(float time)`, without the sample's index.
fn takes_only_time(code: &[Token]) -> bool {
    let from_name = code.iter().skip_while(|token| !token.is("mainSound"));
    let mut separators = from_name.filter(|token| token.is(",") || token.is(")"));
    separators.next().is_some_and(|first| first.is(")"))
}
