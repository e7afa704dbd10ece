//! The rules for inputs and outputs.

use core_pipeline::Stage;
use core_source::Span;

use super::Checker;
use crate::extension::Extension::*;
use crate::hir::{Storage, Variable};
use crate::language::*;
use crate::qualifiers::Key::{self, *};
use crate::qualifiers::{Auxiliary, Interpolation, Qualifiers};
use crate::syntax::ast::StorageWord;
use crate::types::{Contents, Type};

pub const ATTRIBUTE_LOCATIONS: Gate =
    since(330, 300).or(&[ARB_explicit_attrib_location, EXT_separate_shader_objects]);
pub const VARYING_LOCATIONS: Gate =
    since(410, 310).or(&[ARB_separate_shader_objects, EXT_separate_shader_objects]);

impl Checker<'_> {
    /// Whether the values pass between two shaders, rather than from vertex buffers or to the framebuffer.
    pub(super) fn is_varying(&self, storage: Storage) -> bool {
        storage.is_io()
            && !matches!(
                (self.stage, storage),
                (Stage::Vertex, Storage::Input) | (Stage::Fragment, Storage::Output)
            )
    }

    /// Whether variables of this storage have an element for each vertex, unless they are `patch`.
    pub(super) fn has_vertex_arrays(&self, storage: Storage) -> bool {
        matches!(
            (self.stage, storage),
            (Stage::TessControl, Storage::Output)
                | (Stage::TessControl | Stage::TessEval | Stage::Geometry, Storage::Input)
        )
    }

    pub(super) fn io_keys(&self, storage: Storage) -> &'static [Key] {
        match (self.stage, storage) {
            (Stage::Fragment, Storage::Output) => &[Location, Component, Index],
            (Stage::Geometry, Storage::Output) => {
                &[Location, Component, Stream, XfbBuffer, XfbOffset, XfbStride]
            }
            (_, Storage::Output) => &[Location, Component, XfbBuffer, XfbOffset, XfbStride],
            _ => &[Location, Component],
        }
    }

    pub(super) fn check_interface_variable(&mut self, variable: &mut Variable) {
        let (storage, span) = (variable.storage, variable.span);
        let place = format!("a {} shader's {}", self.stage.long_name(), storage.noun());
        self.restrict_layout(&mut variable.qualifiers.layout, self.io_keys(storage), &place);
        if variable.qualifiers.layout.has(Location) {
            let gate =
                if self.is_varying(storage) { VARYING_LOCATIONS } else { ATTRIBUTE_LOCATIONS };
            self.require(
                if self.language.is_vulkan() { ALWAYS } else { gate },
                span,
                &format!("a location on {place}"),
            );
        } else if self.language.is_vulkan() {
            let message =
                format!("in Vulkan, the {} `{}` needs a location", storage.noun(), variable.name);
            self.report.error_with_help(span, message, "add `layout(location = N)`");
        }
        let layout = &variable.qualifiers.layout;
        let is_old = matches!(
            variable.qualifiers.storage,
            Some(StorageWord::Attribute | StorageWord::Varying)
        );
        let is_new =
            !layout.settings.is_empty() || variable.qualifiers.auxiliary == Some(Auxiliary::Sample);
        self.forbid(
            span,
            &[(
                is_old && is_new,
                "this qualifier goes with `in` or `out`, not `attribute` or `varying`",
            )],
        );
        self.forbid(
            span,
            &[(
                (layout.has(Index) || layout.has(Component)) && !layout.has(Location),
                "this needs a `location` too",
            )],
        );
        self.make_per_vertex(variable);
        self.inherit_stream(variable);
        self.check_io_qualifiers(&variable.qualifiers, storage, span);
        self.check_io_type(&variable.vertex_type(), &variable.qualifiers, storage, span);
    }

    pub(super) fn make_per_vertex(&mut self, variable: &mut Variable) {
        let is_asked = variable.qualifiers.interpolation == Some(Interpolation::PerVertex);
        self.forbid(
            variable.span,
            &[(
                is_asked && self.stage != Stage::Fragment,
                "`pervertexEXT` is for a fragment shader's inputs",
            )],
        );
        if (is_asked || self.has_vertex_arrays(variable.storage))
            && !variable.qualifiers.is_patch()
            && !variable.ty.is_error()
        {
            variable.per_vertex = variable.ty.is_array();
            if !variable.per_vertex {
                let message = format!(
                    "a {} shader's {}s must be arrays, with an element for each vertex",
                    self.stage.long_name(),
                    variable.storage.noun()
                );
                self.report.error_with_help(variable.span, message, "add `[]` after the name");
            }
        }
    }

    pub(super) fn inherit_stream(&mut self, variable: &mut Variable) {
        if let Some(defaults) = self.state.default_layouts.get(&variable.storage) {
            variable.qualifiers.layout.inherit(defaults, &[Stream, XfbBuffer]);
        }
    }

    pub(super) fn check_io_qualifiers(
        &mut self,
        qualifiers: &Qualifiers,
        storage: Storage,
        span: Span,
    ) {
        let interpolates = qualifiers.interpolation.is_some() || qualifiers.auxiliary.is_some();
        let takes_patch = matches!(
            (self.stage, storage),
            (Stage::TessControl, Storage::Output) | (Stage::TessEval, Storage::Input)
        );
        self.forbid(
            span,
            &[
                (
                    qualifiers.is_patch() && !takes_patch,
                    "`patch` is for a tessellation control shader's outputs and an evaluation shader's inputs",
                ),
                (
                    interpolates && !self.is_varying(storage),
                    "a vertex input or a fragment output is not interpolated, so it takes no such qualifier",
                ),
                (
                    qualifiers.interpolation.is_some()
                        && qualifiers.storage == Some(StorageWord::Varying)
                        && !self.language.has(with(&[EXT_gpu_shader4])),
                    "an interpolation qualifier goes with `in` or `out`, not `varying`",
                ),
            ],
        );
        if qualifiers.invariant {
            self.check_invariant(storage, span);
        }
    }

    pub(super) fn check_invariant(&mut self, storage: Storage, span: Span) {
        let allowed = match storage {
            Storage::Input => self.is_varying(storage) && !self.language.since(NEVER, 300),
            Storage::Output => self.is_varying(storage) || self.language.since(130, 100),
            _ => false,
        };
        self.forbid(
            span,
            &[(!allowed, "only what one stage passes to the next can be `invariant`")],
        );
    }

    pub(super) fn check_io_type(
        &mut self,
        ty: &Type,
        qualifiers: &Qualifiers,
        storage: Storage,
        span: Span,
    ) {
        let has = |contents| ty.contains(contents);
        let (is_input, is_es) = (storage == Storage::Input, self.language.is_es());
        let is_nested_array = ty.is_array() && ty.part(0).is_array();
        let is_flat = matches!(
            qualifiers.interpolation,
            Some(Interpolation::Flat | Interpolation::PerVertex)
        );
        let needs_flat = match self.stage {
            Stage::Fragment => is_input,
            Stage::Vertex => !is_input && is_es && self.language.version.number == 300,
            _ => false,
        };
        self.forbid(
            span,
            &[(has(Contents::BOOL), "an input or output cannot be a `bool`, or contain one")],
        );
        if has(Contents::INTEGER) {
            self.require(GPU_SHADER4, span, "an integer input or output");
        }
        if needs_flat
            && !is_flat
            && has(Contents::INTEGER | Contents::DOUBLE)
            && self.language.has(GPU_SHADER4)
        {
            self.report.error_with_help(
                span,
                format!("`{ty}` cannot be interpolated"),
                "declare it `flat`",
            );
        }
        if self.is_varying(storage) {
            if has(Contents::STRUCT) {
                self.require(since(150, 300), span, "a structure as an input or output");
            }
            let is_nested = is_nested_array || (has(Contents::STRUCT) && ty.summary().depth > 1);
            self.forbid(
                span,
                &[(
                    is_es && is_nested,
                    "in GLSL ES, an input or output cannot nest arrays and structures",
                )],
            );
        } else if is_input {
            self.forbid(span, &[(has(Contents::STRUCT), "a vertex input cannot be a structure")]);
            if ty.is_array() {
                self.require(since(150, NEVER), span, "an array as a vertex input");
            }
        } else {
            let is_unfit = has(Contents::STRUCT | Contents::MATRIX | Contents::DOUBLE)
                || (is_es && is_nested_array);
            self.forbid(
                span,
                &[(is_unfit, "a fragment output must be a float or integer scalar or vector, or an array of them")],
            );
        }
        self.check_placement(ty, qualifiers, span);
    }

    /// `component` and `xfb_offset`.
    fn check_placement(&mut self, ty: &Type, qualifiers: &Qualifiers, span: Span) {
        let bytes = if ty.contains(Contents::DOUBLE) { 8 } else { 4 };
        if let Some(offset) = qualifiers.layout.number(XfbOffset).map(u64::from) {
            self.forbid(
                span,
                &[
                    (
                        !offset.is_multiple_of(ty.captured_extent().1),
                        "`xfb_offset` must be a multiple of the size of a component",
                    ),
                    (ty.is_unsized_array(), "an array with an `xfb_offset` needs a size"),
                ],
            );
        }
        let Some(first) = qualifiers.layout.number(Component) else { return };
        match ty.without_arrays().numeric().filter(|numeric| !numeric.is_matrix()) {
            Some(vector) => self.forbid(
                span,
                &[
                    (
                        first + u32::from(vector.rows) * bytes / 4 > 4,
                        "from this component on, the variable does not fit in its location",
                    ),
                    (!(first * 4).is_multiple_of(bytes), "a double must start at component 0 or 2"),
                ],
            ),
            None => self.forbid(
                span,
                &[(!ty.is_error(), "`component` is for scalars, vectors and arrays of them")],
            ),
        }
    }
}
