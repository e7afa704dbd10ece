//! The npm package: the compiler behind one typed function.

mod arguments;

use std::collections::BTreeMap;

use serde::Serialize;
use serde_bytes::ByteBuf;
use shaderscope::{
    Diagnostic, DumpRequest, Executable, IrKind, Options, Part, Position, Request, Severity,
    Source, Target,
};
use wasm_bindgen::prelude::*;

use arguments::{Input, Switches};

/// Compiling is mostly small allocations, which the standard allocator for wasm is slow at.
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = include_str!("types.d.ts");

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
    #[wasm_bindgen(unchecked_param_type = "Input[]")] inputs: JsValue,
    #[wasm_bindgen(unchecked_param_type = "Target | Product")] target: &str,
    #[wasm_bindgen(unchecked_optional_param_type = "Options")] options: JsValue,
) -> Result<JsValue, JsValue> {
    let target: Target = target.parse().map_err(JsError::from)?;
    let switches: Option<Switches> = serde_wasm_bindgen::from_value(options)?;
    let options =
        Options::try_from(switches.unwrap_or_default()).map_err(|why| JsError::new(&why))?;
    let inputs: Vec<Input> = serde_wasm_bindgen::from_value(inputs)?;
    if let Some(name) = inputs.iter().flat_map(|input| input.unknown.keys()).next() {
        return Err(JsError::new(&format!("an input has no field `{name}`")).into());
    }
    let output = compile_inputs(inputs, target, options);
    Ok(output.serialize(&serde_wasm_bindgen::Serializer::new().serialize_maps_as_objects(true))?)
}

fn compile_inputs(inputs: Vec<Input>, target: Target, options: Options) -> Output {
    let sources = inputs.into_iter().map(Input::open).collect();
    let sources: Vec<Source> = match sources {
        Ok(sources) => sources,
        Err(refusal) => {
            return Output { executables: Vec::new(), diagnostics: vec![message(&refusal, None)] };
        }
    };
    let dumps = vec![DumpRequest::new(target, IrKind::Isa)];
    let request = Request { sources, targets: vec![target], options, dumps, ..Request::default() };
    let mut report = shaderscope::explore(&request);

    // There is one chip at most, and a listing for each of its executables.
    let executables = report.targets.first_mut().map(|chip| std::mem::take(&mut chip.executables));
    let listings = report.dumps.iter().flatten().map(|dump| dump.listing.to_string());
    let executables = executables.into_iter().flatten().zip(listings).map(program).collect();

    let of_chip = report.targets.iter().flat_map(|chip| &chip.diagnostics);
    let mut diagnostics = Vec::new();
    for diagnostic in report.diagnostics.iter().chain(of_chip) {
        let place = diagnostic.span.and_then(|span| report.locate(&request.sources, span));
        diagnostics.push(message(diagnostic, place));
    }
    Output { executables, diagnostics }
}

fn program((executable, asm): (Executable, String)) -> Program {
    let figures = executable.stats.figures.into_iter();
    let stats = figures.map(|stat| (stat.name.into_owned(), stat.value)).collect();
    Program {
        stages: executable.parts,
        wave_size: executable.wave_size,
        asm,
        code: executable.code.into(),
        stats,
    }
}

fn message(diagnostic: &Diagnostic, place: Option<(&str, Option<Position>)>) -> Message {
    let Diagnostic { severity, message, help, .. } = diagnostic.clone();
    let file = place.map(|(file, _)| file.to_owned());
    let position = place.and_then(|(_, position)| position);
    Message {
        severity,
        message,
        help,
        file,
        line: position.map(|at| at.line),
        column: position.map(|at| at.column),
    }
}

#[cfg(test)]
mod tests {
    use wasm_bindgen_test::wasm_bindgen_test;

    use super::*;

    fn compile_fragment(body: &str, target: Target) -> Output {
        let text = format!(
            "#version 450\nlayout(location = 0) in float x; \
             layout(location = 0) out float y;\nvoid main() {{ {body} }}"
        );
        compile_inputs(
            vec![Input {
                language: None,
                name: "a.frag".into(),
                content: arguments::Content::Text(text),
                stage: None,
                unknown: BTreeMap::new(),
            }],
            target,
            Options::default(),
        )
    }

    #[wasm_bindgen_test]
    fn every_chip_compiles_in_wasm() {
        for target in Target::ALL {
            let output = compile_fragment("y = sin(x);", target);
            assert!(
                output.executables.iter().any(|program| program.asm.to_lowercase().contains("sin")),
                "{target}"
            );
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
