//! Memory that has no descriptor: buffer device addresses, and each lane's scratch.

use aco::{Instruction, Opcode, Operand, Storage};
use gcn_isa::{Action, Fields, Flat, Format};
use nir::Intrinsic::*;

use super::buffers::{Policy, UsedPart};
use super::{Call, Selected, Selector};
use crate::emit::{Address, Dwords, Size, all_scalar};

/// The constant offset that scratch instructions can take on every chip.
const SCRATCH_OFFSET_MAX: u32 = 1023;

/// A 64-bit sum that one instruction can take apart: a base in SGPRs, and an unsigned 32-bit
/// offset.
#[derive(Clone, Copy)]
pub struct BaseAndOffset {
    /// The sum's high dword, since another value may share its low one.
    high: Operand,
    base: [Operand; 2],
    offset: Operand,
}

impl BaseAndOffset {
    pub fn of(sum: &[Operand], base: &[Operand], offset: &[Operand]) -> Option<Self> {
        let fits = all_scalar(base) && !base[0].is_constant() && offset[1] == Operand::ZERO;
        fits.then(|| Self { high: sum[1], base: [base[0], base[1]], offset: offset[0] })
    }
}

impl Selector<'_> {
    pub(super) fn global_access(&mut self, call: Call) -> Selected {
        // GFX8 reaches global memory only through flat addresses, which could also mean LDS or
        // scratch.
        let format = if Opcode::global_load_dword.exists_on(self.e.chip()) {
            Format::Global
        } else {
            Format::Flat
        };
        let address = self.operands(call.src("address"));
        let policy = self.policy(call, Storage::BUFFER);
        match call.intrinsic {
            LoadGlobal => Ok(self.load_global(call, format, &address, &policy)),
            StoreGlobal => {
                let (size, values) = self.stored(call);
                let opcode = size.opcode(format, Action::Store);
                let mut instr =
                    self.global_instruction(opcode, &address, call.indices.base, &policy);
                instr.operands.push(self.e.join_in_vgprs(&values));
                self.e.emit(instr);
                Ok(Dwords::new())
            }
            _ => {
                let atomic = self.atomic(call, format)?;
                let policy = Policy { cache: atomic.cache, ..policy };
                let mut instr =
                    self.global_instruction(atomic.opcode, &address, call.indices.base, &policy);
                instr.operands.push(self.e.join_in_vgprs(&atomic.data()));
                Ok(self.finish_atomic(&atomic, instr, super::dwords_in(call.instr.shape.bits)))
            }
        }
    }

    fn load_global(
        &mut self,
        call: Call,
        format: Format,
        address: &[Operand],
        policy: &Policy,
    ) -> Dwords {
        let used = UsedPart::of(call);
        let constant = call.indices.base.wrapping_add(used.offset());
        if self.e.has_scalar_load(used.size) && call.instr.can_reorder() && !call.instr.divergent {
            let (base, offset) =
                self.split_address(address).unwrap_or(([address[0], address[1]], Operand::ZERO));
            let base = self.e.join(&base);
            let base = self.e.as_uniform(base);
            let loaded = self.e.scalar_load_sized(base, Address::new(offset, constant), used.size);
            return used.result(loaded);
        }
        // One vector instruction loads at most four dwords.
        let mut loaded = Dwords::new();
        while loaded.len() < used.size.registers() {
            let size = match used.size {
                Size::Dwords(count) => Size::Dwords((count - loaded.len()).min(4)),
                narrow => narrow,
            };
            let offset = constant + 4 * loaded.len() as u32;
            let instr =
                self.global_instruction(size.opcode(format, Action::Load), address, offset, policy);
            loaded.extend(self.e.results_of(instr, size.registers()));
        }
        used.result(loaded)
    }

    /// The scalar base and the offset that an address was made of, if it was.
    fn split_address(&self, address: &[Operand]) -> Option<([Operand; 2], Operand)> {
        let parts = self.based_addresses.get(&address[0])?;
        (parts.high == address[1]).then_some((parts.base, parts.offset))
    }

    /// A global or flat instruction without its data and result.
    fn global_instruction(
        &mut self,
        opcode: Opcode,
        address: &[Operand],
        constant: u32,
        policy: &Policy,
    ) -> Instruction {
        // What the instruction's offset field cannot hold is added to the address.
        let (_, max_offset) = self.e.chip().global_offset_range;
        let excess = constant & !(max_offset as u32);
        let address = if excess == 0 {
            address.into()
        } else {
            self.e.add64(false, address, &[excess.into(), Operand::ZERO])
        };
        // A global instruction takes a base in SGPRs and an offset in a VGPR, or else the whole
        // address in VGPRs. A flat one takes only the latter.
        let base_and_offset = if opcode.info().format != Format::Global {
            None
        } else {
            let whole = ([address[0], address[1]], Operand::ZERO);
            self.split_address(&address).or(all_scalar(&address).then_some(whole))
        };
        let operands = match base_and_offset {
            Some((base, offset)) => [self.e.as_vgpr(offset).into(), self.e.join(&base)],
            None => [self.e.join_in_vgprs(&address), Operand::OFF],
        };
        let fields = Fields::Flat(Flat { offset: (constant - excess) as i32, cache: policy.cache });
        policy.order(Instruction::new(opcode, &operands).with_fields(fields))
    }

    pub(super) fn scratch_access(&mut self, call: Call) -> Dwords {
        if call.intrinsic == StoreScratch {
            let (size, values) = self.stored(call);
            let opcode = size.opcode(Format::Scratch, Action::Store);
            let mut instr = self.scratch_instruction(opcode, self.address(call));
            instr.operands.push(self.e.join_in_vgprs(&values));
            self.e.emit(instr);
            return Dwords::new();
        }
        let used = UsedPart::of(call);
        let address = self.address(call).plus(used.offset());
        let instr =
            self.scratch_instruction(used.size.opcode(Format::Scratch, Action::Load), address);
        used.result(self.e.results_of(instr, used.size.registers()))
    }

    fn scratch_instruction(&mut self, opcode: Opcode, address: Address) -> Instruction {
        let address = self.e.fit_address(address, SCRATCH_OFFSET_MAX);
        let fields = Fields::Flat(Flat { offset: address.constant as i32, ..Flat::default() });
        Instruction::new(opcode, &[self.e.as_vgpr(address.variable).into(), Operand::OFF])
            .with_fields(fields)
    }
}
