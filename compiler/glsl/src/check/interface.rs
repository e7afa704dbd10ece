//! The rules for inputs, outputs and uniforms outside blocks.

use base::{Span, Stage};
use rspirv::spirv::ImageFormat;

use super::Checker;
use super::layout::format_texel;
use crate::builtin::constants::MAX_COUNTER_BINDINGS;
use crate::extension::Extension::*;
use crate::hir::{Storage, Variable};
use crate::language::*;
use crate::qualifiers::Key::{self, *};
use crate::qualifiers::{Auxiliary, Interpolation, Memory, Qualifiers, Value};
use crate::syntax::ast::StorageWord;
use crate::types::{Contents, Image, ImageKind, Type};

const ATTRIBUTE_LOCATIONS: Gate = since(330, 300).or(&[ARB_explicit_attrib_location]);
pub const VARYING_LOCATIONS: Gate = since(410, 310).or(&[ARB_separate_shader_objects]);
const UNIFORM_LOCATIONS: Gate = since(430, 310).or(&[ARB_explicit_uniform_location]);

impl Checker<'_> {
    /// Whether the values pass between two shaders, rather than from vertex buffers or to the framebuffer.
    pub(super) fn is_varying(&self, storage: Storage) -> bool {
        storage.is_io()
            && !matches!((self.stage, storage), (Stage::Vertex, Storage::Input) | (Stage::Fragment, Storage::Output))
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
            (Stage::Geometry, Storage::Output) => &[Location, Component, Stream, XfbBuffer, XfbOffset, XfbStride],
            (_, Storage::Output) => &[Location, Component, XfbBuffer, XfbOffset, XfbStride],
            _ => &[Location, Component],
        }
    }

    pub(super) fn check_interface_variable(&mut self, variable: &mut Variable) {
        let (storage, span) = (variable.storage, variable.span);
        let place = format!("a {} shader's {}", self.stage.long_name(), storage.noun());
        self.restrict_layout(&mut variable.qualifiers.layout, self.io_keys(storage), &place);
        if variable.qualifiers.layout.has(Location) {
            let gate = if self.is_varying(storage) { VARYING_LOCATIONS } else { ATTRIBUTE_LOCATIONS };
            self.require(
                if self.language.is_vulkan() { ALWAYS } else { gate },
                span,
                &format!("a location on {place}"),
            );
        } else if self.language.is_vulkan() {
            let message = format!("in Vulkan, the {} `{}` needs a location", storage.noun(), variable.name);
            self.report.error_with_help(span, message, "add `layout(location = N)`");
        }
        let layout = &variable.qualifiers.layout;
        let is_old = matches!(variable.qualifiers.storage, Some(StorageWord::Attribute | StorageWord::Varying));
        let is_new = !layout.settings.is_empty() || variable.qualifiers.auxiliary == Some(Auxiliary::Sample);
        self.forbid(
            span,
            &[(is_old && is_new, "this qualifier goes with `in` or `out`, not `attribute` or `varying`")],
        );
        self.forbid(
            span,
            &[((layout.has(Index) || layout.has(Component)) && !layout.has(Location), "this needs a `location` too")],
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
            &[(is_asked && self.stage != Stage::Fragment, "`pervertexEXT` is for a fragment shader's inputs")],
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

    pub(super) fn check_io_qualifiers(&mut self, qualifiers: &Qualifiers, storage: Storage, span: Span) {
        let interpolates = qualifiers.interpolation.is_some() || qualifiers.auxiliary.is_some();
        let takes_patch =
            matches!((self.stage, storage), (Stage::TessControl, Storage::Output) | (Stage::TessEval, Storage::Input));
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
                    qualifiers.interpolation.is_some() && qualifiers.storage == Some(StorageWord::Varying),
                    "an interpolation qualifier goes with `in` or `out`, not `varying`",
                ),
            ],
        );
        if qualifiers.invariant {
            self.check_invariant(storage, span);
        }
    }

    pub(super) fn make_outputs_invariant(&mut self, pragma: Span) {
        let is_misplaced = self.stage == Stage::Fragment && self.language.since(120, 300);
        self.forbid(pragma, &[(is_misplaced, "`invariant(all)` cannot be used in a fragment shader")]);
        for &id in &self.shader.globals {
            let variable = &mut self.program[id];
            variable.qualifiers.invariant |= variable.storage == Storage::Output && variable.ty.block().is_none();
        }
    }

    pub(super) fn check_invariant(&mut self, storage: Storage, span: Span) {
        let allowed = match storage {
            Storage::Input => self.is_varying(storage) && !self.language.since(NEVER, 300),
            Storage::Output => self.is_varying(storage) || self.language.since(130, 100),
            _ => false,
        };
        self.forbid(span, &[(!allowed, "only what one stage passes to the next can be `invariant`")]);
    }

    pub(super) fn check_io_type(&mut self, ty: &Type, qualifiers: &Qualifiers, storage: Storage, span: Span) {
        let has = |contents| ty.contains(contents);
        let (is_input, is_es) = (storage == Storage::Input, self.language.is_es());
        let is_nested_array = ty.is_array() && ty.part(0).is_array();
        let is_flat = matches!(qualifiers.interpolation, Some(Interpolation::Flat | Interpolation::PerVertex));
        let needs_flat = match self.stage {
            Stage::Fragment => is_input,
            Stage::Vertex => !is_input && is_es && self.language.version.number == 300,
            _ => false,
        };
        self.forbid(span, &[(has(Contents::BOOL), "an input or output cannot be a `bool`, or contain one")]);
        if has(Contents::INTEGER) {
            self.require(V130, span, "an integer input or output");
        }
        if needs_flat && !is_flat && has(Contents::INTEGER | Contents::DOUBLE) && self.language.has(V130) {
            self.report.error_with_help(span, format!("`{ty}` cannot be interpolated"), "declare it `flat`");
        }
        if self.is_varying(storage) {
            if has(Contents::STRUCT) {
                self.require(since(150, 300), span, "a structure as an input or output");
            }
            let is_nested = is_nested_array || (has(Contents::STRUCT) && ty.summary().depth > 1);
            self.forbid(
                span,
                &[(is_es && is_nested, "in GLSL ES, an input or output cannot nest arrays and structures")],
            );
        } else if is_input {
            self.forbid(span, &[(has(Contents::STRUCT), "a vertex input cannot be a structure")]);
            if ty.is_array() {
                self.require(since(150, NEVER), span, "an array as a vertex input");
            }
        } else {
            let is_unfit = has(Contents::STRUCT | Contents::MATRIX | Contents::DOUBLE) || (is_es && is_nested_array);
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
        if let Some(offset) = qualifiers.layout.number(XfbOffset) {
            self.forbid(
                span,
                &[
                    (!offset.is_multiple_of(bytes), "`xfb_offset` must be a multiple of the size of a component"),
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
            None => self.forbid(span, &[(!ty.is_error(), "`component` is for scalars, vectors and arrays of them")]),
        }
    }

    pub(super) fn check_uniform(&mut self, variable: &mut Variable) {
        let (span, element) = (variable.span, variable.ty.without_arrays().clone());
        let keys: &[Key] = match element {
            Type::Error => return,
            Type::Image(Image { kind: ImageKind::Storage, .. }) => &[Location, Binding, Set, Format],
            Type::Image(Image { kind: ImageKind::Subpass, .. }) => &[Binding, Set, InputAttachment],
            Type::Image(_) | Type::Sampler => &[Location, Binding, Set],
            Type::AtomicCounter => &[Binding, Offset],
            _ => &[Location],
        };
        self.restrict_layout(&mut variable.qualifiers.layout, keys, &format!("a uniform `{element}`"));
        self.check_memory_qualifiers(&variable.qualifiers, &element, span);
        if variable.qualifiers.layout.has(Location) {
            for gate in [UNIFORM_LOCATIONS.only(Scope::OpenGl), ATTRIBUTE_LOCATIONS] {
                self.require(gate, span, "a location on a uniform");
            }
        }
        match element {
            Type::AtomicCounter => self.place_counter(variable),
            Type::Image(image) => self.check_image(image, &variable.qualifiers, span),
            Type::Sampler => {}
            _ if self.language.is_vulkan() => {
                let help = "put it in `layout(binding = N) uniform Name { ... };`, or compile for OpenGL";
                return self.report.error_with_help(
                    span,
                    "in Vulkan, a uniform must be inside a block unless it is a texture",
                    help,
                );
            }
            _ => {}
        }
        self.check_binding(variable);
    }

    pub(super) fn check_binding(&mut self, variable: &Variable) {
        let binding = variable.qualifiers.layout.number(Binding);
        if self.language.is_vulkan() && binding.is_none() {
            let message = format!("in Vulkan, `{}` needs a binding", variable.link_name());
            self.report.error_with_help(variable.span, message, "add `layout(binding = N)`");
        }
        let end = binding
            .unwrap_or(0)
            .saturating_add(variable.ty.part_count().filter(|_| variable.ty.is_array()).unwrap_or(1));
        let is_counter = *variable.ty.without_arrays() == Type::AtomicCounter;
        let too_high = binding.is_some() && end > 192 && !is_counter && !self.language.is_vulkan();
        self.forbid(variable.span, &[(too_high, "OpenGL's bindings end at 191")]);
    }

    pub(super) fn check_memory_qualifiers(&mut self, qualifiers: &Qualifiers, ty: &Type, span: Span) {
        let is_image = matches!(
            ty.without_arrays(),
            Type::Image(Image { kind: ImageKind::Storage, .. }) | Type::Error | Type::Reference(..)
        );
        self.forbid(
            span,
            &[(!qualifiers.memory.is_empty() && !is_image, "memory qualifiers are for images and buffers")],
        );
    }

    fn check_image(&mut self, image: Image, qualifiers: &Qualifiers, span: Span) {
        let format = qualifiers.layout.setting(Format);
        let reads_any_format = self.language.has(with(&[EXT_shader_image_load_formatted]));
        let needs_format =
            self.language.is_es() || !(qualifiers.memory.contains(Memory::WRITEONLY) || reads_any_format);
        let is_one_word =
            matches!(qualifiers.layout.format(), ImageFormat::R32f | ImageFormat::R32i | ImageFormat::R32ui);
        let is_read_write = !qualifiers.memory.intersects(Memory::READONLY | Memory::WRITEONLY);
        let is_storage = image.kind == ImageKind::Storage;
        self.forbid(
            span,
            &[
                (is_storage && format.is_none() && needs_format, "this image needs a format, such as `layout(rgba8)`"),
                (
                    format.is_some_and(|format| format_texel(&format.name.text) != image.texel),
                    "this format does not suit the image's type",
                ),
                (
                    is_storage && self.language.is_es() && is_read_write && !is_one_word,
                    "in GLSL ES this image must be `readonly` or `writeonly`",
                ),
                (
                    image.kind == ImageKind::Subpass && !qualifiers.layout.has(InputAttachment),
                    "a subpass input needs an `input_attachment_index`",
                ),
                (
                    image.kind == ImageKind::Subpass && self.stage != Stage::Fragment,
                    "only a fragment shader has subpass inputs",
                ),
            ],
        );
    }

    /// A counter without an offset follows the last one of its binding.
    fn place_counter(&mut self, variable: &mut Variable) {
        let layout = &mut variable.qualifiers.layout;
        let Some(binding) = layout.number(Binding).filter(|&binding| binding < MAX_COUNTER_BINDINGS) else {
            return self
                .report
                .error(variable.span, format!("an atomic counter needs a `binding` below {MAX_COUNTER_BINDINGS}"));
        };
        let next = self.state.counter_offsets.entry(binding).or_default();
        let offset = layout.number(Offset).unwrap_or(*next);
        *next = offset.saturating_add(variable.ty.summary().scalars as u32 * 4);
        layout.assign(Offset, Value::Number(offset), variable.span);
        self.forbid(
            variable.span,
            &[(!offset.is_multiple_of(4), "an atomic counter's offset must be a multiple of 4")],
        );
    }
}
