//! The RDNA 3.5 chips, which have RDNA 3's encodings. [`Chip`] explains each field.

use super::GFX1100;
use crate::chips::gcn::Chip;

/// Strix Point.
pub static GFX1150: Chip = Chip {
    name: "gfx1150",
    physical_vgprs_wave64: 512,
    vgpr_granule_wave64: 8,
    has_scalar_floats: true,
    accelerates_point_samples: true,
    has_trans_use_hazard: false,
    needs_export_priority: true,
    ..GFX1100
};

/// Strix Halo, which has the large register file.
pub static GFX1151: Chip = Chip {
    name: "gfx1151",
    is_variant: true,
    physical_vgprs_wave64: 768,
    vgpr_granule_wave64: 12,
    ..GFX1150
};
