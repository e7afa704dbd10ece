//! Declarations such as `layout(triangles) in;`, and the per-vertex arrays whose size they give.

use core_pipeline::Stage;
use core_source::Span;
use hir::Key::{self, *};
use hir::{Dimension, Layout, Length, Setting, Storage, Value, VariableId};
use rspirv::spirv::ExecutionMode as Mode;

use super::Checker;
use super::block::DEFAULT_KEYS;
use super::qualifier::{Kinds, kind_of, last_storage_word};
use crate::builtin::constants::{MAX_MESHLET_ELEMENTS, MAX_PATCH_VERTICES, MAX_WORKGROUP_SIZE};
use crate::gate::{SHARED_BLOCKS, STORAGE_BLOCKS, UNIFORM_BLOCKS};
use crate::shader::DefaultStride;
use crate::syntax::ast::{Qualifier, StorageWord};

const WORKGROUP_KEYS: &[Key] = &[
    LocalSize(0),
    LocalSize(1),
    LocalSize(2),
    LocalSizeId(0),
    LocalSizeId(1),
    LocalSizeId(2),
    DerivativeGroup,
];

const FRAGMENT_KEYS: &[Key] = &[
    EarlyFragmentTests,
    PostDepthCoverage,
    EarlyAndLateFragmentTests,
    StencilFront,
    StencilBack,
    Interlock,
    FullQuads,
    QuadDerivatives,
];

/// The keys and the primitives that `layout(...) in;` or `layout(...) out;` takes.
fn stage_keys(stage: Stage, storage: Storage) -> (&'static [Key], &'static [Mode]) {
    match (stage, storage) {
        (Stage::Vertex, Storage::Input) => (&[Views], &[]),
        (_, Storage::Uniform | Storage::Buffer | Storage::Shared) => (&[Packing, MatrixOrder], &[]),
        (Stage::TessControl, Storage::Output) => (&[Vertices, XfbBuffer, XfbStride], &[]),
        (Stage::TessEval, Storage::Input) => (
            &[Primitive, Spacing, Winding, PointMode],
            &[Mode::Triangles, Mode::Quads, Mode::Isolines],
        ),
        (Stage::Geometry, Storage::Input) => (
            &[Primitive, Invocations],
            &[
                Mode::InputPoints,
                Mode::InputLines,
                Mode::InputLinesAdjacency,
                Mode::Triangles,
                Mode::InputTrianglesAdjacency,
            ],
        ),
        // `points` is read as the input mode wherever it stands.
        (Stage::Geometry, Storage::Output) => (
            &[Primitive, MaxVertices, Stream, XfbBuffer, XfbStride],
            &[Mode::InputPoints, Mode::OutputLineStrip, Mode::OutputTriangleStrip],
        ),
        (Stage::Vertex | Stage::TessEval, Storage::Output) => (&[XfbBuffer, XfbStride], &[]),
        (Stage::Fragment, Storage::Input) => (FRAGMENT_KEYS, &[]),
        (Stage::Mesh, Storage::Output) => (
            &[Primitive, MaxVertices, MaxPrimitives],
            &[Mode::InputPoints, Mode::InputLines, Mode::Triangles],
        ),
        (Stage::Task | Stage::Mesh | Stage::Compute, Storage::Input) => (WORKGROUP_KEYS, &[]),
        _ => (&[], &[]),
    }
}

impl Checker<'_> {
    /// `layout(...) in;` and its like, which have no name.
    pub(super) fn default_layout(&mut self, written: &[Qualifier]) {
        let span = written[0].word.span;
        let kinds = Kinds::STORAGE | Kinds::LAYOUT | Kinds::SPIRV_MODE;
        let mut layout = self.qualifiers(written, kinds, "a declaration without a name").layout;
        let word = if self.scopes.is_global() { last_storage_word(written) } else { None };
        let storage = match word {
            Some(StorageWord::In) => Storage::Input,
            Some(StorageWord::Out) => Storage::Output,
            Some(StorageWord::Uniform) => {
                self.require(UNIFORM_BLOCKS, span, "a default for uniform blocks");
                Storage::Uniform
            }
            Some(StorageWord::Buffer) => {
                self.require(STORAGE_BLOCKS, span, "a default for buffer blocks");
                Storage::Buffer
            }
            Some(StorageWord::Shared) => {
                self.require(SHARED_BLOCKS, span, "a default for shared blocks");
                Storage::Shared
            }
            None if written.iter().all(|it| kind_of(it) == Kinds::SPIRV_MODE) => return,
            // The lowering sees for itself which rays need the capability that this asks for.
            None if layout.has(PrimitiveCulling) => {
                return self.restrict_layout(&mut layout, &[PrimitiveCulling], "a whole shader");
            }
            _ => return self.error(span, "these qualifiers need a type and a name after them"),
        };
        self.restrict_stage_layout(&mut layout, storage);
        self.check_packing(&layout, storage);
        self.complete_workgroup_size(&mut layout, span);
        if let Some(stride) = layout.number(XfbStride) {
            let defaults = self.state.default_layouts.get(&storage);
            let current_buffer = defaults.and_then(|defaults| defaults.number(XfbBuffer));
            let buffer = layout.number(XfbBuffer).or(current_buffer).unwrap_or(0);
            self.shader.default_strides.push(DefaultStride { buffer, stride, span });
            layout.remove(XfbStride);
        }
        if let Some(most) = layout.setting(MaxVertices).filter(|_| self.stage == Stage::Mesh)
            && !matches!(most.value, Value::Number(1..=MAX_MESHLET_ELEMENTS))
        {
            self.error(
                most.span,
                format!("`max_vertices` must be from 1 to {MAX_MESHLET_ELEMENTS}"),
            );
        }
        // The arrays that were declared earlier may have waited for their size.
        let mut waiting = self.shader.globals_in(storage, self.program);
        waiting.retain(|&id| self.program[id].per_vertex && self.vertex_count(id).is_none());
        for setting in layout.settings {
            self.record_setting(setting, storage);
        }
        for id in waiting {
            if self.vertex_count(id).is_some() {
                self.size_vertex_array(id);
            }
        }
    }

    fn restrict_stage_layout(&mut self, layout: &mut Layout, storage: Storage) {
        let (keys, primitives) = stage_keys(self.stage, storage);
        let place = format!("all {}s of a {} shader", storage.noun(), self.stage.long_name());
        self.restrict_layout(layout, keys, &place);
        if layout.mode(Primitive).is_some_and(|primitive| !primitives.contains(&primitive)) {
            let others: Vec<Key> = keys.iter().copied().filter(|&key| key != Primitive).collect();
            self.restrict_layout(layout, &others, &place);
        }
    }

    /// A default for later declarations can change, but a fact about the stage cannot.
    fn record_setting(&mut self, setting: Setting, storage: Storage) {
        if DEFAULT_KEYS.contains(&setting.key) {
            return self.state.default_layouts.entry(storage).or_default().set(setting);
        }
        let facts = match storage {
            Storage::Input => &mut self.shader.input_layout,
            _ => &mut self.shader.output_layout,
        };
        if let Err(earlier) = facts.merge(&setting) {
            let message = "this contradicts an earlier layout declaration";
            self.report.conflict(setting.span, message, earlier.span);
        }
    }

    fn complete_workgroup_size(&mut self, layout: &mut Layout, span: Span) {
        let axes = [0, 1, 2].map(LocalSize);
        if !axes.iter().any(|&axis| layout.has(axis)) {
            return;
        }
        let mut invocations = 1;
        for axis in axes {
            let given = layout.number(axis);
            invocations *= given.or(self.shader.input_layout.number(axis)).unwrap_or(1);
            // A size that is left out is 1, and in OpenGL two declarations must agree on that too.
            if !self.language.is_vulkan() {
                layout.assign(axis, Value::Number(given.unwrap_or(1)), span);
            }
        }
        let most =
            if self.stage == Stage::Mesh { MAX_MESHLET_ELEMENTS } else { MAX_WORKGROUP_SIZE };
        if invocations > most {
            self.error(span, format!("a workgroup can have at most {most} invocations"));
        }
    }

    /// How many elements a per-vertex array has, and whose they are, if that is known yet.
    fn vertex_count(&self, id: VariableId) -> Option<(u32, &'static str)> {
        let variable = &self.program[id];
        Some(match (self.stage, variable.storage) {
            (Stage::Mesh, _) => (self.shader.meshlet_length(variable)?, "the largest meshlet"),
            (Stage::Geometry, _) => (self.shader.primitive_vertices()?, "the input primitive"),
            (Stage::Fragment, _) => (3, "a triangle"),
            (_, Storage::Output) => {
                (self.shader.output_layout.number(Vertices)?, "the output patch")
            }
            _ => (MAX_PATCH_VERTICES, "the largest patch"),
        })
    }

    /// Gives a per-vertex array the size that the stage calls for, or checks the size that it has.
    pub(super) fn size_vertex_array(&mut self, id: VariableId) {
        let variable = &self.program[id];
        let Some((count, owner)) = self.vertex_count(id) else {
            return self.compare_vertex_arrays(id);
        };
        let name = variable.link_name();
        let needed = variable.needed_length(Dimension::Vertices).unwrap_or(0);
        let problem = match variable.ty.part_count() {
            Some(size) if size == count => return,
            Some(size) => format!("`{name}` has {size} elements"),
            None if needed > count => format!("element {} of `{name}` is used", needed - 1),
            None => {
                self.program[id].ty = variable.ty.part(0).array(Length::Fixed(count));
                return;
            }
        };
        let elements =
            if variable.qualifiers.is_per_primitive() { "primitives" } else { "vertices" };
        self.error(variable.span, format!("{problem}, but {owner} has {count} {elements}"));
    }

    /// While the number of vertices is not known, the arrays can only be held against each other.
    fn compare_vertex_arrays(&mut self, id: VariableId) {
        let variable = &self.program[id];
        let is_of_vertices = !variable.qualifiers.is_per_primitive();
        let Some(size) = variable.ty.part_count().filter(|_| is_of_vertices) else { return };
        let first = *self.state.sized_vertex_arrays.entry(variable.storage).or_insert(id);
        let first = &self.program[first];
        if first.ty.part_count() != Some(size) {
            let message = "all per-vertex arrays must have the same size";
            self.report.conflict(variable.span, message, first.span);
        }
    }
}
