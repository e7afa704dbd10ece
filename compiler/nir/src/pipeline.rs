//! The order of the passes, from the front end's output to what back ends take.
//!
//! A compilation calls the three functions of this file from top to bottom: [`finish_front_end`]
//! for each stage, then [`assign_layout`] and [`run`] for all the stages together. `runner.rs` says
//! what each kind of step means.

use std::sync::LazyLock;

use core_pipeline::{Api, Pipeline};
use core_session::{Ir, Order, PassInfo, Session};
use core_source::Diagnostic;
use itertools::Itertools;

use crate::analysis::{divergence, gather_info};
use crate::lower::{self, opengl_state, ray_queries};
use crate::opt::{self, varyings};
use crate::order::Places;
use crate::pass::{Context, PipelinePass};
use crate::rules::Rulebook;
use crate::runner::Step::{All, Check, IfChanged, Run, UntilStable, When};
use crate::runner::{self, PairStep, Phase, Runner, Steps};
use crate::{CompilerOptions, Shader, layout, limits};

static AFTER_FRONT_END: Steps = &[
    Run(&lower::variable_initializers::PASS),
    // This copies the outputs out before each `return`, so it comes while those are still there.
    Run(&lower::outputs_to_temporaries::PASS),
    Run(&lower::returns::PASS),
];

/// What follows `spirv_to_nir` for each stage.
pub fn finish_front_end(shader: &mut Shader, session: &mut Session) -> Result<(), Diagnostic> {
    runner::run_unlinked(AFTER_FRONT_END, shader, session)
}

/// Once functions are inlined, every deref leads to a variable rather than to a parameter.
static BEFORE_LAYOUT: Steps =
    &[Check(layout::check_interface_sizes), Run(&lower::inline_functions::PASS)];

static LAYOUT: &[&PipelinePass] = &[&layout::passthrough::PASS, &layout::PASS];

/// After this pass a stage has its place in the pipeline, and cannot declare other resources.
pub static LAYOUT_PASS: &PassInfo = &layout::PASS.info;

/// Sorts the stages, inlines their functions, adds a control shader if one is missing, and
/// describes the pipeline.
///
/// Afterwards every buffer variable has a set, a binding, a byte offset and an explicit layout.
pub fn assign_layout(
    shaders: &mut Vec<Shader>,
    api: Api,
    session: &mut Session,
) -> Result<Pipeline, Diagnostic> {
    shaders.sort_by_key(Shader::stage);
    for shader in shaders.iter_mut() {
        runner::run_unlinked(BEFORE_LAYOUT, shader, session)?;
    }
    let state = layout::infer_state(shaders, &session.options.state);
    let traces_rays = shaders.iter().any(ray_queries::has_ray_queries);
    let mut pipeline = Pipeline { api, state, traces_rays, ..Pipeline::default() };
    for pass in LAYOUT {
        (pass.run)(shaders, &mut pipeline, session)?;
    }
    Ok(pipeline)
}

static PHASES: &[Phase] = &[
    Phase::EachStage(&[All(LOWER), All(OPTIMIZE), All(AFTER_UNROLLING)]),
    // Known values flow forwards through the stages, and the lack of readers backwards.
    Phase::Forwards(&[PairStep { pass: &varyings::PROPAGATE, then: OPTIMIZE }]),
    Phase::Backwards(&[
        PairStep { pass: &varyings::REMOVE_UNUSED, then: CLEAN_UP },
        PairStep { pass: &varyings::COMPACT, then: &[] },
    ]),
    Phase::EachStage(FINISH),
];

static LOWER: Steps = &[
    // Local variables become SSA values.
    Run(&lower::outputs_to_temporaries::MERGE),
    Run(&lower::array_deref_of_vec::PASS),
    Run(&lower::vars_to_ssa::PASS),
    Run(&lower::dead_variables::PASS),
    When(has_ray_queries, RAY_QUERIES),
    // These work on variables, so they come before `lower_io`.
    When(
        is_opengl,
        &[
            Run(&opengl_state::CLIP),
            Run(&opengl_state::CLAMP_COLOR),
            Run(&opengl_state::FLAT_SHADE),
            Run(&opengl_state::TWO_SIDED),
        ],
    ),
    Run(&lower::invariant::PASS),
    // Built-ins, images, inputs, outputs and buffers become intrinsics that a back end knows.
    Run(&lower::system_values::PASS),
    When(is_mesh, &[Run(&lower::mesh_ids::PASS)]),
    Run(&lower::descriptors::PASS),
    Run(&lower::wide_images::PASS),
    Run(&opengl_state::DEPTH_MODE),
    Run(&lower::tex::PASS),
    Run(&lower::subgroups::PASS),
    Run(&lower::io::PASS),
    Run(&lower::explicit_io::PASS),
    Run(&lower::memory_model::PASS),
    Run(&opt::access::PASS),
    Run(&lower::dead_variables::PASS),
    // Arithmetic becomes scalar, which is the only form that the rules match.
    Run(&lower::alu_to_scalar::PHIS),
    Run(&lower::wide_loads::PASS),
    Run(&lower::alu_to_scalar::PASS),
    Run(&opt::copy_prop::PASS),
    Run(&opt::dce::PASS),
    Run(&lower::index::PASS),
    // Folding comes first, since `pow` and `mix` have cheaper forms for constants.
    Run(&opt::constant_folding::PASS),
    // Mesa first flattens while a division or a power is still one instruction.
    When(
        has_control_flow,
        &[Run(&opt::dead_cf::PASS), Run(&opt::cse::PASS), Run(&opt::peephole_select::PASS)],
    ),
    Run(&lower::alu::FLOAT_OPS),
    When(is_straight_line, &[Run(&lower::alu::BLENDS)]),
];

/// A query's stack is indexed dynamically, so the rest of its state must be split from it in order
/// to become SSA values.
static RAY_QUERIES: Steps = &[
    Run(&opt::ray_queries::PASS),
    Run(&opt::ray_query_ranges::PASS),
    Run(&lower::dead_variables::PASS),
    Run(&ray_queries::PASS),
    Run(&lower::split_vars::PASS),
    Run(&lower::vars_to_ssa::PASS),
    Run(&lower::dead_variables::PASS),
];

/// Unrolling waits for the rest to settle, so that it sees each loop at its real size. A loop that
/// stays is rotated and judged again.
static OPTIMIZE: Steps = &[
    All(SIMPLIFY),
    UntilStable(&[
        IfChanged(&[Run(&opt::loop_unroll::PASS)], SIMPLIFY),
        IfChanged(&[Run(&opt::rotate_loops::PASS)], &[Run(&opt::dce::PASS)]),
    ]),
];

/// The optimisation loop. Each of these passes can uncover work for the others.
static SIMPLIFY: Steps = &[UntilStable(&[
    Run(&opt::copy_prop::PASS),
    Run(&opt::dce::PASS),
    Run(&opt::cse::PASS),
    Run(&opt::copy_prop_memory::PASS),
    Run(&opt::constant_folding::PASS),
    Run(&opt::undef::PASS),
    Run(&opt::algebraic::PASS),
    Run(&opt::remove_phis::PASS),
    Run(&opt::dead_cf::PASS),
    Run(&opt::ifs::PASS),
    Run(&opt::merge_ifs::PASS),
    Run(&opt::ifs::DISCARD),
    Run(&opt::peephole_select::PASS),
    // An array whose indices have all become constants can now leave memory.
    Run(&lower::vars_to_ssa::PASS),
])];

/// An index that unrolling has not made constant by now stays dynamic.
static AFTER_UNROLLING: Steps = &[IfChanged(
    &[
        When(
            has_temporaries,
            &[
                Run(&lower::split_vars::PASS),
                Run(&opt::large_constants::PASS),
                Run(&opt::array_copies::PASS),
                Run(&lower::local_arrays::PASS),
                Run(&lower::vars_to_ssa::PASS),
                Run(&lower::dead_variables::PASS),
            ],
        ),
        Run(&lower::indirect_io::PASS),
        Run(&lower::alu::BLENDS),
    ],
    // The new phis and selects may be of vectors.
    &[Run(&lower::alu_to_scalar::PHIS), Run(&lower::alu_to_scalar::PASS), All(OPTIMIZE)],
)];

/// After stores have gone, straight-line code has nothing new to offer but what is dead.
static CLEAN_UP: Steps = &[Run(&opt::dce::PASS), When(has_control_flow, SIMPLIFY)];

static FINISH: Steps = &[
    IfChanged(&[Run(&opt::expose_offsets::PASS)], &[Run(&opt::cse::PASS), Run(&opt::dce::PASS)]),
    // Bytes and shorts become parts of dwords, which the rules then pick apart.
    IfChanged(&[Run(&opt::vectorize::small::PASS)], SIMPLIFY),
    // Division is spelt out only now, when every divisor that can become a constant has.
    IfChanged(
        &[Run(&opt::idiv_const::PASS), Run(&lower::alu::PASS)],
        &[All(SIMPLIFY), Run(&lower::alu::PASS)],
    ),
    // The forms that suit the hardware. They would hide patterns from the optimisation loop.
    Run(&opt::licm::PASS),
    Run(&opt::vectorize::PASS),
    Run(&opt::algebraic::FUSE),
    Run(&opt::dce::PASS),
    Run(&opt::algebraic::LATE),
    Run(&opt::copy_prop::PASS),
    Run(&opt::cse::PASS),
    Run(&opt::dce::PASS),
    // Pairs of 16-bit values come last, since no rule matches a vector.
    IfChanged(
        &[Run(&opt::narrow_images::PASS), Run(&opt::pair_alu::PASS), Run(&opt::pair_phis::PASS)],
        &[
            Run(&opt::copy_prop::PASS),
            Run(&opt::licm::PASS),
            Run(&opt::cse::PASS),
            Run(&opt::dce::PASS),
        ],
    ),
    Run(&opt::sink::PASS),
    All(FOR_BACK_END),
];

/// What a back end counts on, whichever optional passes were skipped.
static FOR_BACK_END: Steps = &[
    Run(&lower::normalize::CONTROL_FLOW),
    Run(&lower::index::PASS),
    Run(&gather_info::PASS),
    Run(&divergence::PASS),
];

/// The user's copy may have come in after the pass that lowers something in it. It is optimised no
/// more than that calls for, so that it stays as it was written.
static AFTER_A_COPY: Steps = &[
    When(
        lower::leftovers::has_any,
        &[All(AFTER_FRONT_END), All(BEFORE_LAYOUT), All(LOWER), All(AFTER_UNROLLING), All(FINISH)],
    ),
    All(FOR_BACK_END),
];

fn is_opengl(_: &Shader, context: &Context) -> bool {
    context.pipeline.api == Api::OpenGl
}

fn is_mesh(shader: &Shader, _: &Context) -> bool {
    shader.stage() == core_pipeline::Stage::Mesh
}

fn has_ray_queries(shader: &Shader, _: &Context) -> bool {
    ray_queries::has_ray_queries(shader)
}

fn has_temporaries(shader: &Shader, _: &Context) -> bool {
    shader.has_temporaries()
}

fn has_control_flow(shader: &Shader, _: &Context) -> bool {
    shader.main().body.has_control_flow()
}

fn is_straight_line(shader: &Shader, context: &Context) -> bool {
    !has_control_flow(shader, context)
}

/// Lowers and optimises the stages that [`assign_layout`] has made a pipeline of.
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
    for shader in shaders.iter_mut() {
        shader.info.divergence_analysis_run = false;
    }
    let rules = Rulebook::new(session.options)?;
    let arrangement = order().arrange(&session.options.order).map_err(Diagnostic::error)?;
    let order = Some((&*PLACES, &*arrangement));
    let mut runner = Runner { options: &options, pipeline, rules: &rules, order, session };
    for phase in PHASES {
        runner.phase(phase, shaders)?;
    }
    while let Some((_, parts)) = runner.session.replaced.pop() {
        if let Some(position) = shaders.iter().position(|shader| shader.parts() == parts) {
            runner.stage(AFTER_A_COPY, shaders, position)?;
        }
    }
    session.diagnostics.extend(rules.take_warnings());
    limits::check_final_size(shaders)
}

static PLACES: LazyLock<Places> = LazyLock::new(|| Places::of(PHASES));

/// The part of the pipeline in which a user can move passes: that of [`run`].
pub fn order() -> &'static Order {
    &PLACES.order
}

/// Every pass above, in the order in which each first runs.
pub static PASSES: LazyLock<Vec<&'static PassInfo>> = LazyLock::new(|| {
    let mut passes = Vec::new();
    runner::list_steps(AFTER_FRONT_END, &mut passes);
    runner::list_steps(BEFORE_LAYOUT, &mut passes);
    passes.extend(LAYOUT.iter().map(|pass| &pass.info));
    for phase in PHASES {
        runner::list_phase(phase, &mut passes);
    }
    passes.into_iter().unique_by(|&pass| std::ptr::from_ref(pass)).collect()
});

/// The passes that put pipeline state into the shader, and so are meant to change its results.
pub static STATE_PASSES: &[&PassInfo] = &[
    &opengl_state::CLIP.info,
    &opengl_state::CLAMP_COLOR.info,
    &opengl_state::FLAT_SHADE.info,
    &opengl_state::TWO_SIDED.info,
    &opengl_state::DEPTH_MODE.info,
];
