//! Makes the logs that the tests read, from the shaders that lie beside them.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use crate::gallium::{Piglit, R600_CHIPS};
use crate::pipelines;
use crate::radv;

/// The log's name, the stem of its shaders, RADV's name for the chip, and `RADV_DEBUG`.
const RADV_LOGS: [(&str, &str, &str, &str); 6] = [
    ("radv-gfx803-tessellation", "patch", "polaris10", "shaders"),
    ("radv-gfx900-geometry", "strip", "vega10", "shaders"),
    ("radv-gfx1030-spirv", "strip", "navi21", "shaders,spirv"),
    ("radv-gfx1030-assembly", "patch", "navi21", "ps,asm"),
    ("radv-gfx1030-statistics", "strip", "navi21", "shaderstats"),
    ("radv-gfx1100-compute", "sum", "navi31", "shaders,preoptir,liveinfo"),
];

pub fn make(shaderscope: &Path, folder: &Path) -> Result<()> {
    let save = |name: &str, log: &str| {
        ensure!(log.lines().count() > 10, "Mesa printed nothing for {name}: {log}");
        Ok(fs::write(folder.join(name).with_extension("log"), log)?)
    };
    let shaders = folder.join("shaders");

    let files = pipelines::files_in(&shaders)?;
    let scratch = tempfile::tempdir()?;
    for (name, stem, family, debug) in RADV_LOGS {
        let mut sources = files.clone();
        sources.retain(|file| file.file_stem().is_some_and(|it| it == stem));
        let modules = pipelines::as_spirv(shaderscope, &sources, &scratch.path().join(stem))?;
        save(name, &radv::compile(&modules, family, debug, 0)?.log)?;
    }

    let piglit = Piglit::find()?;
    let test = shaders.join("bands.shader_test");
    for chip in R600_CHIPS {
        save(&format!("r600-{chip}"), &piglit.r600_log(&test, chip, false)?)?;
    }
    save("r600-cypress-steps", &piglit.r600_log(&test, "cypress", true)?)?;
    save("radeonsi-gfx1030", &piglit.radeonsi_log(&test)?)
}
