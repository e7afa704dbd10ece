//! The `key=value` and `key: value` parts of the text. One table for each struct serves printer and parser.

use std::collections::{BTreeMap, BTreeSet};

use core_pipeline::Slot;

use crate::{
    Access, AluOp, AtomicOp, BaseType, BindingRef, DepthLayout, Dim, IndexKind, Indices, Info,
    Interpolation, Intrinsic, MemoryModes, Primitive, Sampling, Scope, Semantics, TessDomain,
    TessSpacing, Tex, Variable,
};

/// A value whose text has no comma or bracket.
pub trait Text: Sized {
    fn show(&self) -> String;
    fn read(text: &str) -> Option<Self>;
}

macro_rules! plain_text {
    ($($ty:ty),*) => {$(
        impl Text for $ty {
            fn show(&self) -> String {
                self.to_string()
            }

            fn read(text: &str) -> Option<Self> {
                text.parse().ok()
            }
        }
    )*};
}

macro_rules! enum_text {
    ($($ty:ty),*) => {$(
        impl Text for $ty {
            fn show(&self) -> String {
                <&str>::from(self).to_owned()
            }

            fn read(text: &str) -> Option<Self> {
                text.parse().ok()
            }
        }
    )*};
}

macro_rules! flags_text {
    ($($ty:ty),*) => {$(
        impl Text for $ty {
            fn show(&self) -> String {
                let names: Vec<_> = self.iter_names().map(|(name, _)| name.to_lowercase()).collect();
                if names.is_empty() { "none".to_owned() } else { names.join("|") }
            }

            fn read(text: &str) -> Option<Self> {
                text.split('|').filter(|name| *name != "none").map(|name| Self::from_name(&name.to_uppercase())).collect()
            }
        }
    )*};
}

macro_rules! opcode_text {
    ($($ty:ty),*) => {$(
        impl Text for $ty {
            fn show(&self) -> String {
                self.name().to_owned()
            }

            fn read(text: &str) -> Option<Self> {
                Self::from_name(text)
            }
        }
    )*};
}

plain_text!(u8, i8, u32, bool);
enum_text!(
    AtomicOp,
    BaseType,
    DepthLayout,
    Dim,
    Interpolation,
    Primitive,
    Sampling,
    Scope,
    TessDomain,
    TessSpacing
);
flags_text!(Access, MemoryModes, Semantics);
opcode_text!(AluOp, Intrinsic);

impl Text for Slot {
    fn show(&self) -> String {
        self.to_string()
    }

    fn read(text: &str) -> Option<Self> {
        use Slot::*;
        let index =
            text[text.trim_end_matches(|c: char| c.is_ascii_digit()).len()..].parse().unwrap_or(0);
        let indexed = [
            Attribute,
            Color,
            TexCoord,
            BackColor,
            ClipDistance,
            CullDistance,
            Var,
            Patch,
            FragData,
        ];
        let varyings = [
            Position,
            Fog,
            PointSize,
            ClipVertex,
            PrimitiveId,
            Layer,
            Viewport,
            PointCoord,
            ShadingRate,
        ];
        let others =
            [TessLevelOuter, TessLevelInner, FragDepth, FragStencil, SampleMask, FragColor];
        indexed
            .map(|slot| slot(index))
            .into_iter()
            .chain(varyings)
            .chain(others)
            .find(|slot| slot.to_string() == text)
    }
}

impl Text for BindingRef {
    fn show(&self) -> String {
        format!("{}.{}", self.desc_set, self.binding)
    }

    fn read(text: &str) -> Option<Self> {
        let (desc_set, binding) = text.split_once('.')?;
        Some(BindingRef { desc_set: Text::read(desc_set)?, binding: Text::read(binding)? })
    }
}

impl<T: Text> Text for Option<T> {
    fn show(&self) -> String {
        self.as_ref().map_or("none".to_owned(), T::show)
    }

    fn read(text: &str) -> Option<Self> {
        if text == "none" { Some(None) } else { T::read(text).map(Some) }
    }
}

impl Text for [u32; 3] {
    fn show(&self) -> String {
        self.map(|size| size.to_string()).join(", ")
    }

    fn read(text: &str) -> Option<Self> {
        text.split(',')
            .map(|size| u32::read(size.trim()))
            .collect::<Option<Vec<_>>>()?
            .try_into()
            .ok()
    }
}

impl Text for [[i8; 2]; 4] {
    fn show(&self) -> String {
        self.as_flattened().iter().map(i8::show).collect::<Vec<_>>().join("/")
    }

    fn read(text: &str) -> Option<Self> {
        let numbers: Vec<i8> = text.split('/').map(i8::read).collect::<Option<_>>()?;
        numbers.as_chunks().0.try_into().ok()
    }
}

impl Text for BTreeSet<Intrinsic> {
    fn show(&self) -> String {
        self.iter().map(Intrinsic::show).collect::<Vec<_>>().join(" ")
    }

    fn read(text: &str) -> Option<Self> {
        text.split_whitespace().map(Intrinsic::read).collect()
    }
}

impl Text for BTreeMap<Slot, u8> {
    fn show(&self) -> String {
        self.iter()
            .map(|(slot, mask)| format!("{slot}.{}", show_mask(*mask)))
            .collect::<Vec<_>>()
            .join(" ")
    }

    fn read(text: &str) -> Option<Self> {
        let entry = |(slot, mask)| Some((Slot::read(slot)?, read_mask(mask)?));
        text.split_whitespace().map(|text| entry(text.split_once('.')?)).collect()
    }
}

fn show_mask(mask: u8) -> String {
    "xyzw"
        .chars()
        .enumerate()
        .filter(|(bit, _)| mask >> bit & 1 != 0)
        .map(|(_, name)| name)
        .collect()
}

fn read_mask(text: &str) -> Option<u8> {
    text.chars().try_fold(0, |mask, name| Some(mask | 1 << "xyzw".find(name)?))
}

/// One field of a `T`.
pub struct Field<T> {
    pub key: &'static str,
    pub show: fn(&T) -> String,
    pub read: fn(&mut T, &str) -> Option<()>,
}

macro_rules! fields {
    ($($key:literal $($path:ident).+),* $(,)?) => {
        &[$(Field {
            key: $key,
            show: |owner| owner.$($path).+.show(),
            read: |owner, text| Text::read(text).map(|value| owner.$($path).+ = value),
        }),*]
    };
}

/// The keys and texts of the fields in which `owner` differs from `default`.
pub fn changed<T>(fields: &[Field<T>], owner: &T, default: &T) -> Vec<(&'static str, String)> {
    let text = |field: &Field<T>| {
        Some((field.key, (field.show)(owner))).filter(|(_, text)| *text != (field.show)(default))
    };
    fields.iter().filter_map(text).collect()
}

pub const INFO: &[Field<Info>] = fields![
    "workgroup_size" workgroup_size,
    "tess.domain" tess.domain,
    "tess.spacing" tess.spacing,
    "tess.ccw" tess.ccw,
    "tess.point_mode" tess.point_mode,
    "tess.vertices_out" tess.vertices_out,
    "gs.input_primitive" geometry.input,
    "gs.output_primitive" geometry.output,
    "gs.vertices_out" geometry.vertices_out,
    "gs.invocations" geometry.invocations,
    "origin_upper_left" fragment.origin_upper_left,
    "pixel_center_integer" fragment.pixel_center_integer,
    "early_fragment_tests" fragment.early_fragment_tests,
    "post_depth_coverage" fragment.post_depth_coverage,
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
    "compact" compact,
    "invariant" invariant,
    "stream" stream,
    "desc_set" desc_set,
    "binding" binding,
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

pub fn of_index(kind: IndexKind) -> &'static [Field<Indices>] {
    match kind {
        IndexKind::Base => fields!["base" base],
        IndexKind::Range => fields!["range" range],
        IndexKind::Io => fields!["location" slot, "component" component, "slots" range],
        IndexKind::WriteMask => &[Field {
            key: "wrmask",
            show: |indices| show_mask(indices.write_mask),
            read: |indices, text| read_mask(text).map(|mask| indices.write_mask = mask),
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
            "execution_scope" execution_scope, "memory_scope" memory_scope, "mem_semantics" semantics, "mem_modes" modes
        ],
        IndexKind::Reduction => fields!["reduction_op" reduction],
        IndexKind::ClusterSize => fields!["cluster_size" cluster_size],
    }
}
