//! Declarations such as `layout(triangles) in;`, and the per-vertex arrays whose size they give.

use core_pipeline::Stage;
use core_source::Span;
use rspirv::spirv::ExecutionMode as Mode;

use super::Checker;
use super::qualifier::Kinds;
use crate::builtin::constants::{MAX_PATCH_VERTICES, MAX_WORKGROUP_SIZE};
use crate::hir::{Dimension, Storage, VariableId};
use crate::language::{STORAGE_BLOCKS, UNIFORM_BLOCKS};
use crate::qualifiers::Key::{self, *};
use crate::qualifiers::{Layout, Value};
use crate::syntax::ast::{Qualifier, StorageWord};
use crate::types::Length;

const WORKGROUP_KEYS: &[Key] =
    &[LocalSize(0), LocalSize(1), LocalSize(2), LocalSizeId(0), LocalSizeId(1), LocalSizeId(2)];
/// Keys that are defaults for later declarations, not facts about the stage.
const DEFAULT_KEYS: &[Key] = &[Packing, MatrixOrder, Stream, XfbBuffer];

/// The keys and the primitives that `layout(...) in;` or `layout(...) out;` takes.
fn stage_keys(stage: Stage, storage: Storage) -> (&'static [Key], &'static [Mode]) {
    match (stage, storage) {
        (_, Storage::Uniform | Storage::Buffer) => (&[Packing, MatrixOrder], &[]),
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
        (Stage::Geometry, Storage::Output) => (
            &[Primitive, MaxVertices, Stream, XfbBuffer, XfbStride],
            &[Mode::InputPoints, Mode::OutputLineStrip, Mode::OutputTriangleStrip],
        ),
        (Stage::Vertex | Stage::TessEval, Storage::Output) => (&[XfbBuffer, XfbStride], &[]),
        (Stage::Fragment, Storage::Input) => (&[EarlyFragmentTests, PostDepthCoverage], &[]),
        (Stage::Compute, Storage::Input) => (WORKGROUP_KEYS, &[]),
        _ => (&[], &[]),
    }
}

impl Checker<'_> {
    pub(super) fn default_layout(&mut self, written: &[Qualifier]) {
        let span = written[0].word.span;
        let qualifiers = self.qualifiers(
            written,
            Kinds::STORAGE | Kinds::LAYOUT,
            "a declaration without a name",
        );
        let storage = match qualifiers.storage.filter(|_| self.scopes.is_global()) {
            Some(StorageWord::In) => Storage::Input,
            Some(StorageWord::Out) => Storage::Output,
            Some(StorageWord::Uniform) => Storage::Uniform,
            Some(StorageWord::Buffer) => Storage::Buffer,
            _ => {
                return self
                    .report
                    .error(span, "these qualifiers need a type and a name after them");
            }
        };
        match storage {
            Storage::Uniform => self.require(UNIFORM_BLOCKS, span, "a default for uniform blocks"),
            Storage::Buffer => self.require(STORAGE_BLOCKS, span, "a default for buffer blocks"),
            _ => {}
        }
        let (mut layout, (keys, primitives)) = (qualifiers.layout, stage_keys(self.stage, storage));
        let place = format!("all {}s of a {} shader", storage.noun(), self.stage.long_name());
        self.restrict_layout(&mut layout, keys, &place);
        if layout.mode(Primitive).is_some_and(|primitive| !primitives.contains(&primitive)) {
            self.restrict_layout(&mut layout, &keys[1..], &place);
        }
        self.check_packing(&layout, storage);
        self.complete_workgroup_size(&mut layout, span);
        let was_sized = self.vertex_count(storage).0.is_some();
        if let Some(stride) = layout.number(XfbStride) {
            let current =
                self.state.default_layouts.get(&storage).and_then(|it| it.number(XfbBuffer));
            self.shader.default_strides.push((
                layout.number(XfbBuffer).or(current).unwrap_or(0),
                stride,
                span,
            ));
        }
        for setting in layout.settings.into_iter().filter(|setting| setting.key != XfbStride) {
            let known = if storage == Storage::Input {
                &mut self.shader.input_layout
            } else {
                &mut self.shader.output_layout
            };
            if DEFAULT_KEYS.contains(&setting.key) {
                self.state.default_layouts.entry(storage).or_default().set(setting);
            } else if let Err(earlier) = known.merge(&setting) {
                self.report.conflict(
                    setting.name.span,
                    "this contradicts an earlier layout declaration",
                    earlier.name.span,
                );
            }
        }
        if !was_sized && self.vertex_count(storage).0.is_some() && self.has_vertex_arrays(storage) {
            let arrays =
                self.shader.globals.iter().filter(|&&id| {
                    self.program[id].per_vertex && self.program[id].storage == storage
                });
            arrays
                .copied()
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|id| self.size_vertex_array(id));
        }
    }

    /// A size that is left out is 1, so in OpenGL two declarations must agree on that too.
    fn complete_workgroup_size(&mut self, layout: &mut Layout, span: Span) {
        if !(0..3).any(|axis| layout.has(LocalSize(axis))) {
            return;
        }
        let known = |axis| {
            layout.number(LocalSize(axis)).or(self.shader.input_layout.number(LocalSize(axis)))
        };
        let sizes = [0, 1, 2].map(|axis| known(axis).unwrap_or(1));
        for axis in (0..3).filter(|_| !self.language.is_vulkan()) {
            let size = layout.number(LocalSize(axis)).unwrap_or(1);
            layout.assign(LocalSize(axis), Value::Number(size), span);
        }
        if sizes.iter().product::<u32>() > MAX_WORKGROUP_SIZE {
            self.report.error(
                span,
                format!("a workgroup can have at most {MAX_WORKGROUP_SIZE} invocations"),
            );
        }
    }

    /// How many elements per-vertex arrays have, if that is known yet, and whose vertices they are.
    fn vertex_count(&self, storage: Storage) -> (Option<u32>, &'static str) {
        match (self.stage, storage) {
            (Stage::Geometry, _) => {
                (self.shader.input_layout.primitive_vertices(), "the input primitive")
            }
            (Stage::Fragment, _) => (Some(3), "a triangle"),
            (_, Storage::Output) => {
                (self.shader.output_layout.number(Vertices), "the output patch")
            }
            _ => (Some(MAX_PATCH_VERTICES), "the largest patch"),
        }
    }

    /// Gives a per-vertex array the size that the stage calls for, or checks the size that it has.
    pub(super) fn size_vertex_array(&mut self, id: VariableId) {
        let variable = &self.program[id];
        let (name, span, storage) = (variable.link_name().clone(), variable.span, variable.storage);
        let (wanted, reason) = self.vertex_count(storage);
        let needed = variable.needed_lengths.get(&Dimension::Vertices).copied().unwrap_or(0);
        match (variable.ty.part_count(), wanted) {
            (Some(size), Some(wanted)) if size != wanted => {
                self.report.error(
                    span,
                    format!("`{name}` has {size} elements, but {reason} has {wanted} vertices"),
                );
            }
            (None, Some(wanted)) if needed > wanted => {
                self.report.error(
                    span,
                    format!(
                        "element {} of `{name}` is used, but {reason} has {wanted} vertices",
                        needed - 1
                    ),
                );
            }
            (None, Some(wanted)) => {
                self.program[id].ty = variable.ty.part(0).array(Length::Fixed(wanted))
            }
            (Some(size), None) => {
                let first =
                    &self.program[*self.state.sized_vertex_arrays.entry(storage).or_insert(id)];
                if first.ty.part_count() != Some(size) {
                    self.report.conflict(
                        span,
                        "all per-vertex arrays must have the same size",
                        first.span,
                    );
                }
            }
            _ => {}
        }
    }
}
