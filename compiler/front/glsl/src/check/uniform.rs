//! The rules for uniforms outside blocks: samplers, images, atomic counters and plain values.

use core_pipeline::Stage;
use core_source::Span;
use rspirv::spirv::ImageFormat;

use super::Checker;
use super::interface::ATTRIBUTE_LOCATIONS;
use super::layout::format_texel;
use crate::builtin::constants::MAX_COUNTER_BINDINGS;
use crate::extension::Extension::*;
use crate::hir::Variable;
use crate::language::*;
use crate::qualifiers::Key::{self, *};
use crate::qualifiers::{Memory, Qualifiers, Value};
use crate::types::{Image, ImageKind, Type};

const UNIFORM_LOCATIONS: Gate = since(430, 310).or(&[ARB_explicit_uniform_location]);

impl Checker<'_> {
    pub(super) fn check_uniform(&mut self, variable: &mut Variable) {
        let (span, element) = (variable.span, variable.ty.without_arrays().clone());
        let keys: &[Key] = match element {
            Type::Error => return,
            Type::Image(Image { kind: ImageKind::Storage, .. }) => {
                &[Location, Binding, Set, Format]
            }
            Type::Image(Image { kind: ImageKind::Subpass, .. }) => &[Binding, Set, InputAttachment],
            Type::Image(_) | Type::Sampler => &[Location, Binding, Set],
            Type::AtomicCounter => &[Binding, Offset],
            _ => &[Location],
        };
        self.restrict_layout(
            &mut variable.qualifiers.layout,
            keys,
            &format!("a uniform `{element}`"),
        );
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
                let help =
                    "put it in `layout(binding = N) uniform Name { ... };`, or compile for OpenGL";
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
        let end = binding.unwrap_or(0).saturating_add(
            variable.ty.part_count().filter(|_| variable.ty.is_array()).unwrap_or(1),
        );
        let is_counter = *variable.ty.without_arrays() == Type::AtomicCounter;
        let too_high = binding.is_some() && end > 192 && !is_counter && !self.language.is_vulkan();
        self.forbid(variable.span, &[(too_high, "OpenGL's bindings end at 191")]);
    }

    pub(super) fn check_memory_qualifiers(
        &mut self,
        qualifiers: &Qualifiers,
        ty: &Type,
        span: Span,
    ) {
        let is_image = matches!(
            ty.without_arrays(),
            Type::Image(Image { kind: ImageKind::Storage, .. }) | Type::Error | Type::Reference(..)
        );
        self.forbid(
            span,
            &[(
                !qualifiers.memory.is_empty() && !is_image,
                "memory qualifiers are for images and buffers",
            )],
        );
    }

    fn check_image(&mut self, image: Image, qualifiers: &Qualifiers, span: Span) {
        let format = qualifiers.layout.setting(Format);
        let reads_any_format = self.language.has(with(&[EXT_shader_image_load_formatted]));
        let needs_format = self.language.is_es()
            || !(qualifiers.memory.contains(Memory::WRITEONLY) || reads_any_format);
        let is_one_word = matches!(
            qualifiers.layout.format(),
            ImageFormat::R32f | ImageFormat::R32i | ImageFormat::R32ui
        );
        let is_read_write = !qualifiers.memory.intersects(Memory::READONLY | Memory::WRITEONLY);
        let is_storage = image.kind == ImageKind::Storage;
        self.forbid(
            span,
            &[
                (
                    is_storage && format.is_none() && needs_format,
                    "this image needs a format, such as `layout(rgba8)`",
                ),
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
        let Some(binding) =
            layout.number(Binding).filter(|&binding| binding < MAX_COUNTER_BINDINGS)
        else {
            return self.report.error(
                variable.span,
                format!("an atomic counter needs a `binding` below {MAX_COUNTER_BINDINGS}"),
            );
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
