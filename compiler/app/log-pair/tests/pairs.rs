//! Two logs are paired and compared. The real logs here are those of tests/mesa-logs.

use std::path::Path;

use core_source::SourceFile;
use link::{LogDifference, Workspace};
use shaderscope_log_pair::{Comparison, Extent, LogPair, Outcome, compare, list_difference};

fn real(name: &str) -> String {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../tests/mesa-logs");
    std::fs::read_to_string(folder.join(name).with_extension("log")).unwrap()
}

fn pair(good: &str, bad: &str) -> LogPair {
    let files = [("/home/me/good.log", good), ("bad.log", bad)];
    let [good, bad] = files.map(|(name, text)| SourceFile::new(name, text));
    match compare(good, bad).unwrap() {
        Comparison::Logs(logs) => *logs,
        Comparison::Runs(_) => panic!("these are logs"),
    }
}

/// A fragment shader's NIR with these instructions. `hash` may be empty.
fn nir(hash: &str, instructions: &[&str]) -> String {
    let hash = if hash.is_empty() { String::new() } else { format!("source_blake3: {{{hash}}}\n") };
    let body: String = instructions.iter().map(|line| format!("    32 {line}\n")).collect();
    format!("shader: MESA_SHADER_FRAGMENT\n{hash}impl main {{\n{body}}}\nPixel Shader\ndisasm:\n")
}

/// One with a constant for each of these numbers.
fn constants(hash: &str, numbers: impl IntoIterator<Item = u32>) -> String {
    let lines = numbers.into_iter().zip(0..).map(|(n, id)| format!("%{id} = load_const ({n})"));
    nir(hash, &lines.collect::<Vec<_>>().iter().map(String::as_str).collect::<Vec<_>>())
}

fn partners(logs: &LogPair) -> Vec<Option<usize>> {
    logs.pairs.iter().filter(|pair| pair.bad.is_some()).map(|pair| pair.good).collect()
}

fn first_summary(good: &str, bad: &str) -> String {
    let logs = pair(good, bad);
    logs.summary(&logs.pairs[logs.ranking()[0]])
}

fn first_difference(logs: &LogPair) -> LogDifference {
    let pair = &logs.pairs[logs.ranking()[0]];
    logs.difference(pair, pair.first_step(), &logs.diff(pair, pair.first_step()))
}

#[test]
fn shaders_find_their_partners_in_any_order() {
    for hashes in [["a", "b", "c", "d"], [""; 4]] {
        let shader = |index: usize, count| {
            constants(hashes[index], (0..count).map(|n| 100 * index as u32 + n))
        };
        let good = [shader(0, 20), shader(1, 20), shader(2, 20)].concat();
        let bad = [shader(3, 20), shader(2, 22), shader(0, 20), shader(0, 20)].concat();
        let logs = pair(&good, &bad);
        assert_eq!(partners(&logs), [None, Some(2), Some(0), None]);
        assert_eq!(
            logs.headline(),
            "1 of 2 paired shaders differs; 1 only in the good log; 1 only in the bad log; \
             1 repeated"
        );
        assert_eq!(logs.ranking(), [1, 0, 4, 2, 3]);
    }
}

#[test]
fn variants_of_one_source_and_edited_shaders_go_by_likeness() {
    let good = [constants("a", 0..20), constants("a", 50..70), constants("b", 100..120)].concat();
    let bad = [constants("e", 100..121), constants("a", 50..69), constants("a", 1..20)].concat();
    let logs = pair(&good, &bad);
    assert_eq!(partners(&logs), [Some(2), Some(1), Some(0)]);
    assert_eq!(
        logs.pairs.iter().map(|pair| pair.is_guess).collect::<Vec<_>>(),
        [true, false, false]
    );
}

#[test]
fn real_logs_pair_across_chips_and_settings() {
    let logs = pair(&real("r600-cypress"), &real("r600-cayman"));
    assert_eq!(partners(&logs), (0..8).map(Some).collect::<Vec<_>>());
    assert_eq!(logs.title(logs.ranking()[0]), "3. vertex shader GLSL3");
    assert_eq!(logs.summary(&logs.pairs[2]), "first differs at Bytecode (-1 +2)");
    let steps = pair(&real("r600-cypress"), &real("r600-cypress-steps"));
    assert_eq!(steps.headline(), "0 of 8 paired shaders differ");
}

#[test]
fn other_output_and_other_line_ends_are_no_difference() {
    for name in ["radv-gfx1030-spirv", "radeonsi-gfx1030", "r600-cypress-steps"] {
        let good = real(name);
        let noisy = good.replace("\n\n", "\n\nFrame 12: 60 fps\n  took 3 ms\n");
        let bad = format!("pid: 4711\n{noisy}").replace("name: GLSL3", "name: GLSL9");
        let logs = pair(&good, &bad.replace('\n', "\r\n"));
        assert!(logs.pairs.iter().all(|pair| pair.outcome == Outcome::Same), "{name}");
    }
}

#[test]
fn renumbering_is_no_difference_but_another_operand_is() {
    let good = nir("a", &["%1 = undefined", "%2 = fneg %1", "%3 = fsub %1, %2"]);
    let renumbered = nir("a", &["%7 = undefined", "%5 = fneg %7", "%10 = fsub %7, %5"]);
    assert_eq!(first_summary(&good, &renumbered), "the same");
    let swapped = renumbered.replace("%7, %5", "%5, %7");
    assert_eq!(first_summary(&good, &swapped), "first differs at NIR (-1 +1)");
}

#[test]
fn other_registers_count_only_where_nothing_else_differs() {
    let code = |first, second, stored| {
        format!(
            "Pixel Shader\ndisasm:\n\tv_mov_b32 v{first}, 1\n\tv_mov_b32 v{second}, 2\n\
             \tds_write_b32 v{stored}, v0\n"
        )
    };
    let outcome = |bad: String| pair(&code(1, 2, 1), &bad).pairs[0].outcome;
    let differs = |extent| Outcome::Differs { step: 0, extent };
    assert_eq!(outcome(code(2, 1, 2)), differs(Extent::Registers(3)));
    assert_eq!(outcome(code(1, 2, 2)), differs(Extent::Lines { removed: 1, added: 1 }));
}

#[test]
fn a_branch_to_another_block_is_a_difference() {
    let code = |a, b, target| {
        format!("disasm:\n\ts_branch BB{target}\nBB{a}:\n\ts_nop 0\nBB{b}:\n\ts_endpgm\n")
    };
    assert_eq!(first_summary(&code(1, 2, 2), &code(4, 5, 5)), "the same");
    assert_eq!(
        first_summary(&code(1, 2, 2), &code(1, 2, 1)),
        "first differs at Disassembly (-1 +1); paired by likeness"
    );
}

/// The log without its last wait for memory.
fn without_a_wait(log: &str) -> String {
    let start = log.rfind("\ts_waitcnt vmcnt(0)").unwrap();
    let end = start + log[start..].find('\n').unwrap() + 1;
    [&log[..start], &log[end..]].concat()
}

#[test]
fn only_findings_that_the_good_log_lacks_are_new() {
    let good = real("radv-gfx1100-compute");
    let bad = without_a_wait(&good);
    let counts = |good: &str, bad: &str| {
        let logs = pair(good, bad);
        (logs.pairs[0].findings.new.len(), logs.pairs[0].findings.gone)
    };
    assert_eq!([counts(&good, &bad), counts(&bad, &good)], [(1, 0), (0, 1)]);
    // The old finding is now at another address.
    assert_eq!(counts(&bad, &bad.replace("BB0:\n", "BB0:\n\ts_nop 0 ; bf800000\n")), (0, 0));
}

#[test]
fn a_link_holds_the_step_and_its_findings_and_nothing_else() {
    let others = constants("5ec2e7", 777_000..777_020);
    let good = format!("password\n{others}{}secret\n", real("radv-gfx1100-compute"));
    let logs = pair(&good, &without_a_wait(&good).replace("\nBB1:", "\nsecret\nBB1:"));
    let link = link::encode(&Workspace::of_difference(first_difference(&logs)));
    let received = link::decode(&link).unwrap();
    let json = link::to_json(&received);
    for private in ["password", "secret", "777", "5ec2e7", "load_const", "p_startpgm", "/home"] {
        assert!(!json.contains(private), "{private}");
    }

    let difference = received.log_difference.unwrap();
    let (listing, changes) = list_difference(&difference).unwrap();
    let changed = listing.lines.iter().zip(changes).filter(|(_, change)| change.counts());
    assert_eq!(
        changed.map(|(line, _)| line.text.trim()).collect::<Vec<_>>(),
        ["s_waitcnt vmcnt(0)"]
    );
    let finding = &difference.findings[0];
    let flagged = listing.lines.iter().find(|line| line.address == Some(finding.address));
    assert_eq!(flagged.unwrap().text.trim(), finding.instruction);
}

#[test]
fn a_link_to_a_huge_step_is_still_short() {
    let mut random = fastrand::Rng::with_seed(1);
    let numbers: Vec<u32> = (0..3000).map(|_| random.u32(..)).collect();
    let good = constants("a", numbers.clone());
    for (every, is_cut) in [(1000, false), (5, true)] {
        let edited = numbers.iter().enumerate().map(|(at, &n)| if at % every == 0 { 0 } else { n });
        let difference = first_difference(&pair(&good, &constants("a", edited)));
        assert_eq!((difference.changes_after > 0, difference.hunks.is_empty()), (is_cut, false));
        let link = link::url("https://example.org/", &Workspace::of_difference(difference));
        assert!(link.len() <= link::MAX_PASTEABLE_CHARS);
    }
}

#[test]
fn no_damage_makes_it_panic() {
    let mut random = fastrand::Rng::with_seed(1);
    let names = ["radv-gfx1100-compute", "radv-gfx1030-statistics", "r600-cypress-steps"];
    for good in names.map(real) {
        let all: Vec<&str> = good.lines().collect();
        for _ in 0..12 {
            let mut lines = all.clone();
            for _ in 0..lines.len() / 10 {
                let line = all[random.usize(..all.len())];
                lines[random.usize(..all.len())] = &line[random.usize(..=line.len())..];
            }
            let logs = pair(&good, &lines.join("\n"));
            assert_eq!(logs.ranking().len(), logs.pairs.len());
            let (listing, changes) = list_difference(&first_difference(&logs)).unwrap();
            assert_eq!(listing.lines.len(), changes.len());
        }
    }
}
