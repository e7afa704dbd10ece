//! A listing says which of a line's registers are read and which written, also where the assembly
//! has no operand of its own for a result.

use core_listing::Access::{self, Read, ReadWrite, Write};
use core_listing::Line;
use core_pipeline::Target;
use shaderscope_gcn_isa::{Chip, decode, print};

/// The words are `llvm-mc`'s for the text, on gfx1030 in wave64.
#[track_caller]
fn check(words: &[u32], text: &str, expected: &[Access]) {
    let chip = Chip::of(Target::Gfx1030).unwrap();
    let (instruction, _) = decode(words, chip, 64).unwrap();
    let mut line = Line::default();
    print(&instruction, chip, None, &mut line);
    assert_eq!(line.text, text);
    let accesses: Vec<Access> = line.registers.iter().map(|named| named.access).collect();
    assert_eq!(accesses, expected);
}

#[test]
fn a_swap_reads_and_writes_both_registers() {
    check(&[0x7e02_cb02], "v_swap_b32 v1, v2", &[ReadWrite, ReadWrite]);
}

#[test]
fn an_accumulator_is_read_and_written() {
    check(&[0x5600_0501], "v_fmac_f32_e32 v0, v1, v2", &[ReadWrite, Read, Read]);
}

#[test]
fn a_comparison_into_exec_only_reads_what_it_names() {
    check(&[0x7c22_0501], "v_cmpx_lt_f32_e32 v1, v2", &[Read, Read]);
    check(&[0xd401_0000, 0x0002_0501], "v_cmp_lt_f32_e64 s[0:1], v1, v2", &[Write, Read, Read]);
}

#[test]
fn an_atomic_that_returns_reads_its_data_first() {
    check(
        &[0xe0c8_4000, 0x8001_0100],
        "buffer_atomic_add v1, off, s[4:7], 0 glc",
        &[ReadWrite, Read],
    );
    check(&[0xe0c8_0000, 0x8001_0100], "buffer_atomic_add v1, off, s[4:7], 0", &[Read, Read]);
    check(&[0xe030_0000, 0x8001_0100], "buffer_load_dword v1, off, s[4:7], 0", &[Write, Read]);
    check(
        &[0xf044_3100, 0x0002_0102],
        "image_atomic_add v1, v2, s[8:15] dmask:0x1 dim:SQ_RSRC_IMG_1D unorm glc",
        &[ReadWrite, Read, Read],
    );
}
