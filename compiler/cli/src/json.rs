//! The object that `--emit json` prints.

use std::time::Duration;

use serde_json::{Map, Value, json};
use shaderscope::{Dump, Executable, Position, Remark, Report, Request, Step};

/// `report` answers a request for one chip's machine code.
pub fn describe(report: &Report, request: &Request, time: Duration) -> Value {
    let compiled = &report.targets[0];
    let mut executables = Vec::new();
    for dump in &report.dumps[0] {
        if let Some(index) = dump.executable {
            executables.push(describe_executable(&compiled.executables[index], dump));
        }
    }
    let mut object = json!({ "compile_ms": time.as_secs_f64() * 1e3, "executables": executables });
    if !request.options.faults.is_empty() {
        object["faults"] = json!(request.options.faults);
    }
    let wrong_rules = shaderscope::wrong_rules(&request.options.rules);
    if !wrong_rules.is_empty() {
        object["wrong_rules"] = json!(wrong_rules);
    }
    if request.remarks {
        let mut remarks = Vec::new();
        for step in &compiled.timeline {
            for remark in &step.remarks {
                remarks.push(describe_remark(remark, step, locate(report, request, remark)));
            }
        }
        object["remarks"] = remarks.into();
    }
    object
}

fn describe_executable(executable: &Executable, dump: &Dump) -> Value {
    let figures = executable.stats.figures.iter();
    let stats: Map<_, _> = figures.map(|stat| (stat.name.to_string(), stat.value.into())).collect();
    json!({
        "stages": executable.parts,
        "hardware_stage": executable.stats.hardware_stage,
        "wave_size": executable.wave_size,
        "asm": dump.listing.to_string(),
        "code": hex::encode(&executable.code),
        "stats": stats,
        "notes": executable.stats.notes,
    })
}

fn describe_remark(remark: &Remark, step: &Step, place: Option<(&str, Position)>) -> Value {
    let (file, position) = place.unzip();
    json!({
        "pass": step.pass.to_string(),
        "stages": step.parts,
        "message": remark.message,
        "file": file,
        "line": position.map(|position| position.line),
        "column": position.map(|position| position.column),
    })
}

/// The file and the place in it that a remark is about.
pub fn locate<'a>(
    report: &'a Report,
    request: &'a Request,
    remark: &Remark,
) -> Option<(&'a str, Position)> {
    let (file, position) = report.locate(&request.sources, remark.span?)?;
    Some((file, position?))
}
