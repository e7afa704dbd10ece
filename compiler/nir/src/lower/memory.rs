//! Splits a load or store of any vector into the pieces that back ends take: dwords, or one small scalar.

use crate::{AluOp, Builder, Indices, Intrinsic, Shape, Src};

/// A place in memory: the sources that address it, in the order that loads have them, and its constants.
pub struct MemoryAccess<'a> {
    pub srcs: &'a [Src],
    pub indices: Indices,
}

impl MemoryAccess<'_> {
    /// The shape of the largest piece that can start `done` bytes into an access of `total` bytes.
    fn piece(&self, done: u32, total: u32, bits: u8, within_vec4: bool) -> Shape {
        let (indices, left) = (self.indices.advanced_by(done), total - done);
        if bits < 32 && (indices.alignment() < 4 || left < 4) {
            return Shape::new(1, bits);
        }
        let room = match within_vec4 {
            true => indices.align_mul.min(16) - indices.align_offset % 16,
            false => 16,
        };
        Shape::new((left.min(room) / 4).max(1) as u8, 32)
    }

    /// With `within_vec4`, no piece crosses a 16-byte boundary.
    pub fn load(
        &self,
        b: &mut Builder,
        intrinsic: Intrinsic,
        shape: Shape,
        within_vec4: bool,
    ) -> Src {
        if shape.bits == 1 {
            let words = self.load(b, intrinsic, Shape::new(shape.components, 32), within_vec4);
            return b.alu_imm(AluOp::Ine, words, 0);
        }
        let (mut scalars, mut done) = (Vec::new(), 0);
        while done < shape.bytes() {
            let piece = self.piece(done, shape.bytes(), shape.bits, within_vec4);
            let loaded = b.intrinsic(intrinsic, self.srcs, self.indices.advanced_by(done), piece);
            if piece == shape {
                return loaded;
            }
            scalars.extend(b.regroup(&loaded.scalars().collect::<Vec<_>>(), shape.bits.min(32)));
            done += piece.bytes();
        }
        let scalars = b.regroup(&scalars, shape.bits);
        b.vec(&scalars)
    }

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
        let (shape, mut done) = (b.shape(value), 0);
        let scalars = b.regroup(&value.scalars().collect::<Vec<_>>(), shape.bits.min(32));
        let scalar_bytes = usize::from(shape.bits.min(32) / 8);
        while done < shape.bytes() {
            let piece = self.piece(done, shape.bytes(), shape.bits, false);
            let own =
                &scalars[done as usize / scalar_bytes..][..piece.bytes() as usize / scalar_bytes];
            let own = b.regroup(own, piece.bits);
            let srcs = [&[b.vec(&own)], self.srcs].concat();
            b.intrinsic(intrinsic, &srcs, self.indices.advanced_by(done), Shape::NONE);
            done += piece.bytes();
        }
    }
}
