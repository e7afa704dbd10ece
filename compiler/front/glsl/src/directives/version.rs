//! `#version`, and the macros that follow from it.

use core_pipeline::Api;
use core_source::Span;
use preprocess::{Report, Token, lines};
use strum::IntoEnumIterator;

use crate::api::{Dialect, Options};
use crate::extension::{Extension, ExtensionSet};
use crate::gate::NEVER;
use crate::language::{Language, Version};

/// What a unit with a wrong `#version` is taken for.
const NEWEST: Version = Version { number: 460, es: false };

/// The `#version` line, from that word on, and the tokens after it.
pub fn split_off(tokens: &[Token]) -> (Option<&[Token]>, &[Token]) {
    let first_line = lines(tokens).next().unwrap_or_default();
    match first_line {
        [hash, word, ..] if hash.is("#") && word.is("version") => {
            (Some(&first_line[1..]), &tokens[first_line.len()..])
        }
        _ => (None, tokens),
    }
}

pub fn read_language(
    line: Option<&[Token]>,
    dialect: Dialect,
    options: &Options,
    report: &mut Report,
) -> Language {
    let Dialect { api, default_version } = dialect;
    let (version, asks_compatibility) = match line {
        Some([word, rest @ ..]) => {
            let version = parse_version(word.span, rest, report).unwrap_or(NEWEST);
            (version, rest.get(1).is_some_and(|profile| profile.is("compatibility")))
        }
        _ => (default_version, options.shader_test),
    };
    // Mesa's compatibility contexts keep the fixed-function built-ins in 1.40, which has no
    // profiles yet.
    let by_default = version.number < 140 || (version.number == 140 && options.shader_test);
    let compatibility = !version.es && api != Api::Vulkan && (by_default || asks_compatibility);
    let mut extensions = ExtensionSet::default();
    if !version.es {
        // Desktop GLSL has this one without being asked.
        extensions.insert(Extension::ARB_texture_rectangle);
    }
    let webgl = matches!(version, Version::WEBGL_1 | Version::WEBGL_2) && !options.shader_test;
    Language { version, api, compatibility, webgl, extensions }
}

/// Whether a text with no `#version` looks like WebGL 1: it gives a precision to its interface, or
/// names an extension that only ES has.
pub fn hints_at_es(tokens: &[Token]) -> bool {
    tokens.array_windows().any(|[before, word]| match &*before.text {
        "precision" | "attribute" | "varying" | "uniform" => {
            matches!(&*word.text, "lowp" | "mediump" | "highp")
        }
        "extension" => word.text.starts_with("GL_OES_") || word.is("GL_EXT_shader_texture_lod"),
        _ => false,
    })
}

/// Takes the tokens after `#version`.
fn parse_version(span: Span, tokens: &[Token], report: &mut Report) -> Option<Version> {
    let (number, profile) = match tokens {
        [number] => (number, None),
        [number, profile] => (number, Some(profile)),
        _ => {
            let message =
                "`#version` takes a number and perhaps a profile, as in `#version 330 core`";
            report.error(span, message);
            return None;
        }
    };
    let es = number.is("100") || profile.is_some_and(|profile| profile.is("es"));
    let version = Version { number: number.text.parse().unwrap_or(0), es };
    if !version.exists() {
        let in_other_family = Version { es: !es, ..version };
        let help = if !in_other_family.exists() {
            "the versions are 110 to 150, 330, 400 to 460, 100, and 300 es to 320 es"
        } else if es {
            "this version takes no `es` after it"
        } else {
            "this version needs `es` after it"
        };
        let message = format!("there is no such GLSL version as `{}`", number.text);
        report.error_with_help(number.span, message, help);
        return None;
    }
    if let Some(profile) = profile {
        if version.number < 150 {
            report.error(profile.span, format!("{version} takes no profile"));
        } else if !matches!(&*profile.text, "core" | "compatibility" | "es") {
            report.error(profile.span, "the profile must be `core`, `compatibility` or `es`");
        }
    }
    Some(version)
}

pub fn predefined_macros(language: &Language) -> Vec<(String, String)> {
    let mut macros = vec![("__VERSION__".to_owned(), language.version.number.to_string())];
    if language.is_vulkan() {
        macros.push(("VULKAN".to_owned(), "100".to_owned()));
    }
    let has_profiles = language.since(150, NEVER);
    let flags = [
        ("GL_ES", language.is_es()),
        ("GL_FRAGMENT_PRECISION_HIGH", language.since(130, 100)),
        ("GL_core_profile", has_profiles),
        ("GL_compatibility_profile", has_profiles && language.compatibility),
    ];
    for (name, holds) in flags {
        if holds {
            macros.push((name.to_owned(), "1".to_owned()));
        }
    }
    // An extension's macro says that it can be enabled, and not that it is.
    for extension in Extension::iter().filter(|extension| extension.exists_in(language.is_es())) {
        macros.push((extension.name(), "1".to_owned()));
    }
    macros
}
