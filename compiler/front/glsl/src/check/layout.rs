//! The names that `layout(...)` takes, and their values. Which of them a declaration may have is
//! checked with that declaration.

use hir::{Key, Layout, Packing, Scalar, Setting, Value};
use preprocess::Reported;
use rspirv::spirv::{ExecutionMode as Mode, ImageFormat as Format};

use super::{Checked, Checker};
use crate::builtin::constants::*;
use crate::extension::Extension::*;
use crate::gate::*;
use crate::limits::MAX_DESCRIPTOR_SETS;
use crate::syntax::ast::{self, Name};

const BINDING: Gate = since(420, 310).or(&[
    ARB_shading_language_420pack,
    ARB_shader_atomic_counters,
    ARB_shader_storage_buffer_object,
]);
const DUAL_SOURCE: Gate =
    since(330, NEVER).or(&[ARB_explicit_attrib_location, EXT_blend_func_extended]);
const INVOCATIONS: Gate = since(400, 310).or(&[ARB_gpu_shader5]);
const OPENGL_BLOCKS: Gate = UNIFORM_BLOCKS.only(Scope::OpenGl);
/// A view is a bit of the pipeline's view mask.
const MAX_VIEWS: u32 = u32::BITS;
/// The largest value of a qualifier that has no limit of its own.
const ANY: u32 = i32::MAX as u32;

/// Qualifiers that take a number: name, key, smallest and largest value.
const NUMBERS: [(&str, Key, u32, u32, Gate); 25] = [
    ("location", Key::Location, 0, ANY, ALWAYS),
    ("component", Key::Component, 0, 3, ENHANCED_LAYOUTS),
    ("index", Key::Index, 0, 1, DUAL_SOURCE),
    ("binding", Key::Binding, 0, ANY, BINDING),
    ("set", Key::Set, 0, MAX_DESCRIPTOR_SETS - 1, VULKAN),
    ("offset", Key::Offset, 0, ANY, ALWAYS),
    ("align", Key::Align, 1, ANY, ENHANCED_LAYOUTS),
    ("input_attachment_index", Key::InputAttachment, 0, ANY, VULKAN),
    ("constant_id", Key::ConstantId, 0, ANY, VULKAN),
    ("buffer_reference_align", Key::ReferenceAlign, 1, ANY, BUFFER_REFERENCE),
    ("stream", Key::Stream, 0, MAX_VERTEX_STREAMS - 1, STREAMS),
    ("xfb_buffer", Key::XfbBuffer, 0, MAX_XFB_BUFFERS - 1, ENHANCED_LAYOUTS),
    ("xfb_offset", Key::XfbOffset, 0, ANY, ENHANCED_LAYOUTS),
    ("xfb_stride", Key::XfbStride, 0, ANY, ENHANCED_LAYOUTS),
    ("vertices", Key::Vertices, 1, MAX_PATCH_VERTICES, TESSELLATION),
    ("max_vertices", Key::MaxVertices, 0, MAX_GEOMETRY_VERTICES, GEOMETRY),
    ("max_primitives", Key::MaxPrimitives, 1, MAX_MESHLET_ELEMENTS, MESH_SHADING),
    ("invocations", Key::Invocations, 1, MAX_GEOMETRY_INVOCATIONS, INVOCATIONS),
    ("num_views", Key::Views, 1, MAX_VIEWS, OVR_MULTIVIEW),
    ("local_size_x", Key::LocalSize(0), 1, MAX_WORKGROUP_SIZE, COMPUTE),
    ("local_size_y", Key::LocalSize(1), 1, MAX_WORKGROUP_SIZE, COMPUTE),
    ("local_size_z", Key::LocalSize(2), 1, MAX_WORKGROUP_SIZE, COMPUTE),
    ("local_size_x_id", Key::LocalSizeId(0), 0, ANY, VULKAN),
    ("local_size_y_id", Key::LocalSizeId(1), 0, ANY, VULKAN),
    ("local_size_z_id", Key::LocalSizeId(2), 0, ANY, VULKAN),
];

/// Qualifiers that take no number.
const WORDS: [(&str, Key, Value, Gate); 33] = [
    ("std140", Key::Packing, Value::Packing(Packing::Std140), UNIFORM_BLOCKS),
    ("std430", Key::Packing, Value::Packing(Packing::Std430), STORAGE_BLOCKS),
    ("scalar", Key::Packing, Value::Packing(Packing::Scalar), with(&[EXT_scalar_block_layout])),
    ("shared", Key::Packing, Value::Packing(Packing::Unspecified), OPENGL_BLOCKS),
    ("packed", Key::Packing, Value::Packing(Packing::Unspecified), OPENGL_BLOCKS),
    ("row_major", Key::MatrixOrder, Value::RowMajor(true), UNIFORM_BLOCKS),
    ("column_major", Key::MatrixOrder, Value::RowMajor(false), UNIFORM_BLOCKS),
    ("push_constant", Key::PushConstant, Value::Flag, VULKAN),
    ("buffer_reference", Key::BufferReference, Value::Flag, BUFFER_REFERENCE),
    ("points", Key::Primitive, Value::Mode(Mode::InputPoints), ALWAYS),
    ("lines", Key::Primitive, Value::Mode(Mode::InputLines), ALWAYS),
    ("lines_adjacency", Key::Primitive, Value::Mode(Mode::InputLinesAdjacency), ALWAYS),
    ("triangles", Key::Primitive, Value::Mode(Mode::Triangles), ALWAYS),
    ("triangles_adjacency", Key::Primitive, Value::Mode(Mode::InputTrianglesAdjacency), ALWAYS),
    ("line_strip", Key::Primitive, Value::Mode(Mode::OutputLineStrip), ALWAYS),
    ("triangle_strip", Key::Primitive, Value::Mode(Mode::OutputTriangleStrip), ALWAYS),
    ("quads", Key::Primitive, Value::Mode(Mode::Quads), ALWAYS),
    ("isolines", Key::Primitive, Value::Mode(Mode::Isolines), ALWAYS),
    ("equal_spacing", Key::Spacing, Value::Mode(Mode::SpacingEqual), ALWAYS),
    ("fractional_even_spacing", Key::Spacing, Value::Mode(Mode::SpacingFractionalEven), ALWAYS),
    ("fractional_odd_spacing", Key::Spacing, Value::Mode(Mode::SpacingFractionalOdd), ALWAYS),
    ("cw", Key::Winding, Value::Mode(Mode::VertexOrderCw), ALWAYS),
    ("ccw", Key::Winding, Value::Mode(Mode::VertexOrderCcw), ALWAYS),
    ("primitive_culling", Key::PrimitiveCulling, Value::Flag, PRIMITIVE_CULLING),
    ("point_mode", Key::PointMode, Value::Mode(Mode::PointMode), ALWAYS),
    (
        "early_fragment_tests",
        Key::EarlyFragmentTests,
        Value::Mode(Mode::EarlyFragmentTests),
        IMAGES,
    ),
    (
        "post_depth_coverage",
        Key::PostDepthCoverage,
        Value::Mode(Mode::PostDepthCoverage),
        with(&[ARB_post_depth_coverage, EXT_post_depth_coverage]),
    ),
    ("origin_upper_left", Key::Origin, Value::Mode(Mode::OriginUpperLeft), COORD_CONVENTIONS),
    (
        "pixel_center_integer",
        Key::PixelCenter,
        Value::Mode(Mode::PixelCenterInteger),
        COORD_CONVENTIONS.only(Scope::OpenGl),
    ),
    ("depth_any", Key::Depth, Value::Flag, CONSERVATIVE_DEPTH),
    ("depth_greater", Key::Depth, Value::Mode(Mode::DepthGreater), CONSERVATIVE_DEPTH),
    ("depth_less", Key::Depth, Value::Mode(Mode::DepthLess), CONSERVATIVE_DEPTH),
    ("depth_unchanged", Key::Depth, Value::Mode(Mode::DepthUnchanged), CONSERVATIVE_DEPTH),
];

const FORMATS: [(&str, Format); 41] = [
    ("rgba32f", Format::Rgba32f),
    ("rgba16f", Format::Rgba16f),
    ("rg32f", Format::Rg32f),
    ("rg16f", Format::Rg16f),
    ("r11f_g11f_b10f", Format::R11fG11fB10f),
    ("r32f", Format::R32f),
    ("r16f", Format::R16f),
    ("rgba16", Format::Rgba16),
    ("rgb10_a2", Format::Rgb10A2),
    ("rgba8", Format::Rgba8),
    ("rg16", Format::Rg16),
    ("rg8", Format::Rg8),
    ("r16", Format::R16),
    ("r8", Format::R8),
    ("rgba16_snorm", Format::Rgba16Snorm),
    ("rgba8_snorm", Format::Rgba8Snorm),
    ("rg16_snorm", Format::Rg16Snorm),
    ("rg8_snorm", Format::Rg8Snorm),
    ("r16_snorm", Format::R16Snorm),
    ("r8_snorm", Format::R8Snorm),
    ("rgba32i", Format::Rgba32i),
    ("rgba16i", Format::Rgba16i),
    ("rgba8i", Format::Rgba8i),
    ("rg32i", Format::Rg32i),
    ("rg16i", Format::Rg16i),
    ("rg8i", Format::Rg8i),
    ("r32i", Format::R32i),
    ("r16i", Format::R16i),
    ("r8i", Format::R8i),
    ("rgba32ui", Format::Rgba32ui),
    ("rgba16ui", Format::Rgba16ui),
    ("rgb10_a2ui", Format::Rgb10a2ui),
    ("rgba8ui", Format::Rgba8ui),
    ("rg32ui", Format::Rg32ui),
    ("rg16ui", Format::Rg16ui),
    ("rg8ui", Format::Rg8ui),
    ("r32ui", Format::R32ui),
    ("r16ui", Format::R16ui),
    ("r8ui", Format::R8ui),
    ("r64i", Format::R64i),
    ("r64ui", Format::R64ui),
];

/// The rows of [`WORDS`], and one like them for each format and each of the hardware's modes.
fn words() -> impl Iterator<Item = (&'static str, Key, Value, Gate)> {
    let formats =
        FORMATS.iter().map(|&(name, format)| (name, Key::Format, Value::Format(format), IMAGES));
    let modes = super::hardware_layout::MODES.iter();
    let modes = modes.map(|&(name, key, mode, gate)| (name, key, Value::Mode(mode), gate));
    WORDS.iter().copied().chain(formats).chain(modes)
}

/// What an image with this format's name holds.
pub fn format_texel(name: &str) -> Scalar {
    match name.to_lowercase().as_bytes() {
        b"r64ui" => Scalar::Uint64,
        b"r64i" => Scalar::Int64,
        [.., b'u', b'i'] => Scalar::Uint,
        [.., b'i'] => Scalar::Int,
        _ => Scalar::Float,
    }
}

impl Checker<'_> {
    /// Adds one `layout(...)` to `layout`. Later qualifiers override earlier ones.
    pub(super) fn layout_items(
        &mut self,
        items: &[(Name, Option<ast::Expr>)],
        layout: &mut Layout,
    ) {
        let mut keys_in_list = Vec::new();
        for (name, argument) in items {
            let Ok(setting) = self.layout_item(name, argument.as_ref()) else { continue };
            let repeats_in_list = keys_in_list.contains(&setting.key);
            if !repeats_in_list {
                keys_in_list.push(setting.key);
            }
            if let Some(earlier) = layout.setting(setting.key) {
                self.check_override(earlier, &setting, repeats_in_list);
            }
            layout.set(setting);
        }
    }

    fn check_override(&mut self, earlier: &Setting, later: &Setting, is_in_same_list: bool) {
        match later.key {
            // These could always be overridden.
            Key::Packing | Key::MatrixOrder | Key::Binding | Key::Offset | Key::Stream => {}
            Key::Primitive
            | Key::Spacing
            | Key::Winding
            | Key::Depth
            | Key::Interlock
            | Key::DerivativeGroup
                if earlier.value != later.value =>
            {
                self.error(later.span, format!("`{}` contradicts `{}`", later.name, earlier.name));
            }
            _ if is_in_same_list && !self.language.since(420, 310) => {
                self.require(ENHANCED_LAYOUTS, later.span, "repeating a layout qualifier");
            }
            _ => {}
        }
    }

    fn layout_item(&mut self, name: &Name, argument: Option<&ast::Expr>) -> Checked<Setting> {
        let span = name.span;
        let text = name.text.to_lowercase();
        let number = NUMBERS.iter().find(|&&(known, ..)| known == text);
        let (key, value, gate) = if let Some(&(_, key, min, max, gate)) = number {
            let Some(argument) = argument else {
                return self.fail(span, format!("`{text}` needs a value, as in `{text} = 1`"));
            };
            (key, self.layout_number(name, argument, min, max)?, gate)
        } else if let Some((_, key, value, gate)) = words().find(|&(known, ..)| known == text) {
            if let Some(argument) = argument {
                return self.fail(argument.span, format!("`{text}` takes no value"));
            }
            (key, value, gate)
        } else {
            let numbers = NUMBERS.iter().map(|&(known, ..)| known);
            let known = numbers.chain(words().map(|(known, ..)| known));
            self.report.unknown(span, format!("`{text}` is not a layout qualifier"), &text, known);
            return Err(Reported);
        };
        // Only in GLSL ES does their case matter, and there a vendor's suffix is in capitals.
        let has_suffix = name.text.ends_with("NV") || name.text.ends_with("KHR");
        if self.language.is_es() && *text != *name.text && !has_suffix {
            self.forbid(span, format!("in GLSL ES this must be written `{text}`"));
        }
        let what = format!("`layout({text})`");
        match key {
            // Vulkan cannot do without bindings, so every version has them there.
            Key::Binding if self.language.is_vulkan() => {}
            Key::Align | Key::Stream => self.expect(gate, span, &what),
            _ => self.require(gate, span, &what),
        }
        Ok(Setting { key, value, name: name.text.clone(), span })
    }

    fn layout_number(
        &mut self,
        name: &Name,
        argument: &ast::Expr,
        min: u32,
        max: u32,
    ) -> Checked<Value> {
        let span = argument.span;
        let what = format!("`{}`", name.text);
        let (value, _) = self.constant_integer(argument, &what)?;
        // `-1` is an expression too, but its range is the thing to complain of.
        let is_literal = matches!(argument.kind, ast::ExprKind::Literal(..)) || value < 0;
        if !is_literal && !self.language.is_vulkan() {
            self.require(ENHANCED_LAYOUTS, span, "an expression in a layout qualifier");
        }
        match u32::try_from(value) {
            Ok(value) if (min..=max).contains(&value) => Ok(Value::Number(value)),
            _ if max == ANY && value < min.into() => {
                self.fail(span, format!("{what} must be at least {min}"))
            }
            _ => self.fail(span, format!("{what} must be from {min} to {max}, not {value}")),
        }
    }

    /// Reports and drops every setting whose key is not among `allowed`.
    pub(super) fn restrict_layout(&mut self, layout: &mut Layout, allowed: &[Key], place: &str) {
        let refused = layout.settings.extract_if(.., |setting| !allowed.contains(&setting.key));
        for Setting { name, span, .. } in refused {
            self.error(span, format!("`layout({name})` cannot be used on {place}"));
        }
    }
}
