//! Loads and stores of a cooperative matrix: each lane works out where its own elements lie.
//!
//! In memory a matrix is 16 rows, or 16 columns, a stride apart. Where those are the lanes' lines,
//! a lane's elements lie side by side and move a register at a time. Otherwise each moves alone.

use core_pipeline::chips::gcn::{LaneLayout, MATRIX_SIDE, MatrixRole};
use nir::{AluOp, Builder, Hint, Indices, Intrinsic, Shape, Src};
use rspirv::spirv::{CooperativeMatrixLayout, StorageClass};

use super::CooperativeMatrix;
use crate::Result;
use crate::module::{Id, Inst};
use crate::to_nir::Translator;
use crate::to_nir::memory_operands::MemoryOperands;
use crate::to_nir::value::Val;

/// Vulkan demands that a matrix's address and its stride are multiples of this many bytes.
const PROMISED_ALIGNMENT: u32 = 16;

/// Where a lane's share of one matrix is in memory.
struct Share {
    /// Of the matrix's first element.
    deref: Src,
    /// The bits that one access moves: a register's, or an element's.
    piece_bits: u8,
    /// The offset and the indices of each access, in the order of the elements.
    pieces: Vec<(Src, Indices)>,
    demands: MemoryOperands,
}

/// The depth of a lane's first element.
fn first_depth(b: &mut Builder, layout: LaneLayout, lane: Src) -> Src {
    let group = b.alu_imm(AluOp::Ushr, lane, MATRIX_SIDE.ilog2().into());
    let [low_step, high_step] = layout.group_steps.map(i64::from);
    // A wave32 has no high bit, and steps that double are the group's number times the first.
    if layout.wave_size == 32 || high_step == 2 * low_step {
        return b.alu_imm(AluOp::Imul, group, low_step);
    }
    let low_bit = b.alu_imm(AluOp::Iand, group, 1);
    let high_bit = b.alu_imm(AluOp::Ushr, group, 1);
    let low_part = b.alu_imm(AluOp::Imul, low_bit, low_step);
    let high_part = b.alu_imm(AluOp::Imul, high_bit, high_step);
    b.iadd(low_part, high_part)
}

/// The largest power of two that divides `bytes`, up to what Vulkan promises.
fn alignment_of(bytes: u32) -> u32 {
    1 << (bytes | PROMISED_ALIGNMENT).trailing_zeros()
}

impl Translator<'_, '_> {
    pub(super) fn load_matrix(&mut self, inst: &Inst) -> Result<Val> {
        let matrix = self.matrix_type(inst.ty)?;
        let share = self.share(inst, matrix, inst.args_from(1))?;
        let b = &mut self.b;
        let shape = Shape::new(1, share.piece_bits);
        let mut pieces = Vec::new();
        for (offset, indices) in share.pieces {
            let srcs = [share.deref, offset];
            pieces.push(b.intrinsic(Intrinsic::LoadDerefOffset, &srcs, indices, shape));
        }
        let per_register = pieces.len() / usize::from(matrix.layout.registers());
        Ok(Val::of_vectors(pieces.chunks(per_register).map(|pieces| matrix.pack(b, pieces))))
    }

    pub(in crate::to_nir) fn store_matrix(&mut self, inst: &Inst) -> Result<()> {
        let (matrix, registers) = self.matrix_operand(inst.arg(1))?;
        let share = self.share(inst, matrix, inst.args_from(2))?;
        let b = &mut self.b;
        let mut values = registers;
        if share.piece_bits < 32 {
            values = values.into_iter().flat_map(|register| matrix.unpack(b, register)).collect();
        }
        // Lanes that only repeat others must not store the same elements again.
        let distinct_lanes = matrix.layout.distinct_lanes();
        let is_repeated = distinct_lanes < matrix.layout.wave_size;
        if is_repeated {
            let lane = b.simple(Intrinsic::LoadSubgroupInvocation, &[], Shape::WORD);
            let is_original = b.alu_imm(AluOp::Ult, lane, distinct_lanes.into());
            b.push_if(is_original, Hint::default());
        }
        for (value, (offset, indices)) in values.into_iter().zip(share.pieces) {
            let srcs = [share.deref, value, offset];
            b.intrinsic(Intrinsic::StoreDerefOffset, &srcs, indices, Shape::NONE);
        }
        if is_repeated {
            b.push_else();
            b.pop_if();
        }
        self.make_available(inst.arg(0), share.demands)
    }

    /// The bytes of what a pointer points at, which is the unit of the stride.
    fn stride_unit(&self, inst: &Inst, pointer: Id) -> Result<u32> {
        use StorageClass::{PhysicalStorageBuffer, StorageBuffer, Uniform, Workgroup};
        let pointer_type = self.module.definition(self.module.type_of(pointer)?)?;
        match StorageClass::from_u32(pointer_type.arg(0)) {
            Some(Workgroup | StorageBuffer | PhysicalStorageBuffer | Uniform) => {
                Ok(self.shape(self.pointee_of(pointer)?)?.bytes())
            }
            _ => Err(inst.error(format!("{} needs a buffer or shared memory", inst.name()))),
        }
    }

    /// `operands` are the instruction's memory layout, its stride and its memory operands.
    fn share(&mut self, inst: &Inst, matrix: CooperativeMatrix, operands: &[u32]) -> Result<Share> {
        let &[order, stride, ref memory_operands @ ..] = operands else {
            return Err(inst.error(format!("{} needs a stride", inst.name())));
        };
        let is_row_major = match CooperativeMatrixLayout::from_u32(self.integer(order)?) {
            Some(CooperativeMatrixLayout::RowMajorKHR) => true,
            Some(CooperativeMatrixLayout::ColumnMajorKHR) => false,
            _ => return Err(inst.error("a cooperative matrix must lie by rows or by columns")),
        };
        let unit = self.stride_unit(inst, inst.arg(0))?;
        let demands = self.memory_operands(inst, &mut &memory_operands[..])?;
        self.make_visible(inst.arg(0), demands)?;
        let pointer = self.accessed(inst.arg(0), demands.access)?;
        let deref = self.deref(&pointer)?;
        let stride = self.word(stride)?;

        let b = &mut self.b;
        let layout = matrix.layout;
        let element_bytes = matrix.element.bytes();
        // A stride that plainly breaks the promise is served all the same.
        let known_stride = b.func.constant(stride).unwrap_or(0) as u32;
        let line_alignment = alignment_of(known_stride.wrapping_mul(unit));
        let stride = b.alu_imm(AluOp::Imul, stride, unit.into());
        let element_step = b.uint(element_bytes);
        let lines_are_contiguous = is_row_major == (layout.role == MatrixRole::A);
        let (line_step, depth_step) =
            if lines_are_contiguous { (stride, element_step) } else { (element_step, stride) };

        let lane = b.simple(Intrinsic::LoadSubgroupInvocation, &[], Shape::WORD);
        let line = b.alu_imm(AluOp::Iand, lane, (MATRIX_SIDE - 1).into());
        let depth = first_depth(b, layout, lane);
        let to_line = b.imul(line, line_step);
        let to_depth = b.imul(depth, depth_step);
        let start = b.iadd(to_line, to_depth);

        let indices = Indices { access: pointer.access, ..Indices::default() };
        let mut share = Share { deref, piece_bits: layout.bits, pieces: Vec::new(), demands };
        if !lines_are_contiguous {
            let align_mul = element_bytes.min(line_alignment);
            for depth in layout.depths() {
                let further = b.alu_imm(AluOp::Imul, stride, depth.into());
                share.pieces.push((b.iadd(start, further), Indices { align_mul, ..indices }));
            }
            return Ok(share);
        }
        let group_steps = u32::from(layout.group_steps[0] | layout.group_steps[1]);
        let align_mul = line_alignment.min(alignment_of(group_steps * element_bytes));
        let per_piece = if align_mul >= 4 { layout.per_register } else { 1 };
        share.piece_bits *= per_piece;
        for depth in layout.depths().step_by(per_piece.into()) {
            let bytes = u32::from(depth) * element_bytes;
            share.pieces.push((start, Indices { align_mul, ..indices }.advanced_by(bytes)));
        }
        Ok(share)
    }
}
