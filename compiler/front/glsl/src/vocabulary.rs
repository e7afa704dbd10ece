//! Lists the keywords and built-ins that one shader has, from the tables that the checker reads.

use core_pipeline::Stage;
use core_source::SourceFile;
use hir::{Mode, NameKind, Predeclared, Signature};

use crate::api::{Options, Unit};
use crate::builtin::variables::VARIABLES;
use crate::builtin::{self, functions};
use crate::language::Language;
use crate::syntax::keywords::{self, Word};
use crate::type_names::{self, builtin_type, spell};
use crate::{dialect, shadertoy};

/// A texture or image function has overloads for dozens of types. These stand for them.
const USUAL_IMAGES: [&str; 5] =
    ["sampler2D", "samplerCube", "sampler3D", "sampler2DShadow", "image2D"];

/// The `wanted` names that the unit's version, extensions and stage give it.
pub fn predeclared(
    files: &[SourceFile],
    unit: Unit,
    wanted: &dyn Fn(&str) -> bool,
) -> Vec<Predeclared> {
    let stage = unit.stage;
    let units = [unit];
    let options = Options::default();
    let (units, api) = dialect::preprocess_and_infer(files, &units, &options);
    let units = units.for_api(api.unwrap_or_default());
    let Some(source) = units.sources.first() else { return Vec::new() };
    let language = &source.language;

    let mut found = Vec::new();
    let words = keywords::all().map(str::to_owned).chain(type_names::candidates());
    for word in words.filter(|word| wanted(word)) {
        match keywords::classify(&word, language) {
            Word::Keyword => found.push(Predeclared::new(&word, NameKind::Keyword, Vec::new())),
            Word::Type(_) => found.push(Predeclared::new(&word, NameKind::Type, Vec::new())),
            Word::Identifier | Word::Reserved(_) => {}
        }
    }

    let names = functions::names().chain(builtin::image_function_names()).map(str::to_owned);
    for name in names.chain(functions::scan_names()).filter(|name| wanted(name)) {
        let is_listed = found.iter().any(|known| known.name == name);
        let forms = if is_listed { Vec::new() } else { function_forms(&name, language, stage) };
        if !forms.is_empty() {
            found.push(Predeclared::new(&name, NameKind::Function, forms));
        }
    }

    for variable in VARIABLES.iter().filter(|it| wanted(it.name) && language.has(it.gate)) {
        let direction = match (variable.writes.includes(stage), variable.reads.includes(stage)) {
            (true, _) => "out",
            (false, true) => "in",
            (false, false) => continue,
        };
        let form = format!("{direction} {} {}", variable.ty, variable.name);
        found.push(Predeclared::new(variable.name, NameKind::Variable, vec![form]));
    }

    // The Common tab has no entry point by which it could be known.
    if files.iter().any(|file| shadertoy::is_shadertoy(&file.text)) {
        found.extend(shadertoy::predeclared().filter(|uniform| wanted(&uniform.name)));
    }
    found
}

fn function_forms(name: &str, language: &Language, stage: Stage) -> Vec<String> {
    let images = USUAL_IMAGES.into_iter().filter_map(builtin_type).map(|image| Some(image.ty));
    let mut forms = Vec::new();
    for first in [None].into_iter().chain(images) {
        for overload in builtin::overloads(name, first.as_ref(), language, stage) {
            if overload.is_available(language, stage) {
                forms.push(declaration(name, &overload.signature));
            }
        }
    }
    forms
}

/// "vec2 modf(vec2, out vec2)"
fn declaration(name: &str, signature: &Signature) -> String {
    let parameter = |(ty, mode): &(_, Mode)| {
        let qualifier = match mode {
            Mode::In => "",
            Mode::Out => "out ",
            Mode::InOut | Mode::InPlace => "inout ",
            Mode::Constant => "const ",
        };
        format!("{qualifier}{}", spell(ty))
    };
    let parameters: Vec<String> = signature.parameters.iter().map(parameter).collect();
    format!("{} {name}({})", spell(&signature.result), parameters.join(", "))
}
