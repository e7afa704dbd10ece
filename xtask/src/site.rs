//! Builds what ships to browsers: the site and the npm package.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::tools::wasm_shell;

#[derive(Clone, Copy)]
pub enum Profile {
    Dev,
    Release,
}

impl Profile {
    fn trunk_flag(self) -> Option<&'static str> {
        match self {
            Profile::Dev => None,
            Profile::Release => Some("--release"),
        }
    }

    fn wasm_pack_flag(self) -> &'static str {
        match self {
            Profile::Dev => "--dev",
            Profile::Release => "--profile=web-fast",
        }
    }
}

pub fn serve(shell: &Shell) -> Result<()> {
    let wasm = wasm_shell(shell)?;
    // web/build/bundle.ts then makes the page watch for a new build.
    wasm.set_var("SHADERSCOPE_RELOADS", "1");
    // web/modules/Cargo.toml says why. Cargo adds these flags to those of .cargo/config.toml.
    wasm.set_var("CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS", "--cfg=shared_build");
    Ok(cmd!(wasm, "trunk serve --cargo-profile web-serve").run()?)
}

pub fn dist(shell: &Shell, profile: Profile) -> Result<()> {
    let flag = profile.trunk_flag();
    let wasm = wasm_shell(shell)?;
    Ok(cmd!(wasm, "trunk build {flag...}").run()?)
}

/// Writes the package and its tarball to target/package.
pub fn package(shell: &Shell, profile: Profile) -> Result<()> {
    let wasm = wasm_shell(shell)?;
    let flag = profile.wasm_pack_flag();
    let folder = shell.current_dir().join("target/package");
    cmd!(wasm, "wasm-pack build web/package {flag} --mode no-install --no-opt --target web")
        .args(["--out-name", "shaderscope", "--out-dir"])
        .arg(&folder)
        .run()?;
    let npm = which::which("npm")?;
    wasm.change_dir(folder);
    Ok(cmd!(wasm, "{npm} pack --silent").run()?)
}
