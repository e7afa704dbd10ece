//! Decodes an executable, and checks the rules that hold whatever its inputs are.

use std::sync::Arc;

use core_pipeline::executable::r600::{Config, HardwareStage};
use core_pipeline::{Executable, Hardware, Part};
use r600_isa::AluClauseOp::{AluBreak, AluContinue, AluElseAfter};
use r600_isa::{AluClause, Cf, CfKind, Chip, Program, Source, legality};
use sim::{Result, objection};

use crate::plan::{GroupPlan, plan_clause};

pub struct Shader {
    pub chip: &'static Chip,
    pub part: Part,
    pub config: Config,
    pub executable: Arc<Executable>,
    pub program: Program,
    /// For each control-flow instruction, the groups of its ALU clause.
    pub plans: Vec<Vec<GroupPlan>>,
    /// The lowest GPR that an instruction addresses through `AR`: the source's arrays lie from
    /// there up.
    pub first_array_gpr: Option<u8>,
}

impl Shader {
    pub fn decode(executable: &Executable) -> Result<Shader> {
        let (Hardware::R600(config), Some(chip), Some(&part)) =
            (&executable.hardware, Chip::of(executable.target), executable.parts.first())
        else {
            return Err(objection(format!(
                "code for {} cannot run on an R600 chip",
                executable.target
            )));
        };
        let refuse = |why: String| objection(format!("{}: {why}", config.stage.name()));
        let program = Program::from_bytes(chip, &executable.code)
            .map_err(|error| refuse(error.to_string()))?;
        if config.gprs > Chip::FIRST_CLAUSE_TEMP.into() || config.lds_bytes > Chip::LDS_BYTES {
            return Err(refuse("it asks for more GPRs or LDS than the chip has".into()));
        }
        for (index, cf) in program.cf.iter().enumerate() {
            legality::check(chip, cf)
                .map_err(|illegal| refuse(format!("CF {index}: {illegal}")))?;
            if let CfKind::Alu(AluClause { op, .. }) = cf.kind
                && matches!(op, AluBreak | AluContinue | AluElseAfter)
            {
                return Err(refuse(format!("CF {index}: {} is not emulated", op.name())));
            }
        }
        check_ids(chip, config).map_err(|why| refuse(why.into()))?;
        let plan = |cf: &Cf| match &cf.kind {
            CfKind::Alu(clause) => plan_clause(clause, chip),
            _ => Vec::new(),
        };
        Ok(Shader {
            executable: Arc::new(executable.clone()),
            plans: program.cf.iter().map(plan).collect(),
            chip,
            first_array_gpr: first_array_gpr(&program),
            part,
            config: config.clone(),
            program,
        })
    }
}

fn check_ids(chip: &'static Chip, config: &Config) -> std::result::Result<(), &'static str> {
    if !config.rats.is_empty() && !matches!(config.stage, HardwareStage::Ps | HardwareStage::Cs) {
        return Err("only pixel and compute shaders have RATs");
    }
    if config.stage == HardwareStage::Fetch
        && config.resources.iter().any(|it| it.id < chip.first_vertex_buffer)
    {
        return Err("a vertex buffer has one of the vertex shader's resource ids");
    }
    Ok(())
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
