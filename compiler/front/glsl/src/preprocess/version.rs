//! `#version`, `#extension`, and the macros that they predefine.

use core_pipeline::Api;
use core_source::Span;
use strum::IntoEnumIterator;

use crate::extension::{Extension, ExtensionSet, VULKAN_ONLY};
use crate::language::{Language, Version};
use crate::report::Report;
use crate::token::Token;
use crate::{Dialect, Options};

/// Parts of the names of extensions for whole kinds of shader that we do not compile.
const REFUSED: [(&str, &str); 3] = [
    ("_ray_tracing", "ray tracing"),
    ("_ray_query", "ray tracing"),
    ("_mesh_shader", "mesh shading"),
];

/// The `#version` line, from that word on, and the tokens after it.
pub fn split_off(tokens: &[Token]) -> (Option<&[Token]>, &[Token]) {
    let first_line = tokens.chunk_by(|_, next| !next.starts_line).next().unwrap_or_default();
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
            let version = parse_version(word.span, rest, report)
                .unwrap_or(Version { number: 460, es: false });
            (version, rest.get(1).is_some_and(|profile| profile.is("compatibility")))
        }
        _ => (default_version, options.shader_test),
    };
    // Mesa's compatibility contexts keep the fixed-function built-ins in 1.40, which has no profiles yet.
    let by_default = version.number < 140 || (version.number == 140 && options.shader_test);
    let compatibility = !version.es && api != Api::Vulkan && (by_default || asks_compatibility);
    let mut extensions = ExtensionSet::default();
    if !version.es {
        extensions.insert(Extension::ARB_texture_rectangle);
    }
    let webgl = matches!(version, Version::WEBGL_1 | Version::WEBGL_2) && !options.shader_test;
    Language { version, api, compatibility, webgl, extensions }
}

/// Whether a text with no `#version` looks like WebGL 1: it gives a precision to its interface, or names an extension
/// that only ES has.
pub fn hints_at_es(tokens: &[Token]) -> bool {
    tokens.array_windows().any(|[before, word]| match &*before.text {
        "precision" | "attribute" | "varying" | "uniform" => {
            matches!(&*word.text, "lowp" | "mediump" | "highp")
        }
        "extension" => word.text.starts_with("GL_OES_") || word.is("GL_EXT_shader_texture_lod"),
        _ => false,
    })
}

fn parse_version(span: Span, tokens: &[Token], report: &mut Report) -> Option<Version> {
    let Some((number, profile)) = tokens.split_first().filter(|(_, profile)| profile.len() <= 1)
    else {
        report.error(
            span,
            "`#version` takes a number and perhaps a profile, as in `#version 330 core`",
        );
        return None;
    };
    let profile = profile.first();
    let es = number.is("100") || profile.is_some_and(|profile| profile.is("es"));
    let version = Version { number: number.text.parse().unwrap_or(0), es };
    if !version.exists() {
        let advice = match (Version { es: !es, ..version }).exists() {
            true if es => "this version takes no `es` after it",
            true => "this version needs `es` after it",
            false => "the versions are 110 to 150, 330, 400 to 460, 100, and 300 es to 320 es",
        };
        report.error_with_help(
            number.span,
            format!("there is no such GLSL version as `{}`", number.text),
            advice,
        );
        return None;
    }
    match profile {
        Some(profile) if version.number < 150 => {
            report.error(profile.span, format!("{version} takes no profile"))
        }
        Some(profile) if !matches!(&*profile.text, "core" | "compatibility" | "es") => {
            report.error(profile.span, "the profile must be `core`, `compatibility` or `es`");
        }
        _ => {}
    }
    Some(version)
}

pub fn predefined_macros(language: &Language) -> Vec<(String, String)> {
    let has_profile = language.since(150, crate::language::NEVER);
    let flags = [
        ("GL_ES", language.is_es()),
        ("GL_FRAGMENT_PRECISION_HIGH", language.since(130, 100)),
        ("GL_core_profile", has_profile),
        ("GL_compatibility_profile", has_profile && language.compatibility),
    ];
    let flags = flags.into_iter().filter(|flag| flag.1).map(|flag| flag.0.to_owned());
    let extensions = Extension::iter()
        .filter(|extension| extension.exists_in(language.is_es()))
        .map(Extension::name);
    let mut macros: Vec<_> = flags.chain(extensions).map(|name| (name, "1".to_owned())).collect();
    macros.push(("__VERSION__".into(), language.version.number.to_string()));
    macros.push(("__FILE__".into(), "0".into()));
    macros.extend(language.is_vulkan().then(|| ("VULKAN".into(), "100".into())));
    macros
}

/// Takes the tokens after `#extension`.
pub fn apply_extension(
    extensions: &mut ExtensionSet,
    es: bool,
    span: Span,
    tokens: &[Token],
    report: &mut Report,
) {
    let (name, behaviour) = match tokens {
        [name, colon, behaviour] if colon.is(":") => (name, behaviour),
        _ => return report.error(span, "write this as `#extension NAME : enable`"),
    };
    if !matches!(&*behaviour.text, "require" | "enable" | "warn" | "disable") {
        return report.error(
            behaviour.span,
            "the behaviour must be `require`, `enable`, `warn` or `disable`",
        );
    }
    let exists = |extension: &Extension| extension.exists_in(es);
    let named: Vec<Extension> = if name.is("all") {
        if behaviour.is("require") || behaviour.is("enable") {
            return report.error(behaviour.span, "`all` can only be set to `warn` or `disable`");
        }
        // `all : warn` does not make a shader Vulkan's.
        Extension::iter()
            .filter(exists)
            .filter(|it| behaviour.is("disable") || !VULKAN_ONLY.contains(it))
            .collect()
    } else {
        Extension::from_name(&name.text).filter(exists).into_iter().collect()
    };
    if named.is_empty() && !behaviour.is("disable") {
        report_unsupported(name, behaviour.is("require"), report);
    }
    for extension in named {
        if behaviour.is("disable") {
            extensions.remove(extension)
        } else {
            extensions.insert(extension)
        }
    }
}

fn report_unsupported(name: &Token, required: bool, report: &mut Report) {
    let message = format!("the extension `{}` is not supported", name.text);
    if let Some((_, feature)) = REFUSED.iter().find(|(part, _)| name.text.contains(part)) {
        report.error(name.span, format!("{message}: this compiler has no {feature}"));
    } else if required {
        let names: Vec<String> = Extension::iter().map(Extension::name).collect();
        report.unknown(name.span, message, &name.text, names.iter().map(String::as_str));
    } else {
        report.warning(name.span, message);
    }
}
