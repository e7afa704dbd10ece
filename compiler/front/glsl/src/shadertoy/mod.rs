//! Supplies what Shadertoy puts around the text of a tab.
//!
//! ```glsl
//! precision highp float;                      // the header: `uniforms`, typed by `channels`
//! uniform float iTime;
//! float ring(vec2 p) { ... }                  // the Common tab: `tabs`
//! void mainImage(out vec4 c, vec2 p) { ... }  // the user's tab
//! void main() { ... mainImage(...); ... }     // the footer: `entry`
//! ```
//!
//! The preprocessor reads the footer after the user's text, since `mainImage` may be a macro. The
//! header is added to its result, since only that shows which uniforms are used.

mod channels;
mod entry;
mod tabs;
mod uniforms;

use std::rc::Rc;
pub use uniforms::predeclared;

use core_source::Span;
use preprocess::{Preprocessor, Token};

use crate::source::Preprocessed;
pub use channels::declare_channel;
pub use entry::{ENTRY_POINTS, find_entry};
use entry::{defines_main, footer};
pub use tabs::{is_shadertoy, join_tabs};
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

/// A toy that was ported to WebGL 1 has its own `main`, which writes `gl_FragColor`.
pub fn is_ported(tabs: &[&[Token]]) -> bool {
    let mut tokens = tabs.iter().copied().flatten();
    tabs.iter().any(|tab| defines_main(tab)) && tokens.any(|token| token.is("gl_FragColor"))
}

/// Shadertoy defines `HW_PERFORMANCE`: 0 on phones, 1 elsewhere. A toy may have defined it too.
pub fn predefine(preprocessor: &mut Preprocessor, tabs: &[&[Token]], span: Span) {
    const NAME: &str = "HW_PERFORMANCE";
    let defines_it = |[directive, name]: &[Token; 2]| directive.is("define") && name.is(NAME);
    let has_own = tabs.iter().any(|tab| tab.array_windows().any(defines_it));
    if !has_own && !preprocessor.is_defined(NAME) {
        preprocessor.define_number(NAME, "1", span);
    }
}

/// Once the `tabs` have been read, decides whether the unit is a toy, and gives it Shadertoy's
/// `main` unless it has its own.
pub fn add_footer(
    preprocessor: &mut Preprocessor,
    unit: &mut Preprocessed,
    tabs: &[&[Token]],
    has_version_line: bool,
) {
    // An entry point that is a macro is not in the output.
    let is_entry_macro =
        |token: &&Token| token.text.starts_with("main") && preprocessor.is_defined(&token.text);
    let macros: Vec<&Token> = tabs.iter().copied().flatten().filter(is_entry_macro).collect();
    let code = preprocessor.flush();
    let Some(entry) = find_entry(code.iter().chain(macros)) else { return };
    let has_main = defines_main(code);
    if has_main && has_version_line {
        // It is a whole shader, whatever its functions are called.
        return;
    }
    unit.toy = Some(entry.span);
    unit.language.webgl = true;
    if !has_main {
        let footer = footer(entry, code, &unit.language);
        preprocessor.run(&footer, unit);
    }
}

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

/// Gives each old lookup its new name, unless the toy defines the old one itself.
fn rename_old_lookups(source: &mut Preprocessed) {
    for (old, new) in OLD_LOOKUPS {
        let is_call = |[name, open]: &[Token; 2]| name.is(old) && open.is("(");
        let is_definition = |[result, name]: &[Token; 2]| name.is(old) && result.is("vec4");
        let pairs = || source.tokens.array_windows();
        if !pairs().any(is_call) || pairs().any(is_definition) {
            continue;
        }
        for token in Rc::make_mut(&mut source.tokens) {
            if token.is(old) {
                token.text = new.into();
            }
        }
    }
}
