//! Makes the logs that the tests read, from the shaders that lie beside them.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use crate::gallium::{Piglit, R600_CHIPS};
use crate::pipelines;
use crate::radv::{self, Chip, DebugFlags, GFX803, GFX900, GFX1030, GFX1100};

/// What the log is of, the stem of its shaders, the chip, and what to print.
const RADV_LOGS: [(&str, &str, Chip, DebugFlags); 6] = [
    ("tessellation", "patch", GFX803, DebugFlags::radv("shaders")),
    ("geometry", "strip", GFX900, DebugFlags::radv("shaders")),
    ("spirv", "strip", GFX1030, DebugFlags::radv("shaders,spirv")),
    ("assembly", "patch", GFX1030, DebugFlags::radv("ps,asm")),
    ("statistics", "strip", GFX1030, DebugFlags::radv("shaderstats")),
    ("compute", "sum", GFX1100, DebugFlags { radv: "shaders,preoptir", aco: "liveinfo" }),
];

pub fn make(shaderscope: &Path, folder: &Path) -> Result<()> {
    let save = |name: &str, log: &str| {
        ensure!(log.lines().count() > 10, "Mesa printed nothing for {name}: {log}");
        Ok(fs::write(folder.join(name).with_extension("log"), log)?)
    };
    let shaders = folder.join("shaders");

    let files = pipelines::files_in(&shaders)?;
    let scratch = tempfile::tempdir()?;
    for (topic, stem, chip, debug) in RADV_LOGS {
        let mut sources = files.clone();
        sources.retain(|file| file.file_stem().is_some_and(|it| it == stem));
        let modules = pipelines::as_spirv(shaderscope, &sources, &scratch.path().join(stem))?;
        let log = radv::compile(&modules, chip, debug, 0)?.log;
        save(&format!("radv-{}-{topic}", chip.target), &log)?;
    }

    let piglit = Piglit::find()?;
    let test = shaders.join("bands.shader_test");
    for chip in R600_CHIPS {
        save(&format!("r600-{chip}"), &piglit.r600_log(&test, chip, false)?)?;
    }
    save("r600-cypress-steps", &piglit.r600_log(&test, "cypress", true)?)?;
    save("radeonsi-gfx1030", &piglit.radeonsi_log(&test)?)
}
