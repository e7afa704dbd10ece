//! The call from a main program to its epilog, which is compiled apart so that a driver can swap it
//! with the state.

use aco::{Operand, Reg, RegClass};
use core_pipeline::executable::gcn::Arg;

use crate::emit::Emitter;

/// The values that a main program hands to its epilog.
pub struct EpilogCall<'a> {
    /// Launch values that are passed on, each with its register and its size.
    pub fixed: &'a [(Arg, Reg, usize)],
    /// Where the computed values begin.
    pub first_vgpr: u16,
}

impl EpilogCall<'_> {
    pub fn jump(&self, e: &mut Emitter, values: &[Operand]) {
        e.because("jump to the epilog");
        let mut arguments: Vec<(Operand, Reg)> =
            self.fixed.iter().map(|&(arg, reg, _)| (e.join(&e.wide_arg(arg)), reg)).collect();
        arguments.extend(values.iter().copied().zip((self.first_vgpr..).map(Reg::vgpr)));
        let address = e.pointer(e.arg(Arg::EpilogAddress));
        e.jump_to_epilog(address, &arguments);
    }

    /// Declares the epilog's arguments, and returns the `count` values.
    pub fn receive(&self, e: &mut Emitter, count: usize) -> Vec<Operand> {
        for &(arg, reg, dwords) in self.fixed {
            e.declare(arg, RegClass::new(reg.is_vgpr(), dwords), reg);
        }
        let mut values = Vec::new();
        for index in 0..count as u8 {
            let arg = Arg::EpilogInput(index);
            e.declare(arg, RegClass::V1, Reg::vgpr(self.first_vgpr + u16::from(index)));
            values.push(e.arg(arg));
        }
        values
    }
}
