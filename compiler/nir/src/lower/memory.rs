//! Splits a load or store of any vector into the pieces that back ends take: dwords, or one small
//! scalar.

use crate::{AluOp, Builder, Indices, Intrinsic, Shape, Src, VEC4_BYTES};

/// A place in memory: the sources that address it, in the order that loads have them, and its
/// constants.
pub struct MemoryAccess<'a> {
    pub srcs: &'a [Src],
    pub indices: Indices,
}

impl MemoryAccess<'_> {
    /// The shape of the largest piece that can start `done` bytes into an access of shape `whole`.
    fn piece(&self, done: u32, whole: Shape, within_vec4: bool) -> Shape {
        let indices = self.indices.advanced_by(done);
        let left = whole.bytes() - done;
        // Small scalars go together as dwords only where a whole, aligned dword is left.
        if whole.bits < 32 && (indices.alignment() < 4 || left < 4) {
            return Shape::new(1, whole.bits);
        }
        let mut room = VEC4_BYTES;
        if within_vec4 {
            room = indices.align_mul.min(VEC4_BYTES) - indices.align_offset % VEC4_BYTES;
        }
        let dwords = (left.min(room) / 4).max(1);
        Shape::new(dwords as u8, 32)
    }

    /// With `within_vec4`, no piece crosses a 16-byte boundary.
    pub fn load(
        &self,
        b: &mut Builder,
        intrinsic: Intrinsic,
        shape: Shape,
        within_vec4: bool,
    ) -> Src {
        // A boolean takes a dword in memory, and anything but zero is true.
        if shape.bits == 1 {
            let words = self.load(b, intrinsic, Shape::new(shape.components, 32), within_vec4);
            return b.alu_imm(AluOp::Ine, words, 0);
        }
        let mut scalars = Vec::new();
        let mut done = 0;
        while done < shape.bytes() {
            let piece = self.piece(done, shape, within_vec4);
            let loaded = b.intrinsic(intrinsic, self.srcs, self.indices.advanced_by(done), piece);
            if piece == shape {
                return loaded;
            }
            scalars.extend(split_scalars(b, loaded, shape.bits));
            done += piece.bytes();
        }
        let scalars = b.regroup(&scalars, shape.bits);
        b.vec(&scalars)
    }

    /// Each run of neighbouring components in `write_mask` is stored on its own.
    pub fn store(&self, b: &mut Builder, intrinsic: Intrinsic, value: Src, write_mask: u8) {
        let value = if b.bits(value) == 1 { b.alu(AluOp::B2i32, &[value]) } else { value };
        let written: Vec<u8> =
            (0..value.components).filter(|bit| write_mask >> bit & 1 != 0).collect();
        for run in written.chunk_by(|first, second| first + 1 == *second) {
            let indices = self.indices.advanced_by(u32::from(run[0] * (b.bits(value) / 8)));
            MemoryAccess { indices, ..*self }.store_all(b, intrinsic, value.select(run));
        }
    }

    fn store_all(&self, b: &mut Builder, intrinsic: Intrinsic, value: Src) {
        let shape = b.shape(value);
        let scalars = split_scalars(b, value, shape.bits);
        let scalar_bytes = usize::from(shape.bits.min(32) / 8);
        let mut done = 0;
        while done < shape.bytes() {
            let piece = self.piece(done, shape, false);
            let first = done as usize / scalar_bytes;
            let count = piece.bytes() as usize / scalar_bytes;
            let components = b.regroup(&scalars[first..first + count], piece.bits);
            let data = b.vec(&components);
            let srcs = [&[data], self.srcs].concat();
            b.intrinsic(intrinsic, &srcs, self.indices.advanced_by(done), Shape::NONE);
            done += piece.bytes();
        }
    }
}

/// A value's bits as scalars of `bits` bits, or as dwords if that is larger than a dword.
fn split_scalars(b: &mut Builder, value: Src, bits: u8) -> Vec<Src> {
    let scalars: Vec<Src> = value.scalars().collect();
    b.regroup(&scalars, bits.min(32))
}
