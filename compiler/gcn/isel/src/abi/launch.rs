//! Which register holds what when a wave starts.
//!
//! The driver fills the *user* SGPRs with what the shaders turn out to need. The hardware adds
//! *system* SGPRs, after them or in a merged program before them, and VGPRs in an order that each
//! stage fixes.

use std::collections::BTreeSet;

use aco::{Reg, RegClass};
use core_pipeline::Stage;
use core_pipeline::executable::gcn::Arg::{self, *};
use core_pipeline::executable::gcn::HwStage;
use core_pipeline::feedback::FeedbackBuffers as Buffers;
use gcn_isa::{Chip, Opcode};
use nir::{Function, Instr, Intrinsic, Op, Shader};

use crate::emit::Emitter;

/// How many SGPRs the driver can fill for a compute shader.
const COMPUTE_USER_SGPRS: usize = 16;

/// How many dwords of the push constants are inlined when not all of them can be.
const SOME_PUSH_CONSTANTS: usize = 8;

/// Where RDNA 4 puts a compute wave's ids: in SGPRs that are otherwise the trap handler's.
const TRAP_SGPRS: [(Arg, u16); 3] =
    [(PackedWorkgroupIds, 7), (ComputeWaveInfo, 8), (WorkgroupId(0), 9)];

/// What a program's launch depends on.
pub struct Launch<'a> {
    /// In pipeline order; none for the copy shader.
    pub shaders: &'a [&'a Shader],
    pub has_epilog: bool,
    /// The program writes the view's number as its layer.
    pub exports_view: bool,
    /// The buffers that the program captures outputs into.
    pub feedback: Buffers,
    /// A pixel shader asks the hardware which vertex of each triangle provokes.
    pub wants_provoking_vertex: bool,
    /// A pixel shader asks which earlier waves it overlaps.
    pub wants_collision: bool,
    /// The VGPRs of a pixel or compute shader, which has only those that it asks for.
    pub chosen_vgprs: &'a [Arg],
}

impl<'a> Launch<'a> {
    pub fn of(shaders: &'a [&'a Shader]) -> Self {
        Self {
            shaders,
            has_epilog: false,
            exports_view: false,
            feedback: Buffers::default(),
            wants_provoking_vertex: false,
            wants_collision: false,
            chosen_vgprs: &[],
        }
    }

    /// Declares every argument of the hardware stage that `e` is building.
    pub fn declare(&self, e: &mut Emitter) {
        let stage = e.config().stage;
        let chip = e.chip();
        let is_merged =
            chip.merges_stages && matches!(stage, HwStage::Hull | HwStage::Geometry | HwStage::Ngg);
        let (first, max_user_sgprs) = match stage {
            HwStage::Compute => (ScratchBase, COMPUTE_USER_SGPRS),
            _ => (RingTable, chip.graphics_user_sgprs),
        };
        let user = self.user_sgprs(max_user_sgprs - dwords_of(first), chip);
        let system = self.system_sgprs(stage, chip);
        let sgprs =
            if is_merged { [vec![first], system, user] } else { [vec![first], user, system] };
        declare_in_order(e, Reg::sgpr, sgprs.concat());
        declare_in_order(e, Reg::vgpr, self.vgprs(stage, chip));
        if stage == HwStage::Compute && chip.has_ids_in_trap_sgprs {
            for (arg, index) in TRAP_SGPRS {
                e.declare(arg, RegClass::S1, Reg::ttmp(index));
            }
        }
    }

    fn has(&self, stage: Stage) -> bool {
        self.shaders.iter().any(|shader| shader.stage() == stage)
    }

    fn reads(&self, system_value: Intrinsic) -> bool {
        self.shaders.iter().any(|shader| shader.info.reads(system_value))
    }

    /// What the driver is to pass in at most `room` SGPRs. What does not fit goes through memory.
    fn user_sgprs(&self, room: usize, chip: &Chip) -> Vec<Arg> {
        let captures = !self.feedback.is_empty();
        let fetches_attributes = self
            .shaders
            .iter()
            .any(|shader| shader.stage() == Stage::Vertex && !shader.info.inputs_read.is_empty());
        let is_task = self.has(Stage::Task);
        let reads_grid = self.reads(Intrinsic::LoadNumWorkgroups);
        let reads_payload = |shader: &&Shader| {
            shader.stage() == Stage::Mesh
                && shader.main().may_have(|instr| instr.is(Intrinsic::LoadTaskPayload))
        };
        let wanted = [
            // A compute wave's first SGPRs are not the table of rings.
            (RingTable, is_task),
            (NumWorkgroupsAddress, reads_grid && self.has(Stage::Compute)),
            (NumWorkgroups, is_task || (reads_grid && self.has(Stage::Mesh))),
            (TaskRingEntry, is_task || self.shaders.iter().any(reads_payload)),
            (FeedbackCounters, captures && Opcode::global_atomic_ordered_add_b64.exists_on(chip)),
            (VertexBuffers, fetches_attributes),
            (FeedbackBuffers, captures),
            (BaseVertex, self.has(Stage::Vertex)),
            (DrawId, self.reads(Intrinsic::LoadDrawId)),
            (StartInstance, self.reads(Intrinsic::LoadBaseInstance)),
            (ViewIndex, self.exports_view || self.reads(Intrinsic::LoadViewIndex)),
            (EpilogAddress, self.has_epilog),
        ];
        let mut args: Vec<Arg> =
            wanted.into_iter().filter_map(|(arg, wanted)| wanted.then_some(arg)).collect();
        let left = |args: &[Arg]| room - args.iter().copied().map(dwords_of).sum::<usize>();

        // Each set's address gets an SGPR, if that leaves one for the push constants' address.
        let needs = ResourceNeeds::of(self.shaders);
        let sets: Option<Vec<Arg>> =
            needs.sets.iter().map(|&set| u8::try_from(set).ok().map(DescriptorSet)).collect();
        match sets {
            Some(sets) if sets.len() < left(&args) => args.extend(sets),
            _ => args.push(DescriptorSetTable),
        }

        // A push constant in an SGPR of its own saves a load.
        let mut inlined = needs.push_dwords.len();
        if needs.push_pointer || inlined > left(&args) {
            args.push(PushConstants);
            inlined = left(&args).min(SOME_PUSH_CONSTANTS);
        }
        args.extend(needs.push_dwords.iter().take(inlined).map(|&dword| InlinePushConstant(dword)));
        args
    }

    /// The SGPRs that the hardware fills, in its order.
    fn system_sgprs(&self, stage: HwStage, chip: &Chip) -> Vec<Arg> {
        // A chip that sets up scratch memory by itself has other uses for the register.
        let scratch_or = |other| if chip.sets_up_scratch { other } else { ScratchOffset };
        let evaluates = self.has(Stage::TessEval);
        let offchip = if evaluates { TessOffchipOffset } else { Unused };
        // A merged program always has six, so that its user SGPRs begin at s8.
        let merged =
            |first, third, fourth| vec![first, MergedWaveInfo, third, fourth, Unused, Unused];

        let mut args = match stage {
            HwStage::Hull if chip.merges_stages => {
                return merged(TessOffchipOffset, TessFactorOffset, scratch_or(HullWaveId));
            }
            HwStage::Geometry if chip.merges_stages => {
                return merged(GsVsOffset, offchip, ScratchOffset);
            }
            HwStage::Ngg if self.has(Stage::Mesh) && chip.has_mesh_workgroup_ids => {
                return merged(GsGroupInfo, MeshWorkgroupIds, AttributeRingOffset);
            }
            HwStage::Ngg => return merged(GsGroupInfo, offchip, scratch_or(AttributeRingOffset)),
            HwStage::Hull => vec![TessOffchipOffset, TessFactorOffset],
            HwStage::Geometry => vec![GsVsOffset, GsWaveId],
            HwStage::Export if evaluates => vec![TessOffchipOffset, Unused, EsGsOffset],
            HwStage::Export => vec![EsGsOffset],
            HwStage::Vertex => self.hardware_vertex_sgprs(),
            HwStage::Pixel => {
                let mut args = vec![PrimMask];
                args.extend(self.wants_collision.then_some(Collision));
                args.extend(self.wants_provoking_vertex.then_some(ProvokingVertex));
                args
            }
            HwStage::Compute if !chip.has_ids_in_trap_sgprs => self.compute_sgprs(),
            _ => Vec::new(),
        };
        args.push(scratch_or(Unused));
        args
    }

    fn hardware_vertex_sgprs(&self) -> Vec<Arg> {
        let evaluates = self.has(Stage::TessEval);
        let mut args = Vec::new();
        if !self.feedback.is_empty() {
            args.extend([FeedbackConfig, FeedbackIndex]);
            args.extend(self.feedback.iter().map(|(number, _)| FeedbackOffset(number as u8)));
        } else if evaluates {
            args.push(Unused);
        }
        args.extend(evaluates.then_some(TessOffchipOffset));
        args
    }

    fn compute_sgprs(&self) -> Vec<Arg> {
        let mut args = Vec::new();
        if self.reads(Intrinsic::LoadWorkgroupId) || self.has(Stage::Task) {
            args.extend((0..3).map(WorkgroupId));
        }
        if self.reads(Intrinsic::LoadSubgroupId) {
            args.push(WorkgroupInfo);
        }
        args
    }

    /// Those of the control or geometry shader, and then those of the shader that feeds it.
    fn vgprs(&self, stage: HwStage, chip: &Chip) -> Vec<Arg> {
        let mut args = match stage {
            HwStage::Pixel | HwStage::Compute => return self.chosen_vgprs.to_vec(),
            HwStage::Vertex if self.shaders.is_empty() => return vec![CopyVertexOffset],
            HwStage::Ngg if self.has(Stage::Mesh) && chip.has_mesh_workgroup_ids => Vec::new(),
            // It comes where a vertex shader's first VGPR would, after the primitive's five.
            HwStage::Ngg if self.has(Stage::Mesh) => {
                vec![Unused, Unused, Unused, Unused, Unused, MeshWorkgroupIndex]
            }
            HwStage::Hull => vec![PatchId, HullRelIds],
            HwStage::Geometry if !chip.merges_stages => {
                let [a, b, c, d, e, f] = std::array::from_fn(|vertex| GsVertexOffset(vertex as u8));
                vec![a, b, GsPrimitiveId, c, d, e, f, GsInvocationId]
            }
            HwStage::Ngg if chip.packs_gs_vertices_in_threes && self.has(Stage::Geometry) => {
                vec![GsVertexTriple(0), GsPrimitiveId, GsVertexTriple(1)]
            }
            HwStage::Ngg if chip.packs_gs_vertices_in_threes => {
                vec![PackedPrimitive, GsPrimitiveId, Unused]
            }
            HwStage::Ngg if !self.has(Stage::Geometry) => {
                vec![PackedPrimitive, Unused, GsPrimitiveId, Unused, Unused]
            }
            HwStage::Geometry | HwStage::Ngg => {
                vec![
                    GsVertexPair(0),
                    GsVertexPair(1),
                    GsPrimitiveId,
                    GsInvocationId,
                    GsVertexPair(2),
                ]
            }
            _ => Vec::new(),
        };
        if self.has(Stage::TessEval) {
            args.extend([TessCoord(0), TessCoord(1), TessRelPatchId, PatchId]);
        } else if self.has(Stage::Vertex) {
            args.extend(vertex_shader_vgprs(stage, chip));
        }
        args
    }
}

fn vertex_shader_vgprs(stage: HwStage, chip: &Chip) -> [Arg; 4] {
    let feeds_hull = matches!(stage, HwStage::Local | HwStage::Hull);
    let has_local_index = feeds_hull && !chip.has_hull_wave_id;
    let primitive_id = if stage == HwStage::Vertex { VertexPrimitiveId } else { Unused };
    match (has_local_index, chip.instance_id_comes_last) {
        (true, true) => [VertexId, LocalVertexIndex, Unused, InstanceId],
        (true, false) => [VertexId, LocalVertexIndex, InstanceId, Unused],
        (false, true) => [VertexId, Unused, primitive_id, InstanceId],
        (false, false) => [VertexId, InstanceId, primitive_id, Unused],
    }
}

fn dwords_of(arg: Arg) -> usize {
    match arg {
        RingTable | ScratchBase | FeedbackCounters | NumWorkgroupsAddress | Barycentric(_) => 2,
        NumWorkgroups => 3,
        _ => 1,
    }
}

/// Gives the arguments consecutive registers, from the first of their file.
fn declare_in_order(e: &mut Emitter, register: fn(u16) -> Reg, args: Vec<Arg>) {
    let mut next = 0;
    for arg in args {
        if arg != Unused {
            let first = register(next);
            e.declare(arg, RegClass::new(first.is_vgpr(), dwords_of(arg)), first);
        }
        next += dwords_of(arg) as u16;
    }
}

/// The descriptor sets and push constants that some shaders read.
#[derive(Default)]
struct ResourceNeeds {
    sets: BTreeSet<u32>,
    push_dwords: BTreeSet<u8>,
    /// Some push constant cannot be inlined, for instance because its index is computed.
    push_pointer: bool,
}

impl ResourceNeeds {
    fn of(shaders: &[&Shader]) -> Self {
        let mut needs = Self::default();
        for function in shaders.iter().map(|shader| shader.main()) {
            let read = std::cell::LazyCell::new(|| function.components_read());
            function.for_each_instr(|value, instr| match &instr.op {
                Op::Tex(tex) => {
                    needs.sets.insert(tex.texture.desc_set);
                    if tex.op.needs_sampler() {
                        needs.sets.insert(tex.sampler.desc_set);
                    }
                }
                Op::Intrinsic(Intrinsic::LoadPushConstant, indices) => {
                    needs.add_push_constants(function, instr, indices.base, read[value.index()]);
                }
                Op::Intrinsic(intrinsic, indices)
                    if intrinsic.info().indices.contains(&nir::IndexKind::Binding) =>
                {
                    needs.sets.insert(indices.desc_set);
                }
                _ => {}
            });
        }
        needs
    }

    /// `read` has a bit for each component of the load that something uses.
    fn add_push_constants(&mut self, function: &Function, load: &Instr, base: u32, read: u16) {
        let first_dword =
            function.constant(load.srcs[0]).map(|offset| base.wrapping_add(offset as u32) / 4);
        let dwords_per_component = u32::from(load.shape.bits).div_ceil(32);
        for dword in 0..u32::from(load.shape.components) * dwords_per_component {
            if read >> (dword / dwords_per_component) & 1 == 0 {
                continue;
            }
            if let Some(dword) = first_dword.and_then(|first| u8::try_from(first + dword).ok()) {
                self.push_dwords.insert(dword);
            } else {
                self.push_pointer = true;
            }
        }
    }
}
