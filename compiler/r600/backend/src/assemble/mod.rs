//! Assembly: turns the allocated program into machine code.
//!
//! Each clause gets a control-flow instruction that runs it. A wave has one program counter, so an
//! `if` does not choose a side: it saves the mask of active lanes on a stack and narrows it, and
//! jumps only if no lane is left. Waits for memory writes are added here too. The clauses are then
//! laid out after the control flow, and all is encoded.
//!
//! ```example assemble
//!   2 y: PRED_SETGT _ : PV.x I[0]
//! IF
//!   SAMPLE_LZ S4@R0.x _ _ _ : S4@R0.x S4@R0.x _ _
//! ENDIF
//! EXPORT_DONE : S4@R0.x _ _ _ PIXEL 0
//! =>
//! ALU_PUSH_BEFORE 2 @10  // saves the mask, and runs 2 slots from word 10
//!   2 y:M PRED_SETGT __.y, PV.x, 0  // M: narrows the mask
//! JUMP @8 POP:1  // to the export, if no lane is active
//! TEX 1 @16
//!   SAMPLE_LZ R0.x___, R0.xx__
//! POP @8 POP:1
//! EXPORT_DONE PIXEL 0 R0.x___ ES:3 EOP
//! ```

mod clauses;
mod control;
mod edited;
mod stats;

use core_listing::{InstrId, Listing, Trace};
use core_pipeline::executable::r600::Config;
use core_pipeline::{Executable, Hardware, Part, Target};
use core_session::{Ir, IrKind, PassInfo};
use core_source::Diagnostic;
use r600_isa::legality;

use crate::ir::{Program, WAVE_SIZE};
use crate::liveness::Liveness;

pub static PASS: PassInfo = core_session::pass!(
    "assemble",
    "Makes the control-flow program with its jumps and stack, lays out the clauses after it, and encodes all."
)
.with_role(core_session::PassRole::Assembler);

/// The stack size register has eight bits.
const MAX_STACK_ENTRIES: u32 = 255;

/// Machine code that is ready to encode, with the program that it was made from.
pub struct Assembly {
    source: Program,
    code: r600_isa::Program,
    /// For each line of the disassembly.
    lines: Vec<control::LineOrigin>,
}

pub fn run(mut source: Program, trace: &Trace) -> Result<Assembly, Diagnostic> {
    let control::Output { mut code, lines, stack_entries } = control::translate(&source, trace);
    reserve_stack(&mut source, stack_entries)?;
    code.lay_out();
    Ok(Assembly { source, code, lines })
}

fn reserve_stack(program: &mut Program, entries: u32) -> Result<(), Diagnostic> {
    if entries > MAX_STACK_ENTRIES {
        let name = program.chip.name;
        return Err(Diagnostic::chip_limit(format!(
            "branches and loops nest too deeply for {name}'s control-flow stack"
        )));
    }
    program.config.stack_entries = entries;
    Ok(())
}

impl Assembly {
    pub fn config(&self) -> &Config {
        &self.source.config
    }

    pub fn code(&self) -> &r600_isa::Program {
        &self.code
    }

    /// Other code for the same launch. It names GPRs up to `named_gprs`, and `ids` has one for each
    /// line of its listing.
    pub fn edited(
        &self,
        code: r600_isa::Program,
        named_gprs: u32,
        stack_entries: u32,
        ids: impl Iterator<Item = InstrId>,
    ) -> Result<Self, Diagnostic> {
        let mut source = self.source.clone();
        source.config.gprs = named_gprs.max(edited::unnamed_gprs(&source, &code));
        // Spilling is the allocator's doing, and this code has not been through it.
        source.spills = 0;
        reserve_stack(&mut source, stack_entries)?;
        let lines = ids.map(|id| control::LineOrigin { id, position: None }).collect();
        Ok(Self { source, code, lines })
    }

    pub(crate) fn executable(self, target: Target) -> Result<Executable, Diagnostic> {
        let words = self
            .code
            .encode()
            .map_err(|error| Diagnostic::error(format!("cannot encode the program: {error}")))?;
        Ok(Executable {
            target,
            parts: self.source.parts[..1].to_vec(),
            wave_size: WAVE_SIZE,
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
        for (line, origin) in listing.lines.iter_mut().zip(&self.lines) {
            line.id = Some(origin.id);
            if let Some(position) = origin.position {
                line.pressure = Some(pressure[position]);
                let missed = instrs[position].issue.and_then(|issue| issue.missed);
                line.note = missed.map(|missed| missed.note());
            }
        }
        listing
    }

    /// The words decode to the program that was meant, and the hardware can run each of its
    /// clauses.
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
        let literals: usize = self.code.alu_groups().map(|group| group.literals.len()).sum();
        self.lines.len() - literals
    }
}
