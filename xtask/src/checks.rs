//! The test suites, the linters and the benchmarks.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::site::{self, Profile};
use crate::tools::{WASM_TARGET, npm, wasm_shell};

/// The crates that run in a browser. Between them they link every crate under compiler/ but the CLI.
const WASM_CRATES: [&str; 4] =
    ["shaderscope-modules", "shaderscope-page", "shaderscope-worker", "shaderscope-js"];

/// Every native command chooses the same crates, so that they resolve to the same features and are built once.
fn native_crates() -> Vec<String> {
    ["--workspace".to_owned()]
        .into_iter()
        .chain(WASM_CRATES.map(|name| format!("--exclude={name}")))
        .collect()
}

pub fn native(shell: &Shell) -> Result<()> {
    let crates = native_crates();
    Ok(cmd!(shell, "cargo test {crates...} --no-fail-fast").run()?)
}

pub fn wasm(shell: &Shell) -> Result<()> {
    let wasm = wasm_shell(shell)?;
    Ok(cmd!(wasm, "wasm-pack test --node --mode no-install web/package").run()?)
}

/// Tests the site and the npm package from outside, with the native CLI as the reference.
pub fn browser(shell: &Shell) -> Result<()> {
    let crates = native_crates();
    cmd!(shell, "cargo build {crates...} --bin shaderscope").run()?;
    site::dist(shell, Profile::Dev)?;
    site::package(shell, Profile::Dev)?;
    npm(shell, &["test"])
}

pub fn lint(shell: &Shell) -> Result<()> {
    cmd!(shell, "cargo fmt --all --check").run()?;
    let crates = native_crates();
    cmd!(shell, "cargo clippy {crates...} --all-targets -- --deny warnings").run()?;
    cmd!(shell, "cargo fmt --manifest-path fuzz/Cargo.toml --check").run()?;
    cmd!(
        shell,
        "cargo clippy --manifest-path fuzz/Cargo.toml --target-dir target -- --deny warnings"
    )
    .run()?;
    let chosen = WASM_CRATES.map(|name| format!("--package={name}"));
    let wasm = wasm_shell(shell)?;
    cmd!(wasm, "cargo clippy {chosen...} --target {WASM_TARGET} --all-targets --all-features")
        .args(["--", "--deny", "warnings"])
        .run()?;
    npm(shell, &["run", "lint"])
}

/// Prints every figure of speed and size. One that misses its budget does not keep the rest from being measured.
pub fn bench(shell: &Shell) -> Result<()> {
    cmd!(
        shell,
        "cargo build --release --bins --example refusals --example scaling --example timing"
    )
    .run()?;
    site::dist(shell, Profile::Release)?;
    site::package(shell, Profile::Release)?;
    let outcomes = [
        cmd!(shell, "target/release/examples/scaling").run().map_err(Into::into),
        cmd!(shell, "target/release/examples/refusals").run().map_err(Into::into),
        npm(shell, &["run", "--silent", "bench"]),
    ];
    outcomes.into_iter().collect()
}
