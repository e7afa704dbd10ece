//! Real Mesa's programs decode, print as Mesa prints them, pass the legality check and encode to
//! the same words.
//!
//! The programs are in what Mesa wrote for the shaders in `tests/fixtures`, and in the repository's
//! `tests/mesa-logs`.

use std::fs;
use std::path::{Path, PathBuf};

use shaderscope_r600_isa::chip::{CAYMAN, CYPRESS, RV770};
use shaderscope_r600_isa::{Chip, Program, disassemble, legality};

/// One program, as `R600_DEBUG` prints it.
struct Dump {
    chip: &'static Chip,
    words: Vec<u32>,
    /// The address and text of each line, without spaces.
    lines: Vec<(usize, String)>,
}

fn in_crate(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn read_dumps(path: &Path) -> Vec<Dump> {
    let text = fs::read_to_string(path).unwrap_or_else(|error| panic!("{path:?}: {error}"));
    text.split("\nbytecode ").skip(1).map(parse_dump).collect()
}

/// Reads what follows `bytecode ` here:
///
/// ```text
/// bytecode 2 dw -- 1 gprs -- 0 nstack -------------
/// shader 0 -- 7
/// 0000 C0000000 94200FFF  EXPORT_DONE        PIXEL 0     R0.____      ES:3 EOP
/// --------------------------------------
/// ```
fn parse_dump(text: &str) -> Dump {
    let mut lines = text.lines();
    let (size, _) = lines.next().unwrap().split_once(' ').unwrap();
    let chip = match lines.next().unwrap().trim_end().chars().last() {
        Some('7') => &RV770,
        Some('E') => &CYPRESS,
        Some('C') => &CAYMAN,
        other => panic!("no chip has the letter {other:?}"),
    };

    let mut dump = Dump { chip, words: vec![0; size.parse().unwrap()], lines: Vec::new() };
    for line in lines.take_while(|line| !line.starts_with("---")) {
        let fields: Vec<&str> = line.split_whitespace().collect();
        let address: usize = fields[0].parse().unwrap();
        let words: Vec<u32> = fields[1..].iter().map_while(|field| parse_word(field)).collect();
        dump.words[address..][..words.len()].copy_from_slice(&words);
        dump.lines.push((address, fields[1 + words.len()..].concat()));
    }
    dump
}

fn parse_word(field: &str) -> Option<u32> {
    if field.len() == 8 { u32::from_str_radix(field, 16).ok() } else { None }
}

/// Where the texts may differ: Mesa leaves some bits unprinted, and prints others from its records,
/// not the words. A row has how the line starts, a text in it, and what that counts as.
const DIFFERENCES: [(&str, &str, &str); 7] = [
    ("", "-nan", "nan"),
    ("", "NaN", "nan"),
    ("TF_WRITE", ",", ""),
    ("GET_BUFFER_RESINFO", "._,", ".w,"),
    ("MEM_SCRATCH", "MARK", ""),
    ("MEM_RAT", "VPM", ""),
    ("G", "MOD:1", ""),
];

fn comparable(line: &str) -> String {
    // Mesa has nothing for the unlisted fields in braces, nor for an LDS instruction's offset.
    let line = line.split(" OFFSET:").next().unwrap();
    let mut text = line.split('{').next().unwrap().replace(' ', "");
    for (start, from, to) in DIFFERENCES {
        if line.trim_start().starts_with(start) {
            text = text.replace(from, to);
        }
    }
    text
}

fn check(path: &Path, dump: &Dump) {
    let program =
        Program::decode(dump.chip, &dump.words).unwrap_or_else(|error| panic!("{path:?}: {error}"));
    assert_eq!(program.encode().unwrap(), dump.words, "{path:?}");

    let listing = disassemble(&program);
    assert_eq!(listing.lines.len(), dump.lines.len(), "{path:?}");
    for (ours, (address, text)) in listing.lines.iter().zip(&dump.lines) {
        assert_eq!(ours.address, Some(4 * *address as u32), "{path:?}");
        assert_eq!(comparable(&ours.text), comparable(text), "{path:?} at {address}");
    }

    for cf in &program.cf {
        assert_eq!(legality::check(dump.chip, cf), Ok(()), "{path:?}: {cf:?}");
    }
}

/// Checks every program in a file, which must have some, and gives them.
fn check_file(path: &Path) -> Vec<Dump> {
    let dumps = read_dumps(path);
    assert!(!dumps.is_empty(), "{path:?} holds no program");
    for dump in &dumps {
        check(path, dump);
    }
    dumps
}

#[test]
fn fixtures_read_as_in_mesa() {
    let memory = check_file(&in_crate("tests/fixtures/memory.txt"));
    let textures = check_file(&in_crate("tests/fixtures/textures.txt"));
    assert!(memory.len() + textures.len() >= 8);
}

#[test]
fn further_dumps_read_as_in_mesa() {
    let folder = in_crate("../../../tests/mesa-logs");
    let mut dumps = Vec::new();
    for entry in fs::read_dir(&folder).unwrap_or_else(|error| panic!("{folder:?}: {error}")) {
        let path = entry.unwrap().path();
        let name = path.file_name().unwrap().to_string_lossy();
        if name.starts_with("r600-") && name.ends_with(".log") {
            dumps.extend(check_file(&path));
        }
    }
    for chip in [&RV770, &CYPRESS, &CAYMAN] {
        let is_covered = dumps.iter().any(|dump| dump.chip == chip);
        assert!(is_covered, "no r600-*.log in {folder:?} has code for {}", chip.name);
    }
}

#[test]
fn damaged_words_give_an_error_or_a_listing() {
    // A linear congruential generator, whose low bits are the least random.
    let mut seed = 1u32;
    let mut random = || {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        seed as usize >> 8
    };
    let mut refused = 0;
    for dump in read_dumps(&in_crate("tests/fixtures/textures.txt")) {
        for _ in 0..100 {
            let mut words = dump.words.clone();
            for _ in 0..3 {
                let bit = random() % 32;
                words[random() % dump.words.len()] ^= 1 << bit;
            }
            match Program::decode(dump.chip, &words) {
                Ok(program) => assert!(disassemble(&program).lines.len() >= program.cf.len()),
                Err(_) => refused += 1,
            }
        }
    }
    assert!(refused > 0);
}
