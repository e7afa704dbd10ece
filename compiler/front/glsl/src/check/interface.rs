//! The rules for inputs and outputs.

use core_pipeline::Stage;
use core_source::Span;
use hir::Key::{self, *};
use hir::{
    Auxiliary, Contents, Interpolation, Qualifiers, Storage, Type, Variable, captured_extent,
};

use super::Checker;
use crate::gate::*;
use crate::language::Version;
use crate::syntax::ast::StorageWord;
use crate::type_names::spell;

pub const ASSIGNS_LOCATION: &str = "it gets the first free one; `layout(location = N)` chooses it";

/// The 32-bit components of one location.
const COMPONENTS: u32 = 4;

impl Checker<'_> {
    /// Whether the values pass between two shaders, rather than from vertex buffers or to the
    /// framebuffer.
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
            (Stage::TessControl | Stage::Mesh, Storage::Output)
                | (Stage::TessControl | Stage::TessEval | Stage::Geometry, Storage::Input)
        )
    }

    /// The layout qualifiers that an input or output takes.
    pub(super) fn io_keys(&self, storage: Storage) -> &'static [Key] {
        match (self.stage, storage) {
            (Stage::Fragment, Storage::Output) => &[Location, Component, Index],
            (Stage::Geometry, Storage::Output) => {
                &[Location, Component, Stream, XfbBuffer, XfbOffset, XfbStride]
            }
            (Stage::Mesh, _) => &[Location, Component],
            (_, Storage::Output) => &[Location, Component, XfbBuffer, XfbOffset, XfbStride],
            _ => &[Location, Component],
        }
    }

    /// `word` is the storage qualifier that it was declared with.
    pub(super) fn check_interface_variable(
        &mut self,
        variable: &mut Variable,
        word: Option<StorageWord>,
    ) {
        let Variable { storage, span, .. } = *variable;
        let place = format!("a {} shader's {}", self.stage.long_name(), storage.noun());
        self.restrict_layout(&mut variable.qualifiers.layout, self.io_keys(storage), &place);
        let Qualifiers { layout, auxiliary, .. } = &variable.qualifiers;
        if self.language.is_vulkan() && !layout.has(Location) && variable.builtin.is_none() {
            let message =
                format!("in Vulkan, the {} `{}` needs a location", storage.noun(), variable.name);
            self.report.tolerate(span, message, ASSIGNS_LOCATION);
        } else if !self.language.is_vulkan() && layout.has(Location) {
            let gate =
                if self.is_varying(storage) { VARYING_LOCATIONS } else { ATTRIBUTE_LOCATIONS };
            self.require(gate, span, &format!("a location on {place}"));
        }
        let has_old_word = matches!(word, Some(StorageWord::Attribute | StorageWord::Varying));
        let has_new_qualifier =
            !layout.settings.is_empty() || *auxiliary == Some(Auxiliary::Sample);
        if has_old_word && has_new_qualifier {
            self.error(
                span,
                "this qualifier goes with `in` or `out`, not `attribute` or `varying`",
            );
        }
        if (layout.has(Index) || layout.has(Component)) && !layout.has(Location) {
            self.error(span, "this needs a `location` too");
        }
        self.make_per_vertex(variable);
        if let Some(defaults) = self.state.default_layouts.get(&storage) {
            variable.qualifiers.layout.inherit(defaults, &[Stream, XfbBuffer]);
        }
        self.check_io_qualifiers(&variable.qualifiers, word, storage, span);
        self.check_io_type(&variable.vertex_type(), &variable.qualifiers, storage, span);
    }

    /// Takes the variable's outermost array as that of the vertices, if it must have one.
    pub(super) fn make_per_vertex(&mut self, variable: &mut Variable) {
        let is_asked = variable.qualifiers.interpolation == Some(Interpolation::PerVertex);
        if is_asked && self.stage != Stage::Fragment {
            self.error(variable.span, "`pervertexEXT` is for a fragment shader's inputs");
        }
        let is_per_vertex = (is_asked || self.has_vertex_arrays(variable.storage))
            && !variable.qualifiers.is_patch();
        if !is_per_vertex || variable.ty.is_error() {
            return;
        }
        variable.per_vertex = variable.ty.is_array();
        if !variable.per_vertex {
            let stage = self.stage.long_name();
            let noun = variable.storage.noun();
            let message = format!(
                "a {stage} shader's {noun}s must be arrays, with an element for each vertex"
            );
            self.report.error_with_help(variable.span, message, "add `[]` after the name");
        }
    }

    pub(super) fn check_io_qualifiers(
        &mut self,
        qualifiers: &Qualifiers,
        word: Option<StorageWord>,
        storage: Storage,
        span: Span,
    ) {
        let has_interpolation = qualifiers.interpolation.is_some();
        let takes_patch = matches!(
            (self.stage, storage),
            (Stage::TessControl, Storage::Output) | (Stage::TessEval, Storage::Input)
        );
        let has_primitives = matches!(
            (self.stage, storage),
            (Stage::Mesh, Storage::Output) | (Stage::Fragment, Storage::Input)
        );
        if qualifiers.is_per_primitive() && !has_primitives {
            let message =
                "`perprimitiveEXT` is for a mesh shader's outputs and a fragment shader's inputs";
            self.error(span, message);
        } else if qualifiers.is_patch() && !takes_patch {
            let message = "`patch` is for a tessellation control shader's outputs and an \
                           evaluation shader's inputs";
            self.error(span, message);
        } else if (has_interpolation || qualifiers.auxiliary.is_some()) && !self.is_varying(storage)
        {
            let message = "a vertex input or a fragment output is not interpolated, so it takes no \
                           such qualifier";
            self.error(span, message);
        } else if has_interpolation
            && word == Some(StorageWord::Varying)
            && !self.language.has(SHADER4_ONLY)
        {
            self.error(span, "an interpolation qualifier goes with `in` or `out`, not `varying`");
        }
        if qualifiers.invariant {
            self.check_invariant(storage, span);
        }
    }

    pub(super) fn check_invariant(&mut self, storage: Storage, span: Span) {
        let is_allowed = match storage {
            Storage::Input => self.is_varying(storage) && !self.language.since(NEVER, 300),
            Storage::Output => self.is_varying(storage) || self.language.since(130, 100),
            _ => false,
        };
        if !is_allowed {
            self.error(span, "only what one stage passes to the next can be `invariant`");
        }
    }

    /// `ty` is the type for one vertex.
    pub(super) fn check_io_type(
        &mut self,
        ty: &Type,
        qualifiers: &Qualifiers,
        storage: Storage,
        span: Span,
    ) {
        if ty.contains(Contents::BOOL) {
            self.error(span, "an input or output cannot be a `bool`, or contain one");
        }
        if ty.contains(Contents::INTEGER) {
            self.require(GPU_SHADER4, span, "an integer input or output");
        }
        self.check_flat(ty, qualifiers, storage, span);
        let is_es = self.language.is_es();
        let has_struct = ty.contains(Contents::STRUCT);
        let nests = ty.summary().depth > 1;
        if self.is_varying(storage) {
            if has_struct {
                self.require(since(150, 300), span, "a structure as an input or output");
            }
            if is_es && nests {
                self.forbid(
                    span,
                    "in GLSL ES, an input or output cannot nest arrays and structures",
                );
            }
        } else if storage == Storage::Input {
            if has_struct {
                self.error(span, "a vertex input cannot be a structure");
            }
            if ty.is_array() {
                self.require(since(150, NEVER), span, "an array as a vertex input");
            }
        } else if has_struct || ty.contains(Contents::MATRIX | Contents::DOUBLE) || (is_es && nests)
        {
            let message = "a fragment output must be a float or integer scalar or vector, or an \
                           array of them";
            self.error(span, message);
        }
        if let Some(offset) = qualifiers.layout.number(XfbOffset) {
            self.check_capture(ty, offset, span);
        }
        if let Some(component) = qualifiers.layout.number(Component) {
            self.check_component(ty, component, span);
        }
    }

    /// Integers and doubles cannot be interpolated.
    fn check_flat(&mut self, ty: &Type, qualifiers: &Qualifiers, storage: Storage, span: Span) {
        let is_interpolated = match (self.stage, storage) {
            (Stage::Fragment, Storage::Input) => true,
            // In this version nothing can come between the two stages, so it holds on both sides.
            (Stage::Vertex, Storage::Output) => self.language.version == Version::WEBGL_2,
            _ => false,
        };
        let is_flat = matches!(
            qualifiers.interpolation,
            Some(Interpolation::Flat | Interpolation::PerVertex | Interpolation::Explicit)
        );
        let needs_flat = ty.contains(Contents::INTEGER | Contents::DOUBLE);
        if is_interpolated && needs_flat && !is_flat && self.language.has(GPU_SHADER4) {
            let message = format!("`{}` cannot be interpolated", spell(ty));
            self.report.error_with_help(span, message, "declare it `flat`");
        }
    }

    fn check_capture(&mut self, ty: &Type, offset: u32, span: Span) {
        if !u64::from(offset).is_multiple_of(captured_extent(ty).align) {
            self.error(span, "`xfb_offset` must be a multiple of the size of a component");
        } else if ty.is_unsized_array() {
            self.error(span, "an array with an `xfb_offset` needs a size");
        }
    }

    /// `layout(component = first)`
    fn check_component(&mut self, ty: &Type, first: u32, span: Span) {
        let Some(vector) = ty.without_arrays().as_scalar_or_vector() else {
            if !ty.is_error() {
                self.error(span, "`component` is for scalars, vectors and arrays of them");
            }
            return;
        };
        let width = if ty.contains(Contents::DOUBLE) { 2 } else { 1 };
        if first + u32::from(vector.rows) * width > COMPONENTS {
            self.error(span, "from this component on, the variable does not fit in its location");
        } else if !first.is_multiple_of(width) {
            self.error(span, "a double must start at component 0 or 2");
        }
    }
}
