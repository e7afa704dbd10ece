//! The numbers that the hardware packs several to a register when it launches a wave.

use core_pipeline::executable::gcn::Arg::{self, *};
use gcn_isa::Chip;

/// `width` bits of a launch value, from bit `first` on.
#[derive(Clone, Copy)]
pub struct ArgField {
    pub arg: Arg,
    pub first: u32,
    pub width: u32,
}

impl ArgField {
    /// The field's bits, where they are.
    pub fn mask(self) -> u32 {
        ((1 << self.width) - 1) << self.first
    }
}

const fn field(arg: Arg, first: u32, width: u32) -> ArgField {
    ArgField { arg, first, width }
}

/// How many lanes run each half of a merged program.
pub const FIRST_HALF_LANES: ArgField = field(MergedWaveInfo, 0, 8);
pub const SECOND_HALF_LANES: ArgField = field(MergedWaveInfo, 8, 8);
/// The number by which a geometry wave signs its messages.
pub const MERGED_GS_WAVE_ID: ArgField = field(MergedWaveInfo, 16, 8);
/// The wave's index in its workgroup.
pub const MERGED_WAVE_INDEX: ArgField = field(MergedWaveInfo, 24, 4);

/// How many waves the workgroup has.
pub const MERGED_WAVES: ArgField = field(MergedWaveInfo, 28, 4);

/// How many lanes of a legacy vertex wave are captured, and the stream of their vertices.
pub const CAPTURED_LANES: ArgField = field(FeedbackConfig, 16, 7);
pub const COPIED_STREAM: ArgField = field(FeedbackConfig, 24, 2);

pub const NGG_ORDERED_ID: ArgField = field(GsGroupInfo, 0, 12);
pub const NGG_GROUP_VERTICES: ArgField = field(GsGroupInfo, 12, 9);
pub const NGG_GROUP_PRIMITIVES: ArgField = field(GsGroupInfo, 22, 9);

pub fn gs_invocation(chip: &Chip) -> ArgField {
    if chip.packs_gs_vertices_in_threes {
        field(GsVertexTriple(0), 27, 5)
    } else {
        field(GsInvocationId, 0, 7)
    }
}

/// The thread of a merged program that shaded one vertex of this lane's primitive.
pub fn gs_vertex_thread(vertex: u32, chip: &Chip) -> ArgField {
    if chip.packs_gs_vertices_in_threes {
        field(GsVertexTriple(vertex as u8 / 3), chip.primitive_vertex_bits * (vertex % 3), 8)
    } else {
        field(GsVertexPair(vertex as u8 / 2), 16 * (vertex % 2), 16)
    }
}

pub const HULL_WAVE_INDEX: ArgField = field(HullWaveId, 0, 3);
/// The patch's index in its workgroup.
pub const HULL_PATCH: ArgField = field(HullRelIds, 0, 8);
pub const HULL_INVOCATION: ArgField = field(HullRelIds, 8, 5);

/// The logarithms of a fragment's size in pixels.
pub const SHADING_RATE_X: ArgField = field(Ancillary, 2, 2);
pub const SHADING_RATE_Y: ArgField = field(Ancillary, 4, 2);
pub const SAMPLE_ID: ArgField = field(Ancillary, 8, 4);

/// A compute wave's index in its workgroup.
pub fn compute_wave_id(chip: &Chip) -> ArgField {
    if chip.has_ids_in_trap_sgprs {
        field(ComputeWaveInfo, 25, 5)
    } else if chip.has_wave_id_field {
        field(WorkgroupInfo, 20, 5)
    } else {
        field(WorkgroupInfo, 6, 6)
    }
}

pub const WORKGROUP_Y: ArgField = field(PackedWorkgroupIds, 0, 16);
pub const WORKGROUP_Z: ArgField = field(PackedWorkgroupIds, 16, 16);

pub const MESH_WORKGROUP_ID: [ArgField; 3] = [
    field(MeshWorkgroupIds, 0, 16),
    field(MeshWorkgroupIds, 16, 16),
    field(AttributeRingOffset, 16, 16),
];

pub fn local_id(axis: u8) -> ArgField {
    field(PackedLocalIds, 10 * u32::from(axis), 10)
}
