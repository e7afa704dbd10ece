//! Every listing reads back to the code that it lists: ours, and that of real Mesa's programs.

use std::fs;
use std::path::{Path, PathBuf};

use core_pipeline::{Family, Options, Target};
use r600_isa::{Chip, Program, disassemble};
use shaderscope_r600_asm::assemble;

struct Listed {
    target: Target,
    code: Vec<u8>,
    text: String,
}

fn listed(target: Target, code: Vec<u8>) -> Listed {
    let program = Program::from_bytes(Chip::of(target).unwrap(), &code).unwrap();
    Listed { target, code, text: disassemble(&program).to_string() }
}

/// What is wrong with it, if anything.
fn complaint(Listed { target, code, text }: &Listed) -> Option<String> {
    let assembly = match assemble(text, *target) {
        Ok(assembly) => assembly,
        Err(errors) => {
            return Some(format!("{target}: {}: {}", errors[0], corpus::line_of(text, &errors[0])));
        }
    };
    let listing = assembly.listing();
    let starts = assembly.instructions.iter().map(|placed| Some(placed.bytes.start as u32));
    assert!(starts.eq(listing.lines.iter().map(|line| line.address)));
    let again = listing.to_string();
    let difference = text.lines().zip(again.lines()).find(|(before, after)| before != after);
    (assembly.code != *code).then(|| format!("{target}: other code, at {difference:?}"))
}

fn assert_all_read_back(programs: &[Listed]) {
    let complaints: Vec<String> = programs.iter().filter_map(complaint).collect();
    println!("{} programs", programs.len());
    assert!(
        complaints.is_empty(),
        "{} of {}:\n{}",
        complaints.len(),
        programs.len(),
        complaints.join("\n")
    );
}

#[test]
fn ours_read_back_on_every_chip() {
    let targets: Vec<Target> =
        Target::ALL.into_iter().filter(|it| it.family() == Family::R600).collect();
    let mut programs = Vec::new();
    // The chips take turns, since compiling all shaders for each would be slow.
    let turns = corpus::rounds(1).min(targets.len());
    for (index, sources) in corpus::pipelines().iter().enumerate() {
        for turn in 0..turns {
            let target = targets[(index + turn) % targets.len()];
            let executables = compile::compile(sources, target, &Options::default());
            programs.extend(
                executables.unwrap_or_default().into_iter().map(|it| listed(target, it.code)),
            );
        }
    }
    assert!(programs.len() >= 100, "only {} programs", programs.len());
    assert_all_read_back(&programs);
    let with_braces =
        programs.iter().flat_map(|it| it.text.lines()).find(|line| line.contains('{'));
    assert_eq!(with_braces, None, "our own code has only usual values in its unlisted fields");
}

/// The programs that `R600_DEBUG` printed. Each line has its address and its words first.
fn in_log(path: &Path) -> Vec<(Listed, String)> {
    let log = fs::read_to_string(path).unwrap();
    let mut programs = Vec::new();
    for dump in log.split("\nbytecode ").skip(1) {
        let mut lines = dump.lines();
        let mut code =
            vec![0; 4 * lines.next().unwrap().split(' ').next().unwrap().parse::<usize>().unwrap()];
        let target = match lines.next().unwrap().trim_end().chars().last() {
            Some('7') => Target::Rv770,
            Some('E') => Target::Cypress,
            _ => Target::Cayman,
        };
        let lines: Vec<&str> = lines.take_while(|line| !line.starts_with("---")).collect();
        for line in &lines {
            let mut fields = line.split_whitespace();
            let address: usize = fields.next().unwrap().parse().unwrap();
            let words =
                fields.map_while(|it| u32::from_str_radix(it, 16).ok().filter(|_| it.len() == 8));
            for (bytes, word) in code[4 * address..].chunks_mut(4).zip(words) {
                bytes.copy_from_slice(&word.to_le_bytes());
            }
        }
        programs.push((listed(target, code), lines.join("\n")));
    }
    programs
}

fn mesa_programs() -> Vec<(Listed, String)> {
    let own = ["tests/mesa-logs", "compiler/r600/isa/tests/fixtures"].map(corpus::in_repository);
    let other = std::env::var_os("SHADERSCOPE_R600_LOGS").map(PathBuf::from);
    let entries = own.into_iter().chain(other).flat_map(|folder| folder.read_dir().unwrap());
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.iter().filter(|path| path.is_file()).flat_map(|path| in_log(path)).collect()
}

#[test]
fn those_of_mesas_code_read_back() {
    let (programs, _): (Vec<Listed>, Vec<String>) = mesa_programs().into_iter().unzip();
    assert!(programs.len() >= 20, "only {} programs", programs.len());
    assert_all_read_back(&programs);
}

#[test]
fn mesas_own_text_gives_the_same_instructions() {
    let mut compared = 0;
    for (ours, theirs) in mesa_programs() {
        // Mesa's text lacks a channel of this one.
        if theirs.contains("GET_BUFFER_RESINFO") {
            continue;
        }
        let assembly = assemble(&theirs, ours.target).unwrap_or_else(|errors| {
            panic!("{}: {}", errors[0], corpus::line_of(&theirs, &errors[0]))
        });
        assert_eq!(assembly.code.len(), ours.code.len());
        assert_eq!(assembly.instructions.len(), ours.text.lines().count());
        compared += 1;
    }
    assert!(compared >= 10);
}

#[test]
fn line_ends_letter_case_and_comments_change_nothing() {
    for (Listed { target, code, text }, _) in mesa_programs().into_iter().step_by(4) {
        for saved in corpus::as_users_save_it(&text) {
            assert_eq!(assemble(&saved, target).unwrap().code, code, "{saved}");
        }
    }
}

#[test]
fn a_damaged_listing_gives_an_error_or_code_that_reads_back() {
    let programs: Vec<Listed> = mesa_programs().into_iter().map(|(ours, _)| ours).collect();
    let mut accepted = 0;
    let rounds = corpus::rounds(600);
    for seed in 0..rounds {
        let Listed { target, text, .. } = &programs[seed % programs.len()];
        let text = corpus::mutate(text, &programs[seed / 7 % programs.len()].text, seed as u64);
        match assemble(&text, *target) {
            Ok(assembly) => {
                let decoded = Program::from_bytes(assembly.program.chip, &assembly.code).unwrap();
                assert_eq!(
                    disassemble(&decoded).to_string(),
                    assembly.listing().to_string(),
                    "{text}"
                );
                assert_eq!(complaint(&listed(*target, assembly.code)), None, "{text}");
                accepted += 1;
            }
            Err(errors) => assert!(
                text.trim().is_empty() || errors.iter().all(|it| it.span.is_some()),
                "{errors:?}"
            ),
        }
    }
    assert!(accepted > rounds / 10 && accepted < rounds * 9 / 10, "{accepted} of {rounds}");
}
