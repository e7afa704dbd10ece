//! One module for each pass; `pipeline` puts them in order. Two of them share `guards`.

pub mod dead_code;
pub mod form_hard_clauses;
mod guards;
pub mod insert_delay_alu;
pub mod insert_exec_mask;
pub mod insert_nops;
pub mod insert_waitcnt;
pub mod jump_threading;
pub mod lower_branches;
pub mod lower_phis;
pub mod lower_special_registers;
pub mod lower_to_hw;
pub mod narrow_registers;
pub mod optimize_post_ra;
pub mod optimizer;
pub mod pair_lds_accesses;
pub mod register_allocation;
pub mod schedule_ilp;
pub mod schedule_vopd;
pub mod scheduler;
pub mod select_encodings;
pub mod spill;
pub mod ssa_elimination;
pub mod value_numbering;
