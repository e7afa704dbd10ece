//! The rules for uniforms outside blocks: samplers, images, atomic counters and plain values.

use core_pipeline::Stage;
use core_source::Span;
use hir::Key::{self, *};
use hir::{Contents, Image, ImageKind, Memory, Qualifiers, Type, Value, Variable};
use rspirv::spirv::ImageFormat;

use super::Checker;
use super::layout::format_texel;
use crate::builtin::constants::{COUNTER_BYTES, MAX_BINDINGS, MAX_COUNTER_BINDINGS};
use crate::extension::Extension::*;
use crate::gate::*;
use crate::type_names::spell;

const UNIFORM_LOCATIONS: Gate =
    since(430, 310).or(&[ARB_explicit_uniform_location]).only(Scope::OpenGl);

/// Whether a texel is a single 32-bit number.
fn is_one_word(format: ImageFormat) -> bool {
    matches!(format, ImageFormat::R32f | ImageFormat::R32i | ImageFormat::R32ui)
}

pub fn takes_atomics(format: ImageFormat) -> bool {
    is_one_word(format) || matches!(format, ImageFormat::R64i | ImageFormat::R64ui)
}

impl Checker<'_> {
    pub(super) fn check_uniform(&mut self, variable: &mut Variable) {
        let span = variable.span;
        let element = variable.ty.without_arrays().clone();
        let keys: &[Key] = match element {
            Type::Error => return,
            Type::Image(Image { kind: ImageKind::Storage, .. }) => {
                &[Location, Binding, Set, Format]
            }
            Type::Image(Image { kind: ImageKind::Subpass, .. }) => &[Binding, Set, InputAttachment],
            Type::Image(_) | Type::Sampler => &[Location, Binding, Set],
            Type::AccelerationStructure => &[Binding, Set],
            Type::AtomicCounter => &[Binding, Offset],
            _ => &[Location],
        };
        let place = format!("a uniform `{}`", spell(&element));
        self.restrict_layout(&mut variable.qualifiers.layout, keys, &place);
        self.check_memory_qualifiers(&variable.qualifiers, &element, span);
        if variable.qualifiers.layout.has(Location) {
            // The extension for uniforms builds on the one for attributes.
            self.require(UNIFORM_LOCATIONS, span, "a location on a uniform");
            self.require(ATTRIBUTE_LOCATIONS, span, "a location on a uniform");
        }
        match element {
            Type::AtomicCounter => self.place_counter(variable),
            Type::Image(image) => self.check_image(image, &variable.qualifiers, span),
            Type::Sampler | Type::AccelerationStructure => {}
            _ if self.language.is_vulkan() => {
                let message = "in Vulkan, a uniform must be inside a block unless it is a texture";
                let help =
                    "put it in `layout(binding = N) uniform Name { ... };`, or compile for OpenGL";
                return self.report.error_with_help(span, message, help);
            }
            _ => {}
        }
        self.check_binding(variable);
    }

    pub(super) fn check_binding(&mut self, variable: &Variable) {
        let Variable { ty, span, .. } = variable;
        let Some(binding) = variable.qualifiers.layout.number(Binding) else {
            if self.language.is_vulkan() {
                let message = format!("in Vulkan, `{}` needs a binding", variable.link_name());
                let help =
                    "it gets the first free one of its set; `layout(binding = N)` chooses it";
                self.report.tolerate(*span, message, help);
            }
            return;
        };
        if self.language.is_vulkan() || ty.holds_counters() {
            return;
        }
        // In OpenGL each element of an array has a binding of its own.
        let count = match ty {
            Type::Array(_, length) => length.known().unwrap_or(1),
            _ => 1,
        };
        if binding.saturating_add(count) > MAX_BINDINGS {
            self.error(*span, format!("OpenGL's bindings end at {}", MAX_BINDINGS - 1));
        }
    }

    pub(super) fn check_memory_qualifiers(
        &mut self,
        qualifiers: &Qualifiers,
        ty: &Type,
        span: Span,
    ) {
        let takes_them = matches!(
            ty.without_arrays(),
            Type::Image(Image { kind: ImageKind::Storage, .. }) | Type::Error | Type::Reference(..)
        );
        // A texture cannot be written, so its accesses need no more order than they have.
        let is_idle = qualifiers.memory == Memory::NON_PRIVATE && ty.contains(Contents::OPAQUE);
        if !qualifiers.memory.is_empty() && !takes_them && !is_idle {
            self.error(span, "memory qualifiers are for images and buffers");
        }
    }

    fn check_image(&mut self, image: Image, qualifiers: &Qualifiers, span: Span) {
        let needs_index = !self.language.has(with(&[EXT_optional_input_attachment_index]));
        match image.kind {
            ImageKind::Storage => self.check_format(image, qualifiers, span),
            ImageKind::Subpass if !qualifiers.layout.has(InputAttachment) && needs_index => {
                self.error(span, "a subpass input needs an `input_attachment_index`");
            }
            ImageKind::Subpass if self.stage != Stage::Fragment => {
                self.error(span, "only a fragment shader has subpass inputs");
            }
            _ => {}
        }
    }

    fn check_format(&mut self, image: Image, qualifiers: &Qualifiers, span: Span) {
        let Qualifiers { layout, memory, .. } = qualifiers;
        let is_es = self.language.is_es();
        let Some(format) = layout.setting(Format) else {
            let reads_any_format = self.language.has(with(&[EXT_shader_image_load_formatted]));
            let may_go_without = !is_es && (memory.contains(Memory::WRITEONLY) || reads_any_format);
            if !may_go_without {
                self.error(span, "this image needs a format, such as `layout(rgba8)`");
            }
            return;
        };
        let is_read_write = !memory.intersects(Memory::READONLY | Memory::WRITEONLY);
        if format_texel(&format.name) != image.texel {
            self.error(span, "this format does not suit the image's type");
        } else if is_es && is_read_write && !is_one_word(layout.format()) {
            self.error(span, "in GLSL ES this image must be `readonly` or `writeonly`");
        }
    }

    /// A counter without an offset follows the last one of its binding.
    fn place_counter(&mut self, variable: &mut Variable) {
        let span = variable.span;
        let layout = &mut variable.qualifiers.layout;
        let Some(binding @ ..MAX_COUNTER_BINDINGS) = layout.number(Binding) else {
            let message =
                format!("an atomic counter needs a `binding` below {MAX_COUNTER_BINDINGS}");
            return self.error(span, message);
        };
        let next = self.state.counter_offsets.entry(binding).or_default();
        let offset = layout.number(Offset).unwrap_or(*next);
        *next = offset.saturating_add(variable.ty.summary().scalars as u32 * COUNTER_BYTES);
        layout.assign(Offset, Value::Number(offset), span);
        if !offset.is_multiple_of(COUNTER_BYTES) {
            self.error(span, "an atomic counter's offset must be a multiple of 4");
        }
    }
}
