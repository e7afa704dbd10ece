//! One stage of a program, as a front end hands it to the lowering.

use core_pipeline::{Api, Stage};
use core_source::Span;
use rspirv::spirv::{ExecutionMode, SourceLanguage};

use crate::ids::{FunctionId, VariableId};
use crate::statement::Stmt;

pub struct EntryPoint {
    pub stage: Stage,
    pub api: Api,
    /// The language that the module says it came from, where that bears on what it means.
    pub language: Option<SourceLanguage>,
    /// Where to report what is wrong with the stage as a whole.
    pub span: Span,
    /// It has no parameters and no result.
    pub main: FunctionId,
    /// Assignments to global variables, which run before `main`.
    pub initializers: Vec<Stmt>,
    /// The variables that the module declares even if no code uses them.
    pub declared: Vec<VariableId>,
    /// Each with its operands.
    pub modes: Vec<(ExecutionMode, Vec<u32>)>,
    /// Only specialisation needs this: the default size is among the `modes`.
    pub workgroup: [WorkgroupAxis; 3],
}

/// The size of a compute shader's workgroup in x, y or z.
#[derive(Clone, Copy)]
pub struct WorkgroupAxis {
    pub size: u32,
    /// The specialisation constant that may replace it.
    pub constant_id: Option<u32>,
}
