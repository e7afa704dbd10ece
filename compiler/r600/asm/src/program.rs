//! Puts the program together: fills and checks the clauses, lays them out, and encodes it all.

use core_scan::{Result, try_each};
use core_source::Diagnostic;
use r600_isa::legality::{self, Illegal};
use r600_isa::{AluClause, Cf, CfKind, CfOp, Chip, Fetch, FetchClause, Program};

use crate::control::Address;
use crate::lines::{Origin, WrittenCf, WrittenGroup};
use crate::{Assembly, MAX_CODE_BYTES, Placed, groups, jumps};

/// The stack size register has eight bits.
const MAX_STACK_ENTRIES: u32 = 255;

pub fn assemble(written: Vec<WrittenCf>, chip: &'static Chip) -> Result<Assembly, Vec<Diagnostic>> {
    let mut written = with_extensions(written).map_err(|error| vec![error])?;
    // For each line of the listing.
    let mut origins = Vec::new();
    try_each(&mut written, |written| fill_clause(written, &mut origins, chip))?;
    encode(written, origins, chip).map_err(|error| vec![error])
}

fn encode(
    mut written: Vec<WrittenCf>,
    origins: Vec<Origin>,
    chip: &'static Chip,
) -> Result<Assembly> {
    check_ending(&written, chip)?;
    let mut program = Program { chip, cf: written.iter().map(|it| it.cf.clone()).collect() };
    program.lay_out();
    let is_as_listed = is_as_listed(&program, &written);
    let stack_entries = jumps::resolve(&mut written, is_as_listed, chip)?;
    if stack_entries > MAX_STACK_ENTRIES {
        let message = format!("branches and loops nest too deeply for {}'s stack", chip.name);
        return Err(Diagnostic::error(message));
    }
    program.cf = written.into_iter().map(|written| written.cf).collect();
    program.lay_out();

    let words = program.encode().map_err(|error| Diagnostic::error(error.to_string()))?;
    let code: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    if code.len() > MAX_CODE_BYTES {
        let limit = MAX_CODE_BYTES >> 20;
        return Err(Diagnostic::error(format!("the code is over the limit of {limit} MiB")));
    }
    let place = |(words, Origin { line, span }): (std::ops::Range<usize>, _)| Placed {
        bytes: 4 * words.start..4 * words.end,
        line,
        span,
    };
    let instructions = program.extents().zip(origins).map(place).collect();
    Ok(Assembly { program, code, instructions, stack_entries })
}

/// Whether each clause has come to lie where its line says, as in a text that has not been changed.
fn is_as_listed(program: &Program, written: &[WrittenCf]) -> bool {
    let mut clauses = program.cf.iter().zip(written).filter_map(|(cf, written)| match cf.kind {
        CfKind::Alu(AluClause { address, .. }) | CfKind::Fetch(FetchClause { address, .. }) => {
            Some((address, written.address))
        }
        _ => None,
    });
    clauses.all(|(actual, listed)| matches!(listed, Address::Slot(slot) if slot == actual))
}

/// Gives each `ALU_EXT` the windows of its clause, and adds one where it is needed.
fn with_extensions(written: Vec<WrittenCf>) -> Result<Vec<WrittenCf>> {
    let mut program: Vec<WrittenCf> = Vec::with_capacity(written.len());
    for mut next in written {
        let previous = program.last_mut().map(|last| (&mut last.cf.kind, last.origin));
        match (previous, &next.cf.kind) {
            (Some((CfKind::AluExtension(kcache), _)), CfKind::Alu(clause)) => {
                *kcache = clause.kcache
            }
            (Some((CfKind::AluExtension(_), origin)), _) => {
                return Err(origin.error("an ALU clause must follow ALU_EXT"));
            }
            (_, CfKind::Alu(clause)) if clause.needs_extension() => program.push(WrittenCf {
                cf: CfKind::AluExtension(clause.kcache).into(),
                address: Address::Omitted,
                origin: next.origin,
                labels: std::mem::take(&mut next.labels),
                groups: Vec::new(),
                fetches: Vec::new(),
            }),
            _ => {}
        }
        program.push(next);
    }
    Ok(program)
}

fn fill_clause(written: &mut WrittenCf, origins: &mut Vec<Origin>, chip: &Chip) -> Result {
    let WrittenCf { cf, origin, groups, fetches, .. } = written;
    origins.push(*origin);
    groups.retain(|group| !group.instrs.is_empty());
    let is_clause = matches!(cf.kind, CfKind::Alu(_) | CfKind::Fetch(_));
    if is_clause && groups.is_empty() && fetches.is_empty() {
        return Err(origin.error("a clause cannot be empty"));
    }
    match &mut cf.kind {
        CfKind::Alu(clause) => fill_alu_clause(clause, groups, origins, chip)?,
        CfKind::Fetch(clause) => fill_fetch_clause(clause, fetches, origins, chip)?,
        _ => {}
    }
    legality::check(chip, cf).map_err(|Illegal { group, violation }| {
        let culprit = group.map_or(*origin, |index| groups[index].instrs[0].origin);
        culprit.error(violation.to_string())
    })
}

fn fill_alu_clause(
    clause: &mut AluClause,
    written: &[WrittenGroup],
    origins: &mut Vec<Origin>,
    chip: &Chip,
) -> Result {
    let mut slots = 0;
    for written in written {
        let (group, own) = groups::make(written, clause.groups.last(), &clause.kcache, chip)?;
        slots += group.size();
        if slots > Chip::MAX_ALU_CLAUSE_SLOTS {
            let error = own[0]
                .error(format!("the clause is over its {} slots", Chip::MAX_ALU_CLAUSE_SLOTS));
            return Err(error.with_help("start another with a line `ALU`"));
        }
        origins.extend(own);
        clause.groups.push(group);
    }
    Ok(())
}

fn fill_fetch_clause(
    clause: &mut FetchClause,
    written: &[(Fetch, Origin)],
    origins: &mut Vec<Origin>,
    chip: &Chip,
) -> Result {
    for &(fetch, origin) in written {
        let belongs = match fetch {
            Fetch::Gds(_) => clause.op == CfOp::Gds,
            Fetch::Tex(_) => matches!(clause.op, CfOp::Tex | CfOp::TexAck),
            Fetch::Vtx(_) | Fetch::Scratch(_) => clause.op != CfOp::Gds,
        };
        if !belongs {
            return Err(origin.error(format!("this cannot be in a {} clause", clause.op.name())));
        }
        // Checked as it grows, so that the error is at the fetch that breaks a rule.
        clause.fetches.push(fetch);
        legality::check_fetch_clause(chip, clause)
            .map_err(|violation| origin.error(violation.to_string()))?;
        origins.push(origin);
    }
    Ok(())
}

fn check_ending(program: &[WrittenCf], chip: &Chip) -> Result {
    let ends = |cf: &Cf| cf.end_of_program || cf.op() == Some(CfOp::CfEnd);
    let (last, earlier) =
        program.split_last().ok_or_else(|| Diagnostic::error("there is no code"))?;
    if let Some(early) = earlier.iter().find(|written| ends(&written.cf)) {
        return Err(early.origin.error("this ends the program, but more instructions follow"));
    }
    // A fetch shader returns instead.
    if !ends(&last.cf) && last.cf.op() != Some(CfOp::Ret) {
        let ending = if chip.end_of_program_bit { "have `EOP`" } else { "be CF_END" };
        return Err(last.origin.error(format!("the last control-flow instruction must {ending}")));
    }
    Ok(())
}
