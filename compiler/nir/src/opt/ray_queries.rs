//! Removes the ray queries that the shader never asks anything of.
//!
//! This must come before `lower_ray_queries`. Afterwards a query is a loop that stores to its stack
//! and loads from it, and `opt_dce` cannot tell that nothing comes of that.
//!
//! ```example opt_ray_queries
//! @rq_initialize (
//! @rq_proceed (  // its result is not used, and no rq_load follows
//! @store_deref (
//! =>
//! @store_deref (
//! ```

use core_session::pass;
use cranelift_entity::EntitySet;

use crate::lower::ray_queries::operation;
use crate::pass::{Context, Outcome, Pass};
use crate::{Shader, ValueMap};

pub static PASS: Pass =
    Pass::new(pass!("opt_ray_queries", "Removes ray queries whose results are never read."), run);

fn run(shader: &mut Shader, _: &Context) -> Outcome {
    let func = shader.main_mut();
    let use_counts = func.use_counts();
    let mut operations = Vec::new();
    let mut read = EntitySet::new();
    func.for_each_instr(|value, instr| {
        if operation(instr).is_some()
            && let Some(query) = func.deref_variable(instr.srcs[0].value)
        {
            operations.push((value, query));
            if use_counts[value.index()] > 0 {
                read.insert(query);
            }
        }
    });

    let mut is_dead: ValueMap<bool> = func.value_map();
    for (value, query) in operations {
        is_dead[value] = !read.contains(query);
    }
    Ok(func.body.retain_instrs(&mut |value| !is_dead[value]))
}
