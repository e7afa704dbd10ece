//! Entry points. A module may hold several shaders, of any stages; one of them is compiled.

use core_pipeline::Stage;
use core_source::{Diagnostic, SpirvModule};
use itertools::Itertools;
use rspirv::spirv::{ExecutionModel, Op};

use crate::Result;
use crate::module::{Id, Inst, Module, split_string};

/// An `OpEntryPoint`.
#[derive(Clone, Copy)]
pub struct EntryPoint<'a>(pub Inst<'a>);

impl<'a> EntryPoint<'a> {
    pub fn all(module: &Module<'a>) -> impl Iterator<Item = Self> {
        module.declared(Op::EntryPoint).copied().map(Self)
    }

    /// `None` for a stage that we lack.
    pub fn stage(&self) -> Option<Stage> {
        Some(match ExecutionModel::from_u32(self.0.arg(0))? {
            ExecutionModel::Vertex => Stage::Vertex,
            ExecutionModel::TessellationControl => Stage::TessControl,
            ExecutionModel::TessellationEvaluation => Stage::TessEval,
            ExecutionModel::Geometry => Stage::Geometry,
            ExecutionModel::TaskEXT => Stage::Task,
            ExecutionModel::MeshEXT => Stage::Mesh,
            ExecutionModel::Fragment => Stage::Fragment,
            ExecutionModel::GLCompute => Stage::Compute,
            _ => return None,
        })
    }

    fn model_name(&self) -> String {
        let number = self.0.arg(0);
        ExecutionModel::from_u32(number).map_or(number.to_string(), |model| format!("{model:?}"))
    }

    pub fn function(&self) -> Id {
        self.0.arg(1)
    }

    pub fn name(&self) -> String {
        self.0.string(2)
    }

    /// The global variables that it lists, which include all its inputs and outputs.
    pub fn interface(&self) -> &'a [Id] {
        split_string(self.0.args_from(2)).1
    }
}

/// The stage of the entry point that [`spirv_to_nir`](crate::spirv_to_nir) would translate.
pub fn entry_stage(binary: &SpirvModule, entry: Option<&str>) -> Result<Stage> {
    let (_, stage) = choose_entry_point(&Module::parse(binary)?, entry, binary.stage)?;
    Ok(stage)
}

/// The one entry point that has this name and this stage, as far as they are given.
pub fn choose_entry_point<'a>(
    module: &Module<'a>,
    name: Option<&str>,
    expected: Option<Stage>,
) -> Result<(EntryPoint<'a>, Stage)> {
    let mut fitting: Vec<_> = EntryPoint::all(module).collect();
    if let Some(name) = name {
        fitting.retain(|entry| entry.name() == name);
    }
    // If none has the expected stage they all stay, for the error to say what stage there is.
    if expected.is_some() && fitting.iter().any(|entry| entry.stage() == expected) {
        fitting.retain(|entry| entry.stage() == expected);
    }

    let names = || EntryPoint::all(module).map(|entry| format!("`{}`", entry.name())).join(", ");
    let entry = match (&fitting[..], name) {
        (&[only], _) => only,
        ([], Some(name)) => {
            let message = format!("no entry point is `{name}`; there are {}", names());
            return Err(Diagnostic::error(message));
        }
        ([], None) => return Err(Diagnostic::error("the module has no entry point")),
        ([first, ..], _) => {
            let error = first.0.error(format!("the module has several entry points: {}", names()));
            return Err(error.with_help(
                "pick one; on the command line with --entry, or with --stage if they share a name",
            ));
        }
    };

    let Some(stage) = entry.stage() else {
        let message = format!("the execution model {} is not supported", entry.model_name());
        return Err(entry.0.error(message));
    };
    if let Some(expected) = expected
        && expected != stage
    {
        return Err(entry.0.error(format!(
            "a {} shader was expected, but the entry point is a {} shader",
            expected.long_name(),
            stage.long_name()
        )));
    }
    Ok((entry, stage))
}
