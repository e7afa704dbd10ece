//! Tables of what HLSL and Slang provide: types, functions and system values.

pub mod functions;
pub mod rays;
pub mod semantics;
pub mod signature;
pub mod type_names;
