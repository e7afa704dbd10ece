//! The opcode tables. One row holds an opcode's name, its encodings and what it does.

/// Declares an opcode enum with `ALL`, `name`, `about`, and a private `row` of further columns.
macro_rules! opcodes {
    (
        $(#[$doc:meta])*
        $enum:ident: $row:ty { $($variant:ident $name:literal $columns:expr, $about:literal;)* }
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $enum { $(#[doc = $about] $variant),* }

        impl $enum {
            pub const ALL: &[$enum] = &[$($enum::$variant),*];
            const ROWS: &[(&str, $row, &str)] = &[$(($name, $columns, $about)),*];

            pub fn name(self) -> &'static str {
                Self::ROWS[self as usize].0
            }

            pub fn about(self) -> &'static str {
                Self::ROWS[self as usize].2
            }

            fn row(self) -> &'static $row {
                &Self::ROWS[self as usize].1
            }
        }

        impl Default for $enum {
            fn default() -> Self {
                Self::ALL[0]
            }
        }
    };
}

/// Stores an opcode in a bit field by the encoding in its row, which all chips share.
macro_rules! coded_by_row {
    ($enum:ident, |$row:ident| $code:expr) => {
        impl crate::codec::Bits for $enum {
            fn to_bits(&self) -> u32 {
                let $row = self.row();
                $code
            }
            fn from_bits(bits: u32) -> Option<Self> {
                Self::ALL.iter().copied().find(|op| op.to_bits() == bits)
            }
        }
    };
}

mod alu;
mod control;
mod memory;

pub use alu::{AluOp, Numbers, Unit};
pub use control::{AluClauseOp, CfOp};
pub use memory::{DsOp, RatOp, TexOp};

/// A column that [`core_pipeline::on`] fills. A generation that it does not name lacks the opcode.
type PerGeneration<T> = [Option<T>; crate::Generation::ALL.len()];

/// Instructions that have a type of their own rather than a row in a table.
const OTHERS: &[(&str, &str)] = &[
    (
        "ALU_EXT",
        "Gives the next ALU clause two more kcache windows, and lets an index register choose their buffers.",
    ),
    ("VFETCH", "Reads up to four components from a buffer, at index times stride plus offset."),
    ("GET_BUFFER_RESINFO", "Gives the size of a buffer."),
    ("READ_SCRATCH", "Reads a vec4 from this lane's scratch memory."),
    ("TF_WRITE", "Hands one tessellation factor (y) to the tessellator, at a byte address (x)."),
];

/// The tooltip for a mnemonic as the disassembler or Mesa prints it.
pub fn describe(mnemonic: &str) -> Option<&'static str> {
    let name = mnemonic.strip_suffix("_sat").unwrap_or(mnemonic);
    let alu = AluOp::ALL.iter().map(|op| (op.name(), op.about()));
    let control_flow = CfOp::ALL.iter().map(|op| (op.name(), op.about()));
    let clauses = AluClauseOp::ALL.iter().map(|op| (op.name(), op.about()));
    let textures = TexOp::ALL.iter().map(|op| (op.name(), op.about()));
    let rats = RatOp::ALL.iter().map(|op| (op.name(), op.about()));
    let others = OTHERS.iter().copied();
    let mut rows = alu.chain(control_flow).chain(clauses).chain(textures).chain(rats).chain(others);
    if let Some((_, about)) = rows.find(|&(known, _)| known == name) {
        return Some(about);
    }

    // The two data shares have one table between them.
    let operation = name.strip_prefix("LDS_").or(name.strip_prefix("GDS_"))?;
    DsOp::ALL.iter().find(|op| op.name() == operation).map(|op| op.about())
}
