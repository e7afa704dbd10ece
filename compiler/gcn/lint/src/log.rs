//! Checks the disassembly in a log of real Mesa.
//!
//! The machine words beside each line are what is checked. The text serves for two things: its
//! labels say where branches go, since LLVM leaves their distances blank; and it tells the chip and
//! the wave size, which Mesa does not print. Those are the ones for which our own disassembly of
//! the words comes closest to the log's.

use core_listing::Line;
use gcn_isa::Chip;
use gcn_isa::hazard::Kind;
use mesa_log::{Destination, Log, LogInstruction, LogShader};

use crate::code::{Code, Content, Item};
use crate::{Linkage, Report, Verdict};

/// How many of a shader's lines are compared to tell its chip and wave size.
const SAMPLE_LINES: usize = 2000;
/// No window outlasts so many repeats of one instruction unless it outlasts any number.
const MAX_REPEATS: usize = 64;
/// The repeats of all lines together are bounded too, so that a short log cannot be a huge program.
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
    let mut shaders = Vec::new();
    for (index, shader) in log.shaders.iter().enumerate() {
        if !shader.code.is_empty() {
            shaders.push(Disassembly { index, shader });
        }
    }
    if !shaders.iter().any(Disassembly::has_words) {
        return Vec::new();
    }
    let chip = given.chip.unwrap_or_else(|| likeliest_chip(&shaders, text));
    shaders.iter().map(|shader| shader.check(chip, given.wave_size)).collect()
}

/// One log is of one chip, and a short shader may not show which, so all of them have a say.
fn likeliest_chip(shaders: &[Disassembly], text: &str) -> &'static Chip {
    let likeness =
        |chip| shaders.iter().map(|shader| shader.best_fit(chip, None).likeness).sum::<usize>();
    // Of chips that fit equally, one that the log names wins. Those with scalar floats share much
    // with RDNA 3, and are taken only on evidence, such as RDNA 3.5's way of exporting. After that
    // the newest wins, which has the most rules.
    let is_named = |chip: &Chip| text.contains(chip.name);
    let exports_alike = |chip: &Chip| {
        chip.needs_export_priority
            && shaders.iter().any(|shader| shader.drops_priority_after_export(chip))
    };
    let candidates = Chip::all().filter(|chip| !chip.is_variant || is_named(chip));
    let best = candidates.max_by_key(|&chip| {
        (likeness(chip), is_named(chip), exports_alike(chip), !chip.has_scalar_floats)
    });
    best.expect("the table has chips")
}

/// A shader's machine code.
struct Disassembly<'a> {
    /// The shader's index in the log.
    index: usize,
    shader: &'a LogShader,
}

/// How well the words and the text agree, if they are taken for one chip and wave size.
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
    fn check(&self, chip: &'static Chip, given_wave_size: Option<u32>) -> ShaderReport {
        let own = self.best_fit(chip, None);
        let fit = self.best_fit(chip, given_wave_size.filter(|_| chip.has_wave32));
        let is_other_wave_size = own.likeness > fit.likeness
            || given_wave_size.is_some_and(|size| size != fit.wave_size);
        let report = if !self.has_words() {
            Err("its disassembly has no machine words".to_owned())
        } else if !fit.is_plausible {
            Err(format!("this is no code for {}", chip.name))
        } else if is_other_wave_size {
            Err(format!("this is wave{} code for {}", own.wave_size, chip.name))
        } else {
            Ok(self.code(chip, fit.wave_size).check(Linkage::default()))
        };
        ShaderReport { shader: self.index, chip, wave_size: fit.wave_size, report }
    }

    fn line(&self, instruction: &LogInstruction) -> &'a Line {
        &self.shader.steps[instruction.step].listing.lines[instruction.line]
    }

    fn lines_with_words(&self) -> impl Iterator<Item = &'a Line> {
        let lines = self.shader.code.iter().map(|instruction| self.line(instruction));
        lines.filter(|line| !line.words.is_empty())
    }

    fn has_words(&self) -> bool {
        self.lines_with_words().next().is_some()
    }

    fn drops_priority_after_export(&self, chip: &Chip) -> bool {
        let kind = |line| Some(decode(line, chip, 64)?.access(chip)?.kind);
        let kinds: Vec<Kind> = self.lines_with_words().filter_map(kind).collect();
        kinds.array_windows().any(|[first, second]| {
            first.intersects(Kind::EXPORT) && second.contains(Kind::DROPS_PRIORITY)
        })
    }

    /// Code that shows no lane mask fits both sizes, and gets wave64, which has every rule of
    /// wave32.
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
            same_mnemonics += usize::from(mnemonic(&ours) == mnemonic(&line.text));
            same_lines += usize::from(ours == line.text.trim());
        }
        // Versions of LLVM spell a few opcodes differently, so three mnemonics in four are enough.
        let is_plausible = 4 * same_mnemonics >= 3 * lines;
        Fit { wave_size, likeness: same_mnemonics + same_lines, is_plausible }
    }

    fn code(&self, chip: &'static Chip, wave_size: u32) -> Code {
        let mut items = Vec::new();
        for instruction in &self.shader.code {
            let line = self.line(instruction);
            let unknown = || Content::UnknownLine(line.text.trim().to_owned());
            let content = decode(line, chip, wave_size).unwrap_or_else(unknown);
            let mut item = Item::new(instruction.address, content);
            match instruction.destination {
                Destination::InWords => {}
                Destination::At(address) => item.target = item.is_branch().then_some(address),
                Destination::Missing => item.target = None,
            }
            let has_room = items.len() < self.shader.code.len() + MAX_ADDED_ITEMS;
            let most = if has_room { MAX_REPEATS } else { 1 };
            items.extend(std::iter::repeat_n(item, most.min(instruction.count as usize)));
        }
        Code::new(items, chip, wave_size)
    }
}

fn decode(line: &Line, chip: &Chip, wave_size: u32) -> Option<Content> {
    let (content, length) = Content::decode(&line.words, chip, wave_size)?;
    (length == line.words.len()).then_some(content)
}
