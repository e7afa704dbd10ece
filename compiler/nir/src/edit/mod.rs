//! The tools that passes change a shader with.
//!
//! Most passes are one call of [`rewrite()`], which shows them each instruction, or of
//! [`simplify_constructs`], which shows them each `if` and loop.

mod clone;
mod constructs;
pub mod jumps;
mod path;
mod phis;
mod remap;
mod rewrite;

pub use clone::Cloner;
pub use constructs::{rewrite_constructs, simplify_constructs};
pub use path::{Path, Step, copy_vectors, for_each_vector};
pub use remap::Remap;
pub use rewrite::{Change, rewrite, rewrite_function, rewrite_matching};

use crate::{Builder, FunctionId, Region, Shader};

/// Takes a function out of the shader for `edit`, which gets a builder and the body apart from it.
pub fn edit_function<T>(
    shader: &mut Shader,
    id: FunctionId,
    edit: impl FnOnce(&mut Builder, &mut Shader, &mut Region) -> T,
) -> T {
    let mut func = std::mem::take(shader.function_mut(id));
    let mut body = std::mem::take(&mut func.body);
    let mut builder = Builder::new(func, shader.trace.clone());
    let result = edit(&mut builder, shader, &mut body);
    builder.func.body = body;
    *shader.function_mut(id) = builder.func;
    result
}

pub fn edit_main<T>(
    shader: &mut Shader,
    edit: impl FnOnce(&mut Builder, &mut Shader, &mut Region) -> T,
) -> T {
    edit_function(shader, shader.entry, edit)
}
