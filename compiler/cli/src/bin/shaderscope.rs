//! The `shaderscope` command.

use std::io::{BufWriter, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use shaderscope_cli::bisect::Bisect;
use shaderscope_cli::compile::{Check, Compile};
use shaderscope_cli::disasm::{Disasm, Log};
use shaderscope_cli::failure::{Outcome, exit_code};
use shaderscope_cli::link::Link;
use shaderscope_cli::passes::Passes;
use shaderscope_cli::reduce::Reduce;
use shaderscope_cli::report::Report;
use shaderscope_cli::test::Test;

const EXAMPLES: &str = "\
Examples:
  shaderscope compile a.vert a.frag                     machine code for gfx1030
  shaderscope compile a.frag --target cypress --emit clauses
  shaderscope compile a.frag.spv --after opt_algebraic:2
  shaderscope test bug.shader_test --target gfx900      run it in the emulator
  shaderscope bisect a.frag --fault wrong-algebraic-rule
  shaderscope reduce bug.shader_test -- ./still-fails   shrink it while a command succeeds
  shaderscope link a.vert a.frag                        a permalink for the page

Exit status: 0 done, 1 the input was refused or a test failed, 2 wrong usage.";

/// A shader compiler modelled on Mesa, for AMD's GCN, RDNA and R600 chips.
#[derive(Parser)]
#[command(name = "shaderscope", version, after_help = EXAMPLES)]
enum Command {
    /// Compile a pipeline and print any form of it
    Compile(Compile),
    /// Run the front end alone; GLSL needs no main
    Check(Check),
    /// Run .shader_test files in an emulator or the NIR interpreter
    Test(Test),
    /// Run a pipeline after every pass, and name the first that goes wrong
    Bisect(Bisect),
    /// Shrink the sources while a fault, an error or a pattern stays
    Reduce(Reduce),
    /// Print a permalink that holds the sources and options
    Link(Link),
    /// List the statistics of many pipelines, or compare two sets of options on them
    Report(Report),
    /// Disassemble raw machine code
    Disasm(Disasm),
    /// Split a debug log of real Mesa into shaders and steps
    Log(Log),
    /// List the passes
    Passes(Passes),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

fn run(command: Command, out: &mut impl Write) -> Outcome {
    let outcome = match command {
        Command::Compile(compile) => compile.run(out),
        Command::Check(check) => check.run(),
        Command::Test(test) => test.run(out),
        Command::Bisect(bisect) => bisect.run(out),
        Command::Reduce(reduce) => reduce.run(out),
        Command::Link(link) => link.run(out),
        Command::Report(report) => report.run(out),
        Command::Disasm(disasm) => disasm.run(out),
        Command::Log(log) => log.run(out),
        Command::Passes(passes) => passes.run(out),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "shaderscope", &mut script);
            Ok(out.write_all(&script)?)
        }
    };
    outcome.and(out.flush().map_err(Into::into))
}

fn main() -> ExitCode {
    exit_code(run(Command::parse(), &mut BufWriter::new(std::io::stdout())))
}
