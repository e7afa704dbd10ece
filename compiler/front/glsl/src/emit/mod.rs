//! Writes one linked stage as a SPIR-V module. Types, constants, variables and functions appear when first needed.

mod arithmetic;
mod choice;
mod constant;
mod entry_point;
mod expression;
mod function;
mod image;
mod intrinsic;
mod module;
mod place;
mod precise;
mod specialisation;
mod statement;
mod types;
mod variable;
mod widen;

use core_source::SpirvModule;
use module::{Module, Section, ids};
use rspirv::dr::Operand;
use rspirv::spirv::{Capability, Decoration, Op, Word};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::hir::{ExprId, Program, Shader, VariableId};
use crate::limits::MAX_INSTRUCTIONS;
use crate::link::LinkedStage;
use crate::memory_layout::Rules;
use crate::report::Report;
use crate::types::Type;

pub fn emit(program: &Program, stage: &LinkedStage, report: &mut Report) -> SpirvModule {
    let mut module = Module::default();
    module.require(Capability::Shader);
    let math =
        module.define(Section::Imports, Op::ExtInstImport, None, vec!["GLSL.std.450".into()]);
    let (shader, precise) = (&stage.shader, precise::find_precise(program));
    let (cache, flow, functions) = Default::default();
    let mut emitter = Emitter {
        program,
        shader,
        report,
        module,
        math,
        precise,
        is_precise: false,
        cache,
        flow,
        functions,
    };
    emitter.declare_globals();
    let main = emitter.emit_functions(stage.main);
    emitter.entry_point(main);
    let needs_1_3 = shader.language.is_vulkan() || emitter.module.has(Capability::GroupNonUniform);
    emitter.module.finish(if needs_1_3 { 3 } else { 0 }, shader.stage)
}

fn keeps_non_uniform(op: Op) -> bool {
    use Op::*;
    let reaches_resource =
        matches!(op, AccessChain | Load | SampledImage | Image | ImageTexelPointer);
    let selects = matches!(op, CompositeExtract | VectorShuffle | VectorExtractDynamic | Select);
    let converts = matches!(op, Bitcast | SConvert | UConvert | ConvertFToS | ConvertFToU);
    let computes = matches!(op, IAdd | ISub | IMul | SDiv | UDiv | SRem | SMod | UMod | SNegate);
    let moves_bits = matches!(op, ShiftLeftLogical | ShiftRightLogical | ShiftRightArithmetic)
        || matches!(op, BitwiseAnd | BitwiseOr | BitwiseXor | Not);
    reaches_resource || selects || converts || computes || moves_bits
}

struct Emitter<'a> {
    program: &'a Program,
    shader: &'a Shader,
    report: &'a mut Report,
    module: Module,
    /// The GLSL.std.450 instruction set.
    math: Word,
    precise: FxHashSet<ExprId>,
    /// Whether the arithmetic being written feeds a `precise` variable.
    is_precise: bool,
    cache: Cache,
    flow: statement::Flow,
    functions: function::Functions,
}

/// What has been written already.
#[derive(Default)]
struct Cache {
    types: FxHashMap<(Type, Option<Rules>), Word>,
    /// Pointer types of buffer references.
    references: FxHashMap<usize, Word>,
    /// Constant aggregates, by the address of their scalars.
    constants: FxHashMap<(*const u64, Type), Word>,
    /// Variables that hold constants, so that they can be indexed.
    tables: FxHashMap<Word, Word>,
    specialised: FxHashMap<VariableId, Word>,
    /// Constants that are computed from specialisation constants and size an array.
    derived: FxHashMap<specialisation::Component, Word>,
    globals: FxHashMap<VariableId, place::Place>,
    locals: FxHashMap<VariableId, place::Place>,
    interface: Vec<Word>,
    non_uniform: FxHashSet<Word>,
}

impl Emitter<'_> {
    /// An instruction with a result of SPIR-V type `ty`.
    fn raw(&mut self, op: Op, ty: Word, operands: Vec<Operand>) -> Word {
        let is_non_uniform = |operand: &Operand| matches!(operand, Operand::IdRef(id) if self.cache.non_uniform.contains(id));
        // What is computed from a non-uniform value is one too, but a texel or a call's result need not be.
        let spreads = operands.iter().any(is_non_uniform) && keeps_non_uniform(op);
        let id = self.module.define(Section::Code, op, Some(ty), operands);
        if spreads {
            self.mark_non_uniform(id);
        }
        if self.is_precise && precise::can_contract(op) {
            self.module.decorate(id.into(), Decoration::NoContraction, None);
        }
        id
    }

    fn op(&mut self, op: Op, ty: &Type, operands: &[Word]) -> Word {
        let ty = self.type_id(ty);
        self.raw(op, ty, ids(operands))
    }

    /// An instruction without a result.
    fn effect(&mut self, op: Op, operands: Vec<Operand>) {
        self.module.push(Section::Code, op, None, None, operands);
    }

    fn mark_non_uniform(&mut self, id: Word) {
        self.module.require(Capability::ShaderNonUniform);
        self.module.decorate(id.into(), Decoration::NonUniform, None);
        self.cache.non_uniform.insert(id);
    }

    fn refuse(&mut self, message: &str) {
        self.report.error(self.module.span.unwrap_or(self.shader.span), message);
    }

    /// Whether to stop writing, because the module is too large to be of use.
    fn is_exhausted(&mut self) -> bool {
        if self.module.instruction_count > MAX_INSTRUCTIONS && !self.report.has_errors() {
            self.refuse(&format!(
                "this shader needs more than the limit of {MAX_INSTRUCTIONS} SPIR-V instructions"
            ));
        }
        self.report.has_errors()
    }
}
