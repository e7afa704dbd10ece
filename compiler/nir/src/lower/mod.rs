//! Passes that replace something that back ends lack by what they have. None of them can be
//! skipped.

pub mod alu;
pub mod alu_to_scalar;
pub mod array_deref_of_vec;
pub mod dead_variables;
pub mod descriptors;
pub mod explicit_io;
pub mod index;
pub mod indirect_io;
pub mod inline_functions;
pub mod invariant;
pub mod io;
pub mod leftovers;
pub mod local_arrays;
mod memory;
pub mod memory_model;
pub mod mesh_ids;
pub mod normalize;
pub mod opengl_state;
pub mod outputs_to_temporaries;
pub mod ray_queries;
pub mod returns;
pub mod split_vars;
pub mod subgroups;
pub mod system_values;
pub mod tex;
pub mod variable_initializers;
pub mod vars_to_ssa;
pub mod wide_images;
pub mod wide_loads;
