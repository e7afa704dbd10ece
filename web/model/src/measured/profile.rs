//! A profile, arranged for its pane.

use core_pipeline::Part;
use run_data::{Cost, Cycles, Defect, MemoryRules, Picture, Profile, Searched, SourceLine};
use serde::{Deserialize, Serialize};

use super::measures::{compact, percent, share_of};
use super::{Access, ByMeasure, Flame, HeatMap, MEASURES, counted, whole};
use crate::Shared;

#[derive(Serialize, Deserialize)]
pub struct ProfileReport {
    pub totals: ByMeasure<Figure>,
    /// The terms of the model, each with its cycles and its rule.
    pub terms: Vec<(String, String)>,
    pub lines: Vec<CostRow>,
    pub instructions: Vec<CostRow>,
    pub flames: Vec<Flame>,
    pub map: Option<Shared<HeatMap>>,
    pub findings: Vec<Defect>,
    /// What the search for findings came to, and whether it left some of the run out.
    pub search: String,
    pub is_search_partial: bool,
    /// What ended the run early.
    pub error: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Figure {
    pub text: String,
    /// For the editor's margin and the totals.
    pub short: String,
    /// From 0 to 1, which the costliest of its list has.
    pub heat: f32,
}

/// A source line, or a machine instruction.
#[derive(Serialize, Deserialize)]
pub struct CostRow {
    pub text: String,
    pub place: Option<SourceLine>,
    /// The number of its line, with the file if the profile has several.
    pub label: String,
    pub figures: ByMeasure<Figure>,
    /// An instruction's executable and byte offset, and its place in [`ProfileReport::lines`].
    pub address: Option<(Part, u32)>,
    pub line: Option<u32>,
    pub access: Option<Access>,
}

impl ProfileReport {
    /// `picture` is what the run drew.
    pub fn new(profile: Profile, picture: Option<&Picture>, error: Option<String>) -> Self {
        let Searched { done, all } = profile.searched;
        Self {
            totals: figures(&profile.total, &[0.0; _]),
            terms: terms(profile.total.cycles, profile.memory),
            lines: line_rows(&profile),
            instructions: instruction_rows(&profile),
            flames: Flame::lay_out(&profile),
            map: profile.heat.as_ref().and_then(|it| HeatMap::new(it, picture)).map(Shared::new),
            search: describe_search(&profile),
            is_search_partial: done < all,
            findings: profile.findings,
            error,
        }
    }
}

/// The greatest weight of each measure.
fn peaks<'a>(costs: impl Iterator<Item = &'a Cost> + Clone) -> ByMeasure<f64> {
    MEASURES.each_ref().map(|it| costs.clone().map(|cost| it.weight(cost)).fold(0.0, f64::max))
}

fn figures(cost: &Cost, peaks: &ByMeasure<f64>) -> ByMeasure<Figure> {
    MEASURES.each_ref().map(|it| Figure {
        text: it.text(cost, whole),
        short: it.text(cost, compact),
        heat: share_of(it.weight(cost), peaks[it.measure as usize]),
    })
}

fn label(profile: &Profile, place: &SourceLine) -> String {
    // The lines are in the order of their files.
    let [first, last] = [profile.lines.first(), profile.lines.last()]
        .map(|line| line.map(|line| line.place.span.file));
    if first == last { place.line.to_string() } else { format!("{}:{}", place.file, place.line) }
}

fn line_rows(profile: &Profile) -> Vec<CostRow> {
    let peaks = peaks(profile.lines.iter().map(|line| &line.cost));
    let rows = profile.lines.iter().map(|line| CostRow {
        text: line.text.clone(),
        place: Some(line.place.clone()),
        label: label(profile, &line.place),
        figures: figures(&line.cost, &peaks),
        address: None,
        line: None,
        access: None,
    });
    rows.collect()
}

fn instruction_rows(profile: &Profile) -> Vec<CostRow> {
    let peaks = peaks(profile.instructions.iter().map(|instruction| &instruction.cost));
    let rows = profile.instructions.iter().map(|instruction| {
        let place = instruction.line.map(|line| &profile.lines[line as usize].place);
        CostRow {
            text: instruction.text.clone(),
            place: place.cloned(),
            label: place.map(|place| label(profile, place)).unwrap_or_default(),
            figures: figures(&instruction.cost, &peaks),
            address: Some((instruction.part, instruction.offset)),
            line: instruction.line,
            access: instruction.sample.as_ref().map(|it| Access::new(it, &profile.memory)),
        }
    });
    rows.collect()
}

/// docs/profile.md has the model in full.
fn terms(cycles: Cycles, rules: MemoryRules) -> Vec<(String, String)> {
    let issue = "An instruction holds its SIMD for a fixed time, however few lanes are active: a \
                 cycle for each time that the wave fills the SIMD, and more for slow operations.";
    let memory = format!(
        "A cache line of {} bytes costs {}, whether it would hit or miss. \
         A pass through the {} banks of LDS costs {}.",
        rules.line_bytes,
        counted(rules.cycles_per_line as u64, "cycle"),
        rules.banks,
        counted(rules.cycles_per_pass as u64, "cycle"),
    );
    let latency = "The time that a lone wave would wait for its operands, divided by the number \
                   of waves that fit on a SIMD. It is charged to the instruction that waits.";
    let term = |name, cycles: f64, rule: &str| {
        (format!("{name}: {}", whole(cycles.round() as u64)), rule.to_owned())
    };
    vec![
        term("Issue", cycles.issue, issue),
        term("Memory", cycles.memory, &memory),
        term("Latency", cycles.latency, latency),
    ]
}

fn describe_search(profile: &Profile) -> String {
    let Searched { done, all } = profile.searched;
    if done == 0 && all > 0 {
        return "The run was not searched for races, accesses out of range or NaNs.".to_owned();
    }
    let part = || format!("{} of the run", percent(done as f64 / all as f64));
    match (profile.findings.is_empty(), done < all) {
        (true, false) => "No race, access out of range or NaN was found.".to_owned(),
        (true, true) => format!("No race, access out of range or NaN was found in {}.", part()),
        (false, true) => format!("The search covered {}.", part()),
        (false, false) => String::new(),
    }
}
