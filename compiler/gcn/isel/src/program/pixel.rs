//! The pixel shader, and its epilog.

use aco::Program;
use core_pipeline::executable::gcn::HwStage;
use core_pipeline::{Part, Stage, Topology};
use core_source::Diagnostic;

use nir::{Intrinsic, Shader, TessDomain};

use super::epilog::EpilogCall;
use super::{Plan, finish, output_primitive_vertices};
use crate::abi::{FragmentExports, Launch, SlotSet};
use crate::select::{Selected, Selector};
use crate::stage::{FragmentAbi, VertexOrder};

const MAX_ATTRIBUTES: usize = 32;

const EPILOG_CALL: EpilogCall = EpilogCall { fixed: &[], first_vgpr: 0 };

impl Plan<'_> {
    /// 1 if the rasteriser gets points, 2 for lines and 3 for triangles.
    pub(super) fn rasterised_corners(&self) -> u32 {
        if let Some(geometry) = self.shader(Stage::Geometry) {
            return output_primitive_vertices(geometry);
        }
        if let Some(mesh) = self.shader(Stage::Mesh) {
            return mesh.info.mesh.corners();
        }
        let tessellation = self.shader(Stage::TessEval).map(|shader| shader.info.tess);
        match (tessellation, self.resources.pipeline.state.topology) {
            (Some(tess), _) if tess.point_mode => 1,
            (Some(tess), _) if tess.domain == Some(TessDomain::Isolines) => 2,
            (None, Some(Topology::Points)) => 1,
            (None, Some(Topology::Lines | Topology::LinesAdjacency)) => 2,
            _ => 3,
        }
    }

    pub(super) fn vertex_order(&self) -> VertexOrder {
        match self.shader(Stage::Fragment) {
            Some(fragment) => VertexOrder::of(fragment, self.rasterised_corners(), self.chip),
            None => VertexOrder::Unneeded,
        }
    }

    pub(super) fn pixel_programs(&self, shader: &Shader) -> Selected<Vec<Program>> {
        if shader.info.fragment.post_depth_coverage && !self.chip.has_post_depth_coverage {
            let message = format!("{} has no post-depth coverage", self.chip.name);
            return Err(Diagnostic::chip_limit(message).at(shader.mode_span()));
        }
        let exports =
            FragmentExports::new(shader, self.resources.pipeline, self.marks_export_end())?;
        let order = self.vertex_order();
        let mut abi = FragmentAbi::new(shader, self.rasterised_corners(), order);
        let has_epilog = self.options.epilogs;
        let shaders = [shader];
        let launch = Launch {
            has_epilog,
            wants_provoking_vertex: order == VertexOrder::FromSgpr,
            wants_collision: abi.has_interlock && self.chip.polls_for_interlock(),
            chosen_vgprs: &abi.vgprs(),
            ..Launch::of(&shaders)
        };
        let mut e = self.start(HwStage::Pixel, launch);
        e.config().colors = exports.formats();
        e.config().per_sample = shader.info.uses_sample_shading;
        e.config().early_fragment_tests = shader.info.fragment.early_fragment_tests;

        abi.prologue(&mut e, shader);
        if let Some(mesh) = self.shader(Stage::Mesh) {
            crate::stage::number_vertex_attributes(&mut e, shader, mesh);
        }
        let mut selector = Selector::new(&mut e, shader, &self.resources);
        selector.run(&mut abi)?;
        let outputs = selector.outputs;
        if e.config().ps_inputs.len() > MAX_ATTRIBUTES {
            return Err(Diagnostic::chip_limit(format!(
                "the fragment shader reads more than {MAX_ATTRIBUTES} varying slots"
            )));
        }
        if !has_epilog {
            exports.create(&mut e, &outputs);
            return Ok(vec![finish(e, true)]);
        }

        let record = SlotSet::touched_by(shader, &[Intrinsic::StoreOutput]).record();
        EPILOG_CALL.jump(&mut e, &record.pack(&outputs));
        let mut epilog =
            self.emitter(HwStage::PixelEpilog, vec![Part::Epilog, Stage::Fragment.into()]);
        epilog.config().colors = exports.formats();
        let received = EPILOG_CALL.receive(&mut epilog, record.dwords as usize);
        exports.create(&mut epilog, &record.unpack(&received));
        Ok(vec![finish(e, false), finish(epilog, true)])
    }
}
