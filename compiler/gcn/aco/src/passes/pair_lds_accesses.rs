//! Makes one instruction of two accesses to LDS that lie a constant distance apart.
//!
//! `ds_read2` and `ds_write2` have one address and two offsets, so unlike a wider access they do
//! not need their elements to be neighbours. That suits a walk down a column of a tile. Two loads
//! are made where the first was, and two stores where the second was.
//!
//! ```example pair_lds_accesses
//! v1: %14 = ds_read_b32 %7
//! v1: %15 = ds_read_b32 %7 offset0:128
//! =>
//! v2: %19 = ds_read2_b32 %7 offset1:32  // these offsets count dwords
//! v1: %14,  v1: %15 = p_split_vector %19
//! ```

use core_session::{PassInfo, pass};
use gcn_isa::Opcode::{self, *};
use gcn_isa::{Class, Ds, Fields};

use crate::properties::{SINGLE_OFFSETS, UNMASKED};
use crate::writer::Writer;
use crate::{Attributes, Instruction, Program, Pseudo, RegClass, Temps};

pub const PASS: PassInfo = pass!(
    optional "pair_lds_accesses",
    "Joins two loads or two stores in LDS that have one address and different offsets."
)
.needs(&[UNMASKED, SINGLE_OFFSETS])
.ends(&[SINGLE_OFFSETS]);

/// How many loads wait for a partner at once, which keeps the work linear.
const MAX_WAITING: usize = 16;

/// An opcode for one element, and those for two.
struct Forms {
    single: Opcode,
    bytes: u16,
    /// Its offsets count elements.
    near: Opcode,
    /// Its offsets count runs of 64 elements.
    far: Opcode,
}

const FORMS: [Forms; 4] = [
    Forms { single: ds_read_b32, bytes: 4, near: ds_read2_b32, far: ds_read2st64_b32 },
    Forms { single: ds_read_b64, bytes: 8, near: ds_read2_b64, far: ds_read2st64_b64 },
    Forms { single: ds_write_b32, bytes: 4, near: ds_write2_b32, far: ds_write2st64_b32 },
    Forms { single: ds_write_b64, bytes: 8, near: ds_write2_b64, far: ds_write2st64_b64 },
];

/// Two instructions of a block, by index, and what replaces them.
struct Pair {
    first: usize,
    second: usize,
    opcode: Opcode,
    fields: Ds,
}

pub fn run(program: &mut Program) -> bool {
    if program.config.lds_bytes == 0 {
        return false;
    }
    let mut writer = Writer::new(program);
    let mut changed = false;
    for block in program.blocks.values_mut() {
        let pairs = find_pairs(&block.instructions);
        if pairs.is_empty() {
            continue;
        }
        let old = writer.start(block);
        let mut pair_of = vec![None; old.len()];
        for pair in &pairs {
            pair_of[pair.first] = Some(pair);
            pair_of[pair.second] = Some(pair);
        }
        for (index, instr) in old.iter().enumerate() {
            let Some(pair) = pair_of[index] else {
                writer.keep(instr.clone());
                continue;
            };
            let place = if instr.writes_memory() { pair.second } else { pair.first };
            if index == place {
                let members = [&old[pair.first], &old[pair.second]];
                writer.origin = program.trace.derive_from(&members.map(|member| member.id));
                write_pair(&mut writer, &mut program.temps, pair, members);
            }
        }
        writer.finish(block);
        changed = true;
    }
    changed
}

fn find_pairs(instructions: &[Instruction]) -> Vec<Pair> {
    let mut pairs = Vec::new();
    // Either loads that no store has followed, or one store that no other access has followed.
    let mut waiting: Vec<usize> = Vec::new();
    for (second, instr) in instructions.iter().enumerate() {
        let is_lds = instr.class() == Some(Class::Lds);
        // Among those with side effects are barriers, and whatever changes the active lanes.
        if !is_lds && (!instr.has_side_effects() || instr.class() == Some(Class::Vmem)) {
            continue;
        }
        let found = waiting.iter().enumerate().find_map(|(position, &first)| {
            let (opcode, fields) = encode_both(&instructions[first], instr)?;
            Some((position, Pair { first, second, opcode, fields }))
        });
        if let Some((position, pair)) = found {
            waiting.remove(position);
            pairs.push(pair);
            continue;
        }
        waiting.retain(|&first| !instr.has_side_effects() && !instructions[first].writes_memory());
        if forms_of(instr).is_some() {
            waiting.drain(..waiting.len().saturating_sub(MAX_WAITING));
            waiting.push(second);
        }
    }
    pairs
}

/// None for an instruction that must stay on its own.
fn forms_of(instr: &Instruction) -> Option<&'static Forms> {
    let is_gds = matches!(instr.fields, Fields::Ds(ds) if ds.gds);
    let forms = FORMS.iter().find(|forms| instr.is(forms.single))?;
    (!is_gds && !instr.has(Attributes::VOLATILE)).then_some(forms)
}

/// The opcode and the offsets that do the work of both, if there are any.
fn encode_both(first: &Instruction, second: &Instruction) -> Option<(Opcode, Ds)> {
    let forms = forms_of(second).filter(|forms| first.is(forms.single))?;
    let offsets = [first, second].map(|instr| match instr.fields {
        Fields::Ds(ds) => ds.offset0,
        _ => 0,
    });
    let is_alike = first.operands[0].value == second.operands[0].value
        && first.attributes == second.attributes;
    if !is_alike || offsets[0] == offsets[1] {
        return None;
    }
    let in_units = |unit: u16| {
        let count =
            |bytes: u16| u8::try_from(bytes / unit).ok().filter(|_| bytes.is_multiple_of(unit));
        Some(Ds { offset0: count(offsets[0])?.into(), offset1: count(offsets[1])?, gds: false })
    };
    let far = in_units(64 * forms.bytes).map(|fields| (forms.far, fields));
    far.or_else(|| Some((forms.near, in_units(forms.bytes)?)))
}

fn write_pair(writer: &mut Writer, temps: &mut Temps, pair: &Pair, members: [&Instruction; 2]) {
    let [first, second] = members;
    let mut access = Instruction::new(pair.opcode, &first.operands)
        .with_fields(Fields::Ds(pair.fields))
        .with_storage(first.storage)
        .with(first.attributes);
    if first.writes_memory() {
        // After the address and the first value, and before the m0 that GFX8 reads.
        access.operands.insert(2, second.operands[1]);
        writer.add(access);
        return;
    }
    let both = temps.make(RegClass::new(true, 2 * first.definitions[0].size()));
    writer.add(access.defining(both));
    let split = Instruction::new(Pseudo::SplitVector, &[both.into()]);
    writer.add(split.defining_all(members.map(|load| load.definitions[0])));
}
