//! Runs real Mesa, which needs no GPU for it. `cargo xtask measure`, `accuracy` and `mesa-logs`
//! call this.

mod accuracy;
mod figures;
mod gallium;
mod interface;
mod logs;
mod pipelines;
mod radv;
mod vulkan;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    match arguments[..] {
        ["measure", shaderscope, folder] => {
            figures::print(Path::new(shaderscope), Path::new(folder))
        }
        ["accuracy", shaderscope, folder] => {
            accuracy::write(Path::new(shaderscope), Path::new(folder))
        }
        ["logs", shaderscope, folder] => logs::make(Path::new(shaderscope), Path::new(folder)),
        // RADV reads its chip and its debug flags from the environment, so it gets a process.
        ["radv", repeats, setup, ref files @ ..] => {
            let files: Vec<PathBuf> = files.iter().map(PathBuf::from).collect();
            let compiled = vulkan::compile(&files, serde_json::from_str(setup)?, repeats.parse()?)?;
            println!("{}", serde_json::to_string(&compiled)?);
            Ok(())
        }
        _ => bail!("run this through `cargo xtask measure`, `accuracy` or `mesa-logs`"),
    }
}
