//! Code is written as assembly, and `llvm-mc` makes its words.

mod logs;
mod paths;
mod rules;

use gcn_isa::Chip;
use shaderscope_lint::{Code, Linkage, Problem, Report};

/// The words of each line. A branch may name a label. `None` if `llvm-mc` is not installed.
fn assemble(text: &str, chip: &'static Chip, wave_size: u32) -> Option<Vec<Vec<u32>>> {
    let mut labels = Vec::new();
    let mut lines = Vec::new();
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
        match line.strip_suffix(':') {
            Some(label) => labels.push((label, lines.len())),
            None => lines.push(line),
        }
    }
    let wave = format!("-mattr=+wavefrontsize{wave_size}");
    let arguments = ["-triple=amdgcn", &wave, "-show-encoding", "-mcpu", chip.name];
    let output = outside_tool::output_of("llvm-mc-22", &arguments, text.as_bytes())?;
    let output = String::from_utf8(output).unwrap();
    let encodings =
        output.lines().filter_map(|line| line.split_once("encoding: [")?.1.strip_suffix(']'));
    let mut code: Vec<Vec<u32>> = encodings.map(words_of).collect();
    // LLVM leaves the distance to a label blank.
    for (index, line) in lines.iter().enumerate() {
        let operand = line.split(' ').nth(1);
        if let Some(&(_, target)) = labels.iter().find(|&&(label, _)| operand == Some(label)) {
            let start = |line: usize| code[..line].concat().len() as i16;
            let distance = start(target) - start(index + 1);
            code[index][0] |= u32::from(distance as u16);
        }
    }
    Some(code)
}

fn words_of(encoding: &str) -> Vec<u32> {
    let byte = |text: &str| {
        text.strip_prefix("0x").map_or(0, |digits| u8::from_str_radix(digits, 16).unwrap())
    };
    let bytes: Vec<u8> = encoding.split(',').map(byte).collect();
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

fn check_with(text: &str, chip: &'static Chip, wave_size: u32, linkage: Linkage) -> Option<Report> {
    let words = assemble(&format!("{text}\ns_endpgm"), chip, wave_size)?.concat();
    Some(Code::from_words(&words, chip, wave_size).check(linkage))
}

fn check(text: &str, chip: &'static Chip, wave_size: u32) -> Option<Report> {
    check_with(text, chip, wave_size, Linkage::default())
}

fn broken_rules(report: &Report) -> Vec<&'static str> {
    let name = |problem: &Problem| match problem {
        Problem::Conflict(conflict) => conflict.rule.name,
        other => panic!("{other}"),
    };
    report.findings.iter().map(|finding| name(&finding.problem)).collect()
}

/// `text` breaks `rule` and no other without its lines that start with `+`, and none with them.
#[track_caller]
fn assert_needs(chip: &'static Chip, wave_size: u32, rule: &str, text: &str) {
    let kept: Vec<&str> = text.lines().filter(|line| !line.trim_start().starts_with('+')).collect();
    let Some(without) = check(&kept.join("\n"), chip, wave_size) else { return };
    assert_eq!(broken_rules(&without), [rule], "{text}");
    assert_clean(chip, wave_size, &text.replace('+', ""));
}

#[track_caller]
fn assert_clean(chip: &'static Chip, wave_size: u32, text: &str) {
    let Some(report) = check(text, chip, wave_size) else { return };
    assert!(report.findings.is_empty(), "{text}\n{}", report.findings[0]);
}
