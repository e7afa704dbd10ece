//! Where tessellation's data lies.
//!
//! ```text
//! vertex shader --LDS, or registers--> control shader --off-chip ring--> evaluation shader
//!                                        |   ^    \--factor ring--> tessellator
//!                                        \LDS/ (outputs that it reads back)
//! ```

use aco::Operand;
use core_pipeline::Slot;
use core_pipeline::executable::gcn::Tessellation;
use core_source::Diagnostic;
use nir::{AluOp, Function, Instr, Intrinsic, Node, Region, Shader, Src, TessDomain};

use super::{Record, SLOT_BYTES, SlotSet};
use crate::emit::{Address, Emitter};

/// The most patches in a workgroup.
const MAX_PATCHES: u32 = 64;
const MAX_PATCH_VERTICES: u32 = 32;
/// The most threads in a workgroup.
const MAX_THREADS: u32 = 256;
/// A workgroup's share of LDS, so that two fit on a compute unit, and of the off-chip ring.
const GROUP_BYTES: u32 = 32 * 1024;
const LDS_BYTES: u32 = 64 * 1024;

/// An array of patches, each its vertices followed by its per-patch values.
#[derive(Default)]
pub struct PatchLayout {
    pub vertex: Record,
    patch: Record,
    pub vertex_stride: u32,
    vertices: u32,
    /// The byte at which the first patch begins.
    start: u32,
}

impl PatchLayout {
    fn new(slots: &SlotSet, vertices: u32, in_lds: bool) -> Self {
        let vertex = slots.record_where(|slot| !slot.is_per_patch());
        let patch = slots.record_where(Slot::is_per_patch);
        let vertex_stride = if in_lds { vertex.lds_stride() } else { 4 * vertex.dwords };
        Self { vertex, patch, vertex_stride, vertices, start: 0 }
    }

    fn patch_stride(&self) -> u32 {
        self.vertices * self.vertex_stride + 4 * self.patch.dwords
    }

    pub fn record(&self, slot: Slot) -> &Record {
        if slot.is_per_patch() { &self.patch } else { &self.vertex }
    }

    /// Where the record of a vertex, or without one of the patch, begins, moved on by `slots`
    /// slots.
    pub fn address(
        &self,
        e: &mut Emitter,
        patch: Operand,
        vertex: Option<Operand>,
        slots: Operand,
    ) -> Address {
        let past_vertices = if vertex.is_none() { self.vertices * self.vertex_stride } else { 0 };
        let mut address = Address::fixed(self.start + past_vertices);
        let terms = [
            (patch, self.patch_stride()),
            (vertex.unwrap_or(Operand::ZERO), self.vertex_stride),
            (slots, SLOT_BYTES),
        ];
        for (index, stride) in terms {
            match index.constant() {
                Some(index) => address = address.plus(index.wrapping_mul(stride)),
                None => address.variable = e.scale_add(index, stride, address.variable),
            }
        }
        address
    }
}

/// How the vertex, control and evaluation shaders of one pipeline pass patches to each other.
pub struct PatchPlan {
    pub config: Tessellation,
    pub lds_bytes: u32,
    /// The vertex shader's outputs in LDS.
    pub inputs: PatchLayout,
    /// Each lane runs a vertex and the invocation of the same number, which can so keep its own
    /// inputs in registers.
    pub lanes_match: bool,
    /// The control shader's outputs in LDS.
    pub shared: PatchLayout,
    /// The first invocation, which hands the levels to the tessellator, has written them all
    /// itself.
    pub levels_in_registers: bool,
    /// The control shader's outputs that the evaluation shader reads.
    pub offchip: PatchLayout,
}

impl PatchPlan {
    /// At least one of the two shaders is there. `merged` says that the vertex shader runs in the
    /// control shader's waves.
    pub fn new(
        control: Option<&Shader>,
        evaluation: Option<&Shader>,
        input_vertices: u32,
        merged: bool,
    ) -> Result<Self, Diagnostic> {
        use Intrinsic::*;
        let info = control.or(evaluation).map(|shader| shader.info.tess).unwrap_or_default();
        let output_vertices =
            if info.vertices_out == 0 { input_vertices } else { info.vertices_out };
        let widest = input_vertices.max(output_vertices);
        if widest > MAX_PATCH_VERTICES || input_vertices == 0 {
            return Err(Diagnostic::chip_limit(format!(
                "a patch must have from 1 to {MAX_PATCH_VERTICES} vertices"
            )));
        }
        let lanes_match = merged && input_vertices == output_vertices;
        let input_slots = control.map(|shader| inputs_through_lds(shader, lanes_match));
        let slots_of = |shader: Option<&Shader>, intrinsics: &[Intrinsic]| {
            shader.map(|shader| SlotSet::touched_by(shader, intrinsics))
        };
        let written = slots_of(control, &[StoreOutput, StorePerVertexOutput]).unwrap_or_default();
        let mut read_back =
            slots_of(control, &[LoadOutput, LoadPerVertexOutput]).unwrap_or_default();
        // Without an evaluation shader to say what it needs, everything is passed on.
        let passed_on = slots_of(evaluation, &[LoadInput, LoadPerVertexInput])
            .unwrap_or_else(|| written.clone());

        let reads_levels_back = read_back.masks.keys().any(|&slot| is_level(slot));
        let levels_in_registers = !reads_levels_back
            && control.is_none_or(|shader| {
                first_invocation_writes_levels(shader.main(), &shader.main().body)
            });
        if !levels_in_registers {
            // The first invocation will fetch them from LDS when the shader has ended.
            for (&slot, &mask) in written.masks.iter().filter(|(slot, _)| is_level(**slot)) {
                read_back.add(slot, mask);
            }
        }

        let inputs = PatchLayout::new(&input_slots.unwrap_or_default(), input_vertices, true);
        let mut shared = PatchLayout::new(&read_back.widened_for(&written), output_vertices, true);
        let offchip = PatchLayout::new(&passed_on.widened_for(&written), output_vertices, false);
        let lds_per_patch = inputs.patch_stride() + shared.patch_stride();
        if lds_per_patch > LDS_BYTES || offchip.patch_stride() > GROUP_BYTES {
            return Err(Diagnostic::chip_limit(
                "the inputs and outputs of one patch do not fit into a workgroup's memory",
            ));
        }

        // A workgroup takes as many patches as its memory and its threads allow.
        let fitting = GROUP_BYTES / lds_per_patch.max(offchip.patch_stride()).max(1);
        let patches = fitting.clamp(1, MAX_PATCHES.min(MAX_THREADS / widest));
        shared.start = patches * inputs.patch_stride();
        let (outer_factors, inner_factors) = match info.domain {
            Some(TessDomain::Isolines) => (2, 0),
            Some(TessDomain::Triangles) => (3, 1),
            Some(TessDomain::Quads) | None => (4, 2),
        };
        let offchip_bytes = patches * offchip.patch_stride();
        let config = Tessellation {
            patches,
            input_vertices,
            output_vertices,
            outer_factors,
            inner_factors,
            offchip_bytes,
        };
        Ok(Self {
            config,
            lds_bytes: patches * lds_per_patch,
            inputs,
            lanes_match,
            shared,
            levels_in_registers,
            offchip,
        })
    }
}

/// The control shader's inputs that cannot stay in the registers of the lane that made them.
fn inputs_through_lds(control: &Shader, lanes_match: bool) -> SlotSet {
    SlotSet::of(control, |intrinsic, load| {
        intrinsic == Intrinsic::LoadPerVertexInput
            && !(lanes_match && is_own_input(control.main(), load))
    })
}

fn is_level(slot: Slot) -> bool {
    matches!(slot, Slot::TessLevelOuter | Slot::TessLevelInner)
}

fn is_invocation_id(function: &Function, src: Src) -> bool {
    let instr = &function[function.chase(src).value];
    matches!(instr.intrinsic(), Some((Intrinsic::LoadInvocationId, _)))
}

/// Whether a `load_per_vertex_input` reads a fixed slot of `gl_in[gl_InvocationID]`.
pub fn is_own_input(function: &Function, load: &Instr) -> bool {
    is_invocation_id(function, load.srcs[0]) && function.constant(load.srcs[1]) == Some(0)
}

/// Whether invocation 0 runs each store to a tessellation level that any invocation runs.
fn first_invocation_writes_levels(function: &Function, region: &Region) -> bool {
    let has_no_store = |region: &Region| !touches_level(function, region);
    region.nodes.iter().all(|node| match node {
        // Invocation 0 takes the first side of this branch.
        Node::If(branch) if tests_for_first_invocation(function, branch.condition) => {
            has_no_store(&branch.otherwise)
        }
        // All invocations take the same side.
        Node::If(branch) if !branch.divergent => {
            node.regions().all(|side| first_invocation_writes_levels(function, side))
        }
        _ => node.regions().all(has_no_store),
    })
}

fn touches_level(function: &Function, region: &Region) -> bool {
    let mut found = false;
    region.for_each_value(&mut |value| {
        let slot = function[value].intrinsic().and_then(|(_, indices)| indices.slot);
        found |= slot.is_some_and(is_level);
    });
    found
}

/// Whether a condition is `gl_InvocationID == 0`.
fn tests_for_first_invocation(function: &Function, condition: Src) -> bool {
    let test = &function[function.chase(condition).value];
    let is_id_and_zero =
        |id, zero| is_invocation_id(function, id) && function.constant(zero) == Some(0);
    test.alu() == Some(AluOp::Ieq)
        && (is_id_and_zero(test.srcs[0], test.srcs[1])
            || is_id_and_zero(test.srcs[1], test.srcs[0]))
}
