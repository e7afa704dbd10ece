//! Translates one entry point of a SPIR-V module to NIR.
//!
//! Both are in SSA form, and most instructions have a counterpart. The work is in the differences:
//!
//! - SPIR-V has blocks and branches, and NIR has nested ifs and loops (`structurize`, `function`).
//! - A SPIR-V value may be a matrix, an array or a struct. A NIR value is at most a vector, so the
//!   others are taken apart (`value`, `composite`).
//! - A SPIR-V pointer becomes a chain of `deref` instructions wherever it is used (`memory`).
//! - Constants are global in SPIR-V, and instructions in NIR (`constants`).
//!
//! ```example spirv_to_nir
//! %11 = OpLoad %float %brightness
//! %14 = OpFOrdGreaterThan %bool %11 %float_0_5
//!       OpSelectionMerge %16 None  // the two ways meet again at %16
//!       OpBranchConditional %14 %15 %16
//! %15 = OpLabel
//!       OpStore %colour %float_1
//!       OpBranch %16
//! %16 = OpLabel
//! =>
//! %0 = deref_var &brightness
//! %1 = @load_deref (%0)
//! %2 = load_const (0x3f000000 = 0.500000)
//! %3 = flt! %2 (0.500000), %1  // NIR has no "greater than"
//! if %3 {
//!     %4 = load_const (0x3f800000 = 1.000000)
//!     %5 = deref_var &colour
//!     @store_deref (%5, %4 (0x3f800000))
//! }
//! ```
//!
//! The stage is not an argument: the entry point's execution model decides it.

mod alu;
mod annotations;
mod atomics;
mod built_ins;
mod calls;
mod composite;
mod constants;
mod cooperative;
mod float_controls;
mod function;
mod glsl_std;
mod hardware;
mod image;
mod instruction;
mod integer_dot;
mod interface;
mod matrix;
mod memory;
mod memory_operands;
mod mesh;
mod packing;
mod preamble;
mod ray_query;
mod scope;
mod structurize;
mod subgroup;
mod trigonometry;
mod types;
mod value;
mod variable_pointers;
mod variables;

use core_listing::Trace;
use core_pipeline::{Fault, Options, Stage, Target};
use core_session::{Ir, PassInfo, Session};
use core_source::{Diagnostic, SpirvModule};
use nir::{Builder, Function, Shader};
use rspirv::spirv::Op;
use rustc_hash::FxHashMap;

use crate::Result;
use crate::entry_point::{EntryPoint, choose_entry_point};
use crate::module::{Id, Module};

pub static PASS: PassInfo = core_session::pass!(
    "spirv_to_nir",
    "Translates SPIR-V to NIR. The stage comes from the entry point; blocks and branches become \
     nested ifs and loops."
);

/// The state of one translation. Each file of this folder adds the methods for its topic.
struct Translator<'m, 'a> {
    module: &'m Module<'a>,
    options: &'m Options,
    /// The chip, which decides how cooperative matrices lie. Without one there can be none.
    target: Option<Target>,
    entry_point: EntryPoint<'a>,
    shader: Shader,
    types: FxHashMap<Id, types::Declared>,
    /// The types that are cooperative matrices.
    matrices: FxHashMap<Id, cooperative::CooperativeMatrix>,
    constants: FxHashMap<Id, constants::Constant>,
    globals: FxHashMap<Id, value::Pointer>,
    /// The variable that describes the memory behind each type of buffer address.
    pointees: FxHashMap<Id, nir::VarId>,
    variable_pointers: variable_pointers::VariablePointers,
    /// The functions to translate, in the order of their NIR ids.
    functions: Vec<Id>,
    /// The position of each function in `functions`.
    function_numbers: FxHashMap<Id, usize>,
    /// For each function, those that it calls.
    calls: Vec<Vec<usize>>,
    /// In the functions before the one that `b` builds.
    finished_instructions: usize,
    /// Counted against `MAX_COPIED_SCALARS`.
    copied_scalars: usize,
    strictness: float_controls::Defaults,
    /// In a task shader, the variable that tells a caller to return. See `mesh`.
    has_launched: Option<nir::VarId>,
    /// Builds the function that is being translated.
    b: Builder,
    scope: scope::Scope,
}

/// The numbers in all constants, initialisers and changed copies of arrays, which take room but no
/// instructions.
const MAX_COPIED_SCALARS: usize = 1 << 22;

impl<'m, 'a> Translator<'m, 'a> {
    fn new(
        module: &'m Module<'a>,
        entry_point: EntryPoint<'a>,
        stage: Stage,
        options: &'m Options,
        trace: &Trace,
    ) -> Self {
        Self {
            module,
            options,
            target: None,
            entry_point,
            shader: Shader::new(stage, trace.clone()),
            types: FxHashMap::default(),
            matrices: FxHashMap::default(),
            constants: FxHashMap::default(),
            globals: FxHashMap::default(),
            pointees: FxHashMap::default(),
            variable_pointers: variable_pointers::VariablePointers::survey(module),
            functions: vec![entry_point.function()],
            function_numbers: FxHashMap::from_iter([(entry_point.function(), 0)]),
            calls: Vec::new(),
            finished_instructions: 0,
            copied_scalars: 0,
            has_launched: None,
            strictness: float_controls::Defaults::default(),
            b: Builder::new(Function::default(), trace.clone()),
            scope: scope::Scope::new(module.id_bound()),
        }
    }

    /// A few words can ask for a copy of a whole array, so the size of the input is no bound.
    fn check_size(&self) -> Result<()> {
        if self.finished_instructions + self.b.func.instrs.len() > nir::limits::INSTRUCTIONS {
            return Err(nir::limits::too_many_instructions());
        }
        Ok(())
    }

    fn count_copied(&mut self, scalars: usize) -> Result<()> {
        self.copied_scalars += scalars;
        if self.copied_scalars > MAX_COPIED_SCALARS {
            let message = format!(
                "constants and copies of arrays hold more than the limit of {MAX_COPIED_SCALARS} \
                 numbers"
            );
            return Err(Diagnostic::error(message));
        }
        Ok(())
    }
}

/// Translates the entry point that `entry` names, or the only one that fits. The caller reports
/// [`PASS`] as finished.
pub fn spirv_to_nir(
    binary: &SpirvModule,
    entry: Option<&str>,
    session: &mut Session,
) -> Result<Shader> {
    session.begin(&PASS);
    let module = Module::parse(binary)?;
    let (entry_point, mut stage) = choose_entry_point(&module, entry, binary.stage)?;
    preamble::check_capabilities(&module)?;
    annotations::check_decorations(&module)?;
    if session.has_fault(Fault::AssumeFragmentStage) {
        stage = Stage::Fragment;
    }
    let mut translator =
        Translator::new(&module, entry_point, stage, session.options, &session.trace);
    translator.target = Some(session.target);
    translator.shader.info.name = entry_point.name();
    translator.declare_globals()?;
    translator.apply_execution_modes()?;
    translator.has_launched = translator.declare_launch_flag();
    translator.translate_functions()?;
    translator.remove_foreign_variables();
    session.diagnostics.extend(translator.partial_wave_warning());
    session.diagnostics.extend(translator.empty_array_warning());
    let shader = translator.shader;
    // The input is not trusted, and the passes rely on valid NIR. A fault's breakage is for the
    // session to report.
    match shader.validate() {
        Err(why) if session.options.faults.is_empty() => {
            Err(Diagnostic::error(format!("the SPIR-V is invalid: {why}")))
        }
        _ => Ok(shader),
    }
}

/// The id of each specialisation constant and of each that is computed from those, with the bits of
/// its scalars as [`spirv_to_nir`] would have them.
pub fn spec_constant_values(
    binary: &SpirvModule,
    entry: &str,
    options: &Options,
) -> Result<Vec<(u32, Vec<u64>)>> {
    let module = Module::parse(binary)?;
    let (entry_point, stage) = choose_entry_point(&module, Some(entry), binary.stage)?;
    let mut translator = Translator::new(&module, entry_point, stage, options, &Trace::default());
    translator.declare_globals()?;

    let mut values = Vec::new();
    for inst in &module.insts {
        use Op::{SpecConstant, SpecConstantFalse, SpecConstantOp, SpecConstantTrue};
        if matches!(inst.op, SpecConstant | SpecConstantTrue | SpecConstantFalse | SpecConstantOp) {
            values.push((inst.result, translator.constant(inst.result)?.scalars.to_vec()));
        }
    }
    Ok(values)
}
