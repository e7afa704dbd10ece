//! The chip table: what differs between generations, apart from opcodes.

use core_pipeline::Target;

use crate::{Class, WaitCounts};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum GfxLevel {
    Gfx8,
    Gfx9,
    Gfx10_3,
    Gfx11,
}

impl GfxLevel {
    pub const ALL: [GfxLevel; 4] = [Self::Gfx8, Self::Gfx9, Self::Gfx10_3, Self::Gfx11];

    /// `None` for the R600 family.
    pub fn of(target: Target) -> Option<GfxLevel> {
        CHIPS.iter().find(|chip| chip.target == target).map(|chip| chip.level)
    }

    pub fn chip(self) -> &'static Chip {
        &CHIPS[self as usize]
    }

    pub fn is_rdna(self) -> bool {
        self >= Self::Gfx10_3
    }
}

/// Something that only some chips have. Each row of [`RULES`](crate::hazard::RULES) names one, and explains its hazard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    /// Memory operations are counted in `vmcnt`, `expcnt` and `lgkmcnt`.
    WaitCounters,
    /// A load in flight owns its VGPRs even in the lanes that it skips.
    LoadsOwnAllLanes,
    /// A wave can hand back its VGPRs before its last stores have finished.
    DeallocVgprs,
    /// In wave32, two simple vector instructions can be packed into one.
    Vopd,
    /// Some results are not there for the next few instructions, and nothing stalls for them.
    WaitStateHazards,
    /// A write of one half of vcc does not update vccz.
    StaleVccz,
    M0InterpHazard,
    FloatAtomicDenormHazard,
    TransUseHazard,
    PartialForwardingHazard,
    MaskWriteHazard,
    CmpxPermlaneHazard,
    LdsDirectHazards,
}

#[derive(Clone, Copy, Debug)]
pub struct Chip {
    /// LLVM's name for it.
    pub name: &'static str,
    pub target: Target,
    pub level: GfxLevel,
    pub has_wave32: bool,
    /// SGPRs that a wave can name, not counting vcc.
    pub sgpr_limit: u16,
    pub vgpr_limit: u16,
    /// SGPRs in one SIMD, and the step in which a wave gets them. RDNA has enough for every wave.
    pub physical_sgprs: u16,
    pub sgpr_granule: u16,
    /// As above for VGPRs, in wave64; wave32 has twice as many, in twice the step.
    pub physical_vgprs_wave64: u16,
    pub vgpr_granule_wave64: u16,
    pub max_waves_per_simd: u16,
    pub simds_per_cu: u16,
    /// The most LDS that one workgroup can have, and the step in which it gets it.
    pub lds_bytes: u32,
    pub lds_granule: u32,
    /// The step in which a wave gets scratch memory, in bytes.
    pub scratch_granule: u32,
    /// How many different SGPRs and literals one vector instruction can read. 64-bit shifts can read only one.
    pub constant_bus_limit: u8,
    pub vop3_takes_literal: bool,
    pub has_sdwa: bool,
    /// SDWA sources can be SGPRs and constants, and SDWA comparisons can write any SGPR.
    pub sdwa_takes_scalars: bool,
    /// `v_cmpx` writes exec alone; on older chips it writes a mask as well.
    pub cmpx_writes_only_exec: bool,
    /// LDS addresses are checked against m0, which must be set first.
    pub lds_needs_m0: bool,
    /// `ds_cmpst` takes the new value before the one to compare with.
    pub lds_compare_swap_data_first: bool,
    /// How many separate address operands an image instruction can have; 1 where they must be one range.
    /// On GFX11 the last may be a range.
    pub max_image_addresses: u8,
    /// A gather from an integer texture looks half a texel further along both axes than one from floats.
    pub shifts_integer_gathers: bool,
    /// A pixel wave can be told which vertex of each triangle provokes, and gets per-vertex inputs in the API's order.
    pub reports_provoking_vertex: bool,
    /// With no parameter to wait for, pixel waves start as soon as the positions are exported.
    pub rasterises_early: bool,
    /// A merged hull wave with no control lanes gets its vertex VGPRs two registers lower.
    pub shifts_vertex_vgprs: bool,
    /// A scalar load can have both a register offset and a constant one.
    pub smem_has_two_offsets: bool,
    pub smem_offset_max: u32,
    pub buffer_offset_max: u32,
    /// The constant offsets of global and scratch instructions.
    pub global_offset_range: (i32, i32),
    /// The largest value of each wait counter. `vs` is 0 where stores count in `vm`.
    pub max_counts: WaitCounts,
    pub features: &'static [Feature],
}

const POLARIS: Chip = Chip {
    name: "gfx803",
    target: Target::Gfx803,
    level: GfxLevel::Gfx8,
    has_wave32: false,
    sgpr_limit: 102,
    vgpr_limit: 256,
    physical_sgprs: 800,
    sgpr_granule: 16,
    physical_vgprs_wave64: 256,
    vgpr_granule_wave64: 4,
    max_waves_per_simd: 8,
    simds_per_cu: 4,
    lds_bytes: 65536,
    lds_granule: 512,
    scratch_granule: 1024,
    constant_bus_limit: 1,
    vop3_takes_literal: false,
    has_sdwa: true,
    sdwa_takes_scalars: false,
    cmpx_writes_only_exec: false,
    lds_needs_m0: true,
    lds_compare_swap_data_first: false,
    max_image_addresses: 1,
    shifts_integer_gathers: true,
    reports_provoking_vertex: false,
    rasterises_early: false,
    shifts_vertex_vgprs: false,
    smem_has_two_offsets: false,
    smem_offset_max: 0xf_ffff,
    buffer_offset_max: 4095,
    global_offset_range: (0, 0),
    max_counts: WaitCounts { vm: 15, exp: 7, lgkm: 15, vs: 0 },
    features: &[Feature::WaitCounters, Feature::WaitStateHazards, Feature::StaleVccz],
};

const VEGA: Chip = Chip {
    name: "gfx900",
    target: Target::Gfx900,
    level: GfxLevel::Gfx9,
    max_waves_per_simd: 10,
    sdwa_takes_scalars: true,
    lds_needs_m0: false,
    shifts_integer_gathers: false,
    shifts_vertex_vgprs: true,
    smem_has_two_offsets: true,
    global_offset_range: (-4096, 4095),
    max_counts: WaitCounts { vm: 63, exp: 7, lgkm: 15, vs: 0 },
    features: &[
        Feature::WaitCounters,
        Feature::WaitStateHazards,
        Feature::StaleVccz,
        Feature::M0InterpHazard,
    ],
    ..POLARIS
};

const NAVI21: Chip = Chip {
    name: "gfx1030",
    shifts_vertex_vgprs: false,
    target: Target::Gfx1030,
    level: GfxLevel::Gfx10_3,
    has_wave32: true,
    sgpr_limit: 106,
    physical_sgprs: 128 * 16,
    sgpr_granule: 128,
    physical_vgprs_wave64: 512,
    vgpr_granule_wave64: 8,
    max_waves_per_simd: 16,
    simds_per_cu: 2,
    lds_granule: 1024,
    constant_bus_limit: 2,
    vop3_takes_literal: true,
    cmpx_writes_only_exec: true,
    max_image_addresses: 13,
    reports_provoking_vertex: true,
    rasterises_early: true,
    global_offset_range: (-2048, 2047),
    max_counts: WaitCounts { vm: 63, exp: 7, lgkm: 63, vs: 63 },
    features: &[Feature::WaitCounters, Feature::FloatAtomicDenormHazard],
    ..VEGA
};

const NAVI31: Chip = Chip {
    name: "gfx1100",
    target: Target::Gfx1100,
    level: GfxLevel::Gfx11,
    physical_vgprs_wave64: 768,
    vgpr_granule_wave64: 12,
    scratch_granule: 256,
    has_sdwa: false,
    sdwa_takes_scalars: false,
    lds_compare_swap_data_first: true,
    max_image_addresses: 5,
    global_offset_range: (-4096, 4095),
    features: &[
        Feature::WaitCounters,
        Feature::LoadsOwnAllLanes,
        Feature::DeallocVgprs,
        Feature::Vopd,
        Feature::TransUseHazard,
        Feature::PartialForwardingHazard,
        Feature::MaskWriteHazard,
        Feature::CmpxPermlaneHazard,
        Feature::LdsDirectHazards,
    ],
    ..NAVI21
};

pub static CHIPS: [Chip; 4] = [POLARIS, VEGA, NAVI21, NAVI31];

impl Chip {
    pub fn physical_vgprs(&self, wave_size: u32) -> u16 {
        self.physical_vgprs_wave64 * (64 / wave_size) as u16
    }

    pub fn vgpr_granule(&self, wave_size: u32) -> u16 {
        self.vgpr_granule_wave64 * (64 / wave_size) as u16
    }

    /// Stores have a wait counter of their own.
    pub fn has_store_counter(&self) -> bool {
        self.max_counts.vs > 0
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }

    /// Rough cycles from issue to result, with nothing else running and warm caches.
    pub fn latency(&self, class: Class) -> u32 {
        let (gcn, rdna) = match class {
            Class::Salu => (4, 2),
            Class::Valu => (4, 5),
            Class::Valu64 => (8, 6),
            Class::QuarterRate => (16, 8),
            Class::Transcendental => (16, 10),
            Class::Double => (64, 22),
            Class::Smem => (30, 30),
            Class::Lds => (40, 20),
            Class::Vmem => (320, 320),
            Class::Export => (16, 16),
            Class::Branch => (8, 4),
            Class::Wait | Class::Barrier | Class::Message | Class::Other => (4, 1),
        };
        if self.level.is_rdna() { rdna } else { gcn }
    }
}
