//! What the page shows and what it asks of its workers, as plain data and pure functions.
//!
//! Nothing here touches the browser or links the compiler, so both sides share it and it is tested
//! natively.

pub mod accuracy;
pub mod assistance;
pub mod breakpoints;
pub mod contents;
pub mod data_job;
pub mod figures;
pub mod folder_job;
pub mod graph;
pub mod inspection;
mod lazy;
pub mod lazy_listing;
pub mod liveness;
pub mod log_pair;
pub mod matrix_picture;
pub mod measured;
pub mod naming;
pub mod protocol;
pub mod reordering;
pub mod rules;
mod shared;
pub mod text;
pub mod variables;
mod wire;

pub use core_diff as diff;
pub use lazy::{Lazy, Payload, pack_with_payload, unpack_with_payload};
pub use lesson::{catalogue, gallery, layout, presets, script};
pub use shared::Shared;
pub use wire::{pack, unpack};
