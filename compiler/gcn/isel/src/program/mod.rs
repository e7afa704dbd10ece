//! Groups the API stages into hardware stages.
//!
//! | Pipeline | GFX8 | GFX9, and GFX10.3 without NGG | NGG |
//! |---|---|---|---|
//! | VS | VS | VS | NGG(VS) |
//! | VS GS | ES, GS, VS(copy) | GS(VS GS), VS(copy) | NGG(VS GS) |
//! | VS TCS, then TES as a VS above | LS, HS | HS(VS TCS) | HS(VS TCS) |
//! | TS MS | | | CS(TS), NGG(MS) |
//!
//! The hardware's stages are LS (local) and HS (hull) before the tessellator, ES (export) and GS
//! (geometry) after it, and VS, the only one of them that feeds the rasteriser. From GFX9 on, LS is
//! *merged* into HS and ES into GS: one wave runs both shaders, one after the other. *NGG* (next
//! generation geometry) is a merged stage that feeds the rasteriser by itself.
//!
//! Where a stage of a merged program is missing, its half is left out. With transform feedback,
//! GFX10.3 does without NGG.

mod epilog;
mod hull;
mod legacy;
mod mesh;
mod ngg;
mod ngg_geometry;
mod ngg_places;
mod pixel;

use aco::{Builder, Operand, Program};
use core_listing::Trace;
use core_pipeline::executable::gcn::HwStage;
use core_pipeline::feedback::Feedback;
use core_pipeline::{Fault, Options, Part, Pipeline, Stage, Target};
use core_session::Session;
use core_source::Diagnostic;
use gcn_isa::Chip;
use nir::{Intrinsic, Shader};

use crate::abi::{
    ExportState, Launch, Outputs, PatchPlan, Record, Resources, SlotSet, VertexExports,
};
use crate::emit::{Address, Emitter, Half};
use crate::select::{Selected, Selector};
use crate::stage::{ComputeAbi, EvaluationAbi, VertexAbi, VertexOrder, tessellator_mode};

const MAX_WORKGROUP_INVOCATIONS: u64 = 1024;
/// The size of a patch where the pipeline's state gives none.
const DEFAULT_PATCH_VERTICES: u32 = 3;

/// What all the programs of one pipeline share.
pub struct Plan<'a> {
    target: Target,
    chip: &'static Chip,
    options: &'a Options,
    trace: Trace,
    shaders: &'a [Shader],
    resources: Resources<'a>,
    patches: Option<PatchPlan>,
}

impl<'a> Plan<'a> {
    pub fn new<'s: 'a>(
        shaders: &'a [Shader],
        pipeline: &'a Pipeline,
        session: &Session<'s>,
    ) -> Selected<Self> {
        let target = session.target;
        let chip = Chip::of(target)
            .ok_or_else(|| Diagnostic::error(format!("{target} is no GCN or RDNA chip")))?;
        let resources = Resources::new(pipeline, chip);
        let mut plan = Self {
            target,
            chip,
            options: session.options,
            trace: session.trace.clone(),
            shaders,
            resources,
            patches: None,
        };
        let control = plan.shader(Stage::TessControl);
        let evaluation = plan.shader(Stage::TessEval);
        if control.or(evaluation).is_some() {
            let input_vertices =
                pipeline.state.patch_control_points.map_or(DEFAULT_PATCH_VERTICES, u32::from);
            let merged = plan.chip.merges_stages && plan.shader(Stage::Vertex).is_some();
            plan.patches = Some(PatchPlan::new(control, evaluation, input_vertices, merged)?);
        }
        Ok(plan)
    }

    pub fn programs(&self) -> Selected<Vec<Program>> {
        let mut programs = Vec::new();
        let vertex = self.shader(Stage::Vertex);
        let control = self.shader(Stage::TessControl);
        let evaluation = self.shader(Stage::TessEval);
        if let (Some(control), Some(patches)) = (control, &self.patches) {
            programs.extend(self.hull_programs(vertex, control, patches)?);
        } else if vertex.and(evaluation).is_some() {
            return Err(Diagnostic::error(
                "a tessellation evaluation shader needs a control shader after the vertex shader",
            ));
        }
        // The vertex shader of a pipeline with a control shader has been dealt with.
        let source = if control.is_some() { evaluation } else { evaluation.or(vertex) };
        programs.extend(self.programs_before_rasteriser(source)?);
        if let Some(task) = self.shader(Stage::Task) {
            programs.push(self.task_program(task)?);
        }
        if let Some(mesh) = self.shader(Stage::Mesh) {
            programs.push(self.mesh_program(mesh)?);
        }
        if let Some(fragment) = self.shader(Stage::Fragment) {
            programs.extend(self.pixel_programs(fragment)?);
        }
        if let Some(compute) = self.shader(Stage::Compute) {
            programs.push(self.compute_program(compute)?);
        }
        Ok(programs)
    }

    /// As for a stage that has its own vertices and writes no memory.
    fn export_state(&self) -> ExportState {
        ExportState {
            multiview: self.resources.pipeline.state.view_mask.is_some_and(|mask| mask != 0),
            shares_vertices: false,
            marks_end: self.marks_export_end(),
            position_as_param: self.vertex_order() == VertexOrder::FromPositions,
            writes_memory: false,
        }
    }

    /// The programs of the geometry shader and of `source`, the vertex or evaluation shader whose
    /// vertices go to it or straight to the rasteriser.
    fn programs_before_rasteriser(&self, source: Option<&Shader>) -> Selected<Vec<Program>> {
        let geometry = self.shader(Stage::Geometry);
        let Some(last) = geometry.or(source) else { return Ok(Vec::new()) };
        // As in RADV, a chip that has the choice leaves transform feedback to the legacy hardware.
        let prefers_legacy = self.chip.has_legacy_geometry && !self.feedback().buffers.is_empty();
        let ngg = self.options.uses_ngg(self.target) && !prefers_legacy;
        let state = ExportState {
            shares_vertices: ngg,
            writes_memory: source.iter().chain(&geometry).any(|shader| shader.info.writes_memory),
            ..self.export_state()
        };
        let exports = VertexExports::new(last, self.shader(Stage::Fragment), state)?;
        Ok(match geometry {
            Some(geometry) if ngg => vec![self.ngg_geometry_program(source, geometry, &exports)?],
            Some(geometry) => self.legacy_geometry_programs(source, geometry, &exports)?,
            None if ngg => vec![self.ngg_program(last, &exports)?],
            None => vec![self.hardware_vertex_program(last, &exports)?],
        })
    }

    fn shader(&self, stage: Stage) -> Option<&'a Shader> {
        self.shaders.iter().find(|shader| shader.stage() == stage)
    }

    fn feedback(&self) -> &'a Feedback {
        &self.resources.pipeline.feedback
    }

    /// The launch of the program that hands vertices to the rasteriser and to transform feedback.
    fn exporting_launch<'s>(
        &self,
        shaders: &'s [&'s Shader],
        exports: &VertexExports,
    ) -> Launch<'s> {
        Launch {
            exports_view: exports.view_as_layer,
            feedback: self.feedback().buffers,
            ..Launch::of(shaders)
        }
    }

    fn marks_export_end(&self) -> bool {
        !self.options.has_fault(Fault::NoExportEnd)
    }

    /// An empty program, without even arguments.
    fn emitter(&self, stage: HwStage, parts: Vec<Part>) -> Emitter {
        // The legacy geometry hardware knows only waves of 64.
        let wave_size =
            if stage == HwStage::Geometry { 64 } else { self.options.wave_size(self.target) };
        let mut e = Emitter::new(Builder::new(self.target, wave_size, parts, self.trace.clone()));
        e.config().stage = stage;
        e.config().address_high = self.chip.address_high;
        e
    }

    /// A program of the shaders in `launch`, with its arguments declared.
    fn start(&self, stage: HwStage, launch: Launch) -> Emitter {
        let parts = launch.shaders.iter().map(|shader| shader.stage().into()).collect();
        let mut e = self.emitter(stage, parts);
        launch.declare(&mut e);
        e
    }

    /// Selects a vertex or evaluation shader, which is the same whatever becomes of its outputs.
    fn vertex_outputs(&self, e: &mut Emitter, shader: &Shader) -> Selected<Outputs> {
        let mut selector = Selector::new(e, shader, &self.resources);
        match &self.patches {
            Some(patches) if shader.stage() == Stage::TessEval => {
                selector.e.config().tessellator = Some(tessellator_mode(shader));
                selector.run(&mut EvaluationAbi::new(patches))?;
            }
            _ => {
                let mut abi = VertexAbi::new(selector.e, shader, self.resources.pipeline);
                selector.run(&mut abi)?;
            }
        }
        Ok(selector.outputs)
    }

    /// The first half of a merged geometry program, which leaves each thread's vertex at the start
    /// of LDS.
    fn pass_vertices_through_lds(
        &self,
        e: &mut Emitter,
        source: Option<&Shader>,
        record: &Record,
    ) -> Selected<()> {
        let Some(source) = source else { return Ok(()) };
        begin_half(e, Half::First);
        let outputs = self.vertex_outputs(e, source)?;
        e.because("outputs to LDS");
        let thread = e.merged_thread_id();
        store_vertex(e, record, thread, &outputs);
        e.end_if(&[], &[]);
        e.lds_barrier();
        Ok(())
    }

    fn compute_program(&self, shader: &Shader) -> Selected<Program> {
        let (mut e, mut abi) = self.start_compute(shader)?;
        Selector::new(&mut e, shader, &self.resources).run(&mut abi)?;
        Ok(finish(e, true))
    }

    /// A program for the compute hardware, with its arguments declared.
    fn start_compute(&self, shader: &Shader) -> Selected<(Emitter, ComputeAbi)> {
        let abi = ComputeAbi { size: shader.info.workgroup_size.unwrap_or([1; 3]) };
        let mut e = self.emitter(HwStage::Compute, vec![shader.stage().into()]);
        let invocations =
            abi.size.iter().fold(1u64, |product, &extent| product.saturating_mul(extent.into()));
        if invocations > MAX_WORKGROUP_INVOCATIONS {
            return Err(Diagnostic::chip_limit(format!(
                "a workgroup can have at most {MAX_WORKGROUP_INVOCATIONS} invocations"
            )));
        }
        Launch { chosen_vgprs: &abi.vgprs(e.chip()), ..Launch::of(&[shader]) }.declare(&mut e);
        e.config().workgroup_size = abi.size;
        set_workgroup(&mut e, invocations as u32, shader.info.shared_size)?;
        Ok((e, abi))
    }
}

/// Opens the `if` around one half of a merged program.
fn begin_half(e: &mut Emitter, half: Half) {
    e.because("merged stage");
    let lanes = e.merged_lanes(half);
    e.branch_on(lanes);
}

fn set_workgroup(e: &mut Emitter, threads: u32, lds_bytes: u32) -> Selected<()> {
    let chip = e.chip();
    if lds_bytes > chip.lds_bytes {
        let message = format!(
            "a workgroup needs {lds_bytes} bytes of LDS, and {} has {}",
            chip.name, chip.lds_bytes
        );
        return Err(Diagnostic::chip_limit(message));
    }
    e.config().lds_bytes = lds_bytes;
    e.program.workgroup_size = threads;
    Ok(())
}

/// Stores vertex number `index` of an array at the start of LDS.
fn store_vertex(e: &mut Emitter, record: &Record, index: Operand, outputs: &Outputs) {
    let start = e.scale_add(index, record.lds_stride(), Operand::ZERO);
    e.lds_store_dwords(Address::new(start, 0), &record.pack(outputs));
}

/// What a geometry shader reads of each input vertex, and how many vertices its primitive has.
fn geometry_inputs(geometry: &Shader) -> (Record, u32) {
    let record = SlotSet::touched_by(geometry, &[Intrinsic::LoadPerVertexInput]).record();
    (record, geometry.info.geometry.input.map_or(1, |primitive| primitive.vertices()))
}

/// The vertices of one point, line or triangle that a geometry shader makes.
fn output_primitive_vertices(geometry: &Shader) -> u32 {
    geometry.info.geometry.output.map_or(1, |primitive| primitive.vertices())
}

fn finish(mut e: Emitter, with_endpgm: bool) -> Program {
    e.because("end of the program");
    e.into_builder().finish(with_endpgm)
}
