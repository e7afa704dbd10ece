//! Makes the logs that the tests read, from the shaders that lie beside them.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use crate::gallium::{Piglit, R600_CHIPS};
use crate::pipelines;
use crate::radv::{self, Chip, DebugFlags, GFX803, GFX900, GFX1030, GFX1100, Setup};

/// What the log is of, the stem of its shaders, the chip, and what to print.
const RADV_LOGS: [(&str, &str, Chip, DebugFlags); 6] = [
    ("tessellation", "patch", GFX803, DebugFlags::radv("shaders")),
    ("geometry", "strip", GFX900, DebugFlags::radv("shaders")),
    ("spirv", "strip", GFX1030, DebugFlags::radv("shaders,spirv")),
    ("assembly", "patch", GFX1030, DebugFlags::radv("ps,asm")),
    ("statistics", "strip", GFX1030, DebugFlags::radv("shaderstats")),
    ("compute", "sum", GFX1100, DebugFlags { radv: "shaders,preoptir", aco: "liveinfo" }),
];

const PLAIN: Setup = Setup {
    is_wave32: false,
    has_byte_colours: false,
    dynamic_binding: None,
    has_dynamic_masks: false,
};

/// The logs whose code is run: the stem of the shaders, the chip, and the application's choices.
const LOGS_TO_RUN: [(&str, Chip, Setup); 8] = [
    ("smooth", GFX803, PLAIN),
    ("smooth", GFX1100, Setup { is_wave32: true, dynamic_binding: Some(1), ..PLAIN }),
    ("glow", GFX803, Setup { has_dynamic_masks: true, ..PLAIN }),
    ("glow", GFX900, Setup { has_byte_colours: true, dynamic_binding: Some(1), ..PLAIN }),
    ("glow", GFX1030, Setup { is_wave32: true, ..PLAIN }),
    ("glow", GFX1100, Setup { has_byte_colours: true, ..PLAIN }),
    ("moved", GFX900, PLAIN),
    ("scaled", GFX1030, PLAIN),
];

pub fn make(shaderscope: &Path, folder: &Path) -> Result<()> {
    let save = |name: &str, log: &str| {
        ensure!(log.lines().count() > 10, "Mesa printed nothing for {name}: {log}");
        Ok(fs::write(folder.join(name).with_extension("log"), log)?)
    };
    let shaders = folder.join("shaders");

    let files = pipelines::files_in(&shaders)?;
    let scratch = tempfile::tempdir()?;
    let modules_of = |stem: &str| {
        let mut sources = files.clone();
        sources.retain(|file| file.file_stem().is_some_and(|it| it == stem));
        pipelines::as_spirv(shaderscope, &sources, &scratch.path().join(stem))
    };
    for (topic, stem, chip, debug) in RADV_LOGS {
        let log = radv::compile(&modules_of(stem)?, chip, debug, 0)?.log;
        save(&format!("radv-{}-{topic}", chip.target), &log)?;
    }
    for (stem, chip, setup) in LOGS_TO_RUN {
        let debug = DebugFlags::radv("cs,ps,spirv,nir,ir,asm");
        let log = radv::compile_with(&modules_of(stem)?, chip, debug, setup, 0)?.log;
        save(&format!("run/{stem}-{}", chip.target), &log)?;
    }

    let piglit = Piglit::find()?;
    let test = shaders.join("bands.shader_test");
    for chip in R600_CHIPS {
        save(&format!("r600-{chip}"), &piglit.r600_log(&test, chip, false)?)?;
    }
    save("r600-cypress-steps", &piglit.r600_log(&test, "cypress", true)?)?;
    save("radeonsi-gfx1030", &piglit.radeonsi_log(&test)?)
}
