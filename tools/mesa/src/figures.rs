//! The headline figures: Shaderscope beside Mesa and LLVM, on a folder of shaders.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use crate::gallium::{self, Piglit, R600_CHIPS};
use crate::pipelines::{self, Executable, Shaders};
use crate::radv::{self, CHIPS, Chip, Compiled, DISASSEMBLED, DebugFlags};

const TIMED_CHIP: Chip = radv::GFX1030;
const TIMED_REPEATS: u32 = 5;

pub fn print(shaderscope: &Path, folder: &Path) -> Result<()> {
    let Shaders { pipelines, tests, .. } = &Shaders::find(shaderscope, folder)?;
    if !pipelines.is_empty() {
        print_against_radv(shaderscope, pipelines)?;
        print_speed(shaderscope, pipelines);
    }
    if !tests.is_empty() {
        print_tests(shaderscope, tests)?;
        print_against_r600(shaderscope, tests)?;
    }
    Ok(())
}

pub fn geometric_mean(ratios: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = ratios.len() as f64;
    (ratios.map(f64::ln).sum::<f64>() / count).exp()
}

/// Ours over RADV's.
pub struct Ratios {
    pub instructions: f64,
    pub vgprs: f64,
}

impl Ratios {
    pub fn of(ours: &[Executable], theirs: &Compiled) -> Self {
        let instructions: u64 = ours.iter().map(|it| it.stats["instructions"]).sum();
        let vgprs = ours.iter().map(|it| it.stats["vgprs"]).max().unwrap_or(0);
        Self {
            instructions: instructions as f64 / theirs.instructions as f64,
            vgprs: vgprs as f64 / theirs.vgprs as f64,
        }
    }
}

/// One pipeline on one chip.
struct Comparison {
    ratios: Ratios,
    llvm_agrees: bool,
    lint_passes_radv: bool,
}

fn print_against_radv(shaderscope: &Path, pipelines: &[Vec<PathBuf>]) -> Result<()> {
    let llvm_mc = ["llvm-mc-22", "llvm-mc"].into_iter().find_map(|name| which::which(name).ok());
    let llvm_mc = llvm_mc.context("llvm-mc is not on PATH")?.canonicalize()?;
    println!(
        "| Chip | Both compile | `llvm-mc` agrees | `lint` passes RADV | Instructions | VGPRs |"
    );
    println!("|---|---|---|---|---|---|");
    for chip in CHIPS {
        let compare = |files: &Vec<PathBuf>| {
            let comparison = compare(shaderscope, &llvm_mc, files, chip);
            comparison.inspect_err(|error| eprintln!("{}: {error}", files[0].display())).ok()
        };
        let all: Vec<Comparison> = pipelines.par_iter().filter_map(compare).collect();
        ensure!(!all.is_empty(), "nothing could be compared on {}", chip.target);
        let passed = all.iter().filter(|it| it.lint_passes_radv).count();
        println!(
            "| {} | {}/{} | {} | {} | {:.2} | {:.2} |",
            chip.target,
            all.len(),
            pipelines.len(),
            all.iter().filter(|it| it.llvm_agrees).count(),
            if DISASSEMBLED.contains(&chip) { passed.to_string() } else { "no log".to_owned() },
            geometric_mean(all.iter().map(|it| it.ratios.instructions)),
            geometric_mean(all.iter().map(|it| it.ratios.vgprs)),
        );
    }
    Ok(())
}

fn compare(
    shaderscope: &Path,
    llvm_mc: &Path,
    files: &[PathBuf],
    chip: Chip,
) -> Result<Comparison> {
    let target = chip.target;
    let ours = pipelines::compile(shaderscope, files, target, 1)?.executables;
    let theirs = radv::compile(files, chip, DebugFlags::radv("shaders"), 0)?;

    let scratch = tempfile::tempdir()?;
    let mut llvm_agrees = true;
    for executable in &ours {
        llvm_agrees &= assemble(llvm_mc, executable, target, scratch.path())? == executable.code;
    }
    let log = scratch.path().join("radv.log");
    fs::write(&log, &theirs.log)?;
    let lint =
        Command::new(shaderscope).arg("lint").arg(log).args(["--target", target]).output()?;
    Ok(Comparison {
        ratios: Ratios::of(&ours, &theirs),
        llvm_agrees,
        lint_passes_radv: lint.status.success(),
    })
}

/// What LLVM makes of our assembly, in hexadecimal. Empty if it refuses it.
fn assemble(llvm_mc: &Path, executable: &Executable, chip: &str, folder: &Path) -> Result<String> {
    let [text, object, code] = ["code.s", "code.o", "code.bin"].map(|name| folder.join(name));
    fs::write(&text, &executable.asm)?;
    let assembled = Command::new(llvm_mc)
        .args(["-triple=amdgcn--", "-mattr=+wavefrontsize64", "-filetype=obj"])
        .arg(format!("-mcpu={chip}"))
        .arg(text)
        .arg("-o")
        .arg(&object)
        .status()?;
    if !assembled.success() {
        return Ok(String::new());
    }
    let mut objcopy = Command::new(llvm_mc.with_file_name("llvm-objcopy"));
    objcopy.args(["-O", "binary", "--only-section=.text"]).arg(object).arg(&code).status()?;
    Ok(hex::encode(fs::read(code)?))
}

/// One pipeline at a time, and the two compilers in turn, so that both see the same machine.
fn print_speed(shaderscope: &Path, pipelines: &[Vec<PathBuf>]) {
    let chip = TIMED_CHIP.target;
    let ratio = |files: &Vec<PathBuf>| {
        let ours = pipelines::compile(shaderscope, files, chip, TIMED_REPEATS).ok()?;
        let theirs = radv::compile(files, TIMED_CHIP, DebugFlags::default(), TIMED_REPEATS).ok()?;
        Some(ours.compile_ms / theirs.milliseconds)
    };
    let ratios: Vec<f64> = pipelines.iter().filter_map(ratio).collect();
    println!("\nCompile time over RADV's, on {chip}: {:.2}\n", geometric_mean(ratios.into_iter()));
}

fn print_tests(shaderscope: &Path, tests: &[PathBuf]) -> Result<()> {
    println!("| Target | Pass | Fail | Skipped |\n|---|---|---|---|");
    for target in ["nir"].into_iter().chain(CHIPS.map(|chip| chip.target)).chain(R600_CHIPS) {
        let mut command = Command::new(shaderscope);
        let output = command.arg("test").args(tests).args(["--target", target]).output()?;
        let results = String::from_utf8_lossy(&output.stdout);
        let count = |word: &str| results.lines().filter(|line| line.starts_with(word)).count();
        println!("| {target} | {} | {} | {} |", count("pass "), count("fail "), count("skip "));
    }
    Ok(())
}

fn print_against_r600(shaderscope: &Path, tests: &[PathBuf]) -> Result<()> {
    let piglit = Piglit::find().context("the comparison with r600 is left out")?;
    println!("\n| Chip | Both compile | ALU groups |\n|---|---|---|");
    for chip in R600_CHIPS {
        let ratio = |test: &PathBuf| alu_group_ratio(shaderscope, &piglit, test, chip);
        let ratios: Vec<f64> = tests.par_iter().filter_map(ratio).collect();
        println!("| {chip} | {} | {:.2} |", ratios.len(), geometric_mean(ratios.into_iter()));
    }
    Ok(())
}

/// Ours over those of Mesa's r600. `None` unless both compile the test.
pub fn alu_group_ratio(
    shaderscope: &Path,
    piglit: &Piglit,
    test: &Path,
    chip: &str,
) -> Option<f64> {
    let ours = pipelines::compile(shaderscope, &[test.to_owned()], chip, 1).ok()?;
    let theirs = gallium::alu_groups(&piglit.r600_log(test, chip, false).ok()?)?;
    // Mesa's log has no counterpart of the programs that the driver adds.
    let is_added = |it: &Executable| matches!(&*it.stages[0], "fetch" | "gs_copy");
    let stages = ours.executables.iter().filter(|it| !is_added(it));
    let groups: u64 = stages.map(|it| it.stats["alu_groups"]).sum();
    // One more on each side, since a test may need no group at all.
    Some((groups + 1) as f64 / (theirs + 1) as f64)
}
