//! What the user may choose or see in a module: entry points, specialisation constants, embedded source.

use core_pipeline::{ScalarKind, Stage};
use core_source::{FileId, SourceFile, Span, SpirvModule};
use request::SpecConstant;
use rspirv::spirv::{Decoration, ExecutionModel, Op};
use rustc_hash::FxHashMap;

use crate::Result;
use crate::module::{Id, Inst, Module};
use crate::to_nir::choose_entry_point;

/// Instruction numbers of the set NonSemantic.Shader.DebugInfo.100.
const DEBUG_SOURCE: u32 = 35;
const DEBUG_SOURCE_CONTINUED: u32 = 102;
const DEBUG_LINE: u32 = 103;

#[derive(Default)]
pub struct Reflection {
    pub entry_points: Vec<(String, Stage)>,
    /// The stage of the entry point, unless one must be chosen by name or none fits.
    pub stage: Option<Stage>,
    pub spec_constants: Vec<SpecConstant>,
    /// The source text that the producer embedded.
    pub files: Vec<SourceFile>,
    /// For each instruction, the line of `files` that it came from. Empty without embedded source.
    pub spans: Vec<Option<Span>>,
}

pub fn stage_of(model: u32) -> Option<Stage> {
    Some(match ExecutionModel::from_u32(model)? {
        ExecutionModel::Vertex => Stage::Vertex,
        ExecutionModel::TessellationControl => Stage::TessControl,
        ExecutionModel::TessellationEvaluation => Stage::TessEval,
        ExecutionModel::Geometry => Stage::Geometry,
        ExecutionModel::Fragment => Stage::Fragment,
        ExecutionModel::GLCompute => Stage::Compute,
        _ => return None,
    })
}

/// Embedded files are numbered from `first_file`.
pub fn reflect(binary: &SpirvModule, first_file: FileId) -> Result<Reflection> {
    let module = Module::parse(binary)?;
    let entry_point = |inst: &Inst| Some((inst.string(2).0, stage_of(inst.arg(0))?));
    let (files, spans) = embedded_source(&module, first_file)?;
    Ok(Reflection {
        entry_points: module.declared(Op::EntryPoint).filter_map(entry_point).collect(),
        stage: choose_entry_point(&module, None, binary.stage).ok().map(|(_, stage)| stage),
        spec_constants: module
            .insts
            .iter()
            .filter_map(|inst| spec_constant(&module, inst))
            .collect(),
        files,
        spans,
    })
}

fn spec_constant(module: &Module, inst: &Inst) -> Option<SpecConstant> {
    if !matches!(inst.op, Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse) {
        return None;
    }
    let id = module.decoration((inst.result, None), Decoration::SpecId)?;
    let ty = module.definition(inst.ty).ok()?;
    let bits = u64::from(inst.arg(0)) | u64::from(inst.arg(1)) << 32;
    let (kind, default) = match (ty.op, ty.arg(0), ty.arg(1)) {
        (Op::TypeFloat, 16, _) => {
            (ScalarKind::Float, half::f16::from_bits(bits as u16).to_string())
        }
        (Op::TypeFloat, ..) => (ScalarKind::Float, f32::from_bits(bits as u32).to_string()),
        (Op::TypeInt, _, 0) => (ScalarKind::Uint, bits.to_string()),
        (Op::TypeInt, 64, _) => (ScalarKind::Int, (bits as i64).to_string()),
        (Op::TypeInt, ..) => (ScalarKind::Int, (bits as i32).to_string()),
        _ => (ScalarKind::Bool, (inst.op == Op::SpecConstantTrue).to_string()),
    };
    Some(SpecConstant { id, name: module.name((inst.result, None)), kind, default })
}

fn debug_info_number(module: &Module, inst: &Inst) -> Option<u32> {
    let is_debug_info = inst.op == Op::ExtInst
        && module
            .instruction_set(inst.arg(0))
            .is_ok_and(|set| set == "NonSemantic.Shader.DebugInfo.100");
    is_debug_info.then(|| inst.arg(1))
}

fn embedded_source(
    module: &Module,
    first_file: FileId,
) -> Result<(Vec<SourceFile>, Vec<Option<Span>>)> {
    let string = |id: Id| module.definition(id).map(|inst| inst.string(0).0);
    let (mut files, mut file_by_id) = (Vec::<SourceFile>::new(), FxHashMap::default());
    for inst in module.insts.iter().take_while(|inst| inst.op != Op::Function) {
        let (id, name, text) = match (inst.op, debug_info_number(module, inst)) {
            (Op::Source, _) if inst.args.len() > 3 => (inst.arg(2), inst.arg(2), inst.string(3).0),
            (_, Some(DEBUG_SOURCE)) if inst.args.len() > 3 => {
                (inst.result, inst.arg(2), string(inst.arg(3))?)
            }
            (Op::SourceContinued, _) => (0, 0, inst.string(0).0),
            (_, Some(DEBUG_SOURCE_CONTINUED)) => (0, 0, string(inst.arg(2))?),
            _ => continue,
        };
        match files.last_mut() {
            Some(last) if id == 0 => last.text += &text,
            _ if id == 0 || text.is_empty() => {}
            _ => {
                file_by_id.extend([(id, files.len()), (name, files.len())]);
                files.push(SourceFile::new(string(name)?, text));
            }
        }
    }
    if files.is_empty() {
        return Ok((files, Vec::new()));
    }
    let lines: Vec<_> = files
        .iter()
        .zip(first_file.0..)
        .map(|(file, id)| line_spans(&file.text, FileId(id)))
        .collect();
    let line = |file: Id, number: u32| lines[*file_by_id.get(&file)?].get(&number).copied();
    let mut current = None;
    let spans = module.insts.iter().map(|inst| {
        current = match (inst.op, debug_info_number(module, inst)) {
            (Op::Line, _) => line(inst.arg(0), inst.arg(1)),
            (_, Some(DEBUG_LINE)) => {
                module.definition(inst.arg(3)).ok().and_then(|at| line(inst.arg(2), at.arg(0)))
            }
            (Op::NoLine | Op::FunctionEnd, _) => None,
            _ => current,
        };
        current
    });
    let spans = spans.collect();
    Ok((files, spans))
}

/// Each line without its indentation, by its number. glslang puts lines of its own in front, and then `#line 1`.
fn line_spans(text: &str, file: FileId) -> FxHashMap<u32, Span> {
    let (mut spans, mut start, mut number) = (FxHashMap::default(), 0, 1u32);
    for line in text.split_inclusive('\n') {
        let indent = line.len() - line.trim_start().len();
        spans.insert(
            number,
            Span::new(file, start + indent..start + line.trim_end().len().max(indent)),
        );
        let directive = line
            .trim()
            .strip_prefix("#line")
            .and_then(|rest| rest.split_whitespace().next()?.parse().ok());
        (start, number) = (start + line.len(), directive.unwrap_or(number.saturating_add(1)));
    }
    spans
}
