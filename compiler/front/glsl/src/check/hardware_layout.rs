//! The layout qualifiers of the extensions that expose a feature of the hardware. Each names an
//! execution mode of the whole stage.

use hir::Key::{self, *};
use rspirv::spirv::ExecutionMode as Mode;

use crate::extension::Extension::*;
use crate::gate::{COMPUTE_DERIVATIVES, Gate, with};

const INTERLOCK: Gate = with(&[ARB_fragment_shader_interlock]);
const QUAD_CONTROL: Gate = with(&[EXT_shader_quad_control]);
const TWO_TESTS: Gate = with(&[AMD_shader_early_and_late_fragment_tests]);

/// The names are in lower case, since case does not matter in them.
#[rustfmt::skip]
pub const MODES: &[(&str, Key, Mode, Gate)] = &[
    ("pixel_interlock_ordered", Interlock, Mode::PixelInterlockOrderedEXT, INTERLOCK),
    ("pixel_interlock_unordered", Interlock, Mode::PixelInterlockUnorderedEXT, INTERLOCK),
    ("sample_interlock_ordered", Interlock, Mode::SampleInterlockOrderedEXT, INTERLOCK),
    ("sample_interlock_unordered", Interlock, Mode::SampleInterlockUnorderedEXT, INTERLOCK),

    ("full_quads", FullQuads, Mode::RequireFullQuadsKHR, QUAD_CONTROL),
    ("quad_derivatives", QuadDerivatives, Mode::QuadDerivativesKHR, QUAD_CONTROL),

    ("derivative_group_quadsnv", DerivativeGroup, IN_SQUARES, COMPUTE_DERIVATIVES),
    ("derivative_group_quadskhr", DerivativeGroup, IN_SQUARES, COMPUTE_DERIVATIVES),
    ("derivative_group_linearnv", DerivativeGroup, IN_ROWS, COMPUTE_DERIVATIVES),
    ("derivative_group_linearkhr", DerivativeGroup, IN_ROWS, COMPUTE_DERIVATIVES),

    (
        "early_and_late_fragment_tests_amd",
        EarlyAndLateFragmentTests, Mode::EarlyAndLateFragmentTestsAMD, TWO_TESTS,
    ),
    ("stencil_ref_unchanged_front_amd", StencilFront, Mode::StencilRefUnchangedFrontAMD, TWO_TESTS),
    ("stencil_ref_greater_front_amd", StencilFront, Mode::StencilRefGreaterFrontAMD, TWO_TESTS),
    ("stencil_ref_less_front_amd", StencilFront, Mode::StencilRefLessFrontAMD, TWO_TESTS),
    ("stencil_ref_unchanged_back_amd", StencilBack, Mode::StencilRefUnchangedBackAMD, TWO_TESTS),
    ("stencil_ref_greater_back_amd", StencilBack, Mode::StencilRefGreaterBackAMD, TWO_TESTS),
    ("stencil_ref_less_back_amd", StencilBack, Mode::StencilRefLessBackAMD, TWO_TESTS),
];

const IN_SQUARES: Mode = Mode::DerivativeGroupQuadsKHR;
const IN_ROWS: Mode = Mode::DerivativeGroupLinearKHR;
