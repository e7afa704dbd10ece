//! The *hull* shader, which is the hardware's stage for the tessellation control shader, with the
//! vertex shader before it and the epilog after it.

use aco::{Operand, Program, Reg};
use core_pipeline::executable::gcn::{Arg, HwStage, Ring, Tessellation};
use core_pipeline::{Fault, Part, Stage};
use gcn_isa::{Cache, CacheScope};
use nir::{AluOp, Intrinsic, Shader};

use super::epilog::EpilogCall;
use super::{Plan, begin_half, finish, set_workgroup, store_vertex};
use crate::abi::{Launch, Outputs, PatchPlan, SlotSet, is_own_input};
use crate::emit::{Address, BufferAccess, Emitter, Half, arg_field};
use crate::select::{Selected, Selector};
use crate::stage::ControlAbi;

const EPILOG_CALL: EpilogCall = EpilogCall {
    fixed: &[
        (Arg::RingTable, Reg::sgpr(0), 2),
        (Arg::TessFactorOffset, Reg::sgpr(2), 1),
        (Arg::HullRelIds, Reg::vgpr(0), 1),
    ],
    first_vgpr: 1,
};

/// GFX8: tells the tessellator that a workgroup's factors follow.
const CONTROL_WORD: u32 = 0x8000_0000;

impl Plan<'_> {
    pub(super) fn hull_programs(
        &self,
        vertex: Option<&Shader>,
        control: &Shader,
        patches: &PatchPlan,
    ) -> Selected<Vec<Program>> {
        let mut programs = Vec::new();
        if let Some(vertex) = vertex.filter(|_| !self.chip.merges_stages) {
            let mut e = self.start_patch_program(HwStage::Local, Launch::of(&[vertex]), patches)?;
            self.leave_vertices_in_lds(&mut e, vertex, patches)?;
            programs.push(finish(e, true));
        }
        let merged_vertex = vertex.filter(|_| self.chip.merges_stages);
        programs.push(self.hull_program(merged_vertex, control, patches)?);
        if self.options.epilogs {
            let mut e =
                self.emitter(HwStage::HullEpilog, vec![Part::Epilog, Stage::TessControl.into()]);
            e.config().tess = Some(patches.config);
            let count = patches.config.outer_factors + patches.config.inner_factors;
            let levels = EPILOG_CALL.receive(&mut e, count as usize);
            write_factors(&mut e, &patches.config, levels);
            programs.push(finish(e, true));
        }
        Ok(programs)
    }

    fn start_patch_program(
        &self,
        stage: HwStage,
        launch: Launch,
        patches: &PatchPlan,
    ) -> Selected<Emitter> {
        let config = patches.config;
        let mut e = self.start(stage, launch);
        e.config().tess = Some(config);
        let threads = config.patches * config.input_vertices.max(config.output_vertices);
        set_workgroup(&mut e, threads, patches.lds_bytes)?;
        Ok(e)
    }

    fn hull_program(
        &self,
        vertex: Option<&Shader>,
        control: &Shader,
        patches: &PatchPlan,
    ) -> Selected<Program> {
        let shaders: Vec<&Shader> = vertex.into_iter().chain([control]).collect();
        let has_epilog = self.options.epilogs;
        let launch = Launch { has_epilog, ..Launch::of(&shaders) };
        let mut e = self.start_patch_program(HwStage::Hull, launch, patches)?;
        let own_inputs = match vertex {
            Some(vertex) => self.vertex_half(&mut e, vertex, control, patches)?,
            None => Outputs::default(),
        };

        let is_merged = self.chip.merges_stages;
        if is_merged {
            begin_half(&mut e, Half::Second);
        }
        let mut selector = Selector::new(&mut e, control, &self.resources);
        let mut abi = ControlAbi::new(&mut selector, patches, own_inputs);
        selector.run(&mut abi)?;
        let levels = abi.levels(&mut selector);

        // A bug that can be switched on for study: after the `if`, all lanes run the epilog.
        if has_epilog && is_merged && self.options.has_fault(Fault::TcsEpilogAfterEndif) {
            let levels = e.end_if_with(&levels, &[]);
            EPILOG_CALL.jump(&mut e, &levels);
            return Ok(finish(e, true));
        }
        // The jump takes along whichever lanes are active, so it comes while only the control
        // shader's are.
        if has_epilog {
            EPILOG_CALL.jump(&mut e, &levels);
        } else {
            write_factors(&mut e, &patches.config, levels);
        }
        if is_merged {
            e.end_if(&[], &[]);
        }
        // A merged wave that has no control invocations skips the jump, and must end by itself.
        Ok(finish(e, !has_epilog || is_merged))
    }

    /// The first half of the merged program. Returns the outputs that stay in their lanes.
    fn vertex_half(
        &self,
        e: &mut Emitter,
        vertex: &Shader,
        control: &Shader,
        patches: &PatchPlan,
    ) -> Selected<Outputs> {
        begin_half(e, Half::First);
        if e.chip().shifts_vertex_vgprs
            && patches.config.input_vertices > patches.config.output_vertices
        {
            find_shifted_arguments(e);
        }
        let outputs = self.leave_vertices_in_lds(e, vertex, patches)?;
        let stays = |intrinsic, load: &_| {
            patches.lanes_match
                && intrinsic == Intrinsic::LoadPerVertexInput
                && is_own_input(control.main(), load)
        };
        let kept = SlotSet::of(control, stays).record();
        let values = e.end_if_with(&kept.pack(&outputs), &[]);
        if patches.inputs.vertex.dwords > 0 {
            e.lds_barrier();
        }
        Ok(kept.unpack(&values))
    }

    fn leave_vertices_in_lds(
        &self,
        e: &mut Emitter,
        vertex: &Shader,
        patches: &PatchPlan,
    ) -> Selected<Outputs> {
        let outputs = self.vertex_outputs(e, vertex)?;
        e.because("outputs to LDS");
        let index = if e.chip().has_hull_wave_id {
            let wave = e.arg_field(arg_field::HULL_WAVE_INDEX);
            e.thread_id(wave)
        } else {
            e.arg(Arg::LocalVertexIndex)
        };
        store_vertex(e, &patches.inputs.vertex, index, &outputs);
        Ok(outputs)
    }
}

/// In a wave without control lanes, the vertex shader's launch values start where the control
/// shader's would.
fn find_shifted_arguments(e: &mut Emitter) {
    e.because("Vega moves the vertex VGPRs of a wave without control lanes");
    let control_lanes = e.and(e.arg(Arg::MergedWaveInfo), arg_field::SECOND_HALF_LANES.mask());
    let is_shifted = e.alu(AluOp::Ieq, &[control_lanes, Operand::ZERO]);
    // The instance id goes first, since it is found where the vertex id belongs.
    let moves = [
        (Arg::InstanceId, Arg::VertexId),
        (Arg::LocalVertexIndex, Arg::HullRelIds),
        (Arg::VertexId, Arg::PatchId),
    ];
    for (arg, lower) in moves {
        let value = e.select(is_shifted, e.arg(lower), e.arg(arg));
        e.replace_arg(arg, value);
    }
}

/// The first invocation of each patch hands its levels to the tessellator.
fn write_factors(e: &mut Emitter, config: &Tessellation, mut levels: Vec<Operand>) {
    e.because("tessellation factors");
    // The tessellator takes the two levels of isolines the other way round.
    if config.inner_factors == 0 {
        levels.reverse();
    }
    let invocation = e.arg_field(arg_field::HULL_INVOCATION);
    let is_first = e.alu(AluOp::Ieq, &[Operand::ZERO, invocation]);
    e.when(is_first, |e| {
        let patch = e.arg_field(arg_field::HULL_PATCH);
        let descriptor = e.ring_descriptor(Ring::TessFactors);
        // RDNA 4's tessellator reads from memory, past all the shaders' caches.
        let cache = Cache::ring_store(CacheScope::System, e.chip());
        let mut ring = BufferAccess::new(descriptor, Address::fixed(0))
            .to_ring(e.arg(Arg::TessFactorOffset), cache);
        if e.chip().has_tess_control_word {
            let is_first_patch = e.alu(AluOp::Ieq, &[Operand::ZERO, patch]);
            e.when(is_first_patch, |e| e.buffer_store_dwords(ring, &[CONTROL_WORD.into()]));
            ring = ring.plus(4);
        }
        ring.address.variable = e.scale_add(patch, 4 * levels.len() as u32, Operand::ZERO);
        // A quad's six levels take two stores.
        for (part, offset) in levels.chunks(4).zip([0, 16]) {
            e.buffer_store_dwords(ring.plus(offset), part);
        }
    });
}
