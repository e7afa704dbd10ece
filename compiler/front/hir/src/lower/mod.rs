//! Lowers one entry point to a SPIR-V module.
//!
//! The lowering walks the tree from `main`, and writes each type, constant, variable and function
//! when it is first needed. It makes no effort at good code: every local variable stays in memory,
//! and it is NIR's passes that turn it into SSA values.
//!
//! An expression is lowered in one of two ways. `value` (in `expression`) computes it and gives the
//! id of the result. `place` finds where it lives, so that it can be loaded, stored to or selected
//! from.

mod arithmetic;
mod choice;
mod constant;
mod construct;
mod cooperative;
mod decoration;
mod entry_point;
mod expression;
mod function;
mod hardware;
mod image;
mod inline_spirv;
mod intrinsic;
mod memory;
mod memory_model;
mod module;
mod opcode;
mod place;
mod precise;
mod ray_query;
mod specialisation;
mod statement;
mod synchronisation;
mod types;
mod variable;
mod widen;

use core_pipeline::Api;
use core_source::{Diagnostic, SpirvModule};
use cranelift_entity::{EntitySet, PrimaryMap};
use rspirv::dr::Operand;
use rspirv::spirv::{Capability, Decoration, Op, Word};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::limits::MAX_INSTRUCTIONS;
use crate::{EntryPoint, ExprId, Program, ReferenceId, Rules, Type, VariableId};
use module::{Module, Section, ids};
use place::Place;

/// What a void expression gives. No SPIR-V id is 0.
const NO_VALUE: Word = 0;

/// The module for one stage of a correct program, or errors for what SPIR-V cannot express.
pub fn lower(program: &Program, entry: &EntryPoint) -> Result<SpirvModule, Vec<Diagnostic>> {
    let mut module = Module::default();
    module.require(Capability::Shader);
    let math_library = module.import("GLSL.std.450");
    let mut lowering = Lowering {
        program,
        entry,
        errors: Vec::new(),
        module,
        math_library,
        precise: precise::find_precise(program),
        is_precise: false,
        non_uniform: FxHashSet::default(),
        interface: Vec::new(),
        globals: Vec::new(),
        cache: Cache::default(),
        flow: statement::Flow::default(),
        functions: function::Functions::default(),
    };
    for &variable in &entry.declared {
        lowering.module.span = Some(program[variable].span);
        lowering.variable(variable);
    }
    let main = lowering.functions_from_main();
    lowering.entry_point(main);
    if !lowering.errors.is_empty() {
        return Err(lowering.errors);
    }
    // OpenGL takes SPIR-V 1.0, but the subgroup instructions came with 1.3.
    let needs_1_3 = entry.api == Api::Vulkan || lowering.module.has(Capability::GroupNonUniform);
    let minor_version = match (lowering.needs_1_4(), needs_1_3) {
        (true, _) => 4,
        (false, true) => 3,
        (false, false) => 0,
    };
    Ok(lowering.module.finish(minor_version, entry.stage))
}

struct Lowering<'a> {
    program: &'a Program,
    entry: &'a EntryPoint,
    errors: Vec<Diagnostic>,
    module: Module,
    /// The id of the GLSL.std.450 instruction set.
    math_library: Word,
    /// The expressions that feed a precise variable.
    precise: EntitySet<ExprId>,
    /// Whether the expression being written is one of them.
    is_precise: bool,
    /// The ids that are decorated `NonUniform`.
    non_uniform: FxHashSet<Word>,
    /// The inputs and outputs, which the entry point must list.
    interface: Vec<Word>,
    /// Every variable outside a function. From SPIR-V 1.4 on, the entry point lists them all.
    globals: Vec<Word>,
    cache: Cache,
    flow: statement::Flow,
    functions: function::Functions,
}

/// What has been written already.
#[derive(Default)]
struct Cache {
    /// The imports beside GLSL.std.450, by name.
    instruction_sets: FxHashMap<&'static str, Word>,
    has_interlock: bool,
    types: FxHashMap<(Type, Option<Rules>), Word>,
    /// The pointer types of buffer references.
    references: PrimaryMap<ReferenceId, Word>,
    /// Constant arrays and structures, by the address of their scalars: every mention of a named
    /// constant shares those, and hashing the address is quicker than hashing a large table.
    constants: FxHashMap<(*const u64, Type), Word>,
    /// For a constant that is indexed by a variable, the variable that holds a copy of it.
    tables: FxHashMap<Word, Word>,
    specialised: FxHashMap<VariableId, Word>,
    /// Constants that are computed from specialisation constants and size an array.
    derived: FxHashMap<specialisation::Component, Word>,
    globals: FxHashMap<VariableId, Place>,
    /// Those of the current function.
    locals: FxHashMap<VariableId, Place>,
}

impl Lowering<'_> {
    /// An instruction with a result, whose operands are all ids.
    fn op(&mut self, op: Op, ty: &Type, operands: &[Word]) -> Word {
        let ty = self.type_id(ty);
        self.instruction(op, ty, ids(operands))
    }

    /// Any instruction with a result, which has the SPIR-V type `ty`.
    fn instruction(&mut self, op: Op, ty: Word, operands: Vec<Operand>) -> Word {
        let mut operand_ids = operands.iter().filter_map(Operand::id_ref_any);
        let is_non_uniform =
            operand_ids.any(|id| self.non_uniform.contains(&id)) && spreads_non_uniform(op);
        let id = self.module.define(Section::Code, op, Some(ty), operands);
        if is_non_uniform {
            self.mark_non_uniform(id);
        }
        if self.is_precise && precise::can_contract(op) {
            self.module.decorate(id, Decoration::NoContraction);
        }
        id
    }

    /// An instruction without a result.
    fn effect(&mut self, op: Op, operands: Vec<Operand>) {
        self.module.push(Section::Code, op, None, None, operands);
    }

    fn mark_non_uniform(&mut self, id: Word) {
        self.module.require(Capability::ShaderNonUniform);
        self.module.decorate(id, Decoration::NonUniform);
        self.non_uniform.insert(id);
    }

    /// An error about the code being written.
    fn refuse(&mut self, message: &str) {
        let span = self.module.span.unwrap_or(self.entry.span);
        self.errors.push(Diagnostic::error(message).at(span));
    }

    /// Whether to stop writing, because there is an error or the module is too large.
    fn must_stop(&mut self) -> bool {
        if self.module.size > MAX_INSTRUCTIONS && self.errors.is_empty() {
            self.refuse(&format!(
                "this shader needs more than the limit of {MAX_INSTRUCTIONS} SPIR-V instructions"
            ));
        }
        !self.errors.is_empty()
    }
}

/// Whether the result must be marked non-uniform if an operand is. A driver looks for the mark on
/// the descriptor itself, so it has to spread along all that can lie between an index and its use.
/// A texel or a call's result is not on that way.
fn spreads_non_uniform(op: Op) -> bool {
    use Op::*;
    let reaches_resource =
        matches!(op, AccessChain | Load | SampledImage | Image | ImageTexelPointer);
    let selects = matches!(op, CompositeExtract | VectorShuffle | VectorExtractDynamic | Select);
    let converts = matches!(op, Bitcast | SConvert | UConvert | ConvertFToS | ConvertFToU);
    let computes = matches!(op, IAdd | ISub | IMul | SDiv | UDiv | SRem | SMod | UMod | SNegate);
    let shifts = matches!(op, ShiftLeftLogical | ShiftRightLogical | ShiftRightArithmetic);
    let is_bitwise = matches!(op, BitwiseAnd | BitwiseOr | BitwiseXor | Not);
    reaches_resource || selects || converts || computes || shifts || is_bitwise
}
