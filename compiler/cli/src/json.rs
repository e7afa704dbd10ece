//! The object that `--emit json` prints.

use std::time::Duration;

use core_listing::Remark;
use serde_json::{Map, Value, json};
use shaderscope::{Dump, Executable, Report, Request};

pub fn describe(report: &Report, request: &Request, time: Duration) -> Value {
    let (compiled, dumps) = (&report.targets[0], &report.dumps[0]);
    let pairs =
        dumps.iter().filter_map(|dump| Some((dump, compiled.executables.get(dump.executable?)?)));
    let executables: Vec<Value> =
        pairs.map(|(dump, executable)| describe_executable(executable, dump)).collect();
    let mut object = json!({ "compile_ms": time.as_secs_f64() * 1e3, "executables": executables });
    if !request.options.faults.is_empty() {
        object["faults"] = json!(request.options.faults);
    }
    if request.remarks {
        let remarks = compiled
            .timeline
            .iter()
            .flat_map(|step| step.remarks.iter().map(move |remark| (step, remark)));
        let describe = |(step, remark): (&shaderscope::Step, &Remark)| {
            let (file, line, column) = locate(report, request, remark)
                .map_or((None, None, None), |(f, l, c)| (Some(f), Some(l), Some(c)));
            json!({ "pass": step.pass.to_string(), "stages": step.parts, "message": remark.message, "file": file, "line": line, "column": column })
        };
        object["remarks"] = remarks.map(describe).collect();
    }
    object
}

fn describe_executable(executable: &Executable, dump: &Dump) -> Value {
    let stats: Map<_, _> = executable
        .stats
        .figures
        .iter()
        .map(|stat| (stat.name.to_string(), stat.value.into()))
        .collect();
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

fn locate<'a>(
    report: &'a Report,
    request: &'a Request,
    remark: &Remark,
) -> Option<(&'a str, u32, u32)> {
    let (file, position) = report.locate(&request.sources, remark.span?)?;
    position.map(|position| (file, position.line, position.column))
}

/// `file:line:column: `, or nothing.
pub fn place(report: &Report, request: &Request, remark: &Remark) -> String {
    locate(report, request, remark)
        .map(|(file, line, column)| format!("{file}:{line}:{column}: "))
        .unwrap_or_default()
}
