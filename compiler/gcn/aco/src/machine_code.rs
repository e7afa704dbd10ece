//! The assembled program as the page and the command line see it.

use core_listing::Listing;
use core_pipeline::{Executable, Part};
use core_session::{Ir, IrKind};
use gcn_isa::Chip;
use lint::{Code, Finding, Linkage, Problem};

use crate::analysis::registers;
use crate::assembler::Assembly;
use crate::{BlockId, Program};

/// The text that `llvm-mc` turns into exactly the bytes of a GCN or RDNA executable.
pub fn assembly_text(executable: &Executable) -> String {
    let chip = Chip::of(executable.target).expect("the executable is for a GCN or RDNA chip");
    let code_bytes =
        executable.stats.get("code_bytes").map_or(executable.code.len(), |bytes| bytes as usize);
    gcn_isa::disassemble(&executable.code, code_bytes, chip, executable.wave_size.into()).text()
}

pub struct MachineCode {
    pub program: Program,
    pub assembly: Assembly,
}

impl MachineCode {
    fn check_decoding(&self) -> Result<(), String> {
        let Assembly { words, starts, code_words, .. } = &self.assembly;
        let ends = starts.iter().skip(1).map(|start| start.0).chain([*code_words]);
        starts.iter().zip(ends).try_for_each(|(&(start, _), end)| {
            match gcn_isa::decode(
                &words[start..*code_words],
                self.program.chip,
                self.program.wave.lanes(),
            ) {
                Ok((_, length)) if start + length == end => Ok(()),
                _ => Err(format!(
                    "the words at byte {} do not decode as the instruction that made them",
                    4 * start
                )),
            }
        })
    }

    fn check_hazards(&self) -> Result<(), String> {
        let Self { program, assembly } = self;
        let code = Code::from_words(
            &assembly.words[..assembly.code_words],
            program.chip,
            program.wave.lanes(),
        );
        let report =
            code.check(Linkage { is_jumped_to: program.is_epilog(), settles_before_jumps: true });
        // That a program is too tangled for lint to finish is no fault of the program's.
        let is_fault = |finding: &&Finding| {
            !matches!(finding.problem, Problem::Leaves | Problem::TooManyPaths)
        };
        report.findings.iter().find(is_fault).map_or(Ok(()), |finding| Err(finding.to_string()))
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
        let Self { program, assembly } = self;
        let blocks: Vec<(u32, usize)> = (0..).zip(assembly.block_starts.iter().copied()).collect();
        let code = gcn_isa::disassemble(
            &assembly.bytes(),
            4 * assembly.code_words,
            program.chip,
            program.wave.lanes(),
        );
        let mut listing = code.listing(&blocks);
        let (pressure, ids) =
            (registers::pressure(program), program.instructions().map(|instr| instr.id));
        let mut sources = ids.zip(pressure).peekable();
        let lines = listing.lines.iter_mut().filter(|line| line.address.is_some());
        for (index, (line, &(_, id))) in lines.zip(&assembly.starts).enumerate() {
            (line.id, line.pressure) = (Some(id), sources.peek().map(|&(_, pressure)| pressure));
            // A long jump is several machine instructions with one id.
            if assembly.starts.get(index + 1).is_some_and(|next| next.1 != id) {
                sources.next();
            }
        }
        for block in &mut listing.blocks {
            let own = program.blocks.get(BlockId(block.id).index());
            block.loop_depth = own.map_or(0, |own| own.loop_depth);
        }
        listing
    }

    fn validate(&self) -> Result<(), String> {
        self.check_decoding()?;
        self.check_hazards()
    }

    fn instruction_count(&self) -> usize {
        self.assembly.starts.len()
    }
}
