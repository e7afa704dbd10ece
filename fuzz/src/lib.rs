//! What the fuzz targets share. Input that a parser accepts goes on through the compiler, since no part may panic.

pub mod mutate;

use shaderscope::{
    DumpRequest, Family, IrKind, Language, Options, Report, Request, Severity, Source, Target,
};

/// The input's length picks among `choices`, so that any ordinary file is a seed as it stands.
pub fn pick<T: Copy>(choices: &[T], data: &[u8]) -> T {
    choices[data.len() % choices.len()]
}

/// The bytes as a text in this language, whatever it looks like.
pub fn source(language: Language, data: &[u8]) -> Source {
    Source { language: Some(language), ..Source::text("input", String::from_utf8_lossy(data)) }
}

/// Compiles with every listing that the page shows, and insists on code or a reason.
pub fn compile(sources: Vec<Source>, target: Target, options: Options) -> Report {
    let kinds = [IrKind::Spirv, IrKind::Nir, IrKind::Aco, IrKind::Clauses, IrKind::Isa];
    let dumps = kinds.map(|kind| DumpRequest::new(target, kind)).into();
    let report = shaderscope::explore(&Request {
        sources,
        targets: vec![target],
        options,
        dumps,
        ..Request::default()
    });
    for chip in &report.targets {
        assert!(
            !chip.executables.is_empty() || !chip.diagnostics.is_empty(),
            "neither code nor a reason"
        );
    }
    report
}

/// For GLSL, which the front end checks in full: whatever it accepts must satisfy every validator.
pub fn compile_and_validate(source: Source, target: Target) -> Report {
    let report = compile(vec![source], target, Options { validate: true, ..Options::default() });
    for diagnostic in report.targets.iter().flat_map(|chip| &chip.diagnostics) {
        assert_ne!(diagnostic.severity, Severity::Invalid, "{diagnostic}");
    }
    report
}

/// Lists the bytes as machine code for every chip of a family.
pub fn disassemble(family: Family, data: &[u8]) {
    let (words, spare) = data.split_at(data.len() / 4 * 4);
    for target in Target::ALL.into_iter().filter(|target| target.family() == family) {
        let wave_size = if target.has_wave32() { pick(&[64, 32], spare) } else { 64 };
        if let Ok(listing) = shaderscope::disassemble(words, target, wave_size) {
            std::hint::black_box(listing.to_string());
        }
    }
}
