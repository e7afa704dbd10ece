//! What keeps a shader from being run, or a difference from counting, apart from its layout.

use core_pipeline::{DescriptorKind, Options};
use inputs::Front;
use itertools::Itertools;
use nir::Intrinsic::{self, *};

use crate::Obstacle;
use crate::code::Code;
use crate::needs::Needs;
use crate::nir_dump::{Instruction, NirDump};

/// The log does not give Mesa's version. These lines of NIR's header came just before 25.0 and
/// went just after it.
const HEADER_OF_KNOWN_MESA: [&str; 2] = ["source_blake3", "divergence_analysis_run"];

/// The values without operands that Mesa 25.0 leaves for ACO to find.
const KNOWN_SYSTEM_VALUES: [&str; 7] = [
    "load_const",
    "load_scalar_arg_amd",
    "load_vector_arg_amd",
    "load_workgroup_id",
    "load_num_workgroups",
    "load_helper_invocation",
    "load_subgroup_id",
];

/// RADV compiles these for the pipeline's samples, shading rate and views.
const OF_PIPELINE_STATE: [Intrinsic; 7] = [
    LoadSampleId,
    LoadSamplePos,
    LoadSampleMaskIn,
    InterpDerefAtSample,
    LoadFullyCovered,
    LoadFragShadingRate,
    LoadViewIndex,
];

const OF_WAVE_SIZE: [Intrinsic; 4] =
    [LoadSubgroupSize, LoadSubgroupInvocation, LoadSubgroupId, LoadNumSubgroups];

/// Vulkan lets these be thousands of steps off, and Mesa's polynomials are not ours.
const INVERSE_TRIGONOMETRY: [&str; 4] = ["Asin", "Acos", "Atan", "Atan2"];

/// Refuses what the emulator cannot give Mesa's code.
pub fn check_support(needs: &Needs, nir: &NirDump) -> Result<(), Obstacle> {
    let has_opcode = |opcodes: &[&str]| nir.instructions().any(|it| opcodes.contains(&it.opcode));
    let reason = if needs.has_any(&[RqInitialize]) {
        "a ray query searches RADV's own form of acceleration structure, which is not emulated"
    } else if needs.has_any(&[BeginInvocationInterlock]) {
        "fragment interlock is not emulated for Mesa's code"
    } else if needs.has_any(&[ShaderClock, DeviceClock]) {
        "the shader reads a clock"
    } else if has_opcode(&["load_input_vertex", "load_per_primitive_input"])
        || needs.has_any(&[
            LoadBarycentricCoord,
            LoadBarycentricCoordCentroid,
            LoadBarycentricCoordSample,
        ])
    {
        "inputs for each vertex or each primitive are not emulated for Mesa's code"
    } else {
        return Ok(());
    };
    Err(reason.to_owned())
}

/// The ids of the specialisation constants to which the user has given no value.
pub fn assumed_constants(front: &Front, options: &Options) -> Vec<u32> {
    let ids = front.inputs.iter().flat_map(|input| &input.spec_constants).map(|it| it.id);
    ids.filter(|id| !options.spec_constants.contains_key(id)).sorted().dedup().collect()
}

/// Why code that differs from its source may be right all the same.
pub fn first(
    assumed_constants: &[u32],
    needs: &Needs,
    nir: &NirDump,
    code: &Code,
) -> Option<String> {
    if !assumed_constants.is_empty() {
        return Some(format!(
            "the log does not give the values of specialisation constants (id {}), so their \
             defaults were used",
            assumed_constants.iter().join(", ")
        ));
    }
    let is_strange = |it: &Instruction| {
        it.opcode.starts_with("load_")
            && it.operands.is_empty()
            && !KNOWN_SYSTEM_VALUES.contains(&it.opcode)
    };
    let has_attachments =
        needs.layout.bindings.iter().any(|it| it.kind == DescriptorKind::InputAttachment);
    let reason = if !HEADER_OF_KNOWN_MESA.iter().all(|key| nir.has_header(key))
        || nir.instructions().any(is_strange)
    {
        "the log is not of Mesa 25.0, and other versions may pass arguments in other ways"
    } else if needs.has_any(&OF_PIPELINE_STATE) {
        "the code depends on the pipeline's samples, shading rate or views, which the log lacks"
    } else if has_attachments && needs.colour_targets.len() > 1 {
        "the pipeline may have mapped the colours to other attachments, which the log does not say"
    } else if !code.is_wave_size_known && (needs.has_any(&OF_WAVE_SIZE) || reads_wave_number(nir)) {
        "the results depend on the wave size, which the code does not show"
    } else if needs.asks_for_level_size {
        "the source asks for the size of a mipmap level, which is undefined past the last"
    } else if needs.fetching_atomics > 1 {
        "the results depend on the order of atomics, which the source leaves open"
    } else {
        return None;
    };
    Some(reason.to_owned())
}

/// Why right code may be further from its source than rounding takes it. `spirv` is assembly.
pub fn of_precision(spirv: &str, needs: &Needs) -> Option<String> {
    let calls = |names: &[&str]| {
        let lines = spirv.lines().filter(|line| line.contains("OpExtInst "));
        lines.flat_map(str::split_whitespace).any(|word| names.contains(&word))
    };
    let reason = if calls(&INVERSE_TRIGONOMETRY) {
        "the source uses asin, acos or atan, which each driver approximates in its own way"
    } else if calls(&["PackHalf2x16"]) {
        "the source packs halves, which a driver may round either way"
    } else if needs.widens_narrowed_float {
        "the source converts a float to 16 bits and back, which a driver may leave out"
    } else {
        return None;
    };
    Some(reason.to_owned())
}

/// Whether a workgroup has several waves of 32, and the code may ask which of them it is.
fn reads_wave_number(nir: &NirDump) -> bool {
    let invocations = nir.header_numbers("workgroup_size").into_iter().fold(1, u32::saturating_mul);
    invocations > 32 && nir.instructions().any(|it| it.opcode == "mbcnt_amd")
}
