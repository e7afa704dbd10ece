//! Checks GCN and RDNA machine code for hazards and missing waits, along every path.

use core_pipeline::Target;
use core_session::IrKind;
use core_source::Diagnostic;
use gcn_isa::Chip;
use lint::log::Given;
pub use lint::log::ShaderReport;
use lint::{Code, Linkage};
pub use lint::{Finding, Problem, Report, Verdict};
use mesa_log::{Log, LogShader, ShaderOutline};

use crate::check_code_size;

/// The instructions that it takes to tell a log's chip.
const SAMPLE_INSTRUCTIONS: usize = 10_000;

/// Checks a program that starts at the first byte.
pub fn machine_code(code: &[u8], target: Target, wave_size: u8) -> Result<Report, Diagnostic> {
    check_code_size(code)?;
    let chip = chip_of(target, Some(wave_size))?;
    let words: Vec<u32> = code.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    Ok(Code::from_words(&words, chip, wave_size.into()).check(Linkage::default()))
}

/// Checks each shader of a log that was read from `text`. The log itself tells what the caller
/// leaves open.
pub fn log(
    log: &Log,
    text: &str,
    target: Option<Target>,
    wave: Option<u8>,
) -> Result<Vec<ShaderReport>, Diagnostic> {
    let chip = target.map(|target| chip_of(target, wave)).transpose()?;
    let reports = lint::log::check(log, text, Given { chip, wave_size: wave.map(u32::from) });
    if reports.is_empty() { Err(explain_lack_of_code(log)) } else { Ok(reports) }
}

/// Checks the shaders of an outlined log one at a time.
#[derive(Clone, Copy)]
pub struct Checker {
    pub chip: &'static Chip,
}

impl Checker {
    /// `None` if the log has no GCN or RDNA code.
    pub fn of(shaders: &[ShaderOutline], text: &str) -> Option<Self> {
        let mut sample = Log::default();
        let mut instructions = 0;
        for shader in shaders.iter().map(|shader| shader.read_code(text)) {
            instructions += shader.code.len();
            sample.shaders.extend((!shader.code.is_empty()).then_some(shader));
            if instructions >= SAMPLE_INSTRUCTIONS {
                break;
            }
        }
        let reports = lint::log::check(&sample, text, Given::default());
        Some(Self { chip: reports.first()?.chip })
    }

    /// The report, with the code that it is about. `None` if the shader has no machine words.
    pub fn check(self, shader: &ShaderOutline, text: &str) -> Option<(ShaderReport, LogShader)> {
        let mut log = Log { shaders: vec![shader.read_code(text)] };
        let given = Given { chip: Some(self.chip), wave_size: None };
        lint::log::check(&log, text, given).pop().zip(log.shaders.pop())
    }
}

fn chip_of(target: Target, wave_size: Option<u8>) -> Result<&'static Chip, Diagnostic> {
    let Some(chip) = Chip::of(target) else {
        return Err(Diagnostic::error(format!(
            "lint checks GCN and RDNA code, and {target} is an R600 chip"
        )));
    };
    match wave_size {
        None | Some(64) => Ok(chip),
        Some(32) if chip.has_wave32 => Ok(chip),
        Some(lanes) => Err(Diagnostic::error(format!("{target} has no waves of {lanes} lanes"))),
    }
}

fn explain_lack_of_code(log: &Log) -> Diagnostic {
    let mut steps = log.shaders.iter().flat_map(|shader| &shader.steps);
    let is_r600 = steps.any(|step| {
        step.kind == IrKind::Clauses || step.listing.lines.iter().any(|line| line.vliw.is_some())
    });
    let (message, help) = if is_r600 {
        (
            "this is a log of the r600 driver, and lint checks only GCN and RDNA code",
            "R600 chips have no wait counters: their clauses order the work",
        )
    } else if log.shaders.is_empty() {
        (
            "this is no log of Mesa's with disassembly",
            "lint takes such a log, assembly in a .s file, or raw machine code in a .bin file",
        )
    } else {
        (
            "the log has no disassembly with machine words, so there is nothing to check",
            "make it with RADV_DEBUG=shaders or AMD_DEBUG=vs,ps,cs,asm, and a Mesa whose LLVM \
             knows the chip",
        )
    };
    Diagnostic::error(message).with_help(help)
}
