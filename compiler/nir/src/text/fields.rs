//! The `key=value` and `key: value` parts of the text. One table for each struct serves printer and
//! parser.

use super::values::{Text, read_mask, show_mask};
use crate::{BaseType, Dim, IndexKind, Indices, Info, Intrinsic, Tex, TexOp, Variable};

/// One field of a `T`.
pub struct Field<T> {
    pub key: &'static str,
    pub show: fn(&T) -> String,
    /// Sets the field, or gives `None` if the text is no value of its type.
    pub read: fn(&mut T, &str) -> Option<()>,
}

/// A table of fields, each written as its key and then its path in the struct.
macro_rules! fields {
    ($($key:literal $($path:ident).+),* $(,)?) => {
        &[$(Field {
            key: $key,
            show: |owner| owner.$($path).+.show(),
            read: |owner, text| {
                owner.$($path).+ = Text::read(text)?;
                Some(())
            },
        }),*]
    };
}

/// The keys and texts of the fields in which `owner` differs from `default`.
pub fn changed<T>(fields: &[Field<T>], owner: &T, default: &T) -> Vec<(&'static str, String)> {
    let mut changed = Vec::new();
    for field in fields {
        let text = (field.show)(owner);
        if text != (field.show)(default) {
            changed.push((field.key, text));
        }
    }
    changed
}

pub const INFO: &[Field<Info>] = fields![
    "workgroup_size" workgroup_size,
    "derivative_group" derivative_group,
    "fp16.denormals" float_controls.half.denormals,
    "fp16.rounding" float_controls.half.rounding,
    "fp32.denormals" float_controls.single.denormals,
    "fp32.rounding" float_controls.single.rounding,
    "fp64.denormals" float_controls.double.denormals,
    "fp64.rounding" float_controls.double.rounding,
    "tess.domain" tess.domain,
    "tess.spacing" tess.spacing,
    "tess.ccw" tess.ccw,
    "tess.point_mode" tess.point_mode,
    "tess.vertices_out" tess.vertices_out,
    "gs.input_primitive" geometry.input,
    "gs.output_primitive" geometry.output,
    "gs.vertices_out" geometry.vertices_out,
    "gs.invocations" geometry.invocations,
    "mesh.primitive_type" mesh.primitive,
    "mesh.max_vertices_out" mesh.max_vertices,
    "mesh.max_primitives_out" mesh.max_primitives,
    "origin_upper_left" fragment.origin_upper_left,
    "pixel_center_integer" fragment.pixel_center_integer,
    "early_fragment_tests" fragment.early_fragment_tests,
    "post_depth_coverage" fragment.post_depth_coverage,
    "require_full_quads" fragment.require_full_quads,
    "color_is_dual_source" fragment.color_is_dual_source,
    "depth_layout" fragment.depth_layout,
    "clip_distance_array_size" clip_distance_array_size,
    "cull_distance_array_size" cull_distance_array_size,
    "shared_size" shared_size,
    "scratch_size" scratch_size,
    "io_lowered" io_lowered,
    "divergence_analysis_run" divergence_analysis_run,
    "inputs_read" inputs_read,
    "outputs_written" outputs_written,
    "outputs_read" outputs_read,
    "system_values_read" system_values_read,
    "uses_texture_gather" uses_texture_gather,
    "uses_clip_distance_out" uses_clip_distance_out,
    "uses_interp_var_at_offset" uses_interp_var_at_offset,
    "uses_interp_var_at_sample" uses_interp_var_at_sample,
    "uses_discard" uses_discard,
    "uses_control_barrier" uses_control_barrier,
    "needs_quad_helper_invocations" needs_quad_helper_invocations,
    "uses_sample_shading" uses_sample_shading,
    "writes_memory" writes_memory,
    "active_stream_mask" active_stream_mask,
];

pub const VARIABLE: &[Field<Variable>] = fields![
    "location" location,
    "component" component,
    "interp_mode" interpolation,
    "always_smooth" always_smooth,
    "sampling" sampling,
    "patch" patch,
    "per_vertex" per_vertex,
    "per_primitive" per_primitive,
    "compact" compact,
    "invariant" invariant,
    "stream" stream,
    "xfb_places" xfb_places,
    "xfb_stride" xfb_stride,
    "desc_set" desc_set,
    "binding" binding,
    "read_only_view" read_only_view,
    "shared_block" is_shared_block,
    "offset" offset,
    "uniform_location" uniform_location,
    "access" access,
];

pub const TEX: &[Field<Tex>] = fields![
    "dim" dim,
    "array" arrayed,
    "dest_type" dest_type,
    "sparse" sparse,
    "old_style_shadow" old_style_shadow,
    "gather_component" component,
    "offsets" tg4_offsets,
    "texture" texture,
    "sampler" sampler,
    "texture_non_uniform" texture_non_uniform,
    "sampler_non_uniform" sampler_non_uniform,
];

/// What a texture instruction is where its text gives no field. No instruction has this
/// dimensionality, so the real one always shows.
pub fn default_tex(op: TexOp) -> Tex {
    Tex::new(op, Dim::SubpassMs, false, BaseType::Float)
}

/// The fields of [`Indices`] that an intrinsic uses.
pub fn of_intrinsic(intrinsic: Intrinsic) -> impl Iterator<Item = &'static Field<Indices>> + Clone {
    intrinsic.info().indices.iter().flat_map(|kind| of_index(*kind))
}

fn of_index(kind: IndexKind) -> &'static [Field<Indices>] {
    match kind {
        IndexKind::Base => fields!["base" base],
        IndexKind::Range => fields!["range" range],
        IndexKind::Io => fields!["location" slot, "component" component, "slots" range],
        IndexKind::WriteMask => &[Field {
            key: "wrmask",
            show: |indices| show_mask(indices.write_mask),
            read: |indices, text| {
                indices.write_mask = read_mask(text)?;
                Some(())
            },
        }],
        IndexKind::Type => fields!["type" ty],
        IndexKind::Stream => fields!["stream_id" stream],
        IndexKind::Interpolation => fields!["interp_mode" interpolation],
        IndexKind::Binding => fields!["desc_set" desc_set, "binding" binding],
        IndexKind::Access => fields!["access" access],
        IndexKind::Align => fields!["align_mul" align_mul, "align_offset" align_offset],
        IndexKind::Image => fields!["image_dim" dim, "image_array" arrayed],
        IndexKind::AtomicOp => fields!["atomic_op" atomic_op],
        IndexKind::Barrier => fields![
            "execution_scope" execution_scope,
            "memory_scope" memory_scope,
            "mem_semantics" semantics,
            "mem_modes" modes,
        ],
        IndexKind::Reduction => fields!["reduction_op" reduction],
        IndexKind::RayValue => {
            fields!["ray_query_value" ray_value, "committed" committed, "column" component]
        }
        IndexKind::ClusterSize => fields!["cluster_size" cluster_size],
        IndexKind::Matrix => fields![
            "types" matrix.types,
            "layout" matrix.unit,
            "wave_size" matrix.wave_size,
            "a_signed" matrix.a_is_signed,
            "b_signed" matrix.b_is_signed,
            "saturate" matrix.saturates,
        ],
    }
}
