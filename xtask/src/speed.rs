//! Times the emulators on `tests/benchmarks`, natively and in wasm, beside another checkout's and
//! beside llvmpipe.
//!
//! A *round* is one run through a test's commands. Each program runs a test twice, with one round
//! and with several more. The difference leaves out starting up and compiling.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result};
use wait4::Wait4;
use xshell::{Cmd, Shell, cmd};

use crate::tools::{WASM_TARGET, wasm_shell};

const CHIPS: [&str; 2] = ["gfx1030", "cypress"];
const TIMED_ROUNDS: usize = 4;
/// llvmpipe is so quick that a few rounds would be lost in the time that it takes to start.
const LLVMPIPE_ROUNDS: usize = 20;
/// Node's arguments are the module, the test and the chip.
const RUN_IN_NODE: &str = "const [, probe, file, chip] = process.argv; \
    process.exit(require(probe).passes(require('fs').readFileSync(file, 'utf8'), chip) ? 0 : 1)";

/// The two builds of one checkout.
struct Build {
    native: PathBuf,
    wasm: PathBuf,
}

#[derive(Clone, Copy)]
enum Clock {
    /// That of all threads. Other work on the machine hardly changes it.
    Processor,
    Elapsed,
}

/// One test, written with a single round and with the timed rounds after it.
struct Trial {
    files: [PathBuf; 2],
    rounds: usize,
}

/// `other` is the folder of another checkout, such as the last release's.
pub fn measure(shell: &Shell, other: Option<&Path>) -> Result<()> {
    let own = build(shell, &shell.current_dir(), "own")?;
    let other = other.map(|checkout| build(shell, checkout, "other")).transpose()?;
    println!(
        "Milliseconds a round, and in brackets how many times quicker than the other checkout."
    );
    println!("They are processor time, but elapsed time for all cores.\n");
    println!("| Test | Chip | One core | wasm | All cores | llvmpipe, one core |");
    println!("|---|---|---|---|---|---|");
    for test in shell.read_dir("tests/benchmarks")? {
        let name = test.file_stem().unwrap_or_default().display();
        let trial = Trial::new(shell, &test, LLVMPIPE_ROUNDS)?;
        let llvmpipe = cell(trial.time(Clock::Processor, |file| llvmpipe(shell, file)), None);
        let trial = Trial::new(shell, &test, TIMED_ROUNDS)?;
        for chip in CHIPS {
            let native = |Build { native, .. }: &Build, threads: &str, clock| {
                trial.time(clock, |file| {
                    cmd!(shell, "{native} test {file} --target {chip}")
                        .env("RAYON_NUM_THREADS", threads)
                })
            };
            let one_core = |build: &Build| native(build, "1", Clock::Processor);
            let wasm = |Build { wasm, .. }: &Build| {
                trial.time(Clock::Processor, |file| {
                    cmd!(shell, "node -e {RUN_IN_NODE} {wasm} {file} {chip}")
                })
            };
            let one_core = cell(one_core(&own), other.as_ref().and_then(one_core));
            let wasm = cell(wasm(&own), other.as_ref().and_then(wasm));
            // To rayon, no threads means one for each core.
            let all_cores = cell(native(&own, "0", Clock::Elapsed), None);
            println!("| {name} | {chip} | {one_core} | {wasm} | {all_cores} | {llvmpipe} |");
        }
    }
    Ok(())
}

impl Trial {
    fn new(shell: &Shell, test: &Path, rounds: usize) -> Result<Self> {
        let text = shell.read_file(test)?;
        let (_, commands) = text.split_once("[test]").context("a benchmark has no commands")?;
        let folder = shell.current_dir().join("target/speed");
        let longer = folder.join(format!("{rounds}-more-rounds.shader_test"));
        shell.write_file(&longer, text.clone() + &commands.repeat(rounds))?;
        Ok(Self { files: [test.to_owned(), longer], rounds })
    }

    /// The seconds of one round. `command` makes the command that runs a file.
    fn time<'a>(&self, clock: Clock, command: impl Fn(&Path) -> Cmd<'a>) -> Option<f64> {
        let [single, longer] = self.files.each_ref().map(|file| time(command(file), clock));
        Some((longer? - single?) / self.rounds as f64)
    }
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
fn time(command: Cmd, clock: Clock) -> Option<f64> {
    let start = Instant::now();
    let mut command = Command::from(command);
    let ended = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()?.wait4().ok()?;
    let time = match clock {
        Clock::Processor => ended.rusage.utime + ended.rusage.stime,
        Clock::Elapsed => start.elapsed(),
    };
    ended.status.success().then_some(time.as_secs_f64())
}

fn cell(own: Option<f64>, other: Option<f64>) -> String {
    let Some(own) = own else { return "did not run".to_owned() };
    let ratio = other.map(|other| format!(" ({:.1})", other / own)).unwrap_or_default();
    format!("{:.0}{ratio}", own * 1000.0)
}
