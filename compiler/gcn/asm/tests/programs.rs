//! Whole texts: labels, directives, errors and limits.

use core_pipeline::Target;
use core_source::Position;
use shaderscope_gcn_asm::{MAX_ERRORS, MAX_TEXT_BYTES, assemble};

const LOOP: &str = "\
start:  s_mov_b32 s0, table - start   ; a distance
again:  s_cbranch_scc1 done
        v_add_f32_e64 v0, -|v1|, 1.0 clamp
        s_waitcnt vmcnt(0)
        s_branch again
done:   s_endpgm
table:  .long 1, . - table
";

#[track_caller]
fn words(text: &str) -> Vec<u32> {
    let code = assemble(text, Target::Gfx1030, 64).unwrap().code;
    code.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

#[test]
fn labels_are_distances_in_both_directions() {
    let by_hand = "s_mov_b32 s0, lit(32)
        s_cbranch_scc1 4
        v_add_f32_e64 v0, -|v1|, 1.0 clamp
        s_waitcnt vmcnt(0)
        s_branch -5
        s_endpgm
        .long 1, 4";
    assert_eq!(words(LOOP), words(by_hand));
}

#[test]
fn instructions_know_their_lines() {
    let assembly = assemble(&format!("/* two\nlines */\n{LOOP}"), Target::Gfx1030, 64).unwrap();
    let add = assembly.instruction_at(16).unwrap();
    assert_eq!((add.line, add.bytes.clone()), (5, 12..20));
    assert!(assembly.instruction_at(32).is_none());
    assert_eq!((assembly.code_bytes(), assembly.used_vgprs(), assembly.used_sgprs()), (32, 2, 1));
}

#[test]
fn the_way_that_a_file_was_saved_changes_nothing() {
    let variants = [
        format!("\u{feff}{}", LOOP.replace('\n', "\r\n")),
        LOOP.to_uppercase(),
        LOOP.replace(' ', "\t").replace('\n', " // é\n\n# more\n"),
        LOOP.trim_end().to_owned(),
    ];
    for variant in variants {
        assert_eq!(words(&variant), words(LOOP), "{variant}");
    }
}

#[test]
fn directives_make_data_and_padding() {
    const NOP: u32 = 0xbf80_0000;
    let text = r#".amdgcn_target "amdgcn-amd-amdhsa--gfx1030"
        .globl main
        .type main,@function
        .set first, 4
        count = first / 2
        main: s_nop count
        .p2align 4
        .byte 1, -1
        .short 0x1234
        .section .rodata,"a",@progbits
        .long 99
        .amdhsa_kernel main
          .amdhsa_next_free_vgpr 1
        .end_amdhsa_kernel
        .text
        .fill count, 4, 7
        .p2alignl 5, 8
        .quad -2
        .end
        not read"#;
    assert_eq!(words(text), [NOP + 2, NOP, NOP, NOP, 0x1234_ff01, 7, 7, 8, !1, !0]);
}

#[test]
fn an_error_points_at_its_cause() {
    let cases = [
        ("v_frob v0", 1, "no instruction"),
        ("v_mac_f32 v0, v1, v2", 1, "gfx1100 has no `v_mac_f32`"),
        ("v_mov_b32 v256, 0", 11, "no register past v255"),
        ("s_mov_b32 s106, 0", 11, "no register past s105"),
        ("s_mov_b32 s0, v1", 15, "expected an SGPR or a constant"),
        ("s_mov_b64 s0, 0", 11, "expected 2 registers"),
        ("s_mov_b64 s[1:2], 0", 1, "not aligned"),
        ("s_mov_b32 s0, 0x100000000", 15, "does not fit"),
        ("s_mov_b32 s0, 1/0", 15, "divides by zero"),
        ("s_mov_b32 s0, .", 15, "needs a linker"),
        ("s_branch nowhere", 10, "no label"),
        ("a: a: s_nop 0", 4, "already defined"),
        ("s_waitcnt vmcnt(64)", 17, "not from 0 to 63"),
        ("v_add_f32 v0, v1", 15, "3 operands"),
        ("v_add_f32_e32 v0, v1, s0", 1, "must be a VGPR"),
        ("v_add_f32 v0, v1, v2 glc", 22, "no modifier"),
        ("v_add_f32 v0, v1, v2 row_bcast:15", 22, "no modifier"),
        ("v_add_f16 v0, 1e9, v2", 15, "cannot hold"),
        ("v_fma_f32 v0, s0, s1, s2", 1, "constant bus"),
        ("v_cmp_lt_f32 vcc, v0, v1", 14, "expected 1 register"),
        ("v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v2, v2", 1, "same parity"),
        ("v_dual_mul_f32 v0, v1, v2 :: v_dual_mov_b32 v1, v5", 1, "same bank"),
        ("global_atomic_add_u32 v0, v[0:1], v2, off", 1, "old value"),
        ("image_load v0, v1, s[0:7] dmask:1 dim:2D", 16, "address of 2 registers"),
        ("exp param0 v0, v0, v0, v0", 5, "no such target"),
        (".macro twice", 1, "not supported"),
        (".amdgcn_target \"amdgcn-amd-amdhsa--gfx900\"", 16, "another chip"),
        ("s_nop 0 /* open", 9, "no end"),
    ];
    for (line, column, words) in cases {
        let text = format!("s_nop 0\n{line}");
        let errors = assemble(&text, Target::Gfx1100, 32).unwrap_err();
        assert!(errors[0].message.contains(words), "{line}: {}", errors[0]);
        let position = Position::in_text(&text, errors[0].span.unwrap().start);
        assert_eq!(position, Position { line: 2, column }, "{line}");
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    let errors = |text: &str| assemble(text, Target::Gfx1030, 64).unwrap_err();
    let cases = [
        (" ".repeat(MAX_TEXT_BYTES + 1), "limit of 8 MiB"),
        (".fill 0xffffffff, 8".to_owned(), "limit of 1 MiB"),
        (format!("s_nop {}", "(-".repeat(10_000)), "limit of 64"),
        ("s_branch far\n.zero 0x20000\nfar:".to_owned(), "reaches only"),
        (format!(".byte {}", "1,".repeat(40_000)), "limit of 65536 tokens"),
        ("; nothing".to_owned(), "no instructions"),
        (".byte 1".to_owned(), "not whole words"),
    ];
    for (text, words) in cases {
        assert!(errors(&text)[0].message.contains(words), "{words}");
    }
    assert_eq!(errors(&"what\n".repeat(100)).len(), MAX_ERRORS);
}

/// Each line of the other tests, cut short at every place and with every character left out.
#[test]
fn damaged_lines_give_code_or_an_error_with_a_place() {
    let lines = include_str!("syntax.rs").lines().chain(include_str!("programs.rs").lines());
    let lines = lines.map(|line| line.trim_start_matches([' ', '(', '"']));
    for line in lines.filter(|line| line.is_ascii() && line.contains('_') && line.len() < 80) {
        let mut damaged = Vec::new();
        for at in 0..line.len() {
            damaged.push(line[..at].to_owned());
            damaged.push(format!("{}{}", &line[..at], &line[at + 1..]));
        }
        for some in damaged.chunks(MAX_ERRORS).filter(|_| line.starts_with(['v', 's', '.'])) {
            let text = format!("s_nop 0\n{}", some.join("\n"));
            for error in assemble(&text, Target::Gfx1100, 32).err().unwrap_or_default() {
                assert!(error.span.is_some_and(|span| text.get(span.range()).is_some()), "{text}");
            }
        }
    }
}
