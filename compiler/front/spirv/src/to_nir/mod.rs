//! Translates one entry point of a SPIR-V module to NIR.
//!
//! The stage is not an argument: the preamble is read first, and the entry point's execution model decides it.

mod alu;
mod annotations;
mod atomics;
mod built_ins;
mod calls;
mod composite;
mod constants;
mod function;
mod glsl_std;
mod image;
mod matrix;
mod memory;
mod packing;
mod preamble;
mod scope;
mod structurize;
mod subgroup;
mod trigonometry;
mod types;
mod value;
mod variables;

use core_pipeline::{Fault, Options, Stage};
use core_session::{Ir, PassInfo, Session};
use core_source::{Diagnostic, SpirvModule};
use nir::{Builder, Function, Shader};
use rustc_hash::FxHashMap;

use crate::Result;
use crate::module::{Id, Module};
pub(crate) use preamble::choose_entry_point;

pub static PASS: PassInfo = core_session::pass!(
    "spirv_to_nir",
    "Translates SPIR-V to NIR. The stage comes from the entry point; blocks and branches become nested ifs and loops."
);

struct Translator<'m, 'a> {
    module: &'m Module<'a>,
    options: &'m Options,
    entry_function: Id,
    shader: Shader,
    types: FxHashMap<Id, types::Declared>,
    constants: FxHashMap<Id, constants::Constant>,
    globals: FxHashMap<Id, value::Pointer>,
    /// The variable that describes the memory behind each type of buffer address.
    pointees: FxHashMap<Id, nir::VarId>,
    /// The functions to translate, in the order of their NIR ids.
    functions: Vec<Id>,
    function_numbers: FxHashMap<Id, usize>,
    /// For each function, those that it calls.
    calls: Vec<Vec<usize>>,
    /// In the functions before the one that `b` builds.
    finished_instructions: usize,
    copied_scalars: usize,
    b: Builder,
    scope: scope::Scope,
}

/// The numbers in all constants, initialisers and changed copies of arrays, which take room but no instructions.
const MAX_COPIED_SCALARS: usize = 1 << 22;

impl Translator<'_, '_> {
    /// A few words can ask for a copy of a whole array, so the size of the input is no bound.
    fn check_size(&self) -> Result<()> {
        let is_within =
            self.finished_instructions + self.b.func.instrs.len() <= nir::limits::INSTRUCTIONS;
        if is_within { Ok(()) } else { Err(nir::limits::too_many_instructions()) }
    }

    fn count_copied(&mut self, scalars: usize) -> Result<()> {
        self.copied_scalars += scalars;
        if self.copied_scalars > MAX_COPIED_SCALARS {
            let message = format!(
                "constants and copies of arrays hold more than the limit of {MAX_COPIED_SCALARS} numbers"
            );
            return Err(Diagnostic::error(message));
        }
        Ok(())
    }
}

/// The stage of the entry point that [`spirv_to_nir`] would translate.
pub fn entry_stage(binary: &SpirvModule, entry: Option<&str>) -> Result<Stage> {
    Ok(choose_entry_point(&Module::parse(binary)?, entry, binary.stage)?.1)
}

/// Translates the entry point that `entry` names, or the only one that fits. The caller reports [`PASS`] as finished.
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
    let mut translator = Translator {
        module: &module,
        options: session.options,
        entry_function: entry_point.arg(1),
        shader: Shader::new(stage, session.trace.clone()),
        types: FxHashMap::default(),
        constants: FxHashMap::default(),
        globals: FxHashMap::default(),
        pointees: FxHashMap::default(),
        functions: vec![entry_point.arg(1)],
        function_numbers: FxHashMap::from_iter([(entry_point.arg(1), 0)]),
        calls: Vec::new(),
        finished_instructions: 0,
        copied_scalars: 0,
        b: Builder::new(Function::default(), session.trace.clone()),
        scope: scope::Scope::new(module.id_bound()),
    };
    translator.shader.info.name = entry_point.string(2).0;
    translator.declare_globals(entry_point)?;
    translator.apply_execution_modes(entry_point)?;
    translator.translate_functions()?;
    translator.remove_foreign_variables();
    let shader = translator.shader;
    // The input is not trusted, and the passes rely on valid NIR. A fault's breakage is for the session to report.
    match shader.validate() {
        Err(why) if session.options.faults.is_empty() => {
            Err(Diagnostic::error(format!("the SPIR-V is invalid: {why}")))
        }
        _ => Ok(shader),
    }
}
