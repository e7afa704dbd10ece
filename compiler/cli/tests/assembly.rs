//! Assembly as the input of `compile` and `lint`, as a user runs them.

use std::process::Command;

use shaderscope::{DumpRequest, IrKind, Listing, Options, Request, Target};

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
    assert_ends(run(PROGRAM, "compile a.s --target cayman"), 1, "a.s:1:1");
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
fn r600_assembly_compiles_and_its_listing_reads_back() {
    const TEXT: &str = "ALU\n x: MOV R1.x, 2.5\nEXPORT_DONE PIXEL 0 R1.xxx1 EOP\n";
    // The two control-flow instructions, the MOV, and its literal with a word of padding.
    const WORDS: &str = "02000000000004a0008000c0000a2095fd000080900c20000000204000000000";
    let (_, listing) = run(TEXT, "compile a.s --target cypress");
    for text in [TEXT, &listing] {
        let (_, output) = run(text, "compile a.s --target cypress --emit json");
        let report: serde_json::Value = serde_json::from_str(&output).expect(&output);
        assert_eq!(report["executables"][0]["code"], WORDS);
        assert_eq!(report["executables"][0]["stats"]["gprs"], 2);
    }
    assert_ends(run(TEXT.replace("x:", "y:"), "compile a.s --target rv770"), 1, "a.s:2:2");
}

/// As the page copies it, with its labels; and as `compile` prints it, with its words too.
fn both_forms(listing: &Listing) -> [String; 2] {
    let mut with_words = String::new();
    for line in &listing.lines {
        let words: String = line.words.iter().map(|word| format!(" {word:08x}")).collect();
        with_words += &format!("{} ;{words}\n", line.text);
    }
    [listing.to_string(), with_words]
}

#[test]
fn every_gcn_listing_reads_back_to_the_same_code() {
    let machines = [
        (Target::Gfx803, 64),
        (Target::Gfx900, 64),
        (Target::Gfx1030, 32),
        (Target::Gfx1100, 64),
        (Target::Gfx1150, 32),
        (Target::Gfx1201, 32),
        (Target::Gfx1201, 64),
    ];
    let mut listings = 0;
    for (index, sources) in corpus::pipelines().into_iter().enumerate() {
        // The chips take turns, since compiling all shaders for each would be slow.
        for turn in 0..corpus::rounds(1).min(machines.len()) {
            let (target, wave_size) = machines[(index + turn) % machines.len()];
            let report = shaderscope::explore(&Request {
                sources: sources.clone(),
                targets: vec![target],
                options: Options { wave: Some(wave_size), ..Options::default() },
                dumps: vec![DumpRequest::new(target, IrKind::Isa)],
                ..Request::default()
            });
            for dump in report.dumps.iter().flatten() {
                let Some(index) = dump.executable else { continue };
                let executable = &report.targets[0].executables[index];
                for text in both_forms(&dump.listing) {
                    let assembly = gcn_asm::assemble(&text, target, executable.wave_size);
                    let name = &sources[0].name;
                    let code = assembly.unwrap_or_else(|errors| {
                        panic!(
                            "{name} on {target}: {}: {}",
                            errors[0],
                            corpus::line_of(&text, &errors[0])
                        )
                    });
                    assert!(code.code == executable.code, "{name} on {target} gives other code");
                }
                listings += 1;
            }
        }
    }
    println!("{listings} listings");
    assert!(listings >= 200, "only {listings} listings");
}
