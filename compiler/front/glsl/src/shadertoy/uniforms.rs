//! Shadertoy's uniforms: which of them a toy needs, and their declarations.

use core_source::Span;
use hir::{NameKind, Predeclared};
use preprocess::{Token, TokenKind, tokenize_synthetic};

use crate::language::Language;

pub const CHANNELS: [&str; 4] = ["iChannel0", "iChannel1", "iChannel2", "iChannel3"];

/// The name of each channel's sampler type.
pub type ChannelTypes = [&'static str; 4];

/// Type, name and array size.
const VALUES: [(&str, &str, &str); 12] = [
    ("vec3", "iResolution", ""),
    ("float", "iTime", ""),
    ("float", "iGlobalTime", ""),
    ("float", "iTimeDelta", ""),
    ("float", "iGlobalDelta", ""),
    ("float", "iFrameRate", ""),
    ("int", "iFrame", ""),
    ("float", "iChannelTime", "[4]"),
    ("vec3", "iChannelResolution", "[4]"),
    ("vec4", "iMouse", ""),
    ("vec4", "iDate", ""),
    ("float", "iSampleRate", ""),
];

/// All of them, with each channel as it is by default.
pub fn predeclared() -> impl Iterator<Item = Predeclared> {
    let channels = CHANNELS.map(|name| ("sampler2D", name, ""));
    VALUES.into_iter().chain(channels).map(|(ty, name, size)| {
        Predeclared::new(name, NameKind::Variable, vec![format!("uniform {ty} {name}{size}")])
    })
}

/// The uniforms that a toy names and does not declare itself, each with its first mention.
pub struct Uniforms {
    used: Vec<Token>,
    /// What is blamed for the parts of the header that belong to no uniform.
    entry: Span,
}

fn is_uniform(token: &Token) -> bool {
    // Every token is asked, and the first letter spares nearly all of them the tables.
    token.text.starts_with('i')
        && (VALUES.iter().any(|(_, name, _)| token.is(name)) || CHANNELS.contains(&&*token.text))
}

impl Uniforms {
    pub fn used_in(tokens: &[Token], entry: Span) -> Uniforms {
        let declared = global_declarations(tokens);
        let mut used = Vec::<Token>::new();
        for token in tokens.iter().filter(|token| is_uniform(token)) {
            let is_first = used.iter().all(|earlier| earlier.text != token.text);
            if is_first && !declared.contains(&&*token.text) {
                used.push(token.clone());
            }
        }
        Uniforms { used, entry }
    }

    pub fn first_use(&self, name: &str) -> Option<Span> {
        self.used.iter().find(|token| token.is(name)).map(|token| token.span)
    }

    /// Vulkan has no loose uniforms, so there the values share a block at binding 0, and the
    /// channels follow it.
    pub fn header(&self, language: &Language, channel_types: ChannelTypes) -> Vec<Token> {
        let mut header = Vec::new();
        if language.is_es() {
            header = tokenize_synthetic("precision highp float; precision highp int;", self.entry);
        }
        if language.is_es() && language.since(130, 300) {
            header.extend(tokenize_synthetic("precision highp sampler3D;", self.entry));
        }
        let storage = if language.is_vulkan() { "" } else { "uniform" };
        let mut values = Vec::new();
        for (ty, name, size) in VALUES {
            if let Some(span) = self.first_use(name) {
                values.extend(tokenize_synthetic(&format!("{storage} {ty} {name}{size};"), span));
            }
        }
        if language.is_vulkan() && !values.is_empty() {
            header
                .extend(tokenize_synthetic("layout(binding = 0) uniform Shadertoy {", self.entry));
            values.extend(tokenize_synthetic("};", self.entry));
        }
        header.extend(values);
        for (index, (name, ty)) in CHANNELS.into_iter().zip(channel_types).enumerate() {
            let Some(span) = self.first_use(name) else { continue };
            let layout = if language.is_vulkan() {
                format!("layout(binding = {})", index + 1)
            } else {
                String::new()
            };
            header.extend(tokenize_synthetic(&format!("{layout} uniform {ty} {name};"), span));
        }
        header
    }
}

/// Those of Shadertoy's names that the text declares at global scope. A parameter, a local variable
/// or a structure's member of such a name only hides the uniform.
fn global_declarations(tokens: &[Token]) -> Vec<&str> {
    let mut declared = Vec::new();
    // For each open bracket, whether it is the brace of a uniform block, whose members are global.
    let mut open = Vec::new();
    for (at, token) in tokens.iter().enumerate().skip(1) {
        let before = &tokens[at - 1];
        match &*token.text {
            "{" => open.push(at >= 2 && tokens[at - 2].is("uniform")),
            "(" | "[" => open.push(false),
            "}" | ")" | "]" => {
                open.pop();
            }
            // Outside all brackets, or directly in a uniform block.
            name if matches!(open[..], [] | [true]) && is_uniform(token) => {
                let follows_type = before.kind == TokenKind::Word || before.is("]");
                if (follows_type || before.is(",")) && !declared.contains(&name) {
                    declared.push(name);
                }
            }
            _ => {}
        }
    }
    declared
}
