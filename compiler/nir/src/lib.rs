//! The SSA intermediate representation, modelled on Mesa's NIR, and its passes.
//!
//! Begin with [`pipeline`], which lists the passes in order, and with [`Region`] and [`Instr`], of
//! which a function is made.
//!
//! # What a back end gets
//!
//! After `pipeline::run` the following holds, whichever optional passes were skipped.
//!
//! **Structure.** One function, with no calls, derefs, `return` or intrinsics marked `LOWERED`.
//! Variables that remain only document the interface. At most one side of an `if` jumps, and the
//! body of a loop and of the function fall through. Phis are scalar. [`Info`] and all `divergent`
//! flags are up to date; a value of a loop with a divergent break counts as uniform while its
//! *active* lanes agree, and the loop's exit phis are then divergent.
//!
//! **ALU.** Every instruction is scalar, except `vecN`, the sources of `fdotN`, perhaps `mov`, and
//! the opcodes of [`CompilerOptions::packed16`], which may have two components of 16 bits.
//! There are the opcodes without the `OPTIONAL` flag and those in [`CompilerOptions::alu`]. Any
//! source may have a swizzle, be a constant or be undefined. Booleans have one bit and meet only
//! `mov`, `vecN`, `bcsel`, `inot`, `iand`, `ior`, `ixor`, `ieq`, `ine`, `b2*` and phis. Values of
//! 8, 16 and 64 bits meet `mov`, `vecN`, phis, loads, stores, the `pack` and `unpack` opcodes,
//! `u2u8`, `u2u16`, `i2i16`, `f2f16` from 32 bits, `u2u32`, `i2i32` and `f2f32` from 8 or 16, and
//! whatever `alu8`, `alu16` and `alu64` list.
//!
//! **Inputs and outputs** are 32-bit and scalar, and the offset source is the constant 0 (anything,
//! between tessellation's stages, with `indirect_tess_io`). Clip distances, cull distances and
//! tessellation levels are components of their slots. Vertex, evaluation and fragment shaders store
//! each output component once, outside all control flow; a geometry shader stores before each
//! `emit_vertex`, in the same region; a control shader anywhere. A fragment shader's primitive id,
//! layer and viewport are `load_input`s, and an evaluation shader's tessellation levels too. An
//! input that the stage before does not write is undefined, and so is an output that no one stores:
//! even the position may be missing.
//!
//! **Memory.** Loads and stores have 1 to 4 dwords (uniform loads up to `max_uniform_load`, in
//! sizes of 8 and 16), aligned to 4 bytes, or one 8- or 16-bit scalar; stores write all their
//! components. Atomics have 32 or 64 bits. The address is the offset source plus `base`, wrapping
//! at 32 bits. Descriptors are named by set, binding and an element source, which is the same in
//! all lanes unless the access is marked non-uniform.
//!
//! **Textures** have a `TextureIndex` rather than derefs, no projector and no `tg4_offsets`;
//! implicit derivatives occur only in fragment shaders. Cube coordinates are still a direction, and
//! array layers not yet rounded. Input attachments are `image_load`s at absolute coordinates. Not
//! every component of a result need be read: see [`Function::components_read`]. Sources and texels
//! have 32 bits, or 16 where [`CompilerOptions::images16`] allows: see `opt/narrow_images.rs`.
//!
//! **Subgroup operations** and derivatives are scalar and 32-bit (derivatives also 16-bit,
//! reductions also 64-bit), and ballots have `subgroup_size` bits.

mod analysis;
mod builder;
mod edit;
pub mod eval;
mod ir;
mod layout;
pub mod limits;
mod lower;
mod opt;
mod options;
mod order;
mod pass;
pub mod pipeline;
mod properties;
pub mod rules;
mod runner;
mod text;
mod validate;

pub use analysis::range::trailing_zeros;
pub use builder::Builder;
pub use core_listing::InstrId;
pub use ir::*;
pub use layout::shared_layout;
pub use layout::widest_scalar;
pub use lower::ray_queries::without_ray_queries;
pub use options::{Angles, CompilerOptions, RayTests};
pub use text::{PARSE, parse};
