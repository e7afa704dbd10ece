//! Decodes an executable, and checks the rules that hold whatever its inputs are.

use base::executable::r600::Config;
use base::{Executable, Hardware, Part};
use r600_isa::{AluClause, AluClauseOp, CfKind, Chip, Program, Source, legality};
use sim::{Result, objection};

pub struct Shader {
    pub chip: Chip,
    pub part: Part,
    pub config: Config,
    pub program: Program,
    /// The lowest GPR that an instruction addresses through `AR`: the source's arrays lie from there up.
    pub first_array_gpr: Option<u8>,
}

impl Shader {
    pub fn decode(executable: &Executable) -> Result<Shader> {
        let (Hardware::R600(config), Some(chip), Some(&part)) =
            (&executable.hardware, Chip::of(executable.target), executable.parts.first())
        else {
            return Err(objection(format!("code for {} cannot run on an R600 chip", executable.target)));
        };
        let refuse = |why: String| objection(format!("{}: {why}", config.stage.name()));
        let program = Program::from_bytes(chip, &executable.code).map_err(|error| refuse(error.to_string()))?;
        if config.gprs > Chip::FIRST_CLAUSE_TEMP.into() || config.lds_bytes > Chip::LDS_BYTES {
            return Err(refuse("it asks for more GPRs or LDS than the chip has".into()));
        }
        for (index, cf) in program.cf.iter().enumerate() {
            match &cf.kind {
                CfKind::Alu(clause) => check_clause(chip, clause),
                CfKind::Fetch(clause) if clause.fetches.len() > chip.info().max_fetches_per_clause => {
                    Err("the clause has too many fetches".into())
                }
                _ => Ok(()),
            }
            .map_err(|why| refuse(format!("CF {index}: {why}")))?;
        }
        Ok(Shader { chip, first_array_gpr: first_array_gpr(&program), part, config: config.clone(), program })
    }
}

fn check_clause(chip: Chip, clause: &AluClause) -> std::result::Result<(), String> {
    if matches!(clause.op, AluClauseOp::AluBreak | AluClauseOp::AluContinue | AluClauseOp::AluElseAfter) {
        return Err(format!("{} is not emulated", clause.op.name()));
    }
    clause.groups.iter().enumerate().try_for_each(|(index, group)| {
        legality::check_group(chip, group, &clause.kcache).map_err(|why| format!("group {index} is illegal: {why}"))
    })
}

fn first_array_gpr(program: &Program) -> Option<u8> {
    let bases = program.alu_groups().flat_map(|group| &group.instrs).flat_map(|alu| {
        let read = alu.sources().iter().filter_map(|src| match src.source {
            Source::Gpr(gpr) if src.relative => Some(gpr),
            _ => None,
        });
        read.chain(alu.dst_relative.then_some(alu.dst_gpr))
    });
    bases.min()
}
