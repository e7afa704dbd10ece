//! Supplies what Shadertoy puts around the text of a tab.
//!
//! ```glsl
//! precision highp float;                        // the header: `uniforms`, with types from `channels`
//! uniform float iTime;
//! float ring(vec2 p) { ... }                    // the Common tab: `tabs`
//! void mainImage(out vec4 c, vec2 p) { ... }    // the user's tab
//! void main() { ... mainImage(...); ... }       // the footer: `entry`
//! ```
//!
//! The preprocessor reads the footer after the user's text, since `mainImage` may be a macro. The header is added to
//! its result, since only that shows which uniforms are used.

mod channels;
mod entry;
mod tabs;
mod uniforms;

pub use entry::{ENTRY_POINTS, defines_main, find_entry, footer};
pub use tabs::{is_shadertoy, join_tabs};

use crate::preprocess::Preprocessed;
use crate::token::Token;
use uniforms::Uniforms;

/// Toys from before Shadertoy moved to WebGL 2 call these.
const OLD_LOOKUPS: [(&str, &str); 8] = [
    ("texture2D", "texture"),
    ("textureCube", "texture"),
    ("texture2DProj", "textureProj"),
    ("texture2DLod", "textureLod"),
    ("texture2DLodEXT", "textureLod"),
    ("textureCubeLodEXT", "textureLod"),
    ("texture2DGradEXT", "textureGrad"),
    ("textureCubeGradEXT", "textureGrad"),
];

/// Puts the header before a toy. Any other source stays as it is.
pub fn add_header(source: &mut Preprocessed) {
    let Some(entry) = source.toy else { return };
    if source.language.since(130, 300) {
        rename_old_lookups(source);
    }
    let uniforms = Uniforms::used_in(&source.tokens, entry);
    let channels = channels::infer(source, &uniforms);
    source.prepend(uniforms.header(&source.language, channels));
}

fn rename_old_lookups(source: &mut Preprocessed) {
    for (old, new) in OLD_LOOKUPS {
        let is_call = |[name, open]: &[Token; 2]| name.is(old) && open.is("(");
        let is_definition = |[result, name]: &[Token; 2]| name.is(old) && result.is("vec4");
        if !source.tokens.array_windows().any(is_call)
            || source.tokens.array_windows().any(is_definition)
        {
            continue;
        }
        for token in
            std::rc::Rc::make_mut(&mut source.tokens).iter_mut().filter(|token| token.is(old))
        {
            token.text = new.into();
        }
    }
}
