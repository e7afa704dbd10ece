//! GLSL's names for types, which piglit's commands use too.

use core_pipeline::ScalarKind;

/// piglit sets a Boolean as an integer.
pub fn type_name(kind: ScalarKind, is_wide: bool, columns: u8, rows: u8) -> String {
    let (scalar, prefix) = match kind {
        ScalarKind::Float if is_wide => ("double", "d"),
        ScalarKind::Int if is_wide => ("int64_t", "i64"),
        ScalarKind::Uint if is_wide => ("uint64_t", "u64"),
        ScalarKind::Float => ("float", ""),
        ScalarKind::Int | ScalarKind::Bool => ("int", "i"),
        ScalarKind::Uint => ("uint", "u"),
    };
    match (columns, rows) {
        (1, 1) => scalar.to_owned(),
        (1, _) => format!("{prefix}vec{rows}"),
        _ if columns == rows => format!("{prefix}mat{rows}"),
        _ => format!("{prefix}mat{columns}x{rows}"),
    }
}
