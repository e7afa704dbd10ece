//! Checks the disassembly in a log of real Mesa.
//!
//! The machine words beside each line are what is checked. The text serves for two things: its labels say where
//! branches go, since LLVM leaves their distances blank; and it tells the chip and the wave size, which Mesa does not
//! print. Those are the ones for which our own disassembly of the words comes closest to the log's.

use core_listing::Line;
use gcn_isa::Chip;
use mesa_log::{Destination, Log, LogInstruction, LogShader};

use crate::code::{Code, Content, Item};
use crate::{Linkage, Report, Verdict};

/// How many of a shader's lines are compared to tell its chip and wave size.
const SAMPLE_LINES: usize = 2000;
/// No window outlasts so many repeats of one instruction unless it outlasts any number.
const MAX_REPEATS: usize = 64;
const MAX_ADDED_ITEMS: usize = 10_000;

/// What the user has said, which overrides the log.
#[derive(Clone, Copy, Default)]
pub struct Given {
    pub chip: Option<&'static Chip>,
    pub wave_size: Option<u32>,
}

pub struct ShaderReport {
    /// Its index in the log.
    pub shader: usize,
    pub chip: &'static Chip,
    pub wave_size: u32,
    /// Or why the shader cannot be checked.
    pub report: Result<Report, String>,
}

impl ShaderReport {
    pub fn verdict(&self) -> Verdict {
        self.report.as_ref().map_or(Verdict::Incomplete, Report::verdict)
    }

    /// The chip, the wave size and the verdict.
    pub fn summary(&self) -> String {
        match &self.report {
            Ok(report) => {
                format!("{}, wave{}: {}", self.chip.name, self.wave_size, report.summary())
            }
            Err(why) => format!("cannot tell: {why}"),
        }
    }
}

/// A report for each shader that has GCN or RDNA disassembly. `text` is the whole log.
pub fn check(log: &Log, text: &str, given: Given) -> Vec<ShaderReport> {
    let shaders = log.shaders.iter().map(Disassembly).enumerate();
    let shaders: Vec<(usize, Disassembly)> =
        shaders.filter(|(_, shader)| !shader.0.code.is_empty()).collect();
    if !shaders.iter().any(|(_, shader)| shader.has_words()) {
        return Vec::new();
    }
    // One log is of one chip, and a short shader may not show which.
    let chip = given.chip.unwrap_or_else(|| {
        let fit = |chip| {
            shaders.iter().map(|(_, shader)| shader.best_fit(chip, None).likeness).sum::<usize>()
        };
        // Of chips that fit equally, one that the log names wins, and then the newest, which has the most rules.
        let best = Chip::all().max_by_key(|chip| (fit(chip), text.contains(chip.name)));
        best.expect("the table has chips")
    });
    let check = |(index, shader): &(usize, Disassembly)| {
        let own = shader.best_fit(chip, None);
        let fit = shader.best_fit(chip, given.wave_size.filter(|_| chip.has_wave32));
        let report = if !shader.has_words() {
            Err("its disassembly has no machine words".to_owned())
        } else if !fit.is_plausible {
            Err(format!("this is no code for {}", chip.name))
        } else if own.likeness > fit.likeness
            || given.wave_size.is_some_and(|given| given != fit.wave_size)
        {
            Err(format!("this is wave{} code for {}", own.wave_size, chip.name))
        } else {
            Ok(shader.code(chip, fit.wave_size).check(Linkage::default()))
        };
        ShaderReport { shader: *index, chip, wave_size: fit.wave_size, report }
    };
    shaders.iter().map(check).collect()
}

/// A shader's machine code.
struct Disassembly<'a>(&'a LogShader);

struct Fit {
    wave_size: u32,
    /// A point for each line that has our mnemonic, and another if all of it is as we print it.
    likeness: usize,
    is_plausible: bool,
}

fn mnemonic(text: &str) -> &str {
    text.split_whitespace().next().unwrap_or_default()
}

impl<'a> Disassembly<'a> {
    fn line(&self, instruction: &LogInstruction) -> &'a Line {
        &self.0.steps[instruction.step].listing.lines[instruction.line]
    }

    fn lines_with_words(&self) -> impl Iterator<Item = &'a Line> {
        self.0
            .code
            .iter()
            .map(|instruction| self.line(instruction))
            .filter(|line| !line.words.is_empty())
    }

    fn has_words(&self) -> bool {
        self.lines_with_words().next().is_some()
    }

    /// Code that shows no lane mask fits both sizes, and gets wave64, which has every rule of wave32.
    fn best_fit(&self, chip: &Chip, wave_size: Option<u32>) -> Fit {
        let wide = self.fit(chip, wave_size.unwrap_or(64));
        let narrow = (chip.has_wave32 && wave_size.is_none()).then(|| self.fit(chip, 32));
        narrow.filter(|narrow| narrow.likeness > wide.likeness).unwrap_or(wide)
    }

    fn fit(&self, chip: &Chip, wave_size: u32) -> Fit {
        let mut lines = 0;
        let mut same_mnemonics = 0;
        let mut same_lines = 0;
        for line in self.lines_with_words().take(SAMPLE_LINES) {
            lines += 1;
            let Some(content) = decode(line, chip, wave_size) else { continue };
            let ours = content.text(chip);
            // We print the halves of a VOPD instruction by their ordinary names.
            let is_dual = matches!(content, Content::Dual(_)) && line.text.contains("::");
            same_mnemonics += usize::from(is_dual || mnemonic(&ours) == mnemonic(&line.text));
            same_lines += usize::from(is_dual || ours == line.text.trim());
        }
        // Versions of LLVM spell a few opcodes differently.
        Fit {
            wave_size,
            likeness: same_mnemonics + same_lines,
            is_plausible: 4 * same_mnemonics >= 3 * lines,
        }
    }

    fn code(&self, chip: &'static Chip, wave_size: u32) -> Code {
        let mut items = Vec::new();
        for instruction in &self.0.code {
            let line = self.line(instruction);
            let unknown = || Content::UnknownLine(line.text.trim().to_owned());
            let mut item = Item::new(
                instruction.address,
                decode(line, chip, wave_size).unwrap_or_else(unknown),
            );
            match instruction.destination {
                Destination::InWords => {}
                Destination::At(address) => item.target = item.is_branch().then_some(address),
                Destination::Missing => item.target = None,
            }
            // The repeats of all lines together are bounded too, so that a short log cannot be a huge program.
            let most =
                if items.len() < self.0.code.len() + MAX_ADDED_ITEMS { MAX_REPEATS } else { 1 };
            items.extend(std::iter::repeat_n(item, most.min(instruction.count as usize)));
        }
        Code::new(items, chip, wave_size)
    }
}

fn decode(line: &Line, chip: &Chip, wave_size: u32) -> Option<Content> {
    let (content, length) = Content::decode(&line.words, chip, wave_size)?;
    (length == line.words.len()).then_some(content)
}
