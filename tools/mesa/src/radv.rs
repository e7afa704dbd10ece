//! Has RADV compile a pipeline for a chip, in a child process.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

/// Our name for each chip, and RADV's.
pub const CHIPS: [(&str, &str); 4] =
    [("gfx803", "polaris10"), ("gfx900", "vega10"), ("gfx1030", "navi21"), ("gfx1100", "navi31")];

#[derive(Default, Serialize, Deserialize)]
pub struct Compiled {
    /// Over all of the pipeline's programs.
    pub instructions: u64,
    /// Of the program that is allocated the most.
    pub vgprs: u64,
    /// The best time of the repeats.
    pub milliseconds: f64,
    /// What the debug flags made RADV print.
    #[serde(skip)]
    pub log: String,
}

pub fn compile(files: &[PathBuf], family: &str, debug: &str, repeats: u32) -> Result<Compiled> {
    let output = Command::new(std::env::current_exe()?)
        .args(["radv", &repeats.to_string()])
        .args(files)
        .env("RADV_FORCE_FAMILY", family)
        // We have no NGG culling, which would make RADV's vertex stages longer.
        .env("RADV_DEBUG", format!("nocache,nonggc,{debug}"))
        .env_remove("RADV_PERFTEST")
        .env("ACO_DEBUG", if debug.contains("liveinfo") { "liveinfo" } else { "" })
        .output()?;
    let log = String::from_utf8_lossy(&output.stderr).into_owned();
    ensure!(output.status.success(), "RADV failed: {}", log.lines().next().unwrap_or("it crashed"));
    Ok(Compiled { log, ..serde_json::from_slice(&output.stdout)? })
}
