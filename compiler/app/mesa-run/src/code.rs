//! Finds a shader's machine code in the log, and the chip and the wave size that it is for.

use core_pipeline::Target;
use core_source::Diagnostic;
use gcn_isa::{Chip, Opcode, Operand, Reg};
use lint::log::{Given, ShaderReport};
use lint::{Problem, Verdict};
use mesa_log::{Log, LogShader};

use crate::{HOW_TO_LOG, Obstacle};

const MAX_CODE_WORDS: usize = 1 << 18;
/// ACO puts so many `s_code_end` between the last instruction and the constant data.
const END_MARKERS: usize = 5;
const END_MARKER: u32 = 0xbf9f_0000;

/// What `lint` makes of every shader of a log, for each chip and wave size that it may be.
pub struct Machines {
    /// For the likeliest chip, as the code shows and as wave32.
    likeliest: [Vec<ShaderReport>; 2],
    /// For the chip that reaches scratch memory as a buffer, whose short shaders look the same as
    /// its successor's.
    without_scratch_instructions: Vec<ShaderReport>,
}

pub struct Code {
    pub target: Target,
    pub chip: &'static Chip,
    pub wave_size: u8,
    /// The code shows its wave size. Otherwise it is run as wave32, which has fewer hazards.
    pub is_wave_size_known: bool,
    /// The instructions, and then the constant data.
    pub words: Vec<u32>,
    /// The first wait or hazard that it gets wrong, on any path.
    pub broken_rule: Option<String>,
}

impl Machines {
    pub fn new(log: &Log, text: &str, target: Option<Target>) -> Result<Self, Diagnostic> {
        let refusal = |target| Diagnostic::error(format!("RADV does not drive {target}"));
        let given = target.map(|it| Chip::of(it).ok_or_else(|| refusal(it))).transpose()?;
        let check = |chip, wave_size| lint::log::check(log, text, Given { chip, wave_size });
        let reports = check(given, None);
        let Some(chip) = reports.first().map(|report| report.chip) else {
            return Ok(Self {
                likeliest: [reports, Vec::new()],
                without_scratch_instructions: Vec::new(),
            });
        };
        let narrow = if chip.has_wave32 { check(Some(chip), Some(32)) } else { Vec::new() };
        let older = Chip::all().find(|other| !other.has_scratch_instructions);
        let may_be_older = given.is_none() && !chip.sets_up_scratch;
        let older = if may_be_older { check(older, None) } else { Vec::new() };
        Ok(Self { likeliest: [reports, narrow], without_scratch_instructions: older })
    }

    /// `initialises_scratch` is what the shader's ACO IR says.
    pub fn code(
        &self,
        log: &Log,
        index: usize,
        initialises_scratch: bool,
    ) -> Result<Code, Obstacle> {
        let [plain, narrow] = self.likeliest.each_ref().map(|reports| report_on(reports, index));
        let older = report_on(&self.without_scratch_instructions, index)
            .filter(|it| !initialises_scratch && it.report.is_ok());
        let Some(mut report) = older.or(plain) else {
            return Err(format!(
                "the log has no machine code for it; {HOW_TO_LOG}, and a Mesa whose LLVM knows the \
                 chip"
            ));
        };
        let chip = report.chip;
        let words = words_of(&log.shaders[index])?;

        // Code that reads alike in both sizes may still work on exec, or count the lanes.
        let mut is_wave_size_known = true;
        if let Some(narrow) = narrow.filter(|it| it.report.is_ok() && report.wave_size == 64) {
            let decoded = instructions(&words, chip, 32);
            let has = |opcode: Opcode| decoded.iter().any(|it| it.opcode == opcode);
            if !has(Opcode::v_mbcnt_hi_u32_b32) && !decoded.iter().any(names_all_of_exec) {
                report = narrow;
                is_wave_size_known = has(Opcode::v_mbcnt_lo_u32_b32);
            }
        }
        let findings = &report.report.as_ref()?.findings;
        let describe = |it: &lint::Finding| {
            format!("`{}` (byte {:#x}): {}", it.instruction, it.address, it.problem)
        };
        let is_incomplete =
            |it: &&lint::Finding| matches!(it.problem, Problem::Undecoded | Problem::RunsOffTheEnd);
        if let Some(finding) = findings.iter().find(is_incomplete) {
            return Err(format!(
                "the code is cut short, or is not for {}: {}",
                chip.name,
                describe(finding)
            ));
        }
        let is_of_chip = |&target: &Target| Chip::of(target).is_some_and(|it| it.name == chip.name);
        Ok(Code {
            target: Target::all().iter().copied().find(is_of_chip).ok_or("its chip is unknown")?,
            chip,
            wave_size: report.wave_size as u8,
            is_wave_size_known,
            words,
            broken_rule: findings
                .iter()
                .find(|it| it.problem.verdict() == Verdict::Broken)
                .map(describe),
        })
    }
}

impl Code {
    /// Such as `gfx1030, wave64`.
    pub fn machine(&self) -> String {
        if self.is_wave_size_known {
            format!("{}, wave{}", self.target, self.wave_size)
        } else {
            self.target.to_string()
        }
    }
}

fn report_on(reports: &[ShaderReport], shader: usize) -> Option<&ShaderReport> {
    reports.iter().find(|report| report.shader == shader)
}

pub fn bytes_of(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

pub fn instructions(
    words: &[u32],
    chip: &'static Chip,
    wave_size: u32,
) -> Vec<gcn_isa::Instruction> {
    let bytes = bytes_of(words);
    let items = gcn_isa::disassemble(&bytes, bytes.len(), chip, wave_size).items.into_iter();
    items
        .flat_map(|item| {
            item.instruction.into_iter().chain(item.dual.into_iter().flat_map(|halves| *halves))
        })
        .collect()
}

fn names_all_of_exec(instruction: &gcn_isa::Instruction) -> bool {
    let mut operands = instruction.defs.iter().chain(&instruction.srcs);
    operands.any(|&operand| operand == Operand::Reg(Reg::EXEC, 2))
}

fn words_of(shader: &LogShader) -> Result<Vec<u32>, Obstacle> {
    let mut words = Vec::new();
    for instruction in &shader.code {
        let line = &shader.steps[instruction.step].listing.lines[instruction.line];
        let added = line.words.len().saturating_mul(instruction.count as usize);
        if added > MAX_CODE_WORDS - words.len() {
            return Err("the machine code is larger than the limit of 1 MiB".to_owned());
        }
        words.extend(line.words.iter().cycle().take(added));
    }
    Ok(words)
}

/// Appends the constant data that follows a disassembly, on lines such as `[000032] 3f800000 …`.
pub fn append_constant_data(disassembly: &str, words: &mut Vec<u32>) {
    let Some((_, rest)) = disassembly.split_once("/* constant data */") else { return };
    words.extend([END_MARKER; END_MARKERS]);
    let rows =
        rest.lines().skip(1).map_while(|line| line.trim().strip_prefix('[')?.split_once(']'));
    let data = rows.flat_map(|(_, row)| row.split_whitespace());
    words.extend(data.filter_map(|word| u32::from_str_radix(word, 16).ok()).take(MAX_CODE_WORDS));
}
