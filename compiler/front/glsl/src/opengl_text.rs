//! Writes a unit out again as one self-contained text for an OpenGL driver.
//!
//! Macros and includes are expanded, a Shadertoy image gets its `main`, and what only Vulkan spells
//! is respelt or dropped. Nothing is checked here: what OpenGL has no word for shows when the text
//! is compiled.

use std::collections::BTreeMap;

use core_pipeline::{Api, Stage};
use core_source::SourceFile;
use preprocess::{Token, TokenKind};
use strum::IntoEnumIterator;

use crate::api::{Dialect, Options, Unit};
use crate::extension::Extension::{self, *};
use crate::language::{Language, Version};
use crate::shadertoy;
use crate::source::Preprocessed;
use crate::units::Units;

/// Their work is done once the text is written.
const SPENT_EXTENSIONS: [Extension; 7] = [
    ARB_shading_language_include,
    ARB_texture_rectangle,
    EXT_control_flow_attributes,
    EXT_nonuniform_qualifier,
    GOOGLE_cpp_style_line_directive,
    GOOGLE_include_directive,
    KHR_vulkan_glsl,
];

/// Vulkan's word, and OpenGL's.
const RESPELT: [(&str, &str); 3] = [
    ("gl_VertexIndex", "gl_VertexID"),
    ("gl_InstanceIndex", "gl_InstanceID"),
    ("nonuniformEXT", ""),
];

pub struct OpenGlText {
    pub text: String,
    pub version: Version,
    /// It asks for the fixed-function built-ins.
    pub compatibility: bool,
    /// The names of the extensions that it enables.
    pub extensions: Vec<String>,
}

/// `dialect` is that which the units compile in, and `constants` has the values of specialisation
/// constants.
pub fn opengl_texts(
    files: &[SourceFile],
    units: &[Unit],
    options: &Options,
    dialect: Dialect,
    constants: &BTreeMap<u32, String>,
) -> Vec<(Stage, OpenGlText)> {
    let has_several_stages = units.iter().any(|unit| unit.stage != units[0].stage);
    let mut texts = Vec::new();
    for source in Units::preprocess(files, units, options, dialect).sources {
        let Preprocessed { stage, end, .. } = source;
        let unit = units
            .iter()
            .find(|unit| unit.file == end.file && (end.start as usize) <= unit.range.end);
        let written = unit.map_or("", |unit| &files[unit.file.index()].text[unit.range.clone()]);
        // OpenGL matches blocks across stages by name, and Vulkan does not.
        let needs_suffix = has_several_stages && dialect.api == Api::Vulkan;
        let block_suffix = if needs_suffix { format!("_{stage}") } else { String::new() };
        texts.push((stage, opengl_text(source, written, options, constants, &block_suffix)));
    }
    texts
}

/// `written` is the unit's own text. Blocks that have an instance name get `block_suffix`.
fn opengl_text(
    mut source: Preprocessed,
    written: &str,
    options: &Options,
    constants: &BTreeMap<u32, String>,
    block_suffix: &str,
) -> OpenGlText {
    shadertoy::add_header(&mut source);
    let Language { version, compatibility, api, extensions, .. } = source.language;
    let is_needed = |it: &Extension| extensions.contains(*it) && !SPENT_EXTENSIONS.contains(it);
    let extensions: Vec<String> =
        Extension::iter().filter(is_needed).map(Extension::name).collect();
    // A text that a driver can take as it is keeps its comments and macros.
    let is_self_contained = api == Api::OpenGl
        && options.defines.is_empty()
        && source.toy.is_none()
        && source.tokens.iter().all(|token| token.span.file == source.end.file);
    let text = if !is_self_contained {
        let mut tokens = respell(&source.tokens, constants);
        rename_blocks(&mut tokens, block_suffix);
        header(&source.language, &extensions) + &lay_out(&tokens)
    } else if source.has_version {
        written.to_owned()
    } else {
        format!("{}\n{written}", version.directive(compatibility))
    };
    OpenGlText { text, version, compatibility, extensions }
}

fn header(language: &Language, extensions: &[String]) -> String {
    let mut text = language.version.directive(language.compatibility) + "\n";
    for name in extensions {
        text += &format!("#extension {name} : enable\n");
    }
    // Vulkan's default layouts, where OpenGL's leave the offsets to the driver.
    if language.is_vulkan() {
        text += "layout(std140) uniform;\n";
        if language.since(430, 310) {
            text += "layout(std430) buffer;\n";
        }
    }
    text
}

/// Drops attributes, rewrites layouts and Vulkan's words, and gives specialisation constants their
/// values.
fn respell(mut rest: &[Token], constants: &BTreeMap<u32, String>) -> Vec<Token> {
    let mut tokens = Vec::new();
    // The value for the declaration being read, if its layout had a `constant_id` that has one.
    let mut constant: Option<&String> = None;
    while let [token, after @ ..] = rest {
        let is_followed_by = |text| after.first().is_some_and(|next| next.is(text));
        let mut length = 1;
        if token.is("[") && is_followed_by("[") {
            length = (length_through(rest, "]") + 1).min(rest.len());
        } else if token.is("layout") && is_followed_by("(") {
            length = layout_length(rest);
            let qualifiers: Vec<&[Token]> =
                rest[2..length - 1].split(|token| token.is(",")).collect();
            constant =
                qualifiers.iter().find_map(|qualifier| constants.get(&constant_id(qualifier)?));
            if let Some(layout) = opengl_layout(&qualifiers) {
                tokens.push(token.replaced(TokenKind::Word, &layout));
            }
        } else if token.is("=")
            && let Some(value) = constant.take()
        {
            // The old value goes, and the semicolon stays.
            length = length_through(rest, ";") - 1;
            tokens.push(token.clone());
            tokens.push(token.replaced(TokenKind::Number, value));
        } else if let Some((_, opengl)) = RESPELT.iter().find(|(vulkan, _)| token.is(vulkan)) {
            tokens.push(token.replaced(token.kind, opengl));
        } else {
            tokens.push(token.clone());
        }
        rest = &rest[length..];
    }
    tokens
}

/// The number of tokens up to and including the first `end`.
fn length_through(tokens: &[Token], end: &str) -> usize {
    tokens.iter().position(|token| token.is(end)).map_or(tokens.len(), |at| at + 1)
}

/// Turns `uniform Name { ... } instance;` into `uniform Name_suffix { ... } instance;`.
fn rename_blocks(tokens: &mut [Token], suffix: &str) {
    let mut name_at = None;
    for at in 2..tokens.len() {
        if tokens[at].is("{") && (tokens[at - 2].is("uniform") || tokens[at - 2].is("buffer")) {
            name_at = Some(at - 1);
        } else if tokens[at - 1].is("}")
            && let Some(name_at) = name_at.take()
            && !tokens[at].is(";")
        {
            let name = &mut tokens[name_at];
            name.text = format!("{}{suffix}", name.text).into();
        }
    }
}

/// The number of tokens in the `layout(...)` that `tokens` start with.
fn layout_length(tokens: &[Token]) -> usize {
    let mut open = 0;
    for (at, token) in tokens.iter().enumerate() {
        match &*token.text {
            "(" => open += 1,
            ")" if open == 1 => return at + 1,
            ")" => open -= 1,
            _ => {}
        }
    }
    tokens.len()
}

fn constant_id(qualifier: &[Token]) -> Option<u32> {
    match qualifier {
        [name, _equals, id] if name.is("constant_id") => id.text.parse().ok(),
        _ => None,
    }
}

/// A layout without descriptor sets and specialisation, if anything is left of it. Push constants
/// become a uniform block.
fn opengl_layout(qualifiers: &[&[Token]]) -> Option<String> {
    let mut names = qualifiers.iter().filter_map(|qualifier| qualifier.first());
    let is_push_constant = names.any(|name| name.is("push_constant"));
    let mut kept = Vec::new();
    for qualifier in qualifiers {
        let words: Vec<&str> = qualifier.iter().map(|token| &*token.text).collect();
        match words[..] {
            [] | ["set" | "constant_id", ..] => {}
            ["std430", ..] if is_push_constant => {}
            ["push_constant", ..] => kept.push("std140".to_owned()),
            _ => kept.push(words.join(" ")),
        }
    }
    if kept.is_empty() { None } else { Some(format!("layout({})", kept.join(", "))) }
}

/// A statement to a line, indented by its braces.
fn lay_out(tokens: &[Token]) -> String {
    let mut text = String::new();
    let mut braces = 0usize;
    let mut brackets = 0usize;
    let mut is_fresh_line = true;
    for (at, token) in tokens.iter().enumerate() {
        if token.is("}") {
            braces = braces.saturating_sub(1);
        }
        if is_fresh_line {
            text += &"    ".repeat(braces);
        } else if needs_space(&tokens[at - 1], token) {
            text.push(' ');
        }
        text += &token.text;
        match &*token.text {
            "{" => braces += 1,
            "(" => brackets += 1,
            ")" => brackets = brackets.saturating_sub(1),
            _ => {}
        }
        let ends_statement = match &*token.text {
            "{" | ";" => true,
            "}" => !goes_on(&tokens[at + 1..], braces),
            _ => false,
        };
        // The semicolons in the header of a `for` end no line.
        is_fresh_line = ends_statement && brackets == 0;
        if is_fresh_line {
            text.push('\n');
        }
    }
    text
}

/// Spaces stay as they were written, but tokens from different macros must not run together.
fn needs_space(before: &Token, token: &Token) -> bool {
    let may_touch = |it: &Token| matches!(&*it.text, "(" | ")" | "[" | "]" | "." | "," | ";");
    let touched = before.span.file == token.span.file && before.span.end == token.span.start;
    token.follows_space || !(touched || may_touch(before) || may_touch(token))
}

/// Whether what follows a closing brace belongs on its line: a semicolon, `else`, or a block's
/// instance name.
fn goes_on(rest: &[Token], braces: usize) -> bool {
    let is = |at: usize, text: &str| rest.get(at).is_some_and(|token| token.is(text));
    is(0, ";") || is(0, "else") || (braces == 0 && (is(1, ";") || is(1, "[")))
}
