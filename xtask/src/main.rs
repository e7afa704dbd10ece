//! The project's commands: `cargo xtask serve`, `test`, `dist` and the rest.
//!
//! Each needs only Rust and Node, and installs what else is missing.

mod checks;
mod mesa;
mod site;
mod speed;
mod tools;

use std::path::Path;

use anyhow::{Result, bail};
use xshell::Shell;

use site::Profile;

const USAGE: &str = "\
Usage: cargo xtask COMMAND

  serve            build the page, serve it on http://127.0.0.1:8080, and reload it on a change
  dist [--dev]     write the optimised site to dist/ (--dev: builds sooner, runs slower)
  package [--dev]  write the npm package to target/package/
  test [SUITE]     run all tests, or one suite: native, wasm or browser
  lint             run rustfmt, clippy (native and wasm32), tsc and eslint
  bench            measure the speed of the compiler and the page, and the page's size
  speed [FOLDER]   time the emulators, beside those of the checkout in FOLDER and llvmpipe
  measure FOLDER   compare the compiler with Mesa and LLVM on a folder of shaders
  accuracy FOLDER  measure there how near Mesa's the figures come, for the page to say
  mesa-logs        have Mesa write the logs in tests/mesa-logs afresh
";

fn main() -> Result<()> {
    let shell = Shell::new()?;
    shell.change_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("..").canonicalize()?);

    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["serve"] => site::serve(&shell),
        ["dist"] => site::dist(&shell, Profile::Release),
        ["dist", "--dev"] => site::dist(&shell, Profile::Dev),
        ["package"] => site::package(&shell, Profile::Release),
        ["package", "--dev"] => site::package(&shell, Profile::Dev),
        ["test"] => [checks::native, checks::wasm, checks::browser]
            .iter()
            .try_for_each(|suite| suite(&shell)),
        ["test", "native"] => checks::native(&shell),
        ["test", "wasm"] => checks::wasm(&shell),
        ["test", "browser"] => checks::browser(&shell),
        ["lint"] => checks::lint(&shell),
        ["bench"] => checks::bench(&shell),
        ["speed"] => speed::measure(&shell, None),
        ["speed", other] => speed::measure(&shell, Some(&std::path::absolute(other)?)),
        ["measure", folder] => mesa::measure(&shell, &std::path::absolute(folder)?),
        ["accuracy", folder] => mesa::write_accuracy(&shell, &std::path::absolute(folder)?),
        ["mesa-logs"] => mesa::make_logs(&shell),
        [] | ["help" | "--help" | "-h"] => {
            print!("{USAGE}");
            Ok(())
        }
        _ => bail!("unknown command `{}`\n\n{USAGE}", arguments.join(" ")),
    }
}
