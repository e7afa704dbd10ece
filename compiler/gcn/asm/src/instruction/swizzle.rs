//! The offset of `ds_swizzle_b32`, which is a pattern of lanes.
//!
//! Most patterns are three masks of five bits: each lane reads the lane `(own & and | or) ^ xor` of
//! its group of 32. The top bits of the offset choose the other kinds.

use crate::Result;
use crate::parser::{Parser, error};
use crate::tokens::Kind;

const QUAD_PERM: u16 = 0x8000;
const ROTATE: u16 = 0xc000;
const FFT: u16 = 0xe000;
const LANE_BITS: usize = 5;
const LAST_LANE: u16 = 31;

fn masks(and: u16, or: u16, xor: u16) -> u16 {
    and | or << LANE_BITS | xor << (2 * LANE_BITS)
}

impl Parser<'_, '_> {
    /// `:number` or `:swizzle(KIND, ...)`.
    pub(super) fn swizzle(&mut self) -> Result<u16> {
        const KINDS: [&str; 7] =
            ["QUAD_PERM", "BITMASK_PERM", "BROADCAST", "SWAP", "REVERSE", "ROTATE", "FFT"];
        self.expect(":")?;
        if !self.eat_call("swizzle") {
            return Ok(self.number(0..=u16::MAX.into())? as u16);
        }
        let offset = match KINDS[self.choice(&KINDS)?] {
            "QUAD_PERM" => {
                let mut offset = QUAD_PERM;
                for lane in 0..4 {
                    offset |= self.next_number(3)? << (2 * lane);
                }
                offset
            }
            "BITMASK_PERM" => self.bit_pattern()?,
            "BROADCAST" => {
                let size = self.group_size(32)?;
                masks(LAST_LANE & !(size - 1), self.next_number(size - 1)?, 0)
            }
            "SWAP" => masks(LAST_LANE, 0, self.group_size(16)?),
            "REVERSE" => masks(LAST_LANE, 0, self.group_size(32)? - 1),
            "ROTATE" => {
                let direction = self.next_number(1)?;
                ROTATE | masks(0, self.next_number(LAST_LANE)?, direction)
            }
            _ => FFT | self.next_number(LAST_LANE)?,
        };
        self.expect(")")?;
        Ok(offset)
    }

    fn next_number(&mut self, most: u16) -> Result<u16> {
        self.expect(",")?;
        Ok(self.number(0..=most.into())? as u16)
    }

    fn group_size(&mut self, most: u16) -> Result<u16> {
        let size = self.next_number(most)?;
        if !size.is_power_of_two() {
            return Err(error(self.last(), "the size of a group is a power of two"));
        }
        Ok(size)
    }

    /// A letter for each bit of a lane's number, from the highest: 0, 1, preserve or invert.
    fn bit_pattern(&mut self) -> Result<u16> {
        self.expect(",")?;
        let pattern = self.take(Kind::Quoted, "a pattern in quotes")?;
        let wrong = || error(pattern.span, "a pattern has five of 0, 1, p and i");
        let letters = pattern.text.trim_matches('"');
        if letters.len() != LANE_BITS {
            return Err(wrong());
        }
        let mut offset = 0;
        for letter in letters.chars() {
            let bits = match letter.to_ascii_lowercase() {
                '0' => masks(0, 0, 0),
                '1' => masks(0, 1, 0),
                'p' => masks(1, 0, 0),
                'i' => masks(1, 0, 1),
                _ => return Err(wrong()),
            };
            offset = offset << 1 | bits;
        }
        Ok(offset)
    }
}
