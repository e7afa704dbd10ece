//! What is known of a checked unit beyond its variables and functions, which are in the
//! [`Program`]. The linker merges the units of a stage into one of these.

use std::rc::Rc;

use core_pipeline::Stage;
use core_source::Span;
use hir::{FunctionId, Key, Layout, Program, Stmt, Storage, Variable, VariableId};
use rspirv::spirv::ExecutionMode;

use crate::language::Language;
use crate::source::Preprocessed;

/// One unit, or after linking one whole stage.
pub struct Shader {
    pub stage: Stage,
    pub language: Language,
    /// Where to report what is wrong with the shader as a whole.
    pub span: Span,
    pub globals: Vec<VariableId>,
    pub functions: Vec<FunctionId>,
    /// Assignments to global variables, which run before `main`.
    pub initializers: Vec<Stmt>,
    /// What `layout(...) in;` and `layout(...) out;` said.
    pub input_layout: Layout,
    pub output_layout: Layout,
    pub default_strides: Vec<DefaultStride>,
    pub per_vertex: Vec<PerVertex>,
    /// Where it emits to a stream other than 0.
    pub other_stream: Option<Span>,
    /// It has `#pragma STDGL invariant(all)`.
    pub all_invariant: bool,
    pub is_toy: bool,
    /// What the attributes of its functions ask for.
    pub modes: Vec<ExecutionMode>,
}

/// `layout(xfb_buffer = 1, xfb_stride = 32) out;`
pub struct DefaultStride {
    pub buffer: u32,
    pub stride: u32,
    pub span: Span,
}

/// A `gl_PerVertex` block that a unit redeclares or uses.
pub struct PerVertex {
    pub storage: Storage,
    /// Sorted.
    pub members: Vec<Rc<str>>,
    pub is_redeclared: bool,
    pub span: Span,
}

impl Shader {
    /// One with nothing declared yet.
    pub fn new(source: &Preprocessed) -> Shader {
        Shader {
            stage: source.stage,
            language: source.language,
            span: source.tokens.first().map_or(source.end, |first| first.span),
            globals: Vec::new(),
            functions: Vec::new(),
            initializers: Vec::new(),
            input_layout: Layout::default(),
            output_layout: Layout::default(),
            default_strides: Vec::new(),
            per_vertex: Vec::new(),
            other_stream: None,
            all_invariant: source.all_invariant.is_some(),
            is_toy: source.toy.is_some(),
            modes: Vec::new(),
        }
    }

    /// Its global variables.
    pub fn variables<'p>(&self, program: &'p Program) -> impl Iterator<Item = &'p Variable> {
        self.globals.iter().map(|&id| &program[id])
    }

    pub fn globals_in(&self, storage: Storage, program: &Program) -> Vec<VariableId> {
        self.globals.iter().copied().filter(|&id| program[id].storage == storage).collect()
    }

    pub fn find<'p>(
        &self,
        storage: Storage,
        name: &str,
        program: &'p Program,
    ) -> Option<&'p Variable> {
        self.variables(program)
            .find(|variable| variable.storage == storage && &*variable.name == name)
    }

    /// The length of one of a mesh shader's outputs, once that is declared.
    pub fn meshlet_length(&self, output: &Variable) -> Option<u32> {
        let is_per_primitive = output.qualifiers.is_per_primitive();
        self.output_layout.number(if is_per_primitive {
            Key::MaxPrimitives
        } else {
            Key::MaxVertices
        })
    }

    /// The vertices in a geometry shader's input primitive, once that is declared.
    pub fn primitive_vertices(&self) -> Option<u32> {
        Some(match self.input_layout.mode(Key::Primitive)? {
            ExecutionMode::InputLines => 2,
            ExecutionMode::Triangles => 3,
            ExecutionMode::InputLinesAdjacency => 4,
            ExecutionMode::InputTrianglesAdjacency => 6,
            _ => 1,
        })
    }
}
