//! GLSL's names for types, which piglit's commands use too.

use core_pipeline::ScalarKind;

/// piglit sets a Boolean as an integer.
pub fn type_name(kind: ScalarKind, columns: u8, rows: u8) -> String {
    let (scalar, prefix) = match kind {
        ScalarKind::Float => ("float", ""),
        ScalarKind::Int | ScalarKind::Bool => ("int", "i"),
        ScalarKind::Uint => ("uint", "u"),
    };
    match (columns, rows) {
        (1, 1) => scalar.to_owned(),
        (1, _) => format!("{prefix}vec{rows}"),
        _ if columns == rows => format!("mat{rows}"),
        _ => format!("mat{columns}x{rows}"),
    }
}
