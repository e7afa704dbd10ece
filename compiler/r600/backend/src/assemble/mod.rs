//! Turns the allocated program into machine code.

mod clauses;
mod control;
mod stats;

use core_listing::{InstrId, Listing, Trace};
use core_pipeline::{Executable, Hardware, Part, Target};
use core_session::{Ir, IrKind, PassInfo};
use core_source::Diagnostic;
use r600_isa::legality;

use crate::ir::Program;
use crate::liveness::Liveness;

pub static PASS: PassInfo = core_session::pass!(
    "assemble",
    "Makes the control-flow program with its jumps and stack, lays out the clauses after it, and encodes all."
)
.with_role(core_session::PassRole::Assembler);

/// The stack size register has eight bits.
const MAX_STACK_ENTRIES: u32 = 255;

pub struct Assembly {
    source: Program,
    code: r600_isa::Program,
    /// Where each line of the disassembly comes from, and for ALU lines, which instruction of `source` it is.
    lines: Vec<(InstrId, Option<usize>)>,
}

pub fn run(mut source: Program, trace: &Trace) -> Result<Assembly, Diagnostic> {
    let control::Output { mut code, lines, stack_entries } = control::translate(&source, trace);
    if stack_entries > MAX_STACK_ENTRIES {
        let name = source.chip.name;
        return Err(Diagnostic::chip_limit(format!(
            "branches and loops nest too deeply for {name}'s control-flow stack"
        )));
    }
    source.config.stack_entries = stack_entries;
    code.lay_out();
    Ok(Assembly { source, code, lines })
}

impl Assembly {
    pub fn executable(self, target: Target) -> Result<Executable, Diagnostic> {
        let words = self
            .code
            .encode()
            .map_err(|error| Diagnostic::error(format!("cannot encode the program: {error}")))?;
        Ok(Executable {
            target,
            parts: self.source.parts[..1].to_vec(),
            wave_size: 64,
            code: words.iter().flat_map(|word| word.to_le_bytes()).collect(),
            stats: stats::of(&self.source, &self.code, words.len()),
            hardware: Hardware::R600(self.source.config),
        })
    }
}

impl Ir for Assembly {
    fn kind(&self) -> IrKind {
        IrKind::Isa
    }

    fn parts(&self) -> Vec<Part> {
        self.source.parts.clone()
    }

    fn listing(&self) -> Listing {
        let mut listing = r600_isa::disassemble(&self.code);
        let instrs: Vec<_> = self.source.instrs().collect();
        let pressure = Liveness::of(&self.source).pressure(&self.source);
        for (line, &(id, index)) in listing.lines.iter_mut().zip(&self.lines) {
            line.id = Some(id);
            line.pressure = index.map(|index| pressure[index]);
            line.note =
                index.and_then(|index| instrs[index].issue?.missed).map(|missed| missed.note());
        }
        listing
    }

    /// The words decode to the program that was meant, and the hardware can run each of its clauses.
    fn validate(&self) -> Result<(), String> {
        let words = self.code.encode().map_err(|error| error.to_string())?;
        let decoded =
            r600_isa::Program::decode(self.code.chip, &words).map_err(|error| error.to_string())?;
        if decoded.cf.len() != self.code.cf.len()
            || !decoded.alu_groups().eq(self.code.alu_groups())
        {
            return Err("the words decode to another program".into());
        }
        for (index, cf) in decoded.cf.iter().enumerate() {
            legality::check(decoded.chip, cf)
                .map_err(|illegal| format!("the clause at {}: {illegal}", 2 * index))?;
        }
        Ok(())
    }

    fn instruction_count(&self) -> usize {
        self.lines.len() - self.code.alu_groups().map(|group| group.literals.len()).sum::<usize>()
    }
}
