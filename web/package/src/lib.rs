//! The npm package: the compiler behind one typed function.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use shaderscope::{
    Content, Diagnostic, DumpRequest, Executable, IrKind, Options, Part, Request, Severity, Source, SourceFile, Target,
};
use wasm_bindgen::prelude::*;

/// Compiling is mostly small allocations, which the standard allocator for wasm is slow at.
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = include_str!("types.d.ts");

#[derive(Deserialize)]
struct File {
    name: String,
    content: FileContent,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum FileContent {
    Text(String),
    Bytes(ByteBuf),
}

impl File {
    fn open(self) -> Result<Source, Diagnostic> {
        let bytes = match self.content {
            FileContent::Text(text) => text.into_bytes(),
            FileContent::Bytes(bytes) => bytes.into_vec(),
        };
        shaderscope::open_file(&self.name, bytes)
    }
}

#[derive(Serialize)]
struct Output {
    executables: Vec<Program>,
    diagnostics: Vec<Message>,
}

#[derive(Serialize)]
struct Program {
    stages: Vec<Part>,
    wave_size: u8,
    asm: String,
    code: ByteBuf,
    stats: BTreeMap<String, u32>,
}

#[derive(Serialize)]
struct Message {
    severity: Severity,
    message: String,
    help: Option<String>,
    file: Option<String>,
    line: Option<u32>,
    column: Option<u32>,
}

/// Compiles the stages of one pipeline for one chip.
#[wasm_bindgen(unchecked_return_type = "Output")]
pub fn compile(
    #[wasm_bindgen(unchecked_param_type = "File[]")] files: JsValue,
    #[wasm_bindgen(unchecked_param_type = "Target")] target: &str,
    #[wasm_bindgen(unchecked_optional_param_type = "Options")] options: JsValue,
) -> Result<JsValue, JsError> {
    let target = target.parse().map_err(|_| JsError::new(&format!("there is no target `{target}`")))?;
    let options: Option<Options> = serde_wasm_bindgen::from_value(options)?;
    let output = compile_files(serde_wasm_bindgen::from_value(files)?, target, options.unwrap_or_default());
    Ok(output.serialize(&serde_wasm_bindgen::Serializer::new().serialize_maps_as_objects(true))?)
}

fn compile_files(files: Vec<File>, target: Target, options: Options) -> Output {
    let sources = files.into_iter().map(File::open).collect();
    let sources: Vec<Source> = match sources {
        Ok(sources) => sources,
        Err(refusal) => return Output { executables: Vec::new(), diagnostics: vec![message(refusal, &[])] },
    };
    let dumps = vec![DumpRequest { target, kind: IrKind::Isa, stage: None, after: None }];
    let request = Request { sources, targets: vec![target], options, dumps, ..Request::default() };
    let report = shaderscope::explore(&request);

    let (mut executables, mut diagnostics) = (Vec::new(), report.diagnostics);
    for chip in report.targets {
        executables.extend(chip.executables);
        diagnostics.extend(chip.diagnostics);
    }
    let listings = report.dumps.iter().flatten().map(|dump| dump.listing.to_string());
    Output {
        executables: executables.into_iter().zip(listings).map(program).collect(),
        diagnostics: diagnostics.into_iter().map(|diagnostic| message(diagnostic, &request.sources)).collect(),
    }
}

fn program((executable, asm): (Executable, String)) -> Program {
    let stats = executable.stats.figures.into_iter().map(|stat| (stat.name.into_owned(), stat.value)).collect();
    Program { stages: executable.parts, wave_size: executable.wave_size, asm, code: executable.code.into(), stats }
}

fn message(Diagnostic { severity, message, help, span, .. }: Diagnostic, sources: &[Source]) -> Message {
    let source = span.and_then(|span| sources.get(span.file.index()));
    let position = source.zip(span).and_then(|(source, span)| match &source.content {
        Content::Text(text) => Some(SourceFile::new(&source.name, text).position(span.start)),
        Content::Binary(_) => None,
    });
    let file = source.map(|source| source.name.clone());
    Message { severity, message, help, file, line: position.map(|at| at.line), column: position.map(|at| at.column) }
}

#[cfg(test)]
mod tests {
    use wasm_bindgen_test::wasm_bindgen_test;

    use super::*;

    fn compile_fragment(body: &str, target: Target) -> Output {
        let text = format!(
            "#version 450\nlayout(location = 0) in float x; layout(location = 0) out float y;\nvoid main() {{ {body} }}"
        );
        compile_files(
            vec![File { name: "a.frag".into(), content: FileContent::Text(text) }],
            target,
            Options::default(),
        )
    }

    #[wasm_bindgen_test]
    fn every_chip_compiles_in_wasm() {
        for target in Target::ALL {
            let output = compile_fragment("y = sin(x);", target);
            assert!(output.executables.iter().any(|program| program.asm.to_lowercase().contains("sin")), "{target}");
        }
    }

    #[wasm_bindgen_test]
    fn an_error_has_its_place() {
        let output = compile_fragment("y = nothing;", Target::Gfx1030);
        let error = &output.diagnostics[0];
        assert_eq!((output.executables.len(), error.line, error.column), (0, Some(3), Some(19)));
    }

    #[wasm_bindgen_test]
    fn deep_nesting_is_refused_before_the_stack_runs_out() {
        const DEPTH: usize = 20_000;
        let parentheses = format!("y = {}x{};", "(".repeat(DEPTH), ")".repeat(DEPTH));
        let branches = format!("{}y = x;", "if (x > y) ".repeat(DEPTH));
        for body in [parentheses, branches] {
            assert!(
                compile_fragment(&body, Target::Gfx1030)
                    .diagnostics
                    .iter()
                    .any(|found| found.severity == Severity::Error)
            );
        }
    }
}
