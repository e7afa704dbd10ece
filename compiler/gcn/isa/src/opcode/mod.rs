//! The opcode table, which drives the encoder, decoder, printer, emulator and tooltips.
//!
//! A row reads:
//!
//! ```text
//! name: Format [Gfx8 Gfx9: 9, Gfx11: 7 "mnemonic"] (sources) -> (results) Class {FLAGS}
//!     does(Action) swaps(other) "tooltip";
//! ```
//!
//! Names are ACO's. The brackets give the opcode's number on each generation that has it, then
//! LLVM's mnemonic where that differs. A VOP2 row whose number is 256 or more has only the VOP3
//! form on that generation. Each file of rows hands them on to the next, and the last hands all of
//! them to `define_opcodes`.

#[macro_use]
mod scalar_alu;
#[macro_use]
mod scalar_float;
#[macro_use]
mod control;
#[macro_use]
mod vector_float;
#[macro_use]
mod vector_integer;
#[macro_use]
mod vector_compare;
#[macro_use]
mod memory;
#[macro_use]
mod pointers;
#[macro_use]
mod images;
mod columns;
mod gds;
mod queries;

pub use columns::*;

use core_pipeline::on;

use crate::Generation;

/// An optional column's value, or else the default that follows it.
macro_rules! first_of {
    ($first:expr $(, $rest:expr)?) => {
        $first
    };
}

macro_rules! define_opcodes {
    ([] $($name:ident: $format:ident
        [$($($generation:ident)+ : $number:literal $($mnemonic:literal)?),+]
        ($($src:ident)*) -> ($($def:ident)*)
        $class:ident {$($flag:ident)*} $(does($action:expr))? $(swaps($swapped:ident))?
        $about:literal;)*) => {
        /// A machine instruction's operation, whatever its number and spelling on each generation.
        #[allow(non_camel_case_types)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Opcode {
            $(#[doc = $about] $name,)*
        }

        impl Opcode {
            pub const ALL: &[Opcode] = &[$(Opcode::$name,)*];
        }

        static TABLE: [OpcodeInfo; Opcode::ALL.len()] = {
            use {Action::*, AtomicOp::*, Condition::*, Data::*};
            [$(OpcodeInfo {
                name: stringify!($name),
                format: Format::$format,
                cells: on![$(
                    $($generation)+ : ($number, first_of!($($mnemonic,)? stringify!($name)))
                ),+],
                srcs: &[$(Type::$src),*],
                defs: &[$(Type::$def),*],
                class: Class::$class,
                flags: Flags::from_bits_retain(0 $(| Flags::$flag.bits())*),
                action: first_of!($($action,)? Other),
                swaps: first_of!($(Some(Opcode::$swapped),)? None),
                about: $about,
            },)*]
        };
    };
}

scalar_alu_rows!([
    scalar_float_rows control_rows vector_float_rows vector_integer_rows vector_compare_rows
    memory_rows pointers_rows images_rows define_opcodes
]);
