//! The assembled program as the page and the command line see it.

use core_listing::{InstrId, Listing};
use core_pipeline::executable::gcn::Config;
use core_pipeline::{Executable, Hardware, Part};
use core_session::{Ir, IrKind};
use gcn_isa::{Chip, Disassembly};
use itertools::Itertools;
use lint::{Code, Finding, Linkage, Problem};

use crate::analysis::{occupancy, registers};
use crate::assembler::Assembly;
use crate::{Attributes, BlockId, Program, edited, statistics};

/// The text that `llvm-mc` turns into exactly the bytes of a GCN or RDNA executable.
pub fn assembly_text(executable: &Executable) -> String {
    let chip = Chip::of(executable.target).expect("the executable is for a GCN or RDNA chip");
    // Constant data may follow the code.
    let code_bytes = match executable.stats.get("code_bytes") {
        Some(bytes) => bytes as usize,
        None => executable.code.len(),
    };
    gcn_isa::disassemble(&executable.code, code_bytes, chip, executable.wave_size.into()).text()
}

/// The result of the pass `assemble`, for the session to list and validate.
pub struct MachineCode {
    program: Program,
    assembly: Assembly,
    /// The user wrote it, so no pass can say how it came about.
    is_edited: bool,
}

impl MachineCode {
    /// Gives the program the registers that the code needs.
    pub(crate) fn new(mut program: Program, assembly: Assembly) -> Self {
        let vgprs = occupancy::allocated_vgprs(&program, assembly.vgprs);
        program.config.vgprs = vgprs.min(program.chip.vgpr_limit.into());
        program.config.sgprs = occupancy::allocated_sgprs(&program, assembly.sgprs);
        Self { program, assembly, is_edited: false }
    }

    /// Other code for the same launch. Constant data follows its first `code_bytes`, and `id_at`
    /// gives the id of the instruction at an address.
    pub fn edited(&self, code: &[u8], code_bytes: usize, id_at: impl Fn(usize) -> InstrId) -> Self {
        let (program, assembly) = edited::lift(&self.program, code, code_bytes, id_at);
        Self { is_edited: true, ..Self::new(program, assembly) }
    }

    pub fn config(&self) -> &Config {
        &self.program.config
    }

    pub(crate) fn executable(self) -> Executable {
        let Self { program, assembly, is_edited } = self;
        let mut stats = statistics::collect(&program, &assembly);
        if is_edited {
            stats.figures.retain(|figure| !edited::FIGURES_OF_PASSES.contains(&&*figure.name));
        }
        Executable {
            target: program.target,
            parts: program.executable_parts(),
            wave_size: program.wave.0,
            code: assembly.bytes(),
            hardware: Hardware::Gcn(program.config),
            stats,
        }
    }

    pub fn disassembly(&self) -> Disassembly {
        let Self { program, assembly, .. } = self;
        let code_bytes = 4 * assembly.code_words;
        gcn_isa::disassemble(&assembly.bytes(), code_bytes, program.chip, program.wave.lanes())
    }

    /// What `lint` holds against the code, each with the id of its instruction.
    pub fn findings(&self) -> Vec<(InstrId, Finding)> {
        let Self { program, assembly, .. } = self;
        let code = Code::from_words(assembly.code(), program.chip, program.wave.lanes());
        let linkage = Linkage { is_jumped_to: program.is_epilog(), settles_before_jumps: true };
        let mut findings = Vec::new();
        for finding in code.check(linkage).findings {
            // That a program is too tangled for lint to finish is no fault of the program's.
            if !matches!(finding.problem, Problem::Leaves | Problem::TooManyPaths) {
                let word = finding.address as usize / 4;
                let begun = assembly.starts.partition_point(|&(start, _)| start <= word);
                let id = assembly.starts[..begun].last().map(|&(_, id)| id);
                findings.push((id.unwrap_or_default(), finding));
            }
        }
        findings
    }

    /// The decoder must find each instruction to be as long as the encoder made it.
    fn check_decoding(&self) -> Result<(), String> {
        let assembly = &self.assembly;
        let code = self.disassembly();
        let starts = assembly.starts.iter().map(|&(start, _)| start);
        let extents = starts.chain([assembly.code_words]).tuple_windows();
        for ((start, end), item) in extents.zip(&code.items) {
            let is_known = item.instruction.is_some() || item.dual.is_some();
            if !is_known || item.words != (start..end) {
                let byte = 4 * start;
                return Err(format!(
                    "the words at byte {byte} do not decode as the instruction that made them"
                ));
            }
        }
        Ok(())
    }

    /// Gives each line of machine code the id and the register pressure of its instruction in the
    /// IR.
    fn annotate_lines(&self, listing: &mut Listing) {
        let starts = &self.assembly.starts;
        let instructions = self.program.instructions().zip(registers::pressure(&self.program));
        // A pair is one line, which shows the pressure at its second half.
        let mut pressures = instructions
            .filter(|(instr, _)| !instr.has(Attributes::PAIRED))
            .map(|(_, pressure)| pressure)
            .peekable();
        let lines = listing.lines.iter_mut().filter(|line| line.address.is_some());
        for (index, (line, &(_, id))) in lines.zip(starts).enumerate() {
            line.id = Some(id);
            line.pressure = pressures.peek().copied();
            // A long jump is several machine instructions with one id.
            if starts.get(index + 1).is_some_and(|&(_, next_id)| next_id != id) {
                pressures.next();
            }
        }
    }
}

impl Ir for MachineCode {
    fn kind(&self) -> IrKind {
        IrKind::Isa
    }

    fn parts(&self) -> Vec<Part> {
        self.program.parts.clone()
    }

    fn listing(&self) -> Listing {
        let Self { program, assembly, .. } = self;
        let code = self.disassembly();
        let labels: Vec<(u32, usize)> =
            assembly.block_starts.iter().map(|(block, &start)| (block.as_u32(), start)).collect();
        let mut listing = code.listing(&labels);
        self.annotate_lines(&mut listing);
        for listed in &mut listing.blocks {
            let block = program.blocks.get(BlockId::from_bits(listed.id));
            listed.loop_depth = block.map_or(0, |block| block.loop_depth);
        }
        listing
    }

    fn validate(&self) -> Result<(), String> {
        self.check_decoding()?;
        self.findings().first().map_or(Ok(()), |(_, finding)| Err(finding.to_string()))
    }

    fn instruction_count(&self) -> usize {
        self.assembly.starts.len()
    }
}
