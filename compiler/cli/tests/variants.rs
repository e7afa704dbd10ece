//! `same` and `report --sweep`, as a script sees them.

use std::process::Command;

use serde_json::Value;

const KERNEL: &str = "#version 450
layout(local_size_x = GROUP) in;
layout(constant_id = 4) const float GAIN = 1.0;
layout(binding = 0) buffer Values { float values[]; };
layout(push_constant) uniform Settings { float bias; };
void main() {
    uint index = gl_GlobalInvocationID.x;
    values[index] = values[index] * GAIN + bias;
}";

/// Runs in a folder with `a.comp`, and `b.comp` that has `abs(bias)` in place of `bias`. Gives the
/// status and the output.
fn run(arguments: &str) -> (i32, String) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.comp"), KERNEL).unwrap();
    std::fs::write(folder.path().join("b.comp"), KERNEL.replace("+ bias", "+ abs(bias)")).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_shaderscope"));
    let output = command.current_dir(&folder).args(arguments.split(' ')).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
}

#[track_caller]
fn assert_verdict(arguments: &str, status: i32, start: &str) -> String {
    let (found, output) = run(arguments);
    assert!(found == status && output.starts_with(start), "{found}: {output}");
    output
}

#[test]
fn options_belong_to_their_own_side_of_as() {
    let output = assert_verdict("same a.comp -DGROUP=8 --as a.comp -DGROUP=8", 0, "same");
    assert!(output.lines().last().unwrap().ends_with("(+0.0%)"), "{output}");
    assert_verdict("same a.comp -DGROUP=8 --as a.comp -DGROUP=8 --spec 4=2", 1, "differs");
    assert_verdict("same a.comp -DGROUP=8 --as a.comp", 1, "cannot tell: the second");
    // The second has the first's chip, which has no wave32.
    assert_verdict("same a.comp -DGROUP=8 --target gfx900 --as a.comp -DGROUP=8 --wave 32", 2, "");
    assert_verdict("same a.comp -DGROUP=8", 2, "");
}

#[test]
fn the_users_data_takes_the_place_of_generated_data() {
    let both = "same a.comp -DGROUP=8 --as b.comp -DGROUP=8";
    assert_verdict(both, 1, "differs");
    assert_verdict(&format!("{both} --uniform bias=0.5"), 0, "same");
    let output =
        assert_verdict(&format!("{both} --uniform bias=-2 --buffer 0.0=zeros:8"), 1, "differs");
    assert!(output.contains("first:  -2.0  (from a.comp:8)\n  second: 2.0"), "{output}");
}

#[test]
fn a_sweep_has_a_row_for_each_combination_and_goes_on_after_a_failure() {
    let (status, output) =
        run("report a.comp --sweep GROUP=8,64,none --sweep GAIN=1.0,1.5 --invocations 64 \
         --buffer 0.0=ramp:64 --emit json");
    let table: Value = serde_json::from_str(&output).unwrap();
    let rows = table["rows"].as_array().unwrap();
    assert_eq!((status, rows.len()), (1, 6));
    // The last number of the ramp is 63.
    let errors: Vec<_> = rows.iter().map(|row| row["error"].as_f64()).collect();
    assert_eq!(errors, [Some(0.0), Some(31.5), Some(0.0), Some(31.5), None, None]);
    assert_eq!(rows[3]["error_at"], "buffer 0.0, number 63");
    // Eight waves that are mostly empty cost more than one that is full.
    assert!(rows[0]["cost"]["cycles"].as_u64() > rows[2]["cost"]["cycles"].as_u64());
    assert!(rows[0]["stats"]["vgprs"].as_u64() > Some(0));
    assert!(rows[4]["failure"].as_str().unwrap().starts_with("not compiled"));
}

#[test]
fn a_sweep_spans_chips_and_wave_sizes() {
    let (status, output) =
        run("report a.comp -DGROUP=64 --sweep target=gfx1100,cayman --sweep wave=32,64 --emit csv");
    let lines: Vec<_> = output.lines().collect();
    assert_eq!((status, lines.len()), (1, 5));
    assert!(lines[0].starts_with("target,wave,") && lines[0].contains(",gprs,"), "{output}");
    assert!(lines[3].ends_with("cayman has no wave32"), "{output}");
    assert!(lines[4].ends_with(",0,,"), "{output}");
}

#[test]
fn axes_that_make_no_sense_are_wrong_usage() {
    let many = (0..17).map(|value| value.to_string()).collect::<Vec<_>>().join(",");
    let too_many = format!("GAIN={many} --sweep GROUP={many}");
    for axes in ["GROPU=8", "9=1", "wave=48", "target=gfx1", "GAIN=1 --sweep 4=2", &too_many] {
        assert_eq!(
            run(&format!("report a.comp -DGROUP=8 --sweep {axes}")),
            (2, String::new()),
            "{axes}"
        );
    }
    assert_eq!(run("report a.comp -DGROUP=8 --groups 2").0, 2);
}
