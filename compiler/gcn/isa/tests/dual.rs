//! The rules and the words of dual issue, against LLVM's assembler.

use core_listing::Line;
use shaderscope_gcn_isa::dual::{Half, Obstacle, check};
use shaderscope_gcn_isa::{
    Chip, Fields, Flags, Instruction, Opcode, Operand, Reg, chip, disassemble, encode_dual,
    print_dual,
};

fn v(number: u16) -> Operand {
    Operand::vgprs(number, 1)
}

fn half(opcode: Opcode, result: u16, first: Operand, second: u16) -> Instruction {
    let literal = Operand::Literal(0x1234);
    let sources = if opcode.has(Flags::LITERAL_1) {
        [first, literal, v(second)]
    } else if opcode.has(Flags::LITERAL_2) {
        [first, v(second), literal]
    } else if opcode.has(Flags::TIED) {
        [first, v(second), v(result)]
    } else {
        [first, v(second), Operand::Reg(Reg::VCC, 1)]
    };
    Instruction::new(opcode, &[v(result)], &sources[..opcode.info().srcs.len()], Fields::None)
}

/// Every opcode that can be a half, with sources of each kind and from several banks.
fn halves(result: u16) -> Vec<Half> {
    let scalars = [Operand::sgprs(result, 1), Operand::constant32(1), Operand::Literal(0x1234)];
    let sources = [(v(4), 9), (v(5), 10), (v(8), 12)].into_iter().chain(scalars.map(|it| (it, 13)));
    let is_short = |opcode: &&Opcode| matches!(opcode.info().srcs.len(), 1..=3);
    let mut halves = Vec::new();
    for &opcode in Opcode::ALL.iter().filter(is_short) {
        let all = sources.clone().map(|(first, second)| half(opcode, result, first, second));
        halves.extend(all.filter_map(|half| Half::new(half).ok()));
    }
    halves
}

fn llvm(text: &str, chip: &Chip) -> Option<std::process::Output> {
    let arguments = ["-triple=amdgcn", "-show-encoding", "-mcpu", chip.name];
    outside_tool::run("llvm-mc-22", &arguments, text.as_bytes())
}

#[test]
fn llvm_takes_every_pair_that_we_form_and_makes_our_words_of_it() {
    for chip in Chip::designs().filter(|chip| chip.has_vopd) {
        let mut words = Vec::new();
        let odd_halves = halves(21);
        for even in &halves(20) {
            for pair in odd_halves.iter().filter_map(|odd| even.pair(odd, chip).ok()) {
                encode_dual(pair, chip, &mut words);
            }
        }
        let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        let text = disassemble(&bytes, bytes.len(), chip, 32).text();
        assert!(text.lines().count() > 5000 && text.lines().all(|line| line.contains(" :: ")));

        let Some(output) = llvm(&text, chip) else { return };
        assert_eq!(String::from_utf8_lossy(&output.stderr), "");
        let output = String::from_utf8(output.stdout).unwrap();
        let encodings = output.lines().filter_map(|line| line.split_once("encoding: ["));
        let digits = encodings.flat_map(|(_, list)| list.split(',')).map(|byte| &byte[2..4]);
        assert!(digits.map(|digits| u8::from_str_radix(digits, 16).unwrap()).eq(bytes));
    }
}

#[test]
fn llvm_refuses_what_we_refuse() {
    use Opcode::*;
    let chip = &chip::GFX1100;
    let add = half(v_add_f32, 0, v(4), 5);
    let cases = [
        (add.clone(), half(v_mul_f32, 2, v(5), 6), Obstacle::Parity(0, 2)),
        (add.clone(), half(v_mul_f32, 1, v(8), 6), Obstacle::Bank(4, 8)),
        (add, half(v_mul_f32, 1, v(6), 9), Obstacle::Bank(5, 9)),
        (half(v_fmac_f32, 0, v(4), 5), half(v_fmamk_f32, 1, v(5), 6), Obstacle::Bank(0, 6)),
        (
            half(v_fmaak_f32, 0, v(4), 5),
            half(v_mov_b32, 1, Operand::Literal(0x4321), 0),
            Obstacle::Literals,
        ),
        (
            half(v_and_b32, 0, v(4), 5),
            half(v_add_u32, 1, v(5), 6),
            Obstacle::BothSecond(v_and_b32, v_add_u32),
        ),
    ];
    for (x, y, obstacle) in cases {
        assert_eq!(check(&x, &y, chip), Err(obstacle));
        let mut line = Line::default();
        print_dual(&[x, y], chip, &mut line);
        let Some(output) = llvm(&line.text, chip) else { return };
        assert!(!output.status.success(), "{}", line.text);
    }
}

#[test]
fn the_half_that_overwrites_a_source_goes_second_on_rdna4() {
    let overwrites = Half::new(half(Opcode::v_mul_f32, 0, v(4), 5)).unwrap();
    let reads = Half::new(half(Opcode::v_add_f32, 1, v(6), 0)).unwrap();
    let first_of = |chip| overwrites.pair(&reads, chip).unwrap()[0].opcode;
    assert_eq!(first_of(&chip::GFX1100), Opcode::v_mul_f32);
    assert_eq!(first_of(&chip::GFX1201), Opcode::v_add_f32);
}
