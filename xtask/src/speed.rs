//! Times the emulators on `tests/benchmarks`, natively and in wasm, beside another checkout's and
//! beside llvmpipe. Each time is that of a whole process, so it includes compiling the shaders.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Result;
use xshell::{Cmd, Shell, cmd};

use crate::tools::{WASM_TARGET, wasm_shell};

const CHIPS: [&str; 3] = ["gfx1030", "gfx1100", "cypress"];
/// The quickest of so many runs counts.
const RUNS: usize = 3;
/// Node's arguments are the module, the test and the chip.
const RUN_IN_NODE: &str = "const [, probe, file, chip] = process.argv; \
    process.exit(require(probe).passes(require('fs').readFileSync(file, 'utf8'), chip) ? 0 : 1)";

/// The two builds of one checkout.
struct Build {
    native: PathBuf,
    wasm: PathBuf,
}

/// `other` is the folder of another checkout, such as the last release's.
pub fn measure(shell: &Shell, other: Option<&Path>) -> Result<()> {
    let own = build(shell, &shell.current_dir(), "own")?;
    let other = other.map(|checkout| build(shell, checkout, "other")).transpose()?;
    println!("Seconds, and in brackets how many times quicker than the other checkout.\n");
    println!("| Test | Chip | One core | All cores | wasm | llvmpipe, one core |");
    println!("|---|---|---|---|---|---|");
    for test in shell.read_dir("tests/benchmarks")? {
        let name = test.file_stem().unwrap_or_default().display();
        let llvmpipe = cell(time(llvmpipe(shell, &test)), None);
        for chip in CHIPS {
            let native = |Build { native, .. }: &Build, threads: &str| {
                time(
                    cmd!(shell, "{native} test {test} --target {chip}")
                        .env("RAYON_NUM_THREADS", threads),
                )
            };
            let wasm = |Build { wasm, .. }: &Build| {
                time(cmd!(shell, "node -e {RUN_IN_NODE} {wasm} {test} {chip}"))
            };
            let other_native = other.as_ref().and_then(|other| native(other, "1"));
            let one_core = cell(native(&own, "1"), other_native);
            // To rayon, no threads means one for each core.
            let all_cores = cell(native(&own, "0"), other_native);
            let wasm = cell(wasm(&own), other.as_ref().and_then(wasm));
            println!("| {name} | {chip} | {one_core} | {all_cores} | {wasm} | {llvmpipe} |");
        }
    }
    Ok(())
}

/// The module is optimised as the page's worker is.
fn build(shell: &Shell, checkout: &Path, name: &str) -> Result<Build> {
    let folder = shell.current_dir().join("target/speed").join(name);
    let manifest = checkout.join("Cargo.toml");
    let target = checkout.join("target");
    cmd!(
        shell,
        "cargo build --release --bin shaderscope --manifest-path {manifest} --target-dir {target}"
    )
    .run()?;

    let probe = shell.current_dir().join("tools/speed/probe.rs");
    let driver = checkout.join("compiler/driver");
    let manifest = format!(
        "[workspace]\n[package]\nname = 'probe'\nedition = '2024'\n\
         [lib]\npath = '{}'\ncrate-type = ['cdylib']\n\
         [dependencies]\nshaderscope.path = '{}'\nwasm-bindgen = '*'\n\
         [profile.release]\ncodegen-units = 1\nlto = true\npanic = 'abort'\n",
        probe.display(),
        driver.display(),
    );
    shell.write_file(folder.join("Cargo.toml"), manifest)?;
    // The lock gives it the version of wasm-bindgen that is installed.
    shell.copy_file("Cargo.lock", &folder)?;
    let wasm = wasm_shell(shell)?;
    wasm.change_dir(&folder);
    cmd!(wasm, "cargo build --release --target {WASM_TARGET} --target-dir target").run()?;
    let module = format!("target/{WASM_TARGET}/release/probe.wasm");
    cmd!(wasm, "wasm-bindgen --target nodejs --out-dir . {module}").run()?;
    Ok(Build { native: target.join("release/shaderscope"), wasm: folder.join("probe.js") })
}

/// piglit is in `PIGLIT_DIR`, or where Debian's package has it.
fn llvmpipe<'a>(shell: &'a Shell, test: &Path) -> Cmd<'a> {
    let debian = format!("/usr/lib/{}-linux-gnu/piglit", std::env::consts::ARCH);
    let piglit = shell.var("PIGLIT_DIR").unwrap_or(debian);
    cmd!(shell, "{piglit}/bin/shader_runner {test} -auto -fbo").envs([
        ("LD_LIBRARY_PATH", &*format!("{piglit}/lib")),
        ("PIGLIT_PLATFORM", "surfaceless_egl"),
        ("LIBGL_ALWAYS_SOFTWARE", "1"),
        ("GALLIUM_DRIVER", "llvmpipe"),
        ("LP_NUM_THREADS", "0"),
        ("MESA_SHADER_CACHE_DISABLE", "1"),
    ])
}

/// `None` if the command is missing, or the test fails.
fn time(command: Cmd) -> Option<f64> {
    let command = command.quiet().ignore_stdout().ignore_stderr();
    let mut quickest = f64::INFINITY;
    for _ in 0..RUNS {
        let start = Instant::now();
        command.run().ok()?;
        quickest = quickest.min(start.elapsed().as_secs_f64());
    }
    Some(quickest)
}

fn cell(own: Option<f64>, other: Option<f64>) -> String {
    match (own, other) {
        (Some(own), Some(other)) => format!("{own:.2} ({:.1})", other / own),
        (Some(own), None) => format!("{own:.2}"),
        (None, _) => "did not run".to_owned(),
    }
}
