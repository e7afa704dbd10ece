//! Runs in the forms that shader-db and Fossilize write, and the tables that two of them give.

use shaderscope_shader_db::{MAX_FIGURES, Run, Table, read};

const R600: &str = "\
Thread 0 took 0.31 seconds and compiled 4 shaders (not including SIMD16) with 2 GL context switches
my game/1.shader_test - VS shader: 10 dw, 2 gprs, 0 loops
my game/1.shader_test - FS shader: 100 dw, 5 gprs, 0 loops
2.shader_test - FS shader: 40 dw, 3 gprs, 1 loops
3.shader_test - CS shader: 8 dw, 1 gprs, 0 loops
3.shader_test - FS shader: error: 3 is too many
";

const RADEONSI: &str = "\
a.shader_test - Shader Stats: SGPRS: 24 VGPRS: 16 Code Size: 296 Max Waves: 16 (PS, W64)
a.shader_test - Shader Stats: SGPRS: 32 VGPRS: 64 Code Size: 900 Max Waves: 8 (PS, W64)
";

const FOSSILS: &str = "\
Database,Pipeline type,Pipeline hash,Executable name,Driver pipeline hash,VGPRs,Hash,Instructions
a.foz,GRAPHICS,00ab,Vertex Shader,17,16,111,50
a.foz,GRAPHICS,00ab,Fragment Shader,17,8,222,20
Database,Pipeline type,Pipeline hash,Executable name,Instructions,VGPRs,Hash
b.foz,COMPUTE,00ab,Compute Shader,30,24,333
";

fn run(text: &str) -> Run {
    read(text).unwrap().unwrap()
}

fn table(before: &str, after: &str) -> Table {
    Table::of(&run(before), &run(after))
}

/// The total, the total in affected shaders, and how many were helped and hurt.
fn figure(table: &Table, name: &str) -> String {
    let tally = table.tallies.iter().find(|tally| tally.figure == name).unwrap();
    let counts = format!("{} {}", tally.helped().len(), tally.hurt().len());
    format!("{}; {}; {counts}", tally.total, tally.affected)
}

#[test]
fn totals_leave_out_lost_shaders_and_those_whose_loops_changed() {
    let after = R600
        .replace("100 dw", "110 dw")
        .replace("40 dw, 3 gprs, 1 loops", "400 dw, 3 gprs, 0 loops")
        .replace("3.shader_test", "4.shader_test");
    let table = table(R600, &after);
    assert_eq!(figure(&table, "dw"), "110 -> 120 (+9.09%); 100 -> 110 (+10.00%); 0 1");
    assert_eq!(figure(&table, "loops"), "1 -> 0 (-100.00%); 1 -> 0 (-100.00%); 1 0");
    assert_eq!([&table.lost[..], &table.gained[..]], [["3.shader_test CS"], ["4.shader_test CS"]]);
    let text = table.text(10);
    assert!(text.contains("dw HURT: my game/1.shader_test FS: 100 -> 110 (+10.00%)\n"), "{text}");
    assert!(text.contains("loops changed in 1 shader,"), "{text}");
}

#[test]
fn radeonsi_s_shaders_go_by_their_order_whatever_their_wave_size() {
    let after = RADEONSI.replace("Max Waves: 8 (PS, W64)", "Max Waves: 10 (PS, W32)");
    let table = table(RADEONSI, &after);
    assert_eq!(figure(&table, "Max Waves"), "24 -> 26 (+8.33%); 8 -> 10 (+25.00%); 1 0");
    assert_eq!(table.headline(), "1 of 2 shared shaders affected");
}

#[test]
fn other_drivers_figures_are_read_and_their_remarks_are_not() {
    let intel = "a - FS SIMD8 shader: 9 inst, 1:2 spills:fills, scheduled with mode top-down, \
                 Promoted 0 constants, compacted 144 to 96 bytes.";
    assert_eq!(run(intel).figures, ["instructions", "spills", "fills"]);
    assert_eq!(
        run("a - type: 1, local: 0, gpr: 4, inst: 7").figures,
        ["local", "gpr", "instructions"]
    );
    let mali = |cycles| format!("a - MESA_SHADER_VERTEX shader: {cycles} cycles, 2 threads");
    assert_eq!(
        figure(&table(&mali(1.5), &mali(0.75)), "cycles"),
        "1.50 -> 0.75 (-50.00%); 1.50 -> 0.75 (-50.00%); 1 0"
    );
}

#[test]
fn a_fossil_s_shader_is_affected_if_its_code_changed_at_all() {
    let after = FOSSILS.replace(",111,", ",999,").replace("Shader,30,", "Shader,27,");
    let table = table(FOSSILS, &after);
    assert_eq!(table.tallies.len(), 2);
    assert_eq!(figure(&table, "Instructions"), "100 -> 97 (-3.00%); 80 -> 77 (-3.75%); 1 0");
}

#[test]
fn a_table_that_a_spreadsheet_saved_again_reads_the_same() {
    let saved = format!("Results\n\n{}", FOSSILS.replace(',', ";").replace("VGPRs", "vgprs"));
    let table = table(FOSSILS, &saved.replace('\n', "\r\n"));
    assert_eq!(table.headline(), "0 of 3 shared shaders affected");
    assert_eq!((table.tallies.len(), table.notes.len()), (2, 0));
    let error = read(&saved.replace(";50", ";1,050")).unwrap_err();
    assert_eq!(error.message, "line 4: Instructions is `1,050`, which is no number");
}

#[test]
fn what_cannot_be_used_is_named() {
    let garbled =
        format!("{R600}{R600}5.shader_test - FS shader: 6 d6.shader_test - VS shader: 7 dw");
    assert_eq!(
        table(R600, &garbled).notes,
        [
            "The run after names a shader again 4 times; the last one counts.",
            "1 line of the run after could not be read, from line 13 on."
        ]
    );
    assert!(read("void main() { /* a - b shader: none */ }").unwrap().is_none());
    let figures: Vec<String> = (0..=MAX_FIGURES).map(|index| format!("1 f{index}")).collect();
    assert!(read(&format!("a - FS shader: {}", figures.join(", "))).is_err());
}

#[test]
fn no_damage_makes_it_panic() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut readable = 0;
    for original in [R600, RADEONSI, FOSSILS].repeat(500) {
        let mut text = original.to_owned();
        for _ in 0..3 {
            let at = random.usize(..text.len() - 4);
            let piece = ["", ",", ": ", " - ", "\n", "\"", "(", "9999999999"][random.usize(..8)];
            text.replace_range(at..at + random.usize(..4), piece);
        }
        if let Ok(Some(damaged)) = read(&text) {
            assert!(Table::of(&run(original), &damaged).text(3).contains("GAINED"));
            readable += 1;
        }
    }
    assert!(readable > 1000);
}
