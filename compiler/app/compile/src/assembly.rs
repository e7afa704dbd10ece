//! Assembly as an input. A copy of a program's machine code is assembled here too.

use std::ops::Range;

use core_listing::Listing;
use core_pipeline::executable::Stats;
use core_pipeline::{Executable, Family, Hardware, Part, Target};
use core_session::{Ir, IrKind, Session};
use core_source::{Diagnostic, FileId, Span};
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

impl Assembled {
    pub fn new(
        text: &str,
        file: FileId,
        target: Target,
        wave_size: u8,
    ) -> Result<Self, Vec<Diagnostic>> {
        let in_file = |span| Span { file, ..span };
        let assembly = gcn_asm::assemble(text, target, wave_size).map_err(|errors| {
            let moved = |error: Diagnostic| Diagnostic { span: error.span.map(in_file), ..error };
            errors.into_iter().map(moved).collect::<Vec<_>>()
        })?;
        let mut stats = Stats::default();
        for (name, value, about) in [
            ("instructions", assembly.instructions.len(), "Machine instructions."),
            ("code_bytes", assembly.code_bytes(), "The size of the code, without constant data."),
            ("used_vgprs", assembly.used_vgprs(), "VGPRs up to the highest that the code names."),
            ("used_sgprs", assembly.used_sgprs(), "SGPRs up to the highest that the code names."),
        ] {
            stats.add(name, value as u32, about);
        }
        Ok(Self {
            code_bytes: assembly.code_bytes(),
            places: assembly
                .instructions
                .iter()
                .map(|it| (it.bytes.clone(), in_file(it.span)))
                .collect(),
            listing: assembly.listing(),
            stats,
            code: assembly.code,
        })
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
    let mut assembled = Assembled::new(&front.files[file.index()].text, file, target, wave_size)
        .map_err(|errors| last_error(errors, &mut session.diagnostics))?;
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
