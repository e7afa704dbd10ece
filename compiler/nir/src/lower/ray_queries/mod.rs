//! Turns each ray query into plain variables, and `rq_proceed` into a loop that walks the
//! acceleration structure.
//!
//! No AMD chip traces a whole ray. At most it has an instruction that tests a ray against one node
//! of the tree, so the shader itself must choose the nodes, and keep a stack of those still to
//! visit. The lanes of a wave go round that loop together until the last of them is done, which is
//! why rays that part ways are slow.
//!
//! ```example lower_ray_queries
//! @rq_proceed (
//! =>
//! loop {
//!     ...
//!     @bvh64_intersect_ray_amd (
//! ```
//!
//! | File | Job |
//! |---|---|
//! | `state`, `stack` | What a query remembers between calls |
//! | `traversal` | The loop: which node comes next |
//! | `hits` | What becomes of the triangles and shapes that it meets |
//! | `values` | What the shader can ask afterwards |
//! | `nodes`, `software` | Reading nodes, and testing them on a chip without the instruction |

mod hits;
mod nodes;
mod software;
mod stack;
mod state;
mod traversal;
mod values;

use std::borrow::Cow;

use core_pipeline::bvh;
use core_session::pass;
use core_source::Diagnostic;

use crate::edit::{Change, rewrite_function};
use crate::pass::{Context, Outcome, Pass};
use crate::{
    AluOp, BaseType, Builder, Hint, Instr, Intrinsic, Param, RayTests, Shader, Shape, Src,
};
use stack::{Stack, Stacks};
use state::{HitPart, Part, Query};
use traversal::Traversal;

pub static PASS: Pass = Pass::new(
    pass!(
        "lower_ray_queries",
        "Turns each ray query into variables and a loop that walks the acceleration structure."
    ),
    run,
);

/// Whether any variable is a ray query, or holds one.
pub fn has_ray_queries(shader: &Shader) -> bool {
    shader.variables.values().any(|var| var.ty.holds_ray_queries())
}

/// The shader as an interpreter can run it, whichever passes it has been through.
pub fn without_ray_queries(shader: &Shader) -> Result<Cow<'_, Shader>, Diagnostic> {
    if !has_ray_queries(shader) {
        return Ok(Cow::Borrowed(shader));
    }
    let mut lowered = shader.clone();
    lower(&mut lowered, RayTests::Instruction, &Stacks::default())?;
    Ok(Cow::Owned(lowered))
}

fn run(shader: &mut Shader, context: &Context) -> Outcome {
    let Some(tests) = context.options.ray_tests else {
        let mut places = Vec::new();
        shader.main().for_each_instr(|_, instr| places.extend(operation(instr).map(|_| instr.id)));
        let Some(&first) = places.first() else { return Ok(false) };
        let message = format!("{} has no ray queries", context.target);
        return Err(Diagnostic::chip_limit(message).at(shader.trace.span(first)));
    };
    let stacks = Stacks::place(shader);
    lower(shader, tests, &stacks)
}

/// The instruction's intrinsic, if that works on a ray query.
pub fn operation(instr: &Instr) -> Option<Intrinsic> {
    let (intrinsic, _) = instr.intrinsic()?;
    intrinsic.is_ray_query().then_some(intrinsic)
}

fn lower(shader: &mut Shader, tests: RayTests, stacks: &Stacks) -> Outcome {
    // A deref that led to a query now leads to its state, through whatever arrays and calls.
    for var in shader.variables.values_mut() {
        var.ty = state::in_place_of_queries(&var.ty);
    }
    for param in shader.functions.iter_mut().flat_map(|function| &mut function.params) {
        if let Param::Pointer(ty) = param {
            *ty = state::in_place_of_queries(ty);
        }
    }
    for function in shader.function_ids() {
        rewrite_function(shader, function, |b, _, value| {
            if operation(&b.func[value]).is_none() {
                return Change::Keep;
            }
            let instr = b.func[value].clone();
            let stack = stacks.of(b.func.deref_variable(instr.srcs[0].value));
            lower_operation(b, &instr, tests, stack)
        })?;
    }
    Ok(true)
}

fn lower_operation(b: &mut Builder, instr: &Instr, tests: RayTests, stack: Stack) -> Change {
    let query = Query(instr.srcs[0]);
    match instr.intrinsic() {
        Some((Intrinsic::RqInitialize, _)) => initialize(b, query, &instr.srcs[1..]),
        Some((Intrinsic::RqProceed, _)) => {
            return Change::Replace(Traversal { query, stack, tests }.proceed(b));
        }
        Some((Intrinsic::RqLoad, indices)) => {
            return Change::Replace(values::load(b, query, indices));
        }
        Some((Intrinsic::RqConfirmIntersection, _)) => hits::commit(b, query),
        Some((Intrinsic::RqGenerateIntersection, _)) => hits::commit_at(b, query, instr.srcs[1]),
        _ => query.stop(b),
    }
    Change::Remove
}

/// Every part of the state gets a value, so that nothing stays alive from an earlier ray.
fn initialize(b: &mut Builder, query: Query, arguments: &[Src]) {
    let &[structure, flags, cull_mask, origin, t_min, direction, t_max] = arguments else {
        unreachable!("the validator counts an intrinsic's sources")
    };
    query.set(b, Part::Flags, flags);
    query.set(b, Part::CullMask, cull_mask);
    query.set(b, Part::Origin, origin);
    query.set(b, Part::Direction, direction);
    query.set(b, Part::TMin, t_min);

    // A null structure is allowed, and every ray misses it. It has no header to read.
    let exists = b.alu_imm(AluOp::Ine, structure, 0);
    let no_distance = b.uint(0);
    b.push_if(exists, Hint::None);
    let distance = nodes::load(b, structure, 0, Shape::WORD);
    let distance = b.pop_if_with(&[distance], &[no_distance])[0];
    let distance = b.resize(distance, BaseType::Uint, 64);
    let root = b.iadd(structure, distance);
    let root = b.alu_imm(AluOp::Iand, root, bvh::ADDRESS_MASK as i64);
    let top_tree = b.alu_imm(AluOp::Ushr, root, bvh::POINTER_SHIFT.into());
    query.set(b, Part::TopTree, top_tree);

    for hit in [query.candidate(), query.committed()] {
        hit.clear(b);
        // A shader may ask about the instance before it has looked whether there is one. Any
        // address that can be read keeps that harmless.
        hit.set(b, HitPart::Instance, structure);
    }
    // No hit beyond the committed one is of interest, so its distance is the ray's end.
    query.committed().set(b, HitPart::T, t_max);
    traversal::start(b, query, exists);
}
