//! `shaderscope lint`, which checks machine code for hazards and missing waits.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use clap::builder::TypedValueParser;
use itertools::Itertools;
use shaderscope::lint::{self, Report, Verdict};
use shaderscope::{Diagnostic, DumpRequest, Family, IrKind, Listing, Request, Source, Target};

use crate::assembly::{AssemblyInput, is_assembly};
use crate::copy::is_copy;
use crate::failure::{Failure, Outcome, show_report};
use crate::files::{self, read_bytes, read_source};
use crate::log::read_log_file;
use crate::requests::request;
use crate::values;

#[derive(Args)]
pub struct Lint {
    /// Raw machine code if its name ends in .bin, assembly if in .s, or else a copy, or a log of
    /// RADV or radeonsi with disassembly
    file: PathBuf,
    /// The chip [default: what the log shows, or gfx1030]
    #[arg(long, value_parser = gcn_targets())]
    target: Option<Target>,
    /// The wave size [default: what the log shows, or 64]
    #[arg(long, value_name = "LANES", value_parser = values::wave_sizes())]
    wave: Option<u8>,
}

pub(crate) fn gcn_targets() -> impl TypedValueParser<Value = Target> {
    values::listing(gcn_chips().map(values::chip), |name| match name.parse::<Target>() {
        Ok(target) if target.family() == Family::Gcn => Ok(target),
        Ok(target) => {
            let known: Vec<String> = gcn_chips().map(|chip| chip.to_string()).collect();
            Err(format!("{target} is an R600 chip, and lint takes {}", known.join(", ")))
        }
        Err(unknown) => Err(unknown.to_string()),
    })
}

fn gcn_chips() -> impl Iterator<Item = Target> {
    Target::ALL.into_iter().filter(|target| target.family() == Family::Gcn)
}

/// A report, under the line that sums it up.
struct Section {
    summary: String,
    report: Report,
    verdict: Verdict,
    /// The line of the input that each address came from, if it is assembly or a copy.
    lines: BTreeMap<u32, u32>,
}

impl Lint {
    pub fn run(&self, out: &mut impl Write) -> Outcome {
        let is_code =
            self.file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("bin"));
        let sections = if is_code {
            vec![self.check_code(&read_bytes(&self.file)?)?]
        } else if is_copy(&self.file) {
            self.check_copy()?
        } else if is_assembly(&self.file) {
            vec![self.check_assembly()?]
        } else {
            self.check_log()?
        };
        let printed = print(&sections, out);
        // The verdict stands even if nobody reads the output to its end.
        if sections.iter().any(|section| section.verdict != Verdict::Clean) {
            return Err(Failure::Refused);
        }
        Ok(printed?)
    }

    /// The chip and the wave size, for the inputs that do not show them.
    fn machine(&self) -> (Target, u8) {
        (self.target.unwrap_or_default(), self.wave.unwrap_or(64))
    }

    fn check_assembly(&self) -> Outcome<Section> {
        let (target, wave_size) = self.machine();
        let input = AssemblyInput { source: read_source(&self.file)?, target, wave_size };
        let assembly = input.assemble()?;
        let section = self.check_code(&assembly.code)?;
        let lines = assembly.instructions.iter().map(|it| (it.bytes.start as u32, it.line));
        Ok(Section { lines: lines.collect(), ..section })
    }

    /// Checks each program of the copy's pipeline.
    fn check_copy(&self) -> Outcome<Vec<Section>> {
        let mut workspace = files::open(std::slice::from_ref(&self.file))?;
        let target = self.target.unwrap_or(workspace.chips.main_target());
        workspace.chips.choose(target);
        workspace.options.wave = self.wave.or(workspace.options.wave);
        let dumps = vec![DumpRequest::new(target, IrKind::Isa)];
        let compiled = shaderscope::explore(&Request { dumps, ..request(&workspace) });
        // Its warnings are the findings once more, so they are shown only with an error.
        if compiled.targets.iter().all(|chip| chip.executables.is_empty()) {
            show_report(&compiled, &workspace.sources)?;
        }

        let mut sections = Vec::new();
        for dump in compiled.dumps.iter().flatten() {
            let Some(index) = dump.executable else { continue };
            let executable = &compiled.targets[0].executables[index];
            let report = lint::machine_code(&executable.code, target, executable.wave_size)?;
            let summary = format!(
                "{}: {} on {target}, wave{}: {}",
                self.file.display(),
                dump.parts.iter().join("+"),
                executable.wave_size,
                report.summary()
            );
            let lines = lines_in_last(&workspace.sources, &dump.listing);
            sections.push(Section { summary, verdict: report.verdict(), report, lines });
        }
        Ok(sections)
    }

    fn check_code(&self, code: &[u8]) -> Result<Section, Diagnostic> {
        let (target, wave_size) = self.machine();
        let report = lint::machine_code(code, target, wave_size)?;
        let summary =
            format!("{}: {target}, wave{wave_size}: {}", self.file.display(), report.summary());
        Ok(Section { summary, verdict: report.verdict(), report, lines: BTreeMap::new() })
    }

    fn check_log(&self) -> Result<Vec<Section>, Diagnostic> {
        let text = read_log_file(&self.file)?.text;
        let log = foreign::read_log_code(&text)?;
        let mut sections = Vec::new();
        for checked in lint::log(&log, &text, self.target, self.wave)? {
            // The shaders are numbered as `shaderscope log` numbers them.
            let number = checked.shader + 1;
            let title = &log.shaders[checked.shader].title;
            sections.push(Section {
                summary: format!("{number}. {title}: {}", checked.summary()),
                verdict: checked.verdict(),
                report: checked.report.unwrap_or_default(),
                lines: BTreeMap::new(),
            });
        }
        Ok(sections)
    }
}

/// The line of the last source that each address came from, for those that came from it.
fn lines_in_last(sources: &[Source], listing: &Listing) -> BTreeMap<u32, u32> {
    let text = sources.last().map_or("", |source| source.content.text());
    let line_ends: Vec<usize> = text.match_indices('\n').map(|(offset, _)| offset).collect();
    let mut lines = BTreeMap::new();
    for line in &listing.lines {
        if let Some(address) = line.address_of_words()
            && let Some(span) =
                line.origin.and_then(|it| listing.origins[it as usize].spans.first())
            && span.file.index() + 1 == sources.len()
        {
            let lines_before = line_ends.partition_point(|&end| end < span.start as usize);
            lines.insert(address, lines_before as u32 + 1);
        }
    }
    lines
}

fn print(sections: &[Section], out: &mut impl Write) -> io::Result<()> {
    for section in sections {
        writeln!(out, "{}", section.summary)?;
        for finding in &section.report.findings {
            match section.lines.get(&finding.address) {
                Some(line) => writeln!(out, "  line {line}, {finding}")?,
                None => writeln!(out, "  {finding}")?,
            }
        }
    }
    Ok(())
}
