//! Installs the pinned tools that building for the browser takes, once, into the user's cache.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

pub const WASM_TARGET: &str = "wasm32-unknown-unknown";

/// Used only where rustup cannot add the wasm32 target to the user's own Rust.
const CONDA_RUST: Tool = Tool { name: "rust", version: "1.96.0" };
const TRUNK: Tool = Tool { name: "trunk", version: "0.21.14" };
const WASM_PACK: Tool = Tool { name: "wasm-pack", version: "0.14.0" };
/// Must equal the version of `wasm-bindgen` in the root Cargo.toml.
const WASM_BINDGEN: Tool = Tool { name: "wasm-bindgen-cli", version: "0.2.130" };

/// Optimising the crates that rewrite modules, and no others, keeps both the install and each use short.
const WASM_BINDGEN_HOT_CRATES: [&str; 4] =
    ["walrus", "wasmparser", "wasm-encoder", "wasm-bindgen-cli-support"];

struct Tool {
    name: &'static str,
    version: &'static str,
}

impl Tool {
    /// Returns the tool's `bin` folder, first calling `install` with its prefix unless that has succeeded before.
    fn ensure(
        &self,
        shell: &Shell,
        install: impl FnOnce(&PathBuf) -> Result<()>,
    ) -> Result<PathBuf> {
        let cache = dirs::cache_dir().context("this user has no cache folder")?;
        let prefix = cache.join("shaderscope").join(format!("{}-{}", self.name, self.version));
        let stamp = prefix.join("installed");
        if !stamp.exists() {
            eprintln!("Installing {} {} into {} (once)", self.name, self.version, prefix.display());
            shell.remove_path(&prefix)?;
            install(&prefix)
                .with_context(|| format!("installing {} {}", self.name, self.version))?;
            shell.write_file(stamp, "")?;
        }
        Ok(prefix.join("bin"))
    }

    /// Takes conda-forge's build where micromamba is at hand, since building from source takes minutes.
    fn ensure_prebuilt(&self, shell: &Shell) -> Result<PathBuf> {
        let Tool { name, version } = *self;
        self.ensure(shell, |prefix| {
            let install = if has_micromamba() {
                cmd!(shell, "micromamba create --quiet --yes --prefix {prefix} --channel conda-forge {name}={version}")
            } else {
                cmd!(shell, "cargo install {name} --version {version} --locked --debug --root {prefix}")
            };
            Ok(install.run()?)
        })
    }
}

fn has_micromamba() -> bool {
    which::which("micromamba").is_ok()
}

/// Returns a shell in which `cargo` builds for wasm32 and Trunk, wasm-pack and the npm tools are at hand.
pub fn wasm_shell(shell: &Shell) -> Result<Shell> {
    node_modules(shell)?;
    let mut path = vec![
        TRUNK.ensure_prebuilt(shell)?,
        WASM_PACK.ensure_prebuilt(shell)?,
        wasm_bindgen(shell)?,
    ];
    let wasm = shell.clone();
    if !has_wasm_target(shell)? {
        let rust = conda_rust(shell)?;
        wasm.set_var("CARGO", rust.join("cargo"));
        path.push(rust);
    }
    path.extend(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
    wasm.set_var("PATH", env::join_paths(path)?);
    // A folder of its own, so that a second compiler version never invalidates the native build.
    wasm.set_var("CARGO_TARGET_DIR", shell.current_dir().join("target/wasm"));
    Ok(wasm)
}

fn has_wasm_target(shell: &Shell) -> Result<bool> {
    let libraries =
        cmd!(shell, "rustc --print target-libdir --target {WASM_TARGET}").quiet().read()?;
    Ok(shell.path_exists(libraries)
        || cmd!(shell, "rustup target add {WASM_TARGET}").quiet().ignore_stderr().run().is_ok())
}

fn conda_rust(shell: &Shell) -> Result<PathBuf> {
    CONDA_RUST.ensure(shell, |prefix| {
        ensure!(
            has_micromamba(),
            "`rustup target add {WASM_TARGET}` failed, and there is no micromamba to turn to"
        );
        let version = CONDA_RUST.version;
        let packages = [format!("rust={version}"), format!("rust-std-{WASM_TARGET}={version}")];
        Ok(cmd!(
            shell,
            "micromamba create --quiet --yes --prefix {prefix} --channel conda-forge {packages...}"
        )
        .run()?)
    })
}

fn wasm_bindgen(shell: &Shell) -> Result<PathBuf> {
    let Tool { name, version } = WASM_BINDGEN;
    WASM_BINDGEN.ensure(shell, |prefix| {
        let optimised = WASM_BINDGEN_HOT_CRATES
            .map(|name| format!("--config=profile.dev.package.{name}.opt-level=1"));
        // Not `--locked`: its lock file pins releases so new that a mirror of the registry may lack them.
        Ok(cmd!(
            shell,
            "cargo install {name} --version {version} --root {prefix} --debug {optimised...}"
        )
        .args([
            "--config=profile.dev.debug=false",
            "--bin=wasm-bindgen",
            "--bin=wasm-bindgen-test-runner",
        ])
        .run()?)
    })
}

/// Installs the npm packages of web/ whenever its lock file has changed.
fn node_modules(shell: &Shell) -> Result<()> {
    let stamp = "web/node_modules/installed-lock.json";
    let lock = shell.read_file("web/package-lock.json")?;
    if shell.read_file(stamp).ok().as_ref() != Some(&lock) {
        eprintln!("Installing the npm packages into web/node_modules (once)");
        npm(shell, &["ci", "--no-audit", "--no-fund"])?;
        shell.write_file(stamp, lock)?;
    }
    Ok(())
}

/// Runs npm in web/.
pub fn npm(shell: &Shell, arguments: &[&str]) -> Result<()> {
    let npm = which::which("npm").context("npm is not on PATH; install Node 20 or later")?;
    let _folder = shell.push_dir("web");
    Ok(cmd!(shell, "{npm} {arguments...}").run()?)
}
