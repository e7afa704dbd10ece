//! Finds in Mesa's NIR what the shader loads through the addresses among its arguments.
//!
//! ```text
//! %1 = @load_scalar_arg_amd (base=1)
//! %3 = pack_64_2x32_split %1, %2 (0xffff8000)
//! %5 = @load_smem_amd (%3, %4 (0x20)) (align_mul=16)    a descriptor at byte 32 of argument 1
//! ```

use std::collections::{BTreeMap, BTreeSet};

use crate::Obstacle;
use crate::needs::Class;
use crate::nir_dump::{Instruction, NirDump, Offset};

/// The most dwords that one instruction loads.
const MAX_LOAD_DWORDS: u32 = 16;
/// Tables that are longer than this are not built.
pub const MAX_TABLE_BYTES: u32 = 1 << 20;
/// A shader that loads descriptors from more places is not run.
const MAX_PLACES: usize = 256;

/// The intrinsics that take a buffer's descriptor, and which operand it is.
const BUFFER_ACCESSES: [(&str, usize); 5] = [
    ("load_ubo", 0),
    ("load_ssbo", 0),
    ("store_ssbo", 1),
    ("ssbo_atomic", 0),
    ("ssbo_atomic_swap", 0),
];

#[derive(Default)]
pub struct Loads {
    /// By the argument that has the address, and by class: from each constant offset, the stride
    /// that is added to it, or 0.
    pub descriptors: BTreeMap<(u32, Class), BTreeMap<u32, u32>>,
    /// The dwords of the push constants that come from memory at constant offsets.
    pub push_constants: BTreeSet<u32>,
    /// The arguments that are addresses.
    pub pointers: BTreeSet<u32>,
}

impl Loads {
    pub fn find(nir: &NirDump) -> Result<Self, Obstacle> {
        let mut samplers = BTreeSet::new();
        let mut fragment_masks = BTreeSet::new();
        for user in nir.instructions() {
            let buffer = BUFFER_ACCESSES.iter().find(|(opcode, _)| *opcode == user.opcode);
            if let Some(&(_, operand)) = buffer {
                load_behind(nir, user, operand).ok_or(
                    "a buffer's descriptor is not simply loaded, as that of an inline uniform \
                     block is not",
                )?;
            }
            if let Some(operand) = user.operands.iter().position(|it| it.has_role("sampler_handle"))
            {
                let load = load_behind(nir, user, operand)
                    .ok_or("an immutable sampler is compiled into the code")?;
                samplers.insert(load);
            }
            if user.opcode.contains("fragment_mask") {
                fragment_masks.extend(load_behind(nir, user, 0));
            }
        }

        let mut loads = Self::default();
        for load in nir.all("load_smem_amd") {
            let Some(pointer) = pointer_of(nir, load)? else { continue };
            let offset = nir.source(load, 1).ok_or("the NIR is cut short")?;
            let Offset { constant, stride } = nir.offset(offset);
            loads.pointers.insert(pointer);
            let is_in = |values: &BTreeSet<u32>| load.value.is_some_and(|it| values.contains(&it));
            // RADV gives a descriptor the alignment of its size, and a push constant none.
            let class = match load.number("align_mul") {
                // It lies within its image's element, where zeros say that there is none.
                _ if is_in(&fragment_masks) => continue,
                Some(32) => Class::Image,
                Some(16) if is_in(&samplers) => Class::Sampler,
                Some(16) => Class::Buffer,
                _ => {
                    let dwords = if stride == 0 { load.components.min(MAX_LOAD_DWORDS) } else { 0 };
                    loads.push_constants.extend(constant / 4..constant / 4 + dwords);
                    continue;
                }
            };
            if constant > MAX_TABLE_BYTES {
                return Err("a descriptor lies past the limit of 1 MiB into its set".to_owned());
            }
            let known =
                loads.descriptors.entry((pointer, class)).or_default().entry(constant).or_default();
            *known = stride.max(*known);
        }
        if loads.descriptors.values().map(BTreeMap::len).sum::<usize>() > MAX_PLACES {
            return Err(format!("the code loads more than the limit of {MAX_PLACES} descriptors"));
        }
        Ok(loads)
    }

    pub fn places(&self, pointer: u32, class: Class) -> Vec<Offset> {
        let places = self.descriptors.get(&(pointer, class)).into_iter().flatten();
        places.map(|(&constant, &stride)| Offset { constant, stride }).collect()
    }
}

/// The load that a descriptor comes from. Workarounds take one apart and clear some of its bits.
fn load_behind(nir: &NirDump, user: &Instruction, operand: usize) -> Option<u32> {
    let passes_on = |it: &Instruction| matches!(it.opcode, "mov" | "vec4" | "vec8" | "iand");
    let origin = nir.trace_back(nir.source(user, operand)?, passes_on)?;
    origin.value.filter(|_| origin.opcode == "load_smem_amd")
}

/// The argument that a load's address comes from; `None` for the driver's own table of rings.
fn pointer_of(nir: &NirDump, load: &Instruction) -> Result<Option<u32>, Obstacle> {
    let passes_on =
        |it: &Instruction| matches!(it.opcode, "mov" | "pack_64_2x32_split" | "pack_64_2x32");
    let origin = nir.source(load, 0).and_then(|address| nir.trace_back(address, passes_on));
    let argument =
        origin.filter(|it| it.opcode == "load_scalar_arg_amd").and_then(|it| it.number("base"));
    match argument {
        Some(0) => Ok(None),
        Some(argument) => Ok(Some(argument)),
        None => Err("the code finds its descriptor sets through a table of addresses".to_owned()),
    }
}
