//! The text of a copy: the listing, in a form that stays true when lines are added or removed.

use std::any::Any;
use std::collections::BTreeMap;

use core_listing::TokenKind;
use core_pipeline::executable::gcn::{Argument, RegisterFile};
use core_session::Ir;
use gcn_isa::{Disassembly, Opcode, Operand};

/// A comment about the launch is wrapped at this column.
const WIDTH: usize = 80;

pub fn text(ir: &dyn Ir) -> String {
    let any: &dyn Any = ir;
    if let Some(code) = any.downcast_ref::<aco::MachineCode>() {
        launch_comment(code.config().args.iter().map(describe_argument)) + &gcn_text(code)
    } else if let Some(code) = any.downcast_ref::<r600::Assembly>() {
        let preloads = code.config().preloads.iter().map(|preload| {
            let channel = ['x', 'y', 'z', 'w'][usize::from(preload.chan)];
            format!("R{}.{channel} {:?}", preload.gpr, preload.value)
        });
        launch_comment(preloads) + &ir.listing().to_string()
    } else {
        ir.listing().to_string()
    }
}

/// Machine code does not show what its registers hold at the start.
fn launch_comment(registers: impl Iterator<Item = String>) -> String {
    let mut lines: Vec<String> = Vec::new();
    for register in registers {
        match lines.last_mut() {
            Some(line) if line.len() + register.len() < WIDTH => *line += &format!(", {register}"),
            Some(_) => lines.push(format!("//   {register}")),
            None => lines.push(format!("// At launch: {register}")),
        }
    }
    lines.into_iter().map(|line| line + "\n").collect()
}

fn describe_argument(&Argument { arg, file, register, dwords }: &Argument) -> String {
    let trap_index = register.checked_sub(gcn_isa::Reg::TTMP0.0);
    let (file, first) = match (file, trap_index) {
        (RegisterFile::Vector, _) => ("v", register),
        (RegisterFile::Scalar, Some(index)) => ("ttmp", index),
        (RegisterFile::Scalar, None) => ("s", register),
    };
    match dwords {
        1 => format!("{file}{first} {arg:?}"),
        _ => format!("{file}[{first}:{}] {arg:?}", first + u16::from(dwords) - 1),
    }
}

/// The code finds its constant data, and the end of a long jump, by adding a literal to the program
/// counter. Any edit would change that distance, so it is written as the difference of two labels.
fn gcn_text(code: &aco::MachineCode) -> String {
    let distances = find_distances(&code.disassembly());
    let mut labels: BTreeMap<u32, String> = BTreeMap::new();
    let mut expressions = BTreeMap::new();
    for (number, &Distance { addition, from, to }) in distances.iter().enumerate() {
        *labels.entry(from).or_default() += &format!("pc{number}:\n");
        *labels.entry(to - to % 4).or_default() += &format!("far{number}:\n");
        let rest = if to % 4 == 0 { String::new() } else { format!(" + {}", to % 4) };
        expressions.insert(addition, format!("far{number} - pc{number}{rest}"));
    }

    let mut text = String::new();
    for line in code.listing().lines {
        text.extend(line.address.and_then(|address| labels.remove(&address)));
        let expression = line.address.and_then(|address| expressions.get(&address));
        match (expression, line.first_token(TokenKind::Constant)) {
            (Some(expression), Some(literal)) => {
                let mut instruction = line.text;
                instruction.replace_range(literal.start as usize..literal.end as usize, expression);
                text += &instruction;
            }
            _ => text += &line.text,
        }
        text.push('\n');
    }
    text
}

/// Three byte addresses.
struct Distance {
    /// Of the instruction that has the literal.
    addition: u32,
    from: u32,
    to: u32,
}

fn find_distances(code: &Disassembly) -> Vec<Distance> {
    let mut distances = Vec::new();
    // By the register that has its low half: what `s_getpc_b64` gave.
    let mut program_counters = BTreeMap::new();
    for item in &code.items {
        let Some(instruction) = &item.instruction else { continue };
        if instruction.opcode == Opcode::s_getpc_b64 {
            program_counters.insert(instruction.def(0).reg(), 4 * item.words.end as u32);
        } else if instruction.opcode == Opcode::s_add_u32
            && let Operand::Literal(distance) = instruction.src(1)
            && let Some(from) = program_counters.remove(&instruction.src(0).reg())
            && let to = from.wrapping_add(distance)
            && (to as usize) < 4 * code.words.len()
        {
            distances.push(Distance { addition: 4 * item.words.start as u32, from, to });
        }
    }
    distances
}
