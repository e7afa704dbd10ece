//! Prints the profile of `shaderscope run --profile`, as a table or as JSON.

use std::io::{self, Write};

use itertools::Itertools;
use serde_json::{Value, json};
use shaderscope::run::{Cost, DefectKind, Profile, Searched, SourceLine};

/// So much of each line's text is shown.
const TEXT_COLUMNS: usize = 60;
/// A call with a smaller share of the cycles is not shown.
const LEAST_SHARE: f64 = 0.01;

pub fn print(profile: &Profile, out: &mut impl Write) -> io::Result<()> {
    let has_one_file = profile.lines.iter().map(|line| &line.place.file).all_equal();
    let label = |place: &SourceLine| {
        if has_one_file { place.line.to_string() } else { format!("{}:{}", place.file, place.line) }
    };
    let width = profile.lines.iter().map(|line| label(&line.place).len()).fold(5, usize::max);
    writeln!(out, "{:width$}  {:-^45}  {:-^19}", "", " counted ", " estimated ")?;
    writeln!(
        out,
        "{:>width$}  {:>11} {:>6} {:>12} {:>13}  {:>12} {:>6}",
        "line", "issued", "lanes", "cache lines", "LDS conflicts", "cycles", "share"
    )?;
    for line in &profile.lines {
        let text: String = line.text.chars().take(TEXT_COLUMNS).collect();
        writeln!(out, "{:>width$}  {}  {text}", label(&line.place), columns(&line.cost, profile))?;
    }
    writeln!(out, "{:>width$}  {}", "total", columns(&profile.total, profile))?;

    if profile.calls.iter().any(|call| call.caller.is_some()) {
        writeln!(out, "\nEstimated cycles by inlined call:")?;
        print_calls(profile, None, 0, out)?;
    }
    writeln!(out)?;
    print_findings(profile, out)
}

fn share(cost: &Cost, profile: &Profile) -> f64 {
    cost.cycles.sum() / profile.total.cycles.sum().max(f64::MIN_POSITIVE)
}

/// A count of zero is left blank, so that the others stand out.
fn columns(cost: &Cost, profile: &Profile) -> String {
    let shown = |count: u64| if count == 0 { String::new() } else { count.to_string() };
    let lanes = match cost.possible_lanes {
        0 => String::new(),
        _ => format!("{:.0}%", 100.0 * cost.active_lanes()),
    };
    format!(
        "{:>11} {lanes:>6} {:>12} {:>13}  {:>12.0} {:>5.1}%",
        cost.counts.issued,
        shown(cost.counts.cache_lines),
        shown(cost.counts.lds_conflicts),
        cost.cycles.sum(),
        100.0 * share(cost, profile),
    )
}

fn print_calls(
    profile: &Profile,
    caller: Option<u32>,
    depth: usize,
    out: &mut impl Write,
) -> io::Result<()> {
    for (index, call) in (0..).zip(&profile.calls) {
        let share = share(&call.total, profile);
        if call.caller != caller || share < LEAST_SHARE {
            continue;
        }
        let site = call
            .site
            .as_ref()
            .map_or(String::new(), |it| format!(", from {}:{}", it.file, it.line));
        writeln!(out, "{:>6.1}%  {}{}{site}", 100.0 * share, "  ".repeat(depth), call.function)?;
        print_calls(profile, Some(index), depth + 1, out)?;
    }
    Ok(())
}

fn print_findings(profile: &Profile, out: &mut impl Write) -> io::Result<()> {
    for finding in &profile.findings {
        let kind = match finding.kind {
            DefectKind::Race => "race",
            DefectKind::OutOfRange => "out of range",
            DefectKind::FirstNan => "NaN",
        };
        let places = finding
            .places
            .iter()
            .map(|it| format!("{}:{}", it.file, it.line))
            .dedup()
            .join(" and ");
        writeln!(out, "{kind} at {places}: {}", finding.message)?;
    }
    let Searched { done, all } = profile.searched;
    let is_dispatch = profile.heat.as_ref().is_some_and(|heat| heat.is_of_workgroups);
    let units = if is_dispatch { "workgroups" } else { "quads of pixels" };
    let hint = if done < all { " (--thorough searches all)" } else { "" };
    let count = profile.findings.len();
    writeln!(out, "Findings: {count}, in {done} of {all} {units}{hint}.")
}

pub fn describe(profile: &Profile) -> Value {
    let lines = profile.lines.iter().map(|line| with_cost(place(&line.place), &line.cost));
    let instructions = profile.instructions.iter().map(|instruction| {
        let line = instruction.line.map(|index| &profile.lines[index as usize].place);
        let known = json!({
            "stage": instruction.part.to_string(),
            "offset": instruction.offset,
            "text": instruction.text,
            "file": line.map(|place| &place.file),
            "line": line.map(|place| place.line),
        });
        with_cost(known, &instruction.cost)
    });
    let calls = profile.calls.iter().map(|call| {
        let site = call.site.as_ref().map(place);
        with_cost(
            json!({ "function": call.function, "caller": call.caller, "site": site }),
            &call.total,
        )
    });
    let findings = profile.findings.iter().map(|finding| {
        let lines: Vec<Value> = finding.places.iter().map(place).collect();
        json!({ "kind": finding.kind, "message": finding.message, "lines": lines })
    });
    json!({
        "lines": lines.collect_vec(),
        "total": with_cost(json!({}), &profile.total),
        "instructions": instructions.collect_vec(),
        "calls": calls.collect_vec(),
        "findings": findings.collect_vec(),
        "searched": profile.searched,
    })
}

fn place(place: &SourceLine) -> Value {
    json!({ "file": place.file, "line": place.line })
}

fn with_cost(mut object: Value, cost: &Cost) -> Value {
    object["issued"] = cost.counts.issued.into();
    object["active_lanes"] = cost.active_lanes().into();
    object["lds_conflicts"] = cost.counts.lds_conflicts.into();
    object["cache_lines"] = cost.counts.cache_lines.into();
    object["estimated_cycles"] = cost.cycles.sum().into();
    object
}
