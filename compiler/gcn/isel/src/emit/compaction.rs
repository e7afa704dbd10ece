//! Numbers some of the threads of an NGG workgroup, without gaps and in order.
//!
//! Within a wave that is a count of the lower bits of a ballot. Each wave then leaves its total in
//! one byte of LDS, and adds up the bytes of the waves before it.

use aco::{Opcode, Operand, RegClass};

use super::{Address, Emitter, Size, arg_field};

/// The LDS that one ranking takes: a byte for each of the most waves that a workgroup can have.
pub const RANK_SCRATCH_BYTES: u32 = 8;

#[derive(Clone, Copy)]
pub struct Rank {
    /// How many of the chosen threads come before this one.
    pub index: Operand,
    /// How many there are in the workgroup.
    pub total: Operand,
}

impl Emitter {
    /// Ranks the threads of each condition. Every thread of the workgroup must come here, and
    /// `scratch` must be aligned to [`RANK_SCRATCH_BYTES`].
    pub fn rank_threads(&mut self, conditions: &[Operand], scratch: u32) -> Vec<Rank> {
        let most_waves = self.program.workgroup_size.div_ceil(self.wave_size());
        let wave = self.arg_field(arg_field::MERGED_WAVE_INDEX);
        let places = (scratch..).step_by(RANK_SCRATCH_BYTES as usize);

        let mut in_wave = Vec::new();
        for (&condition, place) in conditions.iter().zip(places.clone()) {
            let mask = self.mask_of(condition);
            let exec = self.exec();
            let ballot = self.mask_op(Opcode::s_and_b64, &[mask, exec]);
            let count_bits = self.program.wave.op(Opcode::s_bcnt1_i32_b64);
            let count = self.salu(count_bits, &[ballot.into()]);
            if most_waves > 1 {
                self.lds_store(Address::new(wave, place), Size::Byte, 1, &[count]);
            }
            in_wave.push((self.dwords(ballot), count));
        }
        if most_waves > 1 {
            self.lds_barrier();
        }

        let mut ranks = Vec::new();
        for ((ballot, count), place) in in_wave.into_iter().zip(places) {
            let (before, total) = if most_waves > 1 {
                let size = Size::Dwords(most_waves.div_ceil(4) as usize);
                let counts = self.lds_load(Address::fixed(place), size, RANK_SCRATCH_BYTES);
                let waves = self.arg_field(arg_field::MERGED_WAVES);
                let total = self.sum_of_first_bytes(&counts, waves);
                (self.sum_of_first_bytes(&counts, wave), self.as_uniform(total))
            } else {
                (Operand::ZERO, count)
            };
            ranks.push(Rank { index: self.count_lanes_below(&ballot, before), total });
        }
        ranks
    }

    /// The sum of the first `count` bytes of one or two dwords.
    fn sum_of_first_bytes(&mut self, dwords: &[Operand], count: Operand) -> Operand {
        // Extracting a field from all ones makes a mask. Its width, in bits, goes at bit 16.
        let field = self.shl(count, 16 + 3);
        let masks = self.op(Opcode::s_bfe_u64, RegClass::S2, &[Operand::c64(-1), field]);
        let mut sum = Operand::ZERO;
        for (&dword, mask) in dwords.iter().zip(self.dwords(masks)) {
            let bytes = self.and(dword, mask);
            // The sum of the bytes' absolute differences from zero.
            sum = self.valu(Opcode::v_sad_u8, &[bytes, Operand::ZERO, sum]);
        }
        sum
    }
}
