//! The `shaderscope` command.

use std::process::ExitCode;

use clap::Parser;
use shaderscope_cli::bisect::Bisect;
use shaderscope_cli::check::Check;
use shaderscope_cli::compile::Compile;
use shaderscope_cli::copy::Copy;
use shaderscope_cli::disasm::Disasm;
use shaderscope_cli::dxc;
use shaderscope_cli::export::Export;
use shaderscope_cli::failure::{Outcome, exit_code};
use shaderscope_cli::link::Link;
use shaderscope_cli::lint::Lint;
use shaderscope_cli::log::Log;
use shaderscope_cli::mark::Mark;
use shaderscope_cli::output::{Stdout, print_completions, run_command};
use shaderscope_cli::passes::Passes;
use shaderscope_cli::reduce::Reduce;
use shaderscope_cli::report::Report;
use shaderscope_cli::rules::Rules;
use shaderscope_cli::run::Run;
use shaderscope_cli::same::Same;
use shaderscope_cli::test::Test;

const EXAMPLES: &str = "\
Examples:
  shaderscope compile a.vert a.frag                     machine code for gfx1030
  shaderscope compile a.frag --target cypress --emit clauses
  shaderscope compile a.frag.spv --after opt_algebraic:2
  shaderscope test bug.shader_test --target gfx900      run it in the emulator
  shaderscope run a.comp --buffer 0.0=x.npy --save 0.0=y.npy
  shaderscope bisect a.frag --fault wrong-algebraic-rule
  shaderscope same old.frag --as new.frag               does the edit change any result?
  shaderscope reduce bug.shader_test -- ./still-fails   shrink it while a command succeeds
  shaderscope export a.frag --as shader-test            a test for piglit
  shaderscope link a.vert a.frag                        a permalink for the page

Exit status: 0 done, 1 the input was refused or a test failed, 2 wrong usage.";

fn examples(commands: &[&str]) -> String {
    let mut text = "Examples:".to_owned();
    for command in commands {
        text += &format!("\n  shaderscope {command}");
    }
    text
}

/// A shader compiler modelled on Mesa, for AMD's GCN, RDNA and R600 chips.
#[derive(Parser)]
#[command(name = "shaderscope", version, after_help = EXAMPLES)]
enum Command {
    /// Compile a pipeline and print any form of it
    #[command(after_help = examples(&[
        "compile a.vert a.frag --target gfx1100 --wave 32",
        "compile a.frag --after opt_algebraic:2",
        "compile a.comp.spv --spec 0=64 --emit json",
    ]))]
    Compile(Compile),
    /// Write a copy of NIR, ACO IR or machine code that can be edited, compiled and run
    #[command(after_help = examples(&[
        "copy a.vert a.frag --output frag.s",
        "copy a.comp --after scheduler --output comp.aco",
        "same a.comp --as comp.aco",
    ]))]
    Copy(Copy),
    /// Run the front end alone; GLSL needs no main
    #[command(after_help = examples(&["check lighting.frag -D SHADOWS"]))]
    Check(Check),
    /// Run .shader_test files in an emulator or the NIR interpreter
    #[command(after_help = examples(&[
        "test tests/*.shader_test --target cypress",
        "test bug.shader_test --target nir",
    ]))]
    Test(Test),
    /// Run a pipeline on your own data, and save its buffers or its picture
    #[command(after_help = examples(&[
        "run saxpy.comp --buffer 0.0=x.npy --buffer 0.1=zeros:1024 --uniform a=2 --groups 16 \
         --save 0.1=y.npy",
        "run a.vert a.frag --mesh cube --texture albedo=wood.jpg --picture cube.png",
        "run toy.json --frames 60 --size 320x180 --picture toy.png",
    ]))]
    Run(Run),
    /// Run a pipeline after every pass, and name the first that goes wrong
    #[command(after_help = examples(&["bisect bug.shader_test --target gfx900"]))]
    Bisect(Bisect),
    /// Tell whether two pipelines compute the same, and if not, where they first differ
    #[command(after_help = examples(&[
        "same old.frag --as new.frag",
        "same a.comp -D TILE=8 --as a.comp -D TILE=16",
        "same a.vert a.frag --target cayman --as a.vert a.frag --target gfx1100 --wave 32",
    ]))]
    Same(Same),
    /// Shrink the sources while a fault, an error or a pattern stays
    #[command(after_help = examples(&[
        "reduce a.frag --pattern v_readfirstlane",
        "reduce bug.shader_test --output small -- ./still-fails",
    ]))]
    Reduce(Reduce),
    /// Print a permalink that holds the sources and options
    #[command(after_help = examples(&[
        "link a.vert a.frag --base https://example.org/shaderscope/",
    ]))]
    Link(Link),
    /// Print a bug report, or a .shader_test for piglit
    #[command(after_help = examples(&[
        "export a.frag --as shader-test",
        "export bug.shader_test --as report",
    ]))]
    Export(Export),
    /// List the statistics of many pipelines, or compare two sets of options on them
    #[command(after_help = examples(&[
        "report shaders/ --before='--skip opt_algebraic' --after=''",
    ]))]
    Report(Report),
    /// Check students' links against a lesson's exercises, and print a CSV of marks
    #[command(after_help = examples(&[
        "mark handed-in/ --lesson week3.md > marks.csv",
        "mark handed-in/ --lesson loops",
    ]))]
    Mark(Mark),
    /// Disassemble raw machine code
    #[command(after_help = examples(&[
        "disasm code.bin --target cayman",
        "disasm words.txt --hex",
    ]))]
    Disasm(Disasm),
    /// Split a debug log of real Mesa into shaders and steps, or compare two logs or shader-db runs
    #[command(after_help = examples(&["log radv.log", "log radv.log --shader 2 --step 1", "log good.log bad.log", "log good.log bad.log --link https://example.org/shaderscope/", "log shader-db-before.txt shader-db-after.txt"]))]
    Log(Log),
    /// Check machine code, or the disassembly in a Mesa log, for hazards and missing waits
    #[command(after_help = examples(&[
        "lint code.bin --target gfx1100 --wave 32",
        "lint shader.s --target gfx1201",
        "lint radv.log",
    ]))]
    Lint(Lint),
    /// List the passes
    #[command(after_help = examples(&["passes", "passes --places"]))]
    Passes(Passes),
    /// List the built-in algebraic rules, or try your own on special and random values
    #[command(after_help = examples(&["rules", "rules mine.rules"]))]
    Rules(Rules),
    /// Print a completion script for a shell
    #[command(after_help = examples(&[
        "completions bash > ~/.local/share/bash-completion/completions/shaderscope",
    ]))]
    Completions { shell: clap_complete::Shell },
}

fn run(command: Command, out: &mut Stdout) -> Outcome {
    match command {
        Command::Compile(compile) => compile.run(out),
        Command::Copy(copy) => copy.run(out),
        Command::Check(check) => check.run(),
        Command::Test(test) => test.run(out),
        Command::Run(run) => run.run(out),
        Command::Bisect(bisect) => bisect.run(out),
        Command::Same(same) => same.run(out),
        Command::Reduce(reduce) => reduce.run(out),
        Command::Link(link) => link.run(out),
        Command::Export(export) => export.run(out),
        Command::Report(report) => report.run(out),
        Command::Mark(mark) => mark.run(out),
        Command::Disasm(disasm) => disasm.run(out),
        Command::Log(log) => log.run(out),
        Command::Lint(lint) => lint.run(out),
        Command::Passes(passes) => passes.run(out),
        Command::Rules(rules) => rules.run(out),
        Command::Completions { shell } => print_completions::<Command>(shell, out),
    }
}

fn main() -> ExitCode {
    exit_code(run_command(dxc::translate(std::env::args_os()), run))
}
