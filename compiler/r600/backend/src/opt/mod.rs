//! The optional passes that run between selection and scheduling.

pub mod coalesce;
pub mod copy_prop;
pub mod dce;
pub mod fold_conditions;
pub mod fold_output_modifiers;
