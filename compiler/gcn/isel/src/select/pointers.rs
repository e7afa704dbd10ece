//! Memory that has no descriptor: buffer device addresses, and each lane's scratch.

use aco::{Instruction, Opcode, Operand, Storage};
use gcn_isa::{Action, Fields, Flat, Format};
use nir::Intrinsic::*;

use super::buffers::{Policy, Wanted};
use super::{Call, Selected, Selector};
use crate::emit::{Address, Dwords, Size, all_scalar};

/// The constant offset that scratch instructions can take on every chip.
const SCRATCH_OFFSET_MAX: u32 = 1023;

/// A 64-bit sum that one instruction can take apart: a base in SGPRs, and an unsigned 32-bit offset.
#[derive(Clone, Copy)]
pub struct Based {
    /// The sum's high dword, since another value may share its low one.
    high: Operand,
    base: [Operand; 2],
    offset: Operand,
}

impl Based {
    pub fn of(sum: &[Operand], base: &[Operand], offset: &[Operand]) -> Option<Self> {
        let fits = all_scalar(base) && !base[0].is_constant() && offset[1] == Operand::ZERO;
        fits.then(|| Self { high: sum[1], base: [base[0], base[1]], offset: offset[0] })
    }
}

impl Selector<'_> {
    pub(super) fn global_access(&mut self, call: Call) -> Selected {
        // GFX8 reaches global memory only through flat addresses, which could also mean LDS or scratch.
        let format = if Opcode::global_load_dword.exists_on(self.e.chip()) {
            Format::Global
        } else {
            Format::Flat
        };
        let (address, policy) = (self.all(call.src("address")), self.policy(call, Storage::BUFFER));
        match call.intrinsic {
            LoadGlobal => Ok(self.load_global(call, format, &address, &policy)),
            StoreGlobal => {
                let (size, values) = self.stored(call);
                let mut instr = self.global_instruction(
                    size.opcode(format, Action::Store),
                    &address,
                    call.indices.base,
                    &policy,
                );
                instr.operands.push(self.e.join_in_vgprs(&values));
                self.e.emit(instr);
                Ok(Dwords::new())
            }
            _ => {
                let atomic = self.atomic(call, format)?;
                let policy = Policy { cache: atomic.cache(), ..policy };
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
        let wanted = Wanted::of(call);
        let constant = call.indices.base.wrapping_add(wanted.offset());
        let mut loaded = Dwords::new();
        if let (Size::Dwords(count), true) =
            (wanted.size, call.instr.can_reorder() && !call.instr.divergent)
        {
            let (base, offset) =
                self.split_address(address).unwrap_or(([address[0], address[1]], Operand::ZERO));
            let base = self.e.join(&base);
            let base = self.e.as_uniform(base);
            loaded = self.e.scalar_load_dwords(base, Address::new(offset, constant), count);
        }
        while loaded.len() < wanted.size.registers() {
            let size = match wanted.size {
                Size::Dwords(count) => Size::Dwords((count - loaded.len()).min(4)),
                narrow => narrow,
            };
            let offset = constant + 4 * loaded.len() as u32;
            let instr =
                self.global_instruction(size.opcode(format, Action::Load), address, offset, policy);
            loaded.extend(self.e.results_of(instr, size.registers()));
        }
        wanted.result(loaded)
    }

    /// The scalar base and the offset that an address was made of, if it was.
    fn split_address(&self, address: &[Operand]) -> Option<([Operand; 2], Operand)> {
        let based = self.based_addresses.get(&address[0]).filter(|based| based.high == address[1]);
        based.map(|based| (based.base, based.offset))
    }

    /// A global or flat instruction without its data and result.
    fn global_instruction(
        &mut self,
        opcode: Opcode,
        address: &[Operand],
        constant: u32,
        policy: &Policy,
    ) -> Instruction {
        let excess = constant & !(self.e.chip().global_offset_range.1 as u32);
        let address = if excess == 0 {
            address.into()
        } else {
            self.e.add64(false, address, &[excess.into(), Operand::ZERO])
        };
        let scalar = all_scalar(&address).then(|| ([address[0], address[1]], Operand::ZERO));
        let operands = match self
            .split_address(&address)
            .or(scalar)
            .filter(|_| opcode.info().format == Format::Global)
        {
            Some((base, offset)) => [self.e.as_vgpr(offset).into(), self.e.join(&base)],
            None => [self.e.join_in_vgprs(&address), Operand::OFF],
        };
        let fields = Fields::Flat(Flat { offset: (constant - excess) as i16, cache: policy.cache });
        Instruction::new(opcode, &operands)
            .with_fields(fields)
            .with_storage(policy.storage)
            .with(policy.attributes)
    }

    pub(super) fn scratch_access(&mut self, call: Call) -> Dwords {
        if call.intrinsic == StoreScratch {
            let (size, values) = self.stored(call);
            let mut instr = self.scratch_instruction(
                size.opcode(Format::Scratch, Action::Store),
                self.address(call),
            );
            instr.operands.push(self.e.join_in_vgprs(&values));
            self.e.emit(instr);
            return Dwords::new();
        }
        let wanted = Wanted::of(call);
        let address = self.address(call).plus(wanted.offset());
        let instr =
            self.scratch_instruction(wanted.size.opcode(Format::Scratch, Action::Load), address);
        wanted.result(self.e.results_of(instr, wanted.size.registers()))
    }

    fn scratch_instruction(&mut self, opcode: Opcode, address: Address) -> Instruction {
        let address = self.e.fit_address(address, SCRATCH_OFFSET_MAX);
        let fields = Fields::Flat(Flat { offset: address.constant as i16, ..Flat::default() });
        Instruction::new(opcode, &[self.e.as_vgpr(address.variable).into(), Operand::OFF])
            .with_fields(fields)
    }
}
