//! The programs of mesh shading. A task shader runs on the compute hardware, and a mesh shader as
//! an NGG workgroup whose threads play two parts in turn:
//!
//! 1. As many as the shader declares run it.
//! 2. Each exports the vertex and the primitive that have its number.
//!
//! So the workgroup has a thread for each vertex and each primitive that there can be, which may be
//! more than the shader has invocations.

use std::collections::BTreeMap;

use aco::{Barrier, Opcode, Operand, Program, RegClass, Scope, Storage};
use core_pipeline::executable::gcn::{Arg, HwStage, MeshShading};
use core_pipeline::{Slot, Stage};
use core_source::Diagnostic;
use nir::{AluOp, Intrinsic, MeshInfo, Shader};

use super::ngg::request_export_space;
use super::{Plan, finish, set_workgroup};
use crate::abi::{
    ExportState, GroupWord, Launch, MeshletLayout, NGG_LDS_BYTES, Outputs, VertexExports,
    export_mesh_primitive,
};
use crate::emit::{Address, Emitter, UNDEFINED, arg_field};
use crate::select::{Selected, Selector};
use crate::stage::{Key, MeshAbi, TaskAbi};

const MAX_THREADS: u32 = 256;

impl Plan<'_> {
    pub(super) fn task_program(&self, shader: &Shader) -> Selected<Program> {
        let (mut e, compute) = self.start_compute(shader)?;
        let mut selector = Selector::new(&mut e, shader, &self.resources);
        let mut abi = TaskAbi::new(&mut selector, compute);
        selector.run(&mut abi)?;
        abi.launch(&mut selector);
        Ok(finish(e, true))
    }

    pub(super) fn mesh_program(&self, shader: &Shader) -> Selected<Program> {
        let state = ExportState {
            shares_vertices: true,
            writes_memory: shader.info.writes_memory,
            ..self.export_state()
        };
        let exports = VertexExports::new(shader, self.shader(Stage::Fragment), state)?;
        let layout = MeshletLayout::new(shader, &exports, self.chip);
        let size = shader.info.workgroup_size.unwrap_or([1; 3]);
        let invocations = size.into_iter().fold(1, u32::saturating_mul);
        check_limits(shader, invocations, &layout)?;

        let info = shader.info.mesh;
        let threads = invocations.max(info.max_vertices).max(info.max_primitives);
        let shaders = [shader];
        let launch = Launch { exports_view: exports.view_as_layer, ..Launch::of(&shaders) };
        let mut e = self.start(HwStage::Ngg, launch);
        let writes = |slot| shader.info.outputs_written.contains_key(&slot);
        e.config().workgroup_size = size;
        e.config().mesh = Some(MeshShading {
            threads,
            corners: info.corners(),
            exports_layer: writes(Slot::Layer) || exports.view_as_layer,
            exports_viewport: writes(Slot::Viewport),
            scratch_bytes: layout.ring_bytes,
        });
        set_workgroup(&mut e, threads, layout.lds_bytes)?;

        e.because("thread of the meshlet");
        let waves = threads.div_ceil(e.wave_size());
        let thread = if waves == 1 { e.lane_id() } else { e.merged_thread_id() };
        let busy_waves = invocations.div_ceil(e.wave_size());
        let has_idle_waves =
            shader.info.uses_control_barrier && 1 < busy_waves && busy_waves < waves;
        let group = Workgroup { layout: &layout, exports: &exports, info, thread, waves };
        if shader.info.reads(Intrinsic::LoadWorkgroupIndex) {
            group.share_workgroup_index(&mut e, busy_waves);
        }
        if has_idle_waves {
            group.tell(&mut e, GroupWord::HasEnded, &[Operand::ZERO]);
        }

        let has_spare_lanes = invocations < waves * e.wave_size();
        if has_spare_lanes {
            let is_invocation = e.alu(AluOp::Ult, &[thread, invocations.into()]);
            e.branch_on(is_invocation);
            if has_idle_waves {
                e.keep_branches();
            }
        }
        let mut selector = Selector::new(&mut e, shader, &self.resources);
        let mut kept = MeshAbi::run(&mut selector, (&layout, &exports), thread, has_idle_waves)?;
        if has_idle_waves {
            group.release_idle_waves(&mut e);
        }
        if has_spare_lanes {
            leave_invocations(&mut e, &mut kept);
        }
        if has_idle_waves {
            group.keep_up_with_barriers(&mut e, busy_waves);
        }
        group.export(&mut e, &kept);
        Ok(finish(e, true))
    }
}

fn check_limits(shader: &Shader, invocations: u32, layout: &MeshletLayout) -> Selected<()> {
    let message = if invocations > MAX_THREADS {
        format!("a mesh shader's workgroup can have at most {MAX_THREADS} invocations")
    } else if layout.lds_bytes > NGG_LDS_BYTES {
        let bytes = shader.info.shared_size;
        format!(
            "the mesh shader's {bytes} shared bytes leave no room in its {NGG_LDS_BYTES} of LDS"
        )
    } else if layout.ring_bytes > MeshShading::SCRATCH_ENTRY_BYTES {
        let limit = MeshShading::SCRATCH_ENTRY_BYTES;
        format!("the mesh shader's outputs take more than the limit of {limit} bytes")
    } else {
        return Ok(());
    };
    Err(Diagnostic::chip_limit(message))
}

/// Closes the `if` around the shader. What it has computed goes on through phis.
fn leave_invocations(e: &mut Emitter, kept: &mut BTreeMap<Key, Operand>) {
    e.because("thread of the meshlet");
    let mut inside = Vec::new();
    for &value in kept.values() {
        if !value.is_constant() && !inside.contains(&value) {
            inside.push(value);
        }
    }
    let outside = e.end_if_with(&inside, &vec![Operand::undefined(RegClass::V1); inside.len()]);
    for value in kept.values_mut() {
        if let Some(phi) = inside.iter().position(|computed| computed == value) {
            *value = outside[phi];
        }
    }
}

/// The threads that make one meshlet.
struct Workgroup<'a> {
    layout: &'a MeshletLayout,
    exports: &'a VertexExports,
    info: MeshInfo,
    thread: Operand,
    waves: u32,
}

impl Workgroup<'_> {
    /// The first thread leaves values in LDS, which the others can read after a barrier.
    fn tell(&self, e: &mut Emitter, first: GroupWord, values: &[Operand]) {
        let is_first = e.alu(AluOp::Ieq, &[Operand::ZERO, self.thread]);
        let address = Address::fixed(self.layout.place_of(first));
        e.when(is_first, |e| e.lds_store_dwords(address, values));
    }

    fn hear<const N: usize>(&self, e: &mut Emitter, first: GroupWord) -> [Operand; N] {
        let values = e.lds_load_dwords(Address::fixed(self.layout.place_of(first)), N);
        std::array::from_fn(|index| e.as_uniform(values[index]))
    }

    /// RDNA 2 launches a workgroup as if it were one vertex, whose id only the first thread gets.
    fn share_workgroup_index(&self, e: &mut Emitter, busy_waves: u32) {
        e.because("workgroup's number");
        let given = e.arg(Arg::MeshWorkgroupIndex);
        let [index] = if busy_waves == 1 {
            [first_lane(e, given)]
        } else {
            self.tell(e, GroupWord::WorkgroupIndex, &[given]);
            e.lds_barrier();
            self.hear(e, GroupWord::WorkgroupIndex)
        };
        e.replace_arg(Arg::MeshWorkgroupIndex, index);
    }

    /// A barrier waits for every wave of the workgroup, even one that has no invocation. Such a
    /// wave cannot know how many the shader will meet, so it asks at each whether that was the
    /// last. The barriers come in pairs, and it reads the answer between the two, when nothing
    /// writes it.
    fn keep_up_with_barriers(&self, e: &mut Emitter, busy_waves: u32) {
        e.because("barriers of the idle waves");
        let wave = e.arg_field(arg_field::MERGED_WAVE_INDEX);
        let is_idle = e.alu(AluOp::Uge, &[wave, busy_waves.into()]);
        e.when(is_idle, |e| {
            e.begin_loop(&[], &[]);
            e.lds_barrier();
            let [has_ended] = self.hear(e, GroupWord::HasEnded);
            e.lds_barrier();
            let is_last = e.alu(AluOp::Ine, &[has_ended, Operand::ZERO]);
            e.when(is_last, |e| e.emit_break(&[]));
            e.end_loop(&[], &[]);
        });
    }

    /// The last pair of barriers.
    fn release_idle_waves(&self, e: &mut Emitter) {
        e.because("barriers of the idle waves");
        self.tell(e, GroupWord::HasEnded, &[1.into()]);
        e.lds_barrier();
        e.lds_barrier();
    }

    /// Waits until all outputs are written, and gives the counts that the first invocation has set.
    fn finish_outputs(&self, e: &mut Emitter, counts: [Operand; 2]) -> [Operand; 2] {
        e.because("end of the mesh shader");
        let must_share = self.waves > 1 && !counts.iter().all(|count| count.is_constant());
        if must_share {
            self.tell(e, GroupWord::Counts, &counts);
        }
        let has_stored_params = e.chip().has_attribute_ring && self.exports.has_params();
        if self.layout.ring_bytes > 0 || (has_stored_params && e.chip().stores_attributes_first) {
            e.finish_ring_stores();
        }
        // One thread's export may hand over a parameter that another wave has stored.
        let scope = if self.waves > 1 { Scope::Workgroup } else { Scope::Subgroup };
        let storage = Storage::SHARED | Storage::VMEM_OUTPUT;
        e.barrier(Barrier { storage, scope, exec_scope: scope });
        if must_share {
            self.hear(e, GroupWord::Counts)
        } else {
            counts.map(|count| first_lane(e, count))
        }
    }

    /// Counts that would hang the GPU are made harmless: too large ones, and one zero without the
    /// other.
    fn safe_counts(&self, e: &mut Emitter, [vertices, primitives]: [Operand; 2]) -> [Operand; 2] {
        let vertices = e.alu(AluOp::Umin, &[vertices, self.info.max_vertices.into()]);
        let primitives = e.alu(AluOp::Umin, &[primitives, self.info.max_primitives.into()]);
        let fewer = e.alu(AluOp::Umin, &[vertices, primitives]);
        let has_both = e.alu(AluOp::Ine, &[fewer, Operand::ZERO]);
        [vertices, primitives].map(|count| e.select(has_both, count, Operand::ZERO))
    }

    fn export(&self, e: &mut Emitter, kept: &BTreeMap<Key, Operand>) {
        let has_ring = e.chip().has_attribute_ring;
        if has_ring && self.exports.view_as_layer {
            e.because("parameter export");
            let view = [e.arg(Arg::ViewIndex), UNDEFINED, UNDEFINED, UNDEFINED];
            self.exports.store_param(e, Slot::Layer, [self.thread, Operand::ZERO], view);
        }
        let counts = self.finish_outputs(e, [0, 1].map(|index| kept[&Key::Count(index)]));
        let [vertices, primitives] = self.safe_counts(e, counts);
        request_export_space(e, |_| (vertices, primitives));

        e.because("vertex of the meshlet");
        let has_vertex = e.alu(AluOp::Ult, &[self.thread, vertices]);
        e.when(has_vertex, |e| {
            let outputs = with_own(self.layout.vertices.load_element(e, self.thread), kept);
            self.exports.create_positions(e, &outputs);
            if !has_ring {
                self.exports.create_params(e, &outputs, false);
            }
        });

        e.because("primitive of the meshlet");
        let has_primitive = e.alu(AluOp::Ult, &[self.thread, primitives]);
        e.when(has_primitive, |e| {
            let mut outputs = with_own(self.layout.primitives.load_element(e, self.thread), kept);
            if self.exports.view_as_layer {
                outputs.set_default(Slot::Layer, e.arg(Arg::ViewIndex));
            }
            export_mesh_primitive(e, &outputs, self.info.corners(), vertices);
            if !has_ring {
                self.exports.create_params(e, &outputs, true);
            }
        });
    }
}

/// Adds the outputs that have stayed in registers.
fn with_own(mut outputs: Outputs, kept: &BTreeMap<Key, Operand>) -> Outputs {
    for (&key, &value) in kept {
        if let Key::Output(slot, component) = key {
            outputs.set(slot, component, value);
        }
    }
    outputs
}

/// A value as the wave's first lane has it, whatever the others have.
fn first_lane(e: &mut Emitter, value: Operand) -> Operand {
    if !value.is_vgpr() {
        return value;
    }
    e.op(Opcode::v_readfirstlane_b32, RegClass::S1, &[value]).into()
}
