//! Assembly as an input. A copy of a program's machine code is assembled here too.

use std::ops::Range;

use core_listing::Listing;
use core_pipeline::executable::Stats;
use core_pipeline::{Executable, Family, Hardware, Part, Target};
use core_session::{Ir, IrKind, Session};
use core_source::{Diagnostic, FileId, Position, Span};
use inputs::Front;
use lint::{Code, Finding, Linkage, Verdict};

use crate::MachineCode;

/// No more than these are shown of what `lint` finds in one program.
const MAX_FINDINGS: usize = 100;

/// What either family's assembler has made of a text.
pub struct Assembled {
    pub code: Vec<u8>,
    /// Constant data may follow.
    pub code_bytes: usize,
    /// The bytes and the text of each instruction, in the order of their addresses.
    places: Vec<(Range<usize>, Span)>,
    listing: Listing,
    stats: Stats,
}

/// The assemblers take every text for file 0.
pub fn errors_in(file: FileId, mut errors: Vec<Diagnostic>) -> Vec<Diagnostic> {
    for error in &mut errors {
        let related = error.related.iter_mut().map(|(span, _)| span);
        for span in related.chain(&mut error.span) {
            span.file = file;
        }
        error.span.get_or_insert(Span::whole_file(file));
    }
    errors
}

impl Assembled {
    pub fn new(
        text: &str,
        file: FileId,
        target: Target,
        wave_size: u8,
    ) -> Result<Self, Vec<Diagnostic>> {
        let assembled = match target.family() {
            Family::Gcn => gcn_asm::assemble(text, target, wave_size).map(Self::of_gcn),
            Family::R600 => r600_asm::assemble(text, target).map(Self::of_r600),
        };
        let mut assembled = assembled.map_err(|errors| errors_in(file, errors))?;
        assembled.places.sort_by_key(|(bytes, _)| bytes.start);
        for (_, span) in &mut assembled.places {
            span.file = file;
        }
        Ok(assembled)
    }

    fn of_gcn(assembly: gcn_asm::Assembly) -> Self {
        Self {
            code_bytes: assembly.code_bytes(),
            places: assembly.instructions.iter().map(|it| (it.bytes.clone(), it.span)).collect(),
            listing: assembly.listing(),
            stats: stats(&[
                ("instructions", assembly.instructions.len(), "Machine instructions."),
                ("code_bytes", assembly.code_bytes(), "The size of the code, without its data."),
                ("used_vgprs", assembly.used_vgprs(), "VGPRs up to the highest that it names."),
                ("used_sgprs", assembly.used_sgprs(), "SGPRs up to the highest that it names."),
            ]),
            code: assembly.code,
        }
    }

    fn of_r600(assembly: r600_asm::Assembly) -> Self {
        Self {
            code_bytes: assembly.code.len(),
            places: assembly.instructions.iter().map(|it| (it.bytes.clone(), it.span)).collect(),
            listing: assembly.listing(),
            stats: stats(&[
                ("instructions", assembly.instruction_count(), "Machine instructions."),
                ("code_bytes", assembly.code.len(), "The size of the code."),
                ("used_gprs", assembly.used_gprs(), "GPRs up to the highest that it names."),
            ]),
            code: assembly.code,
        }
    }

    pub fn span_at(&self, address: usize) -> Option<Span> {
        let index = self.places.partition_point(|(bytes, _)| bytes.end <= address);
        self.places.get(index).filter(|(bytes, _)| bytes.contains(&address)).map(|&(_, span)| span)
    }

    /// What `lint` finds, as warnings.
    fn findings(&self, target: Target, wave_size: u8) -> Vec<Diagnostic> {
        let Some(chip) = gcn_isa::Chip::of(target) else { return Vec::new() };
        let bytes = self.code[..self.code_bytes].as_chunks().0;
        let words: Vec<u32> = bytes.iter().copied().map(u32::from_le_bytes).collect();
        let report = Code::from_words(&words, chip, wave_size.into()).check(Linkage::default());
        let mut findings = report.findings;
        findings.retain(|finding| finding.problem.verdict() != Verdict::Clean);
        warnings(findings.into_iter().map(|it| (self.span_at(it.address as usize), it)))
    }
}

/// Each figure has its name, its value and what it is.
fn stats(figures: &[(&'static str, usize, &'static str)]) -> Stats {
    let mut stats = Stats::default();
    for &(name, value, about) in figures {
        stats.add(name, value as u32, about);
    }
    stats
}

/// The first findings of `lint`, each at its line.
pub fn warnings(findings: impl Iterator<Item = (Option<Span>, Finding)>) -> Vec<Diagnostic> {
    let warning =
        |(span, finding): (_, Finding)| Diagnostic::warning(finding.problem.to_string()).at(span);
    findings.take(MAX_FINDINGS).map(warning).collect()
}

/// A pass fails with one error, so the others are reported before it.
pub fn last_error(mut errors: Vec<Diagnostic>, notes: &mut Vec<Diagnostic>) -> Diagnostic {
    let last = errors.pop().expect("a reader that fails says why");
    notes.append(&mut errors);
    last
}

/// Assembles a text that comes with no pipeline. Its executable cannot be launched.
pub fn assemble(
    front: &Front,
    file: FileId,
    session: &mut Session,
) -> Result<MachineCode, Diagnostic> {
    let target = session.target;
    let wave_size = session.options.wave_size(target);
    let (passes, hardware) = match target.family() {
        Family::Gcn => (aco::PASSES, Hardware::Gcn(Default::default())),
        Family::R600 => (r600::PASSES, Hardware::R600(Default::default())),
    };
    let pass = passes.last().expect("each back end ends in its assembler");

    session.begin(pass);
    let text = &front.files[file.index()].text;
    let mut assembled = Assembled::new(text, file, target, wave_size).map_err(|errors| {
        match other_family(text, target.family(), &errors) {
            Some(family) => {
                Diagnostic::chip_limit(format!("this is {family} code, not {target}'s"))
            }
            None => last_error(errors, &mut session.diagnostics),
        }
    })?;
    let mut listing = std::mem::take(&mut assembled.listing);
    for line in &mut listing.lines {
        let span = line.address.and_then(|address| assembled.span_at(address as usize));
        line.id = span.map(|span| session.trace.at(Some(span)));
    }
    assembled.listing = listing;
    session.finish(pass, &mut assembled, true)?;
    session.diagnostics.extend(assembled.findings(target, wave_size));

    let Assembled { code, stats, .. } = assembled;
    let executable = Executable { target, parts: Vec::new(), wave_size, code, hardware, stats };
    Ok(MachineCode { executables: vec![executable], programs: vec![Vec::new()] })
}

/// The name of the other family, if its assembler gets further into a text that has these errors.
/// A text that neither makes sense of counts as GCN's.
fn other_family(text: &str, own: Family, errors: &[Diagnostic]) -> Option<&'static str> {
    let lines_read = |errors: &[Diagnostic]| {
        let first = errors.iter().filter_map(|error| error.span).min();
        first.map_or(0, |span| Position::in_text(text, span.start).line)
    };
    let lines_read_on = |chip| {
        let errors = Assembled::new(text, FileId(0), chip, 64).err();
        errors.map_or(u32::MAX, |errors| lines_read(&errors))
    };
    match own {
        Family::Gcn => (lines_read_on(Target::Cypress) > lines_read(errors)).then_some("R600"),
        Family::R600 => {
            (lines_read_on(Target::default()) >= lines_read(errors)).then_some("GCN or RDNA")
        }
    }
}

impl Ir for Assembled {
    fn kind(&self) -> IrKind {
        IrKind::Isa
    }

    /// The text does not say which stage it is.
    fn parts(&self) -> Vec<Part> {
        Vec::new()
    }

    fn listing(&self) -> Listing {
        self.listing.clone()
    }

    fn validate(&self) -> Result<(), String> {
        Ok(())
    }

    fn instruction_count(&self) -> usize {
        self.places.len()
    }
}
