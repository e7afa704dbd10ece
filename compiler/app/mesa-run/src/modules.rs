//! Finds the SPIR-V that a shader was made of, and that of the stages before it.
//!
//! RADV prints all the modules of a pipeline, and then compiles them. Nothing in the log ties a
//! module to its code but this order, which threads that compile at once can upset.

use std::collections::BTreeSet;
use std::ops::Range;

use core_pipeline::Stage;
use core_session::IrKind;
use core_source::Source;
use mesa_log::Log;

use crate::{HOW_TO_LOG, Obstacle, last_step, runnable_stage};

const UNPRINTED: &str = "Failed to disassemble SPIR-V";

/// The stages that may come before each, the nearest first.
const PRODUCERS: [Stage; 6] =
    [Stage::Mesh, Stage::Task, Stage::Geometry, Stage::TessEval, Stage::TessControl, Stage::Vertex];

struct Module {
    /// The index of the log's shader that it is a step of.
    shader: usize,
    range: Range<usize>,
    /// Those of its entry points.
    stages: Vec<Stage>,
    text: String,
    /// Another module came after it, which could not be printed.
    hides_another: bool,
}

impl Module {
    fn as_source(&self, stage: Stage) -> Source {
        Source { stage: Some(stage), ..Source::text(format!("{stage}.spvasm"), &self.text) }
    }
}

/// In the order of the log.
pub struct Modules {
    modules: Vec<Module>,
    /// Mesa has tried to print a module that its SPIRV-Tools do not understand.
    has_unprinted: bool,
}

/// The sources of one shader.
pub struct Sources {
    pub own: Source,
    /// The stages before a fragment shader, if the log has them.
    pub producers: Vec<Source>,
    /// Why these may not be its sources.
    pub doubt: Option<String>,
    /// Linking sorts varyings of a relaxed precision apart from the others.
    pub has_relaxed_precision: bool,
}

impl Modules {
    pub fn new(log: &Log, text: &str) -> Self {
        let mut modules = Vec::new();
        for (shader, entry) in log.shaders.iter().enumerate() {
            for step in entry.steps.iter().filter(|step| step.kind == IrKind::Spirv) {
                // A merged shader has several modules, so each is read as a log of its own.
                let alone = mesa_log::read(&text[step.range.clone()], &|_| None);
                let module = alone.and_then(|log| log.shaders.into_iter().next()?.spirv_text);
                modules.extend(module.map(|module| Module {
                    shader,
                    range: step.range.clone(),
                    stages: step.stages.clone(),
                    text: module,
                    hides_another: text[step.range.clone()].contains(UNPRINTED),
                }));
            }
        }
        modules.sort_by_key(|module| module.range.start);
        Self { modules, has_unprinted: text.contains(UNPRINTED) }
    }

    pub fn sources_of(&self, log: &Log, shader: usize, stage: Stage) -> Result<Sources, Obstacle> {
        let Some(position) = self.modules.iter().rposition(|module| module.shader == shader) else {
            if self.has_unprinted {
                return Err(format!(
                    "the log lacks this shader's SPIR-V, and says `{UNPRINTED}`; use a Mesa that \
                     is built with newer SPIRV-Tools"
                ));
            }
            return Err(format!("the log lacks this shader's SPIR-V; {HOW_TO_LOG}"));
        };
        let own = &self.modules[position];
        let doubt = self.has_rival(log, position, stage).then(|| {
            format!(
                "the log has the SPIR-V of another {} shader without its code, so this code may \
                 be of that one; have the application compile on one thread",
                stage.long_name()
            )
        });
        Ok(Sources {
            own: own.as_source(stage),
            producers: if stage == Stage::Fragment { self.producers(position) } else { Vec::new() },
            doubt,
            has_relaxed_precision: own.text.contains("RelaxedPrecision"),
        })
    }

    /// Whether an earlier, different module of the stage was still waiting for its code.
    fn has_rival(&self, log: &Log, position: usize, stage: Stage) -> bool {
        let own = &self.modules[position];
        let is_compiled = |shader: usize| last_step(&log.shaders[shader], IrKind::Nir).is_some();
        let waiting: Vec<&Module> = self.modules[..position]
            .iter()
            .filter(|module| module.stages.contains(&stage) && !is_compiled(module.shader))
            .collect();
        let distinct: BTreeSet<&str> = waiting.iter().map(|module| module.text.as_str()).collect();
        let rivals = distinct.iter().filter(|&&text| text != own.text).count();
        let came_late = log.shaders[..own.shader].iter().filter(|shader| {
            !shader.internal
                && last_step(shader, IrKind::Spirv).is_none()
                && runnable_stage(shader) == Some(stage)
        });
        own.hides_another || rivals > came_late.count()
    }

    /// The modules that were printed just before this one.
    fn producers(&self, position: usize) -> Vec<Source> {
        let mut sources = Vec::new();
        let mut stages = PRODUCERS.into_iter();
        for [module, next] in self.modules[..=position].array_windows().rev() {
            let stage = stages.find(|stage| module.stages.contains(stage));
            let Some(stage) = stage.filter(|_| module.range.end == next.range.start) else { break };
            sources.insert(0, module.as_source(stage));
        }
        sources
    }
}
