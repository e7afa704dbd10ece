//! The order of the passes, from the front end's output to what back ends take.

use core_pipeline::{Pipeline, Stage};
use core_session::{PassInfo, Session};
use core_source::Diagnostic;

use crate::analysis::{divergence, gather_info};
use crate::lower::{self, opengl_state};
use crate::opt::varyings::{self, LinkPass};
use crate::pass::{Context, Outcome, Pass, apply_together};
use crate::runner::Runner;
use crate::{CompilerOptions, Shader, limits, link, opt};

/// Rules could undo one another for ever, so the optimisation loop has a limit. Real shaders need a handful.
const MAX_ROUNDS: usize = 24;

type Passes = &'static [&'static Pass];

static OUTPUTS: Passes =
    &[&lower::variable_initializers::PASS, &lower::outputs_to_temporaries::PASS];

static TO_SSA: Passes = &[
    &lower::outputs_to_temporaries::MERGE,
    &lower::array_deref_of_vec::PASS,
    &lower::vars_to_ssa::PASS,
    &lower::dead_variables::PASS,
];

static OPENGL_STATE: Passes = &[
    &opengl_state::CLIP,
    &opengl_state::CLAMP_COLOR,
    &opengl_state::FLAT_SHADE,
    &opengl_state::TWO_SIDED,
];

static LOWERING: Passes = &[
    &lower::invariant::PASS,
    &lower::system_values::PASS,
    &lower::descriptors::PASS,
    &opengl_state::DEPTH_MODE,
    &lower::tex::PASS,
    &lower::subgroups::PASS,
    &lower::io::PASS,
    &lower::explicit_io::PASS,
    &lower::memory_model::PASS,
    &opt::access::PASS,
    &lower::dead_variables::PASS,
    &lower::alu_to_scalar::PHIS,
    &lower::wide_loads::PASS,
    &lower::alu_to_scalar::PASS,
    &opt::copy_prop::PASS,
    &opt::dce::PASS,
    &lower::index::PASS,
    &opt::constant_folding::PASS,
    &lower::alu::FLOAT_OPS,
];

/// Repeated until none of them finds anything to do.
static OPTIMIZATION: Passes = &[
    &opt::copy_prop::PASS,
    &opt::dce::PASS,
    &opt::cse::PASS,
    &opt::copy_prop_memory::PASS,
    &opt::constant_folding::PASS,
    &opt::undef::PASS,
    &opt::algebraic::PASS,
    &opt::remove_phis::PASS,
    &opt::dead_cf::PASS,
    &opt::ifs::PASS,
    &opt::ifs::DISCARD,
    &opt::peephole_select::PASS,
    &lower::vars_to_ssa::PASS,
];

/// What unrolling has not made constant by now stays dynamic.
static DYNAMIC_INDEXING: Passes = &[
    &lower::split_vars::PASS,
    &opt::large_constants::PASS,
    &opt::array_copies::PASS,
    &lower::local_arrays::PASS,
    &lower::vars_to_ssa::PASS,
    &lower::dead_variables::PASS,
];

static LATE: Passes = &[
    &opt::licm::PASS,
    &opt::rotate_loops::PASS,
    &opt::vectorize::PASS,
    &opt::algebraic::FUSE,
    &opt::dce::PASS,
    &opt::algebraic::LATE,
    &opt::copy_prop::PASS,
    &opt::cse::PASS,
    &opt::dce::PASS,
    &opt::sink::PASS,
];

static FINISH: Passes =
    &[&lower::normalize::CONTROL_FLOW, &lower::index::PASS, &gather_info::PASS, &divergence::PASS];

/// Every pass, in the order in which each first runs.
pub static PASSES: &[&PassInfo] = &[
    &lower::variable_initializers::PASS.info,
    &lower::outputs_to_temporaries::PASS.info,
    &lower::returns::PASS.info,
    &lower::inline_functions::PASS.info,
    &link::PASSTHROUGH_TCS,
    &link::ASSIGN_LAYOUT,
    &lower::outputs_to_temporaries::MERGE.info,
    &lower::array_deref_of_vec::PASS.info,
    &lower::vars_to_ssa::PASS.info,
    &lower::dead_variables::PASS.info,
    &opengl_state::CLIP.info,
    &opengl_state::CLAMP_COLOR.info,
    &opengl_state::FLAT_SHADE.info,
    &opengl_state::TWO_SIDED.info,
    &lower::invariant::PASS.info,
    &lower::system_values::PASS.info,
    &lower::descriptors::PASS.info,
    &opengl_state::DEPTH_MODE.info,
    &lower::tex::PASS.info,
    &lower::subgroups::PASS.info,
    &lower::io::PASS.info,
    &lower::explicit_io::PASS.info,
    &lower::memory_model::PASS.info,
    &opt::access::PASS.info,
    &lower::alu_to_scalar::PHIS.info,
    &lower::wide_loads::PASS.info,
    &lower::alu_to_scalar::PASS.info,
    &opt::copy_prop::PASS.info,
    &opt::dce::PASS.info,
    &lower::index::PASS.info,
    &opt::constant_folding::PASS.info,
    &lower::alu::FLOAT_OPS.info,
    &opt::cse::PASS.info,
    &opt::copy_prop_memory::PASS.info,
    &opt::undef::PASS.info,
    &opt::algebraic::PASS.info,
    &opt::remove_phis::PASS.info,
    &opt::dead_cf::PASS.info,
    &opt::ifs::PASS.info,
    &opt::ifs::DISCARD.info,
    &opt::peephole_select::PASS.info,
    &opt::loop_unroll::PASS.info,
    &lower::split_vars::PASS.info,
    &opt::large_constants::PASS.info,
    &opt::array_copies::PASS.info,
    &lower::local_arrays::PASS.info,
    &lower::indirect_io::PASS.info,
    &varyings::PROPAGATE.info,
    &varyings::REMOVE_UNUSED.info,
    &varyings::COMPACT.info,
    &opt::idiv_const::PASS.info,
    &lower::alu::PASS.info,
    &opt::licm::PASS.info,
    &opt::rotate_loops::PASS.info,
    &opt::vectorize::PASS.info,
    &opt::algebraic::FUSE.info,
    &opt::algebraic::LATE.info,
    &opt::sink::PASS.info,
    &lower::normalize::CONTROL_FLOW.info,
    &gather_info::PASS.info,
    &divergence::PASS.info,
];

/// The passes that put pipeline state into the shader, and so are meant to change its results.
pub static STATE_PASSES: &[&PassInfo] = &[
    &opengl_state::CLIP.info,
    &opengl_state::CLAMP_COLOR.info,
    &opengl_state::FLAT_SHADE.info,
    &opengl_state::TWO_SIDED.info,
    &opengl_state::DEPTH_MODE.info,
];

/// Runs passes that need to know nothing about the pipeline or the chip.
pub(crate) fn run_unlinked(
    passes: &[&'static Pass],
    shader: &mut Shader,
    session: &mut Session,
) -> Outcome {
    let (options, pipeline) = (&CompilerOptions::MINIMAL, &Pipeline::default());
    let context = Context {
        options,
        pipeline,
        target: session.target,
        switches: session.options,
        feeds_rasterizer: false,
    };
    Runner::new(shader, context, session).all(passes)
}

/// What follows `spirv_to_nir` for each stage.
pub fn finish_front_end(shader: &mut Shader, session: &mut Session) -> Result<(), Diagnostic> {
    run_unlinked(OUTPUTS, shader, session)?;
    run_unlinked(&[&lower::returns::PASS], shader, session)?;
    Ok(())
}

/// The stage whose outputs the rasteriser gets.
pub(crate) fn rasterizer_feed(shaders: &[Shader]) -> Option<usize> {
    let last = shaders.iter().rposition(|shader| shader.stage() < Stage::Fragment)?;
    (shaders[last].stage() != Stage::TessControl).then_some(last)
}

/// Lowers and optimises the stages that [`link::assign_layout`] has made a pipeline of.
pub fn run(
    shaders: &mut [Shader],
    pipeline: &Pipeline,
    options: &CompilerOptions,
    session: &mut Session,
) -> Result<(), Diagnostic> {
    let mut options = *options;
    if options.subgroup_size == 0 {
        options.subgroup_size = session.options.wave_size(session.target);
    }
    let (feed, target, switches) = (rasterizer_feed(shaders), session.target, session.options);
    let context = |position| Context {
        options: &options,
        pipeline,
        target,
        switches,
        feeds_rasterizer: feed == Some(position),
    };
    for (position, shader) in shaders.iter_mut().enumerate() {
        Runner::new(shader, context(position), session).lower()?;
    }
    // Known values flow forwards through the stages, and the lack of readers backwards.
    let pairs: Vec<usize> = (1..shaders.len())
        .filter(|second| are_neighbours(&shaders[second - 1], &shaders[*second]))
        .collect();
    for &consumer in &pairs {
        if link_pair(
            &varyings::PROPAGATE,
            &mut shaders[consumer - 1..=consumer],
            pipeline,
            session,
        )? {
            Runner::new(&mut shaders[consumer], context(consumer), session).optimize()?;
        }
    }
    for &consumer in pairs.iter().rev() {
        if link_pair(
            &varyings::REMOVE_UNUSED,
            &mut shaders[consumer - 1..=consumer],
            pipeline,
            session,
        )? {
            Runner::new(&mut shaders[consumer - 1], context(consumer - 1), session).clean_up()?;
        }
        link_pair(&varyings::COMPACT, &mut shaders[consumer - 1..=consumer], pipeline, session)?;
    }
    for (position, shader) in shaders.iter_mut().enumerate() {
        Runner::new(shader, context(position), session).finish()?;
    }
    limits::check_final_size(shaders)
}

fn are_neighbours(producer: &Shader, consumer: &Shader) -> bool {
    consumer.stage() != Stage::Compute
        && (producer.stage() == Stage::TessControl) == (consumer.stage() == Stage::TessEval)
}

fn link_pair(
    pass: &'static LinkPass,
    pair: &mut [Shader],
    pipeline: &Pipeline,
    session: &mut Session,
) -> Outcome {
    let changes = apply_together(&pass.info, pair, session, |pair| {
        let [producer, consumer] = pair else { unreachable!("a pair is two stages") };
        Ok((pass.run)(producer, consumer, pipeline)?.to_vec())
    })?;
    Ok(changes.contains(&true))
}

/// The phases that one stage goes through.
impl Runner<'_, '_> {
    /// Goes round the passes until a whole lap has changed nothing.
    fn settle(&mut self) -> Result<(), Diagnostic> {
        let mut idle = 0;
        for pass in OPTIMIZATION.iter().cycle().take(MAX_ROUNDS * OPTIMIZATION.len()) {
            idle = if self.one(pass)? { 0 } else { idle + 1 };
            if idle == OPTIMIZATION.len() {
                break;
            }
        }
        Ok(())
    }

    /// After stores have gone, straight-line code has nothing new to offer but what is dead.
    fn clean_up(&mut self) -> Result<(), Diagnostic> {
        self.one(&opt::dce::PASS)?;
        if self.shader.main().body.has_control_flow() { self.settle() } else { Ok(()) }
    }

    /// Unrolling waits for the rest to settle, so that it sees each loop at its real size.
    fn optimize(&mut self) -> Result<(), Diagnostic> {
        for _ in 0..MAX_ROUNDS {
            self.settle()?;
            if !self.one(&opt::loop_unroll::PASS)? {
                break;
            }
        }
        Ok(())
    }

    fn lower(&mut self) -> Result<(), Diagnostic> {
        self.shader.info.divergence_analysis_run = false;
        self.all(TO_SSA)?;
        if self.context.pipeline.api == core_pipeline::Api::OpenGl {
            self.all(OPENGL_STATE)?;
        }
        self.all(LOWERING)?;
        self.optimize()?;
        let has_arrays = self.shader.variables.iter().any(|(_, var)| var.mode.is_temporary());
        if (has_arrays && self.all(DYNAMIC_INDEXING)?) | self.one(&lower::indirect_io::PASS)? {
            self.one(&lower::alu_to_scalar::PASS)?;
            self.optimize()?;
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<(), Diagnostic> {
        if self.all(&[&opt::idiv_const::PASS, &lower::alu::PASS])? {
            self.settle()?;
            self.one(&lower::alu::PASS)?;
        }
        self.all(LATE)?;
        self.all(FINISH)?;
        Ok(())
    }
}
