//! Mesh shading: the command processor's part between the task and the mesh shader, and the NGG
//! workgroups that make meshlets.
//!
//! A real GPU lets task workgroups run ahead. Here the meshlets of each are drawn as soon as it has
//! ended, which is one of the orders that the rings allow.

use core_pipeline::Stage;
use core_pipeline::executable::gcn::{Arg, HwStage, MeshShading};
use gcn_isa::immediate::export_target;
use sim::{Launched, OutputPrimitive, Result, Shape, Workgroups, volume};

use super::compute::{LocalIds, Workgroup};
use super::feed::draw_argument;
use super::ngg::RING_OFFSET;
use super::vertex::exported;
use super::{DrawInstance, merged_wave_info};
use crate::launch::{Launch, one};
use crate::memory::{Private, View};
use crate::program::Program;

/// The entry of each ring that is used. It is not the first, so that a program must find it.
const ENTRY: u32 = 1;

/// What the mesh workgroups of one grid are given.
#[derive(Clone, Copy)]
struct Grid {
    counts: [u32; 3],
    ring_entry: u32,
}

impl<'p> DrawInstance<'_, 'p> {
    pub(super) fn run_meshlets(&mut self, program: &'p Program, mesh: MeshShading) -> Result<()> {
        self.output.shape = Shape::with_corners(mesh.corners as usize);
        let counts = self.draw.mesh_workgroups;
        let mut launched = Launched::default();
        let Some(task) = self.gpu.find(HwStage::Compute) else {
            self.make_up_payload();
            return self.run_grid(program, mesh, Grid { counts, ring_entry: ENTRY }, &mut launched);
        };
        Launched::default().add(counts)?;
        let local_ids = &LocalIds::new(task.config.workgroup_size);
        for (id, number) in Workgroups::all(counts).ids().zip(0u32..) {
            // Each comes a whole lap of the rings after the last, so both meanings of "ready" are
            // tried.
            let ring_entry = ENTRY + (number + 1) * task.chip.task_ring_entries;
            let first_entry = Some(ring_entry - number);
            let workgroup = Workgroup { program: task, id, counts, local_ids, first_entry };
            let counts = self.run_task(task, &workgroup, ring_entry)?;
            self.run_grid(program, mesh, Grid { counts, ring_entry }, &mut launched)?;
        }
        Ok(())
    }

    fn reset_ring(&mut self, ring: Private, entry_bytes: u32, used_bytes: u32) {
        self.gpu.reset_memory(ring, (ENTRY * entry_bytes + used_bytes) as usize);
    }

    /// Without a task shader, the payload is zeros.
    fn make_up_payload(&mut self) {
        let bytes = MeshShading::PAYLOAD_ENTRY_BYTES;
        self.reset_ring(Private::PayloadRing, bytes, bytes);
        let mut ring = View::Private(self.gpu.memory.private(Private::PayloadRing));
        for offset in (0..bytes).step_by(4) {
            ring.store((ENTRY * bytes + offset) as usize, 4, 0.into());
        }
    }

    /// Runs one task workgroup, and gives the grid that it has put in the draw ring.
    fn run_task(&mut self, task: &'p Program, group: &Workgroup, entry: u32) -> Result<[u32; 3]> {
        for (ring, bytes) in [
            (Private::DrawRing, MeshShading::DRAW_ENTRY_BYTES),
            (Private::PayloadRing, MeshShading::PAYLOAD_ENTRY_BYTES),
        ] {
            self.reset_ring(ring, bytes, bytes);
        }
        let threads = volume(task.config.workgroup_size) as usize;
        let watched = self.watch(Stage::Task, threads);
        self.gpu.allocate_lds(task.config.lds_bytes)?;
        self.gpu.launch(Launch::new(task, threads, group, watched))?;

        let ring = self.gpu.memory.private(Private::DrawRing);
        let dword =
            |offset| ring.defined((ENTRY * MeshShading::DRAW_ENTRY_BYTES + offset) as usize);
        let lap = entry / task.chip.task_ring_entries;
        if dword(MeshShading::READY_BYTE).is_none_or(|flags| flags & 1 != lap & 1) {
            return Err(task.error("a workgroup ended without marking its draw as ready"));
        }
        match [0, 4, 8].map(dword) {
            [Some(x), Some(y), Some(z)] => Ok([x, y, z]),
            _ => Err(task.error("a workgroup's entry in the draw ring has no grid")),
        }
    }

    fn run_grid(
        &mut self,
        program: &'p Program,
        mesh: MeshShading,
        grid: Grid,
        launched: &mut Launched,
    ) -> Result<()> {
        let first = launched.add(grid.counts)?;
        let threads = mesh.threads as usize;
        let draw = self.draw;
        for ([x, y, z], index) in Workgroups::all(grid.counts).ids().zip(0u32..) {
            let arguments = |arg, thread| match arg {
                Arg::MergedWaveInfo => {
                    one(merged_wave_info(thread, [1, 1], threads, program.wave_size))
                }
                Arg::GsGroupInfo => one(ENTRY),
                Arg::AttributeRingOffset => one(RING_OFFSET as u32 | z << 16),
                Arg::MeshWorkgroupIds => one(x | y << 16),
                Arg::MeshWorkgroupIndex if thread == 0 => one(index),
                Arg::NumWorkgroups => Some(grid.counts),
                Arg::TaskRingEntry => one(grid.ring_entry),
                _ => draw_argument(draw, arg),
            };
            let watched = self.watch(Stage::Mesh, volume(program.config.workgroup_size) as usize);
            self.reset_attribute_ring(program);
            let entry_bytes = MeshShading::SCRATCH_ENTRY_BYTES;
            self.reset_ring(Private::MeshScratchRing, entry_bytes, mesh.scratch_bytes);
            self.gpu.allocate_lds(program.config.lds_bytes)?;
            self.gpu.launch(Launch::new(program, threads, &arguments, watched))?;
            self.collect_meshlet(program, mesh, first + index)?;
        }
        Ok(())
    }

    /// Every primitive gets the meshlet's number as its id.
    fn collect_meshlet(&mut self, program: &Program, mesh: MeshShading, id: u32) -> Result<()> {
        let [vertices, primitives] = self.announced(program, None)?;
        if (vertices == 0) != (primitives == 0) {
            return Err(program.error("a workgroup announced vertices or primitives, but not both"));
        }
        let base = self.output.vertices.len();
        let first_primitive = self.output.primitives.len();
        self.collect_vertices_with_params(program, vertices)?;
        let has_own_values = mesh.exports_layer
            || mesh.exports_viewport
            || program.config.params.iter().any(|param| param.per_primitive);
        for thread in 0..primitives {
            let Some(places) = self.read_primitive(program, thread, vertices)? else { continue };
            let mut corners = places.map(|place| base + place);
            if has_own_values {
                corners = corners.map(|corner| self.copy_for_primitive(program, corner, thread));
                self.apply_second_channel(program, thread, corners);
            }
            let vertices = corners.map(|corner| corner as u32);
            self.output.primitives.push(OutputPrimitive { vertices, id });
        }
        self.output.drop_unused_vertices(base, first_primitive);
        self.draw.check_amplification(self.output.vertices.len())
    }

    /// Gives a primitive's layer and viewport to its copies of its vertices.
    fn apply_second_channel(&mut self, program: &Program, thread: usize, corners: [usize; 3]) {
        let wave = &self.gpu.waves[thread / program.wave_size];
        let export = exported(wave, export_target::PRIM, thread % program.wave_size);
        let [_, fields, ..] = export.unwrap_or_default();
        let below_viewport = fields & ((1 << MeshShading::VIEWPORT_SHIFT) - 1);
        for corner in corners {
            let vertex = &mut self.output.vertices[corner];
            vertex.layer = below_viewport >> program.chip.primitive_layer_shift;
            vertex.viewport = fields >> MeshShading::VIEWPORT_SHIFT & 0xf;
        }
    }
}
