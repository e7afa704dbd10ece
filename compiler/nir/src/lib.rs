//! The SSA IR and its passes.
