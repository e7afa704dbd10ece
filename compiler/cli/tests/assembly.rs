//! Assembly as the input of `compile` and `lint`, as a user runs them.

use std::path::Path;
use std::process::Command;

use shaderscope::{DumpRequest, IrKind, Options, Request, Source, Target};

const PROGRAM: &str = "s_load_dword s2, s[0:1], 0
s_waitcnt lgkmcnt(0)
v_mov_b32 v0, s2
s_endpgm
";
const CODE: &str = "800000f4000000fa7fc08cbf0202007e000081bf";

/// Runs a command beside a file `a.s`. Gives the exit status, and all that it printed.
fn run(content: impl AsRef<[u8]>, arguments: &str) -> (Option<i32>, String) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.s"), content).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_shaderscope"));
    let output = command.args(arguments.split(' ')).current_dir(folder.path()).output().unwrap();
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[track_caller]
fn assert_ends((status, output): (Option<i32>, String), expected: i32, words: &str) {
    assert!(status == Some(expected) && output.contains(words), "{status:?}: {output}");
}

#[test]
fn compile_gives_one_executable_whatever_the_encoding_of_the_text() {
    let utf16 = format!("\u{feff}{PROGRAM}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let (_, listing) = run(PROGRAM, "compile a.s");
    for content in [PROGRAM.as_bytes().to_vec(), utf16, listing.into_bytes()] {
        let (status, output) = run(content, "compile a.s --emit json");
        assert_eq!(status, Some(0), "{output}");
        let report: serde_json::Value = serde_json::from_str(&output).unwrap();
        assert_eq!(report["executables"].as_array().unwrap().len(), 1);
        assert_eq!(report["executables"][0]["code"], CODE);
        assert_eq!(report["executables"][0]["stats"]["instructions"], 4);
    }
}

#[test]
fn refusals_name_their_cause() {
    assert_ends(run(PROGRAM.replace("v0", "v999"), "compile a.s"), 1, "a.s:3:11");
    assert_ends(run(PROGRAM, "compile a.s --target cayman"), 1, "R600");
    assert_ends(run(PROGRAM, "compile a.s --emit nir"), 2, "only --emit isa and json");
    assert_ends(run(PROGRAM, "compile a.s a.s"), 2, "give it alone");
    assert_ends(run(PROGRAM, "link a.s"), 1, "takes no assembly");
}

#[test]
fn lint_names_the_line() {
    assert_ends(run(PROGRAM, "lint a.s"), 0, "no hazard or missing wait in 4 instructions");
    assert_ends(run(PROGRAM.replace("s_waitcnt", ";"), "lint a.s"), 1, "line 3, 0x8: `v_mov_b32");
    assert_ends(run("s_nop", "lint a.s"), 1, "a.s:1:1");
}

#[test]
fn the_listings_of_the_gallery_read_back_to_the_same_code() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../assets/examples");
    let mut files = Vec::new();
    for entry in folder.read_dir().unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_name().unwrap().to_str().unwrap();
        files.push(Source::text(name, std::fs::read_to_string(&path).unwrap()));
    }
    files.sort_by(|a, b| a.name.cmp(&b.name));
    let (headers, files): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|file| file.name.ends_with(".glsl"));
    let stem = |file: &Source| file.name.split('.').next().map(str::to_owned);

    // The chips take turns, since compiling all examples for each would be slow.
    let machines =
        [("gfx803", 64), ("gfx900", 64), ("gfx1030", 32), ("gfx1100", 64), ("gfx1201", 32)];
    let mut machines = machines.into_iter().cycle();
    let mut listings = 0;
    for stages in files.chunk_by(|a, b| stem(a) == stem(b)) {
        let is_named =
            |header: &&Source| stages.iter().any(|it| it.content.text().contains(&header.name));
        let sources = stages.iter().chain(headers.iter().filter(is_named)).cloned().collect();
        let (chip, wave_size) = machines.next().unwrap();
        let target: Target = chip.parse().unwrap();
        let report = shaderscope::explore(&Request {
            sources,
            targets: vec![target],
            options: Options { wave: Some(wave_size), ..Options::default() },
            dumps: vec![DumpRequest::new(target, IrKind::Isa)],
            ..Request::default()
        });
        for dump in report.dumps.iter().flatten() {
            let Some(index) = dump.executable else { continue };
            let executable = &report.targets[0].executables[index];
            let text = dump.listing.to_string();
            let assembly = gcn_asm::assemble(&text, target, executable.wave_size);
            let code = assembly.map(|assembly| assembly.code);
            assert_eq!(code.as_ref(), Ok(&executable.code), "{} on {chip}", stages[0].name);
            listings += 1;
        }
    }
    assert!(listings >= 20, "only {listings} listings");
}
