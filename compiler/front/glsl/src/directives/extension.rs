//! `#extension NAME : BEHAVIOUR`

use core_source::Span;
use features::REFUSED;
use preprocess::{Preprocessor, Report, Token};
use strum::IntoEnumIterator;

use crate::extension::{Extension, ExtensionSet};
use crate::source::Preprocessed;

pub fn obey(
    unit: &mut Preprocessed,
    directive: &Token,
    rest: &[Token],
    preprocessor: &mut Preprocessor,
) {
    let position = preprocessor.flush().len();
    let report = &mut *preprocessor.report;
    let language = &mut unit.language;
    let follows_code = position > 0;
    // Browsers take it anywhere in WebGL 1, since libraries put their own lines before the user's.
    let may_follow_code = !language.is_es() || (language.webgl && !unit.has_version);
    if follows_code && !may_follow_code {
        unit.late_extension.get_or_insert(directive.span);
    }
    let changes = &mut unit.extension_changes;
    let (last_position, mut extensions) = changes[changes.len() - 1];
    apply(&mut extensions, language.is_es(), directive.span, rest, report);
    if last_position == position {
        changes.pop();
    }
    changes.push((position, extensions));
    // The checker has one set for the whole unit, so what earlier code may have used stays on.
    language.extensions =
        if follows_code { language.extensions.union(extensions) } else { extensions };
}

fn apply(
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
        let message = "the behaviour must be `require`, `enable`, `warn` or `disable`";
        return report.error(behaviour.span, message);
    }
    if name.is("all") {
        return apply_to_all(extensions, es, behaviour, report);
    }
    let extension = Extension::from_name(&name.text).filter(|extension| extension.exists_in(es));
    match extension {
        Some(extension) if behaviour.is("disable") => extensions.remove(extension),
        Some(extension) => extensions.insert(extension),
        None if behaviour.is("disable") => {}
        None => report_unsupported(name, behaviour.is("require"), report),
    }
}

fn apply_to_all(extensions: &mut ExtensionSet, es: bool, behaviour: &Token, report: &mut Report) {
    if behaviour.is("require") || behaviour.is("enable") {
        return report.error(behaviour.span, "`all` can only be set to `warn` or `disable`");
    }
    for extension in Extension::iter().filter(|extension| extension.exists_in(es)) {
        if behaviour.is("disable") {
            extensions.remove(extension);
        } else if !extension.is_vulkan_only() {
            // `all : warn` must not make a shader Vulkan's.
            extensions.insert(extension);
        }
    }
}

fn report_unsupported(name: &Token, is_required: bool, report: &mut Report) {
    let message = format!("the extension `{}` is not supported", name.text);
    if let Some(refused) = REFUSED.iter().find(|refused| name.text.contains(refused.glsl_part)) {
        report.error(name.span, format!("{message}: this compiler has no {}", refused.name));
    } else if is_required {
        let names: Vec<String> = Extension::iter().map(Extension::name).collect();
        report.unknown(name.span, message, &name.text, names.iter().map(String::as_str));
    } else {
        report.warning(name.span, message);
    }
}
