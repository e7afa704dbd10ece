//! Writes a unit out again as one self-contained text for an OpenGL driver.
//!
//! Macros and includes are expanded, a Shadertoy image gets its `main`, and what only Vulkan spells is respelt or
//! dropped. Nothing is checked here: what OpenGL has no word for shows when the text is compiled.

use std::collections::BTreeMap;

use core_pipeline::{Api, Stage};
use core_source::SourceFile;
use strum::IntoEnumIterator;

use crate::extension::Extension::{self, *};
use crate::language::Language;
use crate::preprocess::Preprocessed;
use crate::token::{Token, TokenKind};
use crate::units::Units;
use crate::{Dialect, Options, Unit, Version, shadertoy};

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

/// `dialect` is that which the units compile in, and `constants` has the values of specialisation constants.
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

/// Blocks that have an instance name get `block_suffix`.
fn opengl_text(
    mut source: Preprocessed,
    written: &str,
    options: &Options,
    constants: &BTreeMap<u32, String>,
    block_suffix: &str,
) -> OpenGlText {
    shadertoy::add_header(&mut source);
    let Language { version, compatibility, api, .. } = source.language;
    let is_own = |token: &Token| token.span.file == source.end.file;
    let is_plain = api == Api::OpenGl
        && options.defines.is_empty()
        && source.toy.is_none()
        && source.tokens.iter().all(is_own);
    let is_needed =
        |it: &Extension| source.language.extensions.contains(*it) && !SPENT_EXTENSIONS.contains(it);
    let extensions: Vec<String> =
        Extension::iter().filter(is_needed).map(Extension::name).collect();
    let text = match is_plain {
        // Its comments and macros are worth keeping.
        true if source.has_version => written.to_owned(),
        true => format!("{}\n{written}", version.directive(compatibility)),
        false => {
            let mut tokens = respell(&source.tokens, constants);
            rename_blocks(&mut tokens, block_suffix);
            header(&source.language, &extensions) + &lay_out(&tokens)
        }
    };
    OpenGlText { text, version, compatibility, extensions }
}

impl Version {
    /// The `#version` line.
    pub fn directive(self, compatibility: bool) -> String {
        let profile = match self {
            Version { es: true, number: 300.. } => " es",
            Version { es: false, number: 150.. } if compatibility => " compatibility",
            _ => "",
        };
        format!("#version {}{profile}", self.number)
    }
}

fn header(language: &Language, extensions: &[String]) -> String {
    let mut lines = vec![language.version.directive(language.compatibility)];
    lines.extend(extensions.iter().map(|name| format!("#extension {name} : enable")));
    // Vulkan's default layouts, where OpenGL's leave the offsets to the driver.
    lines.extend(language.is_vulkan().then(|| "layout(std140) uniform;".to_owned()));
    lines.extend(
        (language.is_vulkan() && language.since(430, 310))
            .then(|| "layout(std430) buffer;".to_owned()),
    );
    lines.join("\n") + "\n"
}

fn respell(mut rest: &[Token], constants: &BTreeMap<u32, String>) -> Vec<Token> {
    let (mut tokens, mut constant) = (Vec::new(), None);
    let through = |rest: &[Token], end: &str| {
        rest.iter().position(|token| token.is(end)).map_or(rest.len(), |at| at + 1)
    };
    while let [token, ..] = rest {
        let mut length = 1;
        match (&*token.text, rest.get(1).map(|next| &*next.text), constant) {
            ("[", Some("["), _) => length = (through(rest, "]") + 1).min(rest.len()),
            ("layout", Some("("), _) => {
                length = closing_bracket(rest);
                let qualifiers: Vec<&[Token]> =
                    rest[2..length - 1].split(|token| token.is(",")).collect();
                constant =
                    qualifiers.iter().find_map(|qualifier| constants.get(&constant_id(qualifier)?));
                tokens.extend(layout(token, &qualifiers));
            }
            ("=", _, Some(value)) => {
                length = through(rest, ";") - 1;
                tokens.extend([token.clone(), token.replaced(TokenKind::Number, value)]);
                constant = None;
            }
            (text, ..) => {
                let respelt = RESPELT.iter().find(|(vulkan, _)| *vulkan == text);
                tokens.push(respelt.map_or_else(
                    || token.clone(),
                    |(_, opengl)| token.replaced(token.kind, opengl),
                ));
            }
        }
        rest = &rest[length..];
    }
    tokens
}

fn rename_blocks(tokens: &mut [Token], suffix: &str) {
    let mut name = None;
    for at in 2..tokens.len() {
        if tokens[at].is("{") && (tokens[at - 2].is("uniform") || tokens[at - 2].is("buffer")) {
            name = Some(at - 1);
        } else if tokens[at - 1].is("}")
            && let Some(name) = name.take().filter(|_| !tokens[at].is(";"))
        {
            tokens[name].text = format!("{}{suffix}", tokens[name].text).into();
        }
    }
}

/// The length of `layout(...)`.
fn closing_bracket(tokens: &[Token]) -> usize {
    let mut depth = 0;
    let closes = |token: &Token| {
        depth += i32::from(token.is("(")) - i32::from(token.is(")"));
        depth == 0 && token.is(")")
    };
    tokens.iter().position(closes).map_or(tokens.len(), |at| at + 1).max(3).min(tokens.len())
}

fn constant_id(qualifier: &[Token]) -> Option<u32> {
    let [name, _, id] = qualifier else { return None };
    id.text.parse().ok().filter(|_| name.is("constant_id"))
}

/// Without descriptor sets and specialisation. Push constants become a uniform block.
fn layout(keyword: &Token, qualifiers: &[&[Token]]) -> Option<Token> {
    let spell = |qualifier: &&[Token]| match &*qualifier.first()?.text {
        "set" | "constant_id" => None,
        "push_constant" => Some("std140".to_owned()),
        "std430"
            if qualifiers
                .iter()
                .any(|other| other.first().is_some_and(|name| name.is("push_constant"))) =>
        {
            None
        }
        _ => Some(qualifier.iter().map(|token| &*token.text).collect::<Vec<_>>().join(" ")),
    };
    let kept: Vec<String> = qualifiers.iter().filter_map(spell).collect();
    (!kept.is_empty())
        .then(|| keyword.replaced(TokenKind::Word, &format!("layout({})", kept.join(", "))))
}

/// A statement to a line, indented by its braces.
fn lay_out(tokens: &[Token]) -> String {
    let (mut text, mut braces, mut brackets, mut is_fresh_line) =
        (String::new(), 0usize, 0usize, true);
    for (at, token) in tokens.iter().enumerate() {
        braces = braces.saturating_sub(token.is("}").into());
        let before = tokens[..at].last();
        let may_touch = |other: &Token| ["(", ")", "[", "]", ".", ",", ";"].contains(&&*other.text);
        let touched = before
            .is_some_and(|it| (it.span.file, it.span.end) == (token.span.file, token.span.start));
        if is_fresh_line {
            text += &"    ".repeat(braces);
        } else if token.follows_space
            || !(touched || may_touch(token) || before.is_some_and(may_touch))
        {
            // Tokens from different macros must not run together.
            text.push(' ');
        }
        text += &token.text;
        braces += usize::from(token.is("{"));
        brackets = (brackets + usize::from(token.is("("))).saturating_sub(token.is(")").into());
        let is_last_of_line = token.is("{") || token.is(";") || token.is("}");
        is_fresh_line = is_last_of_line
            && brackets == 0
            && !(token.is("}") && goes_on(&tokens[at + 1..], braces));
        if is_fresh_line {
            text.push('\n');
        }
    }
    text
}

/// Whether what follows a closing brace belongs on its line: a semicolon, `else`, or a block's instance name.
fn goes_on(rest: &[Token], braces: usize) -> bool {
    let is = |at: usize, text: &str| rest.get(at).is_some_and(|token| token.is(text));
    is(0, ";") || is(0, "else") || (braces == 0 && (is(1, ";") || is(1, "[")))
}
