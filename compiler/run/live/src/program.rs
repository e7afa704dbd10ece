//! A pipeline's two shaders as SPIR-V, and the slots at which they find their resources.

use core_pipeline::{Api, Binding, Pipeline, ScalarKind, Stage, Topology};
use core_session::Session;
use core_source::Diagnostic;
use run_data::{GpuResource, LIMITS_SLOT, StageCode, TranslationJob, WebApi};
use runner::Subject;
use sim::Result;

use crate::command::{Command, Format};

/// Of a longer array of descriptors, only these can be read. Neither API promises a shader more
/// textures than this.
const MAX_ELEMENTS: u32 = 16;

pub struct Program {
    pub name: String,
    pub pipeline: Pipeline,
    vertex: StageCode,
    fragment: StageCode,
}

impl Program {
    /// Compiles only as far as the layout.
    pub fn new(name: &str, subject: &Subject) -> Result<Self> {
        check_stages(subject)?;
        let (linked, mut stages) = link(subject)?;
        check_state(&linked.pipeline)?;
        let fragment = stages.pop().expect("the stages end with a fragment shader");
        let vertex = match stages.pop() {
            Some(own) => own,
            None => link(&runner::stand_in_for(subject, &linked.shaders[0])?)?.1.remove(0),
        };
        Ok(Self { name: name.to_owned(), pipeline: linked.pipeline, vertex, fragment })
    }

    /// The push constants, and then every descriptor. The sizes of buffers are left at 0.
    pub fn resources(&self) -> Vec<GpuResource> {
        let mut places = vec![(None, 0)];
        for (index, binding) in self.pipeline.layout.bindings.iter().enumerate() {
            places.extend((0..binding.count.min(MAX_ELEMENTS)).map(|at| (Some(index), at)));
        }
        let slots = (LIMITS_SLOT + 1..).step_by(2);
        let resource = |((binding, element), slot)| GpuResource {
            binding,
            element,
            slot,
            sampler_slot: slot + 1,
            bytes: 0,
            is_storage: false,
        };
        places.into_iter().zip(slots).map(resource).collect()
    }

    pub fn binding(&self, resource: &GpuResource) -> Option<&Binding> {
        Some(&self.pipeline.layout.bindings[resource.binding?])
    }

    pub fn command(
        &self,
        api: WebApi,
        resources: Vec<GpuResource>,
        target: Format,
        has_depth: bool,
    ) -> Command {
        let job = TranslationJob {
            api,
            pipeline: self.pipeline.clone(),
            vertex: self.vertex.clone(),
            fragment: self.fragment.clone(),
            resources,
            has_depth,
        };
        // Rows lie in memory as in the emulator. The two GLs see the first as the bottom one, and
        // the other two as the top one, so between those a triangle seems to turn the other way.
        let is_front_ccw = (self.pipeline.api == Api::OpenGl) == (api == WebApi::WebGl);
        Command::Program { name: self.name.clone(), job: Box::new(job), target, is_front_ccw }
    }
}

fn refuse(why: &str) -> Result<()> {
    Err(Diagnostic::error(why))
}

fn check_stages(subject: &Subject) -> Result<()> {
    let has = |stage| subject.front.has_stage(stage);
    if has(Stage::Geometry) {
        refuse("browsers have no geometry shaders")
    } else if has(Stage::Task) || has(Stage::Mesh) {
        refuse("browsers have no mesh shaders")
    } else if has(Stage::TessControl) || has(Stage::TessEval) {
        refuse("browsers have no tessellation")
    } else if runner::active_test(&subject.front).is_some() {
        refuse("only the emulator runs the commands of a test")
    } else if has(Stage::Compute) {
        refuse("only the emulator runs compute shaders")
    } else if !has(Stage::Fragment) {
        refuse("there is no fragment shader")
    } else {
        Ok(())
    }
}

fn check_state(pipeline: &Pipeline) -> Result<()> {
    let state = &pipeline.state;
    let shown = pipeline.color_targets.iter().find(|target| target.location == 0);
    if state.topology.is_some_and(|topology| topology != Topology::Triangles) {
        refuse("only the emulator draws other primitives than triangles")
    } else if state.clip_planes != 0 || state.two_sided_color || state.flat_shading {
        refuse("browsers lack OpenGL's clip planes, two-sided colours and shade model")
    } else if shown.is_some_and(|target| target.kind != ScalarKind::Float) {
        refuse("only the emulator shows a target of integers")
    } else {
        Ok(())
    }
}

fn link(subject: &Subject) -> Result<(compile::Linked, Vec<StageCode>)> {
    if !subject.front.copies.is_empty() {
        return Err(Diagnostic::error("only the emulator runs an edited copy"));
    }
    let mut session = Session::new(subject.target, &subject.options);
    let linked = compile::link(&subject.front, &mut session)?;
    let mut stages = Vec::new();
    for (input, shader) in subject.front.stages.iter().zip(&linked.shaders) {
        let module = input.spirv().ok_or(Diagnostic::error("NIR has no SPIR-V to translate"))?;
        let entry_point = shader.info.name.clone();
        // The translator refuses wider numbers.
        let narrowed =
            |(id, bits): (u32, Vec<u64>)| (id, bits.iter().map(|&it| it as u32).collect());
        let values = spirv::spec_constant_values(module, &entry_point, &subject.options)?;
        let spec_constants = values.into_iter().map(narrowed).collect();
        stages.push(StageCode { spirv: module.words.clone(), entry_point, spec_constants });
    }
    Ok((linked, stages))
}
