//! What the user may choose or see in a module: entry points, specialisation constants and
//! embedded source.

use core_pipeline::{ScalarKind, Stage};
use core_source::{FileId, SourceFile, Span, SpirvModule};
use request::SpecConstant;
use rspirv::spirv::{Decoration, Op};

use crate::Result;
use crate::embedded_source::EmbeddedSource;
use crate::entry_point::{EntryPoint, choose_entry_point};
use crate::module::{Inst, Module};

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

/// Embedded files are numbered from `first_file`.
pub fn reflect(binary: &SpirvModule, first_file: FileId) -> Result<Reflection> {
    let module = Module::parse(binary)?;
    let source = EmbeddedSource::read(&module)?;
    let name_and_stage = |entry: EntryPoint| Some((entry.name(), entry.stage()?));
    let spec_constants = module.insts.iter().filter_map(|inst| spec_constant(&module, inst));
    Ok(Reflection {
        entry_points: EntryPoint::all(&module).filter_map(name_and_stage).collect(),
        stage: choose_entry_point(&module, None, binary.stage).ok().map(|(_, stage)| stage),
        spec_constants: spec_constants.collect(),
        spans: source.spans(&module, first_file),
        files: source.files,
    })
}

fn spec_constant(module: &Module, inst: &Inst) -> Option<SpecConstant> {
    if !matches!(inst.op, Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse) {
        return None;
    }
    let id = module.decoration((inst.result, None), Decoration::SpecId)?;
    let ty = module.definition(inst.ty).ok()?;
    let [width, signedness] = ty.first_args();
    let bits = inst.constant_bits();
    let (kind, default) = match ty.op {
        Op::TypeFloat if width == 16 => {
            (ScalarKind::Float, half::f16::from_bits(bits as u16).to_string())
        }
        Op::TypeFloat => (ScalarKind::Float, f32::from_bits(bits as u32).to_string()),
        Op::TypeInt if signedness == 0 => (ScalarKind::Uint, bits.to_string()),
        Op::TypeInt if width == 64 => (ScalarKind::Int, (bits as i64).to_string()),
        Op::TypeInt => (ScalarKind::Int, (bits as i32).to_string()),
        _ => (ScalarKind::Bool, (inst.op == Op::SpecConstantTrue).to_string()),
    };
    Some(SpecConstant { id, name: module.name((inst.result, None)), kind, default })
}
