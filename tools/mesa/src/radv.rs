//! Has RADV compile a pipeline for a chip, in a child process.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq)]
pub struct Chip {
    pub target: &'static str,
    /// RADV's name for it.
    family: &'static str,
}

pub const GFX803: Chip = Chip { target: "gfx803", family: "polaris10" };
pub const GFX900: Chip = Chip { target: "gfx900", family: "vega10" };
pub const GFX1030: Chip = Chip { target: "gfx1030", family: "navi21" };
pub const GFX1100: Chip = Chip { target: "gfx1100", family: "navi31" };
pub const GFX1150: Chip = Chip { target: "gfx1150", family: "gfx1150" };
pub const GFX1201: Chip = Chip { target: "gfx1201", family: "gfx1201" };
pub const CHIPS: [Chip; 6] = [GFX803, GFX900, GFX1030, GFX1100, GFX1150, GFX1201];
/// Debian 12's Mesa is built with an LLVM that knows no later chip, so its logs of those have no
/// machine code.
pub const DISASSEMBLED: [Chip; 4] = [GFX803, GFX900, GFX1030, GFX1100];

/// What the driver is to print. Each is a list with commas.
#[derive(Clone, Copy, Default)]
pub struct DebugFlags {
    /// For `RADV_DEBUG`.
    pub radv: &'static str,
    /// For `ACO_DEBUG`.
    pub aco: &'static str,
}

impl DebugFlags {
    pub const fn radv(radv: &'static str) -> Self {
        Self { radv, aco: "" }
    }
}

/// What an application may do otherwise than Shaderscope assumes.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Setup {
    pub is_wave32: bool,
    /// Colour targets have 8 bits a channel.
    pub has_byte_colours: bool,
    /// The uniform buffer with this binding is dynamic.
    pub dynamic_binding: Option<u32>,
    /// The colour write masks are dynamic state, so that the fragment shader needs an epilog.
    pub has_dynamic_masks: bool,
}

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

pub fn compile(files: &[PathBuf], chip: Chip, debug: DebugFlags, repeats: u32) -> Result<Compiled> {
    compile_with(files, chip, debug, Setup::default(), repeats)
}

pub fn compile_with(
    files: &[PathBuf],
    chip: Chip,
    debug: DebugFlags,
    setup: Setup,
    repeats: u32,
) -> Result<Compiled> {
    let output = Command::new(std::env::current_exe()?)
        .args(["radv", &repeats.to_string(), &serde_json::to_string(&setup)?])
        .args(files)
        .env("RADV_FORCE_FAMILY", chip.family)
        // We have no NGG culling, which would make RADV's vertex stages longer.
        .env("RADV_DEBUG", format!("nocache,nonggc,{}", debug.radv))
        .env("RADV_PERFTEST", if setup.is_wave32 { "cswave32,pswave32" } else { "" })
        .env("ACO_DEBUG", debug.aco)
        .output()?;
    let log = String::from_utf8_lossy(&output.stderr).into_owned();
    ensure!(output.status.success(), "RADV failed: {}", log.lines().next().unwrap_or("it crashed"));
    Ok(Compiled { log, ..serde_json::from_slice(&output.stdout)? })
}
