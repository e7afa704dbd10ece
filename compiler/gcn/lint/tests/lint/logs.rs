//! Disassembly as RADV and radeonsi print it.

use gcn_isa::chip::*;
use shaderscope_lint::Verdict;
use shaderscope_lint::log::{Given, ShaderReport};

use crate::{assemble, broken_rules};

/// The instructions of `text` with their words beside them.
fn with_words(text: &str, chip: &'static Chip, wave_size: u32) -> Option<String> {
    let mut log = String::new();
    for (line, words) in text.lines().zip(assemble(text, chip, wave_size)?) {
        let words: Vec<String> = words.iter().map(|word| format!("{word:08x}")).collect();
        log += &format!("\t{line} ; {}\n", words.join(" "));
    }
    Some(log)
}

fn check(text: &str, given: Given) -> ShaderReport {
    let log = mesa_log::read(text, &|_| None).unwrap();
    shaderscope_lint::log::check(&log, text, given).remove(0)
}

#[test]
fn the_words_and_their_text_tell_the_chip_and_the_wave_size() {
    for chip in Chip::designs() {
        for (wave_size, mask) in [(64, "vcc"), (32, "vcc_lo")] {
            if wave_size == 32 && !chip.has_wave32 {
                continue;
            }
            let telltale = match chip.name {
                "gfx1150" => "s_waitcnt lgkmcnt(0)\ns_add_f32 s0, s1, s2",
                "gfx1201" => "s_wait_kmcnt 0x0",
                _ => "s_waitcnt lgkmcnt(0)",
            };
            let text = format!("{telltale}\nv_cndmask_b32_e32 v0, v1, v2, {mask}\ns_endpgm");
            let Some(code) = with_words(&text, chip, wave_size) else { return };
            let checked = check(&format!("disasm:\n{code}"), Given::default());
            assert_eq!(checked.chip.name, chip.name);
            assert_eq!(checked.wave_size, wave_size);
            assert_eq!(checked.verdict(), Verdict::Clean);
            let other_size = if wave_size == 64 { 32 } else { 64 };
            let given = Given { chip: None, wave_size: Some(other_size) };
            assert_eq!(check(&format!("disasm:\n{code}"), given).verdict(), Verdict::Incomplete);
        }
    }
}

#[test]
fn exports_or_a_name_tell_chips_with_the_same_encodings_apart() {
    let export = "exp mrt0 v0, v0, v0, v0 done";
    let Some(plain) = with_words(&format!("{export}\ns_endpgm"), &GFX1100, 64) else { return };
    let pausing = with_words(&format!("{export}\ns_setprio 0\ns_endpgm"), &GFX1150, 64).unwrap();
    let chip_of = |log: String| check(&log, Given::default()).chip.name;
    assert_eq!(chip_of(format!("disasm:\n{plain}")), "gfx1100");
    assert_eq!(chip_of(format!("disasm:\n{pausing}")), "gfx1150");
    assert_eq!(chip_of(format!("on gfx1151\ndisasm:\n{pausing}")), "gfx1151");
}

#[test]
fn an_excerpt_may_start_with_an_instruction_of_three_words() {
    let text = "buffer_load_b32 v1, off, s[0:3], null\nv_mov_b32_e32 v0, v1\ns_endpgm";
    let Some(code) = with_words(text, &GFX1201, 64) else { return };
    let checked = check(&code, Given::default());
    assert_eq!(checked.chip.name, "gfx1201");
    let finding = checked.report.unwrap().findings[0].to_string();
    assert!(finding.contains("it needs s_wait_loadcnt 0"), "{finding}");
}

#[test]
fn code_of_another_chip_or_without_words_is_not_called_clean() {
    let Some(code) = with_words("s_waitcnt lgkmcnt(0)\ns_endpgm", &GFX1100, 64) else { return };
    let as_vega = Given { chip: Some(&GFX900), wave_size: None };
    assert_eq!(check(&format!("disasm:\n{code}"), as_vega).verdict(), Verdict::Incomplete);
    let cut = format!("disasm:\n\tv_mov_b32_e32 v0, 0\n{code}");
    assert_eq!(check(&cut, Given::default()).verdict(), Verdict::Incomplete);
}

#[test]
fn repeated_lines_count_and_take_their_addresses() {
    let Some(before) = with_words("v_readfirstlane_b32 s4, v0\ns_nop 0", &GFX900, 64) else {
        return;
    };
    let after = with_words("v_readlane_b32 s5, v0, s4\ns_endpgm", &GFX900, 64).unwrap();
    let log = |repeats| format!("disasm:\n{before}\t(then repeated {repeats} times)\n{after}");
    assert_eq!(check(&log(2), Given::default()).report.unwrap().findings[0].address, 16);
    assert_eq!(check(&log(3), Given::default()).verdict(), Verdict::Clean);
}

#[test]
fn llvms_branches_go_to_their_labels_and_parts_run_on() {
    let main = "s_load_dword s2, s[0:1], 0x4\ns_cbranch_scc1 .LBB0_2\ns_waitcnt lgkmcnt(0)";
    let Some(main) = with_words(main, &GFX1030, 64) else { return };
    let epilog = with_words("v_mov_b32_e32 v0, s2\ns_endpgm", &GFX1030, 64).unwrap();
    let log = format!(
        "Pixel Shader:\nShader main disassembly:\n{main}\
         BB0_2:\nShader epilog disassembly:\n{epilog}"
    );
    assert_eq!(broken_rules(&check(&log, Given::default()).report.unwrap()), ["scalar-load"]);
}
