//! Real Mesa's programs decode, print as Mesa prints them, pass the legality check and encode to the same words.
//!
//! The fixtures are Mesa's output for the shaders beside them. `R600_DUMPS` may name a folder of more.

use std::path::{Path, PathBuf};

use shaderscope_r600_isa::{Chip, Program, disassemble, legality};

struct Dump {
    chip: &'static Chip,
    words: Vec<u32>,
    /// The address and text of each line.
    lines: Vec<(usize, String)>,
}

fn parse(text: &str) -> Vec<Dump> {
    let program = |text: &str| {
        let mut lines = text.lines();
        let size = lines.next().unwrap().split(' ').next().unwrap().parse().unwrap();
        let chip = match lines.next().unwrap().trim_end().chars().last() {
            Some('7') => &shaderscope_r600_isa::chip::RV770,
            Some('E') => &shaderscope_r600_isa::chip::CYPRESS,
            _ => &shaderscope_r600_isa::chip::CAYMAN,
        };
        let mut dump = Dump { chip, words: vec![0; size], lines: Vec::new() };
        for line in lines.take_while(|line| !line.starts_with("---")) {
            let mut fields = line.split_whitespace().peekable();
            let address: usize = fields.next().unwrap().parse().unwrap();
            let is_word = |field: &&str| field.len() == 8 && u32::from_str_radix(field, 16).is_ok();
            for (word, field) in
                dump.words[address..].iter_mut().zip(std::iter::from_fn(|| fields.next_if(is_word)))
            {
                *word = u32::from_str_radix(field, 16).unwrap();
            }
            dump.lines.push((address, fields.collect()));
        }
        dump
    };
    text.split("\nbytecode ").skip(1).map(program).collect()
}

/// Where the texts may differ: Mesa leaves some bits unprinted, and prints others from its records, not the words.
const DIFFERENCES: [(&str, &str, &str); 7] = [
    ("", "-nan", "nan"),
    ("", "NaN", "nan"),
    ("TF_WRITE", ",", ""),
    ("GET_BUFFER_RESINFO", "._,", ".w,"),
    ("MEM_SCRATCH", "MARK", ""),
    ("MEM_RAT", "VPM", ""),
    ("G", "MOD:1", ""),
];

fn comparable(text: &str) -> String {
    let applying = DIFFERENCES.iter().filter(|row| text.trim_start().starts_with(row.0));
    applying.fold(text.replace(' ', ""), |text, (_, from, to)| text.replace(from, to))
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

fn check_folder(folder: &Path) -> usize {
    let check_entry = |path: PathBuf| match path.extension() {
        None => check_folder(&path),
        Some(extension) if extension == "txt" => parse(&std::fs::read_to_string(&path).unwrap())
            .iter()
            .inspect(|dump| check(&path, dump))
            .count(),
        Some(_) => 0,
    };
    std::fs::read_dir(folder).unwrap().map(|entry| check_entry(entry.unwrap().path())).sum()
}

fn here(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

#[test]
fn fixtures_read_as_in_mesa() {
    assert!(check_folder(&here("tests/fixtures")) >= 8);
}

#[test]
fn further_dumps_read_as_in_mesa() {
    let folder = std::env::var_os("R600_DUMPS")
        .map_or(here("../../../../shared/corpus/mesa-dumps/r600"), PathBuf::from);
    if folder.is_dir() {
        assert!(check_folder(&folder) > 0);
    } else {
        eprintln!("skipped: there is no {folder:?}");
    }
}

#[test]
fn damaged_words_give_an_error_or_a_listing() {
    let mut seed = 1u32;
    let mut random = || {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        seed as usize >> 8
    };
    let mut refused = 0;
    for dump in parse(&std::fs::read_to_string(here("tests/fixtures/textures.txt")).unwrap()) {
        for _ in 0..100 {
            let mut words = dump.words.clone();
            (0..3).for_each(|_| words[random() % dump.words.len()] ^= 1 << (random() % 32));
            match Program::decode(dump.chip, &words) {
                Ok(program) => assert!(disassemble(&program).lines.len() >= program.cf.len()),
                Err(_) => refused += 1,
            }
        }
    }
    assert!(refused > 0);
}
