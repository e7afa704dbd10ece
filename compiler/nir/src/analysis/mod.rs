//! Works out facts about a shader without changing what it does.

pub mod address;
pub mod divergence;
mod divergence_remarks;
pub mod float_range;
pub mod gather_info;
pub mod range;
pub mod trip_count;
