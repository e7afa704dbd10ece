//! The `spirv2nir` command.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use shaderscope::{Fault, Options};
use shaderscope_cli::failure::{Outcome, exit_code, show_report};
use shaderscope_cli::files::read_source;
use shaderscope_cli::output::{Stdout, print_completions, run_command};
use shaderscope_cli::values;

/// Prints the NIR of a SPIR-V module. The stage comes from the module.
#[derive(Parser)]
#[command(
    name = "spirv2nir",
    version,
    after_help = "Examples:\n  spirv2nir shader.spv\n  spirv2nir module.spv --entry main_fs"
)]
struct Arguments {
    /// A SPIR-V binary, or its assembly text
    #[arg(required_unless_present = "completions")]
    file: Option<PathBuf>,
    /// The entry point, in a module that has several
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// Break the compiler on purpose
    #[arg(long, value_name = "NAME", value_parser = values::faults(&[Fault::AssumeFragmentStage]))]
    fault: Vec<Fault>,
    /// Print a completion script for a shell
    #[arg(long, value_name = "SHELL", exclusive = true)]
    completions: Option<clap_complete::Shell>,
}

fn run(arguments: Arguments, out: &mut Stdout) -> Outcome {
    if let Some(shell) = arguments.completions {
        return print_completions::<Arguments>(shell, out);
    }
    let sources = [read_source(&arguments.file.unwrap_or_default())?];
    let options = Options {
        entry: arguments.entry,
        faults: arguments.fault,
        validate: true,
        ..Options::default()
    };
    let report = shaderscope::first_nir(&sources, &options);
    show_report(&report, &sources)?;
    for dump in report.dumps.iter().flatten() {
        write!(out, "{}", dump.listing)?;
    }
    Ok(())
}

fn main() -> ExitCode {
    exit_code(run_command(std::env::args_os(), run))
}
