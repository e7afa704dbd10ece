//! `shaderscope lint`, which checks machine code for hazards and missing waits.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use clap::builder::TypedValueParser;
use gcn_asm::Assembly;
use shaderscope::lint::{self, Report, Verdict};
use shaderscope::{Diagnostic, Family, Target};

use crate::assembly::{AssemblyInput, is_assembly};
use crate::failure::{Failure, Outcome};
use crate::files::{read_bytes, read_source};
use crate::log::read_log_file;
use crate::values;

#[derive(Args)]
pub struct Lint {
    /// Raw machine code if its name ends in .bin, assembly if in .s, or else a log of RADV or
    /// radeonsi with disassembly
    file: PathBuf,
    /// The chip [default: what the log shows, or gfx1030]
    #[arg(long, value_parser = gcn_targets())]
    target: Option<Target>,
    /// The wave size [default: what the log shows, or 64]
    #[arg(long, value_name = "LANES", value_parser = values::wave_sizes())]
    wave: Option<u8>,
}

fn gcn_targets() -> impl TypedValueParser<Value = Target> {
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
    /// What knows the line of each address, if the input is assembly.
    assembly: Option<Assembly>,
}

impl Lint {
    pub fn run(&self, out: &mut impl Write) -> Outcome {
        let is_code =
            self.file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("bin"));
        let sections = if is_code {
            vec![self.check_code(&read_bytes(&self.file)?)?]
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
        Ok(Section { assembly: Some(assembly), ..section })
    }

    fn check_code(&self, code: &[u8]) -> Result<Section, Diagnostic> {
        let (target, wave_size) = self.machine();
        let report = lint::machine_code(code, target, wave_size)?;
        let summary =
            format!("{}: {target}, wave{wave_size}: {}", self.file.display(), report.summary());
        Ok(Section { summary, verdict: report.verdict(), report, assembly: None })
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
                assembly: None,
            });
        }
        Ok(sections)
    }
}

fn print(sections: &[Section], out: &mut impl Write) -> io::Result<()> {
    for section in sections {
        writeln!(out, "{}", section.summary)?;
        for finding in &section.report.findings {
            let assembly = section.assembly.as_ref();
            match assembly.and_then(|it| it.instruction_at(finding.address as usize)) {
                Some(instruction) => writeln!(out, "  line {}, {finding}", instruction.line)?,
                None => writeln!(out, "  {finding}")?,
            }
        }
    }
    Ok(())
}
