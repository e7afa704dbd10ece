//! Has Mesa's OpenGL drivers compile a `.shader_test`: piglit's runner on a kernel driver's stub.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

pub const R600_CHIPS: [&str; 3] = ["rv770", "cypress", "cayman"];
const EVERY_STAGE: &str = "vs,tcs,tes,gs,ps,cs";

pub struct Piglit {
    folder: PathBuf,
}

impl Piglit {
    /// In `PIGLIT_DIR`, or where Debian's package has it.
    pub fn find() -> Result<Self> {
        let debian = format!("/usr/lib/{}-linux-gnu/piglit", std::env::consts::ARCH);
        let folder = PathBuf::from(std::env::var("PIGLIT_DIR").unwrap_or(debian));
        let exists = folder.join("bin/shader_runner").exists();
        exists.then_some(Self { folder }).context("piglit is missing; install it or set PIGLIT_DIR")
    }

    /// With `steps`, the log also has the back end's IR after each of its passes.
    pub fn r600_log(&self, test: &Path, chip: &str, steps: bool) -> Result<String> {
        self.log(
            test,
            &[
                ("MESA_LOADER_DRIVER_OVERRIDE", "r600"),
                ("LD_PRELOAD", "libradeon_noop_drm_shim.so"),
                ("RADEON_GPU_ID", &chip.to_uppercase()),
                ("R600_DEBUG", EVERY_STAGE),
                ("R600_NIR_DEBUG", if steps { "steps" } else { "" }),
            ],
        )
    }

    pub fn radeonsi_log(&self, test: &Path) -> Result<String> {
        self.log(
            test,
            &[
                ("MESA_LOADER_DRIVER_OVERRIDE", "radeonsi"),
                ("LD_PRELOAD", "libamdgpu_noop_drm_shim.so"),
                ("AMDGPU_GPU_ID", "navi21"),
                ("AMD_DEBUG", &format!("{EVERY_STAGE},nir,asm,stats")),
            ],
        )
    }

    /// The stub draws nothing, so the test fails. Only what the driver printed matters.
    fn log(&self, test: &Path, environment: &[(&str, &str)]) -> Result<String> {
        let output = Command::new(self.folder.join("bin/shader_runner"))
            .arg(test)
            .args(["-auto", "-fbo"])
            .env("LD_LIBRARY_PATH", self.folder.join("lib"))
            .env("PIGLIT_PLATFORM", "surfaceless_egl")
            .env("MESA_SHADER_CACHE_DISABLE", "1")
            .envs(environment.iter().copied())
            .output()?;
        Ok(String::from_utf8_lossy(&output.stderr).into_owned())
    }
}

/// The ALU groups of a test's own shaders, by the log of r600. `None` if it compiled none.
pub fn alu_groups(log: &str) -> Option<u64> {
    // Mesa compiles a stage again when a draw needs a variant of it. The last one counts.
    let mut by_stage = std::collections::BTreeMap::new();
    for shader in log.split("-- NIR -") {
        let stage = shader.lines().find(|line| line.starts_with("shader: MESA_SHADER_"));
        let is_the_tests = shader.contains("\nname: GLSL");
        if let (Some(stage), Some(code), true) =
            (stage, shader.split("\nbytecode ").nth(1), is_the_tests)
        {
            by_stage.insert(stage, code.lines().filter(|line| starts_group(line)).count() as u64);
        }
    }
    (!by_stage.is_empty()).then(|| by_stage.values().sum())
}

/// After its address and its two words, a group's first line has the group's number and a slot.
fn starts_group(line: &str) -> bool {
    let fields: Vec<&str> = line.split_whitespace().skip(3).take(2).collect();
    matches!(fields[..], [number, "x:" | "y:" | "z:" | "w:" | "t:"] if number.parse::<u32>().is_ok())
}
