//! The commands that need real Mesa. tools/mesa does their work.

use std::path::Path;

use anyhow::Result;
use xshell::{Shell, cmd};

pub fn measure(shell: &Shell, folder: &Path) -> Result<()> {
    run_tool(shell, "measure", folder)
}

pub fn write_accuracy(shell: &Shell, folder: &Path) -> Result<()> {
    run_tool(shell, "accuracy", folder)
}

pub fn make_logs(shell: &Shell) -> Result<()> {
    run_tool(shell, "logs", Path::new("tests/mesa-logs"))
}

fn run_tool(shell: &Shell, command: &str, folder: &Path) -> Result<()> {
    cmd!(shell, "cargo build --release --bin shaderscope").run()?;
    let tool = cmd!(shell, "cargo run --quiet --package mesa-tools --");
    Ok(tool.args([command, "target/release/shaderscope"]).arg(folder).run()?)
}
